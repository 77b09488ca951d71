//! Whether an operand is a value or a reference in the plain function.

use std::marker::PhantomData;

use crate::record::Field;

/// How the plain function passes an operand whose value is the lifted `V`, and the plain `T`.
///
/// A lifted function passes the value even for a reference, but `&T` may have an `impl` of its own.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use an operator through so many references; put `*` before the operand"
)]
pub trait Form<V, T> {
    /// The operand's type in the plain function.
    type Written: 'static;
}

/// The [`Form`] of an operand that is no reference. That of `&operand` is `&ByValue`.
pub struct ByValue;

/// The form `F` of an operand that the lifted function may hold a copy of. rustc infers it from a
/// copy of the plain function.
pub struct Inferred<F>(PhantomData<F>);

impl<F> Copy for Inferred<F> {}

impl<F> Clone for Inferred<F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Inferred<F> {
    /// Any.
    pub const UNKNOWN: Self = Self(PhantomData);

    /// It is that of this plain `operand`.
    pub fn of<X: HasForm<F>>(self, operand: X) -> X {
        operand
    }
}

/// A plain type that is a value, or any number of references to one, as `F` says.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use an operator on `{Self}` here",
    note = "operands are numbers, `bool`, and arrays, tuples and records of them, or a `&` to one"
)]
pub trait HasForm<F> {}

#[diagnostic::do_not_recommend]
impl<T: Field> HasForm<ByValue> for T {}
#[diagnostic::do_not_recommend]
impl<T: HasForm<F>, F> HasForm<&'static F> for &T {}
#[diagnostic::do_not_recommend]
impl<T: HasForm<F>, F> HasForm<&'static mut F> for &mut T {}

/// The [`Form`] of a local that may be a reference.
#[inline(always)]
pub fn form_of<X>(_: &X) -> PhantomData<X> {
    PhantomData
}

macro_rules! forms {
    ($($form:ty $(where $inner:ident)? => $written:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<V, T: 'static $(, $inner: Form<V, T>)?> Form<V, T> for $form {
            type Written = $written;
        }
    )*};
}
forms! {
    ByValue => T;
    &F where F => Once<F::Written, &'static F::Written>;
    &mut F where F => Once<F::Written, &'static mut F::Written>;
    Inferred<F> where F => F::Written;
    PhantomData<V> => T;
    PhantomData<&V> => Once<T, &'static T>;
    PhantomData<&mut V> => Once<T, &'static mut T>;
    PhantomData<&&V> => Once<T, &'static &'static T>;
    PhantomData<&&mut V> => Once<T, &'static &'static mut T>;
}

/// `X`, but only once rustc knows the type `T`. Asked for an operator of a reference to any type, it
/// would follow other crates' recursive impls without end.
pub(super) type Once<T, X> = <T as Known>::Then<X>;

/// Any type. rustc picks no impl for one that it has yet to infer.
pub trait Known {
    /// `X`.
    type Then<X>;
}

impl<T> Known for T {
    type Then<X> = X;
}
