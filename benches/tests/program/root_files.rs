//! ROOT files as `--input` and `--output`.

use std::path::Path;
use std::process::Stdio;

use soa_core::prelude::*;
use soa_kernels::Track;

use crate::indices::{chi2_alone, two_sets};
use crate::streaming::{PROPAGATE, assert_same, tracks};
use crate::support::{Folder, PAIRS, assert_refused};

/// Runs two ranks side by side, which must succeed.
fn two_ranks(folder: &Folder, arguments: &str) {
    let ranks = ["0", "1"].map(|rank| {
        let mut command = folder.command(arguments);
        command.envs([("SLURM_PROCID", rank), ("SLURM_NTASKS", "2"), ("SLURM_STEP_ID", "0")]);
        command.stderr(Stdio::piped()).spawn().unwrap()
    });
    for output in ranks.map(|rank| rank.wait_with_output().unwrap()) {
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn the_output_is_the_same_whole_in_batches_and_from_ranks() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = tracks(3000);
    let read = |name: &str| Table::<Track>::read_file(folder.path().join(name)).unwrap();
    read("tracks.csv").write_file(folder.path().join("tracks.root")).unwrap();
    folder.succeed(&format!("{PROPAGATE} --output out.csv"));
    let apply =
        format!("{} --output out.root:moved", PROPAGATE.replace("tracks.csv", "tracks.root"));
    folder.succeed(&apply);
    assert!(read("out.root:moved") == read("out.csv"));
    std::fs::rename(folder.path().join("out.root"), folder.path().join("whole.root")).unwrap();

    folder.succeed(&format!("{apply} --memory 24KiB"));
    assert_same(&folder, "whole.root", "out.root");
    std::fs::remove_file(folder.path().join("out.root")).unwrap();
    two_ranks(&folder, &format!("{apply} --memory 24KiB"));
    assert_same(&folder, "whole.root", "out.root");
}

#[test]
fn an_output_never_replaces_the_file_of_an_input() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = Folder::new().with("in.csv", PAIRS);
    folder.succeed("apply pair_mass --input in.csv --output z.root:a");
    for (input, output) in
        [("z.root:a", "z.root"), ("z.root", "z.root:b"), ("z.root:*", "z.root:b")]
    {
        let apply = format!("apply pair_mass --input {input} --output {output}");
        assert_refused(&folder, &apply, &["z.root", "is an input"]);
    }
    let apply = "apply pair_mass --input in.csv --output new.root:folder/a";
    assert_refused(&folder, apply, &["new.root:folder/a", "an RNTuple cannot be called"]);
}

#[test]
fn indices_into_the_trees_of_several_folders_count_as_for_several_files() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let Some(mut python) = soa_testing::python() else { return };
    let folder = two_sets(|_| 0);
    python.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/program/root_files.py"));
    python.args(["ao2d.root", "DF_1/track=tracks.csv", "DF_1/task=tasks.csv"]);
    python.args(["DF_1/cluster=clusters.csv", "DF_2/track=tracks.csv", "DF_2/task=tasks2.csv"]);
    assert!(
        python
            .arg("DF_2/cluster=clusters2.csv")
            .current_dir(folder.path())
            .status()
            .unwrap()
            .success()
    );
    let fit = |tracks: &str, clusters: &str| {
        format!(
            "apply fit --input ao2d.root:{tracks}/track --input task=ao2d.root:{tracks}/task \
             --input clusters=ao2d.root:{clusters}/cluster --output out.csv"
        )
    };

    let ([first, second], both) = (chi2_alone(&folder), fit("DF_*", "DF_*"));
    assert_refused(&folder, &both, &["`task.first_cluster`", "--indices per-file"]);
    for (flags, later) in
        [("per-file", &second), ("per-file --memory 100kB", &second), ("across-files", &first)]
    {
        folder.succeed(&format!("{both} --indices {flags}"));
        assert_eq!(folder.columns("out.csv")["chi2"], [&first[..], later].concat(), "{flags}");
    }
    for apply in [fit("DF_2", "DF_*"), fit("DF_*", "DF_1")] {
        for flags in ["", "--indices per-file"] {
            assert_refused(&folder, &format!("{apply} {flags}"), &["from the same folders"]);
        }
    }
}
