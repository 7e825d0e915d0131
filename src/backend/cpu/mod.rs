//! The CPU back end. `docs/performance.md` explains its design.
//!
//! Each operation takes a matrix from the arena, shares it out among the threads, and runs one
//! generic kernel, compiled for each instruction set in `simd`, on every part.

mod across;
mod attention;
mod heads;
mod lookahead;
mod math;
mod matrix;
mod product;
mod quantise;
mod simd;
mod team;
#[cfg(test)]
mod tests;
mod tiling;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use math::{add_row, add_table_row, normalise};
use matrix::{Arena, Matrix};
pub(crate) use simd::Isa;
use simd::{LANES, Simd, with_simd};
use team::{Cut, Team};

use super::reference::HostStore;
use super::{Activation, Backend, Candidate, ElementJob, Lists, Member, Pair, Readings, RerankJob};
use crate::Result;
use crate::model::weights::{Linear, Norm, Panels, Table};
use crate::pool::Pool;
use crate::propbank::Reranker;

/// Roughly the instructions that normalising or quantising takes for each vector.
const ROW_COST: usize = 12;

/// A product quantises its input in place, the first time that it is needed.
type Rows = RefCell<Matrix>;

/// Runs each operation at once, on the caller's thread and on those of its pool.
pub(crate) struct Cpu {
    isa: Isa,
    team: Team,
    arena: Arena,
    downloads: Vec<f32>,
    reranker: Reranker,
}

impl Cpu {
    pub fn new(isa: Isa, pool: Option<Arc<Pool>>) -> Self {
        let (team, arena, reranker) = (Team::new(pool), Arena::default(), Reranker::default());
        Self { isa, team, arena, downloads: Vec::new(), reranker }
    }

    /// `activation(W x[r] + bias)`. Each thread reads only its own panels of the weights.
    fn product(&mut self, x: &Rows, weights: &Linear, activation: Activation) -> Result<Matrix> {
        let (isa, input) = (self.isa, &mut *x.borrow_mut());
        if is_int8(weights) && !input.quantised {
            let layout = input.layout();
            self.team.share(input, Cut::Rows, ROW_COST, &|mut part, _| {
                with_simd!(isa, |s| for row in part.rows() {
                    layout.quantise(s, part.row(row));
                });
            })?;
            input.quantised = true;
        }
        let mut y = self.arena.matrix(input.rows, weights.outputs)?;
        let x = input.view();
        self.team.share(&mut y, Cut::Panels(2), weights.inputs / 4, &|y, scratch| {
            with_simd!(isa, |s| {
                let next = scratch.trail.pass(tiling::first_strip(s, weights, y.columns()));
                tiling::linear(s, x, weights, activation, y, next);
            });
        })?;
        Ok(y)
    }
}

fn is_int8(weights: &Linear) -> bool {
    matches!(weights.panels, Panels::Int8 { .. })
}

fn lengths(sentences: &[u32]) -> impl Iterator<Item = usize> {
    sentences.windows(2).map(|ends| (ends[1] - ends[0]) as usize)
}

impl Backend<HostStore> for Cpu {
    type Rows = Rows;
    type Download = Range<usize>;

    fn reset(&mut self) -> Result<()> {
        self.downloads.clear();
        self.team.scratch().for_each(|scratch| scratch.trail.rewind());
        Ok(())
    }

    fn embed(
        &mut self,
        ids: &[u32],
        sentences: &[u32],
        pieces: &Table,
        positions: &Table,
        norm: &Norm,
    ) -> Result<Rows> {
        let (isa, mut y) = (self.isa, self.arena.matrix(ids.len(), pieces.width)?);
        let panels = y.layout().panels;
        self.team.share(&mut y, Cut::Rows, ROW_COST, &|mut y, _| {
            let places = lengths(sentences).flat_map(|length| 0..length).skip(y.rows().start);
            with_simd!(isa, |s| for (row, place) in y.rows().zip(places) {
                let sum = &mut y.row(row)[..panels];
                sum.fill([0.0; LANES]);
                add_table_row(s, sum, pieces, ids[row] as usize);
                add_table_row(s, sum, positions, place);
                normalise(s, sum, norm);
            });
        })?;
        Ok(y.into())
    }

