//! The rows in the host's memory, in front of the files. They are evicted as the device's are.

use super::ById;
use super::shards::Shards;
use super::spill::Spill;
use crate::Error;

pub(super) struct Warm {
    pub files: Shards,
    capacity: usize,
    row_size: usize,
    places: ById<usize>,
    entries: Vec<Entry>,
    /// A packed row for each entry.
    rows: Vec<u8>,
    hand: usize,
    spill: Spill,
    /// Whether a flush of all changes so far has failed, and told its caller.
    has_failed: bool,
}

struct Entry {
    id: u64,
    is_used: bool,
    /// Neither the files nor the spill have it yet.
    is_changed: bool,
}

impl Warm {
    pub(super) fn new(files: Shards, capacity: usize, row_size: usize) -> Self {
        Self {
            files,
            capacity,
            row_size,
            places: ById::default(),
            entries: Vec::new(),
            rows: Vec::new(),
            hand: 0,
            spill: Spill::default(),
            has_failed: false,
        }
    }

    /// The packed rows of `ids`, which ascend, and how many of them came from the files.
    pub(super) fn fetch(&mut self, ids: &[u64]) -> Result<(Vec<u8>, usize), Error> {
        let size = self.row_size;
        let (mut rows, mut cold) = (vec![0; ids.len() * size], Vec::new());
        for (nth, id) in ids.iter().enumerate() {
            match self.places.get(id) {
                Some(&place) => {
                    self.entries[place].is_used = true;
                    rows[nth * size..][..size].copy_from_slice(&self.rows[place * size..][..size]);
                }
                None => cold.push(nth),
            }
        }
        let mut stored = Vec::with_capacity(cold.len());
        for &nth in &cold {
            if !self.spill.get(ids[nth], &mut rows[nth * size..][..size])? {
                stored.push(nth);
            }
        }
        self.files.read(&Vec::from_iter(stored.iter().map(|&nth| ids[nth])), |index, row| {
            rows[stored[index] * size..][..size].copy_from_slice(row);
        })?;
        // Of more than there is room for, the first would only be evicted by the last.
        for &nth in &cold[cold.len().saturating_sub(self.capacity)..] {
            self.keep(ids[nth], &rows[nth * size..][..size], false)?;
        }
        Ok((rows, cold.len()))
    }

    pub(super) fn write(&mut self, id: u64, row: &[u8]) -> Result<(), Error> {
        // A file that is read-only says so now, and not at the flush.
        self.files.check_writable(id)?;
        self.has_failed = false;
        if self.capacity == 0 {
            return self.spill.put(id, row, self.files.path_of(id));
        }
        self.keep(id, row, true)
    }

    /// Writes all changed rows or none, and waits until the disk has them.
    pub(super) fn flush(&mut self) -> Result<(), Error> {
        let changed = self.entries.iter().filter(|entry| entry.is_changed).map(|entry| entry.id);
        let mut ids = Vec::from_iter(changed.chain(self.spill.ids()));
        ids.sort_unstable();
        ids.dedup();
        let flushed = self.files.flush(&ids, &mut |id, row| match self.places.get(&id) {
            Some(&place) => {
                row.copy_from_slice(&self.rows[place * self.row_size..][..self.row_size]);
                Ok(())
            }
            None => self.spill.get(id, row).map(drop),
        });
        self.has_failed = flushed.is_err();
        flushed?;
        self.entries.iter_mut().for_each(|entry| entry.is_changed = false);
        self.spill = Spill::default();
        Ok(())
    }

    fn keep(&mut self, id: u64, row: &[u8], is_changed: bool) -> Result<(), Error> {
        let entry = Entry { id, is_used: false, is_changed };
        let place = match self.places.get(&id) {
            Some(&place) => place,
            None if self.entries.len() < self.capacity => {
                self.places.insert(id, self.entries.len());
                self.entries.push(entry);
                self.rows.extend_from_slice(row);
                return Ok(());
            }
            None => {
                let place = self.evict()?;
                self.places.insert(id, place);
                place
            }
        };
        self.entries[place] = entry;
        self.rows[place * self.row_size..][..self.row_size].copy_from_slice(row);
        Ok(())
    }

    /// After an error, the row that was to go is still there.
    fn evict(&mut self) -> Result<usize, Error> {
        loop {
            let place = self.hand;
            self.hand = if place + 1 == self.entries.len() { 0 } else { place + 1 };
            let Entry { id, ref mut is_used, is_changed } = self.entries[place];
            if !std::mem::take(is_used) {
                if is_changed {
                    let row = &self.rows[place * self.row_size..][..self.row_size];
                    self.spill.put(id, row, self.files.path_of(id))?;
                }
                self.places.remove(&id);
                return Ok(place);
            }
        }
    }
}

impl Drop for Warm {
    fn drop(&mut self) {
        let is_known = self.has_failed || std::thread::panicking();
        if let Err(error) = self.flush() {
            assert!(is_known, "a row cache was dropped, and its changes are lost: {error}");
        }
    }
}
