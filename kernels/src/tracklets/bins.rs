//! Sorts the outer layer's hits into bins of φ and z, on the device.

use std::f32::consts::TAU;

use soa_core::prelude::*;
use soa_core::workload::Context;
use soa_core::{AnyLayout, Counted, Error, Fixed, Offsets, op};

use super::{Hit, Pairing};
use crate::sectors::{MOST_BINS, sector_of};
use crate::settings::validate_settings;

/// Lengths, in mm, between which no product or quotient of two leaves `f32`.
const SHORTEST: f32 = 1e-6;
const LONGEST: f32 = 1e9;

/// The bins of the outer layer, and its extent, for [`find_tracklets()`](crate::find_tracklets()).
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Binning {
    pub(super) sectors: i32,
    pub(super) z_bins: u32,
    pub(super) min_z: f32,
    pub(super) bins_per_mm: f32,
    pub(super) min_r: f32,
    pub(super) max_r: f32,
}

/// Where a bin's hits are. [`Binning::of`] makes it.
pub type BinStart = Offsets;

/// A hit of the outer layer, in cylindrical coordinates. [`Binning::of`] makes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct BinnedHit {
    pub(super) r: f32,
    pub(super) phi: f32,
    pub(super) along: f32,
    pub(super) row: u32,
    bin: u32,
}

/// The greatest of each among the outer layer's hits.
#[derive(Clone, Copy, Record)]
struct Extent {
    r: f32,
    #[soa(default = -2.0 * LONGEST)]
    minus_r: f32,
    #[soa(default = -LONGEST)]
    z: f32,
    #[soa(default = -LONGEST)]
    minus_z: f32,
}

/// One row of [`Binning`], and the outer layer's hits by bin.
type Binned = (DeviceTable<Binning, AnyLayout>, DeviceJagged<BinnedHit, AnyLayout, Fixed, Counted>);

pub(super) fn bin_outer_layer(
    cx: &Context,
    hits: &DeviceTable<Hit, AnyLayout>,
    pairing: Pairing,
) -> Result<Binned, Error> {
    let (device, most_bins) = (cx.device(), hits.len() / 3 + 1);
    let (mut outer, mut extent) = (cx.list("outer", hits.len())?, cx.table("extent", 1)?);
    select_outer::launch(device, hits, pairing, &mut outer, &mut extent)?;
    let mut binning = cx.table("binning", 1)?;
    choose_bins::launch(device, &extent, &outer, pairing, most_bins as u32, &mut binning)?;
    number_bins::launch(device, &mut outer, &binning)?;
    Ok((binning, cx.named_lists("binned", outer.bin_by_field(most_bins, "bin")?)?))
}

#[kernel]
fn select_outer(
    hit: &Hit,
    row: RowIndex,
    pairing: Pairing,
    outer: &mut Append<BinnedHit>,
    extent: &mut Scatter<Extent, op::Max>,
) {
    let Hit { x, y, z, volume_id, layer_id } = *hit;
    if volume_id == pairing.volume && layer_id == pairing.outer_layer {
        let r = (x * x + y * y).sqrt();
        outer.push(BinnedHit { r, phi: y.atan2(x), along: z, row: row.get(), bin: 0 });
        extent.offer(0, Extent { r, minus_r: -r, z, minus_z: -z });
    }
}

/// Sectors as wide as the cut, and about a bin for each hit.
#[kernel]
fn choose_bins(
    extent: &Extent,
    outer: Rows<BinnedHit>,
    pairing: Pairing,
    most_bins: u32,
    binning: &mut Binning,
) {
    let count = outer.len().clamp(1, most_bins);
    let sectors = ((TAU / pairing.max_dphi.max(1e-6)) as u32).clamp(1, count.min(MOST_BINS));
    let z_bins = (count / sectors).min(MOST_BINS);
    *binning = Binning {
        sectors: sectors as i32,
        z_bins,
        min_z: -extent.minus_z,
        bins_per_mm: z_bins as f32 / (extent.z + extent.minus_z).max(SHORTEST),
        min_r: -extent.minus_r,
        max_r: extent.r,
    };
}

#[kernel]
fn number_bins(hit: &mut BinnedHit, binning: Rows<Binning>) {
    let binning = binning.get(0);
    hit.bin =
        binning.first_bin(sector_of(hit.phi, 0.0, binning.sectors)) + binning.z_bin(hit.along, 0.0);
}

impl Binning {
    /// For a call of [`find_tracklets()`](crate::find_tracklets()) by itself: the bins for these hits
    /// and cuts, where each is, and the outer layer's hits by bin. They are made on the CPU.
    ///
    /// # Errors
    ///
    /// The reason, if a cut is out of range, the layers are the same, or a hit in one of them is
    /// not finite or is on the beam line.
    pub fn of(
        hits: &[Hit],
        pairing: &Pairing,
    ) -> Result<(Self, Vec<BinStart>, Vec<BinnedHit>), String> {
        validate(hits, pairing)?;
        let on_cpu = || {
            let cx = Context::new(&Device::open("cpu")?, AnyLayout::Soa);
            let mut table = Table::with_layout(AnyLayout::Soa);
            table.extend(hits.iter().copied());
            let hits = cx.device().upload(&table)?;
            let (binning, bins) = bin_outer_layer(&cx, &hits, *pairing)?;
            let (binning, bins) = (binning.download()?.read(0), bins.download()?);
            Ok((binning, bins.offsets().to_vec(), bins.items().to_vec()))
        };
        on_cpu().map_err(|error: Error| error.to_string())
    }
}

pub(super) fn validate(hits: &[Hit], pairing: &Pairing) -> Result<(), String> {
    let Pairing { volume, inner_layer, outer_layer, vertex_z, max_dz, max_dphi } = *pairing;
    validate_settings(&[
        ("vertex_z", vertex_z, [-LONGEST, LONGEST]),
        ("max_dz", max_dz, [0.0, LONGEST]),
        ("max_dphi", max_dphi, [0.0, 3.0]),
    ])?;
    if inner_layer == outer_layer {
        return Err(format!("`inner_layer` and `outer_layer` are both {inner_layer}"));
    }
    for (row, &Hit { x, y, z, volume_id, layer_id }) in hits.iter().enumerate() {
        let is_used = volume_id == volume && [inner_layer, outer_layer].contains(&layer_id);
        let is_near = [x, y, z].iter().all(|length| length.abs() <= LONGEST);
        if is_used && !(is_near && x.abs().max(y.abs()) >= SHORTEST) {
            return Err(format!(
                "row {row} is at ({x}, {y}, {z}), but a hit must be off the beam line and within \
                 {LONGEST:e} mm"
            ));
        }
    }
    Ok(())
}
