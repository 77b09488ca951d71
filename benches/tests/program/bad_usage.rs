//! Each mistake gets a message that names it, exit status 2 and no results.

use crate::support::{Folder, PAIRS, assert_refused};

#[test]
fn unknown_names_are_named() {
    let folder = Folder::new().with("in.csv", PAIRS);
    let apply = "apply pair_mass --input in.csv --output out.csv";
    for command in ["run", apply] {
        assert_refused(&folder, &format!("{command} --device cuda:99"), &["cuda:99"]);
        assert_refused(&folder, &format!("{command} --device abacus"), &["abacus", "cpu"]);
        assert_refused(&folder, &format!("{command} --layout aosoa0"), &["aosoa0", "aosoa8"]);
        assert_refused(&folder, &format!("{command} --set colour=1"), &["colour"]);
        assert_refused(&folder, &format!("{command} --set bz"), &["bz", "NAME=VALUE"]);
    }
    assert_refused(&folder, "run --kernel pos_vel,warp", &["`warp`", "propagate"]);
    assert_refused(&folder, "apply warp --input in.csv --output out.csv", &["`warp`"]);
    assert_refused(&folder, "jump", &["jump"]);
    assert_refused(&folder, "", &["subcommand"]);
    assert_refused(&folder, "apply pair_mass --output out.csv", &["--input"]);
}

#[test]
fn absurd_sizes_are_refused() {
    let folder = Folder::new().with("in.csv", PAIRS);
    for rows in ["0", "-5", "many", "5G", "99999999999999999999999"] {
        assert_refused(&folder, &format!("run --rows {rows}"), &["--rows", rows]);
    }
    let huge = "--layout aosoa18446744073709551615";
    assert_refused(&folder, &format!("run {huge}"), &["memory"]);
    assert_refused(
        &folder,
        &format!("apply pair_mass --input in.csv --output o {huge}"),
        &["memory"],
    );
    let many = ["soa"; 100].join(",");
    assert_refused(&folder, &format!("run --rows 1k,4G --layout {many}"), &["4,000,000,000 rows"]);
    assert_refused(&folder, "run --threads 0", &["--threads"]);
    assert_refused(&folder, "run --rows 4k --input in.csv", &["--rows", "--input"]);
}

#[test]
fn bad_files_are_named_and_leave_the_output_as_it_was() {
    let folder = Folder::new()
        .with("number.csv", PAIRS.replace("-4", "1.2.3"))
        .with("column.csv", PAIRS.replace("pz2", "other"))
        .with("out.csv", "earlier");
    for command in ["run --kernel pair_mass", "apply pair_mass --output out.csv"] {
        let refused = |file: &str, names: &[&str]| {
            assert_refused(&folder, &format!("{command} --input {file}"), names);
        };
        refused("number.csv", &["number.csv", "line 2", "py2", "1.2.3"]);
        refused("column.csv", &["column.csv", "pz2"]);
        refused("column.csv --set pz2=fast", &["pz2", "fast"]);
        refused("absent.csv", &["absent.csv"]);
    }
    assert_eq!(folder.text("out.csv"), "earlier");
}

#[test]
fn a_file_that_does_not_suit_every_kernel_needs_one_chosen() {
    assert_refused(&Folder::new().with("in.csv", PAIRS), "run --input in.csv", &["--kernel"]);
}

#[test]
fn a_file_without_rows_is_not_timed() {
    let folder = Folder::new().with("empty.csv", PAIRS.lines().next().unwrap());
    assert_refused(&folder, "run --kernel pair_mass --input empty.csv", &["empty.csv", "no rows"]);
}

#[test]
fn the_output_never_replaces_an_input() {
    let folder = Folder::new().with("in.csv", PAIRS);
    assert_refused(&folder, "apply pair_mass --input in.csv --output ./in.csv", &["in.csv"]);
    assert_eq!(folder.text("in.csv"), PAIRS);
    assert_refused(&folder, "apply pair_mass --input in.csv --output no/out.csv", &["no/out.csv"]);
}
