//! The step that merges the [helper words](crate::compiler::recorder::indexed) of a table that was
//! accumulated to by index into that table.

#![allow(dead_code, reason = "only the lifted functions are called")]

use crate::compiler::ir::Style;
use crate::compiler::recorder::indexed::{
    Halves, Words, bits_of_key, from_halves, halves, helper_words, key_of,
};
use crate::compiler::recorder::{Pass, Recorder};
use crate::compiler::{CompiledKernel, Parameter};
use crate::kernel::accumulators::exact::{Format, leading};
use crate::kernel::domain::{ArgumentAccess, Arithmetic, Domain};
use crate::kernel::lifted::{Val, blank, lit};
use crate::kernel::{Binding, Combination, Lookup, Role};
use crate::per_type::PerType;
use crate::record::{At, Schema};
use crate::scalar::{BinaryOp, CompareOp, Primitive, with_primitive};
use crate::{Rows, kernel_fn};

/// Whether the kernel must run twice for this parameter, to find the extremes of 64-bit leaves.
pub(super) fn needs_count_pass(parameter: &Parameter) -> bool {
    matches!(parameter.role, Role::Combine(Combination::Min | Combination::Max))
        && parameter.schema.leaves().iter().any(|leaf| leaf.ty().size() == 8)
}

/// The helper words of each row, and `(table: &mut T, words: Rows<u32>)`, unless there are none.
pub(super) fn merge_words(
    combination: Combination,
    schema: &'static Schema,
) -> Option<(usize, &'static CompiledKernel)> {
    static COMPILED: [PerType<CompiledKernel>; 4] = [const { PerType::new() }; 4];
    let all = helper_words(combination, schema);
    let words = Some(all.iter().sum::<u32>() as usize).filter(|&words| words > 0)?;
    let record = |cx: &Recorder| {
        for (leaf, described) in schema.leaves().iter().enumerate().filter(|&(at, _)| all[at] > 0) {
            let words = Words::of_leaf(cx, (1, &all), Val(cx.row()), leaf);
            with_primitive!(described.ty().primitive(), P => merge_leaf::<P>(combination, words, leaf);
                I32 i32, U64 u64, I64 i64, F32 f32, F64 f64; _ => unreachable!("no other has words"));
        }
    };
    let compiled = COMPILED[combination as usize].get(schema.id(), || {
        let parameters = vec![
            Parameter::new("table", Role::RowMut, schema),
            Parameter::new("words", Role::Lookup, Schema::of::<u32>()),
        ];
        let compiled = CompiledKernel::record_unbound(
            "merge_words",
            parameters,
            Style::Exact,
            Pass::Write,
            record,
        );
        // Its indices are in range by construction.
        CompiledKernel { reports_faults: false, ..compiled }
    });
    Some((words, compiled))
}

#[kernel_fn]
fn sum_f32(words: Rows<u32>, first: u32, stride: u32) -> f32 {
    leading(words, first, stride, Format::F32.limbs).nearest_f32()
}

#[kernel_fn]
fn sum_f64(words: Rows<u32>, first: u32, stride: u32) -> f64 {
    leading(words, first, stride, Format::F64.limbs).nearest_f64()
}

#[kernel_fn]
fn is_greater(a: Halves, b: Halves) -> bool {
    a.high > b.high || a.high == b.high && a.low > b.low
}

fn merge_leaf<P: Primitive>(combination: Combination, words: Words<'_>, leaf: usize) {
    let (cx, at, is_wide) = (words.cx, At::START.part(leaf, 0), size_of::<P>() == 8);
    let mut value = cx.load_leaf::<P>(0, at);
    let old = cx.read(value);
    let stored = || {
        let mut halves = blank::<_, Halves>(cx);
        halves.high = words.load(u32::from(is_wide));
        halves.low = if is_wide { words.load(0) } else { halves.low };
        halves
    };
    match combination {
        Combination::Add if P::TYPE.is_float() => {
            let (table, Words { first, stride, .. }) = (Lookup::<u32>::bind(cx, 1, ""), words);
            let sum = match is_wide {
                true => cx.cast::<f64, P>(sum_f64::__soa_lifted(cx, table, first, stride).0),
                false => cx.cast::<f32, P>(sum_f32::__soa_lifted(cx, table, first, stride).0),
            };
            // Tests of bits, since some GPUs take a subnormal float for 0.
            let is_zero = |value| {
                let bits = halves::<P>(cx, value);
                let any = cx.binary(BinaryOp::Or, bits.high.0, bits.low.0);
                cx.compare(CompareOp::Eq, any, cx.literal(0))
            };
            let new = cx.select(is_zero(old), sum, cx.binary(BinaryOp::Add, old, sum));
            cx.assign(&mut value, cx.select(is_zero(sum), old, new));
        }
        Combination::Add | Combination::Or => {
            cx.assign(&mut value, cx.binary(combination.binary(), old, from_halves(cx, stored())));
        }
        Combination::Min | Combination::Max => {
            let (best, is_min) = (stored(), combination == Combination::Min);
            let wins = is_greater::__soa_lifted(cx, best, key_of(cx, old, is_min));
            let [is_float, is_signed, is_min] =
                [P::TYPE.is_float(), P::TYPE.is_signed_integer(), is_min].map(|flag| lit(cx, flag));
            let bits = bits_of_key::__soa_lifted(cx, best, is_float, is_signed, is_min);
            cx.assign_if(wins.0, &mut value, from_halves(cx, bits));
        }
    }
    cx.store_leaf(0, at, value);
}
