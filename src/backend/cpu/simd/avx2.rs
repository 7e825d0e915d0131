//! AVX2, with or without AVX-VNNI: a vector is two registers.
//!
//! Without VNNI, `vpmaddubsw` multiplies unsigned bytes by signed ones and adds each two
//! neighbouring products in 16 bits, where they can saturate. Here the weights are the unsigned
//! side, at most 255, and a row is scaled so that two neighbouring inputs add up to at most ±128.
//! No sum then passes 32,640. That costs half a bit of the inputs' precision, and no instruction.

use std::arch::asm;
use std::arch::x86_64::*;

use half::f16;

use super::{LANES, Lanes, Simd, intrinsics};
use crate::backend::cpu::quantise::{self, Scale};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2<const VNNI: bool>(());

type Floats = [__m256; 2];
type Integers = [__m256i; 2];

/// Applies an intrinsic to each half of its arguments.
macro_rules! halves {
    ($intrinsic:expr, $($argument:expr),*) => {
        [$intrinsic($($argument[0]),*), $intrinsic($($argument[1]),*)]
    };
}

/// Joins a vector's lanes into one value.
macro_rules! reduce {
    ($join:ident, $x:expr) => {{
        let x = $join($x[0], $x[1]);
        let x = $join(x, _mm256_permute2f128_ps::<1>(x, x));
        let x = $join(x, _mm256_permute_ps::<0b01_00_11_10>(x));
        _mm256_cvtss_f32($join(x, _mm256_movehdup_ps(x)))
    }};
}

/// Whether tests run the AVX-VNNI kernels on AVX-512's encoding of the same instruction.
#[inline(always)]
fn borrows_vnni() -> bool {
    cfg!(test) && is_x86_feature_detected!("avx512vnni") && is_x86_feature_detected!("avx512vl")
}

/// `_mm256_dpbusd_avx_epi32`, in either encoding.
///
/// # Safety
///
/// The processor must have AVX-VNNI, unless this [borrows](borrows_vnni) it.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn dpbusd(mut sums: __m256i, unsigned: __m256i, signed: __m256i) -> __m256i {
    macro_rules! encoded {
        ($prefix:literal) => {
            asm!(concat!($prefix, " vpdpbusd {}, {}, {}"), inout(ymm_reg) sums, in(ymm_reg) unsigned,
                in(ymm_reg) signed, options(nomem, nostack, preserves_flags))
        };
    }
    // SAFETY: it touches only its operands, and the caller vouches for the processor.
    unsafe { if borrows_vnni() { encoded!("{{evex}}") } else { encoded!("{{vex}}") } }
    sums
}

impl<const VNNI: bool> Avx2<VNNI> {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c")
            && (!VNNI || is_x86_feature_detected!("avxvnni") || borrows_vnni());
        present.then_some(Self(()))
    }

    intrinsics! {
        fn swap_neighbours(x: Floats) -> Floats { halves!(_mm256_permute_ps::<0b10_11_00_01>, x) }
    }

    /// Quantises so that neither a byte nor its sum with its neighbour passes ±128.
    #[inline(always)]
    fn quantise_pairs(self, row: &[Lanes], bytes: &mut [[i8; LANES]]) -> Scale {
        let (mut low, mut high) = (self.splat(0.0), self.splat(0.0));
        for x in row {
            let x = self.load(x);
            let pairs = self.add(x, self.swap_neighbours(x));
            low = self.min(low, self.min(x, pairs));
            high = self.max(high, self.max(x, pairs));
        }
        // Rounding adds at most a half to each of the two.
        let step =
            quantise::step(self.max_lane(self.max(high, self.sub(self.splat(0.0), low))), 127.0);
        quantise::round(self, row, step, 0.0, bytes);
        let sum: i32 =
            bytes.as_flattened().iter().fold(0, |sum, &byte| sum.wrapping_add(byte.into()));
        Scale { step, offset: 0.0, first_sum: sum.wrapping_mul(-128) }
    }
}

impl<const VNNI: bool> Simd for Avx2<VNNI> {
    // Of the 16 registers, 2 hold weights and 1 an input. Without VNNI, 2 more hold constants
    // and 2 hold products.
    const ROWS: usize = if VNNI { 6 } else { 4 };
    const PANELS: usize = 1;
    const BYTE_OFFSET: f32 = if VNNI { 128.0 } else { 0.0 };
    const OFFSETS_WEIGHTS: bool = !VNNI;

