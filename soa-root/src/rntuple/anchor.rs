//! The anchor, which says where the header and the footer are, and how long data spans keys.

use std::sync::Arc;

use twox_hash::XxHash3_64;

use crate::bytes::Bytes;
use crate::error::{Error, Result};
use crate::key::Key;
use crate::source::{Source, resize};

pub(super) const CLASS: &str = "ROOT::RNTuple";

/// Where an envelope is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub(super) start: u64,
    pub(super) stored_len: u64,
    /// After decompression.
    pub(super) len: u64,
}

pub(super) struct Anchor {
    pub(super) header: Link,
    pub(super) footer: Link,
    pub(super) blobs: Blobs,
}

impl Anchor {
    pub(super) fn read(source: &Arc<Source>, key: &Key) -> Result<Self> {
        let pre_release = || {
            Error::unsupported(
                "this RNTuple is in a pre-release format, which is not read; \
                 write it again with ROOT 6.34 or later",
            )
        };
        // Pre-releases have another class, whose layout changed between them.
        if key.class != CLASS {
            return Err(pre_release());
        }
        let object = key.object(source)?;
        // The checksum leaves out the byte count and the class's version.
        let (fields, _) = (object.get(6..).and_then(<[u8]>::split_last_chunk))
            .filter(|(fields, sum)| XxHash3_64::oneshot(fields) == u64::from_be_bytes(**sum))
            .ok_or_else(|| Error::damaged("the anchor fails its checksum"))?;
        let bytes = &mut Bytes::new(fields);
        match [bytes.u16()?, bytes.u16()?, bytes.u16()?, bytes.u16()?] {
            [0, ..] => return Err(pre_release()),
            [1, ..] => {}
            [epoch, major, minor, patch] => {
                return Err(Error::unsupported(format!(
                    "this RNTuple is in format {epoch}.{major}.{minor}.{patch}, and only 1.x is read"
                )));
            }
        }
        let mut link = || -> Result<_> {
            Ok(Link { start: bytes.u64()?, stored_len: bytes.u64()?, len: bytes.u64()? })
        };
        let (header, footer) = (link()?, link()?);
        Ok(Self { header, footer, blobs: Blobs { source: source.clone(), key_len: bytes.u64()? } })
    }
}

/// The file as a store of envelopes and pages.
pub(super) struct Blobs {
    pub(super) source: Arc<Source>,
    /// The most bytes in one key, or zero for any number.
    key_len: u64,
}

impl Blobs {
    /// Puts the `len` bytes of the blob at `start` in place of what `bytes` holds.
    pub(super) fn read(&self, start: u64, len: u64, bytes: &mut Vec<u8>) -> Result<()> {
        if self.key_len == 0 || len <= self.key_len {
            return self.source.read_into(start, len, bytes);
        }
        // The parts do not overlap, so together they are shorter than the file.
        let len = self.source.check(0, len)?;
        let key_len = self.key_len as usize;
        // The first key ends with the position of each other, so each of those adds 8 bytes less.
        let others = (key_len > 8).then(|| (len - key_len).div_ceil(key_len - 8));
        let first_len = (others.and_then(|others| key_len.checked_sub(others.checked_mul(8)?)))
            .ok_or_else(|| Error::damaged(format!("keys of {key_len} bytes cannot hold {len}")))?;
        resize(bytes, len)?;
        self.source.fill(start, &mut bytes[..key_len])?;
        let positions = bytes[first_len..key_len].as_chunks().0.to_vec();
        (positions.into_iter().zip(bytes[first_len..].chunks_mut(key_len)))
            .try_for_each(|(position, part)| self.source.fill(u64::from_le_bytes(position), part))
    }
}
