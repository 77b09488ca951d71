//! A row's own list as a kernel's parameter: `&[T]` or `&mut [T]`.
//!
//! To the library, a list is two parameters: a per-row table of [`Offsets`], and then the table of
//! all items. The items stay in memory, and each use of one is a load or a store by index.

use std::cell::Cell;
use std::marker::PhantomData;

use super::binding::Binding;
use super::domain::{Domain, Probe};
use super::lifted::{
    In, Lifted, Val, ValueIn, add, bit_or, blank, cast, eq, ge, gt, lit, named, sub,
};
use super::role::Role;
use crate::record::{At, Family, Field, Make, Zip};
use crate::scalar::Scalar;
use crate::{Fault, Offsets, Record};

/// Some leaves of an item, each as the bit of its index. In a wider record, leaves share bits.
type LeafSet = u128;

#[inline(always)]
const fn bit_of(at: At) -> LeafSet {
    1 << (at.leaf % LeafSet::BITS as usize)
}

/// The family whose leaves tell where they are in an item.
pub struct Positions;

impl Family for Positions {
    type Of<T: Scalar> = At;
}

impl Make<Positions> for Positions {
    #[inline(always)]
    fn leaf<S: Scalar>(&mut self, at: At) -> At {
        at
    }
}

/// The binding of the items behind `&[T]`, or with `MUTABLE` behind `&mut [T]`.
pub struct Items<T, const MUTABLE: bool>(PhantomData<T>);

/// The items of all lists, in a domain.
pub struct LiftedItems<T, D: Domain> {
    cursor: D::Cursor,
    /// The leaves that the kernel ever assigns to. The probe collects them, and the CPU stores no others.
    assigned: Cell<LeafSet>,
    item: PhantomData<T>,
}

impl<T: Record, const MUTABLE: bool> Binding for Items<T, MUTABLE> {
    type Field = T;
    type Value<D: Domain> = LiftedItems<T, D>;
    const ROLE: Role = if MUTABLE { Role::ListMut } else { Role::List };

    #[inline(always)]
    fn bind<D: Domain>(_: &D, cursor: D::Cursor, _: &'static str) -> LiftedItems<T, D> {
        LiftedItems { cursor, assigned: Cell::new(0), item: PhantomData }
    }

    #[inline(always)]
    fn allow_stores<D: Domain>(items: &mut LiftedItems<T, D>, probed: &LiftedItems<T, Probe>) {
        items.assigned.set(probed.assigned.get());
    }
}

impl<T, D: Domain> LiftedItems<T, D> {
    /// The list of each row in flight.
    #[inline(always)]
    pub fn list(&self, cx: &D, offsets: &Lifted<Offsets, D>) -> LiftedList<'_, T, D> {
        LiftedList {
            cursor: self.cursor,
            start: offsets.start,
            len: named(cx, "len", sub(cx, offsets.end, offsets.start)),
            assigned: &self.assigned,
            item: PhantomData,
        }
    }
}

/// What stands for `&[T]` and `&mut [T]` in a lifted function. rustc has checked the borrows of the
/// plain function, so this one is copied freely.
pub struct LiftedList<'a, T, D: Domain> {
    cursor: D::Cursor,
    start: Val<u32, D>,
    len: Val<u32, D>,
    assigned: &'a Cell<LeafSet>,
    item: PhantomData<T>,
}

impl<T, D: Domain> Copy for LiftedList<'_, T, D> {}

impl<T, D: Domain> Clone for LiftedList<'_, T, D> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Field, D: Domain> LiftedList<'_, T, D> {
    /// `list.len()`.
    #[inline(always)]
    pub fn len(&self, cx: &D) -> Val<usize, D> {
        cast(cx, self.len)
    }

    /// `list.is_empty()`.
    #[inline(always)]
    pub fn is_empty(&self, cx: &D) -> Val<bool, D> {
        eq(cx, self.len, lit(cx, 0_u32))
    }

    /// `list.swap(i, j)`.
    #[inline(always)]
    pub fn swap(&self, cx: &D, i: Val<usize, D>, j: Val<usize, D>) {
        let (at_i, at_j) = (self.item(cx, i), self.item(cx, j));
        self.store_leaves::<T, true>(cx, i, at_j, &self.positions());
        self.store_leaves::<T, true>(cx, j, at_i, &self.positions());
    }

