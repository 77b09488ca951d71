//! One aligned allocation whose bytes are always initialised.

use std::alloc::{self, Layout};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr::NonNull;

/// Two cache lines, which is also what a GPU's memory transaction covers.
const ALIGN: usize = 128;

#[cfg(all(target_os = "linux", not(miri)))]
const HUGE_PAGE: usize = 2 << 20;

/// Zeroed bytes. The pointer is raw, so writes through [`start`](Self::start) need no `&mut self`.
pub(crate) struct Buffer {
    start: NonNull<u8>,
    len: usize,
    allocation: Option<(NonNull<u8>, Layout)>,
}

// SAFETY: the buffer owns plain bytes.
unsafe impl Send for Buffer {}
// SAFETY: as above; whoever writes through `start` vouches for being alone.
unsafe impl Sync for Buffer {}

impl Buffer {
    /// `len` zero bytes, aligned to at least `align`, or `None` if they cannot be had.
    pub(crate) fn zeroed(len: usize, align: usize) -> Option<Self> {
        let align = align.max(ALIGN);
        if len == 0 {
            let start = NonNull::new(std::ptr::without_provenance_mut(align))?;
            return Some(Self { start, len, allocation: None });
        }
        // Aligning by hand lets the allocator use `calloc`, whose fresh pages need no clearing.
        let layout = Layout::from_size_align(len.checked_add(align)?, 1).ok()?;
        // SAFETY: the size is not zero.
        let allocation = unsafe { allocate(layout) }?;
        // SAFETY: the step is less than the `align` spare bytes.
        let start = unsafe { allocation.add(allocation.addr().get().wrapping_neg() % align) };
        Some(Self { start, len, allocation: Some((allocation, layout)) })
    }

    /// `len` zero bytes, allocated as a `Vec` of elements of this `size` and `align` would be.
    pub(crate) fn zeroed_as_vec(len: usize, size: usize, align: usize) -> Option<Self> {
        if len == 0 {
            return Self::zeroed(0, align);
        }
        let layout = Layout::from_size_align(len.checked_next_multiple_of(size)?, align).ok()?;
        // SAFETY: the size is not zero.
        let start = unsafe { allocate(layout) }?;
        Some(Self { start, len, allocation: Some((start, layout)) })
    }

    /// Takes over the memory of `rows`, and zeroes its spare capacity.
    pub(crate) fn from_vec<T: bytemuck::NoUninit>(rows: Vec<T>) -> Self {
        let mut rows = ManuallyDrop::new(rows);
        rows.spare_capacity_mut().fill_with(MaybeUninit::zeroed);
        let start = NonNull::new(rows.as_mut_ptr().cast()).expect("a `Vec` is never null");
        let layout = Layout::array::<T>(rows.capacity()).expect("the `Vec` has this layout");
        let allocation = (layout.size() > 0).then_some((start, layout));
        Self { start, len: layout.size(), allocation }
    }

    /// # Safety
    ///
    /// The buffer comes from `zeroed_as_vec` or `from_vec` for `T`, which is not zero-sized, and
    /// starts with `len` valid `T`s.
    pub(crate) unsafe fn into_vec<T>(self, len: usize) -> Vec<T> {
        ManuallyDrop::new(self).allocation.map_or_else(Vec::new, |(start, layout)| {
            // SAFETY: the allocation has the layout of this many `T`s, and now no other owner.
            unsafe {
                Vec::from_raw_parts(start.as_ptr().cast(), len, layout.size() / size_of::<T>())
            }
        })
    }

    #[inline(always)]
    pub(crate) fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        // SAFETY: `len` initialised bytes that the buffer owns.
        unsafe { std::slice::from_raw_parts(self.start(), self.len) }
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`, and the borrow is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.len) }
    }
}

/// # Safety
///
/// The size is not zero.
unsafe fn allocate(layout: Layout) -> Option<NonNull<u8>> {
    // SAFETY: the caller's promise.
    let start = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
    // Touching fresh memory 4 KiB at a time takes several times as long as filling it.
    #[cfg(all(target_os = "linux", not(miri)))]
    if layout.size() >= 2 * HUGE_PAGE {
        let skipped = start.addr().get().wrapping_neg() % HUGE_PAGE;
        let len = (layout.size() - skipped) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: whole pages of the allocation. The advice changes no byte, and may be refused.
        unsafe { libc::madvise(start.as_ptr().add(skipped).cast(), len, libc::MADV_HUGEPAGE) };
    }
    Some(start)
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Some((allocation, layout)) = self.allocation {
            // SAFETY: it was allocated with this layout.
            unsafe { alloc::dealloc(allocation.as_ptr(), layout) };
        }
    }
}
