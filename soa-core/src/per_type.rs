//! A `static` for each instantiation of a generic function, which the language does not offer.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

/// Values that are made once for each type and then live as long as the program.
pub(crate) struct PerType<V: 'static>(RwLock<BTreeMap<TypeId, &'static V>>);

impl<V> PerType<V> {
    pub(crate) const fn new() -> Self {
        Self(RwLock::new(BTreeMap::new()))
    }

    /// The value for `key`. `make` runs outside the lock, so it may itself look up other types.
    pub(crate) fn get(&self, key: TypeId, make: impl FnOnce() -> V) -> &'static V {
        if let Some(value) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return value;
        }
        let value = make();
        let mut values = self.0.write().unwrap_or_else(PoisonError::into_inner);
        values.entry(key).or_insert_with(|| Box::leak(Box::new(value)))
    }
}
