//! NVIDIA's and AMD's compilers take the programs that the library writes for itself.

use std::fs;

use soa_core::prelude::*;
use soa_core::raw::cuda::Compiled;
use soa_core::{AnyLayout, Backend};
use soa_testing::{HIP_ARCHITECTURES, wants_all};

use crate::fixtures::{Hit, Module, calibrate, hits, real_hiprtc, real_nvrtc, select, upload};
use crate::isolation::{backend, isolated, open, set_variable};

/// Runs `work` on each stand-in, and gives the sources that it needed to the real compiler. Some
/// source must have each of `words`.
fn compiles_without_a_warning(words: &[&str], work: impl Fn(&Device)) {
    isolated(&[], || {
        if backend() == Backend::Cuda {
            let Some(nvrtc) = real_nvrtc() else { return };
            for source in sources_of(words, &work) {
                assert_clean(nvrtc.cubin(&source, 90), &source);
            }
            return;
        }
        let Some(hiprtc) = real_hiprtc() else { return };
        // A sample is three sources for one processor.
        let own = &HIP_ARCHITECTURES[words.concat().len() % HIP_ARCHITECTURES.len()..][..1];
        for gfx in if wants_all() { &HIP_ARCHITECTURES[..] } else { own } {
            set_variable("SOA_STAND_IN_GFX", gfx);
            let sources = sources_of(words, &work);
            for source in sources.iter().take(if wants_all() { usize::MAX } else { 3 }) {
                assert_clean(hiprtc.code(source, gfx), source);
            }
        }
    });
}

/// The longest is first.
fn sources_of(words: &[&str], work: impl Fn(&Device)) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    set_variable("SOA_STAND_IN_SOURCES", folder.path());
    work(&open());
    let files = folder.path().read_dir().unwrap();
    let mut sources = Vec::from_iter(files.map(|f| fs::read_to_string(f.unwrap().path()).unwrap()));
    for word in words {
        assert!(sources.iter().any(|source| source.contains(word)), "no source has `{word}`");
    }
    sources.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
    sources
}

fn assert_clean(compiled: Result<Compiled, String>, source: &str) {
    let log = compiled.map(|compiled| compiled.log);
    assert!(log.as_deref() == Ok(""), "{log:?} for:\n{source}");
}

#[test]
fn housekeeping_and_launches_on_lists_and_views_compile() {
    #[derive(Clone, Copy, Default, Record)]
    struct Mixed(f64, f32, u16, bool);

    #[kernel]
    fn add(from: &Hit, to: &mut Hit) {
        to.x += from.x;
    }

    let words = ["fill", "append", "add_length", "copy_rows", "same_length", "view_start"];
    compiles_without_a_warning(&words, |device| {
        let mut table = DeviceTable::<Mixed, Aos>::with_len(device, 9).unwrap();
        table.view_mut(1..).fill(Mixed::default()).unwrap();
        table.view(1..).to_table().unwrap();
        let layout = "aosoa8".parse::<AnyLayout>().unwrap();
        DeviceList::with_layout(device, layout, 9).unwrap().append(&table).unwrap();

        let (rows, modules) = (upload(device, &hits(30)), upload(device, &[Module::default(); 2]));
        let mut far = DeviceList::<_, Soa>::with_capacity(device, 30).unwrap();
        let mut sum = device.upload_total(&Sum::default()).unwrap();
        far.append(&rows).unwrap();
        let mut copy = far.try_clone().unwrap();
        calibrate::launch(device, &mut copy, &modules.view(1..)).unwrap();
        select::launch(device, &copy, &mut far, &mut sum).unwrap();
        add::launch(device, &rows.view(1..), &mut far).unwrap();
    });
}

#[test]
fn each_way_of_placing_records_compiles() {
    #[kernel]
    fn split(hit: &mut Hit, parts: &mut Append<f32>, bins: &mut Histogram, least: &mut Min<f64>) {
        for _ in 0..hit.charge {
            parts.push(hit.x);
        }
        bins.fill_weighted(hit.module, hit.charge as u32);
        least.offer(hit.y as f64, hit.module);
        hit.charge = 0;
    }

    #[kernel]
    fn map(hit: &Hit, parts: &mut Append<f32>, last: &mut Scatter<Hit>) {
        last.set(hit.module, *hit);
        for _ in 0..hit.charge {
            parts.push(hit.x);
        }
    }

    let words = ["clear_statuses", "scan_counts", "add_starts", "merge", "is_pushed"];
    compiles_without_a_warning(&words, |device| {
        let (mut rows, mut last) = (upload(device, &hits(300)), upload(device, &hits(1)));
        let mut parts = DeviceJagged::<_, Soa, _>::with_capacity(device, 4000).unwrap();
        let mut bins = device.upload_total(&Histogram::new(3)).unwrap();
        let mut least = device.upload_total(&Min::default()).unwrap();
        map::launch(device, &rows, &mut parts, &mut last).unwrap();
        split::launch(device, &mut rows, &mut parts, &mut bins, &mut least).unwrap();

        let mut sum = device.upload_total(&Sum::default()).unwrap();
        let mut far = DeviceJagged::<_, Soa, _>::with_capacity(device, 300).unwrap();
        select::launch(device, &rows, &mut far, &mut sum).unwrap();
        let mut far = DeviceList::<_, Soa>::with_capacity(device, 300).unwrap().unordered();
        select::launch(device, &rows, &mut far, &mut sum).unwrap();
    });
}

#[test]
fn prefix_sums_runs_and_reductions_of_lists_compile() {
    let words = ["clear_statuses", "scan_tile_sums", "place_runs", "reduce_chunks", "count_each"];
    compiles_without_a_warning(&words, crate::blocks::run_algorithms);
}

#[test]
fn connected_components_compile() {
    let words = ["plant_forest", "join_pairs", "find_lowest", "copy_labels"];
    compiles_without_a_warning(&words, |device| {
        let pairs = device.upload(&Table::<[u32; 2]>::from([[2, 0]])).unwrap();
        upload(device, &hits(3)).connected_components(&pairs, &["value"]).unwrap();
    });
}

#[test]
fn sorting_and_binning_compile() {
    #[derive(Clone, Copy, Default, Record)]
    struct Mixed {
        bin: Option<i8>,
        time: f64,
        phi: f32,
    }

    let words =
        ["sort_keys", "sort_pass", "gather_rows", "permute_check", "find_bins", "number_lists"];
    compiles_without_a_warning(&words, |device| {
        let rows = Table::<Mixed>::from([Mixed { bin: Some(1), ..Mixed::default() }; 3]);
        let mut table = device.upload(&rows).unwrap();
        let order = table.argsort_by_fields(&["phi"]).unwrap();
        table.permute_by(&order).unwrap();
        let mut list = DeviceList::<_, Aos>::with_capacity(device, 9).unwrap();
        list.append(&table.gather_by(&order).unwrap()).unwrap();
        list.bin_by_field(300, "bin").unwrap().sort_each_by_fields(&["-time"]).unwrap();
    });
}

#[test]
fn the_kernel_that_holds_a_timed_stream_compiles() {
    compiles_without_a_warning(&["void hold("], |device| {
        let mut table = upload(device, &hits(1));
        device.time(|device| crate::fixtures::shift::launch(device, &mut table, 1.0)).unwrap();
    });
}
