//! Parquet files. Each outermost column has a reader of its own, so that all threads decode.

mod depth;

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::sync::Arc;

use bytes::Bytes;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{FooterTail, ParquetMetaData};
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{ChunkReader, Length};
use rayon::prelude::*;

use super::arrow::{BatchAppender, decoding};
use super::column_set::Pages;
use super::input::Input;
use super::limits::MAX_DEPTH;
use super::problem::Problem;
use super::sink::{BATCH_ROWS, Sink};

const WHAT: &str = "a Parquet file";

/// The items of lists that are decoded at a time, and the bytes that each takes with its levels.
const BATCH_ITEMS: u64 = 1 << 22;
const ITEM_BYTES: u64 = 16;

pub(super) fn read(input: Input, sink: &mut Sink<'_, '_>) -> Result<(), Problem> {
    let (file, size) = input.into_seekable()?;
    let file = Shared { file: Arc::new(file), size, position: 0 };
    check_depth(&file)?;
    let metadata = decoding(WHAT, || ArrowReaderMetadata::load(&file, ArrowReaderOptions::new()))?;
    let mut appender = BatchAppender::new(metadata.schema().fields(), sink)?;
    let needed = appender.leaves_by_root();

    let Counts { rows, bytes, values_per_row } =
        decoding(WHAT, || counts(metadata.metadata(), &needed).ok_or("a count is out of range"))?;
    sink.max_decoded.check(bytes.max(rows.saturating_mul(appender.row_bytes())), size)?;
    match appender.list_leaf() {
        Some(leaf) => sink.admit(least_items(metadata.metadata(), leaf))?,
        None => sink.admit(rows as usize).map(|()| sink.expect(rows as usize))?,
    }
    let batch_rows = (BATCH_ITEMS / values_per_row).clamp(1, BATCH_ROWS as u64) as usize;
    sink.admit_batch(values_per_row.saturating_mul(ITEM_BYTES))?;
    let readers = needed.into_iter().map(|leaves| {
        decoding(WHAT, || {
            let builder =
                ParquetRecordBatchReaderBuilder::new_with_metadata(file.clone(), metadata.clone());
            let mask = ProjectionMask::leaves(builder.parquet_schema(), leaves);
            builder.with_projection(mask).with_batch_size(batch_rows).build()
        })
    });
    let mut readers: Vec<_> = readers.collect::<Result<_, _>>()?;

    let mut left = rows as usize;
    while left > 0 {
        let arrays = readers.par_iter_mut().map(|reader| {
            decoding(WHAT, || match reader.next() {
                Some(batch) => {
                    batch.map(|batch| batch.column(0).clone()).map_err(|error| error.to_string())
                }
                None => Err("it has fewer rows than it says".into()),
            })
        });
        // rayon would give any one of several errors, and not the first.
        let arrays: Vec<_> = arrays.collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?;
        let len = left.min(batch_rows);
        appender.push(&arrays, len, size, sink)?;
        left -= len;
    }
    decoding(WHAT, || {
        if readers.iter_mut().all(|reader| reader.next().is_none()) {
            Ok(())
        } else {
            Err("it has more rows than it says")
        }
    })
}

fn check_depth(file: &Shared) -> Result<(), Problem> {
    let footer = decoding(WHAT, || {
        let before = |len: usize| file.size.saturating_sub(len as u64);
        let tail = FooterTail::try_from(&file.get_bytes(before(FOOTER_SIZE), FOOTER_SIZE)?[..])?;
        file.get_read(before(FOOTER_SIZE + tail.metadata_length()))
    })?;
    match decoding(WHAT, || depth::depth(footer))? {
        ..=MAX_DEPTH => Ok(()),
        depth => Err(Problem::new(format!(
            "has a column that is nested {depth} levels deep, and the limit is {MAX_DEPTH}; \
             save the file without it"
        ))),
    }
}

/// What the footer says of the columns that are needed.
struct Counts {
    rows: u64,
    /// The least that they decode to.
    bytes: u64,
    /// The mean of the row group in which it is greatest, and at least 1.
    values_per_row: u64,
}

fn counts(metadata: &ParquetMetaData, needed: &[Vec<usize>]) -> Option<Counts> {
    let mut leaves = Vec::from_iter(needed.iter().flatten());
    leaves.sort_unstable();
    leaves.dedup();
    let mut counts = Counts { rows: 0, bytes: 0, values_per_row: 1 };
    for group in metadata.row_groups() {
        let (rows, mut values) = (u64::try_from(group.num_rows()).ok()?, 0u64);
        for &&leaf in &leaves {
            let chunk = group.columns().get(leaf)?;
            let bytes = chunk.uncompressed_size().max(chunk.num_values());
            counts.bytes = counts.bytes.checked_add(bytes.try_into().ok()?)?;
            values = values.checked_add(chunk.num_values().try_into().ok()?)?;
        }
        counts.rows = counts.rows.checked_add(rows)?;
        counts.values_per_row = counts.values_per_row.max(values / rows.max(1));
    }
    Some(counts)
}

/// The least items in the lists of `leaf`. An empty list counts as a value too.
fn least_items(metadata: &ParquetMetaData, leaf: usize) -> usize {
    let groups = metadata.row_groups().iter();
    let items = groups.map(|group| group.column(leaf).num_values() - group.num_rows());
    items.map(|items| usize::try_from(items).unwrap_or(0)).fold(0, usize::saturating_add)
}

/// A file that several threads read, each at a position of its own.
#[derive(Clone)]
struct Shared {
    file: Arc<File>,
    size: u64,
    position: u64,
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
