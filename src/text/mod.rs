//! Text to words, words to sentences, and words to word pieces.
//!
//! Words and sentences follow the English Web Treebank of Universal Dependencies, on which the
//! network is trained. Every step takes linear time.

mod characters;
mod sentences;
#[cfg(test)]
mod tests;
mod word_lists;
mod wordpiece;
mod words;

pub(crate) use sentences::split_sentences;
pub(crate) use wordpiece::WordPiece;
pub(crate) use words::split_words;
