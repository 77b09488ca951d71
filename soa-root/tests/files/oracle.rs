//! Every numeric column that uproot reads is the same here.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use soa_root::{Batch, Dataset, File, Level, Number};

use crate::common::{Contents, read, read_in_steps, root_files, run_python};

/// One line of `uproot_columns.py`.
struct Expected<'a> {
    name: &'a str,
    number: &'a str,
    levels: &'a str,
    contents: Contents,
}

fn from_hex(text: &str) -> Vec<u8> {
    let digit = |letter: u8| if letter <= b'9' { letter - b'0' } else { letter - b'a' + 10 };
    text.as_bytes().as_chunks().0.iter().map(|&[high, low]| digit(high) << 4 | digit(low)).collect()
}

pub fn numpy_name(number: Number) -> String {
    let name = format!("{number:?}").to_lowercase();
    name.replace('i', "int").replace('u', "uint").replace('f', "float")
}

/// Compares the files with uproot. Gives how many columns are equal, and the types of the branches
/// and fields in which only uproot finds numbers. `None` comes after a skip.
pub fn compare(paths: &[PathBuf]) -> Option<(usize, BTreeSet<String>)> {
    let output = run_python("uproot_columns.py", paths)?;
    let (mut equal, mut unread, mut differences) = (0, BTreeSet::new(), Vec::new());
    let mut datasets = HashMap::new();
    for line in output.lines() {
        let [path, key, name, type_name, number, levels, offsets, values] =
            line.split('\t').collect::<Vec<_>>().try_into().unwrap();
        let dataset = datasets.entry((path, key)).or_insert_with(|| {
            let dataset = File::open(path).and_then(|file| file.dataset(key));
            dataset.unwrap_or_else(|error| panic!("{path}: {error}"))
        });
        let words = |text| -> Vec<u64> {
            from_hex(text).as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word)).collect()
        };
        let offsets = offsets.split_terminator(',').map(words).collect();
        let (mut number, mut contents) = (number, Contents { offsets, bytes: from_hex(values) });
        // uproot gives a collection's length in 64 bits, whatever its field says.
        if (type_name, number) == ("ROOT::RNTupleCardinality<std::uint32_t>", "int64") {
            let lengths = words(values).into_iter().map(|len| u32::try_from(len).unwrap());
            (number, contents.bytes) = ("uint32", lengths.flat_map(u32::to_ne_bytes).collect());
        }
        match is_read(dataset, &Expected { name, number, levels, contents }) {
            Ok(true) => equal += 1,
            Ok(false) => drop(unread.insert(type_name.to_string())),
            Err(difference) => differences.push(format!("{path}, {key}, {name}: {difference}")),
        }
    }
    // What uproot does not read is not called damaged either.
    for ((path, key), dataset) in &datasets {
        for (index, _) in dataset.columns().iter().enumerate().filter(|one| one.1.shape.is_ok()) {
            let all =
                dataset.reader(index).and_then(|mut one| read(&mut one, 0..dataset.entries()));
            differences.extend(all.err().map(|error| format!("{path}, {key}: {error}")));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    Some((equal, unread))
}

/// Whether the column is read, or how it differs.
fn is_read(dataset: &Dataset, expected: &Expected) -> Result<bool, Box<dyn std::error::Error>> {
    let Some(index) = dataset.position(expected.name) else { return Ok(false) };
    let Ok(shape) = &dataset.columns()[index].shape else { return Ok(false) };
    let levels = shape.levels.iter().map(|level| match level {
        Level::Array(len) => len.to_string(),
        Level::List => "list".into(),
    });
    let (number, levels) = (numpy_name(shape.number), Vec::from_iter(levels).join(","));
    // uproot calls an `int` unsigned if it is the length of another member.
    let is_counter = (&*number, expected.number) == ("int32", "uint32")
        && dataset.columns()[index].type_name.trim_end_matches("[]") == "int";
    if (number != expected.number && !is_counter) || levels != expected.levels {
        let Expected { number: their_number, levels: their_levels, .. } = expected;
        return Err(
            format!("{number} in [{levels}], not {their_number} in [{their_levels}]").into()
        );
    }
    let (mut reader, entries) = (dataset.reader(index)?, dataset.entries());
    for step in [u64::MAX, entries / 7 + 1] {
        if read_in_steps(&mut reader, 0..entries, step)? != expected.contents {
            return Err(format!("the contents differ, in steps of {step}").into());
        }
    }
    let mut batch = Batch::new();
    reader.read_offsets(0..entries, &mut batch)?;
    let offsets = (0..shape.lists()).map(|list| batch.offsets(list));
    if !batch.bytes().is_empty() || !offsets.eq(&expected.contents.offsets) {
        return Err("the offsets alone differ".into());
    }
    Ok(true)
}

#[test]
fn public_files_have_uproots_numbers() {
    let Some(folder) = soa_testing::shared("data/root") else { return };
    let paths = [root_files(&folder), root_files(folder.parent().unwrap())].concat();
    let Some((equal, mut unread)) = compare(&paths) else { return };
    unread.retain(|type_name| !type_name.starts_with("std::map<"));
    assert_eq!(unread, BTreeSet::new());
    assert!(equal >= 1300, "{equal}");
}

#[test]
fn what_uproot_writes_is_read() {
    let folder = tempfile::tempdir().unwrap();
    if run_python("uproot_writes.py", &[folder.path().into()]).is_none() {
        return;
    }
    // Five codecs, two formats and 16 columns, with three more for the counters of a tree's lists.
    assert_eq!(compare(&root_files(folder.path())), Some((5 * (2 * 16 + 3), BTreeSet::new())));

    let large = File::open(folder.path().join("large")).unwrap().dataset("large").unwrap();
    let mut batch = Batch::new();
    large.reader(0).unwrap().read(0..large.entries(), &mut batch).unwrap();
    assert!(batch.values::<u64>().iter().copied().eq((0..4_500_000).map(|entry| entry / 1000)));
}
