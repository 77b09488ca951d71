//! Fetching memory before it is needed, and writing past the caches. Stable Rust has the
//! instructions only for x86-64.

use super::{Buffer, CopyPlan, Span, Wanted};
use crate::layout::{Mapping, Properties};

const CACHE_LINE: usize = 64;

/// Starts to fetch `bytes` bytes, which need not exist, into the second-level cache.
#[inline(always)]
pub(crate) fn prefetch(start: *const u8, bytes: usize) {
    for _line in (0..bytes.div_ceil(CACHE_LINE)).map(|line| start.wrapping_add(line * CACHE_LINE)) {
        #[cfg(all(target_arch = "x86_64", not(miri)))]
        // SAFETY: it is only a hint, and every x86-64 has SSE.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_line.cast());
        }
    }
}

/// One step of prefetching for a loop that has reached `start`, and moves on by up to `bytes`,
/// which is a constant.
///
/// A core fetches from many pages at once much faster than from one. So each step takes a little
/// of each of the next pages, and each line is asked for before the loop gets to it.
#[inline(always)]
pub(crate) fn prefetch_pages(start: *const u8, bytes: usize) {
    const PAGE: usize = 4096;
    const MOST_PAGES: usize = 16;
    let lines = bytes.div_ceil(CACHE_LINE).max(1);
    let lines_of_each = lines.div_ceil(MOST_PAGES);
    let pages = lines.div_ceil(lines_of_each);
    // The farther a page is, the less of it has been fetched.
    let (into_page, lag) = (start.addr() % PAGE, PAGE / pages);
    let nearest = start.wrapping_sub(into_page).wrapping_add(PAGE - lag + into_page / pages);
    for page in 0..pages {
        prefetch(nearest.wrapping_add(page * (PAGE - lag)), lines_of_each * CACHE_LINE);
    }
}

/// Copies all leaves of all rows. A conversion that no cache would hold goes through a few rows of
/// scratch, whose lines are then written whole. That spares reading the target first.
///
/// # Safety
///
/// As for [`CopyPlan::copy`], but for the plan.
pub(super) unsafe fn convert(from: Span<'_>, to: Span<'_>) {
    const LARGE: usize = 16 << 20;
    const ROWS: usize = 128;
    let (schema, layout) = (to.mapping.schema(), to.mapping.layout());
    let Properties { rows_are_structs, is_single_block, .. } = to.mapping.properties();
    let streams = cfg!(all(target_arch = "x86_64", not(miri)))
        && from.len * schema.size() > LARGE
        && (rows_are_structs || is_single_block)
        && layout != from.mapping.layout();
    let mapping = streams.then(|| Mapping::new(schema, layout.clone(), ROWS)).flatten();
    let buffer = mapping.as_ref().and_then(|rows| Buffer::zeroed(rows.bytes(), schema.align()));
    let (Some(mapping), Some(buffer)) = (&mapping, &buffer) else {
        // SAFETY: the caller's promise.
        return unsafe { CopyPlan::new(from.mapping, to.mapping, |_| Wanted::Yes).copy(from, to) };
    };
    let scratch = Span::over(buffer.start(), mapping, ROWS);
    let plan = CopyPlan::new(from.mapping, scratch.mapping, |_| Wanted::Yes);
    let mut first = 0;
    while first < from.len {
        let rows = (ROWS - (to.first + first) % ROWS).min(from.len - first);
        // SAFETY: the caller's promise. The scratch is this function's own, and its padding is zeros.
        unsafe {
            plan.copy_and_look_ahead(from.part(first, rows), scratch, true);
            if rows_are_structs {
                let target = to.memory.add((to.first + first) * schema.size());
                stream(scratch.memory, target, rows * schema.size());
            } else {
                for (leaf, strides) in to.mapping.strides().iter().enumerate() {
                    stream(scratch.address(0, leaf), to.address(first, leaf), rows * strides.size);
                }
            }
        }
        first += rows;
    }
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: every x86-64 has SSE.
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}

/// # Safety
///
/// As for `ptr::copy_nonoverlapping`, and a fence follows before anything else touches the target.
#[inline(always)]
unsafe fn stream(from: *const u8, to: *mut u8, bytes: usize) {
    let head = to.align_offset(16).min(bytes);
    let end = bytes - (bytes - head) % CACHE_LINE;
    // SAFETY: the caller's promise; each piece is within the bytes, and aligned in the target.
    unsafe {
        for line in (head..end).step_by(CACHE_LINE) {
            #[cfg(all(target_arch = "x86_64", not(miri)))]
            for piece in [0, 16, 32, 48].map(|piece| line + piece) {
                use std::arch::x86_64::{_mm_loadu_si128, _mm_stream_si128};
                _mm_stream_si128(to.add(piece).cast(), _mm_loadu_si128(from.add(piece).cast()));
            }
            #[cfg(not(all(target_arch = "x86_64", not(miri))))]
            from.add(line).copy_to_nonoverlapping(to.add(line), CACHE_LINE);
        }
        if head > 0 || end < bytes {
            from.copy_to_nonoverlapping(to, head);
            from.add(end).copy_to_nonoverlapping(to.add(end), bytes - end);
        }
    }
}
