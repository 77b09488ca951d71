//! The same propagation on each kind of storage.

use soa_core::prelude::*;
use soa_kernels::{Step, Track, propagate};

use crate::derived;

pub type Input = (Vec<Track>, Vec<Step>);

pub trait Contender {
    /// Puts the input back, since a second propagation to the same plane does nothing.
    fn restore(&mut self);
    fn propagate(&mut self);
    fn rows(&self) -> Input;
}

pub fn all(input: &Input) -> Vec<(&'static str, Box<dyn Contender>)> {
    vec![
        ("soa_derive, indexed", Restorable::boxed(derived::Indexed::new(input))),
        (
            "soa_derive, iter_mut",
            Restorable::boxed(derived::Iterated(derived::Indexed::new(input))),
        ),
        ("soa_derive, c whole", Restorable::boxed(derived::whole_covariances(input))),
        ("Vec<Track>", Restorable::boxed(input.clone())),
        ("Aos", Restorable::boxed(tables::<Aos>(input))),
        ("Soa", Restorable::boxed(tables::<Soa>(input))),
        ("Aosoa<8>", Restorable::boxed(tables::<Aosoa<8>>(input))),
        ("Aosoa<32>", Restorable::boxed(tables::<Aosoa<32>>(input))),
    ]
}

pub trait Storage: Clone + 'static {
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
