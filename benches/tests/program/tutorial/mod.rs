//! What `docs/tutorial.md` has a student write and run.

pub mod kinematics;
mod pipeline;
pub mod space_points;

use std::process::ExitCode;

use crate::support::{Folder, LAYOUTS, cells, devices, is_timed, program_of};

fn program(arguments: &[&str]) -> String {
    let (status, text) = program_of(&kinematics::workloads(), arguments.iter().copied());
    assert_eq!(status, ExitCode::SUCCESS, "{text}");
    text
}

/// The Rust blocks of `page`, as one file.
fn pieces(page: &str) -> String {
    let page = page.replace('\r', "");
    let pieces = page.split("```rust\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    pieces.collect::<Vec<_>>().join("\n")
}

#[test]
fn the_pieces_of_the_page_are_the_file_that_is_tested() {
    let page = include_str!("../../../../docs/tutorial.md");
    assert_eq!(pieces(page), include_str!("kinematics.rs").replace('\r', ""));
}

#[test]
fn the_kernel_is_in_the_comparison_in_either_arithmetic() {
    for device in devices() {
        for math in ["exact", "fast"] {
            let text = program(&[
                "run", "--kernel", "pt_eta", "--rows", "4k", "--device", &device.id, "--math", math,
            ]);
            let passed = |layout| matches!(cells(&text, layout)[..], [cell] if cell == "ok" || is_timed(cell));
            assert!(LAYOUTS.into_iter().all(passed), "{text}");
            assert_eq!(text.contains("fast arithmetic"), math == "fast", "{text}");
        }
    }
}

#[test]
fn apply_writes_the_particles_and_the_count() {
    let folder = Folder::new().with("in.csv", "p0,p1,p2\n3,4,0\n0,1,100\n");
    let [input, output] = ["in.csv", "out.csv"].map(|name| folder.path().join(name));
    let (from, to) = (input.to_str().unwrap(), output.to_str().unwrap());
    program(&["apply", "pt_eta", "--input", from, "--set", "max_eta=0.9", "--output", to]);
    let particles = folder.text("out.csv");
    let first: Vec<f32> =
        particles.lines().nth(1).unwrap().split(',').map(|v| v.parse().unwrap()).collect();
    assert!(
        particles.starts_with("p0,p1,p2,pt,eta\n") && first == [3.0, 4.0, 0.0, 5.0, 0.0],
        "{particles}"
    );
    assert_eq!(folder.text("out.accepted.csv"), "accepted\n1\n");
}
