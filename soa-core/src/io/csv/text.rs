//! A file as blocks of bytes in which ASCII is ASCII.

use std::borrow::Cow;
use std::io::{Cursor, ErrorKind, Read};

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::BLOCK;
use crate::io::format::Format;
use crate::io::input::START;
use crate::io::problem::Problem;

/// The part of a file that has been read and not yet used.
pub(super) struct Text {
    decoded: Box<dyn Read>,
    /// The block is its first `len` bytes.
    buffer: Vec<u8>,
    len: usize,
    at_end: bool,
    is_utf16: bool,
}

impl Text {
    /// Reads the first block. UTF-16 becomes UTF-8, and all other bytes go straight into the block.
    pub(super) fn new(mut bytes: Box<dyn Read>) -> Result<Self, Problem> {
        let mut start = Vec::new();
        bytes.by_ref().take(START as u64).read_to_end(&mut start).map_err(Problem::unreadable)?;
        let inside = Format::starting_with(&start);
        if !matches!(inside, Format::Csv { is_gzipped: false, .. }) {
            let name = if let Format::Csv { .. } = inside { "another" } else { inside.name().0 };
            return Err(Problem::new(format!(
                "is a gzip file that holds {name}; unpack it with `gunzip -k`"
            )));
        }
        // The decoder goes by a byte-order mark, and must be told of UTF-16 that has none.
        let unmarked = match start[..] {
            [1..=127, 0, 1..=127, 0, ..] => Some(UTF_16LE),
            [0, 1..=127, 0, 1..=127, ..] => Some(UTF_16BE),
            _ => None,
        };
        let is_utf16 = unmarked.is_some() || matches!(start[..], [0xfe | 0xff, 0xfe | 0xff, ..]);
        let decoded = (DecodeReaderBytesBuilder::new().encoding(unmarked).utf8_passthru(true))
            .build(Cursor::new(start).chain(bytes));
        let mut text = Self {
            decoded: Box::new(decoded),
            buffer: Vec::new(),
            len: 0,
            at_end: false,
            is_utf16,
        };
        text.advance(0)?;
        let marks = text.block().chunks(3).take_while(|bytes| *bytes == "\u{feff}".as_bytes());
        text.advance(3 * marks.count()).map(|()| text)
    }

    pub(super) fn block(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    /// Whether the block reaches to the end of the file.
    pub(super) fn at_end(&self) -> bool {
        self.at_end
    }

    /// The bytes in the file for each ASCII character.
    pub(super) fn unit(&self) -> u64 {
        if self.is_utf16 { 2 } else { 1 }
    }

    /// Drops the first `used` bytes of the block, and fills it again.
    pub(super) fn advance(&mut self, used: usize) -> Result<(), Problem> {
        self.buffer.copy_within(used..self.len, 0);
        self.len -= used;
        // `read_to_end` would write zeros over each block before it reads it.
        while !self.at_end && self.len < BLOCK {
            if self.len == self.buffer.len() {
                self.buffer.resize((2 * self.len).clamp(1 << 16, BLOCK), 0);
            }
            match self.decoded.read(&mut self.buffer[self.len..]) {
                Ok(read) => (self.len, self.at_end) = (self.len + read, read == 0),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Problem::unreadable(error)),
            }
        }
        if self.at_end && self.is_utf16 && self.block().ends_with("\u{fffd}".as_bytes()) {
            return Err(Problem::new("ends within a UTF-16 character, so it is truncated"));
        }
        Ok(())
    }
}

/// A line as UTF-8 if it is that, or else as Latin-1.
pub(super) fn decode(line: &[u8]) -> Cow<'_, str> {
    str::from_utf8(line).map_or_else(|_| encoding_rs::mem::decode_latin1(line), Cow::Borrowed)
}
