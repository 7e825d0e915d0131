//! Finds where sentences end: at a stop, a blank line or a list item, and at a capital that only
//! the start of a sentence explains. In text that is all in one case, the words themselves must
//! tell what a capital would.

use std::ops::Range;

use super::characters::{STOPS, fits, is_among, is_capitalised, line_breaks};
use super::word_lists::{CONNECTIVES, EMOTICONS, OPENERS, REPORTING, SURE_OPENERS};

const BULLETS: [char; 9] = ['•', '◦', '▪', '‣', '●', '○', '■', '►', '✓'];
const QUOTES: [char; 7] = ['"', '\'', '”', '’', '»', '“', '‘'];
const CLOSING_BRACKETS: [char; 3] = [')', ']', '}'];
/// How many words ahead a list's second item is sought.
const MAX_FIRST_ITEM: usize = 48;

/// The index in `words` just past each sentence.
pub(crate) fn split_sentences<'a>(
    text: &'a str,
    words: &'a [Range<usize>],
) -> impl Iterator<Item = usize> {
    let prose = Prose { text, words };
    let mut state = State::default();
    let inner = (1..words.len()).filter(move |&next| {
        state.read(prose, next - 1);
        let breaks = line_breaks(prose.space_before(next));
        let is_item = breaks > 0 && prose.opens_item(next, state.in_list);
        let ends = breaks > 1 || is_item || state.ends_before(prose, next);
        if ends {
            state = State { start: next, in_list: state.in_list && breaks < 2, ..State::default() };
        }
        ends
    });
    inner.chain((!words.is_empty()).then_some(words.len()))
}

#[derive(Clone, Copy)]
struct Prose<'a> {
    text: &'a str,
    words: &'a [Range<usize>],
}

impl<'a> Prose<'a> {
    /// Past the end, it is empty.
    fn word(self, index: usize) -> &'a str {
        self.words.get(index).map_or("", |bytes| &self.text[bytes.clone()])
    }

    fn space_before(self, index: usize) -> &'a str {
        let from = index.checked_sub(1).map_or(0, |previous| self.words[previous].end);
        self.words.get(index).map_or("\n", |bytes| &self.text[from..bytes.start])
    }

    /// How many words the list marker at `index` has: one for `-`, two for `3.` or `c)`.
    fn marker(self, index: usize) -> usize {
        let word = self.word(index);
        let is_number = word.len() <= 2 && word.starts_with(|c: char| c.is_ascii_digit());
        let is_letter = matches!(word.as_bytes(), [b'a'..=b'z']);
        let mark = self.word(index + 1);
        let length = if (is_number && mark == ".") || ((is_number || is_letter) && mark == ")") {
            2
        } else if word.starts_with(BULLETS) || matches!(word, "-" | "*" | "–" | "+" | "·") {
            1
        } else {
            return 0;
        };
        if word.starts_with(BULLETS) || !self.space_before(index + length).is_empty() {
            length
        } else {
            0
        }
    }

    /// Whether the line that begins at `index` is an item, and not a dash or a number that
    /// wrapping happened to put first.
    fn opens_item(self, index: usize, in_list: bool) -> bool {
        let word = self.word(index);
        let is_announced = in_list || self.word(index - 1) == ":";
        let opens_line = |at| self.word(at) == word && line_breaks(self.space_before(at)) > 0;
        match self.marker(index) {
            0 => false,
            1 => {
                is_announced
                    || word.starts_with(BULLETS)
                    || self.word(index + 1).starts_with(char::is_uppercase)
                    || (index + 1..index + MAX_FIRST_ITEM).any(opens_line)
            }
            _ => is_announced || matches!(word, "1" | "a"),
        }
    }

    /// Whether a mail's time stamp, such as `03/14/2015 09:26 AM`, begins at `index`.
    fn is_stamp(self, index: usize) -> bool {
        is_among(self.word(index + 2), &["am", "pm"])
            && fits(self.word(index + 1), "99:99")
            && ["99/99/99", "99/99/9999"].iter().any(|date| fits(self.word(index), date))
    }

    /// Whether, around `index`, only the short words lack a capital, as in a headline.
    fn is_title_case(self, index: usize) -> bool {
        let mut near = (index.saturating_sub(4)..index + 8).map(|at| self.word(at));
        !near.any(|word| word.len() > 3 && word.starts_with(char::is_lowercase))
    }

    /// Whether the word closes a quotation or a bracket, or otherwise trails the stop before it.
    fn trails(self, index: usize) -> bool {
        let word = self.word(index);
        let is_emoji = word.starts_with(|c| matches!(c, '☀'..='➿' | '🌀'..='🫿'));
        let is_closing_quote = word.chars().all(|c| QUOTES.contains(&c))
            && (self.space_before(index).is_empty() || word.starts_with('”'));
        is_closing_quote
            || word.starts_with(CLOSING_BRACKETS)
            || is_emoji
            || EMOTICONS.contains(&word)
    }
}

