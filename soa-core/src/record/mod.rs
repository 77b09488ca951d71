//! A struct as a flat list of scalar leaves.

mod bits;
pub(crate) mod derive_support;
mod field;
mod schema;
mod shape;
mod special;
mod value;

pub(crate) use bits::read_bits;
pub use bits::{RawValue, leaf_bits};
pub use field::{At, Family, Field, Make, Record, RecordMirror, Zip};
pub(crate) use field::{Nothing, Visit, must_be_storable, visit_leaves};
pub use schema::{Leaf, Schema};
pub use shape::{Member, Shape};
pub(crate) use value::write_leaves;
pub(crate) use value::{Convert, placeholder, to_mirror};
