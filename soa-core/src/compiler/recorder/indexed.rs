//! Accumulating by index, in terms of 32-bit atomics whose order does not matter.
//!
//! A leaf that one such atomic can change is changed in its table. Any other has some words of a
//! helper table, which start as 0 and which a later step merges into the table:
//!
//! | leaf | its words |
//! |---|---|
//! | a sum of floats | an [exact sum](crate::kernel::accumulators::exact) |
//! | any other sum, and bits | its low and its high half |
//! | a minimum or a maximum | the greatest [`key`]. Of two halves, the count pass finds the high one. |
//!
//! The helper has the first word of every row, then the second, and so on. A histogram with an axis
//! keeps its exact sums, and so needs none.

#![allow(dead_code, reason = "only the lifted functions are called")]

use super::operand::Operand;
use super::pass::Pass;
use super::tape::Recorder;
use crate::compiler::ir::{AtomicOp, ExprKind, LeafId, Stmt};
use crate::kernel::accumulators::axis::first_word;
use crate::kernel::accumulators::exact::{Format, MINUS_INFINITY, NAN, PLUS_INFINITY};
use crate::kernel::domain::{ArgumentAccess, Arithmetic, Domain};
use crate::kernel::lifted::{
    Lifted, Val, add, assign, blank, lit, mul, proceed_if, read, variable,
};
use crate::kernel::{Combination, Role};
use crate::record::{At, Schema};
use crate::scalar::{BinaryOp, CompareOp, Primitive, PrimitiveType};
use crate::{Record, kernel_fn};

type Word = Val<u32, Recorder>;
type Flag = Val<bool, Recorder>;

/// The words that each leaf of `schema` has in the helper.
pub(crate) fn helper_words(combination: Combination, schema: &Schema) -> Vec<u32> {
    let words = |ty: PrimitiveType| match (combination, ty) {
        (Combination::Add, ty) if ty.is_float() => Format::of(ty).words(),
        (_, ty) if ty.size() == 8 => 2,
        (Combination::Min | Combination::Max, PrimitiveType::I32 | PrimitiveType::F32) => 1,
        _ => 0,
    };
    schema.leaves().iter().map(|leaf| words(leaf.ty().primitive())).collect()
}

/// What changes a leaf that has no words.
pub(crate) fn atomic_op(combination: Combination) -> AtomicOp {
    match combination {
        Combination::Add => AtomicOp::Add,
        Combination::Min => AtomicOp::Min,
        Combination::Max => AtomicOp::Max,
        Combination::Or => AtomicOp::Or,
    }
}

/// A number's bits. The `high` half has its sign, and is all of a 32-bit number.
#[derive(Clone, Copy, Record)]
pub(crate) struct Halves {
    pub high: u32,
    pub low: u32,
}

/// An unsigned number that is greater for a value that wins, and 0 for a NaN.
/// `infinity` is the high half of that float, or 0 for an integer.
#[kernel_fn]
pub(crate) fn key(bits: Halves, infinity: u32, is_signed: bool, is_min: bool) -> Halves {
    const SIGN: u32 = 1 << 31;
    let is_nan = infinity != 0 && bits.high & !SIGN | (bits.low != 0) as u32 > infinity;
    let flip = if (infinity != 0 && bits.high >= SIGN) != is_min { u32::MAX } else { 0 };
    let sign = if is_signed || infinity != 0 && bits.high < SIGN { SIGN } else { 0 };
    let (high, low) = (bits.high ^ sign ^ flip, bits.low ^ flip);
    if is_nan { Halves { high: 0, low: 0 } } else { Halves { high, low } }
}

/// The inverse of [`key`].
#[kernel_fn]
pub(crate) fn bits_of_key(key: Halves, is_float: bool, is_signed: bool, is_min: bool) -> Halves {
    const SIGN: u32 = 1 << 31;
    let is_negative = is_float && (key.high < SIGN) != is_min;
    let flip = if is_negative != is_min { u32::MAX } else { 0 };
    let sign = if is_signed || is_float && !is_negative { SIGN } else { 0 };
    Halves { high: key.high ^ sign ^ flip, low: key.low ^ flip }
}

/// A float as a part of an exact sum.
#[derive(Clone, Copy, Record)]
struct Term {
    /// The limb of the first of the `parts` of its magnitude.
    limb: u32,
    parts: [u32; 3],
    is_negative: bool,
    specials: u32,
}

