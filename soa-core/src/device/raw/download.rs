//! A copy to the host that has been queued, and is waited for later.

use std::fmt;

use super::RawDeviceTable;
use crate::backend::Arrival;
use crate::device::faults::History;
use crate::table::RawTable;
use crate::{Device, Error};

/// What a table, list or total held when `start_download` was called, on its way to the host. The
/// original may be changed or dropped meanwhile.
#[must_use = "`wait` gives the rows, or the fault"]
pub struct Download<T>(Box<dyn FnOnce() -> Result<T, Error> + Send>);

impl<T> Download<T> {
    /// Waits for the queue, unless that has been done since the download was started, and gives the rows.
    ///
    /// # Errors
    ///
    /// [`Error::Fault`] of a launch that the rows were computed from, or of one of this thread whose
    /// tables are all gone. With [`Fault::ListFull`](crate::Fault::ListFull), it names every list that
    /// this thread has found full on the queue.
    pub fn wait(self) -> Result<T, Error> {
        self.0()
    }
}

impl<T: 'static> Download<T> {
    pub(in crate::device) fn then<U>(
        self,
        next: impl FnOnce(T) -> Result<U, Error> + Send + 'static,
    ) -> Download<U> {
        Download(Box::new(move || self.wait().and_then(next)))
    }
}

impl<T> fmt::Debug for Download<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Download")
    }
}

impl RawDeviceTable {
    /// Queues a copy of the rows to the host, as [`DeviceTable::start_download`](crate::DeviceTable::start_download) does.
    pub fn start_download(&self) -> Result<Download<RawTable>, Error> {
        self.refuse_cache()?;
        self.marking.note_read();
        let (device, history) = (self.device.clone(), History::new());
        device.ledger.make_room(&*device.driver)?;
        let Some(coming) = self.start_copy()? else {
            let table = self.to_host(self.rows_in_use()?)?;
            self.pass_faults_to(&history);
            let wait = move || device.ledger.report_copy(&history).map(|()| table);
            return Ok(Download(Box::new(wait)));
        };
        self.pass_faults_to(&history);
        let recorded = device.ledger.recorded();
        Ok(Download(Box::new(move || {
            let Device { driver, ledger, .. } = &device;
            let last = coming.counter.as_ref().unwrap_or(&coming.rows);
            if !(driver.has_arrived(last) && ledger.has_settled(recorded)) {
                ledger.settle(&**driver)?;
            }
            ledger.report_copy(&history)?;
            coming.take(&device)
        })))
    }

    /// Nothing on the CPU.
    fn start_copy(&self) -> Result<Option<Coming>, Error> {
        let start = |table: &Self| self.device.driver.start_read(&table.storage, table.len);
        let Some(rows) = start(self)? else { return Ok(None) };
        let counter = self.counter.as_deref().map(start).transpose()?.flatten();
        Ok(Some(Coming { rows, counter, most: self.len }))
    }

    /// Starts the copy of a list that is too small to be worth a wait for its length first.
    pub(super) fn start_small_list(&self) -> Result<Option<Coming>, Error> {
        let is_small = self.is_list() && self.len * self.schema().size() <= SMALL_LIST_BYTES;
        if is_small { self.start_copy() } else { Ok(None) }
    }
}

/// Up to this capacity, `download` copies all of a list with one wait, instead of its rows with three.
const SMALL_LIST_BYTES: usize = 256 << 10;

/// The copies of a table's rows, and of its counter if it is a list.
pub(super) struct Coming {
    rows: Arrival,
    counter: Option<Arrival>,
    /// The length or the capacity.
    most: usize,
}

impl Coming {
    /// The rows that are in use, after a wait.
    pub(super) fn take(self, device: &Device) -> Result<RawTable, Error> {
        let count = self.counter.map(|counter| take(device, &counter, 1)).transpose()?;
        let len = count.map_or(self.most, |count| self.most.min(count.bits(0, 0) as usize));
        take(device, &self.rows, len)
    }
}

/// The first `len` rows of a copy that has arrived.
fn take(Device { driver, .. }: &Device, arrival: &Arrival, len: usize) -> Result<RawTable, Error> {
    let mapping = &arrival.buffers.segmentation.mapping;
    let mut table = RawTable::with_capacity(mapping.schema(), mapping.layout().clone(), len)?;
    table.receive(
        len,
        |mapping, bytes| driver.finish_read(arrival, len, (mapping, bytes)),
        |reason| Error::Device { device: driver.info().to_string(), reason },
    )?;
    Ok(table)
}
