//! The inner loops of matrix products: one tile of sums, held in registers.
#![allow(unsafe_code)]
// The loops over a tile have constant bounds and are unrolled.
#![allow(clippy::needless_range_loop)]

use std::ops::Range;

use half::f16;

use super::lookahead::Lookahead;
use super::matrix::View;
use super::quantise::Scale;
use super::simd::{LANES, Lanes, Simd};

/// The steps in one turn of an inner loop. A core that shares its decoder with another thread is
/// short of instructions before it is short of multipliers, so a loop's own must be few.
const TURN: usize = 4;

/// Where a tile is.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub row: usize,
    pub panel: usize,
}

/// A matrix that can be computed a tile at a time. Each sum is taken in the order of its inputs,
/// whatever the tile's shape.
pub(super) trait Product: Copy {
    /// The turns of a tile's inner loop.
    fn turns(&self) -> usize;

    /// Fetches what the tiles of these panels need only at their end.
    fn prepare<S: Simd>(&self, _: S, _panels: Range<usize>) {}

    /// Computes `R` rows by `P` panels into `y`.
    fn tile<S: Simd, const R: usize, const P: usize>(
        &self,
        s: S,
        at: Tile,
        ahead: &mut Lookahead,
        y: [&mut [Lanes; P]; R],
    );
}

/// Quantised rows times int8 weights, plus the bias.
#[derive(Clone, Copy)]
pub(super) struct Int8Product<'a> {
    pub x: View<'a>,
    pub weights: &'a [[i8; 4 * LANES]],
    pub scales: &'a [Lanes],
    pub sums: &'a [[i32; LANES]],
    pub bias: &'a [Lanes],
}

impl Product for Int8Product<'_> {
    #[inline(always)]
    fn turns(&self) -> usize {
        self.x.layout.panels * LANES / 4 / TURN
    }

    #[inline(always)]
    fn prepare<S: Simd>(&self, s: S, panels: Range<usize>) {
        for panel in panels {
            s.prefetch(self.scales[panel].as_ptr().cast());
            s.prefetch(self.sums[panel].as_ptr().cast());
            s.prefetch(self.bias[panel].as_ptr().cast());
        }
    }

    #[inline(always)]
    fn tile<S: Simd, const R: usize, const P: usize>(
        &self,
        s: S,
        at: Tile,
        ahead: &mut Lookahead,
        y: [&mut [Lanes; P]; R],
    ) {
        let (panels, stride) = (self.x.layout.panels, self.x.layout.stride());
        let steps = self.turns() * TURN;
        let rows = &self.x.vectors[at.row * stride..][..R * stride];
        let fours: &[i32] = bytemuck::cast_slice(&rows[panels + 1..]);
        let weights = &self.weights[at.panel * steps..][..P * steps];

        let mut sums = [[s.splat_sums(0); P]; R];
        if S::OFFSETS_WEIGHTS {
            for r in 0..R {
                sums[r] = [s.splat_sums(Scale::read(&rows[r * stride + panels]).first_sum); P];
            }
        }
        let mut loaded = [s.load_weights(&weights[0]); P];
        for turn in 0..self.turns() {
            ahead.turn(s);
            for step in 0..TURN {
                let step = turn * TURN + step;
                for p in 0..P {
                    // SAFETY: `weights` has `steps` items for each of `P` panels.
                    loaded[p] = s.load_weights(unsafe { weights.get_unchecked(p * steps + step) });
                }
                for r in 0..R {
                    // SAFETY: each of the `R` rows ends with at least `4 * steps` bytes.
                    let inputs = unsafe { *fours.get_unchecked(r * stride * LANES + step) };
                    for p in 0..P {
                        sums[r][p] = s.dot(sums[r][p], inputs, loaded[p]);
                    }
                }
            }
        }

        let outputs = at.panel..at.panel + P;
        let (scales, bias) = (&self.scales[outputs.clone()], &self.bias[outputs.clone()]);
        let weight_sums = &self.sums[outputs];
        for p in 0..P {
            let (scale, bias) = (s.load(&scales[p]), s.load(&bias[p]));
            let weight_sum = s.to_floats(s.load_sums(&weight_sums[p]));
            for r in 0..R {
                let Scale { step, offset, .. } = Scale::read(&rows[r * stride + panels]);
                let offsets = s.mul(s.splat(offset), weight_sum);
                let sum = s.mul_add(s.to_floats(sums[r][p]), s.splat(step), offsets);
                s.store(s.mul_add(sum, scale, bias), &mut y[r][p]);
            }
        }
    }
}

