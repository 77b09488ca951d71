//! Tables that a `Context` converts between steps, and the times of a pipeline's calls.

use soa_core::prelude::*;
use soa_core::raw::Layouts;
use soa_core::workload::{Context, Workload};
use soa_core::{AnyLayout, Error, Fault};

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Cell {
    id: u32,
    charge: u32,
}

#[kernel]
fn collect(cell: &Cell, seen: &mut Append<Cell>) {
    seen.push(*cell);
}

#[kernel]
fn amplify(cell: &mut Cell) {
    cell.charge *= 10;
}

fn cells(charges: &[u32]) -> Table<Cell> {
    (0..).zip(charges).map(|(id, &charge)| Cell { id, charge }).collect()
}

fn converting(device: &Device) -> Context {
    Context::new(device, AnyLayout::Aos).with_conversion("cells", "read", AnyLayout::Soa)
}

/// The charges that a kernel in `step` sees, and how often it has converted them.
fn read<N: soa_core::Length>(
    step: &'static str,
    cells: &DeviceTable<Cell, AnyLayout, N>,
) -> (Vec<u32>, usize) {
    let device = cells.device();
    let mut seen = DeviceList::<Cell>::with_capacity(device, 20).unwrap();
    let launch = |_: &Device| device.step(step, || collect::launch(device, cells, &mut seen));
    let (_, calls) = device.time_steps(launch).unwrap();
    let copies = calls.iter().filter(|call| call.kernel == "copy").count();
    (seen.download().unwrap().columns().charge.to_vec(), copies)
}

#[test]
fn a_table_is_converted_once_and_again_after_each_kind_of_write() -> Result<(), Error> {
    for device in soa_testing::best_devices() {
        let mut table = converting(&device).named("cells", device.upload(&cells(&[3, 1]))?)?;
        assert_eq!(read("earlier", &table), (vec![3, 1], 0));
        assert_eq!(read("read", &table), (vec![3, 1], 1));
        assert_eq!(read("read", &table), (vec![3, 1], 0));

        amplify::launch(&device, &mut table)?;
        assert_eq!(read("later", &table), (vec![30, 10], 0));
        assert_eq!(read("read", &table), (vec![30, 10], 1));
        table.sort_by_fields(&["charge"])?;
        assert_eq!(read("read", &table), (vec![10, 30], 1));
        amplify::launch(&device, &mut table.view_mut(1..))?;
        assert_eq!(read("read", &table), (vec![10, 300], 1));
        table.copy_from(&cells(&[5, 6]))?;
        assert_eq!(read("read", &table), (vec![5, 6], 1));
        table.resize(3, Cell { id: 2, charge: 7 })?;
        assert_eq!(read("read", &table), (vec![5, 6, 7], 1));
    }
    Ok(())
}

#[test]
fn a_converted_list_keeps_its_length_and_its_overflow() -> Result<(), Error> {
    for device in soa_testing::best_devices() {
        let (cx, source) = (converting(&device), device.upload(&cells(&[3, 1]))?);
        let mut list = cx.list("cells", 5)?;
        for expected in [&[3, 1][..], &[3, 1, 3, 1]] {
            collect::launch(&device, &source, &mut list)?;
            assert_eq!(read("read", &list), (expected.to_vec(), 1));
        }
        list.clear()?;
        assert!(read("read", &list).0.is_empty());

        let outcome = device.pipeline().run(|_| {
            let (mut short, mut seen) = (cx.list("cells", 1)?, cx.list::<Cell>("seen", 9)?);
            collect::launch(&device, &source, &mut short)?;
            device.step("read", || collect::launch(&device, &short, &mut seen))?;
            seen.start_download()
        });
        let error = outcome?.wait().unwrap_err();
        assert!(matches!(error, Error::Fault { fault: Fault::ListFull, .. }), "{error}");
        assert!(cx.make_room(&error));
    }
    Ok(())
}

