//! The device's memory that parts pass through. It is used again and again, since allocating and
//! freeing make a GPU wait.

use std::sync::mpsc::{self, Receiver, Sender};

use super::split::{Limits, bytes_for};
use crate::device::RawDeviceTable;
use crate::table::RawTable;
use crate::{Device, Error};

/// The tables of one part.
#[derive(Default)]
pub(super) struct Slot {
    pub tables: Vec<RawDeviceTable>,
    bytes: u64,
}

pub(super) struct Slots {
    device: Device,
    limits: Limits,
    idle: Vec<Slot>,
    /// The bytes of all slots, idle or not.
    taken: u64,
    returned: Receiver<Slot>,
}

impl Slots {
    /// With where to send a slot when the device is done with it.
    pub(super) fn new(device: &Device, limits: Limits) -> (Sender<Slot>, Self) {
        let (sender, returned) = mpsc::channel();
        (sender, Self { device: device.clone(), limits, idle: Vec::new(), taken: 0, returned })
    }

    /// Uploads `tables`, which fit in the whole memory, as soon as there is room.
    pub(super) fn fill(&mut self, tables: &[&RawTable]) -> Result<Slot, Error> {
        let mut capacities =
            Vec::from_iter(tables.iter().map(|table| table.len() + table.len() / 8));
        let size = |capacities: &[usize]| {
            let sizes = tables.iter().zip(capacities);
            sizes
                .map(|(t, &rows)| bytes_for(t.schema(), t.mapping().layout(), rows))
                .fold(0, u64::saturating_add)
        };
        loop {
            self.idle.extend(self.returned.try_iter());
            let suits = |slot: &Slot| {
                slot.tables.iter().zip(tables).all(|(to, from)| to.suits(&self.device, from))
            };
            if let Some(index) = self.idle.iter().position(suits) {
                let mut slot = self.idle.swap_remove(index);
                slot.tables.iter_mut().zip(tables).try_for_each(|(to, from)| to.refill(from))?;
                return Ok(slot);
            }
            // A new slot takes the place of one that is too small, and suits what that did.
            if let Some(old) = self.idle.pop() {
                self.taken -= old.bytes;
                let pairs = capacities.iter_mut().zip(&old.tables);
                pairs.for_each(|(capacity, table)| *capacity = table.capacity().max(*capacity));
            }
            if size(&capacities) > self.limits.share {
                capacities = tables.iter().map(|table| table.len()).collect();
            }
            let bytes = size(&capacities);
            if self.taken + bytes <= self.limits.memory {
                let upload =
                    |(table, &rows)| RawDeviceTable::upload_with_room(&self.device, table, rows);
                let tables = tables
                    .iter()
                    .copied()
                    .zip(&capacities)
                    .map(upload)
                    .collect::<Result<_, _>>()?;
                self.taken += bytes;
                return Ok(Slot { tables, bytes });
            }
            if self.idle.is_empty() {
                // Nobody sees this error: the stage that would is the one that has ended.
                self.idle.push(self.returned.recv().map_err(Error::other)?);
            }
        }
    }
}
