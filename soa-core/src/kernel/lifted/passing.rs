//! An argument that may be a copy in place of a reference, which is passed as the function asks.

use std::marker::PhantomData;

use super::value::{Value, never};

/// A `V` on its way to a parameter of the type `P`.
pub struct Passed<'a, V, P>(&'a V, PhantomData<P>);

impl<'a, V, P> Passed<'a, V, P> {
    /// For a parameter of any type.
    #[inline(always)]
    pub fn of(value: &'a V) -> Self {
        Self(value, PhantomData)
    }

    /// Tells rustc what `P` is, in code that never runs.
    pub fn wanted(&self) -> P {
        never()
    }
}

impl<V: Value + Copy> Passed<'_, V, V> {
    /// The value. rustc tries this before [`Passes::pass`], so a generic parameter gets no reference.
    #[inline(always)]
    pub fn pass(self) -> V {
        *self.0
    }
}

/// What [`Passed::pass`] does not cover: a parameter that is a reference, or no [`Value`].
pub trait Passes<P> {
    /// The argument.
    fn pass(&self) -> P;
}

impl<V: Copy> Passes<V> for Passed<'_, V, V> {
    #[inline(always)]
    fn pass(&self) -> V {
        *self.0
    }
}

impl<'a, V> Passes<&'a V> for Passed<'a, V, &'a V> {
    #[inline(always)]
    fn pass(&self) -> &'a V {
        self.0
    }
}
