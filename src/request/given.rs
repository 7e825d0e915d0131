//! The predicates and targets that a caller gives.

use std::ops::Range;

use super::check_limit;
use crate::framenet::Frames;
use crate::input::Content;
use crate::{Error, ErrorKind, Input, Result, Target};

/// A [`Target`] that has been checked.
#[derive(Clone)]
pub(crate) struct GivenTarget<'a> {
    /// Its place among the input's targets.
    pub(super) place: usize,
    /// In order, distinct, and at least one.
    pub words: Vec<usize>,
    pub lexical_unit: Option<&'a str>,
    pub lexicon: bool,
    pub frame: Option<u32>,
}

/// The most that checked copies of an input's predicates and targets take.
pub(super) fn bytes(input: &Input) -> usize {
    let target = |target: &Target| 256 + 2 * size_of_val(&target.words[..]);
    let predicates = input.predicates.as_deref().map_or(0, size_of_val);
    2 * predicates + input.targets.iter().flatten().map(target).sum::<usize>()
}

fn invalid(message: String) -> Error {
    ErrorKind::InvalidInput.error(message)
}

fn check_list(input: &Input, count: usize, what: &str) -> Result<()> {
    if !matches!(input.content, Content::Words(_)) {
        return Err(invalid(format!("{what} count words, so they need given words and not text")));
    }
    check_limit(count, Input::MAX_WORDS, what)
}

pub(super) fn in_order(words: &[usize]) -> Vec<usize> {
    let mut words = words.to_vec();
    words.sort_unstable();
    words.dedup();
    words
}

/// `given` in order, if all are among a sentence's `words`.
fn check_words(given: &[usize], words: usize, what: impl FnOnce() -> String) -> Result<Vec<usize>> {
    match given.iter().find(|&&word| word >= words) {
        Some(word) => Err(invalid(format!(
            "{} word {word}, but there are {words} words, counted from 0",
            what()
        ))),
        None => Ok(in_order(given)),
    }
}

/// In order, and distinct.
pub(super) fn predicates(input: &Input, words: &[Range<usize>]) -> Result<Option<Vec<usize>>> {
    let Some(given) = &input.predicates else { return Ok(None) };
    check_list(input, given.len(), "predicates")?;
    let distinct = check_words(given, words.len(), || "a predicate is".into())?;
    // An unknown roleset is named after its word, so repeats of a huge word would fill the memory.
    let bytes = given.iter().map(|&word| words[word].len()).fold(0, usize::saturating_add);
    check_limit(bytes, Input::MAX_BYTES, "bytes in the words of the predicates")?;
    Ok(Some(distinct))
}

/// In the order of their first words.
pub(super) fn targets<'a>(
    input: &'a Input,
    words: usize,
    frames: &Frames,
) -> Result<Option<Vec<GivenTarget<'a>>>> {
    let Some(given) = &input.targets else { return Ok(None) };
    check_list(input, given.len(), "targets")?;
    let check = |(place, target): (usize, &'a Target)| {
        if target.words.is_empty() {
            return Err(invalid(format!("target {place} has no words")));
        }
        Ok(GivenTarget {
            place,
            words: check_words(&target.words, words, || format!("target {place} has"))?,
            lexical_unit: target.lexical_unit.as_deref(),
            lexicon: target.lexicon,
            frame: target
                .frame
                .as_deref()
                .map(|name| find_frame(name, place, frames))
                .transpose()?,
        })
    };
    let mut targets = given.iter().enumerate().map(check).collect::<Result<Vec<_>>>()?;
    targets.sort_by_key(|target| target.words[0]);
    Ok(Some(targets))
}

fn find_frame(name: &str, target: usize, frames: &Frames) -> Result<u32> {
    frames.names.find(name).ok_or_else(|| {
        let shown: String = name.chars().take(80).collect();
        let plain = shown.trim().replace(' ', "_");
        let near = frames.names.iter().find(|known| known.eq_ignore_ascii_case(&plain));
        let hint = match near {
            Some(known) => format!("did you mean {known:?}?"),
            None => format!(
                "choose from the model's {} frames, such as {:?}",
                frames.names.len(),
                frames.names.get(0)
            ),
        };
        invalid(format!("target {target} has the unknown frame {shown:?}: {hint}"))
    })
}

/// Those of `all`, which are in order, whose word lies in `part`.
fn within<'a, T>(all: &'a [T], part: &Range<usize>, word: impl Fn(&T) -> usize) -> &'a [T] {
    let [start, end] = [part.start, part.end].map(|edge| all.partition_point(|it| word(it) < edge));
    &all[start..end]
}

pub(super) fn predicates_in(all: &[usize], part: &Range<usize>) -> Vec<usize> {
    within(all, part, |&word| word).iter().map(|word| word - part.start).collect()
}

/// A target that straddles two parts is judged by its words in the first.
pub(super) fn targets_in<'a>(
    all: &[GivenTarget<'a>],
    part: &Range<usize>,
) -> impl Iterator<Item = GivenTarget<'a>> {
    let targets = within(all, part, |target| target.words[0]).iter();
    targets.map(|target| GivenTarget { words: predicates_in(&target.words, part), ..*target })
}
