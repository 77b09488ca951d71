//! The trees that ROOT wrote with `fixtures/trees.C`, which says what they hold.
//!
//! uproot is no oracle for them: it misreads generated offsets and the bits of referenced objects.

use soa_root::Level::{Array, List};
use soa_root::Number::{Bool, F32, F64, I16, I32, I64, U8, U16, U32};
use soa_root::{Batch, Dataset, Error, File, Kind, Level, Number, Shape};

use crate::common::{as_doubles, fixture, read, read_in_steps, reader, whole};
use crate::records::with_plain_metadata;

type Expected = (&'static str, Number, &'static [Level]);

const LEAVES: &[Expected] = &[
    ("flag", Bool, &[]),
    ("bytes", U8, &[List]),
    ("big", I64, &[]),
    ("x", F32, &[List]),
    ("triples", F32, &[List, Array(3)]),
    ("cube", F64, &[Array(2), Array(1), Array(2)]),
    ("packed", F32, &[List]),
    ("ranged", F32, &[Array(4)]),
    ("narrow", F64, &[]),
    ("list.a", F64, &[]),
    ("list.b", I32, &[Array(2)]),
    ("list.c", I16, &[]),
    ("own.x", F32, &[List]),
    ("other.a", I32, &[]),
    ("other.b", U16, &[List]),
    ("vector", F64, &[List]),
];

const OBJECTS: &[Expected] = &[
    ("event.run", U32, &[]),
    ("event.flag", Bool, &[]),
    ("event.big", I64, &[]),
    ("event.vertex.x", F32, &[]),
    ("event.vertex.y", F64, &[]),
    ("event.axis", F32, &[Array(3)]),
    ("event.weights", F64, &[List]),
    ("event.narrow", F64, &[]),
    ("event.scaled", F64, &[Array(2)]),
    ("event.cut", F32, &[]),
    ("event.energies", F32, &[List]),
    ("event.pair", I16, &[Array(2), List]),
    ("event.narrows", F64, &[List]),
    ("event.ids", I32, &[List]),
    ("event.samples", F32, &[List]),
    ("event.tracks.at.x", F32, &[List]),
    ("event.tracks.at.y", F64, &[List]),
    ("event.tracks.cov", I16, &[List, Array(2), Array(2)]),
    ("event.tracks.packed", F32, &[List]),
    ("event.tracks.hits", I32, &[List, List]),
    ("event.tracks.samples", F32, &[List, List]),
    ("dotted.x", F32, &[]),
    ("dotted.y", F64, &[]),
    ("hits.charge", F32, &[List]),
    ("hits.cells", I32, &[List, Array(2)]),
    ("points.x", F32, &[List]),
    ("points.y", F64, &[List]),
    ("flags", Bool, &[List]),
    ("nested", I16, &[List, List]),
    ("rvec", F32, &[List]),
    ("set", I32, &[List]),
];

fn open(file: &str, tree: &str) -> Dataset {
    File::open(fixture(file)).unwrap().dataset(tree).unwrap()
}

/// Adds the lists of one item to `offsets`, and gives how many numbers it has.
fn add_lists(levels: &[Level], len: u64, offsets: &mut [Vec<u64>]) -> u64 {
    match levels.split_first() {
        None => 1,
        Some((&Array(items), inner)) => (0..items).map(|_| add_lists(inner, len, offsets)).sum(),
        Some((List, inner)) => {
            let (own, offsets) = offsets.split_first_mut().unwrap();
            own.push(own[own.len() - 1] + len);
            (0..len).map(|item| add_lists(inner, item, offsets)).sum()
        }
    }
}

fn check(tree: &Dataset, entries: u64, columns: &[Expected]) {
    assert_eq!(tree.entries(), entries);
    for &(name, number, levels) in columns {
        let mut reader = reader(tree, name).unwrap();
        assert_eq!(reader.shape(), &Shape { number, levels: levels.into() }, "{name}");
        // The second range goes back to an earlier basket.
        for (range, step) in [(entries / 2..entries, 1), (0..entries, 7), (0..entries, 1000)] {
            let (mut offsets, mut values) = (vec![vec![0]; reader.shape().lists()], Vec::new());
            for entry in range.clone() {
                let len = add_lists(levels, entry % 4, &mut offsets);
                let modulus = if number == Bool { 2 } else { 100 };
                values.extend((0..len).map(|index| ((3 * entry + index) % modulus) as f64));
            }
            let found = read_in_steps(&mut reader, range, step).unwrap();
            assert_eq!(
                (found.offsets, as_doubles(number, &found.bytes)),
                (offsets, values),
                "{name}"
            );
        }
    }
}

fn check_lengths(tree: &Dataset, names: &[&str]) {
    let lengths = Vec::from_iter((0..tree.entries()).map(|entry| (entry % 4) as f64));
    for name in names {
        assert_eq!(as_doubles(I32, &whole(tree, name).unwrap().bytes), lengths, "{name}");
    }
}

