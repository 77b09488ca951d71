//! The arguments after a launch, back on the host.

use std::fmt;
use std::path::Path;

use super::names::qualified;
use super::{Input, Mismatch};
use crate::kernel::{Parameter, Role};
use crate::scalar::{Primitive, with_primitive};
use crate::table::RawTable;
use crate::{Error, io};

/// What a launch made of an [`Input`], from [`Staged::download`](super::Staged::download).
pub struct Output<'a> {
    input: &'a Input<'a>,
    /// For each parameter, nothing if it is a uniform.
    tables: Vec<Option<RawTable>>,
}

impl<'a> Output<'a> {
    pub(super) fn new(input: &'a Input<'a>, tables: Vec<Option<RawTable>>) -> Self {
        Self { input, tables }
    }

    /// Each parameter, with its table before and after.
    fn arguments(&self) -> impl Iterator<Item = (&Parameter, &RawTable, &RawTable)> {
        (self.input.arguments().zip(&self.tables)).map(|((parameter, before), after)| {
            (parameter, before, after.as_ref().unwrap_or(before))
        })
    }

    /// Checks that this is the result of exactly one launch: fields that the kernel never assigns
    /// have the bits that they had, and the workload's own check passes.
    ///
    /// # Errors
    ///
    /// [`Error::Wrong`], with the first wrong row and field.
    pub fn check(&self) -> Result<(), Error> {
        let workload = self.input.workload;
        let (before, after): (Vec<_>, Vec<_>) =
            self.arguments().map(|(_, before, after)| (before, after)).unzip();
        let stray = self.arguments().filter_map(|(p, before, after)| stray_write(p, before, after));
        // The check may index by fields that it trusts to be unchanged, so it comes second.
        let verdict = match stray.min_by_key(Mismatch::row) {
            Some(mismatch) => Err(mismatch),
            None => (workload.check)(&before, &after),
        };
        verdict.map_err(|mismatch| Error::Wrong { kernel: workload.name().to_owned(), mismatch })
    }

    /// Writes every field of the tables that the kernel takes as `&mut`, side by side.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, in which case an existing one is as it was, or if the kernel
    /// has no such table.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let changed = self.arguments().filter(|(parameter, ..)| parameter.role == Role::RowMut);
        let tables: Vec<_> = changed.map(|(parameter, _, after)| (parameter.name, after)).collect();
        if tables.is_empty() {
            let reason = "it changes no table, so there is nothing to write".into();
            return Err(self.input.workload.usage(reason));
        }
        io::write(path, &tables)
    }
}

/// The first value that changed although the kernel never assigns its field.
fn stray_write(parameter: &Parameter, before: &RawTable, after: &RawTable) -> Option<Mismatch> {
    let leaves = parameter.schema.leaves();
    let kept: Vec<usize> = (0..leaves.len()).filter(|&i| !parameter.access[i].written).collect();
    let (row, index) = (0..before.len())
        .flat_map(|row| kept.iter().map(move |&index| (row, index)))
        .find(|&(row, index)| before.bits(row, index) != after.bits(row, index))?;
    let leaf = &leaves[index];
    let show = |table: &RawTable| {
        let bits = table.bits(row, index);
        with_primitive!(leaf.ty(), P => P::from_bits64(bits).to_string())
    };
    let expected = format!("{}, as before the launch", show(before));
    Some(Mismatch::new(row, qualified(parameter, leaf), show(after), expected))
}

impl fmt::Debug for Output<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the result of {:?}", self.input)
    }
}
