//! Files and settings, for a kernel that has one parameter of each kind.

mod accumulators;
#[cfg(feature = "parquet")]
mod lists;

use std::fs;
use std::path::{Path, PathBuf};

use soa_core::AnyLayout;
use soa_core::prelude::*;
use soa_core::raw::Input;
use soa_core::workload::Workload;

use super::with_values;
use crate::measure::result_of;
use crate::testing::{read_input, write_output};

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

fn workload() -> Workload {
    let hit = Hit { x: 0.0, module: 0, weight: 1.0, layer: 0, far: false };
    let generate =
        move |rows, _: &mut _| (vec![hit; rows], vec![Pull { pull: 0.0 }; rows], vec![], 50.0);
    Workload::new("align", align::kernel(), generate, |_, _| Ok(())).results(&["far"])
}

fn write_result(workload: &Workload, input: &Input<'_>, path: &Path) -> Vec<PathBuf> {
    let mut staged = input.stage(&Device::open("cpu").unwrap(), &AnyLayout::Soa).unwrap();
    write_output(workload, &result_of(&mut staged).unwrap(), path).unwrap()
}

/// The CSV text of the result.
fn applied(workload: &Workload, input: &Input<'_>) -> String {
    let folder = tempfile::tempdir().unwrap();
    write_result(workload, input, &folder.path().join("out.csv"));
    fs::read_to_string(folder.path().join("out.csv")).unwrap()
}

/// The result for files with these parameters and texts, or the error's message.
fn from_files(files: &[(Option<&str>, &str)], values: &[(&str, &str)]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (0..files.len()).map(|i| folder.path().join(format!("{i}.csv"))).collect();
    let files: Vec<(_, &Path)> = (files.iter().zip(&paths))
        .map(|(&(name, text), path)| fs::write(path, text).map(|()| (name, &**path)).unwrap())
        .collect();
    let workload = workload();
    read_input(&workload, &files, values)
        .map(|input| applied(&workload, &input))
        .map_err(|e| e.to_string())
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
    let with =
        |values: &[_]| with_values(&workload, workload.generate(3, 1).unwrap(), values).map(drop);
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
