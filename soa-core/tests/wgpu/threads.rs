//! One device, used from several threads at once.

use std::sync::Barrier;
use std::thread;

use soa_core::Error;

use crate::support::{add, counts, device, download, layouts, look_up, upload, upload_as};

#[test]
fn threads_that_share_a_device_each_get_their_own_results() {
    let Some(gpu) = device() else { return };
    let (gpu, same) = (&gpu, &upload(&gpu, &counts(0..2000)));
    thread::scope(|scope| {
        for (step, layout) in (1..).zip(layouts()) {
            scope.spawn(move || {
                let mut table = upload_as(gpu, &counts(0..1000), &layout);
                for round in 1..=30 {
                    add::launch(gpu, &mut table, step).unwrap();
                    look_up::launch(gpu, &mut table, same).unwrap();
                    assert_eq!(download(&table), counts(step * round..step * round + 1000));
                }
            });
        }
    });
}

#[test]
fn a_fault_reaches_only_its_own_of_the_threads_that_wait() {
    let Some(gpu) = device() else { return };
    let (table, start) = (upload(&gpu, &counts([0])), Barrier::new(3));
    for _ in 0..30 {
        let results = thread::scope(|scope| {
            let wait = |launches: bool| {
                let (gpu, table, start) = (&gpu, &table, &start);
                scope.spawn(move || {
                    let mut rows = upload(gpu, &counts([0, 1]));
                    start.wait();
                    if launches {
                        look_up::launch(gpu, &mut rows, table).unwrap();
                    }
                    gpu.sync()
                })
            };
            [false, true, false].map(wait).map(|thread| thread.join().unwrap())
        });
        let is_right = matches!(results, [Ok(()), Err(Error::Fault { row: 1, .. }), Ok(())]);
        assert!(is_right, "{results:?}");
    }
}
