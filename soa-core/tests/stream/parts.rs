//! A batch that the stream splits gives what the whole batch gives, or is refused.

use soa_core::prelude::*;
use soa_core::stream::Stream;
use soa_core::{Error, op};

use crate::support::{Digit, assert_fails, cpu, devices, digits, gather};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Cell {
    energy: f32,
    row: u32,
}

#[kernel]
fn number(cell: &mut Cell, row: RowIndex, largest: &mut Max<f32>, kept: &mut Append<Cell>) {
    cell.row = row.get();
    largest.offer(cell.energy, row.get());
    if row.get() % 7 == 3 {
        kept.push(*cell);
    }
}

#[kernel]
fn add_up(cell: &Cell, factor: f32, single: &mut Sum<f32>, double: &mut Sum<f64>) {
    single.add(cell.energy * factor);
    double.add(cell.energy as f64 * 0.3);
}

#[kernel]
fn scale(cell: &mut Cell, factor: f32) {
    cell.energy *= factor;
}

#[kernel]
fn spread(cell: &Cell, map: &mut Scatter<Cell>) {
    map.set(cell.row, *cell);
}

#[kernel]
fn collect(cell: &Cell, energies: &mut Scatter<f32, op::Add>) {
    energies.add(0, cell.energy);
}

#[kernel]
fn normalise(cell: &mut Cell, largest: &Max<f32>) {
    if let Some((energy, _)) = largest.get() {
        cell.energy /= energy;
    }
}

#[kernel]
fn add_own(cell: &mut Cell, own: &[Cell]) {
    cell.energy += own[1].energy;
}

/// Their energies span many powers of two, so that each order of adding them rounds in its own way.
fn cells(rows: u32) -> Table<Cell> {
    let energy =
        |row: u32| (row.wrapping_mul(2_654_435_761) as i32) as f32 / (1 << (row % 19)) as f32;
    (0..rows).map(|row| Cell { energy: energy(row), row: 0 }).collect()
}

#[test]
fn the_row_index_counts_through_the_parts_of_each_batch() {
    for device in devices() {
        let mut largest = device.upload_total(&Max::default()).unwrap();
        let mut kept = DeviceList::<Cell>::with_capacity(&device, 1000).unwrap();
        let (mut whole_largest, mut whole_kept) = (Max::default(), Table::<Cell>::new());
        let mut parts = 0;
        let outcome = Stream::new(&device, 8000).run(
            [1500, 20, 777].map(|rows| Ok(cells(rows))),
            |part| {
                parts += 1;
                number::launch(&device, part, &mut largest, &mut kept)
            },
            |found| {
                let found = found?;
                let mut whole = cells(found.len() as u32);
                number::run(&mut whole, &mut whole_largest, &mut whole_kept)?;
                assert!(found.to_vec().iter().zip(0..).all(|(cell, row)| cell.row == row));
                Ok(())
            },
        );
        outcome.unwrap();
        assert!(parts > 8, "{parts} parts");
        assert_eq!(largest.download().unwrap(), whole_largest, "{device:?}");
        assert_eq!(kept.download().unwrap(), whole_kept, "{device:?}");
    }
}

#[test]
fn float_sums_have_the_bits_of_the_whole_batches() {
    let sizes = [5000, 3, 1025, 2048];
    let (mut single, mut double) = (Sum::default(), Sum::default());
    for (rows, factor) in sizes.into_iter().flat_map(|rows| [(rows, 1.0), (rows, 0.3)]) {
        add_up::run(&cells(rows), factor, &mut single, &mut double).unwrap();
    }
    for device in devices().into_iter().filter(soa_testing::hardware::has_f64) {
        let is_cpu = device.info().backend == soa_core::Backend::Cpu;
        for memory in if is_cpu { &[2000, 7000, 30_000, 90_000][..] } else { &[30_000] } {
            let mut found_single = device.upload_total(&Sum::default()).unwrap();
            let mut found_double = device.upload_total(&Sum::default()).unwrap();
            let outcome = Stream::new(&device, *memory).run(
                sizes.map(|rows| Ok(cells(rows))),
                |part| {
                    add_up::launch(&device, part, 1.0, &mut found_single, &mut found_double)?;
                    let copy = part.to_layout::<Aos>()?;
                    add_up::launch(&device, &copy, 0.3, &mut found_single, &mut found_double)
                },
                |batch| Ok(batch.map(drop)?),
            );
            outcome.unwrap();
            let found = (found_single.download().unwrap(), found_double.download().unwrap());
            assert_eq!(found, (single, double), "{memory} bytes of {device:?}");
        }
    }
}

