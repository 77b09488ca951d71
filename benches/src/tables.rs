//! What a kernel does with each of its tables.

use soa_core::raw::{Invocation, Parameter, Role, Spread, byte_offsets};
use soa_core::workload::Workload;
use soa_core::{AnyLayout, Error, Leaf, Schema};

use crate::choice::Choice;

/// What a launch does with a table that has a layout.
pub(crate) struct TableUse {
    pub name: &'static str,
    /// Its place among the workload's tables, or past them if a pipeline has not named it.
    pub index: usize,
    /// Its type, as the kernel spells it.
    pub spelled_type: String,
    pub schema: &'static Schema,
    pub walk: Walk,
    /// Where the rows are that a warp reaches. They are consecutive unless the table is indexed.
    pub spread: Spread,
    /// In the order of the schema.
    pub leaves: Vec<LeafUse>,
}

/// How the rows of a launch reach a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Walk {
    /// Each has its own row.
    PerRow,
    /// By an index that they compute.
    Indexed,
    /// They add rows to its end.
    Appended,
}

/// What a launch does with one leaf.
#[derive(Clone, Copy)]
pub(crate) struct LeafUse {
    pub leaf: &'static Leaf,
    /// Whether a result depends on its value.
    pub read: bool,
    /// Whether it is fetched: it is read, or some rows store it back unchanged.
    pub loaded: bool,
    /// Whether it is stored.
    pub written: bool,
}

impl TableUse {
    /// The tables of `kernel`, in the order of its parameters.
    pub(crate) fn all(kernel: &Invocation) -> Vec<Self> {
        let tables = kernel.parameters().filter_map(|(index, parameter)| {
            Self::of((index, parameter), kernel.spread(index).unwrap_or(Spread::Consecutive))
        });
        tables.collect()
    }

    /// Nothing for a uniform or a total.
    fn of((index, parameter): (usize, &Parameter), spread: Spread) -> Option<Self> {
        let walk = match parameter.role {
            Role::Row | Role::RowMut => Walk::PerRow,
            role if role.is_indexed() || role.is_list_items() => Walk::Indexed,
            Role::Append => Walk::Appended,
            _ => return None,
        };
        let leaves = parameter.schema.leaves().iter().zip(&parameter.access);
        let leaves = leaves.map(|(leaf, access)| LeafUse {
            leaf,
            read: access.read,
            loaded: access.loaded,
            written: access.written,
        });
        Some(Self {
            name: parameter.name,
            index,
            spelled_type: parameter.spelled_type(),
            schema: parameter.schema,
            walk,
            spread,
            leaves: leaves.collect(),
        })
    }

    /// Nothing if its groups do not suit the record. It must have the workload's name for it.
    pub(crate) fn layout_in(&self, choice: &Choice) -> Option<AnyLayout> {
        choice.of(self.name).for_record(self.schema).ok()
    }

    /// A function from a row and the index of a leaf to its byte in a table of `rows` rows.
    pub(crate) fn offsets(
        &self,
        layout: &AnyLayout,
        rows: usize,
    ) -> Result<impl Fn(usize, usize) -> usize + use<>, Error> {
        byte_offsets(self.schema, layout, rows)
    }
}

/// Each table of `workload` once, with what all its launches do to it.
pub(crate) fn tables_of(workload: &Workload) -> Vec<TableUse> {
    if workload.is_pipeline() {
        // The layout of offsets is not the pipeline's to choose.
        let named = workload
            .tables()
            .iter()
            .enumerate()
            .filter(|(_, table)| !table.name.ends_with(".offsets"));
        return named.filter_map(|table| TableUse::of(table, Spread::Consecutive)).collect();
    }
    let mut tables: Vec<TableUse> = Vec::new();
    for table in workload.invocations().iter().flat_map(TableUse::all) {
        let Some(known) = tables.iter_mut().find(|known| known.name == table.name) else {
            tables.push(table);
            continue;
        };
        for (known, leaf) in known.leaves.iter_mut().zip(table.leaves) {
            known.read |= leaf.read;
            known.loaded |= leaf.loaded;
            known.written |= leaf.written;
        }
    }
    tables
}
