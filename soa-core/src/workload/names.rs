//! The fields of a kernel's parameters, by name.

use super::Workload;
use crate::compiler::Parameter;
use crate::kernel::Role;
use crate::table::RawTable;
use crate::{Error, Schema, io};

/// So many names are enough to show how a kernel's fields are spelled.
const NAMES_SHOWN: usize = 40;

/// One value for one leaf in all rows.
pub(super) struct Setting {
    pub parameter: usize,
    pub leaf: usize,
    bits: u64,
}

impl Setting {
    pub(super) fn parse(workload: &Workload, name: &str, value: &str) -> Result<Self, Error> {
        let is_input = |p: &Parameter| {
            !p.role.is_total() && p.role != Role::Append && !workload.is_prepared(p)
        };
        let (parameter, leaf) = find(workload, name, is_input)?;
        let bits =
            io::parse_leaf(value, &workload.chain.parameters[parameter].schema.leaves()[leaf])
                .map_err(|why| workload.usage(format!("cannot set `{name}`: {why}")))?;
        Ok(Self { parameter, leaf, bits })
    }

    /// `table` is that of its parameter.
    pub(super) fn apply(&self, table: &mut RawTable) {
        (0..table.len()).for_each(|row| table.set_bits(row, self.leaf, self.bits));
    }
}

/// The parameter and the leaf that `name` means, spelled as a column would be, `among` some parameters.
pub(super) fn find(
    workload: &Workload,
    name: &str,
    among: impl Fn(&Parameter) -> bool,
) -> Result<(usize, usize), Error> {
    let parameters = &workload.chain.parameters;
    let fields = |p: &Parameter| if among(p) { p.schema } else { Schema::of::<()>() };
    let tables: Vec<_> = parameters.iter().map(|p| (p.name, fields(p))).collect();
    let (problem, choices) = match &io::find_leaves(name, &tables)[..] {
        &[only] => return Ok(only),
        [] => {
            let leaves = |p: usize| (0..tables[p].1.leaves().len()).map(move |leaf| (p, leaf));
            ("is not the name of a single field", (0..tables.len()).flat_map(leaves).collect())
        }
        several => ("is a field of several parameters", several.to_vec()),
    };
    let names: Vec<String> = (choices.iter().take(NAMES_SHOWN))
        .map(|&(p, leaf)| parameters[p].schema.leaves()[leaf].path_from(parameters[p].name))
        .collect();
    let more = if choices.len() > NAMES_SHOWN { ", ..." } else { "" };
    Err(workload.usage(format!("`{name}` {problem}; use one of {}{more}", names.join(", "))))
}
