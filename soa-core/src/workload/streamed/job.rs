//! The course of a streamed run.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::compute::Cached;
use super::feed::{Checksum, Feed};
use super::share::Share;
use super::spool::{Position, Spool};
use super::{Event, Streamed};
use crate::kernel::Role;
use crate::stream::checkpoint::Stamp;
use crate::stream::pipeline::{Outcome, Pipeline};
use crate::stream::{Checkpoints, Snapshot, bad_file, unwritable};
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
    folder: PathBuf,
    stamp: Stamp,
    /// Nothing if the folder is only this run's.
    checkpoints: Option<Checkpoints>,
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
        let (sources, files) =
            (self.sources(job.files, job.values, job.options)?, self.files(job.output, |_| 0)?);
        files.iter().try_for_each(|(_, path)| io::check_output(path))?;
        let is_shared = |index: usize| {
            !self.chain.parameters[index].role.is_per_row() && !self.is_cached(index)
        };
        let shared = Input::new(self, self.load(&sources, job.options, is_shared)?)?.into_tables();

        let (folder, temporary) = work_folder(job)?;
        // The input is vouched for by its checksum, and the layout changes no result.
        let name = format!(
            "{} on {}, with {} maths",
            self.name(),
            job.device.info().backend,
            job.device.math()
        );
        let open = || {
            Checkpoints::open(&folder, &name, job.rank, job.ranks)
                .map(|(checkpoints, _)| checkpoints)
        };
        let checkpoints = temporary.is_none().then(open).transpose()?;
        checkpoints
            .iter()
            .flat_map(Checkpoints::damaged)
            .for_each(|path| tell(Event::Damaged(path)));
        let stamp = Stamp { job: name, rank: job.rank as u64, ranks: job.ranks as u64 };
        let mut run =
            Run { workload: self, job, sources, shared, folder, stamp, checkpoints, tell };
        let (spool, end) = run.compute()?;

        // With the lock, just one rank finds that it is the last, and no other is still at work in the folder.
        let lock = run.lock()?;
        spool.end(end)?;
        let Some(mut spools) = run.all_spools(end)? else { return Ok(false) };
        (run.tell)(Event::Writing);
        self.assemble(&files, run.shared, &mut spools)?;
        drop((spools, run.checkpoints, lock));
        if job.checkpoint.is_none() {
            let _ = fs::remove_dir_all(run.folder);
        }
        Ok(true)
    }
}

/// It is beside the output, since the system's temporary folder may be in memory.
fn work_folder(job: &Streamed<'_>) -> Result<(PathBuf, Option<tempfile::TempDir>), Error> {
    let is_stream = io::is_stream(job.output);
    match (job.checkpoint, job.ranks) {
        (Some(folder), _) => Ok((folder.into(), None)),
        (None, 1) => {
            let near = job
                .output
                .parent()
                .filter(|_| !is_stream)
                .map_or_else(std::env::temp_dir, Path::to_owned);
            let folder = tempfile::Builder::new()
                .prefix(".soa-")
                .tempdir_in(&near)
                .map_err(unwritable(&near))?;
            Ok((folder.path().into(), Some(folder)))
        }
        _ if is_stream => Err(bad_file(
            job.output,
            "is no file, so the ranks need a --checkpoint folder to meet in",
        )),
        _ => Ok((job.output.with_added_extension("parts"), None)),
    }
}

