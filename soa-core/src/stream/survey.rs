//! A look at files before they are read, so that each of several readers can take a part of them.

use crc32fast::Hasher;

use super::reader::{FileReader, Piece};
use crate::io::{self, Fingerprint, Selection, is_stream};
use crate::{AnyLayout, Error};

/// How many rows the files of a [`FileReader`] have, and what they were like then.
#[derive(Clone, Debug)]
pub struct Survey {
    reader: FileReader,
    files: Vec<Fingerprint>,
    rows: u64,
}

impl FileReader {
    /// Counts the rows. Gives nothing if a file is a pipe, or if its rows cannot be counted without
    /// decoding them all, as in CSV, and it `may_decode` none.
    ///
    /// # Errors
    ///
    /// As [`Table::read_file`](crate::Table::read_file), but most bad values go unnoticed.
    pub fn survey(self, may_decode: bool) -> Result<Option<Survey>, Error> {
        if self.paths.iter().any(|path| is_stream(path)) {
            return Ok(None);
        }
        let mut options = self.options.clone();
        (options.selection, options.skip_log) = (Selection::default().within(0..0), None);
        let (mut tables, mut files) = (self.empty(&AnyLayout::Soa)?, Vec::new());
        let mut destinations = self.destinations(&mut tables);
        for path in &self.paths {
            let (mut file, mut has_given_up) = (Fingerprint::of(path)?, false);
            let read = io::read_in_pieces(path, &mut destinations, &options, &mut |decoded| {
                decoded.iter_mut().for_each(|destination| destination.table.truncate(0));
                has_given_up = !may_decode;
                if has_given_up { Err(Error::other("rows were decoded")) } else { Ok(()) }
            });
            if has_given_up {
                return Ok(None);
            }
            file.sources = read?;
            files.push(file);
        }
        let rows = destinations.first().map_or(0, |first| first.rows_seen);
        Ok(Some(Survey { reader: self, files, rows }))
    }
}

impl Survey {
    /// The rows of all files.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// A checksum of what the file system says of the files. It is another for a file that has been
    /// written to, and for a copy.
    pub fn identity(&self) -> u32 {
        let mut checksum = Hasher::new();
        self.files.iter().for_each(|file| file.add_identity(&mut checksum));
        checksum.finalize()
    }

    /// A checksum of the stored bytes that the rows come from. It reads them, and decodes nothing.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, or has changed since the survey.
    pub fn content(&self) -> Result<u32, Error> {
        let mut checksum = Hasher::new();
        self.files.iter().try_for_each(|file| file.add_content(&mut checksum))?;
        Ok(checksum.finalize())
    }

    /// As [`FileReader::pieces`], with only the rows of `selection`. The others are not decoded, as
    /// far as the format allows.
    ///
    /// # Errors
    ///
    /// As [`FileReader::pieces`]. The last item is also an error if a file has changed since the survey.
    pub fn pieces(
        &self,
        selection: Selection,
    ) -> Result<impl Iterator<Item = Result<Piece, Error>> + Send + use<>, Error> {
        let (mut reader, files) = (self.reader.clone(), self.files.clone());
        reader.options.selection = selection;
        reader.checked_pieces(move |file| files[file].check())
    }
}
