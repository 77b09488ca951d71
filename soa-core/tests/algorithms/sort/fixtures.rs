//! Rows to sort, and a way to write one test for the host and for devices.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_core::prelude::*;
use soa_core::{AnyLayout, Backend, Error, Fault};

/// It has padding, and a leaf for which zeros are no value.
#[derive(Clone, Copy, Debug, Record)]
pub struct Hit {
    pub id: u32,
    pub layer: u8,
    pub side: Side,
    pub phi: f32,
    pub module: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Record)]
#[repr(u8)]
pub enum Side {
    Inner = 1,
    Outer = 5,
}

impl PartialEq for Hit {
    fn eq(&self, other: &Self) -> bool {
        let bits = |hit: &Self| (hit.id, hit.layer, hit.side, hit.phi.to_bits(), hit.module);
        bits(self) == bits(other)
    }
}

pub type Rng = Xoshiro256PlusPlus;

pub fn rng(seed: usize) -> Rng {
    Rng::seed_from_u64(seed as u64)
}

pub fn pick<T: Copy>(rng: &mut Rng, values: &[T]) -> T {
    values[rng.random_range(0..values.len())]
}

/// Their angles are spread out, crowded together, special, or any bits. Modules are below `modules`.
pub fn hits(len: usize, modules: i64) -> Vec<Hit> {
    let rng = &mut rng(len);
    let hit = |id| Hit {
        id,
        layer: pick(rng, &[0, 2, 3, 255]),
        side: pick(rng, &[Side::Inner, Side::Outer]),
        phi: match rng.random_range(0..5) {
            0 => pick(rng, &[0.0, -0.0, f32::NAN, -f32::NAN, f32::INFINITY, f32::MIN, 1e-42]),
            1 => f32::from_bits(rng.random()),
            2 => rng.random_range(1.0..1.0001),
            _ => rng.random_range(-3.0..3.0),
        },
        module: rng.random_range(0..modules),
    };
    (0..len as u32).map(hit).collect()
}

pub const BY: &[&str] = &["layer", "phi"];

/// In the order of [`BY`].
pub fn sorted(hits: &[Hit]) -> Vec<Hit> {
    let mut hits = hits.to_vec();
    hits.sort_by(|a, b| a.layer.cmp(&b.layer).then(a.phi.total_cmp(&b.phi)));
    hits
}

pub fn binned(hits: &[Hit], bins: usize) -> Vec<Vec<Hit>> {
    let mut lists = vec![Vec::new(); bins];
    hits.iter().for_each(|&hit| lists[hit.module as usize].push(hit));
    lists
}

pub fn lists_of(lists: &[Vec<Hit>], layout: &AnyLayout) -> Lists<Hit, AnyLayout> {
    let mut all = Lists::with_layout(layout.clone());
    all.extend(lists.iter().map(|list| list.iter().copied()));
    all
}

pub fn vectors<T: Record, L: Layout>(lists: &Lists<T, L>) -> Vec<Vec<T>> {
    lists.iter().map(|list| list.to_vec()).collect()
}

pub fn fault_of<T>(result: Result<T, Error>) -> (&'static str, usize, Fault) {
    match result.map(drop) {
        Err(Error::Fault { kernel, row, fault, .. }) => (kernel, row, fault),
        other => panic!("expected a fault, and got {other:?}"),
    }
}

/// The CPU only once, since these algorithms have one code for all instruction sets.
pub fn devices() -> Vec<Device> {
    let mut all = crate::support::devices();
    all.dedup_by(|a, b| [a, b].iter().all(|device| device.info().backend == Backend::Cpu));
    all
}

/// Runs `$body` for the host, and then for each device.
macro_rules! everywhere {
    (|$place:ident| $body:block) => {{
        #[allow(unused_imports)]
        use super::fixtures::Download as _;
        let $place = super::fixtures::Host;
        $body
        for $place in super::fixtures::devices() $body
    }};
}

/// Stands in for a device.
#[derive(Debug)]
pub struct Host;

impl Host {
    pub fn upload<T: Record, L: Layout>(&self, table: &Table<T, L>) -> Result<Table<T, L>, Error> {
        Ok(table.clone())
    }

    pub fn upload_lists<T: Record, L: Layout>(
        &self,
        lists: &Lists<T, L>,
    ) -> Result<Lists<T, L>, Error> {
        Ok(lists.clone())
    }
}

pub trait Download: Clone {
    fn download(&self) -> Result<Self, Error> {
        Ok(self.clone())
    }
}

impl<T: Record, L: Layout> Download for Table<T, L> {}
impl<T: Record, L: Layout> Download for Lists<T, L> {}
