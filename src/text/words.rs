//! Splits text into words, as Universal Dependencies does for English.
//!
//! Each stretch without white space is read from left to right. A rule looks ahead only a bounded
//! way, or over characters that it then takes, which keeps the time linear.

use std::iter;
use std::ops::Range;

use super::characters::{
    APOSTROPHES, HYPHENS, STOPS, ZERO_WIDTH_SPACE, fits, glyph, is_among, is_attached,
    is_capitalised, line_breaks, run,
};
use super::word_lists::{
    ABBREVIATIONS, BEFORE_NUMBERS, CLITICS, ELISIONS, EMOTICONS, EXTENSIONS, FUSED, OPENERS,
    PREFIXES, SCHEMES, TITLES, UNITS,
};

/// The longest mailbox, host or file name that a rule looks ahead for, in bytes.
const MAX_NAME: usize = 64;
/// More bytes than this without a space are data, such as base64 or minified code, and one word.
const MAX_STRETCH: usize = 2048;

/// The byte ranges of the words of `text`. They cover all but white space.
pub(crate) fn split_words(text: &str) -> impl Iterator<Item = Range<usize>> {
    // What is left of the current stretch.
    let (mut start, mut end) = (0, 0);
    iter::from_fn(move || {
        if start == end {
            start += run(&text[start..], char::is_whitespace);
            end = start + run(&text[start..], |c| !c.is_whitespace());
        }
        let place = Place { before: &text[..start], rest: &text[start..end], after: &text[end..] };
        let length = match end - start {
            0 => return None,
            1..=MAX_STRETCH => place.word(),
            data => data,
        };
        start += length;
        Some(start - length..start)
    })
}

/// Where a word begins. Each rule gives the word's length in bytes.
#[derive(Clone, Copy)]
struct Place<'a> {
    before: &'a str,
    /// From here to the next white space. It is not empty.
    rest: &'a str,
    after: &'a str,
}

