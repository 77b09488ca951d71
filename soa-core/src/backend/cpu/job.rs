//! What the CPU is asked to do in one launch.

use super::native::NativeKernel;
use crate::backend::Argument;
use crate::compiler::ir::ASSUMED_ROUNDS;
use crate::compiler::{Cached, Kernel, LaunchShape, Parameter};
use crate::kernel::Role;
use crate::table::Span;

/// A table of more bytes than this is not expected in the caches near the core.
pub(super) const NEAR_CACHE: usize = 1 << 20;

/// A kernel with its arguments in the host's memory.
pub(crate) struct Job<'a> {
    pub(super) kernel: &'static Kernel,
    pub(super) native: &'static NativeKernel,
    pub(super) rows: usize,
    pub(super) arguments: &'a [Argument<'a, Span<'a>>],
    pub(super) shape: LaunchShape,
    /// Whether the lists grow to take all that is appended. If not, each one's argument is the
    /// room that it has left, and what cannot fit is only counted.
    pub(super) lists_grow: bool,
    /// Whether the lists count what each row appends.
    pub(crate) counts_rows: bool,
    /// What the `RowIndex` counts from.
    pub(super) first_row: u32,
    /// The arguments that are the slots of a row cache, by index. Their runs are within them.
    pub(super) cached: &'a [(usize, Cached<'a>)],
}

impl<'a> Job<'a> {
    /// A kernel's `::run`.
    #[inline]
    pub(crate) fn on_host(
        kernel: &'static Kernel,
        rows: usize,
        arguments: &'a [Argument<'a, Span<'a>>],
    ) -> Self {
        let (native, shape) = (NativeKernel::of(kernel), LaunchShape::default());
        Self {
            kernel,
            native,
            rows,
            arguments,
            shape,
            lists_grow: true,
            counts_rows: false,
            first_row: 0,
            cached: &[],
        }
    }

    /// Each argument but the uniforms, with its index and its parameter.
    #[inline]
    pub(super) fn tables(&self) -> impl Iterator<Item = (usize, &'static Parameter, Span<'a>)> {
        let pairs = self.kernel.parameters.iter().zip(self.arguments).enumerate();
        pairs.filter_map(|(index, (parameter, argument))| {
            Some((index, parameter, argument.table()?))
        })
    }

    #[inline]
    pub(super) fn per_row_tables(
        &self,
    ) -> impl Iterator<Item = (usize, &'static Parameter, Span<'a>)> {
        self.tables().filter(|(_, parameter, _)| parameter.role.is_per_row())
    }

    /// How many times longer its lists are, on average, than a kernel's cost takes a loop to be. At least 1.
    #[inline]
    pub(super) fn list_weight(&self) -> usize {
        if !self.native.has_lists {
            return 1;
        }
        let lists = self.tables().filter(|(_, parameter, _)| parameter.role.is_list_items());
        lists.map(|(.., items)| items.len / self.rows.max(1) / ASSUMED_ROUNDS).fold(1, usize::max)
    }

    /// The argument with this index, which is no uniform.
    pub(super) fn table(&self, index: usize) -> Span<'a> {
        self.arguments[index].table().expect("arguments match their parameters")
    }

    /// The rows that may be written for the scatter or the list with this index.
    pub(super) fn target(&self, index: usize) -> Span<'a> {
        let table = self.table(index);
        if !self.lists_grow || self.kernel.parameters[index].role != Role::Append {
            return table;
        }
        let first = table.first + table.len;
        Span { first, len: table.mapping.capacity().saturating_sub(first), ..table }
    }
}
