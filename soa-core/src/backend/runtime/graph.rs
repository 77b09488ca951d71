//! A pipeline's commands as a graph: a chain of kernel, memset and memcpy nodes.
//!
//! The nodes are added by hand. Stream capture would forbid much that other threads and the user's
//! own code may do meanwhile. A later event with the same kinds of nodes only updates those that differ.

use std::any::Any;
use std::sync::{Arc, Weak};

use super::api::{GraphApi, Handle, Status};
use super::context::{Gpu, Owned};
use super::kernel_call::KernelCall;
use super::nodes::{Names, Node, nodes, start_each};
use super::resources::{ExecutableGraph, Graph};
use crate::backend::gpu::Command;
use crate::backend::ranges::Range;

/// Events differ in their steps: an empty table has none, and a long one may have more.
const MOST_GRAPHS: usize = 16;

/// One pipeline's graphs. The latest is last.
#[derive(Default)]
pub(crate) struct Graphs(Vec<Owned<Instance>>);

struct Instance {
    executable: ExecutableGraph,
    /// An update names a node of the graph that was instantiated.
    _graph: Graph,
    nodes: Vec<(Added, Node)>,
    /// What its copies and memsets used at first, and last. The driver ties them to allocations,
    /// and not only to addresses, so the graph goes when one of these does.
    memory: [Vec<Weak<dyn Any + Send + Sync>>; 2],
}

struct Added(Handle);

// SAFETY: any thread may use a graph, one at a time.
unsafe impl Send for Added {}

impl Graphs {
    /// Starts `commands`, and leaves those that a failure keeps from running.
    pub(super) fn start(
        &mut self,
        gpu: &Arc<Gpu>,
        commands: &mut Vec<Command<Vec<KernelCall>>>,
    ) -> Status {
        // Copies alone come between timed launches, or from outside a pipeline. They seldom repeat.
        let has_launch = commands.iter().any(|command| matches!(command, Command::Launch { .. }));
        match gpu.api().graphs {
            Some(api) if has_launch => self.launch(api, gpu, commands),
            _ => start_each(gpu, commands),
        }
    }

    /// Launches `commands` as one graph. If this fails, none runs.
    fn launch(
        &mut self,
        api: &'static GraphApi,
        gpu: &Arc<Gpu>,
        commands: &[Command<Vec<KernelCall>>],
    ) -> Status {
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
        // The driver may refuse an update. A failure of any other kind comes up again below.
        known.take_if(|known| gpu.enter(|_| known.update(api, gpu, &nodes)).is_err());
        let mut instance = match known {
            Some(known) => known,
            None => gpu.create(|_| Instance::new(api, gpu, &nodes, memory.clone()))?,
        };
        instance.memory[1] = memory;
        if self.0.len() == MOST_GRAPHS {
            self.0.remove(0);
        }
        let executable = self.0.push_mut(instance).executable.handle;
        // SAFETY: the nodes are those of `commands`, whose memory waits for the stream before it is freed.
        gpu.enter(|stream| unsafe { (api.launch_graph)(executable, stream.handle) })
    }
}

impl Instance {
    fn new(
        api: &'static GraphApi,
        gpu: &Gpu,
        nodes: &[(Names, Node)],
        memory: Vec<Weak<dyn Any + Send + Sync>>,
    ) -> Status<Self> {
        let (graph, mut added) = (Graph::new(api)?, Vec::<(Added, Node)>::new());
        for (names, node) in nodes {
            let _ranges = names.map(|name| name.and_then(Range::push));
            let last = added.last().map(|(last, _)| last.0);
            // SAFETY: that node is of this graph, and the driver copies what the work points to.
            let handle = unsafe {
                (api.add_node)(graph.handle, last.as_slice(), &node.work(), gpu.context())
            }?;
            added.push((Added(handle), node.clone()));
        }
        let executable = graph.instantiate()?;
        Ok(Self { executable, _graph: graph, nodes: added, memory: [memory, Vec::new()] })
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
    fn update(&mut self, api: &GraphApi, gpu: &Gpu, nodes: &[(Names, Node)]) -> Status {
        let graph = self.executable.handle;
        for ((Added(at), old), (_, new)) in self.nodes.iter_mut().zip(nodes) {
            if old == new {
                continue;
            }
            // SAFETY: the node is of that kind, and the driver copies what the work points to.
            unsafe { (api.update_node)(graph, *at, &new.work(), gpu.context()) }?;
            old.clone_from(new);
        }
        Ok(())
    }
}
