//! The pipeline `pixel_seeds`, beside the same chain by hand.

use rayon::ThreadPoolBuilder;
use soa_core::prelude::*;
use soa_core::raw::{Input, RawTable};
use soa_core::{AnyLayout, Error};
use soa_kernels::pixels::{Cell, Module, Seed, SeedCuts, SpacePoint};
use soa_peers::pixels::{Arguments, Chain};

use crate::report::{Goal, Report};
use crate::turns::{InPool, contender, race_alike};
use crate::{input, workload};

/// The cells of TrackML's event 21000.
const CELLS: usize = 287_342;

pub fn measure(report: &mut Report) {
    if let [Some(cells), Some(modules)] = ["SOA_CELLS", "SOA_MODULES"].map(std::env::var_os) {
        let event =
            read(cells.as_ref(), modules.as_ref()).unwrap_or_else(|error| panic!("{error}"));
        race(report, "the given event", &event);
    }
    for cells in [CELLS, 10 * CELLS] {
        race(report, "a toy event", &input("pixel_seeds", cells));
    }
}

fn read(cells: &std::path::Path, modules: &std::path::Path) -> Result<Input<'static>, Error> {
    let tables = vec![
        RawTable::from_slice(&Table::<Cell>::read_file(cells)?.to_vec(), AnyLayout::Aos)?,
        RawTable::from_slice(&Table::<Module>::read_file(modules)?.to_vec(), AnyLayout::Aos)?,
        RawTable::from_slice(&[SeedCuts::DEFAULT], AnyLayout::Aos)?,
        RawTable::from_slice::<Seed>(&[], AnyLayout::Aos)?,
        RawTable::from_slice::<SpacePoint>(&[], AnyLayout::Aos)?,
    ];
    Input::new(workload("pixel_seeds"), tables)
}

fn race(report: &mut Report, event: &str, input: &Input<'_>) {
    let pools = [1, 2].map(|n| ThreadPoolBuilder::new().num_threads(n).build().expect("threads"));
    let cpu = Device::open("cpu").expect("there is a processor");
    let [mut one, mut two] = pools.each_ref().map(|pool| {
        let staged = input.stage(&cpu, &AnyLayout::Soa).expect("memory for the tables");
        let ours = contender(
            staged,
            |staged| staged.restore().expect("no fault"),
            |staged| staged.launch().expect("the CPU runs every kernel"),
        );
        InPool(pool, ours)
    });
    let (cells, modules, cuts, ..) = input.typed::<Arguments>();
    let by_hand = contender(Chain::default(), |_| {}, |chain| chain.run(&cells, &modules, cuts));
    let mut by_hand = InPool(&pools[0], by_hand);
    let [a, b, c] = race_alike(cells.len(), [&mut one, &mut two, &mut by_hand]);

    let [one, two] = [one, two].map(|ours| ours.1.state.download().expect("no fault"));
    one.check().and_then(|()| two.check_same_bits(&one)).expect("the pipeline is right");
    let (.., seeds, points) = one.typed::<Arguments>();
    by_hand.1.state.assert_agrees(&points, &seeds);
    let what = format!("`pixel_seeds` on {event}");
    report.compare((&what, &a), cells.len(), ("by hand", &c), Goal::Speed(1.5));
    let what = format!("{what}, two threads");
    report.compare((what, &b), cells.len(), ("one thread", &a), Goal::Speed(1.6));
}
