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
    program_of(&[workload], format!("inspect align {flags}").split(' ')).1
}

#[test]
fn traffic_follows_from_the_fields_that_are_touched() {
    let json: Value = serde_json::from_str(&inspected("--json --gpu MI50")).unwrap();
    let launch = &json["launches"][0];
    assert_eq!(launch["tables"][0]["reads"], json!(["x", "module"]));
    assert_eq!(launch["tables"][0]["writes"], json!(["x"]));
    let figures = |table: usize| {
        let layouts = launch["layouts"].as_array().unwrap().iter();
        Vec::from_iter(layouts.map(|layout| {
            ["useful_bytes", "moved_bytes", "sectors_per_warp"]
                .map(|name| layout["traffic"][table][name].as_f64().unwrap())
        }))
    };
    // In the order aos, soa, aosoa8, aosoa32, grouped.
    let packed = [12.0, 12.0, 12.0];
    assert_eq!(figures(0), [[12.0, 64.0, 96.0], packed, packed, packed, [12.0, 16.0, 24.0]]);
    // A lookup gains from fields that lie together.
    let (together, apart) = ([8.0, 32.0, 64.0], [8.0, 64.0, 64.0]);
    assert_eq!(figures(1), [together, apart, apart, apart, together]);
}

#[test]
fn the_text_marks_the_model_and_says_why_it_has_no_registers() {
    let text = inspected("--layout aos --gpu MI50");
    for words in ["reads  shift[0..2]", "writes nothing", "18.8%", "not measured", "No registers"] {
        assert!(text.contains(words), "{words} in {text}");
    }
    let text = Folder::new().env("SOA_NVRTC", "nowhere").succeed("inspect pos_vel");
    assert!(text.contains("No registers") && text.contains("SOA_NVRTC"), "{text}");
}

#[test]
fn every_kernel_is_inspected_and_emitted() {
    let workloads = soa_kernels::workloads();
    for name in workloads.iter().map(Workload::name) {
        let run =
            |flags: &str| program_of(&workloads, format!("inspect {name} {flags}").split(' ')).1;
        let text = run("--gpu MI50 --layout aosoa3");
        assert!(
            text.contains("aosoa3") && !text.contains("NaN") && !text.contains("inf "),
            "{text}"
        );
        assert!(run("--emit cuda").contains("__global__"), "{name}");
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
