//! What `docs/tutorial-pipeline.md` has a student write and run.

use std::process::ExitCode;

use soa_core::{DeviceKind, Table};

use super::space_points::{Hit, Module, reconstruct, workloads};
use crate::support::{Folder, cells, devices, is_timed, program_of};

fn program(arguments: &str) -> String {
    let (status, text) = program_of(&workloads(), arguments.split(' '));
    assert_eq!(status, ExitCode::SUCCESS, "{arguments}: {text}");
    text
}

/// The entry of `--layout` that `advice` gives.
fn entry(advice: &str) -> &str {
    advice.lines().find_map(|line| line.strip_prefix("to run it: --layout ")).expect(advice)
}

#[test]
fn the_pieces_of_the_page_are_the_file_that_is_tested() {
    let page = include_str!("../../../../docs/tutorial-pipeline.md");
    assert_eq!(super::pieces(page), include_str!("space_points.rs").replace('\r', ""));
}

#[test]
fn it_gets_advice_on_every_device_with_an_entry_that_is_accepted() {
    for device in devices() {
        let work = format!("--rows 100 --time 0 --no-transfers --device {}", device.id);
        let text = program(&format!("advise {work} --layout aos --search-time 500ms"));
        if device.kind == DeviceKind::StandIn {
            assert!(cells(&text, "soa") == ["ok"] && text.contains("there is none"), "{text}");
            continue;
        }
        assert!(["aos", "soa"].iter().all(|name| is_timed(cells(&text, name)[0])), "{text}");
        assert!(text.contains("let cx = Context::new(&device, AnyLayout::"), "{text}");
        program(&format!("inspect space_points --gpu MI50 --layout {}", entry(&text)));
    }
}

#[test]
fn it_gets_advice_for_files() {
    let folder = Folder::new()
        .with("hits.csv", "module,local0,local1,charge,time\n0,1,2,30,0\n0,-1,5,9,0\n")
        .with("modules.csv", "layer,radius,phi\n0,40,0\n");
    let [hits, modules] = ["hits.csv", "modules.csv"].map(|name| folder.path().join(name));
    let text = program(&format!(
        "advise --device cpu --time 0 --search-time 0 --input {} --input modules={} --set min_charge=5",
        hits.display(),
        modules.display()
    ));
    assert!(text.contains("2 rows") && text.contains("until --search-time was over"), "{text}");
}

#[test]
fn the_pasted_advice_serves_an_event() {
    let hit = |u, charge| Hit { module: 0, local: [u, 7.0], charge, time: 0.0 };
    let hits = Table::from([hit(30.0, 9.0), hit(1.0, 2.0), hit(0.0, 9.0)]);
    let modules = Table::from([Module { layer: 0, radius: 40.0, phi: 0.0 }]);
    let points = reconstruct(soa_core::Device::open("cpu").unwrap(), &hits, &modules).unwrap();
    let found = Vec::from_iter(points.to_vec().iter().map(|point| (point.hit, point.r.round())));
    assert_eq!(found, [(2, 40.0), (0, 50.0)]);
}
