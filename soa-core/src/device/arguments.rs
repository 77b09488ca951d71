//! The checks of a launch that are the same on every device.

use crate::Error;
use crate::backend::Argument;
use crate::compiler::Kernel;
use crate::kernel::Role;
use crate::record::Schema;

pub(super) fn wrong(kernel: &Kernel, reason: String) -> Error {
    Error::Arguments { kernel: kernel.name, reason }
}

/// For two per-row tables, each given by its parameter's index and its length.
#[cold]
fn unequal(kernel: &Kernel, tables: [(usize, usize); 2]) -> Error {
    let lists = |index: usize| kernel.parameters.get(index + 1).filter(|p| p.role.is_list_items());
    let [first, second] = tables.map(|(index, len)| match lists(index) {
        Some(lists) => format!("`{}` has {len} lists", lists.name),
        None if index == tables[0].0 => {
            format!("`{}` has {len} rows", kernel.parameters[index].name)
        }
        None => format!("`{}` has {len}", kernel.parameters[index].name),
    });
    let rule = match tables.iter().any(|&(index, _)| lists(index).is_some()) {
        true => "each row must have one list",
        false => "tables that are passed row by row must have one length",
    };
    wrong(kernel, format!("{first} and {second}; {rule}"))
}

/// The rows of the launch. `describe` gives a table's record and length.
#[inline]
pub(crate) fn check_launch<T>(
    kernel: &Kernel,
    arguments: &[Argument<'_, T>],
    describe: impl Fn(&T) -> (&'static Schema, usize),
) -> Result<usize, Error> {
    check_launch_on_lists(kernel, arguments, describe, |_| false)
}

/// As [`check_launch`], if the length of a table that `is_list` is only its capacity. It gives the
/// most rows that the launch can have.
#[inline]
pub(super) fn check_launch_on_lists<T>(
    kernel: &Kernel,
    arguments: &[Argument<'_, T>],
    describe: impl Fn(&T) -> (&'static Schema, usize),
    is_list: impl Fn(&T) -> bool,
) -> Result<usize, Error> {
    assert_eq!(arguments.len(), kernel.parameters.len(), "one argument for each parameter");
    kernel.check()?;
    let (mut first_table, mut most) = (None, None);
    for (index, (parameter, argument)) in kernel.parameters.iter().zip(arguments).enumerate() {
        let name = parameter.name;
        let (schema, len) = match argument {
            Argument::Table(table) => describe(table),
            Argument::Uniform(value) => (value.schema(), 1),
        };
        let is_uniform = matches!(argument, Argument::Uniform(_));
        assert!(
            schema == parameter.schema && is_uniform == (parameter.role == Role::Uniform),
            "the argument for `{name}` has another type"
        );
        if u32::try_from(len).is_err() {
            let reason =
                format!("`{name}` has {len} rows, and a launch takes at most {}", u32::MAX);
            return Err(wrong(kernel, reason));
        }
        if parameter.role.is_per_row() {
            most = Some(len.min(most.unwrap_or(len)));
            if matches!(argument, Argument::Table(table) if is_list(table)) {
                continue;
            }
            let (first, rows) = *first_table.get_or_insert((index, len));
            if len != rows {
                return Err(unequal(kernel, [(first, rows), (index, len)]));
            }
        }
    }
    Ok(most.unwrap_or(0))
}
