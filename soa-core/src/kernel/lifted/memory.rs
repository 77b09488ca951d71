//! Loads and stores at a run-time index, in the arrays that are too long for a chain of selects.
//!
//! Every index here has been checked. A row that has faulted may have any, so the CPU clamps it.

use std::marker::PhantomData;

use super::value::{In, Val, ValueIn, assign_if, select, unassigned};
use crate::kernel::domain::Domain;
use crate::record::{At, Family, Field, Make, Zip};
use crate::scalar::Scalar;

/// Whether [`load`] and [`store`] can reach `elements`. On a GPU, the fields of a row and uniforms
/// are separate values, however many.
#[inline(always)]
pub(super) fn is_addressable<D: Domain, V: ValueIn<D>>(cx: &D, elements: &[V]) -> bool {
    if const { D::RECORDS } { cells(cx, elements).is_some() } else { true }
}

/// `elements[index]`.
#[inline(always)]
pub(super) fn load<D: Domain, V: ValueIn<D>>(cx: &D, elements: &[V], index: Val<u32, D>) -> V {
    if const { D::RECORDS } {
        return record_load(cx, elements, index);
    }
    pick(
        cx,
        elements.len(),
        index,
        #[inline(always)]
        |at| elements[at],
    )
}

/// `element(index)` of `len`, in a domain that does not record.
#[inline(always)]
pub(super) fn pick<D: Domain, V: ValueIn<D>>(
    cx: &D,
    len: usize,
    index: Val<u32, D>,
    element: impl Fn(usize) -> V,
) -> V {
    let mut found = unassigned(cx);
    cx.each_index(
        index.0,
        #[inline(always)]
        |at, rows| found = select(cx, Val(rows), element(clamped(at, len)), found),
    );
    found
}

/// `elements[index] = value`, in the live rows.
#[inline(always)]
pub(super) fn store<D: Domain, V: ValueIn<D>>(
    cx: &D,
    elements: &mut [V],
    index: Val<u32, D>,
    value: V,
) {
    if const { D::RECORDS } {
        record_store(cx, elements, index, value);
    } else if const { D::SYMBOLIC } {
        // The probe must learn that any of them may change.
        for element in elements {
            assign_if(cx, Val(cx.literal(true)), element, value);
        }
    } else {
        let len = elements.len();
        cx.each_index(
            index.0,
            #[inline(always)]
            |at, rows| assign_if(cx, Val(rows), &mut elements[clamped(at, len)], value),
        );
    }
}

/// `Ord::min` is not always inlined.
#[inline(always)]
fn clamped(index: usize, len: usize) -> usize {
    if index < len { index } else { len - 1 }
}

/// The family in which a leaf is a list of its cells.
struct Columns<D>(PhantomData<D>);

impl<D: Domain> Family for Columns<D> {
    type Of<T: Scalar> = Vec<D::Reg<T::Primitive>>;
}

type Cells<V, D> = <<V as ValueIn<D>>::Plain as Field>::Mirror<Columns<D>>;

/// Enough cells of each leaf to address `elements` by, if they can be. Two tell that of a variable.
#[inline(never)]
fn cells<D: Domain, V: ValueIn<D>>(cx: &D, elements: &[V]) -> Option<Cells<V, D>> {
    struct Gather;
    impl<D: Domain> Make<Columns<D>> for Gather {
        fn leaf<S: Scalar>(&mut self, _: At) -> Vec<D::Reg<S::Primitive>> {
            Vec::new()
        }
    }
    impl<D: Domain> Zip<Columns<D>, In<D>> for Gather {
        fn leaves<S: Scalar>(
            &mut self,
            all: &mut Vec<D::Reg<S::Primitive>>,
            one: &Val<S, D>,
            _: At,
        ) {
            all.push(one.0);
        }
    }
    struct Check<'a, D>(&'a D, usize, bool);
    impl<D: Domain> Zip<Columns<D>, In<D>> for Check<'_, D> {
        fn leaves<S: Scalar>(&mut self, all: &mut Vec<D::Reg<S::Primitive>>, _: &Val<S, D>, _: At) {
            self.2 &= self.0.is_addressable::<S::Primitive>(all, self.1);
        }
    }
    [&elements[..2], elements].into_iter().find_map(|known| {
        let mut cells = V::Plain::build::<Columns<D>>(At::START, &mut Gather);
        for element in known {
            V::Plain::zip::<Columns<D>, In<D>>(&mut cells, element, At::START, &mut Gather);
        }
        let mut check = Check(cx, elements.len(), true);
        V::Plain::zip::<Columns<D>, In<D>>(&mut cells, &known[0], At::START, &mut check);
        check.2.then_some(cells)
    })
}

#[inline(never)]
fn record_load<D: Domain, V: ValueIn<D>>(cx: &D, elements: &[V], index: Val<u32, D>) -> V {
    struct Load<'a, D: Domain>(&'a D, Val<u32, D>);
    impl<D: Domain> Zip<In<D>, Columns<D>> for Load<'_, D> {
        fn leaves<S: Scalar>(
            &mut self,
            to: &mut Val<S, D>,
            all: &Vec<D::Reg<S::Primitive>>,
            _: At,
        ) {
            to.0 = self.0.cell::<S::Primitive>(all, self.1.0);
        }
    }
    let (mut found, cells) = (elements[0], cells(cx, elements).expect("they are addressable"));
    V::Plain::zip::<In<D>, Columns<D>>(&mut found, &cells, At::START, &mut Load(cx, index));
    found
}

#[inline(never)]
fn record_store<D: Domain, V: ValueIn<D>>(cx: &D, elements: &[V], index: Val<u32, D>, value: V) {
    struct Store<'a, D: Domain>(&'a D, Val<u32, D>);
    impl<D: Domain> Zip<Columns<D>, In<D>> for Store<'_, D> {
        fn leaves<S: Scalar>(
            &mut self,
            all: &mut Vec<D::Reg<S::Primitive>>,
            new: &Val<S, D>,
            _: At,
        ) {
            self.0.set_cell::<S::Primitive>(all, self.1.0, new.0);
        }
    }
    let mut cells = cells(cx, elements).expect("they are addressable");
    V::Plain::zip::<Columns<D>, In<D>>(&mut cells, &value, At::START, &mut Store(cx, index));
}
