//! A pipeline's commands, as one submission.
//!
//! WebGPU has no command buffer that can be submitted twice, so they are encoded for each event.
//! The bind groups are kept. All that changes between events is in one uniform buffer, which the
//! submission starts by filling.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::bound::{Bound, Buffer, GroupKey};
use super::context::Context;
use super::launch::{Prepared, bind_group, named};
use super::submission::Submission;
use crate::backend::Memory;
use crate::backend::gpu::{Command, typed};

/// What a pipeline keeps.
#[derive(Default)]
pub(crate) struct Replay {
    uniforms: Option<Buffer>,
}

pub(super) struct Batch<'a> {
    commands: &'a [Command<Vec<Prepared>>],
    /// Those of all windows.
    pub words: Vec<u32>,
    /// The byte at which each window's words start.
    starts: Vec<u64>,
}

fn windows(commands: &[Command<Vec<Prepared>>]) -> impl Iterator<Item = &Prepared> {
    commands.iter().flat_map(|command| match command {
        Command::Launch { prepared, .. } => &prepared[..],
        _ => &[],
    })
}

impl<'a> Batch<'a> {
    pub(super) fn new(context: &Context, commands: &'a [Command<Vec<Prepared>>]) -> Self {
        let alignment = context.limits.min_uniform_buffer_offset_alignment as usize / 4;
        let (mut words, mut starts) = (Vec::new(), Vec::new());
        for window in windows(commands) {
            words.resize(words.len().next_multiple_of(alignment), 0);
            starts.push(4 * words.len() as u64);
            words.extend(&window.words);
        }
        Self { commands, words, starts }
    }

    /// The size of a buffer for the words, with room for an event that has more steps.
    pub(super) fn uniform_bytes(&self) -> usize {
        (4 * self.words.len()).next_power_of_two().max(1 << 16)
    }

    /// The uniform buffer, and each window's bind group.
    pub(super) fn bind(
        &self,
        context: &Context,
        bound: &Arc<Bound>,
        replay: &mut Replay,
    ) -> Result<(wgpu::Buffer, Vec<wgpu::BindGroup>), crate::Error> {
        let (doing, bytes) = ("preparing a pipeline", self.uniform_bytes() as u64);
        let uniforms = match &mut replay.uniforms {
            Some(kept) if kept.raw.size() >= bytes => &kept.raw,
            kept => {
                let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
                let raw =
                    context.checked(doing, || Ok(context.buffer("pipeline", bytes, usage)))?;
                &kept.insert(Buffer { raw, bound: Arc::clone(bound) }).raw
            }
        };
        let groups = windows(self.commands).zip(&self.starts).map(|(window, &start)| {
            let Prepared { pipeline, buffers, .. } = window;
            let key = GroupKey {
                pipeline: Arc::as_ptr(pipeline).addr(),
                start,
                buffers: buffers.iter().chain([uniforms]).cloned().collect(),
            };
            let make = || Ok(bind_group(context, pipeline, (uniforms, start), buffers.iter()));
            bound.group(key, || context.checked(doing, make))
        });
        Ok((uniforms.clone(), groups.collect::<Result<_, _>>()?))
    }

    /// `bound` has a host buffer with the words, and the result of [`bind`](Self::bind), unless there is no launch.
    pub(super) fn encode(
        &self,
        context: &Context,
        submission: &mut Submission<'_>,
        bound: Option<&(Memory, (wgpu::Buffer, Vec<wgpu::BindGroup>))>,
    ) {
        if let Some((staged, (uniforms, _))) = bound {
            let (staged, bytes) = (typed::<wgpu::Buffer>(staged), 4 * self.words.len() as u64);
            submission.encoder().copy_buffer_to_buffer(staged, 0, uniforms, 0, bytes);
            submission.vouch_for_copies();
        }

        let is_launch = |command: &Command<_>| matches!(command, Command::Launch { .. });
        let mut groups = bound.iter().flat_map(|(_, (_, groups))| groups);
        for alike in self.commands.chunk_by(|a, b| is_launch(a) == is_launch(b)) {
            if !is_launch(&alike[0]) {
                alike.iter().for_each(|command| copy(submission.encoder(), command));
                submission.vouch_for_copies();
                continue;
            }
            submission.pass(context.is_metal, |pass| {
                for command in alike {
                    let Command::Launch { step, kernel, prepared, .. } = command else { continue };
                    named(pass, *step, kernel, |pass| {
                        for (window, group) in prepared.iter().zip(&mut groups) {
                            pass.set_pipeline(&window.pipeline.compiled);
                            pass.set_bind_group(0, group, &[]);
                            pass.dispatch_workgroups(window.grid[0], window.grid[1], 1);
                        }
                    });
                }
            });
        }
        submission.pass(true, |_| {});
    }
}

fn copy(encoder: &mut wgpu::CommandEncoder, command: &Command<Vec<Prepared>>) {
    match command {
        Command::Launch { .. } => {}
        Command::Zero { to, bytes } => {
            encoder.clear_buffer(&typed::<Buffer>(to).raw, 0, Some(*bytes as u64));
        }
        Command::Upload { from, to, piece } => {
            for &(start, run) in &piece.runs {
                let (to, len) = (&typed::<Buffer>(to).raw, run.len.next_multiple_of(4) as u64);
                encoder.copy_buffer_to_buffer(
                    typed::<wgpu::Buffer>(from),
                    start as u64,
                    to,
                    run.segment as u64,
                    len,
                );
            }
        }
        Command::Download { from, to, bytes } => {
            let from = &typed::<Buffer>(from).raw;
            encoder.copy_buffer_to_buffer(from, 0, typed::<wgpu::Buffer>(to), 0, *bytes as u64);
        }
    }
}
