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
