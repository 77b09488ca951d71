//! Work that a pipeline has collected and not yet started. Each command keeps its memory alive.

use super::pieces::Piece;
use crate::backend::Memory;

/// `L` is a launch as its backend has prepared it.
pub(crate) enum Command<L> {
    Launch {
        /// The user's name for it.
        step: Option<&'static str>,
        kernel: &'static str,
        prepared: L,
        _memory: Vec<Memory>,
    },
    /// Sets the first `bytes` of a segment to zero, and perhaps the rest.
    Zero {
        to: Memory,
        #[cfg_attr(not(feature = "wgpu"), expect(dead_code))]
        bytes: usize,
    },
    /// Copies a piece from a host buffer to a segment.
    Upload { from: Memory, to: Memory, piece: Piece },
    /// Copies the first `bytes` of a segment to a host buffer. They are more than 0.
    Download { from: Memory, to: Memory, bytes: usize },
}

/// `memory`, as the type `M` that its driver made.
pub(crate) fn typed<M: 'static>(memory: &Memory) -> &M {
    memory.downcast_ref().expect("a driver is given only its own memory")
}
