//! `apply --checkpoint`, and several ranks.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::Duration;

use soa_core::workload::Rng;

use crate::streaming::{FIT, PROPAGATE, assert_same, tracks};
use crate::support::{Folder, assert_refused};

const FLAGS: &str = "--output out.csv --memory 200kB --checkpoint saved";

pub fn start(folder: &Folder, arguments: &str, rank: usize) -> Child {
    let mut command = folder.command(arguments);
    command
        .env("PMI_RANK", rank.to_string())
        .env("PMI_SIZE", "2")
        .stdin(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// What it says, once it has succeeded.
pub fn finish(child: Child) -> String {
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    said
}

/// What two ranks say that start together.
pub fn both(folder: &Folder, arguments: &str) -> [String; 2] {
    [0, 1].map(|rank| start(folder, arguments, rank)).map(finish)
}

/// The step and the file of the newest checkpoint of `rank`.
fn newest(folder: &Folder, rank: usize) -> Option<(u64, PathBuf)> {
    let paths = fs::read_dir(folder.path().join("saved")).ok()?.flatten().map(|entry| entry.path());
    let step = |path: &Path| {
        path.file_name()?
            .to_str()?
            .strip_prefix(&format!("rank-{rank}.step-"))?
            .strip_suffix(".checkpoint")?
            .parse()
            .ok()
    };
    paths.filter_map(|path| Some((step(&path)?, path))).max()
}

fn truncate(path: &Path, rng: &mut Rng) {
    let bytes = fs::read(path).unwrap();
    fs::write(path, &bytes[..rng.below(bytes.len() as u32) as usize]).unwrap();
}

#[test]
fn killing_a_rank_at_random_or_truncating_its_files_changes_no_byte() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let (folder, apply, mut rng) = (tracks(4000), format!("{FIT} {FLAGS}"), Rng::new(8));
    folder.succeed(&format!("{FIT} --output whole.csv"));
    let mut resumed = 0;
    for round in 0..6 {
        let _ = fs::remove_dir_all(folder.path().join("saved"));
        let (victim, step) = (round % 2, u64::from(512 * rng.below(8)));
        let mut ranks = [0, 1].map(|rank| start(&folder, &apply, rank));
        while newest(&folder, victim).map_or(0, |(step, _)| step) < step
            && ranks[victim].try_wait().unwrap().is_none()
        {
            std::thread::sleep(Duration::from_micros(200));
        }
        std::thread::sleep(Duration::from_micros(rng.below(3000).into()));
        // A launcher ends the other rank too, at once or when it has run its course.
        ranks[victim].kill().unwrap();
        if round % 3 == 0 {
            ranks[1 - victim].kill().unwrap();
        }
        ranks.iter_mut().for_each(|rank| _ = rank.wait().unwrap());
        match newest(&folder, victim) {
            Some((_, path)) if round >= 4 => truncate(&path, &mut rng),
            Some(_) if round == 3 => {
                truncate(&folder.path().join(format!("saved/rank-{victim}.results")), &mut rng)
            }
            _ => {}
        }

        let _ = fs::remove_file(folder.path().join("out.csv"));
        let said = both(&folder, &apply);
        resumed += usize::from(said.iter().all(|said| said.contains("continuing after")));
        assert_same(&folder, "whole.csv", "out.csv");
    }
    assert!(resumed >= 2, "{resumed}");
}

#[test]
fn a_run_continues_after_bad_input_is_mended_and_with_other_settings_of_memory_and_layout() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = tracks(3000);
    folder.succeed(&format!("{PROPAGATE} --output whole.csv"));
    let (steps, apply) = (folder.text("steps.csv"), format!("{PROPAGATE} {FLAGS}"));
    let folder = folder.with("steps.csv", Vec::from_iter(steps.lines().take(2001)).join("\n"));
    assert_refused(&folder, &apply, &["`step` has 2000 rows"]);

    let folder = folder.with("steps.csv", &steps);
    let finished = folder.run(&format!("{} --layout aos", apply.replace("200kB", "2MB")));
    assert_eq!(
        (finished.status, finished.stderr.as_str()),
        (Some(0), "continuing after 1,792 rows\n")
    );
    assert_same(&folder, "whole.csv", "out.csv");
    assert_eq!(
        folder.run(&apply.replace("out.csv", "again.csv")).stderr,
        "continuing after 3,000 rows\n"
    );
    assert_same(&folder, "whole.csv", "again.csv");
}

