//! The one error type, with codes that are stable across releases and languages.

use std::borrow::Cow;
use std::collections::TryReserveError;
use std::fmt;

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A call or an option is wrong.
    InvalidArgument,
    /// A record is malformed, or names a word, frame or key that does not exist.
    InvalidInput,
    /// Bytes are not text in the expected encoding.
    Encoding,
    /// A record is past a stated limit.
    Limit,
    /// A file could not be read or written.
    Io,
    /// A model file is damaged, foreign or of a later format.
    Model,
    /// The device or instruction set is missing, or failed.
    Device,
    /// Memory could not be reserved.
    OutOfMemory,
    /// The call's [`CancelToken`](crate::CancelToken) was set.
    Cancelled,
    /// A session was called while another call on it was running. Rust's borrows rule this out.
    Busy,
    /// A bug in Framelet.
    Internal,
}

impl ErrorKind {
    /// The `code` of this kind in JSON output.
    pub fn code(self) -> &'static str {
        match self {
            Self::InvalidArgument => "invalid_argument",
            Self::InvalidInput => "invalid_input",
            Self::Encoding => "encoding",
            Self::Limit => "limit",
            Self::Io => "io",
            Self::Model => "model",
            Self::Device => "device",
            Self::OutOfMemory => "out_of_memory",
            Self::Cancelled => "cancelled",
            Self::Busy => "busy",
            Self::Internal => "internal",
        }
    }

    /// An error of this kind.
    pub fn error(self, message: impl Into<String>) -> Error {
        // C reads a message up to its first NUL.
        Error { kind: self, message: message.into().replace('\0', "\\0").into() }
    }
}

/// A kind, and a message that names the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Cow<'static, str>,
}

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn message(&self) -> &str {
        &self.message
    }

    /// Keeps the message of a caught panic.
    pub(crate) fn from_panic(payload: &(dyn std::any::Any + Send)) -> Self {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let message = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        ErrorKind::Internal.error(format!("internal error: {message}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<TryReserveError> for Error {
    /// Allocates nothing, even when cloned.
    fn from(_: TryReserveError) -> Self {
        let message = "there is not enough memory: shorter records and smaller batches need less";
        Self { kind: ErrorKind::OutOfMemory, message: message.into() }
    }
}
