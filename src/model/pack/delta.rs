//! A delta: an export that leaves out what a pretrained BERT holds, and has low-rank adapters for
//! it. `docs/model-format.md` has the layout. Tensors are merged and packed one at a time, so the
//! encoder's floats are never all in memory.

use std::collections::BTreeSet;
use std::path::Path;

use safetensors::tensor::{Metadata, TensorView};
use safetensors::{Dtype, SafeTensors};

use super::pretrained::{Floats, Pretrained};
use super::{Packer, blame, field, numbers, opens, read, replace};
use crate::model::tensor::bytes_of;
use crate::{ErrorKind, Precision, Result};

/// The `model.safetensors` on the Hugging Face Hub that a delta was trained on.
pub struct Encoder {
    /// Such as `google-bert/bert-base-uncased`.
    pub repository: String,
    /// A commit of the repository.
    pub revision: String,
    /// The file's SHA-256, in lower-case hexadecimal.
    pub sha256: String,
    /// The file's size.
    pub bytes: u64,
}

/// A delta whose header has been checked.
pub struct Delta<'a> {
    /// The file that completes it.
    pub encoder: Encoder,
    origin: &'a Path,
    listing: Metadata,
    tensors: SafeTensors<'a>,
}

impl Encoder {
    /// These go into an address and a file's name, so each is held to its alphabet.
    fn read(listing: &Metadata) -> Result<Self, String> {
        let get = |key, what, is_sound: fn(&str) -> bool| match field(listing, key) {
            Some(value) if is_sound(value) => Ok(value.to_owned()),
            Some(value) => Err(format!("its `{key}` is {value:?}, not {what}")),
            None => Err(format!("it is not a delta: its metadata has no `{key}`")),
        };
        let is_repository = |name: &str| {
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
            !name.is_empty() && !name.contains("..") && name.chars().all(is_allowed)
        };
        let bytes = get("encoder_bytes", "a number", |it| it.parse::<u64>().is_ok());
        Ok(Self {
            repository: get("encoder", "a repository's name", is_repository)?,
            revision: get("encoder_revision", "a commit's hash", is_hash::<40>)?,
            sha256: get("encoder_sha256", "a SHA-256", is_hash::<64>)?.to_ascii_lowercase(),
            bytes: bytes?.parse().expect("it was checked"),
        })
    }
}

