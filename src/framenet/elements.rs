//! From the scores of a frame's elements at each word to their spans.
//!
//! Each element has a softmax over all spans and none, which scores 0. A span scores the start of
//! its first word, the end of its last, and the cover of each.

use std::ops::Range;

use crate::backend::ELEMENT_SCORES;
use crate::scores::logit;

/// Far more than the order of its sum changes a span's score.
const ROUNDING: f32 = 1.0;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Found {
    /// Its place among the frame's elements.
    pub element: usize,
    pub span: Range<usize>,
    pub probability: f32,
}

/// The spans likelier than `threshold`, in order. Of two that overlap, the likelier is kept.
/// `scores` is `[element][start, end, cover][word]`.
pub(super) fn decode(scores: &[f32], words: usize, threshold: f32) -> Vec<Found> {
    let (mut likely, mut rests) = (Vec::new(), vec![f32::NEG_INFINITY; words + 1]);
    for (element, scores) in scores.chunks_exact(ELEMENT_SCORES * words).enumerate() {
        let [starts, ends, covers] = [0, 1, 2].map(|kind| &scores[kind * words..][..words]);
        // Sums or maximises over all spans in one pass, by carrying those that are still open.
        let over_spans = |join: fn(f32, f32) -> f32| {
            let (mut open, mut closed) = (starts[0] + covers[0], f32::NEG_INFINITY);
            for word in 1..words {
                closed = join(closed, open + ends[word - 1]);
                open = join(open, starts[word]) + covers[word];
            }
            join(closed, open + ends[words - 1])
        };
        // Most elements are absent: even their best span loses to none, and no `exp` is needed.
        if over_spans(higher) <= logit(threshold) {
            continue;
        }
        let partition = log_add(0.0, over_spans(log_add));
        let least = partition + threshold.ln();
        // Probabilities sum to 1, so only the rounding of huge scores could reach this.
        let most = likely.len() + threshold.recip() as usize;
        // The best that a span from each word can add to its start. Few words are then worth a search.
        for word in (0..words).rev() {
            rests[word] = covers[word] + higher(ends[word], rests[word + 1]);
        }
        let promising = |&first: &usize| starts[first] + rests[first] > least - ROUNDING;
        for first in (0..words).filter(promising) {
            let mut open = starts[first];
            for last in first..words {
                open += covers[last];
                if open + ends[last] > least && likely.len() < most {
                    let probability = (open + ends[last] - partition).exp();
                    likely.push(Found { element, span: first..last + 1, probability });
                }
            }
        }
    }
    likely.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let mut kept = Vec::<Found>::new();
    for found in likely {
        if kept.iter().all(|it| it.span.end <= found.span.start || found.span.end <= it.span.start)
        {
            kept.push(found);
        }
    }
    kept.sort_by_key(|found| found.span.start);
    kept
}

/// Unlike `f32::max`, this is one instruction.
fn higher(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// `ln(eᵃ + eᵇ)`, within 2e-7.
fn log_add(a: f32, b: f32) -> f32 {
    let gap = (a - b).abs();
    higher(a, b) + if gap < 16.0 { (1.0 + (-gap).exp()).ln() } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    /// Scores each span on its own, and then takes the likeliest that is left, again and again.
    fn brute_force(scores: &[f32], words: usize, threshold: f32) -> Vec<Found> {
        let mut left = Vec::new();
        for (element, scores) in scores.chunks(ELEMENT_SCORES * words).enumerate() {
            let spans = (0..words).flat_map(|start| (start + 1..=words).map(move |end| start..end));
            let odds = |span: Range<usize>| {
                let covers: f32 = scores[2 * words..][span.clone()].iter().sum();
                f64::from(scores[span.start] + scores[words + span.end - 1] + covers).exp()
            };
            let sum = 1.0 + spans.clone().map(odds).sum::<f64>();
            let probability = |span: &Range<usize>| (odds(span.clone()) / sum) as f32;
            left.extend(spans.map(|span| Found { element, probability: probability(&span), span }));
        }
        left.retain(|found| found.probability > threshold);
        let mut kept = Vec::new();
        let likelier = |a: &Found, b: &Found| a.probability.total_cmp(&b.probability);
        while let Some(best) = left.iter().cloned().max_by(likelier) {
            left.retain(|other| !other.span.clone().any(|word| best.span.contains(&word)));
            kept.push(best);
        }
        kept.sort_by_key(|found| found.span.start);
        kept
    }

    #[test]
    fn equals_brute_force() {
        let (mut random, mut spans) = (Random(8), 0);
        for words in (1..=8).cycle().take(1200) {
            let (elements, threshold) = (random.below(5), [0.05, 0.3, 0.6][random.below(3)]);
            let mut scores = random.floats(elements * ELEMENT_SCORES * words, 3.0);
            scores.iter_mut().for_each(|score| *score -= 1.0);
            let found = decode(&scores, words, threshold);
            let expected = brute_force(&scores, words, threshold);
            assert_eq!(found.len(), expected.len(), "{scores:?}");
            for (found, expected) in found.iter().zip(expected) {
                assert_eq!((found.element, &found.span), (expected.element, &expected.span));
                assert!((found.probability - expected.probability).abs() < 1e-5);
            }
            spans += found.len();
        }
        assert!(spans > 1000);
    }

    #[test]
    fn an_element_may_have_two_pieces() {
        let scores = [[5.0, -9.0, 5.0], [0.0, -9.0, 0.0], [0.0, -9.0, 0.0]];
        let found = decode(scores.as_flattened(), 3, 0.3);
        assert_eq!(Vec::from_iter(found.into_iter().map(|it| it.span)), [0..1, 2..3]);
    }

    #[test]
    fn any_scores_give_spans_that_do_not_overlap() {
        let odd = [1e30, -1e30, 0.0, 2.0, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
        let mut random = Random(9);
        for words in (1..=7).cycle().take(2000) {
            let kinds = 1 + random.below(odd.len());
            let scores: Vec<_> = (0..9 * words).map(|_| odd[random.below(kinds)]).collect();
            let found = decode(&scores, words, 0.01);
            assert!(found.is_sorted_by(|a, b| a.span.end <= b.span.start));
            assert!(found.iter().all(|it| !it.span.is_empty() && it.span.end <= words));
        }
    }
}
