//! Enums with data, as locals, results and fields.
#![allow(clippy::unneeded_struct_pattern)]

use soa_core::prelude::*;

use self::Surface::{Cylinder, Plane};
use crate::support::{Case, assert_agrees, cases};

#[derive(Clone, Copy, Debug, Record)]
enum Side {
    Inner,
    Outer,
}

#[derive(Clone, Copy, Debug, Record)]
struct Span {
    low: i16,
    high: i16,
}

#[derive(Clone, Copy, Debug, Record)]
#[repr(i8)]
enum Surface {
    Plane { z: f32 } = -3,
    Cylinder { r: f32, z: Span, side: Side } = 4,
    Nowhere = 0,
    Module(u32, Option<u8>) = 9,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
enum Either<A, B> {
    Left(A),
    Right(B),
}

#[kernel_fn]
impl Surface {
    fn size(&self) -> f32 {
        match self {
            Self::Plane { z: size } | Self::Cylinder { r: size, side: Side::Inner { .. }, .. } => {
                *size
            }
            Self::Cylinder { z: Span { low, high }, .. } => f32::from(high - low),
            Self::Module(id, Some(chip)) => (id + u32::from(*chip)) as f32,
            Self::Module(..) | Self::Nowhere => -1.0,
        }
    }

    fn advance(&mut self) {
        match self {
            Self::Nowhere => *self = Self::Module(3, None),
            Self::Cylinder { r, z, .. } => {
                *r += 1.0;
                z.high += *r as i16;
            }
            Self::Module(id, None) if *id > 4 => *self = Self::Nowhere,
            Self::Module(_, chip) => *chip = Some(1),
            Self::Plane { .. } => {}
        }
    }
}

#[kernel_fn]
fn sorted<R: Real>(x: R) -> Either<R, (R, bool)> {
    if x < R::ONE { Either::Left(x) } else { Either::Right((-x, x > R::lit(4.0))) }
}

#[derive(Clone, Copy, Debug, Record)]
struct Hit {
    surface: Surface,
    next: Option<Surface>,
    size: Either<f32, (f32, bool)>,
    count: u32,
}

const UNKNOWN: Either<f32, (f32, bool)> = Either::Left(-1.0);
const ENDCAP: Surface = Plane { z: 2.5 };

fn hits() -> Vec<Hit> {
    let surface = |case: &Case| match case.n % 4 {
        0 => Plane { z: case.a as f32 },
        1 => Cylinder {
            r: case.b as f32,
            z: Span { low: case.list[0] as i16, high: case.list[1] as i16 },
            side: if case.a > 2 { Side::Outer } else { Side::Inner },
        },
        2 => Surface::Nowhere,
        _ => Surface::Module(case.a.unsigned_abs(), u8::try_from(case.b).ok()),
    };
    let hit = |case| Hit { surface: surface(case), next: None, size: Either::Left(0.0), count: 0 };
    cases().iter().map(hit).collect()
}

#[test]
fn variants_are_matched_built_and_changed() {
    #[kernel]
    fn step(hit: &mut Hit) {
        hit.size = sorted(hit.surface.size());
        // These variants are imported, so only their types tell them from structs.
        hit.next = match hit.surface {
            Plane { z } if z > 0.0 => {
                Some(Cylinder { r: z, z: Span { low: 1, high: z as i16 }, side: Side::Outer })
            }
            Cylinder { r, z: Span { low: 0.., .. }, .. } => Some(Plane { z: -r }),
            Surface::Nowhere => Some(ENDCAP),
            _ => None,
        };
        if let Either::Right((x, true)) = hit.size
            && let Surface::Plane { z } = ENDCAP
        {
            hit.next = Some(Surface::Module((z - x) as u32, Some(2)));
        }
        hit.surface.advance();
        // Only both arms together give this value a type, and it is thrown away.
        match hit.count {
            0 => {
                hit.size = sorted(hit.surface.size() + 1.0);
                Either::Left(hit.count)
            }
            _ => {
                if hit.count > 1 {
                    Either::Right(hit.surface)
                } else {
                    Either::Left(7)
                }
            }
        };
        if let UNKNOWN = hit.size {
            hit.next = None;
        }
        hit.count = u32::from(matches!(hit.surface, Surface::Module(_, Some(1))));
    }

    assert_agrees(&hits(), step, step::launch);
}

#[test]
fn what_an_absent_variant_holds_does_not_count() {
    #[kernel]
    fn is_nowhere(surface: &Surface, found: &mut bool) {
        *found = matches!(surface, Surface::Nowhere);
    }

    let (mut surfaces, mut found) =
        (Table::<_, Soa>::from([Surface::Nowhere]), Table::<_, Soa>::from([false]));
    *surfaces.row_mut(0).Plane.z = 1.0;
    is_nowhere::run(&surfaces, &mut found).unwrap();
    assert_eq!(found, [true]);
}

#[test]
fn a_variant_under_the_name_of_another_is_refused() {
    use self::Either::{Left as Right, Right as Left};

    #[kernel]
    fn swapped(pair: &mut (Either<u32, u32>, u32)) {
        if let Left(n) = pair.0 {
            pair.1 = n;
        }
    }

    let error = swapped::run(&mut Table::<_, Soa>::from([(Right(1), 0)])).unwrap_err();
    assert!(error.to_string().contains("write it as `Enum::Variant`"), "{error}");
}
