//! `apply`, with the built-in kernels.

use std::collections::HashMap;

use soa_core::{DeviceInfo, DeviceKind};

use crate::support::{CMS, Folder, LAYOUTS, PAIRS, assert_refused, devices};

type Columns = HashMap<String, Vec<f64>>;

/// The result for `in.csv`, or nothing on a GPU that lacks f64.
fn apply(folder: &Folder, kernel: &str, device: &DeviceInfo, layout: &str) -> Option<Columns> {
    let id = &device.id;
    let finished = folder.run(&format!(
        "apply {kernel} --input in.csv --output out.csv --device {id} --layout {layout}"
    ));
    if device.kind == DeviceKind::Gpu && finished.stderr.contains("f64") {
        soa_testing::skip(&format!("{device} lacks f64, which {kernel} needs"));
        return None;
    }
    assert_eq!(finished.status, Some(0), "{id}, {layout}: {finished:#?}");
    Some(folder.columns("out.csv"))
}

#[test]
fn pair_mass_gives_the_cms_masses_to_a_hundredth_of_a_gev() {
    let Some(cms) = soa_testing::shared(CMS) else { return };
    let folder = Folder::new().with_copy("in.csv", &cms);
    let published = &folder.columns("in.csv")["M"];
    for device in devices() {
        for layout in LAYOUTS {
            let Some(output) = apply(&folder, "pair_mass", &device, layout) else { break };
            assert_eq!(output["mass"].len(), published.len());
            for (row, (mass, m)) in output["mass"].iter().zip(published).enumerate() {
                assert!((mass - m).abs() <= 0.01, "{device}, {layout}, row {row}: {mass}, not {m}");
            }
        }
    }
}

#[test]
fn propagate_reproduces_the_reference() {
    let Some(reference) = soa_testing::shared("reference/propagate.csv") else { return };
    let folder = Folder::new().with_copy("in.csv", &reference);
    let reference = folder.columns("in.csv");
    for device in devices() {
        for layout in LAYOUTS {
            let output = apply(&folder, "propagate", &device, layout).unwrap();
            assert_eq!(output["ok"], reference["ok"], "{device}, {layout}");
            for row in 0..reference["ok"].len() {
                for (name, limit) in limits(&reference, row) {
                    let error = output[&name][row] - reference[&format!("out_{name}")][row];
                    assert!(error.abs() <= limit, "{device}, {layout}, row {row}, {name}: {error}");
                }
            }
        }
    }
}

/// How far each column of a track may be off after one step in f32.
fn limits(reference: &Columns, row: usize) -> Vec<(String, f64)> {
    let sigma = |i: usize| reference[&format!("out_c{}", i * (i + 3) / 2)][row].sqrt();
    let x = reference["out_x"][row].abs().max(1.0);
    let mut limits = vec![("x".to_owned(), 2e-6 * x), ("alpha".to_owned(), 2e-6)];
    for (i, name) in ["y", "z", "snp", "tgl", "q2pt"].into_iter().enumerate() {
        limits.push((name.to_owned(), 0.025 * sigma(i)));
        let covariance = |j| (format!("c{}", i * (i + 1) / 2 + j), 1e-5 * sigma(i) * sigma(j));
        limits.extend((0..=i).map(covariance));
    }
    limits
}

#[test]
fn a_file_with_only_a_header_gives_only_a_header() {
    let folder = Folder::new().with("in.csv", PAIRS.lines().next().unwrap());
    folder.succeed("apply pair_mass --input in.csv --output out.csv");
    let output = folder.text("out.csv");
    assert!(output.lines().count() == 1 && output.contains("mass"), "{output}");
}

#[test]
fn skipped_rows_are_counted() {
    let folder = Folder::new().with("in.csv", "x,note\n1,a\n\n,\n# remark\n#7,b\n2,c\n,\n");
    for flags in ["", "--memory 1MB"] {
        let finished = folder.run(&format!("apply one_of_many --input in.csv --output o {flags}"));
        let expected = "warning: in.csv: skipped 3 empty rows\n\
                        warning: in.csv: skipped 1 commented-out row\n";
        assert_eq!((finished.status, &*finished.stderr), (Some(0), expected));
        assert_eq!(folder.columns("o")["x"], [2.0, 3.0]);
    }
}

#[test]
fn an_equals_sign_is_part_of_the_path_unless_it_follows_a_parameter() {
    let folder = Folder::new().with("year=2011.csv", PAIRS);
    folder.succeed("apply pair_mass --input year=2011.csv --output out.csv");
    assert_eq!(folder.columns("out.csv")["mass"], [10.0, 4.0]);
}

#[test]
fn a_field_can_come_from_a_column_of_another_name() {
    let folder = Folder::new().with("in.csv", PAIRS.replace("E1", "energy/GeV"));
    let apply = "apply pair_mass --input in.csv --output out.csv";
    folder.succeed(&format!("{apply} --map E1=energy/GeV"));
    assert_eq!(folder.columns("out.csv")["mass"], [10.0, 4.0]);
    assert_refused(
        &folder,
        &format!("{apply} --map E1=energy"),
        &["in.csv", "nearest: \"energy/GeV\""],
    );
    assert_refused(&folder, &format!("{apply} --map E9=E2"), &["`E9`", "pair.e1"]);
    assert_refused(&folder, &format!("{apply} --map mass=E2"), &["it is a result"]);
    assert_refused(&folder, &format!("{apply} --map E1"), &["FIELD=COLUMN"]);
}

#[test]
#[cfg(feature = "parquet")]
fn each_format_is_written_and_read_again() {
    let folder = Folder::new().with("in.csv", "x\n1.5\n-2\n");
    let mut from = "in.csv";
    for to in ["a.parquet", "b.arrow", "c.csv.gz", "d.arrows", "out.csv"] {
        folder.succeed(&format!("apply one_of_many --input {from} --output {to}"));
        from = to;
    }
    assert_eq!(folder.columns("out.csv")["x"], [6.5, 3.0]);
}

#[test]
#[cfg(feature = "root")]
fn masses_from_a_root_file_are_the_published_ones() {
    let Some(path) = soa_testing::shared("data/uproot-Zmumu.root") else { return };
    let folder = Folder::new().with_copy("z.root", &path);
    folder.succeed("apply pair_mass --input z.root:events --output out.csv");
    let masses = &folder.columns("out.csv")["mass"];
    assert!(masses.len() == 2304 && (masses[1] - 83.626_204).abs() < 1e-5, "{}", masses[1]);
    assert_refused(&folder, "apply pair_mass --input z.root:events --output z.root", &["z.root"]);
}
