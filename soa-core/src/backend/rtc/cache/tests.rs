use std::collections::BTreeSet;
use std::convert::Infallible;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};
use std::{env, thread};

use super::{Cache, MOST_BYTES, has_suffix, hash};

fn cache_in(folder: &Path) -> Cache {
    Cache { folder: folder.to_owned(), most_bytes: MOST_BYTES }
}

/// Whether `inputs` had to be compiled. The image is checked either way.
fn compiles(cache: &Cache, inputs: &[&str]) -> bool {
    let (image, mut compiled) = (inputs.join("|").repeat(100).into_bytes(), false);
    let inputs: Vec<_> = inputs.iter().map(|input| input.as_bytes()).collect();
    let found = cache.get(&inputs, || {
        compiled = true;
        Ok::<_, Infallible>(image.clone())
    });
    assert_eq!(found, Ok(image));
    compiled
}

fn files(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().unwrap().map(|file| file.unwrap().path()).collect()
}

fn make_older(path: &Path, seconds: u64) {
    let then = SystemTime::now() - Duration::from_secs(seconds);
    File::open(path).unwrap().set_modified(then).unwrap();
}

#[test]
fn an_entry_serves_only_the_same_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let cache = cache_in(folder.path());
    let all = [
        ["12.4", "sm_90", "a"],
        ["12.5", "sm_90", "a"],
        ["12.4", "sm_80", "a"],
        ["12.4", "sm_90", "b"],
        ["12.4", "sm_90a", ""],
    ];
    assert_eq!(all.map(|inputs| compiles(&cache, &inputs)), [true; 5]);
    assert_eq!(all.map(|inputs| compiles(&cache, &inputs)), [false; 5]);
}

#[test]
fn a_failed_compile_is_not_kept() {
    let folder = tempfile::tempdir().unwrap();
    let cache = cache_in(folder.path());
    assert_eq!(cache.get(&[b"a"], || Err("no")), Err("no"));
    assert!(compiles(&cache, &["a"]));
}

#[test]
fn a_damaged_entry_is_compiled_again_and_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let cache = cache_in(folder.path());
    assert!(compiles(&cache, &["a"]) && compiles(&cache, &["b"]));
    let [path, other] = [b"a", b"b"].map(|input| cache.path(&hash(&[input])));
    let whole = fs::read(&path).unwrap();
    let flipped =
        (0..whole.len()).map(|at| [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat());
    let cut = (0..whole.len()).map(|len| whole[..len].to_vec());
    for damaged in flipped.chain(cut).chain([whole.repeat(2), fs::read(other).unwrap()]) {
        fs::write(&path, damaged).unwrap();
        assert!(compiles(&cache, &["a"]));
        assert_eq!(fs::read(&path).unwrap(), whole);
    }
}

#[test]
fn a_draft_is_never_matched_and_goes_once_it_is_abandoned() {
    let [earlier, folder] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    compiles(&cache_in(earlier.path()), &["a"]);
    let [abandoned, recent] =
        ["0", "1"].map(|digit| folder.path().join(format!(".soa-far-{}.draft", digit.repeat(12))));
    for draft in [&abandoned, &recent] {
        fs::copy(&files(earlier.path())[0], draft).unwrap();
    }
    make_older(&abandoned, 8 * 24 * 3600);
    assert!(compiles(&cache_in(folder.path()), &["a"]));
    assert!(recent.exists() && !abandoned.exists());
}

#[test]
fn a_full_cache_drops_what_was_used_longest_ago_and_nothing_of_the_users() {
    let folder = tempfile::tempdir().unwrap();
    // An entry of one letter has 132 bytes.
    let cache = Cache { most_bytes: 3 * 132, ..cache_in(folder.path()) };
    let notes = folder.path().join("notes.txt");
    fs::write(&notes, [0; 1000]).unwrap();
    for (input, age) in [("a", 30), ("b", 20), ("c", 10)] {
        compiles(&cache, &[input]);
        make_older(&cache.path(&hash(&[input.as_bytes()])), age);
    }
    assert!(!compiles(&cache, &["a"]) && compiles(&cache, &["d"]));
    assert_eq!(
        ["a", "c", "d", "b"].map(|input| compiles(&cache, &[input])),
        [false, false, false, true]
    );
    assert!(notes.exists() && files(folder.path()).len() == 4);
}

/// Permissions would not stop root, so the folder is in a file, or in Linux's `/proc`.
#[test]
fn a_folder_that_cannot_be_written_only_costs_time() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read_only = cfg!(target_os = "linux").then(|| "/proc/self".into());
    for folder in read_only.into_iter().chain([file.path().join("cache")]) {
        let cache = cache_in(&folder);
        assert!(compiles(&cache, &["a"]) && compiles(&cache, &["a"]));
    }
}

const RACER: &str = "SOA_TEST_RACE_FOLDER";
const KEY: [u8; 32] = [7; 32];

/// Each process has its own image, whose length follows from its bytes.
fn image_of(byte: u8) -> Vec<u8> {
    vec![byte; 2000 + 16 * usize::from(byte)]
}

/// Writes and reads the entry until it is killed, and prints a line for each round.
fn race(cache: &Cache) -> ! {
    loop {
        cache.write(&KEY, &image_of(std::process::id() as u8)).unwrap();
        let image = cache.read(&KEY).expect("the entry is always there, and whole");
        assert!(image == image_of(image[0]));
        println!("round");
    }
}

#[test]
fn eight_processes_that_race_and_are_killed_never_read_a_bad_entry() {
    if let Some(folder) = env::var_os(RACER) {
        race(&cache_in(folder.as_ref()));
    }
    let folder = tempfile::tempdir().unwrap();
    let name = thread::current().name().unwrap().to_owned();
    let start = || -> Child {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", &name, "--nocapture"]).env(RACER, folder.path());
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    // Nobody holds the lock of a draft whose process was killed while writing. The next one deletes it.
    let abandoned = Mutex::new(BTreeSet::new());
    let killed_while_writing = || {
        let drafts = files(folder.path()).into_iter().filter(|path| has_suffix(path, ".draft"));
        let is_free = |path: &PathBuf| {
            File::open(path).is_ok_and(|file| file.try_lock_shared().is_ok() && path.exists())
        };
        let mut abandoned = abandoned.lock().unwrap();
        abandoned.extend(drafts.filter(is_free));
        abandoned.len()
    };
    // Each of eight lanes lets one process after another run some rounds, and kills it.
    let run_lane = |lane: usize| {
        let (mut rounds, mut lives) = (0, 0);
        while killed_while_writing() < 3 || rounds < 10_000 / 8 {
            let (mut child, wanted) = (start(), 20 + (37 * lives + 11 * lane) % 100);
            let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
            let done = output
                .by_ref()
                .filter(|line| line.as_ref().unwrap().ends_with("round"))
                .take(wanted)
                .count();
            child.kill().unwrap();
            let mut complaint = String::new();
            child.stderr.take().unwrap().read_to_string(&mut complaint).unwrap();
            child.wait().unwrap();
            assert_eq!((done, complaint.as_str()), (wanted, ""));
            (rounds, lives) = (rounds + done, lives + 1);
            assert!(lives < 2000, "no process is ever killed while it writes");
        }
    };
    thread::scope(|scope| (0..8).for_each(|lane| _ = scope.spawn(move || run_lane(lane))));
    let image = cache_in(folder.path()).read(&KEY).unwrap();
    assert!(image == image_of(image[0]));
}
