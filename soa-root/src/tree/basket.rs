//! A basket: the bytes of some entries of one branch, and where each entry starts.

use std::ops::Range;
use std::sync::Arc;

use crate::bytes::Bytes;
use crate::compression::{check_lengths, decompress};
use crate::error::{Error, Result, check_limit};
use crate::key::Key;
use crate::source::Source;

/// The one I/O feature that ROOT has: offsets are left out, or stored as differences.
const GENERATED_OFFSETS: u8 = 1;

pub(super) enum Place {
    /// A record of its own.
    File { start: u64, len: u32 },
    /// The tree's record, because the basket was still being filled when that was written.
    Tree(Arc<Contents>),
}

#[derive(Default)]
pub(super) struct Contents {
    buffer: Vec<u8>,
    /// The part of `buffer` that has the entries.
    data: Range<usize>,
    entries: usize,
    /// Where each entry starts in the data, and where the last ends. Empty if the file has none.
    pub(super) offsets: Vec<u32>,
}

/// What follows the usual fields in a basket's key.
struct Header {
    features: u8,
    entries: u32,
    /// Where the entries end. Like the offsets, it counts the key's bytes too.
    end: u32,
    /// Says what follows in a basket inside the tree.
    flag: u8,
}

impl Header {
    fn parse(bytes: &mut Bytes) -> Result<Self> {
        let _version_and_capacity = bytes.take(6)?;
        let has_features = bytes.u32()?.cast_signed() < 0;
        let features = if has_features { bytes.u8()? } else { 0 };
        if features & !GENERATED_OFFSETS != 0 {
            return Err(Error::unsupported(format!("the I/O features {features:#x} are not read")));
        }
        Ok(Self { features, entries: bytes.u32()?, end: bytes.u32()?, flag: bytes.u8()? })
    }
}

impl Contents {
    pub(super) fn data(&self) -> &[u8] {
        &self.buffer[self.data.clone()]
    }

    pub(super) fn entries(&self) -> usize {
        self.entries
    }

    pub(super) fn len(&self) -> u64 {
        (self.buffer.len() + size_of_val(&*self.offsets)) as u64
    }

    /// A basket in the tree's record with the number of its entries, unless it has none.
    pub(super) fn inside_tree(mut bytes: Bytes) -> Result<Option<(u64, Self)>> {
        let key_len = Key::parse(&mut bytes)?.key_len.into();
        let header = Header::parse(&mut bytes)?;
        // The flag is 80 more if offsets are left out. Then it ends in 1 if they are stored and in 2
        // if not, is 10 more with the entries, and 40 more with an array that only pointers need.
        let flag = header.flag % 80;
        if header.entries == 0 || (flag != 1 && flag <= 10) {
            return Ok(None);
        }
        let mut table = None;
        if header.flag < 80 && flag % 10 != 2 {
            table = Some(read_table(&mut bytes)?);
            if flag > 40 {
                read_table(&mut bytes)?;
            }
        }
        let buffer = bytes.take(header.end as usize)?.get(key_len as usize..);
        let buffer = buffer.ok_or_else(impossible_lengths)?.to_vec();
        let (data, entries) = (0..buffer.len(), header.entries as usize);
        let mut this = Self { buffer, data, entries, offsets: Vec::new() };
        if let Some(table) = table {
            set_offsets(&mut this.offsets, table, &header, key_len, false)?;
        }
        Ok(Some((header.entries.into(), this)))
    }

    /// Reads the record of `len` bytes at `start`, by way of `scratch`.
    pub(super) fn load(
        &mut self,
        source: &Source,
        (start, mut len): (u64, u32),
        scratch: &mut Vec<u8>,
        limit: u64,
    ) -> Result<()> {
        if len == 0 {
            len = Bytes::new(&source.read(start, 4)?).u32()?;
        }
        source.check(start, len.into())?;
        check_limit(len.into(), limit)?;
        source.read_into(start, len.into(), scratch)?;
        let bytes = &mut Bytes::new(scratch);
        let key = Key::parse(bytes)?;
        if (key.start, key.stored_len, &*key.class) != (start, len, "TBasket") {
            return Err(Error::damaged("its key differs from what its branch says"));
        }
        let header = Header::parse(bytes)?;
        let (key_len, object_len) = (usize::from(key.key_len), key.object_len as usize);
        let stored = scratch.get(key_len..).filter(|_| bytes.position() <= key_len);
        let data_len = (header.end as usize).checked_sub(key_len).filter(|&len| len <= object_len);
        let (stored, data_len) = stored.zip(data_len).ok_or_else(impossible_lengths)?;
        if stored.len() == object_len {
            std::mem::swap(&mut self.buffer, scratch);
            self.data = key_len..key_len + data_len;
        } else {
            check_lengths(stored, object_len)?;
            decompress(stored, check_limit(object_len as u64, limit)?, &mut self.buffer)?;
            self.data = 0..data_len;
        }
        self.entries = header.entries as usize;
        self.offsets.clear();
        if data_len < object_len {
            let table = read_table(&mut Bytes::new(&self.buffer[self.data.end..]))?;
            let are_lengths = header.features & GENERATED_OFFSETS != 0;
            set_offsets(&mut self.offsets, table, &header, key.key_len.into(), are_lengths)?;
        }
        Ok(())
    }
}

fn read_table<'a>(bytes: &mut Bytes<'a>) -> Result<&'a [[u8; 4]]> {
    let len = bytes.u32()? as usize;
    Ok(bytes.take(len.saturating_mul(4))?.as_chunks().0)
}

/// Fills `offsets`, which is empty, from a table of where entries start, or of their lengths after a 0.
fn set_offsets(
    offsets: &mut Vec<u32>,
    table: &[[u8; 4]],
    header: &Header,
    key_len: u32,
    are_lengths: bool,
) -> Result<()> {
    // A slot for the end may follow, which ROOT does not fill in.
    let entries = header.entries as usize;
    if !matches!(table.len().checked_sub(entries), Some(0 | 1)) {
        return Err(Error::damaged("it does not have an offset for each entry"));
    }
    let stored = table[..entries].iter().map(|&bytes| u32::from_be_bytes(bytes));
    offsets.reserve_exact(entries + 1);
    if are_lengths {
        let mut sum = 0u32;
        offsets.extend(stored.map(|len| {
            sum = sum.saturating_add(len);
            sum
        }));
    } else {
        offsets.extend(stored.map(|offset| offset.wrapping_sub(key_len)));
    }
    offsets.push(header.end - key_len);
    // Without an early exit, this is done in SIMD.
    let rise = offsets.iter().zip(&offsets[1..]).fold(true, |all, (a, b)| all & (a <= b));
    if !rise || offsets[0] != 0 {
        return Err(Error::damaged("its entries' offsets are out of order"));
    }
    Ok(())
}

fn impossible_lengths() -> Error {
    Error::damaged("a basket's key has impossible lengths")
}
