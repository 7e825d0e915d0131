//! Tags, lemmas and the dependency tree.

pub(crate) mod forms;
mod lemmas;
mod parsed;
mod spanning_tree;
mod tree;

pub(crate) use lemmas::Lemmas;
pub(crate) use parsed::Parsed;
pub(crate) use tree::{MAX_RELATIONS, feature};

use self::forms::CASINGS;
use self::spanning_tree::SpanningTree;
use self::tree::{DISTANCES, Tree};
use crate::Result;
use crate::backend::{Activation, Backend, Candidate, Lists, Store};
use crate::lexicon::Lexicon;
use crate::model::file::Strings;
use crate::model::loader::Loader;
use crate::pairs::PairScorer;
use crate::request::Part;
use crate::scores::best;

pub(crate) const UPOS: [&str; 17] = [
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
    "PUNCT", "SCONJ", "SYM", "VERB", "X",
];

/// A word's logits for each tag, each casing of its lemma and each distance to its head.
const WORD_SCORES: usize = UPOS.len() + CASINGS + DISTANCES;

pub(crate) struct Syntax<S: Store> {
    lemmas: Lemmas,
    relation_names: Strings,
    hidden: S::Linear,
    tags: S::Linear,
    lemma: S::Linear,
    rules: S::Table,
    dependent: S::Linear,
    governor: S::Linear,
    bilinear: S::Linear,
    relations: PairScorer<S>,
}

/// What [`Syntax::score`] has asked for.
pub(crate) struct Scores<Download> {
    words: Download,
    arcs: Download,
    lemmas: Download,
    candidates: Lists<Candidate>,
}

impl<S: Store> Syntax<S> {
    pub fn load(loader: &Loader<S>, lexicon: &Lexicon) -> Result<Self> {
        let (width, labels) = (lexicon.shape.width, lexicon.relations.len());
        let hidden = loader.outputs("syntax.hidden")?;
        let lemma = loader.outputs("syntax.lemma")?;
        let arc = loader.outputs("syntax.dependent")?;
        Ok(Self {
            lemmas: lexicon.lemmas.clone(),
            relation_names: lexicon.relations.clone(),
            hidden: loader.linear("syntax.hidden", width, hidden)?,
            tags: loader.linear("syntax.tags", hidden, WORD_SCORES)?,
            lemma: loader.linear("syntax.lemma", hidden, lemma)?,
            rules: loader.table("syntax.rules", lexicon.lemmas.rule_count(), lemma)?,
            dependent: loader.linear("syntax.dependent", width, arc)?,
            governor: loader.linear("syntax.governor", width, arc)?,
            bilinear: loader.linear("syntax.bilinear", arc, arc)?,
            relations: PairScorer::load(
                loader,
                "syntax.relations",
                width,
                feature::KINSHIP,
                labels,
            )?,
        })
    }

    /// Asks for the scores of tags, lemmas and arcs.
    pub fn score<B: Backend<S>>(
        &self,
        backend: &mut B,
        words: &B::Rows,
        parts: &[Part],
    ) -> Result<Scores<B::Download>> {
        let (mut candidates, mut sentences) = (Lists::default(), vec![0]);
        for part in parts {
            part.tokens.iter().for_each(|it| candidates.push(self.lemmas.candidates(&it.folded)));
            sentences.push(candidates.len() as u32);
        }
        let hidden = backend.linear(words, &self.hidden, Activation::Gelu)?;
        let tags = backend.linear(&hidden, &self.tags, Activation::Identity)?;
        let queries = backend.linear(&hidden, &self.lemma, Activation::Identity)?;
        let lemmas = backend.score_candidates(&queries, &self.rules, &candidates)?;
        let dependents = backend.linear(words, &self.dependent, Activation::Gelu)?;
        let governors = backend.linear(words, &self.governor, Activation::Gelu)?;
        let governors = backend.linear(&governors, &self.bilinear, Activation::Identity)?;
        let arcs = backend.arcs(&dependents, &governors, &sentences)?;
        Ok(Scores {
            words: backend.download(&tags)?,
            arcs: backend.download(&arcs)?,
            lemmas: backend.download(&lemmas)?,
            candidates,
        })
    }

    /// Chooses each word's tag, lemma and head.
    pub fn decode<'a, B: Backend<S>>(
        &'a self,
        backend: &B,
        scores: &Scores<B::Download>,
        parts: &'a [Part],
    ) -> Vec<Parsed<'a>> {
        let rows = backend.values(&scores.words).as_chunks::<WORD_SCORES>().0;
        let lemma_scores = backend.values(&scores.lemmas);
        let mut arc_scores = backend.values(&scores.arcs).iter();
        let (mut decoder, mut arcs, mut heads) = (SpanningTree::default(), Vec::new(), Vec::new());
        let mut first = 0;
        let decode_part = |part: &'a Part| {
            let count = part.tokens.len();
            let mut words = Vec::with_capacity(count);
            arcs.clear();
            for (word, token) in part.tokens.iter().enumerate() {
                let (tags, rest) = rows[first + word].split_at(UPOS.len());
                let (casings, nearness) = rest.split_at(CASINGS);
                let rule = best(&lemma_scores[scores.candidates.range(first + word)]);
                let lemma = self.lemmas.lemma(&token.folded, rule);
                words.push(parsed::Tagged { tag: UPOS[best(tags)], lemma, casing: best(casings) });
                let governors = (0..count).zip(arc_scores.by_ref());
                arcs.extend(
                    governors.map(|(head, arc)| arc + nearness[tree::distance(word, head)]),
                );
            }
            heads.clear();
            decoder.decode(&arcs, count, &mut heads);
            let (tree, relation_names) = (Tree::new(&heads), &self.relation_names);
            first += count;
            Parsed { part, first: first - count, words, tree, relation_names }
        };
        parts.iter().map(decode_part).collect()
    }

    /// Asks for the scores of each word's relation to its head.
    pub fn score_relations<B: Backend<S>>(
        &self,
        backend: &mut B,
        words: &B::Rows,
        batch: &[Parsed],
    ) -> Result<B::Download> {
        let mut pairs = Vec::new();
        for parsed in batch {
            pairs.extend((0..parsed.len()).map(|word| {
                let head = parsed.tree.head(word);
                let distance = feature::DISTANCE + tree::distance(head, word) as u16;
                parsed.pair(head, word, [distance, 0, 0, 0, 0, 0, 0, 0])
            }));
        }
        let scores = self.relations.score(backend, words, words, &pairs)?;
        backend.download(&scores)
    }

    /// Chooses each word's relation. The first, `root`, is for the root alone.
    pub fn decode_relations(&self, scores: &[f32], batch: &mut [Parsed]) {
        let mut rows = scores.chunks_exact(self.relation_names.len());
        for parsed in batch {
            for (word, row) in (0..parsed.len()).zip(rows.by_ref()) {
                if parsed.tree.head(word) != word && row.len() > 1 {
                    parsed.tree.set_relation(word, 1 + best(&row[1..]));
                }
            }
        }
    }
}
