//! The same two rows, as different programs and people save them.

use crate::{HITS, Hit, read, utf16};

const WITH_TEXT: &str = "x,y,n,note\r\n1.5,-2.25,3,µ 𝜇\r\n1000,0.5,-4,\r\n";

macro_rules! forms {
    ($($name:ident: $content:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_eq!(read::<Hit>($content), HITS);
        }
    )*};
}

forms! {
    clean: "x,y,n\n1.5,-2.25,3\n1000,0.5,-4\n";
    no_last_line_break: "x,y,n\n1.5,-2.25,3\n1000,0.5,-4";
    crlf: "x,y,n\r\n1.5,-2.25,3\r\n1000,0.5,-4\r\n";
    cr_alone: "x,y,n\r1.5,-2.25,3\r1000,0.5,-4\r";
    doubled_cr: "x,y,n\r\r\n1.5,-2.25,3\r\r\n1000,0.5,-4\r\r\n";
    dos_end_of_file: "x,y,n\r\n1.5,-2.25,3\r\n1000,0.5,-4\r\n\x1a";

    byte_order_mark: "\u{feff}\"x\",y,n\n1.5,-2.25,3\n1000,0.5,-4\n";
    utf16_little_endian: utf16(&format!("\u{feff}{WITH_TEXT}"), u16::to_le_bytes);
    utf16_big_endian: utf16(&format!("\u{feff}{WITH_TEXT}"), u16::to_be_bytes);
    utf16_little_endian_without_a_mark: utf16(WITH_TEXT, u16::to_le_bytes);
    utf16_big_endian_without_a_mark: utf16(WITH_TEXT, u16::to_be_bytes);
    utf16_that_ends_in_a_replacement_character: utf16("x,y,n,note\n1.5,-2.25,3,\n1000,0.5,-4,\u{fffd}", u16::to_le_bytes);
    byte_order_mark_twice: "\u{feff}\u{feff}x,y,n\n1.5,-2.25,3\n1000,0.5,-4\n";
    latin1_after_a_byte_order_mark: b"\xef\xbb\xbfx,y,n\n1.5\xa0,-2.25,3\n1000,0.5,-4\n";
    latin1_in_an_unused_column: b"x,\xb5m,y,n\n1.5,Gen\xe8ve\0,-2.25,3\n1000,\xff,0.5,-4\n";

    semicolons_with_decimal_commas: "x;y;n\n1,5;-2,25;3\n1,0E+03;0,5;-4\n";
    semicolons_with_three_decimals: "x;y;n\n1,500;-2,250;3\n1000;0,500;-4\n";
    semicolons_with_decimal_points: "x;y;n\n1.500;-2.25;3\n1000;0.5;-4\n";
    both_marks_beyond_doubt: "x;y;n\n1,500;-2,25;3\n1.0e3;0.5;-4\n";
    excel_separator_line: "sep=;\nx;y;n\n1,5;-2,25;3\n1000;0,5;-4\n";
    quoted_decimal_commas: "x,y,n\n\"1,5\",\"-2,25\",3\n1000,\"0,5\",-4\n";
    tabs: "x\tmy note\ty\tn\n1.5\t\t-2.25\t3\n1000\ta, b\t0.5\t-4\n";
    tabs_with_decimal_commas: "x\ty\tn\n1,500\t-2,25\t3\n1000\t0,5\t-4\n";
    bars: "x|y|n\n1.5|-2.25|3\n1000|0.5|-4\n";
    runs_of_spaces: "     x      y   n\n   1.5  -2.25   3  \n  1000 \t  0.5  -4\n";
    runs_of_spaces_with_quotes: "note x y n\n\"a b\" 1.5 -2.25 3\n\"\"  1000 0.5 -4\n";
    spaces_around_cells: " x , y , n , note\n 1.5 , -2.25 , 3\u{a0}, \"a, b\" \n1000, \"0.5\", -4, c\n";

    all_quoted: "\"x\",\"y\",\"n\"\n\"1.5\",\"-2.25\",\"3\"\n\"1000\",\"0.5\",\"-4\"\n";
    quoted_separators_and_line_breaks:
        "x,\"a\nnote\",y,n\n1.5,\"9,9\n# \"\"9\"\",9\n\",-2.25,3\n1000,\"\",0.5,-4\n";
    quote_within_a_cell: "x,note,y,n\n1.5,5\" disk,-2.25,3\n1000,3\" disk,0.5,-4\n";

    comments: "# a \"run\n#\nx,y,n\n# 9,9,9\n1.5,-2.25,3\n  #b,\"\n#9,9,9\n1000,0.5,-4\n# end";
    comments_with_the_cells_of_a_row:
        "id,x,y,n\n# by hand, at night, in May, twice\na,1.5,-2.25,3\n# padded,,,\n#####\nb,1000,0.5,-4\n";
    comments_with_as_many_words_as_columns: "x y n\n# event 1\n1.5 -2.25 3\n### NEXT one\n1000 0.5 -4\n";
    total_that_is_commented_out: "x,y,n\n1.5,-2.25,3\n1000,0.5,-4\n# Total,-1.75,-1\n#X,Y,N\n";
    comments_after_rows: "x,y,n\n1.5,-2.25,3 # good, or so\n1000,0.5,-4\t#bad\n";
    hash_within_a_cell: "x,note,y,n\n1.5,run #1,-2.25,3\n1000,#2,0.5,-4\n";
    quoted_label_with_a_hash: "id,x,y,n\n\"# one\",1.5,-2.25,3\n\"#2\",1000,0.5,-4\n";
    many_comments: "# licence\n".repeat(500) + "x,y,n\n1.5,-2.25,3\n1000,0.5,-4\n";
    comment_that_names_the_fields: "# n y x\nx y n\n1.5 -2.25 3\n1000 0.5 -4\n";
    numpy_header: "# x y n\n1.5e+00 -2.25e+00 3.0e+00\n1.0e+03 5.0e-01 -4.0e+00\n";
    column_called_hash: "#,x,y,n\n1,1.5,-2.25,3\n2,1000,0.5,-4\n";

    title: "Hits of run 7; x y n in cm\n\nx,y,n\n1.5,-2.25,3\n1000,0.5,-4\n";
    title_padded_by_a_spreadsheet: "Hits;;\nn;2;\n;;\nx;y;n\n1,5;-2,25;3\n1000;0,5;-4\n";
    empty_rows: "\n\nx,y,n\n\n1.5,-2.25,3\n,,\n  \n\"\",\"\",\"\"\n1000,0.5,-4\n\n,,\n";
    trailing_separator: "x,y,n,\n1.5,-2.25,3,\n1000,0.5,-4,\n";
    trailing_separator_in_the_header: "x,y,n,note,\n1.5,-2.25,3,a\n1000,0.5,-4,b\n";
    trailing_separator_in_the_rows: "x,y,n,note\n1.5,-2.25,3,a,\n1000,0.5,-4,,\n";
    trailing_separator_in_one_row: "x,y,n\n1.5,-2.25,3\n1000,0.5,-4,\n";
    remark_in_an_unnamed_column: "x,y,n,\n1.5,-2.25,3,\n1000,0.5,-4,check\n";
    total_as_a_label_among_others: "part,x,y,n\ntotal,1.5,-2.25,3\nbarrel,1000,0.5,-4\n";
    pandas_index: ",x,y,n\n0,1.5,-2.25,3\n1,1000,0.5,-4\n";
    pandas_index_with_tabs: "\tx\ty\tn\n0\t1.5\t-2.25\t3\n1\t1000\t0.5\t-4\n";
    pandas_index_saved_twice: ",Unnamed: 0,x,y,n\n0,0,1.5,-2.25,3\n1,1,1000,0.5,-4\n";

    root_header_with_spaces: "x/F:y/D:n/I\n1.5 -2.25 3\n1000 0.5 -4\n";
    root_header_with_commas: "x/F:y:n/I\n1.5,-2.25,3\n1000,0.5,-4\n";
    root_header_without_types: "x:y:n\n1.5\t-2.25\t3\n1000\t0.5\t-4\n";
    root_header_with_an_array: "x/F:c[2]/F:y/D:n/I\n1.5 8 9 -2.25 3\n1000 8 9 0.5 -4\n";
    root_types_between_commas: "x/F,y/D,n/I\n1.5,-2.25,3\n1000,0.5,-4\n";

    exponents_and_signs: "x,y,n\n+1.5,-225e-2,+3\n1.0E+03,.5,-4.0\n";
    typeset_minus_and_fortran: "x,y,n\n0.15D+01,\u{2212}2.25,3\n1000.,5D-1,\u{2212}4\n";
    header_that_starts_like_another_format: "PAR1,x,y,n\n0,1.5,-2.25,3\n0,1000,0.5,-4\n";
}

#[test]
fn a_header_alone_gives_no_rows() {
    assert_eq!(read::<Hit>("x,y,n"), []);
    assert_eq!(read::<Hit>("Hits\nx;y;n\n\n"), []);
}
