//! R's row names, and what pandas writes with `sep=' '`.

use soa_core::Record;

use crate::{HITS, Hit, assert_has, read, refusal};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Gaps {
    a: Option<i32>,
    b: Option<i32>,
}

fn gaps(content: &str) -> Vec<[Option<i32>; 2]> {
    read::<Gaps>(content).into_iter().map(|Gaps { a, b }| [a, b]).collect()
}

#[test]
fn row_names_have_no_cell_in_the_header() {
    let table = "\"x\" \"y\" \"n\" \"note\"\n\"1\" 1.5 -2.25 3 \"a\"\n\"b\" 1000 0.5 -4 NA\n";
    for separator in [" ", "\t", ",", ";"] {
        assert_eq!(read::<Hit>(table.replace(' ', separator)), HITS);
        assert_eq!(
            read::<f32>("\"value\"\n\"1\" 7\n\"2\" 8\n".replace(' ', separator)),
            [7.0, 8.0]
        );
    }
    assert_eq!(gaps("\"a\" \"b\"\n\"1\" NA 5\n\"2\" 6 NA\n"), [[None, Some(5)], [Some(6), None]]);
    assert_eq!(gaps("\"a\",\"b\"\n\"1\",5,\n\"2\",6,7\n"), [[Some(5), None], [Some(6), Some(7)]]);
    assert_has(&refusal::<Gaps>("\"a\" \"b\"\n\"1\" 4 5\n\"2\" 6\n"), "line 3");
}

#[test]
fn a_surplus_cell_is_no_row_name_without_the_quotes_of_r() {
    assert_has(&refusal::<Gaps>("a b\n1 4 5\n2 6 7\n"), "row.names = FALSE");
    for content in ["a,b\n\"1\",4,5\n", "\"a\",\"b\"\n1,4,5\n", "\"a\",\"b\"\n\"1\",\"4\",\"5\"\n"]
    {
        assert_has(&refusal::<Gaps>(content), "the row has 3 cells and the header has 2");
    }
    for content in ["\"a\",\"b\",\n\"1\",5,\n", "\"a\" \"b\"\n\"1\" 5 #remark\n"] {
        assert_eq!(gaps(content), [[Some(1), Some(5)]]);
    }
}

#[test]
fn a_decimal_comma_does_not_make_a_label_a_row_name() {
    let content = "\"name\",\"a\",\"b\"\n\"u\",1,2,5\n\"v\",3,4,25\n";
    assert_has(&refusal::<Gaps>(content), "the row has 4 cells and the header has 3");
}

#[test]
fn row_names_are_not_guessed_at_if_every_row_may_lack_a_value() {
    let empty_column = "\"a\" \"b\"\n\"1\" 5 \n\"2\" 6 \n";
    let contents = [" ", "\t", ","].map(|separator| empty_column.replace(' ', separator));
    for content in contents.iter().map(String::as_str).chain(["\"a\" \"b\"\n\"1\" 5 \n\"2\"  6\n"])
    {
        assert_has(&refusal::<Gaps>(content), "line 1: each row may start with a row name");
    }
}

#[test]
fn single_spaces_keep_missing_values_in_their_columns() {
    let expected = [[None, Some(4)], [Some(5), None], [None, None], [Some(6), Some(7)]];
    for content in [
        "a b\n 4\n5 \n \n6 7\n",
        "a note b\n \"x y\" 4\n5  \n  \n6  7\n",
        " a b\n0  4\n1 5 \n2  \n3 6 7\n",
        " a b note\n0  4 \n1 5  \n2   \n3 6 7 \n",
        "id a b\n0  4\n1 5 \n2  \n3 6 7\n",
        "  a b\n0 \"x y\"  4\n0 z 5 \n1 z  \n1  6 7\n",
    ] {
        assert_eq!(gaps(content), expected, "{content:?}");
    }
    assert_eq!(read::<Option<u8>>(" value\n0 \n1 9\n"), [None, Some(9)]);
    assert_eq!(read::<Hit>(" x y n\n0 1.5 -2.25 3\n1 1000 0.5 -4\n"), HITS);
    assert_has(&refusal::<Hit>(" x y n\n0 1.5 -2.25 3\n1  0.5 -4\n"), "line 3, column \"x\"");
    assert_has(&refusal::<Gaps>(" a b\n0 4 5\n1 6\n"), "line 3");
}

#[test]
fn spaces_that_may_be_padding_are_no_gaps() {
    for content in
        [" a b\n 1 2\n10 3\n", " a b\n1 2\n10 3\n", "a b\n1  2\n10 3\n", "a b\n1 2 \n10 3 \n"]
    {
        assert_eq!(gaps(content), [[Some(1), Some(2)], [Some(10), Some(3)]], "{content:?}");
    }
    assert_has(&refusal::<Gaps>("a b\n 1\n 2 3\n"), "the row has 1 cell and the header has 2");
    for content in [" a b\n0  4\n1 5 \n", " a b\n0 4 \n1 5 \n", " a b\n0 4 #5\n"] {
        assert_has(&refusal::<Gaps>(content), "line 1: the header starts with a space");
    }
}
