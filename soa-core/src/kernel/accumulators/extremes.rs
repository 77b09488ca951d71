//! The least and the greatest value of all rows, with its row.

use std::{fmt, slice};

use super::{Accumulator, Reduction, Total, TotalRows};
use crate::Record;
use crate::kernel::domain::{Domain, OneLane, Probe, step};
use crate::kernel::lifted::{Val, named, variable};
use crate::kernel::{Binding, Role, TotalKind};
use crate::scalar::Reducible;

/// The best offer so far.
#[derive(Clone, Copy, PartialEq, Record)]
pub struct Extreme<T: Reducible> {
    value: T,
    row: u32,
}

macro_rules! extreme {
    ($(#[$doc:meta])* $name:ident, $lifted:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq)]
        pub struct $name<T: Reducible>(Extreme<T>);

        impl<T: Reducible> $name<T> {
            /// Offers `value`, which belongs to `row`. Of equal values the lowest row wins, and a
            /// NaN never does.
            ///
            /// `row` is usually the [`RowIndex`](crate::RowIndex), but may be any number below `u32::MAX`.
            #[inline]
            pub fn offer(&mut self, value: T, row: u32) {
                let (offer, best) = ((value.primitive(), row), (self.0.value.primitive(), self.0.row));
                if Reduction::$name.beats::<T::Primitive, _>(&OneLane, offer, best) {
                    self.0 = Extreme { value, row };
                }
            }

            /// The best value so far and its row, if there is any. A kernel can ask for it behind `&`.
            pub fn get(&self) -> Option<(T, u32)> {
                (self.0.row != Reduction::NO_ROW).then_some((self.0.value, self.0.row))
            }
        }

        impl<T: Reducible> Default for $name<T> {
            fn default() -> Self {
                let value = T::from_primitive(Reduction::$name.neutral());
                Self(Extreme { value, row: Reduction::NO_ROW })
            }
        }

        impl<T: Reducible> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.get()).finish()
            }
        }

        impl<T: Reducible> Accumulator<Self> for $name<T> {}
        impl<T: Reducible> Total for $name<T> {}

        impl<T: Reducible> TotalRows for $name<T> {
            type Row = Extreme<T>;
            const KIND: TotalKind = TotalKind::$name;

            fn rows(&self) -> &[Extreme<T>] {
                slice::from_ref(&self.0)
            }

            fn rows_mut(&mut self) -> &mut [Extreme<T>] {
                slice::from_mut(&mut self.0)
            }

            fn empty_row() -> Extreme<T> {
                Self::default().0
            }

            fn from_rows(rows: Vec<Extreme<T>>) -> Self {
                Self(rows[0])
            }
        }

        #[doc = concat!("What stands for a [`", stringify!($name), "`] in a lifted function: this row's best offer.")]
        pub struct $lifted<T: Reducible, D: Domain> {
            value: Val<T, D>,
            row: Val<u32, D>,
        }

        impl<T: Reducible, D: Domain> $lifted<T, D> {
            #[doc = concat!("[`", stringify!($name), "::offer`].")]
            #[inline(always)]
            pub fn offer(&mut self, cx: &D, value: Val<T, D>, row: Val<u32, D>) {
                let (offer, best) = ((value.0, row.0), (self.value.0, self.row.0));
                let beats = step!(cx, Reduction::$name.beats::<T::Primitive, D>(cx, offer, best));
                cx.assign_if::<T::Primitive>(beats, &mut self.value.0, value.0);
                cx.assign_if::<u32>(beats, &mut self.row.0, row.0);
            }
        }

        impl<T: Reducible> Binding for $name<T> {
            type Field = Extreme<T>;
            type Value<D: Domain> = $lifted<T, D>;
            const ROLE: Role = Role::Reduce(Reduction::$name);

            #[inline(always)]
            fn bind<D: Domain>(cx: &D, _: D::Cursor, name: &'static str) -> $lifted<T, D> {
                let value = Val::<T, D>(cx.literal(Reduction::$name.neutral::<T::Primitive>()));
                let row = Val::<u32, D>(cx.literal(Reduction::NO_ROW));
                $lifted {
                    value: named(cx, name, variable(cx, value)),
                    row: named(cx, "best_row", variable(cx, row)),
                }
            }

            #[inline(always)]
            fn store<D: Domain>(cx: &D, cursor: D::Cursor, best: &mut $lifted<T, D>, _: &$lifted<T, Probe>) {
                const IS_MIN: bool = matches!(Reduction::$name, Reduction::Min);
                cx.store_extreme::<T::Primitive, IS_MIN>(cursor, best.value.0, best.row.0);
            }
        }
    };
}

extreme! {
    /// The least value that the rows of a kernel offer, and its row. See [`Max`] for an example.
    Min, LiftedMin
}

extreme! {
    /// The greatest value that the rows of a kernel offer, and its row.
    ///
    /// ```
    /// use soa_core::prelude::*;
    ///
    /// #[derive(Clone, Copy, Record)]
    /// struct Jet { pt: f32 }
    ///
    /// #[kernel]
    /// fn leading(jet: &Jet, row: RowIndex, hardest: &mut Max<f32>) {
    ///     hardest.offer(jet.pt, row.get());
    /// }
    ///
    /// let jets: Table<Jet> = [20.0, 75.0, 75.0, 31.0].into_iter().map(|pt| Jet { pt }).collect();
    /// let mut hardest = Max::default();
    /// leading::run(&jets, &mut hardest)?;
    /// assert_eq!(hardest.get(), Some((75.0, 1)));
    /// # Ok::<(), soa_core::Error>(())
    /// ```
    Max, LiftedMax
}
