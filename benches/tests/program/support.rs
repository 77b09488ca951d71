//! Running the program, and reading what it prints and writes.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use serde_json::{Value, json};
use soa_core::workload::Workload;
use soa_core::{Backend, DeviceInfo};
use tempfile::TempDir;

pub const LAYOUTS: [&str; 4] = ["aos", "soa", "aosoa8", "aosoa32"];
pub const CMS: &str = "data/Zmumu_Run2011A_masses.csv";

/// Two pairs of photons, back to back, whose masses are 10 and 4.
pub const PAIRS: &str = "E1,px1,py1,pz1,E2,px2,py2,pz2\n5,3,4,0,5,-3,-4,0\n2,0,0,2,2,0,0,-2\n";

/// A fresh folder that the program runs in, and the variables that it gets.
pub struct Folder(TempDir, Vec<(&'static str, OsString)>);

#[derive(Debug)]
pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn of(mut command: Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap(), Vec::new())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn with(self, name: &str, text: impl AsRef<[u8]>) -> Self {
        fs::write(self.path().join(name), text).unwrap();
        self
    }

    pub fn env(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.1.push((name, value.into()));
        self
    }

    pub fn with_copy(self, name: &str, of: &Path) -> Self {
        self.with(name, fs::read(of).unwrap())
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// The cells in the `results.json` of the folder `out`.
    pub fn results(&self, out: &str) -> Vec<Value> {
        let json: Value = serde_json::from_str(&self.text(&format!("{out}/results.json"))).unwrap();
        json["results"].as_array().unwrap().clone()
    }

    /// The same, as `kernel layout rows`, sorted.
    pub fn cell_names(&self, out: &str) -> Vec<String> {
        let name = |cell: &Value| {
            format!("{} {} {}", cell["kernel"], cell["layout"], cell["rows"]).replace('"', "")
        };
        let mut names = Vec::from_iter(self.results(out).iter().map(name));
        names.sort();
        names
    }

    /// Makes a folder `out` that has `results` and nothing else.
    pub fn with_results(self, out: &str, results: impl IntoIterator<Item = Value>) -> Self {
        fs::create_dir_all(self.path().join(out)).unwrap();
        let json = json!({ "format_version": 1, "results": Vec::from_iter(results) });
        self.with(&format!("{out}/results.json"), json.to_string())
    }

    /// The columns of a CSV file that hold numbers.
    pub fn columns(&self, name: &str) -> HashMap<String, Vec<f64>> {
        let text = self.text(name);
        let lines: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
        let columns = lines[0].iter().enumerate().filter_map(|(i, name)| {
            let values = lines[1..].iter().map(|line| line[i].parse().ok());
            Some((name.to_string(), values.collect::<Option<_>>()?))
        });
        columns.collect()
    }

    pub fn command(&self, arguments: &str) -> Command {
        self.command_under(&[], arguments)
    }

    /// The program as the last argument of a `launcher`.
    pub fn command_under(&self, launcher: &[&str], arguments: &str) -> Command {
        let words = [launcher, &[env!("CARGO_BIN_EXE_soa-bench")]].concat();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).args(arguments.split_whitespace()).current_dir(self.path());
        if soa_testing::is_sampled(Backend::Hip) && !arguments.contains("--device hip") {
            command.env("HIP_VISIBLE_DEVICES", "");
        }
        command.env("SOA_TUNING_DIR", self.path().join("tuning")).envs(self.1.clone());
        command
    }

    pub fn run(&self, arguments: &str) -> Finished {
        Finished::of(self.command(arguments))
    }

    /// Runs a `script` of the shell, in which `"$@"` is the program with its `arguments`.
    pub fn run_in_shell(&self, script: &str, arguments: &str) -> Finished {
        Finished::of(self.command_under(&["sh", "-c", script, "sh"], arguments))
    }

    /// Runs the program, which must succeed, and gives its standard output.
    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        let finished = self.run(arguments);
        assert_eq!(finished.status, Some(0), "{arguments}: {finished:#?}");
        finished.stdout
    }

    /// As [`succeed`](Self::succeed), with `--json`.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("{arguments} --json"))).unwrap()
    }
}

/// The CPU, and each GPU backend of this build.
pub fn devices() -> Vec<DeviceInfo> {
    soa_testing::best_devices().iter().map(|device| device.info().clone()).collect()
}

/// Whether this run has the stand-in for `backend`. If not, the test counts as skipped.
#[cfg(any(feature = "cuda", feature = "hip"))]
pub fn has_stand_in(backend: Backend) -> bool {
    let Some(device) = soa_testing::device(backend) else { return false };
    let is_there = device.info().kind == soa_core::DeviceKind::StandIn;
    if !is_there {
        soa_testing::skip(&format!("needs the stand-in for {backend}; run under .ci/with-cuda"));
    }
    is_there
}

/// What follows `layout` in each line of a table that is for it.
pub fn cells<'a>(output: &'a str, layout: &str) -> Vec<&'a str> {
    let lines = output.lines().filter_map(|line| line.strip_prefix("  ")?.split_once(' '));
    lines.filter(|(first, _)| *first == layout).map(|(_, rest)| rest.trim()).collect()
}

pub fn is_timed(cell: &str) -> bool {
    matches!(cell.split(' ').nth(1), Some("ns" | "µs" | "ms" | "s"))
}

#[track_caller]
pub fn assert_refused(folder: &Folder, arguments: &str, names: &[&str]) {
    let finished = folder.run(arguments);
    assert_eq!(finished.status, Some(2), "{arguments}: {finished:#?}");
    assert!(finished.stdout.is_empty(), "{arguments}: {finished:#?}");
    for name in ["error: "].iter().chain(names) {
        assert!(finished.stderr.contains(name), "{arguments}: no {name:?} in {finished:#?}");
    }
}

/// Runs the program for `workloads` within this process, and gives its standard output too.
pub fn program_of<'a>(
    workloads: &[Workload],
    arguments: impl IntoIterator<Item = &'a str>,
) -> (ExitCode, String) {
    let (arguments, mut out) = (["bench"].into_iter().chain(arguments), Vec::new());
    let status = soa_bench::main_with(workloads, arguments, &mut out, &mut std::io::sink());
    (status, String::from_utf8(out).unwrap())
}

/// A made-up result on a GPU called `device`, whose median is known to 1%.
pub fn timed(kernel: &str, layout: &str, device: &str, median_ns: f64) -> Value {
    json!({
        "kernel": kernel, "layout": layout, "rows": 1000, "status": "ok",
        "device": "cuda:0", "backend": "cuda", "device_name": device, "device_kind": "gpu", "clock": "device",
        "median_ns": median_ns, "ci95_ns": [0.99 * median_ns, 1.01 * median_ns],
    })
}

/// `result`, with the keys of `changes` replaced.
pub fn changed(mut result: Value, changes: Value) -> Value {
    result.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    result
}

/// A campaign of twelve comparisons that takes little time.
pub const CAMPAIGN: &str =
    "run --kernel pos_vel,triad,argmax --rows 10,20,30,40 --layout aos,soa --device cpu --time 1ms";

/// What [`Folder::cell_names`] gives for [`CAMPAIGN`].
pub fn campaign_cells() -> Vec<String> {
    let of_kernel = |kernel| {
        ["aos", "soa"]
            .map(|layout| [10, 20, 30, 40].map(|rows| format!("{kernel} {layout} {rows}")))
    };
    ["argmax", "pos_vel", "triad"].map(of_kernel).as_flattened().concat()
}