fn is_hash<const DIGITS: usize>(text: &str) -> bool {
    text.len() == DIGITS && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

impl<'a> Delta<'a> {
    /// `origin` is what errors call it.
    pub fn new(origin: &'a Path, bytes: &'a [u8]) -> Result<Self> {
        let delta = read(bytes).and_then(|(listing, tensors)| {
            Ok(Self { encoder: Encoder::read(&listing)?, origin, listing, tensors })
        });
        delta.map_err(|cause| refusal(origin, &cause))
    }

    /// Writes an int8 model as [`pack`](super::pack) does. The caller has verified `pretrained`.
    pub fn pack(&self, pretrained: &Path, output: &Path) -> Result<()> {
        let bytes = self.merge(pretrained).map_err(|cause| refusal(self.origin, &cause))?;
        let unfit = |cause: crate::Error| refusal(self.origin, &cause.to_string());
        replace(output, &bytes, |packed| opens(packed).map_err(unfit))
    }

    fn merge(&self, pretrained: &Path) -> Result<Vec<u8>, String> {
        let pretrained = Pretrained::open(pretrained, self.layers()?)?;
        let names: BTreeSet<_> =
            self.tensors.names().into_iter().chain(pretrained.names()).collect();
        let mut packer = Packer::new(&self.listing, Precision::Int8)?;
        for &name in &names {
            let (stem, suffix) = name.rsplit_once('.').unwrap_or((name, ""));
            let stored = self.tensors.tensor(name).ok();
            let added = match (suffix, stored) {
                ("adapter_in" | "adapter_out", _) if names.contains(&*format!("{stem}.weight")) => {
                    continue;
                }
                ("adapter_in" | "adapter_out", _) => Err("belongs to no linear".into()),
                ("scales", _) if self.is_int8(stem) => continue,
                (_, Some(tensor)) if !matches!(tensor.dtype(), Dtype::F32 | Dtype::I8) => {
                    packer.add(name, &tensor)
                }
                (_, stored) => {
                    let mut floats =
                        if stored.is_some() { self.floats(name) } else { pretrained.floats(name) }?;
                    if suffix == "weight" {
                        self.adapt(stem, &mut floats)?;
                    }
                    let view = TensorView::new(Dtype::F32, floats.shape, bytes_of(&floats.values));
                    packer.add(name, &view.expect("the values fill the shape"))
                }
            };
            added.map_err(|cause| blame(name, &cause))?;
        }
        Ok(packer.finish())
    }

    fn layers(&self) -> Result<u32, String> {
        match self.tensors.tensor("encoder.shape") {
            Ok(shape) if shape.dtype() == Dtype::U32 && shape.shape() == [2] => {
                Ok(numbers(&shape)[0])
            }
            _ => Err("it needs an `encoder.shape` of two U32".into()),
        }
    }

    fn is_int8(&self, name: &str) -> bool {
        self.tensors.tensor(name).is_ok_and(|tensor| tensor.dtype() == Dtype::I8)
    }

    /// A tensor that is stored as F32, or as I8 with a scale for each row.
    fn floats(&self, name: &str) -> Result<Floats, String> {
        let tensor = self.tensors.tensor(name).map_err(|_| blame(name, "is missing"))?;
        let scales = self.tensors.tensor(&format!("{name}.scales")).ok();
        let values = match (tensor.dtype(), tensor.shape(), scales) {
            (Dtype::F32, ..) => numbers(&tensor).into_owned(),
            (Dtype::I8, &[rows, width @ (1..)], Some(scales))
                if scales.dtype() == Dtype::F32 && scales.shape() == [rows] =>
            {
                let (values, scales) = (numbers::<i8>(&tensor), numbers::<f32>(&scales));
                let rows = values.chunks(width).zip(scales.iter());
                rows.flat_map(|(row, scale)| row.iter().map(move |&it| f32::from(it) * scale))
                    .collect()
            }
            _ => return Err(blame(name, "is neither F32, nor I8 rows with an F32 scale for each")),
        };
        Ok(Floats { shape: tensor.shape().to_vec(), values })
    }

    /// `weight += adapter_outᵀ · adapter_in`, if the linear has adapters.
    fn adapt(&self, linear: &str, weight: &mut Floats) -> Result<(), String> {
        let names = ["adapter_in", "adapter_out"].map(|suffix| format!("{linear}.{suffix}"));
        if names.iter().all(|name| self.listing.info(name).is_none()) {
            return Ok(());
        }
        let (down, up) = (self.floats(&names[0])?, self.floats(&names[1])?);
        let (outputs, inputs) = match (&weight.shape[..], &down.shape[..], &up.shape[..]) {
            (&[n @ (1..), k @ (1..)], &[rank, width], up) if width == k && up == [rank, n] => {
                (n, k)
            }
            (weight, down, up) => {
                let cause =
                    format!("is {weight:?}, which adapters of {down:?} and {up:?} do not fit");
                return Err(blame(linear, &cause));
            }
        };
        for (output, row) in weight.values.chunks_mut(inputs).enumerate() {
            for (down, up) in down.values.chunks(inputs).zip(up.values.chunks(outputs)) {
                let gain = up[output];
                row.iter_mut().zip(down).for_each(|(weight, down)| *weight += gain * down);
            }
        }
        Ok(())
    }
}

fn refusal(origin: &Path, cause: &str) -> crate::Error {
    ErrorKind::Model.error(format!("cannot merge {}: {cause}", origin.display()))
}
