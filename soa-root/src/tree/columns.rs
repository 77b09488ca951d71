//! Goes through a tree's branches, and makes a column of each leaf.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::branch::Branch;
use super::layout::{Found, Layout};
use super::object::{Object, Objects};
use super::record::Pointer;
use super::storage::{Stored, Tree};
use super::{leaves, members};
use crate::column::{Column, Owner};
use crate::error::{Error, Result};

pub(super) struct Columns<'a> {
    pub(super) objects: &'a Objects<'a>,
    pub(super) columns: Vec<Column>,
    pub(super) tree: Tree,
}

impl<'a> Columns<'a> {
    /// Adds the columns of all the branches below `tree`, depth first.
    pub(super) fn add_all(&mut self, tree: &Object<'a>) -> Result<()> {
        let (mut seen, mut bracketed) = (HashSet::new(), Vec::new());
        for top in self.objects.array(tree, "fBranches")?.into_iter().flatten() {
            let mut pending = vec![(top, None)];
            let mut top_name = None;
            while let Some((pointer, collection)) = pending.pop() {
                if !seen.insert(pointer) {
                    continue;
                }
                let branch = self.objects.get(pointer)?;
                let name = full_name(top_name.as_deref(), &branch.name);
                let first = self.columns.len();
                match self.add_branch(pointer, &branch, &name) {
                    Ok(below) => {
                        let inner = members::is_collection(&branch).then_some(name.len());
                        pending
                            .extend(below.into_iter().rev().map(|at| (at, inner.or(collection))));
                    }
                    Err(Error::Unsupported(reason)) => {
                        let (type_name, layout) = (branch.class.into(), Err(reason));
                        let found = Found { suffix: None, leaf: None, type_name, layout };
                        self.add_columns(pointer, &branch, &name, vec![found])?;
                    }
                    Err(error) => return Err(error.within(format_args!("branch \"{name}\""))),
                }
                let top = top_name.as_ref().map(|top| format!("{top}."));
                let left_out = top.filter(|top| !branch.name.starts_with(top));
                for column in &mut self.columns[first..] {
                    column.branch_start = left_out.as_ref().map_or(0, String::len);
                    if let Some((owner, len)) = column.owners.first_mut().zip(collection) {
                        owner.name_len = len;
                    }
                }
                if top_name.is_none() && name.ends_with(']') {
                    bracketed.push((first..self.columns.len(), name.len()));
                }
                top_name.get_or_insert(name);
            }
        }
        self.strip_dimensions(&bracketed);
        Ok(())
    }

    /// Renames an array `x[3]` to `x`, unless another column has or could have that name.
    ///
    /// `branches` has the columns and the name's length of each top branch that ends in a bracket.
    fn strip_dimensions(&mut self, branches: &[(Range<usize>, usize)]) {
        let mut names = Vec::from_iter(self.columns.iter().map(|column| column.name.clone()));
        for (columns, len) in branches {
            for name in &mut names[columns.clone()] {
                name.replace_range(without_brackets(&name[..*len]).len()..*len, "");
            }
        }
        let mut uses = HashMap::<&str, usize>::new();
        names.iter().for_each(|name| *uses.entry(name).or_default() += 1);
        for (columns, _) in branches {
            let (names, columns) = (&names[columns.clone()], &mut self.columns[columns.clone()]);
            let are_arrays = columns.iter().all(|column| column.type_name.ends_with(']'));
            if are_arrays && names.iter().all(|name| uses[&**name] == 1) {
                for (column, name) in columns.iter_mut().zip(names) {
                    column.name.clone_from(name);
                    column.owners.iter_mut().for_each(|owner| owner.name_len = name.len());
                }
            }
        }
    }

