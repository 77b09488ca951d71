//! The blocks of `docs/algorithms.md`.

use soa_core::prelude::*;

use crate::{Hit, Outcome};

#[test]
fn prefix_sums() -> Outcome {
    #[derive(Clone, Copy, Record)]
    struct Track {
        clusters: u8,
        length: f32,
    }
    let tracks =
        Table::<Track>::from([200, 100, 7].map(|clusters| Track { clusters, length: 0.5 }));
    let device = Device::open("cpu")?;
    block!("docs/algorithms.md#prefix-sums");
    Ok(())
}

#[test]
fn runs_of_equal_keys() -> Outcome {
    let hits = Table::<Hit>::from([3, 3, 8].map(|module| Hit { module, ..Hit::default() }));
    let device = Device::open("cpu")?;
    block!("docs/algorithms.md#runs-of-equal-keys");
    Ok(())
}

#[test]
fn a_reduction_of_each_list() -> Outcome {
    #[derive(Clone, Copy, Record)]
    struct Cell {
        charge: f32,
    }
    let cells = |charges: Vec<f32>| charges.into_iter().map(|charge| Cell { charge });
    let clusters = Lists::<Cell>::from_iter([vec![1.0, 2.0], vec![], vec![4.0]].map(cells));
    let device = Device::open("cpu")?;
    block!("docs/algorithms.md#a-reduction-of-each-list");
    Ok(())
}

#[test]
fn connected_components() -> Outcome {
    let cells = Table::<f32>::from([1.0; 5]);
    let device = Device::open("cpu")?;
    block!("docs/algorithms.md#connected-components");
    Ok(())
}
