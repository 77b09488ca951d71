//! A fault goes to the work that caused it or that depends on it, and to no other.

use std::thread;

use soa_core::prelude::*;
use soa_core::{Error, Fault};

use crate::support::{Count, Division, counts, devices};

#[kernel]
fn copy(from: &Count, to: &mut Count) {
    *to = *from;
}

fn elsewhere<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(work).join().unwrap())
}

fn fault<T>(result: Result<T, Error>) -> Option<(usize, Fault)> {
    match result {
        Ok(_) => None,
        Err(Error::Fault { row, fault, .. }) => Some((row, fault)),
        Err(other) => panic!("{other}"),
    }
}

fn by_zero(row: usize) -> Option<(usize, Fault)> {
    Some((row, Fault::DivisionByZero))
}

const FULL: Option<(usize, Fault)> = Some((1, Fault::ListFull));

/// A launch that divides by zero in `row`.
fn faulty(device: &Device, row: u32) -> Division {
    let mut division = Division::new(device, (0..3).map(|nth| u32::from(nth != row)));
    division.launch(device).unwrap();
    division
}

/// A launch whose row 1 finds the list full.
fn overflowing(device: &Device) -> Division {
    let odd = DeviceList::with_capacity(device, 1).unwrap();
    let mut division = Division { odd, ..Division::new(device, [64; 3]) };
    division.launch(device).unwrap();
    division
}

#[test]
fn a_thread_whose_own_tables_are_fine_gets_no_fault_of_another() {
    for device in devices() {
        let (full, spoilt) = (overflowing(&device), faulty(&device, 2));
        elsewhere(|| {
            let mut sound = Division::new(&device, [4]);
            sound.launch(&device).unwrap();
            assert_eq!(sound.results().0, [Count { n: 250_000 }]);
            device.time(|device| sound.launch(device)).unwrap();
            device.sync().unwrap();
        });
        assert_eq!(fault(full.odd.count()), FULL, "{device:?}");
        assert_eq!(fault(device.sync()), by_zero(2), "{device:?}");
        assert_eq!(fault(spoilt.counts.download()), None, "it is told once");
    }
}

#[test]
fn threads_that_launch_and_wait_at_once_each_get_their_own_faults() {
    for device in devices() {
        thread::scope(|scope| {
            for row in 0..4 {
                let device = &device;
                scope.spawn(move || {
                    for round in 0..20 {
                        let division = faulty(device, row);
                        let found =
                            if round % 2 == 0 { device.sync() } else { division.counts.sync() };
                        assert_eq!(fault(found), by_zero(row as usize).filter(|_| row < 3));
                    }
                });
            }
        });
    }
}

#[test]
fn a_fault_goes_with_all_that_the_launch_wrote_and_all_that_is_computed_from_that() {
    for device in devices() {
        let division = elsewhere(|| faulty(&device, 1));
        assert_eq!(fault(device.sync()), None, "{device:?}");
        let [untouched, mut copied] = [(); 2].map(|()| device.upload(&counts([1, 2, 3])).unwrap());
        copy::launch(&device, &division.counts, &mut copied).unwrap();
        let converted = copied.to_layout::<Soa>().unwrap();

        let found = [
            elsewhere(|| fault(division.counts.download())),
            elsewhere(|| fault(division.sum.download())),
            elsewhere(|| fault(division.odd.count())),
            elsewhere(|| fault(copied.download())),
            elsewhere(|| fault(converted.download())),
            elsewhere(|| fault(converted.copy_to(&mut counts([0; 3])))),
        ];
        assert_eq!(found, [by_zero(1); 6], "{device:?}");
        assert_eq!(fault(untouched.download()), None);
        assert_eq!(fault(device.sync()), by_zero(1), "this thread's launch read the table");
        assert_eq!(fault(converted.download()), None, "it is told once");
    }
}

#[test]
fn a_table_that_is_overwritten_is_sound_again() {
    for device in devices() {
        let [mut uploaded, mut computed, mut later] = [0; 3].map(|row| faulty(&device, row).counts);
        uploaded.copy_from(&counts([7, 8, 9])).unwrap();
        copy::launch(&device, &uploaded, &mut computed).unwrap();
        // A table does not depend on what happens to its source afterwards.
        copy::launch(&device, &uploaded, &mut later).unwrap();
        copy::launch(&device, &faulty(&device, 2).counts, &mut uploaded).unwrap();
        elsewhere(|| {
            for table in [&computed, &later] {
                assert_eq!(table.download().unwrap(), counts([7, 8, 9]), "{device:?}");
            }
            assert_eq!(fault(uploaded.download()), by_zero(2));
        });
        assert_eq!(fault(device.sync()), by_zero(0));
    }
}

#[test]
fn each_table_of_one_thread_reports_its_own_fault() {
    for device in devices() {
        let [first, sound, second] = [0, 3, 2].map(|row| faulty(&device, row));
        assert_eq!(fault(sound.counts.download()), None, "{device:?}");
        assert_eq!(fault(second.counts.download()), by_zero(2), "{device:?}");
        assert_eq!(fault(first.counts.download()), by_zero(0), "{device:?}");
        assert_eq!(fault(device.sync()), None);
    }
}

#[test]
fn a_total_that_launches_share_neither_hides_a_fault_nor_passes_it_on() {
    for device in devices() {
        let mut all = faulty(&device, 0);
        let tables = [[1, 1, 1], [1, 0, 1]].map(|values| {
            all.counts = device.upload(&counts(values)).unwrap();
            all.launch(&device).unwrap();
            all.counts.to_layout::<Soa>().unwrap()
        });
        assert_eq!(fault(tables[0].download()), None, "{device:?}");
        assert_eq!([(); 2].map(|()| fault(all.sum.download())), [by_zero(0), None]);
        assert_eq!(fault(tables[1].download()), by_zero(1), "{device:?}");
    }
}

#[test]
fn sync_gives_the_earliest_fault_for_all_but_a_full_list_hides_none() {
    for device in devices() {
        let divisions = [2, 0].map(|row| faulty(&device, row));
        assert_eq!([(); 2].map(|()| fault(device.sync())), [by_zero(2), None], "{device:?}");
        assert_eq!(fault(divisions[1].counts.download()), None);

        let _divisions = (overflowing(&device), faulty(&device, 2));
        assert_eq!([(); 3].map(|()| fault(device.sync())), [FULL, by_zero(2), None], "{device:?}");
    }
}

#[test]
fn another_thread_hears_of_a_full_list_only_from_that_list() {
    for device in devices() {
        let division = overflowing(&device);
        elsewhere(|| {
            assert_eq!(division.counts.download().unwrap(), counts([15_625; 3]), "{device:?}");
            assert_eq!([(); 2].map(|()| fault(division.odd.count())), [FULL, None]);
        });
        assert_eq!(fault(device.sync()), FULL, "the thread that launched is told too");
    }
}

#[test]
fn a_table_that_has_had_many_faults_still_reports_the_next() {
    for device in devices() {
        let mut all = faulty(&device, 0);
        for row in (0..200).map(|round| round % 3) {
            assert!(fault(device.sync()).is_some());
            all.counts.copy_from(&counts((0..3).map(|nth| u32::from(nth != row)))).unwrap();
            all.launch(&device).unwrap();
        }
        assert_eq!(fault(all.sum.download()), by_zero(1), "{device:?}");
    }
}
