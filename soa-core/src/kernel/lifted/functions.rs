//! What calls need: finding functions that call each other, and the types of a closure.

use std::any::type_name;
use std::marker::PhantomData;
use std::panic::Location;

use super::value::{In, ValueIn};
use crate::kernel::domain::{Domain, Function};
use crate::record::Field;

/// [`Domain::enter_function`]. A closure's type has the generic arguments of the function around it.
#[track_caller]
pub fn enter_function<D: Domain, Closure>(cx: &D, name: &'static str, _: Closure) {
    cx.enter_function(Function {
        name,
        place: Location::caller(),
        instance: type_name::<Closure>(),
    });
}

/// The plain type of a closure's parameter or result. The closure is written out at each call, and this
/// makes rustc infer one type for all of them, as it does in the plain function.
pub struct SomeType<T>(PhantomData<T>);

impl<T> SomeType<T> {
    /// Any.
    pub const UNKNOWN: Self = Self(PhantomData);

    /// It is that of this constant.
    #[inline(always)]
    pub fn of_constant(&self, _: &T) {}

    /// It is that of this lifted value.
    pub fn of_value<D: Domain, V: ValueIn<D, Plain = T>>(&self, _: &D, _: V)
    where
        T: Field<Mirror<In<D>> = V>,
    {
    }
}