#[test]
fn the_checkpoint_of_another_job_is_refused_and_kept() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let (folder, apply) = (tracks(600), format!("{FIT} {FLAGS}"));
    folder.succeed(&apply);
    assert_refused(&folder, &format!("{PROPAGATE} {FLAGS}"), &["fit on cpu", "propagate on cpu"]);
    assert_refused(&folder, &format!("{apply} --set bz=2"), &["saved: has results of another"]);
    let clusters = folder.text("clusters.csv");
    let folder = folder.with("clusters.csv", clusters.replacen("39.3,", "39.4,", 1));
    assert_refused(&folder, &apply, &["saved: has results of another"]);
    let finished = folder.with("clusters.csv", clusters).run(&apply);
    assert!(
        finished.status == Some(0) && finished.stderr.starts_with("continuing after 600 rows"),
        "{finished:?}"
    );
}

#[test]
fn ranks_add_up_their_totals() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let (folder, apply) = (tracks(1100), "apply pt_histogram --input tracks.csv");
    folder.succeed(&format!("{apply} --output whole.csv"));
    let said = both(&folder, &format!("{apply} --output out.csv"));
    assert_eq!(said.concat().matches("its share is done").count(), 1, "{said:?}");
    assert_same(&folder, "whole.csv", "out.csv");
    assert!(!folder.path().join("out.csv.parts").exists());
}

#[test]
fn ranks_that_run_one_after_the_other_each_leave_a_whole_output_and_foreign_files() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let (folder, apply) = (tracks(600), format!("{PROPAGATE} --output out.csv"));
    folder.succeed(&format!("{PROPAGATE} --output whole.csv"));
    let parts = folder.path().join("out.csv.parts");
    fs::create_dir(&parts).unwrap();
    fs::write(parts.join("notes.txt"), "mine").unwrap();
    fs::write(parts.join(".soa-another.node-0123456789ab.draft"), "of a killed rank").unwrap();
    for rank in [1, 0] {
        finish(start(&folder, &apply, rank));
        assert_same(&folder, "whole.csv", "out.csv");
        fs::remove_file(folder.path().join("out.csv")).unwrap();
    }
    assert_eq!(
        Vec::from_iter(fs::read_dir(parts).unwrap().map(|entry| entry.unwrap().file_name())),
        ["notes.txt"]
    );
}

#[test]
fn rows_may_be_added_to_a_job_that_its_ranks_have_finished() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let (folder, apply) = (tracks(600), format!("{PROPAGATE} {FLAGS}"));
    both(&folder, &apply);
    let more = "--input tracks.csv --input step=steps.csv";
    let said = both(&folder, &format!("{apply} {more}"));
    assert!(said.iter().all(|said| said.contains("continuing after 600 rows")), "{said:?}");
    folder.succeed(&format!("{PROPAGATE} {more} --output whole.csv"));
    assert_same(&folder, "whole.csv", "out.csv");
}

#[test]
fn under_mpirun_three_ranks_write_the_bytes_of_one() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = tracks(2000);
    folder.succeed(&format!("{FIT} --output whole.csv"));
    let mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "3"];
    let Ok(output) = folder.command_under(&mpirun, &format!("{FIT} --output out.csv")).output()
    else {
        return soa_testing::skip("needs Open MPI's mpirun: apt install openmpi-bin");
    };
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.matches("its share is done").count() == 2, "{said}");
    assert_same(&folder, "whole.csv", "out.csv");
}

#[test]
fn a_checkpoint_folder_of_version_1_is_continued() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = Folder::new().with("in.csv", "b,c\n1,2\n3,4\n5,6\n");
    fs::create_dir(folder.path().join("saved")).unwrap();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/apply-v1"))
        .unwrap()
        .flatten()
    {
        fs::copy(entry.path(), folder.path().join("saved").join(entry.file_name())).unwrap();
    }
    let finished = folder.run(&format!("apply triad --input in.csv --set s=2 {FLAGS}"));
    assert_eq!((finished.status, finished.stderr.as_str()), (Some(0), "continuing after 2 rows\n"));
    assert_eq!(folder.columns("out.csv")["a"], [5.0, 11.0, 17.0]);
}
