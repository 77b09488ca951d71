//! `propagate` over frames, with the stages at once and in turns.

use std::path::Path;
use std::time::{Duration, Instant};

use soa_core::stream::Stream;
use soa_core::workload::Rng;
use soa_core::{Device, Error, Table};
use soa_kernels::{Step, Track, propagate, propagation_input};

use crate::quartiles;

const FRAMES: usize = 20;
const TURNS: usize = 9;

/// That of a 10 Gbit/s network, in bytes per second.
const LINK: f64 = 1.25e9;

type Frame = (Table<Track>, Table<Step>);

/// Where frames come from and go to.
#[derive(Clone, Copy)]
enum Ends {
    Memory,
    Parquet,
    /// Memory, with a sleep for as long as the tracks would take over a [`LINK`], in each direction.
    Link,
}

pub fn compare(device: &Device, folder: &Path, rows: usize) -> Result<(), Error> {
    let (tracks, steps) = propagation_input(rows, &mut Rng::new(1));
    let frame: Frame = (tracks.into_iter().collect(), steps.into_iter().collect());
    let (input, output) = (folder.join("in.parquet"), folder.join("out.parquet"));
    frame.0.write_file(&input)?;
    let wait =
        || std::thread::sleep(Duration::from_secs_f64((rows * size_of::<Track>()) as f64 / LINK));

    let run = |ends: Ends, overlaps: bool| {
        let (start, mut digest) = (Instant::now(), 0u64);
        let source = (0..FRAMES).map(|_| match ends {
            Ends::Memory => Ok(frame.clone()),
            Ends::Parquet => Ok((Table::read_file(&input)?, frame.1.clone())),
            Ends::Link => Ok(frame.clone()).inspect(|_| wait()),
        });
        Stream::new(device, 64 << 20).overlap(overlaps).run(
            source,
            |(tracks, steps)| propagate::launch(device, tracks, steps),
            |done| {
                let (tracks, _) = done?;
                digest += tracks.columns().y.iter().map(|y| u64::from(y.to_bits())).sum::<u64>();
                match ends {
                    Ends::Memory => {}
                    Ends::Parquet => tracks.write_file(&output)?,
                    Ends::Link => wait(),
                }
                Ok(())
            },
        )?;
        Ok::<_, Error>((start.elapsed().as_secs_f64(), digest))
    };

    println!(
        "propagate on {FRAMES} frames of {rows} tracks; medians (and quartiles) of {TURNS} turns"
    );
    println!("source and sink   in sequence ms   overlapped ms   times as fast");
    for (name, ends) in [
        ("memory", Ends::Memory),
        ("Parquet files", Ends::Parquet),
        ("a simulated link", Ends::Link),
    ] {
        let mut figures = [const { Vec::new() }; 3];
        for _ in 0..TURNS {
            let ((in_sequence, expected), (overlapped, digest)) =
                (run(ends, false)?, run(ends, true)?);
            assert_eq!(digest, expected, "overlap changes the result");
            let turn = [1e3 * in_sequence, 1e3 * overlapped, in_sequence / overlapped];
            figures.iter_mut().zip(turn).for_each(|(all, one)| all.push(one));
        }
        let [[_, in_sequence, _], [_, overlapped, _], [low, ratio, high]] = figures.map(quartiles);
        println!(
            "{name:<17} {in_sequence:>14.0} {overlapped:>15.0}   {ratio:.2} ({low:.2} to {high:.2})"
        );
    }
    Ok(())
}
