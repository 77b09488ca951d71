//! The program with a kernel whose records hold `Option`s.

use std::process::ExitCode;

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::support::{Folder, LAYOUTS, cells, is_timed, program_of};

#[derive(Clone, Copy, Record)]
struct Track {
    mother: Option<u32>,
    mass: Option<u32>,
}

#[kernel]
fn inherit(track: &mut Track, masses: Rows<u32>, otherwise: Option<u32>) {
    track.mass = match track.mother {
        Some(mother) => Some(masses.get(mother)),
        None => otherwise,
    };
}

type Data = (Vec<Track>, Vec<u32>, Option<u32>);

fn workload() -> Workload {
    let generate = |rows: usize, _: &mut Rng| {
        let track = |row| Track { mother: [None, Some(0), Some(1)][row % 3], mass: Some(9) };
        (Vec::from_iter((0..rows).map(track)), vec![10, 11], None)
    };
    let check = |(_, masses, otherwise): &Data, (after, ..): &Data| {
        after.iter().enumerate().try_for_each(|(row, Track { mother, mass })| {
            let expected = mother.map(|mother| masses[mother as usize]).or(*otherwise);
            let wrong = || Mismatch::new(row, "mass", format!("{mass:?}"), format!("{expected:?}"));
            (*mass == expected).then_some(()).ok_or_else(wrong)
        })
    };
    Workload::new("inherit", inherit::kernel(), generate, check).results(&["mass"])
}

/// The output, or the message. `@` stands for the folder.
fn apply(flags: &str) -> Result<String, String> {
    let folder = Folder::new().with("tracks.csv", "mother,mass\n1,?\n,?\n0,?\n");
    let folder = folder.with("a.csv", "masses\n10\n11\n").with("b.csv", "masses\n20\n21\n");
    let words = format!("bench apply inherit --output @out.csv {flags}");
    let words =
        words.split(' ').map(|word| word.replace('@', &format!("{}/", folder.path().display())));
    let mut message = Vec::new();
    match soa_bench::main_with(&[workload()], words, &mut std::io::sink(), &mut message) {
        ExitCode::SUCCESS => Ok(folder.text("out.csv")),
        _ => Err(String::from_utf8(message).unwrap()),
    }
}

const FILES: &str = "--input @tracks.csv --input masses=@a.csv";

#[test]
fn an_option_comes_from_a_column_or_a_setting() {
    for (flags, rows) in [
        ("--set otherwise=5", "1,11\n,5\n0,10\n"),
        ("--set otherwise=None", "1,11\n,\n0,10\n"),
        ("--set otherwise=None --memory 10kB", "1,11\n,\n0,10\n"),
        ("--set otherwise=5 --set mother=1", "1,11\n1,11\n1,11\n"),
        ("--set otherwise=5 --set mother=", ",5\n,5\n,5\n"),
    ] {
        assert_eq!(
            apply(&format!("{FILES} {flags}")),
            Ok(format!("mother,mass\n{rows}")),
            "{flags}"
        );
    }
    let message = apply(FILES).unwrap_err();
    assert!(message.contains("--set otherwise=VALUE"), "{message}");
}

#[test]
fn an_index_that_is_none_names_no_row_of_any_file() {
    let flags = "--input @tracks.csv --input masses=@b.csv --indices per-file --set otherwise=NA";
    let rows = "mother,mass\n1,11\n,\n0,10\n3,21\n,\n2,20\n";
    assert_eq!(apply(&format!("{FILES} {flags}")), Ok(rows.into()));
}

#[test]
fn a_run_checks_every_layout_and_maps_its_bytes() {
    let folder = Folder::new();
    let out = folder.path().join("out");
    let flags = ["run", "--rows=20", "--device=cpu", "--out", out.to_str().unwrap()];
    let (status, text) = program_of(&[workload()], flags);
    assert_eq!(status, ExitCode::SUCCESS, "{text}");
    assert!(LAYOUTS.iter().all(|layout| is_timed(cells(&text, layout)[0])), "{text}");
    let results = folder.text("out/results.json").replace([' ', '\n'], "");
    let map =
        r#""row_bytes":16,"reads":["mother.is_some","mother"],"writes":["mass.is_some","mass"]"#;
    assert!(results.contains(map), "{results}");
}
