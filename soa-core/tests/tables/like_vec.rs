//! Random operations do to a table what they do to a `Vec`.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use soa_core::prelude::*;

use crate::records::{Mixed, for_each_layout, rows};

/// Positions are taken modulo what the table allows at the time.
#[derive(Clone, Debug)]
enum Operation {
    Push,
    Pop,
    Insert(usize),
    Remove(usize),
    SwapRemove(usize),
    Truncate(usize),
    Resize(usize),
    Retain(u64),
    RetainMut(u64),
    /// The range, and how many rows to take from each end before dropping it.
    Drain(usize, usize, usize),
    Append(usize),
    SplitOff(usize),
    Extend(usize),
    ExtendFromSlice(usize),
    Reserve(usize),
    ShrinkTo(usize),
    Swap(usize, usize),
    CopyWithin(usize, usize, usize),
    ReversePart(usize, usize),
    SortPart(usize, usize),
    FillPart(usize, usize),
    Gather(Vec<usize>),
    ChangeThroughProxy(usize),
    CloneFrom(usize),
}

/// Around the ends of registers, blocks, and SoA's capacities.
fn size() -> impl Strategy<Value = usize> + Clone {
    let boundary = prop::sample::select(&[1, 3, 8, 16, 32, 64, 96][..]);
    (boundary, 0..3usize).prop_map(|(boundary, step)| boundary + step - 1)
}

fn operation() -> impl Strategy<Value = Operation> {
    let (at, range) = (0..1000usize, (0..1000usize, 0..1000usize));
    prop_oneof![
        Just(Operation::Push),
        Just(Operation::Pop),
        at.clone().prop_map(Operation::Insert),
        at.clone().prop_map(Operation::Remove),
        at.clone().prop_map(Operation::SwapRemove),
        size().prop_map(Operation::Truncate),
        size().prop_map(Operation::Resize),
        (1..5u64).prop_map(Operation::Retain),
        (1..5u64).prop_map(Operation::RetainMut),
        (range.clone(), 0..4usize).prop_map(|((a, b), taken)| Operation::Drain(a, b, taken)),
        size().prop_map(Operation::Append),
        at.clone().prop_map(Operation::SplitOff),
        size().prop_map(Operation::Extend),
        size().prop_map(Operation::ExtendFromSlice),
        size().prop_map(Operation::Reserve),
        size().prop_map(Operation::ShrinkTo),
        range.clone().prop_map(|(a, b)| Operation::Swap(a, b)),
        (range.clone(), at.clone()).prop_map(|((a, b), to)| Operation::CopyWithin(a, b, to)),
        range.clone().prop_map(|(a, b)| Operation::ReversePart(a, b)),
        range.clone().prop_map(|(a, b)| Operation::SortPart(a, b)),
        range.prop_map(|(a, b)| Operation::FillPart(a, b)),
        prop::collection::vec(at.clone(), 0..70).prop_map(Operation::Gather),
        at.prop_map(Operation::ChangeThroughProxy),
        size().prop_map(Operation::CloneFrom),
    ]
}

