//! Work that the system kills is an error, even where the driver calls it finished, as on Metal.

use soa_core::__private::WgpuRestrictions;
use soa_core::prelude::*;
use soa_core::{AnyLayout, Error};

use crate::support::{Count, add, counts, restricted};

/// Runs `work` once with each of its submissions killed, and returns how many it has.
fn kill_each(work: impl Fn(&Device) -> Result<(), Error>) -> Option<u64> {
    for nth in 0.. {
        let killed_submission = Some(nth);
        let gpu = restricted(WgpuRestrictions { killed_submission, ..Default::default() })?;
        let Err(error) = work(&gpu) else {
            assert!(!gpu.is_lost());
            return Some(nth);
        };
        assert!(error.to_string().contains("did not run to its end"), "{nth}: {error}");
        assert!(gpu.is_lost() && matches!(gpu.sync(), Err(Error::Device { .. })), "{nth}");
    }
    None
}

fn upload(gpu: &Device) -> Result<DeviceTable<Count>, Error> {
    gpu.upload(&Table::from_iter(counts(1..100)))
}

#[test]
fn no_row_is_handed_out_after_any_submission_was_killed() {
    let submissions = kill_each(|gpu| {
        let mut table = upload(gpu)?;
        add::launch(gpu, &mut table, 1)?;
        add::launch(gpu, &mut table, 10)?;
        let converted = table.to_layout_with("aosoa8".parse::<AnyLayout>().unwrap())?;
        assert_eq!(converted.download()?.to_vec(), counts(12..111));
        Ok(())
    });
    // The upload, the launches, the conversion and the download.
    assert!(submissions.is_none_or(|count| count >= 5), "{submissions:?}");
}

#[test]
fn a_wait_finds_a_killed_launch_and_so_does_a_timer() {
    let waited = kill_each(|gpu| add::launch(gpu, &mut upload(gpu)?, 1).and_then(|()| gpu.sync()));
    assert!(waited.is_none_or(|count| count == 3), "{waited:?}");
    let timed = kill_each(|gpu| {
        let mut table = upload(gpu)?;
        gpu.time(|gpu| add::launch(gpu, &mut table, 1)).map(drop)
    });
    assert!(timed.is_none_or(|count| count >= 4), "{timed:?}");
}

#[test]
fn an_event_of_a_pipeline_is_one_submission_and_is_found_if_it_is_killed() {
    let submissions = kill_each(|gpu| {
        let mut pipeline = gpu.pipeline();
        for step in 1..4 {
            let download = pipeline.run(|gpu| {
                let mut table = upload(gpu)?;
                add::launch(gpu, &mut table, step)?;
                add::launch(gpu, &mut table, 10)?;
                table.start_download()
            })?;
            assert_eq!(download.wait()?.to_vec(), counts(11 + step..110 + step));
        }
        Ok(())
    });
    assert!(submissions.is_none_or(|count| count == 3), "{submissions:?}");
}
