//! The fields of a kernel's parameters, by name.

use soa_core::raw::{Input, Parameter, RawTable, Role, files};
use soa_core::workload::Workload;
use soa_core::{Error, Schema};

use crate::errors::usage;

/// So many names are enough to show how a kernel's fields are spelled.
const NAMES_SHOWN: usize = 40;

/// One value for one field in all rows.
pub(super) struct Setting {
    pub parameter: usize,
    /// The leaf that is named and those that follow from it, such as an `Option`'s flag, with their bits.
    pub leaves: Vec<(usize, u64)>,
}

impl Setting {
    pub(super) fn parse(workload: &Workload, name: &str, value: &str) -> Result<Self, Error> {
        let is_input = |p: &Parameter| {
            !p.role.is_total() && p.role != Role::Append && !is_prepared(workload, p)
        };
        let (parameter, leaf) = find(workload, name, is_input)?;
        let leaves = files::parse_field(value, workload.parameters()[parameter].schema, leaf)
            .map_err(|why| usage(workload, format!("cannot set `{name}`: {why}")))?;
        Ok(Self { parameter, leaves })
    }

    /// `table` is that of its parameter.
    pub(super) fn apply(&self, table: &mut RawTable) {
        for &(leaf, bits) in &self.leaves {
            (0..table.len()).for_each(|row| table.set_bits(row, leaf, bits));
        }
    }
}

/// Gives each named uniform its value, or each named field one value in all rows. The workload
/// prepares them all at once, since some are valid only together.
pub(crate) fn with_values<'a>(
    workload: &'a Workload,
    input: Input<'a>,
    values: &[(&str, &str)],
) -> Result<Input<'a>, Error> {
    if values.is_empty() {
        return Ok(input);
    }
    let mut tables = input.into_tables();
    for (name, value) in values {
        let setting = Setting::parse(workload, name, value)?;
        setting.apply(&mut tables[setting.parameter]);
    }
    Input::new(workload, tables)
}

/// Whether the workload's `prepare` fills `parameter`.
pub(crate) fn is_prepared(workload: &Workload, parameter: &Parameter) -> bool {
    workload.prepared_tables().unwrap_or_default().iter().any(|name| name == parameter.name)
}

/// The parameter and the leaf that `name` means, spelled as a column would be, `among` some parameters.
pub(super) fn find(
    workload: &Workload,
    name: &str,
    among: impl Fn(&Parameter) -> bool,
) -> Result<(usize, usize), Error> {
    let parameters = workload.parameters();
    let fields = |p: &Parameter| if among(p) { p.schema } else { Schema::of::<()>() };
    let tables: Vec<_> = parameters.iter().map(|p| (p.name, fields(p))).collect();
    let (problem, choices) = match &files::find_leaves(name, &tables)[..] {
        &[only] => return Ok(only),
        [] => {
            let leaves = |p: usize| (0..tables[p].1.leaves().len()).map(move |leaf| (p, leaf));
            ("is not the name of a single field", (0..tables.len()).flat_map(leaves).collect())
        }
        several => ("is a field of several parameters", several.to_vec()),
    };
    let names: Vec<String> = (choices.iter().take(NAMES_SHOWN))
        .map(|&(p, leaf)| parameters[p].leaf_name(leaf))
        .collect();
    let more = if choices.len() > NAMES_SHOWN { ", ..." } else { "" };
    Err(usage(workload, format!("`{name}` {problem}; use one of {}{more}", names.join(", "))))
}
