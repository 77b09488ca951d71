//! One campaign, shared among processes.

use std::process::Stdio;

use crate::support::{CAMPAIGN, Folder, assert_refused, campaign_cells};

#[test]
fn shards_that_start_together_share_a_folder_also_to_replace_it() {
    let folder = Folder::new();
    for flag in ["", "--force"] {
        let start = |shard| {
            let mut command =
                folder.command(&format!("{CAMPAIGN} --out o --shard {shard}/5 {flag}"));
            command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
        };
        for child in [0, 1, 2, 3, 4].map(start) {
            let output = child.wait_with_output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
        assert_eq!(folder.cell_names("o"), campaign_cells());
    }
    assert_refused(&folder, &format!("{CAMPAIGN} --out o --shard 3/5"), &["--resume"]);
}

#[test]
fn shards_in_folders_of_their_own_merge_and_a_missing_one_is_named() {
    let folder = Folder::new();
    for shard in 0..3 {
        folder.succeed(&format!("{CAMPAIGN} --out s{shard} --shard {shard}/3"));
        assert_eq!(
            folder.results(&format!("s{shard}")).len(),
            8,
            "both layouts of four comparisons"
        );
    }
    let finished = folder.run("report s0 s2 --out part");
    for text in [finished.stderr, folder.text("part/report.html"), folder.text("part/summary.md")] {
        assert!(text.contains("shard 1/3") && !text.contains("shard 2/3"), "{text}");
    }
    let finished = folder.run("report part s1 s0 --out all");
    assert_eq!((finished.status, finished.stderr.as_str()), (Some(0), ""));
    assert_eq!(folder.cell_names("all"), campaign_cells());

    let finished = folder.run("compare all part");
    assert!(
        finished.status == Some(2) && finished.stderr.contains("part is incomplete"),
        "{finished:#?}"
    );
    folder.succeed(&format!("{CAMPAIGN} --out again --shard 0/3"));
    assert!(
        folder.run("report all again").stderr.contains("4 of 8"),
        "a whole run hides no other's gaps"
    );
}

#[test]
fn slurm_gives_the_shard_unless_a_flag_does() {
    let folder = Folder::new().env("SLURM_PROCID", "1").env("SLURM_NTASKS", "4");
    let finished = folder.run(&format!("{CAMPAIGN} --out a"));
    assert!(
        finished.stderr.contains("shard 1/4") && folder.results("a").len() == 6,
        "{finished:#?}"
    );
    assert!(finished.stderr.contains("one in 4") && finished.stderr.contains("--shard 0/1"));
    folder.succeed(&format!("{CAMPAIGN} --out b --shard 0/1"));
    assert_eq!(folder.cell_names("b"), campaign_cells());
    for shard in ["2/2", "1", "0/0", "-1/2"] {
        assert_refused(&folder, &format!("{CAMPAIGN} --shard={shard}"), &["0/2 and 1/2"]);
    }
}

#[test]
fn under_mpirun_two_ranks_measure_each_cell_once() {
    let folder = Folder::new();
    let mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"];
    let Ok(output) = folder.command_under(&mpirun, &format!("{CAMPAIGN} --out o")).output() else {
        return soa_testing::skip("needs Open MPI's mpirun: apt install openmpi-bin");
    };
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(folder.cell_names("o"), campaign_cells());
    assert_eq!(folder.results("o").iter().filter(|cell| cell["place"]["shard"] == 1).count(), 12);
}

#[test]
#[cfg(feature = "cuda")]
fn each_rank_of_a_node_takes_its_own_gpu_unless_one_is_named() {
    if !crate::support::has_stand_in(soa_core::Backend::Cuda) {
        return;
    }
    for (local, asked, taken) in [
        ("0", "cuda", "cuda:0"),
        ("1", "cuda", "cuda:1"),
        ("2", "cuda", "cuda:0"),
        ("1", "cuda:0", "cuda:0"),
    ] {
        let folder = Folder::new().env("SOA_STAND_IN_DEVICES", "2").env("SLURM_LOCALID", local);
        let folder = folder.env("SLURM_PROCID", "0").env("SLURM_NTASKS", "4");
        let text =
            folder.succeed(&format!("run --kernel triad --rows 9 --layout soa --device {asked}"));
        assert!(text.contains(&format!("on {taken} ")), "{text}");
    }
}
