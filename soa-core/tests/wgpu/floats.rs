//! Float arithmetic is done as it is written.

use soa_core::prelude::*;

use crate::support::{device, download, layouts, plain, upload_as};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Sum {
    term: f32,
    total: f32,
    lost: f32,
}

#[kernel]
fn compensated_sum(sum: &mut Sum, count: u32) {
    for _ in 0..count {
        let term = sum.term * 0.1 - sum.lost;
        let total = sum.total + term;
        sum.lost = (total - sum.total) - term;
        sum.total = total;
    }
}

#[test]
fn compensated_summation_gives_the_bits_of_plain_rust_on_every_layout() {
    let Some(gpu) = device() else { return };
    let rows: Vec<Sum> =
        (1..500).map(|i| Sum { term: 1.0 / i as f32, total: 1000.0, lost: 0.0 }).collect();
    let expected = plain(&rows, |row| compensated_sum(row, 100));
    assert!(expected.iter().filter(|row| row.lost != 0.0).count() > 400);
    for layout in layouts() {
        let mut table = upload_as(&gpu, &rows, &layout);
        compensated_sum::launch(&gpu, &mut table, 100).unwrap();
        assert_eq!(download(&table), expected, "{layout}");
    }
}
