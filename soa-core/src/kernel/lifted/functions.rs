//! What a lifted function does when it starts, so that functions that call each other are found.

use std::any::type_name;
use std::panic::Location;

use crate::kernel::domain::{Domain, Function};

/// [`Domain::enter_function`]. A closure's type has the generic arguments of the function around it.
#[track_caller]
pub fn enter_function<D: Domain, Closure>(cx: &D, name: &'static str, _: Closure) {
    cx.enter_function(Function {
        name,
        place: Location::caller(),
        instance: type_name::<Closure>(),
    });
}
