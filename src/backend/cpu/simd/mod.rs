//! What the kernels need from an instruction set, and the choice of one at run time.
//!
//! A vector is always 16 floats, which is one panel of a matrix, in as many registers as that takes.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;

use half::f16;

use super::quantise::{self, Scale};
use crate::{ErrorKind, Kernels, Result};

pub(super) const LANES: usize = crate::model::weights::PANEL;

/// A vector in memory.
pub(super) type Lanes = [f32; LANES];

/// An instruction set. Holding a value proves that the processor has it.
///
/// The methods are only fast inside [`enter`](Self::enter), so whatever calls them is always inlined.
pub(super) trait Simd: Copy + Send + Sync {
    /// The most rows in a tile of a product (MR).
    const ROWS: usize;
    /// The most panels in a tile (NR / 16): 1 or 4. A tile's sums must fit in the registers.
    const PANELS: usize;
    /// What `store_bytes` adds to each byte, for an instruction that takes them unsigned.
    const BYTE_OFFSET: f32 = 0.0;
    /// Whether `load_weights` adds to the weights instead, which a row's first sum makes up for.
    const OFFSETS_WEIGHTS: bool = false;

    type Floats: Copy;
    /// Sixteen 32-bit sums.
    type Sums: Copy;
    /// Four int8 weights for each of 16 outputs.
    type Weights: Copy;

    /// Runs `kernel` in a function of its own, compiled for this instruction set.
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R;
    /// Hints that a line will soon be read. Any address will do.
    fn prefetch(self, address: *const u8);

    fn splat(self, value: f32) -> Self::Floats;
    fn load(self, from: &Lanes) -> Self::Floats;
    fn load_halves(self, from: &[f16; LANES]) -> Self::Floats;
    fn load_bytes(self, from: &[i8; LANES]) -> Self::Floats;
    fn store(self, x: Self::Floats, to: &mut Lanes);
    /// Rounds to the nearest and saturates.
    fn store_bytes(self, x: Self::Floats, to: &mut [i8; LANES]);

    fn add(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn sub(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn mul(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn div(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn min(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn max(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    /// `a b + c`.
    fn mul_add(self, a: Self::Floats, b: Self::Floats, c: Self::Floats) -> Self::Floats;
    /// Shifts each lane's lowest bits into its exponent.
    fn shift_to_exponent(self, x: Self::Floats) -> Self::Floats;
    /// `a[0], b[0], a[1], b[1]` and so on.
    fn interleave(self, a: Self::Floats, b: Self::Floats) -> [Self::Floats; 2];
    fn sum_lanes(self, x: Self::Floats) -> f32;
    fn max_lane(self, x: Self::Floats) -> f32;

    fn splat_sums(self, value: i32) -> Self::Sums;
    fn load_sums(self, from: &[i32; LANES]) -> Self::Sums;
    fn to_floats(self, sums: Self::Sums) -> Self::Floats;
    fn load_weights(self, from: &[i8; 4 * LANES]) -> Self::Weights;
    /// Adds to each output's sum its four weights times the four bytes of `inputs`.
    fn dot(self, sums: Self::Sums, inputs: i32, weights: Self::Weights) -> Self::Sums;

    /// As `store_bytes`, for a whole cache line.
    #[inline(always)]
    fn store_line(self, x: [Self::Floats; 4], to: &mut [[i8; LANES]; 4]) {
        for (x, to) in x.into_iter().zip(to) {
            self.store_bytes(x, to);
        }
    }

    /// Turns one row into the bytes that `dot` takes.
    #[inline(always)]
    fn quantise(self, row: &[Lanes], bytes: &mut [[i8; LANES]]) -> Scale {
        quantise::whole_range(self, row, bytes)
    }
}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Isa {
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(target_arch = "x86_64")]
    AvxVnni(avx2::Avx2<true>),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2<false>),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
    Portable(portable::Portable),
}

/// Evaluates `$body` with `$simd` bound to the instruction set in `$isa`, and compiled for it.
macro_rules! with_simd {
    ($isa:expr, |$simd:ident| $body:expr) => {
        match $isa {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512($simd) => $simd.enter(
                #[inline(always)]
                || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            Isa::AvxVnni($simd) => $simd.enter(
                #[inline(always)]
                || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2($simd) => $simd.enter(
                #[inline(always)]
                || $body,
            ),
            #[cfg(target_arch = "aarch64")]
            Isa::Neon($simd) => $simd.enter(
                #[inline(always)]
                || $body,
            ),
            Isa::Portable($simd) => $simd.enter(
                #[inline(always)]
                || $body,
            ),
        }
    };
}
pub(super) use with_simd;

/// Defines methods of [`Simd`] whose bodies are intrinsics.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),*) $(-> $result)? {
            // SAFETY: `self` proves that the processor has these instructions, and each body
            // touches only the memory behind its arguments, with no need for alignment.
            unsafe { $body }
        }
    )*};
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use intrinsics;

impl Isa {
    /// The fastest first.
    pub const ALL: [Kernels; 5] =
        [Kernels::Avx512, Kernels::AvxVnni, Kernels::Avx2, Kernels::Neon, Kernels::Portable];

    /// Fails if the processor lacks `kernels`. [`Kernels::Reference`] is another back end.
    pub fn new(kernels: Kernels) -> Result<Self> {
        Self::detect(kernels).ok_or_else(|| {
            let present = Self::ALL.into_iter().filter(|&kernels| Self::detect(kernels).is_some());
            let present = present.map(|kernels| kernels.to_string()).collect::<Vec<_>>().join(", ");
            let message =
                format!("this processor cannot run the {kernels} kernels: it has {present}");
            ErrorKind::Device.error(message)
        })
    }

    fn detect(kernels: Kernels) -> Option<Self> {
        match kernels {
            Kernels::Auto => Self::ALL.into_iter().find_map(Self::detect),
            #[cfg(target_arch = "x86_64")]
            Kernels::Avx512 => avx512::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            Kernels::AvxVnni => avx2::Avx2::detect().map(Self::AvxVnni),
            #[cfg(target_arch = "x86_64")]
            Kernels::Avx2 => avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            Kernels::Neon => neon::Neon::detect().map(Self::Neon),
            Kernels::Portable => Some(Self::Portable(portable::Portable)),
            _ => None,
        }
    }

    /// Its name: never [`Kernels::Auto`].
    pub fn kernels(self) -> Kernels {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => Kernels::Avx512,
            #[cfg(target_arch = "x86_64")]
            Self::AvxVnni(_) => Kernels::AvxVnni,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => Kernels::Avx2,
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => Kernels::Neon,
            Self::Portable(_) => Kernels::Portable,
        }
    }
}
