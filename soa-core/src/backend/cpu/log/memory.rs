//! A log's memory, which outlasts the launch. Touching fresh pages would take longer than most kernels.

use std::sync::Mutex;

use crate::lock::lock;
use crate::record::Schema;
use crate::table::Buffer;

/// The row that made an entry, and the index that it scatters to.
pub(super) type Head = [u32; 2];

/// The memory of earlier logs, the latest last.
static SPARE: Mutex<Vec<LogMemory>> = Mutex::new(Vec::new());
const MOST_SPARE_BYTES: usize = 64 << 20;
const MOST_SPARE: usize = 1024;

/// Memory for `entries` records as structs, whose padding stays zero, and then for as many heads.
pub(super) struct LogMemory {
    pub schema: &'static Schema,
    pub entries: usize,
    pub buffer: Buffer,
}

impl LogMemory {
    /// `entries` is a multiple of a head's alignment.
    pub(super) fn new(schema: &'static Schema, entries: usize) -> Self {
        let buffer = (entries.checked_mul(schema.size() + size_of::<Head>()))
            .and_then(|bytes| Buffer::zeroed(bytes, schema.align()))
            .unwrap_or_else(|| panic!("no memory for {entries} rows of `{}`", schema.name()));
        Self { schema, entries, buffer }
    }

    /// One that was kept, or else one for no entries.
    pub(super) fn spare(schema: &'static Schema) -> Self {
        let mut spare = lock(&SPARE);
        let fitting = spare.iter().rposition(|memory| std::ptr::eq(memory.schema, schema));
        fitting.map_or_else(|| Self::new(schema, 0), |index| spare.remove(index))
    }

    /// Keeps it for a later log, in place of the oldest if need be.
    pub(super) fn keep(self) {
        let bytes = |memory: &Self| memory.buffer.bytes().len();
        if !(1..=MOST_SPARE_BYTES).contains(&bytes(&self)) {
            return;
        }
        let mut spare = lock(&SPARE);
        spare.push(self);
        let mut total: usize = spare.iter().map(bytes).sum();
        while total > MOST_SPARE_BYTES || spare.len() > MOST_SPARE {
            total -= bytes(&spare.remove(0));
        }
    }

    /// The records and the heads of the first `len` entries.
    pub(super) fn first(&self, len: usize) -> (&[u8], &[Head]) {
        let size = self.schema.size();
        let (records, heads) = self.buffer.bytes().split_at(self.entries * size);
        (&records[..len * size], &bytemuck::cast_slice(heads)[..len])
    }

    pub(super) fn first_mut(&mut self, len: usize) -> (&mut [u8], &mut [Head]) {
        let size = self.schema.size();
        let (records, heads) = self.buffer.bytes_mut().split_at_mut(self.entries * size);
        (&mut records[..len * size], &mut bytemuck::cast_slice_mut(heads)[..len])
    }
}
