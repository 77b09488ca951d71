//! Tables of records that hold an `Option` or an enum with data, and so are not stored as they are.

use soa_core::Schema;
use soa_core::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Record)]
enum Surface {
    Nowhere,
    Plane { z: f64 },
    Module(u16, Option<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Hit {
    layer: u8,
    #[soa(group = "links")]
    mother: Option<u32>,
    surface: Surface,
    twice: Option<Option<bool>>,
    pairs: [(u8, Option<f32>); 2],
}

fn hit(i: usize) -> Hit {
    let some = |every: usize| i.is_multiple_of(every).then_some(i as u8);
    let surfaces =
        [Surface::Nowhere, Surface::Plane { z: i as f64 }, Surface::Module(i as u16, some(2))];
    Hit {
        layer: i as u8,
        mother: some(2).map(u32::from),
        surface: surfaces[i % 3],
        twice: [None, Some(None), Some(Some(false)), Some(Some(true))][i % 4],
        pairs: [5, 7].map(|every| (every as u8, some(every).map(f32::from))),
    }
}

#[test]
fn leaves_have_distinct_paths_and_places() {
    let schema = Schema::of::<Hit>();
    let paths = Vec::from_iter(schema.leaves().iter().map(|leaf| leaf.path())).join(" ");
    assert_eq!(
        paths,
        "layer mother.is_some mother surface surface.Plane.z surface.Module.0 surface.Module.1.is_some \
         surface.Module.1 twice.is_some_ twice.is_some twice pairs[0].0 pairs[0].1.is_some pairs[0].1 \
         pairs[1].0 pairs[1].1.is_some pairs[1].1"
    );
    let mut taken = vec![false; schema.size()];
    for leaf in schema.leaves() {
        let bytes = &mut taken[leaf.offset()..][..leaf.ty().size()];
        assert!(
            leaf.offset().is_multiple_of(bytes.len()) && !bytes.contains(&true),
            "{}",
            leaf.path()
        );
        bytes.fill(true);
    }
}

fn behaves_as_a_vec<L: Layout + Default>() {
    let mut rows = Vec::from_iter((0..150).map(hit));
    let mut table = Table::<Hit, L>::from(&rows[..100]);
    table.extend_from_slice(&rows[100..]);
    assert_eq!(table, rows);

    assert_eq!(table.remove(3), rows.remove(3));
    table.insert(40, hit(7));
    rows.insert(40, hit(7));
    table.row_mut(5).write(hit(6));
    rows[5] = hit(6);
    table.row_mut(8).mother.write(None);
    rows[8].mother = None;
    assert_eq!(Vec::from_iter(table.iter().map(|row| row.read())), rows);
    assert_eq!(table.row(1).surface.read(), rows[1].surface);

    assert_eq!(table.to_layout::<Aos>().into_vec(), rows);
    assert_eq!(table.to_layout::<Soa>(), rows);
    assert_eq!(table.to_layout::<Aosoa<8>>(), rows);
    for device in soa_testing::all_devices() {
        assert_eq!(device.upload(&table).unwrap().download().unwrap(), rows, "{device:?}");
    }
}

#[test]
fn every_layout_keeps_the_rows() {
    behaves_as_a_vec::<Aos>();
    behaves_as_a_vec::<Soa>();
    behaves_as_a_vec::<Aosoa<3>>();
    behaves_as_a_vec::<Grouped>();
}
