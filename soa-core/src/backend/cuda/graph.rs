//! A pipeline's commands as a CUDA graph: a chain of kernel, memset and memcpy nodes.
//!
//! The nodes are added by hand. Stream capture would forbid much that other threads and the user's
//! own code may do meanwhile. A later event with the same kinds of nodes only updates those that differ.

use std::any::Any;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::{Arc, Weak};

use cust::sys::CUmemorytype::{CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST};
use cust::sys::{self, CUcontext, CUgraphNode};

use super::calls::{self, CudaResult, answer};
use super::context::{Buffer, Gpu, Owned};
use super::kernel_call::KernelCall;
use super::resources::{ExecutableGraph, Graph, PinnedMemory, Stream};
use crate::backend::gpu::{Command, typed};
use crate::backend::nvtx::Range;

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
    nodes: Vec<(Handle, Node)>,
    /// What its copies and memsets used at first, and last. The driver ties them to allocations,
    /// and not only to addresses, so the graph goes when one of these does.
    memory: [Vec<Weak<dyn Any + Send + Sync>>; 2],
}

struct Handle(CUgraphNode);

// SAFETY: any thread may use a graph, one at a time.
unsafe impl Send for Handle {}

#[derive(Clone, PartialEq)]
enum Node {
    Kernel(KernelCall),
    Zero { address: u64, bytes: usize },
    Copy { host: usize, device: u64, bytes: usize, is_upload: bool },
}

/// A node's step and kernel, for a profiler.
type Names = [Option<&'static str>; 2];

impl Graphs {
    /// Starts `commands`, and leaves those that a failure keeps from running.
    pub(super) fn start(
        &mut self,
        gpu: &Arc<Gpu>,
        commands: &mut Vec<Command<Vec<KernelCall>>>,
    ) -> CudaResult<()> {
        if commands.iter().any(|command| matches!(command, Command::Launch { .. })) {
            return self.launch(gpu, commands);
        }
        // Copies alone come between timed launches, or from outside a pipeline. They seldom repeat.
        let mut done = 0;
        let result = gpu.enter(|stream| {
            commands.chunks(1).try_for_each(|command| {
                // SAFETY: the command's memory waits for the stream before it is freed.
                nodes(command).iter().try_for_each(|(_, node)| unsafe { node.start(stream) })?;
                done += 1;
                Ok(())
            })
        });
        commands.drain(..done);
        result
    }

    /// Launches `commands` as one graph. If this fails, none runs.
    fn launch(&mut self, gpu: &Arc<Gpu>, commands: &[Command<Vec<KernelCall>>]) -> CudaResult<()> {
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

        let context = gpu.context();
        let known = self.0.iter().position(|known| known.can_become(&nodes));
        let mut known = known.map(|index| self.0.remove(index));
        // The driver may refuse an update. A failure of any other kind comes up again below.
        known.take_if(|known| gpu.enter(|_| known.update(&nodes, context)).is_err());
        let mut instance = match known {
            Some(known) => known,
            None => gpu.create(|_| Instance::new(&nodes, context, memory.clone()))?,
        };
        instance.memory[1] = memory;
        if self.0.len() == MOST_GRAPHS {
            self.0.remove(0);
        }
        let executable = self.0.push_mut(instance).executable.0;
        // SAFETY: the nodes are those of `commands`, whose memory waits for the stream before it is freed.
        gpu.enter(|stream| unsafe { calls::cuGraphLaunch(executable, stream.0) })
    }
}

fn nodes(commands: &[Command<Vec<KernelCall>>]) -> Vec<(Names, Node)> {
    let mut nodes = Vec::new();
    let on_host = |memory| typed::<Owned<PinnedMemory>>(memory).0.expose_provenance();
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
                    let device = typed::<Buffer>(to).part(run.segment, run.len);
                    let (host, bytes) = (on_host(from) + start, run.len);
                    add(Node::Copy { host, device, bytes, is_upload: true });
                }
            }
            Command::Download { from, to, bytes } => {
                for start in (0..*bytes).step_by(MOST_COPIED) {
                    let bytes = MOST_COPIED.min(bytes - start);
                    let device = typed::<Buffer>(from).part(start, bytes);
                    add(Node::Copy { host: on_host(to) + start, device, bytes, is_upload: false });
                }
            }
        }
    }
    nodes
}

impl Instance {
    fn new(
        nodes: &[(Names, Node)],
        context: CUcontext,
        memory: Vec<Weak<dyn Any + Send + Sync>>,
    ) -> CudaResult<Self> {
        let (graph, mut added) = (Graph::new()?, Vec::<(Handle, Node)>::new());
        for (names, node) in nodes {
            let _ranges = names.map(|name| name.and_then(Range::push));
            let (graph, last) = (graph.0, added.last());
            let (after, count) = last.map_or((null(), 0), |(last, _)| (&raw const last.0, 1));
            // SAFETY: the pointers are valid, and the driver copies what they point to.
            let handle = unsafe {
                answer(|to| match &node.parameters() {
                    Parameters::Kernel(one, _) => {
                        calls::cuGraphAddKernelNode(to, graph, after, count, one)
                    }
                    Parameters::Memset(one) => {
                        calls::cuGraphAddMemsetNode(to, graph, after, count, one, context)
                    }
                    Parameters::Memcpy(one) => {
                        calls::cuGraphAddMemcpyNode(to, graph, after, count, one, context)
                    }
                })
            }?;
            added.push((Handle(handle), node.clone()));
        }
        let executable = graph.instantiate()?;
        Ok(Self { executable, _graph: graph, nodes: added, memory: [memory, Vec::new()] })
    }

