//! The course of a run, from the input files to the output files.

use std::path::PathBuf;

use soa_core::raw::host::is_stream;
use soa_core::raw::{Input, RawTable, files};
use soa_core::{Error, Fault};

use super::batches::{self, is_streamed};
use super::eligibility::check_batchable;
use super::fitting::read_or_batch;
use super::rendezvous::{Ending, Rendezvous};
use super::resident::{Resident, in_layout};
use super::results::{ColumnSet, write_all};
use super::survey::End;
use super::{Event, Job};
use crate::errors::{bad_file, usage};
use crate::failure::Failure;
use crate::measure::{HostMemory, result_of};

/// The files that a rank has written. There are none if it has left that to another.
type Written = Vec<PathBuf>;

/// Does one rank's part of `job`.
pub(crate) fn run(job: &Job<'_>, tell: &mut dyn FnMut(Event<'_>)) -> Result<Written, Failure> {
    ColumnSet::of(job, |_| 0)?.iter().try_for_each(|set| files::check_writable(&set.path))?;
    let mut in_batches = || Ok(several_batches(job, None, tell)?);
    if job.memory.is_some() || job.checkpoint.is_some() || job.ranks > 1 {
        return in_batches();
    }
    let (memory, inputs) = (HostMemory::now(), Vec::from_iter(job.inputs()));
    let read = |room| job.sources.input_within(room);
    let all_rows = |input: Input<'_>| {
        memory
            .check_apply(job.workload, input.rows(), job.choice)
            .map_err(|reason| Failure::Usage(reason).advising("or give --memory"))?;
        Ok(if job.workload.is_pipeline() { pipeline(job, &input) } else { one_batch(job, input) }?)
    };
    let room = memory.room_to_apply(job.workload);
    read_or_batch(job.workload, &inputs, room, (read, all_rows), in_batches)
}

/// A table is held at most twice: on the host and on the device, or in two layouts.
fn one_batch(job: &Job<'_>, input: Input<'_>) -> Result<Written, Error> {
    let (parameters, rows) = (job.workload.parameters(), input.rows());
    let tables = in_layout(job, input.into_tables())?;
    let mut room = Vec::from_iter(tables.iter().map(|table| table.len() + rows));
    let resident = loop {
        let mut resident = Resident::upload(job, &tables, |index| Some(room[index]))?;
        let Err(error) = resident.launch(&mut [], &[]).and_then(|()| job.device.sync()) else {
            break resident;
        };
        // The host still has the input, so the launch can start again with longer lists.
        let Error::Fault { fault: Fault::ListFull, overflows, .. } = &error else {
            return Err(error);
        };
        let before = room.clone();
        for (parameter, room) in parameters.iter().zip(&mut room) {
            let own = overflows.iter().filter(|overflow| overflow.list == parameter.name);
            let needed = own.flat_map(|overflow| u32::try_from(overflow.needed));
            *room = needed.fold(*room, |room, needed| room.max(needed as usize));
        }
        if room == before {
            return Err(error);
        }
    };
    drop(tables);
    write_all(job, resident.download_results()?, None)
}

/// A pipeline makes its own results, and is run again until its lists have room.
fn pipeline(job: &Job<'_>, input: &Input<'_>) -> Result<Written, Error> {
    let output = result_of(&mut input.stage_in(job.device, job.layouts)?)?;
    let tables = Vec::from_iter(output.arguments().map(|(.., after)| after));
    let sets = ColumnSet::of(job, |index| tables[index].len())?;
    sets.into_iter().map(|set| set.write(&tables).map(|()| set.path)).collect()
}

/// If the input has been read before, it must have the same `known_end`.
fn several_batches(
    job: &Job<'_>,
    known_end: Option<&End>,
    tell: &mut dyn FnMut(Event<'_>),
) -> Result<Written, Error> {
    let workload = job.workload;
    check_batchable(workload)?;
    let shared = job.sources.input_of(|index| !is_streamed(workload, index))?;
    let shared: Vec<RawTable> = in_layout(job, shared.into_tables())?;

    // The input is vouched for by its checksum, and the layout changes no result.
    let (backend, math) = (job.device.info().backend, job.device.math());
    let name = format!("{} on {backend}, with {math} maths", workload.name());
    let (mut rendezvous, resumed) = Rendezvous::join(job, name, tell)?;
    let is_compared = job.ranks > 1 || job.checkpoint.is_some() || known_end.is_some();
    let end = batches::compute(job, &shared, &mut rendezvous, (resumed, is_compared), tell)?;
    if known_end.is_some_and(|known| end.differs_from(known)) {
        return Err(usage(workload, "the input has changed while it was read; run it again"));
    }
    let ending = rendezvous.finish(&end, |spools| {
        tell(Event::Writing);
        write_all(job, shared, Some((spools, end.share)))
    })?;
    match ending {
        Ending::Written(files) => Ok(files),
        Ending::HandedOver => Ok(Vec::new()),
        Ending::Missing(rank) => {
            let files = alone(job, rank, &end, tell)?;
            rendezvous.leave(&end).map(|()| files)
        }
    }
}

/// Does all of `job`, for lack of the rank `missing`. That may yet come, so none of its files are used.
fn alone(
    job: &Job<'_>,
    missing: u64,
    end: &End,
    tell: &mut dyn FnMut(Event<'_>),
) -> Result<Written, Error> {
    if let Some(path) = job.inputs().chain([job.output]).find(|path| is_stream(path)) {
        let reason = format!(
            "can be used only once, so this process, rank {} of {}, cannot do the share of \
             rank {missing}, which has not come; start all ranks together, or give --alone",
            job.rank, job.ranks
        );
        return Err(bad_file(path, reason));
    }
    tell(Event::Missing(missing));
    let folder = job.checkpoint.map(|folder| folder.join(format!("rank-{}.alone", job.rank)));
    let alone = Job { rank: 0, ranks: 1, checkpoint: folder.as_deref(), ..*job };
    several_batches(&alone, Some(end), tell)
}
