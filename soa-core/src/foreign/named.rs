//! Mirror structs with the usual names of components, which the types of several crates share.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::conversions::Mirror;
use crate::kernel::domain::Domain;
use crate::kernel::lifted::{Elements, In, Lifted, Val, ValueIn};
use crate::record::{At, Family, Field};

/// A mirror struct of a `P` that is made of `T`s. Each field comes with the number of `T`s before it.
macro_rules! mirror_struct {
    ($name:ident<T: $bound:path> { $($field:ident $first:literal: $ty:ty),* }) => {
        /// The mirror struct of a `P` with these components.
        pub struct $name<P, T: $bound, F: $crate::record::Family> {
            $(pub $field: <$ty as $crate::record::Field>::Mirror<F>,)*
            whole: std::marker::PhantomData<P>,
        }

        const _: () = {
            use std::fmt::{self, Debug};

            use $crate::foreign::conversions::Mirror;
            use $crate::record::{At, Family, Field, Make, Member, RecordMirror, Schema, Shape, Zip};

            impl<P, T: $bound, F: Family> Copy for $name<P, T, F> where $(Mirror<$ty, F>: Copy),* {}

            impl<P, T: $bound, F: Family> Clone for $name<P, T, F> where $(Mirror<$ty, F>: Copy),* {
                #[inline(always)]
                fn clone(&self) -> Self {
                    *self
                }
            }

            impl<P: Field, T: $bound, F: Family> Debug for $name<P, T, F> where $(Mirror<$ty, F>: Debug),* {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    let mut fields = f.debug_struct(Schema::of::<P>().name());
                    fields$(.field(stringify!($field), &self.$field))*.finish()
                }
            }

            impl<P: Field<Mirror<F> = Self>, T: $bound, F: Family> RecordMirror for $name<P, T, F> {
                type Family = F;
                type Record = P;
            }

            impl<P, T: $bound, F: Family> $name<P, T, F> {
                pub(crate) const SHAPE: &'static Shape = &Shape::Struct(&[
                    $(Member::plain(stringify!($field), $first * T::STORED_SIZE, <$ty>::SHAPE)),*
                ]);

                #[inline(always)]
                pub(crate) fn build(at: At, make: &mut impl Make<F>) -> Self {
                    Self {
                        $($field: <$ty>::build::<F>(at.element::<T>($first), make),)*
                        whole: std::marker::PhantomData,
                    }
                }

                #[inline(always)]
                pub(crate) fn zip<G: Family>(
                    &mut self,
                    other: &$name<P, T, G>,
                    at: At,
                    zip: &mut impl Zip<F, G>,
                ) {
                    $(<$ty>::zip::<F, G>(&mut self.$field, &other.$field, at.element::<T>($first), zip);)*
                }
            }
        };
    };
}
pub(super) use mirror_struct;

impl At {
    /// The place of this element of an array of `T` that starts here.
    #[inline(always)]
    pub(super) const fn element<T: Field>(self, index: usize) -> Self {
        self.part(index * T::LEAVES, index * T::STORED_SIZE)
    }
}

