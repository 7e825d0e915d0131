//! Which words evoke a frame: the lexicon proposes, and the network decides.

use super::{Frames, spelling};
use crate::Result;
use crate::backend::{Backend, Candidate, Lists, Store};
use crate::lexicon::Lexicon;
use crate::model::loader::Loader;
use crate::pairs::PairScorer;
use crate::propbank::Predicate;
use crate::request::GivenTarget;
use crate::scores::{best, sigmoid};
use crate::syntax::{Parsed, feature};

/// Words that evoke a frame, or may.
pub(crate) struct Target<'a> {
    /// Its sentence's place in the batch.
    pub sentence: usize,
    pub(super) words: Vec<usize>,
    pub(super) unit: Option<u32>,
    pub(super) given: Option<&'a GivenTarget<'a>>,
}

impl Target<'_> {
    pub(super) fn head(&self, batch: &[Parsed]) -> usize {
        batch[self.sentence].tree.highest(&self.words)
    }

    fn is_particle_verb(&self, batch: &[Parsed]) -> bool {
        let parsed = &batch[self.sentence];
        matches!(self.words[..], [verb, particle]
            if parsed.tree.head(particle) == verb && parsed.relation(particle) == "compound:prt")
    }

    /// A verb's frame is chosen in the light of its PropBank arguments.
    pub fn verb(&self, batch: &[Parsed]) -> Option<Predicate> {
        let (sentence, word) = (self.sentence, self.head(batch));
        matches!(batch[sentence].tag(word), "VERB" | "AUX").then_some(Predicate { sentence, word })
    }
}

pub(crate) struct Detector<S: Store> {
    lexicon: Frames,
    /// The probability above which a proposal is a target.
    threshold: f32,
    pairs: PairScorer<S>,
    units: S::Table,
}

/// What [`Detector::score`] has asked for.
pub(crate) struct Proposals<'a, Download> {
    targets: Vec<Target<'a>>,
    /// The units that compete for each.
    units: Lists<Candidate>,
    logits: Download,
}

impl<S: Store> Detector<S> {
    pub fn load(loader: &Loader<S>, lexicon: &Lexicon) -> Result<Self> {
        let (inputs, width) = (lexicon.shape.width, loader.outputs("framenet.targets.output")?);
        let threshold = loader.file.setting("framenet.target_threshold", 0.0..=1.0)?;
        Ok(Self {
            lexicon: lexicon.frames.clone(),
            threshold,
            pairs: PairScorer::load(loader, "framenet.targets", inputs, feature::EDGES, width)?,
            units: loader.table("framenet.units", lexicon.frames.units.len(), width)?,
        })
    }

    /// Asks for the logit of each unit that some words spell. It needs heads, but no relations.
    pub fn score<'a, B: Backend<S>>(
        &self,
        backend: &mut B,
        words: &B::Rows,
        batch: &[Parsed<'a>],
    ) -> Result<Proposals<'a, B::Download>> {
        let (mut targets, mut units, mut pairs) = (Vec::new(), Lists::default(), Vec::new());
        for (sentence, parsed) in batch.iter().enumerate() {
            let mut propose = |words: Vec<usize>, its_units: Vec<u32>, given| {
                let (first, last) = (words[0], words[words.len() - 1]);
                pairs.push(parsed.pair(first, last, parsed.tree.placement(first, last)));
                units.push(its_units.into_iter().map(|label| Candidate { label, prior: 0.0 }));
                targets.push(Target { sentence, words, unit: None, given });
            };
            if let Some(given) = parsed.part.targets {
                for target in given {
                    propose(target.words.clone(), self.given_units(parsed, target), Some(target));
                }
            } else {
                for (words, its_units) in spelling::search(&self.lexicon, parsed) {
                    propose(words, its_units, None);
                }
            }
        }
        let queries = self.pairs.score(backend, words, words, &pairs)?;
        let logits = backend.score_candidates(&queries, &self.units, &units)?;
        Ok(Proposals { targets, units, logits: backend.download(&logits)? })
    }

    /// The unit that the caller named, or else those that the words spell and the frame allows.
    fn given_units(&self, parsed: &Parsed, target: &GivenTarget) -> Vec<u32> {
        if let Some(name) = target.lexical_unit {
            return Vec::from_iter(self.lexicon.units.find(name));
        }
        let mut units = spelling::look_up(&self.lexicon, parsed, &target.words);
        units.retain(|&unit| target.frame.is_none_or(|frame| self.lexicon.evokes(unit, frame)));
        units
    }

    /// Every given target, and the likeliest proposals that share no word, in order.
    pub fn decode<'a, B: Backend<S>>(
        &self,
        backend: &B,
        proposals: Proposals<'a, B::Download>,
        batch: &[Parsed],
    ) -> Vec<Target<'a>> {
        let Proposals { mut targets, units, logits } = proposals;
        let logits = backend.values(&logits);
        let mut likely = Vec::new();
        for (at, target) in targets.iter_mut().enumerate() {
            let logits = &logits[units.range(at)];
            target.unit = units.get(at).get(best(logits)).map(|unit| unit.label);
            // FrameNet's documents have too few split particle verbs to teach them, but the tree knows.
            let evidence = f32::from(target.is_particle_verb(batch));
            let probability = evidence + logits.iter().copied().map(sigmoid).sum::<f32>();
            if target.given.is_none() && probability > self.threshold {
                likely.push((at, probability));
            }
        }
        likely.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut kept: Vec<_> = targets.iter().map(|target| target.given.is_some()).collect();
        let mut taken = vec![false; batch.iter().map(Parsed::len).sum()];
        for (at, _) in likely {
            let Target { sentence, words, .. } = &targets[at];
            let rows = || words.iter().map(|&word| batch[*sentence].row(word) as usize);
            if rows().all(|row| !taken[row]) {
                rows().for_each(|row| taken[row] = true);
                kept[at] = true;
            }
        }
        targets.into_iter().zip(kept).filter_map(|(target, kept)| kept.then_some(target)).collect()
    }
}
