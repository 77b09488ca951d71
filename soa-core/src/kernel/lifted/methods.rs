//! How `value.method(..)` finds its lifted function.
//!
//! A mirror struct cannot be named, so it cannot be given methods. A lifted method is instead a
//! hidden method of the plain type, called on a [`stand_in`](super::stand_in). Whether the real
//! receiver is then borrowed with `&` or `&mut` is chosen by rustc, between two local traits that
//! require [`HasMethod`].

pub(crate) use soa_macros::method_id;

use super::value::{Value, ValueIn, variable};
use crate::kernel::domain::Domain;

/// The type has a lifted method, with this `method_id!`, that takes `self` or `&self`.
pub trait TakesRef<const METHOD: u64> {}

/// The type has a lifted method, with this `method_id!`, that takes `&mut self`.
pub trait TakesMut<const METHOD: u64> {}

/// A value whose plain type [`TakesMut`] or [`TakesRef`].
///
/// rustc shows a trait's message for a missing method only if the receiver itself lacks that one trait.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this method; if it is your own, put `#[kernel_fn]` on its `impl` block",
    label = "not available in kernels",
    note = "a trait's method must move to an `impl` block without a trait, and an operator is written `a + b`",
    note = "to compute with a type of another crate, use its components or convert it: `soa_core::linalg::Vector::from(v)`",
    note = "the methods of a `bitflags!` type need soa-core's feature `bitflags`",
    note = "docs/maths.md and docs/language.md list the methods of numbers and arrays"
)]
pub trait HasMethod<const METHOD: u64, const EXCLUSIVE: bool> {}

impl<const METHOD: u64, V: Value<Plain: TakesRef<METHOD>>> HasMethod<METHOD, false> for V {}
impl<const METHOD: u64, V: Value<Plain: TakesMut<METHOD>>> HasMethod<METHOD, true> for V {}

/// A method's receiver.
pub trait Borrowed<'a, V>: Sized {
    /// Whether the method may change it.
    fn is_exclusive(&self) -> bool;

    /// Makes a temporary ready to be assigned to, if the method may do so.
    fn temporary<D: Domain>(self, cx: &D) -> Self
    where
        V: ValueIn<D>;

    /// The receiver as it was before the arguments were evaluated, unless the method changes it.
    fn or_earlier(self, earlier: &'a V) -> Self;
}

impl<'a, V> Borrowed<'a, V> for &'a V {
    #[inline(always)]
    fn is_exclusive(&self) -> bool {
        false
    }

    #[inline(always)]
    fn temporary<D: Domain>(self, _: &D) -> Self {
        self
    }

    #[inline(always)]
    fn or_earlier(self, earlier: &'a V) -> Self {
        earlier
    }
}

impl<'a, V> Borrowed<'a, V> for &'a mut V {
    #[inline(always)]
    fn is_exclusive(&self) -> bool {
        true
    }

    #[inline(always)]
    fn temporary<D: Domain>(self, cx: &D) -> Self
    where
        V: ValueIn<D>,
    {
        *self = variable(cx, *self);
        self
    }

    #[inline(always)]
    fn or_earlier(self, _: &'a V) -> Self {
        self
    }
}
