//! Dependency trees, and how two words stand in one. The trainer's `trees.py` is this file's twin.

/// The room that each kind of label has among the features.
const LABELS: u16 = 64;
/// The last label's row stands for no relation.
pub(crate) const MAX_RELATIONS: usize = LABELS as usize - 1;

const DISTANCE_LIMITS: [usize; 10] = [0, 1, 2, 3, 4, 5, 7, 10, 15, 23];
pub(super) const DISTANCES: usize = 2 * DISTANCE_LIMITS.len() + 1;

/// Where each feature's rows start in a pair scorer's table. Row 0 stands for no feature.
pub(crate) mod feature {
    use super::{DISTANCES, LABELS};

    pub const DISTANCE: u16 = 1;
    pub const KINSHIP: u16 = DISTANCE + DISTANCES as u16;
    pub const EDGES: u16 = KINSHIP + 25;
    pub const RELATIONS: u16 = EDGES + 16;
    pub const ROLE: u16 = RELATIONS + 4 * LABELS;
    pub const END: u16 = ROLE + 4 * LABELS;
}

/// A bucket for the signed distance.
pub(super) fn distance(anchor: usize, word: usize) -> usize {
    let bucket = DISTANCE_LIMITS.partition_point(|&limit| limit < word.abs_diff(anchor));
    if word > anchor { DISTANCE_LIMITS.len() + bucket } else { DISTANCE_LIMITS.len() - bucket }
}

#[derive(Clone, Copy)]
struct Node {
    head: usize,
    relation: u16,
    depth: usize,
    /// The first and last words of its subtree.
    edges: [usize; 2],
}

/// The root is its own head.
pub(crate) struct Tree(Vec<Node>);

/// The path down to a word from below an ancestor.
#[derive(Clone, Copy, Default)]
struct Branch {
    length: u16,
    top: Option<usize>,
}

impl Tree {
    /// `heads` must be a tree. Every relation is `root` until it is [set](Self::set_relation).
    pub fn new(heads: &[u32]) -> Self {
        let node =
            |(word, &head)| Node { head: head as usize, relation: 0, depth: 0, edges: [word; 2] };
        let mut nodes: Vec<_> = heads.iter().enumerate().map(node).collect();
        for word in 0..nodes.len() {
            let mut above = word;
            while nodes[above].head != above {
                above = nodes[above].head;
                let [first, last] = nodes[above].edges;
                nodes[above].edges = [first.min(word), last.max(word)];
                nodes[word].depth += 1;
            }
        }
        Self(nodes)
    }

    pub fn head(&self, word: usize) -> usize {
        self.0[word].head
    }

    pub fn relation(&self, word: usize) -> usize {
        self.0[word].relation.into()
    }

    pub fn set_relation(&mut self, word: usize, relation: usize) {
        self.0[word].relation = relation as u16;
    }

    /// The first of the words that are nearest to the root.
    pub fn highest(&self, words: &[usize]) -> usize {
        words.iter().copied().min_by_key(|&word| self.0[word].depth).unwrap_or(0)
    }

