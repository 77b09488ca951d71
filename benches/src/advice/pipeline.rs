//! The search on a real pipeline and a real device.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use soa_core::raw::{Input, Output, Profile};
use soa_core::workload::Workload;
use soa_core::{Device, Error};

use super::groups::groupings;
use super::search::{CallTime, Options, Proposal, Timer, search};
use crate::choice::{Choice, TableLayout, is_spellable};
use crate::lists::distinct;
use crate::measure::check_unless_known;
use crate::tables::TableUse;

/// Searches for about `time`, from the fastest of `starts`. Each table can have the default layout
/// of any of those, or groups. Nothing if the pipeline fails or is wrong in all of them.
pub(crate) fn propose_layouts<'a>(
    workload: &'a Workload,
    (input, device): (&'a Input<'a>, &'a Device),
    starts: &[Choice],
    time: Duration,
) -> Result<Option<Proposal>, Error> {
    let (staged, start) = (VecDeque::new(), Instant::now());
    let mut timer = DeviceTimer { workload, input, device, staged, right: None, start, time };
    let layouts = distinct(starts.iter().map(|start| TableLayout::Named(start.default.clone())));
    search(&mut timer, starts, |run| options(workload, &layouts, run))
}

/// Groups follow what the kernels do to a table, and their times in `run` are their weights.
/// Algorithms have no say, since most of them move whole rows.
pub(super) fn options(
    workload: &Workload,
    layouts: &[TableLayout],
    run: &[CallTime],
) -> Vec<Options> {
    let tables = workload.tables_with_layouts().filter(|table| is_spellable(table.name));
    let options = tables.map(|table| {
        let kernels = workload.invocations().iter().map(|launch| {
            let calls = run.iter().filter(|call| call.name == launch.name());
            let mut uses = TableUse::all(launch);
            uses.retain(|used| {
                workload.tables().get(used.index).is_some_and(|own| std::ptr::eq(own, table))
            });
            (calls.map(|call| call.ns).sum(), uses)
        });
        let groups = groupings(table.schema, kernels.collect());
        let mut steps = workload.steps_that_read(table.name);
        steps.retain(|step| is_spellable(step));
        let layouts = layouts.iter().cloned().chain(groups.iter().map(|one| one.layout()));
        Options { table: table.name, record: table.schema, layouts: layouts.collect(), steps }
    });
    options.collect()
}

struct DeviceTimer<'a> {
    workload: &'a Workload,
    input: &'a Input<'a>,
    device: &'a Device,
    /// The two that were timed last, with the latest at the back.
    staged: VecDeque<(Choice, Profile<'a>)>,
    /// The first result that passed the check.
    right: Option<Output<'a>>,
    start: Instant,
    time: Duration,
}

impl<'a> DeviceTimer<'a> {
    /// The run that is checked also compiles the kernels, and faults the pages in.
    fn stage(&mut self, choice: &Choice) -> Result<Profile<'a>, Error> {
        let mut profile = self.input.profile(self.device, &choice.layouts(self.workload)?)?;
        profile.time_calls()?;
        if let Err(mut error) = check_unless_known(profile.download()?, &mut self.right) {
            if let Error::Wrong { kernel, .. } = &mut error {
                *kernel += &format!(" as {choice}");
            }
            return Err(error);
        }
        Ok(profile)
    }

    fn run(&mut self, choice: &Choice) -> Result<Vec<CallTime>, Error> {
        let known = self.staged.iter().position(|(known, _)| known == choice);
        let mut profile = match known.and_then(|nth| self.staged.remove(nth)) {
            Some((_, profile)) => profile,
            None => {
                self.staged.drain(..self.staged.len().saturating_sub(1));
                self.stage(choice)?
            }
        };
        let calls = profile.time_calls()?.into_iter().map(|call| CallTime {
            step: call.step,
            name: call.name,
            tables: call.tables,
            ns: call.duration.as_nanos() as f64,
        });
        self.staged.push_back((choice.clone(), profile));
        Ok(calls.collect())
    }
}

impl Timer for DeviceTimer<'_> {
    fn time(&mut self, choice: &Choice) -> Result<Option<Vec<CallTime>>, Error> {
        match self.run(choice) {
            Err(Error::Unsupported { .. } | Error::OutOfMemory { .. }) => Ok(None),
            // Groups pass on to a table of another record by `new_like`, or by a name that is used again.
            Err(Error::Usage { .. }) if choice.has_groups() => Ok(None),
            calls => calls.map(Some),
        }
    }

    fn has_time(&self) -> bool {
        self.start.elapsed() < self.time
    }
}
