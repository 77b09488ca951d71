//! Which column fills which field.

use soa_core::Record;

use crate::{HITS, Hit, assert_has, read, refusal, written};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct State {
    x: u8,
    c: [u8; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Track {
    param: State,
    chi2: u8,
    #[soa(default = 7)]
    pid: u8,
}

const TRACK: Track = Track { param: State { x: 1, c: [2, 3] }, chi2: 4, pid: 7 };

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Merged {
    inner: State,
    outer: State,
}

#[test]
fn order_case_spaces_and_other_columns_do_not_matter() {
    assert_eq!(read::<Hit>(" N ,note,Y,note,x\n3,a,-2.25,b,1.5\n-4,,0.5,,1000\n"), HITS);
}

#[test]
fn an_index_has_four_spellings() {
    for header in ["x,c0,c1", "x,c_0,c_1", "x,c[0],c[1]", "x,c.0,C.1"] {
        assert_eq!(read::<State>(format!("{header}\n1,2,3\n")), [TRACK.param]);
    }
}

#[test]
fn a_nested_field_answers_to_its_path_or_its_last_part() {
    for header in
        ["param.x,param.c0,param.c[1],chi2", "x,c0,c_1,chi2", "track.param.x,c0,c1,Track.chi2"]
    {
        assert_eq!(read::<Track>(format!("{header}\n1,2,3,4\n")), [TRACK]);
    }
    assert_eq!(read::<Track>("x,param.x,c0,c1,chi2\n9,1,2,3,4\n"), [TRACK]);
}

#[test]
fn a_last_part_that_is_not_unique_fills_nothing() {
    let message = refusal::<Merged>("x,outer.x,inner.c0,inner.c1,outer.c0,outer.c1\n");
    assert_has(&message, "no column for `inner.x` (\"x\" fits several fields);");
}

#[test]
fn a_default_yields_to_a_column() {
    assert_eq!(read::<Track>("x,c0,c1,chi2,pid\n1,2,3,4,5\n"), [Track { pid: 5, ..TRACK }]);
}

#[test]
fn defaults_do_not_make_rows_out_of_an_unrelated_file() {
    #[derive(Clone, Copy, Debug, Record)]
    struct Flags {
        #[soa(default = 1)]
        good: u8,
    }
    assert_has(&refusal::<Flags>("a,b\n1,2\n"), "no column for `good`");
}

#[test]
fn case_decides_between_names_that_differ_in_nothing_else() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    #[allow(non_snake_case)]
    struct Particle {
        E: u8,
        e: u8,
    }
    assert_eq!(read::<Particle>("e,E\n1,2\n"), [Particle { E: 2, e: 1 }]);
    assert_has(&refusal::<Particle>("e\n1\n"), "no column for `E`");
    assert_eq!(read::<State>("X,x,c0,c1\n9,1,2,3\n"), [TRACK.param]);
}

#[test]
fn two_columns_for_one_field_are_refused() {
    assert_has(
        &refusal::<Hit>("x,y,n, x\n"),
        "columns 1 (\"x\") and 4 (\"x\") both name the field `x`",
    );
    assert_has(&refusal::<State>("x,c0,c1,c[1]\n"), "(\"c1\") and 4 (\"c[1]\")");
    assert_has(&refusal::<Track>("x,c0,c1,Chi2,CHI2\n"), "both name the field `chi2`");
}

#[test]
fn all_missing_fields_are_listed_with_the_nearest_names() {
    assert_eq!(
        refusal::<Track>("Tracks\nx [cm];c0;chi_sq;run\n1;2;3;4\n"),
        "in.csv, line 2: no column for `param.x` (nearest: \"x [cm]\"), `param.c1`, \
         `chi2` (nearest: \"chi_sq\"); the file has \"x [cm]\", \"c0\", \"chi_sq\", \"run\""
    );
    assert_has(&refusal::<Hit>("Hits\na;b\n1;2\n"), "the file has \"a\", \"b\"");
}

#[test]
fn fields_with_like_names_are_written_apart_and_read_back() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Awkward {
        c0: u8,
        c: [u8; 1],
        m: [[u8; 2]; 1],
        m01: u8,
        state: State,
    }
    let row = Awkward { c0: 1, c: [2], m: [[3, 4]], m01: 5, state: State { x: 6, c: [7, 8] } };
    let text = written(&[row], "out.csv");
    assert_eq!(text, "c0,c[0],m0_0,m0_1,m01,state.x,state.c0,state.c1\n1,2,3,4,5,6,7,8\n");
    assert_eq!(read::<Awkward>(text), [row]);
}
