//! What the derive says of a struct.

use std::marker::PhantomData;
use std::mem::offset_of;

use soa_core::{ScalarType, Schema};

use crate::records::Mixed;

#[test]
fn nested_structs_and_arrays_dissolve_into_leaves() {
    let schema = Schema::of::<Mixed>();
    let paths: Vec<_> = schema.leaves().iter().map(|leaf| leaf.path()).collect();
    assert_eq!(
        paths.join(" "),
        "flag inner.y inner.c[0] inner.c[1] inner.c[2] inner.c[3] inner.c[4] detector \
         outer.y outer.c[0] outer.c[1] outer.c[2] outer.c[3] outer.c[4] id \
         grid[0][0] grid[0][1] grid[1][0] grid[1][1] type.0 type.1"
    );
    assert_eq!((schema.name(), schema.size()), ("Mixed", size_of::<Mixed>()));
}

#[test]
fn a_leaf_has_the_type_and_offset_of_its_field() {
    let leaves = Schema::of::<Mixed>().leaves();
    let leaf = |path| {
        leaves.iter().find(|leaf| leaf.path() == path).map(|leaf| (leaf.ty(), leaf.offset()))
    };
    assert_eq!(leaf("outer.c[3]"), Some((ScalarType::F64, offset_of!(Mixed, outer.c) + 24)));
    assert_eq!(leaf("detector"), Some((ScalarType::U16, offset_of!(Mixed, detector))));
    assert_eq!(leaf("grid[1][0]"), Some((ScalarType::I8, offset_of!(Mixed, grid) + 2)));
}

#[test]
fn a_name_has_no_modules_or_generic_arguments_wherever_they_stand() {
    assert_eq!(Schema::of::<[Mixed; 2]>().name(), "[Mixed; 2]");
    assert_eq!(Schema::of::<(Mixed, [u8; 3], Mixed)>().name(), "(Mixed, [u8; 3], Mixed)");
    assert_eq!(Schema::of::<(PhantomData<fn() -> Mixed>, u8)>().name(), "(PhantomData, u8)");
}
