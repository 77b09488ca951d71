//! A range of a table's rows, which shares the table's memory and its faults.

use std::ops::Range;

use super::RawDeviceTable;
use crate::Error;
use crate::backend::Storage;

impl RawDeviceTable {
    /// Only launches and algorithms may be given the result. For a list, `rows` are of its capacity.
    pub(in crate::device) fn view(&self, rows: Range<usize>) -> Self {
        self.refuse_cache().unwrap_or_else(|error| panic!("{error}"));
        assert!(rows.end <= self.len && self.start.is_none());
        let rows = if rows.is_empty() { 0..0 } else { rows };
        let Storage { segments, segmentation, .. } = &self.storage;
        // It keeps only the segments that it touches, since a shader can bind few.
        let segment = |row: usize| row / segmentation.rows;
        let (first, last) = (segment(rows.start), segment(rows.end.saturating_sub(1)));
        let (segments, segmentation) = (segments[first..=last].to_vec(), segmentation.clone());
        Self {
            start: Some(rows.start - first * segmentation.rows),
            storage: Storage { segments, segmentation, _reservation: None },
            len: rows.len(),
            counter: None,
            is_unordered: false,
            history: self.history.clone(),
            directory: None,
            marking: self.marking.copy(),
            device: self.device.clone(),
        }
    }

    /// A table with the rows of this view, made by a step called `name`. This does not wait.
    pub(in crate::device) fn copy_of_view(&self, name: &'static str) -> Result<Self, Error> {
        let mut copy = Self::list(&self.device, self.schema(), self.mapping().layout(), self.len)?;
        copy.append(name, self)?;
        Ok(Self { counter: None, ..copy })
    }

    pub(in crate::device) fn is_view(&self) -> bool {
        self.start.is_some()
    }

    /// How many rows a GPU must be able to number, to reach the last.
    pub(in crate::device) fn end(&self) -> usize {
        self.start.unwrap_or(0) + self.len
    }
}
