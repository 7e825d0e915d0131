//! A BERT checkpoint as Hugging Face saves it, read under the names of an export.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use half::f16;
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

/// The positions that the trainer uses.
const WINDOW: usize = 256;
/// The same in every layer norm.
const EPSILON: f32 = 1e-12;

/// Each of our modules in a layer, and theirs that it joins.
const LINEARS: [(&str, &[&str]); 4] = [
    ("qkv", &["attention.self.query", "attention.self.key", "attention.self.value"]),
    ("attended", &["attention.output.dense"]),
    ("up", &["intermediate.dense"]),
    ("down", &["output.dense"]),
];
const NORMS: [(&str, &str); 2] =
    [("attended_norm", "attention.output.LayerNorm"), ("down_norm", "output.LayerNorm")];

pub(super) struct Floats {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

/// How one of our tensors is made.
enum Recipe {
    /// The rows of these tensors of theirs, in turn.
    Join(Vec<String>),
    Positions,
    Epsilon,
}

pub(super) struct Pretrained {
    file: File,
    data_start: u64,
    /// By their names as `BertModel` has them today.
    tensors: BTreeMap<String, TensorInfo>,
    recipes: BTreeMap<String, Recipe>,
}

impl Pretrained {
    /// Opens the checkpoint's embeddings and its first `layers`.
    pub fn open(path: &Path, layers: u32) -> Result<Self, String> {
        let mut file = File::open(path).map_err(unreadable)?;
        let (data_start, listing) = read_header(&mut file).map_err(unreadable)?;
        let tensors = listing.tensors().into_iter().map(|(name, info)| {
            let name = name.strip_prefix("bert.").unwrap_or(&name);
            (name.replace(".gamma", ".weight").replace(".beta", ".bias"), info.clone())
        });
        let mut this =
            Self { file, data_start, tensors: tensors.collect(), recipes: BTreeMap::new() };

        let pieces = Recipe::Join(vec!["embeddings.word_embeddings.weight".into()]);
        this.recipes.insert("encoder.pieces.rows".into(), pieces);
        this.recipes.insert("encoder.positions.rows".into(), Recipe::Positions);
        this.add_norm("encoder.norm", "embeddings.LayerNorm");
        for layer in 0..layers {
            let (ours, theirs) =
                (format!("encoder.layers.{layer}"), format!("encoder.layer.{layer}"));
            this.info(&format!("{theirs}.output.dense.weight"))?;
            for (linear, parts) in LINEARS {
                for kind in ["weight", "bias"] {
                    let parts =
                        parts.iter().map(|part| format!("{theirs}.{part}.{kind}")).collect();
                    this.recipes.insert(format!("{ours}.{linear}.{kind}"), Recipe::Join(parts));
                }
            }
            for (norm, part) in NORMS {
                this.add_norm(&format!("{ours}.{norm}"), &format!("{theirs}.{part}"));
            }
        }
        Ok(this)
    }

    fn add_norm(&mut self, ours: &str, theirs: &str) {
        self.recipes.extend([
            (format!("{ours}.gain"), Recipe::Join(vec![format!("{theirs}.weight")])),
            (format!("{ours}.bias"), Recipe::Join(vec![format!("{theirs}.bias")])),
            (format!("{ours}.epsilon"), Recipe::Epsilon),
        ]);
    }

    /// The tensors of an export that it can give.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.recipes.keys().map(String::as_str)
    }

    /// One of [`Self::names`].
    pub fn floats(&self, name: &str) -> Result<Floats, String> {
        match &self.recipes[name] {
            Recipe::Join(parts) => {
                let mut joined = self.read(&parts[0])?;
                for part in &parts[1..] {
                    let Floats { shape, values } = self.read_beside(part, &joined)?;
                    joined.shape[0] += shape[0];
                    joined.values.extend(values);
                }
                Ok(joined)
            }
            Recipe::Positions => {
                let mut table = self.read("embeddings.position_embeddings.weight")?;
                let types = self.read_beside("embeddings.token_type_embeddings.weight", &table)?;
                table.shape[0] = table.shape[0].min(WINDOW);
                table.values.truncate(table.shape.iter().product());
                let first = &types.values[..types.values.len() / types.shape[0]];
                table.values.iter_mut().zip(first.iter().cycle()).for_each(|(sum, it)| *sum += it);
                Ok(table)
            }
            Recipe::Epsilon => Ok(Floats { shape: vec![1], values: vec![EPSILON] }),
        }
    }

    fn info(&self, name: &str) -> Result<&TensorInfo, String> {
        self.tensors.get(name).ok_or_else(|| format!("its encoder has no `{name}`"))
    }

    /// A tensor whose rows are as wide as those of `other`.
    fn read_beside(&self, name: &str, other: &Floats) -> Result<Floats, String> {
        let floats = Some(self.read(name)?).filter(|it| it.shape[1..] == other.shape[1..]);
        floats.ok_or_else(|| format!("its encoder's `{name}` is not as wide as its fellows"))
    }

    /// A tensor of one row or more.
    fn read(&self, name: &str) -> Result<Floats, String> {
        let TensorInfo { dtype, shape, data_offsets: (start, _) } = self.info(name)?;
        let fill = |bytes: &mut [u8]| {
            let mut file = &self.file;
            let sought = file.seek(SeekFrom::Start(self.data_start + *start as u64));
            sought.and_then(|_| file.read_exact(bytes)).map_err(unreadable)
        };
        let count = shape.iter().product();
        let values = match (dtype, shape.first()) {
            (Dtype::F32, Some(1..)) => {
                let mut values = vec![0.0; count];
                fill(bytemuck::cast_slice_mut(&mut values))?;
                values
            }
            (Dtype::F16, Some(1..)) => {
                let mut bits = vec![0; count];
                fill(bytemuck::cast_slice_mut(&mut bits))?;
                bits.into_iter().map(|bits| f16::from_bits(bits).to_f32()).collect()
            }
            _ => {
                return Err(format!(
                    "its encoder's `{name}` is {dtype} of shape {shape:?}, not F32 or F16 rows"
                ));
            }
        };
        Ok(Floats { shape: shape.clone(), values })
    }
}

/// Where the data starts, and what it holds.
fn read_header(file: &mut File) -> io::Result<(u64, Metadata)> {
    let mut length = [0; 8];
    file.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let listing: Metadata = serde_json::from_reader(io::BufReader::new((&*file).take(length)))?;
    let start = length.saturating_add(8);
    if start.saturating_add(listing.data_len() as u64) != file.metadata()?.len() {
        return Err(io::Error::other("it is not a whole safetensors file"));
    }
    Ok((start, listing))
}

fn unreadable(cause: io::Error) -> String {
    format!("cannot read its encoder: {cause}")
}
