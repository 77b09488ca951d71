//! A list of jobs as a campaign: its plan, and the share of each process.

use std::io::Write;

use soa_core::Tuning;

use super::jobs::{Job, all_layouts};
use super::method::Method;
use super::selection::Selection;
use crate::campaign::{Plan, Rank, Shard, checksum};
use crate::failure::Failure;
use crate::lists::joined;
use crate::results::{Machine, Setting};

/// What is no part of the plan, since a job may be requeued after an update, and yet may change times.
pub(super) fn changes_since(saved: &Setting, job: &Job<'_>) -> Vec<String> {
    let Machine { compiler, version, .. } = Machine::this();
    let pairs = [
        (&saved.device_detail, &job.device.info().detail),
        (&saved.machine.compiler, &compiler),
        (&saved.machine.version, &version),
    ];
    let changed = pairs.into_iter().filter(|(old, new)| old != new);
    changed
        .map(|(old, new)| {
            format!("the saved results are with {old}, and the rest will be with {new}")
        })
        .collect()
}

pub(super) fn own_shard(asked: Option<Shard>, err: &mut dyn Write) -> Result<Shard, Failure> {
    Ok(match (asked, Rank::of_this_process()?) {
        (Some(shard), _) => shard,
        (None, Some(Rank { shard, launcher, .. })) if shard.count > 1 => {
            let note = format!(
                "this is shard {shard}, as {launcher} says, so it does one in {} of the comparisons \
                 and leaves the rest to the other shards; to do them all here, give --shard 0/1\n",
                shard.count
            );
            let _ = err.write_all(note.as_bytes());
            shard
        }
        (None, _) => Shard::WHOLE,
    })
}

/// The indices of each shard's jobs. They are dealt by device and size, so that all get alike.
pub(super) fn deal(jobs: &[Job<'_>], count: usize) -> Vec<Vec<usize>> {
    let mut order = Vec::from_iter(0..jobs.len());
    order.sort_by_key(|&index| jobs[index].place);
    let mut shards = vec![Vec::new(); count];
    order.into_iter().enumerate().for_each(|(turn, index)| shards[turn % count].push(index));
    shards.iter_mut().for_each(|shard| shard.sort_unstable());
    shards
}

/// A device counts by its product, since each shard may have another of them.
pub(super) fn plan(
    selection: &Selection,
    method: &Method,
    jobs: &[Job<'_>],
    tunings: &[Tuning],
    shards: &[Vec<usize>],
) -> Plan {
    let kernels = jobs.iter().filter(|job| job.place == (0, 0));
    let devices = jobs.iter().enumerate().take_while(|(nth, job)| *nth == 0 || job.place != (0, 0));
    let devices = devices.filter(|(_, job)| job.place.1 == 0).map(|(_, job)| {
        let info = job.device.info();
        let id = if info.id.starts_with("cpu") { &info.id } else { &info.backend.to_string() };
        format!("{id} \"{}\"", info.name)
    });
    let threads = selection.threads.map(|threads| threads.to_string());
    let shapes = method.tuned.as_ref().map(|_| format!("{tunings:?}"));
    let in_flight = method.pipelines.and_then(|flags| flags.in_flight);
    let spelled = |time| humantime::format_duration(time).to_string();
    let settings = [
        ("kernels", joined(kernels.clone().map(|job| job.workload.name()), ",")),
        ("layouts", joined(all_layouts(jobs), ",")),
        ("devices", joined(devices, ",")),
        ("rows", joined(&selection.rows, ",")),
        ("input checksum", joined(kernels.filter_map(|job| job.data.checksum()), ",")),
        ("set", joined(selection.source.settings(), ",")),
        ("seed", selection.seed.to_string()),
        ("math", selection.math.to_string()),
        (
            "threads",
            threads.or_else(|| std::env::var("RAYON_NUM_THREADS").ok()).unwrap_or_default(),
        ),
        ("cache", method.cache.to_string()),
        ("time", spelled(method.budget(selection).usual)),
        ("max time", method.max_time.map(spelled).unwrap_or_default()),
        ("in flight", in_flight.map(|queues| queues.to_string()).unwrap_or_default()),
        ("tuning checksum", shapes.map(|text| checksum([text.as_bytes()])).unwrap_or_default()),
        ("build", Machine::this().build().into()),
    ];
    Plan::new(&settings, shards.iter().map(Vec::len).collect())
}
