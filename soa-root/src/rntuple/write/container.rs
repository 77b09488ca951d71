//! The ROOT file around the RNTuple: its header, its directory and a key for each blob.

use std::cell::RefCell;
use std::hash::Hasher;
use std::io::{self, Seek, SeekFrom, Write};

use twox_hash::XxHash64;

use super::streamer::{self, Out};
use crate::rntuple::anchor::{CLASS, Link};

/// ROOT's code for zstd at its level 1, which is zstd's own level 2.
pub(super) const COMPRESSION: u32 = 501;
const ZSTD_LEVEL: i32 = 2;

/// 6.34.00, the first release with this format.
const ROOT_VERSION: u32 = 63400;

/// Where the directory's record is.
const BEGIN: u64 = 100;

/// Past this, positions take 64 bits.
const NARROW_END: u64 = 2_000_000_000;

/// The first day that ROOT can express, 1995-01-01. The real one would make equal rows give different files.
const DATE: u32 = 1 << 22 | 1 << 17;

thread_local! {
    static ZSTD: RefCell<zstd::zstd_safe::CCtx<'static>> = RefCell::default();
}

/// `bytes` as ROOT's compressed blocks, or as they are if those are no shorter.
pub(super) fn compress(bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    let mut stored = Vec::new();
    // A block's lengths have 24 bits, and compression may lengthen it.
    for block in bytes.chunks(8 << 20) {
        let mut data = Vec::with_capacity(zstd::zstd_safe::compress_bound(block.len()));
        ZSTD.with_borrow_mut(|state| state.compress(&mut data, block, ZSTD_LEVEL))
            .map_err(|code| io::Error::other(zstd::zstd_safe::get_error_name(code)))?;
        stored.extend(b"ZS\x01");
        stored.extend(&data.len().to_le_bytes()[..3]);
        stored.extend(&block.len().to_le_bytes()[..3]);
        stored.extend(data);
    }
    Ok(if stored.len() < bytes.len() { stored } else { bytes })
}

/// Where a record is, with its key.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u64,
    len: u32,
}

/// The records that the file's header and its directory point to.
#[derive(Default)]
struct Ending {
    keys: Span,
    classes: Span,
    free: Span,
}

pub(super) struct Container<W> {
    out: W,
    /// Of the RNTuple. It also stands for the file's own name, which ROOT does not use.
    name: String,
    end: u64,
    /// Of the blobs. It makes the file's unique ID.
    hash: XxHash64,
}

impl<W: Write + Seek> Container<W> {
    pub(super) fn new(out: W, name: &str) -> io::Result<Self> {
        let mut file = Self { out, name: name.into(), end: 0, hash: XxHash64::with_seed(0) };
        file.end = file.write_start(&Ending::default())?;
        Ok(file)
    }

    /// Writes bytes that stand for `len` uncompressed ones, and gives their position.
    pub(super) fn add_blob(&mut self, stored: &[u8], len: u64) -> io::Result<u64> {
        // The tail has a checksum, or is short.
        self.hash.write(&stored[stored.len().saturating_sub(64)..]);
        self.add(&key(["RBlob", "", ""], self.end, stored.len(), len), stored)?;
        Ok(self.end - stored.len() as u64)
    }

    fn add(&mut self, key: &[u8], data: &[u8]) -> io::Result<Span> {
        self.out.write_all(key)?;
        self.out.write_all(data)?;
        let span = Span { start: self.end, len: (key.len() + data.len()) as u32 };
        self.end += u64::from(span.len);
        Ok(span)
    }

    /// The key of an uncompressed record at the end.
    fn plain_key(&self, class: &str, len: usize) -> Vec<u8> {
        key([class, &self.name, ""], self.end, len, len as u64)
    }

    pub(super) fn finish(mut self, header: Link, footer: Link) -> io::Result<W> {
        let anchor = streamer::anchor(header, footer);
        let anchor_key = self.plain_key(CLASS, anchor.len());
        self.add(&anchor_key, &anchor)?;

        let mut list = Out::default();
        list.u32(1).bytes(&anchor_key);
        let keys = self.add(&self.plain_key("TFile", list.0.len()), &list.0)?;

        let classes = streamer::classes();
        let (len, stored) = (classes.len() as u64, compress(classes)?);
        let names = ["TList", "StreamerInfo", "Doubly linked list"];
        let classes = self.add(&key(names, self.end, stored.len(), len), &stored)?;

        // The one free segment starts after its own record. ROOT lengthens it as the file grows.
        let data_start = self.end + self.plain_key("TFile", 0).len() as u64;
        let is_wide = data_start + 10 >= NARROW_END;
        let end = data_start + if is_wide { 18 } else { 10 };
        let last = if is_wide { (end + 1).next_multiple_of(NARROW_END) } else { NARROW_END };
        let mut segment = Out::default();
        segment.u16(version(1, is_wide)).position(end, is_wide).position(last, is_wide);
        let free = self.add(&self.plain_key("TFile", segment.0.len()), &segment.0)?;

        self.write_start(&Ending { keys, classes, free })?;
        self.out.seek(SeekFrom::Start(self.end))?;
        self.out.flush()?;
        Ok(self.out)
    }

