//! The leaves of a value as bits, for code that does not know the value's type.

use std::marker::PhantomData;

use super::{Field, Leaf, Schema, write_leaves};
use crate::scalar::{Primitive, with_bits};

/// A borrowed value of any field type.
#[derive(Clone, Copy)]
pub struct RawValue<'a> {
    start: *const u8,
    schema: &'static Schema,
    borrow: PhantomData<&'a u8>,
}

// SAFETY: a shared borrow of a `Field`, which is `Sync`.
unsafe impl Send for RawValue<'_> {}
// SAFETY: as above.
unsafe impl Sync for RawValue<'_> {}

impl<'a> RawValue<'a> {
    /// Forgets the type of `value`.
    pub(crate) fn new<T: Field>(value: &'a T) -> Self {
        const { assert!(T::PLAIN) };
        let start = std::ptr::from_ref(value).cast();
        Self { start, schema: Schema::of::<T>(), borrow: PhantomData }
    }

    /// # Safety
    ///
    /// `start` points to a stored value of `schema`'s type, unchanged for `'a`.
    pub(crate) unsafe fn from_raw(start: *const u8, schema: &'static Schema) -> Self {
        Self { start, schema, borrow: PhantomData }
    }

    pub(crate) fn schema(&self) -> &'static Schema {
        self.schema
    }

    pub(crate) fn start(&self) -> *const u8 {
        self.start
    }

    /// The bits of a leaf, extended with zeros.
    pub(crate) fn bits(&self, leaf: usize) -> u64 {
        let leaf = &self.schema.leaves()[leaf];
        // SAFETY: the schema gives the offset and type of a leaf of the value at `start`.
        unsafe { read_bits(self.start.add(leaf.offset()), leaf) }
    }
}

/// The stored bytes of a value: the value itself if it is plain, and else a copy.
pub struct Stored<'a, T> {
    value: &'a T,
    copy: Vec<u64>,
}

impl<'a, T: Field> Stored<'a, T> {
    /// Those of `value`.
    #[inline]
    pub fn new(value: &'a T) -> Self {
        let mut copy = Vec::new();
        if const { !T::PLAIN } {
            copy.resize(T::STORED_SIZE.div_ceil(size_of::<u64>()), 0);
            // SAFETY: there is room.
            unsafe { write_leaves(value, copy.as_mut_ptr().cast()) };
        }
        Self { value, copy }
    }

    #[inline]
    pub(crate) fn raw(&self) -> RawValue<'_> {
        let start = if T::PLAIN {
            std::ptr::from_ref(self.value).cast()
        } else {
            self.copy.as_ptr().cast()
        };
        RawValue { start, schema: Schema::of::<T>(), borrow: PhantomData }
    }
}

/// # Safety
///
/// `address` points to a valid value of the leaf's type.
#[inline]
pub(crate) unsafe fn read_bits(address: *const u8, leaf: &Leaf) -> u64 {
    // SAFETY: the caller's promise.
    with_bits!(leaf.ty().size(), P => unsafe { address.cast::<P>().read_unaligned() }.to_bits64())
}

/// The bits of each leaf of `value`.
pub fn leaf_bits<T: Field>(value: T) -> Vec<u64> {
    let stored = Stored::new(&value);
    (0..T::LEAVES).map(|leaf| stored.raw().bits(leaf)).collect()
}
