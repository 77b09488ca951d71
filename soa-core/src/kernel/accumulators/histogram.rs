//! Counts in numbered bins.

use super::{Accumulator, Total, TotalRows};
use crate::Fault;
use crate::kernel::domain::Domain;
use crate::kernel::lifted::{Val, eq, ge, lit};
use crate::kernel::{Binding, Role, TotalKind};

/// Counts in numbered bins, which the rows of a kernel add to. A launch adds to what it already holds.
///
/// The kernel works out the bin, so edges, under- and overflow and further axes are its own to define.
/// For a histogram that finds the bin of a value and takes float weights, see [`regular`](Self::regular)
/// and [`variable`](Self::variable).
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Record)]
/// struct Pair { mass: f32 }
///
/// #[kernel]
/// fn spectrum(pair: &Pair, width: f32, masses: &mut Histogram) {
///     let overflow = masses.len() - 1;
///     masses.fill(((pair.mass / width) as u32).min(overflow));
/// }
///
/// let pairs: Table<Pair> = [3.1, 9.5, 91.2, 3.7].into_iter().map(|mass| Pair { mass }).collect();
/// let mut masses = Histogram::new(4);
/// spectrum::run(&pairs, 5.0, &mut masses)?;
/// assert_eq!(masses.counts(), [2, 1, 0, 1]);
/// # Ok::<(), soa_core::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Histogram<A = Vec<u64>>(pub(super) A);

impl Default for Histogram {
    fn default() -> Self {
        Self::new(0)
    }
}

impl std::fmt::Debug for Histogram {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Histogram").field(&self.0).finish()
    }
}

impl Histogram {
    /// `bins` empty bins.
    pub fn new(bins: u32) -> Self {
        Self(vec![0; bins as usize])
    }

    /// Adds 1 to `bin`.
    ///
    /// # Panics
    ///
    /// In the plain function, if there is no such bin. In a kernel that is an [`Error::Fault`](crate::Error::Fault).
    #[inline]
    #[track_caller]
    pub fn fill(&mut self, bin: u32) {
        self.fill_weighted(bin, 1);
    }

    /// Adds `weight` to `bin`.
    ///
    /// # Panics
    ///
    /// As [`fill`](Self::fill).
    #[inline]
    #[track_caller]
    pub fn fill_weighted(&mut self, bin: u32, weight: u32) {
        let count = &mut self.0[bin as usize];
        *count = count.wrapping_add(weight.into());
    }

    /// The number of bins.
    #[inline]
    pub fn len(&self) -> u32 {
        self.0.len() as u32
    }

    /// Whether there are no bins.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What `bin` holds. A kernel can ask a `&Histogram` for it.
    ///
    /// # Panics
    ///
    /// As [`fill`](Self::fill).
    #[inline]
    #[track_caller]
    pub fn count(&self, bin: u32) -> u64 {
        self.0[bin as usize]
    }

    /// The `f32` that is nearest to that [`count`](Self::count), which needs no 64-bit integers of a GPU.
    ///
    /// # Panics
    ///
    /// As [`fill`](Self::fill).
    #[inline]
    #[track_caller]
    pub fn value(&self, bin: u32) -> f32 {
        self.count(bin) as f32
    }

    /// What each bin holds. A kernel cannot ask for it.
    pub fn counts(&self) -> &[u64] {
        &self.0
    }
}

impl Accumulator<Self> for Histogram {}
impl Total for Histogram {}

impl TotalRows for Histogram {
    type Row = u64;
    const KIND: TotalKind = TotalKind::Histogram;

    fn rows(&self) -> &[u64] {
        &self.0
    }

    fn rows_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }

    fn from_rows(rows: Vec<u64>) -> Self {
        Self(rows)
    }
}

/// What stands for a [`Histogram`] in a lifted function.
pub struct LiftedHistogram<D: Domain>(D::Cursor);

impl<D: Domain> LiftedHistogram<D> {
    /// [`Histogram::fill`].
    #[inline(always)]
    pub fn fill(&mut self, cx: &D, bin: Val<u32, D>) {
        self.fill_weighted(cx, bin, lit(cx, 1));
    }

    /// [`Histogram::fill_weighted`].
    #[inline(always)]
    pub fn fill_weighted(&mut self, cx: &D, bin: Val<u32, D>, weight: Val<u32, D>) {
        cx.trap(ge(cx, bin, self.len(cx)).0, Fault::IndexOutOfRange);
        cx.count(self.0, bin.0, weight.0);
    }

    /// [`Histogram::len`].
    #[inline(always)]
    pub fn len(&self, cx: &D) -> Val<u32, D> {
        Val(cx.len(self.0))
    }

    /// [`Histogram::is_empty`].
    #[inline(always)]
    pub fn is_empty(&self, cx: &D) -> Val<bool, D> {
        eq(cx, self.len(cx), lit(cx, 0))
    }
}

impl Binding for Histogram {
    type Field = u64;
    type Value<D: Domain> = LiftedHistogram<D>;
    const ROLE: Role = Role::Histogram;

    #[inline(always)]
    fn bind<D: Domain>(_: &D, cursor: D::Cursor, _: &'static str) -> LiftedHistogram<D> {
        LiftedHistogram(cursor)
    }
}
