//! FrameNet's lexicon: which words spell a unit, which frames it evokes, and their elements.

use crate::backend::{Candidate, ElementRows};
use crate::lexicon::SMOOTHING;
use crate::model::file::{Keys, ModelFile, Ragged, Strings};
use crate::model::tensor::Tensor;
use crate::sieve::Sieve;
use crate::{Coreness, Result};

const GRADES: [Coreness; 4] =
    [Coreness::Core, Coreness::CoreUnexpressed, Coreness::Peripheral, Coreness::ExtraThematic];

#[derive(Clone)]
pub(crate) struct Frames {
    pub names: Keys,
    /// Such as `turn off.v`.
    pub units: Keys,
    /// Each unit's frames, and how often each was seen in running text.
    evoked: Ragged,
    counts: Tensor<u32>,
    /// Folded words joined by spaces. Every prefix of a pattern is one too.
    patterns: Keys,
    sieve: Sieve,
    /// The units that each pattern spells.
    spelt: Ragged,
    element_names: Strings,
    /// For each frame, `name * 4 + grade`. An item's place is its row in the table of elements.
    elements: Ragged,
}

impl Frames {
    pub fn load(file: &ModelFile) -> Result<Self> {
        let names = file.keys("framenet.frame_names")?;
        file.check_count("framenet.frame_names", names.len(), u32::MAX as usize)?;
        let (units, patterns) =
            (file.keys("framenet.unit_names")?, file.keys("framenet.patterns")?);
        let evoked = file.lists("framenet.evoked", units.len(), names.len())?;
        let element_names = file.strings("framenet.element_names")?;
        let graded = element_names.len() * GRADES.len();
        Ok(Self {
            counts: file.vector("framenet.frame_counts", evoked.total())?,
            spelt: file.lists("framenet.spelt", patterns.len(), units.len())?,
            elements: file.lists("framenet.frame_elements", names.len(), graded)?,
            sieve: Sieve::new(patterns.iter()),
            names,
            units,
            evoked,
            patterns,
            element_names,
        })
    }

    /// The units that some words spell, or `None` if no pattern even starts with them.
    pub(super) fn spelt(&self, words: &str) -> Option<&[u32]> {
        let pattern = self.sieve.may_hold(&[words]).then(|| self.patterns.find(words))??;
        Some(self.spelt.get(pattern as usize))
    }

    /// Whether other words may stand before a unit's last: a verb's or an idiom's.
    pub(super) fn may_split(&self, unit: u32) -> bool {
        matches!(self.units.get(unit as usize).rsplit_once('.'), Some((_, "v" | "idio")))
    }

    pub(super) fn evokes(&self, unit: u32, frame: u32) -> bool {
        self.evoked.get(unit as usize).contains(&frame)
    }

    /// A unit's frames with their priors, or else all frames.
    pub(super) fn candidates(&self, unit: Option<u32>) -> Vec<Candidate> {
        match unit.map(|unit| unit as usize).filter(|&unit| !self.evoked.get(unit).is_empty()) {
            Some(unit) => (self.evoked.get(unit).iter().zip(&self.counts[self.evoked.range(unit)]))
                .map(|(&label, &count)| Candidate { label, prior: (count as f32 + SMOOTHING).ln() })
                .collect(),
            None => {
                (0..self.names.len() as u32).map(|label| Candidate { label, prior: 0.0 }).collect()
            }
        }
    }

    pub(super) fn element_count(&self) -> usize {
        self.elements.total()
    }

    pub(super) fn element_rows(&self, frame: u32) -> ElementRows {
        let rows = self.elements.range(frame as usize);
        ElementRows { first: rows.start as u32, count: rows.len() as u32 }
    }

    /// The name and grade of one of a frame's elements.
    pub(super) fn element(&self, frame: u32, element: usize) -> (&str, Coreness) {
        let item = self.elements.get(frame as usize)[element] as usize;
        (self.element_names.get(item / GRADES.len()), GRADES[item % GRADES.len()])
    }
}
