//! A kernel as the CPU runs it: its machine code, and what a row costs.

use super::inner_loop::{self, InnerLoop};
use crate::compiler::Kernel;
use crate::compiler::ir::{LeafId, Stmt, Style, Terms};
use crate::compiler::recorder::Pass;
use crate::kernel::Definition;

pub(super) struct NativeKernel {
    pub inner_loop: InnerLoop,
    /// `Program::cost`.
    pub cost: usize,
    /// What copying a row to a tile and back costs, in the same units.
    pub copying_cost: usize,
    /// The bytes of per-row tables that a row loads, plus those that it stores.
    pub bytes_moved: usize,
    /// [`Kernel::rounds`].
    pub rounds: Terms,
    /// Whether a parameter is the row's list.
    pub has_lists: bool,
    /// Whether a local array or a constant table is in memory.
    pub has_large_arrays: bool,
    /// How many parameters are accumulators.
    pub accumulators: usize,
    /// For each parameter that scatters or appends, whether one row may do so several times.
    pub emits_often: Vec<bool>,
}

/// Gives `kernel`, which is `K`, its inner loop.
pub(crate) fn with_native_code<K: Definition>(mut kernel: Kernel) -> Kernel {
    kernel.native = Box::new(NativeKernel::new(&kernel, inner_loop::run::<K>));
    kernel
}

/// Whether there is one statement that stores a record to `parameter` by index, and it is in no loop.
fn stores_once(body: &[Stmt], parameter: usize) -> bool {
    let stores = |block: &[Stmt]| {
        let (first, mut count) = (LeafId { parameter, leaf: 0 }, 0);
        Stmt::walk(block, &mut |stmt| {
            count += usize::from(matches!(stmt, Stmt::StoreAt(leaf, _) if *leaf == first));
        });
        count
    };
    let mut is_in_loop = false;
    Stmt::walk(body, &mut |stmt| {
        is_in_loop |= matches!(stmt, Stmt::Loop(body) if stores(body) > 0)
    });
    stores(body) == 1 && !is_in_loop
}

impl NativeKernel {
    fn new(kernel: &Kernel, inner_loop: InnerLoop) -> Self {
        /// What transposing one leaf of one row costs, against computing without SIMD.
        const COST_OF_A_LEAF: usize = 4;
        let per_row = kernel.parameters.iter().filter(|parameter| parameter.role.is_per_row());
        let (mut copying_cost, mut bytes_moved) = (0, 0);
        for (access, leaf) in per_row.flat_map(|p| p.access.iter().zip(p.schema.leaves())) {
            let moves = usize::from(access.loaded) + usize::from(access.written);
            copying_cost += moves * COST_OF_A_LEAF;
            bytes_moved += moves * leaf.ty().size();
        }
        let has_lists = kernel.parameters.iter().any(|parameter| parameter.role.is_list_items());
        let program = &kernel.compiled(Style::Exact, Pass::Write).program;
        let (cost, has_large_arrays) = (program.cost(), !program.arrays.is_empty());
        Self {
            inner_loop,
            cost,
            copying_cost,
            bytes_moved,
            rounds: kernel.rounds(),
            has_lists,
            has_large_arrays,
            accumulators: kernel.parameters.iter().filter(|p| p.role.is_accumulator()).count(),
            emits_often: Vec::from_iter(
                (0..kernel.parameters.len())
                    .map(|parameter| !stores_once(&program.body, parameter)),
            ),
        }
    }

    #[inline]
    pub(super) fn of(kernel: &Kernel) -> &Self {
        kernel.native.downcast_ref().expect("each kernel gets its native code when it is made")
    }
}
