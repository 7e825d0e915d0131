//! Sequences of C calls, in any order and with any handle NULL. Only what the header forbids is
//! left out: dangling pointers, and lengths that are lies. The sanitizer finds the leaks.
#![no_main]

#[allow(dead_code, non_camel_case_types)]
#[path = "../../src/ffi/items.rs"]
mod items;

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use std::{env, fs, slice};

use framelet_fuzz::support::tiny::SENTENCE;
use items::*;
use libfuzzer_sys::arbitrary::{Result, Unstructured};

type Handle = *mut c_void;
type Error = *mut c_void;
type Text = *const c_char;

const INTERNAL_ERROR: u32 = 11;
const MAX_CALLS: usize = 16;

/// The options of a model, and of a target.
#[repr(C)]
struct Named([u32; 2], [Text; 2]);

unsafe extern "C" {
    fn framelet_error_code(error: Error) -> u32;
    fn framelet_error_message(error: Error) -> Text;
    fn framelet_error_free(error: Error);
    fn framelet_model_open(path: Text, options: *const Named, out: *mut Handle) -> Error;
    fn framelet_model_clone(model: Handle, out: *mut Handle) -> Error;
    fn framelet_model_labels(model: Handle, set: u32, count: *mut usize) -> *const Text;
    fn framelet_model_free(model: Handle);
    fn framelet_session_new(model: Handle, options: *const [u32; 8], out: *mut Handle) -> Error;
    fn framelet_session_warm_up(session: Handle) -> Error;
    fn framelet_session_free(session: Handle);
    fn framelet_cancel_token_new(out: *mut Handle) -> Error;
    fn framelet_cancel_token_cancel(token: Handle);
    fn framelet_cancel_token_free(token: Handle);
    fn framelet_batch_new(out: *mut Handle) -> Error;
    fn framelet_batch_add_text(batch: Handle, text: Text, length: usize) -> Error;
    fn framelet_batch_add_sentence(batch: Handle, text: Text, length: usize) -> Error;
    fn framelet_batch_add_words(_: Handle, _: *const Text, _: *const usize, _: usize) -> Error;
    fn framelet_batch_set_predicates(batch: Handle, words: *const u32, count: usize) -> Error;
    fn framelet_batch_add_target(_: Handle, _: *const u32, _: usize, _: *const Named) -> Error;
    fn framelet_batch_clear_targets(batch: Handle) -> Error;
    fn framelet_batch_free(batch: Handle);
    fn framelet_parse(session: Handle, text: Text, length: usize, out: *mut Handle) -> Error;
    fn framelet_parse_texts(
        session: Handle,
        texts: *const Text,
        lengths: *const usize,
        count: usize,
        token: Handle,
        out: *mut Handle,
    ) -> Error;
    fn framelet_parse_batch(_: Handle, batch: Handle, token: Handle, out: *mut Handle) -> Error;
    fn framelet_result_records(_: Handle, _: *mut usize) -> *const framelet_record;
    fn framelet_result_sentences(_: Handle, _: *mut usize) -> *const framelet_sentence;
    fn framelet_result_words(_: Handle, _: *mut usize) -> *const framelet_word;
    fn framelet_result_propositions(_: Handle, _: *mut usize) -> *const framelet_proposition;
    fn framelet_result_arguments(_: Handle, _: *mut usize) -> *const framelet_argument;
    fn framelet_result_frames(_: Handle, _: *mut usize) -> *const framelet_frame;
    fn framelet_result_elements(_: Handle, _: *mut usize) -> *const framelet_element;
    fn framelet_result_word_indices(_: Handle, _: *mut usize) -> *const u32;
    fn framelet_result_free(result: Handle);
}

static MODEL_PATH: LazyLock<CString> = LazyLock::new(|| {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = env::temp_dir().join("framelet-fuzz.safetensors");
    fs::write(&file, &framelet_fuzz::FILES[0]).unwrap();
    file.persist(&path).unwrap();
    CString::new(path.into_os_string().into_encoded_bytes()).unwrap()
});

