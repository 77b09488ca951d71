//! Faults, overflows and times name their step.

use soa_core::prelude::*;
use soa_core::{Error, Fault};

use crate::support::{Hit, check, devices, event, hits, numbers, select};

#[test]
fn an_overflow_names_its_step_and_the_event_runs_again_with_that_room() {
    for device in devices() {
        let (mut pipeline, ids) = (device.pipeline(), numbers(&device, &[5]));
        let hits = hits(0, 300, "soa");
        let (kept, sum) = pipeline.run(|device| event(device, &hits, (0, 60), &ids)).unwrap();
        let error = sum.wait().unwrap_err();
        assert_eq!(
            error.to_string(),
            "step `selection`, kernel `select`, row 180: the list `kept` of step `selection` is \
             full: it needed room for 100 rows and has 60; give the list more capacity"
        );
        assert_eq!(kept.wait().unwrap_err().to_string(), error.to_string());
        let Error::Fault { overflows, .. } = error else { panic!() };
        assert_eq!((overflows[0].step, overflows[0].kernel), (Some("selection"), "select"));
        let cut = (0, overflows[0].needed as usize);
        check(pipeline.run(|device| event(device, &hits, cut, &ids)).unwrap(), &hits, 0, 5);
        device.sync().unwrap();
    }
}

#[test]
fn one_error_has_all_overflows_of_an_event_and_none_is_left_for_the_next() {
    for device in devices() {
        let (mut pipeline, hits) = (device.pipeline(), hits(0, 30, "soa"));
        let mut attempt = |capacity, is_downloaded: bool| {
            let lists = pipeline.run(|device| {
                let hits = device.upload(&hits)?;
                let mut lists = Vec::new();
                for (layer, step) in (0..).zip(["inner", "outer"]) {
                    let mut kept = DeviceList::<Hit>::with_capacity(device, capacity)?;
                    device.step(step, || select::launch(device, &hits, layer, &mut kept))?;
                    lists.extend(is_downloaded.then(|| kept.start_download()).transpose()?);
                }
                Ok((lists, hits.start_download()?))
            });
            let (mut lists, hits) = lists.unwrap();
            match lists.pop().map_or_else(|| hits.wait().map(drop), |last| last.wait().map(drop)) {
                Err(Error::Fault { overflows, .. }) => {
                    Vec::from_iter(overflows.iter().map(|one| (one.step.unwrap(), one.needed)))
                }
                other => other.map(|()| Vec::new()).unwrap(),
            }
        };
        for is_downloaded in [true, false] {
            assert_eq!(attempt(4, is_downloaded), [("inner", 10), ("outer", 10)]);
            assert_eq!(attempt(10, is_downloaded), []);
        }
    }
}

#[test]
fn a_fault_names_its_step_and_fails_only_its_own_event() {
    for device in devices() {
        let (mut pipeline, ids) = (device.pipeline(), numbers(&device, &[5]));
        let hits = hits(0, 30, "soa");
        let [before, (kept, sum), after] = [0, 1, 0]
            .map(|layer| pipeline.run(|device| event(device, &hits, (layer, 10), &ids)).unwrap());
        check(before, &hits, 0, 5);
        for error in [kept.wait().unwrap_err(), sum.wait().unwrap_err()] {
            let Error::Fault { step, kernel, fault, .. } = error else { panic!("{error}") };
            assert_eq!((step, kernel, fault), (Some("labels"), "relabel", Fault::IndexOutOfRange));
        }
        check(after, &hits, 0, 5);
    }
}

#[test]
fn each_launch_and_algorithm_has_a_time_under_its_innermost_name() {
    for device in devices() {
        let (mut pipeline, mut ids) = (device.pipeline(), numbers(&device, &[0]));
        let (hits, mut results) = (hits(0, 30, "soa"), None);
        let (whole, steps) = device
            .time_steps(|_| {
                ids.fill(4)?;
                results = Some(pipeline.run(|device| {
                    device.step("event", || {
                        event(device, &hits, (0, 10), &ids)
                            .and_then(|all| ids.fill(9).map(|()| all))
                    })
                })?);
                Ok(())
            })
            .unwrap();
        check(results.unwrap(), &hits, 0, 4);
        assert_eq!(
            Vec::from_iter(steps.iter().map(|one| (one.step, one.kernel))),
            [
                (None, "fill"),
                (Some("selection"), "select"),
                (Some("labels"), "relabel"),
                (Some("event"), "fill")
            ]
        );
        assert_eq!(whole.duration, steps.iter().map(|one| one.elapsed.duration).sum());
    }
}
