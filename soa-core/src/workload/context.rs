//! The tables that a pipeline makes, by name.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Mutex;

use super::layouts::Layouts;
use crate::device::RawDeviceTable;
use crate::lock::lock;
use crate::{
    AnyLayout, Counted, Device, DeviceJagged, DeviceList, DeviceTable, Error, Layout, Length,
    Overflow, Record,
};

/// Gives a [pipeline](super::Workload::pipeline) its device, and its tables by name.
///
/// The context chooses each table's layout when the pipeline runs, so the pipeline is compiled once
/// for all layouts. A workload makes its own. Make one yourself to call the same function from your
/// program, and keep it for all events.
pub struct Context {
    pub(super) device: Device,
    layouts: Layouts,
    lists: Mutex<Vec<NamedList>>,
}

/// The lists of one name.
struct NamedList {
    name: &'static str,
    /// Those of the latest, of which several may be in flight.
    ids: VecDeque<u64>,
    /// The most rows that one of them has been too small for.
    needed: usize,
}

/// Bounds the memory of a context that serves for ever.
const MOST_IDS: usize = 4096;

impl Context {
    /// A context that makes all tables on `device`, in `layout`.
    pub fn new(device: &Device, layout: AnyLayout) -> Self {
        Self::of(device, Layouts::new(layout))
    }

    pub(crate) fn of(device: &Device, layouts: Layouts) -> Self {
        Self { device: device.clone(), layouts, lists: Mutex::default() }
    }

    /// Gives the table `name` another layout.
    #[must_use]
    pub fn with_layout(self, name: &str, layout: AnyLayout) -> Self {
        Self { layouts: self.layouts.with_layout(name, layout), ..self }
    }

    /// Has kernels read the table `name` in `layout`, from the [step](Device::step) `step` on.
    ///
    /// The first kernel of that step that only reads the table converts it on the device. That
    /// kernel and later ones read the copy, until the table is written or named again. Algorithms,
    /// views and other queues use the table itself. No result changes. Of nested steps, only the
    /// innermost counts.
    #[must_use]
    pub fn with_conversion(self, name: &str, step: &str, layout: AnyLayout) -> Self {
        Self { layouts: self.layouts.with_conversion(name, step, layout), ..self }
    }

    /// The device to launch on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The layout of the table `name`.
    pub fn layout(&self, name: &str) -> AnyLayout {
        self.layouts.of(name).clone()
    }

    /// A new table of `len` rows, as from [`DeviceTable::with_len`].
    ///
    /// # Errors
    ///
    /// As [`Device::upload`], or if the layout does not suit the record.
    pub fn table<T: Record>(
        &self,
        name: &'static str,
        len: usize,
    ) -> Result<DeviceTable<T, AnyLayout>, Error> {
        self.named(name, DeviceTable::with_layout_and_len(&self.device, self.layout(name), len)?)
    }

    /// A new table or list with a `T` for each row of `other`, as from [`DeviceTable::new_like`].
    ///
    /// # Errors
    ///
    /// As [`table`](Self::table).
    pub fn table_like<T: Record, N: Length>(
        &self,
        name: &'static str,
        other: &DeviceTable<impl Record, impl Layout, N>,
    ) -> Result<DeviceTable<T, AnyLayout, N>, Error> {
        self.named(name, other.new_like_with(self.layout(name))?)
    }

    /// A new, empty list with room for `capacity` rows, or for as many as it has
    /// [needed](Self::make_room) before.
    ///
    /// # Errors
    ///
    /// As [`table`](Self::table).
    pub fn list<T: Record>(
        &self,
        name: &'static str,
        capacity: usize,
    ) -> Result<DeviceList<T, AnyLayout>, Error> {
        let list =
            DeviceList::with_layout(&self.device, self.layout(name), self.room(name, capacity))?;
        self.watch(name, list.raw());
        self.named(name, list)
    }

