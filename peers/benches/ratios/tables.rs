//! Tables of tracks without a kernel: conversion, push, iteration and sorting.

use std::hint::black_box;

use soa_core::prelude::*;
use soa_kernels::{Step, Track};
use soa_peers::Contender;
use soa_rs::Soars;

use crate::report::{Goal, Report};
use crate::turns::{contender, race_alike};
use crate::{SIZES, input};

/// A track for each peer, with a column for each leaf, as ours has.
macro_rules! peers {
    ($($field:ident: $ty:ty),*; $($c:ident)*) => {
        #[derive(Clone, Copy, soa_derive::StructOfArray)]
        pub struct Derived { $(pub $field: $ty,)* $(pub $c: f32,)* }

        #[derive(Clone, Copy, Soars)]
        pub struct Rs { $(pub $field: $ty,)* $(pub $c: f32,)* }

        impl From<RsRef<'_>> for Rs {
            #[inline]
            fn from(row: RsRef<'_>) -> Self {
                Self { $($field: *row.$field,)* $($c: *row.$c),* }
            }
        }

        peers!(@from Derived; $($field)*; $($c)*);
        peers!(@from Rs; $($field)*; $($c)*);
    };
    (@from $peer:ident; $($field:ident)*; $($c:ident)*) => {
        impl From<&Track> for $peer {
            #[inline]
            fn from(&Track { $($field,)* c: [$($c),*] }: &Track) -> Self {
                Self { $($field,)* $($c),* }
            }
        }
    };
}
peers!(x: f32, alpha: f32, y: f32, z: f32, snp: f32, tgl: f32, q2pt: f32, abs_charge: u8, pid: u8, user: u16;
    c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 c10 c11 c12 c13 c14);

pub fn measure(report: &mut Report) {
    for rows in SIZES {
        let (tracks, _): (Vec<Track>, Vec<Step>) = input("propagate", rows).typed();
        if rows == SIZES[1] {
            convert(report, &tracks);
        }
        push(report, &tracks);
        iterate(report, &tracks);
        sort(report, &tracks);
    }
}

/// Into memory that has been used before: the system takes longer to clear new pages than all this.
fn convert(report: &mut Report, tracks: &[Track]) {
    let (aos, soa) = (Table::<_, Aos>::from(tracks), Table::<_, Soa>::from(tracks));
    let mut to_soa = contender(soa.clone(), |_| {}, |to| to.copy_from_view(aos.as_view()));
    let mut to_aos = contender(aos.clone(), |_| {}, |to| to.copy_from_view(soa.as_view()));
    to_soa.state.fill(Track::default());
    to_aos.state.fill(Track::default());
    let mut copy = contender(tracks.to_vec(), |_| {}, |to| to.copy_from_slice(tracks));
    let [a, b, c] = race_alike(tracks.len(), [&mut to_soa, &mut to_aos, &mut copy]);
    assert!(to_soa.state == soa && to_aos.state == aos);
    report.compare(("`Aos` to `Soa`", &a), tracks.len(), ("`memcpy`", &c), Goal::Time(1.5));
    report.compare(("`Soa` to `Aos`", &b), tracks.len(), ("`memcpy`", &c), Goal::Time(1.5));
}

fn against_the_faster(report: &mut Report, what: &str, rows: usize, all: [&mut dyn Contender; 3]) {
    let [ours, derived, rs] = race_alike(rows, all);
    let faster =
        if derived.median() < rs.median() { ("soa_derive", &derived) } else { ("soa-rs", &rs) };
    report.compare((what, &ours), rows, faster, Goal::Time(1.05));
}

/// From no capacity, and into capacity that is there.
fn push(report: &mut Report, tracks: &[Track]) {
    macro_rules! pushing {
        ($new:expr, $grows:expr, $convert:expr) => {
            contender(
                $new,
                |all| if $grows { *all = $new } else { all.clear() },
                |all| black_box(tracks).iter().for_each(|track| all.push($convert(track))),
            )
        };
    }
    for (what, grows) in [("push, growing", true), ("push, with room", false)] {
        let mut ours = pushing!(Table::<Track>::new(), grows, Track::clone);
        let mut derived = pushing!(DerivedVec::new(), grows, Derived::from);
        let mut rs = pushing!(soa_rs::Soa::<Rs>::new(), grows, Rs::from);
        against_the_faster(report, what, tracks.len(), [&mut ours, &mut derived, &mut rs]);
        assert!(ours.state.to_vec() == tracks);
        assert!(derived.state.z == rs.state.z() && rs.state.z() == ours.state.columns().z);
    }
}

fn iterate(report: &mut Report, tracks: &[Track]) {
    macro_rules! iterating {
        ($all:expr) => {
            contender(
                $all,
                |_| {},
                |all| {
                    for track in all.iter_mut() {
                        *track.z += *track.tgl * *track.x;
                    }
                },
            )
        };
    }
    let mut ours = iterating!(Table::<Track>::from(tracks));
    let mut derived = iterating!(tracks.iter().map(Derived::from).collect::<DerivedVec>());
    let mut rs = iterating!(tracks.iter().map(Rs::from).collect::<soa_rs::Soa<_>>());
    against_the_faster(report, "iterate", tracks.len(), [&mut ours, &mut derived, &mut rs]);
    assert!(derived.state.z == rs.state.z() && rs.state.z() == ours.state.columns().z);
}

/// soa-rs cannot sort, so its user sorts the keys with their indices, and collects the rows anew.
fn sort(report: &mut Report, tracks: &[Track]) {
    let start = Table::<Track>::from(tracks);
    let mut ours = contender(
        start.clone(),
        |all| all.clone_from(&start),
        |all| all.sort_by_key(|track| track.x.to_bits()),
    );
    let mut derived = contender(
        DerivedVec::new(),
        |all| {
            all.clear();
            all.extend(tracks.iter().map(Derived::from));
        },
        |all| all.as_mut_slice().sort_by_key(|track| track.x.to_bits()),
    );
    let rows: Vec<_> = tracks.iter().map(Rs::from).collect();
    let mut rs = contender(
        soa_rs::Soa::<Rs>::new(),
        |all| *all = rows.iter().copied().collect(),
        |all| {
            let mut keys: Vec<_> = all.x().iter().map(|x| x.to_bits()).zip(0_u32..).collect();
            keys.sort_unstable();
            *all = keys.iter().map(|&(_, row)| Rs::from(all.idx(row as usize))).collect();
        },
    );
    against_the_faster(report, "sort", tracks.len(), [&mut ours, &mut derived, &mut rs]);
    assert!(derived.state.z == rs.state.z() && rs.state.z() == ours.state.columns().z);
}
