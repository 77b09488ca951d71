//! Accumulating by index: a [`Scatter`] that adds to a row, or keeps its extremes or its bits.

use std::marker::PhantomData;

use super::{Accumulator, Scatter};
use crate::kernel::combination::{Combination, Operation};
use crate::kernel::domain::Domain;
use crate::kernel::lifted::{In, Lifted, Val, blank, eq, ge, lit};
use crate::kernel::{Binding, Role, op};
use crate::record::{At, Schema, Values, Zip};
use crate::scalar::{Primitive, Scalar, number_of};
use crate::{Fault, Record};

impl<T: Record, O: Operation> Scatter<'_, T, O> {
    #[inline]
    #[track_caller]
    fn combine(&mut self, index: u32, row: T) {
        struct Combine<O>(PhantomData<O>);
        impl<O: Operation> Zip<Values, Values> for Combine<O> {
            #[inline]
            fn leaves<S: Scalar>(&mut self, old: &mut S, new: &S, _: At) {
                *old = number_of(old.primitive().binary(O::COMBINATION.binary(), new.primitive()));
            }
        }
        let place = &mut self.0[index as usize];
        let mut leaves = place.into_leaves();
        T::zip(&mut leaves, &row.into_leaves(), At::START, &mut Combine::<O>(PhantomData));
        *place = T::from_leaves(leaves);
    }
}

/// What stands for a [`Scatter`] with an operation in a lifted function.
pub struct LiftedCombining<T, O, D: Domain>(D::Cursor, PhantomData<(T, O)>);

impl<T: Record, O: Operation, D: Domain> LiftedCombining<T, O, D> {
    #[inline(always)]
    fn combine(&mut self, cx: &D, index: Val<u32, D>, row: Lifted<T, D>) {
        struct Send<'a, O, D: Domain>(&'a D, D::Cursor, Val<u32, D>, PhantomData<O>);
        impl<O: Operation, D: Domain> Zip<In<D>, In<D>> for Send<'_, O, D> {
            #[inline(always)]
            fn leaves<S: Scalar>(&mut self, _: &mut Val<S, D>, value: &Val<S, D>, at: At) {
                self.0.accumulate::<O, S::Primitive>(self.1, self.2.0, at.leaf, value.0);
            }
        }
        cx.trap(ge(cx, index, self.len(cx)).0, Fault::IndexOutOfRange);
        let mut send = Send::<O, D>(cx, self.0, index, PhantomData);
        T::zip::<In<D>, In<D>>(&mut blank::<D, T>(cx), &row, At::START, &mut send);
    }

    /// [`Scatter::len`].
    #[inline(always)]
    pub fn len(&self, cx: &D) -> Val<u32, D> {
        Val(cx.len(self.0))
    }

    /// [`Scatter::is_empty`].
    #[inline(always)]
    pub fn is_empty(&self, cx: &D) -> Val<bool, D> {
        eq(cx, self.len(cx), lit(cx, 0))
    }
}

macro_rules! methods {
    ($($(#[$doc:meta])* $op:ident::$method:ident;)*) => {$(
        impl<T: Record> Scatter<'_, T, op::$op> {
            $(#[$doc])*
            ///
            /// # Panics
            ///
            /// As [`set`](Scatter::set).
            #[inline]
            #[track_caller]
            pub fn $method(&mut self, index: u32, row: T) {
                self.combine(index, row);
            }
        }

        impl<T: Record, D: Domain> LiftedCombining<T, op::$op, D> {
            #[doc = concat!("[`Scatter::", stringify!($method), "`].")]
            #[inline(always)]
            pub fn $method(&mut self, cx: &D, index: Val<u32, D>, row: Lifted<T, D>) {
                self.combine(cx, index, row);
            }
        }
    )*};
}

methods! {
    /// Adds each field of `row` to that of the row at `index`. An integer wraps.
    ///
    /// A launch adds all terms of a float exactly, rounds their sum once, and adds that to what the
    /// table held. The plain function rounds after each term.
    Add::add;
    /// Lowers each field of the row at `index` to that of `row`, if that is less.
    Min::offer;
    /// Raises each field of the row at `index` to that of `row`, if that is greater.
    Max::offer;
    /// Sets the bits that `row` has in each field of the row at `index`.
    Or::or;
}

/// The binding of `&mut Scatter<T, O>`.
pub struct Combining<T, O>(PhantomData<(T, O)>);

impl<T, O> Accumulator<Combining<T, O>> for Scatter<'_, T, O> {}

impl<T: Record, O: Operation> Binding for Combining<T, O> {
    type Field = T;
    type Value<D: Domain> = LiftedCombining<T, O, D>;
    const ROLE: Role = Role::Combine(O::COMBINATION);

    #[inline(always)]
    fn bind<D: Domain>(cx: &D, cursor: D::Cursor, name: &'static str) -> Self::Value<D> {
        if const { D::RECORDS }
            && let Some(reason) = refusal(name, O::COMBINATION, Schema::of::<T>())
        {
            cx.refuse(reason);
        }
        LiftedCombining(cursor, PhantomData)
    }
}

/// Why the rows of the parameter `name` cannot be combined, as the rest of a sentence about the kernel.
fn refusal(name: &str, combination: Combination, schema: &Schema) -> Option<String> {
    let (takes_floats, allowed) = match combination {
        Combination::Or => (false, "`u32`, `i32`, `u64` or `i64`"),
        _ => (true, "`u32`, `i32`, `u64`, `i64`, `f32` or `f64`"),
    };
    let mut leaves = schema.leaves().iter();
    let leaf = leaves.find(|leaf| !leaf.is_reducible() || leaf.ty().is_float() && !takes_floats)?;
    let path = leaf.path_from(name);
    Some(format!("scatters to `{path}` with `op::{combination:?}`, which takes only {allowed}"))
}
