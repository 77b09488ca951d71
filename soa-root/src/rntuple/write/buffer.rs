//! A physical column's elements in the current cluster, and the pages that they become.

use std::fmt;
use std::io::{self, Seek, Write};

use twox_hash::XxHash3_64;

use super::container::{Container, compress};
use crate::column::Number::{self, Bool, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use crate::rntuple::encoding::{Element, Encoding};

pub(super) struct Buffer {
    pub(super) encoding: Encoding,
    number: Number,
    /// Native-endian.
    bytes: Vec<u8>,
    /// For offsets, the last one.
    end: u64,
}

impl Buffer {
    pub(super) fn new(element: Element) -> Self {
        let number = if let Element::Number(number) = element { number } else { U64 };
        let encoding = Encoding { element, is_split: number.size() > 1 };
        Self { encoding, number, bytes: Vec::new(), end: 0 }
    }

    pub(super) fn push_numbers(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    pub(super) fn push_lists(&mut self, lengths: impl Iterator<Item = u64>) {
        for length in lengths {
            self.end += length;
            self.bytes.extend_from_slice(&self.end.to_ne_bytes());
        }
    }

    pub(super) fn clear(&mut self) {
        // Each column may once have had most of a cluster, so none keeps much more than it last used.
        self.bytes.shrink_to(2 * self.bytes.len());
        self.bytes.clear();
        self.end = 0;
    }

    /// Its pages, given that it is buffer number `id`.
    pub(super) fn pages(&self, id: usize, page_bytes: usize) -> impl Iterator<Item = Page<'_>> {
        let count = 8 * page_bytes / self.encoding.bits() as usize;
        let chunks = self.bytes.chunks(count * self.number.size()).enumerate();
        chunks.map(move |(index, bytes)| Page {
            buffer: self,
            place: (id, index),
            bytes,
            stored: None,
        })
    }
}

/// Part of a column on its way to the file. See [`Options::compress`](super::Options::compress).
pub struct Page<'a> {
    buffer: &'a Buffer,
    place: (usize, usize),
    bytes: &'a [u8],
    /// With the checksum.
    stored: Option<io::Result<Vec<u8>>>,
}

/// A page in the file.
#[derive(Clone, Copy)]
pub(super) struct Written {
    pub(super) count: u32,
    pub(super) start: u64,
    /// Without the checksum.
    pub(super) stored_len: u32,
}

impl Page<'_> {
    /// Encodes and compresses the page. The writer reports it if that fails.
    pub fn compress(&mut self) {
        self.stored = Some(self.stored.take().unwrap_or_else(|| self.seal()));
    }

    /// Its buffer, and its index among the pages of that.
    pub(super) fn place(&self) -> (usize, usize) {
        self.place
    }

    pub(super) fn write(mut self, file: &mut Container<impl Write + Seek>) -> io::Result<Written> {
        let stored = self.stored.take().unwrap_or_else(|| self.seal())?;
        let count = (self.bytes.len() / self.buffer.number.size()) as u32;
        let start = file.add_blob(&stored, self.buffer.encoding.page_len(count))?;
        Ok(Written { count, start, stored_len: stored.len() as u32 - 8 })
    }

    fn seal(&self) -> io::Result<Vec<u8>> {
        let mut stored = compress(self.encode())?;
        let checksum = XxHash3_64::oneshot(&stored);
        stored.reserve_exact(8);
        stored.extend(checksum.to_le_bytes());
        stored.shrink_to_fit();
        Ok(stored)
    }

    fn encode(&self) -> Vec<u8> {
        macro_rules! plain {
            ($word:ident) => {
                split(self.bytes, |bytes| $word::from_ne_bytes(bytes).to_le_bytes())
            };
        }
        macro_rules! zigzag {
            ($word:ident) => {
                split(self.bytes, |bytes| {
                    let word = $word::from_ne_bytes(bytes);
                    (word << 1 ^ word >> ($word::BITS - 1)).to_le_bytes()
                })
            };
        }
        if let Element::Offset(_) = self.buffer.encoding.element {
            let mut last = 0;
            return split(self.bytes, |bytes| {
                let end = u64::from_ne_bytes(bytes);
                (end - std::mem::replace(&mut last, end)).to_le_bytes()
            });
        }
        match self.buffer.number {
            Bool => {
                let pack = |byte: u8, &flag: &u8| byte << 1 | u8::from(flag != 0);
                self.bytes.chunks(8).map(|flags| flags.iter().rfold(0, pack)).collect()
            }
            I8 | U8 => self.bytes.to_vec(),
            I16 => zigzag!(i16),
            I32 => zigzag!(i32),
            I64 => zigzag!(i64),
            U16 => plain!(u16),
            U32 | F32 => plain!(u32),
            U64 | F64 => plain!(u64),
        }
    }
}

/// The first bytes of what `encode` makes of each word, then the second bytes, and so on.
fn split<const N: usize>(bytes: &[u8], mut encode: impl FnMut([u8; N]) -> [u8; N]) -> Vec<u8> {
    let words = Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| encode(word)));
    let mut page = Vec::with_capacity(bytes.len());
    for byte in 0..N {
        page.extend(words.iter().map(|word| word[byte]));
    }
    page
}

impl fmt::Debug for Page<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Page({} bytes)", self.bytes.len())
    }
}
