//! Writes a ROOT file with one RNTuple.

mod buffer;
mod container;
mod envelopes;
mod layout;
mod streamer;

use std::fmt;
use std::io::{self, Seek, Write};
use std::ops::Range;

pub use self::buffer::Page;
use self::container::Container;
use self::envelopes::Envelopes;
use self::layout::Layout;
pub use self::layout::{Field, Values};
use crate::error::Result;

/// How a [`Writer`] cuts and compresses the rows.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// A cluster ends with the row that brings it to this many uncompressed bytes. The writer holds
    /// one cluster, and its compressed pages. The default is 32 MiB.
    pub cluster_bytes: usize,
    /// The uncompressed bytes of a full page, from 8 to 8 MiB. The default is 256 KiB.
    pub page_bytes: usize,
    /// Is given the pages of each cluster, and may [compress](Page::compress) them on several
    /// threads. The writer compresses those that are left. The file is the same either way.
    pub compress: fn(&mut [Page]),
}

impl Default for Options {
    fn default() -> Self {
        Self { cluster_bytes: 32 << 20, page_bytes: 256 << 10, compress: |_| {} }
    }
}

/// Writes rows to a ROOT file with one RNTuple, in format 1.0 with zstd and checksums.
///
/// The file's bytes depend only on the names, the options and the rows, however those are cut into batches.
///
/// ```
/// use soa_root::rntuple::{Field, Options, Values, Writer};
/// use soa_root::{File, Number};
///
/// let fields = [Field::new("run", Number::U8), Field::new("Muon_pt", Number::F32).in_list(0)];
/// let out = std::io::Cursor::new(Vec::new());
/// let mut writer = Writer::new(out, "Events", &fields, Options::default())?;
/// // Two events, of which the second has all three muons.
/// let pt = bytemuck::cast_slice(&[31.5f32, 20.0, 4.25]);
/// let values = [&[7, 7][..], pt].map(|bytes| Values { bytes, present: &[] });
/// writer.write(2, &[&[0, 0, 3]], &values)?;
/// let bytes = writer.finish()?.into_inner();
///
/// assert_eq!(File::from_bytes(bytes)?.dataset("Events")?.entries(), 2);
/// # Ok::<(), soa_root::Error>(())
/// ```
pub struct Writer<W> {
    file: Container<W>,
    layout: Layout,
    envelopes: Envelopes,
    options: Options,
    /// Of the cluster so far.
    rows: u64,
    bytes: u64,
    has_failed: bool,
}

impl<W: Write + Seek> Writer<W> {
    /// Starts the RNTuple `name` at the start of `out`, which should be empty.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::Error::Unsupported), before anything is written, for a name that
    /// cannot be stored. See [`Field::name`].
    pub fn new(out: W, name: &str, fields: &[Field], options: Options) -> Result<Self> {
        let layout = Layout::new(name, fields)?;
        let mut file = Container::new(out, name)?;
        let envelopes = Envelopes::start(&mut file, name, &layout)?;
        Ok(Self { file, layout, envelopes, options, rows: 0, bytes: 0, has_failed: false })
    }

    /// Adds `rows` rows. `values` has an item for each field.
    ///
    /// `offsets` has `rows + 1` positions for each [list](Field::list). In the fields of that list,
    /// row `i` has the numbers `offsets[i]..offsets[i + 1]`.
    ///
    /// # Panics
    ///
    /// If offsets fall, or if there are too few offsets or values.
    pub fn write(&mut self, rows: usize, offsets: &[&[u64]], values: &[Values]) -> Result<()> {
        self.layout.check(rows, offsets, values);
        self.guarded(|writer| {
            let mut start = 0;
            while start < rows {
                let batch = writer.fitting(start..rows, offsets);
                writer.bytes += writer.layout.bytes(batch.clone(), offsets);
                writer.rows += batch.len() as u64;
                start = batch.end;
                writer.layout.append(batch, offsets, values);
                if writer.bytes >= writer.options.cluster_bytes as u64 {
                    writer.end_cluster()?;
                }
            }
            Ok(())
        })
    }

    /// Completes the file, which no program can read until then, and gives `out` back flushed.
    pub fn finish(mut self) -> Result<W> {
        self.guarded(Self::end_cluster)?;
        let (header, footer) = self.envelopes.finish(&mut self.file)?;
        Ok(self.file.finish(header, footer)?)
    }

    /// After a failure, rows may be missing. The file must then never look complete.
    fn guarded(&mut self, work: impl FnOnce(&mut Self) -> io::Result<()>) -> Result<()> {
        if std::mem::replace(&mut self.has_failed, true) {
            return Err(io::Error::other("an earlier write to the file has failed").into());
        }
        work(self)?;
        self.has_failed = false;
        Ok(())
    }

    /// Those of `rows` up to the one that fills the cluster.
    fn fitting(&self, rows: Range<usize>, offsets: &[&[u64]]) -> Range<usize> {
        let room = (self.options.cluster_bytes as u64).saturating_sub(self.bytes);
        let (mut low, mut high) = (rows.start + 1, rows.end);
        while low < high {
            let middle = low.midpoint(high);
            if self.layout.bytes(rows.start..middle, offsets) < room {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        rows.start..low
    }

    fn end_cluster(&mut self) -> io::Result<()> {
        if self.rows == 0 {
            return Ok(());
        }
        let page_bytes = self.options.page_bytes.clamp(8, 8 << 20);
        let buffers = self.layout.buffers.iter().enumerate();
        let mut pages =
            Vec::from_iter(buffers.flat_map(|(id, buffer)| buffer.pages(id, page_bytes)));
        (self.options.compress)(&mut pages);
        // The caller could have moved them.
        pages.sort_by_key(Page::place);
        let mut written = vec![Vec::new(); self.layout.buffers.len()];
        for page in pages {
            written[page.place().0].push(page.write(&mut self.file)?);
        }
        let columns = self.layout.columns.iter().map(|column| &written[column.buffer][..]);
        self.envelopes.add_cluster(&mut self.file, self.rows, columns)?;
        self.layout.buffers.iter_mut().for_each(buffer::Buffer::clear);
        (self.rows, self.bytes) = (0, 0);
        Ok(())
    }
}

impl<W> fmt::Debug for Writer<W> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Writer").field("options", &self.options).finish_non_exhaustive()
    }
}
