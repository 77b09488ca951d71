//! Changed rows that the host has evicted. The row files get them only with the next flush, so that
//! a crash leaves those as the last flush did.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::ById;
use super::shards::{read_at, write_at};
use crate::Error;
use crate::error::{unreadable, unwritable};

#[derive(Default)]
pub(super) struct Spill {
    /// It has no name, and so goes with the process. With it comes its folder.
    file: Option<(File, PathBuf)>,
    places: ById<u64>,
}

impl Spill {
    /// The file is made beside `row_file`, since the system's temporary folder may be in memory.
    pub(super) fn put(&mut self, id: u64, row: &[u8], row_file: &Path) -> Result<(), Error> {
        let (file, folder) = match &mut self.file {
            Some(open) => open,
            none => {
                let folder = Path::new(".").join(row_file).with_file_name("");
                none.insert((tempfile::tempfile_in(&folder).map_err(unwritable(&folder))?, folder))
            }
        };
        let next = (self.places.len() * row.len()) as u64;
        let place = self.places.get(&id).copied().unwrap_or(next);
        write_at(file, place, row).map_err(unwritable(folder))?;
        self.places.insert(id, place);
        Ok(())
    }

    /// Fills `row`, and says whether it has that id.
    pub(super) fn get(&self, id: u64, row: &mut [u8]) -> Result<bool, Error> {
        let Some(((file, folder), &place)) = self.file.as_ref().zip(self.places.get(&id)) else {
            return Ok(false);
        };
        read_at(file, place, row).map(|()| true).map_err(unreadable(folder))
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = u64> {
        self.places.keys().copied()
    }
}
