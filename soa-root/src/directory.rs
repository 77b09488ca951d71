//! A file's header, and the keys in its directories.

use std::collections::{HashSet, VecDeque};

use crate::bytes::Bytes;
use crate::error::{Error, Result};
use crate::key::Key;
use crate::source::Source;

/// The bytes that hold all we need of the file's header, or of a directory's.
const HEADER_LEN: u64 = 64;

/// Each key below a folder repeats its path, so the path's length must be bounded.
const LONGEST_PATH: usize = 4096;

pub(crate) struct Header {
    /// Where the top directory's own header is.
    top: u64,
    /// The position and length of the record that describes the file's classes.
    pub(crate) streamers: (u64, u32),
}

impl Header {
    pub(crate) fn read(source: &Source) -> Result<Self> {
        let header = source.read(0, HEADER_LEN.min(source.len()))?;
        let bytes = &mut Bytes::new(header.strip_prefix(b"root").ok_or(Error::NotRoot)?);
        let is_wide = bytes.u32()? >= 1_000_000;
        let begin = bytes.u32()?;
        let end = bytes.file_position(is_wide)?;
        let _free_list = (bytes.file_position(is_wide)?, bytes.u32()?, bytes.u32()?);
        let name_len = bytes.u32()?;
        let _units_and_compression = bytes.take(5)?;
        let streamers = (bytes.file_position(is_wide)?, bytes.u32()?);
        if end > source.len() {
            let len = source.len();
            return Err(Error::damaged(format!("the file has {len} of its {end} bytes")));
        }
        Ok(Self { top: u64::from(begin) + u64::from(name_len), streamers })
    }

    /// The keys that are `wanted`, with their paths. A folder's come in its order.
    ///
    /// They are from the folders on the path `along`, or without one from all.
    pub(crate) fn keys(
        &self,
        source: &Source,
        along: Option<&str>,
        wanted: impl Fn(&Key) -> bool,
    ) -> Result<Vec<(String, Key)>> {
        let mut found = Vec::new();
        let mut folders = VecDeque::from([(String::new(), self.top)]);
        let mut seen = HashSet::new();
        // Lists of keys do not overlap, so together they are shorter than the file.
        let mut budget = source.len();
        while let Some((folder, position)) = folders.pop_front() {
            let keys = read_keys(source, position, position == self.top, &mut budget)
                .map_err(|error| error.within(format_args!("the folder \"/{folder}\"")))?;
            for key in keys {
                let path = || format!("{folder}{}", key.name);
                if matches!(&*key.class, "TDirectory" | "TDirectoryFile") {
                    if folder.len() + key.name.len() > LONGEST_PATH {
                        let cause = format!("a folder's path has over {LONGEST_PATH} bytes");
                        return Err(Error::unsupported(cause));
                    }
                    let position = key.start.saturating_add(key.key_len.into());
                    let inner = path() + "/";
                    if along.is_none_or(|along| along.starts_with(&inner)) && seen.insert(position)
                    {
                        folders.push_back((inner, position));
                    }
                } else if wanted(&key) {
                    found.push((path(), key));
                }
            }
        }
        Ok(found)
    }
}

/// The keys of the directory whose header is at `position`.
fn read_keys(source: &Source, position: u64, is_top: bool, budget: &mut u64) -> Result<Vec<Key>> {
    let header = source.read(position, HEADER_LEN.min(source.len().saturating_sub(position)))?;
    let bytes = &mut Bytes::new(&header);
    let is_wide = bytes.u16()? > 1000;
    let _dates = bytes.take(8)?;
    let len = u64::from(bytes.u32()?);
    let _name_len = bytes.u32()?;
    let _own_and_parent = (bytes.file_position(is_wide)?, bytes.file_position(is_wide)?);
    let start = bytes.file_position(is_wide)?;
    if start == 0 && is_top {
        return Err(Error::damaged(
            "it has no list of keys, so the file was never closed; ROOT can recover such a file",
        ));
    } else if start == 0 {
        return Ok(Vec::new());
    }
    *budget = budget.checked_sub(len).ok_or_else(|| Error::damaged("too many keys are listed"))?;
    source.check(start, len)?;
    // Some writers leave the wider positions of a large key out of the length.
    let list = source.read(start, (len + 8).min(source.len() - start))?;
    let bytes = &mut Bytes::new(&list);
    Key::parse(bytes)?;
    (0..bytes.u32()?).map(|_| Key::parse(bytes)).collect()
}
