//! The shapes that are worth trying.

use soa_core::{Backend, LaunchShape};

const CUDA_BLOCK: u32 = 256;

/// On a GPU, each block size with each number of rows for a thread. On the CPU, chunks.
pub(super) fn first(backend: Backend, rows: usize) -> Vec<LaunchShape> {
    let default = LaunchShape::default();
    if backend == Backend::Cpu {
        let is_shared = |chunk: &u32| (*chunk as usize) < rows && rayon::current_num_threads() > 1;
        let chunks = (10..24).map(|power| 1 << power).filter(is_shared);
        // One chunk of all rows wakes no other thread.
        let chunks = chunks.clone().chain(chunks.take(1).map(|_| rows as u32));
        return chunks.map(|chunk| changed(default, |shape| shape.chunk = Some(chunk))).collect();
    }
    let grid = [32, 64, 128, 256, 512, 1024].into_iter().flat_map(|block| {
        [1, 2, 4, 8, 16].map(|rows| {
            changed(default, |shape| {
                (shape.block, shape.rows_per_thread) = (Some(block), Some(rows))
            })
        })
    });
    grid.collect()
}

/// On CUDA, `best` with launch bounds that leave a thread fewer and fewer registers.
pub(super) fn around(backend: Backend, best: LaunchShape) -> Vec<LaunchShape> {
    let block = best.block.unwrap_or(CUDA_BLOCK);
    let blocks = [512, 768, 1024, 1536, 2048].map(|resident| resident / block);
    let mut blocks: Vec<_> = blocks.into_iter().filter(|n| (1..=32).contains(n)).collect();
    blocks.dedup();
    let bounded = blocks.into_iter().map(|n| changed(best, |shape| shape.min_blocks = Some(n)));
    bounded.filter(|_| backend == Backend::Cuda).collect()
}

pub(super) fn with_simd(shape: LaunchShape, simd: bool) -> LaunchShape {
    changed(shape, |shape| shape.simd = Some(simd))
}

fn changed(mut shape: LaunchShape, change: impl FnOnce(&mut LaunchShape)) -> LaunchShape {
    change(&mut shape);
    shape
}
