//! Queues of one device. The stand-in runs a stream only when it is waited for, so a missing order shows.

use soa_core::prelude::*;
use soa_core::{Counted, DeviceJagged, Error, Fault};

use crate::support::{Hit, check, devices, event, hits, numbers, relabel, select};

#[test]
fn several_events_are_in_flight_and_read_one_table() {
    for device in devices() {
        let ids = numbers(&device, &[5]);
        std::thread::scope(|scope| {
            for nth in 0..3 {
                let (mut pipeline, ids) = (device.queue().unwrap().pipeline(), &ids);
                scope.spawn(move || {
                    for round in 0..4 {
                        let hits = hits(10 * nth + round, 90, "soa");
                        let results = pipeline.run(|queue| event(queue, &hits, (0, 30), ids));
                        check(results.unwrap(), &hits, 0, 5);
                    }
                });
            }
        });
    }
}

#[test]
fn a_shared_table_is_read_as_it_was_at_the_launch() {
    for device in devices() {
        let (queue, hits) = (device.queue().unwrap(), hits(0, 30, "soa"));
        let mut ids = numbers(&device, &[1]);
        let read = |ids: &DeviceTable<u32>| event(&queue, &hits, (0, 10), ids).unwrap();
        let mut results = vec![read(&ids)];
        ids.fill(2).unwrap();
        results.push(read(&ids));
        ids.copy_from(&Table::<u32>::from_iter([3])).unwrap();
        results.push(read(&ids));
        ids.view_mut(..).fill(4).unwrap();
        results.push(read(&ids));
        drop(ids);
        device.sync().unwrap();
        (1..).zip(results).for_each(|(added, found)| check(found, &hits, 0, added));
    }
}

#[test]
fn what_is_made_from_a_shared_table_belongs_to_the_queue_that_asked() {
    for device in devices() {
        let (queue, hits) = (device.queue().unwrap(), hits(0, 6, "soa"));
        let gathered =
            numbers(&device, &[10, 11, 12]).gather_by(&numbers(&queue, &[2, 0])).unwrap();
        assert_eq!(gathered.download().unwrap().to_vec(), [12, 10]);

        let (table, mut list) =
            (device.upload(&hits).unwrap(), DeviceList::<Hit>::with_capacity(&device, 9).unwrap());
        list.append(&table).unwrap();
        let mut lists =
            [(); 2].map(|()| DeviceJagged::<Hit, Soa, Counted>::with_capacity(&queue, 9).unwrap());
        select::launch(&queue, &table, 1, &mut lists[0]).unwrap();
        select::launch(&queue, &list, 1, &mut lists[1]).unwrap();
        for lists in lists {
            let counts = lists.count_each().unwrap().download().unwrap();
            assert_eq!(counts.to_vec(), [0, 1, 0, 0, 1, 0], "{device:?}");
        }
    }
}

#[test]
fn a_fault_stays_on_its_queue_unless_its_table_is_read() {
    for device in devices() {
        let [bad, good] = [(); 2].map(|()| device.queue().unwrap());
        let mut spoilt = bad.upload(&hits(0, 3, "soa")).unwrap();
        let mut sum = bad.upload_total(&Sum::default()).unwrap();
        relabel::launch(&bad, &mut spoilt, &numbers(&bad, &[1]), &mut sum).unwrap();
        good.sync().and_then(|()| device.sync()).unwrap();

        let mut copy = DeviceList::with_layout(&good, spoilt.layout().clone(), 3).unwrap();
        copy.append(&spoilt).unwrap();
        let error = copy.start_download().unwrap().wait().unwrap_err();
        assert!(matches!(error, Error::Fault { row: 1, fault: Fault::IndexOutOfRange, .. }));
    }
}

#[test]
fn only_its_own_queue_changes_a_table_and_all_share_the_budget() {
    for device in devices() {
        let (queue, ids) = (device.queue().unwrap(), numbers(&device, &[1]));
        let mut table = device.upload(&hits(0, 1, "soa")).unwrap();
        let mut sum = queue.upload_total(&Sum::default()).unwrap();
        let error = relabel::launch(&queue, &mut table, &ids, &mut sum).unwrap_err().to_string();
        assert!(error.contains("`hit` belongs to another queue"), "{error}");

        device.set_memory_budget(queue.memory_in_use());
        let refused = DeviceTable::<u32>::with_len(&queue, 1000);
        assert!(matches!(refused, Err(Error::OutOfMemory { .. })));
    }
}

#[test]
fn a_view_keeps_its_memory_from_the_next_table() {
    for device in devices() {
        let queue = device.queue().unwrap();
        let mut table = queue.upload(&hits(0, 1, "soa")).unwrap();
        let mut sum = queue.upload_total(&Sum::default()).unwrap();
        let event = |device: &Device| {
            let ids = numbers(device, &[5]);
            let view = ids.view(..);
            relabel::launch(&queue, &mut table, &view, &mut sum)?;
            drop(ids);
            numbers(device, &[9]).download()
        };
        device.pipeline().run(event).unwrap();
        assert_eq!(sum.download().unwrap().value(), 5, "{device:?}");
    }
}

#[test]
fn a_fault_that_two_queues_owe_is_not_lost_with_its_tables() {
    for device in devices() {
        let queue = device.queue().unwrap();
        let mut spoilt = device.upload(&hits(0, 3, "soa")).unwrap();
        let mut sum = device.upload_total(&Sum::default()).unwrap();
        relabel::launch(&device, &mut spoilt, &numbers(&device, &[1]), &mut sum).unwrap();
        DeviceList::<Hit>::with_capacity(&queue, 3).unwrap().append(&spoilt).unwrap();
        drop((spoilt, sum));
        let error = numbers(&device, &[1]).download().unwrap_err();
        assert!(matches!(error, Error::Fault { row: 1, .. }), "{device:?}");
    }
}
