//! What a kernel's `::run` and `::launch` are made of.

use std::any::TypeId;
use std::marker::PhantomData;

use super::arguments::check_launch;
use super::{Device, DeviceTable, DeviceTotal, RawDeviceTable};
use crate::backend::cpu::{self, Appended, Job};
use crate::backend::{Argument, step};
use crate::compiler::{Kernel, KernelHandle};
use crate::kernel::Definition;
use crate::per_type::PerType;
use crate::record::{Field, Stored};
use crate::scalar::isa::Isa;
use crate::table::Span;
use crate::{Error, Layout, Record, Table, Total, View, ViewMut};

/// The kernel `K`, which is recorded at its first use.
pub fn handle<K: Definition, D>() -> KernelHandle<D> {
    static KERNELS: PerType<Kernel> = PerType::new();
    let new = || cpu::with_native_code::<K>(Kernel::of::<K>());
    KernelHandle { kernel: KERNELS.get(TypeId::of::<K>(), new), arguments: PhantomData }
}

/// Rows in host memory that a kernel's `::run` can read: a [`Table`], [`View`] or [`ViewMut`].
/// The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a table in host memory",
    note = "`::run` takes a `Table` or a view of one; for a `DeviceTable`, call `::launch`"
)]
pub trait HostRows: Sealed {
    /// The type of a row.
    type Record: Record;

    #[doc(hidden)]
    fn span(&self) -> Span<'_>;
}

/// Rows in host memory that a kernel's `::run` can change: a [`Table`] or a [`ViewMut`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a table in host memory that can be changed",
    note = "`::run` takes a `Table` or a view of one; for a `DeviceTable`, call `::launch`"
)]
pub trait HostRowsMut: HostRows {}

/// Keeps other crates from implementing the traits above.
pub trait Sealed {}

macro_rules! host_rows {
    ($($ty:ty),*) => {$(
        impl<T: Record, L: Layout> Sealed for $ty {}

        impl<T: Record, L: Layout> HostRows for $ty {
            type Record = T;

            fn span(&self) -> Span<'_> {
                self.as_view().span()
            }
        }
    )*};
}
host_rows!(Table<T, L>, View<'_, T, L>, ViewMut<'_, T, L>);

impl<T: Record, L: Layout> HostRowsMut for Table<T, L> {}
impl<T: Record, L: Layout> HostRowsMut for ViewMut<'_, T, L> {}

/// A table for `run`.
pub fn host_table(table: &impl HostRows) -> Argument<'_, Span<'_>> {
    Argument::Table(table.span())
}

/// A table for `launch`.
pub fn device_table<T, L, N>(table: &DeviceTable<T, L, N>) -> Argument<'_, &RawDeviceTable> {
    Argument::Table(&table.raw)
}

/// A total for `run`.
pub fn host_total(total: &mut impl Total) -> Argument<'_, Span<'_>> {
    Argument::Table(Span::of_slice(total.rows_mut()))
}

/// A total that `run` only reads.
pub fn host_total_to_read(total: &impl Total) -> Argument<'_, Span<'_>> {
    Argument::Table(Span::of_shared_slice(total.rows()))
}

/// A total for `launch`.
pub fn device_total<T>(total: &DeviceTotal<T>) -> Argument<'_, &RawDeviceTable> {
    Argument::Table(&total.raw)
}

/// A uniform for either.
pub fn uniform<'a, T: Field, Table>(value: &'a Stored<'_, T>) -> Argument<'a, Table> {
    Argument::Uniform(value.raw())
}

/// Runs a kernel in place on the host. If it `counts_rows`, it notes how much each row appends.
///
/// # Safety
///
/// Each table that the kernel takes as `&mut` is borrowed exclusively by the caller. The two
/// arguments for a list parameter are the offsets and the items of one `Lists`.
pub unsafe fn run<D>(
    handle: KernelHandle<D>,
    arguments: &[Argument<'_, Span<'_>>],
    counts_rows: bool,
) -> Result<Appended, Error> {
    let rows = check_launch(handle.kernel, arguments, |span| (span.mapping.schema(), span.len))?;
    let mut job = Job::on_host(handle.kernel, rows, arguments);
    job.counts_rows = counts_rows;
    // SAFETY: checked above, and the caller's promise.
    match unsafe { cpu::launch(&job, Isa::best(), None) } {
        Ok((appended, _)) => Ok(appended),
        Err((row, fault)) => Err(Error::Fault {
            step: step::current(),
            kernel: handle.kernel.name,
            row,
            fault,
            overflows: Vec::new(),
        }),
    }
}

/// Starts a kernel on a device.
///
/// # Safety
///
/// As for [`run`].
pub unsafe fn launch<D>(
    handle: KernelHandle<D>,
    device: &Device,
    arguments: &[Argument<'_, &RawDeviceTable>],
) -> Result<(), Error> {
    // SAFETY: the caller's promise.
    unsafe { device.launch_streamed(handle.kernel, arguments) }
}
