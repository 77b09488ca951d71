//! What is special to writing an RNTuple. Other files' tests write and read it as one of the formats.

use soa_core::{Lists, Record, Table};

use crate::support::assert_refused;

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Row {
    x: i8,
    y: u32,
}

fn rows() -> Table<Row> {
    Table::from_iter([Row { x: -1, y: 2 }, Row { x: 3, y: u32::MAX }])
}

#[test]
fn the_rntuple_has_the_name_after_the_colon_or_else_is_called_events() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for (written, read) in [("a.root", "a.root:Events"), ("a.root:hits", "a.root:hits")] {
        rows().write_file(path(written)).unwrap();
        assert_eq!(Table::read_file(path(read)).ok(), Some(rows()));
    }
    assert_refused(Table::<Row>::read_file(path("a.root:Events")), &["it has \"hits\""]);
    for name in ["a.root:", "a.root:folder/hits", "a.root:hits;2", "a.root:two words"] {
        assert_refused(rows().write_file(path(name)), &[name, "an RNTuple cannot be called"]);
    }
    let lists = Lists::<Row>::from_iter([rows().to_vec()]);
    assert_refused(lists.write_file(path("a.root"), "two words"), &["\"two words_x\""]);
    assert_eq!(Table::read_file(path("a.root:hits")).ok(), Some(rows()));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn no_rows_and_empty_lists_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("empty.root");
    Table::<Row>::new().write_file(&path).unwrap();
    assert!(Table::<Row>::read_file(&path).unwrap().is_empty());
    for len in [0, 3] {
        let lists = Lists::<Row>::from_iter(vec![vec![]; len]);
        lists.write_file(&path, "Row").unwrap();
        assert_eq!(Lists::<Row>::read_file(&path, "Row").unwrap(), lists);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_pipe_gets_the_bytes_of_a_file() {
    use std::os::fd::AsRawFd;
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file.root", "link.root"].map(|name| folder.path().join(name));
    let (mut reader, writer) = std::io::pipe().unwrap();
    std::os::unix::fs::symlink(format!("/dev/fd/{}", writer.as_raw_fd()), &link).unwrap();
    for path in [&file, &link] {
        rows().write_file(format!("{}:hits", path.display())).unwrap();
    }
    drop(writer);
    let mut piped = Vec::new();
    std::io::copy(&mut reader, &mut piped).unwrap();
    assert_eq!(piped, std::fs::read(file).unwrap());
}
