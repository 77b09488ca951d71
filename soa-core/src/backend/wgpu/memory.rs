//! Buffers, and the copies to and from them.

use std::sync::atomic::Ordering;
use std::sync::mpsc;

use wgpu::BufferUsages;

use super::context::{Context, one_line};
use super::proof::RECEIPT_BYTES;
use super::submission::Submission;
use crate::backend::gpu::{PIECE, pieces};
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
    let staging = staging(context, size);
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

/// Waits for all work, and has the device prove that it ran to its end.
pub(super) fn prove(context: &Context) -> Result<(), String> {
    if context.proof.is_complete() {
        return context.wait();
    }
    fetch(context, Submission::new(context), (&staging(context, RECEIPT_BYTES), 0), |_| {})
}

fn staging(context: &Context, bytes: u64) -> wgpu::Buffer {
    context.buffer("download", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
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
    // Another thread's wait may be the one that runs the callback.
    let (sender, mapped) = mpsc::channel();
    staging.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
    context.wait()?;
    mapped.recv().map_err(one_line)?.map_err(one_line)?;
    let bytes = staging.get_mapped_range(..).map_err(one_line)?;
    receipt.check(context, &bytes[at as usize..][..RECEIPT_BYTES as usize])?;
    take(&bytes);
    drop(bytes);
    staging.unmap();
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
