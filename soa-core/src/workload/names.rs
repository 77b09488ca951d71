//! The fields of a kernel's parameters, by name.

use super::Workload;
use crate::kernel::Parameter;
use crate::table::RawTable;
use crate::{Error, Leaf, io};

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
        let (parameter, leaf) = find(workload, name)?;
        let bits =
            io::parse_leaf(value, &workload.kernel.parameters[parameter].schema.leaves()[leaf])
                .map_err(|why| workload.usage(format!("cannot set `{name}`: {why}")))?;
        Ok(Self { parameter, leaf, bits })
    }

    /// `tables` has one for each parameter.
    pub(super) fn apply(&self, tables: &mut [RawTable]) {
        let table = &mut tables[self.parameter];
        (0..table.len()).for_each(|row| table.set_bits(row, self.leaf, self.bits));
    }
}

/// The parameter and the leaf that `name` means, spelled as a column would be.
pub(super) fn find(workload: &Workload, name: &str) -> Result<(usize, usize), Error> {
    let parameters = &workload.kernel.parameters;
    let tables: Vec<_> = parameters.iter().map(|p| (p.name, p.schema)).collect();
    let (problem, choices) = match &io::find_leaves(name, &tables)[..] {
        &[only] => return Ok(only),
        [] => {
            let leaves = |p: usize| (0..tables[p].1.leaves().len()).map(move |leaf| (p, leaf));
            ("is not the name of a single field", (0..tables.len()).flat_map(leaves).collect())
        }
        several => ("is a field of several parameters", several.to_vec()),
    };
    let names: Vec<String> = (choices.iter().take(NAMES_SHOWN))
        .map(|&(p, leaf)| qualified(&parameters[p], &parameters[p].schema.leaves()[leaf]))
        .collect();
    let more = if choices.len() > NAMES_SHOWN { ", ..." } else { "" };
    Err(workload.usage(format!("`{name}` {problem}; use one of {}{more}", names.join(", "))))
}

/// A leaf as the kernel's source spells it, such as `track.c[3]`.
pub(super) fn qualified(parameter: &Parameter, leaf: &Leaf) -> String {
    let dot = if leaf.path().is_empty() || leaf.path().starts_with('[') { "" } else { "." };
    format!("{}{dot}{}", parameter.name, leaf.path())
}
