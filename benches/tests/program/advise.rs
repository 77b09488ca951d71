//! `advise`. Which layout wins depends on the clock, so no test asks.

use crate::support::{Folder, assert_refused, cells};

#[test]
fn groups_are_measured_beside_the_standard_layouts_and_one_is_advised() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let text =
        Folder::new().succeed("advise --kernel select_tracks=2.5 --device cpu --rows 200 --time 0");
    assert!(
        text.contains("advice for `MergedTrack`") && text.contains("2.5 × select_tracks"),
        "{text}"
    );
    for layout in ["aos", "soa", "aosoa8", "aosoa32", "hot-cold", "by-field"] {
        assert_eq!(cells(&text, layout).len(), 2, "{layout} is measured and ranked in {text}");
    }
    assert!(text.contains("to run it: --layout aos"), "{text}");
    assert!(text.contains("advised: ") && text.contains("= Table<MergedTrack, "), "{text}");
}

#[test]
fn without_kernels_all_that_use_the_record_count() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let text =
        Folder::new().succeed("advise --record track --layout soa --device cpu --rows 20 --time 0");
    assert!(
        text.contains("with 1 × propagate, 1 × rotate, 1 × update, 1 × fit, 1 × pt_histogram\n"),
        "{text}"
    );
}

#[test]
fn mistakes_are_named() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = Folder::new();
    assert_refused(&folder, "advise --kernel fit=0", &["fit=0", "above 0"]);
    assert_refused(&folder, "advise --kernel fit=often", &["often"]);
    assert_refused(&folder, "advise --kernel warp=2", &["`warp`"]);
    assert_refused(&folder, "advise --kernel fit=2,triad", &["`triad`", "`Track`"]);
    assert_refused(&folder, "advise --kernel fit --record Hit", &["`Hit`", "Cluster"]);
    assert_refused(&folder, "advise --kernel fit --rows 1k,2k", &["one size"]);
}
