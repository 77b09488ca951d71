//! A layout for each table of a workload.

use crate::AnyLayout;

/// A layout for all tables, with exceptions by name, and with the steps of a pipeline that
/// [convert](super::Context::with_conversion) a table.
#[derive(Clone, Debug)]
pub struct Layouts {
    /// That of each table that is not in `tables`.
    default: AnyLayout,
    tables: Vec<(String, AnyLayout)>,
    /// Each table, step and layout.
    conversions: Vec<(String, String, AnyLayout)>,
}

impl Layouts {
    /// All tables in `layout`.
    pub fn new(layout: AnyLayout) -> Self {
        Self { default: layout, tables: Vec::new(), conversions: Vec::new() }
    }

    /// Gives the table `name` another layout.
    #[must_use]
    pub fn with_layout(mut self, name: &str, layout: AnyLayout) -> Self {
        self.tables.retain(|(known, _)| known != name);
        self.tables.push((name.to_owned(), layout));
        self
    }

    /// As [`Context::with_conversion`](super::Context::with_conversion).
    #[must_use]
    pub fn with_conversion(mut self, name: &str, step: &str, layout: AnyLayout) -> Self {
        self.conversions.retain(|known| (known.0.as_str(), known.1.as_str()) != (name, step));
        self.conversions.push((name.to_owned(), step.to_owned(), layout));
        self
    }

    /// The layout of the table `name`.
    pub fn of(&self, name: &str) -> &AnyLayout {
        let own = self.tables.iter().find(|(known, _)| known == name);
        own.map_or(&self.default, |(_, layout)| layout)
    }

    /// That of a table that has no name.
    pub(crate) fn of_others(&self) -> &AnyLayout {
        &self.default
    }

    /// Each step that converts the table `name`, with its layout.
    pub(crate) fn conversions_of(&self, name: &str) -> Vec<(String, AnyLayout)> {
        let own = self.conversions.iter().filter(|(table, ..)| table == name);
        own.map(|(_, step, layout)| (step.clone(), layout.clone())).collect()
    }
}
