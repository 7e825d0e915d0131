//! From the reranker's numbers to a proposition.

use std::ops::Range;

use super::rolesets::{Rolesets, UNKNOWN};
use super::spans::{self, Bounds};
use crate::backend::{Candidate, K_BEST, Readings};
use crate::scores::{probability, runners_up, softmax};
use crate::syntax::Parsed;
use crate::{Argument, Proposition, Reading};

/// A proposition, with the number of each role in its best reading.
pub(crate) struct Labelled {
    pub proposition: Proposition,
    roles: Vec<usize>,
}

impl Labelled {
    /// Each argument's role and words.
    pub fn arguments(&self) -> impl Iterator<Item = (usize, &Range<usize>)> {
        let spans = self.proposition.reading.arguments.iter().map(|argument| &argument.span);
        self.roles.iter().copied().zip(spans)
    }
}

/// All that was found for one predicate.
pub(super) struct Evidence<'a> {
    pub parsed: &'a Parsed<'a>,
    pub predicate: usize,
    pub words: &'a [usize],
    pub senses: &'a [Candidate],
    pub bounds: &'a [Bounds],
    pub readings: Readings<'a>,
}

impl Evidence<'_> {
    pub fn label(&self, lexicon: &Rolesets, alternatives: usize) -> Labelled {
        let (scores, best) = (self.readings.scores.as_flattened(), self.readings.best[0] as usize);
        let shares = softmax(scores.iter().copied());
        let read = |place| self.reading(lexicon, place, &shares);
        let reading = read(best);
        let is_free = |word: &usize| reading.arguments.iter().all(|it| !it.span.contains(word));
        let roleset = self.senses[best / K_BEST].label;
        let particle = lexicon.particles_of(roleset, self.parsed, self.predicate).find(is_free);
        Labelled {
            roles: self.roles(best % K_BEST).map(|(_, role)| role).collect(),
            proposition: Proposition {
                predicate: self.predicate,
                predicate_words: [self.predicate].into_iter().chain(particle).collect(),
                alternatives: runners_up(scores, best, alternatives)
                    .into_iter()
                    .map(read)
                    .collect(),
                reading,
            },
        }
    }

    /// The places among `words` that have a role in one sequence, with that role.
    fn roles(&self, sequence: usize) -> impl Iterator<Item = (usize, usize)> {
        let labels = self.readings.labels.iter().map(move |labels| usize::from(labels[sequence]));
        labels.enumerate().filter(|&(_, role)| role != 0)
    }

    /// The reading at a place among the scores. `shares` has the probability of each place.
    fn reading(&self, lexicon: &Rolesets, place: usize, shares: &[f32]) -> Reading {
        let (sense, sequence) = (place / K_BEST, place % K_BEST);
        let roleset = self.senses[sense].label;
        let heads: Vec<_> = self.roles(sequence).map(|(at, _)| self.words[at]).collect();
        // A word that both the lexicon and the tree take for the particle belongs to no argument.
        let is_attached = |&word: &usize| {
            self.parsed.tree.head(word) == self.predicate
                && self.parsed.relation(word) == "compound:prt"
                && !heads.contains(&word)
        };
        let particle = lexicon.particles_of(roleset, self.parsed, self.predicate).find(is_attached);
        let barriers: Vec<_> = [self.predicate].into_iter().chain(particle).collect();
        let spans = spans::spans(self.bounds, &heads, &barriers);
        let argument = |((at, role), span): ((usize, usize), Range<usize>)| {
            let role = lexicon.roles.get(role);
            Argument {
                role: role.into(),
                description: lexicon.meaning(roleset, role).into(),
                head: self.words[at],
                bytes: self.parsed.bytes(&span),
                span,
                score: probability(self.readings.probabilities[at][sequence]),
            }
        };
        Reading {
            roleset: match roleset {
                UNKNOWN => format!("{}.01", self.parsed.lemma(self.predicate)),
                _ => lexicon.names.get(roleset as usize).into(),
            },
            description: lexicon.gloss(roleset).into(),
            in_lexicon: roleset != UNKNOWN,
            score: probability(shares[sense * K_BEST..][..K_BEST].iter().sum()),
            arguments: self.roles(sequence).zip(spans).map(argument).collect(),
        }
    }
}

#[cfg(all(test, feature = "builtin-model"))]
mod tests {
    use super::*;
    use crate::ModelOptions;
    use crate::model::file::ModelFile;

    /// The predicate's words and its argument's, if every word would rather be in the argument.
    fn turn_it_off(relation: &str) -> [Vec<usize>; 2] {
        let file = ModelFile::builtin(&ModelOptions::default()).unwrap();
        let lexicon = Rolesets::load(&file).unwrap();
        let label = lexicon.names.iter().position(|name| name == "turn_off.07").unwrap() as u32;
        let readings = Readings {
            labels: &[[1; K_BEST]],
            probabilities: &[[1.0; K_BEST]],
            scores: &[[0.0; K_BEST]],
            best: &[0],
        };
        let evidence = Evidence {
            parsed: &Parsed::sample(&format!("turn it off///0/{relation} now"), 0),
            predicate: 0,
            words: &[1],
            senses: &[Candidate { label, prior: 0.0 }],
            bounds: &[[0.0, 0.0, 1.0]; 4],
            readings,
        };
        let found = evidence.label(&lexicon, 0).proposition;
        [found.predicate_words, found.reading.arguments[0].span.clone().collect()]
    }

    #[test]
    fn no_argument_swallows_a_particle() {
        assert_eq!(turn_it_off("compound:prt"), [vec![0, 2], vec![1]]);
        assert_eq!(turn_it_off("case"), [vec![0], vec![1, 2, 3]]);
    }
}
