//! What is refused on the host.

use soa_core::interop::Accessors;
use soa_core::prelude::*;
use soa_core::{AnyLayout, Error};

use crate::records::{Cluster, Odd, Side, assert_mentions, rows, table};

#[test]
fn a_name_that_is_no_identifier_is_refused() {
    for name in ["", "2d", "my hits", "a__b", "_hits", "φ"] {
        let error = Accessors::new::<Odd>(name, &Soa).unwrap_err();
        assert!(matches!(error, Error::Usage { .. }), "{error}");
        assert_mentions(error, &[&format!("`{name}` cannot name"), "such as `Odd`"]);
    }
}

#[test]
fn a_layout_that_the_record_cannot_have_is_refused() {
    let foreign = Grouped::of::<Cluster>(&[("hot", &["pads"])]).unwrap();
    assert_mentions(Accessors::new::<Odd>("odd", &foreign).unwrap_err(), &["Odd", "pads"]);
    let huge = Aosoa::<{ usize::MAX }>;
    assert_mentions(Accessors::new::<Odd>("odd", &huge).unwrap_err(), &["Odd", "overflows"]);
}

#[test]
fn read_only_source_has_nothing_that_writes() {
    let accessors = Accessors::new::<Odd>("odd", &Soa).unwrap().read_only();
    let (cpp, wgsl) = (accessors.cpp(), accessors.wgsl(2, 3));
    assert!(!cpp.contains("set_") && !wgsl.contains("set_"), "{cpp}{wgsl}");
    assert_mentions(cpp, &["const float& ref_cov("]);
    assert_mentions(wgsl, &["@group(2) @binding(3) var<storage, read> odd_words: array<u32>;"]);
}

#[test]
fn two_layouts_under_one_name_do_not_share_an_include_guard() {
    let guard = |layout: AnyLayout| {
        let header = Accessors::new::<Odd>("Odd", &layout).unwrap().cpp();
        header.lines().find(|line| line.starts_with("#ifndef")).unwrap().to_owned()
    };
    assert_ne!(guard(AnyLayout::Aos), guard(AnyLayout::Soa));
}

#[test]
fn bytes_of_another_size_or_with_no_valid_value_are_refused() {
    let table = table(&rows(3, 1), &AnyLayout::Aos);
    let mut bytes = table.as_bytes().to_vec();
    assert_mentions(table.with_bytes(&bytes[..10]).unwrap_err(), &["there are 10, not"]);

    let side = 2 * size_of::<Odd>() + std::mem::offset_of!(Odd, side);
    bytes[side] = 4;
    assert_mentions(table.with_bytes(&bytes).unwrap_err(), &["`Odd.side`", "row 2"]);
    bytes[side] = 5;
    assert_eq!(table.with_bytes(&bytes).unwrap().read(2).side, Side::Forward);
}
