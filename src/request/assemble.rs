//! From the analyses of a request's parts to its sentence.

use std::ops::Range;

use super::{Join, Request, given};
use crate::{Proposition, Result, Sentence, memory};

/// The most that a copy of an argument or a reading takes, apart from an unknown roleset's name.
const COPY_BYTES: usize = 512;

impl Request<'_> {
    /// Takes an analysis for each of [`parts`](Self::parts), even if one has failed.
    pub fn assemble(
        self,
        analyses: &mut impl Iterator<Item = Result<Sentence>>,
    ) -> Result<Sentence> {
        let mut own = analyses.take(self.cuts.len());
        let joined = self.join(&mut own);
        own.for_each(drop);
        let mut sentence = joined?;
        self.restore_given(&mut sentence)?;
        shrink(&mut sentence);
        Ok(sentence)
    }

    fn join(&self, analyses: impl Iterator<Item = Result<Sentence>>) -> Result<Sentence> {
        let (mut sentence, mut root) = (Sentence::default(), 0);
        for (cut, analysis) in self.cuts.iter().zip(analyses) {
            let mut part = analysis?;
            shift(&mut part, cut.tokens.start);
            match cut.join {
                Join::First => {
                    root = part.words.iter().position(|word| word.head.is_none()).unwrap_or(0);
                    sentence = part;
                }
                Join::Continues => append(&mut sentence, root, part)?,
                Join::Repeats => memory::append(&mut sentence.frames, &mut part.frames)?,
            }
        }
        Ok(sentence)
    }

    /// Puts given predicates and targets back as the caller listed them, unless their layer is off.
    fn restore_given(&self, sentence: &mut Sentence) -> Result<()> {
        if let Some(given) = &self.input.predicates {
            let found = std::mem::take(&mut sentence.propositions);
            let find = |word| found.binary_search_by_key(word, |it| it.predicate).ok();
            for at in given.iter().filter_map(find) {
                memory::push(&mut sentence.propositions, copy(&found[at])?)?;
            }
        }
        if let Some(given) = &self.input.targets {
            memory::check_room(2 * given::bytes(self.input))?;
            let places =
                self.cuts.iter().flat_map(|cut| cut.targets.iter().flatten().map(|it| it.place));
            let mut frames: Vec<_> = places.zip(sentence.frames.drain(..)).collect();
            frames.sort_unstable_by_key(|&(place, _)| place);
            for (place, mut frame) in frames {
                frame.target = given::in_order(&given[place].words);
                sentence.frames.push(frame);
            }
        }
        Ok(())
    }
}

fn copy(proposition: &Proposition) -> Result<Proposition> {
    let readings = proposition.alternatives.iter().chain([&proposition.reading]);
    let bytes = readings.map(|it| it.roleset.len() + COPY_BYTES * (1 + it.arguments.len()));
    memory::check_room(bytes.sum()).map(|()| proposition.clone())
}

/// Adds a later part to a sentence. Its root hangs on the sentence's.
fn append(sentence: &mut Sentence, root: usize, mut part: Sentence) -> Result<()> {
    memory::check_room(0)?;
    for word in part.words.iter_mut().filter(|word| word.head.is_none()) {
        (word.head, word.deprel) = (Some(root), "parataxis".into());
    }
    (sentence.split, sentence.bytes.end) = (true, part.bytes.end);
    memory::append(&mut sentence.words, &mut part.words)?;
    memory::append(&mut sentence.propositions, &mut part.propositions)?;
    memory::append(&mut sentence.frames, &mut part.frames)
}

/// Gives back the room that its lists grew with, which a long document would hold to its end.
fn shrink(sentence: &mut Sentence) {
    sentence.words.shrink_to_fit();
    sentence.propositions.shrink_to_fit();
    sentence.propositions.iter_mut().for_each(|it| it.reading.arguments.shrink_to_fit());
    sentence.frames.shrink_to_fit();
    for frame in &mut sentence.frames {
        frame.elements.shrink_to_fit();
        frame.alternatives.shrink_to_fit();
    }
}

/// Makes a part count its words from `offset`.
fn shift(part: &mut Sentence, offset: usize) {
    let word = |word: &mut usize| *word += offset;
    let span = |span: &mut Range<usize>| *span = span.start + offset..span.end + offset;
    part.words.iter_mut().filter_map(|it| it.head.as_mut()).for_each(word);
    for proposition in &mut part.propositions {
        word(&mut proposition.predicate);
        proposition.predicate_words.iter_mut().for_each(word);
        let readings = proposition.alternatives.iter_mut().chain([&mut proposition.reading]);
        for argument in readings.flat_map(|reading| &mut reading.arguments) {
            word(&mut argument.head);
            span(&mut argument.span);
        }
    }
    for frame in &mut part.frames {
        frame.target.iter_mut().for_each(word);
        frame.elements.iter_mut().for_each(|element| span(&mut element.span));
    }
}
