//! The methods of tables and lists on a device.

use super::cpu;
use super::host::check_permutation_length;
use super::key::{BinKey, Key};
use super::work::{Kind, Work};
use crate::backend::{Algorithm, Allocation, HostTable, Report};
use crate::device::RawDeviceTable;
use crate::device::Usage::{self, Changes, Reads, Replaces};
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
use crate::plan::{Given, Plan};
use crate::scalar::isa::Isa;
use crate::{
    AnyLayout, DeviceJagged, DeviceTable, Error, Fault, Fixed, Layout, Length, Offsets, Record,
    Schema, Soa,
};

impl<T: Record, L: Layout, N: Length> DeviceTable<T, L, N> {
    /// Sorts the rows as [`Table::sort_by_fields`](crate::Table::sort_by_fields) does. This does not wait.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if the record lacks a field, or if none is named. Otherwise as a launch. Nothing
    /// has changed then.
    pub fn sort_by_fields(&mut self, fields: &[&str]) -> Result<(), Error> {
        let kind = Kind::Sort(Key::new(Schema::of::<T>(), fields)?);
        // SAFETY: the rows are borrowed exclusively.
        unsafe { start("sort_by_fields", kind, &[(self.raw(), Changes)]) }
    }

    /// A sorted copy. On a GPU this moves each row once, and a sort in place moves it twice. This does
    /// not wait.
    ///
    /// # Errors
    ///
    /// As [`sort_by_fields`](Self::sort_by_fields).
    pub fn sorted_by_fields(&self, fields: &[&str]) -> Result<Self, Error> {
        let kind = Kind::SortCopy(Key::new(Schema::of::<T>(), fields)?);
        let copy = self.allocate_like(self.layout().clone())?;
        let tables = [(self.raw(), Reads), (copy.raw(), Replaces)];
        // SAFETY: the copy is new, and as long.
        unsafe { start("sorted_by_fields", kind, &tables) }.map(|()| copy)
    }

    /// The indices of the rows in the order of [`sort_by_fields`](Self::sort_by_fields). This does not wait.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn argsort_by_fields(&self, fields: &[&str]) -> Result<DeviceTable<u32, Soa, N>, Error> {
        let kind = Kind::Argsort(Key::new(Schema::of::<T>(), fields)?);
        let indices = self.allocate_like(Soa)?;
        let tables = [(self.raw(), Reads), (indices.raw(), Replaces)];
        // SAFETY: the indices are new, and as many.
        unsafe { start("argsort_by_fields", kind, &tables) }.map(|()| indices)
    }

    /// A table of the rows at `indices`, which may repeat. This does not wait.
    ///
    /// # Errors
    ///
    /// As a launch. An index that is out of range is a fault, which the next wait reports.
    pub fn gather_by<M: Layout, I: Length>(
        &self,
        indices: &DeviceTable<u32, M, I>,
    ) -> Result<DeviceTable<T, L, I>, Error> {
        let rows = indices.allocate_like(self.layout().clone())?;
        let tables = [(self.raw(), Reads), (indices.raw(), Reads), (rows.raw(), Replaces)];
        // SAFETY: the rows are new, and there is one for each index.
        unsafe { start("gather_by", Kind::Gather, &tables) }.map(|()| rows)
    }

    /// Makes row `i` the row that was at `indices[i]`, as from
    /// [`argsort_by_fields`](Self::argsort_by_fields). This does not wait.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if both lengths are known to the host, and differ. Otherwise as a launch. If the
    /// indices do not name each row once, no row moves, and the next wait reports a fault.
    pub fn permute_by<M: Layout, I: Length>(
        &mut self,
        indices: &DeviceTable<u32, M, I>,
    ) -> Result<(), Error> {
        let (rows, indices) = (self.raw(), indices.raw());
        if !rows.is_list() && !indices.is_list() {
            check_permutation_length(indices.len(), rows.len())?;
        }
        // SAFETY: the rows are borrowed exclusively.
        unsafe { start("permute_by", Kind::Permute, &[(rows, Changes), (indices, Reads)]) }
    }

    /// A copy of the rows in `bins` lists, as from [`Table::bin_by_field`](crate::Table::bin_by_field).
    /// This does not wait.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] unless the field is one integer, `bool` or enum without data. Otherwise as a
    /// launch. A row that has no bin goes to the last, and is a fault, which the next wait reports.
    pub fn bin_by_field(
        &self,
        bins: usize,
        field: &str,
    ) -> Result<DeviceJagged<T, L, Fixed, N>, Error> {
        let kind = Kind::Bin(BinKey::new(Schema::of::<T>(), field, bins)?);
        let items = self.allocate_like(self.layout().clone())?;
        let allocation =
            Allocation { schema: Schema::of::<Offsets>(), layout: &AnyLayout::Soa, rows: bins };
        let offsets = RawDeviceTable::allocate(self.device(), allocation)?;
        // SAFETY: the items are new and as many. The offsets divide them, whatever the keys are.
        unsafe {
            let tables = [(self.raw(), Reads), (items.raw(), Replaces), (&offsets, Replaces)];
            start("bin_by_field", kind, &tables)?;
            Ok(DeviceJagged::from_parts(DeviceTable::new(offsets, Soa), items))
        }
    }
}

