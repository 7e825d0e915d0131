//! Wrong calls, damaged models, and `info`.

use std::fs;

use crate::{assert_has, feed, framelet};

#[test]
fn a_wrong_call_names_the_cause_writes_nothing_and_exits_with_2() {
    let cases: [(&str, &[&str]); 10] = [
        ("parse --layers syntax,frames", &["\"frames\"", "syntax, propbank, framenet"]),
        ("parse --output xml", &["xml", "pretty, jsonl"]),
        ("parse --encoding klingon", &["klingon", "windows-1252"]),
        ("parse --device gpu", &["gpu", "cpu, cuda"]),
        ("parse --threads 100000", &["100000", "limit"]),
        ("pull large", &["\"large\"", "`base`"]),
        ("parse --model missing.safetensors", &["missing.safetensors"]),
        ("parse --output html Cargo.toml missing.txt", &["missing.txt"]),
        ("parse src", &["src", "directory"]),
        ("parse --text Hi Cargo.toml", &["--text"]),
    ];
    for (arguments, parts) in cases {
        let run = feed(&mut framelet(arguments), "Ida ran.");
        assert_eq!((run.status, run.out.as_str()), (Some(2), ""), "{arguments}");
        assert_has(&run.errors, parts);
    }
}

#[test]
fn a_damaged_model_is_refused_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str, model: &[u8]| {
        fs::write(folder.path().join("model"), model).unwrap();
        feed(framelet(arguments).args(["--model", "model"]).current_dir(&folder), "Ida ran.")
    };
    let mut model = fs::read("models/small.safetensors").unwrap();
    assert_has(&run("info --verify", &model).clean(), &["checksum  verified", "1221 frames"]);
    let middle = model.len() / 2;
    model[middle] ^= 1;
    for (arguments, model, cause) in [
        ("info --verify", &model[..], "checksum"),
        ("parse", &model[..1 << 20], "cut short"),
        ("parse", b"Some other file altogether.", "not a Framelet model"),
    ] {
        let run = run(arguments, model);
        assert_eq!((run.status, run.out.as_str()), (Some(1), ""));
        assert_has(&run.errors, &[cause]);
    }
}

#[test]
fn info_lists_the_labels_that_a_record_may_name() {
    for (kind, label) in [
        ("frames", "Commerce_buy"),
        ("lexical-units", "buy.v"),
        ("rolesets", "buy.01"),
        ("roles", "ARGM-TMP"),
        ("upos", "VERB"),
        ("deprels", "nsubj"),
    ] {
        let out = feed(framelet("info --labels").arg(kind), "").clean();
        assert!(out.lines().any(|line| line == label), "{kind}");
    }
}
