//! Columns as text.

use std::io::{self, Write};
use std::ops::Range;

use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;

use crate::io::column_set::{Column, Pages};
use crate::scalar::ScalarType;

/// The pieces of a page that are formatted side by side.
const TASKS: usize = 64;

pub(in crate::io) fn write(
    out: &mut dyn Write,
    pages: &mut Pages<'_, '_>,
    separator: u8,
    is_gzipped: bool,
) -> io::Result<()> {
    if !is_gzipped {
        return write_text(out, pages, separator);
    }
    // Digits hardly shrink further at higher levels, which take several times as long.
    let mut encoder = GzEncoder::new(out, Compression::new(2));
    write_text(&mut encoder, pages, separator)?;
    encoder.finish().map(drop)
}

/// Writes a header and the rows. Names are Rust paths and values are numbers, so none needs quotes.
fn write_text(out: &mut dyn Write, pages: &mut Pages<'_, '_>, separator: u8) -> io::Result<()> {
    let names: Vec<_> = pages.set.columns.iter().map(|column| column.name.as_bytes()).collect();
    let mut header = names.join(&separator);
    header.push(b'\n');
    out.write_all(&header)?;

    let mut texts = vec![Vec::new(); TASKS];
    pages.for_each(|set, rows| {
        let step = (Pages::VALUES / TASKS).div_ceil(set.columns.len());
        texts.par_iter_mut().enumerate().for_each(|(task, text)| {
            let start = rows.start + task * step;
            text.clear();
            push_rows(text, &set.columns, start..rows.end.min(start + step), separator);
        });
        texts.iter().try_for_each(|text| out.write_all(text))
    })
}

fn push_rows(text: &mut Vec<u8>, columns: &[Column<'_>], rows: Range<usize>, separator: u8) {
    let (mut floats, mut integers) = (zmij::Buffer::new(), itoa::Buffer::new());
    for row in rows {
        for &Column { table, leaf, is_nullable, .. } in columns {
            if is_nullable && !table.is_present(row, leaf) {
                // Most readers skip an empty line.
                text.extend_from_slice(if columns.len() == 1 { b"\"\"" } else { b"" });
                text.push(separator);
                continue;
            }
            let bits = table.bits(row, leaf);
            let cell = match table.schema().leaves()[leaf].ty() {
                ScalarType::F32 => floats.format(f32::from_bits(bits as u32)),
                ScalarType::F64 => floats.format(f64::from_bits(bits)),
                ty if let Some(half) = ty.half_format() => floats.format(half.value(bits as u16)),
                ty => integers.format(ty.integer(bits)),
            };
            text.extend_from_slice(cell.as_bytes());
            text.push(separator);
        }
        text.pop();
        text.push(b'\n');
    }
}
