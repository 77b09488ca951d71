//! What is particular to measuring on a GPU, shown on the stand-in CUDA driver.

use serde_json::Value;

use crate::support::{Folder, has_stand_in};

fn cells(folder: &Folder, keys: &[&str]) -> Vec<String> {
    let line =
        |cell: &Value| Vec::from_iter(keys.iter().map(|&key| cell[key].to_string())).join(" ");
    folder.results("out").iter().map(|cell| line(cell).replace('"', "")).collect()
}

#[test]
fn a_sticky_error_fails_its_culprit_and_leaves_the_rest_for_resume() {
    if !has_stand_in(soa_core::Backend::Cuda) {
        return;
    }
    // The shared cache must not get the code that crashes.
    let folder = Folder::new().env("SOA_STAND_IN_CRASH", "`triple` as aosoa3");
    let folder = folder.env("SOA_CACHE_DIR", "cache");
    let run = "run --kernel triad,pos_vel --layout aos,aosoa3,soa --device cuda,cpu --rows 9 --time 0 --out out";
    let on_cuda = || {
        let all = cells(&folder, &["backend", "kernel", "layout", "status"]);
        assert_eq!(
            all.iter().filter(|cell| cell.starts_with("cpu") && cell.ends_with("ok")).count(),
            6
        );
        Vec::from_iter(all.iter().filter_map(|cell| cell.strip_prefix("cuda ")).map(String::from))
    };

    let first = folder.run(run);
    assert_eq!(first.status, Some(1));
    assert!(first.stderr.contains("leaves 2 comparisons unfinished; give --resume"), "{first:#?}");
    assert_eq!(
        on_cuda(),
        ["triad aos not_measured", "triad aosoa3 failed", "triad soa not_measured"]
    );
    assert!(folder.text("out/summary.md").contains("2 of 4 comparisons"));

    let second = folder.run(&format!("{run} --resume"));
    assert!(
        second.status == Some(1) && second.stderr.contains("1 result wrong or failed"),
        "{second:#?}"
    );
    let others = ["triad soa ok", "pos_vel aos ok", "pos_vel aosoa3 ok", "pos_vel soa ok"];
    assert_eq!(on_cuda(), [&["triad aos ok", "triad aosoa3 failed"][..], &others].concat());
    assert!(!folder.text("out/summary.md").contains("incomplete"));
}

#[test]
fn the_default_size_is_beyond_the_cache_and_each_result_says_what_fitted() {
    if !has_stand_in(soa_core::Backend::Cuda) {
        return;
    }
    let folder = Folder::new().env("SOA_STAND_IN_CACHE", "24000");
    let run = "run --kernel triad --layout soa --device cuda --out out --force";
    // A row has 12 bytes, so the cache holds 2,000.
    assert!(folder.succeed(run).contains("7,000 rows (beyond cache)"));
    folder.succeed(&format!("{run} --rows in-cache,2000,2001,beyond-cache"));
    let expected = ["500 tables", "2000 tables", "2001 nothing", "7000 nothing"];
    assert_eq!(cells(&folder, &["rows", "in_cache"]), expected);

    let sparse = folder.succeed("run --kernel one_of_many --layout soa --device cuda --rows 2000");
    assert!(sparse.contains("(used fields in cache)"), "{sparse}");
    let small = folder.env("SOA_STAND_IN_MEMORY", "200000");
    assert!(small.succeed(run).contains("3,000 rows"));
}
