//! One kernel, in every layout and size.

use soa_core::workload::Workload;
use soa_core::{AnyLayout, Backend, Device, Math};

use crate::choice::Choice;
use crate::measure::result_of;
use crate::results::Outcome;
use crate::show::count;

/// Runs the kernel's own check on each result, with the arithmetic of `device`.
///
/// Exact arithmetic must also give the same bits in every layout, and, except on wgpu, those of the
/// CPU. The first failure ends it, and says where it was.
pub(crate) fn check_kernel(
    workload: &Workload,
    device: &Device,
    layouts: &[Choice],
    sizes: &[usize],
) -> Result<(), Outcome> {
    let is_exact = device.math() == Math::Exact;
    for &rows in sizes {
        let size = &count(workload.capped(rows), "row");
        let at = |place: String| {
            move |error| match Outcome::from(error) {
                Outcome::Wrong(what) => Outcome::Wrong(format!("{size}{place}: {what}")),
                Outcome::Failed(what) => Outcome::Failed(format!("{size}{place}: {what}")),
                other => other,
            }
        };
        let input = workload.generate(rows, rows as u64).map_err(at(String::new()))?;
        let launch = |device: &Device, choice: &Choice| {
            result_of(&mut input.stage_in(device, &choice.layouts(workload)?)?)
        };
        let on_cpu = (is_exact && device.info().backend != Backend::Wgpu)
            .then(|| launch(&Device::open("cpu:scalar")?, &AnyLayout::Aos.into()));
        let mut expected = on_cpu.transpose().map_err(at(" on the CPU".into()))?;
        let mut origin = "the CPU".to_owned();
        for (nth, layout) in layouts.iter().enumerate() {
            let found = launch(device, layout).map_err(at(format!(" as {layout}")))?;
            let same = expected.as_ref().map(|expected| found.check_same_bits(expected));
            if nth == 0 || !matches!(same, Some(Ok(()))) {
                found.check().map_err(at(format!(" as {layout}")))?;
            }
            match same {
                Some(same) if is_exact => {
                    same.map_err(at(format!(" as {layout}, against the bits of {origin}")))?;
                }
                Some(_) => {}
                None => (expected, origin) = (Some(found), layout.to_string()),
            }
        }
    }
    Ok(())
}
