//! The `framelet` command.

mod batches;
mod bench;
mod engine;
mod eval;
#[path = "../../formats/mod.rs"]
mod formats;
mod info;
mod pack;
mod parse;
mod progress;
mod pull;
mod source;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use framelet::ErrorKind;

use formats::write::Printable;

/// English text in, FrameNet frames and PropBank roles out.
#[derive(Parser)]
#[command(name = "framelet", version)]
#[command(after_help = "Try: framelet parse --text \"Mia bought rice from a farmer.\"")]
enum Command {
    /// Find the frames and roles in files, standard input or a string
    Parse(parse::Arguments),
    /// Describe a model, and where it would run
    Info(info::Arguments),
    /// Score a model on annotated JSON Lines
    Eval(eval::Arguments),
    /// Time the engine on the lines of a file
    Bench(bench::Arguments),
    /// Install the `base` model, and print its path
    Pull(pull::Arguments),
    /// Make a model file from a trainer's export
    Pack(pack::Arguments),
}

/// Why a command stopped early.
enum Failure {
    Engine(framelet::Error),
    /// A bare I/O error is always the output's: an input's is wrapped with the file's name.
    Output(io::Error),
}

impl From<framelet::Error> for Failure {
    fn from(error: framelet::Error) -> Self {
        Self::Engine(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

type Outcome = Result<ExitCode, Failure>;

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Parse(arguments) => parse::run(arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments),
        Command::Pull(arguments) => pull::run(&arguments),
        Command::Pack(arguments) => pack::run(&arguments),
    };
    outcome.unwrap_or_else(|failure| match failure {
        Failure::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Failure::Output(error) => {
            report(format_args!("cannot write the output: {error}"));
            ExitCode::FAILURE
        }
        Failure::Engine(error) => {
            report(&error);
            ExitCode::from(if error.kind() == ErrorKind::InvalidArgument { 2 } else { 1 })
        }
    })
}

/// Writes a line to standard error. If that fails too, there is nobody left to tell.
fn report(message: impl Display) {
    let line = format!("framelet: {}\n", Printable(&message.to_string()));
    let _ = io::stderr().write_all(line.as_bytes());
}
