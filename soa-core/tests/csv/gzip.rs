//! Gzipped text.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use soa_core::{ReadOptions, Table};

use crate::{HITS, Hit, assert_has, read, refusal, utf16};

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

const TEXT: &str = "x;y;n\n1,5;-2,25;3\n1000;0,5;-4\n";

#[test]
fn any_form_may_be_gzipped_in_one_piece_or_several() {
    assert_eq!(read::<Hit>(gzip(TEXT)), HITS);
    assert_eq!(read::<Hit>(gzip(utf16(TEXT, u16::to_le_bytes))), HITS);
    assert_eq!(read::<Hit>([gzip(&TEXT[..9]), gzip(&TEXT[9..])].concat()), HITS);
}

#[test]
fn a_cut_at_any_byte_and_a_wrong_checksum_are_errors() {
    let mut whole = gzip(TEXT);
    (2..whole.len()).for_each(|len| assert_has(&refusal::<Hit>(&whole[..len]), "truncated"));
    let checksum = whole.len() - 8;
    whole[checksum] ^= 1;
    assert_has(&refusal::<Hit>(whole), "damaged");
}

#[test]
fn what_is_inside_must_be_text() {
    assert_has(&refusal::<Hit>(gzip(b"PAR1\x15")), "holds a Parquet file");
    assert_has(&refusal::<Hit>(gzip(gzip(TEXT))), "holds another");
}

#[test]
fn the_name_before_gz_picks_the_separator_and_the_limit_can_be_set() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut text) = (folder.path().join("out.tsv.gz"), String::new());
    let mut hits = Table::<Hit>::from(HITS);
    hits.write_file(&path).unwrap();
    flate2::read::GzDecoder::new(std::fs::File::open(&path).unwrap())
        .read_to_string(&mut text)
        .unwrap();
    assert!(text.starts_with("x\ty\tn\n1.5\t"), "{text}");

    let mut within = |bytes| hits.extend_from_file(&path, &ReadOptions::new().max_decoded(bytes));
    assert_has(
        &within(text.len() as u64 - 1).unwrap_err().to_string(),
        "`ReadOptions::max_decoded`",
    );
    within(text.len() as u64).unwrap();
    assert_eq!(hits.len(), 4);
}
