//! The only writer of model files. `docs/model-format.md` has the layout, and that of its input.

#[cfg(feature = "cli")]
pub mod delta;
#[cfg(feature = "cli")]
mod pretrained;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytemuck::Pod;
use half::f16;
use safetensors::tensor::{Metadata, TensorInfo, TensorView};
use safetensors::{Dtype, SafeTensors};

use super::file::{self, Keys, Strings, is_whole_panels};
use super::header;
use super::tensor::{ALIGNMENT, Number, bytes_of};
use super::weights::{Cells, Linear, PANEL, Panels, Precision, Table};
use crate::{Error, ErrorKind, Model, ModelOptions, Result};

/// Turns the trainer's `export` into the model file `output`. The same input gives the same bytes.
///
/// The new file is opened as a [`Model`] before it takes its name. So a failure leaves `output` as
/// it was, and models that are open on an earlier `output` carry on undisturbed.
pub fn pack(export: &Path, output: &Path, precision: Precision) -> Result<()> {
    pack_checked(export, output, precision, opens)
}

fn opens(packed: &Path) -> Result<()> {
    Model::open(packed, &ModelOptions { verify: true, ..ModelOptions::default() }).map(drop)
}

pub(super) fn pack_checked(
    export: &Path,
    output: &Path,
    precision: Precision,
    check: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    let refusal =
        |cause| ErrorKind::Model.error(format!("cannot pack {}: {cause}", export.display()));
    let source = file::load(export, true)?;
    if output.exists()
        && (!output.is_file() || output.canonicalize().ok() == export.canonicalize().ok())
    {
        let message =
            format!("{} is the export, or is not a file: choose another output", output.display());
        return Err(ErrorKind::InvalidArgument.error(message));
    }
    let bytes = convert(&source, precision).map_err(refusal)?;
    replace(output, &bytes, |packed| check(packed).map_err(|cause| refusal(cause.to_string())))
}

/// Writes a file beside `output`, and renames it once it has passed `check`.
fn replace(output: &Path, bytes: &[u8], check: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let call = CALLS.fetch_add(1, Ordering::Relaxed);
    let partial = output.with_added_extension(format!("{}-{call}.partial", std::process::id()));
    let failure = |cause: io::Error| {
        ErrorKind::Io.error(format!("cannot write {}: {cause}", output.display()))
    };
    let outcome = File::create(&partial)
        .and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()))
        .map_err(failure)
        .and_then(|()| check(&partial))
        .and_then(|()| fs::rename(&partial, output).map_err(failure));
    // The first failure is the one to report.
    outcome.inspect_err(|_| drop(fs::remove_file(&partial)))
}

/// The bytes of the model file for an export.
pub(super) fn convert(export: &[u8], precision: Precision) -> Result<Vec<u8>, String> {
    let (listing, tensors) = read(export)?;
    if field(&listing, "encoder_sha256").is_some() {
        return Err("it is a delta, which `framelet pull` merges with its encoder".into());
    }
    let mut packer = Packer::new(&listing, precision)?;
    for (name, tensor) in tensors.iter().collect::<BTreeMap<_, _>>() {
        packer.add(name, &tensor).map_err(|cause| blame(name, &cause))?;
    }
    Ok(packer.finish())
}

fn read(export: &[u8]) -> Result<(Metadata, SafeTensors<'_>), String> {
    let unreadable = |cause| format!("it is not a whole safetensors file ({cause})");
    let (_, listing) = SafeTensors::read_metadata(export).map_err(unreadable)?;
    if field(&listing, "format") == Some("framelet") {
        return Err("it is a packed model already, not the trainer's export".into());
    }
    Ok((listing, SafeTensors::deserialize(export).map_err(unreadable)?))
}

fn field<'a>(listing: &'a Metadata, key: &str) -> Option<&'a str> {
    listing.metadata().as_ref()?.get(key).map(String::as_str)
}

