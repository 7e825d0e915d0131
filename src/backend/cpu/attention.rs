//! Attention for sentences, which are short.
//!
//! The scores have a row for each key and a lane for each query, so the softmax runs down the rows
//! with no sums across lanes and no masks.

use std::f32::consts::LOG2_E;
use std::iter::zip;

use super::across::{self, VECTORS};
use super::lookahead::Span;
use super::math::exp2;
use super::matrix::View;
use super::product::{FloatProduct, Strided};
use super::simd::{LANES, Lanes, Simd};
use super::team::Part;
use super::tiling::multiply;
use crate::backend::Activation::Identity;

/// The scratch memory for heads of `panels` vectors, and sentences of at most `longest` pieces.
pub(super) fn scratch_vectors(panels: usize, longest: usize) -> usize {
    2 * panels * longest + across::scratch_vectors(panels, longest)
}

/// Fills the heads, each of `P` vectors, that `context` covers.
#[inline(always)]
pub(super) fn attend<S: Simd, const P: usize>(
    s: S,
    qkv: View,
    sentences: &[u32],
    mut context: Part,
    scratch: &mut [Lanes],
) {
    let (size, third) = (P * LANES, qkv.layout.panels / 3);
    // This makes the scores exponents of 2.
    let scale = s.splat(LOG2_E / (size as f32).sqrt());
    for ends in sentences.windows(2) {
        let sentence = ends[0] as usize..ends[1] as usize;
        let pieces = sentence.len();
        let (keys, scratch) = scratch.split_at_mut(pieces * P);
        let (values, scratch) = scratch.split_at_mut(pieces * P);
        for head in context.columns().step_by(P) {
            // Keys and values are read many times, and in `qkv` each piece is on a page of its own.
            let copies = zip(keys.as_chunks_mut::<P>().0, values.as_chunks_mut::<P>().0);
            for (row, (key, value)) in zip(sentence.clone(), copies) {
                let row = &qkv.row(row)[third + head..][..third + P];
                for p in 0..P {
                    s.store(s.mul(s.load(&row[p]), scale), &mut key[p]);
                    s.store(s.load(&row[third + p]), &mut value[p]);
                }
            }
            for queries in across::runs(sentence.clone()) {
                let keys = Strided { items: keys.as_flattened(), stride: size };
                let area = [queries.clone(), head..head + P];
                let scores = across::dots(s, qkv, area, keys, pieces, scratch);
                let (vectors, mut shares) =
                    (queries.len().div_ceil(LANES), [[0.0; LANES]; VECTORS]);
                match vectors {
                    1 => exponentiate::<S, 1>(s, scores.as_chunks_mut().0, &mut shares),
                    _ => exponentiate::<S, VECTORS>(s, scores.as_chunks_mut().0, &mut shares),
                }

                let product = FloatProduct::<Lanes, true> {
                    rows: Strided { items: scores.as_flattened(), stride: vectors * LANES },
                    panels: Strided { items: values, stride: P },
                    steps: pieces,
                    bias: None,
                };
                let mut sums = context.narrow(queries.clone(), head..head + P);
                multiply(s, &product, Identity, sums.renumbered(), &|_| Span::default());
                for (query, &share) in queries.zip(shares.as_flattened()) {
                    for sum in &mut sums.row(query)[..P] {
                        s.store(s.mul(s.load(sum), s.splat(share)), sum);
                    }
                }
            }
        }
    }
}

/// Turns each lane's exponents of 2 into powers, the highest of which is 1. `shares` gets the
/// inverse of their sum.
#[inline(always)]
fn exponentiate<S: Simd, const V: usize>(s: S, scores: &mut [[Lanes; V]], shares: &mut [Lanes]) {
    let mut most = [s.splat(f32::MIN); V];
    for key in &*scores {
        for v in 0..V {
            most[v] = s.max(most[v], s.load(&key[v]));
        }
    }
    let mut sums = [s.splat(0.0); V];
    for key in scores {
        for v in 0..V {
            let power = exp2(s, s.sub(s.load(&key[v]), most[v]));
            sums[v] = s.add(sums[v], power);
            s.store(power, &mut key[v]);
        }
    }
    for v in 0..V {
        s.store(s.div(s.splat(1.0), sums[v]), &mut shares[v]);
    }
}
