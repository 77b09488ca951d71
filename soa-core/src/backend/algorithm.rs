//! What a device needs of an algorithm: work in which rows meet, such as a sort.

use super::report::Report;
use crate::Error;
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
use crate::plan::{Given, Plan};
use crate::scalar::isa::Isa;
use crate::table::Span;

/// One call of an algorithm, with its settings. It says which tables it takes, and in what order.
pub(crate) trait Algorithm {
    /// What errors and profilers call it.
    fn name(&self) -> &'static str;

    /// The one leaf of its first table that it reads, if it needs no other.
    fn only_leaf(&self) -> Option<usize> {
        None
    }

    /// Does the work on the CPU, with no instruction set beyond `isa`.
    ///
    /// # Safety
    ///
    /// `tables` are those that it takes, and nothing else uses one that it writes.
    unsafe fn run(&self, isa: Isa, tables: &[HostTable<'_>]) -> Result<Option<Report>, Error>;

    /// Adds its steps and their scratch tables to the last launch of `plan`.
    #[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
    fn plan(&self, plan: &mut Plan, tables: &[Given]);
}

/// A table or a list, as the CPU's side of an algorithm gets it.
#[derive(Clone, Copy)]
pub(crate) struct HostTable<'a> {
    /// For a list, all the rows that it has room for.
    pub room: Span<'a>,
    /// For a list, where it keeps its length.
    pub counter: Option<*mut u32>,
}

impl<'a> HostTable<'a> {
    /// The rows that are in use.
    ///
    /// # Safety
    ///
    /// Nothing is writing to the counter.
    pub(crate) unsafe fn rows(self) -> Span<'a> {
        // SAFETY: the caller's promise.
        let count = self.counter.map_or(usize::MAX, |counter| unsafe { counter.read() } as usize);
        self.room.part(0, self.room.len.min(count))
    }
}
