//! The traits that `#[derive(Record)]` implements.
//!
//! Beside a struct the derive writes a *mirror struct*: the same fields, with every scalar `T`
//! replaced by `F::Of<T>` for some [`Family`] `F`. A kernel's registers are one family. Everything
//! that goes leaf by leaf is written against two walks over a mirror struct, [`Field::build`] and
//! [`Field::zip`].

use std::mem::{MaybeUninit, offset_of};

use super::{Extent, Member, Part, Shape};
use crate::scalar::{Primitive, Scalar};
use crate::unroll::unroll;

/// A row of a [`Table`](crate::Table), which a kernel can work on: a struct with
/// `#[derive(Record)]`, a number, a `bool`, or an array or tuple of those. Every [`Field`] is one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a record",
    note = "put `#[derive(Clone, Copy, Record)]` on the struct",
    note = "numbers, `bool`, and arrays and tuples of records are records too"
)]
pub trait Record: Field {}

#[diagnostic::do_not_recommend]
impl<T: Field> Record for T {}

/// A type that dissolves into scalar leaves: a scalar, or an array, tuple or record of fields.
///
/// # Safety
///
/// Only this crate and `#[derive(Record)]` implement this trait, whose items may change in any release.
// `SHAPE`, `build` and `zip` list the same `LEAVES` leaves in the same order, aligned and apart
// within `EXTENT`. If that is plain, the offsets are those in the value, the leaves cover every byte
// that is not padding, and any valid leaves make a valid value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in a record or used in a kernel",
    label = "unsupported type",
    note = "use an integer of fixed width, `f32`, `f64`, `bool`, an array, or a type with `#[derive(Record)]`",
    note = "a type of glam 0.34, nalgebra 0.35, mint, num-complex or half needs soa-core's feature of that name",
    note = "a field of any other type needs `#[soa(stored_as = TYPE)]`, or `#[soa(stored_as(field: TYPE, ..))]`",
    note = "for flags, write `#[derive(Clone, Copy, Record)]` on the struct inside `bitflags!`"
)]
pub unsafe trait Field: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    const LEAVES: usize;
    #[doc(hidden)]
    const SHAPE: &'static Shape;
    /// False if a leaf is a `usize` or an `isize`, which kernels compute with but tables do not hold.
    #[doc(hidden)]
    const STORABLE: bool;
    /// The room that it takes in an `Aos` row or as a uniform.
    #[doc(hidden)]
    const EXTENT: Extent = Extent::plain::<Self>();
    /// The fields from which `EXTENT` follows, if it need not be plain.
    #[doc(hidden)]
    const PARTS: &'static [Part] = &[];
    /// Whether the stored bytes are the value itself. Only then may a pointer to them be a `*const Self`.
    #[doc(hidden)]
    const PLAIN: bool = Self::EXTENT.is_plain;
    /// The size of the stored bytes.
    #[doc(hidden)]
    const STORED_SIZE: usize = Self::EXTENT.size;
    #[doc(hidden)]
    type Mirror<F: Family>;

    /// Makes a mirror struct, leaf by leaf.
    #[doc(hidden)]
    fn build<F: Family>(at: At, make: &mut impl Make<F>) -> Self::Mirror<F>;

    /// Visits the leaves of two mirror structs side by side.
    #[doc(hidden)]
    fn zip<F: Family, G: Family>(
        a: &mut Self::Mirror<F>,
        b: &Self::Mirror<G>,
        at: At,
        zip: &mut impl Zip<F, G>,
    );

    /// The value's leaves. Those of an absent variant are blank. A type that need not be plain has its own.
    #[doc(hidden)]
    #[inline(always)]
    fn into_leaves(self) -> Self::Mirror<Values> {
        leaves_of_plain(self)
    }

    /// The reverse of [`into_leaves`](Self::into_leaves), for any valid leaves.
    #[doc(hidden)]
    #[inline(always)]
    fn from_leaves(leaves: Self::Mirror<Values>) -> Self {
        plain_of_leaves(leaves)
    }
}

#[inline(always)]
fn leaves_of_plain<T: Field>(value: T) -> T::Mirror<Values> {
    struct Read(*const u8);
    impl Make<Values> for Read {
        #[inline(always)]
        fn leaf<S: Scalar>(&mut self, at: At) -> S {
            // SAFETY: a leaf of the value below, which is plain.
            unsafe { self.0.add(at.offset).cast::<S>().read() }
        }
    }
    assert!(T::PLAIN);
    T::build(At::START, &mut Read((&raw const value).cast()))
}

