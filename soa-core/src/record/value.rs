//! Plain values, put together and taken apart leaf by leaf.

use std::mem::MaybeUninit;

use super::{At, Family, Field, Make, Visit, visit_leaves};
use crate::scalar::Scalar;

/// A valid `T`, for where only its type matters.
#[inline(always)]
pub(crate) fn placeholder<T: Field>() -> T {
    struct Blanks(*mut u8);
    impl Visit for Blanks {
        #[inline(always)]
        fn leaf<S: Scalar>(&mut self, at: At) {
            // SAFETY: a leaf of the value below.
            unsafe { self.0.add(at.offset).cast::<S>().write(S::BLANK) }
        }
    }
    let mut value = MaybeUninit::<T>::uninit();
    visit_leaves::<T>(Blanks(value.as_mut_ptr().cast()));
    // SAFETY: valid leaves make a valid `Field`.
    unsafe { value.assume_init() }
}

/// Writes `value` but not its padding, which would un-initialise the bytes at `to`.
///
/// # Safety
///
/// `to` has room for a `T`.
pub(crate) unsafe fn write_leaves<T: Field>(value: &T, to: *mut T) {
    struct Leaves(*const u8, *mut u8);
    impl Visit for Leaves {
        fn leaf<S: Scalar>(&mut self, At { offset, .. }: At) {
            // SAFETY: a leaf of both values.
            unsafe { self.1.add(offset).copy_from(self.0.add(offset), size_of::<S>()) }
        }
    }
    visit_leaves::<T>(Leaves(std::ptr::from_ref(value).cast(), to.cast()));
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
            // SAFETY: a leaf of the value below.
            self.0.convert(unsafe { self.1.add(at.offset).cast::<S>().read() })
        }
    }
    T::build(At::START, &mut Leaves(convert, (&raw const value).cast()))
}
