//! One event in the pixel barrel of the TrackML detector.

use std::f64::consts::PI;

use soa_core::workload::Rng;

use super::{Hit, Pairing, Tables};

/// The `layer_id` and the radius of each layer. Sensors overlap, so hits lie a little off it.
const LAYERS: [(u16, f64); 3] = [(2, 32.0), (4, 72.0), (6, 116.0)];

/// The most hits that go with the default cuts.
const SPARSE: f64 = 3000.0;

/// Particles from along the beam, each with a hit in every layer, one in ten of which is noise.
///
/// With fixed cuts the pairs would grow as the square of the hits. So in a denser event the cuts
/// shrink, and with them the luminous region and the curvature: an inner hit keeps a few partners.
pub(super) fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let shrink = (SPARSE / rows as f64).sqrt().min(1.0);
    let Pairing { volume, max_dz, max_dphi, .. } = Pairing::DEFAULT;
    let (max_dz, max_dphi) = (max_dz * shrink as f32, max_dphi * shrink as f32);

    let mut hits = Vec::with_capacity(rows + LAYERS.len());
    while hits.len() < rows {
        let (z0, slope) = (rng.normal(0.0, 55.0 * shrink), rng.uniform(-2.0, 2.0).sinh());
        let (phi0, bend) = (rng.uniform(-PI, PI), rng.normal(0.0, 4e-4 * shrink));
        for (layer_id, radius) in LAYERS {
            let r = radius + rng.uniform(-1.0, 2.0);
            let phi = if rng.chance(0.1) { rng.uniform(-PI, PI) } else { phi0 + bend * r };
            let [x, y, z] = [r * phi.cos(), r * phi.sin(), z0 + slope * r].map(|mm| mm as f32);
            // Files list the hits by module: a ring along the beam, and a stave around it.
            let module = (layer_id, (z / 70.0).floor() as i16, ((phi + PI) * 3.0) as i16);
            hits.push((module, Hit { x, y, z, volume_id: volume, layer_id }));
        }
    }
    hits.truncate(rows);
    hits.sort_by_key(|&(module, _)| module);
    let hits = hits.into_iter().map(|(_, hit)| hit).collect();
    let pairing = Pairing { max_dz, max_dphi, ..Pairing::DEFAULT };
    (hits, pairing, Vec::new())
}
