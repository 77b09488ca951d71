//! What NVRTC makes of the generated CUDA, beside what it makes of `tracks.cu`. Nothing is run.

use soa_core::prelude::*;
use soa_core::raw::cuda::{CudaCompiler, CudaText};
use soa_core::{AnyLayout, KernelHandle};
use soa_kernels::{Step, Track, propagate, update};

/// The compute capability of an H100.
pub const ARCHITECTURE: i32 = 90;

/// The hand-written kernels.
pub const SOURCE: &str = include_str!("tracks.cu");

/// How many times the peer's count ours may be.
const MAX_RATIO: f64 = 1.1;

/// A track of 96 bytes, so that every row is aligned for wide loads.
#[derive(Clone, Copy, Record)]
#[repr(C)]
struct PaddedTrack {
    track: Track,
    id: u32,
}

#[kernel]
fn propagate_padded(padded: &mut PaddedTrack, step: &mut Step) {
    step.ok = padded.track.propagate_to(step.to_x, step.bz);
}

/// One count of a generated kernel, and the lowest among its peers.
#[derive(Debug)]
pub struct Comparison {
    /// `propagate` or `update`.
    pub kernel: &'static str,
    /// The layout, in Markdown.
    pub layout: &'static str,
    /// What is counted.
    pub unit: &'static str,
    /// The generated kernel's count.
    pub ours: usize,
    /// The name of the peer in `tracks.cu`.
    pub peer: &'static str,
    /// Its count.
    pub theirs: usize,
    /// How many times that ours may be.
    pub factor: f64,
}

/// Every count of every case.
///
/// # Errors
///
/// The compiler's log, or what is missing from its output.
pub fn compare(compiler: &CudaCompiler) -> Result<Vec<Comparison>, String> {
    fn source<D>(kernel: KernelHandle<D>, layout: AnyLayout) -> String {
        kernel.cuda_source(&layout).expect("the layout suits any record")
    }
    let (propagate, update) = (propagate::kernel::<f32>, update::kernel::<f32>);
    let (soa, aos, padded) = (AnyLayout::Soa, AnyLayout::Aos, propagate_padded::kernel());
    let cases: [(_, _, _, &[_]); 5] = [
        (
            "propagate",
            "`Soa`",
            source(propagate(), soa.clone()),
            &["propagate_pitched", "propagate_pointers"],
        ),
        ("propagate", "`Aos`", source(propagate(), aos.clone()), &["propagate_structs"]),
        ("propagate", "`Aos` of 96 bytes", source(padded, aos.clone()), &["propagate_padded"]),
        ("update", "`Soa`", source(update(), soa), &["update_pitched", "update_pointers"]),
        ("update", "`Aos`", source(update(), aos), &["update_structs"]),
    ];

    let by_hand = Module::new(compiler, SOURCE)?;
    let mut comparisons = Vec::new();
    for (kernel, layout, source, peers) in cases {
        let generated = Module::new(compiler, &source)?;
        for (unit, count, factor) in COUNTS {
            let missing = |entry| format!("{} gives no {unit} for `{entry}`", compiler.name());
            let ours = generated.entry().and_then(|entry| count(&generated, entry));
            let ours = ours.ok_or_else(|| missing(kernel))?;
            let all =
                peers.iter().map(|&peer| Ok((count(&by_hand, peer).ok_or(missing(peer))?, peer)));
            let all: Vec<_> = all.collect::<Result<_, String>>()?;
            let (theirs, peer) = all.into_iter().min().expect("each case has a peer");
            comparisons.push(Comparison { kernel, layout, unit, ours, peer, theirs, factor });
        }
    }
    Ok(comparisons)
}

type Count = fn(&Module, &str) -> Option<usize>;

/// Each with how many times the peer's it may be.
const COUNTS: [(&str, Count, f64); 4] = [
    ("registers", Module::registers, MAX_RATIO),
    ("instructions", Module::instructions, MAX_RATIO),
    ("loads", Module::loads, MAX_RATIO),
    ("spilled bytes", Module::spilled_bytes, 0.0),
];

/// One source, compiled with the options that a device uses.
struct Module {
    log: String,
    ptx: String,
    cubin: Vec<u8>,
}

impl Module {
    fn new(compiler: &CudaCompiler, source: &str) -> Result<Self, String> {
        let source = || CudaText::from(&source);
        let ptx = compiler.ptx(source(), ARCHITECTURE)?.image;
        Ok(Self {
            log: compiler.resource_log(source(), ARCHITECTURE)?,
            ptx: String::from_utf8_lossy(&ptx).into_owned(),
            cubin: compiler.cubin(source(), ARCHITECTURE)?.image,
        })
    }

    /// The name of its first kernel.
    fn entry(&self) -> Option<&str> {
        self.ptx.split_once(".entry ")?.1.split('(').next()
    }

    /// The number before `unit`, in the assembler's report on a kernel.
    fn reported(&self, entry: &str, unit: &str) -> Option<usize> {
        let (_, report) = self.log.split_once(&format!("entry function '{entry}'"))?;
        report.split_once(unit)?.0.split_whitespace().next_back()?.parse().ok()
    }

    fn registers(&self, entry: &str) -> Option<usize> {
        self.reported(entry, "registers")
    }

    fn spilled_bytes(&self, entry: &str) -> Option<usize> {
        Some(
            self.reported(entry, "bytes spill stores")?
                + self.reported(entry, "bytes spill loads")?,
        )
    }

    /// Those from global memory, of any width.
    fn loads(&self, entry: &str) -> Option<usize> {
        let (_, rest) = self.ptx.split_once(&format!(".entry {entry}("))?;
        Some(rest.split(".entry ").next()?.matches("ld.global").count())
    }

    /// Each has 16 bytes. The slow paths of division and square root are among them, and padding
    /// to a multiple of 8.
    fn instructions(&self, entry: &str) -> Option<usize> {
        Some(section_size(&self.cubin, &format!(".text.{entry}\0"))? / 16)
    }
}

/// The bytes in the section of a 64-bit ELF file whose name, with its final zero, is `name`.
fn section_size(elf: &[u8], name: &str) -> Option<usize> {
    let number = |at: usize, bytes: usize| {
        Some(elf.get(at..at + bytes)?.iter().rfold(0, |high, &low| high << 8 | usize::from(low)))
    };
    let (headers, header_size) = (number(0x28, 8)?, number(0x3a, 2)?);
    let header = |index| headers + index * header_size;
    let names = number(header(number(0x3e, 2)?) + 0x18, 8)?;
    let has_name = |&header: &usize| {
        let text = number(header, 4).and_then(|start| elf.get(names + start..));
        text.is_some_and(|text| text.starts_with(name.as_bytes()))
    };
    number((0..number(0x3c, 2)?).map(header).find(has_name)? + 0x20, 8)
}