impl Place<'_> {
    /// Invisible characters stay with the word that they touch.
    fn word(self) -> usize {
        let lead = run(self.rest, is_attached);
        let rest = &self.rest[lead..];
        let length = match rest.chars().next() {
            None => 0,
            Some(first) if first.is_alphanumeric() => Self { rest, ..self }.alphanumeric(),
            Some(first) => Self { rest, ..self }.symbol(first),
        };
        lead + length + run(&rest[length..], is_attached)
    }

    fn alphanumeric(self) -> usize {
        let rest = self.rest;
        let stem = letters(rest);
        if stem == rest.len() || rest[stem..] == *"," {
            return first_part(&rest[..stem]);
        }
        let whole = web_address(rest).or_else(|| mail_address(rest));
        let whole = whole.or_else(|| dotted_name(rest)).or_else(|| number(rest));
        whole.or_else(|| self.abbreviation()).unwrap_or_else(|| compound(rest))
    }

    /// `Dr.`, `U.S.` or `w/o`. A stop that also ends the sentence is left to be a word.
    fn abbreviation(self) -> Option<usize> {
        let slashed = ["w/o", "b/c", "n/a", "c/o", "w/"];
        if let Some(form) = slashed.iter().find(|form| opens_with_word(self.rest, form)) {
            return Some(form.len());
        }
        let initials = initials(self.rest);
        let length =
            if opens_with_word(self.rest, "ph.d") { 4 } else { initials.max(letters(self.rest)) };
        let name = &self.rest[..length];
        let Some(tail) =
            self.rest[length..].strip_prefix('.').filter(|tail| !tail.starts_with(".."))
        else {
            return (initials > 1).then_some(length);
        };
        let following = if tail.is_empty() { self.after } else { tail };
        let (space, next) = following.split_at(run(following, char::is_whitespace));
        let next_word = &next[..run(next, char::is_alphabetic)];
        let ends_paragraph = next.is_empty() || line_breaks(space) > 1;
        let opens = is_capitalised(next_word) && (next_word == "I" || is_among(next_word, OPENERS));
        // Without capitals, `george w. bush` differs from `plan b. it failed` only in what follows.
        let leads_to_name = || {
            self.before.ends_with(char::is_whitespace)
                && next_word.starts_with(char::is_lowercase)
                && !is_among(next_word, OPENERS)
                && next_word != "i"
        };
        let is_initial = initials == 1
            && !name.eq_ignore_ascii_case("i")
            && (name.starts_with(char::is_uppercase) || leads_to_name());
        let is_et_al = name == "al" && self.before.trim_end().ends_with("et");
        let keeps_stop = if is_among(name, TITLES) {
            let is_noun = initials == 0 && name.starts_with(char::is_lowercase) && name != "vs";
            !(ends_paragraph || (opens && is_noun))
        } else if initials > 1 || is_initial || is_et_al || is_among(name, ABBREVIATIONS) {
            !(ends_paragraph || opens)
        } else if is_among(name, BEFORE_NUMBERS) && next.starts_with(char::is_numeric) {
            !ends_paragraph
        } else {
            return None;
        };
        Some(length + usize::from(keeps_stop))
    }

    fn symbol(self, first: char) -> usize {
        let (rest, width) = (self.rest, first.len_utf8());
        let touches_word = self.before.ends_with(char::is_alphanumeric);
        let next = || &rest[width..width + letters(&rest[width..])];
        if let Some(face) = EMOTICONS.iter().find(|face| rest.starts_with(**face))
            && !rest[face.len()..].starts_with(|c: char| c.is_alphanumeric() || c == '/')
        {
            return face.len();
        }
        match first {
            _ if APOSTROPHES.contains(&first) => {
                let next = next();
                let is_year = fits(next, "99") || fits(next, "99s");
                let stands_alone = !rest[width + next.len()..].starts_with(APOSTROPHES);
                let is_clitic = is_among(next, CLITICS) && (touches_word || stands_alone);
                if is_clitic || (stands_alone && (is_year || is_among(next, ELISIONS))) {
                    width + next.len()
                } else {
                    width * if rest[width..].starts_with(first) { 2 } else { 1 }
                }
            }
            '.' if !touches_word && rest[1..].starts_with(|c: char| c.is_ascii_digit()) => {
                1 + run(&rest[1..], |c| c.is_ascii_digit())
            }
            '.' if !touches_word && is_among(next(), EXTENSIONS) => 1 + next().len(),
            _ if STOPS.contains(&first) => run(rest, |c| STOPS.contains(&c)),
            '@' | '#' if !touches_word && rest[1..].starts_with(char::is_alphabetic) => {
                1 + run(&rest[1..], |c| c.is_alphanumeric() || c == '_')
            }
            '-' | '=' => {
                let shaft = run(rest, |c| c == '-' || c == '=');
                shaft + usize::from(rest[shaft..].starts_with('>'))
            }
            '*' | '_' | '+' | '~' | '<' | '>' | '#' | '$' | ',' | '—' => {
                run(rest, |c| c == first)
            }
            _ => glyph(rest),
        }
    }
}

/// The letters and digits that open `text`, with their accents.
fn letters(text: &str) -> usize {
    run(text, |c| c.is_alphanumeric() || (c != ZERO_WIDTH_SPACE && is_attached(c)))
}

fn opens_with(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

fn opens_with_word(text: &str, word: &str) -> bool {
    opens_with(text, word) && !text[word.len()..].starts_with(char::is_alphanumeric)
}

/// All of a run of letters and digits, unless it is two words, as `cannot` and `10km` are.
fn first_part(word: &str) -> usize {
    match run(word, |c| c.is_ascii_digit()) {
        0 => {
            let fused = FUSED.iter().find(|(form, _)| form.eq_ignore_ascii_case(word));
            fused.map_or(word.len(), |&(_, first)| first)
        }
        digits if is_among(&word[digits..], UNITS) => digits,
        _ => word.len(),
    }
}

/// A URL, without the punctuation of the sentence around it.
fn web_address(text: &str) -> Option<usize> {
    let scheme = SCHEMES.iter().find(|scheme| opens_with(text, scheme))?;
    Some(scheme.len() + path(&text[scheme.len()..]))
}

fn path(text: &str) -> usize {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i64::from(matches!(c, '(' | '[')) - i64::from(matches!(c, ')' | ']'));
        depth < 0 || matches!(c, '<' | '>' | '"' | '“' | '”' | '—')
    });
    let trailing = ['.', ',', ';', ':', '!', '?', '\'', '’', '*', '…'];
    text[..end.unwrap_or(text.len())].trim_end_matches(trailing).len()
}

