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
        for_each_value(self.mapping(), rows, |place, packed_place, size| {
            copy(&stored[place..], &mut packed[packed_place..], size);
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
            for_each_value(mapping, 0..len, |place, packed_place, size| {
                copy(&packed[packed_place..], &mut stored[place..], size);
            });
            Ok(())
        };
        self.receive(len, fill, invalid)
    }
}

/// Gives `visit` the place of each value in the table and among the packed rows, and its size.
#[inline(always)]
fn for_each_value(
    mapping: &crate::layout::Mapping,
    rows: Range<usize>,
    mut visit: impl FnMut(usize, usize, usize),
) {
    let row_size = mapping.schema().packed_size();
    for first in rows.clone().step_by(BATCH) {
        let mut start = 0;
        for strides in mapping.strides() {
            for row in first..rows.end.min(first + BATCH) {
                let place = strides.offset(mapping.locate(row));
                visit(place, (row - rows.start) * row_size + start, strides.size);
            }
            start += strides.size;
        }
    }
}

/// A fixed size is one move, where a run-time size is a call.
#[inline(always)]
fn copy(from: &[u8], to: &mut [u8], size: usize) {
    match size {
        4 => to[..4].copy_from_slice(&from[..4]),
        8 => to[..8].copy_from_slice(&from[..8]),
        2 => to[..2].copy_from_slice(&from[..2]),
        _ => to[0] = from[0],
    }
}