    fn linear(&mut self, x: &Rows, weights: &Linear, activation: Activation) -> Result<Rows> {
        self.product(x, weights, activation).map(Rows::new)
    }

    fn attention(&mut self, qkv: Rows, heads: usize, sentences: &[u32]) -> Result<Rows> {
        let qkv = qkv.into_inner();
        let (rows, width) = (qkv.rows, qkv.width);
        let mut context = self.arena.matrix(rows, width / 3)?;
        let (isa, x) = (self.isa, qkv.view());
        let (panels, longest) = (width / 3 / heads / LANES, lengths(sentences).max().unwrap_or(0));
        self.team.reserve(attention::scratch_vectors(panels, longest))?;
        self.team.share(&mut context, Cut::Panels(panels), 4 * longest, &|context, scratch| {
            with_simd!(isa, |s| match panels {
                2 => attention::attend::<_, 2>(s, x, sentences, context, &mut scratch.buffer),
                _ => attention::attend::<_, 4>(s, x, sentences, context, &mut scratch.buffer),
            });
        })?;
        Ok(context.into())
    }

    fn add_norm(
        &mut self,
        residual: &mut Rows,
        x: Rows,
        weights: &Linear,
        norm: &Norm,
    ) -> Result<()> {
        let update = self.product(&x, weights, Activation::Identity)?;
        let (isa, residual) = (self.isa, residual.get_mut());
        // The next product is as this one, so its input is quantised now, while it is at hand.
        let (layout, quantise) = (residual.layout(), is_int8(weights));
        self.team.share(residual, Cut::Rows, 2 * ROW_COST, &|mut part, _| {
            with_simd!(isa, |s| for index in part.rows() {
                let row = part.row(index);
                add_row(s, row, 1.0, update.view().row(index));
                normalise(s, &mut row[..layout.panels], norm);
                if quantise {
                    layout.quantise(s, row);
                }
            });
        })?;
        residual.quantised = quantise;
        Ok(())
    }

    fn pool(&mut self, x: &Rows, groups: &Lists<Member>) -> Result<Rows> {
        let x = x.borrow();
        let mut y = self.arena.matrix(groups.len(), x.width)?;
        let (isa, x) = (self.isa, x.view());
        self.team.share(&mut y, Cut::Rows, 1, &|mut y, _| {
            with_simd!(isa, |s| for row in y.rows() {
                heads::pool(s, x, groups.get(row), &mut y.row(row)[..x.layout.panels]);
            });
        })?;
        Ok(y.into())
    }

    fn pool_norm(
        &mut self,
        x: Rows,
        groups: &Lists<Member>,
        table: &Table,
        ids: &[u32],
        norm: &Norm,
    ) -> Result<Rows> {
        let mut y = self.arena.matrix(groups.len(), table.width)?;
        let x = x.into_inner();
        let (isa, pieces) = (self.isa, x.view());
        self.team.share(&mut y, Cut::Rows, ROW_COST, &|mut y, _| {
            with_simd!(isa, |s| for row in y.rows() {
                let sum = &mut y.row(row)[..pieces.layout.panels];
                heads::pool(s, pieces, groups.get(row), sum);
                add_table_row(s, sum, table, ids[row] as usize);
                normalise(s, sum, norm);
            });
        })?;
        Ok(y.into())
    }

    fn arcs(&mut self, dependents: &Rows, governors: &Rows, sentences: &[u32]) -> Result<Rows> {
        let mut y = self.arena.matrix(1, lengths(sentences).map(|words| words * words).sum())?;
        let inputs = [dependents, governors].map(Rows::borrow);
        let [dependents, governors] = inputs.each_ref().map(|x| x.view());
        let longest = lengths(sentences).max().unwrap_or(0);
        let scratch = self.team.own(across::scratch_vectors(governors.layout.panels, longest))?;
        let (inputs, scores) = ([dependents, governors], y.column_mut());
        with_simd!(self.isa, |s| heads::arcs(s, inputs, sentences, scores, scratch));
        Ok(y.into())
    }

