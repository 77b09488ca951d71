//! `inspect`. Expected figures are worked out from the structs.

use serde_json::{Value, json};
use soa_core::prelude::*;
use soa_core::workload::Workload;

use crate::support::{Folder, assert_refused, program_of};

/// 64 bytes, of which the kernel uses the first 8.
#[derive(Clone, Copy, Default, Record)]
#[repr(C)]
struct Hit {
    #[soa(group = "hot")]
    x: f32,
    #[soa(group = "hot")]
    module: u32,
    cold: [f32; 14],
}

#[derive(Clone, Copy, Default, Record)]
struct Module {
    shift: [f32; 4],
}

#[kernel]
fn align(hit: &mut Hit, modules: Rows<Module>) {
    let module = modules.get(hit.module);
    hit.x += module.shift[0] + module.shift[1];
}

fn inspected(flags: &str) -> String {
    let generate = |rows, _: &mut _| (vec![Hit::default(); rows], vec![Module::default()]);
    let workload = Workload::new("align", align::kernel(), generate, |_, _| Ok(()));
    program_of(&[workload], format!("inspect align --no-compile {flags}").split(' ')).1
}

/// `useful_bytes`, `moved_bytes` and `sectors_per_warp` of a table in each layout.
fn figures(json: &Value, table: usize) -> Vec<[f64; 3]> {
    let layouts = json["launches"][0]["layouts"].as_array().unwrap().iter();
    Vec::from_iter(layouts.map(|layout| {
        ["useful_bytes", "moved_bytes", "sectors_per_warp"]
            .map(|name| layout["traffic"][table][name].as_f64().unwrap())
    }))
}

#[test]
fn traffic_follows_from_the_fields_that_are_touched() {
    let json: Value = serde_json::from_str(&inspected("--json --gpu MI50")).unwrap();
    let launch = &json["launches"][0];
    assert_eq!(launch["tables"][0]["reads"], json!(["x", "module"]));
    assert_eq!(launch["tables"][0]["writes"], json!(["x"]));
    // In the order aos, soa, aosoa8, aosoa32, aosoa64, grouped. A line of 64 bytes has two fields of aosoa8.
    let (packed, paired) = ([12.0, 12.0, 12.0], [12.0, 16.0, 24.0]);
    assert_eq!(figures(&json, 0), [[12.0, 128.0, 192.0], packed, paired, packed, packed, paired]);
    // A lookup gains from fields that lie together.
    let (together, apart) = ([8.0, 64.0, 128.0], [8.0, 128.0, 128.0]);
    assert_eq!(figures(&json, 1), [together, apart, together, apart, apart, together]);
}

#[test]
fn newer_amd_gpus_load_lines_of_128_bytes_for_waves_of_their_own_width() {
    for (gpu, fetch, warp) in
        [("MI100", 64, 64), ("MI250X", 128, 64), ("MI300X", 128, 64), ("W7900", 128, 32)]
    {
        let text = inspected(&format!("--json --gpu {gpu} --layout soa,aosoa8"));
        let json: Value = serde_json::from_str(&text).unwrap();
        assert_eq!([&json["fetch_bytes"], &json["sector_bytes"], &json["warp"]], [fetch, 64, warp]);
        // A block of 8 rows fetches one line, and stores to one sector.
        let (moved, rows) = (f64::from(fetch + 64) / 8.0, f64::from(warp));
        let expected = [[12.0, 12.0, 3.0 * rows / 16.0], [12.0, moved, 3.0 * rows / 8.0]];
        assert_eq!(figures(&json, 0), expected, "{gpu}");
    }
}

#[test]
fn hip_is_emitted_for_the_waves_of_the_gpu() {
    for (flags, width) in [("", 64), ("--gpu MI50", 64), ("--gpu W7900", 32)] {
        let source = Folder::new().succeed(&format!("inspect count_inside --emit hip {flags}"));
        assert!(source.contains(&format!("for waves of {width} threads")), "{source}");
    }
}

/// What `inspect` says of a built-in kernel, in `aos`, `soa` and `aosoa8` on an H100.
fn modelled(kernel: &str) -> Value {
    let folder = Folder::new().env("SOA_NVRTC", "nowhere");
    folder.json(&format!("inspect {kernel} --layout aos,soa,aosoa8"))
}

#[test]
fn each_launch_has_its_dispatches() {
    let dispatches = |kernel| modelled(kernel)["launches"][0]["dispatches"].clone();
    assert_eq!(["propagate", "select_tracks"].map(dispatches), [1, 2]);
}

#[test]
fn an_nvidia_gpu_loads_two_sectors_and_stores_one() {
    let json = modelled("one_of_many");
    assert_eq!([&json["fetch_bytes"], &json["sector_bytes"], &json["warp"]], [64, 32, 32]);
    assert_eq!(figures(&json, 0), [[8.0, 96.0, 64.0], [8.0, 8.0, 8.0], [8.0, 12.0, 8.0]]);
}

#[test]
fn a_lookup_is_moved_once_for_all_rows_that_share_it() {
    // Each of 27 fields is one request for one sector, and in `soa` one fetch for 32 rows.
    assert_eq!(figures(&modelled("classify_clusters"), 1)[1], [108.0, 54.0, 27.0]);
    assert_eq!(figures(&modelled("stencil"), 1)[1], [8.0, 8.0, 8.0]);
}

#[kernel]
fn shares(hit: &mut Hit, given: u32, fixed: Rows<Hit>, counted: Rows<Hit>, left_early: Rows<Hit>) {
    if hit.x > 0.0 {
        hit.module = fixed.get(fixed.get(2_u32).module + given).module;
    }
    for outer in 0..hit.module {
        for inner in 0..given as usize {
            hit.x += counted.get(outer + inner as u32).x;
        }
    }
    for index in 0..left_early.len() {
        if left_early.get(index).x > hit.x {
            break;
        }
        hit.x += 1.0;
    }
}

