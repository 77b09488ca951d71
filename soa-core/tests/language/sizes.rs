//! `usize` and `isize` are as wide in a kernel as in its plain function.

use soa_core::prelude::*;
use soa_core::{Error, Fault};

use crate::support::{assert_agrees, layouts, table};

#[derive(Clone, Copy, Debug, Default, Record)]
struct Wide {
    a: u64,
    b: i64,
    pair: [u8; 2],
    out: [u64; 8],
    real: f32,
}

fn wide_rows() -> Vec<Wide> {
    let edges = [0, 1, 3, 1 << 31, (1 << 32) - 1, (1 << 32) + 1, 5 << 40, (1 << 63) + 9, u64::MAX];
    let row =
        |a: u64, b: u64| Wide { a, b: b as i64, pair: [7, 9], real: b as i64 as f32, out: [0; 8] };
    edges.iter().flat_map(|&a| edges.map(|b| row(a, b))).collect()
}

#[test]
fn a_size_of_over_32_bits_is_computed_with_in_full() {
    #[kernel]
    fn wide(r: &mut Wide) {
        let (i, j) = (r.a as usize, r.b as isize);
        r.out[0] = if i < 2 { r.pair[i].into() } else { 99 };
        r.out[1] = i.wrapping_mul(j as usize).wrapping_add(r.a as u32 as usize) as u64;
        r.out[2] = (i / (j as usize | 1)) as u64 ^ (j % 1000) as u64;
        r.out[3] = ((1_usize << (i % 64)) ^ (j >> 33) as usize) as u64;
        r.out[4] = (r.real as usize).saturating_add(r.real as isize as usize) as u64;
        r.out[5] = u64::from(i.leading_zeros()) + 100 * u64::from(i == usize::MAX);
        r.out[6] = (i..=i.saturating_add(2)).rev().fold(0, |all, k| (all >> 1) ^ k) as u64;
        r.out[7] = (0..r.pair[0] as u32).step_by(i.max(1)).count() as u64;
        r.real = i as f32 - j as f32;
    }

    assert_agrees(&wide_rows(), wide, wide::launch);
}

#[test]
fn an_index_with_a_high_half_faults_also_without_64_bit_integers() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Narrow {
        n: u32,
        list: [u32; 3],
    }

    #[kernel]
    fn indexed(r: &mut Narrow, offset: usize) {
        r.n = r.list[r.n as usize * 2 + offset];
    }

    let rows = |n| {
        table(&[Narrow { n: 0, list: [4, 5, 6] }, Narrow { n, list: [7, 8, 9] }], &layouts()[0])
    };
    for device in soa_testing::all_devices().into_iter().chain(soa_testing::least_wgpu(None)) {
        let outcome = |n, offset| {
            let mut rows = device.upload(&rows(n)).unwrap();
            indexed::launch(&device, &mut rows, offset).unwrap();
            match rows.download() {
                Ok(rows) => Ok(rows.read(1).n),
                Err(Error::Fault { row, fault: Fault::IndexOutOfRange, .. }) => Err(row),
                Err(other) => panic!("{other}"),
            }
        };
        let outcomes = [outcome(1, 0), outcome(1 << 31, 1), outcome(0, (1 << 32) + 1)];
        assert_eq!(outcomes, [Ok(9), Err(1), Err(0)], "{device:?}");
    }
}
