//! The rooflines of `report.html`. Expected figures are worked out from the kernels' source.

use std::sync::LazyLock;

use serde_json::{Value, json};
use soa_core::prelude::*;
use soa_core::workload::Workload;

use crate::support::{Folder, changed, program_of, timed};

/// 128 bytes, of which the kernels use the first 8.
#[derive(Clone, Copy, Default, Record)]
#[repr(C)]
struct Hit {
    x: f32,
    module: u32,
    cold: [f32; 30],
}

#[derive(Clone, Copy, Default, Record)]
struct Module {
    shift: [f32; 2],
}

/// 2 operations in each of 50 rounds, and then 2 or 1.
#[kernel]
fn damp(hit: &mut Hit) {
    for _ in -10..40 {
        hit.x = 0.5 * hit.x + 1.0;
    }
    if hit.x > 1.0 { hit.x = hit.x.sqrt() - 1.0 } else { hit.x *= 3.0 }
}

#[kernel]
fn align(hit: &mut Hit, modules: Rows<Module>) {
    let module = modules.get(hit.module);
    hit.x += module.shift[0] + module.shift[1];
}

#[kernel]
fn pull(hit: &mut Hit, modules: Rows<Module>) {
    for index in 0..modules.len() {
        hit.x += (modules.get(index).shift[0] as f64 * 0.1) as f32;
    }
}

#[kernel]
fn search(hit: &mut Hit, modules: Rows<Module>) {
    for index in 0..modules.len() {
        hit.x += modules.get(index).shift[0];
        if hit.x > 1.0 {
            break;
        }
    }
}

/// The `results.json` of a real run on 100 hits and 5 modules.
static MEASURED: LazyLock<Value> = LazyLock::new(|| {
    let hits = |rows, _: &mut _| (vec![Hit::default(); rows],);
    let both = |rows, _: &mut _| (vec![Hit::default(); rows], vec![Module::default(); 5]);
    let workloads = [
        Workload::new("damp", damp::kernel(), hits, |_, _| Ok(())),
        Workload::new("align", align::kernel(), both, |_, _| Ok(())),
        Workload::new("pull", pull::kernel(), both, |_, _| Ok(())),
        Workload::new("search", search::kernel(), both, |_, _| Ok(())),
    ];
    let folder = Folder::new();
    let out = folder.path().join("out");
    let flags = "run --rows 100 --layout aos,soa --device cpu --time 1ms --out".split(' ');
    program_of(&workloads, flags.chain(out.to_str()));
    serde_json::from_str(&folder.text("out/results.json")).unwrap()
});

fn page_of(results: &Value) -> String {
    let folder = Folder::new().with("results.json", results.to_string());
    folder.succeed("report results.json --out again");
    folder.text("again/report.html")
}

/// Made-up results of 1,000 rows and 1 µs, on a device of 100 GB/s and 1,000 GFLOP/s.
fn made_up(kernel: &str, changes: &Value) -> Value {
    let device = json!({
        "device_gb_per_s": 100.0, "device_gflop_per_s": 1000.0, "in_cache": "nothing",
        "table_bytes": 1000 * 128 + 500 * 8, "device_cache_bytes": 1000,
    });
    let results = ["aos", "soa"].map(|layout| {
        changed(changed(timed(kernel, layout, "X", 1000.0), device.clone()), changes.clone())
    });
    json!({ "format_version": 1, "results": results, "kernels": MEASURED["kernels"] })
}

/// For `aos` and `soa`, the cells of the first table of figures that follow the layout.
fn figures(page: &str) -> [Vec<&str>; 2] {
    let section = page.split_once("id=\"roofline\"").unwrap().1;
    ["aos", "soa"].map(|layout| {
        let rest = section.split_once(&format!("<td>{layout}</td><td>")).unwrap().1;
        rest.split_once("</td></tr>").unwrap().0.split("</td><td>").collect()
    })
}

