//! Traits whose only job is that a mistake gets one error, which says what to write.

use std::marker::PhantomData;

use super::value::{Lifted, ValueIn, lift};
use crate::kernel::domain::Domain;
use crate::record::Field;

/// Nothing implements this.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this function; put `#[kernel_fn]` on it, or on its `impl` block",
    label = "needs `#[kernel_fn]`",
    note = "to compute with a type of another crate, use its components or convert it: `soa_core::linalg::Vector::from(v)`"
)]
pub trait HasKernelFn {}

/// Stands in for the struct that holds a function's lifted form, where there is none.
pub struct PlainFunction;

impl PlainFunction {
    /// The missing lifted function is the one error.
    pub fn __soa_owns<T>(_: T) {}
}

/// A function and its lifted form, and what a call takes for them.
///
/// A function's type has no name, so only an `impl Sized` can hold it. rustc sees through that for
/// auto traits alone, of which `Unpin` is the one that is safe to implement.
pub struct Alike<Own, Given>(pub Own, pub Given);

impl<Own, Given: IsOwn<Own>> Unpin for Alike<Own, Given> {}

/// `Own` itself.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this function; put `#[kernel_fn]` on it",
    label = "needs `#[kernel_fn]`",
    note = "it shadows another function of this name that has the attribute"
)]
pub trait IsOwn<Own> {}

impl<Own> IsOwn<Own> for Own {}

/// Stops the build unless the two sides of an [`Alike`] are the same.
pub fn must_be_own(_: &impl Unpin) {}

/// The value of a variable that a `let` in another macro must not shadow.
pub struct Unshadowed;

/// [`Unshadowed`].
#[diagnostic::on_unimplemented(
    message = "a kernel cannot tell this variable from one that a macro declares; rename it"
)]
pub trait IsUnshadowed {}

#[diagnostic::do_not_recommend]
impl IsUnshadowed for Unshadowed {}

/// Stops the build if the variable was shadowed.
#[inline(always)]
pub fn must_be_unshadowed(_: impl IsUnshadowed) {}

/// Makes rustc blame [`HasKernelFn`] for a missing lifted function.
pub trait NotLifted {
    /// The name of a free function's lifted form.
    fn __soa_lifted() {}
}

impl<T: HasKernelFn> NotLifted for T {}

/// A [`Field`]. Asked for the mirror of any other type, that trait would answer with a `Val` of it,
/// and each use of that would be another error. rustc infers `WAY`, and so checks the bound first.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a kernel",
    label = "unsupported type",
    note = "use numbers, `bool`, arrays, tuples, or a type with `#[derive(Clone, Copy, Record)]`",
    note = "a type of glam 0.34, nalgebra 0.35, mint, num-complex or half needs soa-core's feature of that name"
)]
pub trait Liftable<D: Domain, const WAY: bool> {
    /// What stands for it.
    type Lifted;

    /// The same value in every row.
    fn lifted(self, cx: &D) -> Self::Lifted;
}

#[diagnostic::do_not_recommend]
impl<D: Domain, T: Field> Liftable<D, true> for T {
    type Lifted = Lifted<T, D>;

    #[inline(always)]
    fn lifted(self, cx: &D) -> Lifted<T, D> {
        lift(cx, self)
    }
}

#[diagnostic::do_not_recommend]
impl<D: Domain, T: HasKernelFn> Liftable<D, false> for T {
    type Lifted = ();

    fn lifted(self, _: &D) {}
}

/// A constant, the same in every row.
#[inline(always)]
pub fn lit<D: Domain, T, V, const WAY: bool>(cx: &D, value: T) -> V
where
    T: Liftable<D, WAY, Lifted = V>,
    V: ValueIn<D, Plain = T>,
{
    value.lifted(cx)
}

/// 0, or an error if the body of the function that returns the `impl Sized` `T` has one.
pub const fn verdict<T>(_: &impl FnOnce() -> T) -> usize {
    size_of::<PhantomData<T>>()
}

/// The type itself, given a [`verdict`] that is no error.
pub trait Given<const VERDICT: usize> {
    /// `Self`.
    type Same;
}

impl<T> Given<0> for T {
    type Same = T;
}

/// The function `F` itself.
#[diagnostic::on_unimplemented(
    message = "in a kernel, this name means the function of `std`",
    note = "import your own function under another name, with `use .. as`"
)]
pub trait IsStd<F> {}

#[diagnostic::do_not_recommend]
impl<F> IsStd<F> for F {}

/// Stops the build unless the user's path leads to the function of `std`.
#[inline(always)]
pub fn must_be_std<F>(_std: F, _written: impl IsStd<F>) {}

/// A type that a kernel can take or return.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use `{Self}`, which is not a record",
    label = "needs `#[derive(Clone, Copy, Record)]`",
    note = "kernels work on numbers, `bool`, and arrays, tuples and records of them"
)]
pub trait Usable {}

#[diagnostic::do_not_recommend]
impl<T: Field> Usable for T {}

/// 0, or an error unless a kernel can use a `T`.
pub const fn must_be_usable<T: Usable>() -> usize {
    0
}
