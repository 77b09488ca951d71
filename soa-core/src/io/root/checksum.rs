//! Verifying the compressed records of a ROOT file before oxyroot reads them.
//!
//! oxyroot skips LZ4's checksum, and stops decoding zlib and LZMA once it has the bytes that it
//! expects, which may be short of their checksums.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::bufread::ZlibDecoder;
use rayon::prelude::*;
use twox_hash::XxHash64;
use xz2::bufread::XzDecoder;

use super::baskets::Place;
use crate::io::problem::Problem;

pub(super) enum Fault {
    /// The record that starts at this byte fails its checksum, or cannot be decoded as far as that.
    Checksum(u64),
    /// Either damage, or a part of the format that is not read.
    Unread(String),
}

impl Fault {
    /// `what` names the record.
    pub(super) fn explain(self, what: &str, unread: impl FnOnce(String) -> Problem) -> Problem {
        match self {
            Self::Checksum(at) => Problem::new(format!(
                "is a damaged ROOT file: {what} at byte {at} does not match its checksum; \
                 get another copy"
            )),
            Self::Unread(cause) => unread(cause),
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Unread(error.to_string())
    }
}

/// Verifies the streamer info, which has the types of the members of classes.
pub(super) fn verify_streamer_info(path: &Path) -> Result<(), Fault> {
    let header = bytes_at(path, 0, 53)?;
    let is_wide = big_endian(&header[4..8]) > 1_000_000;
    match big_endian(if is_wide { &header[45..53] } else { &header[37..41] }) {
        0 => Ok(()),
        at => verify_record(path, at).map(drop),
    }
}

pub(super) fn verify_baskets(path: &Path, places: &[Place]) -> Result<(), Fault> {
    let verify = |&Place { at, len }: &Place| {
        // With a wrong length in its key, a compressed basket could pass for a plain one.
        if verify_record(path, at)? == len { Ok(()) } else { Err(wrong_key(at)) }
    };
    places.par_iter().find_map_first(|place| verify(place).err()).map_or(Ok(()), Err)
}

/// Verifies the record whose key starts at the byte `at`, and gives its length.
pub(super) fn verify_record(path: &Path, at: u64) -> Result<u64, Fault> {
    let key = bytes_at(path, at, 26)?;
    let [len, version, unpacked, key_len] =
        [0..4, 4..6, 6..10, 14..16].map(|field| big_endian(&key[field]));
    // oxyroot takes the data from where the key says that it is.
    let own_place = big_endian(if version > 1000 { &key[18..26] } else { &key[18..22] });
    let packed = len.checked_sub(key_len).filter(|_| own_place == at).ok_or(wrong_key(at))?;
    if packed == unpacked {
        return Ok(len);
    }

    // oxyroot reads only records of one block, which holds up to 16 MiB.
    let header = bytes_at(path, at + key_len, 9)?;
    let [block_packed, block_unpacked] =
        [3, 6].map(|at| big_endian(&[header[at + 2], header[at + 1], header[at]]));
    if (9 + block_packed, block_unpacked) != (packed, unpacked) {
        return Err(Fault::Unread(format!("the record at byte {at} is not one whole block")));
    }
    let block = bytes_at(path, at + key_len + 9, block_packed)?;
    let is_sound = match &header[..2] {
        b"ZL" => ends_after(unpacked, ZlibDecoder::new(&block[..])),
        b"XZ" => ends_after(unpacked, XzDecoder::new(&block[..])),
        b"L4" => (block.split_at_checked(8))
            .is_some_and(|(hash, data)| big_endian(hash) == XxHash64::oneshot(0, data)),
        _ => return Err(Fault::Unread(format!("the record at byte {at} has another codec"))),
    };
    if is_sound { Ok(len) } else { Err(Fault::Checksum(at)) }
}

/// Asking for one byte more takes the decoder to the end of its stream, where it checks the sum.
fn ends_after(len: u64, decoder: impl Read) -> bool {
    io::copy(&mut decoder.take(len + 1), &mut io::sink()).is_ok_and(|found| found == len)
}

fn wrong_key(at: u64) -> Fault {
    Fault::Unread(format!("the record at byte {at} has a wrong place or length"))
}

fn bytes_at(path: &Path, at: u64, len: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, vec![0; len as usize]);
    file.seek(SeekFrom::Start(at))?;
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
