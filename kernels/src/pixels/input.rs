//! What the detector gives, and what the chain needs to hold of it.

use rayon::prelude::*;
use soa_core::prelude::*;

/// The most that a length, in mm, or a cell's value may be. Sums of squares then stay finite.
const LARGEST: f32 = 1e9;

/// A pixel that has fired. Cells may come in any order, and one that comes twice counts twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Cell {
    /// The part of the detector.
    pub volume_id: u8,
    /// The layer within that.
    pub layer_id: u8,
    /// The module within that.
    pub module_id: u16,
    /// The pixel's column, along the module's u.
    pub ch0: u16,
    /// Its place in that column, along v.
    pub ch1: u16,
    /// Its charge, in any unit.
    pub value: f32,
}

/// A flat sensor, with the local coordinates u and v from its centre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
#[expect(missing_docs, reason = "the first of each three says it")]
pub struct Module {
    /// With the next two, as in a [`Cell`].
    #[soa(group = "id")]
    pub volume_id: u8,
    #[soa(group = "id")]
    pub layer_id: u8,
    #[soa(group = "id")]
    pub module_id: u16,
    /// With the next two, the centre.
    pub cx: f32,
    pub cy: f32,
    pub cz: f32,
    /// With the next two, the direction of u.
    pub rot_xu: f32,
    pub rot_yu: f32,
    pub rot_zu: f32,
    /// With the next two, the direction of v.
    pub rot_xv: f32,
    pub rot_yv: f32,
    pub rot_zv: f32,
    /// Half the width along u.
    pub module_maxhu: f32,
    /// Half the length along v.
    pub module_hv: f32,
    /// The size of a pixel along u.
    pub pitch_u: f32,
    /// The size of a pixel along v.
    pub pitch_v: f32,
}

/// The three numbers of a module as one, which has their order.
#[kernel_fn]
#[inline]
fn module_key(volume: u8, layer: u8, module: u16) -> u32 {
    (volume as u32) << 24 | (layer as u32) << 16 | module as u32
}

#[kernel_fn]
impl Cell {
    #[inline]
    pub(super) fn module(&self) -> u32 {
        module_key(self.volume_id, self.layer_id, self.module_id)
    }
}

#[kernel_fn]
impl Module {
    #[inline]
    pub(super) fn key(&self) -> u32 {
        module_key(self.volume_id, self.layer_id, self.module_id)
    }
}

fn name(key: u32) -> String {
    format!("volume {}, layer {}, module {}", key >> 24, key >> 16 & 0xff, key & 0xffff)
}

/// Puts the modules in the order of their three numbers, which the chain needs.
///
/// # Errors
///
/// The reason, if a module comes twice, has a value that is not finite, or has no pitch.
pub fn sort_modules(modules: &mut [Module]) -> Result<(), String> {
    modules.sort_by_key(Module::key);
    if let Some([twice, _]) = modules.array_windows().find(|[a, b]| a.key() == b.key()) {
        return Err(format!("`modules` has {} twice", name(twice.key())));
    }
    for m in modules {
        let (centre, sizes) = ([m.cx, m.cy, m.cz], [m.module_maxhu, m.module_hv]);
        let axes = [m.rot_xu, m.rot_yu, m.rot_zu, m.rot_xv, m.rot_yv, m.rot_zv];
        let flaw = if !centre.iter().chain(&sizes).all(|length| length.abs() <= LARGEST) {
            format!("a centre or a size that is not within {LARGEST:e} mm")
        } else if !axes.iter().all(|cosine| cosine.abs() <= 1.01) {
            "a `rot_` value that is not from -1 to 1".into()
        } else if ![m.pitch_u, m.pitch_v].iter().all(|pitch| (1e-9..=1e3).contains(pitch)) {
            "a pitch that is not from 1e-9 to 1e3 mm".into()
        } else {
            continue;
        };
        return Err(format!("in `modules`, {} has {flaw}", name(m.key())));
    }
    Ok(())
}

/// Refuses the first cell that is in none of the sorted `modules`, or whose value is no charge.
pub(super) fn validate_cells(cells: &[Cell], modules: &[Module]) -> Result<(), String> {
    let flaw = |(row, cell): (usize, &Cell)| {
        if modules.binary_search_by_key(&cell.module(), Module::key).is_err() {
            Some(format!("cell {row} is in {}, which `modules` lacks", name(cell.module())))
        } else if !(0.0..=LARGEST).contains(&cell.value) {
            let value = cell.value;
            Some(format!("cell {row} has the `value` {value}, which must be from 0 to {LARGEST:e}"))
        } else {
            None
        }
    };
    cells.par_iter().enumerate().find_map_first(flaw).map_or(Ok(()), Err)
}
