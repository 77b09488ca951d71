//! `pixel_seeds` by hand, on `Vec`s and one thread.
//!
//! It has the same methods as the pipeline: strips, union-find and a grid. It also uses what only a
//! serial program can: one sweep finds all strips that touch, and no doublet is ever stored.

use std::collections::HashMap;
use std::f32::consts::{PI, TAU};

use soa_kernels::pixels::{Cell, Module, Seed, SeedCuts, SpacePoint};

/// Those of the workload `pixel_seeds`.
pub type Arguments = (Vec<Cell>, Vec<Module>, SeedCuts, Vec<Seed>, Vec<SpacePoint>);

/// The results of the last event, and memory that the next uses again.
#[derive(Default)]
pub struct Chain {
    /// In the order of their lowest cells.
    pub points: Vec<SpacePoint>,
    /// In the order of their middle points.
    pub seeds: Vec<Seed>,
    cells: Vec<(u64, f32)>,
    strips: Vec<Strip>,
    parents: Vec<u32>,
    middles: Vec<Hit>,
    inner: Grid,
    outer: Grid,
}

/// The pixels from `first` to `last` of a column, which is the module's key and then `ch0`.
#[derive(Clone, Copy)]
struct Strip {
    column: u64,
    first: i32,
    last: i32,
    size: u32,
    /// The charge, and its moments in `ch0` and `ch1`.
    sums: [f32; 3],
}

#[derive(Clone, Copy, Default)]
struct Hit {
    r: f32,
    phi: f32,
    z: f32,
    point: u32,
}

fn module_key(volume: u8, layer: u8, module: u16) -> u64 {
    u64::from(volume) << 24 | u64::from(layer) << 16 | u64::from(module)
}

impl Chain {
    /// `modules` are sorted, and have every cell.
    pub fn run(&mut self, cells: &[Cell], modules: &[Module], cuts: SeedCuts) {
        self.sort(cells);
        self.join();
        self.place(modules);
        self.seed(cuts);
    }

    fn sort(&mut self, cells: &[Cell]) {
        self.cells.clear();
        self.cells.extend(cells.iter().map(|cell| {
            let module = module_key(cell.volume_id, cell.layer_id, cell.module_id);
            (module << 32 | u64::from(cell.ch0) << 16 | u64::from(cell.ch1), cell.value)
        }));
        self.cells.sort_unstable_by_key(|&(key, _)| key);
    }

    fn join(&mut self) {
        let Self { cells, strips, parents, .. } = self;
        strips.clear();
        for &(key, value) in &*cells {
            let (column, ch0, ch1) = (key >> 16, (key >> 16) as u16, i32::from(key as u16));
            let sums = [value, value * f32::from(ch0), value * ch1 as f32];
            match strips.last_mut() {
                Some(strip) if strip.column == column && ch1 - strip.last <= 1 => {
                    strip.last = ch1;
                    strip.add(1, sums);
                }
                _ => strips.push(Strip { column, first: ch1, last: ch1, size: 1, sums }),
            }
        }

        parents.clear();
        parents.extend(0..strips.len() as u32);
        let mut behind = 0;
        for (index, strip) in strips.iter().enumerate().filter(|(_, s)| s.column as u16 > 0) {
            let (column, first, last) = (strip.column - 1, strip.first - 1, strip.last + 1);
            while (strips[behind].column, strips[behind].last) < (column, first) {
                behind += 1;
            }
            let mut other = behind;
            while strips[other].column == column && strips[other].first <= last {
                let (a, b) = (root(parents, other as u32), root(parents, index as u32));
                parents[a.max(b) as usize] = a.min(b);
                other += 1;
            }
        }
    }

    fn place(&mut self, modules: &[Module]) {
        let Self { strips, parents, points, .. } = self;
        // A parent comes before its children, so going backwards brings all sums to the roots.
        for index in (0..strips.len()).rev() {
            let (parent, Strip { size, sums, .. }) = (parents[index] as usize, strips[index]);
            if parent != index {
                strips[parent].add(size, sums);
            }
        }
        points.clear();
        let mut modules = modules.iter().peekable();
        for (_, cluster) in strips.iter().enumerate().filter(|&(i, _)| parents[i] as usize == i) {
            let key = |m: &&Module| module_key(m.volume_id, m.layer_id, m.module_id);
            while modules.next_if(|m| key(m) < cluster.column >> 16).is_some() {}
            let m = modules.peek().expect("every cell has a module");
            let [charge, ch0, ch1] = cluster.sums;
            let (ch0, ch1) = match charge >= 1e-20 {
                true => (ch0 / charge, ch1 / charge),
                false => (f32::from(cluster.column as u16), cluster.first as f32),
            };
            let u = (ch0 + 0.5) * m.pitch_u - m.module_maxhu;
            let v = (ch1 + 0.5) * m.pitch_v - m.module_hv;
            points.push(SpacePoint {
                volume_id: m.volume_id,
                layer_id: m.layer_id,
                module_id: m.module_id,
                size: cluster.size,
                charge,
                x: m.cx + (m.rot_xu * u + m.rot_xv * v),
                y: m.cy + (m.rot_yu * u + m.rot_yv * v),
                z: m.cz + (m.rot_zu * u + m.rot_zv * v),
            });
        }
    }

