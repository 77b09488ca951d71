use soa_core::prelude::*;

#[derive(Clone, Copy, Default, Record)]
struct Hit {
    x: f32,
}

#[kernel]
fn copy(to: &mut Hit, from: &Hit) {
    to.x = from.x;
}

fn two_mutable_views(hits: &mut Table<Hit>) {
    let (mut a, mut b) = (hits.view_mut(..2), hits.view_mut(1..));
    a.swap(0, 1);
    b.swap(0, 1);
}

fn a_row_while_writing(mut hits: ViewMut<'_, Hit>) -> f32 {
    let row = hits.row(0);
    hits.fill(Hit::default());
    *row.x
}

fn columns_while_growing(hits: &mut Table<Hit>) -> f32 {
    let columns = hits.columns();
    hits.push(Hit::default());
    columns.x[0]
}

fn one_table_twice(hits: &mut Table<Hit>) {
    copy::run(&mut hits.as_view_mut(), &hits.as_view()).unwrap();
}

fn main() {}
