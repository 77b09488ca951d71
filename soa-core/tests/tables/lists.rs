//! Lists of varying length.

use soa_core::prelude::*;

use crate::records::{Mixed, for_each_layout, rows};

fn nested() -> Vec<Vec<Mixed>> {
    [3, 0, 40, 1, 0].into_iter().map(rows).collect()
}

#[test]
fn lists_hold_what_a_vec_of_vecs_holds() {
    fn hold<L: Layout + Default>() {
        let (mut lists, mut expected) = (Lists::<Mixed, L>::from_iter(nested()), nested());
        lists.list_mut(2).reverse();
        expected[2].reverse();
        assert_eq!(format!("{lists:?}"), format!("{expected:?}"));
        assert_eq!(
            lists.gather(&[2, 1, 2]),
            Lists::<Mixed>::from_iter([2, 1, 2].map(|i| expected[i].clone()))
        );
        assert!(lists.iter().rev().map(|list| list.len()).eq([0, 1, 40, 0, 3]));
        assert!(expected.iter().zip(&lists).all(|(expected, list)| list == *expected));
        lists.truncate(2);
        assert_eq!((lists.len(), lists.items().len()), (2, 3));
    }
    for_each_layout!(hold);
}

#[test]
fn a_list_that_fails_half_way_leaves_no_items_behind() {
    let mut lists = Lists::<Mixed>::from_iter(nested());
    let failing = (0..5).map(|row| if row < 3 { Mixed::numbered(row) } else { panic!() });
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| lists.push(failing))).is_err()
    );
    assert_eq!(lists, Lists::<Mixed>::from_iter(nested()));
}

#[test]
fn offsets_that_do_not_fit_their_items_are_refused() {
    let refusal = |ranges: [(u32, u32); 2]| {
        let offsets = ranges.map(|(start, end)| Offsets { start, end });
        Lists::<Mixed>::from_parts(offsets.into(), rows(5).into()).unwrap_err().to_string()
    };
    assert_eq!(refusal([(0, 2), (3, 5)]), "list 1 is the items 3..5, but must go up from 2");
    assert_eq!(refusal([(0, 6), (6, 5)]), "list 1 is the items 6..5, but must go up from 6");
    assert_eq!(refusal([(0, 2), (2, 4)]), "the lists hold 4 items, but the table has 5");
}
