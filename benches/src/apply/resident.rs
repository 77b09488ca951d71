//! The arguments that stay on the device for all batches, and the launch on one.

use soa_core::raw::{Argument, RawCache, RawDeviceTable, RawTable, Role};
use soa_core::stream::Snapshot;
use soa_core::{AnyLayout, Error};

use super::Job;
use super::results::written_as;

pub(super) struct Resident<'a> {
    job: &'a Job<'a>,
    /// One for each parameter.
    given: Vec<Given>,
}

enum Given {
    Uniform(RawTable),
    Table(RawDeviceTable),
    /// It comes with each batch, or from a cache.
    Streamed,
}

/// `tables`, one for each parameter, in the job's layouts if they have any. Each is freed as soon as it is converted.
pub(super) fn in_layout(job: &Job<'_>, tables: Vec<RawTable>) -> Result<Vec<RawTable>, Error> {
    let pairs = job.workload.parameters().iter().zip(tables);
    let converted = pairs.map(|(parameter, table)| match parameter.role {
        role if role == Role::Uniform || role.is_total() => Ok(table),
        _ => table.copy_as(job.layouts.of(parameter.name).clone(), 0),
    });
    converted.collect()
}

impl<'a> Resident<'a> {
    /// `tables` has one for each parameter. `room` gives nothing for those that are streamed, and for
    /// a list the rows that it is to have room for.
    pub(super) fn upload(
        job: &'a Job<'a>,
        tables: &[RawTable],
        room: impl Fn(usize) -> Option<usize>,
    ) -> Result<Self, Error> {
        let all = job.workload.parameters().iter().zip(tables).enumerate();
        let given = all.map(|(index, (parameter, table))| match (parameter.role, room(index)) {
            (_, None) => Ok(Given::Streamed),
            (Role::Uniform, _) => table.copy_as(AnyLayout::Aos, 0).map(Given::Uniform),
            (Role::Append, Some(rows)) => {
                RawDeviceTable::upload_list(job.device, table, rows).map(Given::Table)
            }
            _ => RawDeviceTable::upload(job.device, table).map(Given::Table),
        });
        Ok(Self { job, given: given.collect::<Result<_, _>>()? })
    }

    /// Starts the workload. What is streamed takes the next table of `batch`, or its own of `caches`.
    pub(super) fn launch(
        &mut self,
        batch: &mut [RawDeviceTable],
        caches: &[(usize, RawCache)],
    ) -> Result<(), Error> {
        let mut batch = batch.iter_mut();
        let arguments =
            self.given.iter_mut().enumerate().filter_map(|(index, given)| match given {
                Given::Uniform(value) => Some(Argument::Uniform(value)),
                Given::Table(table) => Some(Argument::Table(table)),
                Given::Streamed => match caches.iter().find(|(cached, _)| *cached == index) {
                    Some((_, cache)) => Some(Argument::Cache(cache)),
                    None => batch.next().map(Argument::Table),
                },
            });
        self.job.workload.launch(self.job.device, arguments.collect())
    }

    /// Waits, and gives what has been added to each total. They start again from zero.
    pub(super) fn take_totals(&mut self) -> Result<Snapshot, Error> {
        let mut totals = Snapshot::new();
        for (parameter, given) in self.job.workload.parameters().iter().zip(&mut self.given) {
            if let Given::Table(total) = given
                && let Some(kind) = parameter.role.total()
                && parameter.role.is_accumulator()
            {
                let added = total.download()?;
                totals.set_raw_table(parameter.name, &added);
                total.overwrite(&soa_core::raw::totals::emptied(kind, &added)?)?;
            }
        }
        Ok(totals)
    }

    /// A table for each parameter, which is empty unless it is a result.
    pub(super) fn download_results(self) -> Result<Vec<RawTable>, Error> {
        let workload = self.job.workload;
        let tables = self.given.into_iter().enumerate().map(|(index, given)| match given {
            Given::Table(table) if written_as(workload, index).is_some() => table.download(),
            _ => RawTable::with_capacity(workload.parameters()[index].schema, AnyLayout::Aos, 0),
        });
        tables.collect()
    }
}
