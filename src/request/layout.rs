//! An input, checked and split into words and sentences.

use std::borrow::Cow;
use std::ops::Range;

use super::given::{self, GivenTarget};
use super::{check_length, check_limit};
use crate::input::Content;
use crate::lexicon::Lexicon;
use crate::text::{split_sentences, split_words};
use crate::{Document, ErrorKind, Input, Result, memory};

pub(crate) struct Layout<'a> {
    pub(super) input: &'a Input,
    pub(super) text: Cow<'a, str>,
    pub(super) words: Vec<Range<usize>>,
    /// The word just past each sentence.
    ends: Vec<usize>,
    /// Only an input of one sentence has these and the targets.
    pub(super) predicates: Option<Vec<usize>>,
    pub(super) targets: Option<Vec<GivenTarget<'a>>>,
}

impl<'a> Layout<'a> {
    pub fn new(input: &'a Input, lexicon: &Lexicon) -> Result<Self> {
        let (text, words) = words(&input.content)?;
        memory::check_room(given::bytes(input))?;
        let predicates = given::predicates(input, &words)?;
        let targets = given::targets(input, words.len(), &lexicon.frames)?;
        let mut ends = Vec::new();
        match input.content {
            Content::Text(_) => {
                split_sentences(&text, &words).try_for_each(|end| memory::push(&mut ends, end))?;
            }
            _ => ends.extend((!words.is_empty()).then_some(words.len())),
        }
        let layout = Self { input, text, words, ends, predicates, targets };
        let longest = layout.sentences().map(|sentence| sentence.len()).max().unwrap_or(0);
        check_limit(longest, Input::MAX_WORDS, "words in one sentence")?;
        Ok(layout)
    }

    /// The words of each.
    pub fn sentences(&self) -> impl Iterator<Item = Range<usize>> {
        [0].iter().chain(&self.ends).zip(&self.ends).map(|(&start, &end)| start..end)
    }

    /// The text, with room for its sentences.
    pub fn empty_document(&self) -> Result<Document> {
        let mut document = Document { text: memory::copy(&self.text)?, sentences: Vec::new() };
        document.sentences.try_reserve_exact(self.ends.len())?;
        Ok(document)
    }
}

/// The text, and where each word stands in it.
pub(super) fn words(content: &Content) -> Result<(Cow<'_, str>, Vec<Range<usize>>)> {
    let mut words = Vec::new();
    match content {
        Content::Text(text) | Content::Sentence(text) => {
            check_length(text.len())?;
            split_words(text).try_for_each(|word| memory::push(&mut words, word))?;
            Ok((text.into(), words))
        }
        Content::Words(given) => {
            check_limit(given.len(), Input::MAX_WORDS, "words in one sentence")?;
            let mut start = 0;
            for (place, word) in given.iter().enumerate() {
                if word.is_empty() {
                    return Err(ErrorKind::InvalidInput.error(format!("word {place} is empty")));
                }
                memory::push(&mut words, start..start + word.len())?;
                start += word.len() + 1;
            }
            check_length(start.saturating_sub(1))?;
            memory::check_room(start)?;
            Ok((given.join(" ").into(), words))
        }
    }
}
