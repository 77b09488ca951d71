//! Kernels and helpers that are generic over `T: Record`.

use std::fmt::Debug;

use soa_core::AnyLayout;
use soa_core::prelude::*;

use crate::support::{Case, agreeing_kernels, table};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Tagged<T> {
    tag: u8,
    value: T,
}

#[kernel_fn]
impl<T: Record> Tagged<T> {
    fn new(value: T) -> Self {
        Self { tag: 1, value }
    }

    fn exchange(&mut self, other: &mut T) {
        std::mem::swap(&mut self.value, other);
        self.tag += 1;
    }
}

#[kernel_fn]
fn pick<T: Record>(first: bool, a: T, b: &T) -> T {
    if first { a } else { *b }
}

#[kernel_fn]
fn rotate<T, const N: usize>(values: &mut [T; N])
where
    T: Record,
{
    for i in 1..N {
        values.swap(i - 1, i);
    }
}

#[kernel]
fn gather<T: Record>(out: &mut T, index: &u32, from: Rows<T>) {
    *out = from.get(*index);
}

#[kernel]
fn shuffle<T: Record + Default, Key: Record>(
    row: &mut Tagged<T>,
    index: &u32,
    from: Rows<T>,
    spare: (T, Key),
    kept: &mut Append<(T, Key)>,
    map: &mut Scatter<T>,
) {
    let mut three = [T::default(), spare.0, from.range(*index..).last().unwrap_or(row.value)];
    gather(&mut three[0], &(index / 2), from);
    rotate(&mut three);
    if index % 3 == 0 {
        row.exchange(&mut three[*index as usize % 2]);
        kept.push((Tagged::new(three[0]).value, spare.1));
    }
    map.set(
        *index,
        pick(index % 2 == 0, three[2], &pick::<T>(*index < 4, T::default(), &row.value)),
    );
}

/// The caller is generic too, and needs no other bound.
fn assert_shuffled<T: Record + Default + Debug + PartialEq>(value: impl Fn(u8) -> T) {
    let from = Vec::from_iter((0..9).map(&value));
    let indices = Vec::from_iter((0..37).map(|n| n * 5 % 10));
    let rows = Vec::from_iter((0..37).map(|n| Tagged { tag: n, value: value(n + 50) }));
    let spare = (value(200), -3_i16);
    let mut expected = (rows.clone(), Vec::new(), vec![value(255); 10]);
    for (row, index) in expected.0.iter_mut().zip(&indices) {
        let (mut kept, mut map) = ((&mut expected.1).into(), (&mut expected.2).into());
        shuffle(row, index, Rows::from(&from), spare, &mut kept, &mut map);
    }
    for device in soa_testing::all_devices() {
        for layout in ["soa", "aos", "aosoa3"].map(|name| name.parse::<AnyLayout>().unwrap()) {
            let mut rows = device.upload(&table(&rows, &layout)).unwrap();
            let indices = device.upload(&table(&indices, &layout)).unwrap();
            let from = device.upload(&table(&from, &layout)).unwrap();
            let mut kept = DeviceList::with_layout(&device, layout.clone(), 37).unwrap();
            let mut map = device.upload(&table(&[value(255); 10], &layout)).unwrap();
            shuffle::launch(&device, &mut rows, &indices, &from, spare, &mut kept, &mut map)
                .unwrap();
            let found = (
                rows.download().unwrap().to_vec(),
                kept.download().unwrap().to_vec(),
                map.download().unwrap().to_vec(),
            );
            assert_eq!(found, expected, "{device:?}, {layout}");
        }
    }
}

#[test]
fn any_record_is_moved_as_a_whole() {
    assert_shuffled(|n| (n % 4 != 0).then_some((n % 3 == 0, [f32::from(n), 0.5])));
}

#[test]
fn one_kernel_serves_several_records() {
    let indices = Table::<u32>::from([2, 0]);
    let mut bytes = Table::<u8, Aos>::from([0; 2]);
    gather::run(&mut bytes, &indices, &Table::<u8>::from([5, 6, 7])).unwrap();
    assert_eq!(bytes, [7, 5]);

    let wide = [1, 2, 3].map(|tag| Tagged { tag, value: u64::MAX / u64::from(tag) });
    let mut found = Table::<Tagged<u64>>::from([wide[1]; 2]);
    gather::run(&mut found, &indices, &Table::<_>::from(wide)).unwrap();
    assert_eq!(found, [wide[2], wide[0]]);
}

agreeing_kernels! {
    fn a_helpers_record_is_inferred_from_its_arguments(c) {
        rotate(&mut c.list);
        let mut tagged = Tagged::new((c.a, c.n));
        tagged.exchange(&mut pick(c.a < c.b, (1, c.n), &(c.b, 7)));
        c.out[0] = pick(c.n > 3, 5, &c.a).abs() + tagged.value.0 + tagged.value.1 as i32;
    }
}
