//! Streamed batches. The stand-in runs nothing before it is waited for, so a missing wait gives wrong rows.

use soa_core::Error;
use soa_core::prelude::*;
use soa_core::stream::Stream;

use crate::controls::{blocking_streams, context_is_active, copying_streams, fail_call};
use crate::fixtures::{Hit, hits, shift};
use crate::isolation::{isolated, name};

/// Whatever reaches the sink must be right.
fn stream(batches: usize) -> Result<(), Error> {
    let (device, mut done) = (Device::open(name())?, 0);
    let batch = |nth: usize| {
        Table::<Hit, Aos>::from_iter(hits(20).iter().map(|&hit| Hit { y: nth as f32, ..hit }))
    };
    let outcome = Stream::new(&device, 1 << 20).run(
        (0..batches).map(|nth| Ok(batch(nth))),
        |hits| shift::launch(&device, hits, 1.0),
        |found| {
            let mut expected = batch(done);
            shift::run(&mut expected, 1.0)?;
            assert_eq!(found?, expected);
            done += 1;
            Ok(())
        },
    );
    // Only that of the launches, or the look for faults would wait for the transfers.
    assert_eq!(blocking_streams(), 1);
    outcome.inspect(|()| assert_eq!(done, batches))
}

#[test]
fn uploads_and_downloads_have_a_stream_each_beside_that_of_the_launches() {
    isolated(&[], || {
        stream(20).unwrap();
        assert_eq!(copying_streams(), 3);
    });
}

#[test]
fn a_failure_of_any_call_ends_all_stages_and_leaks_nothing() {
    const UNKNOWN: i32 = 999;
    isolated(&[], || {
        let mut errors = 0;
        for nth in (1..).step_by(3) {
            fail_call(nth, UNKNOWN, false);
            errors += usize::from(stream(5).is_err());
            let has_failed = fail_call(0, 0, false) == 0;
            assert!(!context_is_active(), "after a failure of call {nth}");
            if !has_failed {
                break;
            }
        }
        assert!(errors > 20, "{errors}");
    });
}
