//! `propagate` and `update` as they are written without soa-core: on soa_derive, on soa-rs, and as
//! SIMD by hand; and the pixel chain on `Vec`s. The benchmark `ratios` builds this twice, with default and with native flags.

mod by_hand;
mod derived;
pub mod gpu;
mod lanes;
mod physics;
pub mod pixels;

use std::time::{Duration, Instant};

use soa_kernels::{Measurement, Step, Track};

/// One way to do some work, which is timed in turns with others.
pub trait Contender {
    /// Puts the input back, in the same memory, so that each run does the same work.
    fn restore(&mut self);
    /// What is timed.
    fn run(&mut self);

    /// Restores the input, and times a run.
    fn time(&mut self) -> Duration {
        self.restore();
        let start = Instant::now();
        self.run();
        start.elapsed()
    }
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
    use super::gpu::before_and_after;
    use super::{Peer, Track, peers};

    fn agree<X: PartialEq>(peers: &[Peer<X>], tables: [(Vec<Track>, Vec<X>); 2]) {
        let [rows, expected] =
            tables.map(|(tracks, jobs)| Vec::from_iter(tracks.into_iter().zip(jobs)));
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
        agree(&propagate, before_and_after("propagate", soa_kernels::propagate::run));
        agree(&update, before_and_after("update", soa_kernels::update::run));
    }
}
