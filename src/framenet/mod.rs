//! FrameNet targets, frames (Yan et al.) and frame elements.

mod elements;
mod frames;
mod moe_gcn;
mod spelling;
mod targets;

pub(crate) use frames::Frames;
pub(crate) use targets::{Detector, Target};

use self::moe_gcn::{MoeGcn, Stars};
use crate::backend::{
    Backend, Candidate, ELEMENT_SCORES, ElementJob, ElementTarget, Lists, Pair, Store,
};
use crate::lexicon::Lexicon;
use crate::model::loader::Loader;
use crate::pairs::PairScorer;
use crate::propbank::Labelled;
use crate::scores::{best, probability, runners_up, softmax};
use crate::syntax::{Parsed, feature};
use crate::{Element, Frame, FrameAlternative, Result};

pub(crate) struct FrameNet<S: Store> {
    lexicon: Frames,
    /// Scales the frames' logits, so that their softmax is as sure as it is right.
    sharpness: f32,
    /// The probability above which a span is an element.
    threshold: f32,
    graph: MoeGcn<S>,
    frames: S::Table,
    spans: PairScorer<S>,
    elements: S::Table,
}

/// What [`FrameNet::score`] has asked for.
pub(crate) struct Scores<Download> {
    frames: Download,
    elements: Download,
    candidates: Lists<Candidate>,
    job: ElementJob,
}

impl<S: Store> FrameNet<S> {
    pub fn load(loader: &Loader<S>, lexicon: &Lexicon) -> Result<Self> {
        let (width, lexicon) = (lexicon.shape.width, lexicon.frames.clone());
        let graph = MoeGcn::load(loader, width)?;
        let element_width = loader.file.table("framenet.elements")?.width;
        let outputs = ELEMENT_SCORES * element_width;
        Ok(Self {
            sharpness: loader.file.setting("framenet.sharpness", 0.01..=100.0)?,
            // A threshold of 0 would let every span of every element through.
            threshold: loader.file.setting("framenet.element_threshold", 0.01..=1.0)?,
            frames: loader.table("framenet.frames", lexicon.names.len(), graph.width)?,
            spans: PairScorer::load(loader, "framenet.spans", width, feature::END, outputs)?,
            elements: loader.table("framenet.elements", lexicon.element_count(), element_width)?,
            graph,
            lexicon,
        })
    }

