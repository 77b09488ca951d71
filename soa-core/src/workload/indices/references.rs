//! The fields of an input that are indices into another of its tables.

use crate::Error;
use crate::compiler::ir::{Form, LeafId, Style};
use crate::compiler::recorder::Pass;
use crate::io::Need;
use crate::kernel::Role;
use crate::workload::Workload;
use crate::workload::files::Sources;
use crate::workload::names::find;

/// A leaf of the parameter `holder` that names rows of the parameter `table`.
#[derive(Clone)]
pub(super) struct Reference {
    pub table: usize,
    pub holder: usize,
    pub first: usize,
    /// Of `first`, for a message.
    pub name: String,
    /// The leaf that says how many rows are named, if that is known.
    pub count: Option<usize>,
    /// The leaves that count from the same row as `first`, and say where the named rows end.
    pub ends: Vec<usize>,
    pub form: Form,
}

impl Workload {
    /// Those that are read from files, into tables that have several. They are what the workload has
    /// declared for a table, or else what its kernels' programs show.
    pub(super) fn references(&self, sources: &Sources<'_>) -> Result<Vec<Reference>, Error> {
        let parameters = &self.chain.parameters;
        let is_read =
            |index: usize| sources.has_file(index) && !self.is_prepared(&parameters[index]);
        let is_given = |at: LeafId| {
            is_read(at.parameter) && sources.needs[at.parameter][at.leaf] != Need::Ignored
        };
        let mut all: Vec<Reference> = Vec::new();
        for table in (0..parameters.len()).filter(|&t| is_read(t) && sources.paths(t).len() > 1) {
            let mut found = self.declared(table)?;
            if found.is_empty() {
                found = self.inferred(table, &is_given);
            }
            found.retain(|one| is_given(LeafId { parameter: one.holder, leaf: one.first }));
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

    fn reference(&self, table: usize, first: LeafId, form: Form) -> Reference {
        let holder = &self.chain.parameters[first.parameter];
        let name = holder.schema.leaves()[first.leaf].path_from(holder.name);
        let (holder, first) = (first.parameter, first.leaf);
        Reference { table, holder, first, name, count: None, ends: Vec::new(), form }
    }

    fn declared(&self, table: usize) -> Result<Vec<Reference>, Error> {
        let parameters = &self.chain.parameters;
        // `Ids` qualify a field by its record, where a file's column has its parameter.
        let field = |name: &str| {
            let per_row = || parameters.iter().filter(|p| p.role.is_per_row());
            let qualified = name.split_once('.').and_then(|(record, field)| {
                let parameter = per_row().find(|p| p.schema.name() == record)?;
                Some(format!("{}.{field}", parameter.name))
            });
            find(self, qualified.as_deref().unwrap_or(name), |p| p.role.is_per_row())
        };
        let declared = self.indexed.iter().filter(|(index, _)| *index == table).map(|(_, ids)| {
            let (parameter, leaf) = field(&ids.first)?;
            let count = ids.count.as_deref().map(field).transpose()?;
            let count = count.filter(|&(holder, _)| holder == parameter).map(|(_, leaf)| leaf);
            let form = if ids.count.is_some() { Form::Offset } else { Form::Same };
            Ok(Reference { count, ..self.reference(table, LeafId { parameter, leaf }, form) })
        });
        declared.collect()
    }

    fn inferred(&self, table: usize, is_given: &impl Fn(LeafId) -> bool) -> Vec<Reference> {
        let mut references = Vec::new();
        for launch in &self.chain.launches {
            let Some(own) = launch.arguments.iter().position(|&index| index == table) else {
                continue;
            };
            if !matches!(launch.kernel.parameters[own].role, Role::Lookup | Role::Scatter) {
                continue;
            }
            // A GPU's pass has helper tables after the kernel's own.
            let in_chain =
                |at: LeafId| Some(LeafId { parameter: *launch.arguments.get(at.parameter)?, ..at });
            let program = &launch.kernel.compiled(Style::Exact, Pass::Write).program;
            let indexing = program.indexing(own, |at| in_chain(at).is_some_and(is_given));
            let ends = Vec::from_iter(indexing.ends.iter().copied().filter_map(in_chain));
            for first in indexing.leaves.iter().copied().filter_map(in_chain) {
                let is_simple = ends.iter().all(|end| end.parameter == first.parameter);
                let form = if is_simple { indexing.form } else { Form::Computed };
                let ends = ends.iter().map(|end| end.leaf).collect();
                references.push(Reference { ends, ..self.reference(table, first, form) });
            }
        }
        references
    }
}
