//! The memory that rows take, and more rows than it holds, here because of `ulimit -v`.

use std::io::Read;
use std::process::Stdio;

use crate::support::{Finished, Folder, assert_refused};

const LIMITED: &str = r#"ulimit -v 500000; exec "$@""#;

#[track_caller]
fn assert_refused_with(finished: Finished, parts: &[&str]) {
    let has_all = parts.iter().all(|part| finished.stderr.contains(part));
    assert!(finished.status == Some(2) && has_all, "{parts:?}: {finished:#?}");
}

fn folder() -> Folder {
    Folder::new().env("RAYON_NUM_THREADS", "2")
}

/// The most bytes that `apply` has held by the time that it writes. A full pipe stops it there.
fn peak_of_apply(rows: usize, layout: &str) -> f64 {
    let folder = folder().with("in.csv", format!("x\n{}", "1\n".repeat(rows)));
    let apply = format!("apply one_of_many --input in.csv --output - --layout {layout}");
    let mut child = folder.command(&apply).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    1024.0 * peak.unwrap().trim().parse::<f64>().unwrap()
}

#[test]
fn apply_holds_a_written_table_at_most_twice() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    // A row has 32 floats.
    let (few, many, row_bytes) = (2_000, 602_000, 128.0);
    let base = peak_of_apply(few, "soa");
    for layout in ["aos", "soa", "aosoa8"] {
        let copies = (peak_of_apply(many, layout) - base) / (row_bytes * (many - few) as f64);
        assert!((0.9..2.5).contains(&copies), "{layout}: {copies}");
    }
}

#[test]
fn built_in_data_that_exceeds_the_limit_is_refused_and_less_is_measured() {
    for command in ["run", "advise", "tune", "check"] {
        let arguments = format!("{command} --kernel propagate --device cpu --rows 2M");
        assert_refused_with(
            folder().run_in_shell(LIMITED, &arguments),
            &["2,000,000 rows", "memory"],
        );
    }
    let finished = folder().run_in_shell(LIMITED, "run --kernel propagate --device cpu --rows 1k");
    assert_eq!(finished.status, Some(0), "{finished:#?}");
}

#[test]
#[cfg(feature = "parquet")]
fn rows_that_do_not_fit_go_by_batches_or_are_refused_before_they_are_read() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    #[derive(Clone, Copy, soa_core::Record)]
    struct Curvature {
        q2pt: f32,
    }
    const ROWS: usize = 1_700_000;
    let folder = folder();
    let table = soa_core::Table::<Curvature>::from_iter([Curvature { q2pt: 0.5 }].repeat(ROWS));
    for name in ["in.parquet", "in.arrow", "in.csv.gz"] {
        table.write_file(folder.path().join(name)).unwrap();
        let input = format!("--input {name}");
        let finished =
            folder.run_in_shell(LIMITED, &format!("apply pt_histogram {input} --output o"));
        assert_eq!(finished.status, Some(0), "{finished:#?}");
        assert_eq!(folder.columns("o")["count"].iter().sum::<f64>(), ROWS as f64);

        // Only a footer tells the number of all rows.
        let rows = if name == "in.csv.gz" { "there is room for" } else { "at least 1700000 rows" };
        let run = format!("run --kernel pt_histogram --device cpu {input}");
        assert_refused_with(folder.run_in_shell(LIMITED, &run), &[name, rows]);
    }
    let from_a_pipe = format!("cat in.arrow | ({LIMITED})");
    let finished = folder.run_in_shell(&from_a_pipe, "apply pt_histogram --input - --output o");
    assert_refused_with(finished, &["at least 1700000 rows", "give --memory"]);
    let appends = "apply select_tracks --input in.parquet --map param.q2pt=q2pt \
                   --set param.tgl=0 --set chi2=0 --set n_clusters=9";
    let finished = folder.run_in_shell(LIMITED, &format!("{appends} --output o"));
    assert_refused_with(finished, &["at least 1700000 rows", "cannot run in batches"]);
}

#[test]
fn a_file_that_decodes_to_too_much_is_refused_with_the_flag_that_allows_it() {
    #[derive(Clone, Copy, soa_core::Record)]
    struct Curvature {
        q2pt: f32,
    }
    let folder = Folder::new();
    let table = soa_core::Table::<Curvature>::from_iter([Curvature { q2pt: 0.5 }; 100]);
    table.write_file(folder.path().join("in.csv.gz")).unwrap();
    let apply = "apply pt_histogram --input in.csv.gz --output o --max-decoded 100";
    assert_refused(&folder, apply, &["over 100 bytes", "raise that with --max-decoded"]);
}

#[test]
fn a_huge_file_is_not_read_as_results() {
    let folder = Folder::new();
    std::fs::File::create(folder.path().join("data")).unwrap().set_len(1 << 30).unwrap();
    assert_refused(&folder, "report data", &["data", "1 GiB"]);
}
