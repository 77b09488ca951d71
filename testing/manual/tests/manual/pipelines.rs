//! The blocks of the page on pipelines.

use soa_core::prelude::*;
use soa_core::{Download, Error, Fault, StepTime};

use crate::{Hit, Module, Outcome, hits_at, shift};

#[kernel]
fn select(hit: &Hit, far: &mut Append<Hit>) {
    if hit.x > 1.0 {
        far.push(*hit);
    }
}

#[test]
fn a_pipeline_runs_events_repeats_one_and_is_timed() -> Outcome {
    let (device, mut results) = (Device::open("cpu")?, Vec::new());
    let events = [hits_at(&[1.0, 2.0]), hits_at(&[3.0])];
    block!("docs/pipelines.md#pipelines");
    assert_eq!(results, [hits_at(&[2.5]), hits_at(&[3.5])]);

    let (mut pipeline, hits) = (device.pipeline(), hits_at(&[2.0; 3]));
    block!("docs/pipelines.md#steps-and-overflows");

    let event = |device: &Device| shift::launch(device, &mut device.upload(&hits)?, 1.0);
    block!("docs/pipelines.md#times-and-profilers");
    Ok(())
}

#[test]
fn two_queues_read_one_table() -> Outcome {
    #[kernel]
    fn align(hit: &mut Hit, modules: Rows<Module>) {
        hit.x += modules.get(hit.module).dx;
    }
    let (device, modules) = (Device::open("cpu")?, Table::<Module>::from([Module { dx: 0.5 }]));
    let events = [hits_at(&[1.0]), hits_at(&[3.0])];
    block!("docs/pipelines.md#queues");
    Ok(())
}