#[inline(always)]
fn plain_of_leaves<T: Field>(leaves: T::Mirror<Values>) -> T {
    struct Skip;
    impl Visit for Skip {
        #[inline(always)]
        fn leaf<S: Scalar>(&mut self, _: At) {}
    }
    struct Write(*mut u8);
    impl Zip<Nothing, Values> for Write {
        #[inline(always)]
        fn leaves<S: Scalar>(&mut self, (): &mut (), leaf: &S, at: At) {
            // SAFETY: a leaf of the value below, which is plain.
            unsafe { self.0.add(at.offset).cast::<S>().write(*leaf) }
        }
    }
    assert!(T::PLAIN);
    let (mut value, mut nothing) = (MaybeUninit::<T>::uninit(), T::build(At::START, &mut Skip));
    T::zip::<Nothing, Values>(
        &mut nothing,
        &leaves,
        At::START,
        &mut Write(value.as_mut_ptr().cast()),
    );
    // SAFETY: valid leaves make a valid `Field`.
    unsafe { value.assume_init() }
}

/// In a `const` block, stops the build for a generic record that the derive could not check.
pub(crate) const fn must_be_storable<T: Field>() {
    assert!(T::STORABLE, "a table cannot hold `usize` or `isize`; use `u32` or `u64`");
}

/// What stands in a mirror struct in place of each scalar.
pub trait Family {
    /// The stand-in for `T`.
    type Of<T: Scalar>;
}

/// Leads from a derived mirror struct back to its record, which lets rustc infer one from the other.
pub trait RecordMirror {
    /// The family that the mirror struct is made of.
    type Family: Family;
    /// The struct that it mirrors.
    type Record: Field<Mirror<Self::Family> = Self>;
}

/// Where a field starts in the outermost value.
#[derive(Clone, Copy, Debug)]
pub struct At {
    /// The index of its first leaf.
    pub leaf: usize,
    /// Its offset in the stored bytes.
    pub offset: usize,
}

impl At {
    /// The outermost value itself.
    pub const START: Self = Self { leaf: 0, offset: 0 };

    /// A part that starts this many leaves and bytes in.
    #[inline(always)]
    pub const fn part(self, leaves: usize, bytes: usize) -> Self {
        Self { leaf: self.leaf + leaves, offset: self.offset + bytes }
    }
}

/// The step of [`Field::build`].
pub trait Make<F: Family> {
    /// Makes one leaf.
    fn leaf<T: Scalar>(&mut self, at: At) -> F::Of<T>;
}

/// The step of [`Field::zip`].
pub trait Zip<F: Family, G: Family> {
    /// Visits one pair of leaves.
    fn leaves<T: Scalar>(&mut self, a: &mut F::Of<T>, b: &G::Of<T>, at: At);

    /// Whether to visit the leaves of the `variant` of an `Option` or an enum, whose tag in `b` is `tag`.
    #[inline(always)]
    fn enters<T: Scalar>(&mut self, _tag: &G::Of<T>, _variant: T) -> bool {
        true
    }
}

/// The family in which each scalar stands for itself.
pub struct Values;

impl Family for Values {
    type Of<T: Scalar> = T;
}

/// The family for a walk that makes no mirror struct.
pub(crate) struct Nothing;

impl Family for Nothing {
    type Of<T: Scalar> = ();
}

/// The step of [`visit_leaves`].
pub(crate) trait Visit {
    fn leaf<T: Scalar>(&mut self, at: At);
}

impl<V: Visit> Make<Nothing> for V {
    #[inline(always)]
    fn leaf<T: Scalar>(&mut self, at: At) {
        Visit::leaf::<T>(self, at);
    }
}

/// Visits the type and place of each leaf of `T`.
#[inline(always)]
pub(crate) fn visit_leaves<T: Field>(visit: impl Visit) {
    T::build::<Nothing>(At::START, &mut { visit });
}

// SAFETY: one leaf, which is the whole value.
#[diagnostic::do_not_recommend]
unsafe impl<T: Scalar> Field for T {
    const LEAVES: usize = 1;
    const SHAPE: &'static Shape = &Shape::Scalar {
        ty: T::STORED,
        variants: T::VARIANTS,
        blank: || T::BLANK.primitive().to_bits64(),
        restriction: None,
    };
    const STORABLE: bool = !T::Primitive::IS_SIZE;
    type Mirror<F: Family> = F::Of<T>;

    #[inline(always)]
    fn build<F: Family>(at: At, make: &mut impl Make<F>) -> F::Of<T> {
        make.leaf::<T>(at)
    }

    #[inline(always)]
    fn zip<F: Family, G: Family>(a: &mut F::Of<T>, b: &G::Of<T>, at: At, zip: &mut impl Zip<F, G>) {
        zip.leaves::<T>(a, b, at);
    }
}

