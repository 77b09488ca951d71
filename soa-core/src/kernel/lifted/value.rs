//! Values in a domain: scalars, and arrays, tuples and records of them.

use std::marker::PhantomData;

use crate::kernel::domain::{Domain, MOST_SELECTED};
use crate::record::{
    At, Convert, Family, Field, RecordMirror, Schema, Zip, placeholder, to_mirror,
};
use crate::scalar::Scalar;

/// A `T` for each row in flight.
pub struct Val<T: Scalar, D: Domain>(pub(crate) D::Reg<T::Primitive>);

impl<T: Scalar, D: Domain> Copy for Val<T, D> {}

impl<T: Scalar, D: Domain> Clone for Val<T, D> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

/// The family of [`Val`]s in the domain `D`.
pub struct In<D>(PhantomData<D>);

impl<D: Domain> Family for In<D> {
    type Of<T: Scalar> = Val<T, D>;
}

/// What stands for a `T` in the domain `D`.
pub type Lifted<T, D> = <T as Field>::Mirror<In<D>>;

/// The way back from [`Lifted`], so that rustc can infer types in both directions.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot hold this in a variable or pass it out of a branch",
    note = "values are numbers, `bool`, and arrays, tuples and records of them; bind a reference with a plain `let`"
)]
pub trait Value: Sized {
    /// The domain that the value is in.
    type Domain: Domain;
    /// The type that it has in the plain function.
    type Plain: Field<Mirror<In<Self::Domain>> = Self>;
}

impl<T: Scalar, D: Domain> Value for Val<T, D> {
    type Domain = D;
    type Plain = T;
}

impl<V: Value, const N: usize> Value for [V; N] {
    type Domain = V::Domain;
    type Plain = [V::Plain; N];
}

#[diagnostic::do_not_recommend]
impl<D: Domain, Mirror: RecordMirror<Family = In<D>>> Value for Mirror {
    type Domain = D;
    type Plain = Mirror::Record;
}

/// A value with no record in it. Stable Rust cannot tell whether a record's `Clone` is derived.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call a record's `clone`",
    label = "may be written by hand",
    note = "a record is `Copy`: write `hit` or `*hit` for `hit.clone()`, and `copied()` for `cloned()`"
)]
pub trait KnownClone {}

#[diagnostic::do_not_recommend]
impl<T: Scalar, D: Domain> KnownClone for Val<T, D> {}
#[diagnostic::do_not_recommend]
impl<V: KnownClone, const N: usize> KnownClone for [V; N] {}

macro_rules! tuples {
    ($(($first:ident $(, $rest:ident)*))*) => {$(
        impl<$first: Value $(, $rest: Value<Domain = $first::Domain>)*> Value for ($first, $($rest),*) {
            type Domain = $first::Domain;
            type Plain = ($first::Plain, $($rest::Plain),*);
        }

        #[diagnostic::do_not_recommend]
        impl<$first: KnownClone $(, $rest: KnownClone)*> KnownClone for ($first, $($rest),*) {}
    )*};
}
tuples! {
    (A) (A, B) (A, B, C) (A, B, C, E) (A, B, C, E, F) (A, B, C, E, F, G) (A, B, C, E, F, G, H)
    (A, B, C, E, F, G, H, I)
}

/// A [`Value`] in `D`, or `()`, which is in every domain.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot hold this in a variable or pass it out of a branch",
    note = "values are numbers, `bool`, and arrays, tuples and records of them; bind a reference with a plain `let`"
)]
pub trait ValueIn<D: Domain>: Copy {
    /// The type that it has in the plain function.
    type Plain: Field<Mirror<In<D>> = Self>;
}

#[diagnostic::do_not_recommend]
impl<V: Value + Copy> ValueIn<V::Domain> for V {
    type Plain = V::Plain;
}

#[diagnostic::do_not_recommend]
impl<D: Domain> ValueIn<D> for () {
    type Plain = ();
}

/// A plain value of `value`'s type. Struct literals and method calls get their types from it.
#[inline(always)]
pub fn stand_in<V: Value>(_value: &V) -> V::Plain {
    placeholder()
}

