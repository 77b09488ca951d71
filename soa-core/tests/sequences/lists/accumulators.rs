//! A GPU runs a kernel twice if it appends or scatters, and must change the lists once.

use soa_core::prelude::*;

use super::{Cell, Module, assert_lists, layouts, lists, modules};

/// What it appends, and where it scatters, depends on what it has written.
#[kernel]
fn collect(
    cells: &mut [Cell],
    kept: &mut Append<Cell>,
    last: &mut Scatter<Module>,
    total: &mut Sum<i32>,
) {
    for i in 0..cells.len() {
        cells[i].charge += cells[i / 2].charge;
        cells[i].pad += 1;
        if cells[i].charge % 3 == 0 {
            kept.push(cells[i]);
        }
        let (charge, out) = (cells[i].charge, [cells[i].pad as i32; 6]);
        last.set(charge.unsigned_abs() % last.len(), Module { pick: i as u32, out });
        total.add(charge);
    }
}

#[test]
fn each_row_changes_its_list_once_and_reads_back_its_writes() {
    let cells = modules(1101).1;
    let (mut expected, mut kept, mut total) = (cells.clone(), Vec::new(), Sum::default());
    let mut last = vec![Module::default(); 50];
    for cells in &mut expected {
        collect(cells, &mut Append::from(&mut kept), &mut Scatter::from(&mut last), &mut total);
    }
    let blank = Table::<Module>::from([Module::default(); 50]);
    for layout in &layouts()[..2] {
        let (mut found, mut found_last) = (lists(&cells, layout), blank.clone());
        let (mut found_kept, mut found_total) = (Table::<Cell>::new(), Sum::default());
        collect::run(&mut found, &mut found_kept, &mut found_last, &mut found_total).unwrap();
        assert_lists(&found, &expected, "on the host");
        assert!(found_kept.to_vec() == kept && found_last.to_vec() == last && found_total == total);

        for device in soa_testing::all_devices() {
            let mut found = device.upload_lists(&lists(&cells, layout)).unwrap();
            let mut found_kept = DeviceList::<Cell>::with_capacity(&device, kept.len()).unwrap();
            let mut found_last = device.upload(&blank).unwrap();
            let mut found_total = device.upload_total(&Sum::default()).unwrap();
            collect::launch(
                &device,
                &mut found,
                &mut found_kept,
                &mut found_last,
                &mut found_total,
            )
            .unwrap();
            let place = format!("as {layout} on {device:?}");
            assert_lists(&found.download().unwrap(), &expected, &place);
            assert!(found_kept.download().unwrap().to_vec() == kept, "{place}");
            assert!(found_last.download().unwrap().to_vec() == last, "{place}");
            assert_eq!(found_total.download().unwrap(), total, "{place}");
        }
    }
}

/// How much it appends does not depend on what it writes.
#[kernel]
fn take_used(cells: &mut [Cell], taken: &mut Append<Cell>) {
    for i in 0..cells.len() {
        cells[i].charge *= 2;
        if cells[i].used {
            taken.push(cells[i]);
        }
    }
}

#[cfg(any(feature = "cuda", feature = "inspect"))]
#[test]
fn the_items_are_copied_only_if_the_count_depends_on_what_is_written() {
    let copies = |sources: Vec<String>| sources.iter().any(|text| text.contains("convert_kernel"));
    macro_rules! sources {
        ($kernel:ident) => {{
            let all =
                $kernel::kernel().cuda_sources(&layouts()[0], Math::Exact, Default::default());
            all.unwrap().into_iter().map(|source| source.text).collect()
        }};
    }
    assert_eq!((copies(sources!(collect)), copies(sources!(take_used))), (true, false));
}

#[test]
fn a_count_pass_without_a_copy_changes_no_item() {
    let cells = modules(101).1;
    let (mut expected, mut taken) = (cells.clone(), Vec::new());
    expected.iter_mut().for_each(|cells| take_used(cells, &mut Append::from(&mut taken)));
    for device in soa_testing::best_devices() {
        let mut found = device.upload_lists(&lists(&cells, &layouts()[0])).unwrap();
        let mut found_taken = DeviceList::<Cell>::with_capacity(&device, taken.len()).unwrap();
        take_used::launch(&device, &mut found, &mut found_taken).unwrap();
        assert_lists(&found.download().unwrap(), &expected, &format!("on {device:?}"));
        assert_eq!(found_taken.download().unwrap().to_vec(), taken, "{device:?}");
    }
}