impl<T: Record, L: Layout, N: Length, I: Length> DeviceJagged<T, L, N, I> {
    /// Sorts the items within each list, as [`Table::sort_by_fields`](crate::Table::sort_by_fields) does.
    /// This does not wait.
    ///
    /// # Errors
    ///
    /// As [`DeviceTable::sort_by_fields`].
    pub fn sort_each_by_fields(&mut self, fields: &[&str]) -> Result<(), Error> {
        let kind = Kind::SortEach(Key::new(Schema::of::<T>(), fields)?);
        self.check_items()?;
        let tables = [(self.items().raw(), Changes), (self.offsets().raw(), Reads)];
        // SAFETY: the items are borrowed exclusively.
        unsafe { start("sort_each_by_fields", kind, &tables) }
    }
}

/// # Safety
///
/// As for [`Device::run_algorithm`](crate::Device::run_algorithm).
unsafe fn start(
    name: &'static str,
    kind: Kind,
    tables: &[(&RawDeviceTable, Usage)],
) -> Result<(), Error> {
    let rows = tables[0].0;
    // SAFETY: the caller's promise.
    unsafe { rows.device().run_algorithm(&Work { name, schema: rows.schema(), kind }, tables) }
}

impl Algorithm for Work {
    fn name(&self) -> &'static str {
        self.name
    }

    unsafe fn run(&self, isa: Isa, tables: &[HostTable<'_>]) -> Result<Option<Report>, Error> {
        // SAFETY: the caller's promise, for the tables that each kind takes.
        let faulted = unsafe {
            let (rows, table) = (tables[0].rows(), |nth: usize| tables[nth].rows());
            match &self.kind {
                Kind::Sort(key) => cpu::sort(isa, key, rows).map(|()| None),
                Kind::SortCopy(key) => cpu::sort_copy(isa, key, rows, table(1)).map(|()| None),
                Kind::Argsort(key) => cpu::argsort(isa, key, rows, table(1)).map(|()| None),
                Kind::SortEach(key) => cpu::with_column(table(1), 1, |ends| {
                    // Only the offsets of a launch that has faulted can be otherwise.
                    let are_whole = ends.is_sorted()
                        && ends.last().is_some_and(|&end| end as usize <= rows.len);
                    if are_whole { cpu::sort_each(isa, key, ends, rows) } else { Ok(()) }
                        .map(|()| None)
                }),
                Kind::Gather => {
                    cpu::with_column(table(1), 0, |all| Ok(cpu::gather(rows, all, table(2))))
                }
                Kind::Permute if table(1).len != rows.len => Ok(Some((0, Fault::LengthsDiffer))),
                Kind::Permute => cpu::with_column(table(1), 0, |all| cpu::permute(rows, all)),
                Kind::Bin(key) => cpu::bin(isa, key, rows, table(1), table(2)),
            }
        };
        Ok(faulted?.map(|(row, fault)| Report::Fault { row, fault }))
    }

    #[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
    fn plan(&self, plan: &mut Plan, tables: &[Given]) {
        super::gpu::plan(self, plan, tables);
    }
}
