//! What crosses between the host and the GPU, and when the host waits.

use soa_core::AnyLayout;
use soa_core::prelude::*;

use crate::controls::{bytes_copied, waits};
use crate::fixtures::{Hit, Module, calibrate, hits, select, shift, upload};
use crate::isolation::{isolated, open};

#[test]
fn a_chain_of_launches_never_waits() {
    isolated(&[], || {
        let device = open();
        let (mut few, mut many) = (upload(&device, &hits(20)), upload(&device, &hits(3000)));
        let modules = upload(&device, &[Module { dx: 0.0, gain: 1 }]);
        let mut list = DeviceList::<Hit>::with_capacity(&device, 3000).unwrap();
        let mut sum = device.upload_total(&Sum::<f32>::default()).unwrap();

        let (before, mut converted) = (waits(), Vec::new());
        // The second table needs more scratch memory than the first.
        for table in [&mut few, &mut many] {
            for _ in 0..3 {
                shift::launch(&device, table, 1.0).unwrap();
                calibrate::launch(&device, table, &modules).unwrap();
                list.clear().unwrap();
                select::launch(&device, table, &mut list, &mut sum).unwrap();
                converted.push(table.to_layout::<Aos>().unwrap());
            }
        }
        assert_eq!(waits(), before);
        assert_eq!(list.count().unwrap(), 3000 - 8);
        assert!(waits() > before);
    });
}

#[test]
fn lists_and_housekeeping_neither_wait_nor_copy() {
    isolated(&[], || {
        let device = open();
        let rows = upload(&device, &hits(3000));
        let start = (waits(), bytes_copied());
        let tail = rows.view(100..).to_table().unwrap();
        let mut first = DeviceList::<Hit>::with_capacity(&device, 4000).unwrap();
        let mut sum = device.upload_total(&Sum::<f32>::default()).unwrap();
        let mut second = first.try_clone().unwrap();
        first.append(&tail).unwrap();
        let mut third = first.new_like::<Hit>().unwrap();
        third.fill(hits(11)[10]).unwrap();
        shift::launch(&device, &mut third, 1.0).unwrap();
        second.clear().unwrap();
        sum.reset().unwrap();
        select::launch(&device, &third, &mut second, &mut sum).unwrap();
        assert_eq!((waits(), bytes_copied()), start);

        // This drops the old memory, which waits.
        second.set_capacity(2900).unwrap();
        assert_eq!(bytes_copied(), start.1);
        assert_eq!(second.count().unwrap(), 2900);
    });
}

#[test]
fn only_the_chosen_fields_cross_in_any_layout() {
    isolated(&[], || {
        let device = open();
        for layout in ["aos", "soa", "aosoa8", "grouped"] {
            let mut host = Table::with_layout(layout.parse::<AnyLayout>().unwrap());
            host.extend(hits(1000));
            let start = bytes_copied();
            let mut table = device.upload_fields(&host, &["x"]).unwrap();
            assert_eq!(bytes_copied() - start, 4000, "{layout}");
            table.copy_fields_from(&host, &["y", "charge"]).unwrap();
            assert_eq!(bytes_copied() - start, 12_000, "{layout}");
            let converted = table.to_layout::<Aosoa<3>>().unwrap();
            converted.copy_fields_to(&mut host, &["module"]).unwrap();
            assert_eq!(bytes_copied() - start, 16_000, "{layout}");
        }
    });
}

#[test]
fn only_an_ordered_list_needs_scratch_memory() {
    #[kernel]
    fn keep(hit: &Hit, kept: &mut Append<Hit>) {
        kept.push(*hit);
    }
    isolated(&[], || {
        let device = open();
        let table = upload(&device, &hits(3000));
        let list = || DeviceList::<Hit>::with_capacity(&device, 3000).unwrap();
        let mut lists = [list().unordered(), list()];
        let scratch = lists.each_mut().map(|list| {
            let before = device.memory_in_use();
            keep::launch(&device, &table, list).unwrap();
            device.memory_in_use() - before
        });
        assert!(scratch[0] == 0 && (1..3000).contains(&scratch[1]), "{scratch:?}");
    });
}