/// The mailbox, host or file name that `text` may begin with.
fn name(text: &str) -> &str {
    let allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-+".contains(byte);
    &text[..text.bytes().take(MAX_NAME).take_while(allowed).count()]
}

fn mail_address(text: &str) -> Option<usize> {
    let mailbox = name(text);
    let host = name(text[mailbox.len()..].strip_prefix('@')?).trim_end_matches(['.', '-']);
    host.starts_with(char::is_alphabetic).then_some(mailbox.len() + 1 + host.len())
}

/// `example.org/about` or `notes_2.txt`, but not two sentences that lack a space between them.
fn dotted_name(text: &str) -> Option<usize> {
    let name = name(text).trim_end_matches(['.', '-']);
    let (stem, extension) = name.rsplit_once('.')?;
    let has_path = text[name.len()..].starts_with('/');
    let is_name = is_among(extension, EXTENSIONS) && !stem.ends_with('.') && !stem.contains("..");
    is_name.then(|| name.len() + if has_path { path(&text[name.len()..]) } else { 0 })
}

/// `1,200.50`, `9:30`, `3/14/2015` or a telephone number. A range such as `3-5` is three words.
fn number(text: &str) -> Option<usize> {
    const HYPHENATED: [&str; 9] = [
        "9-999-999-9999",
        "999-999-9999",
        "999/999-9999",
        "99999-9999",
        "9999-99-99",
        "99-99-9999",
        "99-99-99",
        "999-9999",
        "9-9999",
    ];
    let digits = |from: usize| run(&text[from..], |c| c.is_ascii_digit());
    let first = digits(0);
    if first == 0 {
        return None;
    }
    let found = HYPHENATED.iter().find(|shape| {
        let is_round_range = |start: &str| shape.len() <= 8 && start.ends_with("00");
        let start = text.get(..shape.len()).filter(|start| !is_round_range(start));
        start.is_some_and(|start| fits(start, shape)) && digits(shape.len()) == 0
    });
    if let Some(shape) = found {
        return Some(shape.len());
    }
    let mut end = first;
    while text[end..].starts_with(['.', ',', ':', '/']) && digits(end + 1) > 0 {
        end += 1 + digits(end + 1);
    }
    let is_decade = text[end..].strip_prefix(APOSTROPHES).filter(|tail| opens_with_word(tail, "s"));
    is_decade.map(|tail| text.len() - tail.len() + 1).or((end > first).then_some(end))
}

/// Single letters with stops between them, as in `U.S.A`, without the last stop.
fn initials(text: &str) -> usize {
    let is_initial =
        |part: &&str| part.starts_with(|c: char| c.is_ascii_alphabetic()) && letters(part) == 1;
    let mut end = 0;
    let mut rest = Some(text);
    while let Some(part) = rest.filter(is_initial) {
        end = text.len() - part.len() + 1;
        rest = part[1..].strip_prefix('.');
    }
    end
}

/// Runs of letters that a mark holds together: `e-mail`, `O'Neill`, `R&D` or `snake_case`.
fn compound(text: &str) -> usize {
    let (mut start, mut end) = (0, letters(text));
    while let Some(mark) = text[end..].chars().next() {
        let next_start = end + mark.len_utf8();
        let (part, next) = (&text[start..end], &text[next_start..]);
        let next = &next[..letters(next)];
        let joins = match mark {
            _ if next.is_empty() => false,
            _ if APOSTROPHES.contains(&mark) => {
                if next.eq_ignore_ascii_case("t") && part.ends_with(['n', 'N']) {
                    return if end > 1 { end - 1 } else { next_start + 1 };
                }
                !is_among(next, CLITICS)
            }
            _ if HYPHENS.contains(&mark) => is_among(part, PREFIXES),
            '&' => part.len() <= 3 && next.len() <= 2,
            _ => mark == '_',
        };
        if !joins {
            break;
        }
        (start, end) = (next_start, next_start + next.len());
    }
    if start == 0 { first_part(&text[..end]) } else { end }
}
