//! An error or a panic in any stage ends an endless stream.

use std::panic::{self, AssertUnwindSafe};

use soa_core::prelude::*;
use soa_core::stream::Stream;
use soa_core::{Error, Fault};

use crate::support::{assert_fails, cpu, devices, digits, invert};

/// Lets `fail` happen to the sixth batch in `stage`. Gives the outcome and the batches that were done.
fn failing_in(
    stage: &str,
    stream: &Stream<'_>,
    fail: fn() -> Result<(), Error>,
) -> (Result<(), Error>, u32) {
    let check =
        |here: &str, number: u32| if here == stage && number == 5 { fail() } else { Ok(()) };
    let (mut computed, mut done) = (0, 0);
    let outcome = stream.run(
        (0..).map(|number| check("source", number).map(|()| digits::<Aos>(1, 900))),
        |_| {
            computed += 1;
            check("compute", computed - 1)
        },
        |_| check("sink", done).map(|()| done += 1),
    );
    (outcome, done)
}

/// With the little memory, the upload waits for room when the failure comes.
fn streams() -> [Stream<'static>; 3] {
    let roomy = Stream::new(&cpu(), 1 << 20);
    [roomy.clone(), roomy.overlap(false), Stream::new(&cpu(), 16_000).whole_batches()]
}

#[test]
fn an_error_reaches_the_caller_after_all_batches_before_it() {
    for stream in streams() {
        for (stage, message) in
            [("source", "no beam"), ("compute", "batch 5: no beam"), ("sink", "no beam")]
        {
            let (outcome, done) = failing_in(stage, &stream, || Err(Error::other("no beam")));
            assert_eq!((outcome.unwrap_err().to_string().as_str(), done), (message, 5), "{stage}");
        }
    }
}

#[test]
fn a_panic_reaches_the_caller_with_its_message() {
    for stream in streams() {
        for stage in ["source", "compute", "sink"] {
            let run = AssertUnwindSafe(|| failing_in(stage, &stream, || panic!("quench")));
            assert_eq!(
                panic::catch_unwind(run).unwrap_err().downcast_ref(),
                Some(&"quench"),
                "{stage}"
            );
        }
    }
}

#[test]
fn a_fault_names_its_batch_and_its_row_there_and_leaves_the_device_clean() {
    for device in devices() {
        let batch = |number| {
            let mut batch = digits::<Soa>(1, 5000);
            batch.columns_mut().charge[4321] = u32::from(number < 2);
            Ok(batch)
        };
        let outcome = Stream::new(&device, 20_000).run(
            (0..).map(batch),
            |part| invert::launch(&device, part),
            |_| Ok(()),
        );
        let Err(Error::Batch { number: 2, cause, .. }) = outcome else { panic!("{outcome:?}") };
        assert!(
            matches!(*cause, Error::Fault { row: 4321, fault: Fault::DivisionByZero, .. }),
            "{cause}"
        );
        device.sync().unwrap();
        assert_eq!(device.memory_in_use(), 0);
    }
}

#[test]
fn memory_that_others_take_meanwhile_is_an_error_of_the_upload() {
    let device = cpu();
    let batches = (0..).map(|number| {
        device.set_memory_budget(if number == 0 { u64::MAX } else { 0 });
        Ok(digits::<Soa>(1, 100 << number.min(4)))
    });
    let outcome = Stream::new(&device, 1 << 20).overlap(false).run(batches, |_| Ok(()), |_| Ok(()));
    assert_fails(outcome, &["batch 1: out of memory"]);
}

#[test]
fn a_memory_that_holds_no_row_says_so() {
    let outcome = Stream::new(&cpu(), 10).run(
        [Ok(digits::<Aos>(1, 99))],
        |_| Ok(()),
        |batch| Ok(batch.map(drop)?),
    );
    assert_fails(outcome, &["batch 0: ", "a single row needs 64 bytes, and the stream has 10"]);
}
