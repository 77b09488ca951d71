//! The arguments of one launch, on the host.

use std::fmt;

use super::names::Setting;
use super::{Staged, Workload};
use crate::device::{Argument, check_launch};
use crate::kernel::{Parameter, Role};
use crate::table::RawTable;
use crate::{AnyLayout, Device, Error};

/// Arguments for a [`Workload`]'s kernel, generated or read from files.
pub struct Input<'a> {
    pub(super) workload: &'a Workload,
    /// An AoS table for each parameter. A uniform has one row.
    tables: Vec<RawTable>,
    rows: usize,
}

impl<'a> Input<'a> {
    pub(super) fn new(workload: &'a Workload, tables: Vec<RawTable>) -> Result<Self, Error> {
        let mut input = Self { workload, tables, rows: 0 };
        let arguments: Vec<_> = (input.arguments())
            .map(|(parameter, table)| match parameter.role {
                Role::Uniform => Argument::Uniform(table.value(0)),
                _ => Argument::Table(table),
            })
            .collect();
        input.rows = check_launch(workload.kernel, &arguments, |t| (t.schema(), t.len()))?;
        Ok(input)
    }

    pub(super) fn arguments(&self) -> impl Iterator<Item = (&Parameter, &RawTable)> {
        self.workload.kernel.parameters.iter().zip(&self.tables)
    }

    /// Gives a uniform a value, or a field one value in all rows.
    ///
    /// Both are spelled as in a file. A name that several parameters have is qualified: `track.x`.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if `name` is not exactly one field's, or `value` does not suit its type.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        Setting::parse(self.workload, name, value).map(|setting| setting.apply(&mut self.tables))
    }

    /// The rows of a launch.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The bytes that one launch must move in any layout: the fields that the kernel reads, plus
    /// those that it writes. A lookup table counts as read once, and uniforms do not count.
    pub fn bytes_touched(&self) -> u64 {
        let tables = self.arguments().filter(|(parameter, _)| parameter.role != Role::Uniform);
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
        Staged::new(self, device, layout)
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows for `{}`", self.rows, self.workload.name())
    }
}
