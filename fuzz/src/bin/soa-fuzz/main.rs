//! Generates random kernels, and compares each with its plain function on every device of this build.

#[macro_use]
mod tree;

mod batch;
mod declarations;
mod forms;
mod generate;
mod shrink;
mod types;

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};

use clap::{Parser, ValueEnum};
use rayon::prelude::*;

use self::batch::{Builder, Verdict};
use self::forms::Form;
use self::generate::Program;

/// How many kernels are compiled together.
const BATCH: u64 = 100;

/// Generates random kernels, and compares each with its plain function.
#[derive(Parser)]
struct Options {
    /// How many programs to generate. A few are not valid Rust, and are left out.
    #[arg(long, default_value_t = 1000)]
    kernels: u64,
    /// The seed of the first program. Each has the next.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Programs whose seed is a multiple of this run on the GPU backends too; 0 for none.
    #[arg(long, default_value_t = 1)]
    gpu_every: u64,
    /// The forms from which each program picks a few; all, unless given. A seed's program depends on them.
    #[arg(long, value_delimiter = ',')]
    forms: Vec<Form>,
    /// How many failures to shrink.
    #[arg(long, default_value_t = 1)]
    shrink: usize,
    /// How far rustc optimises the kernels.
    #[arg(long, default_value_t = 0, value_parser = clap::value_parser!(u8).range(..=3))]
    opt_level: u8,
    /// Print each program and its verdict.
    #[arg(long)]
    verbose: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let builder = match Builder::new(options.opt_level) {
        Ok(builder) => builder,
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::from(2);
        }
    };
    let forms = if options.forms.is_empty() { Form::value_variants() } else { &options.forms };
    let (done, end) = (AtomicU64::new(0), options.seed.saturating_add(options.kernels));
    let batches = (options.seed..end).step_by(BATCH as usize).par_bridge().flat_map_iter(|first| {
        let uses_gpus = |seed: u64| seed.checked_rem(options.gpu_every) == Some(0);
        let seeds = first..end.min(first.saturating_add(BATCH));
        let programs = Vec::from_iter(seeds.map(|seed| Program::new(seed, uses_gpus(seed), forms)));
        let judged = Vec::from_iter(builder.judge(&programs).into_iter().zip(programs));
        judged.iter().for_each(|(verdict, program)| announce(verdict, program, options.verbose));
        let done = done.fetch_add(judged.len() as u64, Ordering::Relaxed) + judged.len() as u64;
        eprintln!("{done} of {}", options.kernels);
        judged
    });
    let mut judged: Vec<_> = batches.collect();
    judged.sort_by_key(|(_, program)| program.seed);

    let (mut agreeing, mut on_gpus, mut invalid, mut failures) = (0, 0, 0, Vec::new());
    let mut shown = BTreeMap::from_iter(forms.iter().map(|&form| (form, 0)));
    for (verdict, program) in judged {
        match verdict {
            Verdict::Invalid(_) => invalid += 1,
            // All its rows fault, and it agrees on the first.
            Verdict::Agrees(0) => {}
            Verdict::Agrees(_) => {
                agreeing += 1;
                program
                    .items
                    .forms()
                    .into_iter()
                    .for_each(|form| *shown.entry(form).or_default() += 1);
                on_gpus += usize::from(
                    program.uses_gpus
                        && cfg!(any(feature = "wgpu", feature = "cuda", feature = "hip")),
                );
            }
            Verdict::Fails(failure) => failures.push((program, failure)),
        }
    }
    let faulting = options.kernels as usize - agreeing - invalid - failures.len();
    println!(
        "{agreeing} kernels agree with their plain functions, {on_gpus} of them on the GPU backends too; \
         {faulting} fault in every row, as they should; {invalid} were not valid Rust; {} fail",
        failures.len()
    );
    let shown = Vec::from_iter(shown.iter().map(|(form, count)| format!("{form} {count}")));
    println!("of those that agree, so many have each form: {}", shown.join(", "));
    let passes = failures.is_empty() && agreeing > invalid;
    failures.into_par_iter().take(options.shrink).for_each(|(program, failure)| {
        let (program, failure) = shrink::shrink(&builder, program, failure);
        println!("\nseed {}, shrunk:\n{}\n{failure}", program.seed, program.items.items());
    });
    if passes { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn announce(verdict: &Verdict, program: &Program, verbose: bool) {
    let said = match verdict {
        Verdict::Fails(failure) => failure.clone(),
        _ if !verbose => return,
        Verdict::Invalid(error) => format!("not valid Rust: {error}"),
        Verdict::Agrees(rows) => format!("agrees on {rows} rows"),
    };
    let text = if verbose { program.items.items() + "\n" } else { String::new() };
    println!("{text}seed {}: {said}", program.seed);
}
