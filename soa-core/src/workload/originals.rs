//! What a launch overwrites, kept on the device so that it can be put back there.

use std::sync::{Arc, Mutex, Weak};

use crate::device::RawDeviceTable;
use crate::lock::lock;
use crate::table::RawTable;
use crate::{AnyLayout, Device, Error};

/// Whether a GPU converts `table` so much faster than the host that it repays compiling for that.
pub(super) fn is_large(table: &RawTable) -> bool {
    table.bytes().len() >= 16 << 20
}

/// The copies of an input's tables that are in use on GPUs, each with the index of its parameter.
///
/// All layouts restore from the same columns. Each then leaves in the caches those columns, and the
/// lines that its own launch writes.
#[derive(Default)]
pub(super) struct Originals(Mutex<Vec<(usize, Weak<RawDeviceTable>)>>);

impl Originals {
    /// The copy on `device` of `table`, which is the argument for `parameter`.
    pub(super) fn get(
        &self,
        device: &Device,
        parameter: usize,
        table: &RawTable,
    ) -> Result<Arc<RawDeviceTable>, Error> {
        let mut all = lock(&self.0);
        all.retain(|(_, copy)| copy.strong_count() > 0);
        let copies = all.iter().filter(|(index, _)| *index == parameter);
        let mut copies = copies.filter_map(|(_, copy)| copy.upgrade());
        if let Some(copy) = copies.find(|copy| copy.device().shares_tables_with(device)) {
            return Ok(copy);
        }
        let copy = Arc::new(match is_large(table) {
            true => RawDeviceTable::upload(device, table)?.convert(&AnyLayout::Soa)?,
            false => RawDeviceTable::upload(device, &table.copy_as(AnyLayout::Soa, 0)?)?,
        });
        all.push((parameter, Arc::downgrade(&copy)));
        Ok(copy)
    }
}
