//! `x.map(..)`, where only the type of `x` tells an array from an `Option`.

use super::options::{LiftedOption, some_if};
use super::value::{In, Value, ValueIn, lift, read};
use crate::kernel::domain::Domain;
use crate::record::{Field, placeholder};

/// What has a `map`: an array, or an `Option`, which is an array of one that some rows skip. Each
/// may also be a constant.
#[diagnostic::on_unimplemented(
    message = "in a kernel, `map` works on an array, an `Option`, or an iterator that is written out",
    label = "none of those"
)]
pub trait Mapped<D: Domain> {
    /// An array of what it holds.
    type Items;
    /// What lasts while the function runs.
    type State;

    /// What it holds.
    fn items(self) -> Self::Items;
    /// Makes live the rows that call the function, and says whether to go on with them.
    fn enter(&self, cx: &D) -> (Self::State, bool);
}

/// The end of a `map`, whose function has given `Results`.
pub trait Refilled<D: Domain, Results>: Mapped<D> {
    /// The value of the `map`.
    type Output;

    /// Makes all rows live again.
    fn leave(&self, cx: &D, state: Self::State, results: Results) -> Self::Output;
}

impl<D: Domain, T, const N: usize> Mapped<D> for [T; N] {
    type Items = Self;
    type State = ();

    #[inline(always)]
    fn items(self) -> Self {
        self
    }

    #[inline(always)]
    fn enter(&self, _: &D) -> ((), bool) {
        ((), true)
    }
}

impl<D: Domain, T, V: Value<Domain = D> + Copy, const N: usize> Refilled<D, [V; N]> for [T; N] {
    type Output = [V; N];

    #[inline(always)]
    fn leave(&self, cx: &D, (): (), results: [V; N]) -> [V; N] {
        read(cx, results)
    }
}

impl<D: Domain, T: Field> Mapped<D> for LiftedOption<T, D> {
    type Items = [T::Mirror<In<D>>; 1];
    type State = D::Branch;

    #[inline(always)]
    fn items(self) -> Self::Items {
        [self.value]
    }

    #[inline(always)]
    fn enter(&self, cx: &D) -> (D::Branch, bool) {
        let mut branch = cx.branch(self.is_some.0);
        let is_entered = cx.enter(&mut branch, true, false);
        (branch, is_entered)
    }
}

impl<D: Domain, T: Field, U, V> Refilled<D, [V; 1]> for LiftedOption<T, D>
where
    U: Field<Mirror<In<D>> = V>,
    V: ValueIn<D, Plain = U>,
{
    type Output = LiftedOption<U, D>;

    #[inline(always)]
    fn leave(&self, cx: &D, mut branch: D::Branch, [result]: [V; 1]) -> Self::Output {
        cx.enter(&mut branch, false, true);
        cx.join(branch, false);
        some_if(cx, self.is_some, read(cx, result))
    }
}

impl<D: Domain, T: Field> Mapped<D> for Option<T> {
    type Items = [T; 1];
    type State = ();

    #[inline(always)]
    fn items(self) -> [T; 1] {
        [self.unwrap_or_else(placeholder)]
    }

    #[inline(always)]
    fn enter(&self, _: &D) -> ((), bool) {
        ((), self.is_some())
    }
}

impl<D: Domain, T: Field, U, V> Refilled<D, [V; 1]> for Option<T>
where
    U: Field<Mirror<In<D>> = V>,
    V: ValueIn<D, Plain = U>,
{
    type Output = LiftedOption<U, D>;

    #[inline(always)]
    fn leave(&self, cx: &D, (): (), [result]: [V; 1]) -> Self::Output {
        some_if(cx, lift(cx, self.is_some()), read(cx, result))
    }
}
