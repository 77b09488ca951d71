//! `compare --builds`. Scripts with made-up times stand for the builds, unless the real one is named.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Folder, assert_refused};

const OFFER: &str =
    r#"{"works":[{"kernel":"fit","device":"cpu","rows":9}],"layouts":["aos","soa"]}"#;

/// Adds a build that gives these answers for `aos` and for `soa`.
fn with_build(folder: Folder, name: &str, [aos, soa]: [&str; 2]) -> Folder {
    let script = format!(
        "#!/bin/sh\necho a generator prints this\necho 'soa-turns-1 {OFFER}'\nwhile read -r line; do\n\
         case $line in *aos*) answer='{aos}' ;; *Stage*) answer='{soa}' ;; esac\n\
         echo \"soa-turns-1 $answer\"\ndone\n"
    );
    let folder = folder.with(name, script);
    fs::set_permissions(folder.path().join(name), PermissionsExt::from_mode(0o755)).unwrap();
    folder
}

#[test]
fn a_layout_that_is_slower_or_broken_is_a_regression() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = with_build(Folder::new(), "old", [r#"{"Ok":100}"#; 2]);
    let folder = with_build(folder, "slow", [r#"{"Ok":103}"#, r#"{"Ok":125}"#]);
    let wrong = r#"{"Err":{"is_bad":true,"text":"wrong: row 3"}}"#;
    let folder = with_build(folder, "wrong", [wrong, r#"{"Ok":100}"#]);

    let slow = folder.run("compare --builds old slow");
    let line = Vec::from_iter(slow.stdout.lines().nth(1).unwrap().split_whitespace()).join(" ");
    assert_eq!((slow.status, &*line), (Some(1), "slower fit soa cpu 9 rows 100 ns 1.25x 8"));
    assert!(slow.stdout.contains("2 cells compared in turns: 1 slower and 0 faster"), "{slow:#?}");
    assert!(folder.succeed("compare --builds slow old").contains("0 slower and 1 faster"));
    assert!(folder.succeed("compare --builds old slow --threshold 60").contains("0 slower"));

    let broken = folder.run("compare --builds old wrong");
    assert_eq!(broken.status, Some(1));
    assert!(broken.stdout.contains("fit as aos on cpu is now wrong: row 3"), "{broken:#?}");
    assert!(folder.succeed("compare --builds wrong old").contains("mended"));
}

#[test]
fn a_handicap_of_the_process_that_starts_last_is_no_regression() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let answers = [r#"{"Ok":'$ns'}"#; 2];
    let mut folder = Folder::new();
    for name in ["old", "new"] {
        folder = with_build(folder, name, answers);
        let handicap =
            "#!/bin/sh\nif rm started 2>/dev/null; then ns=150; else ns=100; : >started; fi\n";
        let script = folder.text(name).replace("#!/bin/sh\n", handicap);
        folder = folder.with(name, script);
    }
    assert!(folder.succeed("compare --builds old new").contains("0 slower and 0 faster"));
}

#[test]
fn each_pass_runs_new_copies_and_deletes_them() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = with_build(Folder::new(), "old", [r#"{"Ok":100}"#; 2]);
    let folder = with_build(folder, "new", [r#"{"Ok":108}"#; 2]);
    let script = folder.text("new").replace("#!/bin/sh\n", "#!/bin/sh\necho \"$0\" >>copies\n");
    let folder = folder.with("new", script);
    folder.succeed("compare --builds old new");
    let text = folder.text("copies");
    let copies = std::collections::HashSet::<_>::from_iter(text.lines());
    assert!(copies.len() == 7 && copies.iter().all(|copy| !fs::exists(copy).unwrap()), "{text}");
}

#[test]
fn the_program_takes_turns_with_itself() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let program = env!("CARGO_BIN_EXE_soa-bench");
    let mut command = Folder::new().command("compare --builds --threshold 1e9");
    command.current_dir(".").args([program, program]);
    command.args("-- --kernel triad,select_tracks --rows 50,60 --device cpu".split(' '));
    let finished = crate::support::Finished::of(command);
    let expected = "16 cells compared in turns: 0 slower and 0 faster";
    assert!(finished.status == Some(0) && finished.stdout.contains(expected), "{finished:#?}");
}

#[test]
fn what_is_no_build_is_refused() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = with_build(Folder::new(), "old", ["1"; 2]).with("results.json", "{}");
    assert_refused(&folder, "compare --builds old results.json", &["results.json", "two programs"]);
    assert_refused(&folder, "compare --builds old /bin/true", &["/bin/true offers nothing"]);
    assert_refused(&folder, "compare old old -- --kernel fit", &["--builds"]);
}
