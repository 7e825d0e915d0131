//! The kernels of the heads: pairs, label tables and the mixture of experts.

use std::iter::zip;
use std::ops::Range;

use super::across;
use super::lookahead::Span;
use super::math::{add_row, dot, gelu_row, with_table_row};
use super::matrix::{Layout, View};
use super::product::Strided;
use super::simd::{LANES, Lanes, Simd};
use super::team::Part;
use super::tiling::linear;
use crate::backend::{Activation, Candidate, ELEMENT_SCORES, ElementJob, Lists, Member, Pair};
use crate::model::weights::{Linear, Panels, Table};

/// Pairs whose hidden rows exist at once, so that they never leave the cache.
const PAIR_BLOCK: usize = 24;
/// The most terms of a pair, its word apart.
const TERMS: usize = 1 + Pair::FEATURES;

/// The weighted sum of some rows of `x`.
#[inline(always)]
pub(super) fn pool<S: Simd>(s: S, x: View, members: &[Member], sum: &mut [Lanes]) {
    sum.fill([0.0; LANES]);
    for member in members {
        add_row(s, sum, member.weight, x.row(member.row as usize));
    }
}

/// Writes the result of [`across::dots`] for a run of rows in those columns of `scores`.
#[inline(always)]
fn place(dots: &[Lanes], columns: Range<usize>, scores: &mut [f32], stride: usize) {
    for (dots, scores) in zip(dots.chunks(columns.len().div_ceil(LANES)), scores.chunks_mut(stride))
    {
        scores[columns.clone()].copy_from_slice(&dots.as_flattened()[..columns.len()]);
    }
}

#[inline(always)]
pub(super) fn arcs<S: Simd>(
    s: S,
    [dependents, governors]: [View; 2],
    sentences: &[u32],
    mut scores: &mut [f32],
    scratch: &mut [Lanes],
) {
    for ends in sentences.windows(2) {
        let (first, words) = (ends[0] as usize, (ends[1] - ends[0]) as usize);
        let (dependents, governors) = (dependents.skip(first).floats(), governors.skip(first));
        for run in across::runs(0..words) {
            let area = [run.clone(), 0..governors.layout.panels];
            place(across::dots(s, governors, area, dependents, words, scratch), run, scores, words);
        }
        scores = &mut scores[words * words..];
    }
}

/// The operands of [`Backend::score_pairs`](crate::backend::Backend::score_pairs).
pub(super) struct PairScorer<'a> {
    pub anchors: View<'a>,
    pub words: View<'a>,
    pub features: &'a Table,
    pub output: &'a Linear,
}

impl PairScorer<'_> {
    pub fn scratch_vectors(&self) -> usize {
        TERMS * self.anchors.layout.panels + PAIR_BLOCK * self.anchors.layout.stride()
    }

    /// Scores the pairs that `scores` has rows for.
    #[inline(always)]
    pub fn score<S: Simd>(&self, s: S, pairs: &[Pair], mut scores: Part, scratch: &mut [Lanes]) {
        let (layout, panels) = (self.anchors.layout, Layout::of_width(self.output.outputs).panels);
        let (sums, hidden) = scratch.split_at_mut(TERMS * layout.panels);
        let mut before = None;
        for first in scores.rows().step_by(PAIR_BLOCK) {
            let block = first..scores.rows().end.min(first + PAIR_BLOCK);
            for (pair, row) in zip(&pairs[block.clone()], hidden.chunks_mut(layout.stride())) {
                let sum = self.sum_terms(s, pair, before.replace(pair), sums);
                for (to, (sum, word)) in
                    zip(&mut *row, zip(sum, self.words.row(pair.word as usize)))
                {
                    s.store(s.add(s.load(sum), s.load(word)), to);
                }
                gelu_row(s, &mut row[..layout.panels]);
                if let Panels::Int8 { .. } = self.output.panels {
                    layout.quantise(s, row);
                }
            }
            let (hidden, scores) =
                (View { vectors: hidden, layout }, scores.narrow(block, 0..panels));
            linear(s, hidden, self.output, Activation::Identity, scores, Span::default());
        }
    }

    /// A pair's anchor plus its features. `sums` keeps the sum after each term, so the terms that
    /// it starts with in common with the pair `before` are not added again.
    #[inline(always)]
    fn sum_terms<'a, S: Simd>(
        &self,
        s: S,
        pair: &Pair,
        before: Option<&Pair>,
        sums: &'a mut [Lanes],
    ) -> &'a [Lanes] {
        let panels = self.anchors.layout.panels;
        let count = pair.features.iter().take_while(|&&feature| feature != 0).count();
        let known = match before.filter(|before| before.anchor == pair.anchor) {
            Some(before) => zip(pair.features, before.features).take_while(|(a, b)| a == b).count(),
            None => {
                sums[..panels].copy_from_slice(self.anchors.row(pair.anchor as usize));
                0
            }
        };
        for term in known..count {
            let (last, next) = sums[term * panels..][..2 * panels].split_at_mut(panels);
            with_table_row(s, self.features, pair.features[term].into(), next, |at, _| {
                s.load(&last[at])
            });
        }
        &sums[count * panels..][..panels]
    }
}

