//! Views, iterators, columns and slices.

use rayon::prelude::*;
use soa_core::prelude::*;

use crate::records::{Mixed, for_each_layout, rows};

#[test]
fn chunks_are_those_of_a_slice_from_either_end() {
    fn chunks<L: Layout + Default>() {
        for (len, size) in [(0, 3), (9, 3), (10, 3), (70, 32), (5, usize::MAX)] {
            let (table, vec) = (Table::<Mixed, L>::from(rows(len)), rows(len));
            let (mut ours, mut theirs) = (table.chunks(size), vec.chunks(size));
            while theirs.len() > 0 {
                assert_eq!(ours.len(), theirs.len());
                assert_eq!(
                    ours.next_back().map(|view| view.to_vec()).as_deref(),
                    theirs.next_back()
                );
                assert_eq!(ours.next().map(|view| view.to_vec()).as_deref(), theirs.next());
            }
            assert!(ours.next().is_none());
        }
    }
    for_each_layout!(chunks);
}

#[test]
fn skipping_from_either_end_is_as_on_a_slice() {
    let (table, vec) = (Table::<Mixed>::from(rows(11)), rows(11));
    for (front, back) in (0..13).flat_map(|front| (0..13).map(move |back| (front, back))) {
        let (mut ours, mut theirs) = (table.iter(), vec.iter().copied());
        assert_eq!(ours.nth_back(back).map(|row| row.read()), theirs.nth_back(back));
        assert_eq!(ours.nth(front).map(|row| row.read()), theirs.nth(front));
        assert_eq!(ours.count(), theirs.count());
        let (mut ours, mut theirs) = (table.chunks(3), vec.chunks(3));
        assert_eq!(ours.nth(front).map(|view| view.to_vec()).as_deref(), theirs.nth(front));
        assert_eq!(ours.nth_back(back).map(|view| view.to_vec()).as_deref(), theirs.nth_back(back));
        assert_eq!(ours.len(), theirs.len());
    }
}

#[test]
fn the_halves_of_a_table_change_on_two_threads() {
    fn halves<L: Layout + Default>() {
        let mut table = Table::<Mixed, L>::from(rows(21));
        let (mut left, right) = table.split_at_mut(10);
        std::thread::scope(|scope| {
            scope.spawn(|| left.iter_mut().for_each(|row| *row.id = 1));
            scope.spawn(|| right.into_iter().for_each(|row| *row.id = 2));
        });
        let expected = |row| Mixed { id: if row < 10 { 1 } else { 2 }, ..Mixed::numbered(row) };
        assert_eq!(table, (0..21).map(expected).collect::<Vec<_>>());
    }
    for_each_layout!(halves);
}

#[test]
fn parallel_iterators_visit_each_row_once_and_in_place() {
    fn parallel<L: Layout + Default>() {
        let mut table: Table<Mixed, L> = rows(1000).into_par_iter().collect();
        assert_eq!(table, rows(1000));
        table.par_iter_mut().enumerate().for_each(|(index, row)| *row.id = index as u64);
        table.par_chunks_mut(7).for_each(|mut chunk| *chunk.row_mut(0).id += 5000);
        let ids: Vec<u64> = table.par_iter().map(|row| *row.id).collect();
        assert!(ids.into_iter().eq((0..1000).map(|id| if id % 7 == 0 { id + 5000 } else { id })));
        assert_eq!(
            table.par_chunks(300).map(|chunk| chunk.len()).collect::<Vec<_>>(),
            [300, 300, 300, 100]
        );
    }
    for_each_layout!(parallel);
}

#[test]
fn rows_out_of_range_are_none() {
    let mut table = Table::<Mixed>::from(rows(4));
    assert_eq!(table.last().map(|row| row.read()), Some(Mixed::numbered(3)));
    assert_eq!(table.view(1..3).first().map(|row| *row.id), Some(u64::MAX - 1));
    assert!(table.view(1..3).get(2).is_none() && table.view_mut(4..).last_mut().is_none());
}

#[test]
#[should_panic(expected = "rows 2..4 of a table of 3 rows")]
fn a_view_of_a_view_cannot_reach_past_it() {
    let _ = Table::<Mixed>::from(rows(9)).view(..3).view(2..=3);
}

#[test]
fn soa_columns_are_slices_that_change_together() {
    let mut table = Table::<Mixed, Soa>::from(rows(40));
    assert_eq!(table.view(2..5).columns().inner.c[1], [34.0, 50.0, 66.0]);
    let columns = table.view_mut(38..).into_columns();
    columns.inner.y.swap_with_slice(columns.inner.c[0]);
    assert_eq!(table.columns().inner.y[37..], [592.0, 609.0, 625.0]);
    assert!(Table::<Mixed, Soa>::new().columns().id.is_empty());
}

#[derive(Clone, Copy, Debug, PartialEq, Record, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Point([f32; 3]);

#[test]
fn a_vec_of_pod_rows_becomes_a_table_and_a_vec_again_where_it_is() {
    let mut points = Vec::with_capacity(9);
    points.extend((0..7).map(|i| Point([i as f32; 3])));
    let address = points.as_ptr();
    let mut table = Table::from_vec(points);
    assert_eq!(table.capacity(), 9);
    table.as_mut_slice()[2].0[1] = -1.0;
    assert_eq!((table.as_slice().as_ptr(), table.read(2)), (address, Point([2.0, -1.0, 2.0])));

    let device = Device::open("cpu").unwrap();
    assert_eq!(device.upload(&table).unwrap().download().unwrap(), table);

    let points = table.into_vec();
    assert_eq!((points.as_ptr(), points.len(), points.capacity()), (address, 7, 9));
}

#[test]
fn a_table_that_was_a_vec_grows_and_a_table_becomes_a_vec_that_grows() {
    for len in [0, 1, 7] {
        let mut table = Table::from_vec(vec![Point([1.0; 3]); len]);
        table.push(Point([2.0; 3]));
        let (address, mut points) = (table.as_slice().as_ptr(), table.into_vec());
        assert_eq!(points.as_ptr(), address);
        points.resize(100, Point([3.0; 3]));
        assert_eq!(points[len..len + 2], [Point([2.0; 3]), Point([3.0; 3])]);
    }
    assert!(Table::<Point, Aos>::new().into_vec().is_empty());
}

#[test]
fn a_slice_with_padding_is_a_view_where_it_is() {
    let mut vec = rows(50);
    assert_eq!(View::from(&vec[..]).view(3..).as_slice().as_ptr(), &raw const vec[3]);
    ViewMut::from(&mut vec[10..]).copy_from_view(Table::<Mixed, Soa>::from(rows(40)).as_view());
    assert_eq!(vec, [rows(10), rows(40)].concat());
}
