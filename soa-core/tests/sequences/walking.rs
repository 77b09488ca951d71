//! However the CPU chooses to walk a table, the rows get the plain function's results.

use rand::RngExt;
use soa_core::prelude::*;
use soa_core::{AnyLayout, Backend, Error, Fault};

use crate::support::{rng, table};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Task {
    first: u32,
    count: u16,
    tag: u8,
    #[soa(group = "results")]
    state: [f32; 3],
    #[soa(group = "results")]
    total: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Item {
    #[soa(group = "flags")]
    is_used: bool,
    weight: f32,
    offset: f64,
}

/// Long enough for its rows to be sorted by `count`.
#[kernel]
fn relax(task: &mut Task, items: Rows<Item>) {
    task.total = 0.0;
    for index in task.first..task.first + task.count as u32 {
        let item = items.get(index);
        if item.is_used {
            for i in 0..3 {
                task.state[i] = (task.state[i] + item.weight).sqrt() / (1.0 + task.state[i]).sqrt();
            }
            task.total += item.offset + task.tag as f64;
        }
    }
}

fn problem(rows: usize) -> (Vec<Task>, Vec<Item>) {
    let mut rng = rng();
    let task = |row: usize| Task {
        first: rng.random_range(0..200),
        count: if rng.random_bool(0.2) { rng.random_range(20..60) } else { rng.random_range(0..3) },
        tag: row as u8,
        state: std::array::from_fn(|_| rng.random()),
        total: -1.0,
    };
    let item =
        |i: u16| Item { is_used: i % 5 != 1, weight: f32::from(i), offset: f64::from(i) / 7.0 };
    ((0..rows).map(task).collect(), (0..260).map(item).collect())
}

fn cpus_and_layouts() -> Vec<(Device, AnyLayout)> {
    let cpus = soa_testing::all_devices().into_iter().filter(|d| d.info().backend == Backend::Cpu);
    let layouts = ["aos", "soa", "aosoa1", "aosoa3", "aosoa4", "aosoa16", "grouped"];
    cpus.flat_map(|cpu| layouts.map(|layout| (cpu.clone(), layout.parse().unwrap()))).collect()
}

fn launch(
    cpu: &Device,
    layout: &AnyLayout,
    tasks: &[Task],
    items: &[Item],
) -> Result<Vec<Task>, Error> {
    let mut tasks = cpu.upload(&table(tasks, layout))?;
    relax::launch(cpu, &mut tasks, &cpu.upload(&table(items, layout))?)?;
    Ok(tasks.download()?.to_vec())
}

#[test]
fn rows_with_loops_of_uneven_length_get_their_own_results() {
    // The stages of one size meet tables of another.
    for rows in [1003, 300] {
        let (tasks, items) = problem(rows);
        let mut expected = tasks.clone();
        expected.iter_mut().for_each(|task| relax(task, Rows::from(&items)));
        for (cpu, layout) in cpus_and_layouts() {
            assert!(
                launch(&cpu, &layout, &tasks, &items).unwrap() == expected,
                "{cpu:?}, {layout}"
            );
        }
    }
}

#[test]
fn the_lowest_row_to_fault_is_reported_though_a_shorter_one_runs_first() {
    let (mut tasks, items) = problem(1003);
    (tasks[300].first, tasks[300].count) = (250, 59);
    (tasks[400].first, tasks[400].count) = (260, 1);
    for (cpu, layout) in cpus_and_layouts() {
        let error = launch(&cpu, &layout, &tasks, &items).unwrap_err();
        let is_right =
            matches!(error, Error::Fault { row: 300, fault: Fault::IndexOutOfRange, .. });
        assert!(is_right, "{cpu:?}, {layout}: {error}");
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Single {
    value: f32,
}

#[kernel]
fn tally(task: &Task, row: RowIndex, sum: &mut Sum<f32>, list: &mut Append<Single>) {
    sum.add(task.state[0] * row.get() as f32);
    if task.count > 1 {
        list.push(Single { value: task.state[1] });
    }
}

#[test]
fn targets_keep_their_bits_while_one_lane_and_simd_take_turns_on_aos() {
    let (tasks, _) = problem(2 * 1024 + 700);
    let run = |layout| {
        let (mut sum, mut list) = (Sum::default(), Table::<Single, Aos>::new());
        tally::run(&table(&tasks, &layout), &mut sum, &mut list).unwrap();
        (sum.value().to_bits(), list.to_vec())
    };
    let listed = tasks.iter().filter(|task| task.count > 1).map(|t| Single { value: t.state[1] });
    let expected = (run(AnyLayout::Soa).0, listed.collect::<Vec<_>>());
    (0..12).for_each(|launch| assert!(run(AnyLayout::Aos) == expected, "launch {launch}"));
}

#[kernel]
fn double(single: &mut Single) {
    single.value *= 2.0;
}

#[test]
fn structs_of_one_leaf_are_changed_only_within_their_view() {
    let rows: Vec<_> = (0..100).map(|i| Single { value: i as f32 + 1.0 }).collect();
    let (mut found, mut expected) = (rows.clone(), rows);
    double::run(&mut ViewMut::from(&mut found[..]).view_mut(3..94)).unwrap();
    expected[3..94].iter_mut().for_each(double);
    assert_eq!(found, expected);
}

/// After each guard there are only branches, so the rest is skipped where no row is left.
#[kernel]
fn guarded(task: &mut Task) {
    for step in 0..task.count {
        if step > 30 {
            continue;
        }
        if task.tag > 100 {
            task.total += (step as f64).sqrt();
        }
    }
    if task.count < 50 {
        return;
    }
    for i in 0..3 {
        let limit = 0.5;
        if task.state[i] > limit {
            task.state[i] = (task.state[i] / limit).sqrt();
        }
    }
}

#[test]
fn a_guard_before_branches_skips_only_its_own_rows() {
    let (tasks, _) = problem(501);
    let mut expected = tasks.clone();
    expected.iter_mut().for_each(guarded);
    for (cpu, layout) in cpus_and_layouts() {
        let mut found = cpu.upload(&table(&tasks, &layout)).unwrap();
        guarded::launch(&cpu, &mut found).unwrap();
        assert!(found.download().unwrap() == expected, "{cpu:?}, {layout}");
    }
}
