//! What the builder writes gives on each GPU backend what plain Rust gives.

use super::skipping::skip;
use super::{Dispatcher, GpuDriver};
use crate::backend::{Argument, Report};
use crate::compiler::builder::{Builder, Programs, TableParameter, Val};
use crate::compiler::ir::{AtomicOp, BitCount, Target};
use crate::device::launch::device_table;
use crate::plan::{Operand, Plan};
use crate::prelude::*;
use crate::scalar::PrimitiveType::{F32, U32};
use crate::{Fault, Schema};

const THREADS: u32 = 128;
const ROWS: usize = 3 * THREADS as usize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Row {
    wide: u64,
    narrow: i8,
    real: f32,
    words: [u32; 8],
}

type Write = for<'a> fn(&'a Builder, TableParameter<'a>, TableParameter<'a>);

/// The leaf of `words[0]`.
const WORDS: usize = 3;

fn input() -> Vec<Row> {
    let row = |row: u64| {
        let bits = (row + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let (narrow, real) = ((bits >> 20) as i8, (bits >> 40) as f32 / 7.0 - 1e6);
        Row { wide: bits, narrow, real, words: [(bits >> 32) as u32; 8] }
    };
    (0..ROWS as u64).map(row).collect()
}

/// What a program leaves in a table of zeros.
fn run<G: Dispatcher>(
    device: &Device,
    target: Target,
    name: &'static str,
    write: Write,
) -> Result<Vec<Row>, (usize, Fault)> {
    static PROGRAMS: Programs<()> = Programs::new();
    let schema = Schema::of::<Row>();
    let compiled = PROGRAMS.get(name, target, (), |b| {
        write(b, b.own_table("from", schema), b.table("to", schema));
    });
    let mut plan = Plan::new(target);
    plan.begin(name);
    plan.step(compiled, ROWS, &[0, 1].map(Operand::Argument));
    let tables = [input(), vec![Row::default(); ROWS]];
    let tables = tables.map(|rows| device.upload(&Table::<_, Soa>::from_iter(rows)).unwrap());
    let arguments = tables.each_ref().map(|one| Argument::map(device_table(one), |t| t.bound()));
    let (driver, mut outcome) = (GpuDriver::<G>::of(&*device.driver).unwrap(), None);
    // SAFETY: both tables have the step's rows, and nothing else has them.
    unsafe { driver.replay(&plan, &arguments, false, |started| outcome = started.outcome) }
        .unwrap();
    let rows = tables[1].download().unwrap().to_vec();
    driver.gpu.sync().unwrap();
    match outcome.as_ref().and_then(|outcome| outcome.get()) {
        Some(&Report::Fault { row, fault }) => Err((row, fault)),
        Some(other) => panic!("{other:?}"),
        None => Ok(rows),
    }
}

fn own_row(b: &Builder) -> Val<'_> {
    b.blocks(THREADS, THREADS);
    b.first_row() + b.thread()
}

fn pairwise(rows: &[Row]) -> f32 {
    match rows.split_at(rows.len() / 2) {
        ([], only) => only[0].real,
        (left, right) => pairwise(left) + pairwise(right),
    }
}

#[allow(clippy::erasing_op, reason = "it makes a zero of the same type")]
fn trees<G: Dispatcher>(device: &Device, target: Target) {
    let found = run::<G>(device, target, "trees", |b, from, to| {
        let row = own_row(b);
        // The second round uses the shared arrays again.
        b.for_each(0, 2, 1, |round| {
            let (real, word) = (from.load(2, row) * round.cast(F32), from.load(WORDS, row));
            let tree = b.tree(&[real, word], &|left, right| vec![left[0] + right[0], left[1]]);
            to.store(2, row, tree.before(&[real * 0, word])[0]);
            to.store(WORDS, row, tree.total[0].bitcast(U32));
            to.store(WORDS + 1, row, tree.total[1]);
        });
        to.store(WORDS + 2, row, b.exclusive_sum(from.load(WORDS, row)).0);
        to.store(WORDS + 3, row, b.broadcast(&[row + b.block_count()])[0]);
    });
    let (input, found) = (input(), found.unwrap());
    for (row, found) in found.iter().enumerate() {
        let (first, thread) = (row & !(THREADS as usize - 1), row % THREADS as usize);
        let block = &input[first..][..THREADS as usize];
        let sizes =
            (0..THREADS.ilog2()).rev().map(|bit| 1 << bit).filter(|size| thread & size != 0);
        let subtrees = sizes.map(|size| pairwise(&block[thread & !(2 * size - 1)..][..size]));
        let sum = block[..thread].iter().fold(0, |sum, row| row.words[0].wrapping_add(sum));
        let words = [pairwise(block).to_bits(), block[0].words[0], sum, first as u32 + 3];
        let expected = (subtrees.fold(0.0, |sum, subtree| sum + subtree), &words[..]);
        assert_eq!((found.real, &found.words[..4]), expected, "row {row}, {target:?}");
    }
}

