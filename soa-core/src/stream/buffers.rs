//! The device's memory that parts pass through. It is used again and again, since allocating and
//! freeing make a GPU wait.

use std::sync::mpsc::{self, Receiver, Sender};

use crate::device::RawDeviceTable;
use crate::layout::Mapping;
use crate::table::RawTable;
use crate::{AnyLayout, Device, Error, Schema};

/// In bytes of the device.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub memory: u64,
    /// What a part may take for one to be uploaded, one computed and one downloaded at once.
    pub share: u64,
}

impl Limits {
    pub(super) fn new(memory: u64) -> Self {
        Self { memory, share: memory / 3 }
    }
}

pub(super) fn bytes_for(schema: &'static Schema, layout: &AnyLayout, rows: usize) -> u64 {
    Mapping::new(schema, layout.clone(), rows).map_or(u64::MAX, |mapping| mapping.bytes() as u64)
}

/// The tables of one part.
#[derive(Default)]
pub(super) struct Buffers {
    pub tables: Vec<RawDeviceTable>,
    bytes: u64,
}

pub(super) struct BufferPool {
    device: Device,
    limits: Limits,
    idle: Vec<Buffers>,
    /// The bytes of all buffers, idle or not.
    taken: u64,
    returned: Receiver<Buffers>,
}

impl BufferPool {
    /// With where to send buffers when the device is done with them.
    pub(super) fn new(device: &Device, limits: Limits) -> (Sender<Buffers>, Self) {
        let (sender, returned) = mpsc::channel();
        (sender, Self { device: device.clone(), limits, idle: Vec::new(), taken: 0, returned })
    }

    /// Uploads `tables`, which fit in the whole memory, as soon as there is room.
    pub(super) fn fill(&mut self, tables: &[&RawTable]) -> Result<Buffers, Error> {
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
            let suits = |buffers: &Buffers| {
                buffers.tables.iter().zip(tables).all(|(to, from)| to.suits(&self.device, from))
            };
            if let Some(index) = self.idle.iter().position(suits) {
                let mut buffers = self.idle.swap_remove(index);
                buffers.tables.iter_mut().zip(tables).try_for_each(|(to, from)| to.refill(from))?;
                return Ok(buffers);
            }
            // New buffers take the place of some that are too small, and suit what those did.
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
                return Ok(Buffers { tables, bytes });
            }
            if self.idle.is_empty() {
                // Nobody sees this error: the stage that would is the one that has ended.
                self.idle.push(self.returned.recv().map_err(Error::other)?);
            }
        }
    }
}
