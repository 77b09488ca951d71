//! Small files whose answers are worked out by hand.

use soa_core::Schema;
use soa_kernels::{MergedTrack, Neuron, Window, classify_clusters};

use crate::support::{File, Run, assert_column, assert_refused, assert_rounded_column, workload};

/// The columns `{stem}0` and on, and then a row for each of `values`, which fills all its cells.
fn array(stem: &str, len: usize, values: &[f32]) -> String {
    let line = |cell: &dyn Fn(usize) -> String| (0..len).map(cell).collect::<Vec<_>>().join(",");
    let rows = values.iter().map(|value| line(&|_| value.to_string()) + "\n");
    line(&|i| format!("{stem}{i}")) + "\n" + &rows.collect::<String>()
}

#[test]
fn each_cut_of_the_selection_counts() {
    let text = "param.q2pt,param.tgl,chi2,n_clusters\n\
                -1,0.5,10,10\n4,0.5,10,10\n1,-0.9,10,10\n1,0.5,31,10\n1,0.5,0,2\nnan,0,1,9\n0,0,30,10\n";
    assert_column("select_tracks", text, &[], "index", &[0.0, 6.0]);
    assert_column("select_tracks", text, &[("min_pt", "0.2")], "index", &[0.0, 1.0, 6.0]);
}

#[test]
fn a_cut_that_is_nan_is_refused() {
    let text = "param.q2pt,param.tgl,chi2,n_clusters\n1,0.5,10,10\n";
    assert_refused("select_tracks", text, &[("max_eta", "nan")], "`max_eta` is NaN");
}

#[test]
fn a_track_of_twice_the_charge_has_twice_the_momentum() {
    let text = "param.q2pt,param.abs_charge,param.tgl,chi2,n_clusters\n\
                4,1,0,9,9\n4,2,0,9,9\n4,0,0,9,9\n3,0,0,9,9\n";
    assert_column("select_tracks", text, &[], "index", &[1.0, 3.0]);
    let mut counts = [0.0; 130];
    counts[65] = 3.0;
    assert_column(
        "pt_histogram",
        "q2pt,abs_charge\n0.99,1\n1.98,2\n0.99,0\n",
        &[],
        "count",
        &counts,
    );
}

#[test]
fn a_merged_track_is_over_200_bytes_and_its_cuts_read_17() {
    assert_eq!((size_of::<MergedTrack>(), Schema::of::<MergedTrack>().leaves().len()), (204, 58));
    let selection = workload("select_tracks");
    assert!((1700..=2100).contains(&selection.generate(100, 1).unwrap().bytes_touched()));
}

#[test]
fn the_spectrum_has_an_underflow_and_an_overflow() {
    let mut counts = [0.0; 130];
    (counts[0], counts[1], counts[65], counts[128], counts[129]) = (2.0, 1.0, 2.0, 1.0, 2.0);
    let text = "q2pt\n10.1\nnan\n9.9\n0.99\n-0.99\n0.101\n0.099\n0\n";
    assert_column("pt_histogram", text, &[], "count", &counts);
    assert_refused("pt_histogram", text, &[("min_log_pt", "1")], "must be below `max_log_pt`");
}

#[test]
fn a_packed_cluster_unpacks_to_its_values() {
    let text = "time_flags,pad,sigma_time,sigma_pad,q_max,q_tot\n2164260863,96,255,16,7,65535\n";
    let values = [("time", 262_143.98), ("pad", 1.5), ("q_tot", 65535.0), ("flags", 128.0)];
    for (name, value) in values {
        assert_column("unpack_clusters", text, &[], name, &[value]);
    }
}

#[test]
fn a_network_from_a_file_replaces_the_seeded_one() {
    let neurons = array("weight", 25, &[0.04, -0.04]);
    let rest = [",bias,output\n", ",1,0.5\n", ",0.5,9\n"];
    let weights =
        File::new(&neurons.lines().zip(rest).flat_map(<[_; 2]>::from).collect::<String>());
    let windows = File::new(&array("charge", 25, &[8.0]));
    let files = [(None, &*windows.path()), (Some("weights"), &*weights.path())];
    // The first neuron gives 2 and the second 0, so the logit is 1.
    Run::new("classify_clusters", &files, &[]).everywhere(|place, output| {
        assert!((output.column("score")[0] - 0.731_058_6).abs() < 1e-6, "{place}");
    });
    assert_refused("classify_clusters", &array("charge", 25, &[1.0, f32::NAN]), &[], "row 1");
}

#[test]
fn an_empty_network_is_not_replaced_by_the_seeded_one() {
    let weights = File::new(&array("weight", 25, &[]).replace('\n', ",bias,output\n"));
    let windows = File::new(&array("charge", 25, &[8.0]));
    let files = [(None, &*windows.path()), (Some("weights"), &*weights.path())];
    let error = soa_bench::testing::read_input(&workload("classify_clusters"), &files, &[])
        .unwrap_err()
        .to_string();
    assert!(error.contains("`weights` has no rows"), "{error}");
}

#[test]
fn a_window_that_is_not_finite_has_no_score() {
    let neurons = vec![Neuron { weight: [0.04; 25], bias: 0.0, output: 1.0 }];
    for charge in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let mut window = Window::default();
        window.charge[3] = charge;
        classify_clusters(&mut window, (&neurons).into());
        assert!(window.score.is_nan(), "{charge}");
    }
}

#[test]
fn a_stride_of_23_in_three_rows_swaps_the_last_two() {
    let text = array("x", 31, &[31.0, 124.0, 279.0]);
    assert_rounded_column("strided_gather", &text, "root", &[31.0, 93.0, 62.0]);
    assert_refused("strided_gather", &array("x", 30, &[1.0]), &[], "`x30` of row 0 is missing");
}

#[test]
fn a_sweep_keeps_the_ends() {
    assert_rounded_column("stencil", "u,f\n1,9\n7,8\n3,9\n", "u_next", &[1.0, 3.0, 3.0]);
}

#[test]
fn two_bodies_pull_each_other() {
    let file = File::new("position0,position1,position2\n0,0,0\n0,2,0\n");
    let at_rest = [("velocity0", "0"), ("velocity1", "0"), ("velocity2", "0")];
    Run::new("nbody", &[(None, &file.path())], &at_rest).everywhere(|place, output| {
        let velocity = output.column("velocity1");
        assert!((velocity[0] - 0.0025).abs() < 1e-9 && velocity[1] == -velocity[0], "{place}");
    });
}

#[test]
fn the_circle_is_inside() {
    assert_column("count_inside", "x,y\n1,0\n0,-1\n0.8,0.8\nnan,0\n0,0\n", &[], "inside", &[3.0]);
}

#[test]
fn the_lowest_row_of_a_tie_is_the_largest() {
    assert_column("argmax", "value\nnan\n-3\n-2\n-2\n-inf\n", &[], "row", &[2.0]);
}
