//! Handing out a view's rows one by one, in a loop that the compiler can vectorise.

use std::any::TypeId;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::proxy::{Locate, Muts, Refs, proxy};
use super::{RowMut, RowRef, Span, View, ViewMut};
use crate::layout::{Layout, Soa};
use crate::record::{At, Family, Field, Record, Visit, visit_leaves};
use crate::scalar::Scalar;

/// A [`View`] or a [`ViewMut`], which iterators hand out piece by piece.
pub trait Divisible: Sized {
    type Record: Record;
    type Row;

    fn rows(&self) -> usize;
    /// Gives away the first `count` rows, and keeps the rest.
    fn split_off_front(&mut self, count: usize) -> Self;

    /// Gives away the last `count` rows, and keeps the rest.
    #[inline]
    fn split_off_back(&mut self, count: usize) -> Self {
        let front = self.split_off_front(self.rows() - count);
        std::mem::replace(self, front)
    }

    fn cursor(self) -> Cursor<Self>;
    /// Gives away the row `index`, drops those beyond it at one end, and keeps those at the other.
    fn take_row(cursor: &mut Cursor<Self>, index: usize, keep_later: bool) -> Option<Self::Row>;
}

/// A view, and its own copy of where each SoA column starts. Were those read from the table's
/// mapping, every store to a row might have changed them, as far as the compiler knows.
pub struct Cursor<V: Divisible> {
    view: V,
    /// Used as an array of one `usize` for each leaf, which generic code has no other way to size.
    starts: MaybeUninit<<V::Record as Field>::Mirror<Numbers>>,
}

pub struct Numbers;

impl Family for Numbers {
    type Of<S: Scalar> = usize;
}

// SAFETY: beside the view there are only numbers.
unsafe impl<V: Divisible + Send> Send for Cursor<V> {}
// SAFETY: as above.
unsafe impl<V: Divisible + Sync> Sync for Cursor<V> {}

impl<V: Divisible + Clone> Clone for Cursor<V> {
    fn clone(&self) -> Self {
        self.view.clone().cursor()
    }
}

impl<V: Divisible> Cursor<V> {
    #[inline]
    fn new(view: V, span: Span<'_>) -> Self {
        struct Starts<'a>(Span<'a>, *mut usize);
        impl Visit for Starts<'_> {
            #[inline(always)]
            fn leaf<S: Scalar>(&mut self, at: At) {
                // SAFETY: there is room for a number for each leaf.
                unsafe { self.1.add(at.leaf).write(self.0.mapping.strides()[at.leaf].base) }
            }
        }
        let mut starts = MaybeUninit::<<V::Record as Field>::Mirror<Numbers>>::uninit();
        assert!(size_of_val(&starts) >= V::Record::LEAVES * size_of::<usize>());
        visit_leaves::<V::Record>(Starts(span, starts.as_mut_ptr().cast()));
        Self { view, starts }
    }

    /// The rows that are left.
    #[inline]
    pub(in crate::table) fn view(&self) -> &V {
        &self.view
    }

    /// Gives away the first `count` rows, and keeps the rest.
    pub(in crate::table) fn split_off_front(&mut self, count: usize) -> Self {
        self.view.split_off_front(count).cursor()
    }
}

/// The one row of a span, and a cursor's `starts`.
struct Cached<'a, T, L>(Span<'a>, *const usize, PhantomData<(T, L)>);

impl<T: Field, L: Layout> Locate for Cached<'_, T, L> {
    #[inline(always)]
    unsafe fn leaf<S>(&self, at: At) -> (*mut S, usize) {
        let Self(span, starts, _) = *self;
        // SAFETY: the caller's promise; the cursor has a start for each leaf of its view's table.
        let address = unsafe {
            if TypeId::of::<L>() == TypeId::of::<Soa>() {
                span.memory.add(*starts.add(at.leaf)).cast::<S>().add(span.first)
            } else {
                span.leaf::<T, L, S>(0, at)
            }
        };
        (address, 1)
    }
}

macro_rules! divisible {
    ($($view:ident, $row:ident, $family:ident, [$($span:ident).*];)*) => {$(
        impl<'a, T: Record, L: Layout> Divisible for $view<'a, T, L> {
            type Record = T;
            type Row = $row<'a, T>;

            #[inline]
            fn rows(&self) -> usize {
                self.$($span).*.len
            }

            #[inline]
            fn split_off_front(&mut self, count: usize) -> Self {
                self.take_front(count)
            }

            #[inline]
            fn cursor(self) -> Cursor<Self> {
                let span = self.$($span).*;
                Cursor::new(self, span)
            }

            #[inline]
            fn take_row(cursor: &mut Cursor<Self>, index: usize, keep_later: bool) -> Option<Self::Row> {
                let rest = &mut cursor.view.$($span).*;
                if index >= rest.len {
                    return None;
                }
                let row = Cached::<T, L>(rest.part(index, 1), cursor.starts.as_ptr().cast(), PhantomData);
                *rest = if keep_later { rest.part(index + 1, rest.len - index - 1) } else { rest.part(0, index) };
                // SAFETY: a row of the view, which has just left it.
                Some(unsafe { proxy::<T, $family<'a>>(row) })
            }
        }
    )*};
}

divisible! {
    View, RowRef, Refs, [span];
    ViewMut, RowMut, Muts, [shared.span];
}
