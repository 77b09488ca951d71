//! A pipeline's time by step, and its events in flight.

use std::process::ExitCode;
use std::{fs, thread};

use serde_json::{Value, json};
use soa_core::prelude::*;
use soa_core::workload::{Context, Mismatch, Rng, Workload};
use soa_core::{AnyLayout, DeviceKind, Error};

use crate::support::{Folder, assert_refused, cells, changed, devices, program_of, timed};

#[derive(Clone, Copy, PartialEq, Record)]
struct Hit {
    module: u32,
    charge: u32,
}

#[derive(Clone, Copy, Record)]
struct Module {
    gain: u32,
}

#[kernel]
fn calibrate(hit: &mut Hit, modules: Rows<Module>) {
    hit.charge *= modules.get(hit.module).gain;
}

#[kernel]
fn select(hit: &Hit, least: u32, selected: &mut Append<Hit>) {
    if hit.charge >= least {
        selected.push(*hit);
    }
}

#[kernel]
fn add_up(hit: &Hit, charge: &mut Sum<u32>) {
    charge.add(hit.charge);
}

type Hits = DeviceTable<Hit, AnyLayout>;
type Modules = DeviceTable<Module, AnyLayout>;
type Data = (Vec<Hit>, Vec<Module>, Sum<u32>, Vec<Hit>);

/// Both its lists start too small. It calls `in_flight` on the threads of events in flight.
fn workload(in_flight: fn(&Context, &mut Hits) -> Result<(), Error>) -> Workload {
    let function = move |cx: &Context,
                         hits: &mut Hits,
                         modules: &Modules,
                         charge: &mut DeviceTotal<Sum<u32>>| {
        let device = cx.device();
        let (mut loose, mut tight) = (cx.list("loose", 1)?, cx.list("tight", 1)?);
        device.step("<calibration>", || calibrate::launch(device, hits, modules))?;
        device.step("selection", || select::launch(device, &*hits, 5, &mut loose))?;
        add_up::launch(device, &loose, charge)?;
        device.step("selection", || select::launch(device, &loose, 10, &mut tight))?;
        if thread::current().name() == Some("soa-queue") {
            in_flight(cx, hits)?;
        }
        Ok(tight)
    };
    let generate = |rows, rng: &mut Rng| {
        let hits = (0..rows).map(|_| Hit { module: rng.below(3), charge: rng.below(9) });
        (hits.collect(), [2, 3, 5].map(|gain| Module { gain }).to_vec(), Sum::default(), Vec::new())
    };
    let check = |(raw, modules, ..): &Data, (hits, _, charge, tight): &Data| {
        let gain = |hit: &Hit| modules[hit.module as usize].gain;
        let expected = raw.iter().map(|hit| Hit { charge: hit.charge * gain(hit), ..*hit });
        let at_least = |least| expected.clone().filter(move |hit| hit.charge >= least);
        let is_right = expected.clone().eq(hits.iter().copied())
            && at_least(5).map(|hit| hit.charge).sum::<u32>() == charge.value()
            && at_least(10).eq(tight.iter().copied());
        is_right.then_some(()).ok_or(Mismatch::new(0, "hits", "some", "others"))
    };
    Workload::pipeline("own", function, &["hits", "modules", "charge", "tight"], generate, check)
}

/// Runs the `workloads` on 100 rows, and saves the results as `o`.
fn run(workloads: &[Workload], folder: &Folder, flags: &str) -> (ExitCode, String) {
    let out = folder.path().join("o");
    let run = format!("run --rows 100 --time 0 {flags} --out {}", out.display());
    program_of(workloads, run.split(' '))
}

#[test]
fn each_layout_gets_its_steps_and_its_events_per_second_on_every_device() {
    for device in devices() {
        let (folder, workloads) = (Folder::new(), [workload(|_, _| Ok(())).constant(&["modules"])]);
        let flags = format!("--layout aos,soa --in-flight 3 --device {}", device.id);
        let (status, text) = run(&workloads, &folder, &flags);
        assert_eq!(status, ExitCode::SUCCESS, "{text}");
        let (results, page) = (folder.results("o"), folder.text("o/report.html"));
        if device.kind == DeviceKind::StandIn {
            assert!(cells(&text, "soa") == ["ok"] && !text.contains("events/s"), "{text}");
            assert!(results[0]["steps"].is_null() && results[0]["in_flight"].is_null());
            continue;
        }
        assert_eq!(results.len(), 2);
        for result in &results {
            let steps = result["steps"].as_array().unwrap();
            let names = Vec::from_iter(steps.iter().map(|step| &step["name"]));
            assert_eq!(names, ["<calibration>", "selection", "add_up"]);
            assert!(result["in_flight"] == 3 && result["events_per_s"].is_f64(), "{result:#}");
            // The hits and the sum, but not the modules.
            assert_eq!(result["event_upload_bytes"], 100 * 8 + 4);
        }
        for line in ["\n    <calibration> ", "\n  all steps ", "\n  events/s, 3 in flight "] {
            assert!(text.contains(line), "{text}");
        }
        assert!(page.contains("&lt;calibration&gt;") && !page.contains("<calibration>"));
        assert!(page.contains("3 events in flight"));

        // A resumed run keeps what was saved, and refuses another number of queues.
        assert_eq!(run(&workloads, &folder, &format!("{flags} --resume")).0, ExitCode::SUCCESS);
        assert_eq!(folder.results("o")[1]["steps"][1]["name"], "selection");
        assert_eq!(folder.results("o")[1]["event_upload_bytes"], 804);
        let other = flags.replace("--in-flight 3", "--in-flight 2 --resume");
        assert_eq!(run(&workloads, &folder, &other).0, ExitCode::from(2));
    }
}

