//! An input from files.

use std::path::Path;
use std::sync::Arc;

use super::names::{Setting, find};
use super::{Input, Rng, Workload};
use crate::compiler::Parameter;
use crate::io::{self, Destination, Need};
use crate::kernel::Role;
use crate::table::RawTable;
use crate::{AnyLayout, Error, ReadOptions};

/// Where the values of each parameter come from.
pub(super) struct Sources<'p> {
    /// Each with the parameters that it fills, of which there is at least one.
    pub files: Vec<(&'p Path, Vec<usize>)>,
    /// For each leaf of each parameter.
    pub needs: Vec<Vec<Need>>,
    settings: Vec<Setting>,
    /// What is done to the rows of each file as they are read.
    pub adjust: Adjust,
}

/// Gets a parameter, the number and the path of one of its files, and a table whose rows from some
/// row on have just come from that.
pub(super) type Adjust = Arc<
    dyn Fn(usize, (usize, &Path), &mut Destination<'_>, usize) -> Result<(), Error> + Send + Sync,
>;

impl<'p> Sources<'p> {
    /// The files of `parameter`, in order.
    pub(super) fn paths(&self, parameter: usize) -> Vec<&'p Path> {
        let own = self.files.iter().filter(|(_, filled)| filled.contains(&parameter));
        own.map(|&(path, _)| path).collect()
    }

    /// The parameters that the files of `parameter` fill, in order.
    pub(super) fn filled_with(&self, parameter: usize) -> &[usize] {
        let own = self.files.iter().find(|(_, filled)| filled.contains(&parameter));
        own.map_or(&[], |(_, filled)| filled)
    }

    pub(super) fn has_file(&self, parameter: usize) -> bool {
        self.files.iter().any(|(_, filled)| filled.contains(&parameter))
    }

    /// Applies the settings of `parameter` to a table for it.
    pub(super) fn settle(&self, parameter: usize, table: &mut RawTable) {
        self.settings
            .iter()
            .filter(|setting| setting.parameter == parameter)
            .for_each(|setting| setting.apply(table));
    }
}

