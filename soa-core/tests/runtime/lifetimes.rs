//! Contexts, memory and modules, across threads and in any order of dropping.

use std::thread;

use soa_core::DeviceKind;
use soa_core::prelude::*;

use crate::controls::context_is_active;
use crate::fixtures::{Hit, Module, calibrate, gpus, hits, shift, upload, xs};
use crate::isolation::{either, isolated, open, set_variable};

#[test]
fn a_stand_in_names_itself_and_auto_does_not_pick_it() {
    isolated(&[], || {
        let info = open().info().clone();
        assert_eq!((info.id.as_str(), info.kind), (either("cuda:0", "hip:0"), DeviceKind::StandIn));
        assert_eq!(info.name, either("CUDA stand-in (not a GPU)", "HIP stand-in (not a GPU)"));
        assert_ne!(Device::open("auto").unwrap().info().kind, DeviceKind::StandIn);
    });
}

#[test]
fn a_table_keeps_the_context_alive_and_may_be_dropped_on_another_thread() {
    isolated(&[], || {
        let device = open();
        let mut table = upload(&device, &hits(2));
        shift::launch(&device, &mut table, 1.0).unwrap();
        drop(device);
        assert!(context_is_active());
        assert_eq!(thread::spawn(move || xs(&table)).join().unwrap(), [1.0, 2.0]);
        assert!(!context_is_active());
    });
}

#[test]
fn tables_and_the_device_may_be_dropped_while_a_launch_is_queued() {
    isolated(&[], || {
        let device = open();
        let mut table = upload(&device, &hits(2));
        let modules = upload(&device, &[Module { dx: 0.25, gain: 1 }]);
        calibrate::launch(&device, &mut table, &modules).unwrap();
        drop(modules);
        assert_eq!(xs(&table), [0.25, 1.25]);
        shift::launch(&device, &mut table, 1.0).unwrap();
    });
}

#[test]
fn threads_share_a_device() {
    for device in gpus() {
        let modules = upload(&device, &[Module { dx: 1.0, gain: 1 }]);
        thread::scope(|scope| {
            for launches in 1..=4 {
                let (device, modules) = (&device, &modules);
                scope.spawn(move || {
                    let mut table = upload(device, &hits(300));
                    (0..launches)
                        .for_each(|_| calibrate::launch(device, &mut table, modules).unwrap());
                    assert!(xs(&table).into_iter().eq((0..300).map(|row| (row + launches) as f32)));
                });
            }
        });
    }
}

#[test]
fn a_kernel_is_compiled_once_for_each_layout_whatever_the_length() {
    isolated(&[], || {
        let device = open();
        shift::launch(&device, &mut upload(&device, &hits(1)), 1.0).unwrap();
        set_variable("SOA_STAND_IN_CXX", "false");

        let mut longer = upload(&device, &hits(9000));
        shift::launch(&device, &mut longer, 1.0).unwrap();
        assert_eq!(xs(&longer)[8999], 9000.0);
        let other: Table<Hit, Aos> = hits(1).into_iter().collect();
        assert!(shift::launch(&device, &mut device.upload(&other).unwrap(), 1.0).is_err());
    });
}

#[test]
fn empty_tables_go_there_and_back() {
    for device in gpus() {
        let empty: Table<Hit, Aos> = hits(0).into_iter().collect();
        let mut table = device.upload(&empty).unwrap();
        shift::launch(&device, &mut table, 1.0).unwrap();
        assert!(xs(&table).is_empty());
    }
}
