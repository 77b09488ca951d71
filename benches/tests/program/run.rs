//! `run`, with the built-in kernels.

use std::process::Stdio;

use soa_core::DeviceKind;

use crate::support::{CMS, Folder, LAYOUTS, cells, devices, is_timed};

fn has_verdict(text: &str) -> bool {
    ["\n  winner", "\n  tie", "\n  inconclusive"].iter().any(|start| text.contains(start))
}

#[test]
fn the_cms_file_is_checked_and_timed_in_every_layout_on_every_device() {
    let Some(cms) = soa_testing::shared(CMS) else { return };
    let folder = Folder::new().with_copy("cms.csv", &cms);
    for device in devices() {
        let id = &device.id;
        let text = folder.succeed(&format!("run --kernel pair_mass --input cms.csv --device {id}"));
        let rows = folder.text("cms.csv").lines().count() - 1;
        let heading = format!("pair_mass, {},{:03} rows (", rows / 1000, rows % 1000);
        assert!(text.starts_with(&heading), "{text}");
        if device.kind == DeviceKind::Gpu && text.contains("f64") {
            soa_testing::skip(&format!("{device} lacks f64, which pair_mass needs"));
            continue;
        }
        for layout in LAYOUTS {
            let [cell] = cells(&text, layout)[..] else { panic!("{layout} in {text}") };
            let is_stand_in = device.kind == DeviceKind::StandIn;
            assert!(if is_stand_in { cell == "ok" } else { is_timed(cell) }, "{text}");
        }
        assert_eq!(has_verdict(&text), device.kind != DeviceKind::StandIn, "{text}");
        assert_eq!(text.contains("nothing about GPUs"), device.kind == DeviceKind::Software);
    }
}

#[test]
fn by_default_every_kernel_runs_on_every_backend() {
    let text = Folder::new().succeed("run --rows 100 --layout soa --time 0");
    for workload in soa_kernels::workloads() {
        for device in devices() {
            let (work, place) =
                (format!("{}, 100 rows", workload.name()), format!(", on {device}"));
            let is_heading = |line: &str| line.starts_with(&work) && line.contains(&place);
            assert!(text.lines().any(is_heading), "{work}{place} in {text}");
        }
    }
}

#[test]
fn transfers_are_timed_unless_they_are_left_out() {
    let folder = Folder::new();
    for (flag, is_timed) in [("", true), ("--no-transfers", false)] {
        let run =
            "run --kernel triad --layout soa --device cpu --rows 999 --time 0 --out out --force";
        folder.succeed(&format!("{run} {flag}"));
        assert_eq!(folder.results("out")[0]["upload_ns"].is_number(), is_timed);
    }
}

#[test]
fn each_size_gets_a_table_of_the_layouts_asked_for() {
    let text = Folder::new()
        .succeed("run --kernel pos_vel --device cpu --rows 1,4k --layout aosoa3,grouped,aos");
    assert!(text.contains("pos_vel, 1 row (") && text.contains("pos_vel, 4,000 rows ("), "{text}");
    let counts = ["aosoa3", "grouped", "aos", "soa"].map(|layout| cells(&text, layout).len());
    assert_eq!(counts, [2, 2, 2, 0], "{text}");
}

#[test]
fn a_layout_that_is_given_twice_is_measured_twice() {
    let folder = Folder::new();
    let text = folder
        .succeed("run --kernel pos_vel --device cpu --rows 9 --layout soa,soa --time 0 --out o");
    assert!(cells(&text, "soa").len() == 2 && has_verdict(&text), "{text}");
    assert_eq!(folder.cell_names("o"), ["pos_vel soa 9"; 2]);
}

#[test]
fn a_run_ends_with_the_best_layouts_and_a_resumed_one_includes_those_saved() {
    let folder = Folder::new();
    let run = "run --kernel pos_vel,triad --device cpu --rows 9 --layout aos,soa --time 0 --out o";
    let table = |text: &str| text[text.find("Best layouts").expect(text)..].to_owned();
    let first = table(&folder.succeed(run));
    for result in folder.results("o").iter().filter(|result| result["standing"] == "best") {
        let [kernel, verdict, layout] =
            ["kernel", "verdict", "layout"].map(|key| result[key].as_str().unwrap());
        let [line] = cells(&first, kernel)[..] else { panic!("{kernel} in {first}") };
        assert!(line.contains(if verdict == "winner" { layout } else { verdict }), "{first}");
    }
    assert_eq!(folder.text("o/results.json").matches("\"best\"").count(), 2);
    assert_eq!(table(&folder.succeed(&format!("{run} --resume"))), first);
}

#[test]
fn the_cpu_uses_the_threads_asked_for() {
    let text = Folder::new()
        .succeed("run --kernel pos_vel --device cpu --rows 9 --layout soa --threads 7");
    assert!(text.contains("7 threads"), "{text}");
}

#[test]
fn piped_output_has_no_progress() {
    let finished = Folder::new().run("run --kernel pos_vel --device cpu --rows 9 --layout soa");
    assert!(!finished.stdout.contains(['\r', '\x1b']), "{finished:#?}");
    let warnings: Vec<&str> = finished.stderr.lines().collect();
    assert_eq!(warnings.len(), usize::from(cfg!(debug_assertions)), "{finished:#?}");
    assert!(warnings.iter().all(|line| line.contains("--release")), "{finished:#?}");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = Folder::new();
    for arguments in ["list", "devices --json", "--help", "run --device cpu --rows 9 --layout soa"]
    {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = folder.command(arguments);
        command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(0), "{arguments}");
    }
}

#[test]
#[cfg(feature = "cuda")]
fn a_full_device_is_reported_and_is_no_failure() {
    if !crate::support::has_stand_in(soa_core::Backend::Cuda) {
        return;
    }
    let folder = Folder::new();
    let mut command = folder.command("run --kernel pos_vel --device cuda --rows 100k --layout soa");
    let output = command.env("SOA_STAND_IN_MEMORY", "20000").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success() && cells(&text, "soa")[0].starts_with("out_of_memory: "),
        "{text}"
    );
}
