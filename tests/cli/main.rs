//! The `framelet` command, run as a user runs it, with the built-in model.
//!
//! Labels are asserted only where any trained model agrees. `.ci/steps/formats` adds the tests
//! that need a terminal, a browser or another project's reader.

mod bench;
mod calls;
mod eval;
mod input;
mod limits;
mod output;
mod pipes;
mod pull;

use std::io::Write;
use std::process::{Command, Stdio};
use std::thread;

use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_framelet");
const PURCHASE: &str = "Mia bought rice from a farmer.";

#[derive(Debug, PartialEq)]
struct Run {
    status: Option<i32>,
    out: String,
    errors: String,
}

impl Run {
    /// The output of a run that had nothing to complain of.
    #[track_caller]
    fn clean(self) -> String {
        assert_eq!((self.status, self.errors.as_str()), (Some(0), ""));
        self.out
    }
}

/// `framelet` with `arguments`, which spaces divide, and with pipes on all sides.
fn framelet(arguments: &str) -> Command {
    let mut command = piped(BINARY);
    command.args(arguments.split_whitespace());
    command
}

fn piped(program: &str) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    command
}

fn feed(command: &mut Command, input: impl AsRef<[u8]>) -> Run {
    let mut child = command.spawn().unwrap();
    let (mut pipe, input) = (child.stdin.take().unwrap(), input.as_ref());
    let output = thread::scope(|scope| {
        // A command that is refused does not read its input.
        scope.spawn(move || pipe.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Run { status: output.status.code(), out, errors }
}

fn parse(flags: &str, input: impl AsRef<[u8]>) -> Run {
    feed(&mut framelet(&format!("parse {flags}")), input)
}

fn records(out: &str) -> Vec<Value> {
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The answer to one JSON record.
#[track_caller]
fn answer(flags: &str, record: Value) -> Value {
    let out = parse(&format!("--input jsonl {flags}"), record.to_string()).clean();
    serde_json::from_str(&out).unwrap()
}

#[track_caller]
fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// What each of `list` has under `key`.
fn each<'a>(list: impl IntoIterator<Item = &'a Value>, key: &str) -> Value {
    list.into_iter().map(|item| item[key].clone()).collect()
}

/// A record's words, with a space between them and a bar between sentences.
fn words(record: &Value) -> String {
    let sentences = items(&record["sentences"]).iter().map(|sentence| {
        let words = items(&sentence["words"]).iter();
        words.map(|word| word["text"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    });
    sentences.collect::<Vec<_>>().join(" | ")
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text:?}");
    }
}
