//! A failure at each call of the driver in turn. The stand-in itself rejects what leaks.

use soa_core::prelude::*;
use soa_core::{Error, Fault};

use crate::controls::{context_is_active, fail_call, recover};
use crate::fixtures::{Hit, Module, calibrate, hits, select};
use crate::isolation::{isolated, name};
use crate::pipelines::{MODULES, check, event};

const OUT_OF_MEMORY: i32 = 2;
const ILLEGAL_ADDRESS: i32 = 700;
const UNKNOWN: i32 = 999;

/// Uses every part of the backend. Whatever it is handed without an error must be right.
fn use_everything(device: &Device) -> Result<(), Error> {
    let mut host: Table<Hit, Aos> = hits(40).into_iter().collect();
    let module = |gain| Table::<Module>::from_iter([Module { dx: 0.5, gain }]);
    let mut table = device.upload(&host)?.to_layout::<Soa>()?;
    let modules = device.upload(&module(4))?;
    device.time(|device| calibrate::launch(device, &mut table, &modules))?;

    let mut list = DeviceList::<Hit>::with_capacity(device, 40)?;
    let mut sum = device.upload_total(&Sum::<f32>::default())?;
    select::launch(device, &table, &mut list, &mut sum)?;
    assert_eq!((list.download()?.len(), sum.download()?.value()), (30, 800.0));
    table.copy_fields_to(&mut host, &["charge"])?;
    assert!(host.to_vec() == Vec::from_iter(hits(40).iter().map(|&hit| Hit { charge: 3, ..hit })));

    calibrate::launch(device, &mut table, &device.upload(&module(0))?)?;
    match device.sync() {
        Err(Error::Fault { row: 0, fault: Fault::DivisionByZero, .. }) => Ok(()),
        other => Err(other.expect_err("the fault is lost")),
    }
}

/// Two events on another queue. CUDA makes a graph of the first, and then updates it.
pub fn replay(device: &Device) -> Result<(), Error> {
    let modules = device.upload(&MODULES.into_iter().collect())?;
    let mut pipeline = device.queue()?.pipeline();
    [12, 11]
        .into_iter()
        .try_for_each(|rows| check(pipeline.run(|queue| event(queue, rows, &modules))?, rows))
}

/// `afterwards` gets the device on which the failure was an error.
fn fail_each_call(
    work: fn(&Device) -> Result<(), Error>,
    code: i32,
    loses_device: bool,
    afterwards: fn(&Device),
) {
    isolated(&[], || {
        let (mut errors, mut nth) = (0, 0);
        loop {
            nth += 1;
            fail_call(nth, code, loses_device);
            let result = Device::open(name())
                .and_then(|device| work(&device).inspect_err(|_| afterwards(&device)));
            let has_failed = fail_call(0, 0, false) == 0;
            if loses_device {
                recover();
            }
            assert!(!context_is_active(), "after a failure of call {nth}");
            match result {
                Err(error @ Error::Fault { .. }) => panic!("call {nth}: {error}"),
                Err(error) => {
                    assert!(has_failed && error.to_string().contains("; "), "call {nth}: {error}");
                    errors += 1;
                }
                Ok(()) if has_failed => {}
                Ok(()) => break,
            }
        }
        assert!(errors > 100, "only {errors} of {nth} failures were errors");
    });
}

fn is_usable(device: &Device) {
    // The last launch may have left its fault.
    let _ = device.sync();
    use_everything(device).unwrap();
}

#[test]
fn running_out_of_memory_at_any_call_leaves_the_device_usable() {
    fail_each_call(use_everything, OUT_OF_MEMORY, false, is_usable);
}

#[test]
fn an_unknown_error_at_any_call_leaves_the_device_usable() {
    fail_each_call(use_everything, UNKNOWN, false, is_usable);
}

#[test]
fn a_failure_of_any_call_of_a_pipeline_is_an_error_or_changes_nothing() {
    fail_each_call(replay, UNKNOWN, false, |_| ());
}

#[test]
fn a_launch_of_two_steps_that_a_failure_has_held_up_runs_once_or_not_at_all() {
    #[kernel]
    fn count(times: &mut u32, all: &mut Sum<u32>) {
        *times += 1;
        all.add(1);
    }
    const ROWS: u32 = 5000;
    isolated(&[], || {
        let (device, mut held_up) = (Device::open(name()).unwrap(), 0);
        for nth in 1.. {
            let mut rows = DeviceTable::<u32>::with_len(&device, ROWS as usize).unwrap();
            let (mut all, mut pipeline) =
                (device.upload_total(&Sum::default()).unwrap(), device.pipeline());
            fail_call(nth, OUT_OF_MEMORY, false);
            let result = pipeline.run(|device| count::launch(device, &mut rows, &mut all));
            let has_failed = fail_call(0, 0, false) == 0;
            let (times, all) = (rows.download().unwrap().to_vec()[0], all.download().unwrap());
            assert!(times <= 1 && all.value() == times * ROWS, "call {nth}: {times} times");
            held_up += u32::from(result.is_err()) * times;
            if !has_failed {
                break;
            }
        }
        assert!(held_up >= 2, "only {held_up} launches were held up");
    });
}

#[test]
fn a_device_that_is_lost_at_any_call_says_so_from_then_on() {
    fail_each_call(use_everything, ILLEGAL_ADDRESS, true, |device| {
        let message = use_everything(device).unwrap_err().to_string();
        assert!(message.contains("the device is lost"), "{message}");
    });
}
