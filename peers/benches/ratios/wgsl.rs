//! Generated WGSL beside hand-written WGSL on one adapter, each from its launch to the end of the wait.

use soa_core::prelude::*;
use soa_core::{AnyLayout, DeviceKind, Math};
use soa_kernels::{Measurement, Step, Track};
use soa_peers::gpu::wgsl::ByHand;

use crate::report::{Goal, Report};
use crate::turns::{contender, race_alike};
use crate::{SIZES, input};

pub fn measure(report: &mut Report) {
    match Device::open("wgpu") {
        Ok(device) => {
            kernel::<Step>(report, &device, "propagate");
            kernel::<Measurement>(report, &device, "update");
        }
        Err(reason) => println!("| WGSL | | not measured: {reason} | | | | | |"),
    }
}

fn kernel<X: Record + Default>(report: &mut Report, device: &Device, name: &str) {
    if !report.wants(name) {
        return;
    }
    let info = device.info();
    let kind = if info.kind == DeviceKind::Software { ", a software adapter" } else { "" };
    for rows in SIZES {
        let input = input(name, rows);
        let (tracks, jobs): (Vec<Track>, Vec<X>) = input.typed();
        for (layout, spelled) in [(AnyLayout::Soa, "Soa"), (AnyLayout::Aos, "Aos")] {
            let mut theirs = ByHand::new(device, name, layout == AnyLayout::Soa, &tracks, &jobs);
            let [mut exact, mut fast] = [Math::Exact, Math::Fast].map(|math| {
                contender(
                    input.stage(&device.with_math(math), &layout).expect("memory for the tables"),
                    |staged| staged.restore().expect("the device works"),
                    |staged| {
                        staged.launch().and_then(|()| device.sync()).expect("the device works")
                    },
                )
            });
            let [of_exact, of_fast, of_theirs] =
                race_alike(rows, [&mut exact, &mut fast, &mut theirs]);

            // Nothing keeps a driver from fusing the peer's arithmetic, as with `Math::Fast`.
            let by_hand = input.output_of(&theirs.download());
            by_hand.and_then(|output| output.check()).expect("the peer is right");
            for (math, ours, times) in [("exact", exact, of_exact), ("fast", fast, of_fast)] {
                ours.state.download().and_then(|output| output.check()).expect(math);
                let what = format!("`{name}` on `{spelled}`, {math}, {}{kind}", info.name);
                report.compare((what, &times), rows, ("WGSL by hand", &of_theirs), Goal::Time(1.1));
            }
        }
    }
}
