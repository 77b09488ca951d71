//! Rows in a device's memory.

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::budget::Reservation;
use super::guests::Guests;
use crate::layout::{Mapping, Segmentation};
use crate::{AnyLayout, Error, Schema};

/// One segment's memory, of a type that its backend chooses. Dropping it frees it, also while
/// launches that use it are in flight.
pub(crate) type Memory = Arc<dyn Any + Send + Sync>;

/// Room for rows, in one or more segments.
pub(crate) struct Storage {
    /// It comes first, since it waits for them before the memory goes.
    pub(crate) guests: Guests,
    pub(crate) segments: Vec<Memory>,
    pub(crate) segmentation: Segmentation,
    /// Nothing if the segments are borrowed from scratch memory, which has its own.
    pub(crate) _reservation: Option<Reservation>,
}

/// A copy of a table that is on its way to the host.
#[cfg_attr(not(any(feature = "cuda", feature = "hip", feature = "wgpu")), expect(dead_code))]
pub(crate) struct Arrival {
    /// A host buffer for each segment that has rows.
    pub(crate) buffers: Storage,
    /// How many waits its queue had before it.
    pub(crate) syncs: u64,
}

/// The first rows of a [`Storage`].
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub(crate) segments: &'a [Memory],
    /// The rows in each segment.
    pub(crate) segment_rows: usize,
    /// That of each segment.
    pub(crate) mapping: &'a Mapping,
    pub(crate) len: usize,
    /// For a view, the row of the first segment at which it starts. Only launches and algorithms
    /// are given views.
    pub(crate) first: usize,
}

impl Storage {
    pub(crate) fn new(
        segments: Vec<Memory>,
        segmentation: Segmentation,
        _reservation: Option<Reservation>,
    ) -> Self {
        Self { guests: Guests::default(), segments, segmentation, _reservation }
    }

    pub(crate) fn rows(&self, len: usize) -> Stored<'_> {
        let Segmentation { mapping, rows, .. } = &self.segmentation;
        Stored { segments: &self.segments, segment_rows: *rows, mapping, len, first: 0 }
    }
}

impl<'a> Stored<'a> {
    /// A segment's memory, as the type `M` that its driver made.
    pub(crate) fn memory<M: 'static>(self, segment: usize) -> &'a M {
        self.segments[segment].downcast_ref().expect("a driver is given only its own tables")
    }

    /// The rows that each segment has.
    pub(crate) fn ranges(self) -> impl Iterator<Item = Range<usize>> {
        let start = move |segment: usize| self.len.min(segment * self.segment_rows);
        (0..self.segments.len()).map(move |segment| start(segment)..start(segment + 1))
    }

    /// The segment that has `row`, as a table of its own, and that row's number in it.
    pub(crate) fn segment_of(self, row: usize) -> (Self, usize) {
        let segments = &self.segments[row / self.segment_rows..][..1];
        (Self { segments, len: self.segment_rows, ..self }, row % self.segment_rows)
    }
}

/// A request for memory.
#[derive(Clone, Copy)]
pub(crate) struct Allocation<'a> {
    pub schema: &'static Schema,
    pub layout: &'a AnyLayout,
    pub rows: usize,
}

impl Allocation<'_> {
    /// Segments of at most `most_bytes`, on `device`.
    pub(crate) fn segment(
        self,
        most_bytes: usize,
        device: impl fmt::Display,
    ) -> Result<Segmentation, Error> {
        Mapping::checked(self.schema, self.layout, self.rows)?;
        Segmentation::new(self.schema, self.layout, self.rows, most_bytes).ok_or_else(|| {
            let reason = format!(
                "{self} cannot be cut into segments of {most_bytes} bytes, which is the most on \
                 {device}; use smaller blocks, or the device `cpu`"
            );
            Error::Unsupported { reason }
        })
    }
}

impl fmt::Display for Allocation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows of `{}` as {}", self.rows, self.schema.name(), self.layout)
    }
}
