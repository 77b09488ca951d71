//! The chain's three stages, each with its input and its check.

use soa_core::workload::{Rng, Workload};

use super::input::validate_cells;
use super::{
    Cell, Module, PixelTrack, Seed, SeedCuts, SpacePoint, ToyEvent, TrackCuts, check,
    pixel_clusters, pixel_seeds, pixel_tracks, sort_modules,
};

/// The toy's pixels shrink as its events grow, and `f32` must still resolve them.
const MOST_CELLS: usize = 50_000_000;

type Clusters = (Vec<Cell>, Vec<Module>, Vec<SpacePoint>);
pub(super) type Seeds = (Vec<Cell>, Vec<Module>, SeedCuts, Vec<Seed>, Vec<SpacePoint>);
pub(super) type Tracks = (
    Vec<Cell>,
    Vec<Module>,
    SeedCuts,
    TrackCuts,
    Vec<PixelTrack>,
    Vec<PixelTrack>,
    Vec<SpacePoint>,
);

pub(crate) fn workloads() -> Vec<Workload> {
    let all = [clusters(), seeds(), tracks()];
    all.into_iter().map(|workload| workload.constant(&["modules"]).max_rows(MOST_CELLS)).collect()
}

fn prepare(cells: &[Cell], modules: &mut [Module]) -> Result<(), String> {
    sort_modules(modules)?;
    validate_cells(cells, modules)
}

fn clusters() -> Workload {
    let generate = |rows, rng: &mut Rng| {
        let ToyEvent { cells, modules, .. } = ToyEvent::new(rows, rng);
        (cells, modules, Vec::new())
    };
    let check =
        |_: &Clusters, (cells, modules, points): &Clusters| check::clusters(cells, modules, points);
    let names = ["cells", "modules", "points"];
    Workload::pipeline("pixel_clusters", pixel_clusters, &names, generate, check)
        .about("from unsorted pixel cells to space points")
        .prepare(&[], |(cells, modules, _): &mut Clusters| prepare(cells, modules))
}

fn seeds() -> Workload {
    let generate = |rows, rng: &mut Rng| {
        let ToyEvent { cells, modules, cuts, .. } = ToyEvent::new(rows, rng);
        (cells, modules, cuts, Vec::new(), Vec::new())
    };
    let check = |_: &Seeds, (cells, modules, cuts, seeds, points): &Seeds| {
        check::clusters(cells, modules, points)?;
        check::seeds(points, cuts, seeds)
    };
    let names = ["cells", "modules", "cuts", "seeds", "points"];
    Workload::pipeline("pixel_seeds", pixel_seeds, &names, generate, check)
        .about("from unsorted pixel cells to seeds of three points")
        .prepare(&[], |(cells, modules, cuts, ..): &mut Seeds| {
            cuts.validate().and_then(|()| prepare(cells, modules))
        })
}

fn tracks() -> Workload {
    let generate = |rows, rng: &mut Rng| {
        let ToyEvent { cells, modules, cuts, track_cuts } = ToyEvent::new(rows, rng);
        (cells, modules, cuts, track_cuts, Vec::new(), Vec::new(), Vec::new())
    };
    let check = |_: &Tracks, after: &Tracks| {
        let (cells, modules, seed_cuts, cuts, tracks, candidates, points) = after;
        check::clusters(cells, modules, points)?;
        check::candidates(points, seed_cuts, cuts, candidates)?;
        check::tracks(candidates, cuts, tracks)
    };
    let names = ["cells", "modules", "cuts", "track_cuts", "tracks", "candidates", "points"];
    Workload::pipeline("pixel_tracks", pixel_tracks, &names, generate, check)
        .about("from unsorted pixel cells to fitted tracks")
        .prepare(&[], |(cells, modules, seed_cuts, cuts, ..): &mut Tracks| {
            seed_cuts.validate().and(cuts.validate()).and_then(|()| prepare(cells, modules))
        })
}
