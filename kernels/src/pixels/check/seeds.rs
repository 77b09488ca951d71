//! Finds the seeds again without bins: all doublets on both sides of each middle point, all pairs of
//! those that agree in slope, and circles by their centres.

use std::f64::consts::{PI, TAU};

use soa_core::workload::Mismatch;

use crate::check::{Passes, close, each_row, epsilons};
use crate::pixels::{Seed, SeedCuts, SpacePoint};

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub r: f64,
    pub phi: f64,
    pub row: u32,
}

impl Point {
    pub(super) fn of(points: &[SpacePoint], row: u32) -> Self {
        let SpacePoint { x, y, z, .. } = points[row as usize];
        let [x, y, z] = [x, y, z].map(f64::from);
        Self { x, y, z, r: x.hypot(y), phi: y.atan2(x), row }
    }

    /// Δz / Δr to `other`, and what rounding may do to it.
    pub(super) fn slope(&self, other: &Self) -> (f64, f64) {
        let (dr, cot) = (other.r - self.r, (other.z - self.z) / (other.r - self.r));
        (cot, epsilons::<f32>(8.0, cot * (self.r + other.r) / dr))
    }
}

/// The points of a barrel layer by azimuth, over three turns so that no window wraps around.
pub(super) struct Layer(Vec<Point>);

impl Layer {
    pub(super) fn new(points: &[SpacePoint], layer_id: u8) -> Self {
        let own = (0..).zip(points).filter(|(_, p)| (p.volume_id, p.layer_id) == (8, layer_id));
        let mut own = Vec::from_iter(own.map(|(row, _)| Point::of(points, row)));
        own.sort_by(|a, b| a.phi.total_cmp(&b.phi));
        let turned = |turn| own.iter().map(move |point| Point { phi: point.phi + turn, ..*point });
        Self([-TAU, 0.0, TAU].into_iter().flat_map(turned).collect())
    }

    /// Those that may be within `max_dphi` of `phi`.
    pub(super) fn near(&self, phi: f64, max_dphi: f32) -> impl Iterator<Item = (&Point, Passes)> {
        let (max_dphi, slack) = (f64::from(max_dphi), epsilons::<f32>(16.0, PI));
        let first = self.0.partition_point(|point| point.phi < phi - max_dphi - slack);
        let verdict =
            move |point: &Point| Passes::at_most((point.phi - phi).abs(), max_dphi, slack);
        let later = self.0[first..].iter().map(move |point| (point, verdict(point)));
        later.take_while(move |(point, _)| point.phi <= phi + max_dphi + slack)
    }
}

/// The circle through three points.
pub(super) struct Arc {
    centre: [f64; 2],
    /// Positive if it turns clockwise.
    pub radius: f64,
    /// How much rounding is magnified because the points are close together.
    pub strain: f64,
}

impl Arc {
    pub(super) fn through(a: &Point, b: &Point, c: &Point) -> Self {
        let [(bx, by), (cx, cy)] = [b, c].map(|point| (point.x - a.x, point.y - a.y));
        let (b2, c2) = (bx * bx + by * by, cx * cx + cy * cy);
        // Points in line get a circle that is straight to `f32`, and still sound in `f64`.
        let area = 2.0 * (bx * cy - by * cx);
        let area = area.abs().max(1e-8 * c2).copysign(area);
        let (x, y) = ((cy * b2 - by * c2) / area, (bx * c2 - cx * b2) / area);
        let shortest = b2.min(c2).sqrt().min((cx - bx).hypot(cy - by));
        let strain = a.r.max(b.r).max(c.r) / shortest;
        Self { centre: [a.x + x, a.y + y], radius: -x.hypot(y).copysign(area), strain }
    }

    pub(super) fn distance(&self, x: f64, y: f64) -> f64 {
        ((self.centre[0] - x).hypot(self.centre[1] - y) - self.radius.abs()).abs()
    }

    pub(super) fn phi(&self) -> f64 {
        self.centre[1].atan2(self.centre[0]) + (PI / 2.0).copysign(self.radius)
    }

    pub(super) fn charge_over_pt(&self) -> f64 {
        1.0 / (0.0006 * self.radius)
    }
}

/// `angle`, on the turn that is nearest `found`.
pub(super) fn turned_to(found: f32, angle: f64) -> f64 {
    angle + TAU * ((f64::from(found) - angle) / TAU).round()
}

