//! Lemmas, as rules that each replace a suffix with an ending.

use crate::Result;
use crate::backend::Candidate;
use crate::model::file::{Keys, ModelFile, Ragged, Strings};
use crate::sieve::Sieve;

/// The prior of a rule that gives a lemma of the lexicon.
const KNOWN_LEMMA: f32 = 4.0;

#[derive(Clone)]
pub(crate) struct Lemmas {
    known: Keys,
    sieve: Sieve,
    suffixes: Keys,
    longest_suffix: usize,
    /// The rules of each suffix.
    rules: Ragged,
    /// The ending of each rule.
    endings: Strings,
}

impl Lemmas {
    pub fn load(file: &ModelFile) -> Result<Self> {
        let (suffixes, endings) = (file.keys("syntax.suffixes")?, file.strings("syntax.endings")?);
        let known = file.keys("syntax.lemmas")?;
        Ok(Self {
            sieve: Sieve::new(known.iter()),
            known,
            longest_suffix: suffixes.iter().map(str::len).max().unwrap_or(0),
            rules: file.lists("syntax.suffix_rules", suffixes.len(), endings.len())?,
            suffixes,
            endings,
        })
    }

    pub(super) fn rule_count(&self) -> usize {
        self.endings.len()
    }

    /// Each rule that applies to a folded word, with the stem and ending of the lemma it gives.
    fn rules<'a>(&'a self, form: &'a str) -> impl Iterator<Item = (u32, [&'a str; 2])> {
        (form.len().saturating_sub(self.longest_suffix)..=form.len())
            .rev()
            .filter_map(|stem| form.split_at_checked(stem))
            .filter_map(|(stem, suffix)| Some((stem, self.suffixes.find(suffix)?)))
            .flat_map(move |(stem, suffix)| {
                let rules = self.rules.get(suffix as usize).iter();
                rules.map(move |&rule| (rule, [stem, self.endings.get(rule as usize)]))
            })
            .filter(|(_, lemma)| *lemma != ["", ""])
    }

    pub(super) fn candidates<'a>(&'a self, form: &'a str) -> impl Iterator<Item = Candidate> {
        self.rules(form).map(|(label, pieces)| {
            let known = self.sieve.may_hold(&pieces) && self.known.find(&pieces.concat()).is_some();
            Candidate { label, prior: if known { KNOWN_LEMMA } else { 0.0 } }
        })
    }

    /// The lemma that one of [`candidates`](Self::candidates) gives.
    pub(super) fn lemma(&self, form: &str, candidate: usize) -> String {
        self.rules(form).nth(candidate).map_or_else(|| form.into(), |(_, pieces)| pieces.concat())
    }
}
