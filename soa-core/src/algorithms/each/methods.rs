//! The methods of lists on the host and on a device.

use super::cpu;
use super::work::{CountEach, ReduceEach};
use crate::algorithms::fields::NumberField;
use crate::algorithms::tasks::filled;
use crate::backend::{Algorithm, HostTable, Report};
use crate::device::Usage::{Reads, Replaces};
use crate::kernel::accumulators::Reduction::{self, Max, Min, Sum};
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
use crate::plan::{Given, Plan};
use crate::scalar::Reducible;
use crate::scalar::isa::Isa;
use crate::{DeviceJagged, DeviceTable, Error, Layout, Length, Lists, Record, Schema, Soa, Table};

fn values<T: Record, S: Reducible>(reduction: Reduction, field: &str) -> Result<ReduceEach, Error> {
    let field = NumberField::of::<S>(Schema::of::<T>(), field)?;
    Ok(ReduceEach { field, reduction, gives_row: false })
}

fn rows<T: Record>(reduction: Reduction, field: &str) -> Result<ReduceEach, Error> {
    Ok(ReduceEach {
        field: NumberField::new(Schema::of::<T>(), field)?,
        reduction,
        gives_row: true,
    })
}

impl<T: Record, L: Layout> Lists<T, L> {
    /// For each list, the sum of `field` over its items: what a [`Sum`](crate::Sum) gives for that
    /// list alone, to the bit.
    ///
    /// `S` holds all values of the field, and is a float just if the field is.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] unless the field is one number or `bool` that widens to `S`.
    /// [`Error::OutOfMemory`] if the memory cannot be had.
    pub fn sum_each<S: Reducible>(&self, field: &str) -> Result<Table<S>, Error> {
        self.reduce_each(values::<T, S>(Sum, field)?)
    }

    /// For each list, the least value of `field`, leaving out NaNs. If there is none, that is infinity
    /// or `S::MAX`.
    ///
    /// # Errors
    ///
    /// As [`sum_each`](Self::sum_each).
    pub fn min_each<S: Reducible>(&self, field: &str) -> Result<Table<S>, Error> {
        self.reduce_each(values::<T, S>(Min, field)?)
    }

    /// For each list, the greatest value of `field`, leaving out NaNs. If there is none, that is minus
    /// infinity or `S::MIN`.
    ///
    /// # Errors
    ///
    /// As [`sum_each`](Self::sum_each).
    pub fn max_each<S: Reducible>(&self, field: &str) -> Result<Table<S>, Error> {
        self.reduce_each(values::<T, S>(Max, field)?)
    }

    /// For each list, the first row of [`items`](Self::items) that has the value of
    /// [`min_each`](Self::min_each), or `u32::MAX` if there is none.
    ///
    /// # Errors
    ///
    /// As [`sum_each`](Self::sum_each).
    pub fn argmin_each(&self, field: &str) -> Result<Table<u32>, Error> {
        self.reduce_each(rows::<T>(Min, field)?)
    }

    /// As [`argmin_each`](Self::argmin_each), for the greatest value.
    ///
    /// # Errors
    ///
    /// As [`sum_each`](Self::sum_each).
    pub fn argmax_each(&self, field: &str) -> Result<Table<u32>, Error> {
        self.reduce_each(rows::<T>(Max, field)?)
    }

    /// The length of each list.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] if the memory cannot be had.
    pub fn count_each(&self) -> Result<Table<u32>, Error> {
        // SAFETY: the offsets are borrowed. The counts are new, and any bits are a number.
        unsafe {
            filled(&Soa, self.len(), |counts| {
                cpu::count(self.offsets().as_view().span(), counts);
                Ok(())
            })
        }
    }

    /// `S` is the type of the results of `work`.
    fn reduce_each<S: Reducible>(&self, work: ReduceEach) -> Result<Table<S>, Error> {
        let (offsets, items) = (self.offsets().as_view().span(), self.items().as_view().span());
        // SAFETY: the lists are borrowed. The results are new, and any bits are a number.
        unsafe {
            filled(&Soa, self.len(), |results| {
                cpu::reduce(Isa::best(), work, [offsets, results, items]);
                Ok(())
            })
        }
    }
}

macro_rules! on_a_device {
    ($($name:ident $(<$generic:ident>)? -> $result:ty = $work:expr, $reduction:ident;)*) => {$(
        #[doc = concat!("As [`Lists::", stringify!($name), "`], with the same bits. This does not wait.")]
        ///
        /// # Errors
        ///
        /// [`Error::Usage`] as on the host. Otherwise as a launch.
        pub fn $name $(<$generic: Reducible>)? (
            &self,
            field: &str,
        ) -> Result<DeviceTable<$result, Soa, N>, Error> {
            self.reduce_each($work($reduction, field)?)
        }
    )*};
}

impl<T: Record, L: Layout, N: Length, I: Length> DeviceJagged<T, L, N, I> {
    on_a_device! {
        sum_each<S> -> S = values::<T, S>, Sum;
        min_each<S> -> S = values::<T, S>, Min;
        max_each<S> -> S = values::<T, S>, Max;
        argmin_each -> u32 = rows::<T>, Min;
        argmax_each -> u32 = rows::<T>, Max;
    }

    /// The length of each list. This does not wait.
    ///
    /// # Errors
    ///
    /// As a launch.
    pub fn count_each(&self) -> Result<DeviceTable<u32, Soa, N>, Error> {
        let counts = self.offsets().allocate_like(Soa)?;
        let tables = [(self.offsets().raw(), Reads), (counts.raw(), Replaces)];
        // SAFETY: the counts are new, and as many.
        unsafe { self.device().run_algorithm(&CountEach, &tables) }.map(|()| counts)
    }

    /// `S` is the type of the results of `work`.
    fn reduce_each<S: Record>(&self, work: ReduceEach) -> Result<DeviceTable<S, Soa, N>, Error> {
        self.check_items()?;
        let (offsets, results) = (self.offsets().raw(), self.offsets().allocate_like(Soa)?);
        let tables = [(offsets, Reads), (results.raw(), Replaces), (self.items().raw(), Reads)];
        // SAFETY: the lists lie within the items. The results are new, and as many.
        unsafe { self.device().run_algorithm(&work, &tables) }.map(|()| results)
    }
}

impl Algorithm for ReduceEach {
    fn name(&self) -> &'static str {
        match (self.reduction, self.gives_row) {
            (Sum, _) => "sum_each",
            (Min, false) => "min_each",
            (Max, false) => "max_each",
            (Min, true) => "argmin_each",
            (Max, true) => "argmax_each",
        }
    }

    unsafe fn run(&self, isa: Isa, tables: &[HostTable<'_>]) -> Result<Option<Report>, Error> {
        // SAFETY: the caller's promise.
        unsafe { cpu::reduce(isa, *self, [tables[0].rows(), tables[1].room, tables[2].room]) };
        Ok(None)
    }

    #[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
    fn plan(&self, plan: &mut Plan, tables: &[Given]) {
        super::gpu::plan(*self, plan, tables);
    }
}

impl Algorithm for CountEach {
    fn name(&self) -> &'static str {
        "count_each"
    }

    unsafe fn run(&self, _: Isa, tables: &[HostTable<'_>]) -> Result<Option<Report>, Error> {
        // SAFETY: the caller's promise.
        unsafe { cpu::count(tables[0].rows(), tables[1].room) };
        Ok(None)
    }

    #[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
    fn plan(&self, plan: &mut Plan, tables: &[Given]) {
        super::gpu::plan_counts(plan, tables);
    }
}