#[test]
fn a_closure_that_goes_on_after_a_full_list_loses_nothing_of_a_sum() {
    #[kernel]
    fn keep(cell: &Cell, kept: &mut Append<Cell>, rows: &mut Sum<f32>) {
        kept.push(*cell);
        rows.add(1.0);
    }
    let device = cpu();
    let mut rows = device.upload_total(&Sum::default()).unwrap();
    let outcome = Stream::new(&device, 8000).run(
        [Ok(cells(3000))],
        |part| {
            let mut kept = DeviceList::<Cell>::with_capacity(&device, 1)?;
            keep::launch(&device, part, &mut kept, &mut rows)?;
            assert_fails(device.sync(), &["`kept` is full"]);
            Ok(())
        },
        |batch| Ok(batch.map(drop)?),
    );
    outcome.unwrap();
    assert_eq!(rows.download().unwrap().value(), 3000.0);
}

#[test]
fn a_total_that_each_part_makes_and_reads_has_that_part() {
    let (device, mut found) = (cpu(), 0.0);
    let ones = Table::<Cell>::from_iter(vec![Cell { energy: 1.0, row: 0 }; 3000]);
    let outcome = Stream::new(&device, 8000).run(
        [Ok(ones)],
        |part| {
            let mut sum = device.upload_total(&Sum::default())?;
            add_up::launch(
                &device,
                part,
                1.0,
                &mut sum,
                &mut device.upload_total(&Sum::default())?,
            )?;
            found += sum.download()?.value();
            Ok(())
        },
        |batch| Ok(batch.map(drop)?),
    );
    outcome.unwrap();
    assert_eq!(found, 3000.0);
}

