//! A pipeline gives the results of the same calls without one, in the memory of the last event.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Error};

use crate::support::{Hit, check, devices, event, hits, numbers, select};

#[test]
fn events_of_any_size_and_any_uniforms_get_their_own_results() {
    for device in devices() {
        let (mut pipeline, ids) = (device.pipeline(), numbers(&device, &[10, 20, 30]));
        for layout in ["soa", "aos"] {
            for (nth, rows) in (0..).zip([301, 301, 0, 1, 27_001, 77, 301]) {
                let (hits, layer) = (hits(nth, rows, layout), (nth % 3) as u8);
                let cut = (layer, rows as usize);
                let results = pipeline.run(|device| event(device, &hits, cut, &ids)).unwrap();
                check(results, &hits, layer, 10 * u32::from(layer + 1));
            }
        }
    }
}

#[test]
fn append_sort_bin_and_reduce_need_no_more_memory_after_the_first_event() {
    for device in devices() {
        let (mut pipeline, mut used) = (device.pipeline(), Vec::new());
        for (nth, rows) in (0..).zip([900, 900, 899, 900]) {
            let mut hits = hits(nth, rows, "soa");
            hits.reverse();
            let results = pipeline.run(|device| {
                let (hits, mut kept) =
                    (device.upload(&hits)?, DeviceList::<Hit>::with_capacity(device, 600)?);
                (0..2).try_for_each(|layer| select::launch(device, &hits, layer, &mut kept))?;
                kept.sort_by_fields(&["id"])?;
                let bins = kept.bin_by_field(3, "layer")?;
                Ok((bins.start_download()?, bins.sum_each::<u32>("id")?.start_download()?))
            });
            let (bins, sums) = results.unwrap();
            let ids = |layer| (layer..rows).step_by(3).map(move |row| 7 * nth + row);
            assert_eq!(sums.wait().unwrap().to_vec(), [ids(0).sum(), ids(1).sum(), 0]);
            let found = bins.wait().unwrap().items().to_vec();
            assert!(found.iter().map(|hit| hit.id).eq(ids(0).chain(ids(1))));
            used.push(device.memory_in_use());
        }
        assert_eq!(used, [used[0]; 4], "{device:?}");
    }
}

#[test]
fn events_that_are_queued_behind_each_other_keep_their_input_and_output() {
    for device in devices() {
        let (mut pipeline, ids) = (device.pipeline(), numbers(&device, &[5]));
        let events = Vec::from_iter((0..20).map(|nth| hits(nth, 50 + nth, "soa")));
        let start = |hits| pipeline.run(|device| event(device, hits, (0, 30), &ids)).unwrap();
        let results = Vec::from_iter(events.iter().map(start));
        drop(pipeline);
        results.into_iter().zip(&events).rev().for_each(|(found, hits)| check(found, hits, 0, 5));
    }
}

#[test]
fn a_table_like_a_list_starts_as_zeros_in_memory_that_earlier_events_have_filled() {
    type Row = (u32, u16, u16);
    for device in devices() {
        for layout in ["soa", "aos", "aosoa8"].map(|name| name.parse::<AnyLayout>().unwrap()) {
            let mut pipeline = device.pipeline();
            for rows in [900, 37, 801] {
                let zeros = pipeline.run(|device| {
                    let mut list = DeviceList::<u32>::with_capacity(device, 1000)?;
                    list.append(&DeviceTable::<u32>::with_len(device, rows)?)?;
                    let mut like = list.new_like_with::<Row, _>(layout.clone())?;
                    let zeros = like.start_download()?;
                    like.fill((7, 7, 7)).map(|()| zeros)
                });
                let found = zeros.unwrap().wait().unwrap().to_vec();
                assert!(found == vec![(0, 0, 0); rows], "{rows} as {layout} on {device:?}");
            }
        }
    }
}

#[kernel]
fn set(value: &mut u32) {
    *value = 7;
}

#[kernel]
fn set_odd(value: &mut u32, row: RowIndex) {
    if row.get() % 2 == 1 {
        *value = 7;
    }
}

