//! The whole network, in the order that it runs.

use crate::backend::{Backend, Store};
use crate::encoder::Encoder;
use crate::framenet::{Detector, FrameNet, Target};
use crate::lexicon::Lexicon;
use crate::model::loader::Loader;
use crate::propbank::PropBank;
use crate::request::Part;
use crate::syntax::{Parsed, Syntax};
use crate::{Result, Sentence, SessionOptions};

/// Hears the name of each stage as it ends. An error from it ends the work, as a cancellation does.
pub(crate) type Passed<'a> = &'a mut dyn FnMut(&'static str) -> Result<()>;

pub(crate) struct Network<S: Store> {
    pub encoder: Encoder<S>,
    syntax: Syntax<S>,
    propbank: PropBank<S>,
    targets: Detector<S>,
    framenet: FrameNet<S>,
}

impl<S: Store> Network<S> {
    pub fn load(loader: &Loader<S>, lexicon: &Lexicon) -> Result<Self> {
        Ok(Self {
            encoder: Encoder::load(loader, lexicon)?,
            syntax: Syntax::load(loader, lexicon)?,
            propbank: PropBank::load(loader, lexicon)?,
            targets: Detector::load(loader, lexicon)?,
            framenet: FrameNet::load(loader, lexicon)?,
        })
    }

    /// Analyses each part as a sentence, in at most four round trips to the back end.
    pub fn analyse<B: Backend<S>>(
        &self,
        backend: &mut B,
        parts: &[Part],
        options: &SessionOptions,
        passed: Passed,
    ) -> Result<Vec<Sentence>> {
        let (layers, alternatives) = (options.layers, options.alternatives);
        backend.reset()?;
        let words = self.encoder.words(backend, parts, passed)?;

        // Tags, lemmas, heads and predicates.
        let scores = self.syntax.score(backend, &words, parts)?;
        let logits = layers.propbank.then(|| self.propbank.detect(backend, &words)).transpose()?;
        backend.wait()?;
        let mut batch = self.syntax.decode(backend, &scores, parts);
        let reported =
            logits.map_or(Vec::new(), |it| self.propbank.predicates(backend.values(&it), &batch));
        passed("syntax")?;

        // Relations and targets.
        let relations = self.syntax.score_relations(backend, &words, &batch)?;
        let proposals =
            layers.framenet.then(|| self.targets.score(backend, &words, &batch)).transpose()?;
        backend.wait()?;
        self.syntax.decode_relations(backend.values(&relations), &mut batch);
        let targets = proposals.map_or(Vec::new(), |it| self.targets.decode(backend, it, &batch));
        let mut sentences: Vec<_> = batch.iter().map(syntax_only).collect();
        passed("relations_targets")?;

        // Rolesets and arguments, for the predicates and for every verb that is a target.
        let verbs = targets.iter().filter_map(|target| target.verb(&batch));
        let mut predicates: Vec<_> = verbs.chain(reported.iter().copied()).collect();
        predicates.sort_unstable();
        predicates.dedup();
        let mut labelled = Vec::new();
        if !predicates.is_empty() {
            let scores = self.propbank.score(backend, &words, &batch, &predicates)?;
            backend.wait()?;
            labelled = self.propbank.decode(backend, &scores, &batch, &predicates, alternatives);
        }
        passed("propbank")?;

        // Frames and elements.
        if !targets.is_empty() {
            let verb = |target: &Target| {
                let place = predicates.binary_search(&target.verb(&batch)?).ok()?;
                Some(&labelled[place])
            };
            let scores = self.framenet.score(backend, &words, &batch, &targets, verb)?;
            backend.wait()?;
            let frames = self.framenet.decode(backend, &scores, &batch, &targets, alternatives);
            for (target, frame) in targets.iter().zip(frames) {
                sentences[target.sentence].frames.push(frame);
            }
        }
        passed("framenet")?;

        for (predicate, labelled) in predicates.iter().zip(labelled) {
            if reported.binary_search(predicate).is_ok() {
                sentences[predicate.sentence].propositions.push(labelled.proposition);
            }
        }
        Ok(sentences)
    }
}

fn syntax_only(parsed: &Parsed) -> Sentence {
    let words = 0..parsed.len();
    Sentence {
        bytes: parsed.bytes(&words),
        words: words.map(|word| parsed.word(word)).collect(),
        ..Sentence::default()
    }
}
