//! Accumulators over many tiles, and what they cost as the stand-in counts it.

use soa_core::prelude::*;

use crate::controls::{bytes_accessed, calls_of, waits};
use crate::fixtures::upload;
use crate::isolation::{isolated, isolated_once, open};

const ROWS: usize = 1_000_000;
const BINS: u32 = 100;

#[derive(Clone, Copy, Record)]
struct Track {
    pt: f32,
}

#[kernel]
fn add_up(track: &Track, sum: &mut Sum<f32>) {
    sum.add(track.pt);
}

#[kernel]
fn find_hardest(track: &Track, row: RowIndex, hardest: &mut Max<f32>) {
    hardest.offer(track.pt, row.get());
}

#[kernel]
fn fill(track: &Track, spectrum: &mut Histogram) {
    spectrum.fill(track.pt as u32 % BINS);
}

/// It has the form of the suite's `select_tracks`.
#[kernel]
fn select(track: &Track, row: RowIndex, min_pt: f32, selected: &mut Append<u32>) {
    if track.pt >= min_pt {
        selected.push(row.get());
    }
}

/// Checks that `launch` takes so many `dispatches`, touches little but its input and so many bytes
/// of `output`, and has less than a bit of scratch memory for each row.
#[track_caller]
fn assert_costs(device: &Device, dispatches: i64, output: usize, launch: impl FnOnce()) {
    device.sync().unwrap();
    let before = (calls_of(c"cuLaunchKernel"), bytes_accessed(), device.memory_in_use());
    launch();
    device.sync().unwrap();
    assert_eq!(calls_of(c"cuLaunchKernel") - before.0, dispatches);
    let (accessed, needed) = ((bytes_accessed() - before.1) as usize, 4 * ROWS + output);
    assert!((needed..needed + needed / 4).contains(&accessed), "{accessed} bytes for {needed}");
    let scratch = device.memory_in_use() - before.2;
    assert!(scratch < ROWS as u64 / 8, "{scratch} bytes of scratch memory");
}

#[test]
fn jagged_output_does_not_wait() {
    isolated(&[], || {
        let device = open();
        let tracks = upload(&device, &[1.0, 9.0, 8.0].map(|pt| Track { pt }));
        let before = waits();
        let mut selected = DeviceJagged::<u32, Soa, _>::with_capacity(&device, 3).unwrap();
        select::launch(&device, &tracks, 7.0, &mut selected).unwrap();
        assert_eq!(waits(), before);
        assert_eq!(selected.download().unwrap(), Lists::<u32>::from_iter([None, Some(1), Some(2)]));
    });
}

#[test]
fn look_back_passes_more_tiles_than_a_wide_warp_has_lanes() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    isolated_once(&[("SOA_STAND_IN_WARP", "64"), ("SOA_STAND_IN_BLOCKS", "100")], || {
        let device = open();
        let tracks = Vec::from_iter((0..200_003).map(|row| Track { pt: (row % 7) as f32 }));
        let mut selected = DeviceList::<u32>::with_capacity(&device, tracks.len()).unwrap();
        select::launch(&device, &upload(&device, &tracks), 6.0, &mut selected).unwrap();
        assert!(selected.download().unwrap().to_vec().into_iter().eq((6..200_003).step_by(7)));
    });
}

#[test]
fn a_million_rows_are_read_once_in_at_most_two_dispatches() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    isolated_once(&[], || {
        let device = open();
        let mut tracks = Vec::from_iter((0..ROWS).map(|row| Track { pt: (row % 8) as f32 }));
        tracks[777_000].pt = 108.0;
        let tracks = upload(&device, &tracks);

        let mut sum = device.upload_total(&Sum::default()).unwrap();
        assert_costs(&device, 2, 0, || add_up::launch(&device, &tracks, &mut sum).unwrap());
        assert_eq!(sum.download().unwrap().value(), 3_500_108.0);

        let mut hardest = device.upload_total(&Max::default()).unwrap();
        assert_costs(&device, 2, 0, || {
            find_hardest::launch(&device, &tracks, &mut hardest).unwrap();
        });
        assert_eq!(hardest.download().unwrap().get(), Some((108.0, 777_000)));

        let mut spectrum = device.upload_total(&Histogram::new(BINS)).unwrap();
        assert_costs(&device, 1, 0, || fill::launch(&device, &tracks, &mut spectrum).unwrap());
        let spectrum = spectrum.download().unwrap();
        assert_eq!([0, 7, 8, 9].map(|bin| spectrum.counts()[bin]), [124_999, 125_000, 1, 0]);

        let expected = Vec::from_iter((0..ROWS as u32).filter(|&r| r % 8 == 7 || r == 777_000));
        let mut selected = DeviceList::<u32>::with_capacity(&device, ROWS).unwrap();
        assert_costs(&device, 2, 4 * expected.len(), || {
            select::launch(&device, &tracks, 7.0, &mut selected).unwrap();
        });
        assert!(selected.download().unwrap().to_vec() == expected);
    });
}
