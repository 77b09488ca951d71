//! The course of a streamed run.

use std::path::{Path, PathBuf};

use super::compute::Cached;
use super::feed::{Checksum, Feed};
use super::meeting::{Ending, Meeting};
use super::share::Share;
use super::spool::Position;
use super::{Event, Streamed};
use crate::error::bad_file;
use crate::kernel::Role;
use crate::stream::pipeline::{Outcome, Pipeline};
use crate::stream::{Snapshot, TooLarge};
use crate::table::RawTable;
use crate::workload::files::Sources;
use crate::workload::{Input, Workload};
use crate::{AnyLayout, Error, io};

/// What goes with each part.
#[derive(Clone)]
struct Tag {
    /// After its batch.
    position: Position,
    results: Snapshot,
}

struct Run<'a> {
    workload: &'a Workload,
    job: &'a Streamed<'a>,
    sources: Sources<'a>,
    /// A table for each parameter, which is empty for those that are streamed or cached.
    shared: Vec<RawTable>,
    meeting: Meeting<'a>,
    tell: &'a mut dyn FnMut(Event<'_>),
}

impl Workload {
    /// The files that [`stream`](Self::stream) makes or replaces.
    #[doc(hidden)]
    pub fn streamed_files(&self, output: &Path) -> Result<Vec<PathBuf>, Error> {
        Ok(self.files(output, |_| 0)?.into_iter().map(|(_, path)| path).collect())
    }