    /// Asks for the scores of each target's frames, and of the best one's elements. `verb` gives
    /// the proposition of a target that is a verb.
    pub fn score<'a, B: Backend<S>>(
        &self,
        backend: &mut B,
        words: &B::Rows,
        batch: &[Parsed],
        targets: &[Target],
        verb: impl Fn(&Target) -> Option<&'a Labelled>,
    ) -> Result<Scores<B::Download>> {
        let (mut stars, mut candidates) = (Stars::default(), Lists::default());
        let count = targets.iter().map(|target| batch[target.sentence].len()).sum();
        let (mut pairs, mut job) = (Vec::with_capacity(count), ElementJob::default());
        for (row, target) in targets.iter().enumerate() {
            let (parsed, head, verb) = (&batch[target.sentence], target.head(batch), verb(target));
            let leaves = match verb {
                Some(verb) => verb.arguments().map(|(_, span)| span.clone()).collect(),
                None => moe_gcn::neighbours(parsed, &target.words, head),
            };
            stars.push(parsed, &target.words, &leaves);
            candidates.push(self.candidates(target));

            job.candidates
                .push(candidates.get(row).iter().map(|it| self.lexicon.element_rows(it.label)));
            job.targets.push(ElementTarget {
                first_pair: pairs.len() as u32,
                words: parsed.len() as u32,
                first_score: job.scores as u32,
            });
            let most = job.candidates.get(row).iter().map(|rows| rows.count).max().unwrap_or(0);
            job.scores += most as usize * ELEMENT_SCORES * parsed.len();
            pairs.extend((0..parsed.len()).map(|word| {
                let mut features = parsed.tree.features(head, word);
                features[7] = verb.map_or(0, |verb| role_feature(verb, word));
                Pair { anchor: row as u32, word: parsed.row(word), features }
            }));
        }
        let queries = self.graph.represent(backend, words, &stars)?;
        let frames = backend.score_candidates(&queries, &self.frames, &candidates)?;
        let anchors = backend.pool(words, &stars.centres)?;
        let pairs = self.spans.score(backend, &anchors, words, &pairs)?;
        let elements = backend.score_elements(&pairs, &frames, &self.elements, &job)?;
        let (frames, elements) = (backend.download(&frames)?, backend.download(&elements)?);
        Ok(Scores { frames, elements, candidates, job })
    }

    /// The frames that compete for a target: at least one.
    fn candidates(&self, target: &Target) -> Vec<Candidate> {
        match target.given.map(|given| (given.frame, given.lexicon)) {
            Some((Some(label), _)) => vec![Candidate { label, prior: 0.0 }],
            Some((None, false)) => self.lexicon.candidates(None),
            _ => self.lexicon.candidates(target.unit),
        }
    }

    /// Each target's best frame with its elements, and as many `alternatives`.
    pub fn decode<B: Backend<S>>(
        &self,
        backend: &B,
        scores: &Scores<B::Download>,
        batch: &[Parsed],
        targets: &[Target],
        alternatives: usize,
    ) -> Vec<Frame> {
        let (logits, element_scores) =
            (backend.values(&scores.frames), backend.values(&scores.elements));
        let decode_target = |(row, target): (usize, &Target)| {
            let (logits, candidates) =
                (&logits[scores.candidates.range(row)], scores.candidates.get(row));
            let (best, shares) =
                (best(logits), softmax(logits.iter().map(|it| it * self.sharpness)));
            let name = |at: usize| self.lexicon.names.get(candidates[at].label as usize).into();
            let alternative = |at| FrameAlternative { frame: name(at), score: shares[at] };
            let unit = target.unit.map(|unit| self.lexicon.units.get(unit as usize));
            let its_scores = &element_scores[scores.job.targets[row].first_score as usize..];
            Frame {
                frame: name(best),
                lexical_unit: unit.or(target.given.and_then(|it| it.lexical_unit)).map(Into::into),
                target: target.words.clone(),
                score: shares[best],
                elements: self.elements(
                    &batch[target.sentence],
                    candidates[best].label,
                    its_scores,
                ),
                alternatives: runners_up(logits, best, alternatives)
                    .into_iter()
                    .map(alternative)
                    .collect(),
            }
        };
        targets.iter().enumerate().map(decode_target).collect()
    }

    fn elements(&self, parsed: &Parsed, frame: u32, scores: &[f32]) -> Vec<Element> {
        let count = self.lexicon.element_rows(frame).count as usize;
        let scores = &scores[..count * ELEMENT_SCORES * parsed.len()];
        let mut groups = Vec::new();
        let describe = |found: elements::Found| {
            let (name, coreness) = self.lexicon.element(frame, found.element);
            let group = groups.iter().position(|&it| it == found.element).unwrap_or_else(|| {
                groups.push(found.element);
                groups.len() - 1
            });
            let (bytes, score) = (parsed.bytes(&found.span), probability(found.probability));
            Element { name: name.into(), coreness, group, span: found.span, bytes, score }
        };
        elements::decode(scores, parsed.len(), self.threshold).into_iter().map(describe).collect()
    }
}

/// The role of the argument that covers a word, and whether the word is its first or last.
fn role_feature(verb: &Labelled, word: usize) -> u16 {
    verb.arguments().find(|(_, span)| span.contains(&word)).map_or(0, |(role, span)| {
        let edges = u16::from(word == span.start) + 2 * u16::from(word + 1 == span.end);
        feature::ROLE + 4 * role as u16 + edges
    })
}
