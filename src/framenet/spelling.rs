//! Which lexical units a sentence's words spell, by walking the lexicon's patterns as a trie.

use std::collections::BTreeMap;

use super::Frames;
use crate::syntax::Parsed;

/// How many words may stand before the last word of a verb or an idiom.
const GAP: usize = 4;

/// Each word may stand for its form or for its lemma.
fn spellings<'a>(parsed: &'a Parsed, word: usize) -> impl Iterator<Item = &'a str> {
    let (form, lemma) = (parsed.form(word), parsed.lemma(word));
    [form].into_iter().chain((lemma != form).then_some(lemma))
}

fn distinct(units: &mut Vec<u32>) {
    units.sort_unstable();
    units.dedup();
}

/// The units that exactly these words spell, however far apart they stand.
pub(super) fn look_up(lexicon: &Frames, parsed: &Parsed, words: &[usize]) -> Vec<u32> {
    let (mut prefixes, mut units) = (vec![String::new()], Vec::new());
    for &word in words {
        units.clear();
        for prefix in std::mem::take(&mut prefixes) {
            for pattern in spellings(parsed, word).map(|it| prefix.clone() + it) {
                if let Some(spelt) = lexicon.spelt(&pattern) {
                    units.extend(spelt);
                    prefixes.push(pattern + " ");
                }
            }
        }
    }
    distinct(&mut units);
    units
}

/// All words that spell any units, with those units.
pub(super) fn search(lexicon: &Frames, parsed: &Parsed) -> BTreeMap<Vec<usize>, Vec<u32>> {
    let (words, pattern, found) = Default::default();
    let mut search = Search { lexicon, parsed, words, pattern, found };
    (0..parsed.len()).for_each(|word| search.extend(word));
    search.found.values_mut().for_each(distinct);
    search.found
}

struct Search<'a> {
    lexicon: &'a Frames,
    parsed: &'a Parsed<'a>,
    /// The words taken so far, and how they are spelt.
    words: Vec<usize>,
    pattern: String,
    found: BTreeMap<Vec<usize>, Vec<u32>>,
}

impl Search<'_> {
    fn extend(&mut self, word: usize) {
        let (lexicon, parsed, prefix) = (self.lexicon, self.parsed, self.pattern.len());
        let after_gap = self.words.last().is_some_and(|&last| word > last + 1);
        self.words.push(word);
        for spelling in spellings(parsed, word) {
            self.pattern.push_str(spelling);
            if let Some(units) = lexicon.spelt(&self.pattern) {
                let allowed = |&&unit: &&u32| !after_gap || lexicon.may_split(unit);
                let mut units = units.iter().filter(allowed).peekable();
                if units.peek().is_some() {
                    self.found.entry(self.words.clone()).or_default().extend(units);
                }
                if !after_gap {
                    self.pattern.push(' ');
                    (word + 1..parsed.len()).take(1 + GAP).for_each(|next| self.extend(next));
                }
            }
            self.pattern.truncate(prefix);
        }
        self.words.pop();
    }
}

#[cfg(all(test, feature = "builtin-model"))]
mod tests {
    use super::*;
    use crate::ModelOptions;
    use crate::model::file::ModelFile;

    fn lexicon() -> Frames {
        Frames::load(&ModelFile::builtin(&ModelOptions::default()).unwrap()).unwrap()
    }

    /// The words that the search finds for one unit.
    fn targets(sentence: &str, unit: &str) -> Vec<Vec<usize>> {
        let lexicon = lexicon();
        let unit = lexicon.units.find(unit).unwrap();
        let found = search(&lexicon, &Parsed::sample(sentence, 0)).into_iter();
        found.filter(|(_, units)| units.contains(&unit)).map(|(words, _)| words).collect()
    }

    #[test]
    fn a_form_or_a_lemma_spells_a_unit() {
        assert_eq!(targets("Buy what she bought/buy", "buy.v"), [[0], [3]]);
        assert_eq!(targets("a turn/turned", "turn.n"), [[1]]);
        assert_eq!(targets("Prime Ministers/minister", "prime minister.n"), [[0, 1]]);
        assert_eq!(targets("a hold - up", "hold-up.n"), [[1, 2, 3]]);
    }

    #[test]
    fn only_a_verb_or_an_idiom_may_have_a_gap_and_only_before_its_last_word() {
        assert_eq!(targets("turned/turn off 2 3 4 off off", "turn off.v"), [[0, 1], [0, 5]]);
        assert_eq!(targets("kick the old bucket", "kick the bucket.v"), [[0, 1, 3]]);
        assert!(targets("kick over the bucket", "kick the bucket.v").is_empty());
        assert!(targets("prime old minister", "prime minister.n").is_empty());
    }

    #[test]
    fn given_words_are_looked_up_across_any_gap() {
        let (lexicon, parsed) = (lexicon(), Parsed::sample("turned/turn 1 2 3 4 5 6 off", 0));
        let units = |words: &[usize]| {
            let units = look_up(&lexicon, &parsed, words).into_iter();
            Vec::from_iter(units.map(|unit| lexicon.units.get(unit as usize)))
        };
        assert_eq!(units(&[0, 7]), ["turn off.v"]);
        assert!(units(&[0]).contains(&"turn.v"));
        assert!(units(&[0, 1]).is_empty() && units(&[1, 7]).is_empty());
    }

    #[test]
    fn the_search_and_the_look_up_agree() {
        let lexicon = lexicon();
        let sentence = "The prime minister gave/give up and took/take part in turning/turn off";
        let parsed = Parsed::sample(sentence, 0);
        let found = search(&lexicon, &parsed);
        assert!(found.len() > 8);
        for (words, units) in found.into_iter().filter(|it| it.0.is_sorted_by(|a, b| a + 1 == *b)) {
            assert_eq!(look_up(&lexicon, &parsed, &words), units);
        }
    }
}
