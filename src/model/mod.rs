//! The model file, and the handle that shares it.

pub(crate) mod file;
mod header;
mod lists;
pub(crate) mod loader;
mod made_up;
pub(crate) mod pack;
pub(crate) mod tensor;
#[cfg(test)]
mod tests;
pub(crate) mod weights;

pub use pack::pack;
pub use weights::Precision;

use std::fmt;
use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;

use self::file::ModelFile;
use self::tensor::Tensor;
use crate::encoder::Shape;
use crate::engine::Engine;
use crate::lexicon::Lexicon;
use crate::syntax::UPOS;
use crate::{Device, Kernels, ModelOptions, Result};

/// An open model. It is immutable, and a clone is another handle on the same one.
#[derive(Clone)]
pub struct Model(Arc<Shared>);

struct Shared {
    info: ModelInfo,
    lexicon: Lexicon,
    engine: Engine,
    bytes: Tensor<u8>,
}

/// What a model is, and where it runs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelInfo {
    /// Its name, such as `small`.
    pub name: String,
    /// The version of its weights.
    pub version: String,
    /// The licence of its weights, with the credit that it asks for.
    pub license: String,
    /// The version of the file's format.
    pub format: u32,
    /// The file's size.
    pub bytes: usize,
    /// `int8` or `f16`.
    pub precision: String,
    /// The encoder's depth.
    pub layers: usize,
    /// The encoder's width.
    pub width: usize,
    /// The most word pieces that the encoder sees at once.
    pub window: usize,
    /// The device in use: never [`Device::Auto`].
    pub device: Device,
    /// The instruction set in use, on the CPU: never [`Kernels::Auto`].
    pub kernels: Option<Kernels>,
}

/// An inventory of labels that a model can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LabelSet {
    /// Universal parts of speech.
    Upos,
    /// Dependency relations.
    Deprels,
    /// PropBank argument labels.
    Roles,
    /// PropBank rolesets.
    Rolesets,
    /// FrameNet frames.
    Frames,
    /// FrameNet lexical units.
    LexicalUnits,
}

impl Model {
    /// Opens the model that is built into the library. Without the `builtin-model` feature there
    /// is none, and this fails.
    pub fn builtin(options: &ModelOptions) -> Result<Self> {
        Self::new(&ModelFile::builtin(options)?, options)
    }

    /// Opens a file that `framelet pack` wrote.
    ///
    /// The file is mapped, so nothing may write into it while the model or one of its sessions
    /// lives. Rename a new file over it instead, or set [`ModelOptions::in_memory`].
    pub fn open(path: impl AsRef<Path>, options: &ModelOptions) -> Result<Self> {
        Self::new(&ModelFile::open(path.as_ref(), options)?, options)
    }

    fn new(file: &ModelFile, options: &ModelOptions) -> Result<Self> {
        Self::load(file, None, options)
    }

    /// The same vocabulary and labels around another encoder, for a benchmark.
    pub(crate) fn with_random_weights(&self, shape: Shape, options: &ModelOptions) -> Result<Self> {
        let file = ModelFile::new(self.info().name.clone(), self.0.bytes.clone(), options)?;
        Self::load(&file, Some(shape), options)
    }

    fn load(file: &ModelFile, random: Option<Shape>, options: &ModelOptions) -> Result<Self> {
        let mut lexicon = Lexicon::load(file)?;
        lexicon.shape = random.unwrap_or(lexicon.shape);
        let engine = Engine::load(file, &lexicon, options, random.is_some())?;
        let (metadata, shape) = (file.metadata().clone(), lexicon.shape);
        let info = ModelInfo {
            name: metadata.name,
            version: metadata.version,
            license: metadata.license,
            format: metadata.format,
            bytes: metadata.bytes,
            precision: metadata.precision.to_string(),
            layers: shape.layers,
            width: shape.width,
            window: shape.window,
            device: engine.device(),
            kernels: engine.kernels(),
        };
        Ok(Self(Arc::new(Shared { info, lexicon, engine, bytes: file.bytes() })))
    }

    /// What this model is, and where it runs.
    pub fn info(&self) -> &ModelInfo {
        &self.0.info
    }

    /// Every label of one kind.
    pub fn labels(&self, set: LabelSet) -> Vec<&str> {
        let Lexicon { relations, rolesets, frames, .. } = self.lexicon();
        match set {
            LabelSet::Upos => UPOS.to_vec(),
            LabelSet::Deprels => relations.iter().collect(),
            // The first role is "no role", and the first roleset is any that the lexicon lacks.
            LabelSet::Roles => rolesets.roles.iter().skip(1).collect(),
            LabelSet::Rolesets => rolesets.names.iter().skip(1).collect(),
            LabelSet::Frames => frames.names.iter().collect(),
            LabelSet::LexicalUnits => frames.units.iter().collect(),
        }
    }

    pub(crate) fn lexicon(&self) -> &Lexicon {
        &self.0.lexicon
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.0.engine
    }

    /// Reads a byte of every page, so that no later call waits for the disk.
    pub(crate) fn touch(&self) {
        black_box(self.0.bytes.iter().step_by(4096).fold(0, |all, byte| all | byte));
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(self.info()).finish()
    }
}
