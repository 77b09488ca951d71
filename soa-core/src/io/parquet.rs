//! Parquet files. Each outermost column has a reader of its own, so that all threads decode.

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
use parquet::file::metadata::ParquetMetaData;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{ChunkReader, Length};
use rayon::prelude::*;

use super::arrow::{Batches, Feed, decoding};
use super::input::Input;
use super::problem::Problem;
use super::sheet::Pages;
use super::sink::{BATCH_ROWS, Sink};

const WHAT: &str = "a Parquet file";

pub(super) fn read(input: Input, sink: &mut Sink<'_, '_>) -> Result<(), Problem> {
    let (file, size) = input.into_seekable()?;
    let file = Shared { file: Arc::new(file), size, position: 0 };
    let metadata = decoding(WHAT, || ArrowReaderMetadata::load(&file, ArrowReaderOptions::new()))?;
    let mut feed = Feed::new(metadata.schema().fields(), sink)?;
    let needed = feed.leaves_by_root();

    let (rows, bytes) =
        decoding(WHAT, || counts(metadata.metadata(), &needed).ok_or("a count is out of range"))?;
    sink.max_decoded.check(bytes.max(rows.saturating_mul(feed.row_bytes())), size)?;
    if !feed.has_lists() {
        sink.expect(rows as usize);
    }
    let readers = needed.into_iter().map(|leaves| {
        decoding(WHAT, || {
            let builder =
                ParquetRecordBatchReaderBuilder::new_with_metadata(file.clone(), metadata.clone());
            let mask = ProjectionMask::leaves(builder.parquet_schema(), leaves);
            builder.with_projection(mask).with_batch_size(BATCH_ROWS).build()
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
        let len = left.min(BATCH_ROWS);
        feed.push(&arrays, len, size, sink)?;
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

/// The rows, and the least bytes that the `needed` columns say that they decode to.
fn counts(metadata: &ParquetMetaData, needed: &[Vec<usize>]) -> Option<(u64, u64)> {
    let mut leaves = Vec::from_iter(needed.iter().flatten());
    leaves.sort_unstable();
    leaves.dedup();
    let (mut rows, mut bytes) = (0u64, 0u64);
    for group in metadata.row_groups() {
        rows = rows.checked_add(group.num_rows().try_into().ok()?)?;
        for &&leaf in &leaves {
            let chunk = group.columns().get(leaf)?;
            bytes = bytes
                .checked_add(chunk.uncompressed_size().max(chunk.num_values()).try_into().ok()?)?;
        }
    }
    Some((rows, bytes))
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
    let schema = Batches(&pages.sheet).schema();
    let mut writer = ArrowWriter::try_new(file, schema, Some(properties.build()))?;
    pages.for_each(|sheet, rows| {
        writer.write(&Batches(sheet).of_rows(rows))?;
        // A row group waits in memory until it is whole.
        if writer.in_progress_size() > 32 << 20 {
            writer.flush()?;
        }
        Ok(())
    })?;
    Ok(writer.close().map(drop)?)
}