    pub fn children(&self, head: usize) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(move |&word| self.head(word) == head && word != head)
    }

    /// The paths down to both words from below their lowest common ancestor.
    fn forks(&self, anchor: usize, word: usize) -> [Branch; 2] {
        let (mut ends, mut branches) = ([anchor, word], [Branch::default(); 2]);
        while ends[0] != ends[1] {
            let deeper = usize::from(self.0[ends[1]].depth > self.0[ends[0]].depth);
            branches[deeper] =
                Branch { length: branches[deeper].length + 1, top: Some(ends[deeper]) };
            ends[deeper] = self.head(ends[deeper]);
        }
        branches
    }

    /// Pruning keeps the predicate's ancestors, their children and the nearer grandchildren.
    pub fn may_be_argument(&self, predicate: usize, word: usize) -> bool {
        let [up, down] = self.forks(predicate, word).map(|branch| branch.length);
        word != predicate && (down <= 1 || (down == 2 && up <= 2))
    }

    /// The two features that need no relations.
    pub fn placement(&self, anchor: usize, word: usize) -> [u16; 8] {
        let [_, _, distance, _, kinship, ..] = self.features(anchor, word);
        [distance, kinship, 0, 0, 0, 0, 0, 0]
    }

    /// Seven features, from the steadiest along a sentence to the least, and room for one more.
    pub fn features(&self, anchor: usize, word: usize) -> [u16; 8] {
        let [up, down] = self.forks(anchor, word);
        let edges = [down.top.unwrap_or(word), self.head(word)].map(|top| self.0[top].edges);
        let bits =
            (0..).zip(edges.as_flattened()).map(|(bit, &edge)| u16::from(edge == word) << bit);
        let relation = |slot: u16, word: Option<usize>| {
            feature::RELATIONS + slot * LABELS + word.map_or(LABELS - 1, |at| self.0[at].relation)
        };
        [
            relation(1, Some(anchor)),
            relation(3, up.top),
            feature::DISTANCE + distance(anchor, word) as u16,
            relation(2, down.top),
            feature::KINSHIP + 5 * up.length.min(4) + down.length.min(4),
            feature::EDGES + bits.sum::<u16>(),
            relation(0, Some(word)),
            0,
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    /// The words from the root down to `word`.
    fn path(tree: &Tree, word: usize) -> Vec<usize> {
        let above = if tree.head(word) == word { Vec::new() } else { path(tree, tree.head(word)) };
        [above, vec![word]].concat()
    }

    /// Any shape of tree, crossing arcs included, with any relations.
    fn any_tree(random: &mut Random, words: usize) -> Tree {
        let mut order: Vec<_> = (0..words).collect();
        order.sort_by_cached_key(|_| random.bits());
        let mut heads = vec![order[0] as u32; words];
        for placed in 1..words {
            heads[order[placed]] = order[placed - 1 - random.below(placed.min(4))] as u32;
        }
        let mut tree = Tree::new(&heads);
        (0..words).for_each(|word| tree.set_relation(word, random.below(MAX_RELATIONS)));
        tree
    }

    #[test]
    fn distances_fall_into_signed_buckets() {
        let after = [0, 1, 5, 6, 7, 8, 10, 11, 15, 16, 23, 24, 99].map(|by| distance(99, 99 + by));
        assert_eq!(after, [10, 11, 15, 16, 16, 17, 17, 18, 18, 19, 19, 20, 20]);
        assert!((0..99).all(|by| distance(99, 99 - by) + distance(99, 99 + by) == DISTANCES - 1));
    }

    #[test]
    fn features_are_those_of_the_paths_from_the_root() {
        let mut random = Random(5);
        for words in (1..16).cycle().take(150) {
            let tree = any_tree(&mut random, words);
            let paths: Vec<_> = (0..words).map(|word| path(&tree, word)).collect();
            for (anchor, word) in (0..words * words).map(|pair| (pair / words, pair % words)) {
                let shared = paths[anchor].iter().filter(|it| paths[word].contains(it)).count();
                let (up, down) = (&paths[anchor][shared..], &paths[word][shared..]);
                let edges = |top: usize| {
                    let below: Vec<_> = (0..words).filter(|&it| paths[it].contains(&top)).collect();
                    usize::from(below[0] == word) + 2 * usize::from(below.last() == Some(&word))
                };
                let relation = |word: Option<&usize>| word.map_or(63, |&it| tree.relation(it));
                // The offsets are spelt out, because trained models depend on them.
                let expected = [
                    127 + relation(Some(&anchor)),
                    255 + relation(up.first()),
                    1 + distance(anchor, word),
                    191 + relation(down.first()),
                    22 + 5 * up.len().min(4) + down.len().min(4),
                    47 + edges(*down.first().unwrap_or(&word)) + 4 * edges(tree.head(word)),
                    63 + relation(Some(&word)),
                    0,
                ];
                assert_eq!(tree.features(anchor, word).map(usize::from), expected);
                let placement = [expected[2], expected[4], 0, 0, 0, 0, 0, 0];
                assert_eq!(tree.placement(anchor, word).map(usize::from), placement);
            }
        }
    }

    #[test]
    fn pruning_keeps_the_near_kin() {
        // A spine from the root 0 down to the predicate 3. From 0, 1 and 3 hang chains of three.
        let tree = Tree::new(&[0, 0, 1, 2, 0, 4, 5, 1, 7, 8, 3, 10, 11]);
        let kept: Vec<_> = (0..13).filter(|&word| tree.may_be_argument(3, word)).collect();
        assert_eq!(kept, [0, 1, 2, 4, 7, 8, 10, 11]);
        assert_eq!(Vec::from_iter(tree.children(0)), [1, 4]);
        assert_eq!(tree.highest(&[3, 5, 7, 12]), 5);
    }
}
