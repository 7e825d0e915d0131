//! PropBank's lexicon: which senses a word has, and which roles a sense has.

use crate::Result;
use crate::backend::{CORE_ROLES, MAX_ROLES, RoleRule};
use crate::model::file::{Keys, ModelFile, Ragged, Strings};
use crate::model::tensor::Tensor;
use crate::sieve::Sieve;
use crate::syntax::Parsed;

const CORE: [&str; CORE_ROLES] = ["ARG0", "ARG1", "ARG2", "ARG3", "ARG4", "ARG5", "ARGA"];
/// How many words after a predicate its particle may stand.
const PARTICLE_REACH: usize = 6;
/// The roleset that stands for any outside the lexicon.
pub(super) const UNKNOWN: u32 = 0;

#[derive(Clone)]
pub(crate) struct Rolesets {
    /// The role labels. The first is "no role".
    pub roles: Strings,
    pub names: Strings,
    glosses: Strings,
    /// Such as `ARG0 buyer`.
    definitions: Strings,
    /// Each roleset's definitions.
    defined: Ragged,
    /// Such as `give` and `give_up`.
    aliases: Keys,
    sieve: Sieve,
    /// Each alias's rolesets, and how often each was seen in running text.
    senses: Ragged,
    counts: Tensor<u32>,
    /// Prepositions and subordinators.
    cue_words: Keys,
    /// For each roleset, `cue word << CORE_ROLES | the core roles that it begins`.
    cues: Ragged,
}

/// A roleset that a predicate may have.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub roleset: u32,
    pub count: f32,
}

fn core_bit(role: &str) -> u32 {
    CORE.iter().position(|&core| core == role).map_or(0, |place| 1 << place)
}

/// The role that a `C-` or `R-` label continues or refers to.
fn base(label: &str) -> Option<&str> {
    label.strip_prefix("C-").or_else(|| label.strip_prefix("R-"))
}

impl Rolesets {
    pub fn load(file: &ModelFile) -> Result<Self> {
        let roles = file.strings("propbank.role_names")?;
        file.check_count("propbank.role_names", roles.len(), MAX_ROLES)?;
        let names = file.strings("propbank.roleset_names")?;
        file.check_count("propbank.roleset_names", names.len(), u32::MAX as usize)?;
        let glosses = file.strings("propbank.glosses")?;
        if glosses.len() != names.len() {
            return Err(file.error("propbank.glosses", "does not have one string for each roleset"));
        }
        let definitions = file.strings("propbank.definitions")?;
        let (aliases, cue_words) =
            (file.keys("propbank.aliases")?, file.keys("propbank.cue_words")?);
        let senses = file.lists("propbank.senses", aliases.len(), names.len())?;
        Ok(Self {
            defined: file.lists("propbank.defined", names.len(), definitions.len())?,
            counts: file.vector("propbank.sense_counts", senses.total())?,
            cues: file.lists("propbank.cues", names.len(), cue_words.len() << CORE_ROLES)?,
            sieve: Sieve::new(aliases.iter()),
            roles,
            names,
            glosses,
            definitions,
            aliases,
            senses,
            cue_words,
        })
    }

    /// The constraints on each role label.
    pub(super) fn rules(&self) -> Vec<RoleRule> {
        let number = |role| self.roles.iter().position(|it| it == role).unwrap_or(0) as u32;
        let rule = |label| match base(label) {
            None => RoleRule { takes: core_bit(label), ..RoleRule::default() },
            Some(role) if core_bit(role) == 0 => {
                RoleRule { follows: number(role), ..RoleRule::default() }
            }
            Some(role) => RoleRule { needs: core_bit(role), ..RoleRule::default() },
        };
        [RoleRule::default()].into_iter().chain(self.roles.iter().skip(1).map(rule)).collect()
    }

    /// The words after a predicate that make an alias with it, each with that alias.
    fn particles(&self, parsed: &Parsed, predicate: usize) -> impl Iterator<Item = (usize, u32)> {
        (predicate + 1..parsed.len()).take(PARTICLE_REACH).filter_map(move |word| {
            let alias = [parsed.lemma(predicate), "_", parsed.form(word)];
            Some((word, self.sieve.may_hold(&alias).then(|| self.aliases.find(&alias.concat()))??))
        })
    }

    /// The rolesets of a predicate's lemma, alone or with a particle. There is at least one.
    pub(super) fn choices(&self, parsed: &Parsed, predicate: usize) -> Vec<Choice> {
        let spellings = [parsed.lemma(predicate), parsed.form(predicate)];
        let mut aliases =
            Vec::from_iter(spellings.into_iter().find_map(|it| self.aliases.find(it)));
        for (_, alias) in self.particles(parsed, predicate) {
            if !aliases.contains(&alias) {
                aliases.push(alias);
            }
        }
        let mut choices = Vec::<Choice>::new();
        for alias in aliases {
            let counts = &self.counts[self.senses.range(alias as usize)];
            for (&roleset, &count) in self.senses.get(alias as usize).iter().zip(counts) {
                match choices.iter_mut().find(|choice| choice.roleset == roleset) {
                    Some(choice) => choice.count += count as f32,
                    None => choices.push(Choice { roleset, count: count as f32 }),
                }
            }
        }
        if choices.is_empty() {
            choices.push(Choice { roleset: UNKNOWN, count: 0.0 });
        }
        choices
    }

