//! Arithmetic on vectors and on single rows.

use super::simd::{LANES, Lanes, Simd};
use crate::model::weights::{Cells, Norm, Table};

/// Takes one step for each of `N` vectors. A processor looks too few instructions ahead to overlap
/// long chains of steps, unless they are written side by side.
macro_rules! each {
    ($s:ident, |$at:ident| $step:expr) => {{
        let mut all = [$s.splat(0.0); N];
        for ($at, one) in all.iter_mut().enumerate() {
            *one = $step;
        }
        all
    }};
}

/// `terms` has the highest power first.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(s: S, x: [S::Floats; N], terms: &[f32]) -> [S::Floats; N] {
    let mut sum = [s.splat(terms[0]); N];
    for &term in &terms[1..] {
        sum = each!(s, |i| s.mul_add(sum[i], x[i], s.splat(term)));
    }
    sum
}

/// `x Φ(x)` within 3e-6, as `max(x, 0) + t Φ(t)` with `t = -|x|`. The eighth root of `Φ(t)` is so
/// smooth that a short minimax polynomial fits it, with no division and no exponential.
#[inline(always)]
fn gelu<S: Simd, const N: usize>(s: S, vectors: &mut [Lanes; N]) {
    const ROOT: [f32; 6] =
        [1.908_792_2e-4, 1.939_168_1e-3, 1.106_919_1e-3, -3.172_305e-2, 9.149_03e-2, 0.917_003_33];
    let x = each!(s, |i| s.load(&vectors[i]));
    let positive = each!(s, |i| s.max(x[i], s.splat(0.0)));
    let t = each!(s, |i| s.max(s.mul_add(positive[i], s.splat(-2.0), x[i]), s.splat(-5.0)));
    let mut root = polynomial(s, t, &ROOT);
    for _ in 0..3 {
        root = each!(s, |i| s.mul(root[i], root[i]));
    }
    for (i, to) in vectors.iter_mut().enumerate() {
        s.store(s.mul_add(t[i], root[i], positive[i]), to);
    }
}

/// `2^x` for `x <= 0`, within 3e-6 of itself. It stops at `2^-64`, so that products with it are
/// not subnormal, which is slow.
#[inline(always)]
pub(super) fn exp2<S: Simd>(s: S, x: S::Floats) -> S::Floats {
    const POWER: [f32; 5] = [9.570_117e-3, 5.591_793_6e-2, 0.240_247_45, 0.693_121_8, 0.999_999_3];
    // Adding this rounds to a whole number, and leaves it in the low bits with the exponent's bias.
    let rounder = s.splat((3 << 22) as f32 + 127.0);
    let x = s.max(x, s.splat(-64.0));
    let whole = s.add(x, rounder);
    let fraction = s.sub(x, s.sub(whole, rounder));
    s.mul(polynomial(s, [fraction], &POWER)[0], s.shift_to_exponent(whole))
}

#[inline(always)]
pub(super) fn gelu_row<S: Simd>(s: S, row: &mut [Lanes]) {
    // Where a vector takes several registers, those already lie side by side.
    let (fours, rest) = if S::PANELS >= 4 { row.as_chunks_mut::<4>() } else { (&mut [][..], row) };
    for four in fours {
        gelu(s, four);
    }
    for x in rest {
        gelu(s, std::array::from_mut(x));
    }
}

/// Joins `term` of each vector of a row, and `none`. Four at a time, so that few steps wait for
/// the one before: a short row's time is otherwise all waiting.
#[inline(always)]
pub(super) fn reduce<S: Simd, T: Copy>(
    s: S,
    row: &[Lanes],
    none: T,
    term: impl Fn(S::Floats) -> T,
    join: impl Fn(T, T) -> T,
) -> T {
    let ((fours, rest), mut all) = (row.as_chunks(), none);
    for [a, b, c, d] in fours {
        let first = join(term(s.load(a)), term(s.load(b)));
        all = join(all, join(first, join(term(s.load(c)), term(s.load(d)))));
    }
    for x in rest {
        all = join(all, term(s.load(x)));
    }
    all
}

#[inline(always)]
pub(super) fn dot<S: Simd>(s: S, a: &[Lanes], b: &[Lanes]) -> f32 {
    let mut sum = s.splat(0.0);
    for (a, b) in a.iter().zip(b) {
        sum = s.mul_add(s.load(a), s.load(b), sum);
    }
    s.sum_lanes(sum)
}

/// `sum += weight * term`.
#[inline(always)]
pub(super) fn add_row<S: Simd>(s: S, sum: &mut [Lanes], weight: f32, term: &[Lanes]) {
    for (sum, term) in sum.iter_mut().zip(term) {
        s.store(s.mul_add(s.splat(weight), s.load(term), s.load(sum)), sum);
    }
}

/// `sum += table[row]`.
#[inline(always)]
pub(super) fn add_table_row<S: Simd>(s: S, sum: &mut [Lanes], table: &Table, row: usize) {
    with_table_row(s, table, row, sum, |_, sum| s.load(sum));
}

/// `sum = first + table[row]`, where `first` is given each vector's place and its old value.
#[inline(always)]
pub(super) fn with_table_row<S: Simd>(
    s: S,
    table: &Table,
    row: usize,
    sum: &mut [Lanes],
    first: impl Fn(usize, &Lanes) -> S::Floats,
) {
    let (cells, sum) = (row * table.width..(row + 1) * table.width, sum.iter_mut().enumerate());
    match &table.cells {
        Cells::Int8 { values, scales } => {
            let scale = s.splat(scales[row]);
            for ((at, sum), bytes) in sum.zip(values[cells].as_chunks().0) {
                s.store(s.mul_add(s.load_bytes(bytes), scale, first(at, sum)), sum);
            }
        }
        Cells::F16(values) => {
            for ((at, sum), halves) in sum.zip(values[cells].as_chunks().0) {
                s.store(s.add(s.load_halves(halves), first(at, sum)), sum);
            }
        }
    }
}

/// Layer normalisation, in place. One pass finds both moments, which is precise while a row's mean
/// is not far beyond its spread.
#[inline(always)]
pub(super) fn normalise<S: Simd>(s: S, row: &mut [Lanes], norm: &Norm) {
    let (sums, squares) = reduce(
        s,
        row,
        (s.splat(0.0), s.splat(0.0)),
        #[inline(always)]
        |x| (x, s.mul(x, x)),
        #[inline(always)]
        |a, b| (s.add(a.0, b.0), s.add(a.1, b.1)),
    );
    let share = ((row.len() * LANES) as f32).recip();
    let mean = s.sum_lanes(sums) * share;
    let variance = (s.sum_lanes(squares) * share - mean * mean).max(0.0);
    let scale = (variance + norm.epsilon).sqrt().recip();
    let (scale, shift) = (s.splat(scale), s.splat(-mean * scale));
    for ((x, gain), bias) in
        row.iter_mut().zip(norm.gain.as_chunks().0).zip(norm.bias.as_chunks().0)
    {
        let standard = s.mul_add(s.load(x), scale, shift);
        s.store(s.mul_add(standard, s.load(gain), s.load(bias)), x);
    }
}

/// Four perfect shuffles transpose 16 vectors.
#[inline(always)]
pub(super) fn transpose<S: Simd>(s: S, mut rows: [S::Floats; LANES]) -> [S::Floats; LANES] {
    for _ in 0..LANES.ilog2() {
        let before = rows;
        for row in 0..LANES / 2 {
            [rows[2 * row], rows[2 * row + 1]] = s.interleave(before[row], before[row + LANES / 2]);
        }
    }
    rows
}
