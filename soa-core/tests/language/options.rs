//! `Option` as a local, a result and a field.
#![allow(
    clippy::unnecessary_literal_unwrap,
    clippy::unnecessary_lazy_evaluations,
    clippy::map_flatten,
    clippy::clone_on_copy
)]
#![allow(clippy::manual_map, clippy::question_mark, clippy::manual_unwrap_or)]

use soa_core::prelude::*;
use soa_core::{Error, Fault, Schema};

use crate::support::{Case, agreeing_kernels, assert_agrees, cases, layouts, table};

#[kernel_fn]
fn halved(n: i32) -> Option<i32> {
    if n % 2 == 0 { Some(n / 2) } else { None }
}

#[kernel_fn]
fn quarters(a: i32, b: i32) -> Option<(i32, i32)> {
    let first = halved(halved(a)?)?;
    let Some(second) = halved(b) else { return None };
    Some((first, halved(second)? + 1))
}

#[kernel_fn]
fn root<R: Real>(x: R) -> Option<R> {
    (x >= R::ZERO).then(|| x * x)
}

const LIMIT: Option<i32> = Some(3);
const NO_LIMIT: Option<i32> = None;

agreeing_kernels! {
    fn patterns_and_the_question_mark(case) {
        case.out[0] = match quarters(case.a, case.b) {
            Some((0, second)) => second,
            Some((first, second)) if first > second => 10 * first,
            Some(_) => 77,
            None => -5,
        };
        if let Some(a) = halved(case.a) && let Some(b @ 1..) = halved(case.b) && a != b {
            case.out[1] = a - b;
        }
        let mut left = Some(case.a + 8);
        while let Some(n @ 1..) = left {
            case.out[2] += n;
            left = halved(n);
        }
        case.out[3] = match (halved(case.a), halved(case.b)) {
            (Some(x), None) | (None, Some(x)) => x,
            (None, None) => 100,
            _ => i32::from(matches!(root(case.b as f32), Some(4.0))),
        };
    }

    fn a_later_assignment_gives_none_its_type(case) {
        let mut best = None;
        for i in 0..case.n {
            let score = case.list[i as usize % 5];
            best = match best {
                Some((_, most)) if score <= most => best,
                _ => Some((i, score)),
            };
        }
        let mut last = None;
        for i in 0..100 {
            if i * i < case.a {
                last = Some(i);
            }
        }
        let sign: Option<f32> = Some(if case.a < 0 { -1.5 } else { 1.5 });
        if let Some((at, score)) = best {
            case.out = [at as i32, score, last.unwrap_or(-9), (2.0 * sign.expect("set above")) as i32];
        }
    }

    fn methods(case) {
        let (a, b) = (halved(case.a), halved(case.b));
        let mut calls = 0;
        let doubled = a.map(|n| {
            calls += 1;
            // It would fault in a row that has no value.
            12 / (1 - case.a.rem_euclid(2)) + n
        });
        case.list = [
            doubled.unwrap_or_default() + calls,
            a.and_then(halved).or(b).unwrap_or_else(|| case.n as i32),
            a.filter(|n| *n > 0).xor(b).map_or(-7, |n| n + 1),
            a.zip(b).map_or_else(|| 9, |(a, b)| a * b) + a.and(b).or_else(|| halved(case.n as i32)).unwrap_or(5),
            a.map(halved).flatten().map(Some).map_or(0, |inner| inner.unwrap()),
        ];
        let tests = [a.is_some(), b.is_none(), a.is_some_and(|n| n > 1), b.is_none_or(|n| n < 0)];
        case.out[0] = tests.iter().fold(0, |all, &test| 2 * all + i32::from(test));
        let mut kept = (case.n > 3).then_some(case.a).clone();
        case.out[1] = kept.replace(case.b).unwrap_or(-1);
        if case.a > 0 {
            case.out[2] = kept.take().unwrap();
        }
        case.out[3] = kept.as_ref().map(|n| *n + 1).unwrap_or(50);
    }

    fn constants(case) {
        if let Some(limit) = LIMIT {
            case.out[0] = case.a.min(limit);
        }
        case.out[1] = LIMIT.map(|limit| limit + case.a).unwrap_or(0) + NO_LIMIT.map(|limit| case.a / limit).unwrap_or(8);
        for i in 0..4_usize {
            if let Some(before) = i.checked_sub(1) {
                case.out[2] += case.list[before] * case.list[i];
            }
        }
        case.out[3] = NO_LIMIT.unwrap_or(case.b) + [1, 2].map(|n| n * case.a)[1];
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Vertex {
    z: f32,
    tracks: Option<u16>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Particle {
    id: u8,
    mother: Option<u32>,
    vertex: Option<Vertex>,
    hits: [Option<i8>; 2],
}

fn particles() -> Vec<Particle> {
    let particle = |case: &Case| Particle {
        id: case.n as u8,
        mother: u32::try_from(case.a).ok(),
        vertex: (case.b > 0)
            .then(|| Vertex { z: case.a as f32, tracks: u16::try_from(case.list[0]).ok() }),
        hits: [halved(case.list[1]), halved(case.list[2])].map(|hit| hit.map(|hit| hit as i8)),
    };
    cases().iter().map(particle).collect()
}

#[kernel]
fn changed(particle: &mut Particle) {
    match &mut particle.mother {
        None => particle.mother = particle.hits[usize::from(particle.id % 2)].map(|hit| hit as u32),
        Some(0) => particle.mother = None,
        Some(mother) => *mother += 1,
    }
    if let Some(Vertex { z, tracks: Some(tracks) }) = particle.vertex.as_mut() {
        *z += f32::from(*tracks);
        *tracks /= 2;
    }
    for hit in particle.hits.iter_mut() {
        *hit = hit.filter(|hit| *hit != 1).map(|hit| -hit);
    }
    particle.vertex = particle.vertex.filter(|vertex| vertex.z < 9.0);
}

#[test]
fn fields_are_changed_in_place() {
    assert_agrees(&particles(), changed, changed::launch);
}

#[test]
fn a_none_has_the_bits_that_the_plain_function_gives_it() {
    let mut expected = particles();
    expected.iter_mut().for_each(changed);
    let (mut found, expected) =
        (Table::<_, Soa>::from(particles()), Table::<_, Soa>::from(expected));
    changed::run(&mut found).unwrap();
    assert_eq!(format!("{:?}", found.columns()), format!("{:?}", expected.columns()));
    assert_eq!(Schema::of::<Particle>().leaves().len(), 11);
}

#[test]
fn lookups_uniforms_and_appends_hold_options() {
    #[kernel]
    fn mothers(
        particle: &Particle,
        all: Rows<Particle>,
        orphan: Option<Vertex>,
        found: &mut Append<Particle>,
    ) {
        match particle.mother {
            Some(mother) => found.push(all.get(mother)),
            None => found.push(Particle { vertex: orphan, ..*particle }),
        }
    }

    let (rows, orphan) = (particles(), Some(Vertex { z: 0.5, tracks: Some(7) }));
    let mother = |particle: &Particle| {
        particle.mother.map_or(Particle { vertex: orphan, ..*particle }, |at| rows[at as usize])
    };
    let expected = Vec::from_iter(rows.iter().map(mother));
    for device in soa_testing::all_devices() {
        for layout in layouts() {
            let all = device.upload(&table(&rows, &layout)).unwrap();
            let mut found =
                DeviceList::<Particle, Aos>::with_capacity(&device, rows.len()).unwrap();
            mothers::launch(&device, &all, &all, orphan, &mut found).unwrap();
            assert_eq!(found.download().unwrap(), expected, "{device:?}, {layout}");
        }
    }
}

#[test]
fn unwrapping_none_is_a_fault() {
    #[kernel]
    fn adopt(particle: &mut Particle) {
        particle.id = particle.mother.unwrap() as u8;
    }

    let first = particles().iter().position(|particle| particle.mother.is_none()).unwrap();
    for device in soa_testing::all_devices() {
        let mut rows = device.upload(&Table::<_, Soa>::from(particles())).unwrap();
        let error = adopt::launch(&device, &mut rows).and_then(|()| device.sync()).unwrap_err();
        assert!(
            matches!(error, Error::Fault { row, fault: Fault::Panic, .. } if row == first),
            "{error}"
        );
    }
}
