//! Which registers hold each primitive.

use fearless_simd::prelude::*;

use super::convert::both;
use super::ops::{compare, float_binary, float_unary, integer_binary, integer_unary};
use super::tree::sums_of_neighbours;
use super::{Class, Vectorised, from_fn, to_array};
use crate::scalar::isa::lanes;
use crate::scalar::{BinaryOp, CompareOp, UnaryOp};

/// The lanes of `mask`, and then any others. On AMD's processors, AVX-512's form that fills up with
/// zeros waits for the last value of its target register, which makes a loop one long chain.
#[inline(always)]
fn compressed<S: Simd, V: SimdBase<S>>(lanes: V, mask: V::Mask) -> V {
    if const { V::LEN * size_of::<V::Element>() == 64 } {
        lanes.compress_merge(mask, lanes)
    } else {
        lanes.compress(mask)
    }
}

/// `load` and `store`, for a type that fills its lanes or is narrower.
macro_rules! memory {
    (full, $lane:ty, $vector:ident) => {
        #[inline(always)]
        fn load<S: Simd>(simd: S, values: &[Self]) -> S::$vector {
            S::$vector::from_slice(simd, values)
        }

        #[inline(always)]
        fn store<S: Simd>(_: S, register: S::$vector, values: &mut [Self]) {
            register.store_slice(values);
        }

        #[inline(always)]
        fn add_neighbours<S: Simd>(simd: S, terms: &[Self], sums: &mut [Self]) {
            sums_of_neighbours::<S, S::$vector>(simd, terms).store_slice(sums);
        }
    };
    (narrow, $lane:ty, $vector:ident) => {
        #[inline(always)]
        fn load<S: Simd>(simd: S, values: &[Self]) -> S::$vector {
            from_fn::<$lane, S>(
                simd,
                #[inline(always)]
                |lane| values[lane].into(),
            )
        }

        #[inline(always)]
        fn store<S: Simd>(simd: S, register: S::$vector, values: &mut [Self]) {
            let wide = to_array::<$lane, S>(simd, register);
            for lane in 0..lanes::<S>() {
                values[lane] = wide[lane] as Self;
            }
        }
    };
}

/// A type of at most 32 bits, held in lanes of `$lane`. `$wrap` brings a result back into its range.
macro_rules! one_register {
    ($memory:ident $ty:ty as $lane:ty, $vector:ident, $class:ident, $unary:ident, $binary:ident,
     |$result:ident| $wrap:expr, |$source:ident| $convert:expr $(, $more:item)?) => {
        impl Vectorised for $ty {
            type Lanes<S: Simd> = S::$vector;

            $($more)?

            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                S::$vector::splat(simd, value.into())
            }

            memory!($memory, $lane, $vector);

            #[inline(always)]
            fn compress<S: Simd>(simd: S, mask: S::mask32s, lanes: S::$vector, values: &mut [Self]) {
                Self::store(simd, compressed(lanes, mask), values);
            }

            #[inline(always)]
            fn select<S: Simd>(mask: S::mask32s, a: S::$vector, b: S::$vector) -> S::$vector {
                mask.select(a, b)
            }

            #[inline(always)]
            fn unary_lanes<S: Simd>(op: UnaryOp, a: S::$vector) -> S::$vector {
                let $result = $unary(op, a);
                $wrap
            }

            #[inline(always)]
            fn binary_lanes<S: Simd>(
                op: BinaryOp,
                a: S::$vector,
                b: S::$vector,
            ) -> Option<S::$vector> {
                let $result = $binary(op, a, b)?;
                Some($wrap)
            }

            #[inline(always)]
            fn compare_lanes<S: Simd>(op: CompareOp, a: S::$vector, b: S::$vector) -> S::mask32s {
                compare(op, a, b)
            }

            #[inline(always)]
            fn to_class<S: Simd>(_: S, register: S::$vector) -> Class<S> {
                Class::$class(register)
            }

            #[inline(always)]
            fn from_class<S: Simd>($source: Class<S>) -> S::$vector {
                let $result: S::$vector = $convert;
                $wrap
            }
        }
    };
}

