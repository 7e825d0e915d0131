//! From the heads of a predicate's arguments to their spans.

use std::ops::Range;

/// A word's logits: it is outside all arguments, it begins one, or it continues one.
pub(super) type Bounds = [f32; 3];

/// The best spans around `heads`, that neither overlap nor cover a barrier. Both lists rise.
///
/// The words between two neighbouring heads are shared out on their own: some continue the left
/// argument, some belong to none, and the rest begin the right one.
pub(super) fn spans(bounds: &[Bounds], heads: &[usize], barriers: &[usize]) -> Vec<Range<usize>> {
    // What the words before each place gain by continuing an argument.
    let mut gains = vec![0.0; bounds.len() + 1];
    for (word, [outside, _, inside]) in bounds.iter().enumerate() {
        gains[word + 1] = gains[word] + inside - outside;
    }
    let begin = |word: usize| bounds[word][1] - bounds[word][0] - gains[word + 1];

    let mut spans: Vec<_> = heads.iter().map(|&head| head..head + 1).collect();
    let starts = [0].into_iter().chain(barriers.iter().map(|barrier| barrier + 1));
    let ends = barriers.iter().copied().chain([bounds.len()]);
    for room in starts.zip(ends).map(|(start, end)| start..end) {
        let before = |word| heads.partition_point(|&head| head < word);
        let spans = &mut spans[before(room.start)..before(room.end)];
        for gap in 0..=spans.len() {
            let (earlier, later) = spans.split_at_mut(gap);
            let (earlier, later) = (earlier.last_mut(), later.first_mut());
            let from = earlier.as_ref().map_or(room.start, |span| span.end);
            let to = later.as_ref().map_or(room.end, |span| span.start);
            let (mut end, mut best, mut chosen) = (from, f32::NEG_INFINITY, (from, to));
            for start in from..=to {
                if earlier.is_some() && gains[start] > gains[end] {
                    end = start;
                }
                let total = gains[end] + if later.is_some() { begin(start) } else { 0.0 };
                if total > best {
                    (best, chosen) = (total, (end, start));
                }
            }
            if let Some(span) = earlier {
                span.end = chosen.0;
            }
            if let Some(span) = later {
                span.start = chosen.1;
            }
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    /// Every way to give each head a span of its own between the barriers.
    fn all_spans(words: usize, heads: &[usize], barriers: &[usize]) -> Vec<Vec<Range<usize>>> {
        let Some((&head, earlier)) = heads.split_last() else { return vec![Vec::new()] };
        let mut all = Vec::new();
        for span in (0..=head).flat_map(|start| (head..words).map(move |last| start..last + 1)) {
            if barriers.iter().all(|barrier| !span.contains(barrier)) {
                let before = all_spans(span.start, earlier, barriers).into_iter();
                all.extend(before.map(|spans| [spans, vec![span.clone()]].concat()));
            }
        }
        all
    }

    fn total(bounds: &[Bounds], spans: &[Range<usize>]) -> f32 {
        let tag = |word| match spans.iter().find(|span| span.contains(&word)) {
            None => 0,
            Some(span) if span.start == word => 1,
            Some(_) => 2,
        };
        bounds.iter().enumerate().map(|(word, logits)| logits[tag(word)]).sum()
    }

    fn any_heads_and_barriers(random: &mut Random, words: usize) -> (Vec<usize>, Vec<usize>) {
        let marked: Vec<_> = (0..words).filter(|_| random.below(5) < 2).collect();
        marked.into_iter().partition(|_| random.below(3) > 0)
    }

    #[test]
    fn equals_brute_force() {
        let mut random = Random(6);
        for words in (1..=9).cycle().take(2000) {
            let logits = random.floats(3 * words, 3.0);
            let (bounds, (heads, barriers)) =
                (logits.as_chunks().0, any_heads_and_barriers(&mut random, words));
            let (found, all) =
                (spans(bounds, &heads, &barriers), all_spans(words, &heads, &barriers));
            let best = all.iter().map(|spans| total(bounds, spans)).fold(f32::MIN, f32::max);
            assert!(all.contains(&found), "{found:?} for {heads:?} and {barriers:?}");
            assert!(total(bounds, &found) > best - 1e-4, "{found:?} for {bounds:?}");
        }
    }

    #[test]
    fn any_logits_give_valid_spans() {
        let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 0.0, 1.0];
        let mut random = Random(7);
        for words in (1..=7).cycle().take(1000) {
            let logits: Vec<_> = (0..3 * words).map(|_| odd[random.below(odd.len())]).collect();
            let (heads, barriers) = any_heads_and_barriers(&mut random, words);
            let found = spans(logits.as_chunks().0, &heads, &barriers);
            assert!(all_spans(words, &heads, &barriers).contains(&found), "{logits:?}");
        }
    }
}
