//! A task's part of a table that is accumulated to by index, or of a histogram with an axis.
//!
//! The first task changes a leaf in the table itself, unless that is a sum of floats or the layout
//! has no fixed step between rows. All else goes to *slots* of the task's own, one for each row of the
//! table. They are merged once all rows have run, in any order.

mod fixed;
mod lanes;
mod spill;

pub(super) use self::fixed::Column;
use self::fixed::{Fixed, Term};
use super::cursor::Cursor;
use crate::kernel::accumulators::axis::{SLOT_WORDS, SUM_WORDS, first_word};
use crate::kernel::accumulators::exact::ExactSum;
use crate::kernel::{Combination, Role};
use crate::scalar::{Primitive, PrimitiveType, with_primitive};
use crate::table::{Buffer, Span};

macro_rules! with_reducible {
    ($ty:expr, $p:ident => $body:expr) => {
        with_primitive!($ty, $p => $body; U32 u32, I32 i32, U64 u64, I64 i64, F32 f32, F64 f64;
            _ => unreachable!("a kernel with any other type is refused"))
    };
}

/// Where one leaf is accumulated.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Table,
    Slots(PrimitiveType),
    FixedF32,
    FixedF64,
}

impl Place {
    /// Its bytes in a slot.
    fn size(self) -> usize {
        match self {
            Self::Table => 0,
            Self::Slots(ty) => ty.size(),
            Self::FixedF32 => size_of::<Fixed<f32>>(),
            Self::FixedF64 => size_of::<Fixed<f64>>(),
        }
    }
}

pub(super) struct Slots {
    role: Role,
    places: Vec<Place>,
    columns: Vec<Column>,
    /// The columns point into it.
    _memory: Buffer,
    /// Those of the other tasks, once they have ended.
    pub(super) later: Vec<Self>,
}

// SAFETY: the columns point to its own memory, or to a table that only one task changes.
unsafe impl Send for Slots {}

/// The slots that a task has for an argument of `len` rows, or 0 if it is of another role.
pub(super) fn slots(role: Role, len: usize) -> usize {
    match role {
        Role::Combine(_) => len,
        Role::Weighted(_) => len / SLOT_WORDS as usize,
        _ => 0,
    }
}

impl Slots {
    /// For the task that starts at `first_row`.
    pub(super) fn new(role: Role, table: Span<'_>, first_row: usize) -> Self {
        let (mapping, len, combination) =
            (table.mapping, slots(role, table.len), combination(role));
        let has_steps = mapping.lanes() == 1 || mapping.properties().is_single_block;
        let place = |ty| match ty {
            PrimitiveType::F32 if combination == Combination::Add => Place::FixedF32,
            PrimitiveType::F64 if combination == Combination::Add => Place::FixedF64,
            _ if first_row == 0 && has_steps => Place::Table,
            ty => Place::Slots(ty),
        };
        let places = match role {
            Role::Weighted(_) => vec![Place::FixedF32; 2],
            _ => {
                mapping.schema().leaves().iter().map(|leaf| place(leaf.ty().primitive())).collect()
            }
        };
        let size: usize = places.iter().map(|place| place.size()).sum();
        let memory = Buffer::zeroed(size * len, align_of::<u64>());
        let memory = memory.unwrap_or_else(|| panic!("no memory for {len} sums or extremes"));
        let mut next = memory.start();
        let column = |(leaf, &place): (usize, &Place)| {
            if place == Place::Table {
                let strides = mapping.strides()[leaf];
                let step = if mapping.lanes() == 1 { strides.block } else { strides.size };
                return Column::new(table.address(0, leaf), step, len, first_row);
            }
            let column = Column::new(next, size, len, first_row);
            next = next.wrapping_add(place.size());
            if let (Place::Slots(ty), Combination::Min | Combination::Max) = (place, combination) {
                with_reducible!(ty, P => for slot in 0..len {
                    // SAFETY: each slot has room for this leaf.
                    unsafe { column.at::<P>(slot).write_unaligned(loser(combination)) };
                });
            }
            column
        };
        let columns = places.iter().enumerate().map(column).collect();
        Self { role, places, columns, _memory: memory, later: Vec::new() }
    }

