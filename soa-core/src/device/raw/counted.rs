//! Lists: tables whose length is in a counter on the device.
//!
//! Lists that are known to have one length, and so one capacity, share their counter. A list takes a
//! counter of its own before its length changes.

use std::sync::Arc;

use super::RawDeviceTable;
use crate::backend::{Allocation, StreamOrder};
use crate::table::RawTable;
use crate::{AnyLayout, Device, Error, Schema};

impl RawDeviceTable {
    /// An empty list.
    pub(crate) fn list(
        device: &Device,
        schema: &'static Schema,
        layout: &AnyLayout,
        capacity: usize,
    ) -> Result<Self, Error> {
        // After a fault, a list may count rows that nothing has written. They must be valid.
        let rows = Self::room(device, Allocation { schema, layout, rows: capacity }, None)?;
        Ok(Self { counter: Some(zero_counter(device)?), ..rows })
    }

    /// A list that starts with the rows of `table`, and has room for `capacity` in all.
    pub fn upload_list(device: &Device, table: &RawTable, capacity: usize) -> Result<Self, Error> {
        let (layout, capacity) = (table.mapping().layout(), capacity.max(table.len()));
        let mut list = Self::list(device, table.schema(), layout, capacity)?;
        list.refill_list(table).map(|()| list)
    }

    /// Gives a list the rows and the length of `table`, after the launches that have been started.
    pub(crate) fn refill_list(&mut self, table: &RawTable) -> Result<(), Error> {
        let (schema, len, capacity) = (self.schema(), table.len(), self.len);
        assert!(table.schema() == schema);
        if len > capacity {
            let reason = format!(
                "the table of `{}` has {len} rows, and the list on {} has room for {capacity}; call \
                 `set_capacity` first",
                schema.name(),
                self.device.info()
            );
            return Err(Error::Usage { reason });
        }
        self.set_count(len)?;
        self.marking = Default::default();
        self.drop_copy();
        let all = schema.choose_all();
        self.device.driver.write(&mut self.storage, table, &all, StreamOrder::InOrder)?;
        // That may have set the rest of the last block to zeros.
        match schema.leaves().iter().all(|leaf| leaf.accepts(0)) {
            true => Ok(()),
            false => self.fill_initial(len),
        }
    }

    /// A table or a list of the same length, whose rows the caller is to write. Nothing may store
    /// to its counter.
    pub(crate) fn allocate_like(
        &self,
        schema: &'static Schema,
        layout: &AnyLayout,
    ) -> Result<Self, Error> {
        self.refuse_cache()?;
        let (device, allocation) = (&self.device, Allocation { schema, layout, rows: self.len });
        let table = match self.is_list() || schema.leaves().iter().all(|leaf| leaf.accepts(0)) {
            true => Self::room(device, allocation, None),
            false => Self::allocate(device, allocation),
        };
        Ok(Self { counter: self.counter.clone(), ..table? })
    }

    /// A list of blank rows on `device` that is as long as this table or list. That may be on another
    /// queue, if `device` has been ordered after it. This does not wait.
    pub(in crate::device) fn list_like(
        &self,
        device: &Device,
        schema: &'static Schema,
        layout: &AnyLayout,
    ) -> Result<Self, Error> {
        if self.is_list() && device.shares_tables_with(&self.device) {
            self.refuse_cache()?;
            let allocation = Allocation { schema, layout, rows: self.len };
            let rows = Self::room(device, allocation, self.counter.as_deref())?;
            return Ok(Self { counter: self.counter.clone(), ..rows });
        }
        let mut count = Self::blank(device, Schema::of::<u32>(), &AnyLayout::Aos, 1)?;
        match &self.counter {
            Some(from) => {
                _ = device.driver.convert(from.stored(), &mut count.storage, &[true], false)?
            }
            None => count.fill(&counter(self.len)?, None)?,
        }
        Ok(Self { counter: Some(count.into()), ..Self::blank(device, schema, layout, self.len)? })
    }

    /// As [`allocate_like`](Self::allocate_like), with initial values, and a result in its own right.
    pub(in crate::device) fn initial_like(
        &self,
        schema: &'static Schema,
        layout: &AnyLayout,
    ) -> Result<Self, Error> {
        let (device, rows) = (&self.device, self.whole_len());
        let starts_as_zeros = schema.leaves().iter().all(|leaf| leaf.initial() == 0);
        let mut rows = match self.counter.as_deref().filter(|_| starts_as_zeros) {
            None => Self::initial(device, schema, layout, rows)?,
            counter => Self::room(device, Allocation { schema, layout, rows }, counter)?,
        };
        if self.is_list() || self.marking.is_part() {
            rows.marking = self.marking.copy();
        }
        if self.is_list() {
            rows.inherit_faults(self);
        }
        Ok(Self { counter: self.counter.clone(), ..rows })
    }

    pub(crate) fn is_list(&self) -> bool {
        self.counter.is_some()
    }

    /// To be called before a list's length changes. This does not wait.
    pub(crate) fn own_counter(&mut self) -> Result<(), Error> {
        if let Some(counter) = &mut self.counter
            && Arc::get_mut(counter).is_none()
        {
            *counter = counter.convert(&AnyLayout::Aos)?.into();
        }
        Ok(())
    }

    /// The rows that are in use. For a list, this waits.
    pub(crate) fn count(&self) -> Result<usize, Error> {
        if self.is_list() {
            self.sync()?;
        }
        self.rows_in_use()
    }

    pub(super) fn rows_in_use(&self) -> Result<usize, Error> {
        let Some(counter) = &self.counter else { return Ok(self.len) };
        Ok(self.len.min(counter.to_host(1)?.bits(0, 0) as usize))
    }

    /// The records that did not fit in a list, in the launches that have been waited for.
    pub(crate) fn left_out(&self) -> u64 {
        self.history.left_out()
    }

    /// Makes a list empty, by work on the device. This does not wait.
    pub(in crate::device) fn clear(&mut self) -> Result<(), Error> {
        let own = self.counter.as_mut().expect("only a list has one");
        match Arc::get_mut(own) {
            Some(own) => own.fill(&counter(0)?, None)?,
            None => *own = zero_counter(&self.device)?,
        }
        self.history.restart();
        self.marking = Default::default();
        Ok(())
    }

    /// Keeps the first `count` rows of a list, which no launch has written.
    pub(crate) fn set_count(&mut self, count: usize) -> Result<(), Error> {
        let (own, count) = (self.counter.as_mut().expect("only a list has one"), counter(count)?);
        match Arc::get_mut(own) {
            Some(own) => own.write(&count, &[true])?,
            None => *own = Self::upload(&self.device, &count)?.into(),
        }
        self.history.restart();
        Ok(())
    }

    /// The rows of a list, as a table.
    pub(in crate::device) fn into_counted(self) -> Result<Self, Error> {
        Ok(Self { len: self.count()?, counter: None, is_unordered: false, ..self })
    }
}

fn zero_counter(device: &Device) -> Result<Arc<RawDeviceTable>, Error> {
    RawDeviceTable::blank(device, Schema::of::<u32>(), &AnyLayout::Aos, 1).map(Arc::new)
}

fn counter(count: usize) -> Result<RawTable, Error> {
    RawTable::from_slice(&[count as u32], AnyLayout::Aos)
}
