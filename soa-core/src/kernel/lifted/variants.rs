//! How a pattern or a literal reaches the fields of what it names, which may be a struct or a variant.
//!
//! Both call `__soa_parts` on the value. The mirror struct of an enum has that as a method of its own,
//! which rustc prefers to the one that [`StructParts`] gives to all values.

use super::operators::{bit_and, eq};
use super::value::{In, Val, Value, ValueIn, lift};
use crate::kernel::domain::Domain;
use crate::record::{At, Family, Field, Make, RecordMirror, Values, Zip, assemble, leaf_bits};
use crate::scalar::{Primitive, Scalar};

/// The mirror struct of an enum with data.
pub trait Tagged: RecordMirror {
    /// A field-less enum with the same variants. It is the first leaf.
    type Tag: Scalar;

    /// Which variant it is.
    fn tag(&self) -> &<Self::Family as Family>::Of<Self::Tag>;
}

/// It has a variant whose name has this hash.
#[diagnostic::on_unimplemented(
    message = "a kernel knows a variant only by its own name; write it as `Enum::Variant`",
    label = "imported under another name"
)]
pub trait Variant<const NAME: u64>: Tagged {
    /// A struct with the variant's fields.
    type Fields;
    /// Its tag.
    const TAG: Self::Tag;

    /// The fields, which mean nothing unless the value is this variant.
    fn fields(&self) -> &Self::Fields;
    /// The same, to change.
    fn fields_mut(&mut self) -> &mut Self::Fields;
}

/// A reference to a struct.
pub struct OfStruct<R>(R);
/// A reference to an enum.
pub struct OfEnum<R>(pub R);

/// Takes any value for a struct.
pub trait StructParts: Value {
    /// For a pattern.
    #[inline(always)]
    fn __soa_parts(&self) -> OfStruct<&Self> {
        OfStruct(self)
    }

    /// For a literal.
    #[inline(always)]
    fn __soa_parts_mut(&mut self) -> OfStruct<&mut Self> {
        OfStruct(self)
    }
}

impl<V: Value> StructParts for V {}

impl<'a, V: Value> OfStruct<&'a V> {
    /// What a pattern names. Only this step can fail to compile, so a wrong name is one error.
    #[inline(always)]
    pub fn named<const NAME: u64>(self) -> Self {
        self
    }

    /// Whether the value is that, which `names` tells of a plain one.
    #[inline(always)]
    pub fn is<D: Domain>(self, cx: &D, _names: impl Fn(V::Plain) -> bool) -> Val<bool, D> {
        lift(cx, true)
    }

    /// Its fields.
    #[inline(always)]
    pub fn fields(self) -> &'a V {
        self.0
    }
}

impl<'a, V: Value> OfStruct<&'a mut V> {
    /// The fields of the value, which was lifted from a `literal`.
    #[inline(always)]
    pub fn fields_of<const NAME: u64, D: Domain>(self, _: &D, _literal: &V::Plain) -> &'a mut V {
        self.0
    }
}

/// An enum, and the tag and the fields of one of its variants.
pub struct OfVariant<'a, M: Tagged, Fields>(&'a M, M::Tag, &'a Fields);

impl<'a, M: Tagged> OfEnum<&'a M> {
    /// As for a struct.
    #[inline(always)]
    pub fn named<const NAME: u64>(self) -> OfVariant<'a, M, <M as Variant<NAME>>::Fields>
    where
        M: Variant<NAME>,
    {
        OfVariant(self.0, M::TAG, self.0.fields())
    }
}

impl<'a, M: Tagged, Fields> OfVariant<'a, M, Fields> {
    /// As for a struct.
    #[inline(always)]
    pub fn is<D: Domain>(self, cx: &D, names: impl Fn(M::Record) -> bool) -> Val<bool, D>
    where
        M: RecordMirror<Family = In<D>>,
    {
        if const { D::RECORDS } && !names(with_tag(self.1)) {
            refuse_alias(cx);
        }
        eq(cx, *self.0.tag(), lift(cx, self.1))
    }