/// `new` is a row that neither has seen.
fn apply<L: Layout + Default>(
    operation: &Operation,
    table: &mut Table<Mixed, L>,
    vec: &mut Vec<Mixed>,
    new: Mixed,
) {
    use Operation::*;
    let len = vec.len();
    let range =
        |a: usize, b: usize| (a % (len + 1)).min(b % (len + 1))..(a % (len + 1)).max(b % (len + 1));
    /// The same call on both, with the same result.
    macro_rules! both {
        ($($call:tt)*) => { assert_eq!(table.$($call)*, vec.$($call)*) };
    }
    match *operation {
        Remove(_) | SwapRemove(_) | Swap(..) | Gather(_) | ChangeThroughProxy(_) if len == 0 => {}
        Push => both!(push(new)),
        Pop => both!(pop()),
        Insert(at) => both!(insert(at % (len + 1), new)),
        Remove(at) => both!(remove(at % len)),
        SwapRemove(at) => both!(swap_remove(at % len)),
        Truncate(len) => both!(truncate(len)),
        Resize(len) => both!(resize(len, new)),
        Retain(every) => {
            table.retain(|row| row.id % every != 1);
            vec.retain(|row| row.id % every != 1);
        }
        RetainMut(every) => {
            table.retain_mut(|row| std::mem::replace(row.id, *row.id / 3) % every == 0);
            vec.retain_mut(|row| {
                let id = row.id;
                row.id /= 3;
                id % every == 0
            });
        }
        Drain(a, b, taken) => {
            let (mut ours, mut theirs) = (table.drain(range(a, b)), vec.drain(range(a, b)));
            for _ in 0..taken {
                assert_eq!(ours.len(), theirs.len());
                assert_eq!((ours.next(), ours.next_back()), (theirs.next(), theirs.next_back()));
            }
        }
        Append(count) => {
            let mut other = Table::<Mixed, Aosoa<5>>::from(rows(count));
            table.append(&mut other);
            vec.extend(rows(count));
            assert!(other.is_empty());
        }
        SplitOff(at) => both!(split_off(at % (len + 1))),
        Extend(count) => both!(extend(rows(count).iter().filter(|row| !row.flag))),
        ExtendFromSlice(count) => both!(extend_from_slice(&rows(count))),
        Reserve(count) => {
            table.reserve_exact(count);
            assert!(table.capacity() >= len + count);
        }
        ShrinkTo(capacity) => both!(shrink_to(capacity)),
        Swap(a, b) => both!(swap(a % len, b % len)),
        CopyWithin(a, b, to) => both!(copy_within(range(a, b), to % (len - range(a, b).len() + 1))),
        ReversePart(a, b) => {
            table.view_mut(range(a, b)).reverse();
            vec[range(a, b)].reverse();
        }
        SortPart(a, b) => {
            table.view_mut(range(a, b)).sort_by_key(|row| row.id % 7);
            vec[range(a, b)].sort_by_key(|row| row.id % 7);
        }
        FillPart(a, b) => {
            table.view_mut(range(a, b)).fill(new);
            vec[range(a, b)].fill(new);
        }
        Gather(ref indices) => {
            let indices: Vec<usize> = indices.iter().map(|index| index % len).collect();
            *table = table.gather(&indices);
            *vec = indices.iter().map(|&index| vec[index]).collect();
        }
        ChangeThroughProxy(at) => {
            let (mut row, plain) = (table.row_mut(at % len), &mut vec[at % len]);
            *row.outer.c[at % 5] += 1.0;
            plain.outer.c[at % 5] += 1.0;
            row.inner.write(new.inner);
            plain.inner = new.inner;
            assert_eq!(row.read(), *plain);
        }
        CloneFrom(len) => {
            table.clone_from(&rows(len).into());
            *vec = rows(len);
        }
    }
}

fn behaves_as_a_vec<L: Layout + Default>(len: usize, operations: &[Operation]) {
    let (mut table, mut vec) = (Table::<Mixed, L>::from(rows(len)), rows(len));
    for (step, operation) in operations.iter().enumerate() {
        apply(operation, &mut table, &mut vec, Mixed::numbered(1000 + step));
        assert_eq!(table.to_vec(), vec, "{:?} after {operation:?}", L::default());
    }
    assert!(table.iter().rev().map(|row| row.read()).eq(vec.iter().rev().copied()));
    assert!(table.into_iter().eq(vec));
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_layout_behaves_as_a_vec(len in size(), operations in prop::collection::vec(operation(), 1..30)) {
        for_each_layout!(behaves_as_a_vec, len, &operations);
    }
}

#[test]
fn tables_print_and_compare_as_their_rows_do() {
    let (table, vec) = (Table::<Mixed, Soa>::from(rows(3)), rows(3));
    assert_eq!(format!("{table:?}"), format!("{vec:?}"));
    assert_eq!(table, table.to_layout::<Aosoa<2>>());
    assert_ne!(table.view(..2), table.view(1..));
    assert_ne!(table, vec[..2]);
}

#[test]
fn a_retain_that_panics_removes_nothing() {
    let mut table = Table::<Mixed>::from(rows(9));
    let retain = std::panic::AssertUnwindSafe(|| {
        table.retain(|row| *row.r#type.0 > -5 && !*row.flag || panic!())
    });
    assert!(std::panic::catch_unwind(retain).is_err());
    assert_eq!(table, rows(9));
}
