//! A second copy of the few loops that gain from AVX2, and from the shifts that come with it.

use crate::scalar::isa::Isa;

/// Calls `work`, which must be `#[inline(always)]`. Wider registers would gain no more.
#[inline(always)]
pub(super) fn wide<R>(_isa: Isa, work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        use fearless_simd::Simd;
        let avx2 = match _isa {
            Isa::Avx512(simd) => simd.level().as_avx2(),
            Isa::Avx2(simd) => Some(simd),
            _ => None,
        };
        if let Some(simd) = avx2 {
            return simd.vectorize(work);
        }
    }
    work()
}