    /// As for a struct.
    #[inline(always)]
    pub fn fields(self) -> &'a Fields {
        self.2
    }
}

impl<'a, M: Tagged> OfEnum<&'a mut M> {
    /// As for a struct.
    #[inline(always)]
    pub fn fields_of<const NAME: u64, D: Domain>(
        self,
        cx: &D,
        literal: &M::Record,
    ) -> &'a mut <M as Variant<NAME>>::Fields
    where
        M: Variant<NAME>,
    {
        if const { D::RECORDS } && leaf_bits(*literal)[0] != M::TAG.primitive().to_bits64() {
            refuse_alias(cx);
        }
        self.0.fields_mut()
    }
}

fn refuse_alias<D: Domain>(cx: &D) {
    cx.refuse("names a variant by the name of another; write it as `Enum::Variant`".into());
}

/// The variant of `T` that has this tag, with blank fields.
fn with_tag<T: Field, Tag: Scalar>(tag: Tag) -> T {
    struct WithTag(u64);
    impl Make<Values> for WithTag {
        fn leaf<S: Scalar>(&mut self, at: At) -> S {
            let tags = S::VALUES.iter().filter(|_| at.leaf == 0);
            tags.copied().find(|tag| tag.primitive().to_bits64() == self.0).unwrap_or(S::BLANK)
        }
    }
    assemble(WithTag(tag.primitive().to_bits64()))
}

/// A field-less enum, whose variant a pattern may name with braces.
pub struct OfScalar<T: Scalar, D: Domain>(Val<T, D>);

impl<T: Scalar, D: Domain> Val<T, D> {
    /// As [`StructParts::__soa_parts`].
    #[inline(always)]
    pub fn __soa_parts(&self) -> OfScalar<T, D> {
        OfScalar(*self)
    }
}

impl<T: Scalar, D: Domain> OfScalar<T, D> {
    /// As for a struct.
    #[inline(always)]
    pub fn named<const NAME: u64>(self) -> Self {
        self
    }

    /// As for a struct.
    #[inline(always)]
    pub fn is(self, cx: &D, names: impl Fn(T) -> bool) -> Val<bool, D> {
        let variant = T::VALUES.iter().find(|&&variant| names(variant));
        eq(cx, self.0, lift(cx, variant.copied().unwrap_or(T::BLANK)))
    }
}

/// Whether `value` matches `pattern`, a const or a variant without fields. That calls no `==`.
#[inline(always)]
pub fn matches_constant<D: Domain, T, V>(cx: &D, mut value: V, pattern: T) -> Val<bool, D>
where
    T: Field<Mirror<In<D>> = V>,
    V: ValueIn<D, Plain = T>,
{
    struct Matches<'a, D: Domain>(&'a D, Val<bool, D>);
    impl<D: Domain> Zip<In<D>, Values> for Matches<'_, D> {
        #[inline(always)]
        fn leaves<S: Scalar>(&mut self, value: &mut Val<S, D>, pattern: &S, at: At) {
            let is_equal = eq(self.0, *value, lift(self.0, *pattern));
            self.1 = if at.leaf == 0 { is_equal } else { bit_and(self.0, self.1, is_equal) };
        }

        #[inline(always)]
        fn enters<S: Scalar>(&mut self, tag: &S, variant: S) -> bool {
            tag.primitive() == variant.primitive()
        }
    }
    let mut matches = Matches(cx, lift(cx, true));
    T::zip::<In<D>, Values>(&mut value, &pattern.into_leaves(), At::START, &mut matches);
    matches.1
}

/// What [`StructParts`] gives.
#[diagnostic::on_unimplemented(
    message = "here a kernel needs a variant with its enum's name; write it as `Enum::Variant`",
    label = "taken for a struct"
)]
pub trait IsStruct {}

#[diagnostic::do_not_recommend]
impl<R> IsStruct for OfStruct<R> {}

/// Stops the build for an enum.
pub fn must_be_struct(_: impl IsStruct) {}
