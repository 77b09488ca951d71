//! Workloads, on a kernel that has one parameter of each kind.

#[cfg(feature = "arrow")]
mod lists;
mod targets;

use std::fs;
use std::path::Path;

use super::{Input, Mismatch, Output, Rng, Workload};
use crate::prelude::*;
use crate::table::RawTable;
use crate::{AnyLayout, Error};

#[derive(Clone, Copy, Record)]
struct Hit {
    x: f32,
    module: u32,
    #[soa(default = 2.0)]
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

/// The CSV text of the result.
fn applied(input: &Input<'_>) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut staged = input.stage(&cpu(), &AnyLayout::Soa).unwrap();
    staged.launch().unwrap();
    staged.download().unwrap().write(&folder.path().join("out.csv")).unwrap();
    fs::read_to_string(folder.path().join("out.csv")).unwrap()
}

/// The result for files with these parameters and texts, or the error's message.
fn from_files(files: &[(Option<&str>, &str)], values: &[(&str, &str)]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (0..files.len()).map(|i| folder.path().join(format!("{i}.csv"))).collect();
    let files: Vec<(_, &Path)> = (files.iter().zip(&paths))
        .map(|(&(name, text), path)| fs::write(path, text).map(|()| (name, &**path)).unwrap())
        .collect();
    workload().read(&files, values).map(|input| applied(&input)).map_err(|e| e.to_string())
}

const HITS: (Option<&str>, &str) = (None, "x,module,pull\n1.5,1,0\n");
const MODULES: (Option<&str>, &str) = (Some("modules"), "x\n10\n20\n");
const LIMIT: (&str, &str) = ("limit", "30");

/// The numbers in each row of a result.
fn rows(result: Result<String, String>) -> Vec<Vec<f32>> {
    let text = result.unwrap();
    assert_eq!(text.lines().next(), Some("x,module,weight,layer,far"));
    text.lines().skip(1).map(|line| line.split(',').map(|v| v.parse().unwrap()).collect()).collect()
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
    let [a, b, c] = [1, 1, 2].map(|seed| applied(&workload().generate(50, seed).unwrap()));
    assert!(a == b && a != c);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn more_rows_than_a_launch_takes_are_not_generated() {
    assert!(matches!(workload().generate(1 << 32, 1), Err(Error::Usage { .. })));
}

#[test]
fn a_value_goes_before_a_column_and_a_column_before_a_default() {
    let weighted = (None, "x,module,pull,weight,layer\n1.5,1,0,3,9\n");
    assert_eq!(rows(from_files(&[HITS, MODULES], &[LIMIT])), [[41.5, 1.0, 2.0, 0.0, 1.0]]);
    assert_eq!(rows(from_files(&[weighted, MODULES], &[LIMIT])), [[61.5, 1.0, 3.0, 9.0, 1.0]]);
    let values = [LIMIT, ("weight", "1")];
    assert_eq!(rows(from_files(&[weighted, MODULES], &values)), [[21.5, 1.0, 1.0, 9.0, 0.0]]);
}

#[test]
fn values_that_are_valid_only_together_are_taken() {
    let workload = workload().prepare(&[], |(hits, .., limit): &mut Data| {
        hits.iter().all(|hit| hit.weight < *limit).then_some(()).ok_or("too heavy".into())
    });
    let with = |values: &[_]| workload.generate(3, 1).unwrap().with_values(values).map(drop);
    assert!(with(&[("weight", "60")]).is_err());
    with(&[("weight", "60"), ("limit", "70")]).unwrap();
}

#[test]
fn results_are_not_taken_from_a_file() {
    let hits = (None, "x,module,pull,far\n0,0,0,1\n");
    assert_eq!(rows(from_files(&[hits, MODULES], &[LIMIT])), [[20.0, 0.0, 2.0, 0.0, 0.0]]);
}

#[test]
fn files_for_one_table_follow_each_other_and_a_named_one_takes_over() {
    let files = [HITS, (None, "module,x\n0,7\n"), (Some("pull"), "pull\n100\n200\n"), MODULES];
    let xs: Vec<f32> = rows(from_files(&files, &[LIMIT])).iter().map(|row| row[0]).collect();
    assert_eq!(xs, [141.5, 227.0]);
}

#[test]
fn a_table_whose_fields_all_have_values_needs_no_file() {
    let result = from_files(&[(Some("hit"), HITS.1), MODULES], &[LIMIT, ("pull", "0.5")]);
    assert_eq!(rows(result)[0][0], 42.0);
}

#[test]
fn whatever_is_missing_or_unclear_is_named_with_the_way_out() {
    let (hit, pulls) = ((Some("hit"), HITS.1), (Some("pull"), "pull\n1\n2\n"));
    let refusals = [
        (from_files(&[HITS, MODULES], &[]), "--set limit=VALUE"),
        (from_files(&[HITS], &[LIMIT]), "--input modules=FILE"),
        (from_files(&[hit, MODULES], &[LIMIT]), "--input pull=FILE"),
        (from_files(&[HITS, MODULES, (Some("limit"), "")], &[]), "--set limit=VALUE"),
        (from_files(&[hit, pulls, MODULES], &[LIMIT]), "`hit` has 1 rows and `pull` has 2"),
        (from_files(&[hit, pulls, HITS, MODULES], &[LIMIT]), "2.csv would fill none"),
        (from_files(&[(None, "x,pull\n1,0\n"), MODULES], &[LIMIT]), "module"),
        (from_files(&[HITS, MODULES], &[LIMIT, ("x", "1")]), "one of hit.x, modules.x"),
        (from_files(&[HITS, MODULES], &[LIMIT, ("layer", "256")]), "cannot set `layer`"),
    ];
    for (result, way_out) in refusals {
        assert!(result.as_ref().is_err_and(|e| e.contains(way_out)), "{way_out}: {result:?}");
    }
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
