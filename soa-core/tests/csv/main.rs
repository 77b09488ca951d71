//! Tables to and from CSV files.

// Not under valgrind: the readers and writers are safe code, on top of what `tables` covers.

#![cfg(feature = "csv")]

mod forms;
mod gzip;
mod large;
mod mapping;
mod names;
mod options;
mod output;
mod public_data;
mod refusals;
mod round_trip;
mod unnamed;
mod values;

use std::fmt::Debug;

use soa_core::{Error, Record, Soa, Table};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Hit {
    x: f32,
    y: f64,
    n: i32,
}

/// The rows of `x,y,n` / `1.5,-2.25,3` / `1000,0.5,-4`.
const HITS: [Hit; 2] = [Hit { x: 1.5, y: -2.25, n: 3 }, Hit { x: 1000.0, y: 0.5, n: -4 }];

fn try_read<T: Record>(content: impl AsRef<[u8]>) -> Result<Vec<T>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("in.csv");
    std::fs::write(&path, content).unwrap();
    Table::<T, Soa>::read_file(&path).map(|table| table.to_vec()).map_err(|error| {
        assert!(matches!(error, Error::File { .. }), "{error:?}");
        error.to_string().replace(path.to_str().unwrap(), "in.csv")
    })
}

#[track_caller]
fn read<T: Record>(content: impl AsRef<[u8]>) -> Vec<T> {
    try_read(content).unwrap()
}

/// The message that refuses a file called `in.csv`.
#[track_caller]
fn refusal<T: Record + Debug>(content: impl AsRef<[u8]>) -> String {
    try_read::<T>(content).unwrap_err()
}

#[track_caller]
fn assert_has(message: &str, part: &str) {
    assert!(message.contains(part), "{message:?} lacks {part:?}");
}

/// The text of the file that `rows` are written to.
fn written<T: Record>(rows: &[T], name: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    rows.iter().copied().collect::<Table<T, Soa>>().write_file(&path).unwrap();
    std::fs::read_to_string(path).unwrap()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}
