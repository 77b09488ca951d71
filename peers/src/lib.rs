//! `propagate` and `update` as they are written without soa-core: on soa_derive, on soa-rs, and as
//! SIMD by hand. The benchmark `ratios` builds this twice, with default and with native flags.

mod by_hand;
mod derived;
pub mod gpu;
mod lanes;
mod physics;

use soa_kernels::{Measurement, Step, Track};

/// One way to do some work, which is timed in turns with others.
pub trait Contender {
    /// Puts the input back, in the same memory, so that each run does the same work.
    fn restore(&mut self);
    /// What is timed.
    fn run(&mut self);
}

/// A contender on tracks, each with an `X` that says what to do with it.
pub trait OnTracks<X>: Contender {
    /// The rows as they are now.
    fn rows(&self) -> Vec<(Track, X)>;
}

/// Someone else's way to run a kernel.
pub struct Peer<X> {
    /// `soa_derive`, `soa-rs` or `by hand`.
    pub library: &'static str,
    /// How the loop is written.
    pub style: &'static str,
    /// Makes it, for these rows.
    pub new: NewContender<X>,
}

type NewContender<X> = fn(&[(Track, X)]) -> Box<dyn OnTracks<X>>;

/// The type of [`peers`].
pub type Peers = fn() -> (Vec<Peer<Step>>, Vec<Peer<Measurement>>);

/// The peers of `propagate`, and those of `update`.
#[unsafe(no_mangle)]
pub fn peers() -> (Vec<Peer<Step>>, Vec<Peer<Measurement>>) {
    let (mut propagate, mut update) = (derived::propagate::peers(), derived::update::peers());
    propagate.push(by_hand::peer());
    update.push(by_hand::peer());
    (propagate, update)
}

#[cfg(test)]
mod tests {
    use super::{Peer, Track, peers};

    fn agree<X: soa_core::Record + PartialEq + std::fmt::Debug>(
        kernel: &str,
        peers: &[Peer<X>],
        run: impl Fn(&mut soa_core::Table<Track>, &mut soa_core::Table<X>),
    ) {
        let workloads = soa_kernels::workloads();
        let workload = workloads.iter().find(|workload| workload.name() == kernel).unwrap();
        let (mut tracks, extras): (Vec<Track>, Vec<X>) = workload.generate(999, 1).unwrap().typed();
        // No generated variance is over its limit.
        tracks.iter_mut().step_by(7).for_each(|track| track.c = track.c.map(|c| c * 1e7));
        let rows: Vec<_> = tracks.iter().copied().zip(extras.iter().copied()).collect();
        let (mut tracks, mut extras) = (tracks.into(), extras.into());
        run(&mut tracks, &mut extras);
        let expected: Vec<_> = tracks.into_iter().zip(extras).collect();
        for peer in peers {
            let mut contender = (peer.new)(&rows);
            contender.run();
            contender.restore();
            assert!(contender.rows() == rows, "{}, {}", peer.library, peer.style);
            contender.run();
            assert!(contender.rows() == expected, "{}, {}", peer.library, peer.style);
        }
    }

    #[test]
    fn every_peer_gives_the_kernels_bits() {
        let (propagate, update) = peers();
        agree("propagate", &propagate, |a, b| soa_kernels::propagate::run(a, b).unwrap());
        agree("update", &update, |a, b| soa_kernels::update::run(a, b).unwrap());
    }
}
