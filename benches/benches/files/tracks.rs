//! Loading a million tracks, in turns with pandas and pyarrow.

use std::path::Path;

use soa_core::workload::Rng;
use soa_core::{ReadOptions, Soa, Table};
use soa_kernels::Track;

use crate::turns::{Peer, median, quartiles, timed};

pub fn compare(peer: &mut Peer, folder: &Path, rows: usize, rounds: usize) {
    let tracks =
        Table::<Track, Soa>::from_iter(soa_kernels::propagation_input(rows, &mut Rng::new(1)).0);
    let digest: u64 = tracks.columns().q2pt.iter().map(|value| u64::from(value.to_bits())).sum();
    println!(
        "{rows} tracks, {} threads, medians (and quartiles) of {rounds} turns",
        rayon::current_num_threads()
    );
    println!(
        "file                  MB  write s   peer s    new s   ours / peer's        reused s   ours / peer's"
    );
    // Arrow's allocator keeps its pages between turns, as this table does. A new one's are first cleared by the system.
    let mut reused = tracks.clone();
    for name in ["ours.csv", "ours.parquet", "pyarrow.parquet", "ours.arrow"] {
        let path = folder.join(name);
        let (mut writing, ()) = timed(|| tracks.write_file(&path).expect("it is written"));
        if name.starts_with("pyarrow") {
            writing = peer.ask("rewrite", &path).0;
        }
        let turns = Vec::from_iter((0..rounds).map(|_| {
            let (ours, found) =
                timed(|| Table::<Track, Soa>::read_file(&path).expect("it is read"));
            assert!(found == tracks, "{name} has other rows");
            drop(found);
            let (theirs, their_digest) = peer.ask("read", &path);
            assert_eq!(their_digest, digest, "the peer finds other rows in {name}");
            reused.clear();
            let (again, outcome) = timed(|| reused.extend_from_file(&path, &ReadOptions::new()));
            assert!(outcome.is_ok() && reused == tracks, "{name} has other rows");
            [theirs, ours, again]
        }));
        let time = |who: usize| median(turns.iter().map(|turn| turn[who]));
        let [new, again] = [1, 2].map(|who| {
            let ratios = quartiles(turns.iter().map(|turn| turn[who] / turn[0]));
            format!("{:>8.3}   {ratios}", time(who))
        });
        let size = path.metadata().expect("it exists").len() / 1_000_000;
        println!("{name:<18} {size:>5} {writing:>8.3} {:>8.3} {new} {again}", time(0));
    }
}
