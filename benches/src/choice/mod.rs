//! One entry of `--layout`: a layout for all tables, with exceptions and conversions.

#[cfg(test)]
mod tests;
mod text;
mod validity;

use std::collections::BTreeMap;

use soa_core::raw::Layouts;
use soa_core::workload::Workload;
use soa_core::{AnyLayout, Error, Grouped, Schema};

pub(crate) use text::is_spellable;
pub(crate) use validity::check_choices;

/// It is written `soa+points=aos+points@fit=aosoa8`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Choice {
    pub default: AnyLayout,
    /// Sorted, so that equal choices have one name in results.
    pub exceptions: BTreeMap<Place, TableLayout>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub table: String,
    /// For a conversion, the step that makes it.
    pub step: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TableLayout {
    Named(AnyLayout),
    /// The paths of each group's fields. The other fields form one more group.
    Groups(Vec<Vec<String>>),
}

impl From<AnyLayout> for Choice {
    fn from(default: AnyLayout) -> Self {
        Self { default, exceptions: BTreeMap::new() }
    }
}

impl Place {
    pub(crate) fn of(table: &str) -> Self {
        Self { table: table.to_owned(), step: None }
    }
}

impl Choice {
    /// The layout in which `table` is stored.
    pub(crate) fn of(&self, table: &str) -> TableLayout {
        let own = self.exceptions.get(&Place::of(table)).cloned();
        own.unwrap_or_else(|| TableLayout::Named(self.default.clone()))
    }

    /// Gives `table` this layout, and no conversion.
    pub(crate) fn set(&mut self, table: &str, layout: &TableLayout) {
        self.exceptions.retain(|place, _| place.table != table);
        if self.of(table) != *layout {
            self.exceptions.insert(Place::of(table), layout.clone());
        }
    }

    /// Each exception for a table of `workload`, with the table's record.
    pub(crate) fn exceptions_in(
        &self,
        workload: &Workload,
    ) -> impl Iterator<Item = (&Place, &TableLayout, &'static Schema)> {
        self.exceptions.iter().filter_map(|(place, layout)| {
            let table = workload.tables_with_layouts().find(|table| table.name == place.table)?;
            Some((place, layout, table.schema))
        })
    }

    /// It is an error if groups name a field that their table lacks.
    pub(crate) fn layouts(&self, workload: &Workload) -> Result<Layouts, Error> {
        let all = Layouts::new(self.default.clone());
        self.exceptions_in(workload).try_fold(all, |all, (place, layout, record)| {
            let layout = layout.for_record(record)?;
            Ok(match &place.step {
                Some(step) => all.with_conversion(&place.table, step, layout),
                None => all.with_layout(&place.table, layout),
            })
        })
    }

    /// Whether it names fields, and so does not suit every record.
    pub(crate) fn has_groups(&self) -> bool {
        self.exceptions.values().any(|layout| matches!(layout, TableLayout::Groups(_)))
    }

    /// The most rows that a table is padded to a multiple of.
    pub(crate) fn block_rows(&self) -> usize {
        let blocks = self.exceptions.values().map(|layout| match layout {
            TableLayout::Named(layout) => layout.block_rows(),
            TableLayout::Groups(_) => 1,
        });
        blocks.fold(self.default.block_rows(), usize::max)
    }
}

impl TableLayout {
    pub(crate) fn for_record(&self, record: &Schema) -> Result<AnyLayout, Error> {
        let groups = match self {
            Self::Named(layout) => return Ok(layout.clone()),
            Self::Groups(groups) => Vec::from_iter(named(groups)),
        };
        let groups = Vec::from_iter(groups.iter().map(|(name, paths)| (&name[..], &paths[..])));
        Grouped::of_schema(record, &groups).map(AnyLayout::Grouped)
    }
}

/// Each group with a name, as `Grouped::of` takes them.
pub(crate) fn named(groups: &[Vec<String>]) -> impl Iterator<Item = (String, Vec<&str>)> {
    (1..).zip(groups).map(|(n, paths)| (format!("hot{n}"), paths.iter().map(|p| &p[..]).collect()))
}
