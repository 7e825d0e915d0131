//! The dot products of each of some rows with each of some others.
//!
//! One side is transposed, so that each of its rows has a lane. The dot products are then a matrix
//! product, with no sums across lanes, and the other side is read where it lies.

use std::ops::Range;

use super::lookahead::Span;
use super::math::transpose;
use super::matrix::View;
use super::product::{FloatProduct, Strided};
use super::simd::{LANES, Lanes, Simd};
use super::team::Part;
use super::tiling::multiply;
use crate::backend::Activation::Identity;

/// The most vectors that the transposed rows lie across.
pub(super) const VECTORS: usize = 2;

/// Cuts `rows` into runs that each fit [`VECTORS`].
#[inline(always)]
pub(super) fn runs(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(VECTORS * LANES).map(move |at| at..rows.end.min(at + VECTORS * LANES))
}

/// The scratch memory for rows of `panels` vectors, and for as many `others`.
pub(super) fn scratch_vectors(panels: usize, others: usize) -> usize {
    (panels * LANES + others) * VECTORS
}

/// For each of `count` others, its dot products with a [run](runs) of rows of `x`, in as few vectors
/// as hold them. Only `panels` of those rows count, and spare lanes repeat the last.
#[inline(always)]
pub(super) fn dots<'a, S: Simd>(
    s: S,
    x: View,
    [run, panels]: [Range<usize>; 2],
    others: Strided<f32>,
    count: usize,
    scratch: &'a mut [Lanes],
) -> &'a mut [Lanes] {
    let (steps, vectors) = (panels.len() * LANES, run.len().div_ceil(LANES));
    let (across, scores) = scratch.split_at_mut(vectors * steps);
    let mut squares = across.as_chunks_mut::<LANES>().0.iter_mut();
    for first in run.clone().step_by(LANES) {
        let (rows, stride) = (x.skip(first).vectors, x.layout.stride());
        let last = (run.end - 1 - first) * stride;
        for (panel, square) in panels.clone().zip(&mut squares) {
            let (column, mut loaded) = (&rows[panel..][..=last], [s.splat(0.0); LANES]);
            for (lane, row) in loaded.iter_mut().enumerate() {
                *row = s.load(&column[last.min(lane * stride)]);
            }
            for (step, to) in transpose(s, loaded).into_iter().zip(square) {
                s.store(step, to);
            }
        }
    }
    let panels = Strided { items: across, stride: steps };
    let product = FloatProduct::<Lanes> { rows: others, panels, steps, bias: None };
    multiply(s, &product, Identity, Part::new(scores, count, vectors), &|_| Span::default());
    &mut scores[..count * vectors]
}
