//! `run --out`: saving, refusing and resuming.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use soa_core::workload::Rng;

use crate::support::{CAMPAIGN, Folder, PAIRS, assert_refused, campaign_cells, cells, timed};

/// Each saved comparison of the campaign in `out`, with its text.
fn saved(folder: &Folder, out: &str) -> Vec<(PathBuf, String)> {
    let plans = fs::read_dir(folder.path().join(out).join("cells")).into_iter().flatten();
    let files = plans
        .flat_map(|plan| fs::read_dir(plan.unwrap().path()).unwrap())
        .map(|file| file.unwrap().path());
    let files = files.filter(|path| path.extension().is_some_and(|extension| extension == "json"));
    files.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
#[cfg(unix)]
fn a_campaign_that_is_killed_at_random_moments_ends_with_each_cell_once() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let (folder, mut rng, mut interruptions) = (Folder::new(), Rng::new(6), 0);
    // On a busy machine, the kills can miss all that lies between a campaign's start and its end.
    for nth in 0..50 {
        if nth >= 2 && interruptions >= 2 {
            break;
        }
        let out = &format!("o{nth}");
        // It waits ever longer, so it ends on any machine, and is hit on its way on any.
        let mut patience = Duration::from_millis(2);
        loop {
            let before = saved(&folder, out);
            let mut command = folder.command(&format!("{CAMPAIGN} --out {out} --resume"));
            let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            std::thread::sleep(patience.mul_f64(rng.uniform(0.7, 1.3)));
            child.kill().unwrap();
            let (status, after) = (child.wait().unwrap(), saved(&folder, out));
            assert!(before.iter().all(|cell| after.contains(cell)), "a finished cell has changed");
            match status.code() {
                Some(code) => break assert_eq!(code, 0),
                None if after.len() > before.len() => interruptions += 1,
                None => patience = patience.mul_f64(1.2),
            }
        }
        assert_eq!(folder.cell_names(out), campaign_cells());
    }
    assert!(interruptions >= 2, "{interruptions}");
}

#[test]
#[cfg(unix)]
fn a_disk_that_fills_up_costs_no_saved_cell() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    // No file may have more blocks than this. The first stops at the first cell, the second at the report.
    for (blocks, cells_saved) in [(2, 0), (20, 12)] {
        let folder = Folder::new();
        let limited = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" \"$@\"");
        let output = folder
            .command_under(&["sh", "-c", &limited], &format!("{CAMPAIGN} --out o"))
            .output()
            .unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && message.contains("--resume"), "{message}");
        assert_eq!(saved(&folder, "o").len(), cells_saved);
        assert!(!folder.path().join("o/results.json").exists());

        let text = folder.succeed(&format!("{CAMPAIGN} --out o --resume"));
        assert_eq!(cells(&text, "aos").len(), 12 - cells_saved);
        assert_eq!(folder.cell_names("o"), campaign_cells());
    }
}

#[test]
fn results_are_replaced_only_when_that_is_asked_for() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = Folder::new().with_results("foreign", []);
    folder.succeed(&format!("{CAMPAIGN} --out o"));
    let first = folder.text("o/results.json");
    assert_refused(&folder, &format!("{CAMPAIGN} --out o"), &["--resume", "--force"]);
    assert_refused(
        &folder,
        &format!("{CAMPAIGN} --out foreign --resume"),
        &["results.json", "--force"],
    );
    assert_refused(&folder, &format!("{CAMPAIGN} --out o --resume --force"), &["--resume"]);
    assert_refused(&folder, &format!("{CAMPAIGN} --resume"), &["--out"]);
    folder.succeed(&format!("{CAMPAIGN} --out o --resume"));
    assert_eq!(folder.text("o/results.json"), first);

    let folder = folder.with("o/notes.txt", "mine");
    folder
        .succeed("run --kernel triad --rows 5 --layout soa --device cpu --time 0 --out o --force");
    assert_eq!(
        (folder.cell_names("o"), saved(&folder, "o").len()),
        (vec!["triad soa 5".into()], 1)
    );
    assert_eq!(folder.text("o/notes.txt"), "mine");
}

#[test]
fn a_changed_plan_is_refused_and_the_change_is_named() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = Folder::new().with("in.csv", PAIRS);
    let run = "run --kernel pair_mass --input in.csv --device cpu --time 0 --out o --resume";
    folder.succeed(run);
    for (more, name) in [
        ("--layout soa", "layouts: aos,soa,aosoa8,aosoa32 there, and soa now"),
        ("--math fast", "math"),
        ("--cache cold", "cache"),
        ("--threads 1", "threads"),
        ("--set E1=9", "E1=9"),
        ("--shard 0/2", "shards"),
    ] {
        assert_refused(&folder, &format!("{run} {more}"), &["another plan", name]);
    }
    assert_refused(&folder.with("in.csv", PAIRS.replace("5,3", "6,3")), run, &["input checksum"]);
}

#[test]
fn a_damaged_cell_is_named_and_can_be_measured_again() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let (folder, run) = (Folder::new(), format!("{CAMPAIGN} --out o --resume"));
    folder.succeed(&run);
    let (path, text) = saved(&folder, "o").remove(0);
    fs::write(&path, &text[..100]).unwrap();
    assert_refused(&folder, &run, &[path.file_name().unwrap().to_str().unwrap(), "delete it"]);
    fs::remove_file(path).unwrap();
    assert_eq!(cells(&folder.succeed(&run), "aos").len(), 1);
    assert_eq!(folder.cell_names("o"), campaign_cells());
}

#[test]
fn results_that_only_the_report_has_are_never_lost() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let (folder, run) = (Folder::new(), format!("{CAMPAIGN} --out o --resume"));
    folder.succeed(&run);
    let whole = folder.text("o/results.json");
    fs::remove_dir_all(folder.path().join("o/cells")).unwrap();
    assert!(cells(&folder.succeed(&run), "aos").is_empty());
    assert_eq!(folder.text("o/results.json"), whole);

    let folder = folder.with_results("other", [timed("fit", "soa", "A", 1.0)]);
    folder.succeed("report o other --out o");
    assert_refused(&folder, &run, &["other runs"]);
}

#[test]
fn force_deletes_only_what_a_run_wrote() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = Folder::new();
    fs::create_dir_all(folder.path().join("o/cells/20240101")).unwrap();
    let folder = folder.with("o/cells/20240101/1.json", "mine");
    folder.succeed("run --kernel triad --rows 5 --device cpu --time 0 --out o --force");
    assert_eq!(folder.text("o/cells/20240101/1.json"), "mine");
}

#[test]
fn the_order_of_settings_is_no_part_of_the_plan_and_the_threads_are() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let (folder, run) =
        (Folder::new(), "run --kernel triad --rows 5 --device cpu --time 0 --out o --resume");
    folder.succeed(&format!("{run} --set b=1 --set c=2"));
    folder.succeed(&format!("{run} --set c=2 --set b=1"));
    assert_refused(
        &folder.env("RAYON_NUM_THREADS", "3"),
        &format!("{run} --set c=2 --set b=1"),
        &["threads"],
    );
}
