//! What `::run` and `::launch` take for an [`Append`](crate::Append): one list for all rows, or one
//! for each row.

use super::arguments::wrong;
use super::{Counted, Device, DeviceJagged, DeviceList, RawDeviceTable};
use crate::backend::cpu::Appended;
use crate::backend::{Argument, Arguments};
use crate::compiler::{Kernel, KernelHandle};
use crate::kernel::Role;
use crate::table::Span;
use crate::{AnyLayout, Error, Layout, Lists, Offsets, Record, Schema, Table};

/// What `::run` appends to: a [`Table`] or a [`Lists`]. No other crate can implement it.
#[diagnostic::on_unimplemented(
    message = "`::run` cannot append to `{Self}`",
    label = "needs a `Table`, or a `Lists` to get a list for each row",
    note = "for a `DeviceList` or a `DeviceJagged`, call `::launch`"
)]
pub trait HostOutput: Sealed {
    /// The type of an item.
    type Record: Record;

    /// Whether it needs each row's count.
    fn is_jagged(&self) -> bool;

    /// The argument for `run`.
    fn items(&self) -> Argument<'_, Span<'_>>;

    /// Takes what `run` has appended for the parameter with this index.
    ///
    /// # Safety
    ///
    /// That parameter is an `Append`, for which [`items`](Self::items) was the argument.
    unsafe fn receive(&mut self, appended: &Appended, parameter: usize) -> Result<(), Error>;
}

/// What `::launch` appends to: a [`DeviceList`] or a [`DeviceJagged`]. No other crate can implement it.
#[diagnostic::on_unimplemented(
    message = "`::launch` cannot append to `{Self}`",
    label = "needs a `DeviceList`, or a `DeviceJagged::with_capacity` to get a list for each row",
    note = "for a `Table` or a `Lists`, call `::run`"
)]
pub trait DeviceOutput: Sealed {
    /// The type of an item.
    type Record: Record;

    /// The argument for [`launch_appending`].
    fn output(&mut self) -> Output<'_>;
}

/// The tables of a [`DeviceOutput`].
pub struct Output<'a> {
    items: &'a mut RawDeviceTable,
    lists: Option<ListsOutput<'a>>,
}

/// The other fields of a [`DeviceJagged`].
struct ListsOutput<'a> {
    offsets: &'a mut RawDeviceTable,
    end: &'a mut usize,
    unused: &'a mut Option<Box<RawDeviceTable>>,
}

/// Keeps other crates from implementing the traits above.
pub trait Sealed {}

impl<T, L> Sealed for Table<T, L> {}
impl<T, L> Sealed for Lists<T, L> {}
impl<T, L> Sealed for DeviceList<T, L> {}
impl<T, L> Sealed for DeviceJagged<T, L, Counted> {}
impl<O: Sealed> Sealed for &mut O {}

#[diagnostic::do_not_recommend]
impl<T: Record, L: Layout> HostOutput for Table<T, L> {
    type Record = T;

    fn is_jagged(&self) -> bool {
        false
    }

    fn items(&self) -> Argument<'_, Span<'_>> {
        Argument::Table(self.as_view().span())
    }

    unsafe fn receive(&mut self, appended: &Appended, parameter: usize) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { appended.extend(parameter, self.raw_unchecked()) }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Record, L: Layout> HostOutput for Lists<T, L> {
    type Record = T;

    fn is_jagged(&self) -> bool {
        true
    }

    fn items(&self) -> Argument<'_, Span<'_>> {
        HostOutput::items(Self::items(self))
    }

    unsafe fn receive(&mut self, appended: &Appended, parameter: usize) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        let add = |items: &mut Table<T, L>| unsafe { items.receive(appended, parameter) };
        self.replace_with(add, appended.offsets(parameter, usize::MAX))
    }
}

#[diagnostic::do_not_recommend]
impl<O: HostOutput> HostOutput for &mut O {
    type Record = O::Record;

    fn is_jagged(&self) -> bool {
        O::is_jagged(self)
    }

    fn items(&self) -> Argument<'_, Span<'_>> {
        O::items(self)
    }

