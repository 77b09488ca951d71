//! A layout for each table, in each command.

use std::process::ExitCode;

use serde_json::Value;

use crate::conversions::workload;
use crate::support::{Folder, PAIRS, assert_refused, cells, devices, is_timed, program_of};

fn succeed(arguments: &str) -> String {
    let (status, text) = program_of(&[workload()], arguments.split(' '));
    assert_eq!(status, ExitCode::SUCCESS, "{arguments}: {text}");
    text
}

const MIXED: &str = "aos+cells@read=soa+seen=grouped/charge";

#[test]
fn a_pipeline_is_run_with_groups_and_a_conversion_on_every_device() {
    for device in devices() {
        let text =
            succeed(&format!("run --rows 50 --time 0 --layout {MIXED} --device {}", device.id));
        let result = cells(&text, MIXED)[0];
        assert!(result == "ok" || is_timed(result), "{text}");
    }
}

#[test]
fn inspect_gives_each_table_the_traffic_of_the_layout_that_its_kernel_gets() {
    let traffic = |layout: &str| {
        let text = succeed(&format!("inspect copy_cells --gpu MI50 --json --layout {layout}"));
        let found: Value = serde_json::from_str(&text).unwrap();
        [0, 1].map(|launch| found["launches"][launch]["layouts"][0]["traffic"][0].clone())
    };
    let ([read_aos, written_aos], [read_soa, written_soa]) = (traffic("aos"), traffic("soa"));
    assert!(read_aos != read_soa && written_aos != written_soa);
    assert_eq!(traffic("aos+cells@read=soa"), [read_soa, written_aos]);
    assert_eq!(traffic("aos+sorted=soa"), [read_aos, written_soa]);

    let source = |layout| succeed(&format!("inspect copy_cells --emit cuda --layout {layout}"));
    assert_eq!(source("aos+cells=soa+seen=soa+sorted=soa"), source("soa"));
    assert_ne!(source("soa+seen=aos"), source("soa"));
}

#[test]
fn a_kernel_is_run_resumed_tuned_and_applied_with_a_layout_for_one_table() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = Folder::new().with("in.csv", PAIRS);
    let work = "--kernel pair_mass --device cpu --rows 10 --layout";
    let run = format!("run --time 0 --out r {work}");
    folder.succeed(&format!("{run} aos,soa+pair=aos"));
    folder.succeed(&format!("{run} aos,SoA+pair=AoS --resume"));
    assert_eq!(folder.cell_names("r"), ["pair_mass aos 10", "pair_mass soa+pair=aos 10"]);
    let stored: Value = serde_json::from_str(&folder.text("r/results.json")).unwrap();
    let maps = &stored["kernels"][0]["tables"][0]["layouts"];
    assert!(maps[0][1].is_string() && maps[0][1] == maps[1][1], "{maps}");

    let tuned = folder.succeed(&format!("tune {work} soa+pair=aos"));
    let file = tuned.lines().find_map(|line| line.strip_prefix("stored in ")).unwrap();
    let tuning: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    assert_eq!(tuning["shapes"][0]["layout"], "aos");

    let apply = "apply pair_mass --input in.csv --output out.csv --layout soa+pair=aosoa8";
    for batches in ["", " --memory 1MB"] {
        folder.succeed(&format!("{apply}{batches}"));
        assert_eq!(folder.columns("out.csv")["mass"], [10.0, 4.0]);
    }
}

#[test]
fn a_table_that_no_kernel_has_is_refused_with_those_that_there_are() {
    let folder = Folder::new().with("in.csv", PAIRS);
    for command in [
        "run --kernel pair_mass",
        "check --kernel pair_mass --device cpu",
        "tune --kernel pair_mass",
        "advise --kernel pair_mass",
        "inspect pair_mass",
        "apply pair_mass --input in.csv --output out.csv",
    ] {
        let command = format!("{command} --layout soa+muons=aos");
        assert_refused(&folder, &command, &["`muons`", "the tables are pair"]);
    }
    let run = "run --kernel pair_mass --layout";
    assert_refused(&folder, &format!("{run} soa+pair=grouped/colour"), &["`colour`"]);
    assert_refused(&folder, &format!("{run} soa+pair@fit=aos"), &["cannot be converted"]);
    assert_refused(&folder, "advise --kernel pair_mass --search-time 1s", &["for a pipeline"]);
}

#[test]
fn a_name_or_a_step_that_would_change_nothing_in_a_pipeline_is_refused() {
    for (layout, part) in [
        ("soa+copies=aos", "the tables are cells, seen, sorted"),
        ("soa+cells@amplify=aos", "it can be converted in read"),
        ("soa+sorted@amplify=aos", "`sorted` cannot be converted"),
    ] {
        let (arguments, mut err) = (["bench", "run", "--layout", layout], Vec::new());
        let status = soa_bench::main_with(&[workload()], arguments, &mut Vec::new(), &mut err);
        let err = String::from_utf8(err).unwrap();
        assert!(status == ExitCode::from(2) && err.contains(part), "{layout}: {err}");
    }
}
