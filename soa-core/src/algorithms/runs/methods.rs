//! The methods of tables on the host and on a device.

use super::cpu::Starts;
use super::work::Runs;
use crate::algorithms::tasks::filled;
use crate::backend::{Algorithm, HostTable, Report};
use crate::device::Usage::{Reads, Replaces};
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
use crate::plan::{Given, Plan};
use crate::scalar::isa::Isa;
use crate::{
    Counted, DeviceJagged, DeviceList, DeviceTable, Error, Layout, Length, Lists, Offsets, Record,
    Schema, Soa, Table, View, ViewMut,
};

macro_rules! on_the_host {
    ($($lifetime:lifetime)?; $owner:ident) => {
        impl<T: Record, L: Layout> $owner<$($lifetime,)? T, L> {
            /// A copy of the rows, with a list for each run of neighbours that are equal in all `fields`.
            /// After a sort by the same fields, that is a list for each key.
            ///
            /// Floats are equal if their bits are. So -0 is not +0, and a NaN equals itself.
            ///
            /// # Errors
            ///
            /// [`Error::Usage`] if the record lacks a field, if none is named, or if the rows are more
            /// than `u32::MAX`. [`Error::OutOfMemory`] if the memory cannot be had.
            pub fn runs_by_fields(&self, fields: &[&str]) -> Result<Lists<T, L>, Error> {
                let offsets = offsets(self.as_view(), fields)?;
                let mut items = Table::try_with_layout(self.layout().clone())?;
                items.try_extend_from_view(self.as_view())?;
                Ok(Lists::from_valid_parts(offsets, items))
            }
        }
    };
}

on_the_host!(; Table);
on_the_host!('_; View);
on_the_host!('_; ViewMut);

impl<T: Record, L: Layout> Table<T, L> {
    /// As [`runs_by_fields`](Self::runs_by_fields), without the copy.
    ///
    /// # Errors
    ///
    /// As for that, and the table is then dropped.
    pub fn into_runs_by_fields(self, fields: &[&str]) -> Result<Lists<T, L>, Error> {
        Ok(Lists::from_valid_parts(offsets(self.as_view(), fields)?, self))
    }
}

fn offsets<T: Record, L: Layout>(
    rows: View<'_, T, L>,
    fields: &[&str],
) -> Result<Table<Offsets>, Error> {
    let (work, rows) = (Runs::new(Schema::of::<T>(), fields)?, rows.span());
    if u32::try_from(rows.len).is_err() {
        let reason = format!("lists hold at most {} items in all, not {}", u32::MAX, rows.len);
        return Err(Error::Usage { reason });
    }
    // SAFETY: the rows are borrowed. The offsets are new, and any bits are valid ones.
    unsafe {
        let starts = Starts::find(&work, rows);
        filled(&Soa, starts.count(), |offsets| {
            starts.write(offsets);
            Ok(())
        })
    }
}

impl<T: Record, L: Layout, N: Length> DeviceTable<T, L, N> {
    /// As [`Table::runs_by_fields`]. Only the device knows how many runs there are, so the offsets
    /// have room for one for each row. This does not wait.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if the record lacks a field, or if none is named. Otherwise as a launch.
    pub fn runs_by_fields(&self, fields: &[&str]) -> Result<DeviceJagged<T, L, Counted, N>, Error> {
        self.try_clone()?.into_runs_by_fields(fields)
    }

    /// As [`runs_by_fields`](Self::runs_by_fields), without the copy.
    ///
    /// # Errors
    ///
    /// As for that, and the table is then dropped.
    pub fn into_runs_by_fields(
        self,
        fields: &[&str],
    ) -> Result<DeviceJagged<T, L, Counted, N>, Error> {
        let work = Runs::new(Schema::of::<T>(), fields)?;
        let offsets = DeviceList::with_capacity(self.device(), self.raw().len())?;
        // SAFETY: the offsets are new, and have room. They divide the rows, whatever the keys are.
        unsafe {
            self.device()
                .run_algorithm(&work, &[(self.raw(), Reads), (offsets.raw(), Replaces)])?;
            Ok(DeviceJagged::from_parts(offsets, self))
        }
    }
}

impl Algorithm for Runs {
    fn name(&self) -> &'static str {
        "runs_by_fields"
    }

    unsafe fn run(&self, _: Isa, tables: &[HostTable<'_>]) -> Result<Option<Report>, Error> {
        let counter = tables[1].counter.expect("the offsets are a list");
        // SAFETY: the caller's promise.
        unsafe {
            let starts = Starts::find(self, tables[0].rows());
            starts.write(tables[1].room);
            counter.write(starts.count() as u32);
        }
        Ok(None)
    }

    #[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
    fn plan(&self, plan: &mut Plan, tables: &[Given]) {
        let counter = tables[1].counter.expect("the offsets are a list");
        plan.scan(self, tables[0].len, &[tables[0].operand, tables[1].operand, counter]);
    }
}
