//! A total behind `&`: a kernel reads what earlier launches have added to it.

#![allow(dead_code, reason = "only the lifted functions are called")]

use std::marker::PhantomData;

use super::axis::{Axis, bins};
use super::exact::{Format, Leading};
use super::weighted::{find_bin, low_edge, nans, sum_of};
use super::{Accumulator, Histogram, Max, Min, Reduction, Sum, Total};
use crate::kernel::domain::Domain;
use crate::kernel::lifted::{Lifted, Val, eq, ge, lit};
use crate::kernel::{Binding, LiftedRows, Lookup, Role};
use crate::record::At;
use crate::scalar::{Number, Reducible, Scalar};
use crate::{Fault, kernel_fn};

/// The binding of `&T`, for a total `T`.
pub struct Reading<T>(PhantomData<T>);

impl<T: Total> Accumulator<Reading<T>> for T {}

impl<T: Total> Binding for Reading<T> {
    type Field = T::Row;
    type Value<D: Domain> = LiftedReading<T, D>;
    const ROLE: Role = Role::Read(T::KIND);

    #[inline(always)]
    fn bind<D: Domain>(_: &D, cursor: D::Cursor, _: &'static str) -> LiftedReading<T, D> {
        LiftedReading(cursor, PhantomData)
    }
}

/// What stands for a total that is read in a lifted function. Each method is the total's own of that name.
pub struct LiftedReading<T, D: Domain>(D::Cursor, PhantomData<T>);

impl<T, D: Domain> LiftedReading<T, D> {
    /// A leaf of the only row.
    #[inline(always)]
    fn leaf<S: Scalar>(&self, cx: &D, leaf: usize) -> Val<S, D> {
        let (first, at) = (cx.literal(0), At::START.part(leaf, 0));
        let found = match cx.find_shared(self.0, first) {
            None if const { D::SYMBOLIC } => cx.find(self.0, first),
            found => found,
        };
        Val(match found {
            Some(found) => cx.broadcast::<S::Primitive>(self.0, &found, at),
            None => cx.literal(S::BLANK.primitive()),
        })
    }

    #[inline(always)]
    fn words(&self, cx: &D) -> LiftedRows<u32, D> {
        Lookup::<u32>::bind(cx, self.0, "")
    }
}

#[expect(missing_docs, reason = "it is the total's own method")]
impl<T: Reducible, D: Domain> LiftedReading<Sum<T>, D> {
    #[inline(always)]
    pub fn value(&self, cx: &D) -> Val<T, D> {
        self.leaf(cx, 0)
    }
}

#[kernel_fn]
fn offered<T: Number + Reducible>(value: T, row: u32) -> Option<(T, u32)> {
    if row == Reduction::NO_ROW { None } else { Some((value, row)) }
}

macro_rules! extremes {
    ($($name:ident),*) => {$(
        #[expect(missing_docs, reason = "it is the total's own method")]
        impl<T: Reducible, D: Domain> LiftedReading<$name<T>, D> {
            #[inline(always)]
            pub fn get(&self, cx: &D) -> Lifted<Option<(T, u32)>, D> {
                offered::__soa_lifted::<T, D>(cx, self.leaf(cx, 0), self.leaf(cx, 1))
            }
        }
    )*};
}
extremes!(Min, Max);

/// The `f32` that is nearest to a `u64` with these halves.
#[kernel_fn]
fn nearest(low: u32, high: u32) -> f32 {
    const ONE: u32 = Format::F32.one;
    let (limbs, end) = if high == 0 { ([low, 0, 0], ONE + 32) } else { ([high, low, 0], ONE + 64) };
    Leading { limbs, rest: 0, end, is_negative: false, specials: 0 }.nearest_f32()
}

#[expect(missing_docs, reason = "they are the total's own methods")]
impl<D: Domain> LiftedReading<Histogram, D> {
    #[inline(always)]
    pub fn count(&self, cx: &D, bin: Val<u32, D>) -> Val<u64, D> {
        Lookup::<u64>::bind(cx, self.0, "").get(cx, bin)
    }

    #[inline(always)]
    pub fn value(&self, cx: &D, bin: Val<u32, D>) -> Val<f32, D> {
        if const { !D::RECORDS } {
            return Val(cx.cast::<u64, f32>(self.count(cx, bin).0));
        }
        cx.trap(ge(cx, bin, self.len(cx)).0, Fault::IndexOutOfRange);
        let [low, high] = cx.gather_halves(self.0, bin.0);
        nearest::__soa_lifted(cx, Val(low), Val(high))
    }

    #[inline(always)]
    pub fn len(&self, cx: &D) -> Val<u32, D> {
        Val(cx.len(self.0))
    }

    #[inline(always)]
    pub fn is_empty(&self, cx: &D) -> Val<bool, D> {
        eq(cx, self.len(cx), lit(cx, 0))
    }
}

#[expect(missing_docs, reason = "they are the total's own methods")]
impl<A: Axis, D: Domain> LiftedReading<Histogram<A>, D> {
    #[inline(always)]
    pub fn len(&self, cx: &D) -> Val<u32, D> {
        bins::__soa_lifted(cx, self.words(cx))
    }

    #[inline(always)]
    pub fn find_bin(&self, cx: &D, value: Val<f32, D>) -> Val<u32, D> {
        if const { A::IS_REGULAR } {
            find_bin::__soa_lifted::<true, D>(cx, self.words(cx), value)
        } else {
            find_bin::__soa_lifted::<false, D>(cx, self.words(cx), value)
        }
    }

    #[inline(always)]
    pub fn value(&self, cx: &D, bin: Val<u32, D>) -> Val<f32, D> {
        sum_of::__soa_lifted(cx, self.words(cx), bin, lit(cx, 0))
    }

    #[inline(always)]
    pub fn variance(&self, cx: &D, bin: Val<u32, D>) -> Val<f32, D> {
        sum_of::__soa_lifted(cx, self.words(cx), bin, lit(cx, 1))
    }

    #[inline(always)]
    pub fn low_edge(&self, cx: &D, bin: Val<u32, D>) -> Val<f32, D> {
        low_edge::__soa_lifted(cx, self.words(cx), bin)
    }

    #[inline(always)]
    pub fn nans(&self, cx: &D) -> Val<u64, D> {
        nans::__soa_lifted(cx, self.words(cx))
    }
}
