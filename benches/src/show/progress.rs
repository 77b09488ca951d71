//! Progress, on standard error.

use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::count;

/// A line on a terminal. It is drawn only between jobs: a thread that animated it would compete with the kernel.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    pub(crate) fn new(jobs: usize) -> Self {
        let style = ProgressStyle::with_template("[{bar:20}] {pos}/{len}, {eta} left: {wide_msg}");
        let style = style.expect("the template is valid").progress_chars("=> ");
        Self(ProgressBar::new(jobs as u64).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub(crate) fn start(&self, kernel: &str, device: &str) {
        self.0.set_message(format!("{kernel} on {device}"));
    }

    /// Counts a job as done, and takes the line away while `print` shows its result.
    pub(crate) fn finish<R>(&self, print: impl FnOnce() -> R) -> R {
        self.0.inc(1);
        self.aside(print)
    }

    pub(crate) fn aside<R>(&self, print: impl FnOnce() -> R) -> R {
        self.0.suspend(print)
    }
}

/// The rows of an input whose length is not known. A batch job's log gets a line now and then.
pub(crate) struct RowProgress {
    bar: ProgressBar,
    last_line: Instant,
}

impl RowProgress {
    const BETWEEN_LINES: Duration = Duration::from_secs(30);

    /// Each line starts with `prefix`.
    pub(crate) fn new(prefix: &str) -> Self {
        let style = ProgressStyle::with_template("{prefix}{human_pos} rows done in {elapsed}{msg}");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        Self {
            bar: bar.with_prefix(prefix.to_owned()).with_finish(ProgressFinish::AndClear),
            last_line: Instant::now(),
        }
    }

    pub(crate) fn reach(&mut self, err: &mut dyn Write, rows: u64) {
        self.bar.set_position(rows);
        if self.bar.is_hidden() && self.last_line.elapsed() >= Self::BETWEEN_LINES {
            self.say(err, &format!("{} done", count(rows as usize, "row")));
        }
    }

    pub(crate) fn aside(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }

    pub(crate) fn writing(&self) {
        self.bar.set_message("; writing the output");
    }

    /// The work goes on if nobody listens.
    pub(crate) fn say(&mut self, err: &mut dyn Write, line: &str) {
        // One write, so that the lines of several ranks do not mix.
        let line = format!("{}{line}\n", self.bar.prefix());
        let _ = self.bar.suspend(|| err.write_all(line.as_bytes()));
        self.last_line = Instant::now();
    }
}
