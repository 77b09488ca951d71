//! The framing of ROOT's serialised objects: byte counts, versions, pointers and collections.
//!
//! Every object says how long it is, and a pointer is a position in the record. So nothing is
//! parsed until it is wanted, and an object of an unknown class is no obstacle.

use std::borrow::Cow;
use std::cell::Cell;

use crate::bytes::Bytes;
use crate::error::{Error, Result};

const HAS_BYTE_COUNT: u32 = 0x4000_0000;
const NEW_CLASS: u32 = u32::MAX;
const KNOWN_CLASS: u32 = 0x8000_0000;
/// The bit of `TObject::fBits` which says that a process's number follows.
pub(super) const IS_REFERENCED: u32 = 1 << 4;

/// Where an object's byte count is in its record. Two pointers to one object are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pointer(usize);

/// The decompressed object of one key.
pub(super) struct Record<'a> {
    bytes: &'a [u8],
    /// What pointers add to a position: the length of the key, and 2.
    bias: usize,
    /// The work that may still be done. False pointers could have the same bytes read endlessly.
    budget: Cell<usize>,
}

impl<'a> Record<'a> {
    pub(super) fn new(bytes: &'a [u8], key_len: u16) -> Self {
        let budget = Cell::new(bytes.len().saturating_mul(16).saturating_add(1 << 16));
        Self { bytes, bias: usize::from(key_len) + 2, budget }
    }

    /// Accounts for reading or allocating about `len` bytes.
    pub(super) fn spend(&self, len: usize) -> Result<()> {
        let left = self.budget.get().checked_sub(len);
        self.budget.set(left.unwrap_or(0));
        left.map(drop).ok_or_else(|| Error::damaged("objects overlap, or refer to themselves"))
    }

    pub(super) fn at(&self, position: usize) -> Result<Bytes<'a>> {
        let mut bytes = Bytes::new(self.bytes);
        bytes.take(position)?;
        Ok(bytes)
    }

    /// Reads a pointer, and passes over its object if that is stored here.
    pub(super) fn pointer(&self, bytes: &mut Bytes) -> Result<Option<Pointer>> {
        let here = bytes.position();
        if byte_counted(bytes)?.is_some() {
            return Ok(Some(Pointer(here)));
        }
        match bytes.u32()? {
            tag if tag & KNOWN_CLASS != 0 => Err(Error::damaged("an object has no byte count")),
            // 0 is null, and 1 is the record's own object.
            tag => Ok((tag as usize).checked_sub(self.bias).map(Pointer)),
        }
    }

    /// The class and the bytes of the object at `pointer`.
    pub(super) fn follow(&self, pointer: Pointer) -> Result<(&'a str, Bytes<'a>)> {
        let nowhere = || Error::damaged("a pointer leads to no object");
        let mut bytes = byte_counted(&mut self.at(pointer.0)?)?.ok_or_else(nowhere)?;
        let class = match bytes.u32()? {
            NEW_CLASS => class_name(&mut bytes)?,
            tag if tag & KNOWN_CLASS != 0 => {
                let position = ((tag ^ KNOWN_CLASS) as usize).checked_sub(self.bias);
                let first = &mut self.at(position.ok_or_else(nowhere)?)?;
                if first.u32()? != NEW_CLASS {
                    return Err(nowhere());
                }
                class_name(first)?
            }
            _ => return Err(nowhere()),
        };
        self.spend(class.len())?;
        Ok((class, bytes))
    }

    /// The items of a `TObjArray`.
    pub(super) fn array(&self, mut bytes: Bytes) -> Result<Vec<Option<Pointer>>> {
        let len = collection_len(&mut bytes)?;
        let _lower_bound = bytes.u32()?;
        self.spend(len.saturating_mul(4))?;
        (0..len).map(|_| self.pointer(&mut bytes)).collect()
    }

    /// The items of a `TList`.
    pub(super) fn list(&self, mut bytes: Bytes) -> Result<Vec<Option<Pointer>>> {
        let len = collection_len(&mut bytes)?;
        let item = |_| {
            let pointer = self.pointer(&mut bytes)?;
            let _option = bytes.string()?;
            Ok(pointer)
        };
        (0..len).map(item).collect()
    }
}

/// If a byte count is next, passes over it and the bytes that it counts, and gives those.
#[inline]
pub(super) fn byte_counted<'a>(bytes: &mut Bytes<'a>) -> Result<Option<Bytes<'a>>> {
    match bytes.rest().first_chunk().map(|word| u32::from_be_bytes(*word)) {
        Some(word) if word >> 30 == 1 => {
            bytes.take(4)?;
            bytes.split((word ^ HAS_BYTE_COUNT) as usize).map(Some)
        }
        _ => Ok(None),
    }
}

/// Passes over an object, and gives its class's version and its members.
pub(super) fn versioned<'a>(bytes: &mut Bytes<'a>) -> Result<(u16, Bytes<'a>)> {
    let members = byte_counted(bytes)?;
    let mut members = members.ok_or_else(|| Error::damaged("an object has no byte count"))?;
    Ok((members.u16()?, members))
}

pub(super) fn skip_tobject(bytes: &mut Bytes) -> Result<()> {
    if byte_counted(bytes)?.is_none() {
        let _version_and_id = bytes.take(6)?;
        if bytes.u32()? & IS_REFERENCED != 0 {
            bytes.u16()?;
        }
    }
    Ok(())
}

/// The name and title of a `TNamed`.
pub(super) fn named<'a>(bytes: &mut Bytes<'a>) -> Result<(Cow<'a, str>, Cow<'a, str>)> {
    let (_, mut members) = versioned(bytes)?;
    skip_tobject(&mut members)?;
    Ok((members.string()?, members.string()?))
}

/// Enters a `TObjArray` or a `TList`, as far as its length.
fn collection_len(bytes: &mut Bytes) -> Result<usize> {
    let version;
    (version, *bytes) = versioned(bytes)?;
    if version > 2 {
        skip_tobject(bytes)?;
    }
    if version > 1 {
        bytes.string()?;
    }
    Ok(bytes.u32()? as usize)
}

fn class_name<'a>(bytes: &mut Bytes<'a>) -> Result<&'a str> {
    let name = std::ffi::CStr::from_bytes_until_nul(bytes.rest()).ok();
    let name = name.and_then(|name| name.to_str().ok());
    let name = name.ok_or_else(|| Error::damaged("a class has no name"))?;
    bytes.take(name.len() + 1)?;
    Ok(name)
}
