//! `sort_hits` and `bin_hits`: the library's sort and binning, which move whole rows.

use rayon::prelude::*;
use soa_core::prelude::*;
use soa_core::workload::{Context, Mismatch, Rng, Workload};
use soa_core::{AnyLayout, Error};

use crate::check::{each_row, equal};

/// A reconstructed hit in a tracker, of 32 bytes. Lengths are in mm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct RecHit {
    /// The layer of the detector.
    #[soa(group = "keys")]
    pub layer: u32,
    /// The azimuth, in radians.
    #[soa(group = "keys")]
    pub phi: f32,
    /// The module, counted over all layers.
    #[soa(group = "keys")]
    pub module: u32,
    /// Any number that tells the hit from the others.
    #[soa(default = 0)]
    pub id: u32,
    /// Horizontally across the beam.
    #[soa(default = 0.0)]
    pub x: f32,
    /// Upwards.
    #[soa(default = 0.0)]
    pub y: f32,
    /// Along the beam.
    #[soa(default = 0.0)]
    pub z: f32,
    /// In thousands of electrons.
    #[soa(default = 0.0)]
    pub charge: f32,
}

/// The setting of [`bin_hits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Record)]
pub struct Detector {
    /// How many modules it has. A hit in another is a fault.
    #[soa(default = Detector::DEFAULT.modules)]
    pub modules: u32,
}

impl Detector {
    /// 2,048 modules, about as many as a pixel detector at the LHC has.
    pub const DEFAULT: Self = Self { modules: 2048 };
}

/// Sorts the hits by layer, and then by azimuth. Equal ones keep their order.
///
/// # Errors
///
/// As [`DeviceTable::sort_by_fields`].
pub fn sort_hits(cx: &Context, hits: &mut DeviceTable<RecHit, AnyLayout>) -> Result<(), Error> {
    cx.device().step("sort", || hits.sort_by_fields(&["layer", "phi"]))
}

/// The hits of each module, in the order that they had.
///
/// # Errors
///
/// As [`DeviceTable::bin_by_field`].
pub fn bin_hits(
    cx: &Context,
    hits: &DeviceTable<RecHit, AnyLayout>,
    detector: Detector,
) -> Result<DeviceJagged<RecHit, AnyLayout>, Error> {
    let bins =
        cx.device().step("bin", || hits.bin_by_field(detector.modules as usize, "module"))?;
    cx.named_lists("bins", bins)
}

type Sorted = (Vec<RecHit>,);
type Binned = (Vec<RecHit>, Detector, Vec<Vec<RecHit>>);

pub(crate) fn workloads() -> Vec<Workload> {
    let unsorted = |rows, rng: &mut _| (generate(rows, rng),);
    let unbinned = |rows, rng: &mut _| (generate(rows, rng), Detector::DEFAULT, Vec::new());
    vec![
        Workload::pipeline("sort_hits", sort_hits, &["hits"], unsorted, check_sorted)
            .about("a stable sort of 32-byte hits by layer and azimuth, in place"),
        Workload::pipeline(
            "bin_hits",
            bin_hits,
            &["hits", "detector", "bins"],
            unbinned,
            check_binned,
        )
        .about("copies 32-byte hits into a list for each module"),
    ]
}

/// Four barrel layers, in no order. The azimuth is that of a column of pixels, so many are equal.
fn generate(rows: usize, rng: &mut Rng) -> Vec<RecHit> {
    const RADII: [f32; 4] = [32.0, 72.0, 116.0, 172.0];
    const LADDERS: u32 = 32;
    const COLUMNS: u32 = 128;
    const RINGS: u32 = Detector::DEFAULT.modules / LADDERS / RADII.len() as u32;
    let hit = |id| {
        // The inner layers have more.
        let layer = rng.below(4).min(rng.below(4));
        let (column, ring) = (rng.below(LADDERS * COLUMNS), rng.below(RINGS));
        let phi = (column as f32 / (LADDERS * COLUMNS) as f32 - 0.5) * std::f32::consts::TAU;
        let radius = RADII[layer as usize];
        RecHit {
            layer,
            phi,
            module: (layer * LADDERS + column / COLUMNS) * RINGS + ring,
            id,
            x: radius * phi.cos(),
            y: radius * phi.sin(),
            z: (60.0 * (f64::from(ring) - f64::from(RINGS / 2) + rng.uniform(0.0, 1.0))) as f32,
            charge: rng.normal(22.0, 4.0) as f32,
        }
    };
    (0..rows as u32).map(hit).collect()
}

