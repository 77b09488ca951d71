//! A `Device` on the caller's own wgpu device.

use std::sync::{Arc, mpsc};

use soa_core::prelude::*;
use soa_core::wgpu31::{self, wgpu};
use soa_core::{AnyLayout, Backend};

use crate::records::{assert_mentions, rows, table};

/// A device without any optional feature, or a skip.
pub fn own_device(required_limits: wgpu::Limits) -> Option<(wgpu::Device, wgpu::Queue)> {
    soa_testing::device(Backend::Wgpu)?;
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    Some(pollster::block_on(adapter.request_device(&descriptor)).unwrap())
}

#[test]
fn the_callers_handlers_stay_and_a_lost_device_is_still_an_error() {
    let Some((device, queue)) = own_device(wgpu::Limits::default()) else { return };
    let (errors, heard) = mpsc::channel();
    let losses = errors.clone();
    device.on_uncaptured_error(Arc::new(move |_| errors.send("error").unwrap()));
    device.set_device_lost_callback(move |_, _| losses.send("lost").unwrap());
    let wrapped = wgpu31::wrap(&device, &queue).unwrap();
    let table = wrapped.upload(&table(&rows(5, 1), &AnyLayout::Soa)).unwrap();

    let segment = &wgpu31::segments(&table).unwrap()[0];
    queue.write_buffer(segment.buffer, segment.offset + segment.size, &[0; 4]);
    assert_eq!(heard.try_recv(), Ok("error"));
    assert_eq!(table.download().unwrap().to_vec(), rows(5, 1));

    device.destroy();
    assert_mentions(table.download().unwrap_err(), &["wgpu:wrapped", "the device is lost"]);
    let _ = device.poll(wgpu::PollType::Poll);
    assert_eq!(heard.try_recv(), Ok("lost"));
}

#[test]
fn a_foreign_queue_and_limits_without_compute_are_refused() {
    let Some((device, _queue)) = own_device(wgpu::Limits::default()) else { return };
    let (lesser, other_queue) = own_device(wgpu::Limits::downlevel_webgl2_defaults()).unwrap();
    assert_mentions(wgpu31::wrap(&device, &other_queue).unwrap_err(), &["the queue is not"]);
    assert_mentions(wgpu31::wrap(&lesser, &other_queue).unwrap_err(), &["workgroups of 128"]);
}

#[test]
fn another_backend_has_no_wgpu_device_and_no_buffers() {
    let cpu = Device::open("cpu").unwrap();
    let table = cpu.upload(&table(&[], &AnyLayout::Soa)).unwrap();
    assert_mentions(wgpu31::device_and_queue(&cpu).unwrap_err(), &["cpu", "open `wgpu`"]);
    assert_mentions(wgpu31::segments(&table).unwrap_err(), &["`Odd` is on cpu", "device `wgpu`"]);
}