impl Run<'_> {
    /// Spools the results of all batches that the checkpoint lacks, and gives the end of the input.
    fn compute(&mut self) -> Result<(Spool, Position), Error> {
        let (workload, job, share) =
            (self.workload, self.job, Share { rank: self.stamp.rank, ranks: self.stamp.ranks });
        let parameters = &workload.chain.parameters;
        let step = self.checkpoints.as_ref().and_then(Checkpoints::step).unwrap_or(0);
        let (mut spool, resumed) =
            self.lock().and_then(|_lock| Spool::resume(&self.folder, self.stamp.clone(), step))?;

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
        if let Some(resumed) = resumed {
            (self.tell)(Event::Resumed(resumed.rows));
            feed.advance(resumed.rows, None)?;
            if feed.position() != resumed {
                return Err(self.other_input());
            }
        }

        let per_row =
            || parameters.iter().enumerate().filter(|(_, parameter)| parameter.role.is_per_row());
        let row_size: usize = per_row().map(|(_, parameter)| parameter.schema.size()).sum();
        let batch_rows = share.batch_rows(pipeline.memory / 4 / row_size.max(1) as u64);
        let (shared, mut own_done) = (&self.shared, feed.own_rows);
        let batches = std::iter::from_fn(|| {
            let tables = feed.next(batch_rows, job.layout).transpose()?;
            let tables = tables.and_then(|tables| workload.complete(tables, shared, job.layout));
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
                    Outcome::TooLarge(refused) => {
                        return Err(workload.usage(format!("{}; raise --memory", refused.cause)));
                    }
                };
                let Tag { position, mut results } = part.tag;
                for ((index, parameter), table) in per_row().zip(&part.tables) {
                    if workload.chain.roles(index).any(|role| role == Role::RowMut) {
                        results.set_raw(parameter.name, table);
                    }
                }
                spool.add(results, part.is_last.then_some(position))?;
                if !part.is_last {
                    return Ok(());
                }
                let done = position.rows;
                own_done += (part.first_row + part.tables[0].len()) as u64;
                // A spool that was damaged is behind the checkpoint.
                if let Some(checkpoints) =
                    self.checkpoints.as_mut().filter(|saved| saved.step() < Some(done))
                {
                    spool.sync()?;
                    checkpoints.save(done, &position.add_to(Snapshot::new()))?;
                }
                (self.tell)(Event::Done(done));
                Ok(())
            },
        );
        // The user knows rows of the input, and no batches.
        let row_of = |row: usize| share.row(own_done + row as u64);
        outcome.map_err(|error| match error {
            Error::Batch { cause, .. } => match *cause {
                Error::Fault { kernel, row, fault } => {
                    Error::Fault { kernel, row: row_of(row) as usize, fault }
                }
                Error::Usage { reason } => workload.usage(reason),
                other => other,
            },
            other => other,
        })?;
        for Cached { parameter, cache, .. } in &caches {
            (self.tell)(Event::Cached(parameters[*parameter].name, cache.stats()));
        }
        Ok((spool, feed.position()))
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
            let room = (self.folder.as_path(), memory / cached.len() as u64);
            self.workload.cache(index, (self.job, &self.sources), room, &mut checksums[index])
        });
        Ok((caches.collect::<Result<_, _>>()?, checksums))
    }

    /// Those of all ranks, if all are done.
    fn all_spools(&self, end: Position) -> Result<Option<Vec<Spool>>, Error> {
        let all = (0..self.stamp.ranks)
            .map(|rank| Spool::finished(&self.folder, Stamp { rank, ..self.stamp.clone() }));
        let Some(all) = all.collect::<Result<Option<Vec<_>>, _>>()? else { return Ok(None) };
        if all.iter().any(|(_, other)| *other != end) {
            return Err(self.other_input());
        }
        Ok(Some(all.into_iter().map(|(spool, _)| spool).collect()))
    }

    /// Waits until no other rank is ending its spool, cutting it back, or reading all of them.
    fn lock(&self) -> Result<File, Error> {
        let path = self.folder.join("results.lock");
        // Without locks, two ranks may both write the output, with the same bytes.
        File::create(&path).inspect(|file| drop(file.lock())).map_err(unwritable(&path))
    }

    fn other_input(&self) -> Error {
        bad_file(
            &self.folder,
            "has results of another --input, --map or --set; give those again, or delete this folder",
        )
    }
}
