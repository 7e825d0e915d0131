//! AVX-512 with VNNI: a vector is one register.

use std::arch::x86_64::*;

use half::f16;

use super::{LANES, Lanes, Simd, intrinsics};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let present =
            is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vnni");
        present.then_some(Self(()))
    }
}

impl Simd for Avx512 {
    // 24 sums, 4 weights and an input take 29 of the 32 registers.
    const ROWS: usize = 6;
    const PANELS: usize = 4;
    const BYTE_OFFSET: f32 = 128.0;

    type Floats = __m512;
    type Sums = __m512i;
    type Weights = __m512i;

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx512bw,avx512vnni")]
        fn call<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `self` proves that the processor has these features.
        unsafe { call(kernel) }
    }

    intrinsics! {
        fn prefetch(address: *const u8) { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }

        fn splat(value: f32) -> __m512 { _mm512_set1_ps(value) }
        fn load(from: &Lanes) -> __m512 { _mm512_loadu_ps(from.as_ptr()) }
        fn load_halves(from: &[f16; LANES]) -> __m512 {
            _mm512_cvtph_ps(_mm256_loadu_si256(from.as_ptr().cast()))
        }
        fn load_bytes(from: &[i8; LANES]) -> __m512 {
            _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128(from.as_ptr().cast())))
        }
        fn store(x: __m512, to: &mut Lanes) { _mm512_storeu_ps(to.as_mut_ptr(), x) }
        fn store_bytes(x: __m512, to: &mut [i8; LANES]) {
            let bytes = _mm512_cvtsepi32_epi8(_mm512_cvtps_epi32(x));
            _mm_storeu_si128(to.as_mut_ptr().cast(), _mm_xor_si128(bytes, _mm_set1_epi8(i8::MIN)))
        }
        fn store_line(x: [__m512; 4], to: &mut [[i8; LANES]; 4]) {
            let low = _mm512_packs_epi32(_mm512_cvtps_epi32(x[0]), _mm512_cvtps_epi32(x[1]));
            let high = _mm512_packs_epi32(_mm512_cvtps_epi32(x[2]), _mm512_cvtps_epi32(x[3]));
            // Packing works within each quarter of a register.
            let order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
            let bytes = _mm512_permutexvar_epi32(order, _mm512_packs_epi16(low, high));
            _mm512_storeu_si512(to.as_mut_ptr().cast(), _mm512_xor_si512(bytes, _mm512_set1_epi8(i8::MIN)))
        }

        fn add(a: __m512, b: __m512) -> __m512 { _mm512_add_ps(a, b) }
        fn sub(a: __m512, b: __m512) -> __m512 { _mm512_sub_ps(a, b) }
        fn mul(a: __m512, b: __m512) -> __m512 { _mm512_mul_ps(a, b) }
        fn div(a: __m512, b: __m512) -> __m512 { _mm512_div_ps(a, b) }
        fn min(a: __m512, b: __m512) -> __m512 { _mm512_min_ps(a, b) }
        fn max(a: __m512, b: __m512) -> __m512 { _mm512_max_ps(a, b) }
        fn mul_add(a: __m512, b: __m512, c: __m512) -> __m512 { _mm512_fmadd_ps(a, b, c) }
        fn shift_to_exponent(x: __m512) -> __m512 {
            _mm512_castsi512_ps(_mm512_slli_epi32::<23>(_mm512_castps_si512(x)))
        }
        fn interleave(a: __m512, b: __m512) -> [__m512; 2] {
            let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
            [_mm512_permutex2var_ps(a, low, b), _mm512_permutex2var_ps(a, high, b)]
        }
        fn sum_lanes(x: __m512) -> f32 { _mm512_reduce_add_ps(x) }
        fn max_lane(x: __m512) -> f32 { _mm512_reduce_max_ps(x) }

        fn splat_sums(value: i32) -> __m512i { _mm512_set1_epi32(value) }
        fn load_sums(from: &[i32; LANES]) -> __m512i { _mm512_loadu_epi32(from.as_ptr()) }
        fn to_floats(sums: __m512i) -> __m512 { _mm512_cvtepi32_ps(sums) }
        fn load_weights(from: &[i8; 4 * LANES]) -> __m512i { _mm512_loadu_si512(from.as_ptr().cast()) }
        fn dot(sums: __m512i, inputs: i32, weights: __m512i) -> __m512i {
            _mm512_dpbusd_epi32(sums, _mm512_set1_epi32(inputs), weights)
        }
    }
}