impl Workload {
    /// Reads an input from `files`, by column name, and from `values`, as [`Input::with_values`] takes them.
    ///
    /// A file with the name of a parameter fills that table. One without fills every per-row table
    /// that has no file of its own. Several files for one table are read one after the other.
    ///
    /// A field that the kernel reads needs a value, a column or a `#[soa(default)]`, and takes the
    /// first of these that it has. Other fields are optional, and [results](Self::results) are
    /// never read. Totals start as the generator makes them for no rows, and lists start empty.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, a name or a number is bad, or a field that is needed is missing.
    #[doc(hidden)]
    pub fn read(
        &self,
        files: &[(Option<&str>, &Path)],
        values: &[(&str, &str)],
    ) -> Result<Input<'_>, Error> {
        self.read_with(files, values, &ReadOptions::new())
    }

    /// As [`read`](Self::read), with `options` for all files. A mapped field is qualified as
    /// `clusters.x`. One that is not means that of the per-row tables, if they have it.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read), or if a mapped field is not read from any file.
    #[doc(hidden)]
    pub fn read_with(
        &self,
        files: &[(Option<&str>, &Path)],
        values: &[(&str, &str)],
        options: &ReadOptions,
    ) -> Result<Input<'_>, Error> {
        let sources = self.sources(files, values, options)?;
        Input::new(self, self.load(&sources, options, |_| true)?)
    }

    /// Checks that `files` and `values` give the kernel all that it needs, without reading any.
    pub(super) fn sources<'p>(
        &self,
        files: &[(Option<&str>, &'p Path)],
        values: &[(&str, &str)],
        options: &ReadOptions,
    ) -> Result<Sources<'p>, Error> {
        let settings = values.iter().map(|(name, value)| Setting::parse(self, name, value));
        let settings: Vec<Setting> = settings.collect::<Result<_, _>>()?;
        let mut needs = self.needs(&settings)?;
        let fills =
            files.iter().map(|&(name, path)| Ok((path, self.filled_by(name, path, files)?)));
        let files: Vec<_> = fills.collect::<Result<_, Error>>()?;
        let has_file = |index: usize| files.iter().any(|(_, filled)| filled.contains(&index));
        self.rename(&mut needs, options, has_file)?;
        for (index, parameter) in self.chain.parameters.iter().enumerate() {
            if !has_file(index) && !self.is_prepared(parameter) {
                self.do_without_file(parameter, &needs[index])?;
            }
        }
        Ok(Sources { files, needs, settings, adjust: Arc::new(|_, _, _, _| Ok(())) })
    }

    /// An AoS table for each parameter. Only the files of those that are `wanted` are read.
    pub(super) fn load(
        &self,
        sources: &Sources<'_>,
        options: &ReadOptions,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<Vec<RawTable>, Error> {
        let parameters = &self.chain.parameters;
        let mut tables: Vec<RawTable> = (parameters.iter())
            .map(|parameter| RawTable::with_capacity(parameter.schema, AnyLayout::Aos, 0))
            .collect::<Result<_, _>>()?;
        // The files of a table share its target, so that the places of lists count on through them.
        let mut files =
            Vec::from_iter(sources.files.iter().filter(|(_, filled)| wanted(filled[0])));
        files.sort_by_key(|(_, filled)| filled[0]);
        for files in files.chunk_by(|(_, a), (_, b)| a == b) {
            let (_, filled) = files[0];
            let mut targets: Vec<Destination<'_>> = (tables.iter_mut().enumerate())
                .filter(|(i, _)| filled.contains(i))
                .map(|(i, table)| {
                    Destination::new(parameters[i].name, table, sources.needs[i].clone())
                })
                .collect();
            for (nth, (path, _)) in files.iter().enumerate() {
                let start = targets[0].table.len();
                io::read(path, &mut targets, options)?;
                for (&parameter, target) in filled.iter().zip(&mut targets) {
                    (sources.adjust)(parameter, (nth, path), target, start)?;
                }
            }
            // `prepare` would take it for a table without a file, and fill it with something else.
            let parameter = &parameters[filled[0]];
            if self.is_prepared(parameter) && tables[filled[0]].len() == 0 {
                let (name, path) = (parameter.name, files[0].0.display());
                return Err(self.usage(format!(
                    "`{name}` has no rows in {path}; give it some, or leave that file out"
                )));
            }
        }

        let per_row = parameters.iter().zip(&tables).filter(|(p, _)| p.role.is_per_row());
        let rows = per_row.map(|(_, table)| table.len()).max().unwrap_or(0);
        for (index, table) in tables.iter_mut().enumerate().filter(|(i, _)| !sources.has_file(*i)) {
            match parameters[index].role {
                Role::Uniform => table.push_defaults(1)?,
                Role::Row | Role::RowMut if !self.is_prepared(&parameters[index]) => {
                    table.push_defaults(rows)?
                }
                // Only the generator knows a histogram's bins.
                role if role.is_total() => {
                    *table = (self.generate)(0, &mut Rng::new(0))?.swap_remove(index)
                }
                _ => {}
            }
        }
        tables.iter_mut().enumerate().for_each(|(index, table)| sources.settle(index, table));
        Ok(tables)
    }

    /// For each leaf of each parameter, whether a file must have it.
    fn needs(&self, settings: &[Setting]) -> Result<Vec<Vec<Need>>, Error> {
        let of_parameter = |parameter: &Parameter| {
            let leaves = parameter.schema.leaves().iter().zip(&parameter.access);
            let required = leaves.map(|(leaf, access)| access.read && leaf.default.is_none());
            required.map(|is| if is { Need::Required } else { Need::Optional }).collect()
        };
        let mut needs: Vec<Vec<Need>> = self.chain.parameters.iter().map(of_parameter).collect();
        for setting in settings {
            needs[setting.parameter][setting.leaf] = Need::Ignored;
        }
        for name in &self.results {
            let (parameter, leaf) = find(self, name, |p| p.role.is_per_row())
                .or_else(|_| find(self, name, |_| true))?;
            needs[parameter][leaf] = Need::Ignored;
        }
        Ok(needs)
    }

    fn rename(
        &self,
        needs: &mut [Vec<Need>],
        options: &ReadOptions,
        has_file: impl Fn(usize) -> bool,
    ) -> Result<(), Error> {
        let parameters = &self.chain.parameters;
        let tables =
            Vec::from_iter(parameters.iter().map(|parameter| (parameter.name, parameter.schema)));
        for mut renames in
            options.renames(&tables).map_err(|error| self.usage(error.to_string()))?
        {
            let first = parameters[renames[0].table].schema.leaves()[renames[0].leaf]
                .path_from(tables[renames[0].table].0);
            renames.retain(|rename| {
                has_file(rename.table) && needs[rename.table][rename.leaf] != Need::Ignored
            });
            if renames.is_empty() {
                return Err(self.usage(format!(
                    "cannot map `{first}`, which is not read from a file: it is a result, has a --set, \
                     or its table has no --input"
                )));
            }
            let has_per_row =
                renames.iter().any(|rename| parameters[rename.table].role.is_per_row());
            for rename in renames
                .into_iter()
                .filter(|rename| parameters[rename.table].role.is_per_row() == has_per_row)
            {
                needs[rename.table][rename.leaf] = Need::From(rename.column);
            }
        }
        Ok(())
    }

    /// The parameters that one of `files` fills.
    fn filled_by(
        &self,
        name: Option<&str>,
        path: &Path,
        files: &[(Option<&str>, &Path)],
    ) -> Result<Vec<usize>, Error> {
        let is_named = |p: &Parameter| files.iter().any(|(name, _)| *name == Some(p.name));
        let takes = |p: &Parameter| match name {
            Some(name) => p.name == name && p.role != Role::Uniform && !p.role.is_total(),
            None => p.role.is_per_row() && !is_named(p) && !self.is_prepared(p),
        };
        let parameters = &self.chain.parameters;
        let filled: Vec<usize> = (0..parameters.len()).filter(|&i| takes(&parameters[i])).collect();
        if !filled.is_empty() {
            return Ok(filled);
        }
        let path = path.display();
        Err(self.usage(match name {
            Some(name) => format!(
                "`{name}` is not one of its tables, so {path} cannot fill it; a uniform takes \
                 --set {name}=VALUE"
            ),
            None => format!("each per-row table has a file of its own, so {path} would fill none"),
        }))
    }

    /// Says what to pass if `parameter` cannot be made of values and defaults alone.
    fn do_without_file(&self, parameter: &Parameter, needs: &[Need]) -> Result<(), Error> {
        let name = parameter.name;
        let missing = needs.iter().position(|need| *need == Need::Required);
        let missing = missing.map(|leaf| parameter.schema.leaves()[leaf].path_from(parameter.name));
        match (parameter.role, missing) {
            (Role::Uniform, Some(field)) => Err(self.usage(format!(
                "`{field}` is the same for all rows and is not read from a file; give it with \
                 --set {field}=VALUE"
            ))),
            (Role::Lookup | Role::Scatter, _) | (_, Some(_)) => Err(self.usage(format!(
                "the table `{name}` has no file; give it with --input {name}=FILE"
            ))),
            _ => Ok(()),
        }
    }
}
