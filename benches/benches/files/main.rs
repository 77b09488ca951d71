//! Loading a million tracks, in turns with pandas and pyarrow. `peer.py` is their side.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use soa_core::workload::Rng;
use soa_core::{ReadOptions, Soa, Table};
use soa_kernels::Track;

fn main() {
    // `cargo test --benches` runs each benchmark once, unoptimised.
    let is_bench = std::env::args().any(|argument| argument == "--bench");
    let (rows, rounds) = if is_bench { (1_000_000, 15) } else { (1_000, 1) };
    let Some(mut python) = soa_testing::python() else { return };
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/files/peer.py");
    let mut peer = python
        .arg(script)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("Python starts");
    let mut requests = peer.stdin.take().expect("it is piped");
    let mut answers = BufReader::new(peer.stdout.take().expect("it is piped")).lines();
    let mut ask = |command: &str, path: &Path| {
        writeln!(requests, "{command} {}", path.display()).expect("the peer listens");
        let answer = answers.next().and_then(Result::ok).expect("the peer answers");
        let (seconds, digest) = answer.split_once(' ').expect("a time and a digest");
        (seconds.parse::<f64>().expect("a time"), digest.parse::<u64>().expect("a digest"))
    };

    let folder = tempfile::tempdir().expect("a temporary folder");
    let tracks =
        Table::<Track, Soa>::from_iter(soa_kernels::propagation_input(rows, &mut Rng::new(1)).0);
    let digest: u64 = tracks.columns().q2pt.iter().map(|value| u64::from(value.to_bits())).sum();
    println!(
        "{rows} tracks, {} threads, medians (and quartiles) of {rounds} turns",
        rayon::current_num_threads()
    );
    println!(
        "file                  MB  write s   peer s    new s   ours / peer's        reused s   ours / peer's"
    );
    // Arrow's allocator keeps its pages between turns, as this table does. A new one's are first cleared by the system.
    let mut reused = tracks.clone();
    for name in ["ours.csv", "ours.parquet", "pyarrow.parquet", "ours.arrow"] {
        let path = folder.path().join(name);
        let (mut writing, ()) = timed(|| tracks.write_file(&path).expect("it is written"));
        if name.starts_with("pyarrow") {
            writing = ask("rewrite", &path).0;
        }
        let turns = Vec::from_iter((0..rounds).map(|_| {
            let (ours, found) =
                timed(|| Table::<Track, Soa>::read_file(&path).expect("it is read"));
            assert!(found == tracks, "{name} has other rows");
            drop(found);
            let (theirs, their_digest) = ask("read", &path);
            assert_eq!(their_digest, digest, "the peer finds other rows in {name}");
            reused.clear();
            let (again, outcome) = timed(|| reused.extend_from_file(&path, &ReadOptions::new()));
            assert!(outcome.is_ok() && reused == tracks, "{name} has other rows");
            [theirs, ours, ours / theirs, again, again / theirs]
        }));
        let [theirs, new, new_ratios, again, again_ratios] = [0, 1, 2, 3, 4].map(|figure| {
            let mut values = Vec::from_iter(turns.iter().map(|turn| turn[figure]));
            values.sort_by(f64::total_cmp);
            values
        });
        let (size, middle) = (path.metadata().expect("it exists").len() / 1_000_000, rounds / 2);
        let show = |times: &[f64], ratios: &[f64]| {
            let [low, median, high] = [1, 2, 3].map(|quarter| ratios[rounds * quarter / 4]);
            format!("{:>8.3}   {median:.2} ({low:.2} to {high:.2})", times[middle])
        };
        let (new, again) = (show(&new, &new_ratios), show(&again, &again_ratios));
        println!("{name:<18} {size:>5} {writing:>8.3} {:>8.3} {new} {again}", theirs[middle]);
    }
    drop(requests);
    assert!(peer.wait().expect("it has started").success());
}

fn timed<R>(work: impl FnOnce() -> R) -> (f64, R) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}
