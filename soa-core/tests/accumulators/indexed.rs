//! Accumulating by index.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_core::prelude::*;
use soa_core::{AnyLayout, Error, Fault, op};
use soa_testing::hardware::has_f64;

use crate::reference::{is_same, sum_f32, sum_f64};
use crate::{fault, layouts, table, with_threads};

#[derive(Clone, Copy, Debug, Default, Record)]
pub struct Numbers<U, I, R> {
    unsigned: U,
    signed: I,
    float: R,
}

type Narrow = Numbers<u32, i32, f32>;
type Wide = Numbers<u64, i64, f64>;

#[derive(Clone, Copy, Debug, Record)]
pub struct Entry<T> {
    slot: u32,
    /// It goes to so many slots, from its own on.
    spread: u32,
    value: T,
}

#[kernel_fn]
fn add_to(sums: &mut Scatter<Narrow, op::Add>, slot: u32, value: Narrow) {
    sums.add(slot, value);
}

#[kernel]
pub fn narrow(
    entry: &Entry<Narrow>,
    sums: &mut Scatter<Narrow, op::Add>,
    least: &mut Scatter<Narrow, op::Min>,
) {
    for nth in 0..entry.spread {
        let slot = (entry.slot + nth) % sums.len();
        add_to(sums, slot, entry.value);
        least.offer(slot, entry.value);
    }
}

#[kernel]
pub fn narrow_rest(
    entry: &Entry<Narrow>,
    most: &mut Scatter<Narrow, op::Max>,
    bits: &mut Scatter<(u32, i32), op::Or>,
) {
    for nth in 0..entry.spread {
        let slot = (entry.slot + nth) % most.len();
        most.offer(slot, entry.value);
        bits.or(slot, (1 << (entry.value.unsigned % 32), entry.value.signed));
    }
}

#[kernel]
pub fn wide(
    entry: &Entry<Wide>,
    sums: &mut Scatter<Wide, op::Add>,
    least: &mut Scatter<Wide, op::Min>,
    most: &mut Scatter<Wide, op::Max>,
    bits: &mut Scatter<(u64, i64), op::Or>,
) {
    for nth in 0..entry.spread {
        let slot = (entry.slot + nth) % sums.len();
        sums.add(slot, entry.value);
        least.offer(slot, entry.value);
        most.offer(slot, entry.value);
        bits.or(slot, (1 << (entry.value.unsigned % 64), entry.value.signed));
    }
}

#[kernel]
fn add_one(entry: &Entry<f32>, sums: &mut Scatter<f32, op::Add>) {
    sums.add(entry.slot, entry.value);
}

/// How the floats of a case are drawn.
#[derive(Clone, Copy, Debug)]
enum Floats {
    /// Of one sign and similar size, so that a slot's fixed-point sum overflows.
    Alike,
    /// Of both signs, over nearly all exponents.
    Wild,
    /// Ever larger, so that a window has to move.
    Growing,
    /// Zeros of both signs, and some infinities and NaNs.
    Odd,
}

/// The rows, the slots and the floats of each case.
const CASES: [(usize, u32, Floats); 8] = [
    (0, 3, Floats::Alike),
    (1, 1, Floats::Wild),
    (33, 70, Floats::Odd),
    (1025, 200, Floats::Odd),
    (1500, 5, Floats::Wild),
    (3001, 700, Floats::Wild),
    (3001, 11, Floats::Growing),
    (4099, 1, Floats::Alike),
];

