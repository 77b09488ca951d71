//! RNTuples that ROOT wrote, the same with false descriptions, and those that we write.

mod forged;
mod reading;
mod unsealed;
mod writing;

use std::path::{Path, PathBuf};

use soa_root::{Batch, Dataset, File, Number, Result};

/// A file that `fixtures/rntuple/make.C` wrote.
fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/rntuple/{name}.root"))
}

/// The first dataset of a file.
fn open(bytes: Vec<u8>) -> Result<Dataset> {
    let file = File::from_bytes(bytes)?;
    file.open_listed(&file.datasets()[0])
}

/// All entries of a column.
fn read(dataset: &Dataset, name: &str) -> Result<Batch> {
    let column = dataset.position(name).unwrap_or_else(|| panic!("there is no column {name}"));
    let mut batch = Batch::new();
    dataset.reader(column)?.read(0..dataset.entries(), &mut batch)?;
    Ok(batch)
}

const NUMBERS: [Number; 11] = {
    use Number::*;
    [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64]
};

/// Seeded numbers, from a linear congruential generator.
struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % end
    }
}
