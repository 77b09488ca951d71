//! List columns, as `Lists` and as rows.

use arrow_array::{Array, Float32Array, Int32Array, ListArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;
use soa_core::{Aos, Lists, Offsets, ReadOptions, Record};

use crate::support::{Files, array, assert_refused, float_lists, structs};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Muon {
    pt: f32,
    eta: f32,
}

const PT: [&[f32]; 4] = [&[1.0, 2.0], &[], &[3.0], &[4.0, 5.0]];
const ETA: [&[f32]; 4] = [&[-1.0, -2.0], &[], &[-3.0], &[-4.0, -5.0]];

fn muons() -> Lists<Muon> {
    PT.iter().map(|list| list.iter().map(|&pt| Muon { pt, eta: -pt })).collect()
}

fn events() -> Files {
    let other = float_lists(&[&[], &[], &[], &[9.0]]);
    let event = array(Int32Array::from(vec![10, 11, 12, 13]));
    Files::new(
        &[
            ("event", event),
            ("Jet_pt", other),
            ("Muon_pt", float_lists(&PT)),
            ("Muon_eta", float_lists(&ETA)),
        ],
        3,
    )
}

#[test]
fn a_collection_is_lists_with_one_prefix_or_a_list_of_structs_or_a_struct_of_lists() {
    let flat = |lists: [&[f32]; 4]| array(Float32Array::from(lists.concat()));
    let items = structs(&[("eta", flat(ETA)), ("pt", flat(PT))]);
    let (item, offsets) = (
        Field::new_list_field(items.data_type().clone(), true),
        OffsetBuffer::from_lengths(PT.map(<[f32]>::len)),
    );
    let of_structs =
        Files::new(&[("Muon", array(ListArray::new(item.into(), offsets, items, None)))], 3);
    let of_lists = Files::new(
        &[("Muon", structs(&[("pt", float_lists(&PT)), ("eta", float_lists(&ETA))]))],
        3,
    );
    for files in [events(), of_structs, of_lists] {
        assert_eq!(files.each(|path| Lists::<Muon>::read_file(path, "muon")), Ok(muons()));
    }
}

#[test]
fn in_a_table_each_item_is_a_row_and_flat_columns_repeat() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Row {
        event: u8,
        pt: u8,
    }
    let expected =
        [(10, 1), (10, 2), (12, 3), (13, 4), (13, 5)].map(|(event, pt)| Row { event, pt });
    assert_eq!(events().rows(&ReadOptions::new().map("pt", "Muon_pt")), Ok(expected.into()));
}

#[test]
fn places_are_not_counted_from_zero_again_in_a_table_that_has_rows() {
    let options = ReadOptions::new().map("start", "Muon_pt.start").map("end", "Muon_pt.end");
    let twice = events().each(|path| {
        let mut offsets = soa_core::Table::<Offsets>::new();
        offsets.extend_from_file(path, &options).unwrap();
        offsets.extend_from_file(path, &options)
    });
    assert_refused(twice, &["Muon_pt.start", "from 0 again"]);
}

#[test]
fn the_places_of_the_lists_can_be_mapped() {
    let places = |end| {
        events().rows::<Offsets>(&ReadOptions::new().map("start", "Muon_pt.start").map("end", end))
    };
    assert_eq!(places("Muon_eta.end"), Ok(muons().offsets().to_vec()));
    assert_eq!(
        Vec::from_iter(places("Muon_pt.count").unwrap().iter().map(|offsets| offsets.end)),
        [2, 0, 1, 2]
    );
}

#[test]
fn lists_that_do_not_go_together_are_refused_and_nothing_is_added() {
    let uneven = events().each(|path| {
        let mut lists = muons();
        let outcome =
            lists.extend_from_file(path, "Muon", &ReadOptions::new().map("eta", "Jet_pt"));
        assert_eq!(lists, muons());
        outcome
    });
    assert_refused(
        uneven,
        &["row 0, column \"Muon_pt\": the list has 2 values, and that of \"Jet_pt\" has 0"],
    );
    assert_refused(
        events().each(|path| Lists::<Muon>::read_file(path, "Jet")),
        &["no column for `eta`"],
    );

    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Whole {
        pt: u8,
    }
    let files = Files::new(&[("pt", float_lists(&[&[1.0, 2.0], &[], &[3.0, 4.5]]))], 9);
    assert_refused(files.each(|path| Lists::<Whole>::read_file(path, "")), &["row 2,", "4.5"]);
    let flat = Files::new(&[("pt", array(Int32Array::from(vec![1])))], 9);
    assert_refused(
        flat.each(|path| Lists::<Whole>::read_file(path, "")),
        &["read it as a `Table`"],
    );
}

#[test]
fn lists_come_back_from_each_format_that_has_them() {
    let folder = tempfile::tempdir().unwrap();
    let only_empty = Lists::from_iter([[]; 3]);
    for name in ["a.parquet", "a.arrow", "a.arrows"] {
        for (lists, collection) in
            [(&muons(), "Muon"), (&muons(), ""), (&only_empty, "Muon"), (&Lists::new(), "Muon")]
        {
            lists.write_file(folder.path().join(name), collection).unwrap();
            assert_eq!(
                Lists::<Muon, Aos>::read_file(folder.path().join(name), collection).unwrap(),
                *lists
            );
        }
    }
    let csv = folder.path().join("a.csv");
    assert_refused(muons().write_file(&csv, "Muon"), &["holds no lists"]);
    std::fs::write(&csv, "pt,eta\n1,2\n").unwrap();
    assert_refused(Lists::<Muon>::read_file(csv, ""), &["only from Parquet, Arrow and ROOT"]);
}

#[test]
fn a_plain_column_does_not_silently_stand_in_for_a_list_of_the_same_collection() {
    let eta = array(Float32Array::from(vec![7.0; 4]));
    let files = Files::new(
        &[("eta", eta), ("Muon_pt", float_lists(&PT)), ("Muon_eta", float_lists(&ETA))],
        3,
    );
    for path in files.paths() {
        let read = |options: ReadOptions| {
            let mut table = soa_core::Table::<Muon>::new();
            table.extend_from_file(&path, &options.map("pt", "Muon_pt")).map(|()| table.read(0).eta)
        };
        assert_refused(
            read(ReadOptions::new()),
            &["`Muon.eta` could come from \"Muon_eta\" or from \"eta\""],
        );
        assert_eq!(read(ReadOptions::new().map("eta", "eta")).unwrap(), 7.0);
        assert_eq!(read(ReadOptions::new().map("eta", "Muon_eta")).unwrap(), -1.0);
    }
}
