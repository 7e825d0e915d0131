//! A Bloom filter of one hash, in front of a lexicon. Most searches for a lemma, a particle verb
//! or a phrase fail, and each misses the cache several times. This turns them away with one miss.

use std::sync::Arc;

/// Few enough to fetch quickly, and enough that 20,000 words set one in 26.
const BITS: usize = 1 << 19;

#[derive(Clone)]
pub(crate) struct Sieve(Arc<[u8]>);

impl Sieve {
    pub fn new<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let mut bytes = vec![0; BITS / 8];
        words.map(|word| bit(&[word])).for_each(|bit| bytes[bit / 8] |= 1 << (bit % 8));
        Self(bytes.into())
    }

    /// False only if the pieces, joined, are none of the words.
    pub fn may_hold(&self, pieces: &[&str]) -> bool {
        let bit = bit(pieces);
        self.0[bit / 8] & 1 << (bit % 8) != 0
    }
}

/// The top bits of a multiplicative hash.
fn bit(pieces: &[&str]) -> usize {
    let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x9E37_79B1);
    let hash = pieces.iter().flat_map(|piece| piece.bytes()).fold(1, mix);
    (hash >> (u32::BITS - BITS.ilog2())) as usize
}

#[test]
fn it_holds_its_words_however_they_are_cut_and_few_others() {
    let words: Vec<_> = (0..20_000).map(|number| format!("w{number}")).collect();
    let sieve = Sieve::new(words.iter().map(String::as_str));
    for word in &words {
        assert!(
            (0..=word.len()).all(|cut| sieve.may_hold(&[&word[..cut], &word[cut..]])),
            "{word}"
        );
    }
    let strays = words.iter().filter(|word| sieve.may_hold(&[word, "ed"])).count();
    assert!(strays < words.len() / 20, "{strays}");
}
