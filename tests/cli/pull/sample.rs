//! A made-up pretrained encoder, a delta for it, and the export that the two amount to.
//! The encoder's numbers are small multiples of 1/64, so their sums are exact in any order.

use std::collections::{BTreeMap, HashMap};

use framelet::Precision;
use half::f16;
use ring::digest::{SHA256, digest};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::random::Random;
use super::tiny::{self, Tensor, Tensors};

pub const REVISION: &str = "0123456789abcdef0123456789abcdef01234567";
const WIDTH: usize = 32;
const RANK: usize = 3;

#[derive(Clone)]
pub struct Sample {
    pub encoder: Vec<u8>,
    pub export: Vec<u8>,
    pub delta: Tensors,
    pub metadata: HashMap<String, String>,
}

impl Sample {
    /// With the names and the floats of `bert-base-uncased`.
    pub fn new() -> Self {
        Self::with("bert.", ["gamma", "beta"], Dtype::F32)
    }

    pub fn with(prefix: &str, norm_names: [&'static str; 2], dtype: Dtype) -> Self {
        let heads = tiny_export();
        let pieces = heads["encoder.pieces.rows"].shape[0];
        let mut delta = heads;
        delta.retain(|name, it| !name.starts_with("encoder.") || it.dtype != Dtype::F32);
        delta.get_mut("encoder.shape").unwrap().bytes[0] = 2;
        let (export, theirs) = (delta.clone(), BTreeMap::new());
        let mut maker = Maker { random: Random(5), norm_names, theirs, delta, export };
        maker.embeddings(pieces);
        maker.layer(0, true);
        maker.layer(1, false);
        maker.pretrain("pooler.dense.bias", &[WIDTH]);
        maker.train("encoder.layers.0.up.bias", &[48]);
        maker.train("encoder.layers.1.down_norm.gain", &[WIDTH]);
        for (name, rows) in [("syntax.hidden.weight", 16), ("shapes.rows", 6)] {
            let values = maker.quantised(name, rows, WIDTH);
            maker.export.insert(name.into(), floats(&[rows, WIDTH], &values));
        }

        let theirs = maker.theirs.iter().map(|(name, (shape, values))| {
            let mut tensor = floats(shape, values);
            if dtype == Dtype::F16 {
                let bytes = values.iter().flat_map(|&it| f16::from_f32(it).to_le_bytes()).collect();
                tensor = Tensor { dtype, bytes, ..tensor };
            }
            (format!("{prefix}{name}"), tensor)
        });
        let encoder = save(&theirs.collect(), &HashMap::new());
        let mut metadata =
            HashMap::from(["name", "version", "license"].map(|key| (key.into(), "tiny".into())));
        let export = save(&maker.export, &metadata);
        let sha256 =
            digest(&SHA256, &encoder).as_ref().iter().map(|it| format!("{it:02x}")).collect();
        metadata.extend([
            ("encoder".into(), "maker/bert-tiny".into()),
            ("encoder_revision".into(), REVISION.into()),
            ("encoder_sha256".into(), sha256),
            ("encoder_bytes".into(), encoder.len().to_string()),
        ]);
        Self { encoder, export, delta: maker.delta, metadata }
    }

    pub fn delta_file(&self) -> Vec<u8> {
        save(&self.delta, &self.metadata)
    }
}

struct Maker {
    random: Random,
    norm_names: [&'static str; 2],
    theirs: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
    delta: Tensors,
    export: Tensors,
}

impl Maker {
    fn embeddings(&mut self, pieces: usize) {
        let words = self.pretrain("embeddings.word_embeddings.weight", &[pieces, WIDTH]);
        self.export.insert("encoder.pieces.rows".into(), floats(&[pieces, WIDTH], &words));
        let positions = self.pretrain("embeddings.position_embeddings.weight", &[300, WIDTH]);
        let types = self.pretrain("embeddings.token_type_embeddings.weight", &[2, WIDTH]);
        let sums: Vec<_> = (0..256 * WIDTH).map(|at| positions[at] + types[at % WIDTH]).collect();
        self.export.insert("encoder.positions.rows".into(), floats(&[256, WIDTH], &sums));
        self.norm("encoder.norm", "embeddings.LayerNorm");
    }

