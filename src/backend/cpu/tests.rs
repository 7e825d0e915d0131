//! Every instruction set that this processor has, against the reference and against itself.

use super::lookahead::Span;
use super::matrix::{Layout, View};
use super::quantise::Scale;
use super::team::Part;
use super::*;
use crate::backend::cases::{self, CASES};
use crate::backend::reference;
use crate::model::weights::Precision;
use crate::random::Random;
use crate::{ErrorKind, Kernels, Model, ModelOptions, Session};

fn instruction_sets() -> impl Iterator<Item = Isa> {
    let skip = |error: &_| eprintln!("skipped: {error}");
    Isa::ALL.into_iter().filter_map(move |kernels| Isa::new(kernels).inspect_err(skip).ok())
}

fn bits(values: &[f32]) -> Vec<u32> {
    values.iter().map(|value| value.to_bits()).collect()
}

#[test]
fn f16_weights_match_the_reference() {
    for isa in instruction_sets() {
        eprintln!("checking {}", isa.kernels());
        cases::check(&HostStore, &mut Cpu::new(isa, None), Precision::F16, 2e-5);
    }
}

/// The reference does not quantise activations, which is all of this error.
#[test]
fn int8_weights_match_the_reference() {
    for isa in instruction_sets() {
        eprintln!("checking {}", isa.kernels());
        cases::check(&HostStore, &mut Cpu::new(isa, None), Precision::Int8, 2e-2);
    }
}

#[test]
fn threads_change_no_bit() {
    let pools = [2, 5].map(|threads| Arc::new(Pool::new(threads).unwrap()));
    for isa in instruction_sets() {
        let mut alone = Cpu::new(isa, None);
        let mut teams = pools.clone().map(|pool| Cpu::new(isa, Some(pool)));
        for case in CASES {
            let run = |cpu: &mut Cpu| bits(&case.run(&HostStore, cpu, Precision::Int8).unwrap());
            let expected = run(&mut alone);
            assert!(teams.iter_mut().all(|team| run(team) == expected), "{case:?} on {isa:?}");
        }
    }
}

/// One layer of an encoder, on sentences of these pieces.
fn layer(cpu: &mut Cpu, precision: Precision, sentences: &[Vec<u32>]) -> Result<Vec<f32>> {
    let mut random = Random(1);
    let table = Table::pack(&random.floats(70 * 64, 1.0), 64, precision);
    let [gain, bias] = [(); 2].map(|()| random.floats(64, 1.0).into());
    let norm = Norm { gain, bias, epsilon: 1e-12 };
    let [qkv, output, up, down] = [(64, 192), (64, 64), (64, 112), (112, 64)]
        .map(|(k, n)| Linear::pack(&random.floats(k * n, 0.3), &random.floats(n, 1.0), precision));
    let mut pieces = Lists::default();
    sentences.iter().for_each(|sentence| pieces.push(sentence.iter().copied()));

    cpu.reset()?;
    let mut x = cpu.embed(&pieces.items, &pieces.offsets, &table, &table, &norm)?;
    let qkv = cpu.linear(&x, &qkv, Activation::Identity)?;
    let context = cpu.attention(qkv, 2, &pieces.offsets)?;
    cpu.add_norm(&mut x, context, &output, &norm)?;
    let hidden = cpu.linear(&x, &up, Activation::Gelu)?;
    cpu.add_norm(&mut x, hidden, &down, &norm)?;
    let download = cpu.download(&x)?;
    Ok(cpu.values(&download).to_vec())
}

#[test]
fn a_batch_changes_no_bit() {
    let mut random = Random(2);
    let sentences = [1, 7, 33, 2, 70, 16, 25]
        .map(|length| (0..length).map(|_| random.below(70) as u32).collect::<Vec<_>>());
    for isa in instruction_sets() {
        for precision in [Precision::Int8, Precision::F16] {
            let cpu = &mut Cpu::new(isa, None);
            let alone = sentences.chunks(1).flat_map(|one| layer(cpu, precision, one).unwrap());
            let alone = bits(&alone.collect::<Vec<_>>());
            assert!(alone == bits(&layer(cpu, precision, &sentences).unwrap()), "{isa:?}");
        }
    }
}

