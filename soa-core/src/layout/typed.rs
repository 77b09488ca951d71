//! Layouts as types, which lets the compiler fold their numbers into host code.

use std::fmt::Debug;
use std::num::NonZeroUsize;

use super::{AnyLayout, Grouped, Mapping};
use crate::record::{At, Field};

/// How a table arranges its rows in memory: [`Aos`], [`Soa`], [`Aosoa`], [`Grouped`] or
/// [`AnyLayout`]. The trait is sealed.
pub trait Layout: Sealed + Clone + Debug + Send + Sync + 'static {
    /// This layout as a value.
    fn to_any(&self) -> AnyLayout;
}

pub trait Sealed {
    /// [`Mapping::offset`] for a leaf `S` of a record `T`, with what the type knows filled in.
    ///
    /// # Safety
    ///
    /// `mapping` is this layout's for `T`, and `at` is a leaf of `T`.
    #[inline(always)]
    unsafe fn offset<T: Field, S>(mapping: &Mapping, row: usize, at: At) -> usize {
        mapping.offset(row, at.leaf)
    }

    /// For a layout of columns: the rows in a column, the offset of the row's block, and its lane there. A whole
    /// row is found from those with no further look at the mapping.
    #[inline(always)]
    fn in_columns(_mapping: &Mapping, _row: usize) -> Option<[usize; 3]> {
        None
    }
}

/// An array of structs: one row after another, as in a `Vec<T>`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Aos;

/// A struct of arrays: each leaf has a column of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Soa;

/// An array of structs of arrays: blocks of `N` rows, with a short column for each leaf in a block.
///
/// Any `N` from 1 works; powers of two are the fast ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Aosoa<const N: usize>;

impl Layout for Aos {
    fn to_any(&self) -> AnyLayout {
        AnyLayout::Aos
    }
}

impl Sealed for Aos {
    #[inline(always)]
    unsafe fn offset<T: Field, S>(_: &Mapping, row: usize, at: At) -> usize {
        at.offset + row * T::STORED_SIZE
    }
}

impl Layout for Soa {
    fn to_any(&self) -> AnyLayout {
        AnyLayout::Soa
    }
}

impl Sealed for Soa {
    #[inline(always)]
    unsafe fn offset<T: Field, S>(mapping: &Mapping, row: usize, at: At) -> usize {
        // SAFETY: the mapping has strides for each leaf.
        unsafe { mapping.strides().get_unchecked(at.leaf) }.base + row * size_of::<S>()
    }

    #[inline(always)]
    fn in_columns(mapping: &Mapping, row: usize) -> Option<[usize; 3]> {
        Some([mapping.lanes(), 0, row])
    }
}

impl<const N: usize> Layout for Aosoa<N> {
    fn to_any(&self) -> AnyLayout {
        AnyLayout::Aosoa(const { NonZeroUsize::new(N).expect("`Aosoa<N>` needs N of 1 or more") })
    }
}

impl<const N: usize> Sealed for Aosoa<N> {
    #[inline(always)]
    unsafe fn offset<T: Field, S>(mapping: &Mapping, row: usize, at: At) -> usize {
        let strides = mapping.strides();
        // SAFETY: the mapping has strides for each leaf, so also a first one.
        let (first, own) = unsafe { (strides.get_unchecked(0), strides.get_unchecked(at.leaf)) };
        // All leaves share one block size. Taking the first's makes it one product for the row.
        own.base + row / N * first.block + row % N * size_of::<S>()
    }

    #[inline(always)]
    fn in_columns(mapping: &Mapping, row: usize) -> Option<[usize; 3]> {
        Some([N, row / N * mapping.strides().first()?.block, row % N])
    }
}

impl Layout for Grouped {
    fn to_any(&self) -> AnyLayout {
        AnyLayout::Grouped(self.clone())
    }
}

impl Sealed for Grouped {
    #[inline(always)]
    unsafe fn offset<T: Field, S>(mapping: &Mapping, row: usize, at: At) -> usize {
        // SAFETY: the mapping has strides for each leaf.
        unsafe { mapping.strides().get_unchecked(at.leaf) }.offset((row, 0))
    }
}

impl Layout for AnyLayout {
    fn to_any(&self) -> AnyLayout {
        self.clone()
    }
}

impl Sealed for AnyLayout {}
