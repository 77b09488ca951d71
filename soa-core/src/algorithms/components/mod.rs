//! Connected components, by union-find. `docs/algorithms.md` describes the method.

mod cpu;
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
mod gpu;

use super::fields::leaves_of;
use crate::backend::step;
use crate::backend::{Algorithm, HostTable, Report};
use crate::device::Usage;
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
use crate::plan::{Given, Plan};
use crate::scalar::isa::Isa;
use crate::table::Span;
use crate::{
    DeviceTable, Error, Fault, HostRows, Layout, Length, Record, ScalarType, Schema, Soa, Table,
    View, ViewMut,
};

const NAME: &str = "connected_components";

/// It takes the pairs and then the labels, which are a column.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Components {
    pairs: &'static Schema,
    /// The two leaves of a pair that name rows.
    ends: [usize; 2],
}

impl Components {
    fn new(pairs: &'static Schema, fields: &[&str]) -> Result<Self, Error> {
        let named = fields.iter().map(|field| leaves_of(pairs, field));
        let mut leaves = named.collect::<Result<Vec<_>, _>>()?.concat();
        leaves.sort_unstable();
        leaves.dedup();
        let is_index = |&leaf: &usize| {
            pairs.leaves()[leaf].ty() == ScalarType::U32 && pairs.conditions(leaf).next().is_none()
        };
        match leaves[..] {
            [first, second] if leaves.iter().all(is_index) => {
                Ok(Self { pairs, ends: [first, second] })
            }
            _ => {
                let found = leaves.iter().map(|&leaf| &pairs.leaves()[leaf]);
                let found = Vec::from_iter(found.map(|l| format!("`{}: {}`", l.path(), l.ty())));
                let reason = format!(
                    "`{NAME}` needs the two `u32`s of `{}` that name rows, neither in an `Option` \
                     or an enum, and was given {}",
                    pairs.name(),
                    if found.is_empty() { "none".into() } else { found.join(", ") }
                );
                Err(Error::Usage { reason })
            }
        }
    }
}

impl Algorithm for Components {
    fn name(&self) -> &'static str {
        NAME
    }

    unsafe fn run(&self, _: Isa, tables: &[HostTable<'_>]) -> Result<Option<Report>, Error> {
        // SAFETY: the caller's promise.
        let stray = unsafe { cpu::label(tables[0].rows(), self.ends, tables[1].rows()) };
        Ok(stray.err().map(|row| Report::Fault { row, fault: Fault::IndexOutOfRange }))
    }

    #[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
    fn plan(&self, plan: &mut Plan, tables: &[Given]) {
        gpu::plan(plan, (self.pairs, self.ends), tables[0], tables[1]);
    }
}

fn on_host(rows: usize, pairs: Span<'_>, fields: &[&str]) -> Result<Table<u32>, Error> {
    let Components { ends, .. } = Components::new(pairs.mapping.schema(), fields)?;
    if u32::try_from(rows).is_err() {
        let reason = format!("`{NAME}` takes at most {} rows, not {rows}", u32::MAX);
        return Err(Error::Usage { reason });
    }
    let (mut labels, mut stray) = (Table::<u32>::try_with_layout(Soa)?, Ok(()));
    // SAFETY: the pairs are borrowed, the labels are a new column, and any bits are a label.
    unsafe { labels.raw_unchecked().grow(rows, |new| stray = cpu::label(pairs, ends, new)) }?;
    stray.map(|()| labels).map_err(|row| Error::Fault {
        step: step::current(),
        kernel: NAME,
        row,
        fault: Fault::IndexOutOfRange,
        overflows: Vec::new(),
    })
}

macro_rules! on_host {
    ($($owner:ty),*) => {$(
        impl<T: Record, L: Layout> $owner {
            /// For each row, the lowest row that it is joined to, through any number of `pairs`.
            ///
            /// `fields` name the two `u32`s of a pair, which are indices of these rows.
            ///
            /// # Errors
            ///
            /// [`Error::Fault`] names the lowest pair that has an index out of range.
            /// [`Error::Usage`] unless `fields` are two `u32`s.
            pub fn connected_components(
                &self,
                pairs: &impl HostRows,
                fields: &[&str],
            ) -> Result<Table<u32>, Error> {
                on_host(self.len(), pairs.span(), fields)
            }
        }
    )*};
}
on_host!(Table<T, L>, View<'_, T, L>, ViewMut<'_, T, L>);

impl<T: Record, L: Layout, N: Length> DeviceTable<T, L, N> {
    /// As [`Table::connected_components`]. This does not wait.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] unless `fields` are two `u32`s, or as [`Device::upload`](crate::Device::upload).
    /// An index out of range is a fault of the labels.
    pub fn connected_components<P: Record>(
        &self,
        pairs: &DeviceTable<P, impl Layout, impl Length>,
        fields: &[&str],
    ) -> Result<DeviceTable<u32, Soa, N>, Error> {
        let components = Components::new(Schema::of::<P>(), fields)?;
        let labels = self.allocate_like(Soa)?;
        // The rows are there for their faults, since the labels have their length.
        let tables = [
            (pairs.raw(), Usage::Reads),
            (labels.raw(), Usage::Replaces),
            (self.raw(), Usage::Reads),
        ];
        // SAFETY: these are its tables, and nothing else has the labels.
        unsafe { self.device().run_algorithm(&components, &tables) }.map(|()| labels)
    }
}