/// A pair takes over the sums that it shares with the one before. Here any number are shared.
#[test]
fn the_pair_before_changes_no_bit() {
    let mut random = Random(3);
    let table = Table::pack(&random.floats(5 * 32, 1.0), 32, Precision::Int8);
    let output = Linear::pack(&random.floats(32 * 3, 1.0), &[0.0; 3], Precision::Int8);
    let norm = Norm { gain: vec![1.0; 32].into(), bias: vec![0.0; 32].into(), epsilon: 1e-12 };
    let mut pair = Pair { anchor: 0, word: 0, features: [1; Pair::FEATURES] };
    let change = |_| {
        match pair.features.get_mut(random.below(Pair::FEATURES + 1)) {
            Some(feature) => *feature = random.below(5) as u16,
            None => pair.anchor ^= 1,
        }
        Pair { word: random.below(2) as u32, ..pair }
    };
    let pairs: Vec<_> = (0..300).map(change).collect();
    for isa in instruction_sets() {
        let cpu = &mut Cpu::new(isa, None);
        let x = cpu.embed(&[3, 4], &[0, 2], &table, &table, &norm).unwrap();
        let mut score = |pairs: &[Pair]| {
            let scores = cpu.score_pairs(&x, &x, &table, pairs, &output).unwrap();
            let download = cpu.download(&scores).unwrap();
            bits(cpu.values(&download))
        };
        let alone: Vec<_> = pairs.chunks(1).flat_map(&mut score).collect();
        assert!(alone == score(&pairs), "{isa:?}");
    }
}

/// With weights of ±1 and rows of few distinct values, a saturated sum would be far off.
#[test]
fn extreme_rows_neither_saturate_nor_overflow() {
    const INPUTS: usize = 4096;
    let patterns = [[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [0.0, 1.0], [0.0, 0.0], [-1.0, 0.0]];
    let weights: Vec<f32> = patterns.iter().flat_map(|two| two.repeat(INPUTS / 2)).collect();
    let weights = Linear::pack(&weights, &[0.0; 6], Precision::Int8);
    let layout = Layout::of_width(INPUTS);
    for (isa, x) in instruction_sets().flat_map(|isa| patterns.map(|x| (isa, x))) {
        let (mut row, mut y) = (vec![[0.0; LANES]; layout.stride()], [[0.0; LANES]]);
        row.as_flattened_mut()[..INPUTS].copy_from_slice(&x.repeat(INPUTS / 2));
        with_simd!(isa, |s| {
            layout.quantise(s, &mut row);
            let x = View { vectors: &row, layout };
            tiling::linear(
                s,
                x,
                &weights,
                Activation::Identity,
                Part::new(&mut y, 1, 1),
                Span::default(),
            );
        });
        let rounding = 0.51 * Scale::read(&row[layout.panels]).step * INPUTS as f32;
        for (found, w) in y[0].iter().zip(patterns) {
            let expected = (x[0] * w[0] + x[1] * w[1]) * (INPUTS / 2) as f32;
            assert!((found - expected).abs() <= rounding.min(65.0), "{x:?} {w:?} {isa:?}: {found}");
        }
    }
}

#[test]
fn gelu_and_exp2_are_as_close_as_they_claim() {
    for isa in instruction_sets() {
        for x in (-9000..9000).map(|step| step as f32 / 1e3).chain([-1e6, -60.0, 60.0, 1e6]) {
            let (mut gelu, mut exp2) = ([[x; LANES]; 5], [0.0; LANES]);
            with_simd!(isa, |s| {
                math::gelu_row(s, &mut gelu);
                s.store(math::exp2(s, s.splat(-x.abs())), &mut exp2);
            });
            assert!((gelu[0][0] - reference::gelu(x)).abs() < 3e-6, "gelu({x}) on {isa:?}");
            assert_eq!(gelu[0], gelu[4], "in a four and after it, on {isa:?}");
            let power = (-x.abs()).max(-64.0).exp2();
            assert!((exp2[0] / power - 1.0).abs() < 3e-6, "exp2({x}) on {isa:?}");
        }
    }
}

/// Real weights have a few huge channels, which random ones never show.
#[test]
fn the_real_model_parses() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/models/small.safetensors");
    for isa in instruction_sets() {
        let options = ModelOptions { kernels: isa.kernels(), ..ModelOptions::default() };
        let mut session =
            Session::new(&Model::open(path, &options).unwrap(), &Default::default()).unwrap();
        let sentence = session.parse("Mia bought rice.").unwrap().sentences.remove(0);
        let reading = &sentence.propositions[0].reading;
        let roles: Vec<_> = reading.arguments.iter().map(|it| (&*it.role, it.head)).collect();
        assert_eq!(
            (&*reading.roleset, roles),
            ("buy.01", vec![("ARG0", 0), ("ARG1", 2)]),
            "{isa:?}"
        );
        assert_eq!(sentence.frames[0].frame, "Commerce_buy", "{isa:?}");
    }
}

#[test]
fn a_missing_instruction_set_is_named() {
    let foreign = if cfg!(target_arch = "aarch64") { Kernels::Avx2 } else { Kernels::Neon };
    let error = Isa::new(foreign).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Device);
    assert!(error.to_string().contains(&format!("the {foreign} kernels")), "{error}");
}

#[test]
fn too_much_memory_is_an_error() {
    let error = Arena::default().matrix(usize::MAX / 4, 384).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
}
