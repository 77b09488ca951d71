//! Housekeeping that cannot be done is an error, and leaves the rows as they were.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Error};

use super::support::*;

#[test]
fn a_size_that_no_memory_holds_is_refused() {
    let layout = AnyLayout::Soa;
    for (device, size) in devices().iter().flat_map(|d| [1 << 50, usize::MAX].map(|n| (d, n))) {
        let (mut table, mut kept) =
            (upload(device, &hits(5), &layout), list(device, 5, 9, &layout));
        for result in [
            DeviceTable::<Hit>::with_len(device, size).map(drop),
            DeviceList::<Hit>::with_capacity(device, size).map(drop),
            table.resize(size, Hit::default()),
            kept.set_capacity(size),
        ] {
            assert!(matches!(result, Err(Error::OutOfMemory { .. })), "{result:?} on {device:?}");
        }
        assert_eq!((download(&table), download(&kept), kept.capacity()), (hits(5), hits(5), 9));
    }
}

#[test]
fn rows_of_another_device_are_not_appended() {
    let layout = AnyLayout::Soa;
    let cpu = Device::open("cpu").unwrap();
    for device in soa_testing::gpu_devices() {
        let mut kept = list(&device, 5, 9, &layout);
        let error = kept.append(&upload(&cpu, &hits(2), &layout)).unwrap_err().to_string();
        assert!(error.contains("`append`") && error.contains("another `Device`"), "{error}");
        assert_eq!(download(&kept), hits(5));
    }
}

#[test]
fn lists_whose_items_were_resized_are_refused() {
    #[kernel]
    fn count(own: &[Hit], len: &mut u32) {
        *len = own.len() as u32;
    }

    let device = Device::open("cpu").unwrap();
    let host = Lists::<Hit>::from_iter([hits(2), hits(3)]);
    let mut lists = device.upload_lists(&host).unwrap();
    let (copy, mut lens) = (lists.try_clone().unwrap(), lists.offsets().new_like().unwrap());
    lists.items_mut().resize(4, Hit::default()).unwrap();
    let error = count::launch(&device, &lists, &mut lens).unwrap_err().to_string();
    assert!(error.contains("hold 5 items, but the table has 4"), "{error}");
    assert!(matches!(lists.download(), Err(Error::Usage { .. })));

    count::launch(&device, &copy, &mut lens).unwrap();
    assert_eq!(download(&lens), [2, 3]);
}
