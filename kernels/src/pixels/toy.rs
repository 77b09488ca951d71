//! A toy event in a toy barrel, so that the chain needs no file.

use std::f64::consts::{PI, TAU};

use soa_core::workload::Rng;

use super::{Cell, Module, SeedCuts, TrackCuts};

/// The `layer_id`, the radius and the staves of each layer, as in TrackML's barrel.
const LAYERS: [(u8, f64, u16); 4] = [(2, 32.0, 16), (4, 72.0, 32), (6, 116.0, 52), (8, 172.0, 78)];

/// The modules of a stave, and how far apart they are.
const RINGS: u16 = 14;
const RING_PITCH: f64 = 70.0;

/// Half a module's size along u and v, a pixel's size, and the sensor's thickness.
const HALF: [f64; 2] = [8.4, 36.0];
const PITCH: [f64; 2] = [0.05, 0.05625];
const THICKNESS: f64 = 0.3;

/// The angle by which a stave is turned from facing the beam, so that it overlaps its neighbour.
const TILT: f64 = 0.14;

/// The most cells that go with the default cuts: about those of a TrackML event.
const SPARSE: f64 = 300_000.0;

/// Helices from along the beam that scatter a little in four layers of pixels, and some noise.
///
/// With fixed cuts, the triplets would grow as the cube of the cells. So beyond 300,000 cells, the
/// pixels, the luminous region, the curvatures and the cuts all shrink, and the work stays in proportion.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToyEvent {
    /// In no order.
    pub cells: Vec<Cell>,
    /// Sorted.
    pub modules: Vec<Module>,
    /// Those that suit the event.
    pub cuts: SeedCuts,
    /// Likewise.
    pub track_cuts: TrackCuts,
}

impl ToyEvent {
    /// An event of so many cells.
    pub fn new(cells: usize, rng: &mut Rng) -> Self {
        let shrink = (SPARSE / cells as f64).sqrt().min(1.0);
        let (wanted, mut cells) = (cells, Vec::with_capacity(cells + 200));
        let modules =
            Vec::from_iter(LAYERS.into_iter().flat_map(|layer| {
                (0..layer.2 * RINGS).map(move |index| module(layer, index, shrink))
            }));
        while cells.len() < wanted {
            // Even the least event has a particle that is easy to find.
            let (pt, eta) = match cells.is_empty() {
                true => (5.0, 0.3),
                false => (0.15 - 0.45 * rng.uniform(1.0, 0.0).ln(), rng.uniform(-2.6, 2.6)),
            };
            add_particle(&mut cells, pt / shrink, eta, shrink, rng);
            if rng.chance(0.5) {
                add_noise(&mut cells, &modules, rng);
            }
        }
        cells.truncate(wanted);
        for last in (1..cells.len()).rev() {
            cells.swap(last, rng.below(last as u32 + 1) as usize);
        }

        let narrow = |cut: f32| cut * shrink as f32;
        let SeedCuts { max_dphi, max_z0, max_dcot, max_d0 } = SeedCuts::DEFAULT;
        let [max_dphi, max_z0, max_dcot, max_d0] = [max_dphi, max_z0, max_dcot, max_d0].map(narrow);
        let TrackCuts { resolution, beam_width, .. } = TrackCuts::DEFAULT;
        let [resolution, beam_width] = [resolution, beam_width].map(|mm| narrow(mm).max(1e-3));
        let track_cuts = TrackCuts { resolution, beam_width, ..TrackCuts::DEFAULT };
        Self { cells, modules, cuts: SeedCuts { max_dphi, max_z0, max_dcot, max_d0 }, track_cuts }
    }
}

