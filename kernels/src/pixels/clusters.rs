//! From cells to space points.
//!
//! Once the cells are sorted, those that follow one another in a column form a strip. Strips that
//! touch form a cluster, and there are far fewer of them to join than there are cells.

use soa_core::prelude::*;
use soa_core::workload::Context;
use soa_core::{Error, Offsets, op};

use super::{Cell, Input, List, Module, room};

/// The most cells of a strip. That bounds a thread's work, and the rounding of its sums.
const LONGEST_STRIP: u32 = 1024;

/// How far back a strip looks for its neighbours before it turns to a binary search.
const NEAR: u32 = 32;

/// The room for layers in the index of modules.
const LAYER_SLOTS: u32 = 1024;

/// A cluster with less charge than this has no mean.
const LEAST_CHARGE: f32 = 1e-20;

/// A cluster of cells that touch by a side or a corner, and where its centre of charge is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct SpacePoint {
    /// That of its cells.
    pub volume_id: u8,
    /// That of its cells.
    pub layer_id: u8,
    /// That of its cells.
    pub module_id: u16,
    /// How many cells it has.
    #[soa(group = "cluster")]
    pub size: u32,
    /// The sum of their values.
    #[soa(group = "cluster")]
    pub charge: f32,
    /// Horizontally across the beam.
    pub x: f32,
    /// Upwards.
    pub y: f32,
    /// Along the beam.
    pub z: f32,
}

#[kernel_fn]
impl SpacePoint {
    /// The distance from the beam.
    #[inline]
    pub fn r(&self) -> f32 {
        (self.x * self.x + self.y * self.y).sqrt()
    }
}

/// The pixels from `first` to `last` in one column.
#[derive(Clone, Copy, Record)]
struct Strip {
    module: u32,
    column: i32,
    first: i32,
    last: i32,
}

/// The rows of two strips.
#[derive(Clone, Copy, Record)]
struct Touch {
    a: u32,
    b: u32,
}

/// Sums over cells. The channels are weighted by the charge.
#[derive(Clone, Copy, Default, Record)]
struct Moments {
    size: u32,
    charge: f32,
    ch0: f32,
    ch1: f32,
}

/// The clusters of the `cells`, in the order of their modules and their lowest channels.
///
/// The `modules` must be [sorted](super::sort_modules). A cell that is in none of them is a fault.
///
/// # Errors
///
/// If the device lacks the memory, or cannot run a kernel.
pub fn pixel_clusters(
    cx: &Context,
    cells: &Input<Cell>,
    modules: &Input<Module>,
) -> Result<List<SpacePoint>, Error> {
    let (device, room) = (cx.device(), room(cells));
    let sorted = device.step("sort", || {
        let key = ["volume_id", "layer_id", "module_id", "ch0", "ch1"];
        cx.named("sorted", cells.sorted_by_fields(&key)?)
    })?;
    let (strips, sums) = device.step("strips", || {
        let mut starts = cx.list("starts", room / 2)?;
        start_strips::launch(device, &sorted, &sorted, &mut starts)?;
        let (mut strips, mut sums) =
            (cx.table_like("strips", &starts)?, cx.table_like("sums", &starts)?);
        sum_strips::launch(device, &starts, &starts, &sorted, &mut strips, &mut sums)?;
        Ok::<_, Error>((strips, sums))
    })?;
    let labels = device.step("join", || {
        let mut touches = cx.list("touches", room / 3)?;
        find_touches::launch(device, &strips, &strips, &mut touches)?;
        strips.connected_components(&touches, &["a", "b"])
    })?;
    let (leaders, moments) = device.step("moments", || {
        let mut leaders = cx.lists("leaders", room / 3)?;
        find_leaders::launch(device, &strips, &labels, &mut leaders)?;
        let mut moments = cx.table_like("moments", leaders.items())?;
        add_strips::launch(device, &sums, &labels, leaders.offsets(), &mut moments)?;
        Ok::<_, Error>((leaders, moments))
    })?;
    device.step("points", || {
        let mut shifts = cx.table("shifts", LAYER_SLOTS as usize)?;
        index_modules::launch(device, modules, &mut shifts)?;
        let mut points = cx.table_like("points", &moments)?;
        place_clusters::launch(device, leaders.items(), &moments, modules, &shifts, &mut points)?;
        Ok(points)
    })
}

/// Lists each cell that does not continue the strip of the one before.
#[kernel]
fn start_strips(cell: &Cell, row: RowIndex, cells: Rows<Cell>, starts: &mut Append<u32>) {
    let before = cells[row.get().saturating_sub(1)];
    let is_in_column = (before.module(), before.ch0) == (cell.module(), cell.ch0);
    let is_next = cell.ch1.wrapping_sub(before.ch1) <= 1;
    let continues = is_in_column & is_next & (row.get() % LONGEST_STRIP != 0);
    if !continues {
        starts.push(row.get());
    }
}

