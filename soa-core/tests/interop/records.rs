//! A record with every type and every kind of awkward name, and what its accessors must give.

use std::fmt::Display;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_core::AnyLayout;
use soa_core::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(i8)]
pub enum Side {
    Backward = -128,
    Forward = 5,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(i64)]
pub enum Era {
    First = i64::MIN,
    Last = i64::MAX,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(u64)]
pub enum Mask {
    None = 0,
    All = u64::MAX,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Cluster {
    pub pads: [u8; 3],
    pub charge: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Odd {
    pub class: u8,
    pub r#type: i8,
    #[soa(group = "hot")]
    pub filter: u16,
    pub default: i16,
    pub errno: u32,
    pub row: i32,
    pub bytes: u64,
    pub column_len: i64,
    #[soa(group = "hot")]
    pub λ: f32,
    pub double: f64,
    #[soa(group = "flags")]
    pub ok: bool,
    pub side: Side,
    pub era: Era,
    pub mask: Mask,
    pub pair: (u16, [f64; 1]),
    pub pair_0: u32,
    pub pair_0_2: u32,
    pub cov: [[f32; 3]; 2],
    pub clusters: [Cluster; 2],
}

/// One leaf: its accessor's name and indices, its Rust type, and its bits extended to 64.
pub struct Probe {
    pub name: &'static str,
    pub indices: Vec<usize>,
    #[cfg_attr(not(feature = "wgpu31"), expect(dead_code))]
    pub ty: &'static str,
    pub bits: u64,
}

pub fn probes(odd: &Odd) -> Vec<Probe> {
    let probe =
        |name, indices: &[usize], ty, bits| Probe { name, indices: indices.into(), ty, bits };
    let mut all = vec![
        probe("class", &[], "u8", odd.class.into()),
        probe("type", &[], "i8", odd.r#type as u64),
        probe("filter", &[], "u16", odd.filter.into()),
        probe("default", &[], "i16", odd.default as u64),
        probe("errno", &[], "u32", odd.errno.into()),
        probe("row", &[], "i32", odd.row as u64),
        probe("bytes", &[], "u64", odd.bytes),
        probe("column_len", &[], "i64", odd.column_len as u64),
        probe("u03bb", &[], "f32", odd.λ.to_bits().into()),
        probe("double", &[], "f64", odd.double.to_bits()),
        probe("ok", &[], "bool", odd.ok.into()),
        probe("side", &[], "i8", odd.side as u64),
        probe("era", &[], "i64", odd.era as u64),
        probe("mask", &[], "u64", odd.mask as u64),
        probe("pair_0_3", &[], "u16", odd.pair.0.into()),
        probe("pair_1", &[0], "f64", odd.pair.1[0].to_bits()),
        probe("pair_0", &[], "u32", odd.pair_0.into()),
        probe("pair_0_2", &[], "u32", odd.pair_0_2.into()),
    ];
    for (i, cluster) in odd.clusters.iter().enumerate() {
        all.push(probe("clusters_charge", &[i], "f32", cluster.charge.to_bits().into()));
        for j in 0..3 {
            all.push(probe("cov", &[i, j], "f32", odd.cov[i][j].to_bits().into()));
            all.push(probe("clusters_pads", &[i, j], "u8", cluster.pads[j].into()));
        }
    }
    all
}

/// The bits of every probe, row after row.
pub fn bits(rows: &[Odd]) -> Vec<u64> {
    rows.iter().flat_map(probes).map(|probe| probe.bits).collect()
}

pub fn rows(len: usize, seed: u64) -> Vec<Odd> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let row = |_| Odd {
        class: rng.random(),
        r#type: rng.random(),
        filter: rng.random(),
        default: rng.random(),
        errno: rng.random(),
        row: rng.random(),
        bytes: rng.random(),
        column_len: rng.random(),
        λ: rng.random(),
        double: rng.random(),
        ok: rng.random(),
        side: if rng.random() { Side::Backward } else { Side::Forward },
        era: if rng.random() { Era::First } else { Era::Last },
        mask: if rng.random() { Mask::None } else { Mask::All },
        pair: rng.random(),
        pair_0: rng.random(),
        pair_0_2: rng.random(),
        cov: rng.random(),
        clusters: [(); 2].map(|()| Cluster { pads: rng.random(), charge: rng.random() }),
    };
    (0..len).map(row).collect()
}

/// The last one splits arrays between groups.
pub fn layouts() -> Vec<AnyLayout> {
    let named = ["aos", "soa", "aosoa3", "aosoa8", "grouped"].map(|name| name.parse().unwrap());
    let split = Grouped::of::<Odd>(&[("a", &["cov[0][1]", "clusters[1]"]), ("b", &["cov[1]"])]);
    named.into_iter().chain([split.unwrap().to_any()]).collect()
}

/// With spare capacity, which gives it another column length than its upload has.
pub fn table(rows: &[Odd], layout: &AnyLayout) -> Table<Odd, AnyLayout> {
    let mut table = Table::with_layout(layout.clone());
    table.reserve(rows.len() + 100);
    table.extend(rows.iter().copied());
    table
}

#[track_caller]
pub fn assert_mentions(message: impl Display, words: &[&str]) {
    let message = message.to_string();
    for word in words {
        assert!(message.contains(word), "`{word}` is not in: {message}");
    }
}
