//! Saving, resuming and deleting, on one rank and on several.

use std::fs;
use std::path::Path;
use std::sync::Barrier;

use soa_core::prelude::*;
use soa_core::stream::{Checkpoints, Snapshot};

use crate::support::{Channel, Side, assert_fails, channel};

/// Checks that what it resumes from is of the step that it says.
fn open(folder: impl AsRef<Path>, rank: usize, ranks: usize) -> Checkpoints {
    let (checkpoints, saved) = Checkpoints::open(folder, "job", rank, ranks).unwrap();
    let found = saved.map(|saved| saved.position("mark").unwrap());
    assert_eq!(found, checkpoints.step().map(|step| 7 * step));
    checkpoints
}

fn save(checkpoints: &mut Checkpoints, steps: impl IntoIterator<Item = u64>) {
    steps.into_iter().for_each(|step| {
        checkpoints.save(step, Snapshot::new().set_position("mark", 7 * step)).unwrap()
    });
}

/// The steps that `rank` has files for.
fn steps(folder: &Path, rank: usize) -> Vec<u64> {
    (0..100)
        .filter(|step| folder.join(format!("rank-{rank}.step-{step}.checkpoint")).exists())
        .collect()
}

/// Ranks that have saved the steps from 1 up to `last`, and were killed.
fn killed_at(last: &[u64]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut ranks = Vec::from_iter((0..last.len()).map(|rank| open(&folder, rank, last.len())));
    ranks.iter_mut().zip(last).for_each(|(rank, &last)| save(rank, 1..=last));
    folder
}

#[test]
fn tables_come_back_in_any_layout_with_totals_and_positions() {
    let (folder, channels) = (
        tempfile::tempdir().unwrap(),
        Table::<Channel, Aosoa<3>>::from_iter((0..700).map(channel)),
    );
    let (mut sum, mut snapshot) = (Sum::default(), Snapshot::new());
    sum.add(2.5f64);
    snapshot.set_table("channels", &channels).set_table("none", &Table::<Channel>::new());
    open(&folder, 0, 1)
        .save(0, snapshot.set_total("sum", &sum).set_position("frames", u64::MAX))
        .unwrap();

    let saved = Checkpoints::open(&folder, "job", 0, 1).unwrap().1.unwrap();
    assert_eq!(saved.table::<Channel, Aos>("channels").unwrap(), channels);
    assert_eq!(saved.table::<Channel, Soa>("channels").unwrap(), channels);
    assert_eq!(saved.table::<Channel, Grouped>("channels").unwrap(), channels);
    assert!(saved.table::<Channel, Soa>("none").unwrap().is_empty());
    assert_eq!(
        (saved.total::<Sum<f64>>("sum").unwrap(), saved.position("frames").unwrap()),
        (sum, u64::MAX)
    );
    assert_fails(saved.position("rows"), &["step-0.checkpoint", "no position `rows`", "frames"]);
}

#[test]
fn a_histogram_of_any_length_comes_back_and_is_not_taken_for_a_sum() {
    for bins in [0, 1, 3] {
        let (histogram, mut snapshot) = (Histogram::new(bins), Snapshot::new());
        snapshot.set_total("masses", &histogram);
        assert_eq!(snapshot.total::<Histogram>("masses").unwrap(), histogram);
        assert_fails(snapshot.total::<Sum<u64>>("masses"), &["saved as a histogram"]);
    }
}

#[test]
fn what_is_saved_loads_only_as_its_own_kind() {
    /// The fields of a minimum.
    #[derive(Clone, Copy, Debug, Record)]
    struct Offer {
        value: f32,
        row: u32,
    }

    let (folder, mut least, mut snapshot) =
        (tempfile::tempdir().unwrap(), Min::default(), Snapshot::new());
    least.offer(2.5f32, 7);
    snapshot.set_total("least", &least).set_total("most", &Max::<f32>::default());
    snapshot.set_total("sum", &Sum::<u64>::default());
    snapshot.set_table("offers", &Table::<Offer>::from_iter([Offer { value: 1.0, row: 0 }]));
    open(&folder, 0, 1).save(0, &snapshot).unwrap();

    let saved = Checkpoints::open(&folder, "job", 0, 1).unwrap().1.unwrap();
    assert_eq!(saved.total::<Min<f32>>("least").unwrap().get(), Some((2.5, 7)));
    assert_fails(
        saved.total::<Max<f32>>("least"),
        &["step-0.checkpoint", "`least` was saved as a minimum, and not as a maximum"],
    );
    assert_fails(saved.total::<Min<f32>>("most"), &["as a maximum, and not as a minimum"]);
    assert_fails(saved.total::<Histogram>("sum"), &["as a sum, and not as a histogram"]);
    assert_fails(saved.total::<Min<f32>>("offers"), &["as a table, and not as a minimum"]);
    assert_fails(saved.table::<Offer, Soa>("least"), &["as a minimum, and not as a table"]);
    assert_fails(saved.total::<Min<f64>>("least"), &["the minimum `least`", "was f32 and is f64"]);
}

