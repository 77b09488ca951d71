//! `propagate` and `update`: beside the peers, at a power of two of rows, and in blocks.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Error};
use soa_kernels::{Track, propagate, update};
use soa_peers::{Contender, OnTracks, Peer};

use crate::report::{Goal, Report};
use crate::turns::{Entry, Times, race};
use crate::{SIZES, input, native};

type Tables<X> = (Table<Track, AnyLayout>, Table<X, AnyLayout>);
type Run<X> = fn(&mut Tables<X>) -> Result<(), Error>;

pub fn measure(report: &mut Report) {
    let (default, native) = (soa_peers::peers(), native::peers()());
    kernel(report, "propagate", |(a, b)| propagate::run(a, b), [&default.0, &native.0]);
    kernel(report, "update", |(a, b)| update::run(a, b), [&default.1, &native.1]);
}

pub struct Ours<X> {
    start: Tables<X>,
    pub now: Tables<X>,
    run: Run<X>,
}

impl<X: Record> Ours<X> {
    pub fn new(kernel: &str, rows: usize, layout: &str, run: Run<X>) -> Self {
        let (tracks, jobs): (Vec<Track>, Vec<X>) = input(kernel, rows).typed();
        let layout: AnyLayout = layout.parse().expect("a layout");
        let tracks = View::from(&tracks[..]).to_layout_with(layout.clone());
        let start = (tracks, View::from(&jobs[..]).to_layout_with(layout));
        Self { now: start.clone(), start, run }
    }
}

impl<X: Record> Contender for Ours<X> {
    fn restore(&mut self) {
        self.now.0.clone_from(&self.start.0);
        self.now.1.clone_from(&self.start.1);
    }

    fn run(&mut self) {
        (self.run)(&mut self.now).expect("one length, and nothing that can fault");
    }
}

impl<X: Record> OnTracks<X> for Ours<X> {
    fn rows(&self) -> Vec<(Track, X)> {
        self.now.0.to_vec().into_iter().zip(self.now.1.to_vec()).collect()
    }
}

fn kernel<X: Record + PartialEq>(
    report: &mut Report,
    name: &str,
    run: Run<X>,
    [default, native]: [&[Peer<X>]; 2],
) {
    const POWER: usize = 1 << 20;
    if !report.wants(name) {
        return;
    }
    let default = default.iter().filter(|peer| peer.library != "by hand").map(|peer| (peer, false));
    let peers: Vec<_> = default.chain(native.iter().map(|peer| (peer, true))).collect();
    for rows in SIZES {
        let mut ours =
            ["soa", "aosoa8", "aosoa32"].map(|layout| Ours::new(name, rows, layout, run));
        let mut at_power = (rows == SIZES[1]).then(|| Ours::new(name, POWER, "soa", run));
        let start = ours[0].rows();
        let mut theirs: Vec<_> = peers.iter().map(|(peer, _)| (peer.new)(&start)).collect();

        let mut entries: Vec<Entry<'_>> = Vec::new();
        entries.extend(theirs.iter_mut().map(|peer| (&mut **peer as _, rows)));
        entries.extend(ours.iter_mut().map(|ours| (ours as _, rows)));
        entries.extend(at_power.iter_mut().map(|ours| (ours as _, POWER)));
        let times = race(&mut entries);
        let (of_peers, of_ours) = times.split_at(peers.len());

        let expected = ours[0].rows();
        assert!(expected != start && ours.iter().all(|ours| ours.rows() == expected));
        for (contender, (peer, _)) in theirs.iter().zip(&peers) {
            assert!(contender.rows() == expected, "{}, {}: wrong", peer.library, peer.style);
        }

        let soa = (&format!("`{name}` on `Soa`"), &of_ours[0]);
        for (library, is_native, target) in [
            ("soa_derive", false, Goal::Speed(4.0)),
            ("soa-rs", false, Goal::Speed(4.0)),
            ("soa_derive", true, Goal::Speed(1.7)),
            ("soa-rs", true, Goal::Speed(1.7)),
            ("by hand", true, Goal::Time(1.05)),
        ] {
            let styles = peers.iter().zip(of_peers);
            let styles =
                styles.filter(|((p, native), _)| (p.library, *native) == (library, is_native));
            let faster = |a: &(_, &Times), b: &(_, &Times)| a.1.median().total_cmp(&b.1.median());
            let ((peer, _), times) = styles.min_by(faster).expect("each library has a style");
            let flags = if is_native { ", native" } else { "" };
            report.compare(soa, rows, (format!("{library}{flags}: {}", peer.style), times), target);
        }
        if let Some(times) = of_ours.get(3) {
            report.compare((soa.0, times), POWER, ("itself at a million", soa.1), Goal::Time(1.1));
        }
        for (lanes, times) in [8, 32].into_iter().zip(&of_ours[1..]) {
            let what = format!("`{name}` on `Aosoa<{lanes}>`");
            report.compare((what, times), rows, ("itself on `Soa`", soa.1), Goal::Time(1.25));
        }
    }
}