macro_rules! cases {
    ($module:ident, $numbers:ident, $u:ty, $i:ty, $r:ty, $sum:ident, $exponents:expr) => {
        mod $module {
            use super::*;

            pub type Tables = ([Vec<$numbers>; 3], Vec<($u, $i)>);

            fn draw(rng: &mut Xoshiro256PlusPlus, floats: Floats, progress: f64) -> $numbers {
                let (size, sign) = (rng.random_range(1.0..2.0), [1.0, -1.0][rng.random_range(0..2)]);
                let float = match floats {
                    Floats::Alike => size * (1.0 + 12.0 * progress),
                    Floats::Wild => sign * size * 2f64.powi(rng.random_range($exponents)),
                    Floats::Growing => sign * size * 2f64.powf(150.0 * progress - 75.0),
                    Floats::Odd => {
                        let odd = [f64::NAN, f64::INFINITY, size, size, 0.0, 0.0, 0.0, 0.0, 0.0];
                        sign * odd[rng.random_range(0..odd.len())]
                    }
                };
                // Few high bits, so that the low ones decide an extreme.
                let mask = <$u>::MAX >> (<$u>::BITS / 2) | 3 << (<$u>::BITS - 2);
                let [unsigned, signed] = [(); 2].map(|()| rng.random::<$u>() & mask);
                Numbers { unsigned, signed: signed as $i, float: float as $r }
            }

            pub fn case(case: (usize, u32, Floats)) -> (Vec<Entry<$numbers>>, Tables, Tables) {
                let (rows, slots, floats) = case;
                let mut rng = Xoshiro256PlusPlus::seed_from_u64(rows as u64);
                let entries = Vec::from_iter((0..rows).map(|row| Entry {
                    slot: rng.random_range(0..slots),
                    spread: rng.random_range(0..4),
                    value: draw(&mut rng, floats, row as f64 / rows as f64),
                }));
                let start = Vec::from_iter((0..slots).map(|_| draw(&mut rng, floats, 0.5)));
                let bits = Vec::from_iter(start.iter().map(|one| (0, one.signed & 0xff)));
                let before = ([(); 3].map(|()| start.clone()), bits);
                let after = expected(&entries, before.clone());
                (entries, before, after)
            }

            fn expected(entries: &[Entry<$numbers>], tables: Tables) -> Tables {
                let ([mut sums, mut least, mut most], mut bits) = tables;
                let mut terms = vec![Vec::new(); sums.len()];
                let calls = entries.iter().flat_map(|e| (0..e.spread).map(|n| (e.slot + n, e.value)));
                for (slot, Numbers { unsigned, signed, float }) in calls {
                    let slot = slot as usize % sums.len();
                    let (sum, low, high) = (&mut sums[slot], &mut least[slot], &mut most[slot]);
                    sum.unsigned = sum.unsigned.wrapping_add(unsigned);
                    sum.signed = sum.signed.wrapping_add(signed);
                    terms[slot].push(float);
                    (low.unsigned, low.signed) = (low.unsigned.min(unsigned), low.signed.min(signed));
                    (high.unsigned, high.signed) =
                        (high.unsigned.max(unsigned), high.signed.max(signed));
                    if !float.is_nan() && (low.float.is_nan() || float.total_cmp(&low.float).is_lt()) {
                        low.float = float;
                    }
                    if !float.is_nan() && (high.float.is_nan() || float.total_cmp(&high.float).is_gt()) {
                        high.float = float;
                    }
                    bits[slot].0 |= 1 << (unsigned % <$u>::BITS as $u);
                    bits[slot].1 |= signed;
                }
                for (sum, terms) in sums.iter_mut().zip(terms) {
                    if $sum(&terms) != 0.0 {
                        sum.float += $sum(&terms);
                    }
                }
                ([sums, least, most], bits)
            }

            #[track_caller]
            pub fn assert_same(found: &Tables, wanted: &Tables, what: &str) {
                for (nth, (found, wanted)) in found.0.iter().zip(&wanted.0).enumerate() {
                    for (slot, (a, b)) in found.iter().zip(wanted).enumerate() {
                        assert!(
                            (a.unsigned, a.signed) == (b.unsigned, b.signed)
                                && is_same(a.float.into(), b.float.into()),
                            "{what}: slot {slot} of table {nth} is {a:?}, and not {b:?}"
                        );
                    }
                }
                assert_eq!(found.1, wanted.1, "{what}");
            }
        }
    };
}
cases!(narrow_cases, Narrow, u32, i32, f32, sum_f32, -100..120);
cases!(wide_cases, Wide, u64, i64, f64, sum_f64, -960..1000);

/// Each GPU compiles its programs for two layouts.
fn layouts_on(device: &Device) -> Vec<AnyLayout> {
    let is_cpu = device.info().backend == soa_core::Backend::Cpu;
    layouts().into_iter().skip(usize::from(!is_cpu)).collect()
}

fn narrow_on(device: &Device, layout: &AnyLayout, case: (usize, u32, Floats)) {
    let (entries, (tables, bits), wanted) = narrow_cases::case(case);
    let [mut sums, mut least, mut most] =
        tables.map(|rows| device.upload(&table(&rows, layout)).unwrap());
    let mut bits = device.upload(&table(&bits, layout)).unwrap();
    let entries = device.upload(&table(&entries, layout)).unwrap();
    narrow::launch(device, &entries, &mut sums, &mut least).unwrap();
    narrow_rest::launch(device, &entries, &mut most, &mut bits).unwrap();
    let found = [sums, least, most].map(|table| table.download().unwrap().to_vec());
    let what = format!("{case:?} in {layout} on {}", device.info());
    narrow_cases::assert_same(&(found, bits.download().unwrap().to_vec()), &wanted, &what);
}

