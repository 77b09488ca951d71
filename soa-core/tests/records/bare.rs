//! Rows that are scalars, arrays or tuples.

use soa_core::interop::Accessors;
use soa_core::prelude::*;

use crate::support::{assert_kept, layouts, paths, table};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(u8)]
enum Side {
    A = 2,
    C = 7,
}

#[test]
fn they_are_kept_in_every_layout() {
    assert_kept(u32::from);
    assert_kept(|n| if n % 3 == 0 { Side::A } else { Side::C });
    assert_kept(|n| (n % 2 == 0, [f64::from(n), 0.5]));
    assert_kept(|_| ());
    assert_eq!([paths::<f32>(), paths::<[u8; 2]>(), paths::<(u8, u8)>()], ["", "[0] [1]", "0 1"]);
}

#[test]
fn their_proxies_and_columns_have_their_shape() {
    let mut masses = Table::<f32>::from([1.0, 2.0]);
    *masses.row_mut(1) += 0.5;
    assert_eq!((masses.columns(), masses.iter().sum::<f32>()), (&[1.0, 2.5][..], 3.5));

    let mut pairs = Table::<(u32, [i8; 2])>::from([(1, [2, 3]), (4, [5, 6])]);
    pairs.columns_mut().1[0].fill(0);
    assert_eq!(pairs.row(1), (&4, [&0, &6]));

    let lists = Lists::<u16>::from_iter([vec![1, 2], vec![], vec![3]]);
    assert_eq!((lists.len(), lists.items().columns()), (3, &[1, 2, 3][..]));
}

#[test]
fn their_parts_are_named_in_groups_errors_and_accessors() {
    let layout = Grouped::of::<[u8; 3]>(&[("ends", &["[0]", "[2]"])]).unwrap();
    assert_eq!(table(&[[1_u8, 2, 3]], &soa_core::AnyLayout::Grouped(layout)).read(0), [1, 2, 3]);
    let refusal = Grouped::of::<[u8; 2]>(&[("hot", &["x"])]).unwrap_err().to_string();
    assert!(refusal.contains("use one of [0], [1], or"), "{refusal}");
    let refusal = Grouped::of::<u8>(&[("hot", &["x"])]).unwrap_err().to_string();
    assert!(refusal.ends_with("no field of `u8`; it has no fields"), "{refusal}");

    let source = Accessors::new::<f32>("Masses", &Soa).unwrap().cpp();
    assert!(source.contains("float get_value(u64 row) const"), "{source}");
    let source = Accessors::new::<(u32, [f32; 2])>("Pairs", &Aos).unwrap().wgsl(0, 0);
    assert!(source.contains("fn Pairs_get_value_1(at: Pairs_Row, i0: u32) -> f32"), "{source}");
}

#[kernel]
fn label(
    label: &mut u8,
    x: &f32,
    pair: &mut (u32, [i16; 2]),
    _nothing: &(),
    cuts: Rows<f32>,
    seen: &mut Scatter<bool>,
    passed: &mut Append<u32>,
) {
    if *x > cuts.get(pair.0 % cuts.len()) {
        *label = (x.abs() + x * 2.0) as u8;
        pair.1.swap(0, 1);
        seen.set(pair.0 % 16, true);
        passed.push(pair.0);
    }
}

#[test]
fn a_kernel_takes_them_in_every_role() {
    let xs = Vec::from_iter((0..77_u8).map(|n| f32::from(n % 11)));
    let pairs = Vec::from_iter((0..77_u8).map(|n| (u32::from(n) * 2, [n.into(), -1])));
    let cuts = vec![2.5, 7.0, 9.5];
    let mut expected = (vec![255; 77], pairs.clone(), vec![false; 16], Vec::new());
    for ((out, x), pair) in expected.0.iter_mut().zip(&xs).zip(&mut expected.1) {
        let (mut seen, mut passed) = ((&mut expected.2).into(), (&mut expected.3).into());
        label(out, x, pair, &(), Rows::from(&cuts), &mut seen, &mut passed);
    }
    assert!(!expected.3.is_empty());

    for device in soa_testing::all_devices() {
        for layout in layouts() {
            macro_rules! upload {
                ($rows:expr) => {
                    device.upload(&table($rows, &layout)).unwrap()
                };
            }
            let (mut labels, mut pairs) = (upload!(&[255; 77]), upload!(&pairs));
            let (xs, units, cuts) = (upload!(&xs), upload!(&[(); 77]), upload!(&cuts));
            let mut seen = upload!(&[false; 16]);
            let mut passed = DeviceList::with_layout(&device, layout.clone(), 77).unwrap();
            label::launch(
                &device,
                &mut labels,
                &xs,
                &mut pairs,
                &units,
                &cuts,
                &mut seen,
                &mut passed,
            )
            .unwrap();
            let found = (
                labels.download().unwrap().to_vec(),
                pairs.download().unwrap().to_vec(),
                seen.download().unwrap().to_vec(),
                passed.download().unwrap().to_vec(),
            );
            assert_eq!(found, expected, "{layout} on {}", device.info());
        }
    }
}