#[test]
fn leaves_are_read_however_their_baskets_are_stored() {
    for name in ["plain", "generated", "unflushed", "in_memory"] {
        let tree = open("leaves.root", name);
        check(&tree, 30, LEAVES);
        check_lengths(&tree, &["n", "own.m"]);
    }
    check(&open("leaves.root", "empty"), 0, LEAVES);
}

#[test]
fn members_of_split_objects_and_collections_are_read() {
    for (name, entries) in [("plain", 12), ("generated", 12), ("in_memory", 5)] {
        let tree = open("objects.root", name);
        check(&tree, entries, OBJECTS);
        check_lengths(&tree, &["event.n", "event.tracks_", "hits_", "points_"]);
    }
}

#[test]
fn bits_of_referenced_objects_are_read() {
    let tree = open("objects.root", "plain");
    let bits = read(&mut reader(&tree, "hits.fBits").unwrap(), 2..4).unwrap();
    let referenced = as_doubles(U32, &bits.bytes).into_iter().map(|bits| bits as u32 & 16 != 0);
    assert_eq!(Vec::from_iter(referenced), [false, true, false, true, false]);
    assert_eq!(bits.offsets, [[0, 2, 5]]);
}

#[test]
fn a_range_does_not_apply_to_the_items_of_a_container() {
    let columns: &[Expected] = &[
        ("all.vector", F64, &[List]),
        ("all.halves", F32, &[List]),
        ("all.list", F64, &[List]),
        ("all.deque", F64, &[List]),
        ("all.set", F64, &[List]),
        ("all.rvec", F64, &[List]),
        ("all.nested", F64, &[List, List]),
        ("all.pair", F64, &[Array(2), List]),
        ("all.map.second", F64, &[List]),
        ("all.cells.vector", F64, &[List, List]),
    ];
    check(&open("unusual.root", "containers"), 8, columns);
}

#[test]
fn a_tree_that_counts_no_entries_has_those_of_its_branches() {
    check(&open("unusual.root", "uncounted"), 5, &[("a", F32, &[]), ("b", F32, &[])]);
}

#[test]
fn a_branch_with_other_entries_than_its_tree_is_not_read() {
    let reason = |tree: &Dataset, index: usize| {
        assert!(matches!(tree.reader(index), Err(Error::Unsupported(_))));
        tree.columns()[index].shape.clone().unwrap_err()
    };
    let tree = open("unusual.root", "uneven");
    check(&tree, 4, &[("b", F32, &[])]);
    assert_eq!(reason(&tree, 0), "it has only 3 of the tree's 4 entries");
    assert_eq!(reason(&tree, 2), "it has 5 entries, and its tree only 4");
    let tree = open("unusual.root", "uncounted_uneven");
    assert_eq!(reason(&tree, 0), "it has 3 entries, and its tree only 0");
    assert_eq!(reason(&tree, 1), "it has 5 entries, and its tree only 0");
}

#[test]
fn only_the_folders_on_a_path_are_listed() {
    let along = |path| File::along(std::fs::File::open(fixture("codecs.root")).unwrap(), path);
    for path in ["a/b/codecs", "/a/b/codecs;1"] {
        check(&along(path).unwrap().dataset(path).unwrap(), 300, &[("zlib", F32, &[])]);
    }
    for path in ["cycles", "a/codecs", "a/bb/codecs"] {
        let file = along(path).unwrap();
        assert_eq!(Vec::from_iter(file.datasets().iter().map(|one| &*one.path)), ["cycles"; 2]);
    }
}

#[test]
fn arrays_lose_the_dimensions_in_their_names() {
    let tree = open("unusual.root", "brackets");
    let columns: &[Expected] = &[
        ("fixed", F32, &[Array(3)]),
        ("counted", F32, &[List]),
        ("square", F32, &[Array(2), Array(2)]),
        ("one", F32, &[Array(1)]),
        ("list.a", F32, &[Array(2)]),
        ("row", F32, &[Array(3)]),
        // These hold one number each, or would have the same name.
        ("single[0]", F32, &[]),
        ("c[0]", F32, &[]),
        ("c[1]", F32, &[Array(1)]),
        ("twin[2]", F32, &[Array(2)]),
        ("twin[3]", F32, &[Array(3)]),
        ("taken[2]", F32, &[Array(2)]),
        ("taken", F32, &[]),
    ];
    check(&tree, 5, columns);
    for column in tree.columns() {
        assert!(column.owners.iter().all(|owner| owner.name_len == column.name.len()));
    }
}

#[test]
fn what_is_not_read_is_named_with_its_type() {
    let trees = [open("leaves.root", "plain"), open("objects.root", "plain")];
    let errors = trees.iter().flat_map(|tree| {
        (0..tree.columns().len()).filter_map(|index| match tree.reader(index).err()? {
            Error::Unsupported(message) => Some(message),
            other => panic!("{other}"),
        })
    });
    let expected = [
        r#"column "text" (char*): strings are not read"#,
        r#"column "event.label" (string): strings are not read"#,
        r#"column "whole" (Point): objects that are not split into branches are not read"#,
    ];
    assert_eq!(Vec::from_iter(errors), expected);
}

