//! Launches on a batch that a stream runs in parts. Each gives what it would on the whole batch, or
//! is refused.
//!
//! The stream marks the tables of a part, and each launch passes the marks on to what it writes.

mod float_sum;
mod marking;

use std::cell::RefCell;
use std::sync::{Arc, Mutex, Weak};

use self::float_sum::FloatSum;
pub(super) use self::marking::Marking;
use self::marking::{Holds, Progress};
use super::arguments::wrong;
use super::{Device, RawDeviceTable};
use crate::backend::Argument;
use crate::compiler::{Kernel, Parameter};
use crate::kernel::accumulators::Reduction;
use crate::kernel::{Combination, Role};
use crate::lock::lock;
use crate::table::RawTable;
use crate::{AnyLayout, Error};

/// A batch whose parts are being computed. Its marks lapse when it is dropped.
#[derive(Default)]
pub(crate) struct SplitBatch(Arc<Mutex<Progress>>);

thread_local! {
    /// The batch whose parts this thread computes, for a launch that has none of its tables.
    static CURRENT: RefCell<Weak<Mutex<Progress>>> = const { RefCell::new(Weak::new()) };
}

impl SplitBatch {
    /// Starts on the part that is `tables`. Its length is a power of two, or less at the batch's end,
    /// and `first_row` is a multiple of that.
    pub(crate) fn begin_part(&self, first_row: usize, tables: &[RawDeviceTable]) {
        *lock(&self.0) = Progress { part: first_row, has_read: false };
        CURRENT.set(Arc::downgrade(&self.0));
        tables.iter().for_each(|table| table.marking.set(&self.0, Holds::Part));
    }
}