#[test]
fn rows_that_the_first_kernel_leaves_alone_are_zeros_in_every_event() {
    type Write = fn(&Device, &mut DeviceTable<u32>) -> Result<(), Error>;
    let cases: [(Write, [u32; 4]); 4] = [
        (|device, table| set::launch(device, table), [7; 4]),
        (|device, table| set_odd::launch(device, table), [0, 7, 0, 7]),
        (|device, table| set::launch(device, &mut table.view_mut(..3)), [7, 7, 7, 0]),
        (|device, table| set::launch(device, &mut table.view_mut(1..)), [0, 7, 7, 7]),
    ];
    for device in devices() {
        let mut pipeline = device.pipeline();
        for (write, expected) in cases {
            let found = pipeline.run(|device| {
                let mut table = DeviceTable::<u32>::with_len(device, 4)?;
                write(device, &mut table)?;
                let found = table.start_download()?;
                table.fill(9).map(|()| found)
            });
            assert_eq!(found.unwrap().wait().unwrap().to_vec(), expected, "{device:?}");
        }
    }
}

#[test]
fn memory_is_used_again_gives_way_and_goes_with_the_pipeline() {
    for device in devices() {
        let (mut pipeline, mut used) = (device.pipeline(), Vec::new());
        for rows in [4000, 4000, 3000, 4000] {
            let zeros = pipeline.run(|device| {
                let mut table = DeviceTable::<u32>::with_len(device, rows)?;
                let zeros = table.start_download()?;
                table.fill(u32::MAX).map(|()| zeros)
            });
            assert!(zeros.unwrap().wait().unwrap().to_vec() == vec![0; rows]);
            used.push(device.memory_in_use());
        }
        assert!(used[0] >= 16_000 && used == [used[0]; 4], "{used:?}");

        device.set_memory_budget(used[0] + 1000);
        drop(numbers(&device, &[1; 4000]));
        pipeline.run(|device| DeviceTable::<u32>::with_len(device, 4000)).unwrap();
        drop(pipeline);
        assert_eq!(device.memory_in_use(), 0);
    }
}

#[test]
fn a_table_that_outlives_its_event_is_left_alone() {
    for device in devices() {
        let mut pipeline = device.pipeline();
        let tables =
            [1, 2, 3].map(|n| pipeline.run(|device| Ok(numbers(device, &[n; 9]))).unwrap());
        assert_eq!(tables.map(|table| table.download().unwrap().read(8)), [1, 2, 3]);
    }
}

#[test]
fn waits_errors_threads_and_other_pipelines_within_an_event_keep_the_order() {
    for device in devices() {
        let ([mut outer, mut inner], mut table) =
            ([(); 2].map(|()| device.pipeline()), numbers(&device, &[0; 3]));
        let first = |table: &DeviceTable<u32>| table.download().unwrap().read(0);
        let stopped = outer.run(|_| {
            table.fill(1)?;
            assert_eq!(first(&table), 1);
            inner.run(|_| table.fill(2))?;
            std::thread::scope(|scope| scope.spawn(|| assert_eq!(first(&table), 2)).join())
                .unwrap();
            table.fill(3)?;
            Err::<(), _>(Error::other("stop"))
        });
        assert_eq!((stopped.unwrap_err().to_string(), first(&table)), ("stop".into(), 3));
    }
}

#[test]
fn a_download_has_the_rows_of_its_start_also_outside_a_pipeline() {
    for device in devices() {
        for layout in ["soa", "aos", "aosoa3", "grouped"] {
            let [old, new] = [0, 1].map(|nth| hits(nth, 20_001, layout));
            let mut table: DeviceTable<Hit, AnyLayout> = device.upload(&old).unwrap();
            let before = table.start_download().unwrap();
            table.copy_from(&new).unwrap();
            let after = table.start_download().unwrap();
            drop(table);
            assert!(after.wait().unwrap() == new && before.wait().unwrap() == old, "{layout}");
        }
        let lists: Lists<u32> = [vec![1, 2], vec![], vec![3]].into_iter().collect();
        let download = device.upload_lists(&lists).unwrap().start_download().unwrap();
        assert_eq!(download.wait().unwrap(), lists);
    }
}
