//! Which clock times a launch. How long it takes is no test's business.

use soa_core::{Backend, Clock, DeviceKind, Error};

use crate::support::{Division, devices};

#[test]
fn a_gpu_uses_its_own_clock_and_the_cpu_the_hosts() {
    for device in devices() {
        let mut division = Division::new(&device, 1..=1000);
        let elapsed = device.time(|device| division.launch(device)).unwrap();
        assert!(!elapsed.duration.is_zero() && division.results().0[999].n == 1000);
        match (device.info().backend, device.info().kind) {
            // Some drivers' timestamps are of no use.
            (Backend::Wgpu, DeviceKind::Gpu) => {}
            (Backend::Cpu, _) => assert_eq!(elapsed.clock, Clock::Host),
            _ => assert_eq!(elapsed.clock, Clock::Device, "{device:?}"),
        }
    }
}

#[test]
fn an_adapter_without_timestamps_is_timed_by_the_host() {
    let Some(device) = soa_testing::least_wgpu(None) else { return };
    let mut division = Division::new(&device, [1]);
    assert_eq!(device.time(|device| division.launch(device)).unwrap().clock, Clock::Host);
}

#[test]
fn a_launch_that_faults_gets_no_time() {
    for device in devices() {
        let mut division = Division::new(&device, [0]);
        assert!(matches!(device.time(|device| division.launch(device)), Err(Error::Fault { .. })));
    }
}
