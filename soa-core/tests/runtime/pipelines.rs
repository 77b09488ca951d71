//! What a pipeline asks of the driver, counted on the stand-in.

use std::ffi::{CStr, c_long};

use soa_core::prelude::*;
use soa_core::{Backend, Download, Error};

use crate::controls::{calls_of, ranges, waits};
use crate::fixtures::{Hit, Module, calibrate, hits, select, upload};
use crate::isolation::{either, isolated, isolated_on, open};

type Results = (Download<Table<Hit>>, Download<Sum<f32>>);

pub fn event(
    device: &Device,
    rows: usize,
    modules: &DeviceTable<Module>,
) -> Result<Results, Error> {
    let mut table = device.upload(&Table::<Hit>::from_iter(hits(rows)))?;
    let mut far = DeviceList::with_capacity(device, 300)?;
    let mut sum = device.upload_total(&Sum::default())?;
    device.step("calibration", || calibrate::launch(device, &mut table, modules))?;
    select::launch(device, &table, &mut far, &mut sum)?;
    Ok((far.start_download()?, sum.start_download()?))
}

pub fn check((far, sum): Results, rows: usize) -> Result<(), Error> {
    assert_eq!((far.wait()?.len(), sum.wait()?.value()), (rows - 10, (rows * rows) as f32 / 2.0));
    Ok(())
}

pub const MODULES: [Module; 1] = [Module { dx: 0.5, gain: 1 }];

/// The waits, allocations, new graphs, graph launches, updates and other launches of `work`.
fn cost(work: impl FnOnce()) -> [c_long; 6] {
    let sum = |functions: &[&CStr]| functions.iter().map(|name| calls_of(name)).sum();
    let counts = || {
        [
            waits(),
            sum(&[c"cuMemAlloc_v2", c"cuMemAllocHost_v2", c"cuMemFree_v2", c"cuMemFreeHost"]),
            sum(&[c"cuGraphInstantiateWithFlags"]),
            sum(&[c"cuGraphLaunch"]),
            sum(&[
                c"cuGraphExecKernelNodeSetParams",
                c"cuGraphExecMemsetNodeSetParams",
                c"cuGraphExecMemcpyNodeSetParams",
            ]),
            sum(&[c"cuLaunchKernel", c"cuMemsetD8Async", c"cuMemcpyHtoDAsync_v2"]),
        ]
    };
    let before = counts();
    work();
    let after = counts();
    std::array::from_fn(|nth| after[nth] - before[nth])
}

#[test]
fn a_replay_is_one_graph_and_one_wait_and_updates_only_what_differs() {
    isolated_on(Backend::Cuda, &[], || {
        let device = open();
        let (mut pipeline, modules) = (device.pipeline(), upload(&device, &MODULES));
        let [_, _, same, shorter] = [200, 200, 200, 190].map(|rows| {
            cost(|| {
                check(pipeline.run(|device| event(device, rows, &modules)).unwrap(), rows).unwrap()
            })
        });
        assert_eq!(same, [1, 0, 0, 1, 0, 0]);
        assert!(matches!(shorter, [1, 0, 0, 1, 1..=99, 0]), "{shorter:?}");
    });
}