/// A type that a kernel sees where a struct literal has a `W`. The two differ only for a field with
/// `#[soa(stored_as ..)]`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot put this value in a field of type `{W}`",
    note = "a type that is stored as a list of fields needs `Default` to be in a struct literal"
)]
pub trait StandsFor<W> {
    /// Some `W`.
    fn written(self) -> W;
}

#[diagnostic::do_not_recommend]
impl<T> StandsFor<T> for T {
    #[inline(always)]
    fn written(self) -> T {
        self
    }
}

/// [`stand_in`], for a field of a struct literal.
#[inline(always)]
pub fn field_stand_in<V: Value<Plain: StandsFor<W>>, W>(value: &V) -> W {
    stand_in(value).written()
}

/// [`stand_in`] in code that never runs, where the value may be `()`.
pub fn plain_of<D: Domain, V: ValueIn<D>>(_: &D, _value: &V) -> V::Plain {
    never()
}

/// `value`, under the name of its type that a function generic over records knows.
#[inline(always)]
pub fn as_lifted<V: Value>(value: V) -> Lifted<V::Plain, V::Domain> {
    value
}

/// [`as_lifted`] of a reference.
#[inline(always)]
pub fn as_lifted_ref<V: Value>(value: &V) -> &Lifted<V::Plain, V::Domain> {
    value
}

/// [`as_lifted`] of a mutable reference.
#[inline(always)]
pub fn as_lifted_mut<V: Value>(value: &mut V) -> &mut Lifted<V::Plain, V::Domain> {
    value
}

/// A value of any type, in code that never runs.
pub fn never<T>() -> T {
    unreachable!("only rustc looks at this")
}

#[inline(always)]
pub(crate) fn lift<D: Domain, T: Field>(cx: &D, value: T) -> Lifted<T, D> {
    struct Literals<'a, D>(&'a D);
    impl<D: Domain> Convert<In<D>> for Literals<'_, D> {
        #[inline(always)]
        fn convert<S: Scalar>(&self, leaf: S) -> Val<S, D> {
            Val(self.0.literal(leaf.primitive()))
        }
    }
    to_mirror(value, Literals(cx))
}

#[inline(always)]
pub(crate) fn blank<D: Domain, T: Field>(cx: &D) -> Lifted<T, D> {
    lift(cx, placeholder::<T>())
}

/// A variable that is assigned before it is read.
#[inline(always)]
pub fn unassigned<D: Domain, V: ValueIn<D>>(cx: &D) -> V {
    variable(cx, blank::<D, V::Plain>(cx))
}

/// Evaluates `$body` for each leaf of `$target` and the same leaf of `$source`. What else it needs
/// is listed with its type, since a closure cannot be generic over the leaf's type.
macro_rules! for_leaves {
    ($cx:ident $(, $extra:ident: $ty:ty)*; $target:expr, $source:expr;
     |$a:pat_param, $b:pat_param, $at:pat_param| $body:expr) => {{
        struct Step<'a, D: Domain> { $cx: &'a D $(, $extra: $ty)* }
        impl<D: Domain> Zip<In<D>, In<D>> for Step<'_, D> {
            #[inline]
            fn leaves<S: Scalar>(&mut self, a: &mut Val<S, D>, b: &Val<S, D>, at: At) {
                let (Self { $cx $(, $extra)* }, $a, $b, $at) = (&*self, &mut a.0, b.0, at);
                $body
            }
        }
        let step = &mut Step { $cx $(, $extra)* };
        if const { D::RECORDS && V::Plain::LEAVES > MOST_SELECTED } {
            zip_in_rounds::<D, V>($cx, $target, $source, step);
        } else {
            V::Plain::zip::<In<D>, In<D>>($target, $source, At::START, step);
        }
    }};
}

/// Records each leaf of a value that may have a large array as a round of its own.
#[inline(never)]
fn zip_in_rounds<D: Domain, V: ValueIn<D>>(
    cx: &D,
    target: &mut V,
    source: &V,
    step: &mut impl Zip<In<D>, In<D>>,
) {
    struct Round<'a, D, Z>(&'a D, &'a mut Z);
    impl<D: Domain, Z: Zip<In<D>, In<D>>> Zip<In<D>, In<D>> for Round<'_, D, Z> {
        #[inline(never)]
        fn leaves<S: Scalar>(&mut self, a: &mut Val<S, D>, b: &Val<S, D>, at: At) {
            self.1.leaves::<S>(a, b, at);
            self.0.end_round();
        }
    }
    cx.begin_rounds();
    V::Plain::zip::<In<D>, In<D>>(target, source, At::START, &mut Round(cx, step));
    cx.end_leaves(Schema::of::<V::Plain>());
}

