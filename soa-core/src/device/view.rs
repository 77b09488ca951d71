//! A range of the rows of a table on a device.

use std::ops::RangeBounds;

use super::DeviceTable;
use super::length::{Exclusive, Shared};
use crate::table::check_range;
use crate::{Error, Layout, Record, Soa};

/// Some rows of a [`DeviceTable`], made by [`view`](DeviceTable::view). A launch takes it for `&T`
/// and `Rows<T>`.
pub type DeviceView<'a, T, L = Soa> = DeviceTable<T, L, Shared<'a>>;

/// Some rows of a [`DeviceTable`], made by [`view_mut`](DeviceTable::view_mut). A launch takes it
/// wherever it takes a table.
pub type DeviceViewMut<'a, T, L = Soa> = DeviceTable<T, L, Exclusive<'a>>;

impl<T: Record, L: Layout> DeviceTable<T, L> {
    /// The rows in `range`, without a copy. To a kernel they are a table of their own, whose rows
    /// count from 0.
    ///
    /// # Panics
    ///
    /// If the range does not lie within the table, or if the table is a row cache's.
    #[track_caller]
    pub fn view(&self, range: impl RangeBounds<usize>) -> DeviceView<'_, T, L> {
        DeviceTable::new(self.raw.view(check_range(range, self.len())), self.layout().clone())
    }

    /// As [`view`](Self::view), for a kernel that changes the rows.
    ///
    /// ```
    /// use soa_core::prelude::*;
    ///
    /// #[derive(Clone, Copy, Record)]
    /// struct Hit { z: f32 }
    ///
    /// #[kernel]
    /// fn shift(hit: &mut Hit, dz: f32) {
    ///     hit.z += dz;
    /// }
    ///
    /// let device = Device::open("auto")?;
    /// let mut hits = device.upload(&Table::<Hit>::from_iter([Hit { z: 1.0 }; 4]))?;
    /// shift::launch(&device, &mut hits.view_mut(1..3), 0.5)?;
    /// assert_eq!(hits.download()?.columns().z, [1.0, 1.5, 1.5, 1.0]);
    /// # Ok::<(), soa_core::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If the range does not lie within the table, or if the table is a row cache's.
    #[track_caller]
    pub fn view_mut(&mut self, range: impl RangeBounds<usize>) -> DeviceViewMut<'_, T, L> {
        DeviceTable::new(self.raw.view(check_range(range, self.len())), self.layout().clone())
    }
}

macro_rules! view_methods {
    ($view:ident) => {
        impl<T: Record, L: Layout> $view<'_, T, L> {
            /// The number of rows.
            pub fn len(&self) -> usize {
                self.raw.len()
            }

            /// Whether there are no rows.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// A copy of the rows in the same layout, made on the device. This does not wait.
            ///
            /// # Errors
            ///
            /// As [`Device::upload`](super::Device::upload).
            pub fn to_table(&self) -> Result<DeviceTable<T, L>, Error> {
                Ok(DeviceTable::new(self.raw.copy_of_view("to_table")?, self.layout().clone()))
            }
        }
    };
}

view_methods!(DeviceView);
view_methods!(DeviceViewMut);
