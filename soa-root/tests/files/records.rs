//! Finds the records of a small file without the crate, and stores its metadata uncompressed.

use std::io::Read;
use std::ops::Range;

pub struct Record {
    pub class: String,
    pub name: String,
    pub key: Range<usize>,
    pub data: Range<usize>,
    object_len: usize,
    is_wide: bool,
}

fn number(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |number, &byte| number << 8 | usize::from(byte))
}

pub fn records(file: &[u8]) -> Vec<Record> {
    let (mut start, mut records) = (number(&file[8..12]), Vec::new());
    while let Some(len) = file[start..].first_chunk().map(|len| i32::from_be_bytes(*len)) {
        let (key, end) = (&file[start..], start + len.unsigned_abs() as usize);
        // A negative length marks a gap.
        if len > 0 {
            let is_wide = number(&key[4..6]) > 1000;
            let text = |at: usize| String::from_utf8_lossy(&key[at + 1..][..key[at].into()]);
            let class_at = if is_wide { 34 } else { 26 };
            let class = text(class_at).into_owned();
            let name = text(class_at + 1 + class.len()).into_owned();
            let (object_len, middle) = (number(&key[6..10]), start + number(&key[14..16]));
            let (key, data) = (start..middle, middle..end);
            records.push(Record { class, name, key, data, object_len, is_wide });
        }
        start = end;
    }
    records
}

impl Record {
    /// The two letters that name its codec, if it is compressed.
    pub fn codec<'a>(&self, file: &'a [u8]) -> Option<&'a [u8]> {
        (self.data.len() < self.object_len).then(|| &file[self.data.start..][..2])
    }

    fn object(&self, file: &[u8]) -> Vec<u8> {
        let (stored, mut object) = (&file[self.data.clone()], Vec::new());
        match self.codec(file) {
            None => (&*stored).read_to_end(&mut object),
            Some(b"ZL") => flate2::read::ZlibDecoder::new(&stored[9..]).read_to_end(&mut object),
            Some(b"XZ") => xz2::read::XzDecoder::new(&stored[9..]).read_to_end(&mut object),
            Some(b"ZS") => zstd::Decoder::new(&stored[9..]).unwrap().read_to_end(&mut object),
            Some(_) => return lz4_flex::decompress(&stored[17..], self.object_len).unwrap(),
        }
        .unwrap();
        object
    }
}

/// The file with uncompressed copies of its trees and streamer information, which take their place.
pub fn with_plain_metadata(original: &[u8]) -> Vec<u8> {
    let mut file = original.to_vec();
    for record in records(original) {
        let is_streamers = record.name == "StreamerInfo";
        if !is_streamers && !matches!(&*record.class, "TTree" | "TNtuple" | "TNtupleD") {
            continue;
        }
        let old_key = &original[record.key.clone()];
        let (start, len) = (file.len() as u32, (old_key.len() + record.object_len) as u32);
        let mut key = old_key.to_vec();
        key[..4].copy_from_slice(&len.to_be_bytes());
        key[if record.is_wide { 22 } else { 18 }..][..4].copy_from_slice(&start.to_be_bytes());
        if is_streamers {
            file[37..45].copy_from_slice(&[start.to_be_bytes(), len.to_be_bytes()].concat());
        }
        // The directory has a copy of the key.
        for at in (0..original.len()).filter(|&at| original[at..].starts_with(old_key)) {
            file[at..][..key.len()].copy_from_slice(&key);
        }
        file.extend(key.into_iter().chain(record.object(original)));
    }
    file
}
