//! The same propagation on each kind of storage.

use soa_core::prelude::*;
use soa_kernels::{Step, Track, propagate};

pub type Input = (Vec<Track>, Vec<Step>);

pub trait Contender {
    /// Puts the input back, since a second propagation to the same plane does nothing.
    fn restore(&mut self);
    fn propagate(&mut self);
    fn rows(&self) -> Input;
}

pub fn all(input: &Input) -> Vec<(&'static str, Box<dyn Contender>)> {
    vec![
        ("soa_derive", Restorable::boxed(derived::columns(input))),
        ("Vec<Track>", Restorable::boxed(input.clone())),
        ("Aos", Restorable::boxed(tables::<Aos>(input))),
        ("Soa", Restorable::boxed(tables::<Soa>(input))),
        ("Aosoa<8>", Restorable::boxed(tables::<Aosoa<8>>(input))),
        ("Aosoa<32>", Restorable::boxed(tables::<Aosoa<32>>(input))),
    ]
}

trait Storage: Clone + 'static {
    /// Copies into the memory that `self` has, so that no contender meets fresh pages.
    fn copy_from(&mut self, other: &Self);
    fn propagate(&mut self);
    fn rows(&self) -> Input;
}

struct Restorable<S> {
    start: S,
    working: S,
}

impl<S: Storage> Restorable<S> {
    fn boxed(start: S) -> Box<dyn Contender> {
        Box::new(Self { working: start.clone(), start })
    }
}

impl<S: Storage> Contender for Restorable<S> {
    fn restore(&mut self) {
        self.working.copy_from(&self.start);
    }

    fn propagate(&mut self) {
        self.working.propagate();
    }

    fn rows(&self) -> Input {
        self.working.rows()
    }
}

fn tables<L: Layout + Default>((tracks, steps): &Input) -> (Table<Track, L>, Table<Step, L>) {
    (tracks.iter().copied().collect(), steps.iter().copied().collect())
}

impl<L: Layout> Storage for (Table<Track, L>, Table<Step, L>) {
    fn copy_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
        self.1.clone_from(&other.1);
    }

    fn propagate(&mut self) {
        propagate::run(&mut self.0, &mut self.1).expect("one length, and nothing that can fault");
    }

    fn rows(&self) -> Input {
        (self.0.to_vec(), self.1.to_vec())
    }
}

impl Storage for Input {
    fn copy_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
        self.1.clone_from(&other.1);
    }

    fn propagate(&mut self) {
        for (track, step) in self.0.iter_mut().zip(&mut self.1) {
            propagate(track, step);
        }
    }

    fn rows(&self) -> Input {
        self.clone()
    }
}

/// soa_derive at its best: a column for each covariance, no bounds checks, the plain function
/// inlined, and only the fields that change written back.
mod derived {
    use soa_derive::StructOfArray;
    use soa_kernels::{Step, Track};

    use super::{Input, Storage};

    macro_rules! flat_track {
        (changed: $($changed:ident)*; kept: $($kept:ident: $ty:ty),*; covariance: $($c:ident)*) => {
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

            pub type Columns = FlatVec;

            pub fn columns((tracks, steps): &Input) -> Columns {
                let flatten = |(&track, &Step { to_x, bz, ok }): (&Track, &Step)| {
                    let Track { $($changed,)* $($kept,)* c: [$($c),*] } = track;
                    Flat { $($changed,)* $($kept,)* $($c,)* to_x, bz, ok }
                };
                tracks.iter().zip(steps).map(flatten).collect()
            }

            impl Storage for Columns {
                fn copy_from(&mut self, other: &Self) {
                    $(self.$changed.clone_from(&other.$changed);)*
                    $(self.$kept.clone_from(&other.$kept);)*
                    $(self.$c.clone_from(&other.$c);)*
                    self.to_x.clone_from(&other.to_x);
                    self.bz.clone_from(&other.bz);
                    self.ok.clone_from(&other.ok);
                }

                fn propagate(&mut self) {
                    // Slices cut to one length let the optimiser drop the checks. This is faster
                    // than `iter_mut`, which zips an iterator for each field.
                    let len = self.len();
                    $(let $changed = &mut self.$changed[..len];)*
                    $(let $kept = &self.$kept[..len];)*
                    $(let $c = &mut self.$c[..len];)*
                    let (to_x, bz, ok) = (&self.to_x[..len], &self.bz[..len], &mut self.ok[..len]);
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
                    self.iter().map(unflatten).unzip()
                }
            }
        };
    }

    flat_track! {
        changed: x y z snp;
        kept: alpha: f32, tgl: f32, q2pt: f32, abs_charge: u8, pid: u8, user: u16;
        covariance: c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 c10 c11 c12 c13 c14
    }
}
