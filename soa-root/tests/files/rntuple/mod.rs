//! RNTuples that ROOT wrote, the same with false descriptions, and those that we write.

mod forged;
mod reading;
mod unsealed;
mod writing;

use soa_root::{Batch, Dataset, File, Result};

use crate::common;

/// A file that `fixtures/rntuple/make.C` wrote.
fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(common::fixture(&format!("rntuple/{name}.root"))).unwrap()
}

/// The first dataset of a file.
fn open(bytes: Vec<u8>) -> Result<Dataset> {
    let file = File::from_bytes(bytes)?;
    file.open_listed(&file.datasets()[0])
}

/// All entries of a column.
fn read(dataset: &Dataset, name: &str) -> Result<Batch> {
    let mut batch = Batch::new();
    common::reader(dataset, name)?.read(0..dataset.entries(), &mut batch)?;
    Ok(batch)
}
