//! Reads whole columns into a form that can be compared.

use std::ops::Range;
use std::path::{Path, PathBuf};

use soa_root::{Batch, ColumnReader, Dataset, Number, Result};

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    pub offsets: Vec<Vec<u64>>,
    pub bytes: Vec<u8>,
}

pub fn read(reader: &mut ColumnReader, entries: Range<u64>) -> Result<Contents> {
    read_in_steps(reader, entries, u64::MAX)
}

/// Reads `step` entries at a time, and joins the batches.
pub fn read_in_steps(
    reader: &mut ColumnReader,
    entries: Range<u64>,
    step: u64,
) -> Result<Contents> {
    let mut all = Contents { offsets: vec![vec![0]; reader.shape().lists()], bytes: Vec::new() };
    let mut batch = Batch::new();
    for start in entries.clone().step_by(step as usize) {
        reader.read(start..start.saturating_add(step).min(entries.end), &mut batch)?;
        all.bytes.extend_from_slice(batch.bytes());
        for (list, offsets) in all.offsets.iter_mut().enumerate() {
            let before = offsets.pop().unwrap();
            offsets.extend(batch.offsets(list).iter().map(|offset| before + offset));
        }
    }
    Ok(all)
}

pub fn reader(dataset: &Dataset, name: &str) -> Result<ColumnReader> {
    dataset.reader(dataset.position(name).unwrap_or_else(|| panic!("there is no column {name}")))
}

pub fn whole(dataset: &Dataset, name: &str) -> Result<Contents> {
    read(&mut reader(dataset, name)?, 0..dataset.entries())
}

pub fn as_doubles(number: Number, bytes: &[u8]) -> Vec<f64> {
    macro_rules! convert {
        ($type:ty) => {
            bytes.as_chunks().0.iter().map(|one| <$type>::from_ne_bytes(*one) as f64).collect()
        };
    }
    match number {
        Number::Bool | Number::U8 => convert!(u8),
        Number::I8 => convert!(i8),
        Number::I16 => convert!(i16),
        Number::U16 => convert!(u16),
        Number::I32 => convert!(i32),
        Number::U32 => convert!(u32),
        Number::I64 => convert!(i64),
        Number::U64 => convert!(u64),
        Number::F32 => convert!(f32),
        Number::F64 => convert!(f64),
    }
}

/// Runs the script `name` of this folder, and gives its output, or `None` after a skip.
pub fn run_python(name: &str, arguments: &[PathBuf]) -> Option<String> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name);
    let output = soa_testing::python()?.arg(script).args(arguments).output().unwrap();
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8(output.stdout).unwrap())
}

/// The ROOT files in `folder`, in order.
pub fn root_files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension() == Some("root".as_ref())).collect();
    paths.sort();
    paths
}