fn blame(tensor: &str, cause: &str) -> String {
    format!("`{}` {cause}", tensor.escape_debug())
}

struct Packed {
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

/// Gathers the tensors of the new file. An error completes the sentence "The tensor ...".
struct Packer<'a> {
    about: Vec<(&'a str, &'a str)>,
    precision: Precision,
    tensors: BTreeMap<String, Packed>,
}

impl<'a> Packer<'a> {
    fn new(export: &'a Metadata, precision: Precision) -> Result<Self, String> {
        let about = ["name", "version", "license"].into_iter().map(|key| {
            let missing = || format!("it is not the trainer's export: its metadata has no `{key}`");
            Ok((key, field(export, key).ok_or_else(missing)?))
        });
        Ok(Self {
            about: about.collect::<Result<_, String>>()?,
            precision,
            tensors: BTreeMap::new(),
        })
    }

    /// Tensors come in the order of their names, which puts a bias before its weight.
    fn add(&mut self, name: &str, tensor: &TensorView<'_>) -> Result<(), String> {
        let (stem, suffix) = name.rsplit_once('.').unwrap_or((name, ""));
        match (suffix, tensor.dtype()) {
            ("weight", _) => self.add_linear(stem, tensor),
            ("rows", _) => self.add_table(stem, tensor),
            ("strings" | "keys", Dtype::U8) => self.add_strings(stem, suffix, tensor.data()),
            ("strings" | "keys", dtype) => Err(format!("holds {dtype}, not U8")),
            ("padding", _) => Err("has a suffix that model files keep for themselves".into()),
            (_, Dtype::F32) => self.put(name.into(), tensor.shape(), &floats(tensor, f32::MAX)?),
            (_, Dtype::U32) => self.put(name.into(), tensor.shape(), &numbers::<u32>(tensor)),
            (_, dtype) => Err(format!("holds {dtype}, not F32 or U32")),
        }
    }

    /// The bias has been copied as any other array is.
    fn add_linear(&mut self, stem: &str, tensor: &TensorView<'_>) -> Result<(), String> {
        let (weights, [outputs, inputs]) = matrix(tensor, self.precision)?;
        let bias = self.tensors.get(&format!("{stem}.bias"));
        if outputs == 0
            || !bias.is_some_and(|bias| bias.dtype == Dtype::F32 && bias.shape == [outputs])
        {
            return Err("needs one output or more, and an F32 `bias` with a value for each".into());
        }
        let (name, panels) = (format!("{stem}.panels"), outputs.div_ceil(PANEL));
        match Linear::pack(&weights, &vec![0.0; outputs], self.precision).panels {
            Panels::Int8 { values, scales, sums } => {
                self.put(name, &[panels, inputs / 4, PANEL, 4], &values)?;
                self.put_vector(stem, "scales", &scales)?;
                self.put_vector(stem, "sums", &sums)
            }
            Panels::F16(values) => self.put(name, &[panels, inputs, PANEL], &values),
        }
    }

    fn add_table(&mut self, stem: &str, tensor: &TensorView<'_>) -> Result<(), String> {
        let (values, shape) = matrix(tensor, self.precision)?;
        match Table::pack(&values, shape[1], self.precision).cells {
            Cells::Int8 { values, scales } => {
                self.put(format!("{stem}.rows"), &shape, &values)?;
                self.put_vector(stem, "scales", &scales)
            }
            Cells::F16(values) => self.put(format!("{stem}.rows"), &shape, &values),
        }
    }

    fn add_strings(&mut self, stem: &str, suffix: &str, text: &[u8]) -> Result<(), String> {
        let strings = Strings::split(text)?;
        if suffix == "keys" {
            self.put_vector(stem, "slots", &Keys::index(&strings)?)?;
        }
        self.put_vector(stem, "starts", strings.starts())?;
        self.put_vector(stem, suffix, text)
    }

