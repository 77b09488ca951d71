//! The fields of an input that are indices into another of its tables.

use soa_core::Error;
use soa_core::raw::files::Need;
use soa_core::raw::{Form, Parameter, Role};

use crate::errors::usage;
use crate::input::names::find;
use crate::input::shift::Reference;
use crate::input::{Sources, is_prepared};

impl Sources<'_, '_> {
    /// Those that are read from files, into tables that have several. They are what the workload has
    /// declared for a table, or else what its kernels' programs show.
    pub(super) fn references(&self, is_per_file: bool) -> Result<Vec<Reference>, Error> {
        let parameters = self.workload.parameters();
        let is_read =
            |index: usize| self.has_file(index) && !is_prepared(self.workload, &parameters[index]);
        let is_given = |(index, leaf): (usize, usize)| {
            is_read(index) && self.needs[index][leaf] != Need::Ignored
        };
        let is_split = |table: usize| self.paths(table).len() > 1 || self.is_one_of_folders(table);
        let split = (0..parameters.len()).filter(|&table| is_read(table) && is_split(table));
        let (split, mut all) = (Vec::from_iter(split), Vec::<Reference>::new());
        for &table in &split {
            let mut found = self.declared(table)?;
            if found.is_empty() && self.is_traceable(table) {
                found = self.inferred(table, is_given);
            } else if found.is_empty() {
                let is_apart = |&other: &usize| self.group(other).0 != self.group(table).0;
                self.refuse_to_guess(table, is_per_file || split.iter().any(is_apart))?;
            }
            found.retain(|one| is_given((one.holder, one.first)));
            all.extend(found);
        }
        // Each leaf can be shifted only once, and so only for one table, or as one use wants it.
        let mut merged: Vec<Reference> = Vec::new();
        for mut new in all {
            let leaves = |one: &Reference| [&[one.first][..], &one.ends].concat();
            let overlaps = |old: &Reference| {
                old.holder == new.holder && leaves(old).iter().any(|l| leaves(&new).contains(l))
            };
            match merged.iter().find(|old| overlaps(old)) {
                Some(old) if old.table == new.table && leaves(old) == leaves(&new) => continue,
                Some(_) => new.form = Form::Computed,
                None => {}
            }
            merged.push(new);
        }
        // What cannot be shifted is refused before anything suggests that.
        merged.sort_by_key(|reference| reference.form != Form::Computed);
        Ok(merged)
    }

    /// Whether the kernels' programs show which fields the indices into `table` come from. They do not
    /// if an index may pass through what an earlier step has written, or a kernel accumulates by it.
    fn is_traceable(&self, table: usize) -> bool {
        let mut written = Vec::new();
        !self.workload.is_pipeline()
            && self.workload.invocations().iter().all(|kernel| {
                let own = || kernel.parameters();
                let is_hidden = own().any(|(index, p)| {
                    let is_fed =
                        || own().any(|(other, _)| other != table && written.contains(&other));
                    index == table
                        && (matches!(p.role, Role::Combine(_)) || p.role.is_indexed() && is_fed())
                });
                let is_written = |p: &Parameter| p.access.iter().any(|leaf| leaf.written);
                written.extend(own().filter(|(_, p)| is_written(p)).map(|(index, _)| index));
                !is_hidden
            })
    }

    /// A pipeline that declares any indices is taken to declare all.
    fn refuse_to_guess(&self, table: usize, may_matter: bool) -> Result<(), Error> {
        let parameters = self.workload.parameters();
        let declares = (0..parameters.len()).any(|t| self.workload.ids(t).next().is_some());
        if !may_matter || (declares && self.workload.is_pipeline()) {
            return Ok(());
        }
        let reason = format!(
            "`{}` has several files, and nothing shows which fields are indices into it. If none \
             is, or they count on through all files, give --indices across-files; if they count \
             within each file, run once for each",
            parameters[table].name
        );
        Err(usage(self.workload, reason))
    }

    fn reference(&self, table: usize, (holder, first): (usize, usize), form: Form) -> Reference {
        let name = self.workload.parameters()[holder].leaf_name(first);
        Reference { table, holder, first, name, count: None, ends: Vec::new(), form }
    }

    fn declared(&self, table: usize) -> Result<Vec<Reference>, Error> {
        let parameters = self.workload.parameters();
        // `Ids` qualify a field by its record, where a file's column has its parameter.
        let field = |name: &str| {
            let per_row = || parameters.iter().filter(|p| p.role.is_per_row());
            let qualified = name.split_once('.').and_then(|(record, field)| {
                let parameter = per_row().find(|p| p.schema.name() == record)?;
                Some(format!("{}.{field}", parameter.name))
            });
            find(self.workload, qualified.as_deref().unwrap_or(name), |p| p.role.is_per_row())
        };
        let declared = self.workload.ids(table).map(|ids| {
            let (first, count) = ids.fields();
            let form = if count.is_some() { Form::Offset } else { Form::Same };
            let (first, count) = (field(first)?, count.map(field).transpose()?);
            let count = count.filter(|&(holder, _)| holder == first.0).map(|(_, leaf)| leaf);
            Ok(Reference { count, ..self.reference(table, first, form) })
        });
        declared.collect()
    }

    fn inferred(&self, table: usize, is_given: impl Fn((usize, usize)) -> bool) -> Vec<Reference> {
        let mut references = Vec::new();
        let kernels = self.workload.invocations().iter();
        for indexing in kernels.filter_map(|kernel| kernel.indexing(table, &is_given)) {
            for &first in &indexing.leaves {
                let is_simple = indexing.ends.iter().all(|&(holder, _)| holder == first.0);
                let form = if is_simple { indexing.form } else { Form::Computed };
                let ends = indexing.ends.iter().map(|&(_, leaf)| leaf).collect();
                references.push(Reference { ends, ..self.reference(table, first, form) });
            }
        }
        references
    }
}
