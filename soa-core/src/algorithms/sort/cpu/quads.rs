//! Four columns of 32 bits, moved as rows of 16 bytes. That takes a quarter of the scattered accesses.

use crate::table::prefetch;

#[cfg(target_arch = "x86_64")]
type Four = std::arch::x86_64::__m128i;
#[cfg(not(target_arch = "x86_64"))]
type Four = [u32; 4];

#[inline(always)]
fn transpose([a, b, c, d]: [Four; 4]) -> [Four; 4] {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE2.
    unsafe {
        use std::arch::x86_64::{
            _mm_unpackhi_epi32, _mm_unpackhi_epi64, _mm_unpacklo_epi32, _mm_unpacklo_epi64,
        };
        let (ab, cd) = (_mm_unpacklo_epi32(a, b), _mm_unpacklo_epi32(c, d));
        let (first, second) = (_mm_unpacklo_epi64(ab, cd), _mm_unpackhi_epi64(ab, cd));
        let (ab, cd) = (_mm_unpackhi_epi32(a, b), _mm_unpackhi_epi32(c, d));
        [first, second, _mm_unpacklo_epi64(ab, cd), _mm_unpackhi_epi64(ab, cd)]
    }
    #[cfg(not(target_arch = "x86_64"))]
    [0, 1, 2, 3].map(|i| [a[i], b[i], c[i], d[i]])
}

/// The first of four columns, and the bytes from one to the next.
#[derive(Clone, Copy)]
pub(super) struct Quad(pub *mut u8, pub usize);

impl Quad {
    #[inline(always)]
    fn at(self, column: usize, row: usize) -> *mut u32 {
        self.0.wrapping_add(column * self.1).cast::<u32>().wrapping_add(row)
    }

    /// Copies each of `len` rows to the 16 bytes at `place` of it.
    ///
    /// # Safety
    ///
    /// The columns have the rows, which nothing writes to, and nothing else uses the places.
    #[inline(always)]
    pub(super) unsafe fn pack<const PREFETCHES: bool>(
        self,
        len: usize,
        place: impl Fn(usize) -> *mut u8,
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            for first in (0..len / 4).map(|nth| 4 * nth) {
                let places = [place(first), place(first + 1), place(first + 2), place(first + 3)];
                let load = |column| self.at(column, first).cast::<Four>().read_unaligned();
                let rows = transpose([load(0), load(1), load(2), load(3)]);
                for (place, row) in places.into_iter().zip(rows) {
                    place.cast::<Four>().write_unaligned(row);
                    if PREFETCHES {
                        prefetch(place.wrapping_add(80), 1);
                    }
                }
            }
            for row in len / 4 * 4..len {
                let values = [0, 1, 2, 3].map(|column| self.at(column, row).read());
                place(row).cast::<[u32; 4]>().write_unaligned(values);
            }
        }
    }

    /// The reverse of [`pack`](Self::pack).
    ///
    /// # Safety
    ///
    /// The columns have the rows, which nothing else uses, and nothing writes to the places.
    #[inline(always)]
    pub(super) unsafe fn unpack(self, len: usize, place: impl Fn(usize) -> *mut u8) {
        // SAFETY: the caller's promise.
        unsafe {
            for first in (0..len / 4).map(|nth| 4 * nth) {
                let load = |nth| place(first + nth).cast::<Four>().read_unaligned();
                let columns = transpose([load(0), load(1), load(2), load(3)]);
                for (column, values) in columns.into_iter().enumerate() {
                    self.at(column, first).cast::<Four>().write_unaligned(values);
                }
            }
            for row in len / 4 * 4..len {
                let values = place(row).cast::<[u32; 4]>().read_unaligned();
                (0..4).for_each(|column| self.at(column, row).write(values[column]));
            }
        }
    }
}
