//! Runs a kernel everywhere, and compares it with its plain function.

use std::fmt::Debug;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_core::prelude::*;
use soa_core::{AnyLayout, Error};
use soa_testing::hardware::{is_wgpu_hardware, lacks_a_type};

pub type Rng = Xoshiro256PlusPlus;

pub fn rng() -> Rng {
    Rng::seed_from_u64(0x5eed)
}

/// One that is walked in place and one that is staged, on every instruction set.
pub fn layouts() -> [AnyLayout; 2] {
    [AnyLayout::Soa, AnyLayout::Aos]
}

/// Small integers, which every device computes with exactly, and which often coincide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Case {
    pub a: i32,
    pub b: i32,
    pub n: u32,
    pub list: [i32; 5],
    pub out: [i32; 4],
}

/// Not a whole number of registers.
pub fn cases() -> Vec<Case> {
    let mut rng = rng();
    let case = |_| Case {
        a: rng.random_range(-6..=9),
        b: rng.random_range(-3..=6),
        n: rng.random_range(0..8),
        list: std::array::from_fn(|_| rng.random_range(-4..=9)),
        out: [-1; 4],
    };
    (0..501).map(case).collect()
}

pub fn table<T: Record>(rows: &[T], layout: &AnyLayout) -> Table<T, AnyLayout> {
    let mut table = Table::with_layout(layout.clone());
    table.extend(rows.iter().copied());
    table
}

pub type Launch<T> = fn(&Device, &mut DeviceTable<T, AnyLayout>) -> Result<(), Error>;

/// Calls `check` with what `launch` makes of `rows` on each device and layout.
#[allow(dead_code, reason = "other programs share this file")]
pub fn everywhere<T: Record>(
    rows: &[T],
    launch: Launch<T>,
    mut check: impl FnMut(&Device, Vec<T>),
) {
    on_each(soa_testing::all_devices(), rows, launch, &mut check);
}

fn on_each<T: Record>(
    devices: Vec<Device>,
    rows: &[T],
    launch: Launch<T>,
    check: &mut dyn FnMut(&Device, Vec<T>),
) {
    for device in devices {
        for layout in layouts() {
            let mut table = device.upload(&table(rows, &layout)).unwrap();
            match launch(&device, &mut table).and_then(|()| table.download()) {
                Ok(result) => check(&device, result.to_vec()),
                Err(error) => {
                    assert!(lacks_a_type(&error, &device), "{device:?}, {layout}: {error}")
                }
            }
        }
    }
}

/// Rows are compared as printed, which tells the zeros apart and takes all NaNs as one.
pub fn assert_agrees<T: Record + Debug>(rows: &[T], plain: fn(&mut T), launch: Launch<T>) {
    compare(soa_testing::all_devices(), rows, (plain, launch), |_, _| {});
}

/// As [`assert_agrees`], for a kernel that divides floats or takes their roots. On wgpu hardware,
/// `forgive` first gives a row that was found the expected values in place of those that WGSL allows.
#[allow(dead_code, reason = "in `language`, only the tests of an optional feature call it")]
pub fn assert_agrees_within_wgsl<T: Record + Debug>(
    rows: &[T],
    plain: fn(&mut T),
    launch: Launch<T>,
    forgive: fn(&mut T, &T),
) {
    compare(soa_testing::all_devices_and_rough_wgpu(), rows, (plain, launch), forgive);
}

fn compare<T: Record + Debug>(
    devices: Vec<Device>,
    rows: &[T],
    (plain, launch): (fn(&mut T), Launch<T>),
    forgive: fn(&mut T, &T),
) {
    let mut expected = rows.to_vec();
    expected.iter_mut().for_each(plain);
    let printed = Vec::from_iter(expected.iter().map(|row| format!("{row:?}")));
    let is_changed = |(row, after): (&T, &String)| format!("{row:?}") != *after;
    assert!(rows.iter().zip(&printed).any(is_changed), "the kernel does nothing");
    on_each(devices, rows, launch, &mut |device, found| {
        assert_eq!(found.len(), rows.len());
        for (row, (mut found, expected)) in found.into_iter().zip(&expected).enumerate() {
            if is_wgpu_hardware(device) {
                forgive(&mut found, expected);
            }
            assert_eq!(format!("{found:?}"), printed[row], "row {row} on {device:?}");
        }
    });
}

/// A test for each function, which runs it as a kernel on [`cases`].
macro_rules! agreeing_kernels {
    ($($(#[$attribute:meta])* fn $name:ident($case:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            #[kernel]
            $(#[$attribute])*
            fn under_test($case: &mut Case) $body

            $crate::support::assert_agrees(&$crate::support::cases(), under_test, under_test::launch);
        }
    )*};
}
pub(crate) use agreeing_kernels;
