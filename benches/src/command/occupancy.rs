//! `soa-bench occupancy`

use std::io::Write;

use clap::value_parser;
use serde_json::{Map, Value, json};

use super::numbers::parse_bytes;
use crate::failure::Failure;
use crate::lists::joined;
use crate::model::{Block, Gpu, Occupancy};
use crate::show::{count, grouped, percent};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// V100, T4, A100, L40S, H100, MI50, MI100, MI250X, MI300X or W7900
    #[arg(long)]
    gpu: Gpu,

    /// Threads in a block
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1024))]
    block: u32,

    /// Registers of each thread; on AMD's GPUs, vector registers
    #[arg(long, value_name = "N")]
    registers: u32,

    /// Scalar registers of each wave, on AMD's GPUs
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=112))]
    scalar_registers: Option<u32>,

    /// Shared memory of each block, such as 4096 or 48KiB
    #[arg(long, value_name = "BYTES", default_value = "0", value_parser = parse_bytes)]
    shared: u64,

    /// Blocks in the launch, to learn what share of them is resident
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    grid: Option<u32>,

    /// Multiprocessors, if your card has another number than the model's
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    sms: Option<u32>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(flags: &Flags, out: &mut dyn Write) -> Result<(), Failure> {
    let gpu = Gpu { multiprocessors: flags.sms.unwrap_or(flags.gpu.multiprocessors), ..flags.gpu };
    if flags.registers > gpu.most_registers() {
        return Err(Failure::Usage(format!(
            "--registers {}: a thread of the {} has at most {}",
            flags.registers,
            gpu.name,
            gpu.most_registers()
        )));
    }
    if flags.scalar_registers.is_some() && !gpu.is_amd() {
        return Err(Failure::Usage(format!(
            "--scalar-registers is for AMD's GPUs; leave it out for the {}",
            gpu.name
        )));
    }
    let block = Block {
        threads: flags.block,
        registers: flags.registers,
        scalar_registers: flags.scalar_registers,
        shared_bytes: flags.shared,
    };
    let occupancy = Occupancy::of(gpu, block);
    if flags.json {
        writeln!(out, "{:#}", to_json(&occupancy, flags.grid))?;
    } else {
        write!(out, "{}", to_text(&occupancy, flags.grid))?;
    }
    Ok(())
}

pub(super) fn to_json(occupancy: &Occupancy, grid: Option<u32>) -> Value {
    let Occupancy { gpu, block, limits, blocks, warps } = occupancy;
    let limits = limits.iter().map(|&(name, blocks)| (name.to_owned(), blocks.into()));
    json!({
        "model": true,
        "gpu": gpu.name,
        "sms": gpu.multiprocessors,
        "block": block.threads,
        "registers": block.registers,
        "scalar_registers": block.scalar_registers,
        "shared_bytes": block.shared_bytes,
        "blocks_per_sm": blocks,
        "warps_per_sm": warps,
        "occupancy": occupancy.share(),
        "limited_by": occupancy.limited_by(),
        "blocks_allowed_by": Map::from_iter(limits),
        "resident_threads": occupancy.resident_threads(),
        "resident_blocks": occupancy.resident_blocks(),
        "grid": grid,
        "resident_share": grid.map(|grid| occupancy.resident_share(grid)),
    })
}

fn to_text(occupancy: &Occupancy, grid: Option<u32>) -> String {
    let Occupancy { gpu, block, limits, blocks, warps } = occupancy;
    let ((sm, warp), limit) = (gpu.terms(), occupancy.limited_by().join(" and "));
    let mut text = format!(
        "{} with {} {sm}s; blocks of {}, {} each, {} B shared (a model, not a measurement)\n",
        gpu.name,
        gpu.multiprocessors,
        count(block.threads as usize, "thread"),
        count(block.registers as usize, "register"),
        grouped(block.shared_bytes),
    );
    let mut line = |name: &str, value: String| text += &format!("  {name:<16}{value}\n");
    line(&format!("blocks per {sm}"), format!("{blocks}, limited by {limit}"));
    line("each limit", joined(limits.iter().map(|(name, n)| format!("{name} {n}")), ", "));
    if *blocks == 0 {
        line("occupancy", "none: such a block cannot be launched".into());
        return text;
    }
    let slots = gpu.threads / gpu.warp;
    line(
        "occupancy",
        format!("{}: {warps} of {slots} {warp}s per {sm}", percent(occupancy.share())),
    );
    let (threads, whole) = (occupancy.resident_threads(), occupancy.resident_blocks());
    let in_whole = whole * u64::from(block.threads);
    line(
        "resident",
        match threads == in_whole {
            true => format!("{} threads in {} blocks", grouped(threads), grouped(whole)),
            false => format!(
                "{} threads by {warp}s, of which {} make up {} whole blocks",
                grouped(threads),
                grouped(in_whole),
                grouped(whole)
            ),
        },
    );
    if let Some(grid) = grid {
        let asked = grouped(u64::from(grid) * u64::from(block.threads));
        let share = percent(occupancy.resident_share(grid));
        line("grid", format!("{share} of its {asked} threads are resident"));
    }
    text
}