    /// As [`list`](Self::list), for a kernel that makes a list for each of its rows, as with
    /// [`DeviceJagged::with_capacity`].
    ///
    /// # Errors
    ///
    /// As [`table`](Self::table).
    pub fn lists<T: Record>(
        &self,
        name: &'static str,
        capacity: usize,
    ) -> Result<DeviceJagged<T, AnyLayout, Counted>, Error> {
        let lists =
            DeviceJagged::with_layout(&self.device, self.layout(name), self.room(name, capacity))?;
        self.watch(name, lists.items().raw());
        self.named_lists(name, lists)
    }

    /// Gives a name to a table or a list that an algorithm has made. It is converted on the device
    /// if that name has another layout, and not copied otherwise.
    ///
    /// # Errors
    ///
    /// As [`DeviceTable::to_layout_with`].
    pub fn named<T: Record, N: Length>(
        &self,
        name: &'static str,
        table: DeviceTable<T, impl Layout, N>,
    ) -> Result<DeviceTable<T, AnyLayout, N>, Error> {
        let layout = self.layout(name);
        let table = match has_layout(table.raw(), &layout) {
            true => DeviceTable::new(table.into_raw(), layout),
            false => table.to_layout_with(layout)?,
        };
        self.adopt(name, table.raw());
        Ok(table)
    }

    /// As [`named`](Self::named), for the items of lists.
    ///
    /// # Errors
    ///
    /// As [`DeviceTable::to_layout_with`].
    pub fn named_lists<T: Record, N: Length, I: Length>(
        &self,
        name: &'static str,
        lists: DeviceJagged<T, AnyLayout, N, I>,
    ) -> Result<DeviceJagged<T, AnyLayout, N, I>, Error> {
        let layout = self.layout(name);
        let lists = match has_layout(lists.items().raw(), &layout) {
            true => lists,
            false => lists.to_layout_with(layout)?,
        };
        self.adopt(name, lists.items().raw());
        Ok(lists)
    }

    /// If `error` says that lists of this context were full, gives later lists of their
    /// names the room that they needed. Returns whether it did, so that the event is worth running
    /// again. A list that was fed by a full one may then turn out to be too small as well.
    pub fn make_room(&self, error: &Error) -> bool {
        let Error::Fault { overflows, .. } = error else { return false };
        let (mut lists, mut is_grown) = (lock(&self.lists), false);
        for &Overflow { id, needed, .. } in overflows {
            if let Ok(needed) = u32::try_from(needed)
                && let Some(list) = lists.iter_mut().find(|list| list.ids.contains(&id))
            {
                list.needed = list.needed.max(needed as usize);
                is_grown = true;
            }
        }
        is_grown
    }

    /// A context with the same layouts, for another queue.
    pub(super) fn on(&self, queue: &Device) -> Self {
        Self::of(queue, self.layouts.clone())
    }

    /// Gives `table` the name and its conversions. It has the layout already.
    pub(super) fn adopt(&self, name: &'static str, table: &RawDeviceTable) {
        self.device.trace_name(name, table);
        table.convert_in(self.layouts.conversions_of(name));
    }

    fn room(&self, name: &str, least: usize) -> usize {
        let lists = lock(&self.lists);
        lists.iter().find(|list| list.name == name).map_or(least, |list| list.needed.max(least))
    }

    /// Lets [`make_room`](Self::make_room) find `list`.
    fn watch(&self, name: &'static str, list: &RawDeviceTable) {
        let mut lists = lock(&self.lists);
        let nth = lists.iter().position(|known| known.name == name).unwrap_or_else(|| {
            lists.push(NamedList { name, ids: VecDeque::new(), needed: 0 });
            lists.len() - 1
        });
        lists[nth].ids.truncate(MOST_IDS - 1);
        lists[nth].ids.push_front(list.id());
    }
}

fn has_layout(table: &RawDeviceTable, layout: &AnyLayout) -> bool {
    table.mapping().layout() == layout
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Context").field("device", &self.device).field("layouts", &self.layouts))
            .finish_non_exhaustive()
    }
}
