//! The program with a pipeline of an outsider's own, and with the built-in ones.

use std::process::ExitCode;

use serde_json::{Value, json};
use soa_core::prelude::*;
use soa_core::workload::{Chain, Context, Mismatch, Rng, Workload};
use soa_core::{AnyLayout, DeviceKind, Error, op};

use crate::support::{Folder, assert_refused, cells, devices, is_timed, program_of};

#[derive(Clone, Copy, PartialEq, Record)]
struct Track {
    module: u32,
    hits: u32,
}

#[derive(Clone, Copy, Record)]
struct Module {
    weight: u32,
}

#[derive(Clone, Copy, PartialEq, Record)]
struct Fit {
    chi2: u32,
}

#[kernel]
fn select(track: &Track, least: u32, selected: &mut Append<Track>) {
    if track.hits >= least {
        selected.push(*track);
    }
}

#[kernel]
fn fit(track: &Track, modules: Rows<Module>, fit: &mut Fit) {
    fit.chi2 = track.hits * modules.get(track.module).weight;
}

fn select_and_fit(
    cx: &Context,
    tracks: &DeviceTable<Track, AnyLayout>,
    modules: &DeviceTable<Module, AnyLayout>,
    least: u32,
) -> Result<DeviceList<Fit, AnyLayout>, Error> {
    let mut good = cx.list("good", 1)?;
    select::launch(cx.device(), tracks, least, &mut good)?;
    let mut fits = cx.table_like("fits", &good)?;
    fit::launch(cx.device(), &good, modules, &mut fits)?;
    Ok(fits)
}

type Data = (Vec<Track>, Vec<Module>, u32, Vec<Fit>);

/// The check expects `error` too much of each fit.
fn workload(name: &str, error: u32) -> Workload {
    let generate = |rows, rng: &mut Rng| {
        let tracks = (0..rows).map(|_| Track { module: rng.below(3), hits: rng.below(9) });
        (tracks.collect(), [2, 3, 5].map(|weight| Module { weight }).to_vec(), 4, Vec::new())
    };
    let check = move |(tracks, modules, least, _): &Data, (.., fits): &Data| {
        let chi2 = |track: &Track| track.hits * modules[track.module as usize].weight + error;
        let expected = tracks.iter().filter(|track| track.hits >= *least).map(chi2);
        let is_right = expected.eq(fits.iter().map(|fit| fit.chi2));
        is_right.then_some(()).ok_or(Mismatch::new(0, "fits", "some", "others"))
    };
    let names = ["tracks", "modules", "least", "fits"];
    Workload::pipeline(name, select_and_fit, &names, generate, check)
}

fn program(arguments: &str) -> (ExitCode, String) {
    program_of(&[workload("fit_good", 0), workload("off_by_one", 1)], arguments.split(' '))
}

fn succeed(arguments: &str) -> String {
    let (status, text) = program(arguments);
    assert_eq!(status, ExitCode::SUCCESS, "{arguments}: {text}");
    text
}

#[test]
fn it_is_checked_and_timed_on_every_device() {
    for device in devices() {
        let run = format!("run --rows 100 --time 0 --layout aos,soa --device {}", device.id);
        let text = succeed(&format!("{run} --kernel fit_good"));
        let is_stand_in = device.kind == DeviceKind::StandIn;
        for result in ["aos", "soa"].map(|layout| cells(&text, layout)[0]) {
            assert!(if is_stand_in { result == "ok" } else { is_timed(result) }, "{text}");
        }
        let (status, text) = program(&format!("{run} --kernel off_by_one"));
        assert!(status == ExitCode::from(1) && text.contains("wrong: row 0"), "{text}");
    }
}

#[test]
fn it_is_listed_and_inspected_and_gets_advice_but_no_tuning() {
    let line = "fit_good(tracks: &Track, modules: Rows<Module>, least: u32) -> fits: [Fit]\n";
    assert!(succeed("list").starts_with(line));

    let inspect = "inspect fit_good --gpu MI50 --layout soa";
    assert!(succeed(inspect).contains("fit_good, launch of select"));
    let found: Value = serde_json::from_str(&succeed(&format!("{inspect} --json"))).unwrap();
    let last = found["calls"].as_array().unwrap().last().unwrap();
    let written = json!({ "name": "fits", "record": "Fit", "read": false, "written": true });
    assert!(last["name"] == "fit" && last["tables"][2] == written, "{found:#}");

    let on_the_cpu = "--kernel fit_good --device cpu --rows 20";
    assert!(
        succeed(&format!("advise {on_the_cpu} --record Fit --time 0")).contains("1 × fit_good")
    );
    let folder = Folder::new();
    let text = succeed(&format!("tune {on_the_cpu} --out {}", folder.path().display()));
    assert!(text.contains("a pipeline is not tuned"), "{text}");
}

