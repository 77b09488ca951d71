//! The ways in which `#[soa(stored_as ..)]` turns a `P` into an `S` and back.

use std::any::type_name;

use crate::record::{Field, Restriction, Shape};
use crate::scalar::{Number, Primitive};

/// A way to keep a `P` as an `S`.
#[diagnostic::on_unimplemented(
    message = "`{P}` does not convert to and from `{S}`",
    note = "`stored_as = T` needs `From` both ways; from a number, `TryFrom` will do",
    note = "to store its public fields, list them: `#[soa(stored_as(value: f32, ..))]`"
)]
pub trait Way<P, S>: 'static {
    /// That of `S`, but for names and for the values that it allows.
    const SHAPE: &'static Shape;
}

/// A way that goes through the type's own conversions.
pub trait Conversion<P, S>: Way<P, S> {
    /// What is stored for `value`.
    fn store(value: P) -> S;

    /// The reverse of [`store`](Self::store).
    fn load(stored: S) -> P;
}

/// Compiles only if there is this way.
pub const fn must_convert<P, S, W: Way<P, S>>() {}

/// Field by field, in code that the derive writes.
pub struct ByName;

#[diagnostic::do_not_recommend]
impl<P, S: Field> Way<P, S> for ByName {
    /// A lone field adds nothing to the path, so that a length `r` has the column `r`.
    const SHAPE: &'static Shape = match S::SHAPE {
        Shape::Struct([only]) if only.offset == 0 => only.shape,
        several => several,
    };
}

/// Whether the fields in `S` leave no room for any other in `P`.
pub const fn has_all_bytes<P, S>() -> bool {
    size_of::<P>() <= size_of::<S>()
}

/// With `From`, both ways.
pub struct ByFrom;

#[diagnostic::do_not_recommend]
impl<P: From<S> + Into<S>, S: Field> Way<P, S> for ByFrom {
    const SHAPE: &'static Shape = S::SHAPE;
}

impl<P: From<S> + Into<S>, S: Field> Conversion<P, S> for ByFrom {
    #[inline(always)]
    fn store(value: P) -> S {
        value.into()
    }

    #[inline(always)]
    fn load(stored: S) -> P {
        stored.into()
    }
}

/// As a number, of which not all need be a `P`.
pub struct ByTryFrom;

#[diagnostic::do_not_recommend]
impl<P: TryFrom<S> + Into<S>, S: Number> Way<P, S> for ByTryFrom {
    const SHAPE: &'static Shape = &Shape::Scalar {
        ty: S::STORED,
        variants: &[],
        blank: || Self::store(some_value::<P, S>()).primitive().to_bits64(),
        restriction: Some(Restriction {
            type_name: type_name::<P>,
            allows: |bits| {
                let value = P::try_from(S::from_primitive(Primitive::from_bits64(bits)));
                value.is_ok_and(|value| Self::store(value).primitive().to_bits64() == bits)
            },
        }),
    };
}

impl<P: TryFrom<S> + Into<S>, S: Number> Conversion<P, S> for ByTryFrom {
    #[inline(always)]
    fn store(value: P) -> S {
        value.into()
    }

    #[inline(always)]
    fn load(stored: S) -> P {
        match P::try_from(stored) {
            Ok(value) => value,
            // The library asks for a value of zeros wherever any will do.
            Err(_) if stored.primitive().to_bits64() == 0 => some_value(),
            Err(_) => invalid(stored.primitive().cast(), type_name::<P>()),
        }
    }
}

#[cold]
fn invalid(stored: f64, ty: &str) -> ! {
    panic!("a table holds {stored} for a field of type `{ty}`, which has no such value")
}

/// The `P` of the least small whole number that is one.
#[inline(always)]
fn some_value<P: TryFrom<S>, S: Number>() -> P {
    let of = |whole: u8| P::try_from(S::from_primitive(whole.cast())).ok();
    // The optimiser can work out the first two.
    of(0).or_else(|| of(1)).or_else(|| (2..=u8::MAX).find_map(of)).unwrap_or_else(|| {
        panic!("`stored_as` needs one of the numbers 0 to 255 to be a `{}`", type_name::<P>())
    })
}