fn warps<G: Dispatcher>(device: &Device, target: Target) {
    let Some(width) = target.warp.map(|width| width as usize) else { return };
    let found = run::<G>(device, target, "warps", |b, from, to| {
        let row = own_row(b);
        let (word, cells) = (from.load(WORDS, row), b.shared("cells", U32, THREADS));
        let below = b.ballot((word & 1).eq(1)).into_iter().zip(b.lanes_below());
        let counts = below.map(|(odd, below)| (odd & below).count(BitCount::Ones));
        to.store(WORDS, row, counts.fold(b.number(0), |sum, count| sum + count));
        to.store(1, row, b.shuffle(from.load(1, row), b.lane() ^ 3));
        cells.store(b.thread(), word);
        b.warp_barrier();
        to.store(WORDS + 1, row, cells.load(b.warp() * b.warp_width()));
    });
    let input = input();
    for (row, found) in found.unwrap().iter().enumerate() {
        let first = row / width * width;
        let odd = input[first..row].iter().map(|row| row.words[0] & 1).sum::<u32>();
        let expected = (odd, input[first].words[0], input[row ^ 3].narrow);
        assert_eq!((found.words[0], found.words[1], found.narrow), expected, "row {row}");
    }
}

fn atomics<G: Dispatcher>(device: &Device, target: Target) {
    const OPS: [AtomicOp; 3] = [AtomicOp::Add, AtomicOp::Max, AtomicOp::Or];
    let found = run::<G>(device, target, "atomics", |b, from, to| {
        let row = own_row(b);
        let (word, cells) = (from.load(WORDS, row), b.shared("cells", U32, 5));
        b.when(b.thread().lt(5), || cells.store(b.thread(), b.thread().eq(3).select(!0, 0)));
        b.barrier();
        (0..).zip(OPS).for_each(|(cell, op): (u32, _)| _ = cells.atomic(op, cell, word >> 8));
        cells.atomic(AtomicOp::Min, 3, word);
        // Each old value comes out once.
        let tickets = cells.atomic(AtomicOp::Add, 4, 1) + to.atomic(AtomicOp::Add, WORDS + 5, 0, 1);
        to.atomic(AtomicOp::Add, WORDS + 4, 0, tickets);
        b.barrier();
        b.when(b.thread().lt(4), || {
            to.atomic_store(WORDS, row, cells.load(b.thread()));
            to.store(WORDS + 1, row, !to.atomic_load(WORDS, row));
        });
    });
    let found = found.unwrap();
    for (input, found) in input().chunks(THREADS as usize).zip(found.chunks(THREADS as usize)) {
        let words = || input.iter().map(|row| row.words[0]);
        let ops = [u32::wrapping_add, u32::max, |a, b| a | b];
        let expected = ops.map(|op| words().map(|word| word >> 8).fold(0, op));
        let expected = expected.into_iter().chain(words().min()).map(|word| [word, !word]);
        assert!(expected.eq(found[..4].iter().map(|row| [row.words[0], row.words[1]])));
    }
    assert_eq!(found[0].words[4], 3 * (0..THREADS).sum::<u32>() + (0..ROWS as u32).sum::<u32>());
}

fn rows<G: Dispatcher>(device: &Device, target: Target) {
    let found = run::<G>(device, target, "rows", |b, from, to| {
        let (row, mirrored) = (b.row(), to.len() - 1 - b.row());
        (0..WORDS).for_each(|leaf| to.store_words(leaf, mirrored, &from.load_words(leaf, row)));
        let bits = from.load(WORDS, row) >> (row % 32) << (row % 32) >> (row / 32);
        let words = [BitCount::Ones, BitCount::TrailingZeros].map(|of| bits.count(of));
        (WORDS..).zip(words).for_each(|(leaf, word)| to.store(leaf, mirrored, word));
    });
    for ((row, input), found) in (0..).zip(input()).zip(found.unwrap().into_iter().rev()) {
        let bits: u32 = input.words[0] >> (row % 32) << (row % 32) >> (row / 32);
        let words = [bits.count_ones(), bits.trailing_zeros(), 0, 0, 0, 0, 0, 0];
        assert_eq!(found, Row { words, ..input });
    }
    let copied =
        run::<G>(device, target, "copy", |b, from, to| to.copy_row(b.row(), from, b.row()));
    assert_eq!(copied.unwrap(), input());
}

fn faults<G: Dispatcher>(device: &Device, target: Target) {
    let result = run::<G>(device, target, "faults", |b, _, _| {
        let row = own_row(b);
        b.when((row % 100).eq(99), || b.report(Fault::IndexOutOfRange, row + 1));
        b.barrier();
    });
    assert_eq!(result, Err((100, Fault::IndexOutOfRange)));
}

/// With all that the device has, and with no warps.
fn all<G: Dispatcher>(name: &str) {
    let device = match Device::open(name) {
        Ok(device) => device,
        Err(error) => return skip(&error.to_string()),
    };
    let target = GpuDriver::<G>::of(&*device.driver).unwrap().gpu.backend.target();
    for test in [trees::<G>, warps::<G>, atomics::<G>, rows::<G>, faults::<G>] {
        test(&device, target);
    }
    trees::<G>(&device, Target::default());
}

#[test]
#[cfg(feature = "cuda")]
fn built_programs_run_on_cuda() {
    all::<crate::backend::runtime::Runtime>("cuda");
}

#[test]
#[cfg(feature = "hip")]
fn built_programs_run_on_hip() {
    all::<crate::backend::runtime::Runtime>("hip");
}

#[test]
#[cfg(feature = "wgpu")]
fn built_programs_run_on_wgpu() {
    all::<crate::backend::wgpu::Wgpu>("wgpu");
}
