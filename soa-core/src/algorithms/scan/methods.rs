//! The methods of tables on the host and on a device.

use super::cpu;
use super::work::PrefixSum;
use crate::algorithms::fields::NumberField;
use crate::algorithms::tasks::filled;
use crate::backend::{Algorithm, HostTable, Report};
use crate::device::Usage::{Reads, Replaces};
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
use crate::plan::{Given, Plan};
use crate::scalar::Reducible;
use crate::scalar::isa::Isa;
use crate::table::Span;
use crate::{DeviceTable, Error, Layout, Length, Record, Schema, Soa, Table, View, ViewMut};

macro_rules! on_the_host {
    ($($lifetime:lifetime)?; $owner:ident) => {
        impl<T: Record, L: Layout> $owner<$($lifetime,)? T, L> {
            /// For each row, the sum of `field` over all rows up to and including it.
            ///
            /// `S` holds all values of the field, and is a float just if the field is. Integers wrap
            /// around. Floats are added in one order on every device: see `docs/algorithms.md`.
            ///
            /// # Errors
            ///
            /// [`Error::Usage`] unless the field is one number or `bool` that widens to `S`.
            /// [`Error::OutOfMemory`] if the memory cannot be had.
            pub fn inclusive_sum<S: Reducible>(&self, field: &str) -> Result<Table<S>, Error> {
                // SAFETY: the rows are borrowed.
                unsafe { prefix_sum(self.as_view().span(), field, true) }
            }

            /// As [`inclusive_sum`](Self::inclusive_sum), without the row's own value. The first is 0.
            ///
            /// # Errors
            ///
            /// As for that.
            pub fn exclusive_sum<S: Reducible>(&self, field: &str) -> Result<Table<S>, Error> {
                // SAFETY: the rows are borrowed.
                unsafe { prefix_sum(self.as_view().span(), field, false) }
            }
        }
    };
}

on_the_host!(; Table);
on_the_host!('_; View);
on_the_host!('_; ViewMut);

/// # Safety
///
/// Nothing writes to the rows.
unsafe fn prefix_sum<S: Reducible>(
    rows: Span<'_>,
    field: &str,
    is_inclusive: bool,
) -> Result<Table<S>, Error> {
    let work =
        PrefixSum { field: NumberField::of::<S>(rows.mapping.schema(), field)?, is_inclusive };
    // SAFETY: the caller's promise. The results are new, and any bits are a number.
    unsafe {
        filled(&Soa, rows.len, |results| {
            cpu::run(Isa::best(), work, rows, results);
            Ok(())
        })
    }
}

impl<T: Record, L: Layout, N: Length> DeviceTable<T, L, N> {
    /// As [`Table::inclusive_sum`], with the same bits. This does not wait.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] unless the field is one number or `bool` that widens to `S`. Otherwise as a
    /// launch.
    pub fn inclusive_sum<S: Reducible>(
        &self,
        field: &str,
    ) -> Result<DeviceTable<S, Soa, N>, Error> {
        self.prefix_sum(field, true)
    }

    /// As [`Table::exclusive_sum`], with the same bits. This does not wait.
    ///
    /// # Errors
    ///
    /// As [`inclusive_sum`](Self::inclusive_sum).
    pub fn exclusive_sum<S: Reducible>(
        &self,
        field: &str,
    ) -> Result<DeviceTable<S, Soa, N>, Error> {
        self.prefix_sum(field, false)
    }

    fn prefix_sum<S: Reducible>(
        &self,
        field: &str,
        is_inclusive: bool,
    ) -> Result<DeviceTable<S, Soa, N>, Error> {
        let work =
            PrefixSum { field: NumberField::of::<S>(Schema::of::<T>(), field)?, is_inclusive };
        let results = self.allocate_like(Soa)?;
        let tables = [(self.raw(), Reads), (results.raw(), Replaces)];
        // SAFETY: the results are new, and as many.
        unsafe { self.device().run_algorithm(&work, &tables) }.map(|()| results)
    }
}

impl Algorithm for PrefixSum {
    fn name(&self) -> &'static str {
        if self.is_inclusive { "inclusive_sum" } else { "exclusive_sum" }
    }

    fn only_leaf(&self) -> Option<usize> {
        Some(self.field.leaf)
    }

    unsafe fn run(&self, isa: Isa, tables: &[HostTable<'_>]) -> Result<Option<Report>, Error> {
        // SAFETY: the caller's promise.
        unsafe { cpu::run(isa, *self, tables[0].rows(), tables[1].room) };
        Ok(None)
    }

    #[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
    fn plan(&self, plan: &mut Plan, tables: &[Given]) {
        plan.scan(self, tables[0].len, &[tables[0].operand, tables[1].operand]);
    }
}