    /// Writes the file's header and its directory, and gives their length, which is always the same.
    fn write_start(&mut self, Ending { keys, classes, free }: &Ending) -> io::Result<u64> {
        let is_wide = self.end > NARROW_END;
        let mut id = Out::default();
        id.u16(1).u64(self.hash.finish()).u64(self.end);

        let mut directory = Out::default();
        let names_len = directory.string(&self.name).string("").0.len();
        // ROOT rewrites the directory in place, so it always has room for wide positions.
        let len = names_len + 60;
        let key = key(["TFile", &self.name, ""], BEGIN, len, len as u64);
        let name_len = (key.len() + names_len) as u32;
        directory.u16(version(5, is_wide)).u32(DATE).u32(DATE).u32(keys.len).u32(name_len);
        directory.position(BEGIN, is_wide).position(0, is_wide).position(keys.start, is_wide);
        directory.bytes(&id.0).0.resize(len, 0);

        let mut out = Out::default();
        out.bytes(b"root").u32(ROOT_VERSION + 1_000_000 * u32::from(is_wide)).u32(BEGIN as u32);
        out.position(self.end, is_wide).position(free.start, is_wide).u32(free.len).u32(1);
        out.u32(name_len).u8(if is_wide { 8 } else { 4 }).u32(COMPRESSION);
        out.position(classes.start, is_wide).u32(classes.len).bytes(&id.0);
        out.0.resize(BEGIN as usize, 0);
        out.bytes(&key).bytes(&directory.0);
        self.out.rewind()?;
        self.out.write_all(&out.0)?;
        Ok(out.0.len() as u64)
    }
}

fn version(narrow: u16, is_wide: bool) -> u16 {
    narrow + 1000 * u16::from(is_wide)
}

/// The key, with wide positions, of a record at `start` with this class, name and title.
fn key(names: [&str; 3], start: u64, stored_len: usize, len: u64) -> Vec<u8> {
    let mut rest = Out::default();
    let directory = if start == BEGIN { 0 } else { BEGIN };
    names.into_iter().fold(rest.u64(start).u64(directory), Out::string);
    let key_len = 18 + rest.0.len();
    let mut key = Out::default();
    key.u32((key_len + stored_len) as u32).u16(version(4, true)).u32(len as u32).u32(DATE);
    // This is the first cycle.
    key.u16(key_len as u16).u16(1).bytes(&rest.0);
    key.0
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Seek, SeekFrom};

    use crate::rntuple::{Field, Options, Values, Writer};
    use crate::{Batch, File, Number};

    /// The files are sparse. The last records of some cross 2 GB, each at another point.
    #[test]
    fn positions_are_wide_exactly_in_files_over_2_gb() {
        for gap in (1_999_998_900..2_000_000_000).step_by(7).chain([5 << 30]) {
            let (out, fields) = (tempfile::tempfile().unwrap(), [Field::new("x", Number::U8)]);
            let mut writer = Writer::new(out, "t", &fields, Options::default()).unwrap();
            writer.file.end = writer.file.out.seek(SeekFrom::Start(gap)).unwrap();
            writer.write(3, &[], &[Values { bytes: &[4, 5, 6], present: &[] }]).unwrap();
            let mut out = writer.finish().unwrap();

            let (len, mut start) = (out.metadata().unwrap().len(), [0; 8]);
            out.rewind().and_then(|()| out.read_exact(&mut start)).unwrap();
            assert_eq!(u64::from_be_bytes(start) as u32 > 1_000_000, len > 2_000_000_000);
            let (dataset, mut batch) =
                (File::new(out).unwrap().dataset("t").unwrap(), Batch::new());
            dataset.reader(0).unwrap().read(0..3, &mut batch).unwrap();
            assert_eq!(batch.bytes(), [4, 5, 6], "after {gap} bytes");
        }
    }
}
