//! Buffers, and the copies to and from them.

use std::sync::atomic::Ordering;
use std::sync::mpsc;

use wgpu::BufferUsages;

use super::context::{Context, one_line};
use crate::device::gpu::{PIECE, pieces};
use crate::layout::Run;

/// The most bytes of uploads that may wait in the queue.
const MOST_STAGED: usize = 8 * PIECE;

/// A zeroed buffer that shaders and copies may read and write.
pub(super) fn storage(context: &Context, label: &str, bytes: u64) -> wgpu::Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    context.buffer(label, bytes, usage)
}

/// Copies `runs` of `whole` to `segment`, each padded to a word with zeros.
pub(super) fn write(
    context: &Context,
    segment: &wgpu::Buffer,
    runs: &[Run],
    whole: &[u8],
) -> Result<(), String> {
    for piece in pieces(runs) {
        if context.staged.load(Ordering::Relaxed) + piece.bytes > MOST_STAGED {
            context.wait()?;
        }
        context.staged.fetch_add(piece.bytes, Ordering::Relaxed);
        for (_, run) in piece.runs {
            let (words, rest) = whole[run.whole..][..run.len].split_at(run.len / 4 * 4);
            let mut last = [0; 4];
            last[..rest.len()].copy_from_slice(rest);
            let last = &last[..rest.len().next_multiple_of(4)];
            for (start, bytes) in [(run.segment, words), (run.segment + words.len(), last)] {
                if !bytes.is_empty() {
                    context.queue.write_buffer(segment, start as u64, bytes);
                }
            }
        }
        context.queue.submit([]);
    }
    Ok(())
}

/// Copies `runs` of `segment` to `whole`, once all earlier work is done.
pub(super) fn read(
    context: &Context,
    segment: &wgpu::Buffer,
    runs: &[Run],
    whole: &mut [u8],
) -> Result<(), String> {
    let pieces = pieces(runs);
    let Some(largest) = pieces.first().map(|piece| piece.bytes as u64) else { return Ok(()) };
    let staging =
        context.buffer("download", largest, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    for piece in pieces {
        let mut encoder = context.encoder();
        for &(start, run) in &piece.runs {
            let len = run.len.next_multiple_of(4) as u64;
            encoder.copy_buffer_to_buffer(segment, run.segment as u64, &staging, start as u64, len);
        }
        context.queue.submit([encoder.finish()]);

        // Another thread's wait may be the one that runs the callback.
        let ((sender, mapped), len) = (mpsc::channel(), piece.bytes as u64);
        staging.map_async(wgpu::MapMode::Read, ..len, move |result| drop(sender.send(result)));
        context.wait()?;
        mapped.recv().map_err(one_line)?.map_err(one_line)?;
        piece.unpack(&staging.get_mapped_range(..len).map_err(one_line)?, whole);
        staging.unmap();
    }
    Ok(())
}

/// As [`read`], for the start of `buffer`.
pub(super) fn read_start(
    context: &Context,
    buffer: &wgpu::Buffer,
    bytes: &mut [u8],
) -> Result<(), String> {
    read(context, buffer, &[Run { whole: 0, segment: 0, len: bytes.len() }], bytes)
}