#[test]
fn numbers_of_32_bits_accumulate_on_every_device() {
    for device in soa_testing::all_devices() {
        for layout in layouts_on(&device) {
            CASES.into_iter().for_each(|case| narrow_on(&device, &layout, case));
        }
    }
}

#[test]
fn the_least_adapter_accumulates_across_segments() {
    let Some(device) = soa_testing::least_wgpu(Some(20 << 10)) else { return };
    narrow_on(&device, &AnyLayout::Soa, (3001, 700, Floats::Wild));
}

#[test]
fn numbers_of_64_bits_accumulate_on_every_device() {
    for device in soa_testing::all_devices().iter().filter(|device| has_f64(device)) {
        for (layout, case) in layouts_on(device).iter().cycle().zip(CASES) {
            let (entries, (tables, bits), wanted) = wide_cases::case(case);
            let [mut sums, mut least, mut most] =
                tables.map(|rows| device.upload(&table(&rows, layout)).unwrap());
            let mut bits = device.upload(&table(&bits, layout)).unwrap();
            let entries = device.upload(&table(&entries, layout)).unwrap();
            wide::launch(device, &entries, &mut sums, &mut least, &mut most, &mut bits).unwrap();
            let found = [sums, least, most].map(|table| table.download().unwrap().to_vec());
            let what = format!("{case:?} in {layout} on {}", device.info());
            wide_cases::assert_same(&(found, bits.download().unwrap().to_vec()), &wanted, &what);
        }
    }
}

#[test]
fn threads_change_no_bit() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    for (floats, threads) in [(Floats::Growing, 3), (Floats::Wild, 2), (Floats::Alike, 1)] {
        let case = (40_003, if threads == 1 { 1 } else { 50 }, floats);
        let (entries, (tables, bits), wanted) = wide_cases::case(case);
        let [mut sums, mut least, mut most] = tables.map(Table::<Wide>::from);
        let (entries, mut bits) = (Table::<_>::from(entries), Table::<_>::from(bits));
        with_threads(threads, || wide::run(&entries, &mut sums, &mut least, &mut most, &mut bits))
            .unwrap();
        let found = ([sums, least, most].map(|table| table.to_vec()), bits.to_vec());
        wide_cases::assert_same(&found, &wanted, &format!("{case:?}"));
        with_threads(threads, || narrow_on(&Device::open("cpu").unwrap(), &AnyLayout::Soa, case));
    }
}

#[test]
fn a_sum_is_rounded_once_to_the_nearest_even() {
    const TINY: f32 = f32::from_bits(1);
    const HALF: f32 = f32::EPSILON / 2.0;
    let cases: [(&[f32], f32); 12] = [
        (&[1.0, HALF], 1.0),
        (&[1.0, HALF, TINY], 1.0 + f32::EPSILON),
        (&[-1.0, -f32::EPSILON, -HALF], -1.0 - 2.0 * f32::EPSILON),
        (&[1.0, f32::EPSILON, HALF, -TINY], 1.0 + f32::EPSILON),
        (&[f32::MAX, f32::MAX, TINY, -f32::MAX, -f32::MAX], TINY),
        (&[f32::MAX, f32::MAX, -f32::MAX], f32::MAX),
        (&[-f32::MAX, -1.1e31], f32::NEG_INFINITY),
        (&[f32::MAX, 1e31], f32::MAX),
        (&[f32::MIN_POSITIVE, -TINY], f32::from_bits(0x7f_ffff)),
        (&[1e30, 3.5, -1e30], 3.5),
        (&[f32::INFINITY, -f32::MAX, f32::INFINITY], f32::INFINITY),
        (&[f32::INFINITY, f32::NEG_INFINITY], f32::NAN),
    ];
    for device in soa_testing::all_devices() {
        for (terms, wanted) in cases {
            let entries = terms.iter().map(|&value| Entry { slot: 1, spread: 1, value });
            let entries = device.upload(&Table::<_>::from_iter(entries)).unwrap();
            let mut sums = device.upload(&Table::<f32>::from(vec![-0.0, 0.0])).unwrap();
            add_one::launch(&device, &entries, &mut sums).unwrap();
            let sums = sums.download().unwrap().to_vec();
            let is_right = is_same(sums[0].into(), -0.0) && is_same(sums[1].into(), wanted.into());
            assert!(is_right, "{terms:?} give {sums:?} on {}", device.info());
        }
    }
}