/// `fraction_bits` are those in the high half.
#[kernel_fn]
fn term(bits: Halves, fraction_bits: u32, top_exponent: u32) -> Term {
    let (exponent, is_negative) = (bits.high >> fraction_bits & top_exponent, bits.high >> 31 == 1);
    let fraction = bits.high & ((1 << fraction_bits) - 1);
    let high = fraction | ((exponent != 0) as u32) << fraction_bits;
    let (high, low) = if top_exponent == 255 { (0, high) } else { (high, bits.low) };
    let (limb, shift) = ((exponent.max(1) - 1) / 32, (exponent.max(1) - 1) % 32);
    let parts = [low << shift, high << shift | low >> 1 >> (31 - shift), high >> 1 >> (31 - shift)];
    let infinity = if is_negative { MINUS_INFINITY } else { PLUS_INFINITY };
    let specials = if fraction | bits.low == 0 { infinity } else { NAN };
    Term { limb, parts, is_negative, specials: if exponent == top_exponent { specials } else { 0 } }
}

/// The words of one number in a table of `u32`s.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    pub cx: &'a Recorder,
    pub table: usize,
    pub first: Word,
    pub stride: Word,
}

impl<'a> Words<'a> {
    /// Those of a leaf of `row` in the helper `table`. `words` is from [`helper_words`].
    pub(crate) fn of_leaf(
        cx: &'a Recorder,
        (table, words): (usize, &[u32]),
        row: Word,
        leaf: usize,
    ) -> Self {
        let stride = Val(cx.binary(BinaryOp::Div, cx.len(table), cx.literal(words.iter().sum())));
        let first = add(cx, row, mul(cx, stride, lit(cx, words[..leaf].iter().sum())));
        Self { cx, table, first, stride }
    }

    fn index(self, nth: Word) -> Word {
        add(self.cx, self.first, mul(self.cx, nth, self.stride))
    }

    pub(crate) fn load(self, nth: u32) -> Word {
        Val(self.cx.gather::<u32>(self.table, &self.index(lit(self.cx, nth)).0, At::START))
    }

    /// Gives the old value. An `operand` of 0 must change nothing, and is left out.
    fn change(self, op: AtomicOp, nth: Word, operand: Word) -> Word {
        let (cx, leaf) = (self.cx, LeafId { parameter: self.table, leaf: 0 });
        let old = cx.declare(PrimitiveType::U32, ExprKind::Literal(0), true);
        let atomic =
            Stmt::Atomic(op, Some(old), leaf, [self.index(nth).0.expr(), operand.0.expr()]);
        cx.statement_if(cx.compare(CompareOp::Ne, operand.0, cx.literal(0)), atomic);
        read(cx, Val(Operand::value(old)))
    }

    /// Adds or subtracts `parts` from the word `first` on, and carries as far as the word before `end`.
    /// Each carry is added by the thread that caused it, so the sum is right in any order.
    fn add(self, (first, end): (Word, u32), parts: &[Word], is_negative: Flag) {
        #[kernel_fn]
        fn signed(part: u32, carry: bool, is_negative: bool) -> u32 {
            let part = part.wrapping_add(carry as u32);
            if is_negative { 0_u32.wrapping_sub(part) } else { part }
        }
        #[kernel_fn]
        fn carries(old: u32, part: u32, carry: bool, is_negative: bool) -> bool {
            let sum = part.wrapping_add(carry as u32);
            sum < part || if is_negative { old < sum } else { old.wrapping_add(sum) < sum }
        }
        let cx = self.cx;
        let add_part = |nth, part, carry| {
            let old =
                self.change(AtomicOp::Add, nth, signed::__soa_lifted(cx, part, carry, is_negative));
            carries::__soa_lifted(cx, old, part, carry, is_negative)
        };
        let (mut nth, mut carry) = (first, lit(cx, false));
        for &part in parts {
            (carry, nth) = (add_part(nth, part, carry), add(cx, nth, lit(cx, 1)));
        }
        if parts.len() == end as usize {
            return;
        }
        // Some drivers count each entry of a loop towards a limit.
        when(cx, carry, || {
            let (mut next, mut after_loop) = (variable(cx, nth), cx.open());
            cx.begin_loop();
            let nth = read(cx, next);
            let carry = add_part(nth, lit(cx, 0), lit(cx, true));
            assign(cx, &mut next, add(cx, nth, lit(cx, 1)));
            let has_next = cx.compare(CompareOp::Lt, nth.0, cx.literal(end - 1));
            proceed_if(cx, Val(cx.binary(BinaryOp::And, carry.0, has_next)), &mut after_loop);
            cx.again();
            cx.close(after_loop, false);
        });
    }

    fn add_float<P: Primitive>(self, value: Operand<P>) {
        let (cx, Format { fraction_bits, top_exponent, limbs, .. }) =
            (self.cx, Format::of(P::TYPE));
        let (fraction_bits, top_exponent) = (lit(cx, fraction_bits % 32), lit(cx, top_exponent));
        let term = term::__soa_lifted(cx, halves(cx, value), fraction_bits, top_exponent);
        // The finite part of a sum that has any special bit is never looked at.
        self.change(AtomicOp::Or, lit(cx, limbs), term.specials);
        when(cx, Val(cx.compare(CompareOp::Eq, term.specials.0, cx.literal(0))), || {
            self.add((term.limb, limbs), &term.parts[..1 + size_of::<P>() / 4], term.is_negative);
        });
    }
}

