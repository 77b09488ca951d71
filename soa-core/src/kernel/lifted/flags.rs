//! The methods and operators that `bitflags!` gives to a record.

use bitflags::Flags;
use bitflags::iter::Iter;

use super::methods::{TakesMut, TakesRef, method_id};
use super::operators::{bit_and, bit_or, bit_xor, eq, integer, ne, not};
use super::options::{LiftedOption, some_if};
use super::overloads::{Operator, op};
use super::value::{In, Lifted, Val, assign, lift, read, select};
use crate::kernel::domain::Domain;
use crate::record::derive_support::OneInteger;
use crate::record::{At, Field, Make, Zip};
use crate::scalar::{Integer, Scalar};

/// A record that `bitflags!` has made. A `Flags` that is written by hand may have methods of the same
/// names that do something else, and is told apart by lacking the macro's iterator.
pub trait FlagsRecord:
    Field + OneInteger + Flags<Bits: Integer> + IntoIterator<IntoIter = Iter<Self>>
{
}

impl<T: Field + OneInteger + Flags<Bits: Integer> + IntoIterator<IntoIter = Iter<T>>> FlagsRecord
    for T
{
}

type Bits<T, D> = Val<<T as Flags>::Bits, D>;

/// The one leaf of a [`FlagsRecord`], which is a `B`. The casts only tell rustc so.
struct Leaf<'a, B: Scalar, D: Domain>(&'a D, Val<B, D>);

impl<B: Scalar, D: Domain> Make<In<D>> for Leaf<'_, B, D> {
    #[inline(always)]
    fn leaf<S: Scalar>(&mut self, _: At) -> Val<S, D> {
        Val(self.0.cast::<B::Primitive, S::Primitive>(self.1.0))
    }
}

impl<B: Scalar, D: Domain> Zip<In<D>, In<D>> for Leaf<'_, B, D> {
    #[inline(always)]
    fn leaves<S: Scalar>(&mut self, _: &mut Val<S, D>, leaf: &Val<S, D>, _: At) {
        self.1 = Val(self.0.cast::<S::Primitive, B::Primitive>(read(self.0, *leaf).0));
    }
}

#[inline(always)]
fn flags<T: FlagsRecord, D: Domain>(cx: &D, bits: Bits<T, D>) -> Lifted<T, D> {
    T::build(At::START, &mut Leaf(cx, bits))
}

#[inline(always)]
fn bits<T: FlagsRecord, D: Domain>(cx: &D, flags: &Lifted<T, D>) -> Bits<T, D> {
    let mut leaf = Leaf(cx, integer(cx, 0));
    T::zip::<In<D>, In<D>>(&mut lift(cx, T::empty()), flags, At::START, &mut leaf);
    leaf.1
}

#[inline(always)]
fn set_bits<T: FlagsRecord, D: Domain>(cx: &D, place: &mut Lifted<T, D>, bits: Bits<T, D>) {
    struct Assign<'a, D>(&'a D);
    impl<D: Domain> Zip<In<D>, In<D>> for Assign<'_, D> {
        #[inline(always)]
        fn leaves<S: Scalar>(&mut self, place: &mut Val<S, D>, value: &Val<S, D>, _: At) {
            assign(self.0, place, *value);
        }
    }
    T::zip::<In<D>, In<D>>(place, &flags::<T, D>(cx, bits), At::START, &mut Assign(cx));
}

/// Those of `bits` that some flag has.
#[inline(always)]
fn known<T: FlagsRecord, D: Domain>(cx: &D, bits: Bits<T, D>) -> Bits<T, D> {
    bit_and(cx, bits, lift(cx, T::all().bits()))
}

#[inline(always)]
fn without<B: Integer, D: Domain>(cx: &D, a: Val<B, D>, b: Val<B, D>) -> Val<B, D> {
    bit_and(cx, a, not(cx, b))
}

