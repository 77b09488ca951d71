//! What a record may be made of, and the layout that groups its fields.

mod bare;
mod devices;
mod fields;
mod grouped;
mod mirrors;
mod support;
mod tagged;
mod wide;
