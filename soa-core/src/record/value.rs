//! Plain values, put together and taken apart leaf by leaf.

use std::mem::MaybeUninit;

use super::{At, Family, Field, Make, Values, Visit, Zip, visit_leaves};
use crate::scalar::Scalar;

/// Makes each leaf blank.
struct Blanks;

impl Make<Values> for Blanks {
    #[inline(always)]
    fn leaf<S: Scalar>(&mut self, _: At) -> S {
        S::BLANK
    }
}

/// The leaves of a variant that is absent.
#[inline(always)]
pub fn blank_leaves<T: Field>() -> T::Mirror<Values> {
    T::build(At::START, &mut Blanks)
}

/// A valid `T`, for where only its type matters.
#[inline(always)]
pub(crate) fn placeholder<T: Field>() -> T {
    assemble(Blanks)
}

/// The value whose leaves `make` gives, in their order.
#[inline(always)]
pub(crate) fn assemble<T: Field>(mut make: impl Make<Values>) -> T {
    struct Write<M>(M, *mut u8);
    impl<M: Make<Values>> Visit for Write<M> {
        #[inline(always)]
        fn leaf<S: Scalar>(&mut self, at: At) {
            // SAFETY: a leaf of the value below, which is plain.
            unsafe { self.1.add(at.offset).cast::<S>().write(self.0.leaf::<S>(at)) }
        }
    }
    if const { T::PLAIN } {
        let mut value = MaybeUninit::<T>::uninit();
        visit_leaves::<T>(Write(make, value.as_mut_ptr().cast()));
        // SAFETY: valid leaves make a valid `Field`.
        unsafe { value.assume_init() }
    } else {
        T::from_leaves(T::build(At::START, &mut make))
    }
}

/// The step of [`take_apart`].
pub(crate) trait Take {
    fn take<S: Scalar>(&mut self, at: At, leaf: S);
}

/// Hands each leaf of `value` to `take`, in their order.
#[inline(always)]
pub(crate) fn take_apart<T: Field>(value: &T, take: impl Take) {
    struct Read<K>(K, *const u8);
    impl<K: Take> Visit for Read<K> {
        #[inline(always)]
        fn leaf<S: Scalar>(&mut self, at: At) {
            // SAFETY: a leaf of the value below, which is plain.
            self.0.take(at, unsafe { self.1.add(at.offset).cast::<S>().read() });
        }
    }
    struct Pass<K>(K);
    impl<K: Take> Zip<Values, Values> for Pass<K> {
        #[inline(always)]
        fn leaves<S: Scalar>(&mut self, _: &mut S, leaf: &S, at: At) {
            self.0.take(at, *leaf);
        }
    }
    if const { T::PLAIN } {
        visit_leaves::<T>(Read(take, std::ptr::from_ref(value).cast()));
    } else {
        T::zip::<Values, Values>(
            &mut value.into_leaves(),
            &value.into_leaves(),
            At::START,
            &mut Pass(take),
        );
    }
}

/// Stores `value`, but no padding, which would un-initialise the bytes at `to`.
///
/// # Safety
///
/// `to` has room for `T::STORED_SIZE` bytes.
pub(crate) unsafe fn write_leaves<T: Field>(value: &T, to: *mut u8) {
    struct Store(*mut u8);
    impl Take for Store {
        fn take<S: Scalar>(&mut self, at: At, leaf: S) {
            // SAFETY: the caller's promise.
            unsafe { self.0.add(at.offset).cast::<S>().write_unaligned(leaf) }
        }
    }
    take_apart(value, Store(to));
}

/// The reverse of [`write_leaves`].
///
/// # Safety
///
/// `from` has a stored `T`, whose leaves are valid.
pub(crate) unsafe fn read_leaves<T: Field>(from: *const u8) -> T {
    struct Load(*const u8);
    impl Make<Values> for Load {
        fn leaf<S: Scalar>(&mut self, at: At) -> S {
            // SAFETY: the caller's promise.
            unsafe { self.0.add(at.offset).cast::<S>().read_unaligned() }
        }
    }
    assemble(Load(from))
}

/// The step of [`to_mirror`].
pub(crate) trait Convert<F: Family> {
    fn convert<S: Scalar>(&self, leaf: S) -> F::Of<S>;
}

/// The mirror struct whose leaves `convert` makes of those of `value`.
#[inline(always)]
pub(crate) fn to_mirror<T: Field, F: Family>(value: T, convert: impl Convert<F>) -> T::Mirror<F> {
    struct Leaves<C>(C, *const u8);
    impl<F: Family, C: Convert<F>> Make<F> for Leaves<C> {
        #[inline]
        fn leaf<S: Scalar>(&mut self, at: At) -> F::Of<S> {
            // SAFETY: a leaf of the value below, which is plain.
            self.0.convert(unsafe { self.1.add(at.offset).cast::<S>().read() })
        }
    }
    struct Converted<C>(C);
    impl<F: Family, C: Convert<F>> Make<F> for Converted<C> {
        #[inline(always)]
        fn leaf<S: Scalar>(&mut self, _: At) -> F::Of<S> {
            self.0.convert(S::BLANK)
        }
    }
    impl<F: Family, C: Convert<F>> Zip<F, Values> for Converted<C> {
        #[inline(always)]
        fn leaves<S: Scalar>(&mut self, converted: &mut F::Of<S>, leaf: &S, _: At) {
            *converted = self.0.convert(*leaf);
        }
    }
    if const { T::PLAIN } {
        T::build(At::START, &mut Leaves(convert, (&raw const value).cast()))
    } else {
        let mut converted = Converted(convert);
        let mut mirror = T::build::<F>(At::START, &mut converted);
        T::zip::<F, Values>(&mut mirror, &value.into_leaves(), At::START, &mut converted);
        mirror
    }
}