/// What the sentence has shown so far.
#[derive(Default)]
struct State {
    /// Its first word.
    start: usize,
    /// Its latest stop, while only closing marks have followed.
    stop: Option<usize>,
    /// Whether a sentence of this paragraph began with a list marker.
    in_list: bool,
    has_lower: bool,
    has_upper: bool,
}

impl State {
    fn read(&mut self, prose: Prose, index: usize) {
        let marker = if index < self.start + 2 { prose.marker(self.start) } else { 0 };
        self.in_list |= marker > 0;
        for word in [index, index + 1].map(|at| prose.word(at)) {
            self.has_lower |= word.contains(char::is_lowercase);
            self.has_upper |= word.contains(char::is_uppercase);
        }
        if prose.word(index).chars().all(|c| STOPS.contains(&c)) {
            let numbers_item =
                index >= 2 && prose.word(index - 2) == ":" && prose.word(index - 1) == "1";
            self.stop = (index >= self.start + marker.max(1) && !numbers_item).then_some(index);
        } else if self.stop.is_some() && !prose.trails(index) {
            self.stop = None;
        }
    }

    /// Whether it, with the next word, is all in one case.
    fn is_caseless(&self) -> bool {
        !(self.has_lower && self.has_upper)
    }

    /// Whether `word` begins as a sentence does.
    fn looks_first(&self, word: &str) -> bool {
        is_capitalised(word) || (self.is_caseless() && is_among(word, SURE_OPENERS))
    }

    fn ends_before(&self, prose: Prose, next: usize) -> bool {
        match self.stop {
            Some(stop) => self.ends_at_stop(prose, stop, next),
            None => self.ends_without_stop(prose, next),
        }
    }

    fn ends_without_stop(&self, prose: Prose, next: usize) -> bool {
        let (last, word) = (prose.word(next - 1), prose.word(next));
        if word.starts_with(BULLETS) {
            return true;
        }
        let is_url = |word: &str| word.starts_with("http") || word.starts_with("HTTP");
        if is_url(last) && (is_url(word) || self.looks_first(word)) {
            return true;
        }
        if prose.is_stamp(next) {
            let may_be_name = self.is_caseless() || !last.starts_with(char::is_lowercase);
            return may_be_name && !is_among(last, CONNECTIVES) && !matches!(last, ":" | ",");
        }
        let may_open = if self.is_caseless() { char::is_alphabetic } else { char::is_uppercase };
        if !word.starts_with(may_open) || next == self.start + prose.marker(self.start) {
            return false;
        }
        let is_rule = last.len() >= 4 && last.bytes().all(|byte| b"-=_*~".contains(&byte));
        let opens = || {
            is_capitalised(word)
                && is_among(word, OPENERS)
                && prose.word(next + 1).starts_with(char::is_lowercase)
                && !prose.is_title_case(next)
        };
        let may_end = || last.ends_with(char::is_alphanumeric) && !is_among(last, CONNECTIVES);
        let follows_stamp = next == self.start + 3 && prose.is_stamp(self.start);
        is_rule || follows_stamp || EMOTICONS.contains(&last) || (opens() && may_end())
    }

    fn ends_at_stop(&self, prose: Prose, stop: usize, next: usize) -> bool {
        let (mark, word) = (prose.word(stop), prose.word(next));
        if prose.trails(next) || word.starts_with([',', ';', ':']) || word.starts_with(STOPS) {
            return false;
        }
        if mark.ends_with("..")
            || mark.ends_with('…')
            || (mark == "." && prose.word(stop - 1) == ".")
        {
            return is_capitalised(word) || (self.is_caseless() && is_among(word, &["i", "we"]));
        }
        if prose.space_before(next).is_empty() && mark.is_ascii() {
            let opens = word.starts_with(char::is_uppercase) || self.looks_first(word);
            return opens && prose.word(stop - 1).len() > 1;
        }
        let is_enclosed = prose.word(next - 1).starts_with(QUOTES)
            || prose.word(next - 1).starts_with(CLOSING_BRACKETS);
        let goes_on = word.starts_with(char::is_lowercase)
            && !(self.is_caseless() && (mark == "." || self.looks_first(word)));
        let is_reported =
            || mark != "." && (next..next + 2).any(|at| is_among(prose.word(at), REPORTING));
        !(is_enclosed && (goes_on || is_reported()))
    }
}
