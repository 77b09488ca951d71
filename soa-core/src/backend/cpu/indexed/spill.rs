//! Whole exact sums, for the few slots that have a term outside their window.

use crate::kernel::accumulators::exact::{ExactSum, Format};
use crate::scalar::Primitive;

#[derive(Default)]
pub(super) struct Spill {
    /// For each slot, 0 or else 1 more than its index in `slots`. It is empty until it is needed.
    places: Vec<u32>,
    slots: Vec<u32>,
    words: Vec<u32>,
}

impl Spill {
    /// The sum of `P`s for `slot`, which is one of `len`.
    #[inline]
    pub(super) fn sum<P: Primitive>(&mut self, slot: usize, len: usize) -> ExactSum<'_> {
        let words = Format::of(P::TYPE).words() as usize;
        if self.places.is_empty() {
            self.places = vec![0; len];
        }
        if self.places[slot] == 0 {
            self.slots.push(slot as u32);
            self.words.resize(self.slots.len() * words, 0);
            self.places[slot] = self.slots.len() as u32;
        }
        ExactSum(&mut self.words[(self.places[slot] as usize - 1) * words..][..words])
    }

    /// Each slot that has a sum, and its words.
    pub(super) fn sums<P: Primitive>(&mut self) -> impl Iterator<Item = (usize, &mut [u32])> {
        let sums = self.words.chunks_mut(Format::of(P::TYPE).words() as usize);
        self.slots.iter().map(|&slot| slot as usize).zip(sums)
    }
}
