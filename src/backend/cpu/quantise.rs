//! Rows of activations as bytes. Each row has its own scale, so its batch cannot change it.

use super::math::reduce;
use super::simd::{LANES, Lanes, Simd};

/// A value is about `step * byte + offset`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub step: f32,
    pub offset: f32,
    /// What a sum of this row's products starts from.
    pub first_sum: i32,
}

impl Scale {
    #[inline(always)]
    pub fn write(self, to: &mut Lanes) {
        to[..3].copy_from_slice(&[self.step, self.offset, bytemuck::cast(self.first_sum)]);
    }

    #[inline(always)]
    pub fn read(from: &Lanes) -> Self {
        Self { step: from[0], offset: from[1], first_sum: bytemuck::cast(from[2]) }
    }
}

/// Spreads the row's range over all 256 bytes, with zero exact. After GELU, or beside one of
/// BERT's huge channels, that is a bit more precise than a range centred on zero.
#[inline(always)]
pub(super) fn whole_range<S: Simd>(s: S, row: &[Lanes], bytes: &mut [[i8; LANES]]) -> Scale {
    let nothing = s.splat(0.0);
    let (low, high) = reduce(
        s,
        row,
        (nothing, nothing),
        |x| (x, x),
        #[inline(always)]
        |a, b| (s.min(a.0, b.0), s.max(a.1, b.1)),
    );
    let below = s.max_lane(s.sub(nothing, low));
    let step = step(below + s.max_lane(high), 255.0);
    let zero = (below / step).round_ties_even() - 128.0;
    round(s, row, step, zero, bytes);
    Scale { step, offset: -step * (zero + S::BYTE_OFFSET), first_sum: 0 }
}

/// Divides a range into steps that have a finite inverse, even for a row of zeros.
#[inline(always)]
pub(super) fn step(range: f32, steps: f32) -> f32 {
    (range * steps.recip()).max(1e-20)
}

/// `bytes = row / step + zero`.
#[inline(always)]
pub(super) fn round<S: Simd>(s: S, row: &[Lanes], step: f32, zero: f32, bytes: &mut [[i8; LANES]]) {
    let (inverse, zero) = (s.splat(step.recip()), s.splat(zero));
    let ((fours, rest), (lines, last)) = (row.as_chunks::<4>(), bytes.as_chunks_mut());
    for (four, line) in fours.iter().zip(lines) {
        let mut steps = [zero; 4];
        for (steps, x) in steps.iter_mut().zip(four) {
            *steps = s.mul_add(s.load(x), inverse, zero);
        }
        s.store_line(steps, line);
    }
    for (x, bytes) in rest.iter().zip(last) {
        s.store_bytes(s.mul_add(s.load(x), inverse, zero), bytes);
    }
}
