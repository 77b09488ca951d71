//! WGSL stores whole 32-bit words, which 8- and 16-bit leaves share with each other and other rows.

use soa_core::prelude::*;

use crate::support::{device, download, layouts, plain, upload_as};

/// Five bytes as AoSoA-1 and six as AoS, and groups of three and two, so that rows share words
/// there too.
#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Small {
    #[soa(group = "bytes")]
    a: u8,
    #[soa(group = "bytes")]
    kept: u8,
    b: i16,
    #[soa(group = "bytes")]
    flag: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Mixed {
    small: Small,
    c: i8,
    d: u16,
    x: f32,
}

#[kernel_fn]
fn change(row: &mut Small) {
    row.a = row.a.wrapping_add(row.kept) ^ 0x55;
    row.b = row.b.wrapping_sub(12345);
    row.flag = !row.flag;
}

#[kernel]
fn change_small(row: &mut Small) {
    change(row);
}

#[kernel]
fn change_mixed(row: &mut Mixed, with: Mixed) {
    change(&mut row.small);
    row.x += row.c as f32 * with.x + with.small.b as f32;
    if with.small.flag {
        row.c = row.c.wrapping_mul(with.c);
        row.d = row.d.wrapping_add(with.d);
    }
}

fn small(i: u32) -> Small {
    Small { a: i as u8, kept: (i / 7) as u8, b: (i * 31) as i16, flag: i.is_multiple_of(3) }
}

#[test]
fn neighbouring_narrow_writes_are_all_kept() {
    let Some(gpu) = device() else { return };
    let rows: Vec<Small> = (0..10_001).map(small).collect();
    for layout in layouts() {
        let mut table = upload_as(&gpu, &rows, &layout);
        change_small::launch(&gpu, &mut table).unwrap();
        assert!(download(&table) == plain(&rows, change_small), "{layout}");
    }
}

#[test]
fn narrow_and_wide_leaves_and_uniforms_go_together() {
    let Some(gpu) = device() else { return };
    let mixed = |i| Mixed { small: small(i), c: i as i8, d: (i * 9) as u16, x: i as f32 };
    let (rows, with): (Vec<Mixed>, _) = ((0..10_001).map(mixed).collect(), mixed(1227));
    for layout in layouts() {
        let mut table = upload_as(&gpu, &rows, &layout);
        change_mixed::launch(&gpu, &mut table, with).unwrap();
        assert!(download(&table) == plain(&rows, |row| change_mixed(row, with)), "{layout}");
    }
}
