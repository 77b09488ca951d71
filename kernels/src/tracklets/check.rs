//! Checks `find_tracklets` without bins: in `f64`, against every outer hit that is near in φ.

use std::f64::consts::{PI, TAU};

use soa_core::workload::Mismatch;

use super::{Hit, Pairing, Tables};
use crate::check::{Passes, each_row, entry, epsilons, filtered};

#[derive(Clone, Copy)]
struct Cylindrical {
    r: f64,
    phi: f64,
    /// From the vertex.
    z: f64,
    row: u32,
}

/// The list must be in the order of the inner hits. The partners of one may be in any order.
pub(super) fn check((hits, pairing, ..): &Tables, (.., list): &Tables) -> Result<(), Mismatch> {
    let on_layer = |row: usize, layer: u16| {
        let Hit { x, y, z, volume_id, layer_id } = hits[row];
        ((volume_id, layer_id) == (pairing.volume, layer)).then(|| {
            let [x, y, z] = [x, y, z].map(f64::from);
            let z = z - f64::from(pairing.vertex_z);
            Cylindrical { r: x.hypot(y), phi: y.atan2(x), z, row: row as u32 }
        })
    };
    // Hits near ±π are also listed a turn further on, so that no window wraps around.
    let reach = f64::from(pairing.max_dphi) + phi_slack();
    let mut outer: Vec<Cylindrical> = (0..hits.len())
        .filter_map(|row| on_layer(row, pairing.outer_layer))
        .flat_map(|hit| [-TAU, 0.0, TAU].map(|turn| Cylindrical { phi: hit.phi + turn, ..hit }))
        .filter(|hit| hit.phi.abs() <= PI + reach)
        .collect();
    outer.sort_unstable_by(|a, b| a.phi.total_cmp(&b.phi));

    let mut starts = vec![0];
    for row in 0..hits.len() {
        let rest = list[starts[row]..].iter();
        starts.push(starts[row] + rest.take_while(|pair| pair.inner_hit as usize == row).count());
    }
    let place = starts[hits.len()];
    if let Some(stray) = list.get(place) {
        return Err(Mismatch::new(place, "inner_hit", stray.inner_hit, "rows of hits, in order"));
    }

    each_row(hits.len(), |row| {
        let mut partners = Vec::new();
        if let Some(inner) = on_layer(row, pairing.inner_layer) {
            let first = outer.partition_point(|hit| hit.phi < inner.phi - reach);
            let near = outer[first..].iter().take_while(|hit| hit.phi <= inner.phi + reach);
            let verdicts = near.map(|hit| (hit.row, passes(&inner, hit, pairing)));
            partners.extend(verdicts.filter(|&(_, passes)| passes != Passes::No));
            partners.sort_unstable();
        }
        let listed = &list[starts[row]..starts[row + 1]];
        let mut found: Vec<u32> = listed.iter().map(|pair| pair.outer_hit).collect();
        found.sort_unstable();
        filtered(found.iter().copied(), partners).map_err(|(place, expected)| {
            let expected = format!("{} for the inner hit {row}", entry(expected));
            Mismatch::new(starts[row], "outer_hit", entry(found.get(place)), expected)
        })
    })
}

/// The rounding of two azimuths and of their difference.
fn phi_slack() -> f64 {
    epsilons::<f32>(8.0, PI)
}

fn passes(inner: &Cylindrical, outer: &Cylindrical, pairing: &Pairing) -> Passes {
    let (dr, max_dz) = (outer.r - inner.r, f64::from(pairing.max_dz));
    let is_outwards = Passes::at_most(0.0, dr, epsilons::<f32>(4.0, outer.r));
    if is_outwards != Passes::Yes {
        return is_outwards;
    }
    let at_beam = inner.z - inner.r * (outer.z - inner.z) / dr;
    let lengths = inner.z.abs() + outer.z.abs() + max_dz + f64::from(pairing.vertex_z).abs();
    Passes::at_most(at_beam.abs(), max_dz, epsilons::<f32>(8.0, lengths * outer.r / dr))
        .min(Passes::at_most((outer.phi - inner.phi).abs(), pairing.max_dphi.into(), phi_slack()))
}

#[test]
fn the_check_rejects_a_missing_repeated_or_wrong_pair() {
    use soa_core::workload::Rng;

    fn run((hits, pairing, tracklets): &mut Tables) {
        let (binning, starts, binned) = &super::Binning::of(hits, pairing).unwrap();
        tracklets.clear();
        let (starts, binned, list) = (starts.into(), binned.into(), &mut tracklets.into());
        for (row, hit) in (0..).zip(hits) {
            super::find_tracklets(hit, row.into(), *pairing, *binning, starts, binned, list);
        }
    }
    crate::check::assert_rejects(
        super::generate::generate(3000, &mut Rng::new(1)),
        run,
        check,
        &[
            |(.., list)| list.truncate(list.len() - 1),
            |(.., list)| list.insert(9, list[9]),
            |(.., list)| list[9].outer_hit += 1,
            |(.., list)| list.swap(0, 99),
            |tables| {
                tables.1.max_dz *= 1.005;
                run(tables);
            },
            |tables| {
                tables.1.max_dphi *= 0.995;
                run(tables);
            },
        ],
    );
}
