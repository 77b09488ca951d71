//! What is measured only of a pipeline: its steps, and its events in flight.

use serde::{Deserialize, Serialize};

use super::{Estimate, Timer, geometric_mean};

/// All launches and algorithms of one name, in one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Step {
    pub name: String,
    pub median_ns: f64,
    pub ci95_ns: [f64; 2],
    pub samples: usize,
    pub clock: Timer,
}

/// Events that come from the host and go back to it, several at a time.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct InFlight {
    pub queues: usize,
    /// Or why it could not be measured.
    pub rate: Result<EventRate, String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct EventRate {
    pub per_s: Estimate,
    /// Of one event, as structs.
    pub upload_bytes: u64,
}

impl Step {
    pub(crate) fn ns(&self) -> Estimate {
        Estimate { median: self.median_ns, ci95: self.ci95_ns }
    }

    /// The sum of their medians.
    pub(crate) fn total_ns(steps: &[Self]) -> f64 {
        steps.iter().map(|step| step.median_ns).sum()
    }

    /// The geometric means of some `runs`. Nothing unless they have the same steps and clocks.
    pub(crate) fn pooled(runs: &[&[Self]]) -> Option<Vec<Self>> {
        let first =
            *runs.first().filter(|first| runs.iter().all(|run| run.len() == first.len()))?;
        let pool = |like: &Self| {
            let is_alike = |step: &&Self| (&step.name, step.clock) == (&like.name, like.clock);
            let all: Vec<_> =
                runs.iter().map(|run| run.iter().find(is_alike)).collect::<Option<_>>()?;
            let times = Vec::from_iter(all.iter().map(|step| step.ns()));
            let Estimate { median, ci95 } = Estimate::combine(&times, geometric_mean);
            let samples = all.iter().map(|step| step.samples).fold(0, usize::saturating_add);
            Some(Self { median_ns: median, ci95_ns: ci95, samples, ..like.clone() })
        };
        first.iter().map(pool).collect()
    }
}

impl InFlight {
    /// The geometric mean of some `runs`. Nothing unless all have a rate, with the same queues.
    pub(crate) fn pooled(runs: &[Option<&Self>]) -> Option<Self> {
        let queues = (*runs.first()?)?.queues;
        let rates =
            runs.iter().map(|run| run.filter(|run| run.queues == queues)?.rate.clone().ok());
        let rates = rates.collect::<Option<Vec<_>>>()?;
        let all = Vec::from_iter(rates.iter().map(|rate| rate.per_s));
        let rate = EventRate { per_s: Estimate::combine(&all, geometric_mean), ..rates[0] };
        Some(Self { queues, rate: Ok(rate) })
    }
}
