//! Loading a million events with ten jagged branches from ROOT files, in turns with uproot.

use std::path::Path;

use soa_core::{Lists, Record, Soa};

use crate::turns::{Peer, median, quartiles, timed};

#[derive(Clone, Copy, Record)]
struct Muon {
    pt: f32,
    eta: f32,
    phi: f32,
    mass: f32,
    dxy: f32,
    dz: f32,
    iso: f32,
    charge: i32,
    stations: i32,
    jet: i32,
}

pub fn compare(peer: &mut Peer, folder: &Path, events: usize, rounds: usize) {
    println!(
        "{events} events of ten jagged branches, {} threads, medians (and quartiles) of {rounds} turns",
        rayon::current_num_threads()
    );
    println!(
        "file                    MB   uproot s   with threads s   ours s   uproot's best / ours"
    );
    for name in ["tree-zlib.root", "tree-zstd.root", "rntuple-zlib.root", "rntuple-zstd.root"] {
        let path = folder.join(name);
        let (_, written) = peer.ask(&format!("write-{events}"), &path);
        let turns = Vec::from_iter((0..rounds).map(|_| {
            let (ours, found) =
                timed(|| Lists::<Muon, Soa>::read_file(&path, "Muon").expect("it is read"));
            assert_eq!((found.len(), digest(&found)), (events, written), "{name} has other muons");
            drop(found);
            let [plain, threaded] = ["uproot", "uproot-threads"].map(|command| {
                let (seconds, digest) = peer.ask(command, &path);
                assert_eq!(digest, written, "uproot finds other muons in {name}");
                seconds
            });
            [plain, threaded, ours]
        }));
        let [plain, threaded, ours] = [0, 1, 2].map(|who| median(turns.iter().map(|t| t[who])));
        let best = usize::from(threaded < plain);
        let ratios = quartiles(turns.iter().map(|turn| turn[best] / turn[2]));
        let size = path.metadata().expect("it exists").len() / 1_000_000;
        println!("{name:<20} {size:>5} {plain:>10.3} {threaded:>16.3} {ours:>8.3}   {ratios}");
    }
}

/// Of the lists' lengths and then each column's bits, weighted by their place, as in `peer.py`.
fn digest(muons: &Lists<Muon, Soa>) -> u64 {
    let all = muons.items().columns();
    let floats = [all.pt, all.eta, all.phi, all.mass, all.dxy, all.dz, all.iso].into_iter();
    let words = (muons.iter().map(|list| list.len() as u32))
        .chain(floats.flatten().map(|value| value.to_bits()))
        .chain([all.charge, all.stations, all.jet].into_iter().flatten().map(|&n| n as u32));
    let terms = words.zip(1..).map(|(word, place)| u64::from(word).wrapping_mul(place));
    terms.fold(0, u64::wrapping_add)
}