    unsafe fn receive(&mut self, appended: &Appended, parameter: usize) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { O::receive(self, appended, parameter) }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Record, L: Layout> DeviceOutput for DeviceList<T, L> {
    type Record = T;

    fn output(&mut self) -> Output<'_> {
        Output { items: &mut self.raw, lists: None }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Record, L: Layout> DeviceOutput for DeviceJagged<T, L, Counted> {
    type Record = T;

    fn output(&mut self) -> Output<'_> {
        let Self { offsets, items, end, unused } = self;
        let lists = Some(ListsOutput { offsets: &mut offsets.raw, end, unused });
        Output { items: &mut items.raw, lists }
    }
}

#[diagnostic::do_not_recommend]
impl<O: DeviceOutput> DeviceOutput for &mut O {
    type Record = O::Record;

    fn output(&mut self) -> Output<'_> {
        O::output(self)
    }
}

/// Starts a kernel that has an `Append` parameter for each of `outputs`, and the `others` besides.
///
/// # Safety
///
/// As for [`launch`](super::launch::launch).
pub unsafe fn launch_appending<D>(
    handle: KernelHandle<D>,
    device: &Device,
    others: &[Argument<'_, &RawDeviceTable>],
    outputs: &mut [Output<'_>],
) -> Result<(), Error> {
    // SAFETY: the caller's promise.
    unsafe { start(handle.kernel, device, others, outputs) }
}

/// [`launch_appending`], compiled once for all kernels.
unsafe fn start(
    kernel: &'static Kernel,
    device: &Device,
    others: &[Argument<'_, &RawDeviceTable>],
    outputs: &mut [Output<'_>],
) -> Result<(), Error> {
    for list in outputs.iter_mut().filter(|output| output.lists.is_none()) {
        list.items.own_counter()?;
    }
    if outputs.iter().all(|output| output.lists.is_none()) {
        // SAFETY: the caller's promise.
        return unsafe { device.launch_streamed(kernel, &arguments(kernel, others, outputs)) };
    }
    // The lists are emptied only once the arguments have passed.
    let model = {
        let all = arguments(kernel, others, outputs);
        device.check_arguments(kernel, &all)?;
        if super::split::batch_of(kernel, &all)?.is_some() {
            let reason = "it makes a list for each row, and the stream has split this batch into \
                          parts; call `whole_batches()` on the stream, or give it smaller batches \
                          or more memory";
            return Err(wrong(kernel, reason.into()));
        }
        let parameters = kernel.parameters.iter().filter(|p| p.role != Role::Append);
        let per_row = parameters.zip(others).filter(|(parameter, _)| parameter.role.is_per_row());
        let tables = per_row.filter_map(|(_, argument)| argument.table());
        tables.min_by_key(|table| !table.is_list()).expect("a kernel has a table of rows")
    };
    for Output { items, lists } in outputs.iter_mut() {
        if let Some(ListsOutput { offsets, end, unused }) = lists {
            // Zeros are empty lists, and so valid whatever a launch leaves unwritten.
            let mut empty = model.list_like(device, Schema::of::<Offsets>(), &AnyLayout::Soa)?;
            empty.history.delimit(&items.history);
            items.clear()?;
            let old = std::mem::replace(*offsets, empty);
            **end = items.len();
            if old.len() == 0 && unused.is_none() {
                **unused = Some(old.into());
            }
        }
    }
    let lists = (0..kernel.parameters.len()).filter(|&p| kernel.parameters[p].role == Role::Append);
    let offsets = lists.zip(&*outputs);
    let offsets =
        offsets.filter_map(|(index, output)| Some((index, &*output.lists.as_ref()?.offsets)));
    let (all, offsets) = (arguments(kernel, others, outputs), Vec::from_iter(offsets));
    // SAFETY: the caller's promise. The offsets are new, and have room for each row.
    unsafe { device.launch_with_offsets(kernel, &all, &offsets) }
}

fn arguments<'a>(
    kernel: &Kernel,
    others: &[Argument<'a, &'a RawDeviceTable>],
    outputs: &'a [Output<'_>],
) -> Arguments<'a, &'a RawDeviceTable> {
    let (mut others, mut outputs) = (others.iter(), outputs.iter());
    let all = kernel.parameters.iter().map_while(|parameter| match parameter.role {
        Role::Append => outputs.next().map(|output| Argument::Table(&*output.items)),
        _ => others.next().copied(),
    });
    all.collect()
}
