//! Timing contenders in turns, so that a machine whose speed drifts treats all alike.

use std::time::{Duration, Instant};

use rayon::ThreadPool;
use soa_peers::Contender;

use crate::estimate::Estimate;

/// One contender's nanoseconds for each unit of work, turn by turn.
pub struct Times(pub Vec<f64>);

impl Times {
    pub fn median(&self) -> f64 {
        Estimate::of(&self.0).median
    }
}

/// A contender, and the units of work, such as rows, in one of its runs.
pub type Entry<'a> = (&'a mut dyn Contender, usize);

/// The times of each entry. Every turn starts with another one.
pub fn race(entries: &mut [Entry<'_>]) -> Vec<Times> {
    const TURNS: std::ops::Range<usize> = 11..2001;
    const TIME_FOR_EACH: Duration = Duration::from_millis(250);
    /// A core takes this long to adapt to registers of another width. Without untimed runs before a
    /// brief one, its time would depend on who ran last.
    const SETTLING: Duration = Duration::from_millis(1);

    let mut times: Vec<_> = entries.iter().map(|_| Times(Vec::new())).collect();
    // The first run meets fresh pages.
    entries.iter_mut().for_each(|(contender, _)| _ = contender.time());
    let rehearsals = entries.iter_mut().map(|(contender, _)| {
        let start = Instant::now();
        contender.time();
        SETTLING.div_duration_f64(start.elapsed()) as usize
    });
    // All run equally often, so that their results can be compared.
    let rehearsals = rehearsals.max().unwrap_or(0);
    let end = Instant::now() + TIME_FOR_EACH * entries.len() as u32;
    for turn in (0..TURNS.end).take_while(|&turn| turn < TURNS.start || Instant::now() < end) {
        for index in (0..entries.len()).map(|nth| (turn + nth) % times.len()).collect::<Vec<_>>() {
            let (contender, units) = &mut entries[index];
            (0..rehearsals).for_each(|_| _ = contender.time());
            times[index].0.push(contender.time().as_secs_f64() * 1e9 / *units as f64);
        }
    }
    times
}

/// As [`race`], for contenders that do the same units of work.
pub fn race_alike<const N: usize>(units: usize, all: [&mut dyn Contender; N]) -> [Times; N] {
    let mut times = race(&mut all.map(|contender| (contender, units))).into_iter();
    std::array::from_fn(|_| times.next().expect("times for each"))
}

/// A contender made of some state and two functions on it.
pub struct Closures<S, A, B> {
    pub state: S,
    restore: A,
    run: B,
}

pub fn contender<S, A: FnMut(&mut S), B: FnMut(&mut S)>(
    state: S,
    restore: A,
    run: B,
) -> Closures<S, A, B> {
    Closures { state, restore, run }
}

impl<S, A: FnMut(&mut S), B: FnMut(&mut S)> Contender for Closures<S, A, B> {
    fn restore(&mut self) {
        (self.restore)(&mut self.state);
    }

    fn run(&mut self) {
        (self.run)(&mut self.state);
    }
}

/// A contender whose clock runs on a thread of the pool, since getting there is no part of a launch.
pub struct InPool<'a, C>(pub &'a ThreadPool, pub C);

impl<C: Contender + Send> Contender for InPool<'_, C> {
    fn restore(&mut self) {
        self.1.restore();
    }

    fn run(&mut self) {
        self.0.install(|| self.1.run());
    }

    fn time(&mut self) -> Duration {
        self.0.install(|| self.1.time())
    }
}
