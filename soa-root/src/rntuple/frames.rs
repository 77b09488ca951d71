//! Envelopes, and the frames of little-endian numbers in them.

use std::borrow::Cow;

use twox_hash::XxHash3_64;

use super::anchor::{Blobs, Link};
use crate::bytes::Bytes;
use crate::compression::decompress;
use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Header = 1,
    Footer = 2,
    PageList = 3,
}

impl Kind {
    /// The most bytes of one envelope, since a few kB may decompress to any number. That is room
    /// for half a million fields, or for 60 million pages.
    pub(super) fn longest(self) -> u64 {
        match self {
            Self::Header | Self::Footer => 64 << 20,
            Self::PageList => 1 << 30,
        }
    }
}

/// An envelope whose checksum is right.
pub(super) struct Envelope {
    /// Without the checksum.
    bytes: Vec<u8>,
    checksum: u64,
}

impl Envelope {
    pub(super) fn read(blobs: &Blobs, link: Link, kind: Kind) -> Result<Self> {
        Self::unpack(blobs, link, kind).map_err(|error| {
            error.within(match kind {
                Kind::Header => "the header",
                Kind::Footer => "the footer",
                Kind::PageList => "a page list",
            })
        })
    }

    fn unpack(blobs: &Blobs, link: Link, kind: Kind) -> Result<Self> {
        if link.len > kind.longest() {
            let most = kind.longest() >> 20;
            return Err(Error::unsupported(format!("one of over {most} MiB is not read")));
        }
        let (mut stored, mut bytes) = (Vec::new(), Vec::new());
        blobs.read(link.start, link.stored_len, &mut stored)?;
        decompress(&stored, link.len as usize, &mut bytes)?;
        let (len, checksum) = check_trailer(&bytes)?;
        bytes.truncate(len);
        if Frame(Bytes::new(&bytes)).u64()? != link.len << 16 | kind as u64 {
            return Err(Error::damaged("its envelope has the wrong type or length"));
        }
        Ok(Self { bytes, checksum })
    }

    pub(super) fn payload(&self) -> Frame<'_> {
        Frame(Bytes::new(&self.bytes[8..]))
    }
}

/// Checks that `bytes` end with the hash of those before. Gives their number, and the hash.
pub(super) fn check_trailer(bytes: &[u8]) -> Result<(usize, u64)> {
    (bytes.split_last_chunk())
        .map(|(data, checksum)| (data.len(), u64::from_le_bytes(*checksum)))
        .filter(|&(len, checksum)| XxHash3_64::oneshot(&bytes[..len]) == checksum)
        .ok_or_else(|| Error::damaged("it fails its checksum"))
}

/// What is left to read of a frame. Later versions may add to its end, so it need not be used up.
pub(super) struct Frame<'a>(Bytes<'a>);

macro_rules! numbers {
    ($($number:ident)*) => {$(
        pub(super) fn $number(&mut self) -> Result<$number> {
            self.0.array().map($number::from_le_bytes)
        }
    )*};
}

impl<'a> Frame<'a> {
    numbers!(u16 u32 u64 i32 i64 f64);

    pub(super) fn is_empty(&self) -> bool {
        self.0.rest().is_empty()
    }

    pub(super) fn string(&mut self) -> Result<Cow<'a, str>> {
        let len = self.u32()?;
        self.0.take(len as usize).map(String::from_utf8_lossy)
    }

    pub(super) fn record(&mut self) -> Result<Self> {
        self.inner(false)
    }

    /// The number of items, and a frame that starts with them.
    pub(super) fn list(&mut self) -> Result<(u32, Self)> {
        let mut items = self.inner(true)?;
        Ok((items.u32()?, items))
    }

    /// Reads a list of records.
    pub(super) fn records<T>(&mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let (count, mut items) = self.list()?;
        (0..count).map(|_| read(&mut items.record()?)).collect()
    }

    fn inner(&mut self, is_list: bool) -> Result<Self> {
        let size = self.i64()?;
        let len = (usize::try_from(size.unsigned_abs()).ok())
            .and_then(|size| size.checked_sub(8))
            .filter(|_| (size < 0) == is_list)
            .ok_or_else(|| Error::damaged("a frame has the wrong type or size"))?;
        Ok(Self(Bytes::new(self.0.take(len)?)))
    }

    /// The position and the length of some bytes in the file.
    pub(super) fn locator(&mut self) -> Result<(u64, u64)> {
        let head = self.i32()?;
        if head >= 0 {
            return Ok((self.u64()?, head as u64));
        }
        // ROOT negates the whole word, which has the type above and the locator's size below.
        let (kind, size) = (head.unsigned_abs() >> 24, head.unsigned_abs() as u16);
        if kind != 1 {
            return Err(Error::unsupported(format!(
                "its data is not in the file, but behind a locator of type {kind}"
            )));
        }
        let mut large = Self(Bytes::new(self.0.take(size.saturating_sub(4).into())?));
        let len = large.u64()?;
        Ok((large.u64()?, len))
    }

    pub(super) fn link(&mut self) -> Result<Link> {
        let len = self.u64()?;
        let (start, stored_len) = self.locator()?;
        Ok(Link { start, stored_len, len })
    }

    /// Reads the feature flags. Each marks something that would be misread without knowing it.
    pub(super) fn check_features(&mut self) -> Result<()> {
        for word in 0u64.. {
            let flags = self.i64()?;
            if flags & i64::MAX != 0 {
                let flag = 63 * word + u64::from(flags.trailing_zeros());
                let name = if flag == 0 { " (nested deferred columns)" } else { "" };
                return Err(Error::unsupported(format!(
                    "this RNTuple has feature flag {flag}{name}, which is not read"
                )));
            }
            if flags >= 0 {
                break;
            }
        }
        Ok(())
    }

    /// Reads the copy of the header's checksum that each other envelope has.
    pub(super) fn check_belongs_to(&mut self, header: &Envelope) -> Result<()> {
        if self.u64()? != header.checksum {
            return Err(Error::damaged("an envelope belongs to another header"));
        }
        Ok(())
    }
}