/// A row must be moved bit for bit.
fn same_hit(row: usize, found: &RecHit, expected: &RecHit) -> Result<(), Mismatch> {
    let integers = |hit: &RecHit| [("layer", hit.layer), ("module", hit.module), ("id", hit.id)];
    let floats = |hit: &RecHit| {
        [("phi", hit.phi), ("x", hit.x), ("y", hit.y), ("z", hit.z), ("charge", hit.charge)]
    };
    for ((field, found), (_, expected)) in integers(found).into_iter().zip(integers(expected)) {
        equal(row, field, found, expected)?;
    }
    let mut pairs = floats(found).into_iter().zip(floats(expected));
    match pairs.find(|((_, found), (_, expected))| found.to_bits() != expected.to_bits()) {
        Some(((field, found), (_, expected))) => Err(Mismatch::new(row, field, found, expected)),
        None => Ok(()),
    }
}

fn check_sorted((before,): &Sorted, (after,): &Sorted) -> Result<(), Mismatch> {
    equal(after.len().min(before.len()), "the number of hits", after.len(), before.len())?;
    let mut expected = before.clone();
    expected.par_sort_by(|a, b| a.layer.cmp(&b.layer).then(a.phi.total_cmp(&b.phi)));
    each_row(after.len(), |row| same_hit(row, &after[row], &expected[row]))
}

/// Deals the hits out one by one. A row is counted in the items of all lists.
fn check_binned((hits, detector, _): &Binned, (.., bins): &Binned) -> Result<(), Mismatch> {
    let mut expected = vec![Vec::new(); detector.modules as usize];
    for (row, hit) in hits.iter().enumerate() {
        let stray = || Mismatch::new(row, "module", hit.module, "a fault");
        expected.get_mut(hit.module as usize).ok_or_else(stray)?.push(hit);
    }
    equal(0, "the number of lists", bins.len(), expected.len())?;
    let mut row = 0;
    for (module, (found, expected)) in bins.iter().zip(expected).enumerate() {
        equal(row, format_args!("the length of list {module}"), found.len(), expected.len())?;
        for (found, expected) in found.iter().zip(expected) {
            same_hit(row, found, expected)?;
            row += 1;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{Detector, RecHit, check_binned, check_sorted};
    use crate::check::assert_rejects;

    fn hits() -> Vec<RecHit> {
        let keys = [(1, 0.5, 2), (0, f32::NAN, 0), (1, 0.0, 2), (1, 0.5, 0), (1, -0.0, 2)];
        let hit =
            |((layer, phi, module), id)| RecHit { layer, phi, module, id, ..RecHit::default() };
        keys.into_iter().zip(0..).map(hit).collect()
    }

    fn rows<const N: usize>(ids: [usize; N]) -> Vec<RecHit> {
        ids.map(|id| hits()[id]).to_vec()
    }

    #[test]
    fn the_check_of_the_sort_rejects_a_swapped_tie_and_a_field_that_stayed_behind() {
        assert_rejects(
            (hits(),),
            |(hits,)| *hits = rows([1, 4, 2, 0, 3]),
            check_sorted,
            &[
                |(hits,)| hits.swap(3, 4),
                |(hits,)| hits.swap(1, 2),
                |(hits,)| hits[0].charge = -0.0,
                |(hits,)| hits.truncate(4),
            ],
        );
    }

    #[test]
    fn the_check_of_the_bins_rejects_another_order_and_a_misplaced_boundary() {
        assert_rejects(
            (hits(), Detector { modules: 4 }, Vec::new()),
            |(.., bins)| *bins = vec![rows([1, 3]), vec![], rows([0, 2, 4]), vec![]],
            check_binned,
            &[
                |(.., bins)| bins[2].swap(0, 1),
                |(.., bins)| bins.swap(1, 2),
                |(.., bins)| bins[0][1].z = 1.0,
                |(.., bins)| bins.truncate(3),
            ],
        );
    }
}