pub(in crate::pixels) fn seeds(
    points: &[SpacePoint],
    cuts: &SeedCuts,
    seeds: &[Seed],
) -> Result<(), Mismatch> {
    let rows = Vec::from_iter(seeds.iter().map(|seed| [seed.inner, seed.middle, seed.outer]));
    triplets(points, cuts, &rows)?;
    each_row(seeds.len(), |row| {
        let (seed, [a, b, c]) = (&seeds[row], rows[row].map(|row| Point::of(points, row)));
        let (arc, (cot, slack)) = (Arc::through(&a, &b, &c), a.slope(&c));
        close(row, "seeds.cot", seed.cot, cot, slack)?;
        let turn = epsilons::<f32>(16.0, arc.strain);
        close(row, "seeds.phi", seed.phi, turned_to(seed.phi, arc.phi()), turn * arc.strain)?;
        if seed.charge.abs() != 1 || seed.pt < 0.0 {
            return Err(Mismatch::new(
                row,
                "seeds.charge",
                seed.charge,
                "1 or -1, with a positive pt",
            ));
        }
        let allowed = turn * (arc.charge_over_pt().abs() + 1.0 / (0.0006 * c.r));
        let found = seed.charge as f32 / seed.pt;
        close(row, "seeds.charge / pt", found, arc.charge_over_pt(), allowed)
    })
}

/// Checks that `found` has the rows of each seed's points once, in the order of the middle ones.
pub(super) fn triplets(
    points: &[SpacePoint],
    cuts: &SeedCuts,
    found: &[[u32; 3]],
) -> Result<(), Mismatch> {
    let is_astray = |row: &usize| {
        found[*row][1] as usize >= points.len() || found[row.saturating_sub(1)][1] > found[*row][1]
    };
    if let Some(row) = (0..found.len()).find(is_astray) {
        return Err(Mismatch::new(row, "middle", found[row][1], "rows of points, in order"));
    }
    let layers = [2, 6].map(|layer_id| Layer::new(points, layer_id));
    each_row(points.len(), |middle| {
        let start = found.partition_point(|rows| (rows[1] as usize) < middle);
        let own = found[start..].iter().take_while(|rows| rows[1] as usize == middle);
        let mut own = Vec::from_iter(own.map(|&[inner, _, outer]| [inner, outer]));
        own.sort_unstable();
        let mut expected = match (points[middle].volume_id, points[middle].layer_id) {
            (8, 4) => around(&Point::of(points, middle as u32), &layers, cuts),
            _ => Vec::new(),
        };
        expected.sort_unstable();
        let show = |pair: Option<&[u32; 2]>| match pair {
            Some([inner, outer]) => format!("the points {inner}, {middle} and {outer}"),
            None => format!("no other seed with the middle point {middle}"),
        };
        crate::check::filtered(own.iter().copied(), expected).map_err(|(place, expected)| {
            Mismatch::new(start, "the seed", show(own.get(place)), show(expected.as_ref()))
        })
    })
}

/// The inner and the outer point of each seed that `middle` may have.
fn around(middle: &Point, layers: &[Layer; 2], cuts: &SeedCuts) -> Vec<([u32; 2], Passes)> {
    let [inwards, outwards] = layers.each_ref().map(|layer| {
        let doublets = layer.near(middle.phi, cuts.max_dphi).map(|(other, is_near)| {
            let (cot, slack) = middle.slope(other);
            let z0_slack = middle.r * slack + epsilons::<f32>(4.0, middle.z);
            let z0 = (middle.z - middle.r * cot).abs();
            (other, cot, slack, is_near.min(Passes::at_most(z0, cuts.max_z0.into(), z0_slack)))
        });
        Vec::from_iter(doublets.filter(|doublet| doublet.3 != Passes::No))
    });
    let mut all = Vec::new();
    for &(inner, cot, slack, first) in &inwards {
        for &(outer, next_cot, next_slack, second) in &outwards {
            let kink = (cot - next_cot).abs();
            let agree = Passes::at_most(kink, cuts.max_dcot.into(), slack + next_slack);
            if agree != Passes::No {
                let arc = Arc::through(inner, middle, outer);
                let slack = epsilons::<f32>(16.0, arc.strain * outer.r);
                let is_primary = Passes::at_most(arc.distance(0.0, 0.0), cuts.max_d0.into(), slack);
                all.push(([inner.row, outer.row], first.min(second).min(agree).min(is_primary)));
            }
        }
    }
    all
}
