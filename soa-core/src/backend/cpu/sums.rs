//! A task's part of a sum, in the pairwise order.
//!
//! The inner loop stores each row's term, and adds them in sixteens whenever it has 16 registers.
//! That work overlaps with the loads of the next rows. What is left for afterwards is a sixteenth.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::{Pod, cast_slice_mut};
use fearless_simd::Simd;

use super::lanes::{Lanes, SimdLanes};
use crate::kernel::domain::OneLane;
use crate::scalar::isa::{Isa, MOST_LANES, SimdTask};
use crate::scalar::vector::NEIGHBOURS;
use crate::scalar::{Primitive, PrimitiveType};

/// The rows of a subtree that any instruction set has added up by the time it gets to their end.
pub(super) const GROUP: usize = NEIGHBOURS * MOST_LANES;

/// The rows whose sums of 16 there is room for. A power of two.
pub(super) const SPAN: usize = 16_384;

/// The memory that the inner loop writes to. Both arrays hold values of the sum's own type.
#[repr(C, align(64))]
pub(super) struct Tree {
    /// A row's term is at `row % GROUP`.
    pub terms: [u64; GROUP],
    /// The sum of 16 rows is at `row % SPAN / 16`. The rest is for a register that reaches past the end.
    pub sums: [u64; SPAN / NEIGHBOURS + GROUP],
    /// The bits of the sum of each [`GROUP`] that has been collected.
    groups: Vec<u64>,
}

impl Tree {
    #[cold]
    fn new() -> Box<Self> {
        Box::new(Self { terms: [0; _], sums: [0; _], groups: Vec::new() })
    }
}

/// Enough for a kernel's parameters.
const MOST_SPARE: usize = crate::kernel::MOST_PARAMETERS;

thread_local! {
    /// What this thread has used. Making it anew would take a good part of a small launch.
    static SPARE: RefCell<Vec<Box<Tree>>> = const { RefCell::new(Vec::new()) };
}

/// The sums of some rows, which start at a multiple of [`GROUP`].
pub(super) struct Sums {
    /// `None` only while dropping.
    tree: Option<Box<Tree>>,
    /// The first row that has not been collected.
    next: usize,
    /// The type of the terms.
    pub ty: PrimitiveType,
}

impl Sums {
    #[inline]
    pub(super) fn new(ty: PrimitiveType, first_row: usize) -> Self {
        let spare = SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten();
        Self { tree: Some(spare.unwrap_or_else(Tree::new)), next: first_row, ty }
    }

    #[inline]
    pub(super) fn tree(&mut self) -> &mut Tree {
        self.tree.as_mut().expect("present until dropped")
    }

    /// Takes over the rows up to `end`, which is the next multiple of [`SPAN`] or the end of the task.
    pub(super) fn collect<P: Primitive + Pod>(&mut self, end: usize) {
        let rows = std::mem::replace(&mut self.next, end)..end;
        if !rows.is_empty() {
            Isa::best().run::<Collect<P>>((self.tree(), rows));
        }
    }

    /// Adds the rows of the next task.
    pub(super) fn extend(&mut self, mut later: Self) {
        self.tree().groups.extend(&later.tree().groups);
    }

    /// The sum of all rows, if there are any.
    pub(super) fn total<P: Primitive>(&mut self) -> Option<P> {
        let mut level = &mut self.tree().groups[..];
        while level.len() > 1 {
            let len = level.len().div_ceil(NEIGHBOURS);
            for nth in 0..len {
                let term = |within| level.get(nth * NEIGHBOURS + within).copied();
                let terms: [P; NEIGHBOURS] =
                    std::array::from_fn(|within| term(within).map_or(P::BLANK, P::from_bits64));
                let mut sum = [P::BLANK];
                OneLane.add_neighbours(&terms, &mut sum);
                level[nth] = sum[0].to_bits64();
            }
            level = &mut level[..len];
        }
        level.first().map(|&bits| P::from_bits64(bits))
    }
}

impl Drop for Sums {
    fn drop(&mut self) {
        let Some(mut tree) = self.tree.take().filter(|tree| tree.groups.capacity() <= 2 * SPAN)
        else {
            return;
        };
        tree.groups.clear();
        // A thread that is ending keeps nothing.
        let _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            if spare.len() < MOST_SPARE {
                spare.push(tree);
            }
        });
    }
}

/// Adds to a list the sum of each group of some rows.
struct Collect<P>(PhantomData<P>);

type Input<'a> = (&'a mut Tree, Range<usize>);

impl<P: Primitive + Pod> Collect<P> {
    #[inline(always)]
    fn with<L: Lanes>(lanes: L, (tree, rows): Input<'_>) {
        let (terms, sums) = (cast_slice_mut(&mut tree.terms), cast_slice_mut(&mut tree.sums));
        let sums: &mut [P] = &mut sums[rows.start % SPAN / NEIGHBOURS..];
        let (whole, rest) = (rows.len() / GROUP, rows.len() % GROUP);
        if rest > 0 {
            // A row's term starts as +0, so no sum is -0, and adding +0 changes no bit.
            terms[rest..GROUP].fill(P::BLANK);
            Self::add(lanes, terms, &mut sums[whole * MOST_LANES..], MOST_LANES);
        }
        let count = rows.len().div_ceil(GROUP);
        Self::add(lanes, sums, terms, count);
        tree.groups.extend(terms[..count].iter().map(|sum| sum.to_bits64()));
    }

    /// Makes at least `count` sums of 16.
    #[inline(always)]
    fn add<L: Lanes>(lanes: L, terms: &[P], sums: &mut [P], count: usize) {
        for first in (0..count).step_by(L::WIDTH) {
            let terms = &terms[first * NEIGHBOURS..][..L::WIDTH * NEIGHBOURS];
            lanes.add_neighbours(terms, &mut sums[first..][..L::WIDTH]);
        }
    }
}

impl<P: Primitive + Pod> SimdTask for Collect<P> {
    type Input<'a> = Input<'a>;
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(simd: S, input: Input<'_>) {
        Self::with(SimdLanes(simd), input);
    }

    fn without_simd(input: Input<'_>) {
        Self::with(OneLane, input);
    }
}
