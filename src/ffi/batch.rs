//! The batch builder, which can say whatever a record of JSON input can.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use super::boundary::{
    attempt, borrow, borrow_c_string, borrow_strings, create, invalid, known_bits, read_options,
    required,
};
use super::error::framelet_error;
use crate::{Document, Error, ErrorKind, Input, Result, Session, Target, memory};

/// The most bytes of text in one record.
pub const FRAMELET_MAX_RECORD_BYTES: usize = 33554432;
/// The most words in one sentence, and the most given predicates or targets.
pub const FRAMELET_MAX_WORDS: usize = 100000;
/// The most records in one batch.
pub const FRAMELET_MAX_BATCH_RECORDS: usize = 1048576;
/// The most bytes of text in one batch.
pub const FRAMELET_MAX_BATCH_BYTES: usize = 268435456;

/// A flag of `framelet_target_options`: all frames compete, and not only the lexical unit's.
pub const FRAMELET_TARGET_NO_LEXICON: u32 = 1;

/// What the caller knows about a target. The fields combine.
#[repr(C)]
pub struct framelet_target_options {
    /// `sizeof(framelet_target_options)`.
    pub struct_size: u32,
    /// Any of `FRAMELET_TARGET_*`.
    pub flags: u32,
    /// The lexical unit, such as "turn off.v". By default it is looked up.
    pub lexical_unit: *const c_char,
    /// The frame, so that only its elements are found. By default it is predicted.
    pub frame: *const c_char,
}

/// Records to be parsed together. Adding fails, and changes nothing, only if the call is wrong or the
/// batch is full: a fault in a record's content becomes its `status` in the result.
#[derive(Default)]
pub struct framelet_batch {
    /// The records that can reach the engine.
    inputs: Vec<Input>,
    /// For each record, why it cannot.
    refusals: Vec<Option<Error>>,
    bytes: usize,
}

impl framelet_batch {
    /// An outcome for each record: its refusal, or what the session makes of it.
    pub(super) fn parse(&self, session: &mut Session) -> Result<Vec<Result<Document>>> {
        let mut outcomes = Vec::new();
        outcomes.try_reserve_exact(self.refusals.len())?;
        memory::check_room(self.inputs.len() * size_of::<Result<Document>>())?;
        let mut parsed = session.parse_batch(&self.inputs).into_iter();
        for refusal in &self.refusals {
            outcomes.extend(match refusal {
                Some(error) => Some(memory::check_room(0).and_then(|()| Err(error.clone()))),
                None => parsed.next(),
            });
        }
        Ok(outcomes)
    }

    pub(super) fn add_text(&mut self, text: &[u8], kind: fn(String) -> Input) -> Result<()> {
        self.add(text.len(), || decode(text, None).map(kind))
    }

    /// Adds a record of `bytes` bytes, which `read` copies once it is known to fit.
    fn add(&mut self, bytes: usize, read: impl FnOnce() -> Result<Input>) -> Result<()> {
        check_record_count(self.refusals.len() + 1)?;
        let input = at_most(bytes, FRAMELET_MAX_RECORD_BYTES, "bytes in a record");
        if input.is_ok() {
            at_most(self.bytes + bytes, FRAMELET_MAX_BATCH_BYTES, "bytes in a batch")?;
        }
        self.refusals.try_reserve(1)?;
        self.inputs.try_reserve(1)?;
        memory::check_room(0)?;
        match input.and_then(|()| read()) {
            Ok(input) => {
                self.bytes += bytes;
                self.inputs.push(input);
                self.refusals.push(None);
            }
            Err(refusal) => self.refusals.push(Some(refusal)),
        }
        Ok(())
    }

    /// Changes the last record, unless it was refused. A change that fails refuses it.
    fn amend(&mut self, change: impl FnOnce(&mut Input) -> Result<()>) -> Result<()> {
        let refusal = self.refusals.last_mut().ok_or_else(|| invalid("the batch has no record"))?;
        if let (None, Some(input)) = (&refusal, self.inputs.last_mut())
            && let Err(error) = change(input)
        {
            self.inputs.pop();
            *refusal = Some(error);
        }
        Ok(())
    }
}

fn at_most(count: usize, limit: usize, what: &str) -> Result<()> {
    match count <= limit {
        true => Ok(()),
        false => Err(ErrorKind::Limit.error(format!("{count} {what}: the limit is {limit}"))),
    }
}

pub(super) fn check_record_count(count: usize) -> Result<()> {
    at_most(count, FRAMELET_MAX_BATCH_RECORDS, "records in a batch")
}

/// Copies a text, or the given word of that number.
fn decode(bytes: &[u8], word: Option<usize>) -> Result<String> {
    let text = str::from_utf8(bytes).map_err(|cause| {
        let what = word.map_or("the text".into(), |word| format!("word {word}"));
        let byte = cause.valid_up_to();
        ErrorKind::Encoding.error(format!("{what} is not valid Unicode at UTF-8 byte {byte}"))
    })?;
    memory::copy(text)
}

fn word_indices(words: &[u32], what: &str) -> Result<Vec<usize>> {
    at_most(words.len(), FRAMELET_MAX_WORDS, what)?;
    memory::check_room(words.len() * size_of::<usize>())?;
    Ok(words.iter().map(|&word| word as usize).collect())
}