/// The split batch that a launch has to do with. It is an error if the launch cannot take a row cache.
pub(super) fn batch_of(
    kernel: &Kernel,
    arguments: &[Argument<'_, &RawDeviceTable>],
) -> Result<Option<SplitBatch>, Error> {
    let pairs = kernel.parameters.iter().zip(arguments);
    let mut tables = pairs.filter_map(|(parameter, argument)| Some((parameter, argument.table()?)));
    let mut others = tables.clone().filter(|(parameter, _)| parameter.role != Role::Lookup);
    others.try_for_each(|(_, table)| table.refuse_cache())?;
    let marked = tables.find_map(|(_, table)| Some(table.marking.get()?.0));
    // A launch may come from the destructor of another thread-local.
    let current = || CURRENT.try_with(|batch| batch.borrow().upgrade()).ok().flatten();
    Ok(marked.or_else(current).map(SplitBatch))
}

impl Device {
    /// As [`launch`](Self::launch), for tables that may belong to a stream.
    ///
    /// # Safety
    ///
    /// As for that.
    pub(super) unsafe fn launch_streamed(
        &self,
        kernel: &'static Kernel,
        arguments: &[Argument<'_, &RawDeviceTable>],
    ) -> Result<(), Error> {
        let tables = || {
            let pairs = kernel.parameters.iter().zip(arguments).enumerate();
            pairs.filter_map(|(index, (p, argument))| Some((index, p, argument.table()?)))
        };
        let Some(SplitBatch(batch)) = batch_of(kernel, arguments)? else {
            // SAFETY: the caller's promise.
            return unsafe { self.launch(kernel, arguments) };
        };
        let progress = *lock(&batch);
        let holds = |table: &RawDeviceTable| table.marking.get().map(|(_, holds)| holds);
        // Any launch may add to a list that keeps no order.
        let ordered =
            tables().filter(|(_, p, table)| p.role != Role::Append || !table.is_unordered);
        let marks = Vec::from_iter(ordered.map(|(_, parameter, table)| (parameter, holds(table))));
        let rows = || marks.iter().filter(|(p, _)| p.role.is_per_row()).flat_map(|(_, h)| h);
        let is_part = rows().count() > 0 && rows().all(|holds| matches!(holds, Holds::Part));
        let partial = tables().find_map(|(_, parameter, table)| {
            // A list may still hold what earlier parts have appended.
            let is_partial = table.is_view() || (table.is_list() && parameter.role != Role::Append);
            let kind = if table.is_view() { "view" } else { "list" };
            (is_partial && (parameter.role != Role::Lookup || holds(table).is_some()))
                .then(|| format!("`{}` is a {kind} and not a whole table", parameter.name))
        });
        if let Some(obstacle) = partial.or_else(|| obstacle(kernel, &marks, is_part, progress)) {
            let reason = format!(
                "{obstacle}, and the stream has split this batch into parts; call \
                 `whole_batches()` on the stream, or give it smaller batches or more memory"
            );
            return Err(wrong(kernel, reason));
        }

        let mut device = self.clone();
        if kernel.takes_row_index {
            let len = tables().find(|(_, p, _)| p.role.is_per_row()).map_or(0, |(.., t)| t.len());
            if u32::try_from(progress.part + len).is_err() {
                return Err(wrong(kernel, format!("a launch takes at most {} rows", u32::MAX)));
            }
            device.first_row = progress.part as u32;
        }
        // The part's share of each float sum is collected by itself.
        let sums = tables().filter(|(_, parameter, _)| is_float_sum(parameter));
        let sums = sums.map(|(index, _, total)| Ok((index, total, holding(total, 0)?)));
        let sums: Vec<_> = sums.collect::<Result<_, Error>>()?;
        let mut own = arguments.to_vec();
        sums.iter().for_each(|(index, _, share)| own[*index] = Argument::Table(share));
        // SAFETY: the caller's promise, and nothing else has the shares.
        unsafe { device.launch(kernel, &own) }?;

        for (_, total, share) in &sums {
            let mut sum = match holds(total) {
                Some(Holds::FloatSum(sum)) => sum,
                _ => FloatSum::new(total.schema().leaves()[0].ty(), total.peek()?.bits(0, 0)),
            };
            sum.add(progress.part, share.peek()?.bits(0, 0));
            let place =
                RawDeviceTable::upload(self, &RawTable::from_slice(&[0u32], AnyLayout::Aos)?)?;
            self.order_use(total, true)?;
            // SAFETY: a total has a row 0, and the caller's promise for an accumulator.
            unsafe {
                self.driver.place(
                    holding(total, sum.bits())?.stored(),
                    total.stored(),
                    place.stored(),
                )
            }?;
            total.marking.set(&batch, Holds::FloatSum(sum));
        }
        for (_, parameter, table) in tables().filter(|(_, p, _)| !is_float_sum(p)) {
            let holds = match parameter.role {
                Role::RowMut if holds(table).is_some() => continue,
                Role::RowMut if is_part => Holds::Part,
                Role::RowMut | Role::Append => Holds::Appended(progress.part),
                Role::Scatter => Holds::Scattered(progress.part),
                Role::Combine(combination) => Holds::Combined(combination),
                Role::Reduce(_) | Role::Histogram | Role::Weighted(_) => Holds::Total,
                Role::Row | Role::Lookup | Role::Uniform | Role::Read(_) => continue,
                Role::List | Role::ListMut => unreachable!("they are an obstacle"),
            };
            table.marking.set(&batch, holds);
        }
        Ok(())
    }
}

/// A total like `total`, with these bits.
fn holding(total: &RawDeviceTable, bits: u64) -> Result<RawDeviceTable, Error> {
    let mut table = RawTable::with_capacity(total.schema(), AnyLayout::Aos, 1)?;
    table.push_defaults(1)?;
    table.set_bits(0, 0, bits);
    RawDeviceTable::upload(total.device(), &table)
}

fn is_float_sum(parameter: &Parameter) -> bool {
    parameter.role == Role::Reduce(Reduction::Sum) && parameter.schema.leaves()[0].ty().is_float()
}

/// Why the launch would give another result than on the whole batch. If it `is_part`, its rows are
/// those of the part.
fn obstacle(
    kernel: &Kernel,
    marks: &[(&Parameter, Option<Holds>)],
    is_part: bool,
    Progress { part, has_read }: Progress,
) -> Option<String> {
    let has = |role| kernel.parameters.iter().any(|parameter| parameter.role == role);
    if let Some(lists) = kernel.parameters.iter().find(|p| p.role.is_list_items()) {
        return Some(format!("`{}` has a list for each row, which is in no part", lists.name));
    }
    if !marks.iter().any(|(parameter, holds)| parameter.role.is_per_row() && holds.is_some()) {
        return Some("its rows are not from the batch, so it would run once for each part".into());
    }
    if kernel.takes_row_index && !is_part {
        return Some(
            "it takes the index of its row in a table that was made from the batch".into(),
        );
    }
    let reads_total = kernel.parameters.iter().any(|p| matches!(p.role, Role::Read(_)));
    if has_read && (has(Role::Uniform) || has(Role::Lookup) || reads_total) {
        return Some(
            "its arguments may come from a total, a count or rows that have just been downloaded"
                .into(),
        );
    }
    marks.iter().find_map(|(parameter, holds)| {
        let obstacle = match (parameter.role, holds) {
            _ if is_float_sum(parameter) && !is_part => {
                "is a sum of floats over a table that was made from the batch"
            }
            (Role::Lookup, Some(_)) => "is read by index, though its rows come from the batch",
            (Role::Read(_), Some(_)) => "is read before all rows of the batch have added to it",
            (Role::Combine(Combination::Add), _)
                if parameter.schema.leaves().iter().any(|leaf| leaf.ty().is_float()) =>
            {
                "has sums of floats, which each launch rounds"
            }
            (Role::Combine(own), Some(Holds::Combined(other))) if own == *other => return None,
            (Role::Combine(_) | Role::Scatter | Role::Append, Some(Holds::Combined(_)))
            | (Role::Combine(_), Some(Holds::Scattered(_))) => {
                "is written by two launches, whose order matters"
            }
            (Role::Scatter | Role::Combine(_), Some(Holds::Part | Holds::Appended(_))) => {
                "is written by index, though its rows come from the batch"
            }
            (Role::Row | Role::RowMut, Some(Holds::Scattered(_) | Holds::Combined(_))) => {
                "is used after rows of the batch have scattered to it"
            }
            (Role::Scatter | Role::Append, Some(Holds::Scattered(by) | Holds::Appended(by)))
                if *by == part =>
            {
                "is written by two launches, whose order matters"
            }
            _ => return None,
        };
        Some(format!("`{}` {obstacle}", parameter.name))
    })
}
