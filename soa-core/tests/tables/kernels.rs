//! Kernels on views and lists.

use soa_core::prelude::*;

use crate::records::{Mixed, for_each_layout, rows};

#[kernel]
fn add_up(owner: &mut Mixed, list: &Offsets, items: Rows<Mixed>) {
    owner.flag = !owner.flag;
    for i in list.start..list.end {
        owner.inner.c[2] += items.get(i).inner.y;
    }
}

/// Lists of 0 to 4 items, and their owners after the kernel.
fn problem(len: usize) -> (Vec<Vec<Mixed>>, Vec<Mixed>) {
    let lists: Vec<_> = (0..len).map(|row| rows(row + row % 5).split_off(row)).collect();
    let mut owners = rows(len);
    for (owner, list) in owners.iter_mut().zip(&lists) {
        owner.flag = !owner.flag;
        owner.inner.c[2] += list.iter().map(|item| item.inner.y).sum::<f32>();
    }
    (lists, owners)
}

#[test]
fn a_kernel_on_views_touches_only_their_rows() {
    fn on_views<L: Layout + Default>() {
        let (lists, after) = problem(150);
        let lists = Lists::<Mixed, L>::from_iter(lists);
        // The items are a view too, which starts inside a block.
        let mut items = Table::<Mixed, L>::from(rows(5));
        items.extend_from_view(lists.items().as_view());
        for range in [0..0, 0..16, 1..2, 5..140, 32..97, 64..150] {
            let (mut owners, mut expected) = (Table::<Mixed, L>::from(rows(150)), rows(150));
            let offsets = lists.offsets().view(range.clone());
            add_up::run(&mut owners.view_mut(range.clone()), &offsets, &items.view(5..)).unwrap();
            expected[range.clone()].copy_from_slice(&after[range.clone()]);
            assert!(owners == expected, "{range:?} of {:?}", L::default());
        }
    }
    for_each_layout!(on_views);
}

#[test]
fn a_kernel_changes_a_vec_where_it_is() {
    let ((lists, after), mut owners) = (problem(77), rows(77));
    let lists = Lists::<Mixed>::from_iter(lists);
    add_up::run(&mut ViewMut::from(&mut owners[..]), lists.offsets(), lists.items()).unwrap();
    assert_eq!(owners, after);
}

#[test]
fn lists_upload_and_a_kernel_walks_them_on_every_device() {
    let (lists, after) = problem(77);
    let lists = Lists::<Mixed, Aosoa<8>>::from_iter(lists);
    for device in soa_testing::all_devices() {
        let mut owners = device.upload(&Table::<Mixed>::from(rows(77))).unwrap();
        let (offsets, items) =
            (device.upload(lists.offsets()).unwrap(), device.upload(lists.items()).unwrap());
        add_up::launch(&device, &mut owners, &offsets, &items).unwrap();
        assert_eq!(owners.download().unwrap(), after, "{device:?}");
        assert_eq!(
            Lists::from_parts(offsets.download().unwrap(), items.download().unwrap()).unwrap(),
            lists
        );
    }
}
