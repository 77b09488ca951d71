//! Sharing rows among threads.

use std::convert::Infallible;
use std::ops::Range;

use crate::backend::cpu::each_task;

/// Rows, cut into a few ranges for each thread.
#[derive(Clone, Copy)]
pub(super) struct Chunks {
    /// At least 1.
    pub count: usize,
    each: usize,
    len: usize,
}

impl Chunks {
    /// Fewer rows than this are done before another thread has woken.
    const LEAST: usize = 8 << 10;

    /// All but the last have at least `least` rows.
    pub(super) fn new(len: usize, least: usize) -> Self {
        let most = match len / least.max(Self::LEAST) {
            0 | 1 => 1,
            most => most.min(4 * rayon::current_num_threads() - 3).next_multiple_of(2).min(most),
        };
        let each = len.div_ceil(most).max(1).next_multiple_of(64);
        Self { count: len.div_ceil(each).max(1), each, len }
    }

    pub(super) fn rows(self, chunk: usize) -> Range<usize> {
        chunk * self.each..self.len.min((chunk + 1) * self.each)
    }
}

/// What `run` gives for each of `0..tasks`.
pub(super) fn map<T: Send>(tasks: usize, run: &(dyn Fn(usize) -> T + Sync)) -> Vec<T> {
    let results = std::sync::Mutex::new(Vec::from_iter((0..tasks).map(|_| None)));
    each(tasks, &|task| {
        let result = run(task);
        crate::lock::lock(&results)[task] = Some(result);
    });
    crate::lock::lock(&results).drain(..).flatten().collect()
}

pub(super) fn each(tasks: usize, run: &(dyn Fn(usize) + Sync)) {
    if tasks <= 1 || rayon::current_num_threads() == 1 {
        return (0..tasks).for_each(run);
    }
    let Ok(_) = each_task(tasks, |task| {
        run(task);
        Ok::<_, Infallible>(())
    });
}

/// Calls `run` on each chunk of `len` rows.
pub(super) fn each_chunk(len: usize, run: &(dyn Fn(Range<usize>) + Sync)) {
    let chunks = Chunks::new(len, 0);
    each(chunks.count, &|chunk| run(chunks.rows(chunk)));
}
