//! Any text splits into words that cover it, sentences that cover those, and pieces.
#![no_main]

#[path = "../../src/text/mod.rs"]
mod text;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let words = Vec::from_iter(text::split_words(&text));
    let ends = Vec::from_iter(text::split_sentences(&text, &words));
    assert!(words.is_sorted_by(|a, b| a.end <= b.start));
    assert!(ends.is_sorted_by(|a, b| a < b) && ends.first() != Some(&0));
    assert_eq!(ends.last().copied().unwrap_or(0), words.len());

    let words: Vec<_> = words.into_iter().map(|bytes| &text[bytes]).collect();
    assert_eq!(words.concat(), text.replace(char::is_whitespace, ""));
    let (mut splitter, known) = (text::WordPiece::default(), |piece: &str| piece.len() % 7 < 4);
    for word in words {
        let mut pieces = Vec::new();
        splitter.split(word, |piece| known(piece).then_some(1), 0, &mut pieces);
        assert!(!word.is_empty() && !pieces.is_empty());
    }
});
