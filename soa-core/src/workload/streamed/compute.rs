//! The arguments that all batches share, and the launches on one part.

use std::path::Path;

use super::Streamed;
use super::feed::Checksum;
use crate::backend::Argument;
use crate::device::RawDeviceTable;
use crate::kernel::Role;
use crate::stream::cache::{Cache, Shards};
use crate::stream::{CacheSize, Snapshot};
use crate::table::RawTable;
use crate::workload::Workload;
use crate::workload::files::Sources;
use crate::{AnyLayout, Device, Error};

/// What a parameter is given.
pub(super) enum Given {
    /// The part's next table.
    Batch,
    /// Its value among the tables on the host.
    Uniform,
    Whole(RawDeviceTable),
    /// With the zeros that it starts each part from.
    Total(RawDeviceTable, RawTable),
    /// The next cache.
    Cached,
}

/// A table that is looked up, as a cache over a file of its own.
pub(super) struct Cached {
    pub parameter: usize,
    pub cache: Cache<RawDeviceTable>,
}

impl Workload {
    pub(super) fn is_cached(&self, parameter: usize) -> bool {
        self.indexed.iter().any(|&(index, _)| index == parameter)
    }

    /// Uploads those of `tables` that stay on the device, and counts their bytes.
    pub(super) fn give(
        &self,
        tables: &[RawTable],
        job: &Streamed<'_>,
    ) -> Result<(Vec<Given>, u64), Error> {
        let (mut given, mut bytes) = (Vec::new(), 0);
        for (index, (parameter, table)) in self.chain.parameters.iter().zip(tables).enumerate() {
            let mut upload = |table: &RawTable| {
                bytes += table.bytes().len() as u64;
                if bytes > job.memory / 2 {
                    return Err(self.usage(format!(
                        "`{}` must be on the device as a whole, for which --memory must be at least {}",
                        parameter.name,
                        2 * bytes
                    )));
                }
                RawDeviceTable::upload(job.device, table)
            };
            given.push(match parameter.role {
                Role::Uniform => Given::Uniform,
                Role::Lookup if self.is_cached(index) => Given::Cached,
                Role::Lookup => Given::Whole(upload(&table.copy_as(job.layout.clone(), 0)?)?),
                role if role.is_total() => {
                    let mut zeros =
                        RawTable::with_capacity(parameter.schema, AnyLayout::Aos, table.len())?;
                    zeros.push_defaults(table.len())?;
                    Given::Total(upload(&zeros)?, zeros)
                }
                _ => Given::Batch,
            });
        }
        Ok((given, bytes))
    }

    /// Copies the files of `parameter` to a row file in `folder`, and gives it `memory` bytes of the device.
    pub(super) fn cache(
        &self,
        parameter: usize,
        (job, sources): (&Streamed<'_>, &Sources<'_>),
        (folder, memory): (&Path, u64),
        checksum: &mut Checksum,
    ) -> Result<Cached, Error> {
        let schema = self.chain.parameters[parameter].schema;
        let pieces = self.pieces(sources, &[parameter], job.options)?.map(|piece| {
            let mut table = piece?.swap_remove(0);
            sources.settle(parameter, &mut table);
            checksum.add(&table, 0..table.len());
            Ok(table)
        });
        let files = Shards::temporary(folder, schema, pieces)?;
        // The host also keeps track of each row, which for small ones takes more than they do.
        let rows = usize::try_from(memory).unwrap_or(usize::MAX) / schema.size().max(16);
        let size = CacheSize::new(rows, rows);
        let cache = Cache::open(job.device, (schema, job.layout), files, size, |table| table)?;
        Ok(Cached { parameter, cache })
    }

    /// The tables of `batch` that are passed row by row, once the workload has seen them beside the `shared` ones.
    pub(super) fn complete(
        &self,
        batch: Vec<RawTable>,
        shared: &[RawTable],
    ) -> Result<Vec<RawTable>, Error> {
        let is_per_row = |index: usize| self.chain.parameters[index].role.is_per_row();
        if self.prepare.is_some() {
            let all = (0..batch.len()).map(|i| if is_per_row(i) { &batch[i] } else { &shared[i] });
            self.check_unprepared(all)?;
        }
        Ok(batch
            .into_iter()
            .enumerate()
            .filter(|&(index, _)| is_per_row(index))
            .map(|(_, table)| table)
            .collect())
    }

    /// Launches on the `tables` of a part, and gives what that adds to each total.
    pub(super) fn launch_part(
        &self,
        device: &Device,
        (given, shared, caches): (&mut [Given], &[RawTable], &[Cached]),
        tables: &mut [RawDeviceTable],
    ) -> Result<Snapshot, Error> {
        let mut cached: Vec<_> =
            caches.iter().map(|one| one.cache.table_mut()).collect::<Result<_, _>>()?;
        for launch in &self.chain.launches {
            let (mut tables, mut cached) = (tables.iter_mut(), cached.iter_mut());
            let all = given.iter_mut().map(|given| match given {
                Given::Batch => tables.next(),
                Given::Uniform => None,
                Given::Whole(table) | Given::Total(table, _) => Some(table),
                Given::Cached => cached.next().map(|table| &mut **table),
            });
            let mut all = Vec::from_iter(all);
            let arguments = launch.arguments.iter().map(|&index| match all[index].take() {
                Some(table) => Argument::Table(table),
                None => Argument::Uniform(shared[index].value(0)),
            });
            device.launch_exclusive(launch.kernel, arguments)?;
        }
        let mut totals = Snapshot::new();
        for (parameter, given) in self.chain.parameters.iter().zip(given) {
            if let Given::Total(total, zeros) = given {
                totals.set_raw(parameter.name, &total.download()?);
                total.write(zeros, &[true])?;
            }
        }
        Ok(totals)
    }
}
