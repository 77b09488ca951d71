//! A track as seen along the beam.

use soa_core::prelude::*;

use super::SpacePoint;

/// p_T, in GeV/c, for each mm of radius in a field of 2 T.
pub(super) const PT_PER_MM: f32 = 0.0006;

/// It is given by a point and not by its centre, so that a straight track is no special case.
#[derive(Clone, Copy, Record)]
pub(super) struct Circle {
    pub x: f32,
    pub y: f32,
    /// With `sin`, the direction of the track at that point.
    pub cos: f32,
    pub sin: f32,
    /// Positive if it turns anticlockwise.
    pub curvature: f32,
}

#[kernel_fn]
impl Circle {
    /// The track that passes these points in this order.
    #[inline]
    pub(super) fn through(first: SpacePoint, second: SpacePoint, third: SpacePoint) -> Self {
        let (ax, ay) = (second.x - first.x, second.y - first.y);
        let (bx, by) = (third.x - first.x, third.y - first.y);
        let (a2, b2) = (ax * ax + ay * ay, bx * bx + by * by);
        // This vector's length is the product of the triangle's sides.
        let (tx, ty) = (b2 * ax - a2 * bx, b2 * ay - a2 * by);
        let scale = 1.0 / (tx * tx + ty * ty).sqrt();
        let curvature = 2.0 * (ax * by - ay * bx) * scale;
        Self { x: first.x, y: first.y, cos: tx * scale, sin: ty * scale, curvature }
    }

    /// How far it passes from a point.
    #[inline]
    pub(super) fn distance(&self, x: f32, y: f32) -> f32 {
        let (dx, dy) = (x - self.x, y - self.y);
        let miss = 0.5 * self.curvature * (dx * dx + dy * dy) + (self.sin * dx - self.cos * dy);
        2.0 * miss.abs() / (1.0 + (1.0 + 2.0 * self.curvature * miss).max(0.0).sqrt())
    }

    /// The direction where it is nearest the beam.
    #[inline]
    pub(super) fn phi(&self) -> f32 {
        (self.sin - self.curvature * self.x).atan2(self.cos + self.curvature * self.y)
    }

    #[inline]
    pub(super) fn pt(&self) -> f32 {
        PT_PER_MM / self.curvature.abs()
    }

    /// A positive particle turns clockwise.
    #[inline]
    pub(super) fn charge(&self) -> i32 {
        if self.curvature < 0.0 { 1 } else { -1 }
    }
}
