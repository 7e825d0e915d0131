//! Long input: up to the limits nothing is lost and the cost is linear, and past them it is refused.

use std::{iter, thread};

use framelet::{ErrorKind, Input, Sentence, Target};

use crate::tiny::{SENTENCE, WINDOW};
use crate::{
    SMALL, TINY, assert_refused, document, documents, invariants, memory, sentence, session,
    session_with, words,
};

/// Words of one piece each.
fn rice(count: usize) -> Input {
    Input::words(iter::repeat_n("rice", count))
}

#[test]
fn only_a_sentence_that_overflows_the_window_is_split() {
    for count in [1, WINDOW - 3, WINDOW - 2, WINDOW - 1, WINDOW, 3 * WINDOW] {
        let found = sentence(&mut session(&TINY), rice(count));
        assert_eq!((found.words.len(), found.split), (count, count + 2 > WINDOW));
    }
}

#[test]
fn a_part_ends_at_punctuation_and_is_analysed_as_it_would_be_alone() {
    let mut session = session(&TINY);
    let clause = [&["he", "buys", "the", "rice"].repeat(5)[..], &[","]].concat();
    let alone = sentence(&mut session, Input::words(clause.clone()));
    let whole = sentence(&mut session, Input::words(clause.repeat(4)));
    let root = alone.words.iter().position(|word| word.head.is_none());
    for (part, found) in whole.words.chunks(clause.len()).enumerate().skip(1) {
        for (found, alone) in found.iter().zip(&alone.words) {
            assert_eq!(found.head, alone.head.map(|head| head + part * clause.len()).or(root));
            assert_eq!(
                found.deprel,
                if alone.head.is_some() { &alone.deprel } else { "parataxis" }
            );
        }
    }
    let scores = |sentence: &Sentence| {
        let roles = sentence.propositions.iter().flat_map(|it| &it.reading.arguments);
        let elements = sentence.frames.iter().flat_map(|frame| &frame.elements);
        let roles = roles.map(|it| (it.span.start % clause.len(), it.score));
        let elements = elements.map(|it| (it.span.start % clause.len(), it.score));
        [Vec::from_iter(roles), Vec::from_iter(elements)]
    };
    assert!(scores(&alone).iter().all(|scores| !scores.is_empty()));
    assert_eq!(scores(&whole), scores(&alone).map(|scores| scores.repeat(4)));
}

#[test]
fn the_tail_of_ten_thousand_words_is_analysed() {
    let text = "Kim sold a lamp and ".repeat(2000) + "left";
    let found = sentence(&mut session(&SMALL), Input::text(text));
    assert_eq!((found.words.len(), found.split), (10_001, true));
    assert!(found.propositions.last().is_some_and(|it| it.predicate > 9900));
    assert!(found.frames.last().is_some_and(|frame| frame.target[0] > 9900));
}

#[test]
fn words_of_very_many_pieces_are_all_kept() {
    let given = ["xq".repeat(49), "a.".repeat(5000), "é".repeat(1 << 16)].to_vec();
    let given: Vec<_> = given.iter().cycle().take(12).map(String::as_str).collect();
    assert_eq!(words(&document(&mut session(&TINY), Input::words(given.clone()))), given);
}

#[test]
fn predicates_and_targets_find_their_parts() {
    let (count, mut session) = (5 * WINDOW, session(&TINY));
    // Most targets straddle two parts, and the first part has more than it takes at once.
    let targets = (0..count).rev().chain(iter::repeat_n(3, 300)).map(|word| [word, count]);
    let targets: Vec<_> = targets.collect();
    let input = rice(count + 1).predicates((0..count).rev());
    let found = sentence(&mut session, input.targets(targets.iter().copied().map(Target::new)));
    assert!(found.propositions.iter().map(|it| it.predicate).eq((0..count).rev()));
    assert!(found.frames.iter().map(|frame| &frame.target[..]).eq(&targets));
    assert!(found.frames[count..].iter().all(|frame| *frame == found.frames[count - 4]));
}

#[test]
fn input_at_the_limits_passes() {
    let (most, mut session) = (Input::MAX_WORDS, session(&TINY));
    let input = rice(most).predicates([most - 1]).targets([Target::new([most - 1])]);
    assert_eq!(sentence(&mut session, input).words.len(), most);
    let input = rice(2).predicates(vec![0; most]).targets(vec![Target::new([1]); most]);
    let found = sentence(&mut session, input);
    assert_eq!([found.propositions.len(), found.frames.len()], [most; 2]);
    let text = " ".repeat(Input::MAX_BYTES - 4) + "rice";
    assert_eq!(sentence(&mut session, Input::text(text)).bytes.end, Input::MAX_BYTES);
}

