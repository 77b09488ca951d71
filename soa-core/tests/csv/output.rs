//! What is written, and what becomes of the file that was there.

use std::fs;

use soa_core::{Record, Soa, Table};

use crate::{HITS, Hit, assert_has, written};

const TEXT: &str = "x,y,n\n1.5,-2.25,3\n1000.0,0.5,-4\n";

fn hits() -> Table<Hit, Soa> {
    HITS.into_iter().collect()
}

#[test]
fn the_extension_picks_commas_or_tabs() {
    assert_eq!(written(&HITS, "out.csv"), TEXT);
    assert_eq!(written(&HITS, "out"), TEXT);
    assert_eq!(written(&HITS, "out.TSV"), TEXT.replace(',', "\t"));
}

#[test]
fn an_empty_table_is_its_header() {
    assert_eq!(written::<Hit>(&[], "out.csv"), "x,y,n\n");
}

#[test]
fn values_are_short_and_numeric() {
    #[derive(Clone, Copy, Record)]
    struct Mixed {
        f: [f32; 4],
        ok: [bool; 2],
        id: u64,
    }
    let row =
        Mixed { f: [0.1, 1e-30, f32::NEG_INFINITY, f32::NAN], ok: [true, false], id: u64::MAX };
    let text = "f0,f1,f2,f3,ok0,ok1,id\n0.1,1e-30,-inf,NaN,1,0,18446744073709551615\n";
    assert_eq!(written(&[row], "out.csv"), text);
}

#[test]
fn the_name_of_another_format_is_refused_and_its_file_kept() {
    let folder = tempfile::tempdir().unwrap();
    for (name, format) in [("a.xlsx", "spreadsheet"), ("a.parquet.gz", "gzipped")] {
        let path = folder.path().join(name);
        fs::write(&path, "old").unwrap();
        assert_has(&hits().write_file(&path).unwrap_err().to_string(), format);
        assert_eq!(fs::read_to_string(path).unwrap(), "old");
    }
}

#[test]
fn a_place_that_cannot_be_written_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let message = |path: &std::path::Path| hits().write_file(path).unwrap_err().to_string();
    assert_has(&message(folder.path()), "is a folder");
    assert_has(&message(&folder.path().join("absent/out.csv")), "absent does not exist");

    let path = folder.path().join("kept.csv");
    fs::write(&path, "old").unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert_has(&message(&path), "kept.csv: is read-only");
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_mode_and_the_links_to_it() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [file, link, new, plain] = ["file", "link", "new", "plain"].map(|n| folder.path().join(n));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;

    fs::write(&file, "a longer old text ".repeat(9)).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("file", &link).unwrap();
    hits().write_file(&link).unwrap();
    assert_eq!((fs::read_to_string(&file).unwrap(), mode(&file)), (TEXT.to_owned(), 0o640));
    assert!(link.is_symlink());

    fs::write(&plain, "").unwrap();
    hits().write_file(&new).unwrap();
    assert_eq!(mode(&new), mode(&plain));
}

#[cfg(unix)]
#[test]
fn a_pipe_is_written_and_read_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    std::thread::scope(|scope| {
        scope.spawn(|| hits().write_file(&pipe).unwrap());
        assert_eq!(Table::<Hit, Soa>::read_file(&pipe).unwrap().to_vec(), HITS);
    });
    assert!(!pipe.is_file());
}
