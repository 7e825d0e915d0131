use std::collections::HashMap;
use std::{env, fs, path::PathBuf};

use super::{WordPiece, split_sentences, split_words};
use crate::random::Random;

fn words(text: &str) -> Vec<&str> {
    split_words(text).map(|bytes| &text[bytes]).collect()
}

/// `marked` has a bar where each sentence but the last ends.
#[track_caller]
fn assert_sentences(marked: &str) {
    let text = marked.replace('|', "");
    let ranges = Vec::from_iter(split_words(&text));
    let ends = Vec::from_iter(split_sentences(&text, &ranges));
    let starts = [0].into_iter().chain(ends.iter().copied());
    let found: Vec<_> = starts
        .zip(&ends)
        .map(|(start, end)| &text[ranges[start].start..ranges[end - 1].end])
        .collect();
    assert_eq!(found, marked.split('|').map(str::trim).collect::<Vec<_>>());
}

#[test]
fn words_are_split_as_in_the_treebank() {
    for (text, expected) in [
        ("We didn't, won't and cannot.", "We did n't , wo n't and can not ."),
        ("We didn’t. “It’s Ann’s,” I'd said", "We did n’t . “ It ’s Ann ’s , ” I 'd said"),
        ("I DON'T KNOW; dont ask", "I DO N'T KNOW ; do nt ask"),
        ("O'Neill's dogs' 'toys' of the '90s", "O'Neill 's dogs ' ' toys ' of the '90s"),
        ("a well-known co-worker's e-mail", "a well - known co-worker 's e-mail"),
        ("$1,200.50 (5%) at 9:30pm on 3/14/2015", "$ 1,200.50 ( 5 % ) at 9:30 pm on 3/14/2015"),
        (
            "call 555-010-0199, 3-5 or 500-1000 times",
            "call 555-010-0199 , 3 - 5 or 500 - 1000 times",
        ),
        ("Dr. J. Li of AT&T left the U.S.", "Dr. J. Li of AT&T left the U.S ."),
        ("(see https://example.org/a_(b)?c=1).", "( see https://example.org/a_(b)?c=1 ) ."),
        ("<ann.li@example.org>, notes-2.txt", "< ann.li@example.org > , notes-2.txt"),
        ("Wait...what?! No--yes :-) #tag", "Wait ... what ?! No -- yes :-) #tag"),
        ("Zoe\u{308}\u{A0}ate☕👍🏽👩‍🔬🇫🇷🇩🇪", "Zoe\u{308} ate ☕ 👍🏽 👩‍🔬 🇫🇷 🇩🇪"),
        ("soft\u{AD}ly zero\u{200B}width", "soft\u{AD}ly zero\u{200B} width"),
    ] {
        assert_eq!(words(text).join(" "), expected);
    }
}

#[test]
fn sentences_end_at_stops_but_not_at_abbreviations() {
    assert_sentences("Prof. Adeyemi rang Mrs. Wu at 4 p.m. on Monday.| We met.");
    assert_sentences("She moved to the U.S.| Then she wrote No. 5.| it sold.| SO DID MR. LI'S.");
    assert_sentences("He said “Go.”| We went (slowly).| \"Why?\" Ann asked.| Fine! 🙂| Bye");
    assert_sentences("I called the rep.| He left.|She waited... and waited . . . and left");
    assert_sentences("Ann Wu|\n03/14/2015 09:26 AM|\nMeet me on 03/15/2015 10:00 AM Eastern");
}

#[test]
fn text_in_one_case_is_split_by_its_words() {
    for marked in [
        "he said “go.”| nobody did (as usual.)| \"why?\" she asked.| \"stop!\"| we did",
        "george w. bush spoke...| i left... and slept",
        "ann wu|\n03/14/2015 09:26 am|\nmeet me on 03/15/2015 10:00 am eastern",
        "see https://example.org| it has more :)| come soon -----| notes follow",
    ] {
        assert_sentences(marked);
        assert_sentences(&marked.to_uppercase());
    }
    assert_sentences("we tried plan b.| it failed.|the end");
    assert_sentences("Ann's sign said “Closed.” in red... i think");
}

