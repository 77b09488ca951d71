//! This library beside its peers: `cargo bench -p soa-peers [-- SECTION..]`.

mod accumulators;
mod bandwidth;
mod chain;
mod cuda;
#[path = "../../../benches/src/results/estimate.rs"]
#[allow(dead_code, unused_imports)]
mod estimate;
mod indexed;
mod launch;
mod linalg;
mod native;
mod plain;
mod report;
mod scratch;
mod sort;
#[allow(dead_code, reason = "the derives write more than is used")]
mod tables;
mod threads;
mod tracks;
mod turns;
#[cfg(feature = "wgpu")]
mod wgsl;

use std::process::ExitCode;
use std::sync::LazyLock;

use report::Report;
use soa_core::raw::Input;
use soa_core::workload::Workload;

/// Rows that stay in the second-level cache, and rows that do not fit the last.
const SIZES: [usize; 2] = [2_000, 1_000_000];

type Section = (&'static str, fn(&mut Report));

const SECTIONS: &[Section] = &[
    ("tracks", tracks::measure),
    ("linalg", linalg::measure),
    ("plain", plain::measure),
    ("scratch", scratch::measure),
    ("accumulators", accumulators::measure),
    ("indexed", indexed::measure),
    ("sort", sort::measure),
    ("chain", chain::measure),
    ("bandwidth", bandwidth::measure),
    ("threads", threads::measure),
    ("launch", launch::measure),
    ("tables", tables::measure),
    ("cuda", cuda::measure),
    #[cfg(feature = "wgpu")]
    ("wgsl", wgsl::measure),
    #[cfg(not(feature = "wgpu"))]
    ("wgsl", |_| println!("| WGSL | | not measured: built without the feature `wgpu` | | | | | |")),
];

fn main() -> ExitCode {
    let (flags, wanted): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with("--"));
    // `cargo test --benches` runs this too, unoptimised.
    if !flags.iter().any(|flag| flag == "--bench") {
        return ExitCode::SUCCESS;
    }
    let names: Vec<_> = SECTIONS.iter().map(|(name, _)| *name).collect();
    let kernels = || WORKLOADS.iter().map(Workload::name);
    let (sections, kernel_names): (Vec<_>, Vec<_>) =
        wanted.into_iter().partition(|name| names.contains(&&**name));
    if let Some(unknown) = kernel_names.iter().find(|name| !kernels().any(|known| known == *name)) {
        eprintln!("error: `{unknown}` is no kernel, and none of the sections {}", names.join(", "));
        return ExitCode::from(2);
    }
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("the first use of rayon");
    let mut report = Report::start(kernel_names);
    for (name, measure) in SECTIONS {
        if sections.is_empty() || sections.iter().any(|section| section == name) {
            measure(&mut report);
        }
    }
    report.finish();
    ExitCode::SUCCESS
}

static WORKLOADS: LazyLock<Vec<Workload>> = LazyLock::new(soa_kernels::workloads);

fn workload(kernel: &str) -> &'static Workload {
    WORKLOADS.iter().find(|workload| workload.name() == kernel).expect("a built-in kernel")
}

/// The generated input of a built-in kernel.
fn input(kernel: &str, rows: usize) -> Input<'static> {
    workload(kernel).generate(rows, 1).expect("memory for the input")
}
