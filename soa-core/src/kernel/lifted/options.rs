//! The methods of `Option` that kernels can call. The macro rewrites those that take a closure.
//!
//! The value of a `None` is kept blank, so that a table has the bits that the plain function gives it.

use super::constant::{caught, noted};
use super::methods::{TakesMut, TakesRef, method_id};
use super::operators::{bit_and, ne, not};
use super::value::{In, KnownClone, Val, ValueIn, assign, blank, lift, read, select};
use crate::Fault;
use crate::kernel::domain::Domain;
use crate::record::{Field, OptionMirror};

/// What stands for an `Option<T>` in the domain `D`.
pub type LiftedOption<T, D> = OptionMirror<T, In<D>>;

#[diagnostic::do_not_recommend]
impl<T: Field<Mirror<In<D>>: KnownClone>, D: Domain> KnownClone for LiftedOption<T, D> {}

/// `Some(value)`.
#[inline(always)]
pub fn some<D: Domain, T, V>(cx: &D, value: V) -> LiftedOption<T, D>
where
    T: Field<Mirror<In<D>> = V>,
    V: ValueIn<D, Plain = T>,
{
    OptionMirror { is_some: lift(cx, true), value }
}

/// Faults in the live rows in which `option` is `None`.
#[inline(always)]
pub fn must_be_some<D: Domain, T: Field>(cx: &D, option: &LiftedOption<T, D>) {
    cx.trap(not(cx, read(cx, option.is_some)).0, Fault::Panic);
}

/// `value` in the rows where there `is_some`, and `None` in the others.
#[inline(always)]
pub fn some_if<D: Domain, V: ValueIn<D>>(
    cx: &D,
    is_some: Val<bool, D>,
    value: V,
) -> LiftedOption<V::Plain, D> {
    OptionMirror { is_some, value: select(cx, is_some, value, blank::<D, V::Plain>(cx)) }
}

macro_rules! option_methods {
    ($cx:ident, $option:ident; $($name:ident $(<$u:ident>)? ($($argument:ident: $ty:ty),*) -> $output:ty
        $(where [$($bounds:tt)*])? = $body:expr;)*) => { pastey::paste! {
        /// The lifted methods of `Option<T>`, each under its name with `__soa_` in front.
        #[expect(missing_docs, reason = "each is std's method of that name")]
        pub trait OptionMethods<T: Field>: Sized {
            $(
                #[inline(always)]
                fn [<__soa_ $name>]<$($u,)? D: Domain>(
                    self,
                    $cx: &D,
                    $option: &LiftedOption<T, D>,
                    $($argument: $ty),*
                ) -> $output
                where
                    T::Mirror<In<D>>: ValueIn<D, Plain = T>,
                    $($u: Field<Mirror<In<D>>: ValueIn<D, Plain = $u>>,)?
                    $($($bounds)*)?
                {
                    let $option = read($cx, *$option);
                    $body
                }
            )*

            #[inline(always)]
            fn __soa_take<D: Domain>(self, cx: &D, option: &mut LiftedOption<T, D>) -> LiftedOption<T, D>
            where
                T::Mirror<In<D>>: ValueIn<D, Plain = T>,
            {
                let old = read(cx, *option);
                assign(cx, option, lift(cx, None::<T>));
                old
            }

            #[inline(always)]
            fn __soa_replace<D: Domain>(
                self,
                cx: &D,
                option: &mut LiftedOption<T, D>,
                value: T::Mirror<In<D>>,
            ) -> LiftedOption<T, D>
            where
                T::Mirror<In<D>>: ValueIn<D, Plain = T>,
            {
                let old = read(cx, *option);
                assign(cx, option, OptionMirror { is_some: lift(cx, true), value });
                old
            }
        }

        $(impl<T> TakesRef<{ method_id!($name) }> for Option<T> {})*
    }};
}

option_methods! {
    cx, option;
    is_some() -> Val<bool, D> = option.is_some;
    is_none() -> Val<bool, D> = not(cx, option.is_some);
    unwrap() -> T::Mirror<In<D>> = {
        must_be_some(cx, &option);
        option.value
    };
    as_ref() -> LiftedOption<T, D> = option;
    unwrap_or(default: T::Mirror<In<D>>) -> T::Mirror<In<D>> = select(cx, option.is_some, option.value, default);
    unwrap_or_default() -> T::Mirror<In<D>> where [T: Default] = match caught(|| Ok(T::default())) {
        Ok(default) => select(cx, option.is_some, option.value, lift(cx, noted(cx, default))),
        Err(fault) => {
            cx.trap(not(cx, option.is_some).0, fault);
            option.value
        }
    };
    or(other: LiftedOption<T, D>) -> LiftedOption<T, D> = select(cx, option.is_some, option, other);
    xor(other: LiftedOption<T, D>) -> LiftedOption<T, D> =
        some_if(cx, ne(cx, option.is_some, other.is_some), select(cx, option.is_some, option.value, other.value));
    and<U>(other: LiftedOption<U, D>) -> LiftedOption<U, D> =
        some_if(cx, bit_and(cx, option.is_some, other.is_some), other.value);
    zip<U>(other: LiftedOption<U, D>) -> LiftedOption<(T, U), D> = {
        let is_some = bit_and(cx, option.is_some, other.is_some);
        let value = (some_if(cx, is_some, option.value).value, some_if(cx, is_some, other.value).value);
        OptionMirror { is_some, value }
    };
}

impl<T: Field> OptionMethods<T> for Option<T> {}
impl<T> TakesMut<{ method_id!(take) }> for Option<T> {}
impl<T> TakesMut<{ method_id!(replace) }> for Option<T> {}

/// The lifted `Option::flatten`.
pub trait Flatten<T: Field>: Sized {
    /// The method.
    #[inline(always)]
    fn __soa_flatten<D: Domain>(
        self,
        cx: &D,
        outer: &LiftedOption<Option<T>, D>,
    ) -> LiftedOption<T, D>
    where
        T::Mirror<In<D>>: ValueIn<D, Plain = T>,
    {
        some_if(cx, bit_and(cx, outer.is_some, outer.value.is_some), read(cx, outer.value.value))
    }
}

impl<T: Field> Flatten<T> for Option<Option<T>> {}
impl<T> TakesRef<{ method_id!(flatten) }> for Option<Option<T>> {}

/// The lifted `bool::then_some`.
pub trait ThenSome: Sized {
    /// The method.
    #[inline(always)]
    fn __soa_then_some<T, D: Domain, V>(
        self,
        cx: &D,
        test: &Val<bool, D>,
        value: V,
    ) -> LiftedOption<T, D>
    where
        T: Field<Mirror<In<D>> = V>,
        V: ValueIn<D, Plain = T>,
    {
        some_if(cx, read(cx, *test), value)
    }
}

impl ThenSome for bool {}
impl TakesRef<{ method_id!(then_some) }> for bool {}