    /// `list[start..end]`.
    #[inline(always)]
    #[must_use]
    pub fn part(&self, cx: &D, start: Val<usize, D>, end: Val<usize, D>) -> Self {
        let is_outside = bit_or(cx, gt(cx, start, end), gt(cx, end, self.len(cx)));
        cx.trap(is_outside.0, Fault::IndexOutOfRange);
        let (start, end): (Val<u32, D>, Val<u32, D>) = (cast(cx, start), cast(cx, end));
        Self { start: add(cx, self.start, start), len: sub(cx, end, start), ..*self }
    }

    /// `list[start..=last]`.
    #[inline(always)]
    #[must_use]
    pub fn part_through(&self, cx: &D, start: Val<usize, D>, last: Val<usize, D>) -> Self {
        cx.trap(ge(cx, last, self.len(cx)).0, Fault::IndexOutOfRange);
        self.part(cx, start, add(cx, last, lit(cx, 1_usize)))
    }

    /// `list[index]`. The loads of leaves that are not used fall away.
    #[inline(always)]
    pub fn item(&self, cx: &D, index: Val<usize, D>) -> Lifted<T, D> {
        struct Quick<'a, D: Domain>(&'a D, D::Cursor, [D::Reg<u32>; 2]);
        impl<D: Domain> Make<In<D>> for Quick<'_, D> {
            #[inline]
            fn leaf<S: Scalar>(&mut self, at: At) -> Val<S, D> {
                Val(self.0.gather_quickly::<S::Primitive>(self.1, self.2, at))
            }
        }
        struct Gather<'a, D: Domain>(&'a D, D::Cursor, D::Found);
        impl<D: Domain> Make<In<D>> for Gather<'_, D> {
            #[inline]
            fn leaf<S: Scalar>(&mut self, at: At) -> Val<S, D> {
                Val(self.0.gather::<S::Primitive>(self.1, &self.2, at))
            }
        }
        cx.trap(ge(cx, index, self.len(cx)).0, Fault::IndexOutOfRange);
        if const { !D::SYMBOLIC } && cx.all_faulted() {
            return blank::<D, T>(cx);
        }
        let row = self.row(cx, index).0;
        if const { !D::SYMBOLIC }
            && let Some(found) = cx.find_item_quickly(self.cursor, row)
        {
            return T::build(At::START, &mut Quick(cx, self.cursor, found));
        }
        T::build(At::START, &mut Gather(cx, self.cursor, cx.find_item(self.cursor, row)))
    }

    /// A mirror struct in which the path to a part of an item leads to that part's positions.
    #[inline(always)]
    pub fn positions(&self) -> T::Mirror<Positions> {
        T::build(At::START, &mut Positions)
    }

    /// Writes back what has been assigned in `part`, which is a part of a variable that was made of
    /// [`item`](Self::item) with this `index`.
    #[inline(always)]
    pub fn store<V: ValueIn<D>>(
        &self,
        cx: &D,
        index: Val<usize, D>,
        part: V,
        positions: &<V::Plain as Field>::Mirror<Positions>,
    ) {
        self.store_leaves::<V::Plain, false>(cx, index, part, positions);
    }

    #[inline(always)]
    fn store_leaves<P: Field, const ALL: bool>(
        &self,
        cx: &D,
        index: Val<usize, D>,
        mut part: Lifted<P, D>,
        positions: &P::Mirror<Positions>,
    ) {
        struct Store<'a, D: Domain, const ALL: bool>(&'a D, D::Cursor, D::Reg<u32>, LeafSet);
        impl<D: Domain, const ALL: bool> Zip<In<D>, Positions> for Store<'_, D, ALL> {
            #[inline(always)]
            fn leaves<S: Scalar>(&mut self, value: &mut Val<S, D>, &at: &At, _: At) {
                let Self(cx, cursor, row, assigned) = self;
                if const { D::SYMBOLIC } && (ALL || cx.is_assigned::<S::Primitive>(value.0)) {
                    *assigned |= bit_of(at);
                } else if const { D::SYMBOLIC } || *assigned & bit_of(at) == 0 {
                    return;
                }
                cx.store_item::<S::Primitive>(*cursor, *row, at, value.0);
            }
        }
        let mut store =
            Store::<D, ALL>(cx, self.cursor, self.row(cx, index).0, self.assigned.get());
        P::zip(&mut part, positions, At::START, &mut store);
        if const { D::SYMBOLIC } {
            self.assigned.set(store.3);
        }
    }

    /// The row of an item among those of all lists.
    #[inline(always)]
    fn row(&self, cx: &D, index: Val<usize, D>) -> Val<u32, D> {
        add(cx, self.start, cast(cx, index))
    }
}
