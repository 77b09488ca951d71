//! Lists of varying length, such as each track's clusters.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;

use super::{Table, View, ViewMut, or_panic};
use crate::{Error, Layout, Record, Soa};

/// Where one list or bin is in a table of items: the rows `start..end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Record)]
pub struct Offsets {
    /// The first row.
    pub start: u32,
    /// The row after the last.
    pub end: u32,
}

impl Offsets {
    /// The rows, for [`Table::view`].
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Says why, unless the lists follow one another from the first to the last of so many `items`.
    pub(crate) fn check(all: impl IntoIterator<Item = Self>, items: usize) -> Result<(), String> {
        let mut next = 0;
        for (index, Self { start, end }) in all.into_iter().enumerate() {
            if start != next || end < start {
                return Err(format!(
                    "list {index} is the items {start}..{end}, but must go up from {next}"
                ));
            }
            next = end;
        }
        if next as usize != items {
            return Err(format!("the lists hold {next} items, but the table has {items}"));
        }
        Ok(())
    }
}

/// A `Vec<Vec<T>>` as two tables: all items, one list after another, and each list's [`Offsets`].
///
/// A kernel takes its row's list as `&[T]`, or as `&mut [T]` to change the items in place.
/// [`Device::upload_lists`](crate::Device::upload_lists) copies the lists to a device.
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Default, Record)]
/// struct Track { charge: f32 }
///
/// #[derive(Clone, Copy, Record)]
/// struct Cluster { charge: f32 }
///
/// #[kernel]
/// fn add_up(track: &mut Track, clusters: &[Cluster]) {
///     for cluster in clusters {
///         track.charge += cluster.charge;
///     }
/// }
///
/// let mut tracks = Table::<Track>::from([Track::default(); 2]);
/// let mut clusters = Lists::<Cluster>::new();
/// clusters.push([Cluster { charge: 1.0 }, Cluster { charge: 2.0 }]);
/// clusters.push([]);
/// add_up::run(&mut tracks, &clusters)?;
/// assert_eq!(tracks.columns().charge, [3.0, 0.0]);
/// # Ok::<(), soa_core::Error>(())
/// ```
pub struct Lists<T, L = Soa> {
    /// Each starts where the one before ends, and the last ends with the items.
    offsets: Table<Offsets>,
    items: Table<T, L>,
}

impl<T: Record, L: Layout + Default> Lists<T, L> {
    /// No lists.
    pub fn new() -> Self {
        Self::with_layout(L::default())
    }
}

impl<T: Record, L: Layout> Lists<T, L> {
    /// No lists, with items in a layout that has run-time settings.
    ///
    /// # Panics
    ///
    /// As [`Table::with_layout`].
    #[track_caller]
    pub fn with_layout(layout: L) -> Self {
        Self { offsets: Table::new(), items: Table::with_layout(layout) }
    }

    /// Lists from their two tables, such as the result of [`Table::bin_by_key`] and the table binned.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] unless the lists follow one another, from the first item to the last.
    pub fn from_parts(offsets: Table<Offsets>, items: Table<T, L>) -> Result<Self, Error> {
        Offsets::check((0..offsets.len()).map(|index| offsets.read(index)), items.len())
            .map_err(|reason| Error::Usage { reason })?;
        Ok(Self { offsets, items })
    }

    /// As [`from_parts`](Self::from_parts), for offsets that the library has just computed.
    pub(crate) fn from_valid_parts(offsets: Table<Offsets>, items: Table<T, L>) -> Self {
        debug_assert_eq!(
            Offsets::check((0..offsets.len()).map(|index| offsets.read(index)), items.len()),
            Ok(())
        );
        Self { offsets, items }
    }

    /// The offsets and the items.
    pub fn into_parts(self) -> (Table<Offsets>, Table<T, L>) {
        (self.offsets, self.items)
    }

    /// One row for each list.
    pub fn offsets(&self) -> &Table<Offsets> {
        &self.offsets
    }

    /// The items of all lists.
    pub fn items(&self) -> &Table<T, L> {
        &self.items
    }

