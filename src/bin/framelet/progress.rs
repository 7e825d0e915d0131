//! Progress bars, which show only on a terminal, and only for a long job.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::source::Source;

/// A job is long if it has this many bytes, or once it has taken this much time.
const LONG: u64 = 64 << 10;
const PATIENCE: Duration = Duration::from_millis(500);

pub struct Progress {
    bar: ProgressBar,
    wanted: bool,
}

impl Progress {
    pub fn new(sources: &[Source], wanted: bool) -> Self {
        let total: Option<u64> = sources.iter().map(Source::size).sum();
        let template = match total {
            Some(_) => "{spinner} {wide_bar} {percent:>3}%  {msg}, {eta} left",
            None => "{spinner} {msg} in {elapsed}",
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        let mut progress = Self { bar, wanted: wanted && io::stderr().is_terminal() };
        progress.show(0, 0);
        progress
    }

    pub fn show(&mut self, bytes_done: u64, records_done: usize) {
        if self.wanted && (self.bar.length() >= Some(LONG) || self.bar.elapsed() > PATIENCE) {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            // The spinner shows life while one huge record is parsed.
            self.bar.enable_steady_tick(Duration::from_millis(200));
            self.wanted = false;
        }
        self.bar.set_position(bytes_done);
        self.bar.set_message(format!("{} records", HumanCount(records_done as u64)));
    }

    /// Writes a line to standard error, clear of the bar.
    pub fn report(&self, message: impl std::fmt::Display) {
        self.bar.suspend(|| crate::report(message));
    }
}

/// A bar for a download of `bytes`.
pub fn download(bytes: u64) -> ProgressBar {
    let template = "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left";
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new(bytes).with_style(style).with_finish(ProgressFinish::AndClear)
}
