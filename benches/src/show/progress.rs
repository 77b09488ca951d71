//! A line of progress on standard error, if that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// It is drawn only between jobs: a thread that animated it would compete with the kernel.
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