fn module((layer_id, radius, staves): (u8, f64, u16), index: u16, shrink: f64) -> Module {
    let azimuth = TAU * f64::from(index % staves) / f64::from(staves);
    Module {
        volume_id: 8,
        layer_id,
        module_id: index + 1,
        cx: (radius * azimuth.cos()) as f32,
        cy: (radius * azimuth.sin()) as f32,
        cz: (RING_PITCH * (f64::from(index / staves) - f64::from(RINGS - 1) / 2.0)) as f32,
        rot_xu: -(azimuth + TILT).sin() as f32,
        rot_yu: (azimuth + TILT).cos() as f32,
        rot_zv: 1.0,
        module_maxhu: HALF[0] as f32,
        module_hv: HALF[1] as f32,
        pitch_u: (PITCH[0] * shrink) as f32,
        pitch_v: (PITCH[1] * shrink) as f32,
        ..Module::default()
    }
}

/// A particle leaves charge along its path through the nearest module of each layer.
fn add_particle(cells: &mut Vec<Cell>, pt: f64, eta: f64, shrink: f64, rng: &mut Rng) {
    let curvature = if rng.chance(0.5) { 0.0006 / pt } else { -0.0006 / pt };
    let (phi, z0, cot) = (rng.uniform(-PI, PI), rng.normal(0.0, 55.0 * shrink), eta.sinh());
    let scattering = 0.02 / pt * eta.cosh().sqrt();
    for (layer_id, radius, staves) in LAYERS {
        let half_turn = |r: f64| (curvature * r / 2.0).asin();
        let step = TAU / f64::from(staves);
        let stave = ((phi + half_turn(radius)) / step).round();
        let facing = |r: f64| phi + half_turn(r) - stave * step - TILT;
        // Each round comes nearer to where the helix meets the stave's plane.
        let r = (0..6).fold(radius, |r, _| radius * TILT.cos() / facing(r).cos());
        let z = z0 + cot * 2.0 * half_turn(r) / curvature;
        let ring = (z / RING_PITCH + f64::from(RINGS) / 2.0).floor();
        if !(0.0..f64::from(RINGS)).contains(&ring) {
            return;
        }
        let u = rng.normal(r * facing(r).sin() + radius * TILT.sin(), scattering);
        let v = z - RING_PITCH * (ring + 0.5 - f64::from(RINGS) / 2.0);
        let v = rng.normal(v, scattering * eta.cosh());
        let module_id = ring as u16 * staves + stave.rem_euclid(staves.into()) as u16 + 1;

        const STEPS: u32 = 64;
        let (incidence, first) = (facing(r) + half_turn(r), cells.len());
        let slopes = [incidence.tan(), cot / incidence.cos()];
        let value = (THICKNESS * eta.cosh() / f64::from(STEPS)) as f32;
        for nth in 0..STEPS {
            let depth = THICKNESS * shrink * ((f64::from(nth) + 0.5) / f64::from(STEPS) - 0.5);
            let [ch0, ch1] = [(0, u), (1, v)].map(|(axis, at)| {
                ((at + depth * slopes[axis] + HALF[axis]) / (PITCH[axis] * shrink)) as u16
            });
            match cells[first..].last_mut() {
                Some(last) if (last.ch0, last.ch1) == (ch0, ch1) => last.value += value,
                _ => cells.push(Cell { volume_id: 8, layer_id, module_id, ch0, ch1, value }),
            }
        }
    }
}

/// A lone cell anywhere, which is sometimes read out twice.
fn add_noise(cells: &mut Vec<Cell>, modules: &[Module], rng: &mut Rng) {
    let m = modules[rng.below(modules.len() as u32) as usize];
    let [ch0, ch1] = [m.module_maxhu / m.pitch_u, m.module_hv / m.pitch_v]
        .map(|half| rng.below(2 * half as u32) as u16);
    let (layer_id, module_id) = (m.layer_id, m.module_id);
    let cell = Cell { volume_id: 8, layer_id, module_id, ch0, ch1, value: 0.02 };
    cells.extend(std::iter::repeat_n(cell, 1 + usize::from(rng.chance(0.1))));
}
