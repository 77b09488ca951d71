//! The bytes of a file, which any thread reads at any position.

use std::{fs, io};

use crate::error::{Error, Result};

pub(crate) enum Source {
    Disk { file: fs::File, len: u64 },
    Memory(Vec<u8>),
}

impl Source {
    pub(crate) fn of(file: fs::File) -> Result<Self> {
        Ok(Self::Disk { len: file.metadata()?.len(), file })
    }

    pub(crate) fn len(&self) -> u64 {
        match self {
            Self::Disk { len, .. } => *len,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    /// Checks that the file has `len` bytes at `start`.
    pub(crate) fn check(&self, start: u64, len: u64) -> Result<usize> {
        let fits = start.checked_add(len).is_some_and(|end| end <= self.len());
        usize::try_from(len).ok().filter(|_| fits).ok_or_else(|| {
            let end = self.len();
            Error::damaged(format!("{len} bytes at {start} are wanted, and the file ends at {end}"))
        })
    }

    /// The `len` bytes at `start`. Nothing is allocated unless the file has them.
    pub(crate) fn read(&self, start: u64, len: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read_into(start, len, &mut bytes)?;
        Ok(bytes)
    }

    /// The same, in place of what `bytes` holds.
    pub(crate) fn read_into(&self, start: u64, len: u64, bytes: &mut Vec<u8>) -> Result<()> {
        resize(bytes, self.check(start, len)?)?;
        self.fill(start, bytes)
    }

    /// Fills `bytes` from `start` on.
    pub(crate) fn fill(&self, start: u64, bytes: &mut [u8]) -> Result<()> {
        let len = self.check(start, bytes.len() as u64)?;
        match self {
            Self::Disk { file, .. } => read_at(file, start, bytes)?,
            Self::Memory(all) => bytes.copy_from_slice(&all[start as usize..][..len]),
        }
        Ok(())
    }
}

/// Sets the length of a buffer, with an error in place of an abort if memory runs out.
pub(crate) fn resize<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> Result<()> {
    buffer.try_reserve_exact(len.saturating_sub(buffer.len())).map_err(io::Error::from)?;
    buffer.resize(len, T::default());
    Ok(())
}

#[cfg(unix)]
fn read_at(file: &fs::File, start: u64, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, start)
}

#[cfg(windows)]
fn read_at(file: &fs::File, start: u64, bytes: &mut [u8]) -> io::Result<()> {
    use std::os::windows::fs::FileExt;
    let mut done = 0;
    while done < bytes.len() {
        match file.seek_read(&mut bytes[done..], start + done as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            len => done += len,
        }
    }
    Ok(())
}
