//! Sessions, the calls that parse, and cancelling them.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, TryLockError};

use super::batch::{check_record_count, framelet_batch};
use super::boundary::{
    attempt, borrow, borrow_strings, create, guard, invalid, known_bits, read_options, required,
};
use super::error::framelet_error;
use super::flatten::flatten;
use super::model::framelet_model;
use super::result::framelet_result;
use crate::offsets::OffsetUnit;
use crate::{CancelToken, Document, ErrorKind, Input, Layers, Result, Session, SessionOptions};

/// A layer: words, tags, lemmas and the tree. The others need it, so it is always reported.
pub const FRAMELET_LAYER_SYNTAX: u32 = 1;
/// A layer: propositions and their arguments.
pub const FRAMELET_LAYER_PROPBANK: u32 = 2;
/// A layer: frames and their elements.
pub const FRAMELET_LAYER_FRAMENET: u32 = 4;

/// Offsets count UTF-8 bytes.
pub const FRAMELET_OFFSETS_BYTES: u32 = 0;
/// Offsets count UTF-16 code units.
pub const FRAMELET_OFFSETS_UTF16: u32 = 1;
/// Offsets count Unicode code points.
pub const FRAMELET_OFFSETS_CHARS: u32 = 2;

/// How a session works.
#[repr(C)]
pub struct framelet_session_options {
    /// `sizeof(framelet_session_options)`.
    pub struct_size: u32,
    /// There are none yet.
    pub flags: u32,
    /// Threads for each call, the caller's included. With 0 or 1 no thread is started. Threads do not
    /// survive a fork, so make a session that has them afterwards.
    pub threads: u32,
    /// Any of `FRAMELET_LAYER_*`, or 0 for all. What is not needed is not computed.
    pub layers: u32,
    /// One of `FRAMELET_OFFSETS_*`.
    pub offsets: u32,
    /// How many of the next best readings and frames to list.
    pub alternatives: u32,
}

/// Scratch space for one call at a time. An overlapping call fails with `FRAMELET_ERROR_BUSY`.
pub struct framelet_session {
    session: Mutex<Session>,
    unit: OffsetUnit,
}

/// Lets any thread stop the calls that were given it. Once cancelled, it stays so.
pub struct framelet_cancel_token(CancelToken);

impl framelet_session {
    /// Takes the session for one call, which watches `token`.
    pub(super) fn enter(
        &self,
        token: Option<&framelet_cancel_token>,
    ) -> Result<MutexGuard<'_, Session>> {
        let mut session = match self.session.try_lock() {
            Ok(session) => session,
            // A panic leaves only scratch space behind, and each call writes that afresh.
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => {
                let message = "the session is in another call: give each thread its own";
                return Err(ErrorKind::Busy.error(message));
            }
        };
        session.set_cancel_token(token.map(|token| token.0.clone()));
        Ok(session)
    }

    fn parse(
        &self,
        batch: &framelet_batch,
        token: Option<&framelet_cancel_token>,
    ) -> Result<Vec<Result<Document>>> {
        batch.parse(&mut *self.enter(token)?)
    }
}

/// Starts a session. It keeps the model alive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framelet_session_new(
    model: Option<&framelet_model>,
    options: *const framelet_session_options,
    session: Option<&mut MaybeUninit<*mut framelet_session>>,
) -> Option<Box<framelet_error>> {
    create(session, || {
        // SAFETY: the options are NULL or as the header describes them.
        let given = unsafe { read_options(options) }?;
        known_bits(given.flags, 0, "flags")?;
        let all = FRAMELET_LAYER_SYNTAX | FRAMELET_LAYER_PROPBANK | FRAMELET_LAYER_FRAMENET;
        let layers = known_bits(given.layers, all, "layers")?;
        let wants = |layer| layers == 0 || layers & layer != 0;
        let unit = match given.offsets {
            FRAMELET_OFFSETS_BYTES => OffsetUnit::Bytes,
            FRAMELET_OFFSETS_UTF16 => OffsetUnit::Utf16,
            FRAMELET_OFFSETS_CHARS => OffsetUnit::Chars,
            unit => return Err(invalid(format!("offsets is {unit}: use a FRAMELET_OFFSETS_*"))),
        };
        let options = SessionOptions {
            threads: given.threads as usize,
            layers: Layers {
                propbank: wants(FRAMELET_LAYER_PROPBANK),
                framenet: wants(FRAMELET_LAYER_FRAMENET),
            },
            alternatives: given.alternatives as usize,
        };
        let session = Session::new(&required(model, "model")?.model, &options)?;
        Ok(framelet_session { session: Mutex::new(session), unit })
    })
}