#[test]
fn a_wrong_result_in_flight_fails_its_layout_and_a_lack_of_memory_costs_only_the_rate() {
    let in_flight = |cx: &Context, hits: &mut Hits| match hits.layout() {
        AnyLayout::Aos => hits.fill(Hit { module: 0, charge: 0 }),
        AnyLayout::Soa => cx.table::<u64>("huge", 1 << 50).map(drop),
        _ => Ok(()),
    };
    let (folder, flags) = (Folder::new(), "--device cpu --layout aos,soa,aosoa8");
    let (status, text) = run(&[workload(in_flight)], &folder, flags);
    assert_eq!(status, ExitCode::from(1), "{text}");
    let [aos, soa, aosoa] = &folder.results("o")[..] else { panic!("three layouts") };
    let says = |reason: &Value, words| reason.as_str().is_some_and(|text| text.contains(words));
    assert!(aos["status"] == "wrong" && says(&aos["reason"], "in flight"), "{aos:#}");
    assert!(soa["status"] == "ok" && soa["events_per_s"].is_null(), "{soa:#}");
    assert!(says(&soa["in_flight_reason"], "memory") && text.contains("no rate for"), "{text}");
    // Nothing is constant, so the three modules are uploaded too.
    assert_eq!(aosoa["event_upload_bytes"], 804 + 3 * 4);
}

#[test]
fn events_in_flight_can_be_left_out_and_are_limited() {
    let workloads = [workload(|_, _| panic!("no event is to be in flight"))];
    for flag in ["--in-flight 0", "--no-transfers"] {
        let run = format!("run --rows 9 --time 0 --device cpu --layout soa {flag}");
        let (status, text) = program_of(&workloads, run.split(' '));
        assert!(status == ExitCode::SUCCESS && text.contains("\n    selection "), "{text}");
    }
    assert_refused(&Folder::new(), "run --in-flight 65", &["--in-flight", "64"]);
}

#[test]
fn constant_lists_keep_their_offsets_on_the_device_too() {
    let function = |_: &Context, _: &Hits, _: &DeviceJagged<Module, AnyLayout>| Ok(());
    let generate = |rows, _: &mut Rng| {
        (vec![Hit { module: 0, charge: 0 }; rows], vec![vec![Module { gain: 1 }; 2]; 5])
    };
    let workload =
        Workload::pipeline("lists", function, &["hits", "layers"], generate, |_, _| Ok(()))
            .constant(&["layers"]);
    let input = workload.generate(10, 0).unwrap();
    for device in soa_testing::best_devices().iter() {
        let staged = input.stage(device, &AnyLayout::Soa).unwrap();
        let burst = staged.in_flight(2).unwrap().run(3).unwrap();
        assert_eq!((burst.uploaded_bytes, burst.outputs.len()), (2 * 3 * 10 * 8, 2));
    }
}

#[test]
#[should_panic = "`own` takes no table `hits` that it only reads"]
fn a_table_that_is_changed_cannot_be_constant() {
    let _ = workload(|_, _| Ok(())).constant(&["hits"]);
}

/// A made-up result with the steps `sort` and `fit`.
fn with_steps(layout: &str, [sort, fit]: [f64; 2], events_per_s: f64) -> Value {
    let steps = [("sort", sort), ("fit", fit)].map(|(name, ns)| {
        json!({ "name": name, "median_ns": ns, "ci95_ns": [ns, ns], "samples": 6, "clock": "device" })
    });
    let figures = json!({ "steps": steps, "in_flight": 4, "events_per_s": events_per_s });
    changed(timed("chain", layout, "GPU", sort + fit), figures)
}

#[test]
fn stacked_bars_share_one_scale_and_show_the_mean_of_merged_runs() {
    let machine = |host: &str, times: f64| {
        [("aos", [300.0, 100.0], 10.0), ("soa+hits=aos", [50.0, 150.0], 20.0)].map(
            |(layout, steps, rate)| {
                let result = with_steps(layout, steps.map(|ns| times * ns), times * rate);
                changed(result, json!({ "machine": { "host": host } }))
            },
        )
    };
    let folder =
        Folder::new().with_results("a", machine("a", 1.0)).with_results("b", machine("b", 4.0));
    folder.succeed("report a b --out all");
    let page = folder.text("all/report.html");
    let parts = [
        r#"<title>sort: 600 ns</title><rect class="s0" x="0.00%" width="75.00%""#,
        r#"<title>fit: 200 ns</title><rect class="s1" x="75.00%" width="25.00%""#,
        r#"<title>sort: 100 ns</title><rect class="s0" x="0.00%" width="12.50%""#,
        r#"<title>fit: 300 ns</title><rect class="s1" x="12.50%" width="37.50%""#,
        ">20.0 ±0%<",
        ">40.0 ±0%<",
    ];
    let places = parts.map(|part| page.find(part));
    assert!(places[0].is_some() && places.is_sorted(), "{places:?}");
    assert!(folder.text("all/results.csv").contains(",4,80.0,80.0,80.0,"));

    let path = folder.path().join("a/results.json");
    fs::write(path, folder.text("a/results.json").replace(":150.0", ":-150.0")).unwrap();
    assert_refused(&folder, "report a", &["result 1", "not positive"]);
}
