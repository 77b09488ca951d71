//! Finds the clusters again by flooding from pixel to pixel.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use soa_core::workload::Mismatch;

use crate::check::{close, each_row, epsilons, equal};
use crate::pixels::{Cell, Module, SpacePoint};

type Id = (u8, u8, u16);

#[derive(Default)]
struct Flooded {
    id: Id,
    size: u32,
    charge: f64,
    /// The lowest pixel, and the weighted sums of the channels.
    first: [f64; 2],
    sums: [f64; 2],
}

pub(in crate::pixels) fn clusters(
    cells: &[Cell],
    modules: &[Module],
    points: &[SpacePoint],
) -> Result<(), Mismatch> {
    let mut by_module = BTreeMap::<Id, Vec<&Cell>>::new();
    for cell in cells {
        by_module.entry((cell.volume_id, cell.layer_id, cell.module_id)).or_default().push(cell);
    }
    let expected: Vec<_> =
        by_module.par_iter().flat_map_iter(|(&id, own)| flood(id, own)).collect();
    let modules: HashMap<Id, _> =
        modules.iter().map(|m| ((m.volume_id, m.layer_id, m.module_id), m)).collect();
    let rows = points.len().min(expected.len());
    each_row(rows, |row| compare(row, &points[row], &expected[row], modules[&expected[row].id]))?;
    equal(rows, "the number of points", points.len(), expected.len())
}

/// The clusters of one module, in the order of their lowest pixels.
fn flood(id: Id, cells: &[&Cell]) -> Vec<Flooded> {
    let mut unvisited = BTreeMap::<[i32; 2], (u32, f64)>::new();
    for cell in cells {
        let (count, charge) = unvisited.entry([cell.ch0.into(), cell.ch1.into()]).or_default();
        (*count, *charge) = (*count + 1, *charge + f64::from(cell.value));
    }
    let mut all = Vec::new();
    while let Some(start) = unvisited.pop_first() {
        let mut cluster = Flooded { id, first: start.0.map(f64::from), ..Flooded::default() };
        let mut front = vec![start];
        while let Some(([ch0, ch1], (count, charge))) = front.pop() {
            cluster.size += count;
            cluster.charge += charge;
            cluster.sums[0] += charge * f64::from(ch0);
            cluster.sums[1] += charge * f64::from(ch1);
            let around = (0..9).map(|nth| [ch0 + nth / 3 - 1, ch1 + nth % 3 - 1]);
            front.extend(around.filter_map(|pixel| unvisited.remove_entry(&pixel)));
        }
        all.push(cluster);
    }
    all
}

fn compare(row: usize, found: &SpacePoint, cluster: &Flooded, m: &Module) -> Result<(), Mismatch> {
    equal(row, "points.volume_id", found.volume_id, cluster.id.0)?;
    equal(row, "points.layer_id", found.layer_id, cluster.id.1)?;
    equal(row, "points.module_id", found.module_id, cluster.id.2)?;
    equal(row, "points.size", found.size, cluster.size)?;
    let roundings = 8.0 + f64::from(cluster.size.min(1024));
    let allowed = epsilons::<f32>(roundings, cluster.charge);
    close(row, "points.charge", found.charge, cluster.charge, allowed)?;

    // The charge is right, and decides whether there is a mean.
    let means = cluster.sums.map(|sum| sum / cluster.charge);
    let [ch0, ch1] = if found.charge >= 1e-20 { means } else { cluster.first };
    let (u, v) = ((ch0 + 0.5) * f64::from(m.pitch_u), (ch1 + 0.5) * f64::from(m.pitch_v));
    let (half_u, half_v) = (f64::from(m.module_maxhu), f64::from(m.module_hv));
    let axes = [
        ("points.x", found.x, [m.cx, m.rot_xu, m.rot_xv]),
        ("points.y", found.y, [m.cy, m.rot_yu, m.rot_yv]),
        ("points.z", found.z, [m.cz, m.rot_zu, m.rot_zv]),
    ];
    axes.into_iter().try_for_each(|(field, found, frame)| {
        let [centre, of_u, of_v] = frame.map(f64::from);
        let allowed = epsilons::<f32>(roundings, of_u.abs() * u + of_v.abs() * v)
            + epsilons::<f32>(4.0, centre.abs() + half_u.abs() + half_v.abs());
        close(row, field, found, centre + of_u * (u - half_u) + of_v * (v - half_v), allowed)
    })
}
