//! What we write, as we, uproot and ROOT read it.

use std::fs;
use std::io::{self, Cursor, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_root::rntuple::{Field, Options, Page, Values, Writer};
use soa_root::{Dataset, Error, File, Number};

use super::{open, read};
use crate::oracle::numpy_name;

const NUMBERS: [Number; 11] = {
    use Number::{Bool, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
    [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64]
};

const SMALL: Options = Options { cluster_bytes: 50_000, page_bytes: 512, compress: |_| {} };

struct Column {
    field: Field,
    bytes: Vec<u8>,
    present: Vec<u8>,
}

struct Table {
    rows: usize,
    offsets: Vec<Vec<u64>>,
    columns: Vec<Column>,
}

impl Table {
    /// Each number in each shape, some of them in records, and a list that is always empty.
    fn new(rows: usize) -> Self {
        let mut fields = Vec::new();
        for (index, number) in NUMBERS.into_iter().enumerate() {
            let field = |prefix: &str| Field::new(format!("{prefix}{number:?}"), number);
            fields.push(field(""));
            fields.push(field("Muon_").in_list(index % 2));
            fields.push(field("maybe_").optional());
            fields.push(field("Muon_maybe_").in_list(index % 2).optional());
        }
        fields.extend([
            Field::new("param.x", Number::F32),
            Field::new("param.cov.0", Number::F64),
            Field::new("param.cov.1", Number::F64),
            Field::new("param.hits", Number::F32).in_list(1),
            Field::new("c[3]", Number::U8),
            Field::new("η", Number::F32),
            Field::new("none", Number::I32).in_list(2),
        ]);
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(rows as u64);
        let offsets = Vec::from([4, 7, 1].map(|lengths| {
            let ends = (0..rows).scan(0u64, |end, _| {
                *end += random.random_range(0..lengths);
                Some(*end)
            });
            Vec::from_iter([0].into_iter().chain(ends))
        }));
        let column = |field: Field| {
            let count = field.list.map_or(rows, |list| offsets[list][rows] as usize);
            let present = (0..count).map(|_| random.random_range(0..3)).collect();
            let bytes = (0..count).flat_map(|_| value(field.number, random)).collect();
            Column { field, bytes, present }
        };
        Self { rows, columns: fields.into_iter().map(column).collect(), offsets }
    }

    fn write<W: Write + Seek>(&self, out: W, options: Options, batch: usize) -> Result<W, Error> {
        let fields = Vec::from_iter(self.columns.iter().map(|column| column.field.clone()));
        let mut writer = Writer::new(out, "Events", &fields, options)?;
        for start in (0..=self.rows).step_by(batch) {
            let end = self.rows.min(start + batch);
            let offsets = Vec::from_iter(self.offsets.iter().map(|all| &all[start..=end]));
            let values = self.columns.iter().map(|Column { field, bytes, present }| {
                let first = if field.list.is_some() { 0 } else { start };
                Values { bytes: &bytes[first * field.number.size()..], present: &present[first..] }
            });
            writer.write(end - start, &offsets, &Vec::from_iter(values))?;
        }
        writer.finish()
    }

    fn file(&self, options: Options, batch: usize) -> Vec<u8> {
        self.write(Cursor::new(Vec::new()), options, batch).unwrap().into_inner()
    }

    /// The rows in the form that `read_with_uproot.py` describes.
    fn dump(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for Column { field, bytes, present } in &self.columns {
            out.extend(heading(&field.name, field.number));
            out.extend(field.list.iter().flat_map(|&list| lengths(&self.offsets[list])));
            if field.is_optional {
                out.extend(present.iter().flat_map(|&flag| u64::from(flag != 0).to_ne_bytes()));
            }
            let values = bytes.chunks(field.number.size()).zip(present);
            out.extend(
                values.filter(|&(_, &flag)| flag != 0 || !field.is_optional).flat_map(|v| v.0),
            );
        }
        out
    }
}

/// Random bits, of which some are extreme integers, and some NaNs of both kinds with payloads.
fn value(number: Number, random: &mut Xoshiro256PlusPlus) -> Vec<u8> {
    let bits = random.random::<u64>();
    let shift = 64 - 8 * number.size();
    let bits = match (number, random.random_range(0..6)) {
        (Number::Bool, _) => bits >> 63,
        (Number::F32, 0) => bits >> 32 | 0xFF << 23,
        (Number::F64, 0) => bits | 0x7FF << 52,
        (_, 1) => 1 << 63 >> shift,
        (_, 2) => u64::MAX >> 1 >> shift,
        _ => bits >> shift,
    };
    let start = if cfg!(target_endian = "big") { shift / 8 } else { 0 };
    bits.to_ne_bytes()[start..][..number.size()].to_vec()
}

fn heading(name: &str, number: Number) -> Vec<u8> {
    format!("{name} {}\n", numpy_name(number)).into()
}

fn lengths(offsets: &[u64]) -> impl Iterator<Item = u8> {
    offsets.windows(2).flat_map(|pair| (pair[1] - pair[0]).to_ne_bytes())
}

fn dump(dataset: &Dataset) -> Vec<u8> {
    let mut out = Vec::new();
    for column in dataset.columns() {
        let (shape, batch) = (column.shape.as_ref().unwrap(), read(dataset, &column.name).unwrap());
        out.extend(heading(&column.name, shape.number));
        out.extend((0..shape.lists()).flat_map(|list| lengths(batch.offsets(list))));
        out.extend(batch.bytes());
    }
    out
}

/// Files with no rows, one row, one cluster, several, and several groups of them. Each has its dump.
fn samples(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let grouped = Options { cluster_bytes: 1, ..SMALL };
    let mut cases = vec![(0, SMALL), (1, SMALL), (100, Options::default()), (300, SMALL)];
    cases.extend(soa_testing::wants_all().then_some((400, grouped)));
    let sample = |(rows, options)| {
        let (table, path) = (Table::new(rows), folder.join(format!("{rows}.root")));
        table.write(fs::File::create(&path).unwrap(), options, 77).unwrap();
        (path, table.dump())
    };
    cases.into_iter().map(sample).collect()
}

fn check_dumps(program: &mut Command, samples: &[(PathBuf, Vec<u8>)]) {
    let output = program.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.is_empty(), "{said}");
    for (path, expected) in samples {
        assert!(fs::read(path.with_extension("root.read")).unwrap() == *expected, "{path:?}");
    }
}

fn script(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/rntuple").join(name)
}

#[test]
fn uproot_reads_our_files_bit_for_bit() {
    let Some(mut python) = soa_testing::python() else { return };
    let folder = tempfile::tempdir().unwrap();
    let samples = samples(folder.path());
    python.arg(script("read_with_uproot.py")).args(samples.iter().map(|sample| &sample.0));
    check_dumps(&mut python, &samples);
}

#[test]
fn root_reads_and_updates_our_files_without_a_warning() {
    let Some(mut root) = soa_testing::real_root() else { return };
    let folder = tempfile::tempdir().unwrap();
    let samples = samples(folder.path());
    let list = folder.path().join("list");
    let lines = samples.iter().map(|(path, _)| format!("{}\n", path.display()));
    fs::write(&list, String::from_iter(lines)).unwrap();
    root.args(["-l", "-b", "-q"]).arg(script("read_with_root.C"));
    check_dumps(root.stdin(fs::File::open(list).unwrap()), &samples);
    for (path, expected) in samples {
        assert!(dump(&File::open(path).unwrap().dataset("Events").unwrap()) == expected);
    }
}

#[test]
fn we_read_back_the_same_names_and_bits() {
    // With a cluster for each row, the last fills more than one page list.
    let grouped = Options { cluster_bytes: 0, page_bytes: 0, ..SMALL };
    for (rows, options, clusters) in [(0, SMALL, 0), (300, SMALL, 4), (280, grouped, 280)] {
        let table = Table::new(rows);
        let dataset = open(table.file(options, 1000)).unwrap();
        assert_eq!((dataset.entries(), dataset.clusters().len() - 1), (rows as u64, clusters));
        assert!(dump(&dataset) == table.dump(), "{rows} rows");
    }
}

#[test]
fn the_bytes_depend_neither_on_the_batches_nor_on_who_compresses() {
    let table = Table::new(300);
    let whole = table.file(SMALL, 300);
    let compress: fn(&mut [Page]) = |pages| {
        pages.reverse();
        std::thread::scope(|scope| {
            for part in pages.chunks_mut(100) {
                scope.spawn(|| part.iter_mut().step_by(2).for_each(Page::compress));
            }
        });
    };
    for (options, batch) in [(SMALL, 1), (SMALL, 7), (Options { compress, ..SMALL }, 1000)] {
        assert!(table.file(options, batch) == whole, "batches of {batch}");
    }
}

#[test]
fn a_name_that_cannot_be_stored_is_refused_before_anything_is_written() {
    let refusal = |dataset: &str, names: &[&str]| {
        let fields = Vec::from_iter(names.iter().map(|&name| Field::new(name, Number::F32)));
        let mut out = Cursor::new(Vec::new());
        let error = Writer::new(&mut out, dataset, &fields, SMALL).unwrap_err();
        assert!(matches!(error, Error::Unsupported(_)) && out.get_ref().is_empty());
        error.to_string()
    };
    assert_eq!(
        refusal("t", &["p t"]),
        "an RNTuple cannot have a column \"p t\": a name may not hold ' '; rename the column"
    );
    let (long, deep) = ("x".repeat(1025), "x.".repeat(63) + "x");
    for name in ["", "q/pt", "a\\b", "a\tb", ".a", "a.", "a..b", "a.:_0", &long, &deep] {
        assert!(refusal("t", &["x", name]).contains(&format!("{name:?}")));
    }
    assert!(refusal("t", &["a.b", "a.b"]).contains("there is already one"));
    for names in [["a.b", "a.b.c"], ["a.b.c", "a.b"]] {
        assert!(refusal("t", &names).contains("\"a.b\" would be both a column and a record"));
    }
    for dataset in ["", "a.b", "a/b", "a;1"] {
        assert!(refusal(dataset, &[]).contains(&format!("cannot be called {dataset:?}")));
    }
}

#[test]
fn the_longest_and_oddest_names_come_back() {
    let (long, deep) = ("x".repeat(1024), "y.".repeat(62) + "y");
    let names = ["_0", "a._0", "a._1", "b::.c", &long, &deep];
    let fields = names.map(|name| Field::new(name, Number::F32).in_list(0).optional());
    let out =
        Writer::new(Cursor::new(Vec::new()), &long, &fields, SMALL).unwrap().finish().unwrap();
    let dataset = File::from_bytes(out.into_inner()).unwrap().dataset(&long).unwrap();
    assert!(dataset.columns().iter().map(|column| &column.name).eq(names));
    assert!(dataset.columns().iter().all(|column| column.shape.is_ok()));
}

#[test]
fn a_file_is_not_completed_after_a_failed_write() {
    let mut disk = [0; 2000];
    let fields = [Field::new("x", Number::U8)];
    let options = Options { cluster_bytes: 4000, ..Options::default() };
    let mut writer = Writer::new(Cursor::new(&mut disk[..]), "t", &fields, options).unwrap();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let bytes = &Vec::from_iter((0..4000).map(|_| random.random()));
    let error = writer.write(4000, &[], &[Values { bytes, present: &[] }]).unwrap_err();
    assert!(matches!(error, Error::Io(error) if error.kind() == io::ErrorKind::WriteZero));
    assert!(writer.finish().unwrap_err().to_string().contains("an earlier write"));
}