/// Touches the weights and sizes the scratch space, so that the first real call is fast.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framelet_session_warm_up(
    session: *mut framelet_session,
) -> Option<Box<framelet_error>> {
    // SAFETY: the session is NULL or live.
    attempt(|| required(unsafe { session.as_ref() }, "session")?.enter(None)?.warm_up())
}

/// Frees a session and ends its threads. Its results stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn framelet_session_free(session: Option<Box<framelet_session>>) {
    guard(|| drop(session));
}

/// Parses prose of any number of sentences. A blank line always ends one. The result has one record,
/// and if that record would be bad, the call fails instead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framelet_parse(
    session: *mut framelet_session,
    text: *const c_char,
    length: usize,
    result: Option<&mut MaybeUninit<*mut framelet_result>>,
) -> Option<Box<framelet_error>> {
    create(result, || {
        // SAFETY: the session is NULL or live, and the text is NULL or `length` bytes.
        let (session, text) = unsafe { (session.as_ref(), borrow(text.cast(), length, "text")?) };
        let session = required(session, "session")?;
        let mut batch = framelet_batch::default();
        batch.add_text(text, Input::text)?;
        let document = session.parse(&batch, None)?.remove(0)?;
        flatten(vec![Ok(document)], session.unit)
    })
}

/// Parses `count` texts of prose together, as `framelet_parse_batch` does. If `lengths` is NULL, each
/// text ends at its NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framelet_parse_texts(
    session: *mut framelet_session,
    texts: *const *const c_char,
    lengths: *const usize,
    count: usize,
    token: Option<&framelet_cancel_token>,
    result: Option<&mut MaybeUninit<*mut framelet_result>>,
) -> Option<Box<framelet_error>> {
    create(result, || {
        check_record_count(count)?;
        // SAFETY: the session is NULL or live, and the texts are as the header describes them.
        let (session, texts) =
            unsafe { (session.as_ref(), borrow_strings(texts, lengths, count, "texts")?) };
        let session = required(session, "session")?;
        let mut batch = framelet_batch::default();
        for text in texts {
            batch.add_text(text, Input::text)?;
        }
        flatten(session.parse(&batch, token)?, session.unit)
    })
}

/// Parses a batch, which stays as it is. The result has one record for each of the batch's, in order.
/// A bad record has its own `status`, and neither fails the call nor costs the others.
///
/// `token` may be NULL. Once it is cancelled the call returns, at the next layer of the encoder, with
/// `FRAMELET_ERROR_CANCELLED` as the status of each unfinished record. The session stays usable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framelet_parse_batch(
    session: *mut framelet_session,
    batch: Option<&framelet_batch>,
    token: Option<&framelet_cancel_token>,
    result: Option<&mut MaybeUninit<*mut framelet_result>>,
) -> Option<Box<framelet_error>> {
    create(result, || {
        // SAFETY: the session is NULL or live.
        let session = required(unsafe { session.as_ref() }, "session")?;
        flatten(session.parse(required(batch, "batch")?, token)?, session.unit)
    })
}

/// Makes a token that is not cancelled.
#[unsafe(no_mangle)]
pub extern "C" fn framelet_cancel_token_new(
    token: Option<&mut MaybeUninit<*mut framelet_cancel_token>>,
) -> Option<Box<framelet_error>> {
    create(token, || Ok(framelet_cancel_token(CancelToken::default())))
}

/// Cancels the token. This is one atomic store, so a signal handler may call it too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framelet_cancel_token_cancel(token: *mut framelet_cancel_token) {
    // SAFETY: the token is NULL or live.
    if let Some(token) = unsafe { token.as_ref() } {
        token.0.cancel();
    }
}

/// Frees a token.
#[unsafe(no_mangle)]
pub extern "C" fn framelet_cancel_token_free(token: Option<Box<framelet_cancel_token>>) {
    drop(token);
}