/// Lines of items in a slice, each `stride` items after the one before.
#[derive(Clone, Copy)]
pub(super) struct Strided<'a, T> {
    pub items: &'a [T],
    pub stride: usize,
}

/// Sixteen numbers that load as floats.
pub(super) trait Vector: Copy {
    /// Whether these are a model's weights, which come from memory in panel order.
    const STREAMS: bool;

    fn load<S: Simd>(&self, s: S) -> S::Floats;
}

impl Vector for Lanes {
    const STREAMS: bool = false;

    #[inline(always)]
    fn load<S: Simd>(&self, s: S) -> S::Floats {
        s.load(self)
    }
}

impl Vector for [f16; LANES] {
    const STREAMS: bool = true;

    #[inline(always)]
    fn load<S: Simd>(&self, s: S) -> S::Floats {
        s.load_halves(self)
    }
}

/// `bias[panel] + Σ rows(row, step) panels(panel, step)`, over one step or more.
///
/// Each row and each panel is a line of whole turns. If it is `TRANSPOSED`, each step is a line.
#[derive(Clone, Copy)]
pub(super) struct FloatProduct<'a, V, const TRANSPOSED: bool = false> {
    pub rows: Strided<'a, f32>,
    pub panels: Strided<'a, V>,
    pub steps: usize,
    pub bias: Option<&'a [Lanes]>,
}

impl<V, const TRANSPOSED: bool> FloatProduct<'_, V, TRANSPOSED> {
    const TURN: usize = if TRANSPOSED { 1 } else { TURN };

    /// Where a step of a row or of a panel lies.
    #[inline(always)]
    fn place<T>(of: &Strided<T>, major: usize, step: usize) -> usize {
        if TRANSPOSED { step * of.stride + major } else { major * of.stride + step }
    }

    /// All steps of `count` rows or panels. It panics if any is missing.
    #[inline(always)]
    fn span<'a, T>(&self, of: &Strided<'a, T>, first: usize, count: usize) -> &'a [T] {
        &of.items[Self::place(of, first, 0)..][..=Self::place(of, count - 1, self.steps - 1)]
    }
}

impl<V: Vector, const TRANSPOSED: bool> Product for FloatProduct<'_, V, TRANSPOSED> {
    #[inline(always)]
    fn turns(&self) -> usize {
        debug_assert!(self.steps.is_multiple_of(Self::TURN));
        self.steps / Self::TURN
    }

    #[inline(always)]
    fn tile<S: Simd, const R: usize, const P: usize>(
        &self,
        s: S,
        at: Tile,
        ahead: &mut Lookahead,
        y: [&mut [Lanes; P]; R],
    ) {
        let (rows, panels) =
            (self.span(&self.rows, at.row, R), self.span(&self.panels, at.panel, P));
        let mut loaded = [s.splat(0.0); P];
        if let Some(bias) = self.bias {
            for p in 0..P {
                loaded[p] = s.load(&bias[at.panel + p]);
            }
        }
        let mut sums = [loaded; R];
        for turn in 0..self.turns() {
            if V::STREAMS {
                ahead.turn(s);
            }
            for step in 0..Self::TURN {
                let step = turn * Self::TURN + step;
                for p in 0..P {
                    let place = Self::place(&self.panels, p, step);
                    // SAFETY: `span` ends at the last step of the last panel.
                    loaded[p] = unsafe { panels.get_unchecked(place) }.load(s);
                }
                for r in 0..R {
                    let place = Self::place(&self.rows, r, step);
                    // SAFETY: `span` ends at the last step of the last row.
                    let input = s.splat(unsafe { *rows.get_unchecked(place) });
                    for p in 0..P {
                        sums[r][p] = s.mul_add(input, loaded[p], sums[r][p]);
                    }
                }
            }
        }
        for r in 0..R {
            for p in 0..P {
                s.store(sums[r][p], &mut y[r][p]);
            }
        }
    }
}
