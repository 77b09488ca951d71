//! Fields from columns of other names.

use soa_core::{Grouped, ReadOptions, Record, Table};

use crate::assert_has;

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Point {
    x: u8,
    y: u8,
    c: [u8; 2],
}

const FIRST: Point = Point { x: 9, y: 9, c: [9; 2] };

/// The row of `text`. The table that it is added to must keep its own, whatever happens.
fn mapped(text: &str, pairs: &[(&str, &str)]) -> Result<[u8; 4], String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let mut table = Table::with_layout(Grouped::of::<Point>(&[("hot", &["y"])]).unwrap());
    table.push(FIRST);
    let options = pairs
        .iter()
        .fold(ReadOptions::new(), |options, &(field, column)| options.map(field, column));
    let outcome = table.extend_from_file(&file, &options).map_err(|error| error.to_string());
    assert_eq!((table.read(0), table.len()), (FIRST, 1 + usize::from(outcome.is_ok())));
    outcome.map(|()| table.read(1)).map(|Point { x, y, c: [a, b] }| [x, y, a, b])
}

#[test]
fn a_mapping_wins_over_a_name_and_may_swap_or_share_columns() {
    let text = "x,y,c0,c1,q/p\n1,2,3,4,5\n";
    assert_eq!(mapped(text, &[("x", "y"), ("y", "x")]), Ok([2, 1, 3, 4]));
    assert_eq!(mapped(text, &[("C_1", " Q/P"), ("point.y", "x")]), Ok([1, 1, 3, 5]));
}

#[test]
fn a_column_with_a_micro_sign_is_found_in_capitals() {
    assert_eq!(mapped("X_\u{39c}M,y,c0,c1\n1,2,3,4\n", &[("x", "x_\u{b5}m")]), Ok([1, 2, 3, 4]));
}

#[test]
fn a_whole_array_can_be_mapped_and_the_header_is_found_by_the_mapped_names() {
    let pairs = [("x", "a"), ("y", "b"), ("c", "cov")];
    assert_eq!(mapped("Run 7\nb;a;cov_1;cov_0\n1;2;3;4\n", &pairs), Ok([2, 1, 4, 3]));
}

#[test]
fn a_bad_mapping_is_named() {
    let refusal = |text, pairs| mapped(text, pairs).unwrap_err();
    let text = "x,y,c0,c1,Pt,PT\n1,2,3,4,5,6\n";
    assert_has(&refusal(text, &[("z", "x")]), "cannot map `z`");
    assert_has(
        &refusal(text, &[("x", "ptt")]),
        "`x` is mapped to the column \"ptt\", and there is none (nearest: \"Pt\"",
    );
    assert_has(&refusal(text, &[("x", "pt")]), "several");
    assert_eq!(mapped(text, &[("x", "PT")]), Ok([6, 2, 3, 4]));
    assert_has(&refusal("a,y,c0,c1\n1,2,3,4\n300,2,3,4\n", &[("x", "a")]), "line 3, column \"a\"");
}
