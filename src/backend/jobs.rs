//! The plain data that the host hands to a back end. Structs are `repr(C)`, made of 32-bit fields
//! and have no padding, so that a GPU can take them as they are.

use std::ops::Range;

/// Lists of different lengths, laid end to end.
#[derive(Clone, Debug)]
pub(crate) struct Lists<T> {
    /// List `i` is `items[offsets[i]..offsets[i + 1]]`.
    pub offsets: Vec<u32>,
    pub items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { offsets: vec![0], items: Vec::new() }
    }
}

impl<T> Lists<T> {
    /// Ends a list, which holds `items` after any that were pushed straight onto `self.items`.
    pub fn push(&mut self, items: impl IntoIterator<Item = T>) {
        self.items.extend(items);
        self.offsets.push(self.items.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn range(&self, list: usize) -> Range<usize> {
        self.offsets[list] as usize..self.offsets[list + 1] as usize
    }

    pub fn get(&self, list: usize) -> &[T] {
        &self.items[self.range(list)]
    }
}

/// One term of a weighted sum of rows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct Member {
    pub row: u32,
    pub weight: f32,
}

/// A label that competes for a row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct Candidate {
    pub label: u32,
    pub prior: f32,
}

/// An anchor, a word, and what is known of how they stand to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Pair {
    pub anchor: u32,
    pub word: u32,
    /// Rows of the feature table. The first 0 ends the list: row 0 is never added. The CPU is faster
    /// when those that seldom change from one pair to the next come first.
    pub features: [u16; Self::FEATURES],
}

impl Pair {
    pub const FEATURES: usize = 8;
}

/// Scores that an element has at each word: it starts here, it ends here, it covers this.
pub(crate) const ELEMENT_SCORES: usize = 3;

/// The work of [`Backend::score_elements`](super::Backend::score_elements).
///
/// A target's frame is its candidate with the highest score, the first among equals. A row of
/// `pairs` is [`ELEMENT_SCORES`] vectors as wide as the table. From `first_score` on, the result
/// holds `pairs[first_pair + word][kind] · elements[element]`, laid out `[element][kind][word]`.
/// The rest of a target's room is unspecified.
#[derive(Clone, Debug, Default)]
pub(crate) struct ElementJob {
    pub targets: Vec<ElementTarget>,
    /// For each target, each candidate frame's elements. `frame_scores` has a row for each item.
    pub candidates: Lists<ElementRows>,
    /// The length of the result.
    pub scores: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct ElementTarget {
    pub first_pair: u32,
    pub words: u32,
    /// There is room here for the candidate with the most elements.
    pub first_score: u32,
}

/// A frame's rows in the table of elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct ElementRows {
    pub first: u32,
    pub count: u32,
}

/// Role sequences kept for each predicate.
pub(crate) const K_BEST: usize = 8;
/// The most core roles: `ARG0` to `ARG5`, and `ARGA`. A set of them is a mask of as many bits.
pub(crate) const CORE_ROLES: usize = 7;
/// The most role labels, "no role" included.
pub(crate) const MAX_ROLES: usize = 64;

/// The work of [`Backend::rerank`](super::Backend::rerank): Lee et al.'s decoder, for each predicate.
///
/// 1. `roles` has a row of logits for each candidate word, and label 0 is "no role". Find the
///    [`K_BEST`] sequences `R` with the highest `log P(R) = Σ log softmax`, in which no label
///    `takes` a core role twice and none `needs` one that no earlier word took.
/// 2. Drop those in which a label's `follows` is on no earlier word. If none is left, keep the
///    best one, with "no role" in place of each such label.
/// 3. Score each sequence with each sense `f`, by [`RerankWeights`].
#[derive(Clone, Debug, Default)]
pub(crate) struct RerankJob {
    pub weights: RerankWeights,
    /// One for each column of `roles`.
    pub rules: Vec<RoleRule>,
    pub predicates: Vec<Lattice>,
    /// For each row of `roles`, how many words lie between it and the predicate.
    pub distances: Vec<u32>,
    /// One for each row of `senses`.
    pub senses: Vec<Sense>,
    /// For each predicate, `[sense][word]`: the core roles that the sense's examples show with this
    /// word's functional word.
    pub cues: Vec<u8>,
}

/// A reading scores `sequence log P(R) + frameset log P(f|v) + matching log P(match|f,R) +
/// context log softmax(senses)[f]`.
///
/// `P(match|f,R)` is the logistic of `features · [1, overlap, ratio, distance, cue]`, over the words
/// whose label takes a core role that `f` defines. `overlap` counts them; `ratio` is that over the
/// roles that `f` defines; `distance` is the mean of their `ln(1 + distance)`; `cue` is 1 if any has
/// its role among its `cues`. With no such words all four are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub(crate) struct RerankWeights {
    pub sequence: f32,
    pub frameset: f32,
    pub matching: f32,
    pub context: f32,
    pub features: [f32; 5],
}

/// The constraints on one role label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct RoleRule {
    /// The bit of the core role that this label is, or 0.
    pub takes: u32,
    /// For the `C-` or `R-` form of a core role, that role's bit. Otherwise 0.
    pub needs: u32,
    /// For the `C-` or `R-` form of an adjunct, that adjunct's label. Otherwise 0.
    pub follows: u32,
}

/// One predicate's rows. It may have no words, and has at least one sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Lattice {
    pub first_word: u32,
    /// At most [`MAX_WINDOW`](super::MAX_WINDOW).
    pub words: u32,
    pub first_sense: u32,
    pub senses: u32,
    pub first_cue: u32,
}

/// A candidate roleset.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct Sense {
    /// `log P(f|v)`.
    pub log_prior: f32,
    /// The core roles that it defines.
    pub core_roles: u32,
}

/// The result of a [`RerankJob`]. Sequences are ranked by `log P(R)`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Readings<'a> {
    /// For each row of `roles`, its label in each sequence. Unspecified for a missing sequence.
    pub labels: &'a [[u8; K_BEST]],
    /// The probabilities of those labels.
    pub probabilities: &'a [[f32; K_BEST]],
    /// For each row of `senses`, its score with each sequence: -∞ if that is missing or dropped.
    pub scores: &'a [[f32; K_BEST]],
    /// For each predicate, the first highest of its scores, as `sense * K_BEST + sequence`.
    pub best: &'a [u32],
}
