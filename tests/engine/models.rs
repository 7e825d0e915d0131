//! Model files that are damaged, bare or replaced.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use framelet::{ErrorKind, Input, Model, ModelOptions, Precision, Result, Target};

use crate::support::damage::{self, Damage};
use crate::support::random::Random;
use crate::tiny::{Lexicon, SENTENCE, Tensors};
use crate::{TINY, TINY_FILE, memory, sentence, session, tiny};

const NAN: [u8; 4] = f32::NAN.to_le_bytes();
/// As floats, as indices and as text.
const ODD_VALUES: [[u8; 4]; 9] = [
    NAN,
    f32::INFINITY.to_le_bytes(),
    f32::MIN.to_le_bytes(),
    1e15f32.to_le_bytes(),
    0u32.to_le_bytes(),
    1u32.to_le_bytes(),
    u32::MAX.to_le_bytes(),
    [0x80; 4],
    *b"a _\n",
];

fn open_damaged(sound: &Tensors, damages: &[(&str, Damage)]) -> Result<Model> {
    let mut tensors = sound.clone();
    damages.iter().for_each(|(name, damage)| damage.apply(&mut tensors, name));
    tiny::open(&damage::seal(&tensors), &ModelOptions::default())
}

fn assert_harmless(sound: &Tensors, damages: &[(&str, Damage)]) {
    let check = || memory::measure(|| damage::check(open_damaged(sound, damages)));
    let outcome = catch_unwind(AssertUnwindSafe(check));
    assert!(outcome.is_ok_and(|asked| asked.largest < 4 << 20), "{damages:?}");
}

#[test]
fn a_file_written_from_the_documentation_is_sound() {
    let mut options = ModelOptions::default();
    options.verify = true;
    let model = tiny::open(&damage::seal(&damage::unseal(&TINY_FILE)), &options).unwrap();
    assert_eq!(session(&model).parse(SENTENCE), session(&TINY).parse(SENTENCE));
}

#[test]
fn a_tensor_that_is_missing_or_of_another_type_is_named() {
    let sound = damage::unseal(&TINY_FILE);
    for name in sound.keys() {
        for damage in [Damage::Remove, Damage::Retype] {
            let error = open_damaged(&sound, &[(name, damage)]).unwrap_err();
            assert!(
                error.kind() == ErrorKind::Model && error.to_string().contains(name),
                "{error}"
            );
        }
    }
}

#[test]
fn any_values_in_any_tensor_are_harmless() {
    let (sound, mut random) = (damage::unseal(&TINY_FILE), Random(1));
    for name in sound.keys() {
        for value in ODD_VALUES {
            // One changed value matters most in an index, and all of them in a weight.
            let is_index = name.ends_with("items") || name.ends_with("slots");
            if is_index || random.below(2) == 0 {
                assert_harmless(&sound, &[(name, Damage::Set(random.below(999), value))]);
            }
            assert_harmless(&sound, &[(name, Damage::Fill(value))]);
        }
    }
}

#[test]
fn any_shape_of_any_tensor_is_harmless() {
    let sound = damage::unseal(&TINY_FILE);
    for (name, tensor) in &sound {
        for (axis, &old) in tensor.shape.iter().enumerate().take(2) {
            for size in [0, old - 1, 2 * old] {
                assert_harmless(&sound, &[(name, Damage::Resize { axis, size })]);
            }
        }
    }
}

#[test]
fn a_setting_out_of_its_range_is_named() {
    let sound = damage::unseal(&TINY_FILE);
    for (name, value, cause) in [
        ("propbank.threshold", NAN, "is NaN, not 0 to 1"),
        ("framenet.target_threshold", 2f32.to_le_bytes(), "is 2, not 0 to 1"),
        ("framenet.element_threshold", [0; 4], "is 0, not 0.01 to 1"),
        ("framenet.sharpness", (-1f32).to_le_bytes(), "is -1, not 0.01 to 100"),
        ("encoder.shape", 3u32.to_le_bytes(), "gives 3 heads for a width of 32"),
    ] {
        let error = open_damaged(&sound, &[(name, Damage::Fill(value))]).unwrap_err();
        assert!(error.to_string().contains(&format!("`{name}` {cause}")), "{error}");
    }
}

#[test]
fn a_model_that_knows_almost_nothing_still_works() {
    let bare = Lexicon {
        relations: &["root", "dep"],
        roles: &[""],
        endings: &[],
        suffixes: &[],
        definitions: &[],
        rolesets: &[("", &[])],
        aliases: &[],
        elements: &[],
        frames: &[("Only", &[])],
        units: &[],
        patterns: &[],
    };
    let model = tiny::open(&tiny::packed(&bare, Precision::F16), &ModelOptions::default()).unwrap();
    let input = Input::words(["he", "buys"]).predicates([1]).targets([Target::new([1])]);
    let found = sentence(&mut session(&model), input);
    assert_eq!(
        [&found.propositions[0].reading.roleset, &found.frames[0].frame],
        ["buys.01", "Only"]
    );
}

#[test]
fn only_verifying_notices_a_changed_weight() {
    let (mut file, mut options) = (TINY_FILE.clone(), ModelOptions::default());
    *file.last_mut().unwrap() ^= 1;
    assert!(tiny::open(&file, &options).is_ok());
    options.verify = true;
    assert!(tiny::open(&file, &options).unwrap_err().to_string().contains("checksum"));
}

#[test]
fn a_session_outlives_its_model_and_the_replacement_of_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let [path, next] = ["model", "next"].map(|name| folder.path().join(name));
    let open = |options: &ModelOptions| session(&Model::open(&path, options).unwrap());
    fs::write(&path, &*TINY_FILE).unwrap();
    let mut mapped = open(&ModelOptions::default());

    fs::write(&next, tiny::packed(&tiny::LEXICON, Precision::F16)).unwrap();
    fs::rename(&next, &path).unwrap();
    let mut options = ModelOptions::default();
    options.in_memory = true;
    let mut copied = open(&options);
    let (old, new) = (session(&TINY).parse(SENTENCE), open(&options).parse(SENTENCE));
    assert_ne!(old, new);

    fs::write(&path, "cut short").unwrap();
    assert_eq!([mapped.parse(SENTENCE), copied.parse(SENTENCE)], [old, new]);
}
