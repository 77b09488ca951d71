//! Faults of launches that are not waited for one by one.

use soa_core::prelude::*;
use soa_core::{Error, Fault};

use crate::fixtures::{Hit, Module, calibrate, gpus, hits, shift, upload, xs};
use crate::isolation::{isolated, open};

const MODULES: [Module; 2] = [Module { dx: 0.5, gain: 1 }, Module { dx: 0.0, gain: 0 }];
const DEAD: u32 = 1;
const MISSING: u32 = 2;

#[kernel]
fn divide(hit: &mut Hit, by: i32) {
    hit.charge /= by;
}

/// 1000 hits, of which these rows are in these modules.
fn hits_in(modules: &[(usize, u32)]) -> Vec<Hit> {
    let mut hits = hits(1000);
    modules.iter().for_each(|&(row, module)| hits[row].module = module);
    hits
}

fn fault_of(device: &Device) -> (&'static str, usize, Fault) {
    match device.sync() {
        Err(Error::Fault { kernel, row, fault, .. }) => (kernel, row, fault),
        other => panic!("expected a fault, got {other:?}"),
    }
}

#[test]
fn the_lowest_row_is_reported_with_its_own_kind() {
    for device in gpus() {
        let mut table = upload(&device, &hits_in(&[(300, DEAD), (301, MISSING), (900, MISSING)]));
        calibrate::launch(&device, &mut table, &upload(&device, &MODULES)).unwrap();
        assert_eq!(fault_of(&device), ("calibrate", 300, Fault::DivisionByZero));
    }
}

#[test]
fn the_earliest_launch_is_reported_once_and_the_device_stays_usable() {
    for device in gpus() {
        let modules = upload(&device, &MODULES);
        let (mut good, mut bad) =
            (upload(&device, &hits(2)), upload(&device, &hits_in(&[(700, 9)])));
        divide::launch(&device, &mut good, 2).unwrap();
        calibrate::launch(&device, &mut bad, &modules).unwrap();
        divide::launch(&device, &mut bad, 0).unwrap();
        assert_eq!(fault_of(&device), ("calibrate", 700, Fault::IndexOutOfRange));

        calibrate::launch(&device, &mut good, &modules).unwrap();
        assert_eq!(xs(&good), [0.5, 1.5]);
        divide::launch(&device, &mut good, 0).unwrap();
        assert_eq!(fault_of(&device), ("divide", 0, Fault::DivisionByZero));
    }
}

#[test]
fn a_fault_outlasts_very_many_launches_without_a_wait() {
    for device in gpus() {
        let (modules, mut table) = (upload(&device, &MODULES[..0]), upload(&device, &hits(1)));
        calibrate::launch(&device, &mut table, &modules).unwrap();
        for _ in 0..66_000 {
            divide::launch(&device, &mut table, 0).unwrap();
        }
        assert_eq!(fault_of(&device), ("calibrate", 0, Fault::IndexOutOfRange));
        device.sync().unwrap();
    }
}

#[test]
fn two_devices_on_one_gpu_keep_their_faults_apart() {
    for (first, second) in gpus().into_iter().zip(gpus()) {
        let (mut bad, mut good) = (upload(&first, &hits(1)), upload(&second, &hits(1)));
        divide::launch(&first, &mut bad, 0).unwrap();
        divide::launch(&second, &mut good, 1).unwrap();
        second.sync().unwrap();
        assert_eq!(fault_of(&first), ("divide", 0, Fault::DivisionByZero));
    }
}

#[test]
fn a_kernel_that_cannot_fault_reads_nothing_back() {
    isolated(&[("SOA_STAND_IN_FAIL", "cuMemcpyDtoHAsync_v2:999")], || {
        let device = open();
        let mut table = upload(&device, &hits(1));
        shift::launch(&device, &mut table, 1.0).unwrap();
        device.sync().unwrap();
        divide::launch(&device, &mut table, 1).unwrap();
        assert!(matches!(device.sync(), Err(Error::Device { .. })));
    });
}
