//! A file as blocks of bytes in which ASCII is ASCII.

use std::borrow::Cow;
use std::io::{self, Cursor, ErrorKind, Read};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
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
        let utf16 = match start[..] {
            [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0, ..] => Some(UTF_16LE),
            [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127, ..] => Some(UTF_16BE),
            _ => None,
        };
        let bytes = Cursor::new(start).chain(bytes);
        let decoded: Box<dyn Read> = match utf16 {
            Some(encoding) => {
                let bytes = Utf16 { bytes, encoding, last: [0; 2], is_odd: false };
                Box::new(DecodeReaderBytesBuilder::new().encoding(utf16).build(bytes))
            }
            None => Box::new(bytes),
        };
        let is_utf16 = utf16.is_some();
        let mut text = Self { decoded, buffer: Vec::new(), len: 0, at_end: false, is_utf16 };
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
        Ok(())
    }
}

/// UTF-16 that must end with a whole character. The decoder would replace a broken one without a word.
struct Utf16<R> {
    bytes: R,
    encoding: &'static Encoding,
    last: [u8; 2],
    is_odd: bool,
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.bytes.read(buffer)?;
        self.is_odd ^= read % 2 == 1;
        for &byte in &buffer[read.saturating_sub(2)..read] {
            self.last = [self.last[1], byte];
        }
        let is_half_a_pair =
            (0xd8..0xdc).contains(&self.last[usize::from(self.encoding == UTF_16LE)]);
        if read == 0 && (self.is_odd || is_half_a_pair) {
            return Err(io::Error::other(Problem::new(
                "ends within a UTF-16 character, so it is truncated",
            )));
        }
        Ok(read)
    }
}

/// A line as UTF-8 if it is that, or else as Latin-1.
pub(super) fn decode(line: &[u8]) -> Cow<'_, str> {
    str::from_utf8(line).map_or_else(|_| encoding_rs::mem::decode_latin1(line), Cow::Borrowed)
}