#[kernel]
fn push<T: Record>(row: &T, list: &mut Append<T>) {
    list.push(*row);
}

fn listed<T: Record>(device: &Device, rows: &[T]) -> DeviceList<T> {
    let mut list = DeviceList::with_capacity(device, 3 * rows.len()).unwrap();
    push::launch(device, &device.upload(&Table::<T>::from(rows)).unwrap(), &mut list).unwrap();
    list
}

#[test]
fn a_list_gives_its_rows_and_takes_sums_in_those_that_it_has() {
    let entries =
        Vec::from_iter((0..300).map(|row| Entry { slot: row % 3, spread: 1, value: 0.5 }));
    for device in soa_testing::own_devices() {
        let (rows, mut sums) = (listed(&device, &entries), listed(&device, &[1.0; 4]));
        add_one::launch(&device, &rows, &mut sums).unwrap();
        assert_eq!(sums.download().unwrap().to_vec(), [51.0, 51.0, 51.0, 1.0], "{}", device.info());

        add_one::launch(&device, &rows, &mut listed(&device, &[1.0; 2])).unwrap();
        assert_eq!(fault(device.sync()), (2, Fault::IndexOutOfRange), "{}", device.info());
    }
}

#[test]
fn a_view_is_accumulated_to_and_nothing_beside_it() {
    let entries = Table::<_>::from_iter((0..40).map(|row| Entry {
        slot: row % 4,
        spread: 1,
        value: Numbers { unsigned: 1, signed: -1, float: 0.5 },
    }));
    for layout in layouts() {
        let [mut sums, mut least] = [(); 2].map(|()| table(&[Narrow::default(); 8], &layout));
        narrow::run(&entries, &mut sums.view_mut(2..6), &mut least.view_mut(1..5)).unwrap();
        let rows = sums.to_vec().into_iter().zip(least.to_vec());
        let rows = Vec::from_iter(rows.map(|(sum, least)| (sum.unsigned, sum.float, least.signed)));
        let (full, empty) = ((10, 5.0, -1), (0, 0.0, 0));
        assert_eq!(rows, [empty, (0, 0.0, -1), full, full, full, (10, 5.0, 0), empty, empty]);
    }
}

#[test]
fn the_plain_function_accumulates_into_slices() {
    let entry =
        Entry { slot: 1, spread: 3, value: Numbers { unsigned: 3, signed: -2, float: 0.5 } };
    let [mut sums, mut least] = [[Narrow::default(); 2]; 2];
    narrow(&entry, &mut Scatter::from(&mut sums[..]), &mut Scatter::from(&mut least[..]));
    assert_eq!(sums.map(|sum| (sum.unsigned, sum.signed, sum.float)), [(3, -2, 0.5), (6, -4, 1.0)]);
    assert_eq!(least.map(|least| (least.unsigned, least.signed)), [(0, -2); 2]);
}

#[kernel]
fn add_any<T: Record>(entry: &Entry<T>, sums: &mut Scatter<T, op::Add>) {
    sums.add(entry.slot, entry.value);
}

#[kernel]
fn or_floats(value: &f32, bits: &mut Scatter<f32, op::Or>) {
    bits.or(0, *value);
}

#[test]
fn a_field_that_cannot_be_accumulated_is_named() {
    let refusal = |result: Result<(), Error>| match result {
        Err(Error::Unsupported { reason, .. }) => reason,
        other => panic!("no refusal: {other:?}"),
    };
    let entries = Table::<_>::from_iter([Entry { slot: 0, spread: 1, value: (1.5_f32, 2_u8) }]);
    let reason = refusal(add_any::run(&entries, &mut Table::<_>::from_iter([(0.0, 0)])));
    assert!(reason.contains("`sums.1` with `op::Add`"), "{reason}");
    let reason = refusal(or_floats::run(&Table::<f32>::new(), &mut Table::<f32>::new()));
    assert!(reason.contains("`bits` with `op::Or`, which takes only `u32`"), "{reason}");

    let entries =
        Table::<_>::from_iter([Entry { slot: 0, spread: 1, value: (1.5_f32, -2_i64) }; 3]);
    let mut sums = Table::<_>::from_iter([(0.0, 0)]);
    add_any::run(&entries, &mut sums).unwrap();
    assert_eq!(sums.read(0), (4.5, -6));
}
