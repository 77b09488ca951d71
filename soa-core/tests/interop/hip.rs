//! Segments of HIP memory, and hand-written HIP on them.

use soa_core::interop::Accessors;
use soa_core::raw::hip::{ForeignKernel, copy_on_hip, on_hip_stream};
use soa_core::{AnyLayout, Backend};

use crate::records::{Odd, assert_mentions, layouts, rows, table};

#[test]
fn a_segment_is_the_tables_memory_on_the_stream_of_its_launches() {
    let Some(device) = soa_testing::device(Backend::Hip) else { return };
    for layout in layouts() {
        let on_host = table(&rows(70, 2), &layout).to_layout_with(layout.clone());
        let from = device.upload(&on_host).unwrap();
        let mut to = device.upload(&table(&rows(70, 1), &layout)).unwrap();
        let (source, target) = (from.hip_segments().unwrap(), to.hip_segments_mut().unwrap());
        let ([source], [target]) = (&source[..], &target[..]) else { panic!("{target:?}") };
        assert_eq!((&target.rows, target.column_len), (&(0..70), on_host.column_len()));
        assert_eq!([source.size, target.size], [on_host.as_bytes().len() as u64; 2]);
        on_hip_stream(&device, |stream| assert_eq!(stream.addr(), target.stream)).unwrap();
        // SAFETY: both tables have that size, and outlive the download.
        unsafe { copy_on_hip(&device, target.address, source.address, source.size as usize) }
            .unwrap();
        assert_eq!(to.download().unwrap().to_vec(), rows(70, 2), "{layout:?}");
    }
}

#[test]
fn a_hand_written_kernel_reaches_a_table_through_its_accessors() {
    let Some(device) = soa_testing::device(Backend::Hip) else { return };
    let header = Accessors::new::<Odd>("Rows", &AnyLayout::Soa).unwrap().cpp();
    let source = header
        + "extern \"C\" __global__ void number(void* start, unsigned long long column_len) {
               Rows(start, column_len).set_row(threadIdx.x, threadIdx.x);
           }";
    let kernel = ForeignKernel::new(&device, &source, "number").unwrap();
    let mut odd = device.upload(&table(&rows(70, 1), &AnyLayout::Soa)).unwrap();
    let segment = &odd.hip_segments_mut().unwrap()[0];
    let values = [vec![segment.address], vec![segment.column_len as u64]];
    // SAFETY: these are its parameters, and the table has a row for each thread.
    unsafe { kernel.launch(&device, [1, 70], &values) }.unwrap();
    assert!(odd.download().unwrap().to_vec().iter().map(|odd| odd.row).eq(0..70));
}

#[test]
fn another_backend_has_no_hip_segments_and_no_hip_stream() {
    for device in
        soa_testing::best_devices().iter().filter(|one| one.info().backend != Backend::Hip)
    {
        let table = device.upload(&table(&[], &AnyLayout::Soa)).unwrap();
        assert_mentions(table.hip_segments().unwrap_err(), &["`Odd` is on", "device `hip`"]);
        assert_mentions(on_hip_stream(device, |_| ()).unwrap_err(), &["does not run HIP"]);
    }
}
