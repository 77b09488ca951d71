//! Parquet, Arrow and ROOT.

// Not under valgrind: the readers and writers are safe code, on top of what `tables` covers.

mod bare;
#[cfg(feature = "arrow60")]
mod batches;
mod checksums;
mod damage;
mod limits;
mod lists;
mod nesting;
mod nulls;
mod peers;
mod public_data;
mod quirks;
mod root;
mod root_output;
#[cfg(feature = "inspect")]
mod shares;
mod support;
mod values;
