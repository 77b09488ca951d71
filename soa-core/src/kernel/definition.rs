//! A `#[kernel]` function as a type.

use super::binding::{Bindings, MOST_PARAMETERS};
use super::domain::{Domain, Probe};

/// What `#[kernel]` implements, for a hidden type of its own.
pub trait Definition: 'static {
    /// The function's name.
    const NAME: &'static str;
    /// The parameters' names.
    const PARAMETERS: &'static [&'static str];
    /// Whether it also has a [`RowIndex`](super::RowIndex), which is not among those.
    const TAKES_ROW_INDEX: bool;
    /// The parameters' kinds and types.
    type Bindings: Bindings;

    /// Calls the lifted function.
    fn call<D: Domain>(cx: &D, values: &mut <Self::Bindings as Bindings>::Values<D>);
}

/// The parameters after a run in the probe domain, and what it has noted.
#[inline]
pub(crate) fn probe<K: Definition>() -> (<K::Bindings as Bindings>::Values<Probe>, u64) {
    let cx = Probe::new();
    let mut values = K::Bindings::bind(&cx, &[(); MOST_PARAMETERS], K::PARAMETERS);
    K::call(&cx, &mut values);
    (values, cx.noted())
}

/// A method, so that its code goes with the kernel's module.
pub(crate) trait Constants: Definition + Sized {
    /// A hash of the constants that come from the user's functions. It folds to a number if those do.
    #[inline(never)]
    fn constants() -> u64 {
        probe::<Self>().1
    }
}

impl<K: Definition> Constants for K {}
