//! The bytes of a file that may be gzipped.

use std::io::{self, ErrorKind, Read};

use flate2::read::MultiGzDecoder;

use crate::io::format::Format;
use crate::io::input::Input;
use crate::io::limits::MaxDecoded;
use crate::io::problem::Problem;

pub(super) enum Bytes {
    Plain(Box<dyn Read>),
    Gzipped { decoder: Box<MultiGzDecoder<Counted>>, decoded: u64, limit: MaxDecoded },
}

pub(super) struct Counted {
    stream: Box<dyn Read>,
    bytes: u64,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer).inspect(|&read| self.bytes += read as u64)
    }
}

impl Bytes {
    pub(super) fn new(input: Input, limit: MaxDecoded) -> Self {
        let (format, stream) = (input.format, Box::new(input.into_stream()));
        match format {
            Format::Csv { is_gzipped: true, .. } => Self::Gzipped {
                decoder: MultiGzDecoder::new(Counted { stream, bytes: 0 }).into(),
                decoded: 0,
                limit,
            },
            _ => Self::Plain(stream),
        }
    }

    /// Appends `wanted` bytes to `buffer`, or all that are left, and counts them.
    pub(super) fn append(&mut self, wanted: usize, buffer: &mut Vec<u8>) -> Result<usize, Problem> {
        match self {
            Self::Plain(stream) => {
                stream.take(wanted as u64).read_to_end(buffer).map_err(Problem::unreadable)
            }
            Self::Gzipped { decoder, decoded, limit } => {
                let read = decoder.take(wanted as u64).read_to_end(buffer).map_err(undecodable)?;
                *decoded += read as u64;
                limit.check(*decoded, decoder.get_ref().bytes).map(|()| read)
            }
        }
    }
}

fn undecodable(error: io::Error) -> Problem {
    match error.kind() {
        ErrorKind::UnexpectedEof => {
            Problem::new("is a gzip file that ends early, so it is truncated")
        }
        ErrorKind::InvalidInput | ErrorKind::InvalidData => {
            Problem::new(format!("is a damaged gzip file ({error})"))
        }
        _ => Problem::unreadable(error),
    }
}