#[test]
fn append_sort_bin_and_reduce_are_replayed_with_one_wait_and_no_allocation() {
    isolated(&[], || {
        let mut pipeline = open().pipeline();
        let [_, later @ ..] = [1, 2, 3].map(|event| {
            let hit = |row: u32| Hit {
                x: (row * event % 97) as f32,
                y: 0.0,
                module: row % 5,
                charge: row as i32,
            };
            let hits: Table<Hit> = (0..500).map(hit).collect();
            let mut expected = hits.to_vec();
            expected.retain(|hit| hit.x > 10.0);
            expected.sort_by(|a, b| a.module.cmp(&b.module).then(a.x.total_cmp(&b.x)));
            let charges = expected.chunk_by(|a, b| a.module == b.module);
            let charges: Vec<i32> =
                charges.map(|bin| bin.iter().map(|hit| hit.charge).sum()).collect();
            cost(|| {
                let results = pipeline.run(|device| {
                    let mut far = DeviceList::<Hit>::with_capacity(device, 500)?;
                    let mut sum = device.upload_total(&Sum::default())?;
                    select::launch(device, &device.upload(&hits)?, &mut far, &mut sum)?;
                    far.sort_by_fields(&["x"])?;
                    let bins = far.bin_by_field(5, "module")?;
                    Ok((bins.start_download()?, bins.sum_each::<i32>("charge")?.start_download()?))
                });
                let (bins, sums) = results.unwrap();
                assert_eq!(bins.wait().unwrap().items().to_vec(), expected);
                assert_eq!(sums.wait().unwrap().to_vec(), charges);
            })
        });
        let is_lean = |cost: &[_; 6]| {
            either(matches!(cost, [1, 0, 0, 1, _, 0]), matches!(cost, [1, 0, 0, 0, 0, (1..)]))
        };
        assert!(later.iter().all(is_lean), "{later:?}");
    });
}

#[test]
fn only_the_counter_of_a_new_list_is_cleared_unless_some_bytes_are_no_row() {
    fn clears<T: Record>(device: &Device) -> c_long {
        let mut pipeline = device.pipeline();
        let mut event = || {
            let before = calls_of(c"cuMemsetD8Async");
            pipeline.run(|device| DeviceList::<T>::with_capacity(device, 99).map(drop)).unwrap();
            device.sync().map(|()| calls_of(c"cuMemsetD8Async") - before).unwrap()
        };
        [event(), event()][1]
    }
    isolated(&[], || {
        let device = open();
        let padded = clears::<(u8, u32)>(&device);
        assert_eq!([clears::<Hit>(&device), clears::<bool>(&device), padded], [1, 2, 2]);
    });
}

#[test]
fn a_small_list_is_downloaded_with_one_wait() {
    isolated(&[], || {
        let device = open();
        let mut list = DeviceList::<Hit>::with_capacity(&device, 1000).unwrap();
        list.copy_from(&Table::<Hit>::from_iter(hits(7))).unwrap();
        assert_eq!(cost(|| assert_eq!(list.download().unwrap().to_vec(), hits(7)))[0], 1);
        for _ in 0..3 {
            assert_eq!(cost(|| drop(list.download().unwrap()))[..2], [1, 0], "no allocation");
        }
    });
}

#[test]
fn a_wait_for_one_queue_leaves_the_others_running() {
    isolated(&[], || {
        let device = open();
        let modules = upload(&device, &MODULES);
        let mut pipelines = [(); 3].map(|()| device.queue().unwrap().pipeline());
        let [.., steady] = [(); 3].map(|()| {
            cost(|| {
                let all =
                    pipelines.each_mut().map(|one| one.run(|queue| event(queue, 99, &modules)));
                all.into_iter().for_each(|results| check(results.unwrap(), 99).unwrap());
            })
        });
        // The stand-in counts a wait for each stream that it runs.
        assert_eq!(steady[..5], [3, 0, 0, either(3, 0), 0]);
        assert_eq!(steady[5] == 0, either(true, false));
    });
}

#[test]
fn a_profiler_gets_the_names_of_steps_and_kernels() {
    for (backend, attachment) in [
        (Backend::Cuda, ("NVTX_INJECTION64_PATH", "libcuda.so.1")),
        (Backend::Hip, ("LD_PRELOAD", "libamdhip64-stand-in.so")),
    ] {
        isolated_on(backend, &[attachment], || {
            let device = open();
            let modules = upload(&device, &MODULES);
            check(event(&device, 20, &modules).unwrap(), 20).unwrap();
            assert_eq!(ranges(), "(calibration(calibrate))(select)");
            check(device.pipeline().run(|device| event(device, 20, &modules)).unwrap(), 20)
                .unwrap();
            // The closure's own range, and then those around the nodes.
            let names = ranges();
            assert!(names.starts_with("(calibration)(calibration(calibrate))(select)"), "{names}");
        });
    }
}
