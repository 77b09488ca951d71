//! Reads pages, and keeps the latest pages of offsets for the other fields with the same lists.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::LocalKey;

use super::anchor::Blobs;
use super::clusters::Location;
use super::decode::decode;
use super::encoding::Encoding;
use super::frames::check_trailer;
use crate::column::Number;
use crate::compression::decompress;
use crate::error::{Error, Result, check_limit};
use crate::source::resize;

/// The most bytes that outlast a read, as offsets or in a scratch buffer. A reader's limit lowers it.
const KEPT_BYTES: u64 = 16 << 20;

/// The pages of offsets are searched one by one.
const KEPT_PAGES: usize = 256;

// A reader of each of a thousand columns should not hold these.
thread_local! {
    static STORED: RefCell<Vec<u8>> = RefCell::default();
    static UNCOMPRESSED: RefCell<Vec<u8>> = RefCell::default();
}

/// All that a page's contents depend on. Equal pages may be stored once, even for different columns.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PageId {
    start: u64,
    stored_len: u64,
    count: u32,
    has_checksum: bool,
    bits: u32,
    is_split: bool,
}

impl PageId {
    pub(super) fn new(location: &Location, encoding: Encoding) -> Self {
        let &Location { start, stored_len, count, has_checksum, .. } = location;
        let (bits, is_split) = (encoding.bits(), encoding.is_split);
        Self { start, stored_len, count, has_checksum, bits, is_split }
    }
}

/// The ends of some lists within their cluster. They never fall.
pub(super) type Ends = Arc<Vec<u64>>;

/// A page of offsets that has been decoded.
struct Kept {
    id: PageId,
    stored: Vec<u8>,
    ends: Ends,
}

impl Kept {
    fn bytes(&self) -> u64 {
        (self.stored.len() + size_of_val(&self.ends[..])) as u64
    }
}

pub(super) struct Pages {
    blobs: Blobs,
    /// The oldest comes first.
    kept: Mutex<VecDeque<Kept>>,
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
        self.with_stored(location, limit, |stored| {
            decompress(stored, check_limit(encoding.page_len(location.count), limit)?, page)
        })
    }

    /// Lends the uncompressed page to a reader that will not need it again.
    pub(super) fn lend(
        &self,
        location: &Location,
        encoding: Encoding,
        limit: u64,
        work: impl FnOnce(&[u8]) -> Result<()>,
    ) -> Result<()> {
        with_scratch(&UNCOMPRESSED, limit, |page| {
            self.read(location, encoding, limit, page)?;
            work(page)
        })
    }

    /// A page of offsets, which is decoded only if no other reader has just decoded the same bytes.
    pub(super) fn ends(&self, location: &Location, encoding: Encoding, limit: u64) -> Result<Ends> {
        check_limit(8 * u64::from(location.count), limit)?;
        let id = PageId::new(location, encoding);
        if let Some(ends) = self.find(|kept| kept.id == id) {
            return Ok(ends);
        }
        self.with_stored(location, limit, |stored| {
            // ROOT stores equal pages once, and uproot once for each field.
            let is_copy = |kept: &Kept| PageId { start: id.start, ..kept.id } == id;
            if let Some(ends) = self.find(|kept| is_copy(kept) && kept.stored == stored) {
                return Ok(ends);
            }
            let ends = Arc::new(with_scratch(&UNCOMPRESSED, limit, |page| {
                decompress(stored, encoding.page_len(location.count) as usize, page)?;
                decode_ends(encoding, page, location.count as usize)
            })?);
            self.keep(Kept { id, stored: stored.to_vec(), ends: ends.clone() }, limit);
            Ok(ends)
        })
    }

    /// Lends the page as the file has it, after checking it.
    fn with_stored<T>(
        &self,
        location: &Location,
        limit: u64,
        work: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<T> {
        let len = location.stored_len.saturating_add(8 * u64::from(location.has_checksum));
        let result = with_scratch(&STORED, limit, |stored| {
            self.blobs.source.check(0, len)?;
            check_limit(location.stored_len, limit)?;
            self.blobs.read(location.start, len, stored)?;
            let end = if location.has_checksum { check_trailer(stored)?.0 } else { stored.len() };
            work(&stored[..end])
        });
        result.map_err(|error| error.within(format_args!("the page at {}", location.start)))
    }

    fn kept(&self) -> MutexGuard<'_, VecDeque<Kept>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find(&self, is_wanted: impl Fn(&Kept) -> bool) -> Option<Ends> {
        self.kept().iter().rfind(|kept| is_wanted(kept)).map(|kept| kept.ends.clone())
    }

    fn keep(&self, page: Kept, limit: u64) {
        let mut kept = self.kept();
        kept.push_back(page);
        let mut bytes: u64 = kept.iter().map(Kept::bytes).sum();
        while (bytes > limit.min(KEPT_BYTES) || kept.len() > KEPT_PAGES)
            && let Some(oldest) = kept.pop_front()
        {
            bytes -= oldest.bytes();
        }
    }
}

fn decode_ends(encoding: Encoding, page: &[u8], count: usize) -> Result<Vec<u64>> {
    let mut ends = Vec::new();
    resize::<u64>(&mut ends, count)?;
    decode(encoding, page, 0, Number::U64, bytemuck::cast_slice_mut(&mut ends))?;
    if encoding.is_split {
        let mut last = 0u64;
        for end in &mut ends {
            last = last.wrapping_add(*end);
            *end = last;
        }
    }
    if ends.is_sorted() { Ok(ends) } else { Err(falling()) }
}

fn with_scratch<T>(
    scratch: &'static LocalKey<RefCell<Vec<u8>>>,
    limit: u64,
    work: impl FnOnce(&mut Vec<u8>) -> T,
) -> T {
    let mut buffer = scratch.take();
    let result = work(&mut buffer);
    if buffer.capacity() as u64 <= limit.min(KEPT_BYTES) {
        scratch.set(buffer);
    }
    result
}

pub(super) fn falling() -> Error {
    Error::damaged("a list ends before it starts")
}
