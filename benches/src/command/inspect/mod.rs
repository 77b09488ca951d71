//! `soa-bench inspect`

mod calls;
mod findings;
mod json;
mod text;

use std::io::Write;

use serde_json::json;
use soa_core::raw::cuda::CudaText;
use soa_core::workload::Workload;
use soa_core::{AnyLayout, Error, LaunchShape, Math};

use self::findings::Findings;
use super::find_kernel;
use crate::choice::{Choice, check_choices};
use crate::failure::Failure;
use crate::model::Gpu;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// One of the kernels that `list` shows
    kernel: String,

    /// Layouts: aos, soa, aosoaN or grouped, then any +TABLE=LAYOUT, as in soa+hits=aos [default: aos,soa,aosoa8,aosoa32,grouped, and aosoa64 if a wave has 64 threads; soa for --emit]
    #[arg(long, value_name = "L,..", value_delimiter = ',')]
    layout: Vec<Choice>,

    /// The GPU to model, and to compile for if NVRTC or hiprtc is installed: V100, T4, A100, L40S, H100, MI50, MI100, MI250X, MI300X or W7900
    #[arg(long, default_value = "H100")]
    gpu: Gpu,

    /// Threads in a block: a power of two from 32 to 1024
    #[arg(long, value_name = "N", default_value = "256", value_parser = parse_block)]
    block: u32,

    /// exact, or fast to let a device fuse operations
    #[arg(long, default_value = "exact")]
    math: Math,

    /// Leave out the registers, spills and occupancy, which need a compiler
    #[arg(long)]
    no_compile: bool,

    /// Print the kernel's source instead
    #[arg(long, value_name = "LANGUAGE", ignore_case = true)]
    emit: Option<Language>,

    /// With --emit, also print the compiled kernels that serve sums, histograms, scatter and append
    #[arg(long, requires = "emit")]
    all_passes: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    Wgsl,
    Cuda,
    Hip,
}

impl Flags {
    fn shape(&self) -> LaunchShape {
        let mut shape = LaunchShape::default();
        shape.block = Some(self.block);
        shape
    }
}

pub(super) fn execute(
    flags: &Flags,
    workloads: &[Workload],
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let workload = find_kernel(workloads, &flags.kernel)?;
    let calls = workload.calls()?;
    check_choices(&flags.layout, &[workload])?;
    if let Some(language) = flags.emit {
        return emit(flags, workload, language, out);
    }
    let findings = Findings::of(workload, flags)?;
    if flags.json {
        let mut all = json::of(&findings);
        if workload.is_pipeline() {
            all["calls"] = calls::json(calls);
        }
        writeln!(out, "{all:#}")?;
    } else {
        write!(out, "{}", calls::text(workload.name(), calls))?;
        if !findings.launches.is_empty() {
            write!(out, "{}{}", if calls.is_empty() { "" } else { "\n" }, text::of(&findings))?;
        }
    }
    Ok(())
}

fn emit(
    flags: &Flags,
    workload: &Workload,
    language: Language,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let layout = match &flags.layout[..] {
        [] => &AnyLayout::Soa.into(),
        [layout] => layout,
        _ => return Err(Failure::Usage("--emit prints one layout; give --layout only one".into())),
    };
    if workload.invocations().is_empty() {
        return Err(Failure::Usage(format!(
            "`{}` runs only the library's algorithms, and --emit prints kernels; leave it out to see them",
            workload.name()
        )));
    }
    let layouts = workload.launch_layouts(&layout.layouts(workload)?);
    let texts = |sources: Vec<CudaText>| sources.into_iter().map(|source| source.text).collect();
    // All Instinct cards get the same source.
    let gfx = flags.gpu.gfx().unwrap_or("gfx942");
    let sources = workload.invocations().iter().zip(&layouts).map(|(launch, each)| {
        let mut sources = match language {
            Language::Wgsl => launch.wgsl(each, flags.math)?,
            Language::Cuda => texts(launch.cuda_each(each, flags.math, flags.shape())?),
            Language::Hip => texts(launch.hip(gfx, each, flags.math, flags.shape())?),
        };
        sources.truncate(if flags.all_passes { usize::MAX } else { 1 });
        Ok(sources)
    });
    let sources = sources.collect::<Result<Vec<_>, Error>>()?.concat();
    if flags.json {
        let layout = layout.to_string();
        let all = json!({ "kernel": workload.name(), "layout": layout, "sources": sources });
        return Ok(writeln!(out, "{all:#}")?);
    }
    for (index, source) in sources.iter().enumerate() {
        if sources.len() > 1 {
            writeln!(out, "// ======== file {} of {} ========", index + 1, sources.len())?;
        }
        write!(out, "{source}")?;
    }
    Ok(())
}

fn parse_block(text: &str) -> Result<u32, &'static str> {
    let is_block = |threads: &u32| threads.is_power_of_two() && (32..=1024).contains(threads);
    text.trim().parse().ok().filter(is_block).ok_or("write 32, 64, 128, 256, 512 or 1024")
}
