//! std's traits.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::{Table, View, ViewMut};
use crate::{Layout, Record};

impl<T: Record, L: Layout + Default> Default for Table<T, L> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Record, L: Layout> Clone for Table<T, L> {
    fn clone(&self) -> Self {
        self.to_table()
    }

    fn clone_from(&mut self, source: &Self) {
        if self.layout().to_any() == source.layout().to_any() {
            self.clear();
            self.extend_from_view(source.as_view());
        } else {
            *self = source.clone();
        }
    }
}

/// Rows are printed, compared and hashed as `T` does it, whatever the layouts.
macro_rules! by_rows {
    (@equal $ty:ty, [$($generics:tt)*] $other:ty, |$name:ident, $at:ident| $row:expr) => {
        impl<T: Record + PartialEq, L: Layout, $($generics)*> PartialEq<$other> for $ty {
            fn eq(&self, $name: &$other) -> bool {
                self.len() == $name.len() && (0..self.len()).all(|$at| self.read($at) == $row)
            }
        }
    };
    ($($ty:ty),*) => {$(
        impl<T: Record + fmt::Debug, L: Layout> fmt::Debug for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries((0..self.len()).map(|index| self.read(index))).finish()
            }
        }

        impl<T: Record + Eq, L: Layout> Eq for $ty {}

        impl<T: Record + Hash, L: Layout> Hash for $ty {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.len().hash(state);
                (0..self.len()).for_each(|index| self.read(index).hash(state));
            }
        }

        by_rows!(@equal $ty, [M: Layout] Table<T, M>, |other, at| other.read(at));
        by_rows!(@equal $ty, [M: Layout] View<'_, T, M>, |other, at| other.read(at));
        by_rows!(@equal $ty, [M: Layout] ViewMut<'_, T, M>, |other, at| other.read(at));
        by_rows!(@equal $ty, [] [T], |other, at| other[at]);
        by_rows!(@equal $ty, [] &[T], |other, at| other[at]);
        by_rows!(@equal $ty, [] Vec<T>, |other, at| other[at]);
        by_rows!(@equal $ty, [const N: usize] [T; N], |other, at| other[at]);
    )*};
}

by_rows!(Table<T, L>, View<'_, T, L>, ViewMut<'_, T, L>);

impl<T: Record, L: Layout> Extend<T> for Table<T, L> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, rows: I) {
        let rows = rows.into_iter();
        self.reserve(rows.size_hint().0);
        rows.for_each(|row| self.push(row));
    }
}

impl<'a, T: Record, L: Layout> Extend<&'a T> for Table<T, L> {
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, rows: I) {
        self.extend(rows.into_iter().copied());
    }
}

impl<T: Record, L: Layout + Default> FromIterator<T> for Table<T, L> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        let mut table = Self::new();
        table.extend(rows);
        table
    }
}

impl<T: Record, L: Layout + Default> From<&[T]> for Table<T, L> {
    fn from(rows: &[T]) -> Self {
        if const { T::PLAIN } {
            View::of_plain(rows).to_layout()
        } else {
            rows.iter().copied().collect()
        }
    }
}

impl<T: Record, L: Layout + Default> From<Vec<T>> for Table<T, L> {
    fn from(rows: Vec<T>) -> Self {
        rows[..].into()
    }
}

impl<T: Record, L: Layout + Default, const N: usize> From<[T; N]> for Table<T, L> {
    fn from(rows: [T; N]) -> Self {
        rows[..].into()
    }
}

impl<T: Record, L: Layout> From<Table<T, L>> for Vec<T> {
    fn from(table: Table<T, L>) -> Self {
        table.to_vec()
    }
}
