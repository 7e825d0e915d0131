//! PropBank predicates and their arguments (Lee et al. 2010).

mod matching;
mod reading;
mod rerank;
mod rolesets;
mod spans;
mod viterbi;

pub(crate) use reading::Labelled;
pub(crate) use rerank::Reranker;
pub(crate) use rolesets::Rolesets;

use self::reading::Evidence;
use self::rolesets::Choice;
use crate::Result;
use crate::backend::{
    Activation, Backend, Candidate, Lattice, Lists, Member, Pair, Readings, RerankJob,
    RerankWeights, RoleRule, Sense, Store,
};
use crate::lexicon::{Lexicon, SMOOTHING};
use crate::model::loader::Loader;
use crate::pairs::PairScorer;
use crate::scores::logit;
use crate::syntax::{Parsed, feature};

pub(crate) struct PropBank<S: Store> {
    lexicon: Rolesets,
    rules: Vec<RoleRule>,
    weights: RerankWeights,
    /// The logit above which a word is a predicate.
    threshold: f32,
    hidden: S::Linear,
    predicate: S::Linear,
    sense: S::Linear,
    rolesets: S::Table,
    roles: PairScorer<S>,
    bounds: PairScorer<S>,
}

/// A word whose arguments are wanted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Predicate {
    /// Its sentence's place in the batch.
    pub sentence: usize,
    pub word: usize,
}

/// What [`PropBank::score`] has asked for.
pub(crate) struct Scores<Download> {
    bounds: Download,
    /// For each predicate, the words that survive pruning.
    words: Lists<usize>,
    senses: Lists<Candidate>,
}

impl<S: Store> PropBank<S> {
    pub fn load(loader: &Loader<S>, lexicon: &Lexicon) -> Result<Self> {
        let (width, lexicon) = (lexicon.shape.width, lexicon.rolesets.clone());
        let (hidden, sense) =
            (loader.outputs("propbank.hidden")?, loader.outputs("propbank.sense")?);
        let threshold = loader.file.setting("propbank.threshold", 0.0..=1.0)?;
        let [sequence, frameset, matching, context] = loader.file.numbers("propbank.reranking")?;
        let features = loader.file.numbers("propbank.matching")?;
        let roles = lexicon.roles.len();
        Ok(Self {
            rules: lexicon.rules(),
            weights: RerankWeights { sequence, frameset, matching, context, features },
            threshold: logit(threshold),
            hidden: loader.linear("propbank.hidden", width, hidden)?,
            predicate: loader.linear("propbank.predicate", hidden, 1)?,
            sense: loader.linear("propbank.sense", hidden, sense)?,
            rolesets: loader.table("propbank.rolesets", lexicon.names.len(), sense)?,
            roles: PairScorer::load(loader, "propbank.roles", width, feature::ROLE, roles)?,
            bounds: PairScorer::load(loader, "propbank.bounds", width, feature::ROLE, 3)?,
            lexicon,
        })
    }

    /// Asks for each word's logit as a predicate.
    pub fn detect<B: Backend<S>>(&self, backend: &mut B, words: &B::Rows) -> Result<B::Download> {
        let hidden = backend.linear(words, &self.hidden, Activation::Gelu)?;
        let logits = backend.linear(&hidden, &self.predicate, Activation::Identity)?;
        backend.download(&logits)
    }

    /// The predicates that were given or else detected, in order.
    pub fn predicates(&self, logits: &[f32], batch: &[Parsed]) -> Vec<Predicate> {
        let mut predicates = Vec::new();
        for (sentence, parsed) in batch.iter().enumerate() {
            let is_predicate = |word: &usize| match parsed.part.predicates {
                Some(given) => given.binary_search(word).is_ok(),
                None => logits[parsed.row(*word) as usize] > self.threshold,
            };
            let words = (0..parsed.len()).filter(is_predicate);
            predicates.extend(words.map(|word| Predicate { sentence, word }));
        }
        predicates
    }

