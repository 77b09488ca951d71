//! `propagate` on one thread: this library's layouts beside soa_derive and `Vec<Track>`.
//!
//! Criterion times one contender after another, and a shared machine's speed drifts meanwhile. So
//! the ratios at the end come from further rounds in which the contenders take turns.

mod contenders;
mod derived;

use std::time::{Duration, Instant};

use contenders::{Contender, Input};
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use soa_core::workload::Rng;

/// In the second-level cache, and in main memory; and the rounds of turns for each.
const SIZES: [(usize, usize); 2] = [(2_000, 2_001), (1_000_000, 21)];

type Contenders = [(&'static str, Box<dyn Contender>)];

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("the first use of rayon");
    let mut criterion = Criterion::default().configure_from_args();
    let mut summary = String::new();
    for (rows, rounds) in SIZES {
        let input = soa_kernels::propagation_input(rows, &mut Rng::new(1));
        let mut contenders = contenders::all(&input);
        check_agreement(&mut contenders);

        let mut group = criterion.benchmark_group("propagate");
        group
            .throughput(Throughput::Elements(rows as u64))
            .sampling_mode(SamplingMode::Flat)
            .sample_size(20);
        group.warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2));
        for (name, contender) in &mut contenders {
            group.bench_function(BenchmarkId::new(*name, rows), |bencher| {
                bencher.iter_custom(|runs| (0..runs).map(|_| time(&mut **contender)).sum());
            });
        }
        group.finish();
        // `cargo test --benches` runs each benchmark once, unoptimised.
        if std::env::args().any(|argument| argument == "--bench") {
            summary += &ratios(&mut contenders, rows, rounds);
        }
    }
    criterion.final_summary();
    print!("{summary}");
}

fn time(contender: &mut dyn Contender) -> Duration {
    contender.restore();
    let start = Instant::now();
    contender.propagate();
    start.elapsed()
}

/// All do the same arithmetic, except that the peers' arcsine, which reaches only `z`, is the system's.
fn check_agreement(contenders: &mut Contenders) {
    let mut first: Option<Input> = None;
    for (name, contender) in contenders {
        time(&mut **contender);
        let (tracks, steps) = contender.rows();
        let expected = first.get_or_insert_with(|| (tracks.clone(), steps.clone()));
        assert!(steps == expected.1, "{name} succeeds on other rows");
        for (row, (found, expected)) in tracks.iter().zip(&expected.0).enumerate() {
            let agrees = soa_kernels::Track { z: expected.z, ..*found } == *expected
                && approx::relative_eq!(found.z, expected.z, epsilon = 1e-4, max_relative = 1e-6);
            assert!(agrees, "{name}, row {row}: {found:?} is not {expected:?}");
        }
    }
}

/// Each contender's median time, and the median of its speed against soa_derive's fastest loop in
/// the same round.
fn ratios(contenders: &mut Contenders, rows: usize, rounds: usize) -> String {
    let median = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    let (mut times, mut peer) = (vec![Vec::new(); contenders.len()], vec![f64::INFINITY; rounds]);
    for fastest_peer in &mut peer {
        for ((name, contender), times) in contenders.iter_mut().zip(&mut times) {
            let seconds = time(&mut **contender).as_secs_f64();
            times.push(seconds);
            if name.starts_with("soa_derive") {
                *fastest_peer = fastest_peer.min(seconds);
            }
        }
    }
    let title = format!("{rows} rows, one thread");
    let mut table = format!("\n{title:<26} ns/track   speed against soa_derive's fastest\n");
    for ((name, _), times) in contenders.iter().zip(times) {
        let speed = median(peer.iter().zip(&times).map(|(peer, own)| peer / own).collect());
        let nanoseconds = median(times) * 1e9 / rows as f64;
        table += &format!("  {name:<24} {nanoseconds:>8.2} {speed:>8.2}x\n");
    }
    table
}
