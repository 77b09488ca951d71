//! Tables and lists as an RNTuple.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Cursor, Seek};
use std::ops::Range;

use rayon::prelude::*;
use soa_root::rntuple::{Field, Options, Page, Values, Writer};
use soa_root::{Error, Number};

use super::datasets::problem;
use super::schema::SELF;
use crate::io::column_set::{Column, ColumnSet, Pages};
use crate::io::numbers::pack;
use crate::io::problem::Problem;
use crate::scalar::ScalarType;

/// The name for the RNTuple, which may have been `given` after the file's.
pub(in crate::io) fn name_of_output(given: Option<&str>) -> Result<String, Problem> {
    let name = given.unwrap_or("Events");
    Writer::new(Cursor::new(Vec::new()), name, &[], Options::default()).map_err(problem)?;
    Ok(name.to_owned())
}

/// A ROOT file's start is written last, so a stream gets a copy of a temporary file.
pub(in crate::io) fn write(
    file: &mut File,
    pages: &mut Pages<'_, '_>,
    name: &str,
    is_stream: bool,
) -> io::Result<()> {
    if is_stream {
        let mut whole = tempfile::tempfile().map_err(|error| {
            io::Error::other(format!("a pipe needs a temporary file for ROOT's format: {error}"))
        })?;
        write(&mut whole, pages, name, false)?;
        whole.rewind()?;
        return io::copy(&mut whole, file).map(drop);
    }
    let compress = |pages: &mut [Page]| pages.par_iter_mut().for_each(Page::compress);
    let options = Options { compress, ..Options::default() };
    let mut writer = Writer::new(file, name, &fields(&pages.set), options).map_err(unwritten)?;
    pages.for_each(|set, rows| {
        let (items, offsets) = set.items(rows.clone());
        let offsets = offsets.unwrap_or_default();
        let columns: Vec<_> =
            set.columns.par_iter().map(|own| values(own, items.clone())).collect();
        let values = columns.iter().map(|(bytes, present)| Values { bytes, present });
        writer.write(rows.len(), &[&offsets], &Vec::from_iter(values)).map_err(unwritten)
    })?;
    writer.finish().map(drop).map_err(unwritten)
}

fn unwritten(error: Error) -> io::Error {
    if let Error::Io(error) = error { error } else { io::Error::other(error) }
}

fn fields(set: &ColumnSet<'_>) -> Vec<Field> {
    let names = set.columns.iter().map(|column| &column.name);
    let records = names.flat_map(|name| name.match_indices('.').map(|(dot, _)| &name[..dot]));
    let records: HashSet<&str> = records.collect();
    let field = |column: &Column<'_>| {
        let suffix = if records.contains(&*column.name) { SELF } else { "" };
        let field = Field::new(format!("{}{suffix}", column.name), number(column));
        Field { list: set.lists.map(|_| 0), is_optional: column.is_nullable, ..field }
    };
    set.columns.iter().map(field).collect()
}

fn number(column: &Column<'_>) -> Number {
    match column.table.schema().leaves()[column.leaf].ty() {
        ScalarType::Bool => Number::Bool,
        // C++ has no type for these that ROOT reads.
        ScalarType::F16 | ScalarType::Bf16 | ScalarType::F32 => Number::F32,
        ScalarType::F64 => Number::F64,
        ScalarType::I8 => Number::I8,
        ScalarType::I16 => Number::I16,
        ScalarType::I32 => Number::I32,
        ScalarType::I64 => Number::I64,
        ScalarType::U8 => Number::U8,
        ScalarType::U16 => Number::U16,
        ScalarType::U32 => Number::U32,
        ScalarType::U64 => Number::U64,
    }
}

/// The numbers of `rows`, and for a nullable column whether each is present.
fn values<'a>(column: &Column<'a>, rows: Range<usize>) -> (Cow<'a, [u8]>, Vec<u8>) {
    let &Column { table, leaf, is_nullable, .. } = column;
    let ty = table.schema().leaves()[leaf].ty();
    let bits = rows.clone().map(|row| table.bits(row, leaf));
    let bytes = match ty.half_format() {
        Some(format) => bits.flat_map(|bits| format.value(bits as u16).to_ne_bytes()).collect(),
        None if let Some(stored) = table.column_bytes(leaf, rows.clone()) => stored.into(),
        None => pack(&Vec::from_iter(bits), ty).into(),
    };
    let present = rows.take_while(|_| is_nullable).map(|row| table.is_present(row, leaf).into());
    (bytes, present.collect())
}
