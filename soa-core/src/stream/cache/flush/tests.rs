//! A crash after every byte that a flush writes, and after every step of the recovery from that.

use std::fs;
use std::path::{Path, PathBuf};

use super::super::shards::Change;
use super::super::warm::Warm;
use super::super::{Shards, write_row_file};
use crate::{Record, Schema, Table};

const ROWS: u64 = 9;
const CHANGED: [u64; 5] = [7, 0, 4, 2, 8];

#[derive(Clone, Copy, Record)]
struct Gain(u32);

type Files = Vec<Vec<u8>>;

fn old(id: u64) -> u32 {
    0x0101_0101 * id as u32
}

fn new(id: u64) -> u32 {
    if CHANGED.contains(&id) { !old(id) } else { old(id) }
}

fn write_shards(folder: &Path) -> Vec<PathBuf> {
    let write = |first: u64| {
        let path = folder.join(format!("{first}.rows"));
        let rows = Table::<Gain>::from_iter((first..first + 3).map(old).map(Gain));
        write_row_file(&path, first, [Ok(rows)]).unwrap();
        path
    };
    [0, 3, 6].map(write).into()
}

/// What the disk has after `changes`. Of the files that `loses` picks, what was not synced is gone,
/// except that they keep their length if `keeps_length`.
fn after(
    start: &Files,
    changes: &[(usize, Change)],
    loses: impl Fn(usize) -> bool,
    keeps_length: bool,
) -> Files {
    let (mut cached, mut synced) = (start.clone(), start.clone());
    for (shard, change) in changes {
        let file = &mut cached[*shard];
        match change {
            Change::Write(place, bytes) => {
                file.resize(file.len().max(*place as usize + bytes.len()), 0);
                file[*place as usize..][..bytes.len()].copy_from_slice(bytes);
            }
            Change::Truncation(len) => file.truncate(*len as usize),
            Change::Sync => synced[*shard].clone_from(file),
        }
    }
    let pairs = cached.into_iter().zip(synced).enumerate();
    let kept = pairs.map(|(shard, (cached, mut synced))| {
        if keeps_length {
            synced.resize(cached.len(), 0);
        }
        if loses(shard) { synced } else { cached }
    });
    kept.collect()
}

/// Each state in which a kill or a power cut can leave the files, in the order of time.
fn crashes(start: &Files, changes: &[(usize, Change)]) -> Vec<Files> {
    let mut states = Vec::new();
    for done in 0..=changes.len() {
        for (lost, keeps_length) in (0..8).flat_map(|lost| [(lost, false), (lost, true)]) {
            let state = after(start, &changes[..done], |s| lost >> s & 1 == 1, keeps_length);
            if !states.contains(&state) {
                states.push(state);
            }
        }
        if let Some((shard, Change::Write(place, bytes))) = changes.get(done) {
            for len in 1..bytes.len() {
                let torn = [(*shard, Change::Write(*place, bytes[..len].into()))];
                states.push(after(start, &[&changes[..done], &torn].concat(), |_| false, false));
            }
        }
    }
    states
}

fn open(paths: &[PathBuf], state: &Files) -> Shards {
    paths.iter().zip(state).for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    Shards::open(paths, Schema::of::<Gain>()).unwrap()
}

/// Whether the files have all of the changes. If not, they must have none.
fn are_new(shards: &mut Shards) -> bool {
    let (ids, mut rows) = (Vec::from_iter(0..ROWS), Vec::new());
    shards.read(&ids, |_, row| rows.push(u32::from_le_bytes(row.try_into().unwrap()))).unwrap();
    let are = |value: fn(u64) -> u32| rows.iter().copied().eq((0..ROWS).map(value));
    assert!(are(old) || are(new), "{rows:08x?}");
    are(new)
}

/// Changes more rows than the host keeps, and gives what that does to the files.
fn change_and_flush(shards: Shards) -> Vec<(usize, Change)> {
    let mut warm = Warm::new(shards, 2, 4);
    CHANGED.iter().for_each(|&id| warm.write(id, &new(id).to_le_bytes()).unwrap());
    warm.flush().unwrap();
    assert!(are_new(&mut warm.files));
    warm.files.changes.clone()
}

#[test]
fn a_crash_at_any_point_of_a_flush_or_of_its_recovery_leaves_all_changes_or_none() {
    let folder = tempfile::tempdir().unwrap();
    let paths = write_shards(folder.path());
    let read = || Files::from_iter(paths.iter().map(|path| fs::read(path).unwrap()));
    let start = read();
    let changes = change_and_flush(open(&paths, &start));
    let end = read();
    assert_eq!(after(&start, &changes, |_| true, false), end, "all is on the disk at the end");

    let (mut outcomes, mut longest) = ([0; 2], (Files::new(), Vec::new()));
    for state in crashes(&start, &changes) {
        let mut shards = open(&paths, &state);
        let is_new = are_new(&mut shards);
        outcomes[usize::from(is_new)] += 1;
        if shards.changes.len() > longest.1.len() {
            longest = (state, shards.changes.clone());
        }
        // The next flush works, and leaves nothing of the interrupted one.
        change_and_flush(shards);
        assert_eq!(read(), end);
    }
    assert!(outcomes.iter().all(|&count| count > 20), "{outcomes:?}");
    for state in crashes(&longest.0, &longest.1) {
        assert!(are_new(&mut open(&paths, &state)));
    }
}

#[test]
fn a_reader_that_was_open_before_the_crash_sees_no_torn_row() {
    let folder = tempfile::tempdir().unwrap();
    let paths = write_shards(folder.path());
    let start = Files::from_iter(paths.iter().map(|path| fs::read(path).unwrap()));
    let changes = change_and_flush(open(&paths, &start));
    let mut reader = open(&paths, &start);
    // It would refuse the changed files. This is about a change that their times do not show.
    reader.versions.clear();
    let outcomes = Vec::from_iter(crashes(&start, &changes).iter().map(|state| {
        paths.iter().zip(state).for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
        are_new(&mut reader)
    }));
    assert_eq!((outcomes.first(), outcomes.last()), (Some(&false), Some(&true)));
}