    /// The cursor for `table`. A histogram's edges are looked up through it.
    #[inline]
    pub(super) fn cursor(&mut self, table: Span<'_>) -> Cursor {
        Cursor { columns: self.columns.as_mut_ptr(), ..Cursor::lookup(table) }
    }

    /// Adds these slots and those of the later tasks to `table`.
    ///
    /// # Safety
    ///
    /// All were made for `table`, which nothing else is using.
    pub(super) unsafe fn deliver(&mut self, table: Span<'_>) {
        let mut later = std::mem::take(&mut self.later);
        for leaf in 0..self.columns.len() {
            // SAFETY: the caller's promise.
            unsafe {
                match self.places[leaf] {
                    Place::FixedF32 => self.deliver_sums::<f32>(&mut later, table, leaf),
                    Place::FixedF64 => self.deliver_sums::<f64>(&mut later, table, leaf),
                    _ => later.iter().chain([&*self]).for_each(|task| task.combine(table, leaf)),
                }
            }
        }
    }

    /// # Safety
    ///
    /// As for `deliver`, and the leaf is a sum of `P`s.
    unsafe fn deliver_sums<P: Term>(&mut self, later: &mut [Self], table: Span<'_>, leaf: usize) {
        let column = &mut self.columns[leaf];
        // SAFETY: the caller's promise. A histogram is an array of words.
        unsafe {
            later.iter_mut().for_each(|task| column.absorb::<P>(&mut task.columns[leaf]));
            if let Role::Weighted(_) = self.role {
                return column.add_exactly::<P>(|slot| {
                    let first = table.address(first_word(slot as u32, leaf as u32) as usize, 0);
                    ExactSum(std::slice::from_raw_parts_mut(first.cast(), SUM_WORDS as usize))
                });
            }
            column.round_spilled::<P>(|slot| table.address(slot, leaf).cast());
            each_row::<P>(table, leaf, |slot, sum| *sum = column.add_rounded(slot, *sum));
        }
    }

    /// # Safety
    ///
    /// As for `deliver`.
    unsafe fn combine(&self, table: Span<'_>, leaf: usize) {
        let (Place::Slots(ty), column) = (self.places[leaf], &self.columns[leaf]) else { return };
        macro_rules! with {
            ($op:ident) => {
                // SAFETY: the caller's promise; the table and the slots have this leaf.
                with_reducible!(ty, P => unsafe {
                    each_row::<P>(table, leaf, |slot, old| {
                        *old = old.binary(Combination::$op.binary(), column.at::<P>(slot).read_unaligned());
                    })
                })
            };
        }
        match combination(self.role) {
            Combination::Add => with!(Add),
            Combination::Min => with!(Min),
            Combination::Max => with!(Max),
            Combination::Or => with!(Or),
        }
    }
}

fn combination(role: Role) -> Combination {
    if let Role::Combine(combination) = role { combination } else { Combination::Add }
}

/// What loses to every value in a minimum or a maximum.
fn loser<P: Primitive>(combination: Combination) -> P {
    // A cast to an integer saturates.
    match combination {
        _ if P::TYPE.is_float() => f64::NAN.cast(),
        Combination::Min => f64::INFINITY.cast(),
        _ => f64::NEG_INFINITY.cast(),
    }
}

/// Calls `visit` with the index of each row and its `leaf`.
///
/// # Safety
///
/// That is a `P`, and nothing else is using the table.
#[inline(always)]
unsafe fn each_row<P>(table: Span<'_>, leaf: usize, mut visit: impl FnMut(usize, &mut P)) {
    let (lanes, strides, mut first) = (table.mapping.lanes(), table.mapping.strides()[leaf], 0);
    while first < table.len {
        let (step, run) = match lanes {
            1 => (strides.block, table.len),
            _ => (strides.size, lanes - table.mapping.locate(table.first + first).1),
        };
        let (start, run) = (table.address(first, leaf), run.min(table.len - first));
        for nth in 0..run {
            // SAFETY: the caller's promise, for a row of the table.
            visit(first + nth, unsafe { &mut *start.add(nth * step).cast() });
        }
        first += run;
    }
}
