//! Lists of varying length in a device's memory, and lists as the arguments of a launch.

use std::fmt;

use super::{Counted, Device, DeviceList, DeviceTable, Fixed, Length, RawDeviceTable};
use crate::backend::Argument;
use crate::table::Span;
use crate::{Error, Layout, Lists, Offsets, Record, Soa};

/// A [`Lists`] on a [`Device`], made by [`Device::upload_lists`]. It is what `::launch` takes for a
/// parameter `&[T]` or `&mut [T]`.
///
/// Kernels may change the items, but each list keeps its length. To have a kernel make the lists,
/// see [`with_capacity`](Self::with_capacity). For one list that all rows append to, see [`DeviceList`].
///
/// `N` says who knows the number of lists, and `I` who knows that of the items: see [`Length`].
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Record)]
/// struct Cell { charge: f32 }
///
/// #[kernel]
/// fn subtract_first(cells: &mut [Cell]) {
///     for i in 1..cells.len() {
///         cells[i].charge -= cells[0].charge;
///     }
/// }
///
/// let charges = [vec![1.0, 5.0], vec![], vec![2.0, 3.0, 9.0]];
/// let cells: Lists<Cell> =
///     charges.into_iter().map(|list| list.into_iter().map(|charge| Cell { charge })).collect();
/// let device = Device::open("auto")?;
/// let mut on_device = device.upload_lists(&cells)?;
/// subtract_first::launch(&device, &mut on_device)?;
/// assert_eq!(on_device.download()?.items().columns().charge, [1.0, 4.0, 2.0, 1.0, 7.0]);
/// # Ok::<(), soa_core::Error>(())
/// ```
pub struct DeviceJagged<T, L = Soa, N = Fixed, I = N> {
    /// Those of a `Lists`. Only the launch that makes them writes them, since kernels trust them.
    pub(super) offsets: DeviceTable<Offsets, Soa, N>,
    pub(super) items: DeviceTable<T, L, I>,
    /// No list ends after this. Whoever has `items_mut` can put in a table of another length.
    pub(super) end: usize,
    /// The offsets of no lists, once a launch has replaced them. Dropping them would make CUDA wait.
    pub(super) unused: Option<Box<RawDeviceTable>>,
}

impl Device {
    /// Copies lists to the device, with their items in the layout that they have.
    ///
    /// # Errors
    ///
    /// As [`upload`](Self::upload).
    pub fn upload_lists<T: Record, L: Layout>(
        &self,
        lists: &Lists<T, L>,
    ) -> Result<DeviceJagged<T, L>, Error> {
        let (offsets, items) = (self.upload(lists.offsets())?, self.upload(lists.items())?);
        // SAFETY: they are those of a `Lists`.
        Ok(unsafe { DeviceJagged::from_parts(offsets, items) })
    }
}

impl<T: Record, L: Layout> DeviceJagged<T, L, Counted> {
    /// No lists, and room for `capacity` items in all. `::launch` takes this for an
    /// [`Append`](crate::Append), and replaces the lists by one for each row, of what that row pushes.
    ///
    /// If the items do not all fit, the last lists are cut short or empty, and the fault is that of a
    /// full [`DeviceList`].
    ///
    /// # Errors
    ///
    /// As [`Device::upload`].
    pub fn with_capacity(device: &Device, capacity: usize) -> Result<Self, Error>
    where
        L: Default,
    {
        Self::with_layout(device, L::default(), capacity)
    }

    /// As [`with_capacity`](Self::with_capacity), for a layout with run-time settings.
    ///
    /// # Errors
    ///
    /// As [`DeviceList::with_layout`].
    pub fn with_layout(device: &Device, layout: L, capacity: usize) -> Result<Self, Error> {
        let items = DeviceList::with_layout(device, layout, capacity)?;
        // SAFETY: there is no list.
        Ok(unsafe { Self::from_parts(DeviceList::with_capacity(device, 0)?, items) })
    }
}

impl<T: Record, L: Layout, I: Length> DeviceJagged<T, L, Fixed, I> {
    /// The number of lists.
    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    /// Whether there are no lists.
    pub fn is_empty(&self) -> bool {
        self.offsets.is_empty()
    }
}

impl<T: Record, L: Layout, N: Length, I: Length> DeviceJagged<T, L, N, I> {
    /// # Safety
    ///
    /// The lists that `offsets` has in use do not overlap, and lie within the length or the capacity
    /// of `items`, also after a fault.
    pub(crate) unsafe fn from_parts(
        offsets: DeviceTable<Offsets, Soa, N>,
        items: DeviceTable<T, L, I>,
    ) -> Self {
        Self { offsets, end: items.raw().len(), items, unused: None }
    }

    /// The device that holds the lists.
    pub fn device(&self) -> &Device {
        self.offsets.device()
    }