/// Mirror structs whose components are all of one type, and are also indexed as an array is.
macro_rules! like_arrays {
    ($($name:ident[$len:literal] { $($field:ident $index:literal),* })*) => {$(
        mirror_struct!($name<T: Field> { $($field $index: T),* });

        impl<P, T: Field, F: Family> $name<P, T, F> {
            #[inline(always)]
            pub(super) fn split(self) -> [Mirror<T, F>; $len] {
                [$(self.$field),*]
            }

            #[inline(always)]
            pub(super) fn join([$($field),*]: [Mirror<T, F>; $len]) -> Self {
                Self { $($field,)* whole: PhantomData }
            }

            /// The number of components.
            #[inline(always)]
            pub fn len(&self) -> usize {
                $len
            }
        }

        impl<P, T: Field, F: Family> Index<usize> for $name<P, T, F> {
            type Output = Mirror<T, F>;

            #[inline(always)]
            fn index(&self, index: usize) -> &Self::Output {
                [$(&self.$field),*][index]
            }
        }

        impl<P, T: Field, F: Family> IndexMut<usize> for $name<P, T, F> {
            #[inline(always)]
            fn index_mut(&mut self, index: usize) -> &mut Self::Output {
                match index {
                    $($index => &mut self.$field,)*
                    _ => panic!("index out of bounds: the len is {} but the index is {index}", $len),
                }
            }
        }

        impl<P, T: Field<Mirror<In<D>>: ValueIn<D>>, D: Domain> Elements<D> for $name<P, T, In<D>> {
            type Element = Lifted<T, D>;

            #[inline(always)]
            fn __soa_element(&self, cx: &D, index: Val<usize, D>) -> Self::Element {
                self.split().__soa_element(cx, index)
            }

            #[inline(always)]
            fn __soa_set_element(&mut self, cx: &D, index: Val<usize, D>, value: Self::Element) {
                let mut parts = self.split();
                parts.__soa_set_element(cx, index, value);
                *self = Self::join(parts);
            }
        }
    )*};
}
like_arrays! {
    XyMirror[2] { x 0, y 1 }
    XyzMirror[3] { x 0, y 1, z 2 }
    XyzwMirror[4] { x 0, y 1, z 2, w 3 }
}
#[cfg(feature = "glam")]
like_arrays! {
    TwoAxes[2] { x_axis 0, y_axis 1 }
    ThreeAxes[3] { x_axis 0, y_axis 1, z_axis 2 }
    FourAxes[4] { x_axis 0, y_axis 1, z_axis 2, w_axis 3 }
}
#[cfg(feature = "nalgebra")]
like_arrays!(IjkwMirror[4] { i 0, j 1, k 2, w 3 });
#[cfg(feature = "num-complex")]
like_arrays!(ReImMirror[2] { re 0, im 1 });

/// `Field` for a type of `$len` of `$part`, with a mirror struct of [`mirror_struct`].
///
/// Unless the items in braces give it an `EXTENT` of its own, the type's bytes must be those of the
/// array of its components, and any components must make a valid value.
macro_rules! field {
    (unsafe [$($generics:tt)*] $ty:ty: $mirror:ident[$part:ty; $len:literal] $({ $($items:tt)* })?) => {
        const _: () = {
            use $crate::record::{At, Family, Field, Make, Shape, Values, Zip};

            // SAFETY: the promise of the macro's user. `SHAPE` checks that the components fill it.
            #[diagnostic::do_not_recommend]
            unsafe impl<$($generics)*> Field for $ty {
                const LEAVES: usize = $len * <$part>::LEAVES;
                const SHAPE: &'static Shape = {
                    assert!(Self::STORED_SIZE == $len * <$part>::STORED_SIZE);
                    $mirror::<Self, $part, Values>::SHAPE
                };
                const STORABLE: bool = <$part>::STORABLE;
                type Mirror<F: Family> = $mirror<Self, $part, F>;

                #[inline(always)]
                fn build<F: Family>(at: At, make: &mut impl Make<F>) -> Self::Mirror<F> {
                    $mirror::build(at, make)
                }

                #[inline(always)]
                fn zip<F: Family, G: Family>(
                    a: &mut Self::Mirror<F>,
                    b: &Self::Mirror<G>,
                    at: At,
                    zip: &mut impl Zip<F, G>,
                ) {
                    a.zip(b, at, zip);
                }

                $($($items)*)?
            }
        };
    };
}
pub(super) use field;

/// As [`field`], with a mirror struct of [`like_arrays`]. The type also gets its `Components`.
macro_rules! components {
    (unsafe [$($generics:tt)*] $ty:ty: $mirror:ident[$part:ty; $len:literal] $($items:tt)?) => {
        $crate::foreign::named::field!(unsafe [$($generics)*] $ty: $mirror[$part; $len] $($items)?);
        $crate::foreign::conversions::convertible!([$($generics)*] $ty);

        const _: () = {
            use $crate::foreign::conversions::{Components, Mirror};
            use $crate::record::Family;

            impl<$($generics)*> Components<$len> for $ty {
                type Part = $part;

                #[inline(always)]
                fn split<F: Family>(whole: Self::Mirror<F>) -> [Mirror<$part, F>; $len] {
                    whole.split()
                }

                #[inline(always)]
                fn join<F: Family>(parts: [Mirror<$part, F>; $len]) -> Self::Mirror<F> {
                    $mirror::join(parts)
                }
            }
        };
    };
}
pub(super) use components;
