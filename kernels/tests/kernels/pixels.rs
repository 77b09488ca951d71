//! The pixel chain, on a TrackML event and on awkward ones.

use std::f64::consts::{PI, TAU};

use soa_bench::testing::read_input;
use soa_core::prelude::*;
use soa_core::raw::{Input, Layouts, RawTable};
use soa_core::workload::{Context, Rng};
use soa_core::{AnyLayout, Backend, Error, Fault};
use soa_kernels::pixels::{
    Cell, Module, PixelTrack, Seed, SeedCuts, SpacePoint, ToyEvent, TrackCuts, pixel_clusters,
    pixel_tracks,
};

use crate::support::{File, launch, workload};

type Seeds = (Vec<Cell>, Vec<Module>, SeedCuts, Vec<Seed>, Vec<SpacePoint>);
type Tracks = (
    Vec<Cell>,
    Vec<Module>,
    SeedCuts,
    TrackCuts,
    Vec<PixelTrack>,
    Vec<PixelTrack>,
    Vec<SpacePoint>,
);

fn raw<T: soa_core::Field>(rows: &[T]) -> RawTable {
    RawTable::from_slice(rows, AnyLayout::Aos).unwrap()
}

fn upload<T: Record>(device: &Device, rows: &[T]) -> DeviceTable<T, AnyLayout> {
    device.upload(&Table::<T>::from(rows.to_vec()).to_layout_with(AnyLayout::Soa)).unwrap()
}

/// The result on the CPU. It passes its check on each backend, and has the CPU's bits on CUDA and HIP.
fn everywhere<D: soa_core::workload::Arguments>(input: &Input<'_>) -> D {
    let expected = launch(input, &Device::open("cpu").unwrap(), &AnyLayout::Soa).unwrap();
    expected.check().unwrap();
    for device in soa_testing::gpu_devices().iter().map(soa_testing::reopen) {
        let verdict = launch(input, &device, &AnyLayout::Soa).and_then(|found| {
            match found.check_same_bits(&expected) {
                Err(_) if device.info().backend == Backend::Wgpu => found.check(),
                verdict => verdict,
            }
        });
        verdict.unwrap_or_else(|error| panic!("{device:?}: {error}"));
    }
    expected.typed()
}

/// Its pixels are 1 mm wide, and x and y are `ch0` and `ch1`.
fn module(module_id: u16) -> Module {
    let (module_maxhu, module_hv, cz) = (0.5, 0.5, module_id.into());
    let axes = Module { rot_xu: 1.0, rot_yv: 1.0, pitch_u: 1.0, pitch_v: 1.0, ..Module::default() };
    Module { volume_id: 7, layer_id: 2, module_id, module_maxhu, module_hv, cz, ..axes }
}

fn cell(module_id: u16, ch0: u16, ch1: u16, value: f32) -> Cell {
    Cell { volume_id: 7, layer_id: 2, module_id, ch0, ch1, value }
}

fn clusters(cells: &[Cell], modules: &[Module]) -> Vec<SpacePoint> {
    let workload = workload("pixel_clusters");
    let input = Input::new(&workload, vec![raw(cells), raw(modules), raw::<SpacePoint>(&[])]);
    everywhere::<(Vec<Cell>, Vec<Module>, Vec<SpacePoint>)>(&input.unwrap()).2
}

#[test]
fn cells_join_by_sides_and_corners_within_a_module_and_count_each_time() {
    let corners = [cell(1, 0, 0, 1.0), cell(1, 1, 1, 2.0), cell(1, 2, 0, 1.0)];
    let bowl = [(5, 5), (5, 7), (6, 5), (6, 7), (7, 6)].map(|(ch0, ch1)| cell(1, ch0, ch1, 1.0));
    let twice = [cell(1, 9, 3, 1.0), cell(1, 9, 4, 2.0), cell(1, 9, 3, 1.0)];
    // The end of a column is far from the start of the next, and so is another module.
    let apart = [cell(1, 20, 65535, 1.0), cell(1, 21, 0, 1.0), cell(4, 21, 0, 1.0)];
    let uncharged = [cell(90, 3, 8, 0.0), cell(90, 4, 9, 0.0)];
    let mut cells = [&corners[..], &bowl, &twice, &apart, &uncharged].concat();
    cells.reverse();
    let found = clusters(&cells, &[90, 1, 5, 4].map(module));
    let expected = [
        (3, [4.0, 1.0, 0.5, 1.0]),
        (5, [5.0, 5.8, 6.0, 1.0]),
        (3, [4.0, 9.0, 3.5, 1.0]),
        (1, [1.0, 20.0, 65535.0, 1.0]),
        (1, [1.0, 21.0, 0.0, 1.0]),
        (1, [1.0, 21.0, 0.0, 4.0]),
        (2, [0.0, 3.0, 8.0, 90.0]),
    ];
    assert_eq!(Vec::from_iter(found.iter().map(|p| (p.size, [p.charge, p.x, p.y, p.z]))), expected);
    assert_eq!(clusters(&[], &[]), []);
}

