//! The stand-in is strict. Each test misuses it through cust, and shows the rejection.

use std::ffi::c_void;

use cust::error::{CudaError, CudaResult};
use cust::event::{Event, EventFlags};
use cust::memory::{
    AsyncCopyDestination, CopyDestination, DeviceBuffer, DeviceSlice, LockedBuffer,
};
use cust::module::Module;
use cust::stream::{Stream, StreamFlags};
use soa_core::Backend::Cuda;
use soa_core::raw::cuda::CudaCompiler;

use crate::controls::calls_timed;
use crate::isolation::{isolated_on, rejected};

/// Launches one thread of `void test(int* words)` with this body, on one word that holds `i32::MAX`.
/// `meanwhile` gets that word before the wait.
fn run_one_thread(body: &str, meanwhile: fn(&mut Option<DeviceBuffer<i32>>)) -> CudaResult<()> {
    let _context = cust::quick_init().unwrap();
    let source = format!("extern \"C\" __global__ void test(int* words) {{ {body} }}");
    let image = CudaCompiler::find(90).unwrap().cubin(&source, 90).unwrap().image;
    let module = Module::from_cubin(image, &[]).unwrap();
    let stream = Stream::new(StreamFlags::DEFAULT, None).unwrap();
    let words = DeviceBuffer::from_slice(&[i32::MAX]).unwrap();
    let mut address = words.as_device_ptr().as_raw();
    let arguments = [(&raw mut address).cast::<c_void>()];
    // SAFETY: the argument is the kernel's, and the stand-in stops a bad access before it happens.
    unsafe { stream.launch(&module.get_function("test").unwrap(), 1, 1, 0, &arguments) }.unwrap();
    let mut words = Some(words);
    meanwhile(&mut words);
    stream.synchronize()
}

#[test]
fn a_correct_kernel_is_accepted() {
    isolated_on(Cuda, &[], || assert_eq!(run_one_thread("words[0] -= 1;", |_| ()), Ok(())));
}

#[test]
fn a_copy_out_of_bounds_is_rejected() {
    rejected("a copy of 9 bytes is out of bounds", || {
        let _context = cust::quick_init().unwrap();
        let buffer = DeviceBuffer::from_slice(&[0u8; 8]).unwrap();
        // SAFETY: the stand-in refuses the copies before it touches the ninth byte.
        let mut longer = unsafe { DeviceSlice::from_raw_parts(buffer.as_device_ptr(), 9) };
        assert_eq!(longer.copy_from(&[0u8; 9]), Err(CudaError::InvalidValue));
        assert_eq!(longer.copy_to(&mut [0u8; 9]), Err(CudaError::InvalidValue));
    });
}

#[test]
fn a_call_without_a_context_is_rejected() {
    rejected("no context is current on this thread", || {
        let _context = cust::quick_init().unwrap();
        let elsewhere = std::thread::spawn(|| DeviceBuffer::from_slice(&[0u8]).err());
        assert_eq!(elsewhere.join().unwrap(), Some(CudaError::InvalidContext));
    });
}

#[test]
fn a_double_free_is_rejected_even_in_a_destructor() {
    rejected("a double free", || {
        let _context = cust::quick_init().unwrap();
        let buffer = DeviceBuffer::from_slice(&[0u8]).unwrap();
        // SAFETY: the stand-in refuses the second free.
        drop(unsafe { DeviceBuffer::from_raw_parts(buffer.as_device_ptr(), 1) });
    });
}

#[test]
fn a_leak_is_rejected() {
    rejected("the context leaks 1 allocations", || {
        let _context = cust::quick_init().unwrap();
        std::mem::forget(DeviceBuffer::from_slice(&[0u8]).unwrap());
    });
}

#[test]
fn a_kernel_that_writes_out_of_bounds_is_rejected() {
    rejected("a kernel's access is out of bounds", || {
        assert_eq!(run_one_thread("words[1] = 0;", |_| ()), Err(CudaError::IllegalAddress));
    });
}

#[test]
fn a_kernel_that_reads_misaligned_is_rejected() {
    rejected("a kernel's access is misaligned", || {
        let result = run_one_thread("words[0] = *(short*)((char*)words + 1);", |_| ());
        assert_eq!(result, Err(CudaError::MisalignedAddress));
    });
}

#[test]
fn a_kernel_that_overflows_a_signed_integer_is_rejected() {
    rejected("a kernel's arithmetic is undefined", || {
        assert_eq!(run_one_thread("words[0] += 1;", |_| ()), Err(CudaError::LaunchFailed));
    });
}

#[test]
fn freeing_memory_that_a_queued_launch_uses_is_rejected() {
    rejected("a kernel's access is out of bounds", || {
        let result = run_one_thread("words[0] = 0;", |words| *words = None);
        assert_eq!(result, Err(CudaError::IllegalAddress));
    });
}

#[test]
fn a_copy_happens_only_when_the_host_waits_for_it() {
    isolated_on(Cuda, &[], || {
        let _context = cust::quick_init().unwrap();
        let stream = Stream::new(StreamFlags::DEFAULT, None).unwrap();
        let (word, event) = (
            DeviceBuffer::from_slice(&[7u32]).unwrap(),
            Event::new(EventFlags::DISABLE_TIMING).unwrap(),
        );
        let [mut first, mut second] = [(); 2].map(|()| LockedBuffer::new(&0u32, 1).unwrap());
        // SAFETY: the stand-in copies on this thread, inside the calls that wait.
        unsafe {
            word.async_copy_to(&mut first[..], &stream).unwrap();
            event.record(&stream).unwrap();
            word.async_copy_to(&mut second[..], &stream).unwrap();
        }
        assert_eq!([first[0], second[0]], [0, 0]);
        event.synchronize().unwrap();
        assert_eq!([first[0], second[0]], [7, 0]);
        stream.synchronize().unwrap();
        assert_eq!([first[0], second[0]], [7, 7]);
    });
}

#[test]
fn an_asynchronous_copy_of_pageable_memory_is_rejected() {
    rejected("needs pinned memory", || {
        let _context = cust::quick_init().unwrap();
        let stream = Stream::new(StreamFlags::DEFAULT, None).unwrap();
        let mut word = DeviceBuffer::from_slice(&[0u32]).unwrap();
        // SAFETY: the stand-in refuses it.
        assert_eq!(unsafe { word.async_copy_from(&[1u32], &stream) }, Err(CudaError::InvalidValue));
    });
}

#[test]
fn events_on_an_idle_stream_time_the_host() {
    isolated_on(Cuda, &[], || {
        let _context = cust::quick_init().unwrap();
        let stream = Stream::new(StreamFlags::DEFAULT, None).unwrap();
        let [start, end] = [(); 2].map(|()| Event::new(EventFlags::DEFAULT).unwrap());
        start.record(&stream).unwrap();
        cust::memory::mem_get_info().unwrap();
        end.record(&stream).unwrap();
        end.elapsed_time_f32(&start).unwrap();
        assert_eq!(calls_timed(), 2);
    });
}
