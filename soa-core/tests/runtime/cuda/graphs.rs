//! The stand-in keeps to the driver's rules for graphs. Each test calls it directly.

use std::ptr::{null, null_mut};

use cust::context::Context;
use cust::memory::{CopyDestination, DeviceBuffer};
use cust::stream::{Stream, StreamFlags};
use cust::sys::{self, CUresult};
use soa_core::Backend::Cuda;

use crate::isolation::{isolated_on, rejected};

/// Two nodes, which set one byte to 1 and to 2.
struct Memsets {
    graph: sys::CUgraph,
    executable: sys::CUgraphExec,
    nodes: [sys::CUgraphNode; 2],
    bytes: DeviceBuffer<u8>,
    stream: Stream,
    context: sys::CUcontext,
    _context: Context,
}

fn memset(bytes: &DeviceBuffer<u8>, value: u32, width: usize) -> sys::CUDA_MEMSET_NODE_PARAMS {
    let dst = bytes.as_device_ptr().as_raw();
    sys::CUDA_MEMSET_NODE_PARAMS { dst, pitch: 0, value, elementSize: 1, width, height: 1 }
}

impl Memsets {
    fn new(are_in_order: bool) -> Self {
        let _context = cust::quick_init().unwrap();
        let bytes = DeviceBuffer::from_slice(&[0; 2]).unwrap();
        let stream = Stream::new(StreamFlags::DEFAULT, None).unwrap();
        let (mut context, mut graph, mut executable) = (null_mut(), null_mut(), null_mut());
        let (mut first, mut second) = (null_mut(), null_mut());
        let (one, two, count) = (memset(&bytes, 1, 1), memset(&bytes, 2, 1), are_in_order.into());
        // SAFETY: the pointers are valid.
        let results = unsafe {
            [
                sys::cuCtxGetCurrent(&raw mut context),
                sys::cuGraphCreate(&raw mut graph, 0),
                sys::cuGraphAddMemsetNode(
                    &raw mut first,
                    graph,
                    null(),
                    0,
                    &raw const one,
                    context,
                ),
                sys::cuGraphAddMemsetNode(
                    &raw mut second,
                    graph,
                    &raw const first,
                    count,
                    &raw const two,
                    context,
                ),
                sys::cuGraphInstantiateWithFlags(&raw mut executable, graph, 0),
            ]
        };
        assert_eq!(results, [CUresult::CUDA_SUCCESS; 5]);
        Self { graph, executable, nodes: [first, second], bytes, stream, context, _context }
    }

    fn launch(&self) -> CUresult {
        // SAFETY: the stand-in checks the handles and the memory.
        unsafe { sys::cuGraphLaunch(self.executable, self.stream.as_inner()) }
    }

    /// Changes the second node.
    fn update(&self, value: u32, width: usize) -> CUresult {
        let new = memset(&self.bytes, value, width);
        // SAFETY: as above.
        unsafe {
            sys::cuGraphExecMemsetNodeSetParams(
                self.executable,
                self.nodes[1],
                &raw const new,
                self.context,
            )
        }
    }

    fn byte(&self) -> u8 {
        let mut bytes = [0; 2];
        self.bytes.copy_to(&mut bytes[..]).unwrap();
        bytes[0]
    }
}

impl Drop for Memsets {
    fn drop(&mut self) {
        // SAFETY: they are not used again.
        let _ =
            unsafe { (sys::cuGraphExecDestroy(self.executable), sys::cuGraphDestroy(self.graph)) };
    }
}

#[test]
fn only_a_dependency_orders_two_nodes() {
    isolated_on(Cuda, &[], || {
        let last = [true, false].map(Memsets::new).map(|graph| (graph.launch(), graph.byte()).1);
        assert_eq!(last, [2, 1]);
    });
}

#[test]
fn an_update_changes_only_later_launches() {
    isolated_on(Cuda, &[], || {
        let graph = Memsets::new(true);
        assert_eq!([graph.launch(), graph.update(9, 1)], [CUresult::CUDA_SUCCESS; 2]);
        assert_eq!(graph.byte(), 2);
        assert_eq!((graph.launch(), graph.byte()), (CUresult::CUDA_SUCCESS, 9));
    });
}

#[test]
fn an_update_of_a_memsets_width_is_rejected() {
    rejected("a memset's width", || {
        assert_eq!(Memsets::new(true).update(2, 2), CUresult::CUDA_ERROR_INVALID_VALUE);
    });
}

#[test]
fn a_node_whose_memory_is_freed_is_neither_updated_nor_launched() {
    rejected("the memory that a node was instantiated with has been freed", || {
        let mut graph = Memsets::new(true);
        graph.bytes = DeviceBuffer::from_slice(&[0; 2]).unwrap();
        assert_eq!([graph.update(2, 1), graph.launch()], [CUresult::CUDA_ERROR_INVALID_VALUE; 2]);
    });
}