/// In the table, `x` is the bits of `self`, and each argument in parentheses is the bits of other flags.
macro_rules! methods {
    ($cx:ident, $x:ident;
     reading { $($name:ident($($other:ident)?) -> $output:ty = $body:expr;)* }
     combining { $($combine:ident($($operand:ident)?) = $combined:expr;)* }
     changing { $($change:ident($flag:ident $(, $value:ident)?) = $changed:expr;)* }
     making { $($make:ident -> $made:ty = $making:expr;)* }
    ) => { pastey::paste! {
        /// The lifted methods of flags, each under its name with `__soa_` in front, or as a function
        /// with `__soa_fn_`.
        #[expect(missing_docs, reason = "each is bitflags' method of that name")]
        pub trait FlagsMethods: FlagsRecord {
            $(
                #[inline(always)]
                fn [<__soa_ $name>]<D: Domain>(self, cx: &D, this: &Lifted<Self, D> $(, $other: Lifted<Self, D>)?) -> $output {
                    Self::[<__soa_fn_ $name>](cx, this $(, $other)?)
                }

                #[inline(always)]
                fn [<__soa_fn_ $name>]<D: Domain>($cx: &D, this: &Lifted<Self, D> $(, $other: Lifted<Self, D>)?) -> $output {
                    let $x = bits::<Self, D>($cx, this);
                    $(let $other = bits::<Self, D>($cx, &$other);)?
                    $body
                }
            )*
            $(
                #[inline(always)]
                fn [<__soa_ $combine>]<D: Domain>(self, $cx: &D, this: &Lifted<Self, D> $(, $operand: Lifted<Self, D>)?) -> Lifted<Self, D> {
                    let $x = bits::<Self, D>($cx, this);
                    $(let $operand = bits::<Self, D>($cx, &$operand);)?
                    flags::<Self, D>($cx, $combined)
                }

                #[inline(always)]
                fn [<__soa_fn_ $combine>]<D: Domain>(cx: &D, this: Lifted<Self, D> $(, $operand: Lifted<Self, D>)?) -> Lifted<Self, D> {
                    Self::empty().[<__soa_ $combine>](cx, &this $(, $operand)?)
                }
            )*
            $(
                #[inline(always)]
                fn [<__soa_ $change>]<D: Domain>(self, cx: &D, this: &mut Lifted<Self, D>, $flag: Lifted<Self, D> $(, $value: Val<bool, D>)?) {
                    Self::[<__soa_fn_ $change>](cx, this, $flag $(, $value)?);
                }

                #[inline(always)]
                fn [<__soa_fn_ $change>]<D: Domain>($cx: &D, this: &mut Lifted<Self, D>, $flag: Lifted<Self, D> $(, $value: Val<bool, D>)?) {
                    let ($x, $flag) = (bits::<Self, D>($cx, this), bits::<Self, D>($cx, &$flag));
                    set_bits::<Self, D>($cx, this, $changed);
                }
            )*
            $(
                #[inline(always)]
                fn [<__soa_fn_ $make>]<D: Domain>($cx: &D, $x: Bits<Self, D>) -> $made {
                    $making
                }
            )*
        }

        $(impl<T: FlagsRecord> TakesRef<{ method_id!($name) }> for T {})*
        $(impl<T: FlagsRecord> TakesRef<{ method_id!($combine) }> for T {})*
        $(impl<T: FlagsRecord> TakesMut<{ method_id!($change) }> for T {})*
    }};
}

methods! {
    cx, x;
    reading {
        bits() -> Bits<Self, D> = x;
        is_empty() -> Val<bool, D> = eq(cx, x, integer(cx, 0));
        is_all() -> Val<bool, D> = eq(cx, known::<Self, D>(cx, x), lift(cx, Self::all().bits()));
        intersects(y) -> Val<bool, D> = ne(cx, bit_and(cx, x, y), integer(cx, 0));
        contains(y) -> Val<bool, D> = eq(cx, bit_and(cx, x, y), y);
    }
    combining {
        union(y) = bit_or(cx, x, y);
        intersection(y) = bit_and(cx, x, y);
        difference(y) = without(cx, x, y);
        symmetric_difference(y) = bit_xor(cx, x, y);
        complement() = known::<Self, D>(cx, not(cx, x));
    }
    changing {
        insert(y) = bit_or(cx, x, y);
        remove(y) = without(cx, x, y);
        toggle(y) = bit_xor(cx, x, y);
        set(y, value) = select(cx, value, bit_or(cx, x, y), without(cx, x, y));
    }
    making {
        from_bits_retain -> Lifted<Self, D> = flags::<Self, D>(cx, x);
        from_bits_truncate -> Lifted<Self, D> = flags::<Self, D>(cx, known::<Self, D>(cx, x));
        from_bits -> LiftedOption<Self, D> = {
            let option = some_if(cx, eq(cx, known::<Self, D>(cx, x), x), x);
            LiftedOption { is_some: option.is_some, value: flags::<Self, D>(cx, option.value) }
        };
    }
}

impl<T: FlagsRecord> FlagsMethods for T {}

macro_rules! operator {
    ($op:ident<$rhs:ty> -> $output:ty = |$cx:ident, $a:ident, $b:pat_param| $body:expr) => {
        #[diagnostic::do_not_recommend]
        impl<T: FlagsRecord, D: Domain> Operator<op::$op, $rhs, D> for T {
            type Left = T;
            type Right = $rhs;
            type Output = $output;

            #[inline(always)]
            fn __soa_operator(
                $cx: &D,
                $a: &mut Lifted<T, D>,
                $b: Lifted<$rhs, D>,
            ) -> Lifted<$output, D> {
                $body
            }
        }
    };
}

macro_rules! operators {
    ($($op:ident $assign:ident $function:ident;)*) => {$(
        operator!($op<T> -> T = |cx, a, b| flags::<T, D>(cx, $function(cx, bits::<T, D>(cx, a), bits::<T, D>(cx, &b))));
        operator!($assign<T> -> () = |cx, a, b| {
            set_bits::<T, D>(cx, a, $function(cx, bits::<T, D>(cx, a), bits::<T, D>(cx, &b)));
        });
    )*};
}
operators! {
    BitOr BitOrAssign bit_or; BitAnd BitAndAssign bit_and; BitXor BitXorAssign bit_xor; Sub SubAssign without;
}
operator!(Not<()> -> T = |cx, a, ()| T::empty().__soa_complement(cx, a));
