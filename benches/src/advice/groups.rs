//! Groups of fields, from what kernels read and write together.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use soa_core::Schema;
use soa_core::raw::Shape;
use soa_core::workload::Workload;

use crate::choice::TableLayout;
use crate::lists::{grouped_by, joined};
use crate::tables::{TableUse, tables_of};

/// A kernel, and how often it is launched beside the others.
pub(crate) struct Weighted<'a> {
    pub workload: &'a Workload,
    pub weight: f64,
}

pub(crate) struct Grouping {
    pub name: &'static str,
    /// Each group's name and the paths of its fields, hottest first. Every field is in one.
    pub groups: Vec<(String, Vec<String>)>,
}

impl Weighted<'_> {
    /// Its tables of `record`.
    pub(crate) fn tables(&self, record: &Schema) -> Vec<TableUse> {
        tables_of(self.workload).into_iter().filter(|table| table.schema == record).collect()
    }
}

/// The record that is called `name`, or any, which the most weight uses. Of several, the widest.
pub(crate) fn record(
    kernels: &[Weighted<'_>],
    name: Option<&str>,
) -> Result<&'static Schema, String> {
    let all = Vec::from_iter(
        kernels.iter().flat_map(|kernel| tables_of(kernel.workload)).map(|table| table.schema),
    );
    let weight = |record: &Schema| {
        kernels.iter().filter(|k| !k.tables(record).is_empty()).map(|k| k.weight).sum::<f64>()
    };
    let named = all
        .iter()
        .filter(|record| name.is_none_or(|name| record.name().eq_ignore_ascii_case(name.trim())));
    let best = named.rev().max_by(|a, b| {
        weight(a).total_cmp(&weight(b)).then(a.leaves().len().cmp(&b.leaves().len()))
    });
    best.copied().ok_or_else(|| {
        let known = joined(BTreeSet::from_iter(all.iter().map(|record| record.name())), ", ");
        format!("these kernels have no table of `{}`; they have {known}", name.unwrap_or_default())
    })
}

/// Ways to split `record`, from coarse to fine, no two alike.
pub(crate) fn propose(record: &Schema, kernels: &[Weighted<'_>]) -> Vec<Grouping> {
    groupings(record, kernels.iter().map(|kernel| (kernel.weight, kernel.tables(record))).collect())
}

/// The same from the weight of each kernel, and those of its tables that are to be split.
pub(super) fn groupings(record: &Schema, mut kernels: Vec<(f64, Vec<TableUse>)>) -> Vec<Grouping> {
    kernels.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let fields = Vec::from_iter(fields(record.shape(), "").into_iter().map(|path| {
        let uses = kernels.iter().map(|(_, tables)| {
            let leaves = tables
                .iter()
                .flat_map(|table| &table.leaves)
                .filter(|used| is_in(used.leaf.path(), &path));
            leaves.fold((false, false), |(touched, written), used| {
                (touched || used.loaded || used.written, written || used.written)
            })
        });
        let (touched, written) = uses.unzip();
        Field { touched, written, path }
    }));
    let by_weight = |field: &Field| field.touched.iter().position(|&touched| touched);
    let all = [
        split("hot-cold", &fields, |_| ()),
        split("by-weight", &fields, by_weight),
        split("by-kernel", &fields, |field| field.touched.clone()),
        split("by-access", &fields, |field| (field.touched.clone(), field.written.clone())),
        split("by-field", &fields, |field| field.path.clone()),
    ];
    let mut proposals = Vec::from_iter(all.into_iter().filter(|one| one.groups.len() > 1));
    // Each split refines the one before, so it is new if it has more groups.
    proposals.dedup_by_key(|grouping| grouping.groups.len());
    proposals
}

/// One that an attribute can be put on, with what each kernel does to it, heaviest first.
struct Field {
    path: String,
    touched: Vec<bool>,
    written: Vec<bool>,
}

/// The fields that nothing touches are `cold`. The others share a group if they have the same `key`.
fn split<K: PartialEq>(
    name: &'static str,
    fields: &[Field],
    key: impl Fn(&Field) -> K,
) -> Grouping {
    let (mut hot, cold): (Vec<_>, Vec<_>) =
        fields.iter().partition(|field| field.touched.contains(&true));
    hot.sort_by_key(|field| Reverse(&field.touched));
    let paths = |fields: Vec<&Field>| fields.iter().map(|field| field.path.clone()).collect();
    let hot = grouped_by(hot, |field| key(field));
    let is_alone = hot.len() == 1;
    let name_of = |n| if is_alone { "hot".into() } else { format!("hot{n}") };
    let hot = (1..).zip(hot).map(|(n, (_, fields))| (name_of(n), paths(fields)));
    let cold = (!cold.is_empty()).then(|| ("cold".into(), paths(cold)));
    Grouping { name, groups: hot.chain(cold).collect() }
}

/// The paths of the innermost fields that can have attributes. An array or a tuple is one.
pub(super) fn fields(shape: &Shape, path: &str) -> Vec<String> {
    match shape {
        Shape::Struct(members) if members.iter().all(|member| member.written_type.is_some()) => {
            members
                .iter()
                .flat_map(|member| fields(member.shape, &join(path, member.name)))
                .collect()
        }
        _ if has_leaves(shape) && !path.is_empty() => vec![path.to_owned()],
        _ => Vec::new(),
    }
}

fn has_leaves(shape: &Shape) -> bool {
    match shape {
        Shape::Scalar { .. } => true,
        Shape::Array { element, len, .. } => *len > 0 && has_leaves(element),
        Shape::Struct(members) => members.iter().any(|member| has_leaves(member.shape)),
    }
}

pub(super) fn join(path: &str, field: &str) -> String {
    if path.is_empty() { field.to_owned() } else { format!("{path}.{field}") }
}

fn is_in(leaf: &str, field: &str) -> bool {
    leaf.strip_prefix(field).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

impl Grouping {
    /// The last group needs no list of its fields.
    pub(crate) fn layout(&self) -> TableLayout {
        let listed = &self.groups[..self.groups.len() - 1];
        TableLayout::Groups(listed.iter().map(|(_, paths)| paths.clone()).collect())
    }

    /// The one group that all of `paths` are in.
    pub(super) fn group_of(&self, paths: &[String]) -> Option<&str> {
        let has_all =
            |(_, group): &&(String, Vec<String>)| paths.iter().all(|path| group.contains(path));
        self.groups.iter().find(has_all).map(|(name, _)| name.as_str())
    }
}
