//! Workloads, on a kernel that has one parameter of each kind.

mod accumulators;

use super::{Mismatch, Output, Rng, Workload};
use crate::prelude::*;
use crate::table::RawTable;
use crate::{AnyLayout, Error};

#[derive(Clone, Copy, Record)]
struct Hit {
    x: f32,
    module: u32,
    weight: f32,
    layer: u8,
    far: bool,
}

#[derive(Clone, Copy, Record)]
struct Module {
    x: f32,
    unused: f32,
}

#[derive(Clone, Copy, Record)]
struct Pull {
    pull: f32,
}

#[kernel]
fn align(hit: &mut Hit, pull: &Pull, modules: Rows<Module>, limit: f32) {
    hit.x += hit.weight * modules.get(hit.module).x + pull.pull;
    if hit.x > limit {
        hit.far = true;
    }
}

type Data = (Vec<Hit>, Vec<Pull>, Vec<Module>, f32);

fn generate(rows: usize, rng: &mut Rng) -> Data {
    let hits = (0..rows).map(|_| Hit {
        x: rng.below(100) as f32,
        module: rng.below(3),
        weight: 1.0,
        layer: 4,
        far: false,
    });
    let modules = [1.0, 2.0, 3.0].map(|x| Module { x, unused: 0.0 });
    (hits.collect(), vec![Pull { pull: 0.5 }; rows], modules.into(), 50.0)
}

fn check((before, pulls, modules, _): &Data, (after, ..): &Data) -> Result<(), Mismatch> {
    for (row, (old, new)) in before.iter().zip(after).enumerate() {
        let expected = old.x + old.weight * modules[old.module as usize].x + pulls[row].pull;
        if new.x != expected {
            return Err(Mismatch::new(row, "x", new.x, expected));
        }
    }
    Ok(())
}

fn workload() -> Workload {
    Workload::new("align", align::kernel(), generate, check).results(&["far"])
}

fn cpu() -> Device {
    Device::open("cpu").unwrap()
}

#[test]
fn a_right_kernel_is_verified_in_any_layout_and_size() {
    for layout in ["aos", "soa", "aosoa3", "grouped"] {
        for rows in [0, 1, 100] {
            workload().verify(&cpu(), &layout.parse().unwrap(), rows).unwrap();
        }
    }
}

#[test]
fn a_second_launch_is_wrong_unless_the_input_is_restored() {
    let workload = workload();
    let input = workload.generate(10, 1).unwrap();
    let mut staged = input.stage(&cpu(), &AnyLayout::Soa).unwrap();
    staged.launch().and_then(|()| staged.launch()).unwrap();
    assert!(matches!(staged.download().unwrap().check(), Err(Error::Wrong { .. })));
    staged.restore().and_then(|()| staged.launch()).unwrap();
    staged.download().unwrap().check().unwrap();
}

#[test]
fn a_change_to_a_field_that_the_kernel_never_assigns_is_wrong() {
    let workload = Workload::new("align", align::kernel(), generate, |_, _| Ok(()));
    let input = workload.generate(10, 1).unwrap();
    let (mut hits, ..) = generate(10, &mut Rng::new(1));
    (hits[6].layer, hits[8].module) = (5, 7);
    let hits = RawTable::from_slice(&hits, AnyLayout::Soa).unwrap();
    let error = Output::new(&input, vec![Some(hits), None, None, None]).check().unwrap_err();
    assert!(error.to_string().contains("row 6, field `hit.layer`: found 5, expected 4"), "{error}");
}

#[test]
fn only_fields_that_are_read_or_written_count_as_touched() {
    // Read: x, module, weight and pull. Written: x and far. Three modules have their x read.
    assert_eq!(workload().generate(10, 1).unwrap().bytes_touched(), 10 * (16 + 5) + 3 * 4);
}

#[test]
fn the_seed_decides_the_input() {
    let [a, b, c] = [1, 1, 2].map(|seed| {
        let (hits, ..): Data = workload().generate(50, seed).unwrap().typed();
        Vec::from_iter(hits.iter().map(|hit| (hit.x, hit.module)))
    });
    assert!(a == b && a != c);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn more_rows_than_a_launch_takes_are_not_generated() {
    assert!(matches!(workload().generate(1 << 32, 1), Err(Error::Usage { .. })));
}

#[test]
fn random_numbers_have_the_moments_of_their_distributions() {
    let mut rng = Rng::new(7);
    let mut assert_moments = |draw: fn(&mut Rng) -> f64, mean: f64, variance: f64| {
        let sample: Vec<f64> = (0..40_000).map(|_| draw(&mut rng) - mean).collect();
        let moment = |power| sample.iter().map(|x| x.powi(power)).sum::<f64>() / 40_000.0;
        assert!(moment(1).abs() < 0.025 * variance.sqrt(), "mean {mean}: {}", moment(1));
        assert!((moment(2) / variance - 1.0).abs() < 0.04, "variance {variance}: {}", moment(2));
    };
    assert_moments(|rng| rng.uniform(2.0, 8.0), 5.0, 3.0);
    assert_moments(|rng| rng.normal(-1.0, 2.0), -1.0, 4.0);
    assert_moments(|rng| rng.chance(0.25).into(), 0.25, 0.1875);
    assert_moments(|rng| rng.below(7).into(), 3.0, 4.0);
}

#[test]
fn a_uniform_may_be_a_usize() {
    #[kernel]
    fn pick(pull: &mut Pull, choice: ([f32; 3], usize)) {
        pull.pull = choice.0[choice.1];
    }
    let generate = |rows, _: &mut Rng| (vec![Pull { pull: 0.0 }; rows], ([1.0, 2.0, 3.0], 2));
    let workload = Workload::new("pick", pick::kernel(), generate, |_, (pulls, uniform)| {
        assert_eq!((pulls[4].pull, uniform.1), (3.0, 2));
        Ok(())
    });
    workload.verify(&Device::open("cpu").unwrap(), &AnyLayout::Soa, 5).unwrap();
}

#[test]
fn results_are_compared_by_the_leaves_that_are_present() {
    #[kernel]
    fn forget(mother: &mut Option<u32>) {
        *mother = None;
    }
    let generate = |rows, _: &mut Rng| (vec![Some(1_u32); rows],);
    let workload = Workload::new("forget", forget::kernel(), generate, |_, _| Ok(()));
    let table = |row: Option<u32>| RawTable::from_slice(&[row], AnyLayout::Aos).unwrap();
    let input = super::Input::new(&workload, vec![table(Some(1))]).unwrap();
    let output = |table| Output::new(&input, vec![Some(table)]);
    let mut stray = table(None);
    stray.set_bits(0, 1, 7);
    output(stray).check_same_bits(&output(table(None))).unwrap();
    for (found, words) in [(None, "`mother.is_some`: found false"), (Some(7), "`mother`: found 7")]
    {
        let error = output(table(found)).check_same_bits(&output(table(Some(0)))).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
