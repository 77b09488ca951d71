//! TTrees and RNTuples as tables and lists. `root.py` writes the files with uproot.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

#[cfg(feature = "inspect")]
use soa_core::raw::files::Selection;
use soa_core::{Aos, Error, Lists, ReadOptions, Record, Table};
use tempfile::TempDir;

#[cfg(feature = "inspect")]
use crate::shares::{read, survey};
use crate::support::assert_refused;

/// The files of `root.py`, which runs once for all tests.
struct Written(TempDir);

impl Written {
    fn new() -> Option<Self> {
        static FILES: OnceLock<Vec<(PathBuf, Vec<u8>)>> = OnceLock::new();
        let (mut python, folder) = (soa_testing::python()?, TempDir::new().unwrap());
        let files = FILES.get_or_init(|| {
            let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/root.py");
            let output = python.arg(script).arg(folder.path()).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            let files = folder.path().read_dir().unwrap().map(Result::unwrap);
            files.map(|file| (file.file_name().into(), fs::read(file.path()).unwrap())).collect()
        });
        files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
        Some(Self(folder))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn rows<T: Record>(&self, name: &str) -> Result<Vec<T>, Error> {
        rows(&self.path(name), &ReadOptions::new())
    }

    /// What `read` makes of the events in Parquet, which it must make of each form in ROOT too.
    #[track_caller]
    fn as_in_parquet<R: PartialEq>(&self, read: impl Fn(&Path) -> Result<R, Error>) -> R {
        let expected = read(&self.path("events.parquet")).unwrap();
        for name in ["tree", "ntuple", "DF_*/O2track"] {
            assert!(
                read(&self.path(&format!("events.root:{name}"))).unwrap() == expected,
                "{name}"
            );
        }
        expected
    }
}

fn rows<T: Record>(path: &Path, options: &ReadOptions) -> Result<Vec<T>, Error> {
    let mut table = Table::<T>::new();
    table.extend_from_file(path, options).map(|()| table.to_vec())
}

fn lists<T: Record>(path: &Path, collection: &str) -> Result<Vec<Vec<T>>, Error> {
    Ok(Lists::<T>::read_file(path, collection)?.iter().map(|list| list.to_vec()).collect())
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct One<T: soa_core::Field> {
    x: T,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Muon {
    pt: f32,
    charge: i8,
    good: bool,
}

#[test]
fn numbers_and_arrays_are_read_as_from_parquet() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Event {
        event: u16,
        ok: bool,
        m: [[f32; 3]; 2],
        triple: [i32; 3],
    }
    let Some(files) = Written::new() else { return };
    let events = files.as_in_parquet(|path| Ok(Table::<Event, Aos>::read_file(path)?.to_vec()));
    let m = [[42.0, 43.0, 44.0], [45.0, 46.0, 47.0]];
    assert_eq!(
        (events.len(), events[7]),
        (20_000, Event { event: 7, ok: true, m, triple: [21, 22, 23] })
    );
    for name in ["events.root:tree", "events.root:ntuple"] {
        let read =
            |column| rows::<One<u8>>(&files.path(name), &ReadOptions::new().map("x", column));
        assert_refused(read("event"), &["row 256, column \"event\"", "out of range for u8"]);
        assert_refused(read("hits[0]"), &["row 0", "the list has 0 values"]);
    }
}

#[test]
fn lists_are_kept_or_flattened_as_from_parquet() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Hit {
        event: u32,
        hits: f32,
    }
    let Some(files) = Written::new() else { return };
    let muons = files.as_in_parquet(|path| lists::<Muon>(path, "Muon"));
    assert_eq!(Vec::from_iter(muons[..5].iter().map(Vec::len)), [0, 1, 4, 4, 1]);
    assert_eq!(muons[2][2], Muon { pt: 0.75, charge: 1, good: true });
    assert_eq!(files.as_in_parquet(|path| lists::<u16>(path, "hits"))[2], [1, 2]);
    let hits = files.as_in_parquet(|path| rows::<Hit>(path, &ReadOptions::new()));
    assert_eq!((hits.len(), hits[3]), (19_999, Hit { event: 4, hits: 3.0 }));

    let unequal = ReadOptions::new().map("event", "triple");
    assert_refused(
        rows::<Hit>(&files.path("events.root:tree"), &unequal),
        &["lists of one length"],
    );
}

#[test]
fn a_list_of_arrays_gives_each_item_an_array() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let Some(files) = Written::new() else { return };
    let [a, b, c] = [[0, 1], [2, 3], [4, 5]].map(|x| One::<[u8; 2]> { x });
    assert_eq!(
        lists(&files.path("pairs.root"), "Muon").ok(),
        Some(vec![vec![a, b], vec![], vec![c]])
    );
}

#[test]
fn the_bounds_of_lists_count_on_through_all_folders() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let Some(files) = Written::new() else { return };
    let bounds = |path: &Path, list: &str| {
        let names = ["start", "end", "count"].into_iter().enumerate();
        let options = names.fold(ReadOptions::new(), |options, (index, bound)| {
            options.map(format!("x[{index}]"), format!("{list}.{bound}"))
        });
        rows::<One<[u32; 3]>>(path, &options)
    };
    let hits = files.as_in_parquet(|path| bounds(path, "hits"));
    assert_eq!((hits[5].x, hits[19_999].x), ([4, 6, 2], [19_998, 19_999, 1]));
    let [ours, theirs] = ["events.root:ntuple", "events.parquet"].map(|name| files.path(name));
    assert!(bounds(&ours, "Muon").unwrap() == bounds(&theirs, "Muon").unwrap());
}

