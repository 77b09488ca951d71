//! A Parquet file as the `parquet` crate reads it.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use crate::io::arrow::decoding;
use crate::io::problem::Problem;

/// Runs a step of the crate's reader, whose error or panic is laid to the file.
pub(super) fn decode<T, E: Display>(step: impl FnOnce() -> Result<T, E>) -> Result<T, Problem> {
    decoding("a Parquet file", step)
}

/// A file that several threads read, each at a position of its own.
#[derive(Clone)]
pub(super) struct Shared {
    file: Arc<File>,
    size: u64,
    position: u64,
}

impl Shared {
    pub(super) fn new(file: File, size: u64) -> Self {
        Self { file: Arc::new(file), size, position: 0 }
    }
}

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_at(&*self.file, buffer, self.position);
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read(&*self.file, buffer, self.position);
        read.inspect(|&read| self.position += read as u64)
    }
}

impl Length for Shared {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for Shared {
    type T = BufReader<Self>;

    fn get_read(&self, position: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::new(Self { position, ..self.clone() }))
    }

    fn get_bytes(&self, position: u64, len: usize) -> Result<Bytes, ParquetError> {
        if position.saturating_add(len as u64) > self.size {
            return Err(ParquetError::EOF("a page lies past the end".into()));
        }
        let mut bytes = vec![0; len];
        Self { position, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
