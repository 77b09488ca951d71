//! A pipeline's own memory, which each event uses again.
//!
//! An event's n-th request of a kind gets the block that the last event's n-th got, so the same
//! steps see the same buffers. A block is free when nothing but the pool has its [`Reservation`].

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::Mutex;

use super::budget::{Reservation, Spare};
use super::storage::Memory;
use crate::layout::Mapping;
use crate::lock::lock;
use crate::{Error, Schema};

/// Segments of one size.
pub(crate) type Block = (Vec<Memory>, Reservation);

/// Blocks of one kind can stand for each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(not(any(feature = "cuda", feature = "hip", feature = "wgpu")), expect(dead_code))]
pub(crate) enum Kind {
    Device {
        align: usize,
    },
    /// The host's memory, which a GPU copies from.
    Upload,
    /// The same, which it copies to.
    Download,
}

#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub kind: Kind,
    /// That of a table. It keeps requests apart, so that one which an event leaves out shifts few others.
    pub record: Option<TypeId>,
    pub segments: usize,
    /// Of each segment.
    pub bytes: usize,
    /// The most that a segment may have.
    pub most_bytes: usize,
}

/// Whether spare rows of the record may hold what an earlier table has left in a block. They must be
/// valid rows, and padding must be zeros.
pub(crate) fn takes_any_bytes(schema: &Schema) -> bool {
    let bytes: usize = schema.leaves().iter().map(|leaf| leaf.ty().size()).sum();
    let is_picky = schema.leaves().iter().any(|l| l.is_restricted() || l.restriction.is_some());
    bytes == schema.size() && !is_picky
}

#[derive(Default)]
pub(crate) struct Pool(Mutex<State>);

#[derive(Default)]
struct State {
    entries: Vec<Entry>,
    series: HashMap<(Kind, Option<TypeId>), Series>,
    event: u64,
    /// How many entries there have been.
    made: u64,
}

/// Like requests, in their order within an event.
#[derive(Default)]
struct Series {
    /// The entry that each was given last.
    given: Vec<Option<u64>>,
    next: usize,
}

struct Entry {
    id: u64,
    kind: Kind,
    bytes: usize,
    block: Block,
    /// The last event that used it.
    event: u64,
    /// Whether a request that it used to serve has become too large for it, and for all others.
    is_outgrown: bool,
}

impl Entry {
    fn is_free(&self) -> bool {
        !self.block.1.is_shared()
    }

    fn holds(&self, request: &Request) -> bool {
        self.kind == request.kind
            && self.block.0.len() == request.segments
            && self.bytes >= request.bytes
    }
}

impl Pool {
    /// Starts an event, and frees the outgrown blocks that the last one did without.
    pub(crate) fn begin(&self) {
        let mut state = lock(&self.0);
        let last = state.event;
        state.event += 1;
        state.series.values_mut().for_each(|series| series.next = 0);
        state.entries.retain(|entry| !entry.is_outgrown || entry.event == last);
    }

    /// A block with any content. If none is free, `allocate` is asked for segments of some size.
    pub(crate) fn take(
        &self,
        request: Request,
        mut allocate: impl FnMut(usize) -> Result<Block, Error>,
    ) -> Result<Block, Error> {
        let (nth, has_grown) = match lock(&self.0).reuse(&request) {
            Ok(block) => return Ok(block),
            Err(missing) => missing,
        };
        // What has grown once will grow again, so it gets room for that.
        let Request { kind, record, bytes, most_bytes, .. } = request;
        let roomy = bytes.saturating_add(bytes / 2).min(most_bytes);
        let roomy = if has_grown { bytes.max(roomy - roomy % Mapping::GRANULE) } else { bytes };
        let (bytes, block) = match allocate(roomy) {
            Err(Error::OutOfMemory { .. }) if roomy > bytes => (bytes, allocate(bytes)?),
            block => (roomy, block?),
        };
        let mut state = lock(&self.0);
        state.made += 1;
        let (id, event) = (state.made, state.event);
        state.series.entry((kind, record)).or_default().given[nth] = Some(id);
        state.entries.push(Entry {
            id,
            kind,
            bytes,
            block: block.clone(),
            event,
            is_outgrown: false,
        });
        Ok(block)
    }
}

impl State {
    /// A free block, or else the request's place in its series, and whether it has outgrown a block.
    fn reuse(&mut self, request: &Request) -> Result<Block, (usize, bool)> {
        let Self { entries, series, event, .. } = self;
        let series = series.entry((request.kind, request.record)).or_default();
        let nth = series.next;
        series.next += 1;
        series.given.resize(series.given.len().max(series.next), None);

        let usual =
            series.given[nth].and_then(|id| entries.binary_search_by_key(&id, |e| e.id).ok());
        let has_grown = usual.is_some_and(|at| !entries[at].holds(request));
        let suits = |&at: &usize| entries[at].holds(request) && entries[at].is_free();
        let found = usual.filter(suits).or_else(|| {
            // A small request leaves large blocks alone, and if it can, those that this event is yet to ask for.
            let most = request.bytes.saturating_mul(4).max(4096);
            let others = (0..entries.len()).filter(suits).filter(|&at| entries[at].bytes <= most);
            others.min_by_key(|&at| (entries[at].event + 1 == *event, entries[at].bytes))
        });
        usual.inspect(|&at| entries[at].is_outgrown |= has_grown && found.is_none());
        let entry = &mut entries[found.ok_or((nth, has_grown))?];
        (entry.event, series.given[nth]) = (*event, Some(entry.id));
        Ok(entry.block.clone())
    }
}

impl Spare for Pool {
    fn give_way(&self) -> bool {
        let entries = &mut lock(&self.0).entries;
        let before = entries.len();
        entries.retain(|entry| !(matches!(entry.kind, Kind::Device { .. }) && entry.is_free()));
        entries.len() < before
    }
}
