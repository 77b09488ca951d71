//! What becomes of an unfinished output when its process ends.

use std::fs::{self, File};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, SystemTime};

use libc::{SIG_DFL, SIG_IGN, SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGSTOP, SIGTERM, c_int};

use crate::support::{Folder, PAIRS};

/// A third of the long output.
const EARLY: u64 = 4 << 20;
const SHORT_RUN: &str = "apply pair_mass --input short.csv --output other.csv";

fn folder() -> Folder {
    let long = format!("x\n{}", "1.5\n".repeat(100_000));
    Folder::new().with("long.csv", long).with("short.csv", PAIRS)
}

fn drafts(folder: &Folder) -> Vec<PathBuf> {
    let files = fs::read_dir(folder.path()).unwrap().map(Result::unwrap);
    let drafts = files.filter(|file| file.file_name().to_str().unwrap().starts_with(".soa-"));
    drafts.map(|file| file.path()).collect()
}

fn send(child: &Child, signal: c_int) {
    // SAFETY: the call takes no pointer, and a child that has not been waited for keeps its id.
    assert_eq!(unsafe { libc::kill(child.id() as libc::pid_t, signal) }, 0);
}

/// A process that has been started with `action` for `signal`, and is stopped while it writes.
fn stopped_writer(folder: &Folder, signal: c_int, action: libc::sighandler_t) -> Child {
    let mut command = folder.command("apply one_of_many --input long.csv --output out.csv");
    // SAFETY: `signal` may be called between `fork` and `exec`.
    unsafe {
        command.pre_exec(move || {
            libc::signal(signal, action);
            Ok(())
        })
    };
    // On a busy machine, a process can be through before it is seen.
    for _ in 0..20 {
        fs::write(folder.path().join("out.csv"), "earlier").unwrap();
        let mut child = command.spawn().unwrap();
        let written = || drafts(folder).iter().flat_map(fs::metadata).map(|d| d.len()).sum::<u64>();
        while child.try_wait().unwrap().is_none() {
            if written() > 0 {
                send(&child, SIGSTOP);
                if (1..EARLY).contains(&written()) {
                    return child;
                }
                send(&child, SIGCONT);
                child.wait().unwrap();
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    panic!("no draft was seen");
}

#[test]
fn a_signal_deletes_the_draft_and_still_ends_the_process() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        let folder = folder();
        let mut child = stopped_writer(&folder, signal, SIG_DFL);
        send(&child, signal);
        send(&child, SIGCONT);
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!((drafts(&folder), &*folder.text("out.csv")), (vec![], "earlier"));
    }
}

#[test]
fn a_signal_that_is_ignored_as_under_nohup_stays_ignored() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = folder();
    let mut child = stopped_writer(&folder, SIGHUP, SIG_IGN);
    send(&child, SIGHUP);
    send(&child, SIGCONT);
    assert!(child.wait().unwrap().success());
    assert_eq!(folder.text("out.csv").lines().count(), 100_001);
}

#[test]
fn the_next_run_deletes_the_draft_of_a_killed_process_and_not_that_of_a_live_one() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = folder();
    let mut child = stopped_writer(&folder, SIGTERM, SIG_DFL);
    let finished = folder.run(SHORT_RUN);
    let while_alive = drafts(&folder).len();
    send(&child, SIGKILL);
    child.wait().unwrap();
    assert_eq!((finished.status, while_alive, drafts(&folder).len()), (Some(0), 1, 1));
    folder.succeed(SHORT_RUN);
    assert_eq!(drafts(&folder).len(), 0);
}

#[test]
fn a_draft_of_another_host_stays_until_it_is_old_and_other_files_for_good() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = folder();
    let file = |name: &str, days: u64| {
        let file = File::create(folder.path().join(name)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(days * 86_400)).unwrap();
        file
    };
    let kept = [
        ".soa-config",
        ".soa-elsewhere-fresh6789012.draft",
        ".soa-elsewhere-locked789012.draft",
        ".soa-notes.draft",
    ];
    let files = [file(kept[0], 99), file(kept[1], 6), file(kept[2], 99), file(kept[3], 99)];
    files[2].lock().unwrap();
    file(".soa-elsewhere-old456789012.draft", 8);
    folder.succeed(SHORT_RUN);
    let mut left = drafts(&folder);
    left.sort();
    assert_eq!(left, kept.map(|name| folder.path().join(name)));
}
