//! What a benchmark needs of an input, beyond a launch with all tables in one layout.

use std::time::{Duration, Instant};

use super::{Input, Layouts, Output, Parameter, RawDeviceTable, Staged};
use crate::workload::Arguments;
use crate::workload::chain::is_table;
use crate::{AnyLayout, Device, Error};

impl Output<'_> {
    /// The arguments after the launch. Panics unless they are `D`.
    pub fn typed<D: Arguments>(&self) -> D {
        D::from_tables(&Vec::from_iter(self.arguments().map(|(.., after)| after)))
    }
}

impl Input<'_> {
    /// As [`stage`](Self::stage), with a layout for each table.
    pub fn stage_in(&self, device: &Device, layouts: &Layouts) -> Result<Staged<'_>, Error> {
        Staged::new(self, device, layouts, false)
    }

    /// As [`stage_in`](Self::stage_in), but a GPU gets a large table only once for all that is staged
    /// of this input, and converts it itself.
    pub fn stage_each(&self, device: &Device, layouts: &Layouts) -> Result<Staged<'_>, Error> {
        Staged::new(self, device, layouts, true)
    }

    /// The arguments, for the plain function. Panics unless they are `D`.
    pub fn typed<D: Arguments>(&self) -> D {
        D::from_tables(&Vec::from_iter(self.arguments().map(|(_, table)| table)))
    }

    /// What the plain function has made of [`typed`](Self::typed), to be checked.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] unless the arguments are `D`, and [`Error::OutOfMemory`].
    pub fn output_of<D: Arguments>(&self, after: &D) -> Result<Output<'_>, Error> {
        let tables = after.to_tables()?;
        self.workload.check_count(tables.len())?;
        for ((parameter, _), table) in self.arguments().zip(&tables) {
            self.workload.check_table(parameter, (table.mapping(), table.len()), true)?;
        }
        Ok(Output::new(self, tables.into_iter().map(Some).collect()))
    }

    /// The bytes that one launch must move in any layout: the fields that the kernel reads, plus
    /// those that it writes. A table that is indexed counts once. Uniforms, totals and lists do not count.
    ///
    /// For a pipeline, each table of the input counts once, and those that it makes do not.
    pub fn bytes_touched(&self) -> u64 {
        let lens = Vec::from_iter(self.arguments().map(|(_, table)| table.len()));
        let launched = self.workload.chain.invocations.iter().flat_map(|one| one.parameters());
        let given = self.workload.tables().iter().take(lens.len()).enumerate();
        let all = launched
            .map(|one| one as (usize, &Parameter))
            .chain(given.filter(|_| self.workload.is_pipeline()));
        let bytes = all.filter(|(_, p)| is_table(p.role)).flat_map(|(index, parameter)| {
            let len = lens[index];
            parameter.schema.leaves().iter().zip(&parameter.access).map(move |(leaf, access)| {
                let passes = u64::from(access.read) + u64::from(access.written);
                passes * (leaf.ty().size() * len) as u64
            })
        });
        bytes.sum()
    }

    /// The bytes of all tables as structs, and those of only the fields that a launch reads or
    /// writes. Lists and totals do not count, but all that a pipeline makes does, as an estimate.
    pub fn footprint(&self) -> [u64; 2] {
        let made = self.workload.outline().map_or(0, |outline| outline.made_row_size);
        let tables = self.workload.tables().iter().zip(self.arguments().map(|(_, table)| table));
        let tables = tables.filter(|(parameter, _)| is_table(parameter.role));
        tables.fold([made as u64 * self.rows() as u64; 2], |[all, used], (parameter, table)| {
            let leaves = parameter.schema.leaves().iter().zip(&parameter.access);
            let in_use = leaves.filter(|(_, access)| access.read || access.written);
            let row: usize = in_use.map(|(leaf, _)| leaf.ty().size()).sum();
            let rows = table.len() as u64;
            [all + rows * parameter.schema.size() as u64, used + rows * row as u64]
        })
    }

    /// For each of `rounds`, the time to upload all tables, to download them, and to convert those
    /// that are not AoS from it on the device. All memory is there before. Lists and totals do not count.
    pub fn time_transfers(
        &self,
        device: &Device,
        layouts: &Layouts,
        rounds: usize,
    ) -> Result<[Vec<Duration>; 3], Error> {
        let [mut uploads, mut downloads, mut conversions] =
            [(); 3].map(|()| vec![Duration::ZERO; rounds]);
        let time = |sums: &mut [Duration], work: &mut dyn FnMut() -> Result<(), Error>| {
            sums.iter_mut().try_for_each(|sum| {
                device.sync()?;
                let start = Instant::now();
                work().and_then(|()| device.sync()).map(|()| *sum += start.elapsed())
            })
        };
        for (parameter, structs) in self.arguments().filter(|(p, _)| is_table(p.role)) {
            let (layout, all) = (layouts.of(parameter.name).clone(), parameter.schema.choose_all());
            let mut on_host = structs.copy_as(layout.clone(), 0)?;
            let mut on_device = RawDeviceTable::upload(device, &on_host)?;
            time(&mut uploads, &mut || on_device.write(&on_host, &all))?;
            time(&mut downloads, &mut || on_device.read(&mut on_host, &all))?;
            drop((on_host, on_device));
            if layout != AnyLayout::Aos {
                let structs = RawDeviceTable::upload(device, structs)?;
                // This compiles the conversion, and touches the pages.
                let mut converted = structs.convert(&layout)?;
                for sum in &mut conversions {
                    *sum += device.time(|timed| converted.restore(timed, &structs, &all))?.duration;
                }
            }
        }
        Ok([uploads, downloads, conversions])
    }
}
