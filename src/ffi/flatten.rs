//! Lays documents out as the flat arrays of a result.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::c_char;
use std::ops::Range;
use std::ptr;

use super::error::{FRAMELET_OK, code};
use super::items::*;
use super::result::framelet_result;
use crate::offsets::{OffsetUnit, Offsets};
use crate::{
    Coreness, Document, Error, ErrorKind, Frame, Proposition, Reading, Result, Sentence, memory,
};

pub(super) fn flatten(
    outcomes: Vec<Result<Document>>,
    unit: OffsetUnit,
) -> Result<framelet_result> {
    memory::check_room(0)?;
    let mut writer = Writer {
        result: framelet_result::default(),
        labels: HashMap::with_capacity(128),
        offsets: Offsets::new("", unit),
        first_word: 0,
    };
    writer.reserve(outcomes.iter().flatten().flat_map(|document| &document.sentences))?;
    for outcome in &outcomes {
        let first_sentence = next(&writer.result.sentences);
        if let Ok(document) = outcome {
            memory::check_room(document.text.len())?;
            writer.offsets = Offsets::new(&document.text, unit);
            document.sentences.iter().try_for_each(|sentence| writer.sentence(sentence))?;
        }
        let record = framelet_record {
            text: ptr::null(),
            message: writer.label(outcome.as_ref().err().map_or("", Error::message))?,
            text_bytes: 0,
            status: outcome.as_ref().map_or_else(|error| code(error.kind()), |_| FRAMELET_OK),
            first_sentence,
            sentence_count: next(&writer.result.sentences) - first_sentence,
            flags: 0,
            reserved: 0,
        };
        push(&mut writer.result.records, record)?;
    }

    let mut result = writer.result;
    point_at_labels(&mut result);
    for (record, outcome) in result.records.iter_mut().zip(outcomes) {
        let mut text = outcome.map(|document| document.text).unwrap_or_default();
        record.text_bytes = text.len() as u32;
        text.try_reserve_exact(1)?;
        text.push('\0');
        record.text = text.as_ptr().cast();
        push(&mut result.texts, text)?;
    }
    Ok(result)
}

/// Appends to an array, which stays short enough for a `u32` to index it.
fn push<T>(array: &mut Vec<T>, item: T) -> Result<()> {
    if array.len() >= FRAMELET_NONE as usize {
        return Err(ErrorKind::Limit.error("the result is too large: split the batch"));
    }
    memory::push(array, item)
}

/// The index that the next item will have.
fn next<T>(array: &[T]) -> u32 {
    array.len() as u32
}

/// Turns each label from a distance into an address, now that the block no longer moves.
fn point_at_labels(result: &mut framelet_result) {
    let block = result.labels.as_ptr();
    let mend = |label: &mut *const c_char| *label = block.wrapping_add(label.addr());
    result.records.iter_mut().map(|it| &mut it.message).for_each(mend);
    (result.words.iter_mut())
        .flat_map(|it| [&mut it.lemma, &mut it.upos, &mut it.deprel])
        .chain(result.propositions.iter_mut().flat_map(|it| [&mut it.roleset, &mut it.description]))
        .chain(result.readings.iter_mut().flat_map(|it| [&mut it.roleset, &mut it.description]))
        .chain(result.arguments.iter_mut().flat_map(|it| [&mut it.role, &mut it.description]))
        .chain(result.frames.iter_mut().flat_map(|it| [&mut it.frame, &mut it.lexical_unit]))
        .chain(result.frame_alternatives.iter_mut().map(|it| &mut it.frame))
        .chain(result.elements.iter_mut().map(|it| &mut it.name))
        .for_each(mend);
}

struct Writer<'a> {
    result: framelet_result,
    /// Where each distinct label starts in the block.
    labels: HashMap<&'a str, usize>,
    /// Of the current record.
    offsets: Offsets<'a>,
    /// Of the current sentence.
    first_word: u32,
}

impl<'a> Writer<'a> {
    /// Sizes the longest arrays at once. Left to double, they would need up to twice the room.
    fn reserve(&mut self, sentences: impl Iterator<Item = &'a Sentence> + Clone) -> Result<()> {
        let words = sentences.clone().map(|sentence| sentence.words.len());
        let propositions = sentences.clone().flat_map(|sentence| &sentence.propositions);
        let arguments = propositions.clone().map(|it| it.reading.arguments.len());
        let frames = sentences.flat_map(|sentence| &sentence.frames);
        let elements = frames.clone().map(|frame| frame.elements.len());
        self.result.words.try_reserve_exact(words.sum())?;
        self.result.propositions.try_reserve_exact(propositions.count())?;
        self.result.arguments.try_reserve_exact(arguments.sum())?;
        self.result.frames.try_reserve_exact(frames.count())?;
        Ok(self.result.elements.try_reserve_exact(elements.sum())?)
    }