    /// The items of all lists, to change.
    pub fn items_mut(&mut self) -> ViewMut<'_, T, L> {
        self.items.as_view_mut()
    }

    /// The number of lists.
    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    /// Whether there are no lists.
    pub fn is_empty(&self) -> bool {
        self.offsets.is_empty()
    }

    /// The list at `index`.
    ///
    /// # Panics
    ///
    /// If `index` is out of range.
    #[track_caller]
    pub fn list(&self, index: usize) -> View<'_, T, L> {
        self.items.view(self.offsets.read(index).range())
    }

    /// The list at `index`, to change.
    ///
    /// # Panics
    ///
    /// If `index` is out of range.
    #[track_caller]
    pub fn list_mut(&mut self, index: usize) -> ViewMut<'_, T, L> {
        self.items.view_mut(self.offsets.read(index).range())
    }

    /// Each list.
    pub fn iter(&self) -> ListIter<'_, T, L> {
        ListIter { lists: self, unread: 0..self.len() }
    }

    /// Adds a list at the end.
    ///
    /// # Panics
    ///
    /// Where [`try_push`](Self::try_push) gives an error.
    #[track_caller]
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        or_panic(self.try_push(list));
    }

    /// Adds a list at the end.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] if the memory cannot be had, or the items would be more than
    /// `u32::MAX`. The lists are then unchanged, as they are if `list` panics.
    pub fn try_push(&mut self, list: impl IntoIterator<Item = T>) -> Result<(), Error> {
        /// Drops the items that no list holds.
        struct Tidy<'a, T: Record, L: Layout>(&'a mut Lists<T, L>);
        impl<T: Record, L: Layout> Drop for Tidy<'_, T, L> {
            fn drop(&mut self) {
                self.0.truncate(usize::MAX);
            }
        }
        let (start, lists) = (self.end(), Tidy(self));
        let mut end = start;
        for item in list {
            end = end.checked_add(1).ok_or_else(too_many_items)?;
            lists.0.items.try_push(item)?;
        }
        lists.0.offsets.try_push(Offsets { start, end })
    }

    /// Lets `add` append items, and makes them lists of the lengths that it gives.
    pub(crate) fn extend_with(
        &mut self,
        add: impl FnOnce(&mut Table<T, L>) -> Result<Vec<usize>, Error>,
    ) -> Result<(), Error> {
        let lists = self.len();
        let outcome = add(&mut self.items).and_then(|lengths| {
            self.offsets.try_reserve(lengths.len())?;
            lengths.into_iter().try_for_each(|len| {
                let start = self.end();
                let end = u32::try_from(len).ok().and_then(|len| start.checked_add(len));
                self.offsets.try_push(Offsets { start, end: end.ok_or_else(too_many_items)? })
            })
        });
        outcome.inspect_err(|_| self.truncate(lists))
    }

    /// Lets `add` append items, and keeps only those, as the lists at `offsets` among them. After an
    /// error the lists are as they were.
    pub(crate) fn replace_with(
        &mut self,
        add: impl FnOnce(&mut Table<T, L>) -> Result<(), Error>,
        mut offsets: impl Iterator<Item = Offsets>,
    ) -> Result<(), Error> {
        let (lists, items) = (self.len(), self.items.len());
        add(&mut self.items)?;
        let added = u32::try_from(self.items.len() - items).map_err(|_| too_many_items());
        let outcome = added.and_then(|_| offsets.try_for_each(|list| self.offsets.try_push(list)));
        outcome.inspect_err(|_| self.truncate(lists))?;
        self.offsets.drain(..lists);
        self.items.drain(..items);
        Ok(())
    }

    /// Keeps the first `len` lists, or all if there are fewer.
    pub fn truncate(&mut self, len: usize) {
        self.offsets.truncate(len);
        self.items.truncate(self.end() as usize);
    }

    /// Removes all lists, and keeps the memory.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// The lists at `indices`, which may repeat. It keeps lists in step with a table that is sorted
    /// or filtered by the same indices.
    ///
    /// # Panics
    ///
    /// If an index is out of range.
    #[must_use]
    #[track_caller]
    pub fn gather(&self, indices: &[usize]) -> Self {
        let mut gathered = Self::with_layout(self.items.layout().clone());
        for &index in indices {
            gathered.push(self.offsets.read(index).range().map(|item| self.items.read(item)));
        }
        gathered
    }

    fn end(&self) -> u32 {
        self.offsets.last().map_or(0, |last| *last.end)
    }
}

fn too_many_items() -> Error {
    let reason = format!("lists hold at most {} items in all", u32::MAX);
    Error::out_of_host_memory(reason)
}

impl<T: Record, L: Layout + Default> Default for Lists<T, L> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Record, L: Layout> Clone for Lists<T, L> {
    fn clone(&self) -> Self {
        Self { offsets: self.offsets.clone(), items: self.items.clone() }
    }
}

impl<T: Record + fmt::Debug, L: Layout> fmt::Debug for Lists<T, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<T: Record + PartialEq, L: Layout, M: Layout> PartialEq<Lists<T, M>> for Lists<T, L> {
    fn eq(&self, other: &Lists<T, M>) -> bool {
        self.offsets == other.offsets && self.items == other.items
    }
}

impl<T: Record + Eq, L: Layout> Eq for Lists<T, L> {}

impl<T: Record, L: Layout, List: IntoIterator<Item = T>> Extend<List> for Lists<T, L> {
    fn extend<I: IntoIterator<Item = List>>(&mut self, lists: I) {
        lists.into_iter().for_each(|list| self.push(list));
    }
}

impl<T: Record, L: Layout + Default, List: IntoIterator<Item = T>> FromIterator<List>
    for Lists<T, L>
{
    fn from_iter<I: IntoIterator<Item = List>>(lists: I) -> Self {
        let mut all = Self::new();
        all.extend(lists);
        all
    }
}

impl<'a, T: Record, L: Layout> IntoIterator for &'a Lists<T, L> {
    type Item = View<'a, T, L>;
    type IntoIter = ListIter<'a, T, L>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// Each list of a [`Lists`], as a [`View`].
#[derive(Clone, Debug)]
#[must_use = "iterators are lazy"]
pub struct ListIter<'a, T: Record, L: Layout = Soa> {
    lists: &'a Lists<T, L>,
    unread: Range<usize>,
}

impl<'a, T: Record, L: Layout> Iterator for ListIter<'a, T, L> {
    type Item = View<'a, T, L>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.lists.list(self.unread.next()?))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.unread.size_hint()
    }
}

impl<T: Record, L: Layout> DoubleEndedIterator for ListIter<'_, T, L> {
    fn next_back(&mut self) -> Option<Self::Item> {
        Some(self.lists.list(self.unread.next_back()?))
    }
}

impl<T: Record, L: Layout> ExactSizeIterator for ListIter<'_, T, L> {}
impl<T: Record, L: Layout> FusedIterator for ListIter<'_, T, L> {}
