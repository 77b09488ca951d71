//! What the inner loop does to accumulate a register of values by index.

use super::fixed::{Column, Fixed, PART_BITS, Term};
use crate::backend::cpu::cursor::Cursor;
use crate::backend::cpu::lanes::{Lanes, for_each_lane};
use crate::backend::cpu::masked::Masked;
use crate::kernel::domain::step;
use crate::kernel::{Combination, Operation};
use crate::scalar::isa::MOST_LANES;
use crate::scalar::{BinaryOp, CompareOp, Primitive, UnaryOp};

/// A register for the lanes whose bits are set, and the slot of each.
#[derive(Clone, Copy)]
struct Targets<L: Lanes> {
    lanes: L,
    acting: u64,
    slots: L::Reg<u32>,
    /// That of lane 0.
    row: u32,
}

impl<L: Lanes> Masked<L> {
    /// # Safety
    ///
    /// The cursor is that of [`Slots`](super::Slots) for `O`, with this leaf, which is a `P`. Each
    /// lane that is acting has one of those slots.
    #[inline(always)]
    pub(in crate::backend::cpu) unsafe fn combine<O: Operation, P: Primitive>(
        &self,
        (cursor, leaf): (Cursor, usize),
        slots: L::Reg<u32>,
        value: L::Reg<P>,
    ) {
        let (lanes, acting) = (self.lanes, step!(self, self.acting()));
        let targets = Targets { lanes, acting, slots, row: self.row };
        // SAFETY: the caller's promise. Each cast is to the type that the value has.
        unsafe {
            let column = cursor.columns.add(leaf);
            if const { !P::TYPE.is_float() || !matches!(O::COMBINATION, Combination::Add) } {
                step!(&lanes, targets.combine::<O, P>(&*column, value));
            } else if const { size_of::<P>() == 4 } {
                step!(&lanes, targets.add::<f32>(&mut *column, lanes.cast::<P, f32>(value)));
            } else {
                step!(&lanes, targets.add::<f64>(&mut *column, lanes.cast::<P, f64>(value)));
            }
        }
    }
}

impl<L: Lanes> Targets<L> {
    /// # Safety
    ///
    /// The column holds `P`s, and has the slots.
    #[inline(always)]
    unsafe fn combine<O: Operation, P: Primitive>(self, column: &Column, value: L::Reg<P>) {
        let values = self.lanes.to_array::<P>(value);
        self.each::<P>(
            (column.start, column.step, column.is_near),
            // SAFETY: the caller's promise.
            #[inline(always)]
            |lane, place| unsafe {
                let (old, new) = (place.read_unaligned(), lane_of::<L, P>(&values, lane));
                place.write_unaligned(old.binary(O::COMBINATION.binary(), new));
            },
        );
    }

    /// # Safety
    ///
    /// The column holds `Fixed<P>`s, and has the slots.
    #[inline(always)]
    unsafe fn add<P: Term>(mut self, column: &mut Column, term: L::Reg<P>) {
        let (lanes, window) = (self.lanes, column.window);
        let size = lanes.unary::<P>(UnaryOp::Abs, term);
        let least = lanes.literal(P::from_bits64(window.bounds[0]));
        let most = lanes.literal(P::from_bits64(window.bounds[1]));
        let is_between = lanes.binary::<bool>(
            BinaryOp::And,
            lanes.compare::<P>(CompareOp::Ge, size, least),
            lanes.compare::<P>(CompareOp::Lt, size, most),
        );
        let is_zero = lanes.compare::<P>(CompareOp::Eq, size, lanes.literal(P::BLANK));
        let inside = lanes.to_bits(lanes.binary::<bool>(BinaryOp::Or, is_between, is_zero));
        let (outside, wide) = (self.acting & !inside, lanes.cast::<P, f64>(term));
        self.acting &= inside;

        // An `f64` has too many bits for one part.
        let (mut highs, mut rest) = ([0; MOST_LANES], wide);
        if const { P::WIDTH > PART_BITS } {
            let rounder = window.rounder * (1u64 << PART_BITS) as f64;
            let rounded = lanes.binary::<f64>(BinaryOp::Add, wide, lanes.literal(rounder));
            let high = lanes.binary::<f64>(BinaryOp::Sub, rounded, lanes.literal(rounder));
            (highs, rest) =
                (self.parts(wide, rounder), lanes.binary::<f64>(BinaryOp::Sub, wide, high));
        }
        let lows = self.parts(rest, window.rounder);
        self.each::<Fixed<P>>(
            (column.start, column.step, column.is_near),
            #[inline(always)]
            |lane, place| {
                let mut fixed = Fixed::<P>::from(lane_of::<L, u64>(&lows, lane) as i64);
                if const { P::WIDTH > PART_BITS } {
                    let high = Fixed::<P>::from(lane_of::<L, u64>(&highs, lane) as i64);
                    fixed = P::overflowing_add(fixed, high << PART_BITS).0;
                }
                // SAFETY: the caller's promise.
                unsafe { column.add_at::<P>(place, fixed) };
            },
        );
        if outside != 0 {
            let (slots, terms) = (lanes.to_array::<u32>(self.slots), lanes.to_array::<P>(term));
            let all = (&slots[..L::WIDTH], &terms[..L::WIDTH]);
            // SAFETY: the caller's promise.
            unsafe { column.add_rare::<P>(all, outside, self.row as usize) };
        }
    }

    /// Each value in the units of `rounder`, to the nearest integer, in two's complement.
    #[inline(always)]
    fn parts(self, values: L::Reg<f64>, rounder: f64) -> [u64; MOST_LANES] {
        let lanes = self.lanes;
        let rounded = lanes.binary::<f64>(BinaryOp::Add, values, lanes.literal(rounder));
        let (bits, zero) = (lanes.bitcast::<f64, u64>(rounded), lanes.literal(rounder.to_bits()));
        lanes.to_array::<u64>(lanes.binary::<u64>(BinaryOp::Sub, bits, zero))
    }

    /// Calls `visit` with each lane that is acting, and its place in a column.
    #[inline(always)]
    fn each<T>(
        self,
        (start, step, is_near): (*mut u8, usize, bool),
        mut visit: impl FnMut(usize, *mut T),
    ) {
        let lanes = self.lanes;
        if const { L::WIDTH > 1 } && self.acting == (1 << L::WIDTH) - 1 && is_near {
            let offsets =
                lanes.binary::<u32>(BinaryOp::Mul, self.slots, lanes.literal(step as u32));
            let offsets = lanes.to_array::<u32>(offsets);
            for lane in 0..L::WIDTH {
                visit(lane, start.wrapping_add(lane_of::<L, u32>(&offsets, lane) as usize).cast());
            }
            return;
        }
        let slots = lanes.to_array::<u32>(self.slots);
        for_each_lane(
            self.acting,
            #[inline(always)]
            |lane| {
                let lane = lane % L::WIDTH;
                visit(lane, start.wrapping_add(slots[lane] as usize * step).cast());
            },
        );
    }
}

/// A lane by way of memory, since a load is cheaper than taking it from a register.
#[inline(always)]
fn lane_of<L: Lanes, P: Copy>(values: &[P; MOST_LANES], lane: usize) -> P {
    // SAFETY: it is an element of the array.
    if const { L::WIDTH == 1 } {
        values[0]
    } else {
        unsafe { (&raw const values[lane]).read_volatile() }
    }
}