    fn layer(&mut self, number: usize, is_adapted: bool) {
        let (ours, theirs) =
            (format!("encoder.layers.{number}"), format!("encoder.layer.{number}"));
        self.norm(
            &format!("{ours}.attended_norm"),
            &format!("{theirs}.attention.output.LayerNorm"),
        );
        self.norm(&format!("{ours}.down_norm"), &format!("{theirs}.output.LayerNorm"));
        for (name, parts, rows, inputs) in [
            ("qkv", "attention.self.query attention.self.key attention.self.value", WIDTH, WIDTH),
            ("attended", "attention.output.dense", WIDTH, WIDTH),
            ("up", "intermediate.dense", 48, WIDTH),
            ("down", "output.dense", WIDTH, 48),
        ] {
            let (name, mut weight, mut bias) = (format!("{ours}.{name}"), Vec::new(), Vec::new());
            for part in parts.split(' ') {
                weight.extend(self.pretrain(&format!("{theirs}.{part}.weight"), &[rows, inputs]));
                bias.extend(self.pretrain(&format!("{theirs}.{part}.bias"), &[rows]));
            }
            let outputs = bias.len();
            if is_adapted {
                let down = self.quantised(&format!("{name}.adapter_in"), RANK, inputs);
                let up = self.noise(RANK * outputs);
                self.delta.insert(format!("{name}.adapter_out"), floats(&[RANK, outputs], &up));
                for (at, weight) in weight.iter_mut().enumerate() {
                    let term = |r| up[r * outputs + at / inputs] * down[r * inputs + at % inputs];
                    *weight += (0..RANK).map(term).sum::<f32>();
                }
            }
            self.export.insert(format!("{name}.weight"), floats(&[outputs, inputs], &weight));
            self.export.insert(format!("{name}.bias"), floats(&[outputs], &bias));
        }
    }

    fn norm(&mut self, ours: &str, theirs: &str) {
        for (our, their) in ["gain", "bias"].into_iter().zip(self.norm_names) {
            let values = self.pretrain(&format!("{theirs}.{their}"), &[WIDTH]);
            self.export.insert(format!("{ours}.{our}"), floats(&[WIDTH], &values));
        }
        self.export.insert(format!("{ours}.epsilon"), floats(&[1], &[1e-12]));
    }

    fn pretrain(&mut self, name: &str, shape: &[usize]) -> Vec<f32> {
        let values = self.noise(shape.iter().product());
        self.theirs.insert(name.into(), (shape.into(), values.clone()));
        values
    }

    fn train(&mut self, name: &str, shape: &[usize]) {
        let tensor = floats(shape, &self.noise(shape.iter().product()));
        self.delta.insert(name.into(), tensor.clone());
        self.export.insert(name.into(), tensor);
    }

    /// Puts an I8 matrix in the delta, and returns what it stands for.
    fn quantised(&mut self, name: &str, rows: usize, width: usize) -> Vec<f32> {
        let bytes: Vec<_> = (0..rows * width).map(|_| (self.random.bits() >> 56) as u8).collect();
        let scales: Vec<_> = (1..=rows).map(|row| row as f32 / 256.0).collect();
        let values =
            (0..bytes.len()).map(|at| f32::from(bytes[at] as i8) * scales[at / width]).collect();
        self.delta
            .insert(name.into(), Tensor { dtype: Dtype::I8, shape: vec![rows, width], bytes });
        self.delta.insert(format!("{name}.scales"), floats(&[rows], &scales));
        values
    }

    fn noise(&mut self, count: usize) -> Vec<f32> {
        (0..count).map(|_| (self.random.bits() >> 58) as f32 / 64.0 - 0.5).collect()
    }
}

/// The export of the engine's tiny model, unpacked as `docs/model-format.md` says.
fn tiny_export() -> Tensors {
    let packed = tiny::packed(&tiny::LEXICON, Precision::F16);
    let model = SafeTensors::deserialize(&packed).unwrap();
    let tensors = model.iter().filter_map(|(name, tensor)| {
        let (shape, bytes) = (tensor.shape().to_vec(), tensor.data().to_vec());
        let halves = bytes.as_chunks().0.iter().map(|&half| f16::from_le_bytes(half).to_f32());
        let halves: Vec<_> = halves.collect();
        match name.rsplit_once('.').unwrap() {
            (_, "padding" | "starts" | "slots") => None,
            (_, "rows") => Some((name.into(), floats(&shape, &halves))),
            (stem, "panels") => {
                let (n, k) = (model.tensor(&format!("{stem}.bias")).unwrap().shape()[0], shape[1]);
                let weight = |at: usize| halves[(at / k / 16 * k + at % k) * 16 + at / k % 16];
                let weights: Vec<_> = (0..n * k).map(weight).collect();
                Some((format!("{stem}.weight"), floats(&[n, k], &weights)))
            }
            _ => Some((name.into(), Tensor { dtype: tensor.dtype(), shape, bytes })),
        }
    });
    tensors.collect()
}

pub fn floats(shape: &[usize], values: &[f32]) -> Tensor {
    Tensor { dtype: Dtype::F32, shape: shape.into(), bytes: bytemuck::cast_slice(values).into() }
}

fn save(tensors: &Tensors, metadata: &HashMap<String, String>) -> Vec<u8> {
    let views = tensors
        .iter()
        .map(|(name, it)| (name, TensorView::new(it.dtype, it.shape.clone(), &it.bytes).unwrap()));
    safetensors::serialize(views, Some(metadata.clone())).unwrap()
}
