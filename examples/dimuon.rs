//! A kernel over lists: each event's pair of opposite muons whose mass is nearest to that of the Z.
//!
//! `cargo run --example dimuon -- FILE` takes a ROOT or Parquet file with the columns of CMS NanoAOD:
//! `Muon_pt`, `Muon_eta`, `Muon_phi` and `Muon_charge`. If it has several trees, write `FILE:Events`.

use std::process::ExitCode;

use soa_core::Error;
use soa_core::prelude::*;

/// In GeV.
const Z_MASS: f32 = 91.188;

#[derive(Clone, Copy, Debug, Record)]
struct Muon {
    pt: f32,
    eta: f32,
    phi: f32,
    charge: i8,
}

/// Two muons by their places in the event's list.
#[derive(Clone, Copy, Debug, Record)]
struct Pair {
    muons: [u32; 2],
    mass: f32,
}

#[derive(Clone, Copy, Debug, Default, Record)]
struct Event {
    best: Option<Pair>,
}

/// The invariant mass in GeV, with the muons' own masses neglected.
#[kernel_fn]
fn mass(a: &Muon, b: &Muon) -> f32 {
    let (along, across) = ((0.5 * (a.eta - b.eta)).sinh(), (0.5 * (a.phi - b.phi)).sin());
    2.0 * (a.pt * b.pt * (along * along + across * across)).sqrt()
}

#[kernel]
fn find_pair(event: &mut Event, muons: &[Muon]) {
    event.best = None;
    for (i, a) in muons.iter().enumerate() {
        for (j, b) in muons.iter().enumerate().skip(i + 1) {
            if a.charge == b.charge {
                continue;
            }
            let mass = mass(a, b);
            if event.best.is_none_or(|best| (mass - Z_MASS).abs() < (best.mass - Z_MASS).abs()) {
                event.best = Some(Pair { muons: [i as u32, j as u32], mass });
            }
        }
    }
}

fn best_pairs(device: &Device, muons: &Lists<Muon>) -> Result<Vec<Option<Pair>>, Error> {
    let mut events = device.upload(&Table::<Event>::from(vec![Event::default(); muons.len()]))?;
    find_pair::launch(device, &mut events, &device.upload_lists(muons)?)?;
    Ok(events.download()?.to_vec().into_iter().map(|event| event.best).collect())
}

fn report(path: &std::ffi::OsStr) -> Result<(), Error> {
    let (muons, device) = (Lists::read_file(path, "Muon")?, Device::open("auto")?);
    let pairs = Vec::from_iter(best_pairs(&device, &muons)?.into_iter().flatten());
    let near = pairs.iter().filter(|pair| (pair.mass - Z_MASS).abs() < 10.0).count();
    println!(
        "on {}: {} of {} events have a pair of opposite muons, {near} within 10 GeV of the Z",
        device.info(),
        pairs.len(),
        muons.len()
    );
    Ok(())
}

fn main() -> ExitCode {
    let Some(path) = std::env::args_os().nth(1) else {
        eprintln!("usage: dimuon FILE.root[:TREE], or dimuon FILE.parquet");
        return ExitCode::FAILURE;
    };
    match report(&path) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

#[test]
fn every_device_finds_the_pairs_of_the_plain_function() {
    let Some(path) = soa_testing::shared("data/cms_doublemu_2012_1000evts.parquet") else { return };
    report(path.as_os_str()).unwrap();
    let muons = Lists::<Muon>::read_file(path, "Muon").unwrap();
    let expected = Vec::from_iter(muons.iter().map(|list| {
        let mut event = Event::default();
        find_pair(&mut event, &list.to_vec());
        event.best
    }));
    assert_eq!((expected.iter().flatten().count(), expected.len()), (686, 1000));

    for device in soa_testing::all_devices() {
        for (found, expected) in best_pairs(&device, &muons).unwrap().into_iter().zip(&expected) {
            assert_eq!(found.map(|pair| pair.muons), expected.map(|pair| pair.muons), "{device:?}");
            // The plain function has the system's `sin` and `sinh`.
            if let (Some(found), Some(expected)) = (found, expected) {
                assert!((found.mass / expected.mass - 1.0).abs() < 2e-6, "{found:?} on {device:?}");
            }
        }
    }
}
