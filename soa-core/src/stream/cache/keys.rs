//! The fields of a batch that name rows of a cache.

use std::ops::Range;

use super::directory::len;
use super::{Cache, Load};
use crate::io::{find_leaves, integer};
use crate::table::RawTable;
use crate::{Error, Leaf};

/// Which fields of a batch say what rows a kernel looks up.
///
/// A field is spelled as a file's column is, and after its record's name if two tables have it:
/// `Fit.first_cluster`. An id is an integer of 32 or 64 bits. One that the table lacks, such as −1,
/// is left as it is, and is out of range for the kernel too.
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

    /// Each row reads some of the `count` rows from `first` on, which stay side by side.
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

/// The rows of a cache that some rows of a batch need.
pub(in crate::stream) struct Demand {
    /// In order. Those that overlapped have been merged.
    pub(super) extents: Vec<Range<u64>>,
    /// Their total length.
    pub rows: usize,
    pub(super) references: u64,
    /// Whether a range goes on past the table's end, and so past the last extent.
    pub(super) overruns: bool,
}

/// The ids that slots have replaced.
pub(in crate::stream) struct Original {
    key: Key,
    ids: Vec<u64>,
}

impl<'a> Lookup<'a> {
    pub(in crate::stream) fn resolve(&self, tables: &[RawTable]) -> Result<Keys<'a>, Error> {
        let named =
            Vec::from_iter(tables.iter().map(|table| (table.schema().name(), table.schema())));
        let refuse = |name: &str, why: &str| {
            self.cache.usage(&format!("cannot go by `{name}`, which {why}"))
        };
        let find = |name: &str, least_size: usize| {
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
            let found = &named[table].1.leaves()[leaf];
            match (is_integer(found), found.ty().size() >= least_size) {
                (true, true) => Ok((table, leaf)),
                (true, false) => Err(refuse(name, "is narrower than 32 bits")),
                (false, _) => Err(refuse(name, "is no integer")),
            }
        };
        let key = |Ids { first, count }: &Ids| {
            let (table, leaf) = find(first, 4)?;
            match count.as_ref().map(|count| find(count, 1)).transpose()? {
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
    pub(in crate::stream) fn demand(
        &self,
        tables: &[RawTable],
        rows: Range<usize>,
    ) -> Result<Demand, Error> {
        let (mut extents, mut references, mut overruns) = (Vec::new(), 0u64, false);
        for key in &self.keys {
            for row in rows.start..rows.end.min(tables[key.table].len()) {
                let Some(mut extent) = self.extent(key, &tables[key.table], row) else { continue };
                overruns |= extent.end > self.cache.rows;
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
        Ok(Demand { rows: extents.iter().map(len).sum(), extents, references, overruns })
    }

    /// Fetches what the device lacks of the `demand` of all rows of `tables`, and turns their ids into slots.
    pub(in crate::stream) fn prefetch(
        &self,
        tables: &mut [RawTable],
        demand: &Demand,
        originals: &mut Vec<Original>,
    ) -> Result<Load, Error> {
        let (slots, load) = self.cache.plan(demand)?;
        for key in &self.keys {
            let table = &mut tables[key.table];
            if originals
                .iter()
                .any(|other| (other.key.table, other.key.first) == (key.table, key.first))
            {
                let name = table.schema().leaves()[key.first].path();
                return Err(self.cache.usage(&format!(
                    "cannot go by `{name}`, which another lookup goes by; copy the field"
                )));
            }
            let ids = Vec::from_iter((0..table.len()).map(|row| table.bits(row, key.first)));
            for row in 0..table.len() {
                let Some(Range { start: id, .. }) = self.extent(key, table, row) else { continue };
                let nth = demand.extents.partition_point(|extent| extent.start <= id) - 1;
                table.set_bits(row, key.first, slots[nth] as u64 + id - demand.extents[nth].start);
            }
            originals.push(Original { key: *key, ids });
        }
        Ok(load)
    }

    /// Nothing if the row names no row of the table.
    fn extent(&self, key: &Key, table: &RawTable, row: usize) -> Option<Range<u64>> {
        let number = |leaf: usize| {
            u64::try_from(integer(table.bits(row, leaf), table.schema().leaves()[leaf].ty())).ok()
        };
        let (first, count) = (number(key.first)?, key.count.map_or(Some(1), number)?);
        (first < self.cache.rows && count > 0).then(|| first..first.saturating_add(count))
    }
}

impl Original {
    pub(in crate::stream) fn restore(self, tables: &mut [RawTable]) -> Result<(), Error> {
        let table = &mut tables[self.key.table];
        if table.len() != self.ids.len() {
            let record = table.schema().name();
            let reason = format!(
                "the table of `{record}` holds ids, so it cannot be replaced by one of another length"
            );
            return Err(Error::Usage { reason });
        }
        self.ids
            .into_iter()
            .enumerate()
            .for_each(|(row, id)| table.set_bits(row, self.key.first, id));
        Ok(())
    }
}
