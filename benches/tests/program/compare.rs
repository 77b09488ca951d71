//! `compare`, on made-up results.

use serde_json::{Value, json};

use crate::support::{Folder, assert_refused, changed, timed};

fn fit(median_ns: f64) -> Value {
    timed("fit", "soa", "A", median_ns)
}

fn pair<const N: usize>(new: [Value; N]) -> Folder {
    Folder::new()
        .with_results("old", [fit(1000.0), timed("rotate", "soa", "A", 50.0)])
        .with_results("new", new)
}

#[test]
fn a_kernel_that_takes_a_fifth_longer_is_a_regression() {
    let folder = pair([fit(1200.0), timed("rotate", "soa", "A", 52.0)]);
    let finished = folder.run("compare old new");
    assert_eq!(finished.status, Some(1), "{finished:#?}");
    let line = finished.stdout.lines().nth(1).unwrap();
    assert!(line.starts_with("slower") && line.contains("fit") && line.contains("1.20x"), "{line}");
    assert!(!finished.stdout.contains("rotate"), "{finished:#?}");

    assert!(folder.succeed("compare new old").contains("0 slower and 1 faster"));
    assert!(folder.succeed("compare old new/results.json --threshold 25%").contains("0 slower"));
    assert!(folder.succeed("compare old old").contains("2 cells compared: 0 slower and 0 faster"));
}

#[test]
fn a_result_that_is_no_longer_right_is_a_regression() {
    let finished = pair([changed(fit(1.0), json!({ "status": "wrong", "reason": "row 3" }))])
        .run("compare old new");
    assert!(
        finished.status == Some(1) && finished.stdout.contains("now wrong: row 3"),
        "{finished:#?}"
    );
}

#[test]
fn work_that_is_added_or_dropped_is_listed() {
    let text = pair([fit(1000.0), changed(fit(9000.0), json!({ "rows": 9000 }))])
        .succeed("compare old new");
    assert!(
        text.contains("only in old: 1 cell of rotate")
            && text.contains("only in new: 1 cell of fit"),
        "{text}"
    );
}

#[test]
fn different_work_is_refused_and_the_difference_is_named() {
    for (change, words) in [
        (json!({ "rows": 2000 }), "rows: 1000, and now 2000"),
        (json!({ "seed": 2 }), "seed 2"),
        (json!({ "input_sha256": "ab12" }), "checksum ab12"),
        (json!({ "math": "fast" }), "arithmetic"),
        (json!({ "cache": "cold" }), "caches"),
        (json!({ "clock": "host" }), "clock"),
        (json!({ "device_name": "B" }), "now B (cuda)"),
        (json!({ "machine": { "is_debug_build": true } }), "debug"),
    ] {
        let folder = pair([changed(fit(1000.0), change), timed("rotate", "soa", "A", 50.0)]);
        assert_refused(&folder, "compare old new", &["different work", "`fit`", words]);
    }
    assert_refused(&pair([timed("update", "soa", "A", 1.0)]), "compare old new", &["in common"]);
}

#[test]
fn tuned_results_are_compared_with_tuned_ones_where_there_are_any() {
    let (plain, tuned) = (fit(1000.0), changed(fit(500.0), json!({ "tuned": true })));
    let folder = Folder::new()
        .with_results("a", [plain.clone(), tuned.clone()])
        .with_results("b", [tuned, plain]);
    assert!(folder.succeed("compare a b").contains("0 slower and 0 faster"));
}