thread_local! {
    /// Each run starts from a clone of this, since opening a model takes longer than all the rest.
    static MODEL: Slot = {
        let mut model = Slot { handle: null_mut(), free: framelet_model_free };
        // SAFETY: the path is a C string.
        unsafe { model.make(|out| framelet_model_open(MODEL_PATH.as_ptr(), null(), out)) };
        model
    };
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Unstructured::new(bytes);
    let mut handles = [
        framelet_model_free as unsafe extern "C" fn(Handle),
        framelet_session_free,
        framelet_cancel_token_free,
        framelet_batch_free,
        framelet_result_free,
    ]
    .map(|free| Slot { handle: null_mut(), free });
    // SAFETY: every handle is NULL or live, and every length is true.
    unsafe {
        let [model, session, _, batch, _] = &mut handles;
        model.make(|out| framelet_model_clone(MODEL.with(|it| it.handle), out));
        session.make(|out| framelet_session_new(model.handle, null(), out));
        batch.make(|out| framelet_batch_new(out));
        for _ in 0..MAX_CALLS {
            if input.is_empty() || call(&mut handles, &mut input).is_err() {
                break;
            }
        }
    }
});

/// A handle that is NULL or live.
struct Slot {
    handle: Handle,
    free: unsafe extern "C" fn(Handle),
}

impl Slot {
    /// Replaces the handle with what a call makes: one, or else an error.
    unsafe fn make(&mut self, make: impl FnOnce(*mut Handle) -> Error) {
        let mut handle = std::ptr::dangling_mut();
        // SAFETY: the caller vouches that `make` returns NULL or an error.
        assert_eq!(unsafe { failed(make(&raw mut handle)) }, handle.is_null());
        *self = Self { handle, free: self.free };
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // SAFETY: this slot is the handle's only owner.
        unsafe { (self.free)(self.handle) }
    }
}

/// Reads and frees an error.
unsafe fn failed(error: Error) -> bool {
    // SAFETY: the caller gives up NULL or a live error.
    unsafe {
        assert!(framelet_error_code(error) < INTERNAL_ERROR);
        assert!(error.is_null() || !CStr::from_ptr(framelet_error_message(error)).is_empty());
        framelet_error_free(error);
    }
    !error.is_null()
}

/// Makes one call.
unsafe fn call(handles: &mut [Slot; 5], input: &mut Unstructured) -> Result<()> {
    let (choice, which) = (input.int_in_range(0..=16)?, input.choose_index(handles.len())?);
    let strings = (0..input.int_in_range(0..=4)?).map(|_| string(input));
    let strings = strings.collect::<Result<Vec<_>>>()?;
    let pointer = |bytes: &Option<Vec<u8>>| bytes.as_ref().map_or(null(), |it| it.as_ptr().cast());
    let texts: Vec<Text> = strings.iter().map(pointer).collect();
    let lengths: Vec<_> = strings.iter().map(|it| it.as_ref().map_or(1, Vec::len) - 1).collect();
    let text = |at: usize| texts.get(at).copied().unwrap_or(null());
    let length = lengths.first().copied().unwrap_or(which);
    let (count, lengths) = (texts.len(), if which == 0 { null() } else { lengths.as_ptr() });
    let [a, b, c, d] = input.arbitrary::<[u8; 4]>()?.map(|byte| u32::from(byte) % 8);
    let words = [b, c, if d == 7 { u32::MAX } else { d }, 0];
    let named = Named([[0, 4, 7, 8, 16, 24, 24, 24][a as usize], b % 5], [text(0), text(1)]);
    let options = [4 * a, d / 7, b % 3, c, d % 4, b, 0, 0];

    let [model, session, token, batch, _] = handles.each_ref().map(|slot| slot.handle);
    let [new_model, new_session, new_token, new_batch, new_result] = handles;
    // SAFETY: the caller vouches for the handles, and all else lives until this function ends.
    unsafe {
        match choice {
            0 if which == 0 => {
                new_model.make(|out| framelet_model_open(MODEL_PATH.as_ptr(), &named, out));
            }
            0 | 1 => new_model.make(|out| framelet_model_clone(model, out)),
            2 => new_session.make(|out| framelet_session_new(model, &options, out)),
            3 => new_token.make(|out| framelet_cancel_token_new(out)),
            4 => new_batch.make(|out| framelet_batch_new(out)),
            5 => _ = failed(framelet_batch_add_text(batch, text(0), length)),
            6 => _ = failed(framelet_batch_add_sentence(batch, text(0), length)),
            7 => _ = failed(framelet_batch_add_words(batch, texts.as_ptr(), lengths, count)),
            8 => _ = failed(framelet_batch_set_predicates(batch, words.as_ptr(), which)),
            9 => _ = failed(framelet_batch_add_target(batch, words.as_ptr(), which, &named)),
            10 => _ = failed(framelet_batch_clear_targets(batch)),
            11 => new_result.make(|out| framelet_parse(session, text(0), length, out)),
            12 => new_result.make(|out| framelet_parse_batch(session, batch, token, out)),
            13 => new_result.make(|out| {
                framelet_parse_texts(session, texts.as_ptr(), lengths, count, token, out)
            }),
            14 if a + b == 0 => _ = failed(framelet_session_warm_up(session)),
            14 => framelet_cancel_token_cancel(token),
            15 => {
                let labels = array(|count| framelet_model_labels(model, a, count));
                assert!(labels.iter().all(|&label| !CStr::from_ptr(label).is_empty()));
                assert!(failed(framelet_parse_batch(session, batch, token, null_mut())));
            }
            _ => handles[which] = Slot { handle: null_mut(), free: handles[which].free },
        }
        check_result(handles[4].handle);
    }
    Ok(())
}

