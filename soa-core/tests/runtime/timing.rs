//! What falls between the events of a timed launch. The stand-in counts the host's calls there.

use soa_core::Clock;
use soa_core::prelude::*;

use crate::controls::{calls_of, calls_timed};
use crate::fixtures::{Hit, hits, select, shift, upload, xs};
use crate::isolation::{isolated, open};

#[test]
fn no_call_of_the_host_is_timed_and_a_function_is_looked_up_once() {
    isolated(&[], || {
        let device = open();
        let mut table = upload(&device, &hits(3000));
        let mut list = DeviceList::<Hit>::with_capacity(&device, 9000).unwrap();
        let mut sum = device.upload_total(&Sum::<f32>::default()).unwrap();
        let lookups = [(); 3].map(|()| {
            let elapsed = device.time(|device| {
                shift::launch(device, &mut table, 1.0)?;
                select::launch(device, &table, &mut list, &mut sum)
            });
            assert_eq!(elapsed.unwrap().clock, Clock::Device);
            calls_of(c"cuModuleGetFunction")
        });
        assert_eq!(calls_timed(), 0);
        assert_eq!(lookups, [calls_of(c"cuModuleLoadDataEx"); 3]);
    });
}

#[test]
fn a_launch_that_waits_for_the_held_stream_ends_and_is_timed_by_the_host() {
    isolated(&[("CUDA_LAUNCH_BLOCKING", "1"), ("HIP_LAUNCH_BLOCKING", "1")], || {
        let device = open();
        let mut table = upload(&device, &hits(2));
        let elapsed = device.time(|device| shift::launch(device, &mut table, 0.5)).unwrap();
        assert_eq!((elapsed.clock, xs(&table)), (Clock::Host, vec![0.5, 1.5]));
    });
}

mod workloads {
    use soa_core::AnyLayout;
    use soa_core::workload::{Mismatch, Rng, Workload};

    use super::*;
    use crate::controls::bytes_copied;

    fn workload() -> Workload {
        type Tables = (Vec<Hit>, f32);
        let check = |(before, dx): &Tables, (after, _): &Tables| match before
            .iter()
            .zip(after)
            .position(|(old, new)| old.x + dx != new.x)
        {
            Some(row) => Err(Mismatch::new(row, "x", after[row].x, before[row].x + dx)),
            None => Ok(()),
        };
        Workload::new("shift", shift::kernel(), |rows, _: &mut Rng| (hits(rows as _), 0.5), check)
    }

    #[test]
    fn all_layouts_are_restored_from_one_copy_on_the_device() {
        isolated(&[], || {
            let (device, workload) = (open(), workload());
            let input = workload.generate(1000, 1).unwrap();
            let mut all =
                [AnyLayout::Soa, AnyLayout::Aos].map(|l| input.stage(&device, &l).unwrap());
            all[0].restore().unwrap();
            for staged in &mut all {
                let before = (bytes_copied(), device.memory_in_use());
                for _ in 0..3 {
                    staged.restore().and_then(|()| staged.launch()).unwrap();
                }
                assert_eq!((bytes_copied(), device.memory_in_use()), before);
                staged.download().unwrap().check().unwrap();
            }
        });
    }

    #[test]
    fn a_large_table_is_uploaded_once_for_all_layouts_that_are_measured() {
        isolated(&[], || {
            let (device, workload) = (open(), workload());
            let input = workload.generate(1 << 20, 1).unwrap();
            let layouts = [AnyLayout::Aos, "aosoa8".parse().unwrap()];
            let [_, mut blocks] = layouts
                .map(|l| input.stage_each(&device, &soa_core::raw::Layouts::new(l)).unwrap());
            assert_eq!(bytes_copied(), 16 << 20);
            for _ in 0..2 {
                blocks.restore().and_then(|()| blocks.launch()).unwrap();
            }
            blocks.download().unwrap().check().unwrap();
        });
    }

    #[test]
    fn a_conversion_is_timed_by_the_device_without_an_allocation() {
        isolated(&[], || {
            let (device, workload) = (open(), workload());
            let input = workload.generate(1000, 1).unwrap();
            let calls = [1, 1, 5].map(|rounds| {
                let count = || [c"cuMemAlloc_v2", c"cuEventElapsedTime"].map(calls_of);
                let before = count();
                input
                    .time_transfers(&device, &soa_core::raw::Layouts::new(AnyLayout::Soa), rounds)
                    .unwrap();
                [0, 1].map(|nth| count()[nth] - before[nth])
            });
            assert_eq!(calls[2], [calls[1][0], 5]);
        });
    }
}
