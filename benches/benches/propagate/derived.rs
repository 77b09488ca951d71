//! The loop on soa_derive, in each of the ways that its users write it. All inline the plain
//! function, and write back only the fields that it changes.

use soa_derive::StructOfArray;
use soa_kernels::{Step, Track};

use crate::contenders::{Input, Storage};

macro_rules! columns {
    (changed: $($changed:ident)*; kept: $($kept:ident: $ty:ty),*; covariance: $($c:ident)*) => {
        /// With a column for each covariance.
        #[derive(Clone, StructOfArray)]
        #[soa_derive(Clone)]
        pub struct Flat {
            $(pub $changed: f32,)*
            $(pub $kept: $ty,)*
            $(pub $c: f32,)*
            pub to_x: f32,
            pub bz: f32,
            pub ok: bool,
        }

        /// With the array as it is, which soa_derive keeps in one column.
        #[derive(Clone, StructOfArray)]
        #[soa_derive(Clone)]
        pub struct Whole {
            $(pub $changed: f32,)*
            $(pub $kept: $ty,)*
            pub c: [f32; 15],
            pub to_x: f32,
            pub bz: f32,
            pub ok: bool,
        }

        #[derive(Clone)]
        pub struct Indexed(FlatVec);

        #[derive(Clone)]
        pub struct Iterated(pub Indexed);

        impl Indexed {
            pub fn new((tracks, steps): &Input) -> Self {
                let flatten = |(&track, &Step { to_x, bz, ok }): (&Track, &Step)| {
                    let Track { $($changed,)* $($kept,)* c: [$($c),*] } = track;
                    Flat { $($changed,)* $($kept,)* $($c,)* to_x, bz, ok }
                };
                Self(tracks.iter().zip(steps).map(flatten).collect())
            }
        }

        impl Storage for Indexed {
            fn copy_from(&mut self, other: &Self) {
                copy_columns!(self.0, other.0; $($changed)* $($kept)* $($c)* to_x bz ok);
            }

            fn propagate(&mut self) {
                // Slices cut to one length let the optimiser drop the bounds checks.
                let (len, all) = (self.0.len(), &mut self.0);
                $(let $changed = &mut all.$changed[..len];)*
                $(let $kept = &all.$kept[..len];)*
                $(let $c = &mut all.$c[..len];)*
                let (to_x, bz, ok) = (&all.to_x[..len], &all.bz[..len], &mut all.ok[..len]);
                for i in 0..len {
                    let mut track = Track { $($changed: $changed[i],)* $($kept: $kept[i],)* c: [$($c[i]),*] };
                    ok[i] = track.propagate_to(to_x[i], bz[i]);
                    $($changed[i] = track.$changed;)*
                    [$($c[i]),*] = track.c;
                }
            }

            fn rows(&self) -> Input {
                let unflatten = |row: FlatRef<'_>| {
                    let Flat { $($changed,)* $($kept,)* $($c,)* to_x, bz, ok } = row.to_owned();
                    (Track { $($changed,)* $($kept,)* c: [$($c),*] }, Step { to_x, bz, ok })
                };
                self.0.iter().map(unflatten).unzip()
            }
        }

        impl Storage for Iterated {
            fn copy_from(&mut self, other: &Self) {
                self.0.copy_from(&other.0);
            }

            fn propagate(&mut self) {
                for row in self.0.0.iter_mut() {
                    let mut track = Track { $($changed: *row.$changed,)* $($kept: *row.$kept,)* c: [$(*row.$c),*] };
                    *row.ok = track.propagate_to(*row.to_x, *row.bz);
                    $(*row.$changed = track.$changed;)*
                    [$(*row.$c),*] = track.c;
                }
            }

            fn rows(&self) -> Input {
                self.0.rows()
            }
        }

        pub fn whole_covariances((tracks, steps): &Input) -> WholeVec {
            let join = |(&Track { $($changed,)* $($kept,)* c }, &Step { to_x, bz, ok })| {
                Whole { $($changed,)* $($kept,)* c, to_x, bz, ok }
            };
            tracks.iter().zip(steps).map(join).collect()
        }

        impl Storage for WholeVec {
            fn copy_from(&mut self, other: &Self) {
                copy_columns!(self, other; $($changed)* $($kept)* c to_x bz ok);
            }

            fn propagate(&mut self) {
                for row in self.iter_mut() {
                    let mut track = Track { $($changed: *row.$changed,)* $($kept: *row.$kept,)* c: *row.c };
                    *row.ok = track.propagate_to(*row.to_x, *row.bz);
                    $(*row.$changed = track.$changed;)*
                    *row.c = track.c;
                }
            }

            fn rows(&self) -> Input {
                let split = |row: WholeRef<'_>| {
                    let Whole { $($changed,)* $($kept,)* c, to_x, bz, ok } = row.to_owned();
                    (Track { $($changed,)* $($kept,)* c }, Step { to_x, bz, ok })
                };
                self.iter().map(split).unzip()
            }
        }
    };
}

macro_rules! copy_columns {
    ($to:expr, $from:expr; $($column:ident)*) => {
        $($to.$column.clone_from(&$from.$column);)*
    };
}

columns! {
    changed: x y z snp;
    kept: alpha: f32, tgl: f32, q2pt: f32, abs_charge: u8, pid: u8, user: u16;
    covariance: c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 c10 c11 c12 c13 c14
}
