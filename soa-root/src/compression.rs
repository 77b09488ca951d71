//! ROOT's compressed data: blocks of under 16 MiB, each with a header that names its codec.

use std::cell::RefCell;

use crate::bytes::Bytes;
use crate::error::{Error, Result};
use crate::source::resize;

/// LZMA's strongest preset, which ROOT's level 9 is, has a dictionary of 64 MiB.
const LZMA_MEMORY: u64 = 66 << 20;

// The codecs' states take longer to make than a small block takes to decode, and more memory than
// a reader of each of a thousand columns should hold.
thread_local! {
    static ZLIB: RefCell<libdeflater::Decompressor> = RefCell::default();
    static ZSTD: RefCell<zstd::zstd_safe::DCtx<'static>> = RefCell::default();
}

/// Puts the `len` bytes that `stored` stands for in place of what `out` holds.
///
/// Data that is `len` bytes long already is not compressed. `out` grows by one block at a time, so
/// a false `len` costs at most 16 MiB.
pub(crate) fn decompress(stored: &[u8], len: usize, out: &mut Vec<u8>) -> Result<()> {
    if stored.len() == len {
        resize(out, len)?;
        out.copy_from_slice(stored);
        return Ok(());
    }
    check_lengths(stored, len)?;
    let (mut blocks, mut done) = (Bytes::new(stored), 0);
    while done < len {
        let block = Block::read(&mut blocks)?;
        let end = done + block.len;
        if out.len() < end {
            resize(out, end)?;
        }
        block.decompress(&mut out[done..end])?;
        done = end;
    }
    out.truncate(len);
    Ok(())
}

/// Checks that the blocks fill `stored`, and that they claim `len` bytes in all.
pub(crate) fn check_lengths(stored: &[u8], len: usize) -> Result<()> {
    let (mut blocks, mut total) = (Bytes::new(stored), 0u64);
    while !blocks.rest().is_empty() {
        total += Block::read(&mut blocks)?.len as u64;
    }
    if total != len as u64 {
        return Err(Error::damaged(format!("compressed blocks hold {total} bytes, and not {len}")));
    }
    Ok(())
}

struct Block<'a> {
    /// Two letters, and a method or version.
    codec: [u8; 3],
    data: &'a [u8],
    /// The length after decompression.
    len: usize,
}

impl<'a> Block<'a> {
    fn read(bytes: &mut Bytes<'a>) -> Result<Self> {
        let length = |[low, middle, high]: [u8; 3]| u32::from_le_bytes([low, middle, high, 0]);
        let codec = bytes.array()?;
        let (stored, len) = (length(bytes.array()?), length(bytes.array()?));
        Ok(Self { codec, data: bytes.take(stored as usize)?, len: len as usize })
    }

    fn decompress(&self, out: &mut [u8]) -> Result<()> {
        let (name, len) = match &self.codec {
            b"ZL\x08" => ("zlib", zlib(self.data, out)),
            b"L4\x01" => ("LZ4", lz4(self.data, out)),
            b"XZ\x00" => ("LZMA", lzma(self.data, out)),
            b"ZS\x01" => ("zstd", zstd(self.data, out)),
            b"CS\x08" => {
                return Err(Error::unsupported(
                    "ROOT's old compression algorithm is not read; convert the file with `hadd -f505`",
                ));
            }
            _ => return Err(Error::damaged("a compressed block names no codec")),
        };
        if len != Some(out.len()) {
            return Err(Error::damaged(format!(
                "a block of {name} data is invalid or fails its checksum"
            )));
        }
        Ok(())
    }
}

// Each codec gives the length of its output, if `data` is valid and the checksum is right.

fn zlib(data: &[u8], out: &mut [u8]) -> Option<usize> {
    ZLIB.with_borrow_mut(|state| state.zlib_decompress(data, out).ok())
}

fn lz4(data: &[u8], out: &mut [u8]) -> Option<usize> {
    let (checksum, data) = data.split_first_chunk()?;
    if twox_hash::XxHash64::oneshot(0, data) != u64::from_be_bytes(*checksum) {
        return None;
    }
    lz4_flex::block::decompress_into(data, out).ok()
}

fn lzma(data: &[u8], out: &mut [u8]) -> Option<usize> {
    use xz2::stream::{Action, Status, Stream};
    let mut state = Stream::new_stream_decoder(LZMA_MEMORY, 0).ok()?;
    let status = state.process(data, out, Action::Finish).ok()?;
    let is_whole = status == Status::StreamEnd && state.total_in() == data.len() as u64;
    is_whole.then(|| state.total_out() as usize)
}

fn zstd(data: &[u8], out: &mut [u8]) -> Option<usize> {
    ZSTD.with_borrow_mut(|state| state.decompress(out, data).ok())
}
