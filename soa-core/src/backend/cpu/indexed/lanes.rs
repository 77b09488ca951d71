//! What the inner loop does to accumulate a register of values by index.

use super::fixed::{Column, Fixed, PART_BITS, Rows, Term, Window};
use crate::backend::cpu::cursor::Cursor;
use crate::backend::cpu::lanes::{Lanes, for_each_lane};
use crate::backend::cpu::masked::Masked;
use crate::kernel::domain::step;
use crate::kernel::{Combination, Operation};
use crate::scalar::isa::MOST_LANES;
use crate::scalar::{BinaryOp, CompareOp, Primitive, UnaryOp};
use crate::unroll::unroll;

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
            // No `step!`: the leaves of one type would share it, and it is too long to be inlined for each.
            if const { !P::TYPE.is_float() || !matches!(O::COMBINATION, Combination::Add) } {
                targets.combine::<O, P>(&*column, value);
            } else if const { size_of::<P>() == 4 } {
                targets.add::<f32>(&mut *column, lanes.cast::<P, f32>(value));
            } else {
                targets.add::<f64>(&mut *column, lanes.cast::<P, f64>(value));
            }
        }
    }

    /// # Safety
    ///
    /// The cursor is that of the [`Slots`](super::Slots) of a histogram with an axis. Each lane that is
    /// acting has one of those slots.
    #[inline(always)]
    pub(in crate::backend::cpu) unsafe fn add_weights(
        &self,
        cursor: Cursor,
        slots: L::Reg<u32>,
        terms: [L::Reg<f32>; 2],
    ) {
        let (lanes, acting) = (self.lanes, step!(self, self.acting()));
        let targets = Targets { lanes, acting, slots, row: self.row };
        // SAFETY: the caller's promise; such slots have two columns.
        unsafe { step!(&lanes, targets.add_both(&mut *cursor.columns.cast(), terms)) }
    }
}

impl<L: Lanes> Targets<L> {
    /// # Safety
    ///
    /// The column holds `P`s, and has the slots.
    #[inline(always)]
    unsafe fn combine<O: Operation, P: Primitive>(self, column: &Column, value: L::Reg<P>) {
        self.each::<P, P>(
            column.rows,
            [value; 2],
            // SAFETY: the caller's promise.
            #[inline(always)]
            |place, [new, _]| unsafe {
                place.write_unaligned(place.read_unaligned().binary(O::COMBINATION.binary(), new));
            },
        );
    }

    /// # Safety
    ///
    /// The column holds `Fixed<P>`s, and has the slots.
    #[inline(always)]
    unsafe fn add<P: Term>(self, column: &mut Column, term: L::Reg<P>) {
        let (words, outside) = self.in_window::<P>(column.window, term);
        self.each::<Fixed<P>, i64>(
            column.rows,
            words,
            // SAFETY: the caller's promise.
            #[inline(always)]
            |place, words| unsafe { column.add_at::<P>(place, P::of_words(words)) },
        );
        // SAFETY: the caller's promise.
        unsafe { self.add_outside::<P>(column, term, outside) };
    }

    /// # Safety
    ///
    /// The columns hold `Fixed<f32>`s that are side by side, and have the slots.
    #[inline(always)]
    unsafe fn add_both(self, [first, second]: &mut [Column; 2], terms: [L::Reg<f32>; 2]) {
        let ([one, _], first_outside) = self.in_window::<f32>(first.window, terms[0]);
        let ([other, _], second_outside) = self.in_window::<f32>(second.window, terms[1]);
        self.each::<i64, i64>(
            first.rows,
            [one, other],
            // SAFETY: the caller's promise.
            #[inline(always)]
            |place, [one, other]| unsafe {
                first.add_at::<f32>(place, one);
                second.add_at::<f32>(place.add(1), other);
            },
        );
        // SAFETY: the caller's promise.
        unsafe {
            self.add_outside::<f32>(first, terms[0], first_outside);
            self.add_outside::<f32>(second, terms[1], second_outside);
        }
    }

    /// The [words](Term::of_words) of each term, and the acting lanes whose term is outside the window.
    /// Their words are 0.
    #[inline(always)]
    fn in_window<P: Term>(self, window: Window, term: L::Reg<P>) -> ([L::Reg<i64>; 2], u64) {
        let (lanes, zero) = (self.lanes, self.lanes.literal(P::BLANK));
        let size = lanes.unary::<P>(UnaryOp::Abs, term);
        let least = lanes.literal(P::from_bits64(window.bounds[0]));
        let most = lanes.literal(P::from_bits64(window.bounds[1]));
        let is_between = lanes.binary::<bool>(
            BinaryOp::And,
            lanes.compare::<P>(CompareOp::Ge, size, least),
            lanes.compare::<P>(CompareOp::Lt, size, most),
        );
        let kept = lanes.select::<P>(is_between, term, zero);
        let outside = self.acting & lanes.to_bits(lanes.compare::<P>(CompareOp::Ne, kept, term));
        let wide = lanes.cast::<P, f64>(kept);
        if const { P::WIDTH > PART_BITS } {
            (self.two_parts(wide, window.rounder), outside)
        } else {
            ([self.part(wide, window.rounder); 2], outside)
        }
    }

