//! The pages on records and tables.

use soa_core::prelude::*;

use crate::Outcome;

#[derive(Clone, Copy, Default, Record)]
struct Track {
    x: f32,
    z: f32,
    q2pt: f32,
    charge: f32,
}

#[test]
fn fields_are_grouped_by_attribute_and_at_run_time() -> Outcome {
    block!("docs/records.md#hot-and-cold-fields");
    Ok(())
}

#[test]
fn a_table_is_used_like_a_vec() {
    let (input, vertex_z) = (vec![Track::default(); 3], 1.0);
    block!("docs/tables.md#tables");
}

#[test]
fn a_kernel_adds_up_each_list() -> Outcome {
    #[derive(Clone, Copy, Record)]
    struct Cluster {
        charge: f32,
    }
    let clusters_of_each_track = [vec![1.0, 2.0], vec![], vec![4.0]]
        .map(|charges| Vec::from_iter(charges.into_iter().map(|charge| Cluster { charge })));
    let mut tracks = Table::<Track, Soa>::from([Track::default(); 3]);
    block!("docs/tables.md#lists");
    assert_eq!(tracks.columns().charge, [3.0, 0.0, 4.0]);
    Ok(())
}

#[test]
fn a_kernel_changes_each_list_in_place() -> Outcome {
    #[derive(Clone, Copy, Record)]
    struct Module {
        pedestal: f32,
    }
    #[derive(Clone, Copy, Record)]
    struct Cell {
        charge: f32,
    }
    let cells_of_each_module = [vec![3.0, 1.0], vec![4.0]]
        .map(|charges| Vec::from_iter(charges.into_iter().map(|charge| Cell { charge })));
    let mut modules = Table::<Module, Soa>::from([Module { pedestal: 0.0 }; 2]);
    let device = Device::open("cpu")?;
    block!("docs/lists.md#kernels-over-lists");
    assert_eq!(modules.columns().pedestal, [1.0, 4.0]);
    Ok(())
}