#[test]
fn input_past_a_limit_is_refused() {
    let (over, half) = (Input::MAX_WORDS + 1, "a".repeat(Input::MAX_BYTES / 2));
    for (input, cause) in [
        (Input::text(" ".repeat(Input::MAX_BYTES + 1)), "33554433 bytes in one input are over"),
        (Input::words([&half, &half]), "33554433 bytes in one input are over"),
        (rice(over), "100001 words in one sentence are over the limit of 100000"),
        (Input::sentence("Go. ".repeat(over / 2) + "Go"), "100001 words in one sentence"),
        (Input::text(format!("Hi. Go{}", " on".repeat(over - 1))), "100001 words in one sentence"),
        (rice(1).predicates(vec![0; over]), "100001 predicates"),
        (rice(1).targets(vec![Target::new([0]); over]), "100001 targets"),
        (Input::words([&half]).predicates([0; 3]), "bytes in the words of the predicates"),
    ] {
        assert_refused(input, ErrorKind::Limit, cause);
    }
}

#[test]
fn memory_grows_linearly_with_a_sentence() {
    let [short, long] = [2000, 8000].map(|count| {
        let input = [rice(count)];
        memory::measure(|| assert!(session(&TINY).parse_batch(&input)[0].is_ok())).peak
    });
    assert!(long < 5 * short, "{short} bytes became {long}");
}

#[test]
fn prose_of_many_rounds_is_analysed_as_its_sentences_are() {
    let (count, mut session) = (3000, session_with(&TINY, |options| options.threads = 2));
    let alone = sentence(&mut session, Input::text(SENTENCE));
    let long = Input::text([SENTENCE, " "].concat().repeat(count));
    let found = documents(&mut session, &[long, Input::text(SENTENCE)]);
    let scores = |it: &Sentence| Vec::from_iter(it.frames.iter().map(|frame| frame.score));
    assert_eq!(found[0].sentences.len(), count);
    assert!(found[0].sentences.iter().all(|sentence| scores(sentence) == scores(&alone)));
    assert_eq!(found[1].sentences, [alone]);
}

/// If anything were allocated without a check, one of these caps would abort the test.
#[test]
fn under_any_cap_on_memory_an_input_passes_or_is_refused() {
    let mut session = session_with(&TINY, |options| options.alternatives = 8);
    let expected = session.parse(SENTENCE);
    let wide = Target::new(0..2000).lexicon(false);
    for input in [
        Input::text([SENTENCE, " "].concat().repeat(1000)),
        Input::text("A! ".repeat(10_000)),
        Input::sentence("he buys rice ".repeat(3000)),
        Input::words(["É;".repeat(200_000)]).predicates([0; 20]),
        Input::words(SENTENCE.split(' ')).predicates(vec![1; 10_000]),
        rice(2000).targets(vec![wide; 200]),
    ] {
        let (inputs, mut cap) = ([input], 1 << 16);
        loop {
            let found = memory::cap(cap, || session.parse_batch(&inputs));
            let Err(error) = &found[0] else { break };
            assert_eq!(error.kind(), ErrorKind::OutOfMemory);
            assert_eq!(session.parse(SENTENCE), expected);
            cap += cap / 3;
        }
        assert!(cap > 3 << 20, "it passed in {cap} bytes, and so tests nothing");
    }
}

#[test]
fn a_record_that_outgrows_memory_leaves_room_for_the_next() {
    let (mut session, long) = (session(&TINY), [SENTENCE, " "].concat().repeat(10_000));
    let inputs = [Input::text(long), Input::text(SENTENCE)];
    let found = memory::cap(16 << 20, || session.parse_batch(&inputs));
    assert_eq!(found[0].as_ref().unwrap_err().kind(), ErrorKind::OutOfMemory);
    assert_eq!(found[1], session.parse(SENTENCE));
}

#[test]
#[ignore = "takes half a minute and a gigabyte"]
fn sixteen_mib_of_prose_pass() {
    let prose = include_str!("../../benches/sentences.txt");
    let input = [Input::text(prose.repeat((16usize << 20).div_ceil(prose.len())))];
    let mut found = Vec::new();
    let peak = memory::measure(|| found = session(&TINY).parse_batch(&input)).peak;
    let document = found.remove(0).unwrap();
    invariants::check(&document);
    println!("{} bytes for each byte", peak / document.text.len());
}

#[test]
fn a_small_stack_is_enough() {
    let (mut session, input) = (session(&SMALL), Input::sentence("He gave up, and ".repeat(50)));
    let small = thread::Builder::new().stack_size(128 << 10);
    let found = small.spawn(move || sentence(&mut session, input)).unwrap().join().unwrap();
    assert_eq!(found.words.len(), 250);
}
