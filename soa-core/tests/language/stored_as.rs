//! Fields with `#[soa(stored_as ..)]`.

use std::net::Ipv4Addr;
use std::num::{NonZeroU8, NonZeroU32};

use soa_core::prelude::*;
use soa_core::{AnyLayout, Schema};
use uom::si::f32::Length;
use uom::si::length::centimeter;

use crate::support::{assert_agrees, table};

/// Types as another crate might have them.
mod theirs {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Fixed(pub i32);

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Span<T> {
        pub start: T,
        pub len: u8,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Id(#[soa(stored_as = u8)] NonZeroU8);

#[derive(Clone, Copy, Debug, PartialEq, Record)]
enum Wall {
    Absent,
    At(#[soa(stored_as(value: f32, ..))] Length),
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Hit<T: Record = u16> {
    #[soa(stored_as(value: f32, ..))]
    r: Length,
    #[soa(stored_as = u32)]
    id: NonZeroU32,
    #[soa(stored_as = u32, default = NonZeroU32::MAX)]
    mother: NonZeroU32,
    #[soa(stored_as(0: i32))]
    charge: theirs::Fixed,
    #[soa(stored_as(start: T, len: u8))]
    cells: theirs::Span<T>,
    #[soa(stored_as = [u8; 2], default = (1, 2))]
    pair: (u8, u8),
    #[soa(stored_as = u32, default = Ipv4Addr::UNSPECIFIED)]
    node: Ipv4Addr,
    #[soa(default = None)]
    layer: Option<Id>,
    #[soa(default = Wall::Absent)]
    wall: Wall,
}

fn hits() -> Vec<Hit> {
    let hit = |i: u8| Hit {
        r: Length::new::<centimeter>(i.into()),
        id: NonZeroU32::MIN.saturating_add(i.into()),
        mother: NonZeroU32::MAX,
        charge: theirs::Fixed(i32::from(i) - 9),
        cells: theirs::Span { start: 3 * u16::from(i), len: i % 5 },
        pair: (i, 7),
        node: Ipv4Addr::new(10, 0, 0, i),
        layer: NonZeroU8::new(i % 3).map(Id),
        wall: Wall::Absent,
    };
    (0..70).map(hit).collect()
}

#[test]
fn rows_come_back_from_every_layout() {
    for layout in ["aos", "soa", "aosoa8", "grouped"] {
        assert_eq!(table(&hits(), &layout.parse::<AnyLayout>().unwrap()).to_vec(), hits());
    }
    let paths = Vec::from_iter(Schema::of::<Hit>().leaves().iter().map(|leaf| leaf.path()));
    assert_eq!(paths[..7], ["r", "id", "mother", "charge", "cells.start", "cells.len", "pair[0]"]);

    let table: Table<Hit> = hits().into();
    assert_eq!((table.columns().r.value[50], table.columns().id.stored()[50]), (0.5, 51));
}

#[test]
fn a_kernel_copies_them_and_uses_their_components() {
    #[derive(Clone, Copy, Record)]
    struct Seed {
        #[soa(stored_as(value: f32, ..))]
        radius: Length,
        #[soa(stored_as = u32)]
        hit: NonZeroU32,
    }

    #[kernel_fn]
    fn seed_of(hit: &Hit) -> Seed {
        Seed { radius: hit.r, hit: hit.id }
    }

    #[kernel]
    fn compute(hit: &mut Hit) {
        let mut seed = seed_of(hit);
        seed.radius.value *= 2.0;
        let pair: [u8; 2] = hit.pair.into();
        hit.charge.0 += u32::from(hit.id) as i32 + i32::from(pair[0]);
        hit.cells.start += u16::from(hit.cells.len);
        if hit.r.value > 0.25 {
            (hit.r, hit.mother, hit.wall) = (seed.radius, seed.hit, Wall::At(hit.r));
            hit.layer = None;
        } else if let Some(Id(layer)) = hit.layer {
            hit.cells.len = layer.into();
        }
    }
    assert_agrees(&hits(), compute, compute::launch);
}

#[cfg(feature = "csv")]
#[test]
fn a_file_cannot_give_a_value_that_the_type_lacks() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hits.csv");
    let read = |id: u32| {
        std::fs::write(&path, format!("r,id,charge,start,len\n0,{id},-9,0,0\n")).unwrap();
        Table::<Hit>::read_file(&path)
    };
    let expected = Hit { pair: (1, 2), node: Ipv4Addr::UNSPECIFIED, ..hits()[0] };
    assert_eq!(read(1).unwrap().to_vec(), [expected]);
    let error = read(0).unwrap_err().to_string();
    assert!(error.contains("line 2") && error.contains("is no value of `NonZero`"), "{error}");
}
