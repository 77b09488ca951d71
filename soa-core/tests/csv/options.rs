//! Empty cells as `None`, and enums with data.

use soa_core::{ReadOptions, Record, Table};

use crate::{Hit, assert_has, read, refusal, written};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Particle {
    id: u8,
    mother: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Point {
    x: f32,
    y: f32,
    error: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Track {
    vertex: Option<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
enum Surface {
    Nowhere,
    Plane { z: f64 },
    Module(u16, Option<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Placed {
    surface: Surface,
}

const VERTEX: Point = Point { x: 1.0, y: 2.0, error: None };

fn mothers(text: &str) -> Vec<Option<u32>> {
    read::<Particle>(text).iter().map(|particle| particle.mother).collect()
}

fn mapped<T: Record>(text: &str, options: &ReadOptions) -> Vec<T> {
    let (file, mut table) = (tempfile::NamedTempFile::new().unwrap(), Table::<T>::new());
    std::fs::write(&file, text).unwrap();
    table.extend_from_file(&file, options).unwrap();
    table.to_vec()
}

#[test]
fn each_way_to_write_a_missing_value_is_none() {
    for none in ["", " ", "\"\"", "NA", "\"NA\"", "n/a", "#N/A", "<NA>", "NULL", "None", "\\N"] {
        for text in [
            format!("id,mother\n1,3.0\n2,{none}\n3,0\n"),
            format!("mother;id\r\n3;1\r\n{none};2\r\n0;3"),
            format!("mother\tid\n3\t1\n{none}\t2\n0\t3\n"),
        ] {
            assert_eq!(mothers(&text), [Some(3), None, Some(0)], "{text}");
        }
    }
    assert_eq!(mothers("id  mother\n1   NA\n\n2   7\n"), [None, Some(7)]);
}

#[test]
fn a_nan_and_a_bad_value_are_not_missing() {
    assert!(read::<Option<f32>>("value\nnan\n")[0].unwrap().is_nan());
    for bad in ["nan", "-1", "0.5", "#DIV/0!", "-"] {
        let message = refusal::<Particle>(format!("mother,id\n{bad},1\n"));
        assert_has(&message, &format!("line 2, column \"mother\": \"{bad}\""));
    }
    assert_has(&refusal::<Particle>("id,mother\n1,2\n3\n"), "line 3");
    // It may be `2,5` with a decimal comma, and no mother.
    assert_has(&refusal::<Particle>("id,mother\n1,2\n2,5,\n"), "line 3");
}

#[test]
fn a_variant_that_is_called_none_is_a_value() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    #[repr(u8)]
    enum Trigger {
        None,
        Muon,
    }
    let found = read::<Option<Trigger>>("value\nNone\nNA\nMuon\n");
    assert_eq!(found, [Some(Trigger::None), None, Some(Trigger::Muon)]);
}

#[test]
fn a_missing_value_in_another_field_suggests_an_option() {
    for cell in ["", "NA"] {
        assert_has(&refusal::<Hit>(format!("x,y,n\n1,2,{cell}\n")), "make the field an `Option`");
    }
    assert_has(&refusal::<u8>("value\n1\n\n"), "make the field an `Option`");
    assert!(!refusal::<Hit>("x,y,n\n1,2,three\n").contains("Option"));
}

#[test]
fn in_one_column_every_empty_line_is_none() {
    let rows = [None, Some(1_u8), None, None];
    assert_eq!(read::<Option<u8>>("value\n\n1\n# remark\n\r\n\n"), rows);
    assert_eq!(written(&rows, "out.csv"), "value\n\"\"\n1\n\"\"\n\"\"\n");
    let Some(path) = soa_testing::shared("cases/one_column_with_nulls.csv") else { return };
    let found = Table::<Option<i32>>::read_file(path).unwrap();
    assert_eq!(found, [Some(1), None, None, Some(9), Some(2)]);
}

#[test]
fn empty_cells_alone_are_a_row_only_if_every_field_is_optional() {
    type Pair = [Option<u8>; 2];
    let text = "value0,value1\n,\n\n1,\n \"\",\n";
    assert_eq!(read::<Pair>(text), [[None, None], [Some(1), None], [None, None]]);
    assert_eq!(mothers("id,mother\n,\n1,\n,\n"), [None]);
    assert_has(&refusal::<Pair>("label,value0,value1\n#12,,\n"), "line 2: this may be a comment");
    assert_has(&refusal::<Pair>("1,\nvalue0,value1\n1,2\n"), "a row stands above the header");
}

#[test]
fn an_optional_record_is_all_there_or_not_at_all() {
    let rows = [Some(VERTEX), None, Some(Point { error: Some(0.5), ..VERTEX })];
    let rows = rows.map(|vertex| Track { vertex });
    let text = "vertex.x,vertex.y,vertex.error\n1.0,2.0,\n,,\n1.0,2.0,0.5\n";
    assert_eq!((written(&rows, "out.csv"), read::<Track>(text)), (text.into(), rows.into()));
    for (row, column) in [("1,,", "y"), ("NA,2,", "x"), (",,0.5", "x")] {
        assert_has(
            &refusal::<Track>(format!("x,y,error\n1.5,2,3\n{row}\n")),
            &format!(
                "line 3, column \"{column}\": the value is missing, but other parts of `vertex`"
            ),
        );
    }
}

#[test]
fn a_flag_has_a_column_where_the_cells_cannot_tell() {
    let rows = [None, Some(None), Some(Some(4_u8))];
    assert_eq!(written(&rows, "out.csv"), "value.is_some_,value\n0,\n1,\n1,4\n");
    assert_eq!(written(&[None, Some(())], "out.csv"), "is_some\n0\n1\n");
    assert_has(&refusal::<Option<Option<u8>>>("value\n4\n"), "no column for `value.is_some_`");
}

#[test]
fn a_variant_needs_its_own_cells_and_no_others() {
    let rows = [Surface::Nowhere, Surface::Plane { z: 0.5 }, Surface::Module(7, None)];
    let rows = rows.map(|surface| Placed { surface });
    let header = "surface,surface.Plane.z,surface.Module0,surface.Module1\n";
    assert_eq!(written(&rows, "out.csv"), format!("{header}0,,,\n1,0.5,,\n2,,7,\n"));
    assert_eq!(read::<Placed>(format!("{header}Nowhere,9,9,9\nplane,0.5,NA,1\n2,0,7,\n")), rows);
    assert_has(
        &refusal::<Placed>(format!("{header}Plane,,7,1\n")),
        "line 2, column \"surface.Plane.z\": the value is missing, but `surface` is Plane",
    );
    assert_has(
        &refusal::<Placed>(format!("{header},1,,\n")),
        "column \"surface\": the value is empty",
    );
    assert_has(
        &refusal::<Option<Surface>>("value,z,Module0,Module1\n,1,,\n"),
        "column \"value\": the value is missing",
    );
}

#[test]
fn only_a_default_excuses_a_column() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Sparse {
        id: u8,
        #[soa(default = None)]
        vertex: Option<Point>,
        #[soa(default = Some(5))]
        layer: Option<u8>,
        #[soa(default = Surface::Nowhere)]
        surface: Surface,
    }
    assert_has(&refusal::<Particle>("id\n1\n"), "no column for `mother`; the file has");
    let plain = Sparse { id: 1, vertex: None, layer: Some(5), surface: Surface::Nowhere };
    assert_eq!(read::<Sparse>("id\n1\n"), [plain]);
    let found = read::<Sparse>("id,x,y,error,layer\n1,1,2,,\n");
    assert_eq!(found, [Sparse { vertex: Some(VERTEX), layer: None, ..plain }]);
    // The default has no value for a part of `Some` or of another variant.
    assert_has(&refusal::<Sparse>("id,x\n1,1\n"), "no column for `vertex.y`, `vertex.error`;");
    assert_has(&refusal::<Sparse>("id,surface\n1,1\n"), "no column for `surface.Plane.z`");
    assert_has(&refusal::<Sparse>("id,z\n1,1\n"), "no column for `surface`,");
}

#[test]
fn a_default_inside_an_option_fills_only_some() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Weighted {
        x: u8,
        #[soa(default = 3)]
        weight: u8,
    }
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Outer {
        #[soa(default = None)]
        hit: Option<Weighted>,
    }
    let rows = [Some(Weighted { x: 1, weight: 3 }), None];
    assert_eq!(read::<Outer>("x\n1\nNA\n"), rows.map(|hit| Outer { hit }));
}

#[test]
fn options_and_enums_are_mapped_as_a_whole() {
    let map = |field, column| ReadOptions::new().map(field, column);
    let orphan = [Particle { id: 1, mother: None }];
    assert_eq!(mapped::<Particle>("id,parent\n1,\n", &map("mother", "parent")), orphan);
    assert_eq!(mapped::<Particle>("id,mother,ok\n1,7,no\n", &map("mother.is_some", "ok")), orphan);
    let found = mapped::<Track>("pv.x,pv.y,pv.error\n1,2,\n", &map("vertex", "pv"));
    assert_eq!(found, [Track { vertex: Some(VERTEX) }]);
    for header in ["kind,kind.Plane.z,kind.Module.0,kind.Module.1", "kind,z,Module0,Module1"] {
        let found = mapped::<Placed>(&format!("{header}\n1,2,,\n"), &map("surface", "kind"));
        assert_eq!(found, [Placed { surface: Surface::Plane { z: 2.0 } }]);
    }
    assert_eq!(mapped::<Option<u8>>("id,n\n1,\n2,3\n", &map("value", "n")), [None, Some(3)]);
}
