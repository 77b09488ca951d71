//! The fields of a batch that name rows of a cache.

use std::ops::Range;

use super::directory::len;
use super::{Cache, Demand};
use crate::io::find_leaves;
use crate::table::RawTable;
use crate::{Error, Leaf};

/// Which fields of a batch say what rows a kernel looks up.
///
/// A field is spelled as a file's column is, and after its record's name if two tables have it:
/// `Fit.first_cluster`. An id is an integer. One that the table lacks, such as −1, names no row,
/// and neither does `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ids {
    pub(crate) first: String,
    pub(crate) count: Option<String>,
}

impl Ids {
    /// Each row reads the one with this id.
    pub fn field(id: &str) -> Self {
        Self { first: id.into(), count: None }
    }

    /// Each row reads some of the `count` rows from `first` on.
    pub fn range(first: &str, count: &str) -> Self {
        Self { first: first.into(), count: Some(count.into()) }
    }
}

#[derive(Clone)]
pub(in crate::stream) struct Lookup<'a> {
    pub cache: &'a Cache,
    pub ids: Vec<Ids>,
}

/// A [`Lookup`] whose fields have been found.
pub(in crate::stream) struct Keys<'a> {
    cache: &'a Cache,
    keys: Vec<Key>,
}

/// Leaves of one of a batch's tables.
#[derive(Clone, Copy)]
struct Key {
    table: usize,
    first: usize,
    count: Option<usize>,
}

impl<'a> Lookup<'a> {
    pub(in crate::stream) fn resolve(&self, tables: &[RawTable]) -> Result<Keys<'a>, Error> {
        let named = Vec::from_iter(
            tables.iter().map(|table| (table.schema().table_name(), table.schema())),
        );
        let refuse = |name: &str, why: &str| {
            self.cache.usage(&format!("cannot go by `{name}`, which {why}"))
        };
        let find = |name: &str| {
            let [(table, leaf)] = find_leaves(name, &named)[..] else {
                let integers = named.iter().flat_map(|(record, schema)| {
                    let leaves = schema.leaves().iter().filter(|leaf| is_integer(leaf));
                    leaves.map(|leaf| leaf.path_from(record))
                });
                let known = Vec::from_iter(integers.take(40)).join(", ");
                return Err(refuse(
                    name,
                    &format!(
                        "is not the name of one field of the batch; its integers are: {known}"
                    ),
                ));
            };
            if !is_integer(&named[table].1.leaves()[leaf]) {
                return Err(refuse(name, "is no integer"));
            }
            Ok((table, leaf))
        };
        let key = |Ids { first, count }: &Ids| {
            let (table, leaf) = find(first)?;
            match count.as_ref().map(|count| find(count)).transpose()? {
                Some((other, _)) if other != table => {
                    Err(refuse(first, "is in another table than its count"))
                }
                count => Ok(Key { table, first: leaf, count: count.map(|(_, leaf)| leaf) }),
            }
        };
        Ok(Keys { cache: self.cache, keys: self.ids.iter().map(key).collect::<Result<_, _>>()? })
    }
}

fn is_integer(leaf: &Leaf) -> bool {
    leaf.ty().is_integer() && !leaf.is_restricted()
}

impl Keys<'_> {
    /// What `rows` of `tables` need, or as many of them as each has.
    pub(in crate::stream) fn demand(&self, tables: &[RawTable], rows: Range<usize>) -> Demand {
        let (mut extents, mut references) = (Vec::new(), 0u64);
        for key in &self.keys {
            for row in rows.start..rows.end.min(tables[key.table].len()) {
                let Some(mut extent) = self.extent(key, &tables[key.table], row) else { continue };
                extent.end = extent.end.min(self.cache.rows);
                references += len(&extent) as u64;
                extents.push(extent);
            }
        }
        extents.sort_unstable_by_key(|extent| extent.start);
        extents.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
            overlaps
        });
        Demand { rows: extents.iter().map(len).sum(), extents, references }
    }

    /// Nothing if the row names no row of the table.
    fn extent(&self, key: &Key, table: &RawTable, row: usize) -> Option<Range<u64>> {
        let number = |leaf: usize| {
            u64::try_from(table.integer(row, leaf)).ok().filter(|_| table.is_present(row, leaf))
        };
        let (first, count) = (number(key.first)?, key.count.map_or(Some(1), number)?);
        (first < self.cache.rows && count > 0).then(|| first..first.saturating_add(count))
    }
}