#[test]
fn lines_end_sentences_only_when_blank_or_listed() {
    assert_sentences("Ines took\r\nthe crate to\nTom\n- and he paid\n12.| Good");
    assert_sentences("A Town Mends The Bridge|\r\n \r\nTolls rise|\u{2029}again");
    assert_sentences("Bring:|\n- rice|\n- a pot|\n\n1. Boil it.|\n2. Eat it|\n• rest");
    assert_sentences("Council Says That the Bridge Will Open|\n\nthanks Ann| The key is yours");
    assert_sentences("To do|\n- buy rice|\n- wash it|\n\nOptions|\na) boil it|\nb) fry it");
}

#[test]
fn any_text_is_covered_by_words_and_sentences() {
    let parts = [
        "a", "N", "n", "t", "s", "1", "00", "é", "茶", "🙂", "🇫", " ", " ", "\n", "\r", ".", ".",
        "'", "’", "-", "@", "/", ":", ")", "&", "_", "\"", ",", "•", "\0", "\u{301}", "\u{200B}",
        "\u{200D}", "\u{A0}", "http://", "com", "Dr", "ph.d", "w/", "The", "co",
    ];
    let mut random = Random(1);
    for _ in 0..50_000 {
        let text: String =
            (0..random.below(12)).map(|_| parts[random.below(parts.len())]).collect();
        let ranges = Vec::from_iter(split_words(&text));
        let ends = Vec::from_iter(split_sentences(&text, &ranges));
        let covered: String = ranges.iter().map(|bytes| &text[bytes.clone()]).collect();
        assert_eq!(covered, text.replace(char::is_whitespace, ""), "{text:?}");
        assert!(ranges.iter().all(|bytes| !bytes.is_empty()), "{text:?}");
        assert!(ends.is_sorted_by(|a, b| a < b) && ends.first() != Some(&0), "{text:?}");
        assert_eq!(ends.last().copied().unwrap_or(0), ranges.len(), "{text:?}");
    }
}

#[test]
fn a_long_run_without_spaces_is_split_until_it_can_only_be_data() {
    for (unit, words_each) in [("=ha", 2), ("ab.", 2), ("a;", 2), ("1-", 2), ("(", 1)] {
        assert_eq!(words(&unit.repeat(600)).len(), 600 * words_each, "{unit}");
        assert_eq!(words(&format!("see {} now", unit.repeat(50_000))).len(), 3, "{unit}");
    }
}

fn pieces(word: &str, vocabulary: &HashMap<&str, u32>) -> Vec<u32> {
    let mut pieces = Vec::new();
    let lookup = |piece: &str| vocabulary.get(piece).copied();
    WordPiece::default().split(word, lookup, vocabulary["[UNK]"], &mut pieces);
    pieces
}

#[test]
fn pieces_are_the_longest_known_prefixes() {
    let names = ["[UNK]", "un", "unab", "##a", "##le", "##able", "zoe", "'", "s", "茶"];
    let vocabulary = names.into_iter().zip(0..).collect();
    let named = |word: &str| {
        pieces(word, &vocabulary)
            .iter()
            .map(|&piece| names[piece as usize])
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(named("Unable"), "unab ##le");
    assert_eq!(named("ZO\u{AD}Ë's"), "zoe ' s");
    assert_eq!(named("unx茶壶"), "[UNK] 茶 [UNK]");
    assert_eq!(named("\u{200B}"), "[UNK]");
    assert_eq!(named(&format!("s{}", "a".repeat(100))), "[UNK]");
}

#[test]
#[ignore = "needs the cases that .ci/steps/wordpiece writes"]
fn pieces_agree_with_tokenizers() {
    let folder = PathBuf::from(env::var_os("WORDPIECE_CASES").unwrap());
    let vocabulary = fs::read_to_string(folder.join("vocabulary.json")).unwrap();
    let vocabulary: HashMap<String, u32> = serde_json::from_str(&vocabulary).unwrap();
    let vocabulary = vocabulary.iter().map(|(piece, &id)| (piece.as_str(), id)).collect();
    let cases = fs::read_to_string(folder.join("cases.json")).unwrap();
    let cases: Vec<(String, Vec<u32>)> = serde_json::from_str(&cases).unwrap();
    let wrong: Vec<_> =
        cases.iter().filter(|(word, ids)| pieces(word, &vocabulary) != *ids).collect();
    assert!(cases.len() > 1000);
    assert!(wrong.is_empty(), "{} differ: {:?}", wrong.len(), &wrong[..wrong.len().min(20)]);
    println!("{} cases agree", cases.len());
}
