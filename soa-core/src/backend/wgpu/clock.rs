//! Timestamps around a launch.

use std::sync::Arc;
use std::time::Duration;

use wgpu::BufferUsages;

use super::context::Context;
use super::memory;
use super::submission::Submission;
use crate::Error;
use crate::backend::TimingEvent;

/// The timestamps of one query set, which is the most that wgpu allows. Metal has only a few sets.
const QUERIES: u32 = wgpu::QUERY_SET_MAX_QUERIES;

/// The pair of timestamps that was handed out last.
#[derive(Default)]
pub(super) struct Clock(Option<Stamps>);

/// Where a launch writes the times of its start and its end.
#[derive(Clone)]
pub(super) struct Stamps {
    set: wgpu::QuerySet,
    first: u32,
}

impl Clock {
    /// An unused pair, or `None` if the device has no timestamps.
    pub(super) fn next(&mut self, context: &Context) -> Result<Option<Stamps>, Error> {
        if !context.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Ok(None);
        }
        match &mut self.0 {
            Some(stamps) if stamps.first + 2 < QUERIES => stamps.first += 2,
            spent => {
                let (label, ty) = (Some("timestamps"), wgpu::QueryType::Timestamp);
                let descriptor = wgpu::QuerySetDescriptor { label, ty, count: QUERIES };
                let make = || Ok(context.device.create_query_set(&descriptor));
                *spent =
                    Some(Stamps { set: context.checked("making timestamps", make)?, first: 0 });
            }
        }
        Ok(self.0.clone())
    }
}

impl Stamps {
    pub(super) fn writes(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.set,
            beginning_of_pass_write_index: Some(self.first),
            end_of_pass_write_index: Some(self.first + 1),
        }
    }

    pub(super) fn timing(self, context: Arc<Context>) -> TimingEvent {
        Box::new(move || {
            let mut ticks = [0u64; 2];
            context.checked("reading timestamps", || {
                let (bytes, pair) = (size_of_val(&ticks), self.first..self.first + 2);
                let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
                let resolved = context.buffer("timestamps", bytes as u64, usage);
                let mut submission = Submission::new(&context);
                submission.encoder().resolve_query_set(&self.set, pair, &resolved, 0);
                submission.run(None, |_| {})?;
                memory::read_start(&context, &resolved, bytemuck::cast_slice_mut(&mut ticks))
            })?;
            Ok(between(ticks, context.queue.get_timestamp_period()))
        })
    }
}

/// `None` where a driver has left a timestamp at zero, or its counter has wrapped around.
fn between([start, end]: [u64; 2], tick_ns: f32) -> Option<Duration> {
    let ticks = end.checked_sub(start).filter(|&ticks| start > 0 && ticks > 0)?;
    Duration::try_from_secs_f64(ticks as f64 * f64::from(tick_ns) / 1e9).ok()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::between;

    #[test]
    fn timestamps_that_are_zero_or_wrap_give_no_time() {
        assert_eq!(between([1000, 1500], 40.0), Some(Duration::from_micros(20)));
        for ticks in [[0, 0], [0, 1500], [1000, 0], [1000, 1000], [u32::MAX.into(), 7]] {
            assert_eq!(between(ticks, 40.0), None, "{ticks:?}");
        }
    }
}