/// Dequantises `table[row]` at the start of `room`.
#[inline(always)]
fn look_up<'a, S: Simd>(s: S, table: &Table, row: u32, room: &'a mut [Lanes]) -> &'a [Lanes] {
    let values = &mut room[..table.width / LANES];
    with_table_row(s, table, row as usize, values, |_, _| s.splat(0.0));
    values
}

/// `room` holds one row of `labels`.
#[inline(always)]
pub(super) fn score_candidates<S: Simd>(
    s: S,
    x: View,
    labels: &Table,
    candidates: &Lists<Candidate>,
    scores: &mut [f32],
    room: &mut [Lanes],
) {
    for list in 0..candidates.len() {
        for (candidate, score) in
            candidates.get(list).iter().zip(&mut scores[candidates.range(list)])
        {
            *score =
                dot(s, x.row(list), look_up(s, labels, candidate.label, room)) + candidate.prior;
        }
    }
}

/// The scratch memory that [`score_elements`] needs.
pub(super) fn element_scratch_vectors(elements: &Table, job: &ElementJob) -> usize {
    let most = job.candidates.items.iter().map(|frame| frame.count as usize).max().unwrap_or(0);
    most * elements.width / LANES + across::scratch_vectors(elements.width / LANES, most)
}

#[inline(always)]
pub(super) fn score_elements<S: Simd>(
    s: S,
    pairs: View,
    frame_scores: &[f32],
    elements: &Table,
    job: &ElementJob,
    scores: &mut [f32],
    scratch: &mut [Lanes],
) {
    let panels = elements.width / LANES;
    for (index, target) in job.targets.iter().enumerate() {
        let better = |a: usize, b: usize| if frame_scores[b] > frame_scores[a] { b } else { a };
        let Some(best) = job.candidates.range(index).reduce(better) else { continue };
        let (frame, pairs) = (job.candidates.items[best], pairs.skip(target.first_pair as usize));
        let (count, words) = (frame.count as usize, target.words as usize);
        let (rows, scratch) = scratch.split_at_mut(count * panels);
        for (element, room) in zip(frame.first.., rows.chunks_mut(panels)) {
            look_up(s, elements, element, room);
        }
        let rows = Strided { items: rows.as_flattened(), stride: elements.width };
        let scores = &mut scores[target.first_score as usize..];
        for run in across::runs(0..words) {
            for kind in 0..ELEMENT_SCORES {
                let area = [run.clone(), kind * panels..(kind + 1) * panels];
                let dots = across::dots(s, pairs, area, rows, count, scratch);
                let columns = kind * words + run.start..kind * words + run.end;
                place(dots, columns, scores, ELEMENT_SCORES * words);
            }
        }
    }
}

/// `mixed = Σₑ softmax(gates)ₑ relu(expertsₑ)`.
#[inline(always)]
pub(super) fn mix_experts<S: Simd>(s: S, experts: &[Lanes], gates: &[f32], mixed: &mut [Lanes]) {
    let most = gates.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let total: f32 = gates.iter().map(|gate| (gate - most).exp()).sum();
    mixed.fill([0.0; LANES]);
    for (gate, expert) in gates.iter().zip(experts.chunks(mixed.len())) {
        let weight = s.splat((gate - most).exp() / total);
        for (sum, x) in mixed.iter_mut().zip(expert) {
            s.store(s.mul_add(weight, s.max(s.load(x), s.splat(0.0)), s.load(sum)), sum);
        }
    }
}
