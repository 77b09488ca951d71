//! Adding and removing rows, as in a `Vec`.

use std::ops::RangeBounds;

use super::memory::check_range;
use super::{Drain, RowMut, RowRef, Table, View, or_panic};
use crate::{Layout, Record};

impl<T: Record, L: Layout> Table<T, L> {
    /// Adds a row at the end.
    #[inline]
    #[track_caller]
    pub fn push(&mut self, row: T) {
        or_panic(self.try_push(row));
    }

    /// Removes the last row.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        let last = self.len().checked_sub(1)?;
        let row = self.read(last);
        self.truncate(last);
        Some(row)
    }

    /// Puts `row` at `index`, and moves the rows from there on back by one.
    ///
    /// # Panics
    ///
    /// If `index` is past the length.
    #[track_caller]
    pub fn insert(&mut self, index: usize, row: T) {
        let after = check_range(index.., self.len());
        self.push(row);
        self.copy_within(after, index + 1);
        self.write(index, row);
    }

    /// Removes the row at `index`, and moves those after it up by one.
    ///
    /// # Panics
    ///
    /// If `index` is out of range.
    #[track_caller]
    pub fn remove(&mut self, index: usize) -> T {
        let row = self.read(index);
        self.drain(index..=index);
        row
    }

    /// Removes the row at `index`, and puts the last row there.
    ///
    /// # Panics
    ///
    /// If `index` is out of range.
    #[track_caller]
    pub fn swap_remove(&mut self, index: usize) -> T {
        let (row, last) = (self.read(index), self.len() - 1);
        self.write(index, self.read(last));
        self.truncate(last);
        row
    }

    /// Removes all rows, and keeps the memory.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Cuts the table to `len` rows, or fills it up with copies of `row`.
    #[track_caller]
    pub fn resize(&mut self, len: usize, row: T) {
        self.resize_with(len, || row);
    }

    /// Cuts the table to `len` rows, or fills it up with what `make` returns.
    #[track_caller]
    pub fn resize_with(&mut self, len: usize, make: impl FnMut() -> T) {
        self.truncate(len);
        self.extend(std::iter::repeat_with(make).take(len - self.len()));
    }

    /// Keeps the rows for which `keep` holds, in order. If `keep` panics, no row is removed.
    pub fn retain(&mut self, keep: impl FnMut(RowRef<'_, T>) -> bool) {
        let kept: Vec<bool> = self.iter().map(keep).collect();
        self.compact(&kept);
    }

    /// As [`retain`](Self::retain), and `keep` may change the rows.
    pub fn retain_mut(&mut self, keep: impl FnMut(RowMut<'_, T>) -> bool) {
        let kept: Vec<bool> = self.iter_mut().map(keep).collect();
        self.compact(&kept);
    }

    fn compact(&mut self, kept: &[bool]) {
        let mut len = kept.iter().take_while(|&&kept| kept).count();
        for index in (len..kept.len()).filter(|&index| kept[index]) {
            self.write(len, self.read(index));
            len += 1;
        }
        self.truncate(len);
    }

    /// Removes the rows in `range` when the result is dropped, and yields them until then.
    ///
    /// # Panics
    ///
    /// If `range` is not within the table.
    #[track_caller]
    pub fn drain(&mut self, range: impl RangeBounds<usize>) -> Drain<'_, T, L> {
        let range = check_range(range, self.len());
        Drain { table: self, removed: range.clone(), unread: range }
    }

    /// Moves all rows of `other`, which may be in any layout, to the end.
    #[track_caller]
    pub fn append<M: Layout>(&mut self, other: &mut Table<T, M>) {
        self.extend_from_view(other.as_view());
        other.clear();
    }

    /// Moves the rows from `at` on to a new table.
    ///
    /// # Panics
    ///
    /// If `at` is past the length.
    #[must_use = "use `truncate` if the rows are not needed"]
    #[track_caller]
    pub fn split_off(&mut self, at: usize) -> Self {
        let tail = self.view(at..).to_table();
        self.truncate(at);
        tail
    }

    /// Adds copies of `rows` at the end.
    #[track_caller]
    pub fn extend_from_slice(&mut self, rows: &[T]) {
        if const { T::PLAIN } {
            self.extend_from_view(View::of_plain(rows));
        } else {
            self.reserve(rows.len());
            rows.iter().for_each(|&row| self.push(row));
        }
    }

    /// Adds copies of `rows`, which may be in any layout, at the end.
    #[track_caller]
    pub fn extend_from_view<M: Layout>(&mut self, rows: View<'_, T, M>) {
        or_panic(self.try_extend_from_view(rows));
    }
}