#[test]
fn modules_with_100_000_cells_are_clustered_whether_those_are_scattered_solid_or_the_same() {
    let rng = &mut Rng::new(1);
    let mut cells = Vec::new();
    for nth in 0..100_000 {
        cells.push(cell(1, rng.below(336) as u16, rng.below(1280) as u16, 0.1));
        // Fewer of these show the same.
        if nth < 20_000 {
            cells.extend([
                cell(2, nth as u16 / 5000, nth as u16 % 5000, 0.1),
                cell(3, nth as u16 % 2, 7, 0.1),
            ]);
        }
    }
    let found = clusters(&cells, &[1, 2, 3].map(module));
    let [scattered @ .., solid, same] = &found[..] else { panic!("{found:?}") };
    assert_eq!([solid.size, same.size], [20_000; 2]);
    assert_eq!(scattered.iter().map(|point| point.size).sum::<u32>(), 100_000);
}

#[test]
fn a_noisy_module_in_any_layer_of_the_barrel_gives_the_right_tracks() {
    soa_testing::not_in!(Unoptimised, "it has many rows");
    let (rng, workload) = (&mut Rng::new(1), workload("pixel_tracks"));
    let ToyEvent { cells, modules, cuts, track_cuts, .. } = ToyEvent::new(10_000, rng);
    for (layer_id, module_id) in [(2, 100), (4, 200), (6, 330), (8, 500)] {
        let noise = (0..100_000).map(|_| {
            let (ch0, ch1) = (rng.below(336) as u16, rng.below(1280) as u16);
            Cell { volume_id: 8, layer_id, module_id, ch0, ch1, value: 0.1 }
        });
        let cells = Vec::from_iter(noise.chain(cells.iter().copied()));
        let inputs = [raw(&cells), raw(&modules), raw(&[cuts]), raw(&[track_cuts])];
        let results = [raw::<PixelTrack>(&[]), raw::<PixelTrack>(&[]), raw::<SpacePoint>(&[])];
        let input = Input::new(&workload, inputs.into_iter().chain(results).collect()).unwrap();
        let output = launch(&input, &Device::open("cpu").unwrap(), &AnyLayout::Soa).unwrap();
        output.check().unwrap();
        assert!(output.typed::<Tracks>().4.len() > 30);
    }
}

#[test]
fn a_module_that_the_geometry_lacks_is_refused_by_name_and_faults_on_the_device() {
    let (cells, modules) = ([cell(1, 0, 0, 1.0), cell(2, 0, 0, 1.0)], [1, 3].map(module));
    let clusters = workload("pixel_clusters");
    let refusal = |cells: &[Cell], modules: &[Module]| {
        let tables = vec![raw(cells), raw(modules), raw::<SpacePoint>(&[])];
        Input::new(&clusters, tables).unwrap_err().to_string()
    };
    let cases = [
        (
            refusal(&cells, &modules),
            "cell 1 is in volume 7, layer 2, module 2, which `modules` lacks",
        ),
        (refusal(&[cell(1, 0, 0, f32::NAN)], &modules), "cell 0 has the `value` NaN"),
        (refusal(&[], &[1, 3, 1].map(module)), "has volume 7, layer 2, module 1 twice"),
        (refusal(&[], &[Module { pitch_v: 0.0, ..module(1) }]), "module 1 has a pitch"),
        (refusal(&[], &[Module { cx: f32::NAN, ..module(1) }]), "module 1 has a centre"),
    ];
    cases.iter().for_each(|(error, words)| assert!(error.contains(words), "{error}"));

    for device in soa_testing::own_devices() {
        let cx = Context::new(&device, AnyLayout::Soa);
        let points = pixel_clusters(&cx, &upload(&device, &cells), &upload(&device, &modules));
        let error = points.unwrap().download().unwrap_err();
        assert!(
            matches!(
                error,
                Error::Fault { kernel: "place_clusters", row: 1, fault: Fault::Panic, .. }
            ),
            "{error}"
        );
    }
}

