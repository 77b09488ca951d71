//! What is special to writing an RNTuple. Other files' tests write and read it as one of the formats.

use soa_core::{Lists, ReadOptions, Record, Table};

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
fn a_list_longer_than_a_batch_comes_back_unless_that_is_over_the_limit() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("long.root");
    let lengths = [&[1; 50][..], &[2_300_000], &[2; 50]].concat();
    let lists = Lists::<u64>::from_iter(lengths.iter().map(|&len| vec![len as u64; len]));
    lists.write_file(&path, "x").unwrap();
    assert!(Lists::<u64>::read_file(&path, "x").unwrap() == lists);
    let options = ReadOptions::new().max_decoded(18_000_000);
    let limited = Lists::<u64>::new().extend_from_file(&path, "x", &options);
    assert_refused(limited, &["over 18000000 bytes", "max_decoded"]);
}

#[test]
#[cfg(feature = "inspect")]
fn a_damaged_page_stops_only_the_share_that_has_it() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    use soa_core::raw::files::Selection;

    use crate::shares::{read, survey};
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("in.root");
    // These do not compress, and fill four pages.
    let mut rng = <rand::rngs::Xoshiro256PlusPlus as rand::SeedableRng>::seed_from_u64(7);
    let numbers = Vec::from_iter((0..1 << 18).map(|_| rand::RngExt::random::<i32>(&mut rng)));
    Table::<i32>::from_iter(numbers.clone()).write_file(&path).unwrap();
    let whole = std::fs::read(&path).unwrap();
    for damaged in [0, 1] {
        let mut bytes = whole.clone();
        bytes[whole.len() * (1 + 2 * damaged) / 4] ^= 1;
        std::fs::write(&path, bytes).unwrap();
        let survey = survey(&[&path], "value");
        let share = |rank: usize| read(&survey, Selection::dealt(1 << 17, rank as u64, 2));
        assert_refused(share(damaged), &["damaged", "checksum"]);
        assert!(share(1 - damaged).unwrap() == numbers[(1 - damaged) << 17..][..1 << 17]);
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