#[test]
fn what_needs_the_whole_batch_is_refused_on_a_part_and_runs_on_the_whole() {
    type Compute<'a> = &'a (dyn Fn(&mut DeviceTable<Cell>) -> Result<(), Error> + Sync);
    let device = cpu();
    let number = |cells: &mut DeviceTable<Cell>, kept: &mut DeviceList<Cell>| {
        number::launch(&device, cells, &mut device.upload_total(&Max::default())?, kept)
    };
    let list = || DeviceList::<Cell>::with_capacity(&device, 1000);
    let kept = |cells: &mut DeviceTable<Cell>| {
        let mut kept = list()?;
        number(cells, &mut kept)?;
        kept.into_table()
    };
    let sum = |cells: &DeviceTable<Cell>| {
        let mut sum = device.upload_total(&Sum::default())?;
        add_up::launch(&device, cells, 1.0, &mut sum, &mut device.upload_total(&Sum::default())?)?;
        sum.download()
    };
    let add = |cells: &DeviceTable<Cell>, factor: f32| {
        let (single, double) = (Sum::default(), Sum::default());
        let (mut single, mut double) =
            (device.upload_total(&single)?, device.upload_total(&double)?);
        add_up::launch(&device, cells, factor, &mut single, &mut double)
    };
    let cases: [(Compute<'_>, &str); 18] = [
        (
            &|part| collect::launch(&device, part, &mut device.upload(&Table::<f32>::from([0.0]))?),
            "`energies` has sums of floats",
        ),
        (
            &|part| {
                let mut largest = device.upload_total(&Max::default())?;
                number::launch(&device, part, &mut largest, &mut list()?)?;
                normalise::launch(&device, part, &largest)
            },
            "`largest` is read before all rows",
        ),
        (&|part| add(part, sum(part)?.value()), "just been downloaded"),
        (&|part| add(part, part.download()?.read(0).energy), "just been downloaded"),
        (
            &|part| {
                let mut kept = list()?;
                number(part, &mut kept)?;
                add(part, kept.count()? as f32)
            },
            "just been downloaded",
        ),
        (&|_| scale::launch(&device, &mut device.upload(&cells(5))?, 2.0), "once for each part"),
        (
            &|part| {
                let mut kept = list()?.unordered();
                number(part, &mut kept)?;
                number(&mut device.upload(&cells(5))?, &mut kept)
            },
            "once for each part",
        ),
        (&|part| number(&mut kept(part)?, &mut list()?), "takes the index of its row"),
        (&|part| sum(&kept(part)?).map(drop), "`single` is a sum of floats"),
        (&|part| sum(part).and_then(|sum| scale::launch(&device, part, sum.value())), "a total"),
        (&|part| spread::launch(&device, &part.to_layout::<Aos>()?, part), "written by index"),
        (
            &|part| {
                let mut kept = list()?;
                number(part, &mut kept).and_then(|()| number(part, &mut kept))
            },
            "`kept` is written by two launches",
        ),
        (
            &|part| {
                let mut map = device.upload(&cells(1))?;
                spread::launch(&device, part, &mut map)?;
                scale::launch(&device, &mut map, 2.0)
            },
            "have scattered to it",
        ),
        (
            &|part| {
                let lists = Lists::<Cell>::from_iter((0..part.len()).map(|_| cells(2).to_vec()));
                add_own::launch(&device, part, &device.upload_lists(&lists)?)
            },
            "`own` has a list for each row",
        ),
        (&|part| scale::launch(&device, &mut part.view_mut(1..), 2.0), "`cell` is a view"),
        (
            &|part| {
                let mut kept = list()?;
                number(part, &mut kept)?;
                scale::launch(&device, &mut kept, 2.0)
            },
            "`cell` is a list",
        ),
        (&|part| list()?.append(part), "`append`"),
        (
            &|part| {
                let mut sizes = part.new_like::<u32>()?;
                sizes.fill(4)?;
                sizes.exclusive_sum::<u32>("value").map(drop)
            },
            "`exclusive_sum`",
        ),
    ];
    for (compute, words) in cases {
        let run = |stream: Stream<'_>| stream.run([Ok(cells(900))], compute, |b| Ok(b.map(drop)?));
        assert_fails(run(Stream::new(&device, 12_000)), &[words, "`whole_batches()`"]);
        run(Stream::new(&device, 12_000).whole_batches()).unwrap();
    }
}

#[test]
fn a_table_of_a_split_batch_is_not_read_by_index() {
    let (device, channels) = (cpu(), (0..900).map(crate::support::channel));
    let reading = Table::<Digit>::from_iter(
        digits::<Soa>(0, 900).to_vec().into_iter().map(|digit| Digit { count: 1, ..digit }),
    );
    let outcome = Stream::new(&device, 30_000).run(
        [Ok((reading, Table::<_>::from_iter(channels)))],
        |(digits, channels)| gather::launch(&device, digits, channels),
        |batch| Ok(batch.map(drop)?),
    );
    assert_fails(outcome, &["`channels` is read by index", "`whole_batches()`"]);
}

#[test]
fn a_part_may_be_read_after_its_launches_and_the_sink_may_launch_on_any_table() {
    let (device, mut found) = (cpu(), 0);
    let outcome = Stream::new(&device, 8000).overlap(false).run(
        [1500, 700].map(|rows| Ok(cells(rows))),
        |part| {
            let mut kept = DeviceList::<Cell>::with_capacity(&device, 1000)?;
            number::launch(&device, part, &mut device.upload_total(&Max::default())?, &mut kept)?;
            let mut kept = kept.into_table()?;
            scale::launch(&device, &mut kept, 2.0)?;
            found += kept.download()?.len();
            Ok(())
        },
        |batch| scale::launch(&device, &mut device.upload(&batch?)?, 2.0),
    );
    outcome.unwrap();
    assert_eq!(found, 214 + 100);
}
