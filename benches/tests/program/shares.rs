//! Ranks and restarts on files of which they decode only a part.

use std::fs;
use std::path::Path;

use soa_core::Table;
use soa_core::workload::Rng;

use crate::restarts::{both, finish, start};
use crate::streaming::assert_same;
use crate::support::{Folder, assert_refused};

const TRIAD: &str = "apply triad --map b=value0 --map c=value1 --set s=2";

/// `rows` rows for [`TRIAD`]. Each of `changes` gives a row another `b`.
fn write(folder: &Folder, name: &str, rows: usize, changes: &[(usize, Option<f32>)]) {
    let mut rng = Rng::new(3);
    let mut all =
        Vec::from_iter((0..rows).map(|row| [Some(row as f32), Some(rng.below(1 << 24) as f32)]));
    changes.iter().for_each(|&(row, b)| all[row][0] = b);
    Table::<[Option<f32>; 2]>::from_iter(all).write_file(folder.path().join(name)).unwrap();
}

#[test]
fn any_number_of_ranks_writes_the_bytes_of_one() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = Folder::new();
    write(&folder, "in.parquet", 2500, &[]);
    write(&folder, "in.arrow", 301, &[]);
    let apply = format!("{TRIAD} --input in.parquet --input in.arrow --input in.parquet");
    folder.succeed(&format!("{apply} --output whole.parquet"));
    for ranks in [2, 3, 5] {
        let children = Vec::from_iter((0..ranks).map(|rank| {
            let memory = 20 << (rank % 3);
            let mut command =
                folder.command(&format!("{apply} --output {ranks}.parquet --memory {memory}kB"));
            command.env("PMI_RANK", rank.to_string()).env("PMI_SIZE", ranks.to_string());
            command.stderr(std::process::Stdio::piped()).spawn().unwrap()
        }));
        let said = String::from_iter(children.into_iter().map(finish));
        assert_eq!(said.matches("its share is done").count(), ranks - 1, "{said}");
        assert_same(&folder, "whole.parquet", &format!("{ranks}.parquet"));
    }
}

#[test]
fn a_bad_row_stops_its_own_rank_which_continues_once_it_is_mended_and_rows_are_added() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let (folder, plain) = (Folder::new(), format!("{TRIAD} --input in.parquet --output whole.csv"));
    let apply = plain.replace("whole.csv", "out.csv --memory 400kB --checkpoint saved");
    write(&folder, "in.parquet", 40_000, &[(39_000, None)]);
    let [mut first, second] = [0, 1].map(|rank| start(&folder, &apply, rank));
    let failed = second.wait_with_output().unwrap();
    let said = String::from_utf8(failed.stderr).unwrap();
    assert!(!failed.status.success() && said.contains(&folder.run(&plain).stderr), "{said}");
    // The other does all of its share, and is spared the wait for its partner.
    let last_step = folder.path().join("saved/rank-0.step-40000.checkpoint");
    while !last_step.exists() && first.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    first.kill().unwrap();
    first.wait().unwrap();
    assert!(last_step.exists());

    write(&folder, "in.parquet", 45_000, &[]);
    let said = both(&folder, &apply);
    assert!(said.iter().all(|said| said.contains("continuing after 32,768 rows")), "{said:?}");
    folder.succeed(&plain);
    assert_same(&folder, "whole.csv", "out.csv");
}

#[test]
fn ranks_may_have_copies_of_the_input_but_no_other() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = Folder::new();
    write(&folder, "in.parquet", 1000, &[]);
    write(&folder, "copy.parquet", 1000, &[]);
    // The footers are the same, and the rank that has this file does not decode that row.
    write(&folder, "other.parquet", 1000, &[(5, Some(6.0))]);
    folder.succeed(&format!("{TRIAD} --input in.parquet --output whole.csv"));
    let run = |second: &str| {
        let ranks = [(0, "in"), (1, second)].map(|(rank, name)| {
            start(&folder, &format!("{TRIAD} --input {name}.parquet --output {second}.csv"), rank)
        });
        let said = ranks.map(|rank| rank.wait_with_output().unwrap().stderr).concat();
        String::from_utf8(said).unwrap()
    };
    let said = run("copy");
    assert!(said.contains("its share is done") && !said.contains("error"), "{said}");
    assert_same(&folder, "whole.csv", "copy.csv");
    assert!(run("other").contains("another --input"));
}

#[test]
fn a_checkpoint_is_refused_for_another_value_mapping_or_setting() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = Folder::new();
    let apply = format!("{TRIAD} --input in.parquet --output out.csv --checkpoint saved");
    write(&folder, "in.parquet", 1000, &[]);
    folder.succeed(&apply);
    for other in [apply.replace("s=2", "s=3"), apply.replace("c=value1", "c=value0")] {
        assert_refused(&folder, &other, &["has results of another"]);
    }
    // The file keeps its place, its size, its footer and its time of modification.
    let path = folder.path().join("in.parquet");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    write(&folder, "other.parquet", 1000, &[(5, Some(6.0))]);
    fs::write(&path, fs::read(folder.path().join("other.parquet")).unwrap()).unwrap();
    fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
    assert_refused(&folder, &apply, &["has results of another"]);

    write(&folder, "in.csv", 1000, &[]);
    let finished = folder.run(&apply.replace("in.parquet", "in.csv"));
    assert_eq!((finished.status, &*finished.stderr), (Some(0), "continuing after 1,000 rows\n"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_restart_does_not_read_what_is_done() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = Folder::new();
    write(&folder, "in.parquet", 100_000, &[]);
    let apply =
        "apply count_inside --map x=value0 --map y=value1 --input in.parquet --checkpoint saved";
    // A shell's count includes that of its children.
    let [first, second] = ["first", "second"].map(|name| {
        let script = "\"$@\" && sed -n 's/^rchar: //p' /proc/$$/io";
        let finished = folder.run_in_shell(script, &format!("{apply} --output {name}.csv"));
        finished.stdout.trim().parse::<u64>().unwrap_or_else(|_| panic!("{finished:?}"))
    });
    let size = fs::metadata(folder.path().join("in.parquet")).unwrap().len();
    assert!(second + size * 9 / 10 < first, "{first} and then {second} bytes, of {size}");
    assert_same(&folder, "first.csv", "second.csv");
}

/// Each has the first 1,000 of these rows from two ranks: in blocks of 256, and in halves.
#[test]
fn the_stored_checkpoints_of_two_ranks_are_continued() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    for fixture in ["apply-v1-blocks", "apply-v1-shares"] {
        let (folder, apply) =
            (Folder::new(), "apply count_inside --input in.parquet --map x=value0 --map y=value1");
        let rows = (0..1700).map(|row| [row as f32 / 2048.0, 0.875]);
        Table::<[f32; 2]>::from_iter(rows).write_file(folder.path().join("in.parquet")).unwrap();
        let saved = folder.path().join("saved");
        fs::create_dir(&saved).unwrap();
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
        for entry in fs::read_dir(fixtures.join(fixture)).unwrap().flatten() {
            fs::copy(entry.path(), saved.join(entry.file_name())).unwrap();
        }
        let said = both(&folder, &format!("{apply} --output out.csv --checkpoint saved"));
        assert!(said.iter().all(|said| said.contains("continuing after 1,000 rows")), "{said:?}");
        folder.succeed(&format!("{apply} --output whole.csv"));
        assert_same(&folder, "whole.csv", "out.csv");
    }
}
