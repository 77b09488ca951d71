//! A kernel's parameters, and the ways to start it.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Error};
use soa_testing::hardware::has_f64;

use crate::support::table;

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Hit {
    x: f32,
    cov: [f64; 3],
    layer: u8,
    module: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Module {
    shift: f32,
    dead: bool,
    weight: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Aligned {
    x: f32,
    trace: f64,
    weight: u16,
    untouched: u8,
}

#[derive(Clone, Copy, Record)]
struct Settings {
    scales: [f32; 2],
    last_layer: u8,
}

#[kernel_fn]
fn module_of(hit: &Hit, modules: Rows<Module>) -> Module {
    modules.get(hit.module % modules.len())
}

#[kernel]
fn align(hit: &Hit, modules: Rows<Module>, settings: Settings, out: &mut Aligned, mut offset: f64) {
    let module = module_of(hit, modules);
    if module.dead || hit.layer > settings.last_layer {
        return;
    }
    offset += hit.cov[0];
    out.x = (hit.x + module.shift) * settings.scales[hit.layer as usize % 2];
    out.trace = offset + hit.cov[1] + hit.cov[2];
    out.weight += module.weight;
}

const SETTINGS: Settings = Settings { scales: [2.0, -0.5], last_layer: 5 };

/// The hits, the modules, the results before, and the results of the plain function.
fn problem(rows: u32) -> (Vec<Hit>, Vec<Module>, Vec<Aligned>, Vec<Aligned>) {
    let hit = |i: u32| Hit {
        x: i as f32,
        cov: [1.0, i.into(), 0.25],
        layer: (i % 7) as u8,
        module: i * 13,
    };
    let module = |i: u16| Module { shift: f32::from(i) / 4.0, dead: i % 5 == 4, weight: 1000 + i };
    let (hits, modules): (Vec<_>, Vec<_>) =
        ((0..rows).map(hit).collect(), (0..70).map(module).collect());
    let before: Vec<_> = (0..rows)
        .map(|i| Aligned { x: -1.0, trace: -1.0, weight: 1, untouched: i as u8 })
        .collect();
    let mut after = before.clone();
    for (hit, out) in hits.iter().zip(&mut after) {
        align(hit, Rows::from(&modules), SETTINGS, out, 0.5);
    }
    (hits, modules, before, after)
}

fn layouts() -> [AnyLayout; 8] {
    ["aos", "soa", "aosoa1", "aosoa3", "aosoa8", "aosoa16", "aosoa48", "grouped"]
        .map(|name| name.parse().unwrap())
}

#[test]
fn each_table_may_have_its_own_layout_at_any_length() {
    let layouts = layouts();
    for device in soa_testing::all_devices().into_iter().filter(has_f64) {
        for (first, skew) in (0..layouts.len()).flat_map(|first| [(first, 0), (first, 1)]) {
            let layout = |table: usize| &layouts[(first + skew * table) % layouts.len()];
            for rows in [0, 1, 7, 8, 9, 16, 33, 64, 65, 200] {
                let (hits, modules, before, after) = problem(rows);
                let hits = device.upload(&table(&hits, layout(0))).unwrap();
                let modules = device.upload(&table(&modules, layout(1))).unwrap();
                let mut out = device.upload(&table(&before, layout(2))).unwrap();
                align::launch(&device, &hits, &modules, SETTINGS, &mut out, 0.5).unwrap();
                assert_eq!(
                    out.download().unwrap().to_vec(),
                    after,
                    "{hits:?}, {modules:?}, {out:?}"
                );
            }
        }
    }
}

#[test]
fn threads_share_out_each_row_exactly_once() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    let (hits, modules, before, after) = problem(100_003);
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        for layout in layouts() {
            let (hits, modules, mut out) =
                (table(&hits, &layout), table(&modules, &layout), table(&before, &layout));
            pool.install(|| align::run(&hits, &modules, SETTINGS, &mut out, 0.5)).unwrap();
            assert!(out.to_vec() == after, "{layout} on {threads} threads");
        }
    }
}

#[test]
fn the_plain_function_reads_rows_from_a_table() {
    let (hits, modules, before, after) = problem(3);
    let (modules, mut out) = (Table::<Module, Aosoa<4>>::from_iter(modules), before[2]);
    align(&hits[2], Rows::from(&modules), SETTINGS, &mut out, 0.5);
    assert_eq!(out, after[2]);
}

#[test]
fn tables_of_unequal_length_are_refused_untouched() {
    let (hits, modules, before, _) = problem(5);
    let soa = AnyLayout::Soa;
    let mut out = table(&before[..4], &soa);
    let error = align::run(&table(&hits, &soa), &table(&modules, &soa), SETTINGS, &mut out, 0.5)
        .unwrap_err();
    assert!(
        error.to_string().starts_with("kernel `align`: `hit` has 5 rows and `out` has 4"),
        "{error}"
    );
    assert_eq!(out.to_vec(), before[..4]);
}

#[test]
fn a_table_of_another_device_is_refused() {
    let (hits, modules, before, _) = problem(5);
    let (here, there, soa) =
        (Device::open("cpu").unwrap(), Device::open("cpu").unwrap(), AnyLayout::Soa);
    let (hits, mut out) =
        (here.upload(&table(&hits, &soa)).unwrap(), here.upload(&table(&before, &soa)).unwrap());
    let modules = there.upload(&table(&modules, &soa)).unwrap();
    let error = align::launch(&here, &hits, &modules, SETTINGS, &mut out, 0.5).unwrap_err();
    assert!(
        matches!(error, Error::Arguments { .. }) && error.to_string().contains("`modules`"),
        "{error}"
    );
}

#[test]
fn a_device_that_is_not_there_is_named_and_never_replaced() {
    soa_testing::not_in!(Valgrind, "it loads the GPU drivers");
    for name in ["tpu", "cuda:99", "wgpu:99", "cpu:mmx", ""] {
        let error = Device::open(name).unwrap_err();
        assert!(error.to_string().starts_with(&format!("no device `{name}`: ")), "{error}");
    }
}

#[test]
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn the_cpu_uses_simd_unless_told_otherwise() {
    let detail = |name| Device::open(name).unwrap().info().detail.clone();
    assert_eq!(detail("cpu").starts_with("scalar"), option_env!("SOA_ISA") == Some("scalar"));
    assert!(detail("cpu:scalar").starts_with("scalar"));
}
