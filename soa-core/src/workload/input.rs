//! The arguments of one launch, on the host.

use std::fmt;

use super::chain::{Launch, is_table};
use super::names::Setting;
use super::originals::Originals;
use super::{Staged, Workload};
use crate::backend::Argument;
use crate::compiler::Parameter;
use crate::device::check_launch;
use crate::kernel::Role;
use crate::table::RawTable;
use crate::{AnyLayout, Device, Error};

/// Arguments for a [`Workload`]'s kernel, generated or read from files.
pub struct Input<'a> {
    pub(super) workload: &'a Workload,
    /// An AoS table for each parameter. A uniform has one row.
    tables: Vec<RawTable>,
    rows: usize,
    pub(super) originals: Originals,
}

impl<'a> Input<'a> {
    pub(super) fn new(workload: &'a Workload, tables: Vec<RawTable>) -> Result<Self, Error> {
        let mut input = Self { workload, tables, rows: 0, originals: Originals::default() };
        input.complete()?;
        Ok(input)
    }

    /// Lets the workload prepare the tables, and checks that they go together.
    fn complete(&mut self) -> Result<(), Error> {
        if let Some(prepare) = &self.workload.prepare {
            self.tables = prepare(self.workload, &Vec::from_iter(&self.tables))?;
        }
        // The first launch comes last, and gives the rows.
        for Launch { kernel, arguments } in self.workload.chain.launches.iter().rev() {
            let argument = |(parameter, &index): (&Parameter, &usize)| match parameter.role {
                Role::Uniform => Argument::Uniform(self.tables[index].value(0)),
                _ => Argument::Table(&self.tables[index]),
            };
            let arguments = kernel.parameters.iter().zip(arguments).map(argument);
            self.rows =
                check_launch(kernel, &Vec::from_iter(arguments), |t| (t.schema(), t.len()))?;
        }
        Ok(())
    }

    pub(super) fn arguments(&self) -> impl Iterator<Item = (&Parameter, &RawTable)> {
        self.workload.chain.parameters.iter().zip(&self.tables)
    }

    pub(super) fn into_tables(self) -> Vec<RawTable> {
        self.tables
    }

    /// Gives each named uniform its value, or each named field one value in all rows. The workload
    /// sees them all at once, since some are valid only together.
    ///
    /// Names and values are spelled as in a file. A name that several parameters have is qualified: `track.x`.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if a name is not exactly one field's, or a value does not suit its type
    /// or the kernel.
    pub fn with_values(mut self, values: &[(&str, &str)]) -> Result<Self, Error> {
        for (name, value) in values {
            let setting = Setting::parse(self.workload, name, value)?;
            setting.apply(&mut self.tables[setting.parameter]);
        }
        if !values.is_empty() {
            self.complete()?;
        }
        Ok(self)
    }

    /// The rows of a launch.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The bytes that one launch must move in any layout: the fields that the kernel reads, plus
    /// those that it writes. A table that is indexed counts once. Uniforms, totals and lists do not count.
    pub fn bytes_touched(&self) -> u64 {
        let launches = self.workload.chain.launches.iter();
        let tables =
            launches.flat_map(|launch| launch.kernel.parameters.iter().zip(&launch.arguments));
        let tables = (tables.map(|(parameter, &index)| (parameter, &self.tables[index])))
            .filter(|(p, _)| is_table(p.role));
        let bytes = tables.flat_map(|(parameter, table)| {
            parameter.schema.leaves().iter().zip(&parameter.access).map(|(leaf, access)| {
                let passes = u64::from(access.read) + u64::from(access.written);
                passes * (leaf.ty().size() * table.len()) as u64
            })
        });
        bytes.sum()
    }

    /// Copies the tables to `device`, all in `layout`.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`].
    pub fn stage(&self, device: &Device, layout: &AnyLayout) -> Result<Staged<'_>, Error> {
        Staged::new(self, device, &|_| layout.clone(), false)
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows for `{}`", self.rows, self.workload.name())
    }
}
