//! `apply --memory`.

use std::fs;
use std::path::Path;

use soa_core::prelude::*;
use soa_kernels::{Cluster, Fit, Step, Track};

use crate::support::{Folder, assert_refused, devices};

pub const PROPAGATE: &str = "apply propagate --input tracks.csv --input step=steps.csv";
pub const FIT: &str =
    "apply fit --input tracks.csv --input task=tasks.csv --input clusters=clusters.csv";

/// `rows` tracks for [`PROPAGATE`] and [`FIT`], each a little different, whose clusters are out of order.
pub fn tracks(rows: u32) -> Folder {
    fn read<T: Record>(name: &str) -> Vec<T> {
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../kernels/tests/fixtures");
        Table::<T>::read_file(fixtures.join(name)).unwrap().to_vec()
    }
    fn write<T: Record>(folder: &Folder, name: &str, rows: impl IntoIterator<Item = T>) {
        Table::<T>::from_iter(rows).write_file(folder.path().join(name)).unwrap();
    }
    let (seeds, tasks, clusters) =
        (read::<Track>("fit.csv"), read::<Fit>("fit.csv"), read::<Cluster>("fit_clusters.csv"));
    let (folder, copies) = (Folder::new(), rows.div_ceil(seeds.len() as u32));
    let each = || (0..rows).map(|row| (row as usize % seeds.len(), row / seeds.len() as u32));
    write(
        &folder,
        "tracks.csv",
        each().map(|(nth, copy)| Track { y: seeds[nth].y + 1e-4 * copy as f32, ..seeds[nth] }),
    );
    let step = |(nth, _): (usize, _)| Step { to_x: seeds[nth].x + 2.0, bz: 5.0, ok: false };
    write(&folder, "steps.csv", each().map(step));
    let first =
        |nth: usize, copy| tasks[nth].first_cluster + copy * 7 % copies * clusters.len() as u32;
    write(
        &folder,
        "tasks.csv",
        each().map(|(nth, copy)| Fit { first_cluster: first(nth, copy), ..tasks[nth] }),
    );
    let moved = |copy| {
        clusters
            .iter()
            .map(move |&cluster| Cluster { z: cluster.z + 1e-5 * copy as f32, ..cluster })
    };
    write(&folder, "clusters.csv", (0..copies).flat_map(moved));
    folder
}

#[track_caller]
pub fn assert_same(folder: &Folder, a: &str, b: &str) {
    let [first, second] = [a, b].map(|name| fs::read(folder.path().join(name)).unwrap());
    assert!(first == second, "{a} and {b} differ");
}

fn names(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path()).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn input_of_over_ten_times_the_memory_gives_the_same_bytes_on_every_device() {
    // The tracks alone take 276 kB, and their clusters 1.5 MB.
    let folder = tracks(3000);
    for device in devices() {
        for (apply, flags) in
            [(PROPAGATE, "--memory 24KiB --layout aosoa8"), (FIT, "--memory 150kB")]
        {
            let apply = format!("{apply} --device {}", device.id);
            folder.succeed(&format!("{apply} --output whole.csv"));
            folder.succeed(&format!("{apply} --output parts.csv {flags}"));
            assert_same(&folder, "whole.csv", "parts.csv");
            // Some of the tracks are made to fail.
            assert!(folder.columns("parts.csv")["ok"].iter().sum::<f64>() > 1500.0);
        }
    }
    assert_eq!(
        names(&folder),
        ["clusters.csv", "parts.csv", "steps.csv", "tasks.csv", "tracks.csv", "whole.csv"]
    );
}

#[test]
fn every_format_has_the_same_bytes_over_several_pages() {
    soa_testing::not_in!(Unoptimised, "it has many rows");
    let rows = String::from_iter((0..200_000).map(|row| format!("{row},{}\n", row % 7)));
    let folder = Folder::new().with("in.csv", format!("b,c\n{rows}"));
    for format in
        &["tsv", "csv.gz", "parquet", "arrow"][..if cfg!(feature = "parquet") { 4 } else { 2 }]
    {
        let apply = "apply triad --input in.csv --input in.csv --set s=2";
        folder.succeed(&format!("{apply} --output whole.{format}"));
        folder.succeed(&format!("{apply} --output parts.{format} --memory 400kB"));
        assert_same(&folder, &format!("whole.{format}"), &format!("parts.{format}"));
    }
}

#[test]
fn histograms_counts_and_empty_inputs_are_the_same_too() {
    let folder = tracks(1500).with("none.csv", "x,y\n");
    let points = "apply count_inside --input tracks.csv --map x=snp --map y=tgl";
    let none = "apply triad --input none.csv --map b=x --map c=y --set s=2";
    for apply in [
        "apply pt_histogram --input tracks.csv",
        points,
        "apply count_inside --input none.csv",
        none,
    ] {
        folder.succeed(&format!("{apply} --output whole.csv"));
        folder.succeed(&format!("{apply} --output parts.csv --memory 30kB"));
        assert_same(&folder, "whole.csv", "parts.csv");
    }
}