    /// # Safety
    ///
    /// As for [`add`](Self::add), and the lanes that are `outside` are acting.
    #[inline(always)]
    unsafe fn add_outside<P: Term>(self, column: &mut Column, term: L::Reg<P>, outside: u64) {
        if outside != 0 {
            let (slots, terms) =
                (self.lanes.to_array::<u32>(self.slots), self.lanes.to_array::<P>(term));
            let all = (&slots[..L::WIDTH], &terms[..L::WIDTH]);
            // SAFETY: the caller's promise.
            unsafe { column.rare_add::<P>(all, outside, self.row as usize) };
        }
    }

    /// Each value in the units of `rounder`, to the nearest integer.
    #[inline(always)]
    fn part(self, values: L::Reg<f64>, rounder: f64) -> L::Reg<i64> {
        let lanes = self.lanes;
        let rounded = lanes.binary::<f64>(BinaryOp::Add, values, lanes.literal(rounder));
        let (bits, zero) = (lanes.bitcast::<f64, u64>(rounded), lanes.literal(rounder.to_bits()));
        lanes.cast::<u64, i64>(lanes.binary::<u64>(BinaryOp::Sub, bits, zero))
    }

    /// The same for values that have too many bits for one part, as the low and the high word of an `i128`.
    #[inline(always)]
    fn two_parts(self, values: L::Reg<f64>, rounder: f64) -> [L::Reg<i64>; 2] {
        const BITS: i64 = PART_BITS as i64;
        let (lanes, coarse) = (self.lanes, rounder * (1_i64 << BITS) as f64);
        let rounded = lanes.binary::<f64>(BinaryOp::Add, values, lanes.literal(coarse));
        let rounded = lanes.binary::<f64>(BinaryOp::Sub, rounded, lanes.literal(coarse));
        let low = self.part(lanes.binary::<f64>(BinaryOp::Sub, values, rounded), rounder);
        let borrow = lanes.binary::<i64>(BinaryOp::Shr, low, lanes.literal(63_i64));
        let high = lanes.binary::<i64>(BinaryOp::Add, self.part(values, coarse), borrow);
        let low = lanes.binary::<i64>(BinaryOp::And, low, lanes.literal((1_i64 << BITS) - 1));
        let middle = lanes.binary::<i64>(BinaryOp::Shl, high, lanes.literal(BITS));
        [
            lanes.binary::<i64>(BinaryOp::Or, low, middle),
            lanes.binary::<i64>(BinaryOp::Shr, high, lanes.literal(64 - BITS)),
        ]
    }

    /// Calls `visit` with the place in a column of each lane that is acting, and its two `values`.
    #[inline(always)]
    fn each<T, V: Primitive>(
        self,
        Rows { start, step, far }: Rows,
        [first, second]: [L::Reg<V>; 2],
        mut visit: impl FnMut(*mut T, [V; 2]),
    ) {
        let lanes = self.lanes;
        if const { L::WIDTH > 1 } && self.acting | far == (1 << L::WIDTH) - 1 {
            let offsets = lanes.binary::<u32>(BinaryOp::Mul, self.slots, lanes.literal(step));
            let offsets = lanes.to_array::<u32>(offsets);
            let (first, second) = (lanes.to_array::<V>(first), lanes.to_array::<V>(second));
            return unroll::<MOST_LANES>(
                #[inline(always)]
                |lane| {
                    if lane < L::WIDTH {
                        let place = start.wrapping_add(lane_of(&offsets, lane) as usize);
                        visit(place.cast(), [lane_of(&first, lane), lane_of(&second, lane)]);
                    }
                },
            );
        }
        if const { L::WIDTH > 1 } {
            // The unrolled path gets the registers.
            std::hint::cold_path();
        }
        let slots = lanes.to_array::<u32>(self.slots);
        let (first, second) = (lanes.to_array::<V>(first), lanes.to_array::<V>(second));
        for_each_lane(
            self.acting,
            #[inline(always)]
            |lane| {
                let lane = lane % L::WIDTH;
                let place = start.wrapping_add(slots[lane] as usize * step as usize);
                visit(place.cast(), [first[lane], second[lane]]);
            },
        );
    }
}

/// A lane, and for an integer by way of the 64 bits around it. Taking those from the register and shifting them is
/// cheaper than taking each lane, and than loading it between the stores to the slots.
#[inline(always)]
fn lane_of<P: Primitive>(values: &[P; MOST_LANES], lane: usize) -> P {
    if const { P::TYPE.is_float() } {
        return values[lane % MOST_LANES];
    }
    let byte = lane % MOST_LANES * size_of::<P>();
    // SAFETY: the array is a whole number of words, with no padding.
    let word = unsafe { values.as_ptr().cast::<u64>().add(byte / 8).read_unaligned() };
    #[cfg(target_arch = "x86_64")]
    let word = crate::backend::cpu::masked_access::opaque(word as usize) as u64;
    P::from_bits64(word >> (8 * (byte % 8)))
}