    fn seed(&mut self, cuts: SeedCuts) {
        let Self { points, seeds, middles, inner, outer, cells, .. } = self;
        [&mut *middles, &mut inner.unbinned, &mut outer.unbinned].into_iter().for_each(Vec::clear);
        for (point, p) in (0..).zip(&*points) {
            let layer = match (p.volume_id, p.layer_id) {
                (8, 2) => &mut inner.unbinned,
                (8, 4) => &mut *middles,
                (8, 6) => &mut outer.unbinned,
                _ => continue,
            };
            layer.push(Hit { r: p.r(), phi: p.y.atan2(p.x), z: p.z, point });
        }
        inner.fill(cells.len() / 10, cuts.max_dphi);
        outer.fill(cells.len() / 10, cuts.max_dphi);

        seeds.clear();
        for middle in &*middles {
            let is_doublet = |other: &Hit| {
                let (dr, dz, turn) =
                    (other.r - middle.r, other.z - middle.z, (other.phi - middle.phi).abs());
                ((middle.z * dr - middle.r * dz).abs() < cuts.max_z0 * dr.abs())
                    & ((turn < cuts.max_dphi) | (turn > TAU - cuts.max_dphi))
            };
            let near = outer.search(middle, middle.z / middle.r, cuts.max_z0 / middle.r);
            for third in near.iter().filter(|third| is_doublet(third)) {
                let cot = (third.z - middle.z) / (third.r - middle.r);
                for first in inner.search(middle, cot, cuts.max_dcot) {
                    let dr = first.r - middle.r;
                    if (first.z - middle.z - cot * dr).abs() < cuts.max_dcot * dr.abs()
                        && is_doublet(first)
                    {
                        seeds.extend(helix(points, [first, middle, third], cuts.max_d0));
                    }
                }
            }
        }
    }
}

impl Strip {
    fn add(&mut self, size: u32, sums: [f32; 3]) {
        self.size += size;
        self.sums = std::array::from_fn(|nth| self.sums[nth] + sums[nth]);
    }
}

/// Halves the path on the way.
fn root(parents: &mut [u32], mut node: u32) -> u32 {
    while parents[node as usize] != node {
        parents[node as usize] = parents[parents[node as usize] as usize];
        node = parents[node as usize];
    }
    node
}

/// A layer in sectors of azimuth and slices along z. A sector has all hits that are within reach of it.
#[derive(Default)]
struct Grid {
    unbinned: Vec<Hit>,
    binned: Vec<Hit>,
    starts: Vec<u32>,
    sectors: usize,
    slices: usize,
    radii: [f32; 2],
    sectors_per_radian: f32,
}

/// In bins, against rounding.
const MARGIN: f32 = 0.01;

impl Grid {
    fn fill(&mut self, bins: usize, reach: f32) {
        self.sectors = ((TAU / reach) as usize).min(bins).clamp(1, 4096);
        self.slices = (bins / self.sectors).clamp(1, 4096);
        self.radii = [f32::MAX, 0.0];
        for hit in &self.unbinned {
            self.radii = [self.radii[0].min(hit.r), self.radii[1].max(hit.r)];
        }
        self.sectors_per_radian = self.sectors as f32 / TAU;

        let (mut starts, mut binned) =
            (std::mem::take(&mut self.starts), std::mem::take(&mut self.binned));
        starts.clear();
        starts.resize(self.sectors * self.slices + 2, 0);
        let bins_of = |hit: &Hit| {
            // A turn further on, so that neither is negative.
            let sector =
                |phi: f32, shift| ((phi + 3.0 * PI) * self.sectors_per_radian + shift) as usize;
            let (first, last) = (sector(hit.phi - reach, -MARGIN), sector(hit.phi + reach, MARGIN));
            let (slice, sectors, slices) = (self.slice(hit.z, 0.0), self.sectors, self.slices);
            (first..(last + 1).min(first + sectors)).map(move |own| own % sectors * slices + slice)
        };
        self.unbinned.iter().flat_map(bins_of).for_each(|bin| starts[bin + 2] += 1);
        for bin in 1..starts.len() {
            starts[bin] += starts[bin - 1];
        }
        binned.resize(starts[starts.len() - 1] as usize, Hit::default());
        for hit in &self.unbinned {
            for bin in bins_of(hit) {
                binned[starts[bin + 1] as usize] = *hit;
                starts[bin + 1] += 1;
            }
        }
        (self.starts, self.binned) = (starts, binned);
    }

