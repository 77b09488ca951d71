//! A row, or all columns, as a struct of references with the record's own field names.

use std::marker::PhantomData;

use super::{Span, View, ViewMut};
use crate::layout::{Layout, Soa};
use crate::record::{At, Family, Field, Make, Record, RecordMirror, Values, Zip, blank_leaves};
use crate::scalar::Scalar;

/// A row to read: the fields of `T`, with a `&` in place of each scalar. See also [`Proxy`].
pub type RowRef<'a, T> = <T as Field>::Mirror<Refs<'a>>;

/// A row to change: the fields of `T`, with a `&mut` in place of each scalar. See also [`ProxyMut`].
pub type RowMut<'a, T> = <T as Field>::Mirror<Muts<'a>>;

/// The fields of `T`, with a slice in place of each scalar.
pub type Columns<'a, T> = <T as Field>::Mirror<Slices<'a>>;

/// The fields of `T`, with a mutable slice in place of each scalar.
pub type ColumnsMut<'a, T> = <T as Field>::Mirror<SlicesMut<'a>>;

/// Finds the leaves that a proxy refers to.
pub(super) trait Locate {
    /// The leaf's first value, and how many rows there are.
    ///
    /// # Safety
    ///
    /// `at` is a leaf of the record, and is an `S`.
    unsafe fn leaf<S>(&self, at: At) -> (*mut S, usize);
}

/// The leaves of a span's first row.
struct Leaves<'a, T, L>(Span<'a>, PhantomData<(T, L)>);

impl<T: Field, L: Layout> Locate for Leaves<'_, T, L> {
    #[inline(always)]
    unsafe fn leaf<S>(&self, at: At) -> (*mut S, usize) {
        // SAFETY: the caller's promise.
        (unsafe { self.0.leaf::<T, L, S>(0, at) }, self.0.len)
    }
}

/// A family of references.
pub(super) trait Borrow: Family {
    /// # Safety
    ///
    /// There are `len` valid values at `address`, which may be borrowed in this way.
    unsafe fn borrow<S: Scalar>(address: *mut S, len: usize) -> Self::Of<S>;
}

/// # Safety
///
/// `place` finds the leaves of valid `T`s, which may be borrowed as `F` does it.
#[inline(always)]
pub(super) unsafe fn proxy<T: Field, F: Borrow>(place: impl Locate) -> T::Mirror<F> {
    struct Borrowing<P>(P);
    impl<F: Borrow, P: Locate> Make<F> for Borrowing<P> {
        #[inline(always)]
        fn leaf<S: Scalar>(&mut self, at: At) -> F::Of<S> {
            // SAFETY: the caller's promise; leaves are aligned, and apart from each other.
            unsafe {
                let (address, len) = self.0.leaf::<S>(at);
                F::borrow(address, len)
            }
        }
    }
    T::build(At::START, &mut Borrowing(place))
}

macro_rules! families {
    ($($family:ident: $leaf:ty = |$address:ident, $len:pat_param| $make:expr;)*) => {$(
        pub struct $family<'a>(PhantomData<&'a ()>);

        impl<'a> Family for $family<'a> {
            type Of<S: Scalar> = $leaf;
        }

        impl<'a> Borrow for $family<'a> {
            #[inline(always)]
            unsafe fn borrow<S: Scalar>($address: *mut S, $len: usize) -> $leaf {
                // SAFETY: the caller's promise.
                unsafe { $make }
            }
        }
    )*};
}

families! {
    Refs: &'a S = |address, _| &*address;
    Muts: &'a mut S = |address, _| &mut *address;
    Slices: &'a [S] = |address, len| std::slice::from_raw_parts(address, len);
    SlicesMut: &'a mut [S] = |address, len| std::slice::from_raw_parts_mut(address, len);
}

impl<'a, T: Record, L: Layout> View<'a, T, L> {
    #[inline]
    #[track_caller]
    pub(in crate::table) fn into_row(self, index: usize) -> RowRef<'a, T> {
        self.check(index);
        // SAFETY: rows of this view, which is given up for the borrow.
        unsafe { proxy::<T, Refs<'a>>(Leaves::<T, L>(self.span.part(index, 1), PhantomData)) }
    }
}

impl<'a, T: Record, L: Layout> ViewMut<'a, T, L> {
    /// As [`row_mut`](Self::row_mut), for as long as the table is borrowed.
    #[inline]
    #[track_caller]
    pub fn into_row(self, index: usize) -> RowMut<'a, T> {
        self.shared.check(index);
        // SAFETY: rows of this view, which is given up for the borrow.
        unsafe {
            proxy::<T, Muts<'a>>(Leaves::<T, L>(self.shared.span.part(index, 1), PhantomData))
        }
    }
}

impl<'a, T: Record> View<'a, T, Soa> {
    pub(in crate::table) fn into_columns(self) -> Columns<'a, T> {
        // SAFETY: rows of this view, which is given up for the borrow.
        unsafe { proxy::<T, Slices<'a>>(Leaves::<T, Soa>(self.span, PhantomData)) }
    }
}

impl<'a, T: Record> ViewMut<'a, T, Soa> {
    /// As [`columns_mut`](Self::columns_mut), for as long as the table is borrowed.
    pub fn into_columns(self) -> ColumnsMut<'a, T> {
        // SAFETY: rows of this view, which is given up for the borrow.
        unsafe { proxy::<T, SlicesMut<'a>>(Leaves::<T, Soa>(self.shared.span, PhantomData)) }
    }
}

/// A [`RowRef`] or a [`RowMut`], or a nested record in one. Nothing else can implement it.
pub trait Proxy: RecordMirror {
    /// A copy of the whole record.
    fn read(&self) -> Self::Record;
}

/// A [`RowMut`], or a nested record in one.
pub trait ProxyMut: Proxy {
    /// Replaces the whole record.
    fn write(&mut self, value: Self::Record);
}

/// A family whose leaves each lead to one value.
pub trait Readable: Family {
    fn get<S: Scalar>(leaf: &Self::Of<S>) -> S;
}

impl<'a> Readable for Refs<'a> {
    #[inline(always)]
    fn get<S: Scalar>(leaf: &&'a S) -> S {
        **leaf
    }
}

impl<'a> Readable for Muts<'a> {
    #[inline(always)]
    fn get<S: Scalar>(leaf: &&'a mut S) -> S {
        **leaf
    }
}

impl<P: RecordMirror<Family: Readable>> Proxy for P {
    #[inline]
    fn read(&self) -> P::Record {
        struct Read;
        impl<F: Readable> Zip<Values, F> for Read {
            #[inline(always)]
            fn leaves<S: Scalar>(&mut self, value: &mut S, leaf: &F::Of<S>, _: At) {
                *value = F::get(leaf);
            }
        }
        let mut values = blank_leaves::<P::Record>();
        P::Record::zip::<Values, P::Family>(&mut values, self, At::START, &mut Read);
        P::Record::from_leaves(values)
    }
}

impl<'a, P: RecordMirror<Family = Muts<'a>>> ProxyMut for P {
    #[inline]
    fn write(&mut self, value: P::Record) {
        struct Write;
        impl<'a> Zip<Muts<'a>, Values> for Write {
            #[inline(always)]
            fn leaves<S: Scalar>(&mut self, leaf: &mut &'a mut S, value: &S, _: At) {
                **leaf = *value;
            }
        }
        P::Record::zip::<Muts<'a>, Values>(self, &value.into_leaves(), At::START, &mut Write);
    }
}
