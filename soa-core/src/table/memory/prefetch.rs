//! Asking for memory before it is needed.

const CACHE_LINE: usize = 64;

/// Starts to fetch `bytes` bytes, which need not exist. On other processors than x86-64 stable Rust cannot.
#[inline(always)]
pub(crate) fn prefetch(start: *const u8, bytes: usize) {
    for _line in (0..bytes.div_ceil(CACHE_LINE)).map(|line| start.wrapping_add(line * CACHE_LINE)) {
        #[cfg(all(target_arch = "x86_64", not(miri)))]
        // SAFETY: it is only a hint, and every x86-64 has SSE.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_line.cast());
        }
    }
}