macro_rules! short_integers {
    ($($memory:ident $ty:ty as $lane:ty, $vector:ident, $class:ident;)*) => {$(
        one_register!($memory $ty as $lane, $vector, $class, integer_unary, integer_binary,
            |result| if const { Self::BITS == 32 } {
                result
            } else {
                result << (32 - Self::BITS) >> (32 - Self::BITS)
            },
            |source| source.to_32_bits(Self::MIN.into(), Self::MAX.into()).bitcast()
        );
    )*};
}

short_integers! {
    narrow u8 as u32, u32s, U32; narrow u16 as u32, u32s, U32; full u32 as u32, u32s, U32;
    narrow i8 as i32, i32s, I32; narrow i16 as i32, i32s, I32; full i32 as i32, i32s, I32;
}
one_register!(full f32 as f32, f32s, F32, float_unary, float_binary, |result| result,
    |source| source.to_f32(),
    #[inline(always)]
    fn fused_lanes<S: Simd>(a: S::f32s, b: S::f32s, c: S::f32s) -> S::f32s {
        a.mul_add_precise(b, c)
    }
);

macro_rules! two_registers {
    ($($ty:ty, $vector:ident, $class:ident, $unary:ident, $binary:ident, $convert:ident
       $(, $more:item)?;)*) => {$(
        impl Vectorised for $ty {
            type Lanes<S: Simd> = [S::$vector; 2];

            $($more)?

            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> Self::Lanes<S> {
                [S::$vector::splat(simd, value); 2]
            }

            #[inline(always)]
            fn load<S: Simd>(simd: S, values: &[Self]) -> Self::Lanes<S> {
                let (low, high) = values.split_at(S::$vector::LEN);
                both!([low, high], |half| S::$vector::from_slice(simd, half))
            }

            #[inline(always)]
            fn store<S: Simd>(_: S, pair: Self::Lanes<S>, values: &mut [Self]) {
                let (low, high) = values.split_at_mut(S::$vector::LEN);
                pair[0].store_slice(low);
                pair[1].store_slice(high);
            }

            #[inline(always)]
            fn compress<S: Simd>(_: S, mask: S::mask32s, pair: Self::Lanes<S>, values: &mut [Self]) {
                let ((low, high), half) = (mask.widen(), S::$vector::LEN);
                let kept = ((mask.to_bitmask() & ((1 << half) - 1)).count_ones() as usize).min(half);
                compressed(pair[0], low).store_slice(&mut values[..half]);
                compressed(pair[1], high).store_slice(&mut values[kept..][..half]);
            }

            #[inline(always)]
            fn add_neighbours<S: Simd>(simd: S, terms: &[Self], sums: &mut [Self]) {
                let (terms, sums) = (terms.split_at(terms.len() / 2), sums.split_at_mut(S::$vector::LEN));
                sums_of_neighbours::<S, S::$vector>(simd, terms.0).store_slice(sums.0);
                sums_of_neighbours::<S, S::$vector>(simd, terms.1).store_slice(sums.1);
            }

            #[inline(always)]
            fn select<S: Simd>(mask: S::mask32s, a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S> {
                let (low, high) = mask.widen();
                [low.select(a[0], b[0]), high.select(a[1], b[1])]
            }

            #[inline(always)]
            fn unary_lanes<S: Simd>(op: UnaryOp, a: Self::Lanes<S>) -> Self::Lanes<S> {
                both!(a, |a| $unary(op, a))
            }

            #[inline(always)]
            fn binary_lanes<S: Simd>(
                op: BinaryOp,
                a: Self::Lanes<S>,
                b: Self::Lanes<S>,
            ) -> Option<Self::Lanes<S>> {
                Some([$binary(op, a[0], b[0])?, $binary(op, a[1], b[1])?])
            }

            #[inline(always)]
            fn compare_lanes<S: Simd>(op: CompareOp, a: Self::Lanes<S>, b: Self::Lanes<S>) -> S::mask32s {
                compare(op, a[0], b[0]).narrow(compare(op, a[1], b[1]))
            }

            #[inline(always)]
            fn to_class<S: Simd>(_: S, pair: Self::Lanes<S>) -> Class<S> {
                Class::$class(pair)
            }

            #[inline(always)]
            fn from_class<S: Simd>(class: Class<S>) -> Self::Lanes<S> {
                class.$convert()
            }
        }
    )*};
}

two_registers! {
    f64, f64s, F64, float_unary, float_binary, to_f64,
    #[inline(always)]
    fn fused_lanes<S: Simd>(a: [S::f64s; 2], b: [S::f64s; 2], c: [S::f64s; 2]) -> [S::f64s; 2] {
        [a[0].mul_add_precise(b[0], c[0]), a[1].mul_add_precise(b[1], c[1])]
    };
    u64, u64s, U64, integer_unary, integer_binary, to_64_bits;
    i64, i64s, I64, integer_unary, integer_binary, to_64_bits;
}

/// 1 where `mask` holds, and 0 elsewhere.
#[inline(always)]
fn ones<S: Simd>(mask: S::mask32s) -> S::u32s {
    mask.select(S::u32s::splat(mask.token(), 1), S::u32s::splat(mask.token(), 0))
}

impl Vectorised for bool {
    type Lanes<S: Simd> = S::mask32s;

    #[inline(always)]
    fn splat<S: Simd>(simd: S, value: bool) -> S::mask32s {
        S::mask32s::splat(simd, value)
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, values: &[bool]) -> S::mask32s {
        from_fn::<u32, S>(
            simd,
            #[inline(always)]
            |lane| values[lane].into(),
        )
        .simd_ne(0)
    }

    #[inline(always)]
    fn store<S: Simd>(simd: S, mask: S::mask32s, values: &mut [bool]) {
        let bytes = to_array::<u8, S>(simd, ones::<S>(mask));
        for lane in 0..lanes::<S>() {
            values[lane] = bytes[lane] & 1 == 1;
        }
    }

    #[inline(always)]
    fn compress<S: Simd>(simd: S, mask: S::mask32s, lanes: S::mask32s, values: &mut [bool]) {
        Self::store(simd, compressed(ones::<S>(lanes), mask).simd_ne(0), values);
    }

    #[inline(always)]
    fn select<S: Simd>(mask: S::mask32s, a: S::mask32s, b: S::mask32s) -> S::mask32s {
        mask & a | !mask & b
    }

    #[inline(always)]
    fn unary_lanes<S: Simd>(_not: UnaryOp, a: S::mask32s) -> S::mask32s {
        !a
    }

    #[inline(always)]
    fn binary_lanes<S: Simd>(op: BinaryOp, a: S::mask32s, b: S::mask32s) -> Option<S::mask32s> {
        match op {
            BinaryOp::And => Some(a & b),
            BinaryOp::Or => Some(a | b),
            BinaryOp::Xor => Some(a ^ b),
            _ => None,
        }
    }

    #[inline(always)]
    fn compare_lanes<S: Simd>(op: CompareOp, a: S::mask32s, b: S::mask32s) -> S::mask32s {
        compare(op, ones::<S>(a), ones::<S>(b))
    }

    #[inline(always)]
    fn to_class<S: Simd>(_: S, mask: S::mask32s) -> Class<S> {
        Class::U32(ones::<S>(mask))
    }

    #[inline(always)]
    fn from_class<S: Simd>(class: Class<S>) -> S::mask32s {
        u8::from_class(class).simd_ne(0)
    }
}