#[kernel]
fn diverges(hit: &mut Hit, chosen: Rows<Hit>, stopped: Rows<Hit>, carried: Rows<Hit>) {
    let (mut choice, mut steps, mut late) = (0_u32, 0_u32, 0_u32);
    if hit.x > 0.0 {
        choice = 1;
    }
    while steps < hit.module {
        steps += 1;
    }
    for _ in 0..carried.len() {
        hit.x += carried.get(late).x;
        late = hit.module;
    }
    hit.x += chosen.get(choice).x + stopped.get(steps).x;
}

#[kernel]
fn follows(hit: &mut Hit, row: RowIndex, next: Rows<Hit>, strided: Rows<Hit>, mixed: Rows<Hit>) {
    hit.x = next.get((row.get() + 1).min(next.len() - 1)).x + strided.get(row.get() + row.get()).x;
    hit.x += mixed.get(0_u32).x + mixed.get(hit.module).x;
}

#[test]
fn an_index_is_shared_only_if_no_row_can_have_another() {
    let hits = || vec![Hit::default()];
    let tables = move |_, _: &mut _| (hits(), hits(), hits(), hits());
    let with_uniform = move |_, _: &mut _| (hits(), 0, hits(), hits(), hits());
    let workloads = [
        Workload::new("shares", shares::kernel(), with_uniform, |_, _| Ok(())),
        Workload::new("diverges", diverges::kernel(), tables, |_, _| Ok(())),
        Workload::new("follows", follows::kernel(), tables, |_, _| Ok(())),
    ];
    let spreads = |name| {
        let text =
            program_of(&workloads, ["inspect", name, "--json", "--no-compile", "--layout=aos"]).1;
        let json: Value = serde_json::from_str(&text).unwrap();
        [1, 2, 3].map(|table| json["launches"][0]["tables"][table]["spread"].clone())
    };
    assert_eq!(spreads("shares"), ["shared"; 3]);
    assert_eq!(spreads("diverges"), ["scattered"; 3]);
    assert_eq!(spreads("follows"), ["consecutive", "scattered", "scattered"]);
}

#[test]
fn the_text_marks_the_model_and_says_why_it_has_no_registers() {
    let text = inspected("--layout aos --gpu MI50");
    for words in
        ["reads  shift[0..2]", "writes nothing", "9.4%", "64-byte", "not measured", "No registers"]
    {
        assert!(text.contains(words), "{words} in {text}");
    }
    let text = Folder::new().env("SOA_NVRTC", "nowhere").succeed("inspect pos_vel");
    assert!(text.contains("No registers") && text.contains("SOA_NVRTC"), "{text}");
    let text = Folder::new().env("SOA_HIPRTC", "nowhere").succeed("inspect pos_vel --gpu MI300X");
    assert!(text.contains("No registers") && text.contains("SOA_HIPRTC"), "{text}");
}

#[test]
fn every_kernel_is_inspected_and_emitted() {
    let workloads = soa_kernels::workloads();
    for name in workloads.iter().filter(|one| !one.invocations().is_empty()).map(Workload::name) {
        let run =
            |flags: &str| program_of(&workloads, format!("inspect {name} {flags}").split(' ')).1;
        let text = run("--gpu MI50 --no-compile --layout aosoa3");
        assert!(
            text.contains("aosoa3") && !text.contains("NaN") && !text.contains("inf "),
            "{text}"
        );
        assert!(run("--emit cuda").contains("__global__"), "{name}");
        assert!(run("--emit hip").contains("__launch_bounds__"), "{name}");
        assert!(run("--emit wgsl --layout aos").contains("@compute"), "{name}");
    }
}

#[test]
fn emitted_source_keeps_the_users_names_and_is_one_file_unless_all_are_asked_for() {
    let folder = Folder::new();
    let source = folder.succeed("inspect propagate --emit cuda --layout aosoa32 --block 512");
    for words in ["`track` as aosoa32", "__launch_bounds__(512)", "to_x"] {
        assert!(source.contains(words), "{words} in {source}");
    }
    let files = |flags| folder.json(&format!("inspect select_tracks --emit wgsl {flags}"));
    let [one, all] =
        ["", "--all-passes"].map(|flags| files(flags)["sources"].as_array().unwrap().len());
    assert!(one == 1 && all > 1, "{one} and {all}");
    assert_refused(&folder, "inspect propagate --emit cuda --layout aos,soa", &["one layout"]);
    assert_refused(&folder, "inspect propagate --block 100", &["--block"]);
}

#[test]
#[cfg(feature = "cuda")]
fn with_nvrtc_it_gives_registers_spills_and_occupancy() {
    let Some(nvrtc) = soa_testing::real_nvrtc() else { return };
    let folder = Folder::new().env("SOA_NVRTC", nvrtc);
    let compiled = |flags: &str| {
        let json = folder.json(&format!("inspect fit_f64 --layout soa --gpu A100 {flags}"));
        json["launches"][0]["layouts"][0]["compiled"].clone()
    };
    let (free, squeezed) = (compiled(""), compiled("--block 1024"));
    assert!(free["registers"].as_u64() > Some(64) && free["spilled_bytes"] == 0, "{free:#}");
    assert_eq!(free["occupancy"]["limited_by"], json!(["registers"]));
    // 1,024 threads share 65,536 registers.
    assert!(
        squeezed["registers"] == 64 && squeezed["spilled_bytes"].as_u64() > Some(0),
        "{squeezed:#}"
    );
}