    type Floats = Floats;
    type Sums = Integers;
    type Weights = Integers;

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx2,fma,f16c")]
        fn call<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `self` proves that the processor has these features.
        unsafe { call(kernel) }
    }

    #[inline(always)]
    fn quantise(self, row: &[Lanes], bytes: &mut [[i8; LANES]]) -> Scale {
        if VNNI { quantise::whole_range(self, row, bytes) } else { self.quantise_pairs(row, bytes) }
    }

    intrinsics! {
        fn prefetch(address: *const u8) { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }

        fn splat(value: f32) -> Floats { [_mm256_set1_ps(value); 2] }
        fn load(from: &Lanes) -> Floats { halves!(_mm256_loadu_ps, [from.as_ptr(), from[8..].as_ptr()]) }
        fn load_halves(from: &[f16; LANES]) -> Floats {
            let from: [__m128i; 2] = std::mem::transmute(*from);
            halves!(_mm256_cvtph_ps, from)
        }
        fn load_bytes(from: &[i8; LANES]) -> Floats {
            let low = _mm_loadu_si128(from.as_ptr().cast());
            let integers = halves!(_mm256_cvtepi8_epi32, [low, _mm_unpackhi_epi64(low, low)]);
            halves!(_mm256_cvtepi32_ps, integers)
        }
        fn store(x: Floats, to: &mut Lanes) {
            _mm256_storeu_ps(to.as_mut_ptr(), x[0]);
            _mm256_storeu_ps(to[8..].as_mut_ptr(), x[1]);
        }
        fn store_bytes(x: Floats, to: &mut [i8; LANES]) {
            let [low, high] = halves!(_mm256_cvtps_epi32, x);
            let words = _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packs_epi32(low, high));
            let bytes = _mm_packs_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256::<1>(words));
            let offset = _mm_set1_epi8(if VNNI { i8::MIN } else { 0 });
            _mm_storeu_si128(to.as_mut_ptr().cast(), _mm_xor_si128(bytes, offset))
        }

        fn add(a: Floats, b: Floats) -> Floats { halves!(_mm256_add_ps, a, b) }
        fn sub(a: Floats, b: Floats) -> Floats { halves!(_mm256_sub_ps, a, b) }
        fn mul(a: Floats, b: Floats) -> Floats { halves!(_mm256_mul_ps, a, b) }
        fn div(a: Floats, b: Floats) -> Floats { halves!(_mm256_div_ps, a, b) }
        fn min(a: Floats, b: Floats) -> Floats { halves!(_mm256_min_ps, a, b) }
        fn max(a: Floats, b: Floats) -> Floats { halves!(_mm256_max_ps, a, b) }
        fn mul_add(a: Floats, b: Floats, c: Floats) -> Floats { halves!(_mm256_fmadd_ps, a, b, c) }
        fn shift_to_exponent(x: Floats) -> Floats {
            let bits = halves!(_mm256_castps_si256, x);
            let shifted = halves!(_mm256_slli_epi32::<23>, bits);
            halves!(_mm256_castsi256_ps, shifted)
        }
        fn interleave(a: Floats, b: Floats) -> [Floats; 2] {
            let (low, high) = (halves!(_mm256_unpacklo_ps, a, b), halves!(_mm256_unpackhi_ps, a, b));
            let first = halves!(_mm256_permute2f128_ps::<0x20>, low, high);
            let second = halves!(_mm256_permute2f128_ps::<0x31>, low, high);
            [[first[0], second[0]], [first[1], second[1]]]
        }
        fn sum_lanes(x: Floats) -> f32 { reduce!(_mm256_add_ps, x) }
        fn max_lane(x: Floats) -> f32 { reduce!(_mm256_max_ps, x) }

        fn splat_sums(value: i32) -> Integers { [_mm256_set1_epi32(value); 2] }
        fn load_sums(from: &[i32; LANES]) -> Integers { std::mem::transmute(*from) }
        fn to_floats(sums: Integers) -> Floats { halves!(_mm256_cvtepi32_ps, sums) }
        fn load_weights(from: &[i8; 4 * LANES]) -> Integers {
            let weights: Integers = std::mem::transmute(*from);
            if VNNI { weights } else { halves!(_mm256_xor_si256, weights, [_mm256_set1_epi8(i8::MIN); 2]) }
        }
        fn dot(sums: Integers, inputs: i32, weights: Integers) -> Integers {
            let inputs = [_mm256_set1_epi32(inputs); 2];
            if VNNI {
                return halves!(dpbusd, sums, inputs, weights);
            }
            let pairs = halves!(_mm256_maddubs_epi16, weights, inputs);
            let fours = halves!(_mm256_madd_epi16, pairs, [_mm256_set1_epi16(1); 2]);
            halves!(_mm256_add_epi32, sums, fours)
        }
    }
}