    fn slice(&self, z: f32, shift: f32) -> usize {
        let half = 0.5 * self.slices as f32;
        let slice = half * z / (z.abs() + 4.0 * self.radii[1]) + half + shift;
        (slice as u32 as usize).min(self.slices - 1)
    }

    /// The hits that may be on a line through `from`, with a slope that is within `dcot` of `cot`.
    fn search(&self, from: &Hit, cot: f32, dcot: f32) -> &[Hit] {
        let [near, far] = self.radii;
        let (dr, spread) = (0.5 * (far + near) - from.r, 0.5 * (far - near));
        let (z, dz) = (from.z + cot * dr, cot.abs() * spread + dcot * (dr.abs() + spread));
        let (first, last) = (self.slice(z - dz, -MARGIN), self.slice(z + dz, MARGIN));
        let sector = ((from.phi + PI) * self.sectors_per_radian) as u32 as usize;
        let starts = &self.starts[sector.min(self.sectors - 1) * self.slices..];
        self.binned.get(starts[first] as usize..starts[last + 1] as usize).unwrap_or_default()
    }
}

/// The seed of three hits, if its circle passes near enough to the beam.
fn helix(points: &[SpacePoint], hits: [&Hit; 3], max_d0: f32) -> Option<Seed> {
    let [inner, middle, outer] = hits.map(|hit| hit.point);
    let [p, second, third] = [inner, middle, outer].map(|row| &points[row as usize]);
    let (ax, ay, bx, by) = (second.x - p.x, second.y - p.y, third.x - p.x, third.y - p.y);
    let (a2, b2) = (ax * ax + ay * ay, bx * bx + by * by);
    let (tx, ty) = (b2 * ax - a2 * bx, b2 * ay - a2 * by);
    let scale = 1.0 / (tx * tx + ty * ty).sqrt();
    let (cos, sin, curvature) = (tx * scale, ty * scale, 2.0 * (ax * by - ay * bx) * scale);
    let miss = 0.5 * curvature * (p.x * p.x + p.y * p.y) + (cos * p.y - sin * p.x);
    let d0 = 2.0 * miss.abs() / (1.0 + (1.0 + 2.0 * curvature * miss).sqrt());
    (d0 < max_d0).then(|| Seed {
        pt: 0.0006 / curvature.abs(),
        charge: if curvature < 0.0 { 1 } else { -1 },
        phi: (sin - curvature * p.x).atan2(cos + curvature * p.y),
        cot: (hits[2].z - hits[0].z) / (hits[2].r - hits[0].r),
        inner,
        middle,
        outer,
    })
}

impl Chain {
    /// Panics unless these are its results: the same clusters and the same seeds, in any order
    /// for one middle point. Sums have another order here, so floats may differ by rounding, and one
    /// seed in a thousand may lie on a cut.
    pub fn assert_agrees(&self, points: &[SpacePoint], seeds: &[Seed]) {
        assert_eq!(self.points.len(), points.len());
        for (own, other) in self.points.iter().zip(points) {
            let distance = (own.x - other.x).hypot(own.y - other.y).hypot(own.z - other.z);
            assert!(own.size == other.size && distance < 1e-3, "{own:?} and {other:?}");
        }
        let rows = |seed: &Seed| (seed.inner, seed.middle, seed.outer);
        let own = HashMap::<_, _>::from_iter(self.seeds.iter().map(|seed| (rows(seed), seed)));
        let is_shared = |other: &&Seed| {
            own.get(&rows(other)).is_some_and(|own| {
                let curvature = own.charge as f32 / own.pt - other.charge as f32 / other.pt;
                let errors = [curvature, (own.phi - other.phi).sin(), own.cot - other.cot];
                errors.iter().all(|error| error.abs() < 1e-3)
            })
        };
        let (shared, most) =
            (seeds.iter().filter(is_shared).count(), self.seeds.len().max(seeds.len()));
        assert!(most - shared <= most / 1000, "only {shared} of {most} seeds agree");
    }
}

#[test]
fn it_finds_the_pipelines_points_and_seeds() {
    use soa_core::{AnyLayout, Device};

    let workloads = soa_kernels::workloads();
    let workload = workloads.iter().find(|workload| workload.name() == "pixel_seeds").unwrap();
    let mut chain = Chain::default();
    for cells in [20_000, 0, 500] {
        let input = workload.generate(cells, 1).unwrap();
        let mut staged = input.stage(&Device::open("cpu").unwrap(), &AnyLayout::Soa).unwrap();
        staged.launch().unwrap();
        let (cells, modules, cuts, ..) = input.typed::<Arguments>();
        chain.run(&cells, &modules, cuts);
        let (.., seeds, points) = staged.download().unwrap().typed::<Arguments>();
        assert!(seeds.len() >= cells.len() / 300);
        chain.assert_agrees(&points, &seeds);
    }
}
