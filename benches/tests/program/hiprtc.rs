//! What needs AMD's own compiler.

use std::fs;

use serde_json::Value;
use soa_core::raw::hip::HipCompiler;
use soa_testing::{HIP_ARCHITECTURES, wants_all};

use crate::support::{Folder, program_of};

const GPUS: [(&str, &str); 5] = [
    ("MI50", "gfx906"),
    ("MI100", "gfx908"),
    ("MI250X", "gfx90a"),
    ("MI300X", "gfx942"),
    ("W7900", "gfx1100"),
];

/// The waves on the fullest of a multiprocessor's four SIMD units.
fn waves_per_simd(occupancy: &Value) -> u64 {
    occupancy["warps_per_sm"].as_u64().unwrap().div_ceil(4)
}

/// The threads of a block, the highest vector and scalar register, and the bytes of shared memory.
fn demands() -> Vec<[u32; 4]> {
    let vector = (23..256).step_by(4).flat_map(|last| [last, (last + 1).min(255)]);
    let vector = vector.map(|last| [256, last, 0, 0]);
    let scalar = (72..102).map(|last| [256, 0, last, 0]);
    let shared = [64, 128, 256, 512, 1024]
        .into_iter()
        .flat_map(|threads| [0, 2, 8, 12, 20, 33, 64].map(|kib| [threads, 0, 0, kib << 10]));
    vector.chain(scalar).chain(shared).collect()
}

#[test]
fn every_occupancy_that_hiprtc_reports_is_matched() {
    let Some(path) = soa_testing::real_rocm() else { return };
    let (hiprtc, demands) = (HipCompiler::load(&path).unwrap(), demands());
    let kernels = demands.iter().enumerate().map(|(nth, [threads, vector, scalar, bytes])| {
        let shared = format!("__shared__ char all[{bytes}]; asm volatile(\"\" :: \"v\"(all));");
        format!(
            "extern \"C\" __global__ __attribute__((amdgpu_flat_work_group_size({threads}, {threads})))
            void demand{nth}() {{ asm volatile(\"\" ::: \"v{vector}\", \"s{scalar}\"); {} }}\n",
            if *bytes > 0 { &shared } else { "" }
        )
    });
    let source: String = kernels.collect();
    for (gpu, gfx) in GPUS {
        let compiled = hiprtc.code_with(&source, gfx, &["-Rpass-analysis=kernel-resource-usage"]);
        let log = compiled.unwrap_or_else(|log| panic!("{log}")).log;
        let reports = Vec::from_iter(log.split("Function Name: ").skip(1));
        assert_eq!(reports.len(), demands.len());
        for (report, [threads, ..]) in reports.into_iter().zip(&demands) {
            let after = |name| report.split_once(name).unwrap().1.split(' ').next().unwrap();
            let command = format!(
                "occupancy --json --gpu {gpu} --block {threads} --registers {} --scalar-registers {} --shared {}",
                after("VGPRs: "),
                after("SGPRs: "),
                after("[bytes/block]: ")
            );
            let json =
                serde_json::from_str(&program_of(&[], command.split(' ')).1).expect(&command);
            assert_eq!(waves_per_simd(&json).to_string(), after("[waves/SIMD]: "), "{command}");
        }
    }
}

#[test]
fn with_hiprtc_inspect_gives_registers_scratch_and_occupancy() {
    let Some(path) = soa_testing::real_rocm() else { return };
    let folder = Folder::new().env("SOA_HIPRTC", path);
    let compiled = |flags: &str| {
        let json = folder.json(&format!("inspect fit_f64 --layout soa {flags}"));
        assert_eq!(json["compiler"], "hiprtc 6.3");
        let compiled = json["launches"][0]["layouts"][0]["compiled"].clone();
        assert_eq!(compiled["waves_per_simd"], waves_per_simd(&compiled["occupancy"]));
        compiled
    };
    let (free, squeezed) = (compiled("--gpu MI250X"), compiled("--gpu MI250X --block 1024"));
    assert!(free["registers"].as_u64() > Some(128) && free["stack_bytes"] == 0, "{free:#}");
    assert!(free["scalar_registers"].as_u64() > Some(0), "{free:#}");
    // 1,024 threads are four waves on each SIMD unit, which share 512 registers.
    assert!(squeezed["registers"] == 128 && squeezed["waves_per_simd"] == 4, "{squeezed:#}");
    assert!(squeezed["stack_bytes"].as_u64() > Some(0), "{squeezed:#}");

    let text = folder.succeed("inspect triad --layout soa --gpu W7900");
    for words in ["hiprtc 6.3 for the W7900", "VGPRs", "SGPRs", "scratch B", "waves/SIMD"] {
        assert!(text.contains(words), "{words} in {text}");
    }
}

/// Only a device plans an algorithm, so the stand-in runs the pipelines and keeps their sources.
#[test]
fn hiprtc_compiles_every_step_of_every_pipeline_without_a_warning() {
    let Some(path) = soa_testing::real_rocm() else { return };
    let Some(device) = soa_testing::device(soa_core::Backend::Hip) else { return };
    if device.info().kind != soa_core::DeviceKind::StandIn {
        return soa_testing::skip(
            "this needs the stand-in HIP runtime; run it through .ci/with-cuda",
        );
    }
    let (hiprtc, workloads) = (HipCompiler::load(&path).unwrap(), soa_kernels::workloads());
    let pipelines = workloads.iter().filter(|one| one.is_pipeline()).map(|one| one.name());
    let (kernels, processors) = match wants_all() {
        true => (Vec::from_iter(pipelines).join(","), &HIP_ARCHITECTURES[..]),
        false => ("prefix_sum".into(), &HIP_ARCHITECTURES[..1]),
    };
    for gfx in processors {
        let folder = Folder::new().env("SOA_STAND_IN_GFX", gfx).env("SOA_STAND_IN_SOURCES", ".");
        let folder = folder.env("SOA_CACHE_DIR", "cache");
        folder.succeed(&format!(
            "run --device hip --kernel {kernels} --layout soa --rows 20k --time 0 --no-transfers"
        ));
        let files = folder.path().read_dir().unwrap().map(|file| file.unwrap().path());
        let files = files.filter(|file| file.extension().is_some_and(|end| end == "hip"));
        let sources = Vec::from_iter(files.map(|file| fs::read_to_string(file).unwrap()));
        assert!(sources.iter().any(|source| source.contains("load_now")), "none looks back");
        for source in sources {
            let log = hiprtc.code(&source, gfx).map(|compiled| compiled.log);
            assert!(log.as_deref() == Ok(""), "{log:?} on {gfx} for:\n{source}");
        }
    }
}
