//! Output to descriptors, and to readers that leave.

use std::fs;

use serde_json::Value;

use crate::support::{Finished, Folder, PAIRS, assert_refused};

const APPLY: &str = "apply pair_mass --input in.csv --output";

#[test]
fn rows_go_between_what_the_shell_writes_before_and_after() {
    let folder = Folder::new().with("in.csv", PAIRS);
    std::os::unix::fs::symlink("/dev/stdout", folder.path().join("link.csv")).unwrap();
    folder.succeed(&format!("{APPLY} plain.csv"));
    let expected = format!("before\n{}after\n", folder.text("plain.csv"));
    let mut outputs = vec![("-", 1), ("- --memory 1MB", 1), ("/dev/stdout", 1), ("link.csv", 1)];
    outputs.extend([("/dev/stderr", 2), ("/dev/fd/1", 1), ("/dev/fd/7", 7)]);
    outputs.extend(cfg!(target_os = "linux").then_some(("/proc/self/fd/1", 1)));
    for (output, n) in outputs {
        let group = format!(r#"{{ echo before >&{n}; "$@"; echo after >&{n}; }}"#);
        let script = format!("{group} {n}>log && {group} {n}>>log");
        let finished = folder.run_in_shell(&script, &format!("{APPLY} {output}"));
        assert_eq!(folder.text("log"), expected.repeat(2), "{output}: {finished:#?}");
    }
}

#[test]
fn a_dash_is_standard_input_too() {
    let folder = Folder::new().with("in.csv", PAIRS);
    folder.run_in_shell(r#"cat in.csv | "$@" >out.csv"#, "apply pair_mass --input - --output -");
    assert_eq!(folder.columns("out.csv")["mass"], [10.0, 4.0]);
}

#[test]
fn a_descriptor_that_is_not_open_is_refused() {
    let folder = Folder::new().with("in.csv", PAIRS);
    let finished = folder.run_in_shell(r#""$@" 3>&-"#, &format!("{APPLY} /dev/fd/3"));
    assert!(finished.status == Some(2) && finished.stderr.contains("not open"), "{finished:#?}");
}

#[test]
fn results_for_several_files_do_not_go_to_one_descriptor() {
    let folder = Folder::new().with("in.csv", "p0,p1,p2\n1,2,3\n");
    let (input, workloads) =
        (folder.path().join("in.csv"), crate::tutorial::kinematics::workloads());
    let arguments = ["bench", "apply", "pt_eta", "--set", "max_eta=1", "--output", "-", "--input"];
    let (arguments, mut err) = (arguments.into_iter().chain(input.to_str()), Vec::new());
    let status = soa_bench::main_with(&workloads, arguments, &mut std::io::sink(), &mut err);
    let message = String::from_utf8(err).unwrap();
    assert!(status == 2.into() && message.contains("`accepted` needs a file"), "{message}");
}

#[test]
fn the_report_of_check_goes_to_standard_output_once() {
    let check = "check --kernel pos_vel --device cpu --layout soa --rows 7 --large 1MB --out";
    let folder = Folder::new();
    for out in ["-", "/dev/stdout --force"] {
        folder
            .run_in_shell(r#"{ echo before; "$@"; echo after; } >log"#, &format!("{check} {out}"));
        let log = folder.text("log");
        assert!(
            log.starts_with("before\n# GPU check") && log.ends_with("failed.\nafter\n"),
            "{log}"
        );
        assert_eq!(log.matches("## Summary").count(), 1, "{log}");
    }
    assert_refused(&folder, &format!("{check} log"), &["--force"]);
}

fn without_a_reader(folder: &Folder, arguments: &str) -> Finished {
    let mut command = folder.command(arguments);
    command.stdout(std::io::pipe().unwrap().1);
    Finished::of(command)
}

#[test]
fn tune_stores_every_shape_although_its_reader_has_left() {
    let (folder, tune) = (Folder::new(), "tune --kernel pos_vel,triad --device cpu --layout soa");
    let finished = without_a_reader(&folder, &format!("{tune} --rows 5k --threads 2"));
    assert_eq!(finished.status, Some(0), "{finished:#?}");
    let files = fs::read_dir(folder.path().join("tuning")).unwrap().map(|f| f.unwrap().path());
    let file = Vec::from_iter(files.filter(|file| file.extension().is_some())).remove(0);
    let stored: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    assert_eq!(stored["shapes"].as_array().unwrap().len(), 2, "{stored}");
}

#[test]
fn a_command_that_ends_because_its_reader_has_left_says_so() {
    let folder = Folder::new().with("in.csv", PAIRS);
    for command in ["run", "advise"] {
        let work = "--kernel propagate,rotate --device cpu --layout soa --rows 9 --time 0";
        let finished = without_a_reader(&folder, &format!("{command} {work}"));
        assert!(finished.stderr.contains("1 comparison to go"), "{finished:#?}");
    }
    let finished = without_a_reader(&folder, &format!("{APPLY} -"));
    assert!(finished.status == Some(2) && finished.stderr.contains("pipe"), "{finished:#?}");
}
