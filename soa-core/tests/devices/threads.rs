//! Faults on a device that threads share.

use std::thread;

use soa_core::prelude::*;
use soa_core::{Error, Fault};

use crate::support::{Count, Division, counts, devices};

#[kernel]
fn copy(from: &Count, to: &mut Count) {
    *to = *from;
}

fn wait_elsewhere(device: &Device) -> Result<(), Error> {
    thread::scope(|scope| scope.spawn(|| device.sync()).join().unwrap())
}

fn is_the_fault<T>(result: Result<T, Error>) -> bool {
    matches!(result, Err(Error::Fault { row: 1, fault: Fault::DivisionByZero, .. }))
}

#[test]
fn a_fault_that_another_thread_is_told_of_also_comes_with_all_that_the_launch_wrote() {
    for device in devices() {
        let mut division = Division::new(&device, [4, 0, 2]);
        let [untouched, mut copied] = [(); 2].map(|()| device.upload(&counts([1, 2, 3])).unwrap());
        division.launch(&device).unwrap();
        assert!(is_the_fault(wait_elsewhere(&device)), "{device:?}");

        copy::launch(&device, &division.counts, &mut copied).unwrap();
        let converted = division.counts.to_layout::<Soa>().unwrap();
        assert!(is_the_fault(copied.download()) && is_the_fault(converted.download()));
        assert!(is_the_fault(division.sum.download()) && is_the_fault(division.odd.count()));
        assert!(is_the_fault(division.counts.download()), "{device:?}");
        assert_eq!(division.counts.download().unwrap().len(), 3, "it is told once");
        assert_eq!(untouched.download().unwrap().len(), 3);
    }
}

#[test]
fn a_table_is_not_blamed_for_faults_between_the_waits_for_its_own_launches() {
    for device in devices() {
        let (mut sound, mut faulty) = (Division::new(&device, [4]), Division::new(&device, [4, 0]));
        sound.launch(&device).unwrap();
        device.sync().unwrap();
        faulty.launch(&device).unwrap();
        assert!(is_the_fault(wait_elsewhere(&device)));
        copy::launch(&device, &device.upload(&counts([7])).unwrap(), &mut sound.counts).unwrap();
        assert_eq!(sound.results().0, [Count { n: 7 }], "{device:?}");
    }
}
