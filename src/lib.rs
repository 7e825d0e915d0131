//! English text in, FrameNet frames and PropBank roles out.
//!
//! ```
//! use framelet::{Input, Model, ModelOptions, Session, SessionOptions, Target};
//!
//! # #[cfg(feature = "builtin-model")] {
//! let model = Model::builtin(&ModelOptions::default())?;
//! let mut session = Session::new(&model, &SessionOptions::default())?;
//!
//! let document = session.parse("Mia bought rice.")?;
//! for frame in &document.sentences[0].frames {
//!     for element in &frame.elements {
//!         println!("{}.{}: {}", frame.frame, element.name, &document.text[element.bytes.clone()]);
//!     }
//! }
//!
//! // Words, predicates and targets can be given, and then come back one for one.
//! let words = Input::words(["Mia", "bought", "rice"]).predicates([1]);
//! let input = words.targets([Target::new([1]).lexical_unit("buy.v")]);
//! let sentence = &session.parse_batch(&[input]).remove(0)?.sentences[0];
//! assert_eq!(sentence.propositions[0].predicate, 1);
//! assert_eq!(sentence.frames[0].frame, "Commerce_buy");
//! # }
//! # Ok::<(), framelet::Error>(())
//! ```
//!
//! A [`Model`] is immutable: open it once and share it. A [`Session`] is scratch space for one
//! caller, so give each thread its own, or let one session use [threads](SessionOptions::threads).
//! On one CPU, a sentence gives the same bits alone, in any batch and on any number of threads.
//!
//! # Features
//!
//! Both are on by default.
//!
//! - `builtin-model` puts the `small` model into the library. Without it, use [`Model::open`].
//! - `cli` builds the `framelet` command. A program that only uses the library can turn it off.

mod backend;
#[doc(hidden)]
pub mod bench;
mod call;
mod cancel;
mod document;
mod encoder;
mod engine;
mod error;
mod ffi;
mod framenet;
mod input;
mod lexicon;
mod memory;
mod model;
mod offsets;
mod options;
mod pairs;
mod pipeline;
mod pool;
mod propbank;
mod random;
mod request;
mod scores;
mod session;
mod sieve;
mod syntax;
mod text;

pub use cancel::CancelToken;
pub use document::{
    Argument, Coreness, Document, Element, Frame, FrameAlternative, Proposition, Reading, Sentence,
    Word,
};
pub use error::{Error, ErrorKind, Result};
pub use input::{Input, Target};
/// What `framelet pull` needs beyond the public interface. Any release may change it.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use model::pack::delta;
pub use model::{LabelSet, Model, ModelInfo, Precision, pack};
pub use options::{Device, Kernels, Layers, ModelOptions, SessionOptions};
pub use session::Session;
