//! Loading a million tracks, in turns with pandas and pyarrow. `peer.py` is their side.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use soa_core::workload::Rng;
use soa_core::{Soa, Table};
use soa_kernels::Track;

fn main() {
    // `cargo test --benches` runs each benchmark once, unoptimised.
    let is_bench = std::env::args().any(|argument| argument == "--bench");
    let (rows, rounds) = if is_bench { (1_000_000, 9) } else { (1_000, 1) };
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
    println!("{rows} tracks, {} threads, medians of {rounds} turns", rayon::current_num_threads());
    println!(
        "{:<18} {:>5} {:>8} {:>8} {:>8}  ours / peer's (least to most)",
        "file", "MB", "write s", "read s", "peer s"
    );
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
            [ours, theirs, ours / theirs]
        }));
        let [ours, theirs, ratios] = [0, 1, 2].map(|figure| {
            let mut values = Vec::from_iter(turns.iter().map(|turn| turn[figure]));
            values.sort_by(f64::total_cmp);
            values
        });
        let (size, middle) = (path.metadata().expect("it exists").len() / 1_000_000, rounds / 2);
        println!(
            "{name:<18} {size:>5} {writing:>8.3} {:>8.3} {:>8.3}  {:.2} ({:.2} to {:.2})",
            ours[middle],
            theirs[middle],
            ratios[middle],
            ratios[0],
            ratios[rounds - 1]
        );
    }
    drop(requests);
    assert!(peer.wait().expect("it has started").success());
}

fn timed<R>(work: impl FnOnce() -> R) -> (f64, R) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}
