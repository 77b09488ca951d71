//! Parquet, Arrow and ROOT.

#[cfg(feature = "arrow60")]
mod batches;
mod checksums;
mod damage;
mod limits;
mod lists;
mod nesting;
mod peers;
mod public_data;
mod support;
mod values;
