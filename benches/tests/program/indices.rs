//! Indices into a table that comes from several files.

use std::process::ExitCode;

use soa_core::prelude::*;
use soa_core::workload::Workload;
use soa_kernels::{Cluster, Fit};

use crate::streaming::{FIT, assert_same, tracks};
use crate::support::{Folder, assert_refused};

const SECOND: &str = "--input tracks.csv --input task=tasks2.csv --input clusters=clusters2.csv";

/// A second set of files, whose clusters are moved, and whose indices start at `first`.
pub fn two_sets(first: impl Fn(u32) -> u32) -> Folder {
    let folder = tracks(20);
    let path = |name: &str| folder.path().join(name);
    let mut clusters = Table::<Cluster>::read_file(path("clusters.csv")).unwrap();
    clusters.columns_mut().y.iter_mut().for_each(|y| *y += 1e-3);
    clusters.write_file(path("clusters2.csv")).unwrap();
    let mut tasks = Table::<Fit>::read_file(path("tasks.csv")).unwrap();
    tasks.write_file(path("alone.csv")).unwrap();
    let start = first(clusters.len() as u32);
    tasks.columns_mut().first_cluster.iter_mut().for_each(|index| *index += start);
    tasks.write_file(path("tasks2.csv")).unwrap();
    folder
}

/// The χ² of the first set and of the second, each fitted alone.
pub fn chi2_alone(folder: &Folder) -> [Vec<f64>; 2] {
    let second = format!("apply fit {}", SECOND.replace("tasks2", "alone"));
    [FIT, &second].map(|apply| {
        folder.succeed(&format!("{apply} --output one.csv"));
        folder.columns("one.csv").remove("chi2").unwrap()
    })
}

#[test]
fn an_index_that_could_count_either_way_is_refused_until_a_flag_says_which() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let (folder, both) = (two_sets(|_| 0), format!("{FIT} {SECOND} --output out.csv"));
    let [first, second] = chi2_alone(&folder);
    assert_ne!(first, second);
    let words = ["`task.first_cluster`", "--indices per-file", "--indices across-files"];
    for flags in ["", "--memory 100kB"] {
        assert_refused(&folder, &format!("{both} {flags}"), &words);
        for (indices, later) in [("per-file", &second), ("across-files", &first)] {
            folder.succeed(&format!("{both} {flags} --indices {indices}"));
            assert_eq!(
                folder.columns("out.csv")["chi2"],
                [&first[..], later].concat(),
                "{indices}"
            );
        }
    }
    assert_refused(&folder, &FIT.replace("apply", &format!("run {SECOND} --kernel")), &words);
    let three = format!("{both} --input tracks.csv --input task=tasks.csv");
    assert_refused(&folder, &three, &["it comes from 3", "as many of each"]);
}

#[test]
fn an_index_beyond_its_own_file_counts_across_them() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let (folder, both) = (two_sets(|rows| rows), format!("{FIT} {SECOND}"));
    folder.succeed(&format!("{both} --output out.csv"));
    assert_eq!(folder.columns("out.csv")["chi2"], chi2_alone(&folder).concat());
    folder.succeed(&format!("{both} --output parts.csv --memory 100kB"));
    assert_same(&folder, "out.csv", "parts.csv");
    let per_file = format!("{both} --output out.csv --indices per-file");
    assert_refused(&folder, &per_file, &["tasks2.csv", "names rows beyond"]);
}

#[test]
fn a_file_that_is_cut_short_or_out_of_order_does_not_make_indices_count_across() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = two_sets(|_| 0);
    let clusters = folder.text("clusters.csv");
    let folder = folder.with("cut.csv", clusters.trim_end().rsplit_once('\n').unwrap().0);
    let words = ["neither fit", "--indices per-file", "--indices across-files"];
    for cut in ["clusters.csv", "clusters2.csv"] {
        let both = format!("{FIT} {SECOND} --output out.csv").replace(cut, "cut.csv");
        assert_refused(&folder, &both, &words);
    }
    let folder = two_sets(|rows| rows);
    let swapped = format!("apply fit {SECOND} {} --output out.csv", &FIT["apply fit".len()..]);
    assert_refused(&folder, &swapped, &words);
}

#[derive(Clone, Copy, Record)]
struct Cell {
    charge: u32,
}

#[derive(Clone, Copy, Record)]
struct Group {
    start: u32,
    end: u32,
    /// Negative for none.
    seed: i32,
    #[soa(default = 0)]
    total: u32,
}

#[kernel]
fn add_range(group: &mut Group, cells: Rows<Cell>) {
    for cell in group.start..group.end {
        group.total += cells.get(cell).charge;
    }
}

#[kernel]
fn add_seed(group: &mut Group, cells: Rows<Cell>) {
    if group.seed >= 0 {
        group.total += cells.get(group.seed as u32).charge;
    }
}

#[kernel]
fn add_half(group: &mut Group, cells: Rows<Cell>) {
    group.total += cells.get(group.start / 2).charge;
}

#[test]
fn the_indices_of_a_kernel_that_declares_none_are_found_in_its_code() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let workloads = [
        ("range", add_range::kernel()),
        ("seed", add_seed::kernel()),
        ("half", add_half::kernel()),
    ]
    .map(|(name, kernel)| Workload::new(name, kernel, |_, _| (vec![], vec![]), |_, _| Ok(())));
    let folder = (Folder::new().with("a.csv", "start,end,seed\n0,2,1\n2,2,-1\n"))
        .with("b.csv", "start,end,seed\n0,1,-1\n1,3,2\n")
        .with("cells_a.csv", "charge\n1\n2\n")
        .with("cells_b.csv", "charge\n10\n20\n40\n");
    let path = |name: &str| folder.path().join(name).display().to_string();
    let apply = |kernel: &str, flags: &[&str]| {
        let inputs = ["a.csv", "b.csv"].into_iter().flat_map(|name| {
            [
                format!("--input={}", path(name)),
                format!("--input=cells={}", path(&format!("cells_{name}"))),
            ]
        });
        let arguments = ["bench", "apply", kernel, "--output", &path("out.csv")].map(String::from);
        let arguments = arguments.into_iter().chain(inputs).chain(flags.iter().map(|&f| f.into()));
        let mut said = Vec::new();
        if soa_bench::main_with(&workloads, arguments, &mut Vec::new(), &mut said)
            == ExitCode::SUCCESS
        {
            return Ok(folder.columns("out.csv").remove("total").unwrap());
        }
        Err(String::from_utf8(said).unwrap())
    };
    for (kernel, field, per_file, across) in [
        ("range", "group.start", [3.0, 0.0, 10.0, 60.0], [3.0, 0.0, 1.0, 12.0]),
        ("seed", "group.seed", [2.0, 0.0, 0.0, 40.0], [2.0, 0.0, 0.0, 10.0]),
    ] {
        let said = apply(kernel, &[]).unwrap_err();
        assert!(said.contains(field) && said.contains("--indices per-file"), "{said}");
        assert_eq!(apply(kernel, &["--indices=per-file"]).unwrap(), per_file);
        assert_eq!(apply(kernel, &["--indices=across-files"]).unwrap(), across);
    }
    for flags in [&[][..], &["--indices=per-file"]] {
        assert!(apply("half", flags).unwrap_err().contains("run once for each file"));
    }
}
