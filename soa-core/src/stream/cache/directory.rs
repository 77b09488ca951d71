//! Which row each slot on the device will hold, once all planned batches have had their turn.
//!
//! A hand sweeps the slots, and passes over one that has had a hit since it last came by.

use std::ops::Range;

use super::ById;

/// No row has this id.
const EMPTY: u64 = u64::MAX;

pub(super) struct Directory {
    slots: ById<u32>,
    ids: Vec<u64>,
    marks: Vec<Mark>,
    hand: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Idle,
    Used,
    /// The batch that is being planned needs it.
    Pinned,
}

/// Where consecutive rows are.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub slot: usize,
    pub is_hit: bool,
}

impl Directory {
    pub(super) fn new(capacity: usize) -> Self {
        Self {
            slots: ById::default(),
            ids: vec![EMPTY; capacity],
            marks: vec![Mark::Idle; capacity],
            hand: 0,
        }
    }

    pub(super) fn clear(&mut self) {
        *self = Self::new(self.ids.len());
    }

    pub(super) fn forget(&mut self, id: u64) {
        if let Some(slot) = self.slots.remove(&id) {
            (self.ids[slot as usize], self.marks[slot as usize]) = (EMPTY, Mark::Idle);
        }
    }

    /// Gives consecutive slots to each of `extents`, which do not overlap and fit together.
    pub(super) fn assign(&mut self, extents: &[Range<u64>]) -> Vec<Place> {
        let places = self.try_assign(extents).unwrap_or_else(|| {
            // The hits lie so that they leave no gap that is long enough.
            self.clear();
            self.try_assign(extents).expect("they fit side by side")
        });
        for (extent, place) in extents.iter().zip(&places) {
            // A row that is never asked for again is the first to go.
            self.marks[place.slot..][..len(extent)].fill(if place.is_hit {
                Mark::Used
            } else {
                Mark::Idle
            });
        }
        places
    }

    fn try_assign(&mut self, extents: &[Range<u64>]) -> Option<Vec<Place>> {
        let hits = Vec::from_iter(extents.iter().map(|extent| self.pin(extent)));
        // Two sweeps find any single slot. Longer gaps are not looked for without end.
        let mut steps = 3 * self.ids.len();
        let place = |(extent, hit): (_, Option<usize>)| {
            let slot = hit.or_else(|| self.insert(extent, &mut steps))?;
            Some(Place { slot, is_hit: hit.is_some() })
        };
        extents.iter().zip(hits).map(place).collect()
    }

    /// The first slot of `extent`, if all its rows are there in order.
    fn pin(&mut self, extent: &Range<u64>) -> Option<usize> {
        let slot = *self.slots.get(&extent.start)? as usize;
        let is_whole = self.ids[slot..].iter().copied().take(len(extent)).eq(extent.clone());
        is_whole.then(|| self.marks[slot..][..len(extent)].fill(Mark::Pinned)).map(|()| slot)
    }

    fn insert(&mut self, extent: &Range<u64>, steps: &mut usize) -> Option<usize> {
        let mut gap = 0;
        while gap < len(extent) {
            *steps = steps.checked_sub(1)?;
            if self.hand == self.ids.len() {
                (self.hand, gap) = (0, 0);
            }
            let mark = &mut self.marks[self.hand];
            gap = if *mark == Mark::Idle { gap + 1 } else { 0 };
            if *mark == Mark::Used {
                *mark = Mark::Idle;
            }
            self.hand += 1;
        }
        for (slot, id) in (self.hand - gap..).zip(extent.clone()) {
            self.slots.remove(&self.ids[slot]);
            // A row has one slot, so that one change reaches all who will read it.
            if let Some(old) = self.slots.insert(id, slot as u32) {
                (self.ids[old as usize], self.marks[old as usize]) = (EMPTY, Mark::Idle);
            }
            (self.ids[slot], self.marks[slot]) = (id, Mark::Pinned);
        }
        Some(self.hand - gap)
    }
}

pub(super) fn len(extent: &Range<u64>) -> usize {
    (extent.end - extent.start) as usize
}
