//! Files that are damaged, ambiguous or not CSV at all.

use soa_core::{Error, Record, Soa, Table};

use crate::{Hit, assert_has, read, refusal, utf16};

macro_rules! refusals {
    ($($name:ident: $content:expr => $message:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_has(&refusal::<Hit>($content), $message);
        }
    )*};
}

refusals! {
    empty_cell: "x,y,n\n1,,3\n" => "in.csv, line 2, column \"y\": the value is empty";
    null: "x,y,n\n1,NULL,3\n" => "line 2, column \"y\": \"NULL\" is not a number";
    spreadsheet_error_is_no_comment: "x,y,n\n#N/A,2,3\n" => "line 2, column \"x\": \"#N/A\"";
    label_that_may_be_a_comment: "id,x,y,n\n#1,1,2,3\n" => "line 2: this may be a comment";
    label_with_a_space_after_its_hash: "id,x,y,n\na,1,2,3\n# two,1,2,3\n" => "line 3: this may be a comment";
    label_with_a_hash_before_a_missing_value: "id;x;y;n\n#2;1,5;;3\n" => "line 2: this may be a comment";
    label_with_a_hash_before_nulls: "id,x,y,n\n#2,NA,NA,NA\n" => "line 2: this may be a comment";
    label_with_a_hash_between_blanks: "id x y n\na 1 2 3\n#2 1 2 3\n" => "line 3: this may be a comment";
    column_too_narrow_for_a_spreadsheet: "x,y,n\n1,2,3\n########,2,3\n" => "line 3, column \"x\": \"########\" is not a number";
    all_columns_too_narrow: "x y n\n1 2 3\n### ### ###\n" => "line 3, column \"x\": \"###\"";
    error_of_a_database: "x,y,n\n1,2,3\n#Error,2,3\n" => "line 3, column \"x\": \"#Error\"";
    error_in_small_letters: "x,y,n\n1,2,3\n#n/a,,\n" => "line 3, column \"x\": \"#n/a\"";
    unknown_word_before_values: "x,y,n\n1,2,3\n#Fehler,2,3\n" => "line 3: this may be a comment";
    unknown_words_before_a_value: "x,y,n\n1,2,3\n# no data,,3\n" => "line 3: this may be a comment";
    unknown_word_between_blanks: "x y n\n1 2 3\n#Fehler 2 3\n" => "line 3: this may be a comment";
    newer_spreadsheet_error: "x,y,n\n1,2,3\n#SPILL!,2,3\n" => "line 3, column \"x\": \"#SPILL!\"";
    german_spreadsheet_errors: "x;y;n\n1;2;3\n#NV;#WERT!;3\n" => "line 3, column \"x\": \"#NV\"";
    lines_count_as_in_an_editor:
        "Title\r\n\r\nx,y,n,note\r\n# c\r\n1,2,3,\"a\r\nb\nc\"\r\n1,?,3,d\r\n" => "line 8, column \"y\"";

    short_row: "x,y,n,note\n1,2,3,a\n1,2,3\n" => "line 3, column \"note\": the row has 3 cells and the header has 4";
    long_row: "x,y,n\n1,2,3\n1,5,2,3\n" => "line 3: the row has 4 cells and the header has 3";
    long_first_row: "x,y,n\n1,5,2,3\n1,2,3\n" => "line 2: the row has 4 cells";
    long_row_that_ends_in_an_empty_cell: "x,y,n,note\n1,2,3,\n1,5,2,3,\n" => "line 3: the row has 5 cells";
    short_row_that_ends_in_a_separator: "x,y,n,m,\n1,2,3,4,\n1,3,4,\n" => "line 3: the row has 4 cells";
    truncated_row: "x,y,n\n1,2,3\n1,2" => "line 3, column \"n\": the row has 2 cells and the header has 3; the file seems to be truncated";
    truncated_quote: "x,y,n,note\n1,2,3,\"a\n1,2,3,b\n" => "line 2: a quote is never closed";
    truncated_utf16: &utf16("\u{feff}x,y,n\n1,2,34", u16::to_le_bytes)[..25] => "truncated";
    stray_quotes: "x,y,n,note\n1,2,3,\"a\n1,2,3,\"b\n" => "line 2: cell 4 starts with a quote";
    digits_after_a_quote: "x,y,n\n\"1\"2,2,3\n" => "line 2: cell 1 starts with a quote";

    empty_file: "" => "in.csv: is empty";
    no_header: "1,2,3\n4,5,6\n" => "no header; add a first line that names the columns, such as x, y, n";
    row_above_the_header: "1,2,3\nx,y,n\n4,5,6\n" => "line 1: a row stands above the header on line 2";
    row_with_a_gap_above_the_header: "1,,3\nx,y,n\n4,5,6\n" => "line 1: a row stands above the header";
    two_files_joined: "x,y,n\n1,2,3\nx,y,n\n4,5,6\n" => "line 3, column \"x\": \"x\" repeats the header";
    total_below_the_rows: "id,x,y,n\n7,1,2,3\nTotal,1,2,3\n\n" => "line 3: the last row seems to be a total";
    units_below_the_header: "x,y,n\ncm,cm,1\n1,2,3\n" => "line 2, column \"x\": \"cm\" is not a number";

    comma_that_may_group_thousands: "x\ty\tn\n1,234\t2\t3\n" => "line 2, column \"x\": \"1,234\" may have a decimal mark or a thousands separator";
    point_that_may_group_thousands: "x;y;n\n1;2;3.000\n" => "line 2, column \"n\": \"3.000\" may have";
    thousands_among_decimal_points: "x,y,n\n0.5,2,3\n\"1,234\",2,3\n" => "line 3, column \"x\": \"1,234\" may have a decimal mark or a thousands separator, since line 2 has \"0.5\"";
    thousands_among_decimal_commas: "x;y;n\n1.234;0,5;3\n" => "line 2, column \"x\": \"1.234\" may have";
    usual_mark_in_doubt: "x\ty\tn\n1.234\t0,5\t3\n" => "line 2, column \"x\": \"1.234\" may have";
    doubt_among_both_marks: "x;y;n\n0.5;0,5;3\n1.234;2;3\n" => "line 3, column \"x\": \"1.234\" may have";
    both_marks_in_a_number: "x;y;n\n1.234,5;2;3\n" => "\"1.234,5\" is not a number";

    line_over_the_limit: format!("x,y,n\n1,2,3\n{}", "7".repeat(20 << 20)) => "line 3: the line is over the limit of 4 MiB";
    header_over_the_limit: "x".repeat(5 << 20) => "line 1: the line is over the limit of 4 MiB";
    columns_over_the_limit: format!("x,y,n{}\n", ",a".repeat(100_000)) => "line 1: there are more columns than the limit of 100000";
    only_a_utf16_mark: b"\xff\xfe" => "is empty";
    utf32: b"\xff\xfe\0\0x\0\0\0" => "is UTF-32 text";
    binary: b"\x7fELF\x02\x01\x01\0\0\0" => "is not text";
    workbook: b"PK\x03\x04\x14\0" => "is a spreadsheet";
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Energy {
    e: f64,
}

#[test]
fn one_column_hides_neither_a_null_nor_a_second_cell() {
    assert_eq!(
        read::<Energy>("Values of e\n\ne\r\r\n1.5\r\r\n# remark\n2\n"),
        [Energy { e: 1.5 }, Energy { e: 2.0 }]
    );
    for null in ["\"\"\n", "\n2\n", " \r\n2\n", "\n"] {
        let message = refusal::<Energy>(format!("e\n1\n{null}"));
        assert_has(&message, "line 3, column \"e\": the value is empty");
    }
    for error in ["########", "#NV", "#CALC!", "#Error", "#Num!", "#Div/0!", "#n/a", "#Type!"] {
        assert_has(&refusal::<Energy>(format!("e\n1\n{error}\n2\n")), "line 3, column \"e\": \"#");
    }
    assert_has(&refusal::<Energy>("e\n1,5\n"), "line 2: the row has 2 cells");
}

#[test]
fn control_characters_in_a_name_are_spelt_out() {
    let message = Table::<Hit>::read_file("a\x1b[2J\nb\u{202e}.csv").unwrap_err().to_string();
    assert_has(&message, r"a\u{1b}[2J\nb\u{202e}.csv: cannot be read");
}

#[test]
fn a_missing_file_and_a_folder_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let absent = folder.path().join("absent.csv");
    for (given, cause) in [(&*absent, "cannot be read"), (folder.path(), "is a folder")] {
        let Err(Error::File { path, reason, .. }) = Table::<Hit, Soa>::read_file(given) else {
            panic!("{given:?} was not refused as a file");
        };
        assert_eq!(path, given);
        assert_has(&reason, cause);
    }
}
