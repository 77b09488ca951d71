use soa_core::prelude::*;

#[derive(Clone, Copy, Record)]
struct Muon {
    pt: f32,
}

#[kernel]
fn unknown_method(muons: &mut [Muon]) {
    muons.reverse();
}

#[kernel]
fn list_in_a_variable(muon: &mut Muon, muons: &[Muon]) {
    let mut rest = muons;
    rest = &rest[1..];
    muon.pt = rest[0].pt;
}

#[kernel]
fn choice_of_lists(muon: &mut Muon, a: &[Muon], b: &[Muon]) {
    muon.pt = (if muon.pt > 0.0 { a } else { b })[0].pt;
}

#[kernel_fn]
fn tail(muons: &[Muon]) -> &[Muon] {
    &muons[1..]
}

#[kernel_fn]
fn leading(muons: &[Muon]) -> f32 {
    muons[0].pt
}

#[kernel]
fn array_for_a_list(muon: &mut Muon) {
    muon.pt = leading(&[*muon; 2]);
}

#[kernel]
fn too_many(_a: &[f32], _b: &[f32], _c: &[f32], _d: &[f32], _e: &[f32], _f: &[f32], _g: f32) {}

#[kernel]
fn lead(muon: &mut Muon, muons: &[Muon]) {
    muon.pt = leading(muons);
}

fn main() {
    let (mut muons, all) = (Table::<Muon>::new(), Table::<Muon>::new());
    let _ = lead::run(&mut muons, &all);
    let device = Device::open("cpu").unwrap();
    let _ = lead::launch(&device, &mut device.upload(&muons).unwrap(), &device.upload(&all).unwrap());
}

#[kernel]
fn item_in_a_variable(muons: &mut [Muon]) {
    let [a, b] = muons else { return };
    let lead;
    if a.pt > b.pt { lead = a } else { lead = b }
    lead.pt = 0.0;
}

#[kernel]
fn item_in_an_option(muons: &mut [Muon]) {
    let mut last = None;
    for muon in muons.iter_mut() {
        last = Some(muon);
    }
    last.unwrap().pt = 0.0;
}

#[kernel]
fn item_as_a_result(muons: &mut [Muon]) {
    let muon = &mut muons[0];
    let same = 'found: { break 'found muon };
    same.pt = 0.0;
}
