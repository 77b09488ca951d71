//! A struct as a flat list of scalar leaves.

mod bits;
pub(crate) mod derive_support;
mod extent;
mod field;
mod opaque;
mod option;
mod schema;
mod shape;
mod special;
mod value;
mod wrapping;

pub(crate) use bits::read_bits;
pub use bits::{RawValue, Stored, leaf_bits};
pub use extent::{Extent, Part};
pub use field::{At, Family, Field, Make, Record, RecordMirror, Values, Zip};
pub(crate) use field::{Nothing, Visit, must_be_storable, visit_leaves};
pub use opaque::Opaque;
pub use option::OptionMirror;
pub use schema::{Leaf, Schema};
pub use shape::{Member, Restriction, Shape};
pub use value::blank_leaves;
pub(crate) use value::{
    Convert, Take, assemble, placeholder, read_leaves, take_apart, to_mirror, write_leaves,
};
pub use wrapping::WrappingMirror;