// SAFETY: the elements in order, `T::STORED_SIZE` apart.
#[diagnostic::do_not_recommend]
unsafe impl<T: Field, const N: usize> Field for [T; N] {
    const LEAVES: usize = N * T::LEAVES;
    const SHAPE: &'static Shape =
        &Shape::Array { element: T::SHAPE, len: N, stride: T::STORED_SIZE };
    const STORABLE: bool = T::STORABLE;
    const EXTENT: Extent = Extent { size: N * T::STORED_SIZE, ..T::EXTENT };
    type Mirror<F: Family> = [T::Mirror<F>; N];

    #[inline(always)]
    fn into_leaves(self) -> Self::Mirror<Values> {
        if const { T::PLAIN } { leaves_of_plain(self) } else { self.map(T::into_leaves) }
    }

    #[inline(always)]
    fn from_leaves(leaves: Self::Mirror<Values>) -> Self {
        if const { T::PLAIN } { plain_of_leaves(leaves) } else { leaves.map(T::from_leaves) }
    }

    #[inline(always)]
    fn build<F: Family>(at: At, make: &mut impl Make<F>) -> Self::Mirror<F> {
        // `array::from_fn` is neither unrolled nor always inlined.
        let mut mirror = MaybeUninit::<Self::Mirror<F>>::uninit();
        let first = mirror.as_mut_ptr().cast::<T::Mirror<F>>();
        unroll::<N>(
            #[inline(always)]
            |i| {
                let element = T::build(at.part(i * T::LEAVES, i * T::STORED_SIZE), make);
                // SAFETY: `i < N`.
                unsafe { first.add(i).write(element) };
            },
        );
        // SAFETY: all `N` elements were written.
        unsafe { mirror.assume_init() }
    }

    #[inline(always)]
    fn zip<F: Family, G: Family>(
        a: &mut Self::Mirror<F>,
        b: &Self::Mirror<G>,
        at: At,
        zip: &mut impl Zip<F, G>,
    ) {
        unroll::<N>(
            #[inline(always)]
            |i| T::zip(&mut a[i], &b[i], at.part(i * T::LEAVES, i * T::STORED_SIZE), zip),
        );
    }
}

macro_rules! tuples {
    ($(($($t:ident $i:tt),*))*) => {$(
        // SAFETY: the elements in order, each where `EXTENT` has it.
        #[diagnostic::do_not_recommend]
        #[allow(unused, clippy::unused_unit, reason = "the empty tuple has no leaves")]
        unsafe impl<$($t: Field),*> Field for ($($t,)*) {
            const LEAVES: usize = 0 $(+ $t::LEAVES)*;
            const SHAPE: &'static Shape = &Shape::Struct(&[
                $(Member::plain(stringify!($i), Self::EXTENT.offset(Self::PARTS, $i), $t::SHAPE)),*
            ]);
            const STORABLE: bool = true $(&& $t::STORABLE)*;
            const EXTENT: Extent = Extent::of_struct::<Self>(Self::PARTS);
            const PARTS: &'static [Part] = &[$(Part { offset: offset_of!(Self, $i), extent: $t::EXTENT }),*];
            type Mirror<F: Family> = ($($t::Mirror<F>,)*);

            #[inline(always)]
            fn into_leaves(self) -> Self::Mirror<Values> {
                ($(self.$i.into_leaves(),)*)
            }

            #[inline(always)]
            fn from_leaves(leaves: Self::Mirror<Values>) -> Self {
                ($($t::from_leaves(leaves.$i),)*)
            }

            #[inline(always)]
            fn build<F: Family>(at: At, make: &mut impl Make<F>) -> Self::Mirror<F> {
                let mut leaves = 0;
                ($({
                    let at = at.part(leaves, const { Self::EXTENT.offset(Self::PARTS, $i) });
                    leaves += $t::LEAVES;
                    $t::build(at, make)
                },)*)
            }

            #[inline(always)]
            fn zip<F: Family, G: Family>(
                a: &mut Self::Mirror<F>,
                b: &Self::Mirror<G>,
                at: At,
                zip: &mut impl Zip<F, G>,
            ) {
                let mut leaves = 0;
                $(
                    let offset = const { Self::EXTENT.offset(Self::PARTS, $i) };
                    $t::zip(&mut a.$i, &b.$i, at.part(leaves, offset), zip);
                    leaves += $t::LEAVES;
                )*
            }
        }
    )*};
}
tuples! {
    ()
    (T0 0)
    (T0 0, T1 1)
    (T0 0, T1 1, T2 2)
    (T0 0, T1 1, T2 2, T3 3)
    (T0 0, T1 1, T2 2, T3 3, T4 4)
    (T0 0, T1 1, T2 2, T3 3, T4 4, T5 5)
    (T0 0, T1 1, T2 2, T3 3, T4 4, T5 5, T6 6)
    (T0 0, T1 1, T2 2, T3 3, T4 4, T5 5, T6 6, T7 7)
}