#[kernel]
fn sum_strips(
    start: &u32,
    row: RowIndex,
    starts: Rows<u32>,
    cells: Rows<Cell>,
    strip: &mut Strip,
    sums: &mut Moments,
) {
    let end = if row.get() + 1 < starts.len() { starts[row.get() + 1] } else { cells.len() };
    // The last start of a list that was full is not the last strip's.
    let (end, cell) = (*start + (end - *start).min(LONGEST_STRIP), cells[*start]);
    let (mut charge, mut ch1, mut last) = (cell.value, cell.value * cell.ch1 as f32, cell.ch1);
    for next in cells.range(*start + 1..end) {
        charge += next.value;
        ch1 += next.value * next.ch1 as f32;
        last = next.ch1;
    }
    let (column, first) = (cell.ch0 as i32, cell.ch1 as i32);
    *strip = Strip { module: cell.module(), column, first, last: last as i32 };
    *sums = Moments { size: end - *start, charge, ch0: charge * column as f32, ch1 };
}

/// Pairs a strip with each earlier one that it touches.
#[kernel]
fn find_touches(strip: &Strip, row: RowIndex, strips: Rows<Strip>, touches: &mut Append<Touch>) {
    let (row, Strip { module, column, first, last }) = (row.get(), *strip);
    let is_too_early =
        |other: Strip| (other.module, other.column, other.last) < (module, column - 1, first - 1);
    // All strips that are between them are in these two columns, so only a noisy module has many.
    let mut end = row;
    if row > NEAR && !is_too_early(strips[row - NEAR]) {
        let before = strips[row - 1];
        if before.column == column && before.last >= first - 1 {
            touches.push(Touch { a: row - 1, b: row });
        }
        end = strips.partition_point(|other| {
            (other.module, other.column, other.first) <= (module, column - 1, last + 1)
        });
    }
    for earlier in (0..end).rev() {
        let other = strips[earlier];
        if is_too_early(other) {
            break;
        }
        if other.first <= last + 1 && other.last >= first - 1 {
            touches.push(Touch { a: earlier, b: row });
        }
    }
}

/// Lists the first strip of each cluster. Its place in that list is the cluster's number.
#[kernel]
fn find_leaders(strip: &Strip, label: &u32, row: RowIndex, leaders: &mut Append<Strip>) {
    if *label == row.get() {
        leaders.push(*strip);
    }
}

#[kernel]
fn add_strips(
    sums: &Moments,
    label: &u32,
    places: Rows<Offsets>,
    clusters: &mut Scatter<Moments, op::Add>,
) {
    clusters.add(places[*label].start, *sums);
}

/// A layer's modules are usually numbered without gaps, so that one shift leads from each number to its row.
#[kernel]
fn index_modules(module: &Module, row: RowIndex, shifts: &mut Scatter<u32>) {
    shifts.set(layer_slot(module.key()), row.get().wrapping_sub(module.module_id as u32));
}

#[kernel_fn]
#[inline]
fn layer_slot(key: u32) -> u32 {
    ((key >> 24) * 32 + (key >> 16 & 0xff)) % LAYER_SLOTS
}

#[kernel_fn]
#[inline]
fn find_module(key: u32, modules: &Rows<Module>, shifts: &Rows<u32>) -> Option<u32> {
    let is_at = |row: u32| row < modules.len() && modules[row].key() == key;
    let guess = shifts[layer_slot(key)].wrapping_add(key & 0xffff);
    if is_at(guess) {
        return Some(guess);
    }
    let row = modules.partition_point(|module| module.key() < key);
    is_at(row).then_some(row)
}

#[kernel]
fn place_clusters(
    leader: &Strip,
    sums: &Moments,
    modules: Rows<Module>,
    shifts: Rows<u32>,
    point: &mut SpacePoint,
) {
    let m = modules[find_module(leader.module, &modules, &shifts).expect("each cell has a module")];
    let (ch0, ch1) = if sums.charge >= LEAST_CHARGE {
        (sums.ch0 / sums.charge, sums.ch1 / sums.charge)
    } else {
        (leader.column as f32, leader.first as f32)
    };
    let u = (ch0 + 0.5) * m.pitch_u - m.module_maxhu;
    let v = (ch1 + 0.5) * m.pitch_v - m.module_hv;
    *point = SpacePoint {
        volume_id: (leader.module >> 24) as u8,
        layer_id: (leader.module >> 16) as u8,
        module_id: leader.module as u16,
        size: sums.size,
        charge: sums.charge,
        x: m.cx + (m.rot_xu * u + m.rot_xv * v),
        y: m.cy + (m.rot_yu * u + m.rot_yv * v),
        z: m.cz + (m.rot_zu * u + m.rot_zv * v),
    };
}
