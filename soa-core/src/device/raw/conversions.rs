//! A copy of a table's rows in another layout, which kernels read in their place.
//!
//! Only the memory is replaced, so the length, the faults and the order of queues stay the table's.
//! All that changes a table's memory calls `drop_copy` first.

use std::sync::{Arc, Mutex, OnceLock};

use super::RawDeviceTable;
use crate::backend::{Allocation, Storage, step};
use crate::lock::lock;
use crate::{AnyLayout, Device, Error};

/// Few tables have any, and the others take no lock.
#[derive(Default)]
pub(super) struct Conversions(OnceLock<Box<Mutex<State>>>);

#[derive(Default)]
struct State {
    /// Each step, with the layout that it reads.
    steps: Vec<(String, AnyLayout)>,
    copy: Option<Arc<Storage>>,
    /// Whether the user's own code may write to the table at any time.
    is_exposed: bool,
}

impl RawDeviceTable {
    /// Has the first kernel that only reads this table in each of `steps` convert it. This replaces
    /// earlier steps, and drops their copy.
    pub(crate) fn convert_in(&self, steps: Vec<(String, AnyLayout)>) {
        if !steps.is_empty() || self.conversions.0.get().is_some() {
            let mut state = lock(self.conversions.0.get_or_init(Box::default));
            if !state.is_exposed {
                *state = State { steps, ..State::default() };
            }
        }
    }

    /// For a table whose memory is given to the user's own code.
    pub(super) fn never_convert(&self) {
        let exposed = State { is_exposed: true, ..State::default() };
        *lock(self.conversions.0.get_or_init(Box::default)) = exposed;
    }

    #[inline]
    pub(in crate::device) fn drop_copy(&self) {
        if let Some(state) = self.conversions.0.get() {
            lock(state).copy = None;
        }
    }

    /// What a kernel on `device` is to read in the place of the rows, if anything. This does not wait.
    #[inline]
    pub(in crate::device) fn copy_to_read(
        &self,
        device: &Device,
    ) -> Result<Option<Arc<Storage>>, Error> {
        match self.conversions.0.get() {
            // Nothing would order another queue after the conversion.
            Some(state) if device.shares_tables_with(&self.device) => self.current_copy(state),
            _ => Ok(None),
        }
    }

    fn current_copy(&self, state: &Mutex<State>) -> Result<Option<Arc<Storage>>, Error> {
        // The lock is not held while converting, since the CPU may run another launch meanwhile.
        let layout = {
            let mut state = lock(state);
            let here = state.steps.iter().find(|(name, _)| step::current() == Some(name));
            let held = state.copy.as_ref().map(|copy| copy.segmentation.mapping.layout());
            let Some((_, layout)) = here.filter(|(_, layout)| held != Some(layout)).cloned() else {
                return Ok(state.copy.clone());
            };
            state.copy = None;
            layout
        };
        if layout == *self.mapping().layout() {
            return Ok(None);
        }
        let (schema, driver) = (self.schema(), &self.device.driver);
        let mut copy =
            driver.allocate_room(Allocation { schema, layout: &layout, rows: self.len }, None)?;
        self.device.with_timing("copy", |is_timed| {
            driver.convert(self.stored(), &mut copy, &schema.choose_all(), is_timed)
        })?;
        Ok(Some(Arc::clone(lock(state).copy.insert(copy.into()))))
    }
}