    /// Asks for the readings of `predicates`, which are in order, and their arguments' bounds.
    pub fn score<B: Backend<S>>(
        &self,
        backend: &mut B,
        words: &B::Rows,
        batch: &[Parsed],
        predicates: &[Predicate],
    ) -> Result<Scores<B::Download>> {
        let mut job =
            RerankJob { weights: self.weights, rules: self.rules.clone(), ..RerankJob::default() };
        let (mut kept, mut senses, mut rows) =
            (Lists::default(), Lists::default(), Lists::default());
        let count = predicates.iter().map(|predicate| batch[predicate.sentence].len()).sum();
        let [mut all_pairs, mut kept_pairs] = [count; 2].map(Vec::with_capacity);
        for group in predicates.chunk_by(|a, b| a.sentence == b.sentence) {
            let parsed = &batch[group[0].sentence];
            let cues = self.lexicon.cue_words(parsed);
            for &Predicate { word: predicate, .. } in group {
                for word in 0..parsed.len() {
                    let features = parsed.tree.features(predicate, word);
                    let pair = Pair { anchor: rows.len() as u32, word: parsed.row(word), features };
                    all_pairs.push(pair);
                    if parsed.tree.may_be_argument(predicate, word) {
                        kept_pairs.push(pair);
                        kept.items.push(word);
                    }
                }
                kept.push([]);
                let choices = self.lexicon.choices(parsed, predicate);
                self.add_lattice(&mut job, predicate, kept.get(kept.len() - 1), &choices, &cues);
                senses.push(choices.iter().map(|it| Candidate { label: it.roleset, prior: 0.0 }));
                rows.push([Member { row: parsed.row(predicate), weight: 1.0 }]);
            }
        }
        let anchors = backend.pool(words, &rows)?;
        let hidden = backend.linear(&anchors, &self.hidden, Activation::Gelu)?;
        let queries = backend.linear(&hidden, &self.sense, Activation::Identity)?;
        let sense_scores = backend.score_candidates(&queries, &self.rolesets, &senses)?;
        let roles = self.roles.score(backend, &anchors, words, &kept_pairs)?;
        backend.rerank(&roles, &sense_scores, &job)?;
        let bounds = self.bounds.score(backend, &anchors, words, &all_pairs)?;
        Ok(Scores { bounds: backend.download(&bounds)?, words: kept, senses })
    }

    fn add_lattice(
        &self,
        job: &mut RerankJob,
        predicate: usize,
        words: &[usize],
        choices: &[Choice],
        cues: &[Option<u32>],
    ) {
        job.predicates.push(Lattice {
            first_word: job.distances.len() as u32,
            words: words.len() as u32,
            first_sense: job.senses.len() as u32,
            senses: choices.len() as u32,
            first_cue: job.cues.len() as u32,
        });
        job.distances.extend(words.iter().map(|word| word.abs_diff(predicate) as u32 - 1));
        let total: f32 = choices.iter().map(|choice| choice.count + SMOOTHING).sum();
        for &Choice { roleset, count } in choices {
            let log_prior = ((count + SMOOTHING) / total).ln();
            job.senses.push(Sense { log_prior, core_roles: self.lexicon.core_roles(roleset) });
            let cued = |cue| self.lexicon.cued_roles(roleset, cue);
            job.cues.extend(words.iter().map(|&word| cues[word].map_or(0, cued)));
        }
    }

    /// Each predicate's best reading, and as many `alternatives`.
    pub fn decode<B: Backend<S>>(
        &self,
        backend: &B,
        scores: &Scores<B::Download>,
        batch: &[Parsed],
        predicates: &[Predicate],
        alternatives: usize,
    ) -> Vec<Labelled> {
        let (all, mut rest) = (backend.readings(), backend.values(&scores.bounds).as_chunks().0);
        let decode_predicate = |(at, predicate): (usize, &Predicate)| {
            let parsed = &batch[predicate.sentence];
            let bounds;
            (bounds, rest) = rest.split_at(parsed.len());
            let readings = Readings {
                labels: &all.labels[scores.words.range(at)],
                probabilities: &all.probabilities[scores.words.range(at)],
                scores: &all.scores[scores.senses.range(at)],
                best: &all.best[at..=at],
            };
            let (words, senses) = (scores.words.get(at), scores.senses.get(at));
            Evidence { parsed, predicate: predicate.word, words, senses, bounds, readings }
                .label(&self.lexicon, alternatives)
        };
        predicates.iter().enumerate().map(decode_predicate).collect()
    }
}