    fn score_pairs(
        &mut self,
        anchors: &Rows,
        words: &Rows,
        features: &Table,
        pairs: &[Pair],
        output: &Linear,
    ) -> Result<Rows> {
        let (isa, mut y) = (self.isa, self.arena.matrix(pairs.len(), output.outputs)?);
        let inputs = [anchors, words].map(Rows::borrow);
        let [anchors, words] = inputs.each_ref().map(|x| x.view());
        let scorer = heads::PairScorer { anchors, words, features, output };
        self.team.reserve(scorer.scratch_vectors())?;
        self.team.share(&mut y, Cut::Rows, output.inputs / 2, &|y, scratch| {
            with_simd!(isa, |s| scorer.score(s, pairs, y, &mut scratch.buffer));
        })?;
        Ok(y.into())
    }

    fn score_candidates(
        &mut self,
        x: &Rows,
        labels: &Table,
        candidates: &Lists<Candidate>,
    ) -> Result<Rows> {
        let mut y = self.arena.matrix(1, candidates.items.len())?;
        let x = x.borrow();
        let (x, scores, room) = (x.view(), y.column_mut(), self.team.own(labels.width / LANES)?);
        with_simd!(self.isa, |s| heads::score_candidates(s, x, labels, candidates, scores, room));
        Ok(y.into())
    }

    fn mix_experts(&mut self, targets: &Rows, experts: &Rows, gates: &Rows) -> Result<Rows> {
        let inputs = [targets, experts, gates].map(Rows::borrow);
        let [width, all_experts, count] = inputs.each_ref().map(|x| x.width);
        let mut y = self.arena.matrix(inputs[0].rows, width + all_experts / count)?;
        let [targets, experts, gates] = inputs.each_ref().map(|x| x.view());
        let (isa, panels) = (self.isa, y.layout().panels);
        self.team.share(&mut y, Cut::Rows, count, &|mut y, _| {
            with_simd!(isa, |s| for row in y.rows() {
                let (target, mixed) = y.row(row)[..panels].split_at_mut(targets.layout.panels);
                target.copy_from_slice(targets.row(row));
                heads::mix_experts(
                    s,
                    experts.row(row),
                    &gates.row(row).as_flattened()[..count],
                    mixed,
                );
            });
        })?;
        Ok(y.into())
    }

    fn score_elements(
        &mut self,
        pairs: &Rows,
        frame_scores: &Rows,
        elements: &Table,
        job: &ElementJob,
    ) -> Result<Rows> {
        let mut y = self.arena.matrix(1, job.scores)?;
        let room = self.team.own(heads::element_scratch_vectors(elements, job))?;
        let (pairs, frames) = (pairs.borrow(), frame_scores.borrow());
        let (pairs, frames) = (pairs.view(), frames.column());
        let scores = y.column_mut();
        with_simd!(self.isa, |s| heads::score_elements(
            s, pairs, frames, elements, job, scores, room
        ));
        Ok(y.into())
    }

    fn rerank(&mut self, roles: &Rows, senses: &Rows, job: &RerankJob) -> Result<()> {
        let (roles, senses) = (self.download(roles)?, self.download(senses)?);
        self.reranker.run(&self.downloads[roles], &self.downloads[senses], job);
        Ok(())
    }

    fn download(&mut self, x: &Rows) -> Result<Range<usize>> {
        let start = self.downloads.len();
        x.borrow().append_to(&mut self.downloads)?;
        Ok(start..self.downloads.len())
    }

    fn wait(&mut self) -> Result<()> {
        Ok(())
    }

    fn values(&self, download: &Range<usize>) -> &[f32] {
        &self.downloads[download.clone()]
    }

    fn readings(&self) -> Readings<'_> {
        self.reranker.readings()
    }
}
