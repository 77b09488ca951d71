//! Taking turns with `peer.py`.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Instant;

pub struct Peer {
    process: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Peer {
    /// `None` if Python or a package is missing.
    pub fn start() -> Option<Self> {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/files/peer.py");
        let mut process = soa_testing::python()?
            .arg(script)
            .arg(rayon::current_num_threads().to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("Python starts");
        let answers = BufReader::new(process.stdout.take().expect("it is piped")).lines();
        Some(Self { process, answers })
    }

    /// The seconds that `command` has taken, and a digest of the rows.
    pub fn ask(&mut self, command: &str, path: &Path) -> (f64, u64) {
        let requests = self.process.stdin.as_mut().expect("it is piped");
        writeln!(requests, "{command} {}", path.display()).expect("the peer listens");
        let answer = self.answers.next().and_then(Result::ok).expect("the peer answers");
        let (seconds, digest) = answer.split_once(' ').expect("a time and a digest");
        (seconds.parse().expect("a time"), digest.parse().expect("a digest"))
    }

    pub fn end(mut self) {
        assert!(self.process.wait().expect("it has started").success());
    }
}

pub fn timed<R>(work: impl FnOnce() -> R) -> (f64, R) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    quarters(values)[1]
}

/// As in `1.09 (1.06 to 1.13)`.
pub fn quartiles(values: impl Iterator<Item = f64>) -> String {
    let [low, median, high] = quarters(values);
    format!("{median:.2} ({low:.2} to {high:.2})")
}

fn quarters(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| values[values.len() * quarter / 4])
}