#[test]
fn a_changed_record_is_refused_with_the_fields_named() {
    #[derive(Clone, Copy, Debug, Record)]
    #[repr(u8)]
    enum Sides {
        A = 1,
        C = 2,
    }
    #[derive(Clone, Copy, Debug, Record)]
    struct Changed {
        side: Sides,
        gain: u64,
        noise: [f32; 1],
    }
    #[derive(Clone, Copy, Debug, Record)]
    struct Reordered {
        side: Side,
        pedestal: i16,
        gain: u32,
    }
    #[derive(Clone, Copy, Debug, Record)]
    struct Renamed {
        side: Side,
        gain: u32,
        pedestal: i16,
    }

    let mut saved = Snapshot::new();
    saved.set_table("c", &Table::<Channel>::from_iter([channel(1)]));
    let changes = [
        "`side` was u8 {A = 1, C = 3}",
        "`gain` was u32 and is u64",
        "`pedestal` is gone",
        "`noise[0]` is new",
    ];
    assert_fails(saved.table::<Changed, Soa>("c"), &changes);
    assert_fails(saved.table::<Reordered, Soa>("c"), &["`gain` has moved", "`pedestal` has moved"]);
    assert_eq!(saved.table::<Renamed, Soa>("c").unwrap().read(0).pedestal, -1);
}

#[test]
fn a_late_rank_gets_the_step_of_the_early_one_whatever_that_has_saved_since() {
    let folder = killed_at(&[3, 6]);
    let mut early = open(&folder, 0, 2);
    assert_eq!(early.step(), Some(3));
    save(&mut early, 4..=9);
    drop(early);
    assert_eq!((open(&folder, 0, 2).step(), open(&folder, 1, 2).step()), (Some(3), Some(3)));
    assert_eq!(steps(folder.path(), 1).last(), Some(&3));
}

#[test]
fn ranks_agree_after_a_job_that_ended_before_all_had_started() {
    let folder = killed_at(&[2, 2]);
    save(&mut open(&folder, 0, 2), 3..=6);
    let mut first = open(&folder, 1, 2);
    assert_eq!(first.step(), Some(2));
    save(&mut first, 3..=7);
    let mut second = open(&folder, 0, 2);
    assert_eq!(second.step(), Some(2));
    save(&mut second, 3..=8);
    assert_eq!(steps(folder.path(), 0), [6, 7, 8]);
    drop((first, second));
    assert_eq!([1, 0].map(|rank| open(&folder, rank, 2)).map(|rank| rank.step()), [Some(7); 2]);
}

#[test]
fn a_step_is_deleted_only_once_two_newer_ones_are_complete_everywhere() {
    let folder = tempfile::tempdir().unwrap();
    let [mut fast, mut slow] = [0, 1].map(|rank| open(&folder, rank, 2));
    save(&mut fast, 1..=5);
    assert_eq!(steps(folder.path(), 0), [1, 2, 3, 4, 5]);
    save(&mut slow, 1..=3);
    save(&mut fast, [6]);
    assert_eq!([0, 1].map(|rank| steps(folder.path(), rank)), [vec![2, 3, 4, 5, 6], vec![2, 3]]);
    assert_fails(fast.save(6, &Snapshot::new()), &["must ascend"]);
}

#[test]
fn any_truncation_or_changed_byte_sends_all_ranks_to_the_step_before() {
    let name = "rank-1.step-4.checkpoint";
    let sound = fs::read(killed_at(&[5, 4]).path().join(name)).unwrap();
    for place in (0..sound.len()).step_by(5) {
        let flipped = [&sound[..place], &[!sound[place]], &sound[place + 1..]].concat();
        for damaged in [&sound[..place], &flipped] {
            let folder = killed_at(&[5, 4]);
            fs::write(folder.path().join(name), damaged).unwrap();
            let ranks = [place % 2, 1 - place % 2].map(|rank| open(&folder, rank, 2));
            assert_eq!(ranks.each_ref().map(Checkpoints::step), [Some(3); 2]);
            assert_eq!(ranks[0].damaged(), [folder.path().join(name)]);
        }
    }
}

#[test]
fn a_damaged_note_of_the_start_loses_nothing() {
    let folder = killed_at(&[5, 4]);
    fs::write(folder.path().join("rank-1.start"), "").unwrap();
    assert_eq!([0, 1].map(|rank| open(&folder, rank, 2).step()), [Some(4); 2]);
}

#[test]
fn ranks_that_start_together_and_stop_anywhere_agree() {
    const RANKS: usize = 4;
    let (folder, barrier, mut expected) = (tempfile::tempdir().unwrap(), Barrier::new(RANKS), None);
    let folder = folder.path().join("not/yet/there");
    for round in 0..25 {
        let run = |rank: usize| {
            barrier.wait();
            let mut checkpoints = open(&folder, rank, RANKS);
            let resumed = checkpoints.step();
            let count = (round * 7 + rank * rank * 3) % 6 + round % 2;
            save(&mut checkpoints, (resumed.map_or(0, |step| step + 1)..).take(count));
            (resumed, checkpoints.step())
        };
        let ends = std::thread::scope(|scope| {
            std::array::from_fn::<_, RANKS, _>(|rank| scope.spawn(move || run(rank)))
                .map(|thread| thread.join().unwrap())
        });
        assert_eq!(ends.map(|(resumed, _)| resumed), [expected; RANKS], "round {round}");
        expected = ends.iter().map(|&(_, last)| last).min().unwrap();
    }
    assert!(expected > Some(10));
}

#[test]
fn another_job_or_a_second_process_is_refused_and_deletes_nothing() {
    let folder = killed_at(&[5, 1]);
    assert_fails(Checkpoints::open(&folder, "other", 0, 2), &["\"job\", and this is \"other\""]);
    assert_fails(Checkpoints::open(&folder, "job", 0, 1), &["2 ranks, and this one has 1"]);
    assert_fails(Checkpoints::open(&folder, "job", 2, 2), &["no rank 2"]);
    assert_eq!(steps(folder.path(), 0), [1, 2, 3, 4, 5]);
    let _running = open(&folder, 1, 2);
    assert_fails(Checkpoints::open(&folder, "job", 1, 2), &["in use by another process"]);
}