#[test]
fn a_name_picks_a_folder_a_cycle_or_several_trees() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let Some(files) = Written::new() else { return };
    let read = |name: &str| files.rows::<One<u8>>(name);
    for (name, firsts) in [
        ("one.root", &[0][..]),
        ("outer.root", &[50]),
        ("names.root:twice", &[10]),
        ("names.root:twice;1", &[0]),
        ("names.root:/a/b/deep", &[20]),
        ("names.root:*/?/d*p", &[20]),
        ("names.root:a*", &[30]),
        ("names.root:a?", &[30, 40]),
        ("names.root:tw*", &[10]),
    ] {
        let expected = firsts.iter().flat_map(|&first| first..first + 3).map(|x| One { x });
        assert_eq!(read(name).unwrap(), Vec::from_iter(expected), "{name}");
    }
    for (name, parts) in [
        ("names.root", &["has the trees \"twice\"", "\"a/b/deep\"", "names.root:twice"][..]),
        ("names.root:deep", &["has no tree \"deep\"; it has \"twice\""]),
        ("names.root:*/deep", &["no tree that matches \"*/deep\"", "\"a/b/deep\""]),
        ("names.root:twice;3", &["no cycle 3 of the tree \"twice\""]),
        ("names.root:types/*", &["trees that differ", "\"x\"", "\"types/1\"", "\"types/2\""]),
        ("names.root:columns/*", &["\"y\"", "missing in \"columns/1\""]),
        ("names.root:values/*", &["names.root:values/2, row 1, column \"x\""]),
        ("absent.root:tree", &["cannot be read"]),
        ("hostile.root", &["\\u{1b}", "as in FILE:TREE"]),
    ] {
        assert_refused(read(name), parts);
    }
}

#[test]
fn a_column_that_is_not_read_is_named_and_does_not_stop_the_others() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let Some(files) = Written::new() else { return };
    assert_eq!(files.rows::<One<f64>>("names.root:text").unwrap().len(), 3);
    let (path, options) = (files.path("names.root:text"), ReadOptions::new().map("x", "label"));
    let parts = ["column \"label\"", "std::string"];
    assert_refused(rows::<One<f64>>(&path, &options), &parts);
    assert_refused(rows::<One<[f64; 2]>>(&path, &options), &parts);
    assert_refused(lists::<u8>(&path, "label"), &parts);
}

#[test]
fn large_arrays_count_as_columns_only_as_far_as_they_are_needed() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let Some(files) = Written::new() else { return };
    for (column, x) in [("x", 2), ("wave[2500]", 2500), ("image[399][399]", 0)] {
        let found =
            rows::<One<u32>>(&files.path("wide.root"), &ReadOptions::new().map("x", column));
        assert_eq!(found.unwrap(), [One { x }]);
    }
}

#[test]
fn an_empty_optional_is_a_null() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Point {
        x: f32,
        y: f32,
    }
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Row {
        mother: Option<u32>,
        vertex: Option<Point>,
    }
    let Some(files) = Written::new() else { return };
    let found = files.rows::<Row>("nulls.root").unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|row| row.mother)), [None, Some(7), Some(8)]);
    assert_eq!([found[1].vertex, found[2].vertex], [None, Some(Point { x: 3.0, y: 4.0 })]);
    let path = files.path("nulls.root");
    let times = lists::<Option<f32>>(&path, "times").unwrap();
    assert_eq!(times, [vec![Some(0.5), None], vec![], vec![None]]);
    let required = rows::<One<u32>>(&path, &ReadOptions::new().map("x", "mother"));
    assert_refused(required, &["row 0, column \"mother\"", "is null"]);
}

#[test]
#[cfg(feature = "inspect")]
fn each_share_has_its_rows_of_the_whole() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let Some(files) = Written::new() else { return };
    for name in ["ntuple", "DF_*/O2track"] {
        let path = files.path(&format!("events.root:{name}"));
        for column in ["event", "hits", "hits.end"] {
            let survey = survey(&[&path], column);
            let all = rows::<i32>(&path, &ReadOptions::new().map("value", column)).unwrap();
            assert_eq!(survey.rows(), all.len() as u64);
            for (block, rank, ranks, first) in
                [(999, 1, 3, 0), (18_000, 1, 2, 0), (9, 0, 1, 17_001)]
            {
                let own = (first..survey.rows()).filter(|row| row / block % ranks == rank);
                let selection = Selection::dealt(block, rank, ranks).within(first..u64::MAX);
                let found = read(&survey, selection).unwrap();
                assert!(own.map(|row| all[row as usize]).eq(found), "{name}, {column}, {block}");
            }
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_root_file_may_come_from_a_pipe() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    use std::io::Write;
    use std::os::fd::AsRawFd;
    let Some(files) = Written::new() else { return };
    let ((reader, mut writer), bytes) =
        (std::io::pipe().unwrap(), fs::read(files.path("names.root")));
    std::thread::spawn(move || writer.write_all(&bytes.unwrap()));
    let found = Table::<One<u8>>::read_file(format!("/dev/fd/{}:ab", reader.as_raw_fd()));
    assert_eq!(found.unwrap().columns().x, [40, 41, 42]);
}
