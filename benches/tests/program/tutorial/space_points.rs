//! From the hits of a pixel detector to space points, sorted by layer and azimuth.

use soa_core::prelude::*;
use soa_core::workload::{Context, Mismatch, Rng, Workload};
use soa_core::{AnyLayout, Error};

/// A hit on a sensor.
#[derive(Clone, Copy, Record)]
pub struct Hit {
    /// Its row among the modules.
    pub module: u32,
    /// Along the sensor's two edges, in mm.
    pub local: [f32; 2],
    /// In thousands of electrons.
    pub charge: f32,
    /// In ns.
    pub time: f32,
}

/// A flat sensor that faces the beam.
#[derive(Clone, Copy, Record)]
pub struct Module {
    /// Counted from the beam outwards.
    pub layer: u32,
    /// Of its centre, in mm.
    pub radius: f32,
    /// Of its centre.
    pub phi: f32,
}

/// A hit in the detector's coordinates.
#[derive(Clone, Copy, Debug, Record)]
pub struct Point {
    /// Its row among the hits.
    pub hit: u32,
    /// That of its module.
    pub layer: u32,
    /// The azimuth.
    pub phi: f32,
    /// From the beam, in mm.
    pub r: f32,
    /// Along the beam, in mm.
    pub z: f32,
}

/// Makes a point of each hit that is above the noise.
#[kernel]
pub fn locate(
    hit: &Hit,
    row: RowIndex,
    modules: Rows<Module>,
    min_charge: f32,
    points: &mut Append<Point>,
) {
    if hit.charge >= min_charge {
        let (module, [u, z]) = (modules.get(hit.module), hit.local);
        let (phi, r) = (module.phi + u.atan2(module.radius), u.hypot(module.radius));
        points.push(Point { hit: row.get(), layer: module.layer, phi, r, z });
    }
}

/// The cotangent of the polar angle, as seen from the origin.
#[kernel]
pub fn slope(point: &Point, cot_theta: &mut f32) {
    *cot_theta = point.z / point.r;
}

type On<T> = DeviceTable<T, AnyLayout>;
type List<T> = DeviceList<T, AnyLayout>;

fn space_points(
    cx: &Context,
    hits: &On<Hit>,
    modules: &On<Module>,
    min_charge: f32,
) -> Result<(List<Point>, List<f32>), Error> {
    let device = cx.device();
    let mut found = cx.list("found", hits.len())?;
    device.step("locate", || locate::launch(device, hits, modules, min_charge, &mut found))?;

    let sort = || cx.named("points", found.sorted_by_fields(&["layer", "phi"])?);
    let points = device.step("sort", sort)?;

    let mut slopes = cx.table_like("slopes", &points)?;
    device.step("slope", || slope::launch(device, &points, &mut slopes))?;
    Ok((points, slopes))
}

/// The pipeline's arguments, and then its results.
type Data = (Vec<Hit>, Vec<Module>, f32, Vec<Point>, Vec<f32>);

fn generate(rows: usize, rng: &mut Rng) -> Data {
    let module = |n: u32| Module {
        layer: n / 16,
        radius: 40.0 * (1 + n / 16) as f32,
        phi: (n % 16) as f32 * std::f32::consts::TAU / 16.0,
    };
    let hit = |_| Hit {
        module: rng.below(64),
        local: [8.0, 300.0].map(|half| rng.uniform(-half, half) as f32),
        charge: rng.normal(20.0, 10.0) as f32,
        time: rng.normal(0.0, 5.0) as f32,
    };
    ((0..rows).map(hit).collect(), (0..64).map(module).collect(), 5.0, vec![], vec![])
}

/// Goes by Cartesian coordinates, in `f64`.
fn check((hits, modules, min_charge, ..): &Data, after: &Data) -> Result<(), Mismatch> {
    let (.., points, slopes) = after;
    let mut used = Vec::from_iter(points.iter().map(|point| point.hit as usize));
    used.sort_unstable();
    if !used.into_iter().eq((0..hits.len()).filter(|&row| hits[row].charge >= *min_charge)) {
        return Err(Mismatch::new(0, "points", "of other hits", "of those above the noise"));
    }
    if !points.is_sorted_by_key(|point| (point.layer, point.phi)) || slopes.len() != points.len() {
        return Err(Mismatch::new(0, "points", "others", "sorted, and each with a slope"));
    }
    for (row, (point, &slope)) in points.iter().zip(slopes).enumerate() {
        let hit = hits[point.hit as usize];
        let (module, [u, z]) = (modules[hit.module as usize], hit.local.map(f64::from));
        let (radius, (sin, cos)) = (f64::from(module.radius), f64::from(module.phi).sin_cos());
        let (x, y) = (radius * cos - u * sin, radius * sin + u * cos);
        for (field, found, expected) in [
            ("layer", point.layer as f32, module.layer.into()),
            ("x", point.r * point.phi.cos(), x),
            ("y", point.r * point.phi.sin(), y),
            ("z", point.z, z),
            ("slope", slope, z / x.hypot(y)),
        ] {
            let is_close = (f64::from(found) - expected).abs() <= 1e-2;
            if !is_close {
                return Err(Mismatch::new(row, field, found, expected));
            }
        }
    }
    Ok(())
}

/// What `soa-bench` gets.
pub fn workloads() -> Vec<Workload> {
    let names = ["hits", "modules", "min_charge", "points", "slopes"];
    vec![Workload::pipeline("space_points", space_points, &names, generate, check)]
}

/// The points of one event.
pub fn reconstruct(
    device: Device,
    hits: &Table<Hit>,
    modules: &Table<Module>,
) -> Result<Table<Point, AnyLayout>, Error> {
    let cx = Context::new(&device, AnyLayout::Soa)
        .with_layout("modules", AnyLayout::Aos)
        .with_layout("found", AnyLayout::Aos)
        .with_layout("points", AnyLayout::Aos);
    let hits = cx.named("hits", device.upload(hits)?)?;
    let modules = cx.named("modules", device.upload(modules)?)?;
    let (points, _slopes) = space_points(&cx, &hits, &modules, 5.0)?;
    points.download()
}
