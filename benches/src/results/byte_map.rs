//! Where each layout puts the bytes that a kernel touches. A report needs no kernel to draw it.

use serde::{Deserialize, Serialize};
use soa_core::workload::Workload;

use super::work::Work;
use crate::choice::Choice;
use crate::lists::joined;
use crate::show::fields;
use crate::tables::{TableUse, tables_of};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct KernelMap {
    pub name: String,
    pub about: String,
    pub tables: Vec<TableMap>,
    /// For the roofline. Older results have neither this nor a reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub work: Option<Work>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_no_work: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TableMap {
    pub name: String,
    pub record: String,
    pub row_bytes: usize,
    pub reads: Vec<String>,
    pub writes: Vec<String>,
    /// Each layout, and the memory of [`ROWS`](Self::ROWS) rows as runs of a [`Use`] and its bytes: `r8 u56`.
    pub layouts: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Use {
    Read,
    Written,
    Both,
    /// Or padding.
    Untouched,
}

impl Use {
    pub(crate) const ALL: [Self; 4] = [Self::Read, Self::Written, Self::Both, Self::Untouched];

    fn letter(self) -> char {
        ['r', 'w', 'b', 'u'][self as usize]
    }
}

impl KernelMap {
    pub(crate) fn of(workload: &Workload, layouts: &[Choice]) -> Self {
        let tables = tables_of(workload);
        let work = Work::of(workload, layouts);
        Self {
            name: workload.name().into(),
            about: workload.description().into(),
            tables: tables.iter().map(|table| TableMap::of(table, layouts)).collect(),
            why_no_work: work.as_ref().err().map(|&reason| reason.into()),
            work: work.ok(),
        }
    }
}

impl TableMap {
    /// Two blocks of `aosoa32`.
    pub(crate) const ROWS: usize = 64;

    fn of(table: &TableUse, layouts: &[Choice]) -> Self {
        let paths = |is: fn(&&_) -> bool| {
            fields(table.leaves.iter().filter(is).map(|used| used.leaf.path()))
        };
        let mut maps =
            Vec::from_iter(layouts.iter().filter_map(|l| Some((l.to_string(), spell(table, l)?))));
        maps.dedup();
        Self {
            name: table.name.into(),
            record: table.schema.name().into(),
            row_bytes: table.schema.size(),
            reads: paths(|leaf| leaf.read),
            writes: paths(|leaf| leaf.written),
            layouts: maps,
        }
    }

    /// The runs of one of [`layouts`](Self::layouts).
    pub(crate) fn runs(spelled: &str) -> Vec<(Use, u32)> {
        let run = |word: &str| {
            Use::ALL
                .into_iter()
                .find_map(|kind| Some((kind, word.strip_prefix(kind.letter())?.parse().ok()?)))
        };
        spelled.split(' ').filter_map(run).collect()
    }
}

fn spell(table: &TableUse, choice: &Choice) -> Option<String> {
    /// A longer gap is room for further rows, and no padding.
    const PADDING: usize = 15;
    let offset = table.offsets(&table.layout_in(choice)?, TableMap::ROWS).ok()?;
    let all =
        (0..TableMap::ROWS).flat_map(|row| (0..table.leaves.len()).map(move |leaf| (row, leaf)));
    let mut places = Vec::from_iter(all.map(|(row, leaf)| (offset(row, leaf), table.leaves[leaf])));
    places.sort_by_key(|(start, _)| *start);

    let (mut runs, mut end) = (Vec::<(Use, usize)>::new(), 0);
    for (start, used) in places {
        let kind = match (used.read, used.written) {
            (true, true) => Use::Both,
            (true, false) => Use::Read,
            (false, true) => Use::Written,
            (false, false) => Use::Untouched,
        };
        let (gap, size) = (start - end, used.leaf.ty().size());
        let padding = (1..=PADDING).contains(&gap).then_some((Use::Untouched, gap));
        for (kind, bytes) in padding.into_iter().chain([(kind, size)]) {
            match runs.last_mut() {
                Some((last, len)) if *last == kind => *len += bytes,
                _ => runs.push((kind, bytes)),
            }
        }
        end = start + size;
    }
    Some(joined(runs.iter().map(|(kind, bytes)| format!("{}{bytes}", kind.letter())), " "))
}
