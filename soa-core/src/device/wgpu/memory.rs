//! A table's bytes on the device, and the copies to and from them.

use std::sync::mpsc;

use wgpu::BufferUsages;

use super::context::{Context, one_line};
use crate::Error;
use crate::layout::Mapping;
use crate::table::RawTable;

/// The most bytes of a transfer that are staged at a time. A staging buffer that cannot be had
/// costs the whole device.
const PIECE: usize = 16 << 20;

/// The memory of one table: a single segment, which one binding covers.
pub(super) struct TableMemory {
    segment: wgpu::Buffer,
}

impl TableMemory {
    /// Room for `table`, with nothing in it yet.
    pub(super) fn for_table(context: &Context, table: &RawTable) -> Result<Self, Error> {
        Self::allocate(context, &describe(table), table.mapping().bytes())
    }

    /// `content` says, in the plural, what the memory is for.
    pub(super) fn allocate(context: &Context, content: &str, bytes: usize) -> Result<Self, Error> {
        // No binding may be empty.
        let bytes = bytes.max(Mapping::GRANULE) as u64;
        let limits = &context.limits;
        // Shaders count bytes in 32 bits.
        let most = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 32);
        if bytes > most {
            let device = &context.info;
            return Err(Error::Unsupported {
                reason: format!(
                    "{content} need {bytes} bytes, and a table on {device} has at most {most}; use \
                     fewer rows at a time, or the device `cpu`"
                ),
            });
        }
        context.checked(format_args!("allocating {bytes} bytes for {content}"), || {
            Ok(Self { segment: storage(context, content, bytes) })
        })
    }

    pub(super) fn write(&self, context: &Context, table: &RawTable) -> Result<(), Error> {
        context.checked(format_args!("uploading {}", describe(table)), || {
            for (index, piece) in table.bytes().chunks(PIECE).enumerate() {
                if index > 0 {
                    context.wait()?;
                }
                context.queue.write_buffer(&self.segment, (index * PIECE) as u64, piece);
                context.queue.submit([]);
            }
            Ok(())
        })
    }

    pub(super) fn read(&self, context: &Context, bytes: &mut [u8]) -> Result<(), Error> {
        let len = bytes.len();
        context.checked(format_args!("downloading {len} bytes"), || {
            read(context, &self.segment, bytes)
        })
    }

    #[cfg(feature = "wgpu31")]
    pub(super) fn buffer(&self) -> &wgpu::Buffer {
        &self.segment
    }

    pub(super) fn binding(&self) -> wgpu::BindingResource<'_> {
        self.segment.as_entire_binding()
    }
}

fn describe(table: &RawTable) -> String {
    format!("{} rows of `{}` as {}", table.len(), table.schema().name(), table.mapping().layout())
}

/// A buffer that shaders and copies may read and write.
pub(super) fn storage(context: &Context, label: &str, bytes: u64) -> wgpu::Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    context.buffer(label, bytes, usage)
}

/// Copies the start of `source` to `bytes`, once all earlier work is done.
pub(super) fn read(
    context: &Context,
    source: &wgpu::Buffer,
    bytes: &mut [u8],
) -> Result<(), String> {
    let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
    let staging = context.buffer("download", bytes.len().min(PIECE) as u64, usage);
    for (index, piece) in bytes.chunks_mut(PIECE).enumerate() {
        let len = piece.len() as u64;
        let mut encoder = context.encoder();
        encoder.copy_buffer_to_buffer(source, (index * PIECE) as u64, &staging, 0, len);
        context.queue.submit([encoder.finish()]);

        // Another thread's wait may be the one that runs the callback.
        let (sender, mapped) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, ..len, move |result| drop(sender.send(result)));
        context.wait()?;
        mapped.recv().map_err(one_line)?.map_err(one_line)?;
        piece.copy_from_slice(&staging.get_mapped_range(..len).map_err(one_line)?);
        staging.unmap();
    }
    Ok(())
}
