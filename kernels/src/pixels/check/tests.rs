use soa_core::workload::Rng;
use soa_core::{AnyLayout, Device};

use crate::check::assert_rejects;
use crate::pixels::workloads::{Seeds, Tracks};
use crate::pixels::{ToyEvent, workloads};

/// The arguments after a run of the workload with this index.
fn result<D: soa_core::workload::Arguments>(nth: usize) -> D {
    let workload = &workloads()[nth];
    let input = workload.generate(30_000, 1).unwrap();
    let mut staged = input.stage(&Device::open("cpu").unwrap(), &AnyLayout::Soa).unwrap();
    staged.launch().unwrap();
    staged.download().unwrap().typed()
}

#[test]
fn the_checks_of_points_and_seeds_reject_small_errors() {
    assert_rejects(
        result::<Seeds>(1),
        |_| {},
        |_, (cells, modules, cuts, seeds, points)| {
            super::clusters(cells, modules, points).and(super::seeds(points, cuts, seeds))
        },
        &[
            |(cells, ..)| cells.truncate(cells.len() - 1),
            |(.., points)| points.truncate(points.len() - 1),
            |(.., points)| points[9].size += 1,
            |(.., points)| points[9].charge *= 1.0001,
            |(.., points)| points[9].z += 0.002,
            |(.., seeds, _)| _ = seeds.remove(9),
            |(.., seeds, _)| seeds.insert(9, seeds[9]),
            |(.., seeds, _)| seeds.swap(0, 99),
            |(.., seeds, _)| seeds[9].inner += 1,
            |(.., seeds, _)| seeds[9].outer = u32::MAX,
            |(.., seeds, _)| seeds[9].charge *= -1,
            |(.., seeds, _)| seeds[9].pt *= 1.002,
            |(.., seeds, _)| seeds[9].phi += 1e-4,
            |(.., seeds, _)| seeds[9].cot += 1e-4,
            |(_, _, cuts, ..)| cuts.max_dphi *= 1.02,
            |(_, _, cuts, ..)| cuts.max_z0 *= 0.95,
            |(_, _, cuts, ..)| cuts.max_dcot *= 0.9,
            |(_, _, cuts, ..)| cuts.max_d0 *= 0.2,
        ],
    );
}

#[test]
fn the_checks_of_tracks_reject_small_errors() {
    /// A candidate that has become a track.
    fn good((.., tracks, candidates, _): &mut Tracks) -> &mut crate::pixels::PixelTrack {
        let track = tracks.iter().find(|track| track.n_points == 4).unwrap();
        candidates.iter_mut().find(|one| *one == track).unwrap()
    }
    let after = result::<Tracks>(2);
    assert_rejects(
        after.clone(),
        |_| {},
        |_, (_, _, seed_cuts, cuts, _, all, points)| {
            super::candidates(points, seed_cuts, cuts, all)
        },
        &[
            |all| good(all).fourth = None,
            |all| good(all).fourth = good(all).fourth.map(|row| row + 1),
            |all| good(all).n_points = 3,
            |all| good(all).chi2 += 2.0,
            |all| good(all).pt *= 1.02,
            |all| good(all).phi += 1e-3,
            |all| good(all).cot += 3e-3,
            |all| all.3.scattering *= 1.1,
        ],
    );
    assert_rejects(
        after,
        |_| {},
        |_, (_, _, _, cuts, tracks, candidates, _)| super::tracks(candidates, cuts, tracks),
        &[
            |(.., tracks, _, _)| tracks.truncate(tracks.len() - 1),
            |(.., tracks, _, _)| tracks.push(tracks[0]),
            |(.., tracks, _, _)| tracks[0].pt *= 2.0,
            |all| {
                let rival = crate::pixels::PixelTrack { inner: 0, chi2: 0.0, ..*good(all) };
                all.5.push(rival);
                all.4.push(rival);
            },
        ],
    );
}

#[test]
fn a_toy_event_has_the_cells_that_were_asked_for_and_narrower_cuts_when_it_is_dense() {
    let [sparse, dense] = [7, 400_000].map(|cells| ToyEvent::new(cells, &mut Rng::new(1)));
    assert_eq!([sparse.cells.len(), dense.cells.len()], [7, 400_000]);
    assert!(dense.cuts.max_dphi < sparse.cuts.max_dphi);
}
