//! The checks of a launch that are the same on every device.

use crate::Error;
use crate::backend::Argument;
use crate::compiler::Kernel;
use crate::kernel::Role;
use crate::record::Schema;

pub(super) fn wrong(kernel: &Kernel, reason: String) -> Error {
    Error::Arguments { kernel: kernel.name, reason }
}

/// The rows of the launch. `describe` gives a table's record and length.
#[inline]
pub(crate) fn check_launch<T>(
    kernel: &Kernel,
    arguments: &[Argument<'_, T>],
    describe: impl Fn(&T) -> (&'static Schema, usize),
) -> Result<usize, Error> {
    assert_eq!(arguments.len(), kernel.parameters.len(), "one argument for each parameter");
    kernel.check()?;
    let mut first_table = None;
    for (parameter, argument) in kernel.parameters.iter().zip(arguments) {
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
            let (first, rows) = *first_table.get_or_insert((name, len));
            if len != rows {
                let reason = format!(
                    "`{first}` has {rows} rows and `{name}` has {len}; tables that are passed row \
                     by row must have one length"
                );
                return Err(wrong(kernel, reason));
            }
        }
    }
    Ok(first_table.map_or(0, |(_, rows)| rows))
}
