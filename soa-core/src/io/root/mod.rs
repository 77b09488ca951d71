//! ROOT's TTrees and RNTuples, through soa-root. Their columns are lent to Arrow arrays without a
//! copy, so that names, lists and values mean what they do in Parquet.

mod arrays;
mod datasets;
mod decoder;
mod read;
mod schema;
mod write;

pub(super) use self::datasets::{expand, is_pattern};
pub(super) use self::read::read;
pub(super) use self::write::{name_of_output, write};