#[test]
fn tables_of_different_layouts_and_conversions_give_the_same_bits() {
    let workload = workload("pixel_tracks");
    let (input, mut layouts) = (workload.generate(3001, 1).unwrap(), Layouts::new(AnyLayout::Soa));
    for (table, layout) in workload.tables_with_layouts().zip(crate::layouts()[2..].iter().cycle())
    {
        layouts = layouts.with_layout(table.name, layout.clone());
    }
    let layouts = layouts.with_conversion("points", "seeds", AnyLayout::Aos);
    for device in soa_testing::best_devices().iter().map(soa_testing::reopen) {
        let mut staged = input.stage_in(&device, &layouts).unwrap();
        let (found, expected) = (
            staged.launch().and_then(|()| staged.download()),
            launch(&input, &device, &AnyLayout::Soa),
        );
        found.unwrap().check_same_bits(&expected.unwrap()).unwrap();
    }
}

#[test]
fn cuts_that_make_no_sense_are_refused() {
    let cells = File::new("volume_id,layer_id,module_id,ch0,ch1,value\n");
    let modules = File::new("");
    Table::<Module>::from([module(1)]).write_file(modules.path()).unwrap();
    let (tracks, paths) = (workload("pixel_tracks"), [cells.path(), modules.path()]);
    let files = [(None, &*paths[0]), (Some("modules"), &*paths[1])];
    assert_eq!(everywhere::<Tracks>(&read_input(&tracks, &files, &[]).unwrap()).4, []);
    for value in [("max_dphi", "2"), ("max_z0", "nan"), ("resolution", "0")] {
        let error = read_input(&tracks, &files, &[value]).unwrap_err().to_string();
        assert!(error.contains(&format!("`{}` is", value.0)), "{error}");
    }
}

/// Lone cells overflow the first lists, and wide cuts the later ones.
#[test]
fn full_lists_name_their_step_and_then_get_room_for_the_same_tracks() {
    let ToyEvent { mut cells, modules, track_cuts, .. } = ToyEvent::new(2000, &mut Rng::new(2));
    cells.sort_by_key(|cell| (cell.layer_id, cell.module_id));
    cells.dedup_by_key(|cell| (cell.layer_id, cell.module_id));
    let cuts = SeedCuts { max_dphi: 0.9, max_z0: 500.0, max_dcot: 0.3, max_d0: 9.0 };
    let workload = workload("pixel_tracks");
    let inputs = [raw(&cells), raw(&modules), raw(&[cuts]), raw(&[track_cuts])];
    let results = [raw::<PixelTrack>(&[]), raw::<PixelTrack>(&[]), raw::<SpacePoint>(&[])];
    let input = Input::new(&workload, inputs.into_iter().chain(results).collect()).unwrap();
    let expected = everywhere::<Tracks>(&input).4;
    assert!(expected.len() > 10);

    let device = Device::open("cpu").unwrap();
    let (cx, mut steps) = (Context::new(&device, AnyLayout::Soa), Vec::new());
    let (cells, modules) = (upload(&device, &cells), upload(&device, &modules));
    let tracks = loop {
        match pixel_tracks(&cx, &cells, &modules, cuts, track_cuts).unwrap().0.download() {
            Err(error @ Error::Fault { step, fault: Fault::ListFull, .. }) => {
                assert!(cx.make_room(&error));
                steps.extend(step);
            }
            tracks => break tracks.unwrap(),
        }
    };
    assert!(
        ["moments", "bin", "triplets", "fit"].iter().all(|step| steps.contains(step)),
        "{steps:?}"
    );
    assert_eq!(tracks.to_vec(), expected);
}

#[derive(Clone, Copy, Record)]
struct Particle {
    vx: f64,
    vy: f64,
    px: f64,
    py: f64,
    pz: f64,
    q: f64,
    nhits: u32,
}

