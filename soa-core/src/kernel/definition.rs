//! A `#[kernel]` function as a type.

use super::binding::{Bindings, Description, MOST_PARAMETERS};
use super::domain::{Domain, Probe};
use crate::Schema;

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

    /// The parameters as the caller has them.
    fn describe() -> Description {
        Self::Bindings::describe()
    }

    /// Calls the lifted function.
    fn call<D: Domain>(cx: &D, values: &mut <Self::Bindings as Bindings>::Values<D>);
}

/// The description of `Declared`, for a kernel that is compiled with `Opaque` types in `Compiled`.
///
/// # Panics
///
/// If rustc has laid out a generic struct differently for the two, as it does only when told to.
pub fn described_as<Declared: Bindings, Compiled: Bindings>() -> Description {
    let places = |(_, schema): (_, &'static Schema)| {
        (
            schema.size(),
            Vec::from_iter(schema.leaves().iter().map(|leaf| (leaf.ty(), leaf.offset()))),
        )
    };
    let [declared, compiled] =
        [Declared::describe(), Compiled::describe()].map(|all| all.into_iter().map(places));
    assert!(declared.eq(compiled), "a generic record in a generic kernel needs `#[repr(C)]`");
    Declared::describe()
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
