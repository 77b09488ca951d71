//! Reads pages, and keeps the latest pages of offsets for the other fields of their collections.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::anchor::Blobs;
use super::clusters::Location;
use super::decode::decode;
use super::encoding::Encoding;
use super::frames::check_trailer;
use crate::column::Number;
use crate::compression::decompress;
use crate::error::{Error, Result, check_limit};
use crate::source::resize;

/// The most bytes and pages of offsets that are kept. They also get at most a reader's limit.
const KEPT_BYTES: u64 = 16 << 20;
const KEPT_PAGES: usize = 256;

/// Twice the pages that ROOT writes by default. Buffers that have grown past this are freed.
const SCRATCH_BYTES: usize = 2 << 20;

// A reader of each of a thousand columns should not hold these.
thread_local! {
    static STORED: RefCell<Vec<u8>> = RefCell::default();
    static PACKED_OFFSETS: RefCell<Vec<u8>> = RefCell::default();
}

/// All that a page's contents depend on. Equal pages may be stored once, even for different columns.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PageId {
    start: u64,
    stored_len: u64,
    count: u32,
    has_checksum: bool,
    /// Comparing a quantised column's range would fail for a NaN, and its bytes do not depend on that.
    bits_and_split: (u32, bool),
}

impl PageId {
    pub(super) fn new(location: &Location, encoding: Encoding) -> Self {
        let &Location { start, stored_len, count, has_checksum, .. } = location;
        let bits_and_split = (encoding.bits(), encoding.is_split);
        Self { start, stored_len, count, has_checksum, bits_and_split }
    }
}

/// The ends of some lists within their cluster. They never fall.
pub(super) type Ends = Arc<Vec<u64>>;

pub(super) struct Pages {
    blobs: Blobs,
    /// The oldest comes first.
    kept: Mutex<VecDeque<(PageId, Ends)>>,
}

impl Pages {
    pub(super) fn new(blobs: Blobs) -> Self {
        Self { blobs, kept: Mutex::default() }
    }

    /// Puts the uncompressed page in place of what `page` holds.
    pub(super) fn read(
        &self,
        location: &Location,
        encoding: Encoding,
        limit: u64,
        page: &mut Vec<u8>,
    ) -> Result<()> {
        let stored_len = location.stored_len.saturating_add(8 * u64::from(location.has_checksum));
        let read = |stored: &mut Vec<u8>| {
            self.blobs.source.check(0, stored_len)?;
            check_limit(location.stored_len, limit)?;
            let len = check_limit(encoding.page_len(location.count), limit)?;
            self.blobs.read(location.start, stored_len, stored)?;
            let end = if location.has_checksum { check_trailer(stored)?.0 } else { stored.len() };
            decompress(&stored[..end], len, page)
        };
        (STORED.with_borrow_mut(|stored| with_scratch(stored, read)))
            .map_err(|error| error.within(format_args!("the page at {}", location.start)))
    }

    /// A page of offsets, which is decoded only if no other reader has just done so.
    pub(super) fn ends(&self, location: &Location, encoding: Encoding, limit: u64) -> Result<Ends> {
        let id = PageId::new(location, encoding);
        let count = check_limit(8 * u64::from(location.count), limit)? / 8;
        let kept = || self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, ends)) = kept().iter().rev().find(|(other, _)| *other == id) {
            return Ok(ends.clone());
        }

        let mut ends = Vec::new();
        let read = |page: &mut Vec<u8>| {
            self.read(location, encoding, limit, page)?;
            resize::<u64>(&mut ends, count)?;
            decode(encoding, page, 0, Number::U64, bytemuck::cast_slice_mut(&mut ends))
        };
        PACKED_OFFSETS.with_borrow_mut(|page| with_scratch(page, read))?;
        let (mut last, mut has_fallen) = (0u64, false);
        for end in &mut ends {
            *end = if encoding.is_split { last.wrapping_add(*end) } else { *end };
            has_fallen |= *end < last;
            last = *end;
        }
        if has_fallen {
            return Err(falling());
        }

        let ends = Arc::new(ends);
        let mut kept = kept();
        kept.push_back((id, ends.clone()));
        let mut bytes: u64 = kept.iter().map(|(id, _)| 8 * u64::from(id.count)).sum();
        while (bytes > limit.min(KEPT_BYTES) || kept.len() > KEPT_PAGES)
            && let Some((oldest, _)) = kept.pop_front()
        {
            bytes -= 8 * u64::from(oldest.count);
        }
        Ok(ends)
    }
}

fn with_scratch(buffer: &mut Vec<u8>, work: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
    let result = work(buffer);
    if buffer.capacity() > SCRATCH_BYTES {
        *buffer = Vec::new();
    }
    result
}

pub(super) fn falling() -> Error {
    Error::damaged("a list ends before it starts")
}