    fn put_vector<T: Number>(
        &mut self,
        stem: &str,
        suffix: &str,
        values: &[T],
    ) -> Result<(), String> {
        self.put(format!("{stem}.{suffix}"), &[values.len()], values)
    }

    fn put<T: Number>(
        &mut self,
        name: String,
        shape: &[usize],
        values: &[T],
    ) -> Result<(), String> {
        if self.tensors.contains_key(&name) {
            return Err(format!("and another tensor both give `{}`", name.escape_debug()));
        }
        let (shape, bytes) = (shape.to_vec(), bytes_of(values).to_vec());
        self.tensors.insert(name, Packed { dtype: T::DTYPE, shape, bytes });
        Ok(())
    }

    fn finish(self) -> Vec<u8> {
        // Matrices and tables go last, so that what opening reads lies on few pages.
        let mut tensors = Vec::from_iter(self.tensors);
        tensors.sort_by_key(|(_, tensor)| matches!(tensor.dtype, Dtype::I8 | Dtype::F16));
        let (mut data, mut listing) = (Vec::new(), Vec::new());
        for (name, tensor) in tensors {
            // Safetensors allows no holes, so the zeros up to the next boundary are a tensor too.
            let gap = tensor.bytes.len().next_multiple_of(ALIGNMENT) - tensor.bytes.len();
            let zeros = Packed { dtype: Dtype::U8, shape: vec![gap], bytes: vec![0; gap] };
            let padding = (gap > 0).then(|| (format!("{name}.padding"), zeros));
            for (name, Packed { dtype, shape, bytes }) in
                [(name, tensor)].into_iter().chain(padding)
            {
                let data_offsets = (data.len(), data.len() + bytes.len());
                listing.push((name, TensorInfo { dtype, shape, data_offsets }));
                data.extend(bytes);
            }
        }
        let (checksum, precision) = (header::checksum(&data), self.precision.to_string());
        let mut metadata = vec![("data_checksum", checksum.as_str()), ("precision", &precision)];
        metadata.extend(self.about);
        data.splice(..0, header::seal(&metadata, &listing));
        data
    }
}

/// The values and the shape of a matrix or a table.
fn matrix<'a>(
    tensor: &TensorView<'a>,
    precision: Precision,
) -> Result<(Cow<'a, [f32]>, [usize; 2]), String> {
    let limit = if precision == Precision::F16 { f16::MAX.to_f32() } else { f32::MAX };
    match (tensor.dtype(), tensor.shape()) {
        (Dtype::F32, &[rows, width]) if is_whole_panels(width) => {
            Ok((floats(tensor, limit)?, [rows, width]))
        }
        (dtype, shape) => {
            Err(format!("is {dtype} of shape {shape:?}, not F32 rows that are 16n wide"))
        }
    }
}

/// The values of an F32 tensor, none of which may be NaN or lie beyond `±limit`.
fn floats<'a>(tensor: &TensorView<'a>, limit: f32) -> Result<Cow<'a, [f32]>, String> {
    let values = numbers::<f32>(tensor);
    match values.iter().position(|value| !(-limit..=limit).contains(value)) {
        Some(at) => Err(format!(
            "holds {} at index {at}, which cannot be stored as a finite number",
            values[at]
        )),
        None => Ok(values),
    }
}

/// A tensor's values: in place, unless the export has not aligned them.
fn numbers<'a, T: Pod>(tensor: &TensorView<'a>) -> Cow<'a, [T]> {
    let copy = |_| tensor.data().chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect();
    bytemuck::try_cast_slice(tensor.data()).map_or_else(copy, Cow::Borrowed)
}

/// Reads `int8` or `f16`.
impl FromStr for Precision {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = [Self::Int8, Self::F16].into_iter().find(|known| known.to_string() == name);
        let message = || format!("unknown precision {name:?}: choose from int8, f16");
        known.ok_or_else(|| ErrorKind::InvalidArgument.error(message()))
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Int8 => "int8",
            Self::F16 => "f16",
        })
    }
}
