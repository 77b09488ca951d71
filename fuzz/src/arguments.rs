//! All that a kernel can take, on the host and on a device. A kernel's parameters have these names.

use soa_core::{AnyLayout, DeviceList, DeviceTotal, Error};

use crate::inputs::{Random, Values};
use crate::lookup::Lookup;
use crate::world::*;

/// Not a whole number of registers.
const ROWS: usize = 83;

/// The rows of a lookup table, and of the table that is scattered to.
const LOOKED_UP: usize = 7;

const BINS: u32 = 6;

/// Room for a few pushes in each of three nested loops, in every row.
const CAPACITY: usize = 1 << 18;

type OnDevice<T> = DeviceTable<T, AnyLayout>;

fn upload<T: Record>(
    rows: impl IntoIterator<Item = T>,
    (device, layout): (&Device, &AnyLayout),
) -> Result<OnDevice<T>, Error> {
    let mut table = Table::with_layout(layout.clone());
    table.extend(rows);
    device.upload(&table)
}

macro_rules! arguments {
    (
        rows { $($row:ident: $row_ty:ty),* }
        lists { $($list:ident: $list_ty:ty),* }
        lookups { $($lookup:ident: $lookup_ty:ty),* }
        totals { $($total:ident: $total_ty:ty = $start:expr),* }
        appends { $($append:ident: $append_ty:ty),* }
    ) => {
        #[derive(Clone)]
        pub struct Host {
            u: Settings,
            slots: Vec<Hit>,
            $($row: Vec<$row_ty>,)*
            $($list: Vec<Vec<$list_ty>>,)*
            $($lookup: Vec<$lookup_ty>,)*
            $($total: $total_ty,)*
            $($append: Vec<$append_ty>,)*
        }

        /// What the plain function takes for one row.
        pub struct Plain<'a> {
            pub u: Settings,
            pub row: RowIndex,
            pub slots: Scatter<'a, Hit>,
            $(pub $row: &'a mut $row_ty,)*
            $(pub $list: &'a mut [$list_ty],)*
            $(pub $lookup: Lookup<'a, $lookup_ty>,)*
            $(pub $total: &'a mut $total_ty,)*
            $(pub $append: Append<'a, $append_ty>,)*
        }

        /// What `::launch` takes.
        pub struct Uploaded {
            pub u: Settings,
            pub slots: OnDevice<Hit>,
            $(pub $row: OnDevice<$row_ty>,)*
            $(pub $list: DeviceJagged<$list_ty, AnyLayout>,)*
            $(pub $lookup: OnDevice<$lookup_ty>,)*
            $(pub $total: DeviceTotal<$total_ty>,)*
            $(pub $append: DeviceList<$append_ty>,)*
        }

        impl Host {
            pub fn new(seed: u64) -> Self {
                let values = &mut Values::new(seed);
                Self {
                    u: Random::new(values),
                    slots: values.several(LOOKED_UP),
                    $($row: values.several(ROWS),)*
                    $($list: values.several(ROWS),)*
                    $($lookup: values.several(LOOKED_UP),)*
                    $($total: $start,)*
                    $($append: Vec::new(),)*
                }
            }

            pub fn remove(&mut self, row: usize) {
                $(self.$row.remove(row);)*
                $(self.$list.remove(row);)*
            }

            pub fn plain(&mut self, row: usize) -> Plain<'_> {
                Plain {
                    u: self.u,
                    row: (row as u32).into(),
                    slots: Scatter::from(&mut self.slots),
                    $($row: &mut self.$row[row],)*
                    $($list: &mut self.$list[row],)*
                    $($lookup: Lookup(&self.$lookup),)*
                    $($total: &mut self.$total,)*
                    $($append: Append::from(&mut self.$append),)*
                }
            }

            /// What is not among the `used` is left empty.
            pub fn upload(&self, to: (&Device, &AnyLayout), used: &[&str]) -> Result<Uploaded, Error> {
                let most = |name| if used.contains(&name) { CAPACITY } else { 0 };
                Ok(Uploaded {
                    u: self.u,
                    slots: upload(self.slots.iter().copied(), to)?,
                    $($row: upload(self.$row.iter().copied().take(most(stringify!($row))), to)?,)*
                    $($list: {
                        let mut lists = Lists::with_layout(to.1.clone());
                        lists.extend(self.$list.iter().take(most(stringify!($list))).cloned());
                        to.0.upload_lists(&lists)?
                    },)*
                    $($lookup: upload(self.$lookup.iter().copied(), to)?,)*
                    $($total: to.0.upload_total(&self.$total)?,)*
                    $($append: DeviceList::with_capacity(to.0, most(stringify!($append)))?,)*
                })
            }

            pub fn download(&mut self, from: &Uploaded, used: &[&str]) -> Result<(), Error> {
                macro_rules! fetch {
                    ($name:ident, $whole:ident => $value:expr) => {
                        if used.contains(&stringify!($name)) {
                            let $whole = from.$name.download()?;
                            self.$name = $value;
                        }
                    };
                }
                fetch!(slots, table => table.to_vec());
                $(fetch!($row, table => table.to_vec());)*
                $(fetch!($list, lists => lists.iter().map(|list| list.to_vec()).collect());)*
                $(fetch!($total, total => total);)*
                $(fetch!($append, table => table.to_vec());)*
                Ok(())
            }

            /// What a kernel can write. Printing tells the zeros apart, and takes all NaNs as one.
            pub fn lines(&self, used: &[&str]) -> Vec<String> {
                let totals = (self.sum.value(), self.least.get(), self.bins.counts());
                let mut lines = vec![format!("totals {totals:?}, slots {:?}", self.slots)];
                macro_rules! add {
                    ($name:ident) => {
                        if let (name, rows) = (stringify!($name), &self.$name) && used.contains(&name) {
                            lines.push(format!("{name} has {} rows", rows.len()));
                            lines.extend((0..).zip(rows).map(|(at, row)| format!("{name} {at}: {row:?}")));
                        }
                    };
                }
                $(add!($row);)*
                $(add!($list);)*
                $(add!($append);)*
                lines
            }
        }
    };
}

arguments! {
    rows {
        r: Row, tagged: Tagged, own: Own, wide: Wide, fit: Fit, alien: Alien,
        label: u32, coords: [f32; 2], link: (u8, bool), chosen: Stock
    }
    lists { cells: Hit, counts: i32 }
    lookups { hits: Hit, masses: f32, stock: Stock }
    totals { sum: Sum<i64> = Sum::default(), least: Min<f32> = Min::default(), bins: Histogram = Histogram::new(BINS) }
    appends { list: Hit, found: (u32, f32) }
}

impl Host {
    pub fn rows(&self) -> usize {
        self.r.len()
    }
}
