//! Record batches, both ways.

use arrow_array::cast::AsArray;
use arrow_array::types::Float32Type;
use soa_core::{Aosoa, Lists, ReadOptions, Record, Soa, Table, arrow60};

use crate::support::assert_refused;

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Hit {
    x: f32,
    ok: bool,
}

fn hit(x: u8) -> Hit {
    Hit { x: x.into(), ok: x % 2 == 1 }
}

#[test]
fn a_slice_of_a_batch_gives_those_rows_or_lists() {
    let batch = arrow60::to_batch(&Table::<Hit, Aosoa<3>>::from_iter((0..20).map(hit))).unwrap();
    assert_eq!(batch["x"].as_primitive::<Float32Type>().value(19), 19.0);
    assert_eq!(
        arrow60::from_batch::<Hit, Soa>(&batch.slice(9, 3)).unwrap().to_vec(),
        [9, 10, 11].map(hit)
    );
    assert_refused(
        arrow60::from_batch::<Hit, Soa>(&batch.project(&[0]).unwrap()),
        &["the record batch", "`ok`"],
    );

    let (lists, mut back) =
        (Lists::<Hit>::from_iter((0..5).map(|len| (0..len).map(hit))), Lists::<Hit>::new());
    let batch = arrow60::lists_to_batch(&lists, "Hit").unwrap();
    arrow60::extend_lists(&mut back, &batch.slice(2, 2), "Hit", &ReadOptions::new()).unwrap();
    assert_eq!(back, lists.gather(&[2, 3]));
}