fn when(cx: &Recorder, test: Flag, body: impl FnOnce()) {
    let mut branch = cx.branch(test.0);
    if cx.enter(&mut branch, true, false) {
        body();
    }
    cx.enter(&mut branch, false, false);
    cx.join(branch, false);
}

type LiftedHalves = Lifted<Halves, Recorder>;

pub(crate) fn halves<P: Primitive>(cx: &Recorder, value: Operand<P>) -> LiftedHalves {
    let mut halves = blank::<_, Halves>(cx);
    if size_of::<P>() < 8 {
        halves.high = Val(if P::TYPE.is_float() { cx.bitcast(value) } else { cx.cast(value) });
    } else {
        let bits: Operand<u64> =
            if P::TYPE.is_float() { cx.bitcast(value) } else { cx.cast(value) };
        halves.high = Val(cx.cast(cx.binary(BinaryOp::Shr, bits, cx.literal(32))));
        halves.low = Val(cx.cast(bits));
    }
    halves
}

/// The inverse of [`halves`].
pub(crate) fn from_halves<P: Primitive>(cx: &Recorder, halves: LiftedHalves) -> Operand<P> {
    let (high, is_float) = (halves.high.0, P::TYPE.is_float());
    if size_of::<P>() < 8 {
        return if is_float { cx.bitcast(high) } else { cx.cast(high) };
    }
    let high = cx.binary::<u64>(BinaryOp::Shl, cx.cast(high), cx.literal(32));
    let bits = cx.binary(BinaryOp::Or, high, cx.cast(halves.low.0));
    if is_float { cx.bitcast(bits) } else { cx.cast(bits) }
}

/// [`key`] of a value. For a 32-bit one, only the high half counts.
pub(crate) fn key_of<P: Primitive>(cx: &Recorder, value: Operand<P>, is_min: bool) -> LiftedHalves {
    let Format { fraction_bits, top_exponent, .. } = Format::of(P::TYPE);
    let infinity = if P::TYPE.is_float() { top_exponent << (fraction_bits % 32) } else { 0 };
    let [is_signed, is_min] = [P::TYPE.is_signed_integer(), is_min].map(|flag| lit(cx, flag));
    key::__soa_lifted(cx, halves(cx, value), lit(cx, infinity), is_signed, is_min)
}

impl Recorder {
    #[inline(never)]
    pub(super) fn record_accumulate<P: Primitive>(
        &self,
        (LeafId { parameter, leaf }, index): (LeafId, Operand<u32>),
        value: Operand<P>,
    ) {
        let (cx, index, (role, schema)) = (self, Val(index), self.roles[parameter]);
        let Role::Combine(combination) = role else {
            let first = first_word::__soa_lifted(cx, index, lit(cx, leaf as u32));
            let sum = Words { cx, table: parameter, first, stride: lit(cx, 1) };
            return when(cx, lit(cx, self.pass.writes()), || sum.add_float(value));
        };
        let all = helper_words(combination, schema);
        let is_extreme = matches!(combination, Combination::Min | Combination::Max);
        if self.pass == Pass::Count && !(is_extreme && all[leaf] == 2) {
            return;
        }
        if all[leaf] == 0 {
            let op = atomic_op(combination);
            let operands = [index.0.expr(), halves(cx, value).high.0.expr()];
            return self.statement(Stmt::Atomic(op, None, LeafId { parameter, leaf }, operands));
        }
        let helper = self.helpers[parameter].expect("a leaf with words has a helper").parameter;
        let (words, [low, high]) =
            (Words::of_leaf(cx, (helper, &all), index, leaf), [0, 1].map(|nth| lit(cx, nth)));
        match combination {
            Combination::Add if P::TYPE.is_float() => words.add_float(value),
            Combination::Add => {
                let bits = halves(cx, value);
                words.add((low, 2), &[bits.low, bits.high], lit(cx, false));
            }
            Combination::Or => {
                let bits = halves(cx, value);
                words.change(AtomicOp::Or, low, bits.low);
                words.change(AtomicOp::Or, high, bits.high);
            }
            Combination::Min | Combination::Max => {
                let key = key_of(cx, value, combination == Combination::Min);
                if all[leaf] == 1 || self.pass == Pass::Count {
                    words.change(AtomicOp::Max, lit(cx, all[leaf] - 1), key.high);
                } else {
                    let leads = Val(cx.compare(CompareOp::Eq, key.high.0, words.load(1).0));
                    when(cx, leads, || _ = words.change(AtomicOp::Max, low, key.low));
                }
            }
        }
    }
}