/// For each true particle that is among the `found`, the relative error in p_T of the nearest.
/// Each has its `pt`, `charge`, `phi` and `cot`.
fn pt_errors(particles: &[Particle], found: impl Iterator<Item = [f32; 4]> + Clone) -> Vec<f64> {
    let error = |particle: &Particle| {
        let own = particle.px.hypot(particle.py);
        let matches = found.clone().filter_map(|one| {
            let [pt, charge, phi, cot] = one.map(f64::from);
            let turn = ((phi - particle.py.atan2(particle.px) + PI).rem_euclid(TAU) - PI).abs();
            let (tilt, bend) =
                ((cot - particle.pz / own).abs(), (charge / pt - particle.q / own).abs());
            (turn < 0.01 && tilt < 0.01 && bend < 0.1)
                .then_some((turn + tilt, (pt / own - 1.0).abs()))
        });
        matches.min_by(|a, b| a.0.total_cmp(&b.0)).map(|nearest| nearest.1)
    };
    let mut errors = Vec::from_iter(particles.iter().filter_map(error));
    errors.sort_by(f64::total_cmp);
    errors
}

/// The figures are from SciPy's `ndimage.label`, and from NumPy in `f64`.
#[test]
fn the_trackml_event_gives_the_reference_clusters_and_seeds_and_most_true_particles() {
    soa_testing::not_in!(Unoptimised, "it has many rows");
    let names = [
        "event000021000-pixel-cells.parquet",
        "trackml-pixel-modules.csv.gz",
        "event000021000-particles.csv.gz",
    ];
    let [Some(cells), Some(modules), Some(particles)] =
        names.map(|name| soa_testing::shared(&format!("data/{name}")))
    else {
        return;
    };
    let files = [(None, &*cells), (Some("modules"), &*modules)];
    let mut particles = Table::<Particle>::read_file(particles).unwrap().to_vec();
    particles.retain(|p| {
        let pt = p.px.hypot(p.py);
        pt > 1.0 && (p.pz / pt).abs() < 2.0 && p.vx.hypot(p.vy) < 1.0 && p.nhits >= 4
    });
    assert_eq!(particles.len(), 506);

    let of_seeds = workload("pixel_seeds");
    let input = read_input(&of_seeds, &files, &[]).unwrap();
    let output = launch(&input, &Device::open("cpu").unwrap(), &AnyLayout::Aos).unwrap();
    output.check().unwrap();
    let (.., seeds, points) = output.typed::<Seeds>();
    let sizes = || points.iter().map(|point| point.size);
    assert_eq!(
        (points.len(), sizes().max(), sizes().map(|n| n * n).sum()),
        (65_956, Some(79), 2_762_932_u32)
    );
    let in_layer = |id| points.iter().filter(|p| (p.volume_id, p.layer_id) == (8, id)).count();
    assert_eq!([2, 4, 6].map(in_layer), [9285, 7833, 6935]);
    let count = |test: fn(&Seed) -> bool| seeds.iter().filter(|seed| test(seed)).count();
    let counts = [seeds.len(), count(|seed| seed.pt > 1.0), count(|seed| seed.charge == 1)];
    for (found, expected) in counts.into_iter().zip([10_964, 4448, 5354]) {
        assert!(found.abs_diff(expected) <= expected / 500, "{counts:?}");
    }
    let rough = pt_errors(&particles, seeds.iter().map(|s| [s.pt, s.charge as f32, s.phi, s.cot]));
    assert_eq!(rough.len(), 468);

    let of_tracks = workload("pixel_tracks");
    let tracks = everywhere::<Tracks>(&read_input(&of_tracks, &files, &[]).unwrap()).4;
    let fine = pt_errors(&particles, tracks.iter().map(|t| [t.pt, t.charge as f32, t.phi, t.cot]));
    let [rough, fine_width] = [&rough, &fine].map(|errors| errors[errors.len() * 68 / 100]);
    println!(
        "{} tracks find {}, and 68% are within {fine_width:.4}; seeds {rough:.4}",
        tracks.len(),
        fine.len()
    );
    assert!(100 * fine.len() >= 88 * particles.len() && 2 * tracks.len() <= seeds.len());
    assert!(fine_width < 0.7 * rough);
}
