//! Totals as tables: what a program needs to collect them in parts, and to write them to a file.

use crate::kernel::TotalKind;
use crate::kernel::accumulators::TotalRows;
use crate::kernel::accumulators::axis::Variable;
use crate::table::RawTable;
use crate::{AnyLayout, Error, Histogram, Record};

/// One bin of a histogram with an axis.
#[derive(Clone, Copy, Record)]
struct Bin {
    low: f32,
    high: f32,
    value: f64,
    variance: f64,
}

/// Either axis keeps its edges in the same words.
fn with_axis(table: &RawTable) -> Histogram<Variable> {
    Histogram::from_rows(table.to_vec())
}

/// A sum or a histogram like `total`, to which nothing has been added.
///
/// # Errors
///
/// If there is no memory for it.
///
/// # Panics
///
/// If `total` is not of this `kind`.
pub fn emptied(kind: TotalKind, total: &RawTable) -> Result<RawTable, Error> {
    if kind.has_axis() {
        let mut histogram = with_axis(total);
        histogram.clear();
        return RawTable::from_slice(histogram.rows(), AnyLayout::Aos);
    }
    let mut zeros = RawTable::with_capacity(total.schema(), AnyLayout::Aos, total.len())?;
    zeros.push_defaults(total.len()).map(|()| zeros)
}

/// Adds one sum of integers, or one histogram, to another. It wraps around, as in a kernel.
///
/// # Errors
///
/// If their axes differ.
///
/// # Panics
///
/// If they are not of this `kind`.
pub fn add(kind: TotalKind, total: &mut RawTable, part: &RawTable) -> Result<(), Error> {
    if kind.has_axis() {
        let mut histogram = with_axis(total);
        histogram.merge(&with_axis(part))?;
        *total = RawTable::from_slice(histogram.rows(), AnyLayout::Aos)?;
        return Ok(());
    }
    let mask = u64::MAX >> (64 - 8 * total.schema().size());
    for row in 0..total.len().min(part.len()) {
        total.set_bits(row, 0, total.bits(row, 0).wrapping_add(part.bits(row, 0)) & mask);
    }
    Ok(())
}

/// A histogram with an axis as rows of `low`, `high`, `value` and `variance`: one for each bin from
/// the underflow to the overflow, and a last one whose edges are NaN and whose value counts the NaNs.
///
/// # Errors
///
/// If there is no memory for them.
///
/// # Panics
///
/// If `total` is no such histogram.
pub fn bins(total: &RawTable) -> Result<RawTable, Error> {
    let histogram = with_axis(total);
    let edges = [&[f32::NEG_INFINITY], &histogram.edges()[..], &[f32::INFINITY]].concat();
    let sums = histogram.values().into_iter().zip(histogram.variances());
    let bins = edges.array_windows().zip(sums);
    let bins = bins.map(|(&[low, high], (value, variance))| Bin { low, high, value, variance });
    let nans = histogram.nans() as f64;
    let last = Bin { low: f32::NAN, high: f32::NAN, value: nans, variance: nans };
    RawTable::from_slice(&Vec::from_iter(bins.chain([last])), AnyLayout::Aos)
}
