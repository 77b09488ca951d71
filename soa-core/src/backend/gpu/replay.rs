//! Runs a plan: gives its steps their memory, and starts them.

use super::{Dispatch, Dispatcher, GpuDriver};
use crate::backend::{Allocation, Argument, BoundTable, Started, Storage, Stored};
use crate::compiler::BinCount;
use crate::layout::Mapping;
use crate::plan::{Operand, Plan, Step};
use crate::record::RawValue;
use crate::{AnyLayout, Error, Schema};

impl<G: Dispatcher> GpuDriver<G> {
    /// Starts each launch of `plan`, tells `started` of it, and does not wait. It stops at the first
    /// that fails, so `started` has heard of all that run.
    ///
    /// # Safety
    ///
    /// `arguments` are this driver's, and have the roles, records and lengths that the plan was made
    /// for. Nothing else uses a table that it may write during this call.
    pub(super) unsafe fn replay(
        &self,
        plan: &Plan,
        arguments: &[Argument<'_, BoundTable<'_>>],
        is_timed: bool,
        mut started: impl FnMut(Started),
    ) -> Result<(), Error> {
        // All memory is had before anything runs, so a refusal changes no table.
        let mut lease = (!plan.scratch.is_empty()).then(|| self.lease());
        let mut scratch = Vec::new();
        if let Some(lease) = &mut lease {
            let names = Vec::from_iter(plan.launches.iter().map(|launch| launch.name));
            let content = format!("the scratch tables of `{}`", names.join("`, `"));
            if let Some((_, rows)) = plan.scratch.iter().find(|one| u32::try_from(one.1).is_err()) {
                let reason = format!(
                    "{content} need {rows} rows, and a GPU numbers at most {}; use smaller tables",
                    u32::MAX
                );
                return Err(Error::Unsupported { reason });
            }
            for &(schema, rows) in &plan.scratch {
                let allocation = Allocation { schema, layout: &AnyLayout::Aos, rows };
                scratch.push(lease.take(allocation, &content)?);
            }
        }
        plan.launches.iter().try_for_each(|launch| {
            let dispatches = launch.steps.iter().map(|step| bind(step, arguments, &scratch));
            // SAFETY: the caller's promise for its tables. The plan sizes its own for their steps.
            unsafe { self.gpu.dispatch(launch.name, &Vec::from_iter(dispatches), is_timed) }
                .map(&mut started)
        })
    }
}

fn bind<'a>(
    step: &'a Step,
    arguments: &[Argument<'a, BoundTable<'a>>],
    scratch: &'a [Storage],
) -> Dispatch<'a> {
    let table = |index: usize| arguments[index].table().expect("the plan was made for a table");
    let arguments = step.operands.iter().map(|operand| match operand {
        &Operand::Argument(index) => arguments[index].map(|table| table.rows),
        &Operand::Counter(index) => Argument::Table(table(index).counter.expect("it is a list")),
        &Operand::Offsets(index) => Argument::Table(table(index).offsets.expect("it is jagged")),
        &Operand::Runs(index) => Argument::Table(table(index).cache.expect("it is cached").1),
        &Operand::Bins(index) => {
            let mapping = Mapping::of_structs(Schema::of::<BinCount>());
            Argument::Table(Stored { mapping, ..table(index).rows })
        }
        &Operand::Scratch { index, len } => Argument::Table(scratch[index].rows(len)),
        Operand::Number(number) => Argument::Uniform(RawValue::new(number)),
        Operand::Flag(flag) => Argument::Uniform(RawValue::new(flag)),
    });
    let &Step { compiled, rows, shape, .. } = step;
    Dispatch { compiled, rows: rows as u32, shape, arguments: arguments.collect() }
}