    /// The words that could be the particle of a predicate with this roleset.
    pub(super) fn particles_of(
        &self,
        roleset: u32,
        parsed: &Parsed,
        predicate: usize,
    ) -> impl Iterator<Item = usize> {
        self.particles(parsed, predicate)
            .filter(move |&(_, alias)| self.senses.get(alias as usize).contains(&roleset))
            .map(|(word, _)| word)
    }

    pub(super) fn gloss(&self, roleset: u32) -> &str {
        self.glosses.get(roleset as usize)
    }

    /// Each role of a roleset, with what it means.
    fn definitions(&self, roleset: u32) -> impl Iterator<Item = (&str, &str)> {
        let numbers = self.defined.get(roleset as usize).iter();
        numbers.filter_map(|&number| self.definitions.get(number as usize).split_once(' '))
    }

    pub(super) fn meaning(&self, roleset: u32, label: &str) -> &str {
        let role = base(label).unwrap_or(label);
        self.definitions(roleset).find(|it| it.0 == role).map_or("", |it| it.1)
    }

    pub(super) fn core_roles(&self, roleset: u32) -> u32 {
        self.definitions(roleset).fold(0, |bits, (role, _)| bits | core_bit(role))
    }

    /// For each word, the number of the preposition or subordinator that marks it.
    pub(super) fn cue_words(&self, parsed: &Parsed) -> Vec<Option<u32>> {
        let mut cues = vec![None; parsed.len()];
        for word in (0..parsed.len()).filter(|&it| matches!(parsed.relation(it), "case" | "mark")) {
            let cue = &mut cues[parsed.tree.head(word)];
            *cue = cue.or_else(|| self.cue_words.find(parsed.form(word)));
        }
        cues
    }

    /// The core roles that a roleset's examples begin with a cue word.
    pub(super) fn cued_roles(&self, roleset: u32, cue: u32) -> u8 {
        let entry = self.cues.get(roleset as usize).iter().find(|&&it| it >> CORE_ROLES == cue);
        entry.map_or(0, |entry| (entry % (1 << CORE_ROLES)) as u8)
    }
}

#[cfg(all(test, feature = "builtin-model"))]
mod tests {
    use super::*;
    use crate::ModelOptions;

    fn lexicon() -> Rolesets {
        Rolesets::load(&ModelFile::builtin(&ModelOptions::default()).unwrap()).unwrap()
    }

    /// The rolesets that compete for the first word.
    fn choices(sentence: &str) -> Vec<String> {
        let lexicon = lexicon();
        let choices = lexicon.choices(&Parsed::sample(sentence, 0), 0);
        choices.iter().map(|it| lexicon.names.get(it.roleset as usize).into()).collect()
    }

    #[test]
    fn a_particle_within_reach_adds_its_rolesets() {
        let has = |sentence, stem| choices(sentence).iter().any(|name| name.starts_with(stem));
        assert!(has("turned/turn 1 2 3 4 5 off", "turn_off.") && has("turn off", "turn.01"));
        assert!(!has("turned/turn 1 2 3 4 5 6 off", "turn_off."));
    }

    #[test]
    fn an_unknown_lemma_falls_back_on_the_form_and_then_on_nothing() {
        assert!(choices("buying/buyi").contains(&"buy.01".into()));
        assert_eq!(choices("blorked/blork it"), [""]);
    }

    #[test]
    fn each_kind_of_label_has_its_rule() {
        let lexicon = lexicon();
        let number = |label| lexicon.roles.iter().position(|it| it == label).unwrap();
        let rules =
            ["ARG1", "R-ARG0", "ARGM-TMP", "C-ARGM-TMP"].map(|it| lexicon.rules()[number(it)]);
        let expected = [[2, 0, 0], [0, 1, 0], [0, 0, 0], [0, 0, number("ARGM-TMP") as u32]];
        assert_eq!(rules.map(|rule| [rule.takes, rule.needs, rule.follows]), expected);
    }

    #[test]
    fn a_marker_cues_the_roles_that_the_examples_show() {
        let lexicon = lexicon();
        let buy = lexicon.names.iter().position(|name| name == "buy.01").unwrap() as u32;
        let sentence = "buy///0/root from///2/case Tom///0/obl rice///0/obj";
        let cues = lexicon.cue_words(&Parsed::sample(sentence, 0));
        assert_eq!(cues, [None, None, lexicon.cue_words.find("from"), None]);
        assert_eq!(lexicon.cued_roles(buy, cues[2].unwrap()), 0b100);
        assert_eq!(lexicon.core_roles(buy), 0b11111);
        assert_eq!(lexicon.meaning(buy, "R-ARG0"), "buyer");
    }
}
