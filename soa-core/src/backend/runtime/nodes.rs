//! A pipeline's commands in the pieces that a driver takes, for a graph or straight for a stream.

use super::api::{Direction, Status, Work};
use super::context::{Buffer, Gpu, Owned};
use super::kernel_call::KernelCall;
use super::resources::PinnedMemory;
use crate::backend::gpu::{Command, typed};
use crate::backend::ranges::Range;

/// A copy's width counts as its pitch, which must be less than 2 GiB.
const MOST_COPIED: usize = 1 << 30;

#[derive(Clone, PartialEq)]
pub(super) enum Node {
    Kernel(KernelCall),
    Zero { address: u64, bytes: usize },
    Copy { to: u64, from: u64, bytes: usize, direction: Direction },
}

/// A node's step and kernel, for a profiler.
pub(super) type Names = [Option<&'static str>; 2];

pub(super) fn nodes(commands: &[Command<Vec<KernelCall>>]) -> Vec<(Names, Node)> {
    let mut nodes = Vec::new();
    let on_host = |memory| typed::<Owned<PinnedMemory>>(memory).start.expose_provenance() as u64;
    for command in commands {
        let mut add = |node| nodes.push(([None; 2], node));
        match command {
            Command::Launch { step, kernel, prepared, .. } => {
                let calls = prepared.iter().cloned().map(Node::Kernel);
                nodes.extend(calls.map(|call| ([*step, Some(*kernel)], call)));
            }
            // All of the buffer, since the driver need not let a memset change its width.
            Command::Zero { to, .. } => match typed::<Buffer>(to) {
                to if to.bytes == 0 => {}
                to => add(Node::Zero { address: to.address, bytes: to.bytes }),
            },
            Command::Upload { from, to, piece } => {
                for &(start, run) in &piece.runs {
                    let to = typed::<Buffer>(to).part(run.segment, run.len);
                    let (from, bytes) = (on_host(from) + start as u64, run.len);
                    add(Node::Copy { to, from, bytes, direction: Direction::Upload });
                }
            }
            Command::Download { from, to, bytes } => {
                for start in (0..*bytes).step_by(MOST_COPIED) {
                    let bytes = MOST_COPIED.min(bytes - start);
                    let (to, from) =
                        (on_host(to) + start as u64, typed::<Buffer>(from).part(start, bytes));
                    add(Node::Copy { to, from, bytes, direction: Direction::Download });
                }
            }
        }
    }
    nodes
}

/// Starts `commands` without a graph, and leaves those that a failure keeps from running.
pub(super) fn start_each(gpu: &Gpu, commands: &mut Vec<Command<Vec<KernelCall>>>) -> Status {
    let mut done = 0;
    let result = gpu.enter(|stream| {
        commands.iter_mut().try_for_each(|command| {
            for (names, node) in nodes(std::slice::from_ref(command)) {
                let _ranges = names.map(|name| name.and_then(Range::push));
                // SAFETY: the command's memory waits for the stream before it is freed.
                unsafe { stream.start(&node.work()) }?;
                // After a failure, a copy may be made again, but a kernel must not run twice.
                if let Command::Launch { prepared, .. } = command {
                    prepared.remove(0);
                }
            }
            done += 1;
            Ok(())
        })
    });
    commands.drain(..done);
    result
}

impl Node {
    /// It points into this node.
    pub(super) fn work(&self) -> Work {
        match *self {
            Self::Kernel(ref call) => call.work(),
            Self::Zero { address, bytes } => Work::Zero { address, bytes },
            Self::Copy { to, from, bytes, direction } => Work::Copy { to, from, bytes, direction },
        }
    }
}
