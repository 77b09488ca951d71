//! A `static` for each instantiation of a generic function, which the language does not offer.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::{OnceLock, PoisonError, RwLock};

const QUICK: usize = 512;

/// Values that are made once for each type and then live as long as the program.
pub(crate) struct PerType<V: 'static> {
    all: RwLock<BTreeMap<TypeId, &'static V>>,
    /// The first type to come for each hash, which then needs no lock.
    quick: [OnceLock<(TypeId, &'static V)>; QUICK],
}

impl<V> PerType<V> {
    pub(crate) const fn new() -> Self {
        Self { all: RwLock::new(BTreeMap::new()), quick: [const { OnceLock::new() }; QUICK] }
    }

    /// The value for `key`. `make` runs outside the lock, so it may itself look up other types.
    #[inline]
    pub(crate) fn get(&self, key: TypeId, make: impl FnOnce() -> V) -> &'static V {
        let mut hash = Folded(0);
        key.hash(&mut hash);
        let quick = &self.quick[hash.finish() as usize % QUICK];
        match quick.get() {
            Some(&(known, value)) if known == key => value,
            _ => {
                let value = self.look_up(key, make);
                quick.get_or_init(|| (key, value));
                value
            }
        }
    }

    #[cold]
    fn look_up(&self, key: TypeId, make: impl FnOnce() -> V) -> &'static V {
        if let Some(value) = self.all.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return value;
        }
        let value = make();
        let mut values = self.all.write().unwrap_or_else(PoisonError::into_inner);
        values.entry(key).or_insert_with(|| Box::leak(Box::new(value)))
    }
}

/// A `TypeId` is a hash already, so this only has to fold to a constant.
struct Folded(u64);

impl Hasher for Folded {
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| hash.rotate_left(5) ^ u64::from(byte));
    }
}
