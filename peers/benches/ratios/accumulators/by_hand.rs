//! A sum and an ordered append in x86 intrinsics. The sum adds in any order, and fuses its products.

use std::arch::x86_64::*;

/// Writes the rows whose value passes the cut, and counts them.
type Select = unsafe fn(&[f32], f32, &mut [u32]) -> usize;

/// The two functions for one instruction set, which this processor has.
#[derive(Clone, Copy)]
pub struct ByHand {
    pub name: &'static str,
    sum: unsafe fn(&[f32], &[f32]) -> f32,
    /// Unrolled, which is faster in cache, and not, which is faster from memory.
    select: [Select; 2],
}

/// The most rows in one round of a loop.
const ROUND: usize = 64;

/// The rows that stay in the second-level cache.
const IN_CACHE: usize = 100_000;

impl ByHand {
    /// For the instruction set that kernels run with, if that is AVX-512 or AVX2.
    pub fn for_cpu(detail: &str) -> Option<Self> {
        let has_avx2 = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("popcnt");
        if detail.starts_with("avx512") && has_avx2 && is_x86_feature_detected!("avx512f") {
            let select = [select_512::<ROUND>, select_512::<16>];
            return Some(Self { name: "AVX-512 by hand", sum: sum_512, select });
        }
        let select = [select_256::<ROUND>, select_256::<8>];
        has_avx2.then_some(Self { name: "AVX2 by hand", sum: sum_256, select })
    }

    /// The sum of `x * x + y * y`.
    pub fn sum(self, x: &[f32], y: &[f32]) -> f32 {
        let whole = x.len() - x.len() % ROUND;
        let rest: f32 = x[whole..].iter().zip(&y[whole..]).map(|(x, y)| x * x + y * y).sum();
        // SAFETY: the processor has the instructions.
        rest + unsafe { (self.sum)(&x[..whole], &y[..whole]) }
    }

    /// Writes the index of each `x` that is above `cut` to `kept`, and gives their number.
    pub fn select(self, x: &[f32], cut: f32, kept: &mut [u32]) -> usize {
        let whole = x.len() - x.len() % ROUND;
        assert!(kept.len() >= x.len());
        let select = self.select[usize::from(x.len() > IN_CACHE)];
        // SAFETY: the processor has the instructions, and there is room for all rows.
        let mut count = unsafe { select(&x[..whole], cut, kept) };
        for row in (whole..x.len()).filter(|&row| x[row] > cut) {
            kept[count] = row as u32;
            count += 1;
        }
        count
    }
}

#[target_feature(enable = "avx512f")]
fn sum_512(x: &[f32], y: &[f32]) -> f32 {
    let mut sums = [_mm512_setzero_ps(); 8];
    for (x, y) in x.as_chunks::<ROUND>().0.iter().zip(y.as_chunks::<ROUND>().0) {
        for (nth, sum) in sums.iter_mut().enumerate() {
            // SAFETY: 16 of the 64.
            let values = unsafe { _mm512_loadu_ps([x, y][nth % 2].as_ptr().add(nth / 2 * 16)) };
            *sum = _mm512_fmadd_ps(values, values, *sum);
        }
    }
    for half in [4, 2, 1] {
        (0..half).for_each(|nth| sums[nth] = _mm512_add_ps(sums[nth], sums[nth + half]));
    }
    _mm512_reduce_add_ps(sums[0])
}

#[target_feature(enable = "avx2,fma")]
fn sum_256(x: &[f32], y: &[f32]) -> f32 {
    let mut sums = [_mm256_setzero_ps(); 8];
    for (x, y) in x.as_chunks::<32>().0.iter().zip(y.as_chunks::<32>().0) {
        for (nth, sum) in sums.iter_mut().enumerate() {
            // SAFETY: 8 of the 32.
            let values = unsafe { _mm256_loadu_ps([x, y][nth % 2].as_ptr().add(nth / 2 * 8)) };
            *sum = _mm256_fmadd_ps(values, values, *sum);
        }
    }
    for half in [4, 2, 1] {
        (0..half).for_each(|nth| sums[nth] = _mm256_add_ps(sums[nth], sums[nth + half]));
    }
    let mut lanes = [0.0; 8];
    // SAFETY: there are 8.
    unsafe { _mm256_storeu_ps(lanes.as_mut_ptr(), sums[0]) };
    lanes.iter().sum()
}

/// Compresses in a register and stores all of it, since a compressing store is slow on AMD's Zen 4.
///
/// # Safety
///
/// `kept` is as long as `x`.
#[target_feature(enable = "avx512f,popcnt")]
unsafe fn select_512<const ROWS: usize>(x: &[f32], cut: f32, kept: &mut [u32]) -> usize {
    let mut rows = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    let mut count = 0;
    for round in x.as_chunks::<ROWS>().0 {
        for x in round.as_chunks::<16>().0 {
            // SAFETY: 16 values, and no more have been kept than came before them.
            unsafe {
                let passes = _mm512_cmplt_ps_mask(_mm512_set1_ps(cut), _mm512_loadu_ps(x.as_ptr()));
                let packed = _mm512_mask_compress_epi32(rows, passes, rows);
                _mm512_storeu_si512(kept.as_mut_ptr().add(count).cast(), packed);
                count += passes.count_ones() as usize;
            }
            rows = _mm512_add_epi32(rows, _mm512_set1_epi32(16));
        }
    }
    count
}

/// For each mask, the lanes that are in it.
static LANES: [[u32; 8]; 256] = {
    let (mut table, mut nth) = ([[0; 8]; 256], 0_usize);
    while nth < 256 * 8 {
        let (mask, lane) = (nth / 8, nth % 8);
        if mask >> lane & 1 == 1 {
            table[mask][(mask % (1 << lane)).count_ones() as usize] = lane as u32;
        }
        nth += 1;
    }
    table
};

/// # Safety
///
/// `kept` is as long as `x`.
#[target_feature(enable = "avx2,popcnt")]
unsafe fn select_256<const ROWS: usize>(x: &[f32], cut: f32, kept: &mut [u32]) -> usize {
    let (mut first, mut count) = (_mm256_setzero_si256(), 0);
    for round in x.as_chunks::<ROWS>().0 {
        for x in round.as_chunks::<8>().0 {
            // SAFETY: 8 values, and no more have been kept than came before them.
            unsafe {
                let above =
                    _mm256_cmp_ps::<_CMP_GT_OQ>(_mm256_loadu_ps(x.as_ptr()), _mm256_set1_ps(cut));
                let passes = _mm256_movemask_ps(above) as usize;
                let lanes = _mm256_loadu_si256(LANES[passes].as_ptr().cast());
                _mm256_storeu_si256(
                    kept.as_mut_ptr().add(count).cast(),
                    _mm256_add_epi32(first, lanes),
                );
                count += passes.count_ones() as usize;
            }
            first = _mm256_add_epi32(first, _mm256_set1_epi32(8));
        }
    }
    count
}