#[test]
fn it_is_applied_to_files_as_a_whole() {
    let folder = Folder::new()
        .with("tracks.csv", "module,hits\n0,5\n1,2\n1,7\n0,3\n")
        .with("modules.csv", "weight\n10\n100\n");
    let [tracks, modules, output] =
        ["tracks.csv", "modules.csv", "out.csv"].map(|name| folder.path().join(name));
    let (tracks, modules) = (tracks.display(), modules.display());
    let apply = format!(
        "apply fit_good --input {tracks} --input modules={modules} --set least=3 --output {}",
        output.display()
    );
    for refused in ["--memory 1MB".into(), format!("--input fits={modules} --map chi2=weight")] {
        assert!(program(&format!("{apply} {refused}")).0 != ExitCode::SUCCESS && !output.exists());
    }
    succeed(&apply);
    assert_eq!(folder.text("out.csv"), "chi2\n50\n700\n30\n");
}

#[test]
fn indices_that_cannot_be_traced_are_not_guessed() {
    #[kernel]
    fn weigh(selected: &mut Track, modules: Rows<Module>) {
        selected.hits *= modules.get(selected.module).weight;
    }
    #[kernel]
    fn deposit(track: &Track, least: u32, modules: &mut Scatter<Module, op::Add>) {
        modules.add(track.module, Module { weight: track.hits.max(least) });
    }
    let chain = Chain::new(select::kernel()).then(weigh::kernel());
    let chained =
        |_, _: &mut _| (Vec::<Track>::new(), 0_u32, Vec::<Track>::new(), Vec::<Module>::new());
    let deposited = |_, _: &mut _| (Vec::<Track>::new(), 0_u32, Vec::<Module>::new());
    let workloads = [
        workload("pipeline", 0),
        Workload::chain("chain", chain, chained, |_, _| Ok(())),
        Workload::new("deposit", deposit::kernel(), deposited, |_, _| Ok(())),
    ];
    let results = ["chi2\n50\n700\n", "module,hits\n0,50\n1,700\n", "weight\n15\n107\n"];
    for (workload, result) in workloads.iter().zip(results) {
        let folder = Folder::new()
            .with("a.csv", "module,hits,weight\n0,5,10\n")
            .with("b.csv", "module,hits,weight\n1,7,100\n");
        let [a, b, output] = ["a", "b", "out"]
            .map(|name| folder.path().join(name).with_extension("csv").display().to_string());
        let status = |indices: &str| {
            let apply = format!(
                "apply {} --input {a} --input {b} --input modules={a} --input modules={b} \
                 --set least=3 --output {output}{indices}",
                workload.name()
            );
            program_of(&workloads, apply.split(' ')).0
        };
        for indices in ["", " --indices per-file"] {
            assert!(status(indices) != ExitCode::SUCCESS, "{workload:?}{indices}");
        }
        assert_eq!(status(" --indices across-files"), ExitCode::SUCCESS, "{workload:?}");
        assert_eq!(folder.text("out.csv"), result);
    }
}

#[test]
fn the_built_in_algorithms_are_applied_to_files() {
    let folder = Folder::new()
        .with("hits.csv", "layer,phi,module,id\n1,0.5,2,0\n0,3,0,1\n1,-1,2,2\n1,0.5,0,3\n")
        .with("sizes.csv", "size\n3\n0\n5\n1\n");
    folder.succeed("apply sort_hits --input hits.csv --output sorted.csv");
    assert_eq!(folder.columns("sorted.csv")["id"], [1.0, 2.0, 0.0, 3.0]);
    folder.succeed("apply bin_hits --input hits.csv --set modules=3 --layout aos --output out.csv");
    assert_eq!(folder.columns("out.csv")["id"], [1.0, 3.0, 0.0, 2.0]);
    assert_eq!(folder.text("out.bins.offsets.csv"), "start,end\n0,2\n2,2\n2,4\n");
    folder.succeed("apply prefix_sum --input sizes.csv --output sums.csv");
    assert_eq!(folder.text("sums.csv"), "start\n0\n3\n3\n8\n");

    let stray = folder.run("apply bin_hits --input hits.csv --set modules=2 --output stray.csv");
    assert!(
        stray.stderr.contains("row 0") && !folder.path().join("stray.csv").exists(),
        "{stray:#?}"
    );
}

#[test]
fn the_built_in_algorithms_are_inspected_but_have_no_source() {
    let folder = Folder::new();
    for (name, step, algorithm) in [
        ("sort_hits", "sort", "sort_by_fields"),
        ("bin_hits", "bin", "bin_by_field"),
        ("prefix_sum", "scan", "exclusive_sum"),
    ] {
        let call = &folder.json(&format!("inspect {name}"))["calls"][0];
        assert!(call["step"] == step && call["name"] == algorithm, "{call:#}");
        assert!(folder.succeed(&format!("inspect {name}")).contains("not modelled"));
        assert_refused(&folder, &format!("inspect {name} --emit cuda"), &["only the library's"]);
    }
}

#[test]
fn a_scan_counts_the_bytes_of_its_one_field_and_a_sort_those_of_whole_rows() {
    let folder = Folder::new();
    for (name, bytes) in [("prefix_sum", 400), ("sort_hits", 6400)] {
        let run = format!("run --kernel {name} --layout aos --device cpu --rows 100 --time 0");
        folder.succeed(&format!("{run} --out {name}"));
        assert_eq!(folder.results(name)[0]["bytes"], bytes);
    }
}
