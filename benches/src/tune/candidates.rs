//! The shapes that are worth trying.

use soa_core::{Backend, LaunchShape};

/// The default on CUDA and HIP.
const BLOCK: u32 = 256;

/// On a GPU, each block of whole warps with each number of rows for a thread. On the CPU, chunks.
pub(super) fn first(backend: Backend, warp: Option<u32>, rows: usize) -> Vec<LaunchShape> {
    let default = LaunchShape::default();
    if backend == Backend::Cpu {
        let is_shared = |chunk: &u32| (*chunk as usize) < rows && rayon::current_num_threads() > 1;
        let chunks = (10..24).map(|power| 1 << power).filter(is_shared);
        // One chunk of all rows wakes no other thread.
        let chunks = chunks.clone().chain(chunks.take(1).map(|_| rows as u32));
        return chunks.map(|chunk| changed(default, |shape| shape.chunk = Some(chunk))).collect();
    }
    let blocks = [32, 64, 128, 256, 512, 1024].into_iter().filter(|&block| Some(block) >= warp);
    let grid = blocks.flat_map(|block| {
        [1, 2, 4, 8, 16].map(|rows| {
            changed(default, |shape| {
                (shape.block, shape.rows_per_thread) = (Some(block), Some(rows))
            })
        })
    });
    grid.collect()
}

/// On CUDA and HIP, `best` with launch bounds that leave a thread fewer and fewer registers.
pub(super) fn around(backend: Backend, warp: Option<u32>, best: LaunchShape) -> Vec<LaunchShape> {
    let resident: &[u32] = match (backend, warp) {
        // From two to eight waves on each of four SIMD units.
        (Backend::Hip, Some(64)) => &[512, 768, 1024, 1280, 1536, 1792, 2048],
        (Backend::Cuda | Backend::Hip, _) => &[512, 768, 1024, 1536, 2048],
        _ => &[],
    };
    let blocks = resident.iter().map(|threads| threads / best.block.unwrap_or(BLOCK));
    let mut blocks: Vec<_> = blocks.filter(|n| (1..=32).contains(n)).collect();
    blocks.dedup();
    blocks.into_iter().map(|n| changed(best, |shape| shape.min_blocks = Some(n))).collect()
}

pub(super) fn with_simd(shape: LaunchShape, simd: bool) -> LaunchShape {
    changed(shape, |shape| shape.simd = Some(simd))
}

fn changed(mut shape: LaunchShape, change: impl FnOnce(&mut LaunchShape)) -> LaunchShape {
    change(&mut shape);
    shape
}