#[test]
fn what_cannot_be_streamed_is_refused_and_leaves_nothing() {
    let folder = tracks(600).with("out.csv", "old").with("short.csv", "to_x,bz\n1,5\n");
    let folder = folder.with("bad.csv", "to_x,bz\n1,5\n1,five\n");
    let before = names(&folder);
    for (apply, words) in [
        ("apply argmax --input tracks.csv --memory 1MB", &["in batches", "index of its row"][..]),
        (
            "apply nbody --input tracks.csv --memory 1MB",
            &["`all` is prepared from the whole input"],
        ),
        (
            &format!("{PROPAGATE} --memory 100"),
            &["a single row needs", "needs a --memory of about"],
        ),
        (
            &format!("{FIT} --memory 2kB --layout aos"),
            &["a single row needs a cache of", "needs a --memory of about"],
        ),
        (
            "apply propagate --input tracks.csv --input step=short.csv --memory 1MB",
            &["`step` has 1 rows"],
        ),
        (
            "apply propagate --input tracks.csv --input step=bad.csv --memory 1MB",
            &["bad.csv, line 3"],
        ),
        (
            "apply pt_histogram --input tracks.csv --set min_log_pt=99 --memory 1MB",
            &["`min_log_pt` (99)"],
        ),
    ] {
        assert_refused(&folder, &format!("{apply} --output out.csv"), words);
        assert_eq!((folder.text("out.csv").as_str(), &names(&folder)), ("old", &before));
    }
    assert_refused(
        &folder,
        &format!("{PROPAGATE} --output no/out.csv --checkpoint c"),
        &["does not exist"],
    );
    assert_refused(
        &folder,
        &format!("{PROPAGATE} --output out.xlsx --checkpoint c"),
        &["is not written"],
    );
    assert_eq!(names(&folder), before);
}

#[test]
fn the_memory_that_a_refusal_asks_for_is_enough_for_that_row() {
    let (folder, mut memory, mut refusals) = (tracks(20), "1kB".to_owned(), 0);
    while let Some((_, rest)) = folder
        .run(&format!("{FIT} --output out.csv --memory {memory}"))
        .stderr
        .split_once("of about ")
    {
        (memory, refusals) = (rest.split(' ').next().unwrap().into(), refusals + 1);
        assert!(refusals < 4, "{rest}");
    }
    assert!(refusals > 0 && folder.columns("out.csv")["ok"].len() == 20);
}

#[test]
fn a_fault_names_its_row_in_the_input() {
    let folder = tracks(1500);
    let path = folder.path().join("tasks.csv");
    let mut tasks = Table::<Fit>::read_file(&path).unwrap();
    tasks.columns_mut().first_cluster[1300] = 9_000_000;
    tasks.write_file(&path).unwrap();
    let folder = folder.env("PMI_RANK", "1").env("PMI_SIZE", "2");
    let finished = folder.run(&format!("{FIT} --output out.csv --memory 150kB"));
    assert!(
        finished.status == Some(1) && finished.stderr.contains("row 1300: index out of range"),
        "{finished:?}"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn peak_memory_does_not_grow_with_the_input() {
    soa_testing::not_in!(Unoptimised, "it has many rows");
    let folder = tracks(20);
    let [tracks, tasks, clusters] =
        ["tracks.csv", "tasks.csv", "clusters.csv"].map(|name| folder.text(name));
    let repeated =
        |text: &str, times| text.to_owned() + &text.split_once('\n').unwrap().1.repeat(times);
    let folder = (folder
        .with("tracks.csv", repeated(&tracks, 1000))
        .with("tasks.csv", repeated(&tasks, 1000)))
    .with("clusters.csv", repeated(&clusters, 300));
    let peak = |copies: usize| {
        let inputs = FIT.strip_prefix("apply fit").unwrap().repeat(copies);
        let mut child = folder
            .command(&format!("apply fit {inputs} --output out.csv --memory 1MB"))
            .spawn()
            .unwrap();
        let (status, mut kilobytes) = (format!("/proc/{}/status", child.id()), 0u64);
        while child.try_wait().unwrap().is_none() {
            let text = fs::read_to_string(&status).unwrap_or_default();
            let now = text.lines().find_map(|line| {
                line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok()
            });
            kilobytes = now.unwrap_or(kilobytes);
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        assert!(child.wait().unwrap().success() && kilobytes > 0);
        kilobytes
    };
    // As tables, the further copies take 6 × 5.4 MB.
    // That would show in every run. On a busy machine, a run now and then peaks higher by chance.
    let (small, mut large) = (peak(2), Vec::new());
    let mut runs = (0..3).map(|_| peak(8)).inspect(|&kilobytes| large.push(kilobytes));
    assert!(runs.any(|kilobytes| kilobytes < small + 8_000), "{small} kB, and then {large:?} kB");
}