#[test]
#[cfg(feature = "cuda")]
fn a_table_that_the_users_own_code_may_write_to_is_never_converted() -> Result<(), Error> {
    let Some(device) = soa_testing::device(soa_core::Backend::Cuda) else { return Ok(()) };
    let mut table = device.upload(&cells(&[3, 1]).to_layout_with(AnyLayout::Aos))?;
    table.cuda_segments_mut()?;
    assert_eq!(read("read", &converting(&device).named("cells", table)?), (vec![3, 1], 0));
    Ok(())
}

#[test]
fn advice_leaves_out_groups_that_would_pass_on_to_a_table_of_another_record() {
    #[kernel]
    fn charge_of(cell: &Cell, charge: &mut u32) {
        *charge = cell.charge;
    }
    let function = |cx: &Context, cells: &DeviceTable<Cell, AnyLayout>| {
        let mut charges = cells.new_like::<u32>()?;
        charge_of::launch(cx.device(), cells, &mut charges).map(|()| charges)
    };
    type Data = (Vec<Cell>, Vec<u32>);
    let generate = |rows, _: &mut _| (cells(&vec![7; rows]).to_vec(), Vec::new());
    let check = |(cells, _): &Data, (_, charges): &Data| {
        let wrong = || soa_core::workload::Mismatch::new(0, "charges", "others", "7");
        (*charges == vec![7; cells.len()]).then_some(()).ok_or_else(wrong)
    };
    let workload = Workload::pipeline("charges", function, &["cells", "charges"], generate, check);
    let advise = "advise --device cpu --rows 50 --time 0".split(' ');
    let (status, text) = crate::support::program_of(&[workload], advise);
    assert!(status == std::process::ExitCode::SUCCESS && text.contains("advised: "), "{text}");
}

/// It sorts without a name, and so in the layout of its input.
pub fn workload() -> Workload {
    let function = |cx: &Context, cells: &DeviceTable<Cell, AnyLayout>| {
        let (device, mut seen) = (cx.device(), cx.list("seen", 1)?);
        device.step("read", || collect::launch(device, cells, &mut seen))?;
        let mut sorted = cx.named("sorted", cells.sorted_by_fields(&["charge"])?)?;
        device.step("amplify", || amplify::launch(device, &mut sorted))?;
        Ok(seen)
    };
    type Data = (Vec<Cell>, Vec<Cell>);
    let generate = |rows, _: &mut _| (cells(&vec![7; rows]).to_vec(), Vec::new());
    let check = |(cells, _): &Data, (_, copies): &Data| {
        let wrong = || soa_core::workload::Mismatch::new(0, "copies", "others", "the cells");
        (cells == copies).then_some(()).ok_or_else(wrong)
    };
    Workload::pipeline("copy_cells", function, &["cells", "copies"], generate, check)
}

#[test]
fn each_call_is_timed_with_the_tables_that_it_depends_on() -> Result<(), Error> {
    let workload = workload();
    let input = workload.generate(50, 1)?;
    let layouts = (Layouts::new(AnyLayout::Aos).with_layout("sorted", AnyLayout::Soa))
        .with_conversion("cells", "read", AnyLayout::Soa);
    for device in soa_testing::best_devices() {
        let mut profile = input.profile(&device, &layouts)?;
        for _ in 0..2 {
            let calls = profile.time_calls()?;
            let lines = calls.iter().map(|call| format!("{} {}", call.name, call.tables.join(" ")));
            assert_eq!(
                Vec::from_iter(lines),
                [
                    "collect cells copies seen",
                    "sorted_by_fields cells",
                    "copy cells sorted",
                    "amplify sorted"
                ]
            );
            profile.download()?.check()?;
        }
    }
    Ok(())
}

#[test]
fn an_input_is_converted_in_every_run() -> Result<(), Error> {
    let (workload, device) = (workload(), Device::open("cpu")?);
    let input = workload.generate(50, 1)?;
    let layouts = Layouts::new(AnyLayout::Aos).with_conversion("cells", "read", AnyLayout::Soa);
    let mut staged = input.stage_in(&device, &layouts)?;
    staged.launch()?;
    for _ in 0..2 {
        let (_, calls) = device.time_steps(|_| staged.launch())?;
        assert_eq!((calls[0].step, calls[0].kernel), (Some("read"), "copy"));
    }
    Ok(())
}