    /// One row for each list.
    pub fn offsets(&self) -> &DeviceTable<Offsets, Soa, N> {
        &self.offsets
    }

    /// The items of all lists.
    pub fn items(&self) -> &DeviceTable<T, L, I> {
        &self.items
    }

    /// The items of all lists, for a kernel that changes one item at a time, or for a copy from the host.
    ///
    /// If they are replaced by a table of another length, a launch or a download of the lists gives
    /// [`Error::Usage`].
    pub fn items_mut(&mut self) -> &mut DeviceTable<T, L, I> {
        &mut self.items
    }

    /// The offsets and the items.
    pub fn into_parts(self) -> (DeviceTable<Offsets, Soa, N>, DeviceTable<T, L, I>) {
        (self.offsets, self.items)
    }

    /// Waits for all launches on the device, and copies the lists to the host.
    ///
    /// # Errors
    ///
    /// As [`DeviceTable::download`].
    pub fn download(&self) -> Result<Lists<T, L>, Error> {
        // Each may have the same overflow to report, and a second call is to give the lists.
        let (items, offsets) = (self.items.download(), self.offsets.download());
        let items = items?;
        Lists::from_parts(offsets?, items)
    }

    /// A copy, made on the device. This does not wait.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`].
    pub fn try_clone(&self) -> Result<Self, Error> {
        self.to_layout_with(self.items.layout().clone())
    }

    /// A copy with the items in another layout, made on the device. This does not wait.
    ///
    /// # Errors
    ///
    /// As [`Device::upload`].
    pub fn to_layout<M: Layout + Default>(&self) -> Result<DeviceJagged<T, M, N, I>, Error> {
        self.to_layout_with(M::default())
    }

    /// As [`to_layout`](Self::to_layout), for a layout with run-time settings.
    ///
    /// # Errors
    ///
    /// As [`DeviceTable::to_layout_with`].
    pub fn to_layout_with<M: Layout>(&self, layout: M) -> Result<DeviceJagged<T, M, N, I>, Error> {
        let (offsets, items) = (self.offsets.to_layout()?, self.items.to_layout_with(layout)?);
        Ok(DeviceJagged { offsets, items, end: self.end, unused: None })
    }
}

impl<T, L, N, I> DeviceJagged<T, L, N, I> {
    /// Fails if the items were replaced by a table of another length.
    pub(crate) fn check_items(&self) -> Result<(), Error> {
        let (end, len) = (self.end, self.items.raw.whole_len());
        if end != len {
            let reason = format!("the lists hold {end} items, but the table has {len}");
            return Err(Error::Usage { reason });
        }
        Ok(())
    }
}

impl<T: Record, L: Layout, N, I> fmt::Debug for DeviceJagged<T, L, N, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let room = if self.offsets.raw.is_list() { "room for " } else { "" };
        write!(f, "{room}{} lists with {:?}", self.offsets.raw.len(), self.items)
    }
}

/// What `::run` takes for a list parameter: a [`Lists`]. No other crate can implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `Lists`, which is what `::run` takes for a slice",
    label = "needs a list for each row",
    note = "a slice is the row's own list; to read a whole table by index, declare the parameter as `Rows<T>`",
    note = "for a `DeviceJagged`, call `::launch`"
)]
pub trait HostLists: Sealed {
    /// The type of an item.
    type Record: Record;

    /// The offsets and the items.
    fn tables(&self) -> [Argument<'_, Span<'_>>; 2];
}

/// What `::launch` takes for a list parameter: a [`DeviceJagged`]. No other crate can implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `DeviceJagged`, which is what `::launch` takes for a slice",
    label = "needs a list for each row, from `Device::upload_lists`",
    note = "a slice is the row's own list; to read a whole table by index, declare the parameter as `Rows<T>`"
)]
pub trait UploadedLists: Sealed {
    /// The type of an item.
    type Record: Record;

    /// The offsets and the items, or an error if they do not go together.
    fn tables(&self) -> Result<[Argument<'_, &RawDeviceTable>; 2], Error>;
}

/// Keeps other crates from implementing the traits above.
pub trait Sealed {}

impl<T, L> Sealed for Lists<T, L> {}
impl<T, L, N, I> Sealed for DeviceJagged<T, L, N, I> {}

#[diagnostic::do_not_recommend]
impl<T: Record, L: Layout> HostLists for Lists<T, L> {
    type Record = T;

    fn tables(&self) -> [Argument<'_, Span<'_>>; 2] {
        [self.offsets().as_view().span(), self.items().as_view().span()].map(Argument::Table)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Record, L: Layout, N, I> UploadedLists for DeviceJagged<T, L, N, I> {
    type Record = T;

    fn tables(&self) -> Result<[Argument<'_, &RawDeviceTable>; 2], Error> {
        self.check_items()?;
        Ok([self.offsets.raw(), self.items.raw()].map(Argument::Table))
    }
}