/// Refuses a reference where a temporary must be a value of its own.
#[inline(always)]
pub fn owned<D: Domain, V: ValueIn<D>>(_: &D, value: V) -> V {
    value
}

/// Lets rustc see through any number of references to a value.
pub trait Dereferenced: Value + Copy {
    /// The value itself.
    #[inline(always)]
    fn __soa_value(&self) -> Self {
        *self
    }
}

impl<V: Value + Copy> Dereferenced for V {}

/// The value that a place has now.
#[inline(always)]
pub fn read<D: Domain, V: ValueIn<D>>(cx: &D, place: V) -> V {
    let mut value = place;
    if const { D::SYMBOLIC } {
        for_leaves!(cx; &mut value, &place; |a, b, _| *a = cx.read::<S::Primitive>(b));
    }
    value
}

/// Stops the build. No check at run time could, since a function takes its stack as it starts.
const fn must_fit_the_stack(leaves: usize) {
    assert!(
        leaves <= 1 << 16,
        "a variable in a kernel can hold at most 65,536 numbers; make this array shorter, or use a table"
    );
}

/// The initial value of a `let mut`.
#[inline(always)]
pub fn variable<D: Domain, V: ValueIn<D>>(cx: &D, value: V) -> V {
    // In one domain only, so that there is one error.
    const { must_fit_the_stack(if D::RECORDS { V::Plain::LEAVES } else { 0 }) };
    let mut variable = value;
    if const { D::SYMBOLIC } {
        for_leaves!(cx; &mut variable, &value; |a, b, _| *a = cx.variable::<S::Primitive>(b));
    }
    variable
}

/// Gives a value the user's name for it.
#[inline(always)]
pub fn named<D: Domain, V: ValueIn<D>>(cx: &D, name: &'static str, value: V) -> V {
    if const { D::SYMBOLIC } {
        let schema: fn() -> &'static Schema = Schema::of::<V::Plain>;
        for_leaves!(cx, name: &'static str, schema: fn() -> &'static Schema; &mut { value }, &value;
            |_, b, at| cx.name::<S::Primitive>(b, || schema().leaves()[at.leaf].path_from(name)));
    }
    value
}

/// `*place = value`, in the live rows.
#[inline(always)]
pub fn assign<D: Domain, V: ValueIn<D>>(cx: &D, place: &mut V, value: V) {
    for_leaves!(cx; place, &value; |a, b, _| cx.assign::<S::Primitive>(a, b));
}

/// `*place = value`, for a place that only live rows will read again.
#[inline(always)]
pub fn overwrite<D: Domain, V: ValueIn<D>>(cx: &D, place: &mut V, value: V) {
    for_leaves!(cx; place, &value; |a, b, _| cx.overwrite::<S::Primitive>(a, b));
}

/// `std::mem::swap`.
#[inline(always)]
pub fn swap<D: Domain, V: ValueIn<D>>(cx: &D, a: &mut V, b: &mut V) {
    let (old_a, old_b) = (read(cx, *a), read(cx, *b));
    assign(cx, a, old_b);
    assign(cx, b, old_a);
}

#[inline(always)]
pub(super) fn assign_if<D: Domain, V: ValueIn<D>>(
    cx: &D,
    test: Val<bool, D>,
    place: &mut V,
    value: V,
) {
    for_leaves!(cx, test: Val<bool, D>; place, &value;
        |a, b, _| cx.assign_if::<S::Primitive>(test.0, a, b));
}

#[inline(always)]
pub(in crate::kernel) fn select<D: Domain, V: ValueIn<D>>(
    cx: &D,
    test: Val<bool, D>,
    then: V,
    mut otherwise: V,
) -> V {
    for_leaves!(cx, test: Val<bool, D>; &mut otherwise, &then;
        |a, b, _| *a = cx.select::<S::Primitive>(test.0, b, *a));
    otherwise
}
