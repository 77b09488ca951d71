//! How much of a device's memory may be used, and how much is.
//!
//! Drivers do not all refuse cleanly: some grant memory that they lack, and crash when it is touched.

use std::fmt::Display;
use std::sync::{Arc, Mutex};

use crate::lock::lock;
use crate::{DeviceInfo, Error};

/// Clones share it.
#[derive(Clone)]
pub(crate) struct Budget(Arc<Mutex<Account>>);

/// In bytes.
#[derive(Clone, Copy)]
pub(crate) struct Account {
    pub limit: u64,
    pub used: u64,
    /// All that has ever been given back.
    pub returned: u64,
}

/// A part of a budget, which dropping gives back.
pub(crate) struct Reservation {
    budget: Budget,
    bytes: u64,
}

impl Budget {
    pub(crate) fn new(limit: u64) -> Self {
        Self(Arc::new(Mutex::new(Account { limit, used: 0, returned: 0 })))
    }

    pub(crate) fn account(&self) -> Account {
        *lock(&self.0)
    }

    pub(crate) fn set_limit(&self, limit: u64) {
        lock(&self.0).limit = limit;
    }

    /// `content` says, in the plural, what the bytes are for.
    pub(crate) fn reserve(
        &self,
        bytes: u64,
        content: impl Display,
        device: &DeviceInfo,
    ) -> Result<Reservation, Error> {
        let mut account = lock(&self.0);
        let (limit, free) = (account.limit, account.limit.saturating_sub(account.used));
        if bytes > free {
            return Err(Error::OutOfMemory {
                device: device.to_string(),
                reason: format!(
                    "{content} need {bytes} bytes, and {free} of its budget of {limit} are free; \
                     drop other tables on the device, use fewer rows at a time, or raise the budget \
                     with `Device::set_memory_budget`"
                ),
            });
        }
        account.used += bytes;
        Ok(Reservation { budget: self.clone(), bytes })
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let mut account = lock(&self.budget.0);
        account.used -= self.bytes;
        account.returned = account.returned.wrapping_add(self.bytes);
    }
}
