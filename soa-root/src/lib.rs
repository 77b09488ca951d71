#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod batch;
mod bytes;
mod column;
mod compression;
mod dataset;
mod directory;
mod error;
mod file;
mod key;
pub mod rntuple;
mod source;
mod tree;

pub use self::batch::Batch;
pub use self::column::{Column, Level, Number, Owner, Shape};
pub use self::dataset::{ColumnReader, Dataset, Size};
pub use self::error::{Error, Result};
pub use self::file::{File, Kind, Listing};
