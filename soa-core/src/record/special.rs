//! Field types of the language that are neither scalars nor made of fields.

use std::fmt::{self, Debug};
use std::marker::PhantomData;

use super::{At, Family, Field, Make, Member, RecordMirror, Shape, Zip};

// SAFETY: no bytes and no leaves.
#[diagnostic::do_not_recommend]
unsafe impl<T: ?Sized + 'static> Field for PhantomData<T>
where
    Self: Send + Sync,
{
    const LEAVES: usize = 0;
    const SHAPE: &'static Shape = &Shape::Struct(&[]);
    const STORABLE: bool = true;
    type Mirror<F: Family> = Self;

    #[inline(always)]
    fn build<F: Family>(_: At, _: &mut impl Make<F>) -> Self {
        PhantomData
    }

    #[inline(always)]
    fn zip<F: Family, G: Family>(_: &mut Self, _: &Self, _: At, _: &mut impl Zip<F, G>) {}
}

/// No device has 128-bit integers, so they are stored as a record of two halves would be.
macro_rules! halves {
    ($($whole:ident: $high:ident in $mirror:ident),*) => {$(
        #[doc = concat!("The mirror struct of `", stringify!($whole), "`.")]
        pub struct $mirror<F: Family> {
            /// The lower 64 bits.
            pub low: F::Of<u64>,
            /// The upper 64 bits.
            pub high: F::Of<$high>,
        }

        impl<F: Family<Of<u64>: Copy>> Copy for $mirror<F> where F::Of<$high>: Copy {}

        impl<F: Family<Of<u64>: Copy>> Clone for $mirror<F> where F::Of<$high>: Copy {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<F: Family<Of<u64>: Debug>> Debug for $mirror<F> where F::Of<$high>: Debug {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut halves = f.debug_struct(stringify!($whole));
                halves.field("low", &self.low).field("high", &self.high).finish()
            }
        }

        impl<F: Family> RecordMirror for $mirror<F> {
            type Family = F;
            type Record = $whole;
        }

        // SAFETY: the host is little-endian, and any two halves make an integer.
        #[diagnostic::do_not_recommend]
        unsafe impl Field for $whole {
            const LEAVES: usize = 2;
            const SHAPE: &'static Shape = &Shape::Struct(&[
                Member::plain("low", 0, u64::SHAPE),
                Member::plain("high", 8, $high::SHAPE),
            ]);
            const STORABLE: bool = true;
            type Mirror<F: Family> = $mirror<F>;

            #[inline(always)]
            fn build<F: Family>(at: At, make: &mut impl Make<F>) -> $mirror<F> {
                $mirror { low: make.leaf::<u64>(at), high: make.leaf::<$high>(at.part(1, 8)) }
            }

            #[inline(always)]
            fn zip<F: Family, G: Family>(
                a: &mut $mirror<F>,
                b: &$mirror<G>,
                at: At,
                zip: &mut impl Zip<F, G>,
            ) {
                zip.leaves::<u64>(&mut a.low, &b.low, at);
                zip.leaves::<$high>(&mut a.high, &b.high, at.part(1, 8));
            }
        }
    )*};
}
halves!(u128: u64 in UnsignedHalves, i128: i64 in SignedHalves);
