//! What a twin does when it starts, so that functions that call each other are found.

use std::any::type_name;
use std::panic::Location;

use crate::kernel::domain::Domain;

/// A twin with its generic arguments.
#[derive(Clone, Copy, PartialEq)]
pub struct Function {
    pub(crate) name: &'static str,
    place: &'static Location<'static>,
    instance: &'static str,
}

/// [`Domain::enter_function`]. The type of a closure in the twin has the twin's generic arguments.
#[track_caller]
pub fn enter_function<D: Domain, Closure>(cx: &D, name: &'static str, _: Closure) {
    cx.enter_function(Function {
        name,
        place: Location::caller(),
        instance: type_name::<Closure>(),
    });
}
