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

/// The number of each event that has a pair of the `collection` in a shared file, and that pair.
#[cfg(test)]
fn pairs_in(file: &str, collection: &str) -> Option<Vec<(usize, [u32; 2], f32)>> {
    let path = soa_testing::shared(file)?;
    let (lists, cpu) = (Lists::read_file(path, collection).unwrap(), Device::open("cpu").unwrap());
    let pairs = best_pairs(&cpu, &lists).unwrap().into_iter().enumerate();
    Some(pairs.filter_map(|(event, best)| Some((event, best?.muons, best?.mass))).collect())
}

#[test]
fn the_rntuple_gives_the_pairs_of_the_parquet_file() {
    let rntuple = "data/Run2012BC_DoubleMuParked_Muons_1000evts_rntuple_v1-0-0-0.root";
    let Some(pairs) = pairs_in(rntuple, "Muon") else { return };
    assert_eq!(pairs.len(), 686);
    assert_eq!(Some(pairs), pairs_in("data/cms_doublemu_2012_1000evts.parquet", "Muon"));
}

#[test]
fn the_nanoaod_tree_gives_the_pairs_that_numpy_finds() {
    const TREE: &str = "data/root/nanoAOD_2015_CMS_Open_Data_ttbar.root";
    let Some(path) = soa_testing::shared(TREE) else { return };
    let muons = Lists::<Muon>::read_file(path, "Muon").unwrap();
    assert_eq!((muons.len(), muons.items().len()), (200, 41));
    // Its only two muons of one event have the same charge, so its electrons stand in for them.
    assert_eq!(pairs_in(TREE, "Muon").unwrap(), []);
    let (found, expected) =
        (pairs_in(TREE, "Electron").unwrap(), [(10, [1, 2], 49.378_08), (38, [0, 1], 62.409)]);
    assert_eq!(found.len(), expected.len());
    for (found, (event, pair, mass)) in found.into_iter().zip(expected) {
        assert_eq!((found.0, found.1), (event, pair));
        assert!((found.2 / mass - 1.0).abs() < 2e-6, "{found:?}");
    }
}
