//! Plans of several kernels, and the reuse of plans.

use std::sync::Arc;

use super::{Dispatcher, GpuDriver};
use crate::backend::Argument;
use crate::compiler::ir::Style;
use crate::device::launch::{device_table, device_total};
use crate::plan::{Call, Given, Operand, Plan, RecentPlans};
use crate::prelude::*;
use crate::{KernelHandle, LaunchShape, Schema};

#[derive(Clone, Copy, Record)]
struct Number(u32);

#[kernel]
fn square(number: &Number, square: &mut Number) {
    square.0 = number.0 * number.0;
}

#[kernel]
fn add_up(number: &Number, sum: &mut Sum<u32>) {
    sum.add(number.0);
}

const ROWS: usize = 100;

fn call<D>(handle: KernelHandle<D>, rows: usize, operands: [Operand; 2]) -> Call {
    let given = operands.map(|operand| Given::plain(operand, rows)).into();
    let (style, shape) = (Style::Exact, LaunchShape::default());
    Call { kernel: handle.kernel, style, shape, rows, first_row: 0, given }
}

/// Sums squares through a scratch table, with one plan for several inputs.
pub(in crate::backend) fn replay_a_plan_of_two_kernels<G: Dispatcher>(device: &Device) {
    let driver = GpuDriver::<G>::of(&*device.driver).unwrap();
    let mut plan = Plan::default();
    let squares = plan.table(Schema::of::<Number>(), ROWS);
    plan.launch(&call(square::kernel(), ROWS, [Operand::Argument(0), squares]));
    plan.launch(&call(add_up::kernel(), ROWS, [squares, Operand::Argument(1)]));

    let mut memory = Vec::new();
    for first in [0, 7, 1000] {
        let values = first..first + ROWS as u32;
        let numbers =
            device.upload(&Table::<_, Soa>::from_iter(values.clone().map(Number))).unwrap();
        let sum = device.upload_total(&Sum::<u32>::default()).unwrap();
        let arguments = [device_table(&numbers), device_total(&sum)];
        let arguments = arguments.map(|argument| Argument::map(argument, |table| table.bound()));
        let mut started = 0;
        // SAFETY: these are the tables that the plan was made for, and nothing else has them.
        unsafe { driver.replay(&plan, &arguments, false, |_| started += 1) }.unwrap();
        let expected = values.map(|n| n * n).sum();
        assert_eq!((started, sum.download().unwrap().value()), (2, expected));
        memory.push(device.memory_in_use());
    }
    assert_eq!(memory, [memory[0]; 3], "a replay uses the scratch memory of the last");
}

#[test]
fn a_launch_that_is_repeated_gets_the_same_plan_and_any_other_its_own() {
    let recent = RecentPlans::default();
    let plan = |rows| recent.of(call(add_up::kernel(), rows, [0, 1].map(Operand::Argument)));
    let (small, large) = (plan(10), plan(1_000_000));
    assert!(Arc::ptr_eq(&small, &plan(10)) && Arc::ptr_eq(&large, &plan(1_000_000)));
    // The kernel, and a merge if it has more than one tile.
    assert_eq!([&small, &large].map(|plan| plan.launches[0].steps.len()), [1, 2]);
    (100..200).for_each(|rows| drop(plan(rows)));
    assert_eq!(Arc::strong_count(&small), 1, "old plans are let go");
}
