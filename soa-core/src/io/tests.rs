//! Several tables in one file, which the typed methods cannot reach.

use std::fs;

use super::{Destination, Need, find_leaves, parse_leaf, read, write};
use crate::record::{Field, Schema};
use crate::table::RawTable;
use crate::{AnyLayout, Record};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Track {
    x: f32,
    c: [u8; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Step {
    x: f32,
    #[soa(default = 5.0)]
    bz: f32,
    ok: bool,
}

const TRACK: Track = Track { x: 1.0, c: [2, 3] };
const STEP: Step = Step { x: 4.0, bz: -5.0, ok: true };

fn table<T: Field>(rows: &[T]) -> RawTable {
    RawTable::from_slice(rows, AnyLayout::Soa).unwrap()
}

/// Reads `text` into tables that hold one row already.
fn append(text: &str, step_needs: [Need; 3]) -> (Option<usize>, Vec<Track>, Vec<Step>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let (mut tracks, mut steps) = (table(&[TRACK]), table(&[STEP]));
    let mut destinations = [
        Destination::new("track", &mut tracks, vec![const { Need::Required }; 3]),
        Destination::new("step", &mut steps, step_needs.to_vec()),
    ];
    (
        read(file.path(), &mut destinations, &Default::default()).ok(),
        tracks.to_vec(),
        steps.to_vec(),
    )
}

#[test]
fn clashing_names_are_qualified_and_read_back() {
    let file = tempfile::NamedTempFile::new().unwrap();
    write(file.path(), &[("track", &table(&[TRACK])), ("step", &table(&[STEP]))]).unwrap();
    let text = fs::read_to_string(&file).unwrap();
    assert_eq!(text, "track.x,c0,c1,step.x,bz,ok\n1.0,2,3,4.0,-5.0,1\n");
    assert_eq!(
        append(&text, [const { Need::Required }; 3]),
        (Some(1), vec![TRACK; 2], vec![STEP; 2])
    );
}

#[test]
fn a_plain_name_fills_every_table_that_has_no_column_of_its_own() {
    let (_, tracks, steps) = append("x,c0,c1\n7,2,3\n", [const { Need::Optional }; 3]);
    assert_eq!((tracks[1].x, steps[1].x), (7.0, 7.0));
    let (_, tracks, steps) = append("x,c0,c1,step.x\n7,2,3,8\n", [const { Need::Optional }; 3]);
    assert_eq!((tracks[1].x, steps[1].x), (7.0, 8.0));
}

#[test]
fn leaves_that_are_not_read_are_default_or_blank() {
    let needs = [Need::Ignored, Need::Optional, Need::Ignored];
    let (_, _, steps) = append("x,c0,c1,ok\n1,2,3,rubbish\n", needs);
    assert_eq!(steps, [STEP, Step { x: 0.0, bz: 5.0, ok: false }]);
}

#[test]
fn a_failed_read_adds_no_rows() {
    let text = format!("x,c0,c1\n{}1,2,300\n", "1,2,3\n".repeat(20_000));
    assert_eq!(append(&text, [const { Need::Optional }; 3]), (None, vec![TRACK], vec![STEP]));
}

#[test]
fn tables_of_unequal_length_are_not_written() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = write(file.path(), &[("a", &table(&[TRACK; 2])), ("b", &table(&[STEP; 3]))]);
    assert!(error.unwrap_err().to_string().contains("`a` has 2 rows and `b` has 3"));
}

#[test]
fn a_users_name_is_matched_as_a_column_is() {
    let tables = [
        ("track", Schema::of::<Track>()),
        ("step", Schema::of::<Step>()),
        ("dt", Schema::of::<f32>()),
        ("shift", Schema::of::<[f32; 3]>()),
    ];
    assert_eq!(find_leaves("x", &tables), [(0, 0), (1, 0)]);
    assert_eq!(find_leaves("step.x", &tables), [(1, 0)]);
    assert_eq!(find_leaves(" C_1 ", &tables), [(0, 2)]);
    assert_eq!(find_leaves("dt", &tables), [(2, 0)]);
    assert_eq!(find_leaves("shift2", &tables), [(3, 2)]);
    assert_eq!(find_leaves("track.bz", &tables), []);
}

#[test]
fn a_users_value_has_no_decimal_comma() {
    let leaf = &Schema::of::<f32>().leaves()[0];
    assert_eq!(parse_leaf(" 1.5", leaf), Ok(0x3fc0_0000));
    assert_eq!(parse_leaf("1,5", leaf), Err("\"1,5\" is not a number".into()));
}
