//! Each line of the manual's table for moving from soa_derive, done on both.

use soa_core::prelude::*;
use soa_derive::StructOfArray;

#[derive(Clone, Copy, Debug, PartialEq, Record, StructOfArray)]
#[soa_derive(Clone)]
pub struct Hit {
    pub x: f32,
    pub layer: u8,
}

fn hit(i: u8) -> Hit {
    Hit { x: f32::from(i) / 2.0, layer: i.wrapping_mul(37) % 7 }
}

#[test]
fn the_same_operations_give_the_same_rows() {
    let (mut ours, mut theirs): (Table<Hit>, HitVec) =
        ((0..40).map(hit).collect(), (0..40).map(hit).collect());
    macro_rules! compare {
        () => {{
            assert_eq!(ours.columns().x, theirs.x);
            assert_eq!(ours.columns().layer, theirs.layer);
        }};
    }
    /// Code that is the same for both, with the same result.
    macro_rules! both {
        ($(|$hits:ident| $code:expr;)*) => {$(
            assert_eq!({ let $hits = &mut ours; $code }, { let $hits = &mut theirs; $code }, "{}", stringify!($code));
            compare!();
        )*};
    }
    both! {
        |hits| hits.push(hit(50));
        |hits| hits.insert(3, hit(51));
        |hits| hits.remove(7);
        |hits| hits.swap_remove(0);
        |hits| hits.pop();
        |hits| hits.replace(2, hit(54));
        |hits| hits.truncate(35);
        |hits| hits.retain(|hit| *hit.layer != 2);
        |hits| hits.resize(37, hit(52));
        |hits| { let mut tail = hits.split_off(20); hits.push(hit(53)); hits.append(&mut tail) };
        |hits| hits.iter_mut().for_each(|hit| *hit.x += f32::from(*hit.layer));
        |hits| hits.iter().rev().map(|hit| *hit.x).collect::<Vec<_>>();
        |hits| (hits.get(4).map(|hit| *hit.x), hits.get(99).is_none(), hits.len());
    }

    *ours.row_mut(1).x = 9.0;
    *theirs.index_mut(1).x = 9.0;
    assert_eq!(ours.row(1).read(), theirs.index(1).to_owned());
    ours.columns_mut().x[5] = -1.0;
    theirs.x[5] = -1.0;
    compare!();

    assert_eq!(ours.view(3..9).columns().x, theirs.slice(3..9).x);
    assert_eq!(ours.split_at(5).1.columns().x, theirs.as_slice().split_at(5).1.x);
    ours.view_mut(3..9).swap(0, 5);
    theirs.slice_mut(3..9).swap(0, 5);
    compare!();

    ours.sort_by_key(|hit| *hit.layer);
    theirs.as_mut_slice().sort_by_key(|hit| *hit.layer);
    compare!();
    ours.sort_by(|a, b| b.x.total_cmp(a.x));
    theirs.as_mut_slice().sort_by(|a, b| b.x.total_cmp(a.x));
    compare!();

    let columns = ours.columns();
    assert!(columns.x.iter().zip(columns.layer).eq(soa_derive::soa_zip!(&theirs, [x, layer])));
}
