//! A pipeline's commands as a graph: a chain of kernel, memset and memcpy nodes.
//!
//! The nodes are added by hand. Stream capture would forbid much that other threads and the user's
//! own code may do meanwhile. A later event with the same kinds of nodes only updates those that differ.

use std::any::Any;
use std::sync::{Arc, Weak};

use super::api::{Direction, Handle, Status, Work};
use super::context::{Buffer, Gpu, Owned};
use super::kernel_call::KernelCall;
use super::resources::{ExecutableGraph, Graph, PinnedMemory};
use crate::backend::gpu::{Command, typed};
use crate::backend::ranges::Range;

/// Events differ in their steps: an empty table has none, and a long one may have more.
const MOST_GRAPHS: usize = 16;

/// A copy's width counts as its pitch, which must be less than 2 GiB.
const MOST_COPIED: usize = 1 << 30;

/// One pipeline's graphs. The latest is last.
#[derive(Default)]
pub(crate) struct Graphs(Vec<Owned<Instance>>);

struct Instance {
    executable: ExecutableGraph,
    /// An update names a node of the graph that was instantiated.
    _graph: Graph,
    nodes: Vec<(Added, Node)>,
    /// How often any of them has been updated.
    updates: usize,
    /// What its copies and memsets used at first, and last. The driver ties them to allocations,
    /// and not only to addresses, so the graph goes when one of these does.
    memory: [Vec<Weak<dyn Any + Send + Sync>>; 2],
}

struct Added(Handle);

// SAFETY: any thread may use a graph, one at a time.
unsafe impl Send for Added {}

#[derive(Clone, PartialEq)]
enum Node {
    Kernel(KernelCall),
    Zero { address: u64, bytes: usize },
    Copy { to: u64, from: u64, bytes: usize, direction: Direction },
}

/// A node's step and kernel, for a profiler.
type Names = [Option<&'static str>; 2];

impl Graphs {
    /// Starts `commands`, and leaves those that a failure keeps from running.
    pub(super) fn start(
        &mut self,
        gpu: &Arc<Gpu>,
        commands: &mut Vec<Command<Vec<KernelCall>>>,
    ) -> Status {
        if commands.iter().any(|command| matches!(command, Command::Launch { .. })) {
            return self.launch(gpu, commands);
        }
        // Copies alone come between timed launches, or from outside a pipeline. They seldom repeat.
        let mut done = 0;
        let result = gpu.enter(|stream| {
            commands.chunks(1).try_for_each(|command| {
                for (_, node) in nodes(command) {
                    // SAFETY: the command's memory waits for the stream before it is freed.
                    unsafe { stream.start(&node.work()) }?;
                }
                done += 1;
                Ok(())
            })
        });
        commands.drain(..done);
        result
    }

    /// Launches `commands` as one graph. If this fails, none runs.
    fn launch(&mut self, gpu: &Arc<Gpu>, commands: &[Command<Vec<KernelCall>>]) -> Status {
        let nodes = nodes(commands);
        if nodes.is_empty() {
            return Ok(());
        }
        let memory = commands.iter().flat_map(|command| match command {
            Command::Launch { .. } => [None; 2],
            Command::Zero { to, .. } => [Some(to), None],
            Command::Upload { from, to, .. } | Command::Download { from, to, .. } => {
                [Some(from), Some(to)]
            }
        });
        let memory = Vec::from_iter(memory.flatten().map(Arc::downgrade));
        self.0.retain(|known| known.memory.iter().flatten().all(|one| one.strong_count() > 0));

        let known = self.0.iter().position(|known| known.can_become(&nodes));
        let mut known = known.map(|index| self.0.remove(index));
        known.take_if(|known| known.updates >= gpu.api().most_updates);
        // The driver may refuse an update. A failure of any other kind comes up again below.
        known.take_if(|known| gpu.enter(|_| known.update(gpu, &nodes)).is_err());
        let mut instance = match known {
            Some(known) => known,
            None => gpu.create(|_| Instance::new(gpu, &nodes, memory.clone()))?,
        };
        instance.memory[1] = memory;
        if self.0.len() == MOST_GRAPHS {
            self.0.remove(0);
        }
        let executable = self.0.push_mut(instance).executable.handle;
        // SAFETY: the nodes are those of `commands`, whose memory waits for the stream before it is freed.
        gpu.enter(|stream| unsafe { (gpu.api().launch_graph)(executable, stream.handle) })
    }
}

fn nodes(commands: &[Command<Vec<KernelCall>>]) -> Vec<(Names, Node)> {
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

impl Instance {
    fn new(
        gpu: &Gpu,
        nodes: &[(Names, Node)],
        memory: Vec<Weak<dyn Any + Send + Sync>>,
    ) -> Status<Self> {
        let (graph, mut added) = (Graph::new(gpu.api())?, Vec::<(Added, Node)>::new());
        for (names, node) in nodes {
            let _ranges = names.map(|name| name.and_then(Range::push));
            let last = added.last().map(|(last, _)| last.0);
            // SAFETY: that node is of this graph, and the driver copies what the work points to.
            let handle = unsafe {
                (gpu.api().add_node)(graph.handle, last.as_slice(), &node.work(), gpu.context())
            }?;
            added.push((Added(handle), node.clone()));
        }
        let executable = graph.instantiate()?;
        Ok(Self {
            executable,
            _graph: graph,
            nodes: added,
            updates: 0,
            memory: [memory, Vec::new()],
        })
    }

    fn can_become(&self, nodes: &[(Names, Node)]) -> bool {
        let is_alike = |((_, old), (_, new)): (&(Added, Node), &(Names, Node))| match (old, new) {
            (Node::Kernel(old), Node::Kernel(new)) => old.function() == new.function(),
            (Node::Zero { bytes: old, .. }, Node::Zero { bytes: new, .. }) => old == new,
            (Node::Copy { direction: old, .. }, Node::Copy { direction: new, .. }) => old == new,
            _ => false,
        };
        self.nodes.len() == nodes.len() && self.nodes.iter().zip(nodes).all(is_alike)
    }

    /// Launches that have been queued keep their old parameters.
    fn update(&mut self, gpu: &Gpu, nodes: &[(Names, Node)]) -> Status {
        let graph = self.executable.handle;
        for ((Added(at), old), (_, new)) in self.nodes.iter_mut().zip(nodes) {
            if old == new {
                continue;
            }
            // SAFETY: the node is of that kind, and the driver copies what the work points to.
            unsafe { (gpu.api().update_node)(graph, *at, &new.work(), gpu.context()) }?;
            old.clone_from(new);
            self.updates += 1;
        }
        Ok(())
    }
}

impl Node {
    /// It points into this node.
    fn work(&self) -> Work {
        match *self {
            Self::Kernel(ref call) => call.work(),
            Self::Zero { address, bytes } => Work::Zero { address, bytes },
            Self::Copy { to, from, bytes, direction } => Work::Copy { to, from, bytes, direction },
        }
    }
}
