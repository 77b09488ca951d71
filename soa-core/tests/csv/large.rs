//! Files of more than one block, which several threads parse.

use std::fmt::Write;

use crate::{Hit, assert_has, read, refusal, utf16};

/// The size of the reader's block.
const BLOCK: usize = 8 << 20;
const ROWS: i32 = 120_000;

/// Row `n` starts on line `2 + 2 * n`, since its note takes two lines.
fn text() -> String {
    let mut text = String::from("x,note,y,n\r\n");
    for n in 0..ROWS {
        write!(text, "{n}.5,\"𝜇 {:40}\r\n1,2,3,4\",-{n}.25,{n}\r\n", "").unwrap();
    }
    assert!(text.len() > BLOCK);
    text
}

fn hits() -> Vec<Hit> {
    (0..ROWS).map(|n| Hit { x: n as f32 + 0.5, y: -f64::from(n) - 0.25, n }).collect()
}

#[test]
fn rows_keep_their_order_across_blocks_and_threads() {
    soa_testing::not_in!(Unoptimised, "it has many rows");
    assert!(read::<Hit>(text()) == hits());
    assert!(read::<Hit>(utf16(&text(), u16::to_le_bytes)) == hits());
}

#[test]
fn the_first_bad_line_is_the_one_reported() {
    soa_testing::not_in!(Unoptimised, "it has many rows");
    let text = text().replace(",118000\r", ",a\r").replace(",119999\r", ",b\r") + "\"";
    assert_has(&refusal::<Hit>(text), "line 236002, column \"n\": \"a\"");
}

#[test]
fn a_block_may_end_at_any_byte_of_a_row() {
    soa_testing::not_in!(Unoptimised, "it has many rows");
    let row = "\"a\"\"\r\n\",1,2,3\r\n";
    let comments = format!("#{}\n", " ".repeat(1022)).repeat(BLOCK / 1024 - 1);
    for cut in 0..=row.len() {
        let start = format!("note,x,y,n\n{comments}#");
        let padding = " ".repeat(BLOCK - start.len() - 1 - cut);
        let text = format!("{start}{padding}\n{row}b,1,2,?\n");
        assert_has(
            &refusal::<Hit>(text),
            &format!("line {}, column \"n\": \"?\"", BLOCK / 1024 + 4),
        );
    }
}

#[test]
fn decimal_marks_are_compared_over_the_whole_file() {
    soa_testing::not_in!(Unoptimised, "it has many rows");
    let text = text() + "\"1,234\",a,2,3\r\n";
    assert_has(&refusal::<Hit>(text), "thousands separator, since line 2 has \"0.5\"");
}

#[test]
fn utf16_that_is_cut_within_a_character_is_refused_wherever_the_buffer_ends() {
    for len in (1 << 16) - 4..(1 << 16) + 2 {
        let start = "x,y,n,note\n1,2,3,";
        let text = format!("{start}{}𝜇", "a".repeat(len - start.len()));
        for whole in [utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes)] {
            (1..4).for_each(|lost| {
                assert_has(&refusal::<Hit>(&whole[..whole.len() - lost]), "truncated")
            });
        }
    }
}
