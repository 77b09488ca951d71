//! Where AMD's runtime differs from NVIDIA's driver.

use std::ffi::c_int;

use soa_core::Backend::Hip;
use soa_core::Error;
use soa_core::prelude::*;

use crate::controls::{control, fail_call};
use crate::fixtures::{Hit, assert_mentions, hits, upload, xs};
use crate::isolation::{isolated_on, open};

#[test]
fn the_callers_own_device_stays_current() {
    isolated_on(Hip, &[("SOA_STAND_IN_DEVICES", "3")], || {
        assert_eq!(control::<extern "C" fn(c_int) -> c_int>("hipSetDevice")(2), 0);
        let table = upload(&Device::open("hip:1").unwrap(), &hits(1));
        assert_eq!((xs(&table), table.hip_segments().unwrap()[0].device), (vec![0.0], 1));
        drop(table);
        let mut current = 0;
        assert_eq!(control::<extern "C" fn(&mut c_int) -> c_int>("hipGetDevice")(&mut current), 0);
        assert_eq!(current, 2);
    });
}

#[test]
fn a_failure_is_not_left_for_the_callers_own_code_to_find() {
    isolated_on(Hip, &[("SOA_STAND_IN_FAIL", "hipMalloc:2")], || {
        let error = DeviceTable::<Hit>::with_len(&open(), 9).unwrap_err();
        assert!(matches!(error, Error::OutOfMemory { .. }), "{error:?}");
        assert_eq!(control::<extern "C" fn() -> c_int>("hipGetLastError")(), 0);
    });
}

#[test]
fn any_error_that_stays_costs_the_device() {
    const INVALID_VALUE: c_int = 1;
    isolated_on(Hip, &[], || {
        let device = open();
        fail_call(3, INVALID_VALUE, true);
        assert_mentions(device.sync().unwrap_err(), &["(1)", "is lost"]);
        assert!(device.is_lost());
    });
}

#[test]
fn a_launch_of_more_threads_than_32_bits_count_is_refused() {
    #[kernel]
    fn count(byte: &mut u8) {
        *byte += 1;
    }
    isolated_on(Hip, &[], || {
        let device = open();
        let mut bytes = DeviceTable::<u8>::with_len(&device, u32::MAX as usize - 9).unwrap();
        let alone = count::launch(&device, &mut bytes);
        let in_pipeline = device.pipeline().run(|device| count::launch(device, &mut bytes));
        for error in [alone, in_pipeline].map(Result::unwrap_err) {
            assert!(matches!(error, Error::Unsupported { .. }), "{error:?}");
            assert_mentions(error, &["`count` needs 4294967296 threads", "fewer rows"]);
        }
    });
}