/// NULL, or bytes with a NUL after them and perhaps among them.
fn string(input: &mut Unstructured) -> Result<Option<Vec<u8>>> {
    let known = [SENTENCE, "buys", "buy.v", "Commerce_buy", "cpu", "portable"];
    let bytes = match input.int_in_range(0..=9)? {
        0 => return Ok(None),
        1..7 => input.choose(&known)?.as_bytes(),
        _ => {
            let length = input.int_in_range(0..=24)?;
            input.bytes(length)?
        }
    };
    Ok(Some([bytes, &[0]].concat()))
}

unsafe fn array<'a, T>(get: impl FnOnce(*mut usize) -> *const T) -> &'a [T] {
    let mut count = usize::MAX;
    // SAFETY: the caller vouches that `get` is one of the header's getters, on a handle that lives on.
    unsafe { slice::from_raw_parts(get(&raw mut count), count) }
}

fn children<T>(all: &[T], first: u32, count: u32) -> &[T] {
    &all[first as usize..][..count as usize]
}

/// Follows the indices from each record down, and reads the labels on the way.
unsafe fn check_result(result: Handle) {
    // SAFETY: the caller vouches that it is NULL or live, and its labels live as long.
    unsafe {
        let sentences = array(|count| framelet_result_sentences(result, count));
        let words = array(|count| framelet_result_words(result, count));
        let propositions = array(|count| framelet_result_propositions(result, count));
        let arguments = array(|count| framelet_result_arguments(result, count));
        let frames = array(|count| framelet_result_frames(result, count));
        let elements = array(|count| framelet_result_elements(result, count));
        let indices = array(|count| framelet_result_word_indices(result, count));
        let is_label = |label: Text| CStr::from_ptr(label).to_str().is_ok_and(|it| !it.is_empty());
        let is_span = |first, count, offsets: [u32; 2]| {
            let words = children(words, first, count);
            offsets == [words[0].start, words[words.len() - 1].end]
        };
        for record in array(|count| framelet_result_records(result, count)) {
            assert!(
                record.status < INTERNAL_ERROR && (record.status == 0 || is_label(record.message))
            );
            str::from_utf8(slice::from_raw_parts(record.text.cast(), record.text_bytes as usize))
                .unwrap();
            for it in children(sentences, record.first_sentence, record.sentence_count) {
                assert!(is_span(it.first_word, it.word_count, [it.start, it.end]));
                assert!(it.end <= record.text_bytes);
                let is_own =
                    |word: &u32| (it.first_word..it.first_word + it.word_count).contains(word);
                for word in children(words, it.first_word, it.word_count) {
                    assert!(
                        is_label(word.deprel) && (word.head == FRAMELET_NONE || is_own(&word.head))
                    );
                }
                for it in children(propositions, it.first_proposition, it.proposition_count) {
                    assert!(is_own(&it.predicate));
                    for it in children(arguments, it.first_argument, it.argument_count) {
                        assert!(is_label(it.role) && is_own(&it.head));
                        assert!(is_span(it.first_word, it.word_count, [it.start, it.end]));
                    }
                }
                for it in children(frames, it.first_frame, it.frame_count) {
                    assert!(
                        children(indices, it.first_target_word, it.target_word_count)
                            .iter()
                            .all(is_own)
                    );
                    for it in children(elements, it.first_element, it.element_count) {
                        assert!(is_label(it.name) && is_own(&it.first_word));
                        assert!(is_span(it.first_word, it.word_count, [it.start, it.end]));
                    }
                }
            }
        }
    }
}