    /// Does one rank's part of `job`, and says whether it was the last, which has written the output.
    #[doc(hidden)]
    pub fn stream(
        &self,
        job: &Streamed<'_>,
        tell: &mut dyn FnMut(Event<'_>),
    ) -> Result<bool, Error> {
        self.check_streamable()?;
        self.stream_share(job, None, tell)
    }

    /// If the input has been read before, it must have the same `known_end`.
    fn stream_share(
        &self,
        job: &Streamed<'_>,
        known_end: Option<Position>,
        tell: &mut dyn FnMut(Event<'_>),
    ) -> Result<bool, Error> {
        let (sources, files) =
            (self.sources(job.files, job.values, job.options)?, self.files(job.output, |_| 0)?);
        files.iter().try_for_each(|(_, path)| io::check_output(path))?;
        let sources = self.with_indices(sources, job.options, job.indices)?;
        let is_shared = |index: usize| {
            !self.chain.parameters[index].role.is_per_row() && !self.is_cached(index)
        };
        let shared = Input::new(self, self.load(&sources, job.options, is_shared)?)?.into_tables();

        // The input is vouched for by its checksum, and the layout changes no result.
        let name = format!(
            "{} on {}, with {} maths",
            self.name(),
            job.device.info().backend,
            job.device.math()
        );
        let (meeting, resumed) = Meeting::join(job, name, tell)?;
        let mut run = Run { workload: self, job, sources, shared, meeting, tell };
        let is_compared = job.ranks > 1 || job.checkpoint.is_some() || known_end.is_some();
        let end = run.compute(resumed, is_compared)?;
        if known_end.is_some_and(|known| known != end) {
            return Err(self.usage("the input has changed while it was read; run it again".into()));
        }
        let Run { mut meeting, shared, tell, .. } = run;
        let ending = meeting.finish(end, |spools| {
            tell(Event::Writing);
            self.assemble(&files, shared, spools)
        })?;
        match ending {
            Ending::Written => Ok(true),
            Ending::HandedOver => Ok(false),
            Ending::Missing(rank) => {
                self.stream_alone(job, rank, end, tell)?;
                meeting.leave(end).map(|()| true)
            }
        }
    }

    /// Does all of `job`, for lack of the rank `missing`. That may yet come, so none of its files are used.
    fn stream_alone(
        &self,
        job: &Streamed<'_>,
        missing: u64,
        end: Position,
        tell: &mut dyn FnMut(Event<'_>),
    ) -> Result<(), Error> {
        let mut paths = job.files.iter().map(|&(_, path)| path).chain([job.output]);
        if let Some(path) = paths.find(|path| io::is_stream(path)) {
            let reason = format!(
                "can be used only once, so this process, rank {} of {}, cannot do the share of \
                 rank {missing}, which has not come; start all ranks together, or give --alone",
                job.rank, job.ranks
            );
            return Err(bad_file(path, reason));
        }
        tell(Event::Missing(missing));
        let folder = job.checkpoint.map(|folder| folder.join(format!("rank-{}.alone", job.rank)));
        let alone = Streamed { rank: 0, ranks: 1, checkpoint: folder.as_deref(), ..*job };
        self.stream_share(&alone, Some(end), tell).map(drop)
    }
}

impl Run<'_> {
    /// Keeps the results of all batches after those that are `resumed`, and gives the end of the input.
    /// Its checksum covers the rows only if it `is_compared` with that of another reading.
    fn compute(&mut self, resumed: Option<Position>, is_compared: bool) -> Result<Position, Error> {
        let (workload, job) = (self.workload, self.job);
        let (parameters, share) =
            (&workload.chain.parameters, Share { rank: job.rank as u64, ranks: job.ranks as u64 });
        let free = job.device.memory_budget().saturating_sub(job.device.memory_in_use());
        let (mut given, taken) = workload.give(&self.shared, job)?;
        let memory = job.memory.min(free / 2).saturating_sub(taken);
        let (caches, checksums) = self.open_caches(memory / 3)?;
        let mut pipeline =
            Pipeline::new(job.device, if caches.is_empty() { memory } else { memory / 3 * 2 });
        for Cached { parameter, cache, .. } in &caches {
            let all_ids = workload.indexed.iter().filter(|(index, _)| index == parameter);
            all_ids.for_each(|(_, ids)| pipeline.look_up(cache, ids.clone()));
        }

        let mut feed = Feed::open(workload, &self.sources, job.options, share, checksums)?;
        feed.sums_rows = is_compared;
        if let Some(resumed) = resumed {
            feed.advance(resumed.rows, None)?;
            if feed.position() != resumed {
                let reason = "has results of another --input, --map or --set; give those again, or delete this folder";
                return Err(bad_file(&self.meeting.folder, reason));
            }
            (self.tell)(Event::Resumed(resumed.rows));
        }

        let per_row =
            || parameters.iter().enumerate().filter(|(_, parameter)| parameter.role.is_per_row());
        let row_size: usize = per_row().map(|(_, parameter)| parameter.schema.size()).sum();
        let batch_rows = share.batch_rows(pipeline.memory / 4 / row_size.max(1) as u64);
        let (shared, mut own_done) = (&self.shared, feed.own_rows);
        let batches = std::iter::from_fn(|| {
            let tables = feed.next(batch_rows, job.layout).transpose()?;
            let tables = tables.and_then(|tables| workload.complete(tables, shared));
            Some(tables.map(|tables| {
                (tables, Tag { position: feed.position(), results: Snapshot::new() })
            }))
        });
        let outcome = pipeline.run(
            batches,
            |tables, tag| {
                tag.results =
                    workload.launch_part(job.device, (&mut given, shared, &caches), tables)?;
                Ok(())
            },
            |outcome| {
                let part = match outcome {
                    Outcome::Ready(part) => part,
                    Outcome::TooLarge(TooLarge { excess: (row, times), cause, .. }) => {
                        let (row, needed) =
                            (share.row(own_done + row as u64), 1.1 * times * memory.max(64) as f64);
                        let needed = (taken + needed as u64).div_ceil(1000);
                        return Err(workload.usage(format!(
                            "row {row} needs a --memory of about {needed}kB ({cause})"
                        )));
                    }
                };
                let Tag { position, mut results } = part.tag;
                for ((index, parameter), table) in per_row().zip(&part.tables) {
                    if workload.chain.roles(index).any(|role| role == Role::RowMut) {
                        results.set_raw(parameter.name, table);
                    }
                }
                self.meeting.add(results, part.is_last.then_some(position))?;
                if part.is_last {
                    own_done += (part.first_row + part.tables[0].len()) as u64;
                    (self.tell)(Event::Done(position.rows));
                }
                Ok(())
            },
        );
        // The user knows rows of the input, and no batches.
        let row_of = |row: usize| share.row(own_done + row as u64);
        outcome.map_err(|error| match error {
            Error::Batch { cause, .. } => match *cause {
                Error::Fault { kernel, row, fault, overflows } => {
                    Error::Fault { kernel, row: row_of(row) as usize, fault, overflows }
                }
                Error::Usage { reason } => workload.usage(reason),
                other => other,
            },
            other => other,
        })?;
        for Cached { parameter, cache, .. } in &caches {
            (self.tell)(Event::Cached(parameters[*parameter].name, cache.stats()));
        }
        Ok(feed.position())
    }

    /// They share `memory`. With them comes a checksum for each parameter, of all but the rows to come.
    fn open_caches(&self, memory: u64) -> Result<(Vec<Cached>, Vec<Checksum>), Error> {
        let mut checksums = vec![Checksum::default(); self.shared.len()];
        for (index, (checksum, table)) in checksums.iter_mut().zip(&self.shared).enumerate() {
            checksum.add(table, 0..table.len());
            // One row shows what the settings come to, in whatever order and spelling they were given.
            let mut row = RawTable::with_capacity(table.schema(), AnyLayout::Aos, 1)?;
            row.push_defaults(1)?;
            self.sources.settle(index, &mut row);
            checksum.add(&row, 0..1);
        }
        let cached =
            Vec::from_iter((0..self.shared.len()).filter(|&index| self.workload.is_cached(index)));
        let caches = cached.iter().map(|&index| {
            let room = (self.meeting.folder.as_path(), memory / cached.len() as u64);
            self.workload.cache(index, (self.job, &self.sources), room, &mut checksums[index])
        });
        Ok((caches.collect::<Result<_, _>>()?, checksums))
    }
}
