//! The blocks that are whole programs.

use soa_core::workload::{Mismatch, Rng, Workload};

use crate::Hit;

#[test]
fn the_readme_runs() -> Result<(), soa_core::Error> {
    let main = block!("README.md#soa-core");
    main()
}

/// Not run, since both programs would read the arguments of this test program.
fn benchmarking() {
    use crate::shift as drift;
    use soa_kernels as my_kernels;
    type Arguments = (Vec<Hit>, f32);
    fn generate(rows: usize, _: &mut Rng) -> Arguments {
        (vec![Hit::default(); rows], 0.0)
    }
    fn check((before, _): &Arguments, (after, _): &Arguments) -> Result<(), Mismatch> {
        let row = before.iter().zip(after).position(|(old, new)| old != new);
        row.map_or(Ok(()), |row| Err(Mismatch::new(row, "x", after[row].x, before[row].x)))
    }
    let main = block!("docs/benchmarking.md#your-own-kernels");
    block!("docs/benchmarking.md#under-criterion");
}

#[test]
fn a_pipeline_is_a_workload() -> crate::Outcome {
    block!("docs/workloads.md#pipelines");
    Ok(())
}

#[test]
fn a_tool_runs_a_workload_whose_types_it_does_not_know() -> crate::Outcome {
    let generate = |rows, _: &mut Rng| (vec![Hit { x: 7.0, ..Hit::default() }; rows], 0.5);
    let workload = &Workload::new("shift", crate::shift::kernel(), generate, |_, (after, _)| {
        let wrong = after.iter().position(|hit| hit.x != 0.5);
        wrong.map_or(Ok(()), |row| Err(Mismatch::new(row, "x", after[row].x, 0.5)))
    });
    let device = soa_core::Device::open("cpu")?;
    block!("docs/raw.md#your-own-tools");
    Ok(())
}
