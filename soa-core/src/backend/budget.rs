//! How much of a device's memory may be used, and how much is.
//!
//! Drivers do not all refuse cleanly: some grant memory that they lack, and crash when it is touched.

use std::fmt::Display;
use std::sync::atomic::{Ordering, fence};
use std::sync::{Arc, Mutex, Weak};

use crate::lock::lock;
use crate::{DeviceInfo, Error};

/// Clones share it.
#[derive(Clone)]
pub(crate) struct Budget(Arc<Books>);

struct Books {
    account: Mutex<Account>,
    spares: Mutex<Vec<Weak<dyn Spare>>>,
}

/// Keeps memory that nothing uses now, for later work.
pub(crate) trait Spare: Send + Sync {
    /// Frees that memory, and returns whether there was any.
    fn give_way(&self) -> bool;
}

/// In bytes.
#[derive(Clone, Copy)]
pub(crate) struct Account {
    pub limit: u64,
    pub used: u64,
    /// All that has ever been given back.
    pub returned: u64,
}

/// A part of a budget, which dropping the last clone gives back.
#[derive(Clone)]
pub(crate) struct Reservation(Arc<Option<Part>>);

struct Part {
    budget: Budget,
    bytes: u64,
}

impl Budget {
    pub(crate) fn new(limit: u64) -> Self {
        let account = Account { limit, used: 0, returned: 0 }.into();
        Self(Arc::new(Books { account, spares: Mutex::default() }))
    }

    /// Whether the two are clones.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn add_spare(&self, spare: &Arc<impl Spare + 'static>) {
        let mut spares = lock(&self.0.spares);
        spares.retain(|known| known.strong_count() > 0);
        spares.push(Arc::downgrade(spare) as Weak<dyn Spare>);
    }

    /// Frees all spare memory, and returns whether there was any.
    pub(crate) fn make_room(&self) -> bool {
        let spares = Vec::from_iter(lock(&self.0.spares).iter().filter_map(Weak::upgrade));
        spares.iter().filter(|spare| spare.give_way()).count() > 0
    }

    pub(crate) fn account(&self) -> Account {
        *lock(&self.0.account)
    }

    pub(crate) fn set_limit(&self, limit: u64) {
        lock(&self.0.account).limit = limit;
    }

    /// `content` says, in the plural, what the bytes are for.
    pub(crate) fn reserve(
        &self,
        bytes: u64,
        content: impl Display,
        device: &DeviceInfo,
    ) -> Result<Reservation, Error> {
        let mut account = lock(&self.0.account);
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
        Ok(Reservation(Arc::new(Some(Part { budget: self.clone(), bytes }))))
    }
}

impl Reservation {
    /// For memory that no budget covers.
    #[cfg(any(feature = "cuda", feature = "hip", feature = "wgpu"))]
    pub(crate) fn nothing() -> Self {
        Self(Arc::new(None))
    }

    /// Whether there is a clone. If not, all that the owners of clones did has happened before.
    pub(crate) fn is_shared(&self) -> bool {
        let count = Arc::strong_count(&self.0);
        fence(Ordering::Acquire);
        count > 1
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        let mut account = lock(&self.budget.0.account);
        account.used -= self.bytes;
        account.returned = account.returned.wrapping_add(self.bytes);
    }
}
