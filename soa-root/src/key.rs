//! The header of each record in a file, which says what it holds and where.

use crate::bytes::Bytes;
use crate::compression::{check_lengths, decompress};
use crate::error::{Error, Result};
use crate::source::Source;

/// ROOT's byte counts have 30 bits, so it writes no longer object.
const LONGEST_OBJECT: u32 = 1 << 30;

/// How far large metadata may expand. Otherwise opening a file of 40 kB could take a gigabyte.
const MOST_EXPANSION: usize = 256;

/// A `TKey`.
#[derive(Clone, Debug)]
pub(crate) struct Key {
    /// Where the record starts in the file.
    pub(crate) start: u64,
    /// The bytes of the record in the file, with its key.
    pub(crate) stored_len: u32,
    pub(crate) key_len: u16,
    /// The bytes of the object after decompression.
    pub(crate) object_len: u32,
    pub(crate) cycle: u16,
    pub(crate) class: String,
    pub(crate) name: String,
}

impl Key {
    pub(crate) fn parse(bytes: &mut Bytes) -> Result<Self> {
        let stored_len = bytes.u32()?;
        let is_wide = bytes.u16()? > 1000;
        let object_len = bytes.u32()?;
        let _date = bytes.u32()?;
        let key_len = bytes.u16()?;
        // A negative cycle marks a key that purging keeps.
        let cycle = bytes.u16()?.cast_signed().unsigned_abs();
        let start = bytes.file_position(is_wide)?;
        let _directory = bytes.file_position(is_wide)?;
        let (class, name) = (bytes.string()?.into_owned(), bytes.string()?.into_owned());
        let _title = bytes.string()?;
        Ok(Self { start, stored_len, key_len, object_len, cycle, class, name })
    }

    /// The object's bytes, decompressed.
    pub(crate) fn object(&self, source: &Source) -> Result<Vec<u8>> {
        let record = source.read(self.start, self.stored_len.into())?;
        // A key has no checksum, but the directory's copy and the record's own must agree.
        // Renaming an object changes only the directory's.
        let own = Self::parse(&mut Bytes::new(&record))?;
        let facts = |key: &Self| (key.stored_len, key.key_len, key.object_len);
        if facts(&own) != facts(self) {
            return Err(Error::damaged("a key differs from its directory's copy"));
        }
        self.unpack(&record)
    }

    /// The object in `record`, which starts with this key.
    pub(crate) fn unpack(&self, record: &[u8]) -> Result<Vec<u8>> {
        let stored = record.get(self.key_len.into()..self.stored_len as usize);
        let stored = stored
            .filter(|_| self.object_len <= LONGEST_OBJECT)
            .ok_or_else(|| Error::damaged("a key has impossible lengths"))?;
        // A record that reuses a gap in the file may be longer than its object.
        if let Some(plain) = stored.get(..self.object_len as usize) {
            return Ok(plain.to_vec());
        }
        check_lengths(stored, self.object_len as usize)?;
        if self.object_len as usize > stored.len().saturating_mul(MOST_EXPANSION).max(64 << 20) {
            return Err(Error::unsupported(format!(
                "metadata that expands from {} to {} bytes is not read",
                stored.len(),
                self.object_len
            )));
        }
        let mut object = Vec::new();
        decompress(stored, self.object_len as usize, &mut object)?;
        Ok(object)
    }
}
