//! Buffers, and the copies to and from them.

use std::sync::atomic::Ordering;
use std::sync::mpsc;

use wgpu::{BufferUsages, MapMode};

use super::context::{Context, one_line};
use super::proof::RECEIPT_BYTES;
use super::submission::Submission;
use crate::backend::gpu::{PIECE, Piece, pieces};
use crate::backend::pool::Kind;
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
        let parts = Vec::from_iter(piece.runs.iter().map(|(_, run)| {
            let (words, rest) = whole[run.whole..][..run.len].split_at(run.len / 4 * 4);
            let mut last = [0; 4];
            last[..rest.len()].copy_from_slice(rest);
            (run.segment, words, (!rest.is_empty()).then_some(last))
        }));
        let writes = parts.iter().flat_map(|(start, words, last)| {
            let last = last.as_ref().map(|last| (start + words.len(), &last[..]));
            [(!words.is_empty()).then_some((*start, *words)), last]
        });
        let mut submission = Submission::new(context);
        submission.write(segment, writes.flatten());
        submission.run(None, |_| {})?;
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
    // Each piece has its own place for a receipt, so that none can pass with that of another.
    let size = largest + RECEIPT_BYTES * pieces.len() as u64;
    let staging = on_host(context, size, Kind::Download);
    for (piece, at) in pieces.iter().zip((largest..).step_by(RECEIPT_BYTES as usize)) {
        let mut submission = Submission::new(context);
        for &(start, run) in &piece.runs {
            let (from, len) = (run.segment as u64, run.len.next_multiple_of(4) as u64);
            submission.encoder().copy_buffer_to_buffer(segment, from, &staging, start as u64, len);
        }
        fetch(context, submission, (&staging, at), |bytes| piece.unpack(bytes, whole))?;
    }
    Ok(())
}

/// A buffer in the host's memory, for an upload or for a download.
pub(super) fn on_host(context: &Context, bytes: u64, kind: Kind) -> wgpu::Buffer {
    match kind {
        Kind::Upload => {
            context.buffer("upload", bytes, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC)
        }
        _ => context.buffer("download", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
    }
}

/// Runs `work` while `buffer` is mapped. If no queued copy uses it, this does not wait.
pub(super) fn mapped<R>(
    context: &Context,
    buffer: &wgpu::Buffer,
    mode: MapMode,
    work: impl FnOnce() -> Result<R, String>,
) -> Result<R, String> {
    // Another thread's wait may be the one that runs the callback.
    let (sender, mapped) = mpsc::channel();
    buffer.map_async(mode, .., move |result| drop(sender.send(result)));
    context.poll(wgpu::wgt::PollType::Poll)?;
    let answer = mapped.try_recv().or_else(|_| {
        context.wait()?;
        mapped.recv().map_err(one_line)
    });
    answer?.map_err(one_line)?;
    let result = work();
    buffer.unmap();
    result
}

/// Copies `piece` of `whole` to a buffer for uploads.
pub(super) fn stage(
    context: &Context,
    buffer: &wgpu::Buffer,
    piece: &Piece,
    whole: &[u8],
) -> Result<(), String> {
    mapped(context, buffer, MapMode::Write, || {
        let mut staged = buffer.get_mapped_range_mut(..).map_err(one_line)?;
        piece.pack(whole, |start, bytes| {
            staged.slice(start..start + bytes.len()).copy_from_slice(bytes)
        });
        Ok(())
    })
}

/// Copies `runs` of a segment's download to `whole`.
pub(super) fn unstage(
    context: &Context,
    buffer: &wgpu::Buffer,
    runs: &[Run],
    whole: &mut [u8],
) -> Result<(), String> {
    mapped(context, buffer, MapMode::Read, || {
        let staged = buffer.get_mapped_range(..).map_err(one_line)?;
        for run in runs {
            whole[run.whole..][..run.len].copy_from_slice(&staged[run.segment..][..run.len]);
        }
        Ok(())
    })
}

/// Submits copies to `staging` and waits for them. If the receipt that they leave at `at` is right,
/// `take` gets the buffer's bytes.
fn fetch(
    context: &Context,
    submission: Submission<'_>,
    (staging, at): (&wgpu::Buffer, u64),
    take: impl FnOnce(&[u8]),
) -> Result<(), String> {
    let receipt = submission.download(staging, at)?;
    context.wait_for(receipt.index)?;
    mapped(context, staging, MapMode::Read, || {
        let bytes = staging.get_mapped_range(..).map_err(one_line)?;
        receipt.check(context, &bytes[at as usize..][..RECEIPT_BYTES as usize])?;
        take(&bytes);
        Ok(())
    })
}

/// As [`read`], for the start of `buffer`.
pub(super) fn read_start(
    context: &Context,
    buffer: &wgpu::Buffer,
    bytes: &mut [u8],
) -> Result<(), String> {
    read(context, buffer, &[Run { whole: 0, segment: 0, len: bytes.len() }], bytes)
}
