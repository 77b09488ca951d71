//! A module without the prelude, in which the names that generated code might use mean other things.

#![no_implicit_prelude]

/// Items whose names clippy and rustc would rightly object to.
#[allow(dead_code, nonstandard_style, unreachable_pub)]
mod decoys {
    macro_rules! units {
        ($($name:ident)*) => {$(pub struct $name;)*};
    }
    units!(Option Some None Result Ok Err Copy Clone Debug Default Send Sync Sized PhantomData);
    units!(Field Family Shape Member Scalar Error Device Layout F G D T);
    units!(usize u64 i64 bool str);
    units!(a b f at cx device first make this value values zip __a __at __b __f __first __make __zip);

    pub mod core {}
    pub mod std {}
    pub mod tables {}
}

#[allow(unused_imports, clippy::wildcard_imports)]
use self::decoys::*;

/// Not std's.
#[derive(::std::clone::Clone, ::std::marker::Copy, ::std::fmt::Debug, ::tables::Record)]
pub struct Vec(pub [f32; 3]);

/// Not std's either.
#[derive(::std::clone::Clone, ::std::marker::Copy, ::std::fmt::Debug, ::tables::Record)]
pub struct Box {
    /// A corner.
    #[soa(default = Vec([0.0; 3]), group = "hot")]
    pub corner: Vec,
    /// What it is.
    pub kind: Kind,
}

/// Variants with the names of the items that the derive implements.
#[derive(::std::clone::Clone, ::std::marker::Copy, ::std::fmt::Debug, ::tables::Record)]
#[repr(u8)]
pub enum Kind {
    /// The first.
    Primitive,
    /// The second.
    Twin,
}

#[::tables::kernel_fn]
impl Vec {
    fn scale(&mut self, factor: f32) {
        for i in 0..3 {
            for j in 0..i {
                self.0[j] *= factor;
            }
        }
    }
}

#[::tables::kernel_fn]
fn larger(x: f32, y: f32) -> f32 {
    x.max(y)
}

/// A kernel.
#[::tables::kernel]
pub fn grow(shape: &mut Box, factor: f32) {
    if factor > 1.0 {
        shape.corner.scale(factor);
        shape.kind = Kind::Twin;
    }
    let [low, .., high] = &mut shape.corner.0;
    *low = larger(*low, *high);
    shape.corner.0 = shape.corner.0.map(|x| x * factor);
}
