//! Which file, column or setting each field comes from.

use std::borrow::Cow;
use std::path::Path;

use soa_core::raw::files::{self, Need};
use soa_core::raw::{Parameter, RawTable, Role};
use soa_core::workload::Workload;
use soa_core::{Error, ReadOptions};

use super::names::{Setting, find, is_prepared};
use super::shift::Shift;
use crate::errors::usage;

/// Where the values of each parameter come from.
///
/// A file with the name of a parameter fills that table. One without fills every per-row table that
/// has no file of its own. A field that the kernel reads needs a setting, a column or a
/// `#[soa(default)]`, and takes the first of these that it has. Results are never read.
pub(crate) struct Sources<'w, 'p> {
    pub workload: &'w Workload,
    /// The parameters that have the same files, of which there is at least one, with those files.
    pub groups: Vec<(Vec<usize>, Vec<Cow<'p, Path>>)>,
    pub(super) options: ReadOptions,
    /// For each leaf of each parameter.
    pub(super) needs: Vec<Vec<Need>>,
    pub(super) shifts: Vec<Shift>,
    settings: Vec<Setting>,
}

impl<'w, 'p> Sources<'w, 'p> {
    /// Checks that `files` and `values` give the kernel all that it needs, without reading any.
    pub(crate) fn new(
        workload: &'w Workload,
        files: &[(Option<&str>, &'p Path)],
        values: &[(&str, &str)],
        options: ReadOptions,
    ) -> Result<Self, Error> {
        if let Some(lists) = workload.parameters().iter().find(|p| p.role.is_list_items()) {
            let reason = format!(
                "`{}` is a list for each row, which files cannot give; `run` measures it on generated rows",
                lists.name
            );
            return Err(usage(workload, reason));
        }
        let settings = values.iter().map(|(name, value)| Setting::parse(workload, name, value));
        let settings: Vec<Setting> = settings.collect::<Result<_, _>>()?;
        let needs = needs(workload, &settings)?;
        let mut groups: Vec<(_, Vec<_>)> = Vec::new();
        for &(name, path) in files {
            let filled = filled_by(workload, name, path, files)?;
            match groups.iter_mut().find(|(known, _)| *known == filled) {
                Some((_, paths)) => paths.push(path.into()),
                None => groups.push((filled, vec![path.into()])),
            }
        }
        groups.sort();
        let mut sources = Self { workload, groups, options, needs, shifts: Vec::new(), settings };
        sources.rename()?;
        for (index, parameter) in workload.parameters().iter().enumerate() {
            if !sources.has_file(index) && !is_prepared(workload, parameter) {
                do_without_file(workload, parameter, &sources.needs[index])?;
            }
        }
        Ok(sources)
    }

    /// The parameters that the files of `parameter` fill, and those files, both in order.
    pub(super) fn group(&self, parameter: usize) -> (&[usize], &[Cow<'p, Path>]) {
        let own = self.groups.iter().find(|(filled, _)| filled.contains(&parameter));
        own.map_or((&[], &[]), |(filled, paths)| (filled, paths))
    }

    /// The parameters of each group that is passed row by row.
    pub(crate) fn per_row_groups(&self) -> impl Iterator<Item = &[usize]> {
        let groups = self.groups.iter().map(|(filled, _)| &filled[..]);
        groups.filter(|filled| self.workload.parameters()[filled[0]].role.is_per_row())
    }

    /// Text that is another whenever the same files would give other rows.
    pub(crate) fn mapping(&self) -> String {
        format!("{:?}", (Vec::from_iter(self.per_row_groups()), &self.needs, &self.shifts))
    }

    pub(super) fn paths(&self, parameter: usize) -> &[Cow<'p, Path>] {
        self.group(parameter).1
    }

    pub(crate) fn has_file(&self, parameter: usize) -> bool {
        !self.paths(parameter).is_empty()
    }

    /// Applies the settings of `parameter` to a table for it.
    pub(crate) fn settle(&self, parameter: usize, table: &mut RawTable) {
        let own = self.settings.iter().filter(|setting| setting.parameter == parameter);
        own.for_each(|setting| setting.apply(table));
    }

    /// A mapped field that is not qualified means that of the per-row tables, if they have it.
    fn rename(&mut self) -> Result<(), Error> {
        let (workload, parameters) = (self.workload, self.workload.parameters());
        let tables = Vec::from_iter(parameters.iter().map(|p| (p.name, p.schema)));
        let is_per_row = |index: usize| parameters[index].role.is_per_row();
        for mut renames in files::renames(&self.options, &tables).map_err(|e| usage(workload, e))? {
            let first = parameters[renames[0].table].leaf_name(renames[0].leaf);
            renames.retain(|rename| {
                self.has_file(rename.table)
                    && self.needs[rename.table][rename.leaf] != Need::Ignored
            });
            if renames.is_empty() {
                let reason = format!(
                    "cannot map `{first}`, which is not read from a file: it is a result, has a --set, \
                     or its table has no --input"
                );
                return Err(usage(workload, reason));
            }
            let has_per_row = renames.iter().any(|rename| is_per_row(rename.table));
            for rename in renames.into_iter().filter(|one| is_per_row(one.table) == has_per_row) {
                self.needs[rename.table][rename.leaf] = Need::From(rename.column);
            }
        }
        Ok(())
    }
}

/// For each leaf of each parameter, whether a file must have it.
fn needs(workload: &Workload, settings: &[Setting]) -> Result<Vec<Vec<Need>>, Error> {
    let of_parameter = |parameter: &Parameter| {
        let leaves = parameter.schema.leaves().iter().zip(&parameter.access);
        let required = leaves.map(|(leaf, access)| access.read && !leaf.has_default());
        required.map(|is| if is { Need::Required } else { Need::Optional }).collect()
    };
    let mut needs: Vec<Vec<Need>> = workload.parameters().iter().map(of_parameter).collect();
    for setting in settings {
        setting.leaves.iter().for_each(|&(leaf, _)| needs[setting.parameter][leaf] = Need::Ignored);
    }
    for name in workload.result_fields() {
        let (parameter, leaf) = find(workload, name, |p| p.role.is_per_row())
            .or_else(|_| find(workload, name, |_| true))?;
        // The name of an `Option` or an enum with data is also the start of its other leaves' names.
        let own = &workload.parameters()[parameter];
        let inside = own.leaf_name(leaf) + ".";
        for (other, need) in needs[parameter].iter_mut().enumerate() {
            if other == leaf || own.leaf_name(other).starts_with(&inside) {
                *need = Need::Ignored;
            }
        }
    }
    Ok(needs)
}

/// The parameters that one of `files` fills.
fn filled_by(
    workload: &Workload,
    name: Option<&str>,
    path: &Path,
    files: &[(Option<&str>, &Path)],
) -> Result<Vec<usize>, Error> {
    let is_named = |p: &Parameter| files.iter().any(|(name, _)| *name == Some(p.name));
    let takes = |p: &Parameter| match name {
        Some(name) => p.name == name && p.role != Role::Uniform && !p.role.is_total(),
        None => p.role.is_per_row() && !is_named(p) && !is_prepared(workload, p),
    };
    let parameters = workload.parameters();
    let filled: Vec<usize> = (0..parameters.len()).filter(|&i| takes(&parameters[i])).collect();
    if !filled.is_empty() {
        return Ok(filled);
    }
    let path = path.display();
    let reason = match name {
        Some(name) => format!(
            "`{name}` is not one of its tables, so {path} cannot fill it; a uniform takes \
             --set {name}=VALUE"
        ),
        None => format!("each per-row table has a file of its own, so {path} would fill none"),
    };
    Err(usage(workload, reason))
}

/// Says what to pass if `parameter` cannot be made of settings and defaults alone.
fn do_without_file(
    workload: &Workload,
    parameter: &Parameter,
    needs: &[Need],
) -> Result<(), Error> {
    let missing = (0..needs.len()).filter(|&leaf| needs[leaf] == Need::Required);
    // Setting an `Option`'s value also sets its flag.
    let missing =
        missing.map(|leaf| parameter.leaf_name(leaf)).min_by_key(|name| name.ends_with(".is_some"));
    let name = parameter.name;
    let reason = match (parameter.role, missing) {
        (role, _) if role.is_total() => return Ok(()),
        (Role::Uniform, Some(field)) => format!(
            "`{field}` is the same for all rows and is not read from a file; give it with \
             --set {field}=VALUE"
        ),
        (Role::Lookup | Role::Scatter | Role::Combine(_), _) | (_, Some(_)) => {
            format!("the table `{name}` has no file; give it with --input {name}=FILE")
        }
        _ => return Ok(()),
    };
    Err(usage(workload, reason))
}
