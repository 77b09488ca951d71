//! Processes that are told that they are ranks, whose partners are late, elsewhere or imaginary.

use std::process::{Child, Stdio};

use crate::support::{CAMPAIGN, Folder, campaign_cells};

const TRIAD: &str = "apply triad --set s=2";

/// `in0.csv` and `in1.csv`, whose rows are more than one rank's block.
fn inputs() -> Folder {
    let text = |c| format!("b,c\n{}", String::from_iter((0..600).map(|b| format!("{b},{c}\n"))));
    Folder::new().with("in0.csv", text(0)).with("in1.csv", text(1))
}

#[track_caller]
fn assert_complete(folder: &Folder, output: &str, input: usize) {
    let expected = Vec::from_iter((0..600).map(|b| (b + 2 * input) as f64));
    assert_eq!(folder.columns(output)["a"], expected, "{output}");
}

fn task(folder: &Folder, (task, tasks): (usize, usize), arguments: &str) -> Child {
    let mut command = folder.command(&format!("{TRIAD} {arguments}"));
    command.env("SLURM_PROCID", task.to_string()).env("SLURM_NTASKS", tasks.to_string());
    command.env("SLURM_STEP_ID", "0").stdin(Stdio::null());
    command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Whether it has succeeded, and what it says.
fn outcome(child: Child) -> (bool, String) {
    let output = child.wait_with_output().unwrap();
    (output.status.success(), String::from_utf8(output.stderr).unwrap())
}

/// The cases run side by side, so that their waits for the missing ranks do too.
#[test]
fn when_all_have_succeeded_every_output_is_complete() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = inputs().with("lone.csv", "old");
    let cases = [
        (0, "lone.csv", 0, ""),
        (0, "own0.csv", 0, ""),
        (1, "own1.csv", 1, ""),
        (0, "half.csv", 0, ""),
        (2, "half.csv", 0, ""),
        (0, "same0.csv", 0, "--checkpoint same"),
        (1, "same1.csv", 0, "--checkpoint same"),
        (0, "other0.csv", 0, "--checkpoint other"),
        (1, "other1.csv", 1, "--checkpoint other"),
    ];
    let children = cases.map(|(rank, output, input, flags)| {
        task(&folder, (rank, 4), &format!("--input in{input}.csv --output {output} {flags}"))
    });
    let piped = task(&folder, (0, 4), "--input in0.csv --output /dev/null --checkpoint piped");
    let outcomes = children.map(outcome);
    assert!(outcomes.iter().all(|(has_succeeded, _)| *has_succeeded), "{outcomes:#?}");
    assert!(outcomes[0].1.contains("rank 1 has not come"), "{outcomes:#?}");
    for (_, output, input, _) in cases {
        assert_complete(&folder, output, input);
        assert!(!folder.path().join(format!("{output}.parts")).exists(), "{output}");
    }
    let (has_succeeded, said) = outcome(piped);
    assert!(!has_succeeded && said.contains("rank 1, which has not come"), "{said}");
}

#[test]
fn ranks_with_one_output_and_different_inputs_do_not_all_succeed() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = inputs();
    let start = |rank| task(&folder, (rank, 2), &format!("--input in{rank}.csv --output out.csv"));
    let failures = Vec::from_iter([0, 1].map(start).map(outcome).into_iter().filter(|(ok, _)| !ok));
    assert!(failures.iter().any(|(_, said)| said.contains("another --input")), "{failures:?}");
}

#[test]
fn ranks_cannot_share_standard_output() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = inputs();
    for flags in ["--output -", "--output - --checkpoint c", "--output /dev/stdout --checkpoint c"]
    {
        let (has_succeeded, said) =
            outcome(task(&folder, (0, 2), &format!("--input in0.csv {flags}")));
        assert!(!has_succeeded && said.contains("ranks cannot share it"), "{said}");
    }
}

#[test]
fn what_a_failed_job_has_left_gives_way_to_another_number_of_ranks() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = inputs();
    let bad = folder.text("in0.csv") + "x,1\n";
    let folder = folder.with("bad.csv", bad);
    assert!(!outcome(task(&folder, (2, 3), "--input bad.csv --output out.csv")).0);
    let start = |rank| task(&folder, (rank, 2), "--input in1.csv --output out.csv");

    let running = std::fs::File::open(folder.path().join("out.csv.parts/rank-2.lock")).unwrap();
    running.lock().unwrap();
    let (has_succeeded, said) = outcome(start(0));
    assert!(!has_succeeded && said.contains("delete this folder if it has ended"), "{said}");
    running.unlock().unwrap();

    let outcomes = [0, 1].map(start).map(outcome);
    assert!(outcomes.iter().all(|(has_succeeded, _)| *has_succeeded), "{outcomes:#?}");
    assert_complete(&folder, "out.csv", 1);
    assert!(!folder.path().join("out.csv.parts").exists());
}

#[test]
fn a_task_that_is_told_to_work_alone_takes_any_kernel_and_waits_for_nobody() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = inputs();
    let alone = outcome(task(&folder, (3, 4), "--input in1.csv --output out.csv --alone"));
    assert_eq!(alone, (true, String::new()));
    assert_complete(&folder, "out.csv", 1);
    let folder = folder.env("PMI_RANK", "1").env("PMI_SIZE", "2").with("v.csv", "value\n1\n3\n2\n");
    folder.succeed("apply argmax --input v.csv --output out.csv --alone");
    assert_eq!(folder.columns("out.csv")["row"], [1.0]);
}

#[test]
fn an_interactive_shell_is_no_rank() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    for (name, value) in [("SLURM_PTY_PORT", "40000"), ("SLURM_STEP_ID", "4294967290")] {
        let folder = inputs().env("SLURM_PROCID", "0").env("SLURM_NTASKS", "4");
        let folder = folder.env("SLURM_STEP_ID", "0").env(name, value);
        let finished = folder.run(&format!("{TRIAD} --input in0.csv --output out.csv"));
        assert_eq!((finished.status, finished.stderr.as_str()), (Some(0), ""));
        assert_complete(&folder, "out.csv", 0);
        folder.succeed(&format!("{CAMPAIGN} --out o"));
        assert_eq!(folder.cell_names("o"), campaign_cells());
    }
}