/// Makes an empty batch.
#[unsafe(no_mangle)]
pub extern "C" fn framelet_batch_new(
    batch: Option<&mut MaybeUninit<*mut framelet_batch>>,
) -> Option<Box<framelet_error>> {
    create(batch, || Ok(framelet_batch::default()))
}

/// Frees a batch.
#[unsafe(no_mangle)]
pub extern "C" fn framelet_batch_free(batch: Option<Box<framelet_batch>>) {
    drop(batch);
}

/// Adds a record of prose, of any number of sentences. A blank line always ends one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framelet_batch_add_text(
    batch: Option<&mut framelet_batch>,
    text: *const c_char,
    length: usize,
) -> Option<Box<framelet_error>> {
    // SAFETY: the text is NULL or `length` bytes.
    let text = unsafe { borrow(text.cast(), length, "text") };
    attempt(|| required(batch, "batch")?.add_text(text?, Input::text))
}

/// Adds a record that is exactly one sentence, or none if the text is blank.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framelet_batch_add_sentence(
    batch: Option<&mut framelet_batch>,
    text: *const c_char,
    length: usize,
) -> Option<Box<framelet_error>> {
    // SAFETY: the text is NULL or `length` bytes.
    let text = unsafe { borrow(text.cast(), length, "text") };
    attempt(|| required(batch, "batch")?.add_text(text?, Input::sentence))
}

/// Adds a record of one sentence whose `count` words are kept exactly. Its text is the words joined by
/// spaces. If `lengths` is NULL, each word ends at its NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framelet_batch_add_words(
    batch: Option<&mut framelet_batch>,
    words: *const *const c_char,
    lengths: *const usize,
    count: usize,
) -> Option<Box<framelet_error>> {
    attempt(|| {
        let batch = required(batch, "batch")?;
        if let Err(refusal) = at_most(count, FRAMELET_MAX_WORDS, "words in a sentence") {
            return batch.add(0, || Err(refusal));
        }
        // SAFETY: the words are as the header describes them.
        let words = unsafe { borrow_strings(words, lengths, count, "words") }?;
        let spaces = count.saturating_sub(1);
        batch.add(words.iter().map(|word| word.len()).fold(spaces, usize::saturating_add), || {
            memory::check_room(2 * count * size_of::<String>())?;
            let words = words.iter().enumerate().map(|(index, word)| decode(word, Some(index)));
            words.collect::<Result<Vec<_>>>().map(Input::words)
        })
    })
}

/// Gives the predicates of the last record, which must be of words, instead of having them detected.
/// `words` count in that record, from 0. They come back one for one, and a `count` of 0 means none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framelet_batch_set_predicates(
    batch: Option<&mut framelet_batch>,
    words: *const u32,
    count: usize,
) -> Option<Box<framelet_error>> {
    attempt(|| {
        // SAFETY: the words are NULL or `count` indices.
        let words = unsafe { borrow(words, count, "words") }?;
        required(batch, "batch")?.amend(|input| {
            input.predicates = Some(word_indices(words, "predicates")?);
            Ok(())
        })
    })
}

/// Gives the last record, which must be of words, one more target instead of having them detected.
/// `words` count in that record, from 0, and need not be adjacent. Targets come back one for one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framelet_batch_add_target(
    batch: Option<&mut framelet_batch>,
    words: *const u32,
    count: usize,
    options: *const framelet_target_options,
) -> Option<Box<framelet_error>> {
    attempt(|| {
        // SAFETY: the words, the options and their strings are NULL or as the header describes them.
        let (words, flags, names) = unsafe {
            let given = read_options(options)?;
            let names = [given.lexical_unit, given.frame].map(|name| borrow_c_string(name));
            (borrow(words, count, "words")?, given.flags, names)
        };
        let lexicon = known_bits(flags, FRAMELET_TARGET_NO_LEXICON, "flags")? == 0;
        required(batch, "batch")?.amend(|input| {
            let [lexical_unit, frame] = names.map(|name| name.map(target_name).transpose());
            let words = word_indices(words, "words in a target")?;
            let targets = input.targets.get_or_insert_default();
            at_most(targets.len() + 1, FRAMELET_MAX_WORDS, "targets")?;
            let (lexical_unit, frame) = (lexical_unit?, frame?);
            memory::push(targets, Target { words, lexical_unit, lexicon, frame })
        })
    })
}

fn target_name(name: &CStr) -> Result<String> {
    let shown = name.to_bytes()[..name.count_bytes().min(80)].escape_ascii();
    let message = || format!("the target's \"{shown}\" is not valid Unicode");
    memory::copy(name.to_str().map_err(|_| ErrorKind::Encoding.error(message()))?)
}

/// Gives the last record, which must be of words, an empty list of targets, so that none is detected.
#[unsafe(no_mangle)]
pub extern "C" fn framelet_batch_clear_targets(
    batch: Option<&mut framelet_batch>,
) -> Option<Box<framelet_error>> {
    attempt(|| {
        required(batch, "batch")?.amend(|input| {
            input.targets = Some(Vec::new());
            Ok(())
        })
    })
}