    fn can_become(&self, nodes: &[(Names, Node)]) -> bool {
        let is_alike = |((_, old), (_, new)): (&(Handle, Node), &(Names, Node))| match (old, new) {
            (Node::Kernel(old), Node::Kernel(new)) => old.function() == new.function(),
            (Node::Zero { bytes: old, .. }, Node::Zero { bytes: new, .. }) => old == new,
            (Node::Copy { is_upload: old, .. }, Node::Copy { is_upload: new, .. }) => old == new,
            _ => false,
        };
        self.nodes.len() == nodes.len() && self.nodes.iter().zip(nodes).all(is_alike)
    }

    /// Launches that have been queued keep their old parameters.
    fn update(&mut self, nodes: &[(Names, Node)], context: CUcontext) -> CudaResult<()> {
        let graph = self.executable.0;
        for ((Handle(at), old), (_, new)) in self.nodes.iter_mut().zip(nodes) {
            if old == new {
                continue;
            }
            // SAFETY: the node is of that kind, and the driver copies what the pointers point to.
            unsafe {
                match &new.parameters() {
                    Parameters::Kernel(one, _) => {
                        calls::cuGraphExecKernelNodeSetParams(graph, *at, one)
                    }
                    Parameters::Memset(one) => {
                        calls::cuGraphExecMemsetNodeSetParams(graph, *at, one, context)
                    }
                    Parameters::Memcpy(one) => {
                        calls::cuGraphExecMemcpyNodeSetParams(graph, *at, one, context)
                    }
                }
            }?;
            old.clone_from(new);
        }
        Ok(())
    }
}

/// A node as the driver takes it. It points into its [`Node`].
enum Parameters {
    Kernel(
        sys::CUDA_KERNEL_NODE_PARAMS,
        #[expect(dead_code, reason = "the first field points to it")] Vec<*mut c_void>,
    ),
    Memset(sys::CUDA_MEMSET_NODE_PARAMS),
    Memcpy(sys::CUDA_MEMCPY3D),
}

impl Node {
    /// # Safety
    ///
    /// Its memory lives until the stream has got here, and the context is current.
    unsafe fn start(&self, stream: &Stream) -> CudaResult<()> {
        let pointer = std::ptr::with_exposed_provenance_mut::<c_void>;
        // SAFETY: the caller's promise.
        unsafe {
            match *self {
                Self::Kernel(ref call) => call.start(stream),
                Self::Zero { address, bytes } => {
                    calls::cuMemsetD8Async(address, 0, bytes, stream.0)
                }
                Self::Copy { host, device, bytes, is_upload: true } => {
                    calls::cuMemcpyHtoDAsync_v2(device, pointer(host), bytes, stream.0)
                }
                Self::Copy { host, device, bytes, is_upload: false } => {
                    calls::cuMemcpyDtoHAsync_v2(pointer(host), device, bytes, stream.0)
                }
            }
        }
    }

    fn parameters(&self) -> Parameters {
        match *self {
            Self::Kernel(ref call) => {
                let values = call.values.iter();
                let mut pointers: Vec<*mut c_void> =
                    values.map(|value| std::ptr::from_ref(value).cast_mut().cast()).collect();
                let parameters = sys::CUDA_KERNEL_NODE_PARAMS {
                    func: call.function(),
                    gridDimX: call.grid,
                    gridDimY: 1,
                    gridDimZ: 1,
                    blockDimX: call.block,
                    blockDimY: 1,
                    blockDimZ: 1,
                    sharedMemBytes: 0,
                    kernelParams: pointers.as_mut_ptr(),
                    extra: null_mut(),
                };
                Parameters::Kernel(parameters, pointers)
            }
            Self::Zero { address, bytes } => Parameters::Memset(sys::CUDA_MEMSET_NODE_PARAMS {
                dst: address,
                pitch: 0,
                value: 0,
                elementSize: 4,
                width: bytes / 4,
                height: 1,
            }),
            Self::Copy { host, device, bytes, is_upload } => {
                let host = (CU_MEMORYTYPE_HOST, std::ptr::with_exposed_provenance_mut(host), 0);
                let device = (CU_MEMORYTYPE_DEVICE, null_mut::<c_void>(), device);
                let (from, to) = if is_upload { (host, device) } else { (device, host) };
                Parameters::Memcpy(sys::CUDA_MEMCPY3D {
                    srcXInBytes: 0,
                    srcY: 0,
                    srcZ: 0,
                    srcLOD: 0,
                    srcMemoryType: from.0,
                    srcHost: from.1,
                    srcDevice: from.2,
                    srcArray: null_mut(),
                    reserved0: null_mut(),
                    srcPitch: bytes,
                    srcHeight: 1,
                    dstXInBytes: 0,
                    dstY: 0,
                    dstZ: 0,
                    dstLOD: 0,
                    dstMemoryType: to.0,
                    dstHost: to.1,
                    dstDevice: to.2,
                    dstArray: null_mut(),
                    reserved1: null_mut(),
                    dstPitch: bytes,
                    dstHeight: 1,
                    WidthInBytes: bytes,
                    Height: 1,
                    Depth: 1,
                })
            }
        }
    }
}