    /// Adds a branch's own columns, and gives the branches below it.
    fn add_branch(&mut self, at: Pointer, branch: &Object<'a>, name: &str) -> Result<Vec<Pointer>> {
        match branch.class {
            "TBranchSTL" => return Err(Error::unsupported("collections of pointers are not read")),
            "TBranchClones" => {
                return Err(Error::unsupported("this old kind of branch is not read"));
            }
            _ => {}
        }
        let below = Vec::from_iter(self.objects.array(branch, "fBranches")?.into_iter().flatten());
        let found = match branch.class {
            "TBranchElement" => {
                Vec::from_iter(members::column(self.objects, branch, !below.is_empty())?)
            }
            "TBranchObject" if !below.is_empty() => Vec::new(),
            "TBranch" | "TBranchObject" => leaves::columns(self.objects, branch)?,
            _ => return Err(Error::unsupported("branches of this class are not read")),
        };
        self.add_columns(at, branch, name, found)?;
        Ok(below)
    }

    fn add_columns(
        &mut self,
        at: Pointer,
        branch: &Object<'a>,
        name: &str,
        found: Vec<Found>,
    ) -> Result<()> {
        let mut baskets = None;
        for Found { suffix, leaf, type_name, layout } in found {
            let mut shape = layout.as_ref().map(Layout::shape).map_err(String::clone);
            let mut stored = Stored::Unread;
            if let Ok(layout) = layout {
                match baskets
                    .get_or_insert_with(|| Branch::read(self.objects, branch).map(Arc::new))
                {
                    Ok(baskets) => stored = Stored::Readable(baskets.clone(), layout),
                    Err(Error::Damaged(cause)) => stored = Stored::Damaged(cause.clone()),
                    Err(other) => shape = Err(other.to_string()),
                }
            }
            let name = [name, suffix.as_deref().unwrap_or("")].concat();
            self.objects.record.spend(size_of::<Column>() + name.len())?;
            let index = self.columns.len();
            self.tree.indices.extend(leaf.into_iter().chain([at]).map(|key| (key, index)));
            self.tree.columns.push(stored);
            let owner = Owner { name_len: name.len(), is_optional: false };
            let owners = vec![owner; shape.as_ref().map_or(0, |shape| shape.levels.len())];
            self.columns.push(Column { name, type_name, shape, owners, branch_start: 0 });
        }
        Ok(())
    }

    /// Gives the number of entries, and leaves the columns unread that have other entries.
    ///
    /// The tree has `counted` none if its branches were filled one by one.
    pub(super) fn settle_entries(&mut self, counted: u64) -> u64 {
        let held = (0..self.columns.len()).map(|index| self.tree.column(index).ok());
        let held = Vec::from_iter(held.map(|stored| Some(stored?.0.entries())));
        let mut ends = held.iter().flatten().map(|held| held.end);
        let shared = ends.next().filter(|&first| ends.all(|end| end == first));
        let all = shared.filter(|_| counted == 0).unwrap_or(counted);
        for (index, held) in held.into_iter().enumerate() {
            let Some(Range { start, end }) = held.filter(|held| *held != (0..all)) else {
                continue;
            };
            let column = &mut self.columns[index];
            column.shape = Err(if end > all {
                format!("it has {end} entries, and its tree only {all}")
            } else {
                format!("it has only {} of the tree's {all} entries", end - start)
            });
            column.owners.clear();
            self.tree.columns[index] = Stored::Unread;
        }
        all
    }
}

/// `name` without the brackets at its end.
fn without_brackets(mut name: &str) -> &str {
    while let Some(start) = name.strip_suffix(']').and_then(|rest| rest.rfind('[')) {
        name = &name[..start];
    }
    name
}

/// A branch's name without its dimensions, after the name of the `top` branch that it is below.
///
/// ROOT puts that name there itself if it ends in a dot, or is a collection's.
fn full_name(top: Option<&str>, name: &str) -> String {
    let name = name.trim_end_matches('.');
    let Some(top) = top else { return name.into() };
    let name = if name.ends_with(']') { name.split('[').next().unwrap_or(name) } else { name };
    let own = name.strip_prefix(top).and_then(|rest| rest.strip_prefix('.'));
    format!("{top}.{}", own.unwrap_or(name))
}
