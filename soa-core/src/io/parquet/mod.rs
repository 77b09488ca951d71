//! Parquet files.

mod columns;
mod depth;
mod dremio;
mod footer;
mod shared;
mod stretches;

use std::cmp::Ordering;
use std::fs::File;
use std::io;
use std::ops::Range;

use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::properties::WriterProperties;

use self::columns::{Columns, FEWER_ROWS, MORE_ROWS, Source};
use self::footer::Footer;
use self::shared::{Shared, decode};
use self::stretches::{Stretch, stretches};
use super::arrow::BatchAppender;
use super::column_set::Pages;
use super::input::Input;
use super::problem::Problem;
use super::sink::{BATCH_ROWS, Sink};

/// The items of lists that are decoded at a time, and the bytes that each takes with its levels.
const BATCH_ITEMS: u64 = 1 << 22;
const ITEM_BYTES: u64 = 16;

pub(super) fn read(input: Input, sink: &mut Sink<'_, '_>) -> Result<(), Problem> {
    let (file, size) = input.into_seekable()?;
    let file = Shared::new(file, size);
    let footer = Footer::read(&file)?;
    let metadata = footer.metadata.clone();
    let mut appender = BatchAppender::new(metadata.schema().fields(), sink)?;
    footer.check_types(appender.roots())?;
    let needed = appender.leaves_by_root();

    let Counts { rows, bytes, values_per_row, chunks } =
        decode(|| counts(metadata.metadata(), &needed).ok_or("a count is out of range"))?;
    decode(|| check_rows(metadata.metadata(), &needed, rows))?;
    chunks.into_iter().chain([footer.bytes]).for_each(|bytes| sink.depend_on(bytes));
    sink.max_decoded.check(bytes.max(rows.saturating_mul(appender.row_bytes())), size)?;
    match appender.list_leaf() {
        Some(leaf) => sink.admit(least_items(metadata.metadata(), leaf))?,
        None => sink.admit(rows as usize).map(|()| sink.expect(rows as usize))?,
    }
    let batch_rows = (BATCH_ITEMS / values_per_row).clamp(1, BATCH_ROWS as u64) as usize;
    sink.admit_batch(values_per_row.saturating_mul(ITEM_BYTES))?;
    let source = Source { file, metadata, batch_rows };

    let stretches = stretches(&source, rows as usize, &appender, sink)?;
    let spans =
        source.spans(stretches.iter().filter(|one| one.is_wanted).map(|one| one.rows.clone()));
    let (counted, mut stretches) = (appender.counted(), stretches.into_iter().peekable());
    // Passes over what comes before the next wanted stretch.
    let mut pass = |appender: &mut BatchAppender, sink: &mut Sink<'_, '_>| {
        if let Some(Stretch { rows, items, .. }) = stretches.next_if(|one| !one.is_wanted) {
            let items = |leaf| items[counted.partition_point(|&(_, other)| other < leaf)];
            appender.pass(rows.len(), items, sink);
        }
        stretches.next();
    };
    for span in spans {
        let mut columns = Columns::new(&source, &needed, &span)?;
        for mut run in span.runs {
            pass(&mut appender, sink);
            while !run.is_empty() {
                let (arrays, len) = columns.take(run.len())?;
                appender.push(&arrays, len, size, sink)?;
                run.start += len;
            }
        }
        columns.finish()?;
    }
    pass(&mut appender, sink);
    Ok(())
}

/// What the footer says of the columns that are needed.
struct Counts {
    rows: u64,
    /// The least that they decode to.
    bytes: u64,
    /// The mean of the row group in which it is greatest, and at least 1.
    values_per_row: u64,
    /// Where they are in the file.
    chunks: Vec<Range<u64>>,
}

fn counts(metadata: &ParquetMetaData, needed: &[Vec<usize>]) -> Option<Counts> {
    let mut leaves = Vec::from_iter(needed.iter().flatten());
    leaves.sort_unstable();
    leaves.dedup();
    let mut counts = Counts { rows: 0, bytes: 0, values_per_row: 1, chunks: Vec::new() };
    for group in metadata.row_groups() {
        let (rows, mut values) = (u64::try_from(group.num_rows()).ok()?, 0u64);
        for &&leaf in &leaves {
            let chunk = group.columns().get(leaf)?;
            let (start, len) = chunk.byte_range();
            counts.chunks.push(start..start + len);
            let bytes = chunk.uncompressed_size().max(chunk.num_values());
            counts.bytes = counts.bytes.checked_add(bytes.try_into().ok()?)?;
            values = values.checked_add(chunk.num_values().try_into().ok()?)?;
        }
        counts.rows = counts.rows.checked_add(rows)?;
        counts.values_per_row = counts.values_per_row.max(values / rows.max(1));
    }
    Some(counts)
}

/// Checks the row groups' counts, which add up to `rows`, against the footer's other counts. A reader
/// of a share goes by them, and would lose or repeat rows.
fn check_rows(
    metadata: &ParquetMetaData,
    needed: &[Vec<usize>],
    rows: u64,
) -> Result<(), &'static str> {
    let chunks = metadata.row_groups().iter().flat_map(|group| {
        needed.iter().flatten().map(move |&leaf| (group.column(leaf), group.num_rows()))
    });
    let flat = chunks.filter(|(chunk, _)| chunk.column_descr().max_rep_level() == 0);
    let mut orders = flat.map(|(chunk, rows)| chunk.num_values().cmp(&rows));
    // Some old writers leave the total at 0.
    let total = u64::try_from(metadata.file_metadata().num_rows()).ok().filter(|&all| all > 0);
    match orders.find(|order| order.is_ne()).or(total.map(|all| all.cmp(&rows))) {
        Some(Ordering::Greater) => Err(MORE_ROWS),
        Some(Ordering::Less) => Err(FEWER_ROWS),
        _ => Ok(()),
    }
}

/// The least items in the lists of `leaf`. An empty list counts as a value too.
fn least_items(metadata: &ParquetMetaData, leaf: usize) -> usize {
    let groups = metadata.row_groups().iter();
    let items = groups.map(|group| group.column(leaf).num_values() - group.num_rows());
    items.map(|items| usize::try_from(items).unwrap_or(0)).fold(0, usize::saturating_add)
}

pub(super) fn write(file: &mut File, pages: &mut Pages<'_, '_>) -> io::Result<()> {
    // Measured floats seldom repeat, so a dictionary would only cost time.
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false);
    let schema = pages.set.arrow_schema();
    let mut writer = ArrowWriter::try_new(file, schema, Some(properties.build()))?;
    pages.for_each(|set, rows| {
        writer.write(&set.batch(rows))?;
        // A row group waits in memory until it is whole.
        if writer.in_progress_size() > 32 << 20 {
            writer.flush()?;
        }
        Ok(())
    })?;
    Ok(writer.close().map(drop)?)
}
