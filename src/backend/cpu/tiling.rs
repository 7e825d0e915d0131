//! The outer loops of matrix products: the order of the tiles, and what follows each one.

use std::ops::Range;

use super::lookahead::{Lookahead, Span};
use super::math::gelu_row;
use super::matrix::View;
use super::product::{FloatProduct, Int8Product, Product, Strided, Tile};
use super::simd::{LANES, Simd};
use super::team::Part;
use crate::backend::Activation;
use crate::model::weights::{Linear, Panels};

/// Rows that pass over the weights together: enough to hide the wait for memory, and few enough
/// for their inputs to stay in the second-level cache.
const BLOCK_ROWS: usize = 144;

/// The weights that a product over `panels` starts with.
pub(super) fn first_strip<S: Simd>(_: S, weights: &Linear, panels: Range<usize>) -> Span {
    let [start, end] =
        [0, S::PANELS].map(|at| panels.end.min(panels.start + at) * LANES * weights.inputs);
    match &weights.panels {
        Panels::Int8 { values, .. } => Span::of(&values[start..end]),
        Panels::F16(values) => Span::of(&values[start..end]),
    }
}

/// `y[r] = activation(W x[r] + bias)`, where the first row of `x` goes with the first of `y`.
/// With int8 weights, `x` must be quantised. `next` is what this thread will read afterwards.
pub(super) fn linear<S: Simd>(
    s: S,
    x: View,
    weights: &Linear,
    activation: Activation,
    mut y: Part,
    next: Span,
) {
    assert_eq!(x.layout.panels * LANES, weights.inputs);
    let (rows, panels, bias) = (y.rows(), y.columns(), weights.bias.as_chunks().0);
    let blocks = rows.len().div_ceil(BLOCK_ROWS);
    let after =
        |panel| if panel < panels.end { first_strip(s, weights, panel..panels.end) } else { next };
    for block in 0..blocks {
        let [first, end] = [block, block + 1].map(|edge| rows.len() * edge / blocks);
        let (x, y) = (x.skip(first), y.narrow(rows.start + first..rows.start + end, y.columns()));
        match &weights.panels {
            Panels::Int8 { values, scales, sums } => {
                let (scales, sums) = (scales.as_chunks().0, sums.as_chunks().0);
                let product = Int8Product { x, weights: values.as_chunks().0, scales, sums, bias };
                multiply(s, &product, activation, y, &after);
            }
            Panels::F16(values) => {
                let panels = Strided { items: values.as_chunks().0, stride: weights.inputs };
                let product = FloatProduct::<[_; LANES]> {
                    rows: x.floats(),
                    panels,
                    steps: weights.inputs,
                    bias: Some(bias),
                };
                multiply(s, &product, activation, y, &after);
            }
        }
    }
}

/// Fills `y` with the product, whose row 0 goes in `y`'s first row. Panels keep their numbers.
/// `after` tells what to fetch during the strip that ends at a panel.
pub(super) fn multiply<S: Simd>(
    s: S,
    product: &impl Product,
    activation: Activation,
    mut y: Part,
    after: &dyn Fn(usize) -> Span,
) {
    let (rows, mut panels) = (y.rows(), y.columns());
    while !rows.is_empty() && !panels.is_empty() {
        let width = 1 << panels.len().min(S::PANELS).ilog2();
        let y = y.narrow(rows.clone(), panels.start..panels.start + width);
        panels.start += width;
        let next = after(panels.start);
        match width {
            4 if const { S::PANELS >= 4 } => strip::<S, 4>(s, product, activation, y, next),
            2 if const { S::PANELS >= 2 } => strip::<S, 2>(s, product, activation, y, next),
            _ => strip::<S, 1>(s, product, activation, y, next),
        }
    }
}

/// Passes all rows over `P` panels, in tiles of nearly equal height: a low tile has too few
/// independent sums to keep the multipliers busy.
fn strip<S: Simd, const P: usize>(
    s: S,
    product: &impl Product,
    activation: Activation,
    mut y: Part,
    next: Span,
) {
    let (rows, panels) = (y.rows(), y.columns());
    let count = rows.len().div_ceil(S::ROWS);
    let (height, taller) = (rows.len() / count, rows.len() % count);
    let ahead = &mut Lookahead::new(s, next, count * product.turns());
    product.prepare(s, panels.clone());
    let middle = taller * (height + 1);
    for (height, run) in [(height + 1, 0..middle), (height, middle..rows.len())] {
        let at = Tile { row: run.start, panel: panels.start };
        let y = &mut y.narrow(rows.start + run.start..rows.start + run.end, panels.clone());
        match height {
            _ if run.is_empty() => {}
            6 if const { S::ROWS >= 6 } => tiles::<S, 6, P>(s, product, activation, at, y, ahead),
            5 if const { S::ROWS >= 5 } => tiles::<S, 5, P>(s, product, activation, at, y, ahead),
            4 if const { S::ROWS >= 4 } => tiles::<S, 4, P>(s, product, activation, at, y, ahead),
            3 if const { S::ROWS >= 3 } => tiles::<S, 3, P>(s, product, activation, at, y, ahead),
            2 => tiles::<S, 2, P>(s, product, activation, at, y, ahead),
            _ => tiles::<S, 1, P>(s, product, activation, at, y, ahead),
        }
    }
}

/// Fills `y` with tiles of one height, downwards from `at`. GELU follows each while it is in the
/// first-level cache.
fn tiles<S: Simd, const R: usize, const P: usize>(
    s: S,
    product: &impl Product,
    activation: Activation,
    at: Tile,
    y: &mut Part,
    ahead: &mut Lookahead,
) {
    s.enter(
        #[inline(always)]
        || {
            // Copies stay in registers.
            let (product, activation, mut at, mut fetch) = (*product, activation, at, *ahead);
            let mut y = y.narrow(y.rows(), y.columns());
            for first in y.rows().step_by(R) {
                let mut y = y.narrow(first..first + R, y.columns());
                product.tile::<S, R, P>(s, at, &mut fetch, y.tile());
                if activation == Activation::Gelu {
                    for row in y.tile::<R, P>() {
                        gelu_row(s, row);
                    }
                }
                at.row += R;
            }
            *ahead = fetch;
        },
    );
}
