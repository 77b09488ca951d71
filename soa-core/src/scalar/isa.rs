//! The instruction sets that SIMD code is compiled for, picked at run time.

use std::sync::LazyLock;

use fearless_simd::{Level, Simd, SimdBase};

/// The most lanes that any instruction set has.
pub(crate) const MOST_LANES: usize = 16;

/// An instruction set that this processor has; holding one is the proof.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Isa {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Sse2(fearless_simd::Sse2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    /// One row at a time.
    Scalar,
}

/// Whether kernels are compiled for the instruction set `name`. All are, unless `SOA_ISA` lists
/// some while the crate is built, which shortens the builds of a crate with many kernels.
const fn is_built(name: &str) -> bool {
    match option_env!("SOA_ISA") {
        Some(list) if !list.is_empty() => mentions(list, name) > 0,
        _ => true,
    }
}

/// How many of the comma-separated items of `list` are `name`. With no name, how many there are.
const fn mentions(mut list: &str, name: &str) -> usize {
    let (mut count, mut end) = (0, 0);
    loop {
        if end < list.len() && list.as_bytes()[end] != b',' {
            end += 1;
            continue;
        }
        count += (name.is_empty() || list.split_at(end).0.eq_ignore_ascii_case(name)) as usize;
        if end == list.len() {
            return count;
        }
        (list, end) = (list.split_at(end + 1).1, 0);
    }
}

const _: () = if let Some(list) = option_env!("SOA_ISA") {
    let x86 = mentions(list, "avx512") + mentions(list, "avx2") + mentions(list, "sse2");
    assert!(
        list.is_empty()
            || x86 + mentions(list, "neon") + mentions(list, "scalar") == mentions(list, ""),
        "SOA_ISA must list some of avx512, avx2, sse2, neon and scalar, with commas, or be unset"
    );
};

/// Work that is compiled once for each instruction set.
///
/// rustc puts a method's code in the unit of the module that defines `Self`. With a kernel's own
/// type there, kernels compile side by side, and an incremental build repeats only the changed one.
pub(crate) trait SimdTask {
    type Input<'a>;
    type Output;

    /// Must be `#[inline(always)]`, with all it calls, or it is compiled for the baseline.
    fn with_simd<S: Simd>(simd: S, input: Self::Input<'_>) -> Self::Output;

    fn without_simd(input: Self::Input<'_>) -> Self::Output;

    /// Out of line, so that one instruction set's stack frame is not added to another's.
    #[inline(never)]
    fn run_with<S: Simd>(simd: S, input: Self::Input<'_>) -> Self::Output {
        simd.vectorize(
            #[inline(always)]
            || Self::with_simd(simd, input),
        )
    }
}

/// The rows in a register: as many as it holds 32-bit values. 64-bit values take two registers.
pub(crate) const fn lanes<S: Simd>() -> usize {
    S::f32s::LEN
}

impl Isa {
    /// This processor's instruction sets, widest first. The last is `Scalar`.
    pub(crate) fn available() -> &'static [Self] {
        static AVAILABLE: LazyLock<Vec<Isa>> = LazyLock::new(|| {
            let level = Level::new();
            let candidates = [
                #[cfg(target_arch = "x86_64")]
                level.as_avx512().map(Isa::Avx512).filter(|_| is_built("avx512")),
                #[cfg(target_arch = "x86_64")]
                level.as_avx2().map(Isa::Avx2).filter(|_| is_built("avx2")),
                #[cfg(target_arch = "x86_64")]
                level.as_sse2().map(Isa::Sse2).filter(|_| is_built("sse2")),
                #[cfg(target_arch = "aarch64")]
                level.as_neon().map(Isa::Neon).filter(|_| is_built("neon")),
                Some(level).map(|_| Isa::Scalar),
            ];
            candidates.into_iter().flatten().collect()
        });
        &AVAILABLE
    }

    pub(crate) fn best() -> Self {
        Self::available()[0]
    }

    pub(crate) fn name(self) -> &'static str {
        self.describe().0
    }

    /// A power of two.
    #[inline]
    pub(crate) fn lanes(self) -> usize {
        self.describe().1
    }

    #[inline]
    fn describe(self) -> (&'static str, usize) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => ("avx512", lanes::<fearless_simd::Avx512>()),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => ("avx2", lanes::<fearless_simd::Avx2>()),
            #[cfg(target_arch = "x86_64")]
            Self::Sse2(_) => ("sse2", lanes::<fearless_simd::Sse2>()),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => ("neon", lanes::<fearless_simd::Neon>()),
            Self::Scalar => ("scalar", 1),
        }
    }

    /// Runs `T` with this instruction set enabled.
    pub(crate) fn run<T: SimdTask>(self, input: T::Input<'_>) -> T::Output {
        macro_rules! run_if_built {
            ($name:literal, $simd:expr) => {
                if const { is_built($name) } { T::run_with($simd, input) } else { unreachable!() }
            };
        }
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => run_if_built!("avx512", simd),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => run_if_built!("avx2", simd),
            #[cfg(target_arch = "x86_64")]
            Self::Sse2(simd) => run_if_built!("sse2", simd),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => run_if_built!("neon", simd),
            Self::Scalar => T::without_simd(input),
        }
    }
}