#[test]
fn folders_cycles_and_codecs_are_read() {
    let file = File::open(fixture("codecs.root")).unwrap();
    let listed = file.datasets().iter().map(|one| (&*one.path, one.cycle, one.kind));
    let expected = [("cycles", 2), ("cycles", 1), ("a/b/codecs", 1)];
    assert!(listed.eq(expected.map(|(path, cycle)| (path, cycle, Kind::Tree))));
    for (path, entries) in [("cycles", 5), ("cycles;1", 2), ("/cycles;2", 5)] {
        check(&file.dataset(path).unwrap(), entries, &[("x", F64, &[])]);
    }
    let codecs = ["zlib", "lzma", "lz4", "zstd"].map(|name| -> Expected { (name, F32, &[]) });
    check(&file.dataset("a/b/codecs").unwrap(), 300, &codecs);
    for path in ["codecs", "cycles;3", "a/b"] {
        assert!(matches!(file.dataset(path), Err(Error::NotFound(named)) if named == path));
    }
}

#[cfg(unix)]
#[test]
fn a_tree_past_4_gb_is_read() {
    use std::os::unix::fs::FileExt;
    let parts = std::fs::read(fixture("far.parts")).unwrap();
    let sparse = tempfile::tempfile().unwrap();
    sparse.write_all_at(&parts[..1000], 0).unwrap();
    sparse.write_all_at(&parts[1000..], 5_000_000_000).unwrap();
    check(&File::new(sparse).unwrap().dataset("folder/far").unwrap(), 30, LEAVES);
}

#[test]
fn clusters_are_where_all_baskets_start() {
    assert_eq!(open("leaves.root", "plain").clusters(), [0, 16, 30]);
    assert_eq!(open("leaves.root", "unflushed").clusters(), [0, 30]);
    assert_eq!(open("leaves.root", "empty").clusters(), [0]);
}

#[test]
fn a_read_stays_within_its_limit() {
    let tree = open("codecs.root", "a/b/codecs");
    // The size also counts the basket's key.
    let size = tree.size(0, 0..300);
    assert!((1200..1300).contains(&size.total) && size.held == size.total, "{size:?}");
    let (mut reader, mut batch) = (tree.reader(0).unwrap(), Batch::new());
    reader.set_limit(1199);
    let refusal = reader.read(0..1, &mut batch);
    assert!(matches!(refusal, Err(Error::TooLarge { needed: 1200, limit: 1199 })), "{refusal:?}");
    reader.set_limit(1200);
    reader.read(0..300, &mut batch).unwrap();
    // The basket is kept, so now only the batch counts.
    reader.set_limit(40);
    reader.read(1..11, &mut batch).unwrap();
    let refusal = reader.read(1..12, &mut batch);
    assert!(matches!(refusal, Err(Error::TooLarge { needed: 44, limit: 40 })), "{refusal:?}");
}

#[test]
fn other_files_and_short_ones_are_told_apart() {
    assert!(matches!(File::open(fixture("trees.C")), Err(Error::NotRoot)));
    assert!(matches!(File::open(fixture("absent.root")), Err(Error::Io(_))));
    let bytes = std::fs::read(fixture("codecs.root")).unwrap();
    for len in [4, 30, 100, bytes.len() / 2, bytes.len() - 1] {
        assert!(matches!(File::from_bytes(bytes[..len].into()), Err(Error::Damaged(_))), "{len}");
    }
}

/// `codecs.root` with uncompressed metadata, in which `old` is replaced wherever it is.
fn edited(old: &[u8], new: &[u8]) -> File {
    let mut bytes = with_plain_metadata(&std::fs::read(fixture("codecs.root")).unwrap());
    let places = Vec::from_iter((0..bytes.len()).filter(|&at| bytes[at..].starts_with(old)));
    assert!(!places.is_empty());
    for at in places {
        bytes[at..][..new.len()].copy_from_slice(new);
    }
    File::from_bytes(bytes).unwrap()
}

#[test]
fn members_are_found_by_the_files_own_description() {
    // As if a new version had dropped one member that is not needed, and gained another.
    let tree = edited(b"\x0bfSplitLevel", b"\x0bfNewFeature").dataset("cycles").unwrap();
    check(&tree, 5, &[("x", F64, &[])]);

    let tree = edited(b"\x0bfBasketSeek", b"\x0bfNewFeature").dataset("cycles").unwrap();
    assert_eq!(tree.columns()[0].shape, Err("a TBranch without fBasketSeek is not read".into()));
}

#[test]
fn threads_share_a_file_and_take_readers() {
    let file = File::open(fixture("leaves.root")).unwrap();
    std::thread::scope(|scope| {
        let tree = scope.spawn(|| file.dataset("plain").unwrap()).join().unwrap();
        let mut lengths = reader(&tree, "n").unwrap();
        let last = scope.spawn(move || read(&mut lengths, 27..28).unwrap());
        check(&tree, 30, LEAVES);
        assert_eq!(last.join().unwrap().bytes, 3i32.to_ne_bytes());
    });
}
