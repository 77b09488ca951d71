//! Two builds of the program, which time their launches in turns so that the machine treats both alike.

mod build;
mod evidence;
mod protocol;

use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use build::Build;
pub(crate) use evidence::Evidence;
pub(crate) use protocol::{Offer, Refusal, Request, Work, decode, encode};

use crate::failure::Failure;
use crate::report::Verdict;
use crate::results::median;

/// The time for one layout in one pass, for both builds together.
const TIME: Duration = Duration::from_millis(40);

const LEAST_PAIRS: usize = 3;

/// One layout of some work that both builds offer.
pub(crate) struct Matchup {
    pub work: Work,
    pub layout: String,
    pub evidence: Evidence,
    /// Nothing while it is open.
    pub verdict: Option<Verdict>,
    /// Why the new build has no time, if it has none.
    pub refusal: Option<Refusal>,
}

pub(crate) struct Duel {
    pub matchups: Vec<Matchup>,
    /// The work that only the old build offers, and that only the new one does.
    pub unmatched: [Vec<Work>; 2],
}

/// Times all that the old and the new of `programs` both offer for `arguments`, until each layout
/// has a verdict. Each pass has new processes, whose tables and code lie elsewhere in memory.
pub(crate) fn duel(
    programs: [&Path; 2],
    arguments: &[OsString],
    threshold: f64,
) -> Result<Duel, Failure> {
    // Each starts first in every other pass, so that the order favours neither.
    let start = |pass: usize| {
        let (first, last) = (programs[pass % 2], programs[1 - pass % 2]);
        let mut builds = [Build::start(first, arguments)?, Build::start(last, arguments)?];
        builds.rotate_left(pass % 2);
        Ok::<_, Failure>(builds)
    };
    let (mut builds, mut pass) = (start(0)?, 0);
    let [old, new] = builds.each_ref().map(|build| &build.offer);
    let only = |own: &Offer, other: &Offer| {
        Vec::from_iter(own.works.iter().filter(|work| !other.works.contains(work)).cloned())
    };
    let unmatched = [only(old, new), only(new, old)];
    let shared = old.works.iter().filter(|work| new.works.contains(work));
    let layouts = old.layouts.iter().filter(|layout| new.layouts.contains(layout));
    let mut matchups = Vec::from_iter(shared.flat_map(|work| {
        layouts.clone().map(|layout| Matchup {
            work: work.clone(),
            layout: layout.clone(),
            evidence: Evidence::default(),
            verdict: None,
            refusal: None,
        })
    }));

    let count = matchups.len();
    loop {
        for matchup in matchups.iter_mut().filter(|matchup| matchup.verdict.is_none()) {
            // A failure may have cost a process its device.
            if take_turns(&mut builds, matchup)? {
                drop(builds);
                builds = start(pass)?;
            }
            matchup.verdict =
                matchup.verdict.or_else(|| matchup.evidence.verdict(threshold, count));
        }
        drop(builds);
        if matchups.iter().all(|matchup| matchup.verdict.is_some()) {
            return Ok(Duel { matchups, unmatched });
        }
        pass += 1;
        builds = start(pass)?;
    }
}

/// Adds one pass to the evidence, or gives a verdict if a build has no time. Returns whether one failed.
fn take_turns(builds: &mut [Build; 2], matchup: &mut Matchup) -> Result<bool, Failure> {
    let is_checked = matchup.evidence.passes() == 0;
    let mut request =
        Request::Stage { work: matchup.work.clone(), layout: matchup.layout.clone(), is_checked };
    let (mut pairs, mut start) = (Vec::new(), None::<Instant>);
    while pairs.len() < LEAST_PAIRS || start.is_some_and(|start| start.elapsed() < TIME) {
        // Each goes first equally often, also over passes of few pairs.
        let first = (pairs.len() + matchup.evidence.passes()) % 2;
        let mut answers = [builds[first].ask(&request)?, builds[1 - first].ask(&request)?];
        answers.rotate_left(first);
        match answers {
            // The launch that comes with staging compiles, and touches the pages.
            [Ok(_), Ok(_)] if start.is_none() => {
                (request, start) = (Request::Time, Some(Instant::now()))
            }
            [Ok(old), Ok(new)] => pairs.push([old, new]),
            [old, new] => {
                let is_bad =
                    [&old, &new].map(|answer| answer.as_ref().is_err_and(|why| why.is_bad));
                matchup.verdict = Some(Verdict::of_results([old.is_ok(), new.is_ok()], is_bad));
                matchup.refusal = new.err();
                return Ok(is_bad.contains(&true));
            }
        }
    }
    let middle = |pick: fn(&[f64; 2]) -> f64| median(&Vec::from_iter(pairs.iter().map(pick)));
    matchup.evidence.add(middle(|[old, _]| *old), middle(|[old, new]| new / old));
    Ok(false)
}
