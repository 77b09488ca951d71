//! One figure for each layout on each device, and one for each device.

use super::overview::{Overview, on};
use crate::lists::distinct;
use crate::results::{Comparison, geometric_mean};
use crate::show::count;

/// A table of text, whose first line has the headings.
pub(super) type Lines = Vec<Vec<String>>;

pub(super) struct Scores {
    pub hardware: Lines,
    /// Software adapters, which are never ranked.
    pub software: Lines,
}

pub(super) const EXPLANATION: &str = "A layout's score is the geometric mean of its speed against aos, over the \
    comparisons that timed all these layouts. A device's score is the geometric mean of its best layouts' \
    speed, over the work that all these devices have done, with the fastest as 100.";

pub(super) fn scores(overview: &Overview) -> Scores {
    let all =
        overview.devices.iter().map(|device| (device.as_str(), on(device, overview.comparisons())));
    let all =
        all.filter(|(_, comparisons)| comparisons.iter().any(|one| one.timed().next().is_some()));
    let (hardware, software): (Vec<_>, Vec<_>) =
        all.partition(|(_, all)| all[0].setting.device_kind.is_hardware());
    Scores { hardware: lines(&hardware, speeds(&hardware)), software: lines(&software, None) }
}

type Device<'a> = (&'a str, Vec<&'a Comparison>);

fn layouts<'a>(comparisons: impl Iterator<Item = &'a Comparison>) -> Vec<&'a str> {
    distinct(comparisons.flat_map(Comparison::timed).map(|(layout, _)| layout))
}

fn lines(devices: &[Device<'_>], speeds: Option<(usize, Vec<f64>)>) -> Lines {
    let columns = layouts(devices.iter().flat_map(|(_, all)| all.iter().copied()));
    let mut lines = Vec::new();
    for (index, (name, all)) in devices.iter().enumerate() {
        let own = layouts(all.iter().copied());
        let is_whole = |one: &&&Comparison| {
            own.iter().chain(&["aos"]).all(|layout| one.times_of(layout).is_some())
        };
        let whole = Vec::from_iter(all.iter().filter(is_whole));
        let score = |layout: &&str| {
            let ratios = whole.iter().map(|one| {
                let (aos, times) = (one.times_of("aos")?, one.times_of(layout)?);
                Some(times.vs_aos.map_or(aos.ns.median / times.ns.median, |ratio| ratio.median))
            });
            let ratios = ratios.collect::<Option<Vec<_>>>().filter(|ratios| !ratios.is_empty());
            ratios.map_or("-".into(), |ratios| format!("{:.2}", geometric_mean(&ratios)))
        };
        let speed = speeds.as_ref().map(|(_, speeds)| speeds[index]);
        let line = [(*name).to_owned()].into_iter().chain(speed.map(crate::show::figure));
        lines.push((
            speed,
            Vec::from_iter(line.chain(columns.iter().map(score)).chain([whole.len().to_string()])),
        ));
    }
    lines.sort_by(|(a, _), (b, _)| b.unwrap_or(0.0).total_cmp(&a.unwrap_or(0.0)));
    let score = speeds.map(|(shared, _)| format!("score ({})", count(shared, "case")));
    let headings = ["device".to_owned()]
        .into_iter()
        .chain(score)
        .chain(columns.iter().map(|&layout| layout.into()));
    let headings = (!lines.is_empty()).then(|| headings.chain(["comparisons".into()]).collect());
    headings.into_iter().chain(lines.into_iter().map(|(_, line)| line)).collect()
}

/// How many pieces of work all `devices` have timed, and each one's score on those.
fn speeds(devices: &[Device<'_>]) -> Option<(usize, Vec<f64>)> {
    let best = |(_, all): &Device<'_>, work: &Comparison| {
        let same = all.iter().filter(|one| one.setting.is_same_work(&work.setting));
        same.flat_map(|one| one.timed()).map(|(_, times)| times.ns.median).reduce(f64::min)
    };
    let (_, works) = devices.first().filter(|_| devices.len() > 1)?;
    let is_first = |(nth, work): &(usize, &&Comparison)| {
        !works[..*nth].iter().any(|one| one.setting.is_same_work(&work.setting))
    };
    let shared = works.iter().enumerate().filter(is_first);
    let shared: Vec<Vec<f64>> = shared
        .filter_map(|(_, work)| devices.iter().map(|device| best(device, work)).collect())
        .collect();
    shared.first()?;
    let times = (0..devices.len())
        .map(|device| geometric_mean(&Vec::from_iter(shared.iter().map(|all| all[device]))));
    let least = times.clone().fold(f64::INFINITY, f64::min);
    Some((shared.len(), times.map(|time| 100.0 * least / time).collect()))
}