#[test]
fn a_run_measures_its_roof_and_names_what_it_cannot_count() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    assert!(MEASURED["results"][0]["device_gflop_per_s"].as_f64() > Some(0.0), "{:#}", *MEASURED);
    let page = page_of(&MEASURED);
    // One for the device, and one for each of three kernels.
    assert_eq!(page.matches("<svg class=\"roofline\"").count(), 4);
    for words in [
        "longest branches: damp.",
        "is not measured: pull.",
        "Left out, since a loop's length is not known beforehand: search.",
    ] {
        assert!(page.contains(words), "{words}");
    }
    // The 5 modules are moved once for all 100 hits.
    let soa = "<td>soa</td><td>8.20</td><td>1.22</td>";
    assert!(page.contains(soa), "{page}");
}

#[test]
fn a_layout_lies_at_the_bytes_that_it_moves_on_that_device() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    // A load fetches 64 bytes of each struct, and a store sends back 32.
    let page = page_of(&made_up("damp", &json!({})));
    let [aos, soa] = figures(&page);
    assert_eq!(aos, ["96.0", "≤ 1.06", "≤ 102", "96%"]);
    assert_eq!(soa, ["8.00", "≤ 12.8", "≤ 102", "10.2%"]);
    let page = page_of(&made_up("damp", &json!({ "backend": "cpu" })));
    assert_eq!(figures(&page)[0][0], "128");
}

#[test]
fn lookups_count_each_time_only_if_they_are_scattered_and_beyond_the_cache() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let bytes_and_rate = |kernel, changes| {
        let page = page_of(&made_up(kernel, &changes));
        figures(&page).map(|cells| format!("{} {}", cells[0], cells[2]))
    };
    assert_eq!(bytes_and_rate("align", json!({})), ["160 2.00", "140 2.00"]);
    let roomy = json!({ "device_cache_bytes": 4000 });
    assert_eq!(bytes_and_rate("align", roomy), ["100 2.00", "16.0 2.00"]);
    assert_eq!(bytes_and_rate("pull", json!({})), ["100 1000", "10.0 1000"]);
}

#[test]
fn a_point_at_the_full_bandwidth_is_drawn_on_the_slope() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let page = page_of(&made_up("damp", &json!({ "median_ns": 960.0, "ci95_ns": [950.0, 970.0] })));
    let numbers = |element: &str, names: &[&str]| {
        let tag = page.split_once(element).unwrap().1;
        let text =
            |name| tag.split_once(&format!(" {name}=\"")).unwrap().1.split(['"', '%']).next();
        Vec::from_iter(names.iter().map(|name| text(name).unwrap().parse::<f64>().unwrap()))
    };
    let slope = numbers("<line class=\"roof\"", &["x1", "y1", "x2", "y2"]);
    let aos = numbers("<circle class=\"c0\"", &["cx", "cy"]);
    let along = (aos[0] - slope[0]) / (slope[2] - slope[0]);
    let miss = slope[1] + along * (slope[3] - slope[1]) - aos[1];
    assert!((0.0..1.0).contains(&along) && miss.abs() < 0.5, "{aos:?} and {slope:?}");
}

#[test]
fn only_results_that_may_have_been_in_cache_are_rings() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let has_rings = |changes| page_of(&made_up("damp", &changes)).contains(" cached\"");
    for in_cache in [json!("tables"), json!("used_fields"), Value::Null] {
        assert!(has_rings(json!({ "in_cache": in_cache })), "{in_cache}");
    }
    assert!(!has_rings(json!({})) && !has_rings(json!({ "in_cache": "tables", "cache": "cold" })));
}

#[test]
fn results_without_a_roof_or_without_counts_have_no_plot() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let mut uncounted = made_up("damp", &json!({}));
    uncounted["kernels"][0].as_object_mut().unwrap().remove("work").unwrap();
    let rates = [Value::Null, json!(0.0), json!(1e300)];
    let roofless = rates.map(|rate| made_up("damp", &json!({ "device_gflop_per_s": rate })));
    for results in roofless.iter().chain([&uncounted]) {
        let page = page_of(results);
        assert!(page.contains("<h2>damp</h2>") && !page.contains("<svg class=\"roofline\""));
    }
}

#[test]
fn a_kernels_name_stays_text() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let renamed = MEASURED.to_string().replace("\"damp\"", "\"<x>\"");
    let page = page_of(&serde_json::from_str(&renamed).unwrap());
    assert!(page.contains("&lt;x&gt;</text>") && !page.contains("<x>"));
}
