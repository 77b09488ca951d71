//! The big-endian numbers and the strings that ROOT's records are made of.

use std::borrow::Cow;

use crate::error::{Error, Result};

/// A position in some bytes. Reading past their end is an error.
#[derive(Clone)]
pub(crate) struct Bytes<'a> {
    all: &'a [u8],
    position: usize,
}

macro_rules! numbers {
    ($($number:ident)*) => {$(
        #[inline]
        pub(crate) fn $number(&mut self) -> Result<$number> {
            self.array().map($number::from_be_bytes)
        }
    )*};
}

impl<'a> Bytes<'a> {
    pub(crate) fn new(all: &'a [u8]) -> Self {
        Self { all, position: 0 }
    }

    pub(crate) fn position(&self) -> usize {
        self.position
    }

    /// What has not been read yet.
    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.all[self.position..]
    }

    #[inline]
    pub(crate) fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        let taken = self.rest().get(..len).ok_or_else(ends_early)?;
        self.position += len;
        Ok(taken)
    }

    #[inline]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let taken = *self.rest().first_chunk().ok_or_else(ends_early)?;
        self.position += N;
        Ok(taken)
    }

    numbers!(u8 u16 u32 u64);

    /// A position in the file, which takes 64 bits in a record that was written past 2 GB.
    pub(crate) fn file_position(&mut self, is_wide: bool) -> Result<u64> {
        if is_wide { self.u64() } else { self.u32().map(u64::from) }
    }

    /// Passes over `len` bytes, and gives a position at their start that cannot go past them.
    #[inline]
    pub(crate) fn split(&mut self, len: usize) -> Result<Self> {
        let position = self.position;
        self.take(len)?;
        Ok(Self { all: &self.all[..self.position], position })
    }

    /// The length that a `TString` starts with.
    pub(crate) fn string_len(&mut self) -> Result<usize> {
        match self.u8()? {
            u8::MAX => Ok(self.u32()? as usize),
            len => Ok(len.into()),
        }
    }

    /// A `TString`.
    pub(crate) fn string(&mut self) -> Result<Cow<'a, str>> {
        let len = self.string_len()?;
        self.take(len).map(String::from_utf8_lossy)
    }
}

#[cold]
fn ends_early() -> Error {
    Error::damaged("a record ends early")
}
