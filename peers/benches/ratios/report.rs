//! The table of ratios, in Markdown. A line is printed as soon as it is known.

use std::fmt::Display;

use crate::estimate::Estimate;
use crate::turns::Times;

/// What our time is to be, beside the peer's.
#[derive(Clone, Copy)]
pub enum Goal {
    /// At least this many times as fast.
    Speed(f64),
    /// At most this many times its time.
    Time(f64),
    /// At most this many nanoseconds more.
    Extra(f64),
    /// None: the speed is shown to explain another line.
    Context,
}

pub struct Report {
    /// The kernels to measure, or none for all.
    kernels: Vec<String>,
    met: usize,
    lines: usize,
}

impl Report {
    pub fn start(kernels: Vec<String>) -> Self {
        let cpu = soa_core::Device::open("cpu").expect("there is a processor");
        println!("{}: {}\n", cpu.info().name, cpu.info().detail);
        println!(
            "| what | rows | against | ours, ns | theirs, ns | ratio (95% interval) | target | |"
        );
        println!("|---|--:|---|--:|--:|---|---|---|");
        Self { kernels, met: 0, lines: 0 }
    }

    pub fn wants(&self, kernel: &str) -> bool {
        self.kernels.is_empty() || self.kernels.iter().any(|name| name == kernel)
    }

    /// Compares the times of one race, turn by turn.
    pub fn compare(
        &mut self,
        (what, ours): (impl Display, &Times),
        rows: usize,
        (against, theirs): (impl Display, &Times),
        target: Goal,
    ) {
        let pair = |(ours, theirs): (&f64, &f64)| match target {
            Goal::Speed(_) | Goal::Context => theirs / ours,
            Goal::Time(_) => ours / theirs,
            Goal::Extra(_) => ours - theirs,
        };
        let Estimate { median, ci95: [low, high] } =
            Estimate::of(&Vec::from_iter(ours.0.iter().zip(&theirs.0).map(pair)));
        let figure = match target {
            Goal::Speed(_) | Goal::Context => {
                format!("{median:.2} ({low:.2} to {high:.2}) times as fast")
            }
            Goal::Time(_) => format!("{median:.2} ({low:.2} to {high:.2}) of its time"),
            Goal::Extra(_) => format!("{median:+.0} ({low:+.0} to {high:+.0}) ns"),
        };
        let (ours, theirs) = (ours.median(), theirs.median());
        let verdict = self.judge(median, target);
        println!(
            "| {what} | {rows} | {against} | {ours:.2} | {theirs:.2} | {figure} | {verdict} |"
        );
    }

    /// The last two cells of a line.
    pub fn judge(&mut self, figure: f64, target: Goal) -> String {
        let (limit, is_met) = match target {
            Goal::Speed(least) => (format!("≥ {least}"), figure >= least),
            Goal::Time(most) | Goal::Extra(most) => (format!("≤ {most}"), figure <= most),
            Goal::Context => return "|".into(),
        };
        (self.met, self.lines) = (self.met + usize::from(is_met), self.lines + 1);
        format!("{limit} | {}", if is_met { "met" } else { "**missed**" })
    }

    pub fn finish(self) {
        println!("\n{} of {} targets are met.", self.met, self.lines);
    }
}