    /// The label's distance into the block, for `point_at_labels`.
    fn label(&mut self, label: &'a str) -> Result<*const c_char> {
        self.labels.try_reserve(1)?;
        let distance = match self.labels.entry(label) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let block = &mut self.result.labels;
                block.try_reserve(label.len() + 1)?;
                let distance = *new.insert(block.len());
                block.extend(label.bytes().chain([0]).map(|byte| byte as c_char));
                distance
            }
        };
        Ok(ptr::without_provenance(distance))
    }

    fn word(&self, in_sentence: usize) -> u32 {
        self.first_word + in_sentence as u32
    }

    fn place(&self, bytes: &Range<usize>) -> (u32, u32) {
        (self.offsets.at(bytes.start) as u32, self.offsets.at(bytes.end) as u32)
    }

    /// Returns the first index of the list.
    fn word_list(&mut self, words: &[usize]) -> Result<u32> {
        let first = next(&self.result.word_indices);
        for &word in words {
            let word = self.word(word);
            push(&mut self.result.word_indices, word)?;
        }
        Ok(first)
    }

    fn sentence(&mut self, sentence: &'a Sentence) -> Result<()> {
        self.first_word = next(&self.result.words);
        let (start, end) = self.place(&sentence.bytes);
        let item = framelet_sentence {
            start,
            end,
            first_word: self.first_word,
            word_count: sentence.words.len() as u32,
            first_proposition: next(&self.result.propositions),
            proposition_count: sentence.propositions.len() as u32,
            first_frame: next(&self.result.frames),
            frame_count: sentence.frames.len() as u32,
            flags: if sentence.split { FRAMELET_SENTENCE_SPLIT } else { 0 },
            reserved: 0,
        };
        push(&mut self.result.sentences, item)?;
        for word in &sentence.words {
            let (start, end) = self.place(&word.bytes);
            let item = framelet_word {
                lemma: self.label(&word.lemma)?,
                upos: self.label(&word.upos)?,
                deprel: self.label(&word.deprel)?,
                lemma_bytes: word.lemma.len() as u32,
                start,
                end,
                head: word.head.map_or(FRAMELET_NONE, |head| self.word(head)),
                flags: 0,
                reserved: 0,
            };
            push(&mut self.result.words, item)?;
        }
        sentence.propositions.iter().try_for_each(|proposition| self.proposition(proposition))?;
        sentence.frames.iter().try_for_each(|frame| self.frame(frame))
    }

    fn proposition(&mut self, proposition: &'a Proposition) -> Result<()> {
        let best = self.reading(&proposition.reading)?;
        let item = framelet_proposition {
            roleset: best.roleset,
            description: best.description,
            roleset_bytes: best.roleset_bytes,
            score: best.score,
            first_argument: best.first_argument,
            argument_count: best.argument_count,
            predicate: self.word(proposition.predicate),
            first_predicate_word: self.word_list(&proposition.predicate_words)?,
            predicate_word_count: proposition.predicate_words.len() as u32,
            first_alternative: next(&self.result.readings),
            alternative_count: proposition.alternatives.len() as u32,
            flags: best.flags,
        };
        for alternative in &proposition.alternatives {
            let item = self.reading(alternative)?;
            push(&mut self.result.readings, item)?;
        }
        push(&mut self.result.propositions, item)
    }

    /// Writes the arguments, and returns the reading that refers to them.
    fn reading(&mut self, reading: &'a Reading) -> Result<framelet_reading> {
        let first_argument = next(&self.result.arguments);
        for argument in &reading.arguments {
            let (start, end) = self.place(&argument.bytes);
            let item = framelet_argument {
                role: self.label(&argument.role)?,
                description: self.label(&argument.description)?,
                head: self.word(argument.head),
                first_word: self.word(argument.span.start),
                word_count: argument.span.len() as u32,
                start,
                end,
                score: argument.score,
                flags: 0,
                reserved: 0,
            };
            push(&mut self.result.arguments, item)?;
        }
        Ok(framelet_reading {
            roleset: self.label(&reading.roleset)?,
            description: self.label(&reading.description)?,
            roleset_bytes: reading.roleset.len() as u32,
            score: reading.score,
            first_argument,
            argument_count: reading.arguments.len() as u32,
            flags: if reading.in_lexicon { FRAMELET_ROLESET_IN_LEXICON } else { 0 },
            reserved: 0,
        })
    }

    fn frame(&mut self, frame: &'a Frame) -> Result<()> {
        let item = framelet_frame {
            frame: self.label(&frame.frame)?,
            lexical_unit: self.label(frame.lexical_unit.as_deref().unwrap_or_default())?,
            first_target_word: self.word_list(&frame.target)?,
            target_word_count: frame.target.len() as u32,
            score: frame.score,
            first_element: next(&self.result.elements),
            element_count: frame.elements.len() as u32,
            first_alternative: next(&self.result.frame_alternatives),
            alternative_count: frame.alternatives.len() as u32,
            flags: 0,
        };
        push(&mut self.result.frames, item)?;
        for element in &frame.elements {
            let (start, end) = self.place(&element.bytes);
            let item = framelet_element {
                name: self.label(&element.name)?,
                coreness: match element.coreness {
                    Coreness::Core => FRAMELET_CORENESS_CORE,
                    Coreness::CoreUnexpressed => FRAMELET_CORENESS_CORE_UNEXPRESSED,
                    Coreness::Peripheral => FRAMELET_CORENESS_PERIPHERAL,
                    Coreness::ExtraThematic => FRAMELET_CORENESS_EXTRA_THEMATIC,
                },
                group: element.group as u32,
                first_word: self.word(element.span.start),
                word_count: element.span.len() as u32,
                start,
                end,
                score: element.score,
                flags: 0,
            };
            push(&mut self.result.elements, item)?;
        }
        for alternative in &frame.alternatives {
            let frame = self.label(&alternative.frame)?;
            let item = framelet_frame_alternative { frame, score: alternative.score, flags: 0 };
            push(&mut self.result.frame_alternatives, item)?;
        }
        Ok(())
    }
}
