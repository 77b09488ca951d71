//! A file as blocks of bytes in which ASCII is ASCII.

use std::borrow::Cow;

use super::BLOCK;
use super::gzip::Bytes;
use crate::io::format::Format;
use crate::io::input::START;
use crate::io::problem::Problem;

/// The part of a file that has been read and not yet used.
pub(super) struct Text {
    bytes: Bytes,
    block: Vec<u8>,
    at_end: bool,
    utf16: Option<Utf16>,
}

struct Utf16 {
    big_endian: bool,
    undecoded: Vec<u8>,
}

impl Text {
    /// Tells the encoding, and reads the first block.
    pub(super) fn new(mut bytes: Bytes) -> Result<Self, Problem> {
        let mut start = Vec::new();
        bytes.append(START, &mut start)?;
        let inside = Format::starting_with(&start);
        if !matches!(inside, Format::Csv { is_gzipped: false, .. }) {
            let name = if let Format::Csv { .. } = inside { "another" } else { inside.name().0 };
            return Err(Problem::new(format!(
                "is a gzip file that holds {name}; unpack it with `gunzip -k`"
            )));
        }
        let utf16 =
            |big_endian, bytes: &[u8]| Some(Utf16 { big_endian, undecoded: bytes.to_vec() });
        let utf16 = match &start[..] {
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
                return Err(Problem::new("is UTF-32 text; save it as UTF-8"));
            }
            [0xff, 0xfe, rest @ ..] => utf16(false, rest),
            [0xfe, 0xff, rest @ ..] => utf16(true, rest),
            all @ [1..=127, 0, 1..=127, 0, ..] => utf16(false, all),
            all @ [0, 1..=127, 0, 1..=127, ..] => utf16(true, all),
            _ => None,
        };
        let block = if utf16.is_some() { Vec::new() } else { start };
        let mut text = Self { bytes, block, at_end: false, utf16 };
        text.advance(0)?;
        let marks = text.block.chunks(3).take_while(|bytes| *bytes == "\u{feff}".as_bytes());
        text.advance(3 * marks.count())?;
        Ok(text)
    }

    pub(super) fn block(&self) -> &[u8] {
        &self.block
    }

    /// Whether the block reaches to the end of the file.
    pub(super) fn at_end(&self) -> bool {
        self.at_end
    }

    /// The bytes in the file for each ASCII character.
    pub(super) fn unit(&self) -> u64 {
        if self.utf16.is_some() { 2 } else { 1 }
    }

    /// Drops the first `used` bytes of the block, and fills it again.
    pub(super) fn advance(&mut self, used: usize) -> Result<(), Problem> {
        self.block.drain(..used);
        while !self.at_end && self.block.len() < BLOCK {
            let wanted = BLOCK - self.block.len();
            let bytes = self.utf16.as_mut().map_or(&mut self.block, |utf16| &mut utf16.undecoded);
            self.at_end = self.bytes.append(wanted, bytes)? < wanted;
            if let Some(utf16) = &mut self.utf16 {
                utf16.decode_into(&mut self.block);
                if self.at_end && !utf16.undecoded.is_empty() {
                    return Err(Problem::new("ends within a UTF-16 character, so it is truncated"));
                }
            }
        }
        Ok(())
    }
}

impl Utf16 {
    /// Moves all whole characters to `block`, as UTF-8.
    fn decode_into(&mut self, block: &mut Vec<u8>) {
        let unit = if self.big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let (mut pairs, _) = self.undecoded.as_chunks::<2>();
        if let [whole @ .., last] = pairs
            && (0xd800..0xdc00).contains(&unit(*last))
        {
            pairs = whole;
        }
        for decoded in char::decode_utf16(pairs.iter().map(|&pair| unit(pair))) {
            let character = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
            block.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        }
        self.undecoded.drain(..2 * pairs.len());
    }
}

/// A line as UTF-8 if it is that, or else as Latin-1.
pub(super) fn decode(line: &[u8]) -> Cow<'_, str> {
    str::from_utf8(line)
        .map_or_else(|_| line.iter().map(|&b| char::from(b)).collect(), Cow::Borrowed)
}
