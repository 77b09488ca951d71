//! The rows in the host's memory, in front of the files. They are evicted as the device's are.

use super::ById;
use super::shards::Shards;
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
}

struct Entry {
    id: u64,
    is_used: bool,
    /// The files do not have it yet.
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
        self.files.read(&Vec::from_iter(cold.iter().map(|&nth| ids[nth])), |index, row| {
            rows[cold[index] * size..][..size].copy_from_slice(row);
        })?;
        // Of more than there is room for, the first would only be evicted by the last.
        for &nth in &cold[cold.len().saturating_sub(self.capacity)..] {
            self.keep(ids[nth], &rows[nth * size..][..size], false)?;
        }
        Ok((rows, cold.len()))
    }

    pub(super) fn write(&mut self, id: u64, row: &[u8]) -> Result<(), Error> {
        if self.capacity == 0 {
            return self.files.write(id, row);
        }
        // A file that is read-only says so now, and not when the row is evicted.
        self.files.check_writable(id)?;
        self.keep(id, row, true)
    }

    /// Writes the changed rows, and waits until the disk has them.
    pub(super) fn flush(&mut self) -> Result<(), Error> {
        let mut changed =
            Vec::from_iter((0..self.entries.len()).filter(|&place| self.entries[place].is_changed));
        changed.sort_unstable_by_key(|&place| self.entries[place].id);
        changed.into_iter().try_for_each(|place| self.write_back(place))?;
        self.files.sync()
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
            if !std::mem::take(&mut self.entries[place].is_used) {
                self.write_back(place)?;
                self.places.remove(&self.entries[place].id);
                return Ok(place);
            }
        }
    }

    fn write_back(&mut self, place: usize) -> Result<(), Error> {
        let entry = &mut self.entries[place];
        if entry.is_changed {
            self.files.write(entry.id, &self.rows[place * self.row_size..][..self.row_size])?;
            entry.is_changed = false;
        }
        Ok(())
    }
}

impl Drop for Warm {
    fn drop(&mut self) {
        // Whoever wants to hear of a failure flushes first.
        let _ = self.flush();
    }
}
