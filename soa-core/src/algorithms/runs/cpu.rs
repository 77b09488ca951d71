//! Runs on the CPU: a pass over the keys marks where one starts, and a pass over the marks lists them.

use std::ops::Range;

use super::work::Runs;
use crate::algorithms::column::{BLOCK, Column, column_mut};
use crate::algorithms::tasks::{map, share, tasks_for};
use crate::table::Span;

/// The rows at which a run starts.
pub(super) struct Starts {
    rows: usize,
    parts: Vec<Part>,
}

/// What one task has found.
struct Part {
    first_row: usize,
    /// A bit for each row.
    marks: Vec<u64>,
    count: usize,
}

impl Starts {
    /// # Safety
    ///
    /// The rows are of the record of `work`, and nothing writes to them.
    pub(super) unsafe fn find(work: &Runs, rows: Span<'_>) -> Self {
        let (blocks, tasks) = (rows.len.div_ceil(BLOCK), tasks_for(rows.len));
        let parts = map(tasks, &|task| {
            let (blocks, mut marks) = (share(blocks, task, tasks), Vec::new());
            // SAFETY: the caller's promise.
            let mut keys =
                Vec::from_iter(work.leaves.iter().map(|&l| unsafe { Key::new(rows, l) }));
            for first in blocks.clone().map(|block| block * BLOCK) {
                let (end, mut flags) = (rows.len.min(first + BLOCK), [0; BLOCK]);
                let is_first = first == 0;
                flags[0] = is_first.into();
                let (pairs, later) = (first.max(1) - 1..end, &mut flags[is_first.into()..]);
                keys.iter_mut().for_each(|key| key.flag_changes(pairs.clone(), later));
                marks.extend(flags.as_chunks().0[..(end - first).div_ceil(64)].iter().map(pack));
            }
            let count = marks.iter().map(|marks| marks.count_ones() as usize).sum();
            Part { first_row: blocks.start * BLOCK, marks, count }
        });
        Self { rows: rows.len, parts }
    }

    pub(super) fn count(&self) -> usize {
        self.parts.iter().map(|part| part.count).sum()
    }

    /// # Safety
    ///
    /// `offsets` is a `Soa` table of `Offsets` with a row for each run, which nothing else uses.
    pub(super) unsafe fn write(&self, offsets: Span<'_>) {
        map(self.parts.len(), &|task| {
            let Part { first_row, ref marks, count } = self.parts[task];
            let first = self.parts[..task].iter().map(|part| part.count).sum();
            // Where a run starts, the one before ends.
            let ended = usize::max(first, 1) - 1..(first + count).max(1) - 1;
            // SAFETY: the caller's promise, and no other task has these runs.
            let (starts, ends) = unsafe {
                (column_mut(offsets, 0, first..first + count), column_mut::<u32>(offsets, 1, ended))
            };
            let mut unwritten = starts.iter_mut();
            for (row, mut marks) in (first_row..).step_by(64).zip(marks.iter().copied()) {
                while marks != 0
                    && let Some(start) = unwritten.next()
                {
                    *start = row as u32 + marks.trailing_zeros();
                    marks &= marks - 1;
                }
            }
            ends.copy_from_slice(&starts[count - ends.len()..]);
        });
        if let Some(last) = self.count().checked_sub(1) {
            // SAFETY: the caller's promise.
            let end = unsafe { column_mut(offsets, 1, last..last + 1) };
            end[0] = self.rows as u32;
        }
    }
}

/// A bit for each of `flags`, which are 0 or 1.
fn pack(flags: &[u8; 64]) -> u64 {
    // The product has the lowest bit of each byte in its highest byte.
    let byte =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |marks, eight| marks << 8 | byte(eight))
}

/// The bits of one leaf of the key.
enum Key<'a> {
    Narrow(Column<'a, u32>),
    Wide(Column<'a, u64>),
    /// With each tag that it depends on, and the bits of that in the rows that have the leaf.
    Optional(Column<'a, u64>, Vec<(Column<'a, u64>, u64)>),
}

impl<'a> Key<'a> {
    /// # Safety
    ///
    /// Nothing writes to the rows during `'a`.
    unsafe fn new(rows: Span<'a>, leaf: usize) -> Self {
        let schema = rows.mapping.schema();
        let bits = |leaf: usize| schema.leaves()[leaf].ty().primitive().bits_type();
        // SAFETY: the caller's promise. Each leaf is read as an integer that is at least as wide.
        unsafe {
            let wide = |leaf| Column::new(rows, leaf, bits(leaf));
            let tags = Vec::from_iter(schema.conditions(leaf).map(|(tag, bits)| (wide(tag), bits)));
            match bits(leaf).size() {
                _ if !tags.is_empty() => Self::Optional(wide(leaf), tags),
                8 => Self::Wide(wide(leaf)),
                _ => Self::Narrow(Column::new(rows, leaf, bits(leaf))),
            }
        }
    }

    /// Sets the flag of each of `rows` but the first, if it differs from the row before.
    fn flag_changes(&mut self, rows: Range<usize>, flags: &mut [u8]) {
        match self {
            Self::Narrow(column) => flag_changes(column.read(rows), flags),
            Self::Wide(column) => flag_changes(column.read(rows), flags),
            Self::Optional(column, tags) => {
                let mut values =
                    Vec::from_iter(column.read(rows.clone()).iter().copied().map(Some));
                for (tag, present) in tags {
                    let rows = values.iter_mut().zip(tag.read(rows.clone()));
                    rows.filter(|(_, tag)| *tag != present).for_each(|(value, _)| *value = None);
                }
                flag_changes(&values, flags);
            }
        }
    }
}

fn flag_changes<K: PartialEq>(keys: &[K], flags: &mut [u8]) {
    let pairs = keys.iter().zip(&keys[1..]);
    flags.iter_mut().zip(pairs).for_each(|(flag, (old, new))| *flag |= u8::from(old != new));
}
