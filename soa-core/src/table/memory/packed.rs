//! Rows as the bytes of their leaves, in order and without padding. Those are the same in every
//! layout and every build, so they are what is stored.

use std::ops::Range;

use super::RawTable;
use crate::{Error, Schema};

/// So many rows stay in the cache while each leaf is visited.
const BATCH: usize = 256;

impl Schema {
    /// The bytes of one packed row.
    pub(crate) fn packed_size(&self) -> usize {
        self.leaves().iter().map(|leaf| leaf.ty().size()).sum()
    }
}

impl RawTable {
    /// Appends the leaves of `rows` to `packed`, row by row and without padding, so that the bytes
    /// are the same in every layout. Panics if there are no such rows.
    pub fn pack(&self, rows: Range<usize>, packed: &mut Vec<u8>) {
        assert!(rows.end <= self.len());
        let start = packed.len();
        packed.resize(start + rows.len() * self.schema().packed_size(), 0);
        let (stored, packed) = (self.bytes(), &mut packed[start..]);
        for_each_run(self.mapping(), rows, |place, packed_place, size, count| {
            copy((stored, place), (packed, packed_place), size, count);
        });
    }

    /// Replaces all rows with the `len` in `packed`. Bytes that are no valid `bool` or enum give
    /// the error that `invalid` makes of a description.
    pub(crate) fn unpack(
        &mut self,
        len: usize,
        packed: &[u8],
        invalid: impl FnOnce(String) -> Error,
    ) -> Result<(), Error> {
        assert!(packed.len() == len * self.schema().packed_size());
        self.truncate(0);
        self.reserve(len)?;
        let fill = |mapping: &_, stored: &mut [u8]| {
            for_each_run(mapping, 0..len, |place, packed_place, size, count| {
                copy((packed, packed_place), (stored, place), size, count);
            });
            Ok(())
        };
        self.receive(len, fill, invalid)
    }
}

/// Where the first of some values is, and the bytes from each to the next.
type Places = (usize, usize);

/// Gives `visit` each run of evenly spaced values: their places in the table and among the packed
/// rows, their size and their number.
fn for_each_run(
    mapping: &crate::layout::Mapping,
    rows: Range<usize>,
    mut visit: impl FnMut(Places, Places, usize, usize),
) {
    let (row_size, lanes, mut first) =
        (mapping.schema().packed_size(), mapping.lanes(), rows.start);
    while first < rows.end {
        let (block, lane) = mapping.locate(first);
        let count = if lanes == 1 { BATCH } else { BATCH.min(lanes - lane) }.min(rows.end - first);
        let mut packed = (first - rows.start) * row_size;
        for strides in mapping.strides() {
            let step = if lanes == 1 { strides.block } else { strides.size };
            visit((strides.offset((block, lane)), step), (packed, row_size), strides.size, count);
            packed += strides.size;
        }
        first += count;
    }
}

/// A fixed size is one move, where a run-time size is a call.
fn copy(from: (&[u8], Places), to: (&mut [u8], Places), size: usize, count: usize) {
    fn of<const SIZE: usize>(
        (from, (source, source_step)): (&[u8], Places),
        (to, (target, target_step)): (&mut [u8], Places),
        count: usize,
    ) {
        for index in 0..count {
            let (source, target) = (source + index * source_step, target + index * target_step);
            to[target..target + SIZE].copy_from_slice(&from[source..source + SIZE]);
        }
    }
    match size {
        4 => of::<4>(from, to, count),
        8 => of::<8>(from, to, count),
        2 => of::<2>(from, to, count),
        _ => of::<1>(from, to, count),
    }
}
