//! The bytes of a file that may be gzipped.

use std::io::{self, ErrorKind, Read};

use flate2::read::MultiGzDecoder;

use crate::io::format::Format;
use crate::io::input::Input;
use crate::io::limits::MaxDecoded;
use crate::io::problem::Problem;

/// A fault of the gzip data comes back as a [`Problem`] inside an `io::Error`.
pub(super) fn unpacked(input: Input, limit: MaxDecoded) -> Box<dyn Read> {
    let (format, stream) = (input.format, input.into_stream());
    match format {
        Format::Csv { is_gzipped: true, .. } => {
            let decoder = MultiGzDecoder::new(stream.take(u64::MAX));
            Box::new(Gzipped { decoder, decoded: 0, limit })
        }
        _ => Box::new(stream),
    }
}

struct Gzipped<R> {
    /// `Take` counts the stored bytes, down from `u64::MAX`.
    decoder: MultiGzDecoder<io::Take<R>>,
    decoded: u64,
    limit: MaxDecoded,
}

impl<R: Read> Read for Gzipped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(buffer).map_err(explain)?;
        self.decoded += read as u64;
        let stored = u64::MAX - self.decoder.get_ref().limit();
        self.limit.check(self.decoded, stored).map(|()| read).map_err(io::Error::other)
    }
}

fn explain(error: io::Error) -> io::Error {
    io::Error::other(Problem::new(match error.kind() {
        ErrorKind::UnexpectedEof => "is a gzip file that ends early, so it is truncated".into(),
        ErrorKind::InvalidInput | ErrorKind::InvalidData => {
            format!("is a damaged gzip file ({error})")
        }
        _ => return error,
    }))
}
