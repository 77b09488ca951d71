//! The time of each call of a pipeline, with the tables whose layouts it depends on.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::{Input, Layouts, Output, Staged};
use crate::device::trace::{Trace, Work};
use crate::lock::lock;
use crate::{Device, Error, StepTime};

/// An [`Input`] on a device, whose calls are timed one by one. [`Input::profile`] makes it.
pub struct Profile<'a> {
    staged: Staged<'a>,
    trace: Arc<Mutex<Trace>>,
}

/// A launch or an algorithm, as [`Profile::time_calls`] measured it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TimedCall {
    /// The name that the pipeline has given to this part of its work.
    pub step: Option<&'static str>,
    /// That of the kernel, or of the algorithm's method.
    pub name: &'static str,
    /// The names of its tables, sorted. A table without one mostly has the layout of another, so
    /// it stands for the tables of the first call that had it.
    pub tables: Vec<&'static str>,
    /// This includes the [conversions](Layouts::with_conversion) that it has caused.
    pub duration: Duration,
}

impl Input<'_> {
    /// Stages this input of a pipeline, to time its calls.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`].
    pub fn profile(&self, device: &Device, layouts: &Layouts) -> Result<Profile<'_>, Error> {
        let trace = Arc::default();
        // A table that is shared with other stagings would add to their traces.
        let staged = Staged::new(self, &device.traced(&trace), layouts, false)?;
        Ok(Profile { staged, trace })
    }
}

impl<'a> Profile<'a> {
    /// Restores the input, and runs the pipeline as [`Device::time_steps`] does. The first call runs
    /// it once more before that.
    ///
    /// # Errors
    ///
    /// As [`Staged::time`].
    pub fn time_calls(&mut self) -> Result<Vec<TimedCall>, Error> {
        self.staged.fit_lists().and_then(|()| self.staged.restore())?;
        std::mem::take(&mut *lock(&self.trace));
        let times = self.staged.time_steps()?;
        Ok(joined(&std::mem::take(&mut *lock(&self.trace)), &times))
    }

    /// The result of the latest run.
    ///
    /// # Errors
    ///
    /// As [`Staged::download`].
    pub fn download(&self) -> Result<Output<'a>, Error> {
        self.staged.download()
    }
}

/// A launch on no rows is traced and not timed. A copy that a call needs is timed just before it,
/// and not traced.
fn joined(trace: &Trace, mut times: &[StepTime]) -> Vec<TimedCall> {
    let mut names = BTreeMap::<u64, Vec<&'static str>>::new();
    trace.names.iter().for_each(|&(name, seen)| names.entry(seen.id).or_default().push(name));
    let calls = trace.work.iter().map(|traced| {
        let (name, ids): (_, Vec<_>) = match &traced.work {
            Work::Launch(kernel, all) => {
                (kernel.name, all.iter().flatten().map(|t| t.id).collect())
            }
            Work::Algorithm(name, all) => (*name, all.iter().map(|(t, _)| t.id).collect()),
        };
        let mut tables = Vec::from_iter(ids.iter().flat_map(|id| names.get(id)).flatten().copied());
        tables.sort_unstable();
        tables.dedup();
        for id in ids {
            names.entry(id).or_insert_with(|| tables.clone());
        }
        let is_it = |time: &StepTime| (time.step, time.kernel) == (traced.step, name);
        let next = times.iter().position(|time| is_it(time) || time.kernel != "copy");
        let own;
        (own, times) = times.split_at(next.filter(|&nth| is_it(&times[nth])).map_or(0, |n| n + 1));
        let duration = own.iter().map(|time| time.elapsed.duration).sum();
        TimedCall { step: traced.step, name, tables, duration }
    });
    let mut calls = Vec::from_iter(calls);
    // Whatever the trace has missed still counts.
    calls.extend(times.iter().map(|&StepTime { step, kernel, elapsed }| TimedCall {
        step,
        name: kernel,
        tables: Vec::new(),
        duration: elapsed.duration,
    }));
    calls
}

impl fmt::Debug for Profile<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.staged.fmt(f)
    }
}
