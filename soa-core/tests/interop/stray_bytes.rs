//! A `bool` in which hand-written GPU code has left a byte other than 0 or 1.

use soa_core::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Flags {
    given: bool,
    negated: bool,
}

#[kernel]
fn negate(flags: &mut Flags) {
    flags.negated = !flags.given;
    flags.given = !flags.negated;
}

/// `fill` sets every byte of a table to 2.
fn is_true_and_is_repaired(device: &Device, fill: impl Fn(&mut DeviceTable<Flags>)) {
    let flags = |given| Table::<Flags>::from_iter([Flags { given, negated: false }; 9]);
    let mut table = device.upload(&flags(false)).unwrap();
    fill(&mut table);
    assert!(table.download().unwrap_err().to_string().contains("2 is no value of `Flags.given`"));
    negate::launch(device, &mut table).unwrap();
    assert_eq!(table.download().unwrap(), flags(true));
}

#[test]
#[cfg(feature = "wgpu31")]
fn wgpu_reads_it_as_true_and_replaces_the_whole_byte() {
    let Some(device) = soa_testing::device(soa_core::Backend::Wgpu) else { return };
    let (_, queue) = soa_core::wgpu31::device_and_queue(&device).unwrap();
    is_true_and_is_repaired(&device, |table| {
        let segment = &soa_core::wgpu31::segments_mut(table).unwrap()[0];
        queue.write_buffer(segment.buffer, segment.offset, &vec![2; segment.size as usize]);
    });
}

#[test]
#[cfg(feature = "cuda")]
fn cuda_reads_it_as_true_and_replaces_the_whole_byte() {
    use cust::sys;

    let Some(device) = soa_testing::device(soa_core::Backend::Cuda) else { return };
    is_true_and_is_repaired(&device, |table| {
        let segment = &table.cuda_segments_mut().unwrap()[0];
        let bytes = vec![2u8; segment.size as usize];
        // SAFETY: the handle and the memory are the table's, and the sizes are equal.
        let results = unsafe {
            [
                sys::cuCtxSetCurrent(segment.context as sys::CUcontext),
                sys::cuMemcpyHtoD_v2(segment.address, bytes.as_ptr().cast(), bytes.len()),
            ]
        };
        assert_eq!(results, [sys::CUresult::CUDA_SUCCESS; 2]);
    });
}
