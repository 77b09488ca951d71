//! Searching for the launch shapes that suit a kernel, a layout and a device. Nothing here prints.

mod candidates;
mod search;
mod trial;

use soa_core::raw::{Input, Layouts};
use soa_core::workload::Workload;
use soa_core::{Backend, Device, DeviceKind, Error, LaunchShape, Math, Tuning};

pub(crate) use self::search::Found;
use self::trial::{Launch, StagedTrial};
use crate::lists::joined;

/// Finds a shape for each launch of `workload` in turn, and sets them all in `tuning`, or else none.
pub(crate) fn tune(
    workload: &Workload,
    input: &Input<'_>,
    (device, layouts): (&Device, &Layouts),
    tuning: &mut Tuning,
) -> Result<Vec<(&'static str, Found)>, Error> {
    let (info, launches) = (device.info(), launches_of(workload, layouts));
    let mut trial = StagedTrial::new(input, device, layouts, &launches[0])?;
    // Autotuning in the other launches of a chain would hide the choice of the one in hand.
    for launch in launches.iter().skip(1).filter(|_| info.backend == Backend::Cpu) {
        trial.launch = launch;
        trial.take(candidates::with_simd(LaunchShape::default(), true))?;
    }
    let mut all = Vec::new();
    for case @ (launch, _) in &launches {
        trial.launch = case;
        let first = candidates::first(info.backend, info.warp, launch.rows(input));
        let then = |best| candidates::around(info.backend, info.warp, best);
        let mut found = match info.kind {
            DeviceKind::StandIn => search::check_only(&mut trial, first, then)?,
            _ => search::search(&mut trial, first, then)?,
        };
        if info.backend == Backend::Cpu && trial.chooses_lanes(found.shape)? {
            search::pin_lanes(&mut trial, &mut found)?;
        }
        trial.take(found.shape)?;
        all.push((launch.name(), found));
    }
    if info.kind != DeviceKind::StandIn {
        // The default is stored too, so that it replaces an earlier winner that no longer wins.
        for ((launch, layout), (_, found)) in launches.iter().zip(&all) {
            launch.tune(tuning, input, (layout, device.math()), found.shape)?;
        }
    }
    Ok(all)
}

fn launches_of<'a>(workload: &'a Workload, layouts: &Layouts) -> Vec<Launch<'a>> {
    let all = workload.invocations().iter().zip(workload.launch_layouts(layouts));
    all.map(|(launch, each)| (launch, launch.leading_layout(&each).clone())).collect()
}

/// The shapes that `tuning` gives the launches of `workload`, or nothing if all are the default.
pub(crate) fn shapes(
    workload: &Workload,
    input: &Input<'_>,
    tuning: &Tuning,
    (layouts, math): (&Layouts, Math),
) -> String {
    let launches = launches_of(workload, layouts);
    let shapes = launches
        .iter()
        .map(|(launch, layout)| (launch.name(), launch.shape(tuning, input, (layout, math))));
    let shapes =
        shapes.filter(|(_, shape)| *shape != LaunchShape::default()).map(|(name, shape)| {
            if launches.len() == 1 { shape.to_string() } else { format!("{name}: {shape}") }
        });
    joined(shapes, "; ")
}
