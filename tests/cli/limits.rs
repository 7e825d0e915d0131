//! Large input passes, and input past a limit is refused within a cap on memory and time.

use serde_json::{Value, json};

use crate::{BINARY, Run, answer, assert_has, feed, items, parse, piped, records, words};

const MIB: usize = 1 << 20;

/// Parses with 400 MB of memory and 30 seconds of a processor.
fn parse_capped(format: &str, input: String) -> Run {
    let script = r#"ulimit -d 400000 && ulimit -t 30 && exec "$0" parse --input "$1""#;
    feed(piped("sh").args(["-c", script, BINARY, format]), input)
}

#[test]
fn a_record_past_a_limit_is_refused_and_the_next_is_parsed() {
    let row = |id| format!("{id}\tFine{}\n", "\t_".repeat(8));
    let line = "word ".repeat(200) + "\n";
    let cases: [(&str, String, &[&str]); 7] = [
        ("lines", "a".repeat(33 * MIB), &["32 MiB"]),
        ("text", line.repeat(34_000), &["32 MiB", "--input lines"]),
        ("text", line.repeat(501), &["100200 words", "100000", "--input lines"]),
        ("jsonl", format!(r#"{{"words": [{}"a"]}}"#, r#""a","#.repeat(MIB)), &["100000"]),
        ("jsonl", format!(r#"{{"text": "", "meta": {}"#, "[".repeat(MIB)), &["depth", "128"]),
        ("conllu", (1..=100_001).map(row).collect(), &["100000"]),
        ("conllu", "#\n".repeat(200_001), &["200000 lines"]),
    ];
    for (format, record, parts) in cases {
        let next = match format {
            "jsonl" => json!({"text": "Fine"}).to_string(),
            "conllu" => row(1),
            _ => "Fine".to_owned(),
        };
        let run = parse_capped(format, record + "\n" + &next);
        assert_has(&run.errors, parts);
        let found = records(&run.out);
        assert_eq!((run.status, &found[0]["error"]["code"]), (Some(1), &json!("limit")));
        assert_eq!(found[1..].iter().map(words).collect::<Vec<_>>(), ["Fine"]);
    }
}

#[test]
fn a_line_of_16_mib_is_read_whole() {
    let record = format!(r#"{{"text": "Ida ran.{}Bo hid."}}"#, " ".repeat(16 * MIB));
    let found = &records(&parse_capped("jsonl", record).clean())[0];
    assert_eq!(words(found), "Ida ran . | Bo hid .");
    assert_eq!(found["sentences"][1]["start"], 8 + 16 * MIB);
}

#[test]
fn data_without_spaces_is_one_word() {
    let data = "a=(".repeat(70_000);
    let found = &records(&parse_capped("text", format!("See {data} now.")).clean())[0];
    assert_eq!(words(found), format!("See {data} now ."));
}

#[test]
fn a_sentence_of_10_000_words_is_one_tree_analysed_to_its_end() {
    let text = "Mia bought rice and ".repeat(2500);
    let found = &records(&parse("--input lines --layers propbank --threads 2", text).clean())[0];
    let [sentence] = items(&found["sentences"]) else { panic!("not one sentence") };
    let heads: Vec<&Value> = items(&sentence["words"]).iter().map(|word| &word["head"]).collect();
    assert_eq!((heads.len(), heads.iter().filter(|head| head.is_null()).count()), (10_000, 1));
    assert_eq!(sentence["split"], true);
    assert!(items(&sentence["propositions"]).last().unwrap()["predicate"].as_u64() > Some(9_900));
}

#[test]
fn no_word_is_lost_when_few_words_overflow_the_encoder() {
    let text = format!("Mail {}to Ida", "zq4xk8vj2qz7wx ".repeat(40));
    assert_eq!(words(&answer("", json!({"sentence": text}))), text);
}
