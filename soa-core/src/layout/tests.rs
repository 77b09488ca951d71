//! What every mapping must hold to.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::formula::{Formula, Growth};
use super::{AnyLayout, Grouped, Mapping, Properties, Strides};
use crate::table::{CopyPlan, Span, Wanted};
use crate::{Record, Schema};

#[derive(Clone, Copy, Record)]
struct Mixed {
    #[soa(group = "small")]
    a: u8,
    b: f64,
    #[soa(group = "small")]
    c: [i16; 3],
    #[soa(group = "flags")]
    d: bool,
    e: [f32; 2],
}

const PATHS: [&str; 8] = ["a", "b", "c[0]", "c[1]", "c[2]", "d", "e[0]", "e[1]"];

fn mapping(layout: &AnyLayout, rows: usize) -> Mapping {
    Mapping::new(Schema::of::<Mixed>(), layout.clone(), rows).unwrap()
}

fn layouts() -> impl Strategy<Value = AnyLayout> {
    let named = prop::sample::select(&["aos", "soa", "grouped"][..]).prop_map(str::to_owned);
    let blocked = (1..=65).prop_map(|lanes| format!("aosoa{lanes}"));
    // A group for each leaf, where the fifth choice is none.
    let grouped = prop::array::uniform8(0..5_usize).prop_map(|choices| {
        let fields = choices.iter().zip(PATHS.chunks(1));
        let groups: Vec<_> = fields
            .filter_map(|(&choice, path)| Some((*["p", "q", "r", "s"].get(choice)?, path)))
            .collect();
        AnyLayout::Grouped(Grouped::of::<Mixed>(&groups).unwrap())
    });
    prop_oneof![prop_oneof![named, blocked].prop_map(|name| name.parse().unwrap()), grouped]
}

/// A layout, and a length within one row of where it starts a block or changes its rounding.
fn tables() -> impl Strategy<Value = (AnyLayout, usize)> {
    (layouts(), 0..5_usize, 0..3_usize).prop_map(|(layout, blocks, step)| {
        let edge = match layout {
            AnyLayout::Aosoa(lanes) => blocks * lanes.get(),
            _ => [0, 32, 64, 96, 8192][blocks],
        };
        (layout, (edge + step).saturating_sub(1))
    })
}

/// The last three have the same offsets in several layouts.
fn schemas() -> [&'static Schema; 4] {
    [Schema::of::<Mixed>(), Schema::of::<[f32; 3]>(), Schema::of::<u16>(), Schema::of::<[u8; 0]>()]
}

/// Compares each property that `mapping` has with the offset of each leaf of each row.
fn check_properties(mapping: &Mapping) {
    let (schema, properties, lanes) = (mapping.schema(), mapping.properties(), mapping.lanes());
    let longer = Mapping::new(schema, mapping.layout().clone(), mapping.capacity() + 1000).unwrap();
    let sizes = Vec::from_iter(schema.leaves().iter().map(|leaf| leaf.ty().size()));
    for (index, leaf) in schema.leaves().iter().enumerate() {
        let (size, block) = (sizes[index], mapping.strides()[0].block);
        let is_before =
            |&(other, &own): &(usize, &usize)| own > size || own == size && other < index;
        let before: usize = sizes.iter().enumerate().filter(is_before).map(|(_, own)| own).sum();
        for row in 0..mapping.capacity() {
            let (offset, start) = (mapping.offset(row, index), row / lanes * block);
            if properties.rows_are_structs {
                assert_eq!(offset, row * schema.size() + leaf.offset());
            }
            if properties.is_single_block {
                assert_eq!((start, offset), (0, mapping.offset(0, index) + row * size));
            }
            if properties.is_array_of_blocks {
                assert!(start <= offset && offset + size <= start + block);
                assert_eq!(offset, start + mapping.offset(row % lanes, index));
                assert_eq!(offset, longer.offset(row, index));
            }
            if properties.has_ordered_columns {
                assert_eq!(offset, start + lanes * before + row % lanes * size);
            }
        }
    }
}

#[test]
fn a_layout_keeps_its_fast_paths_for_any_record_and_length() {
    for (schema, rows) in schemas().into_iter().flat_map(|schema| [(schema, 0), (schema, 100)]) {
        for name in ["aos", "soa", "aosoa1", "aosoa8", "grouped"] {
            let found = Mapping::new(schema, name.parse().unwrap(), rows).unwrap().properties();
            let case = format!("{rows} rows of {} as {name}", schema.name());
            assert_eq!(found.rows_are_structs, name == "aos", "{case}");
            assert_eq!(found.is_single_block, name == "soa", "{case}");
            assert_eq!(found.is_array_of_blocks, name.starts_with("aos"), "{case}");
            // Those of AoS depend on the order that the compiler gives the fields.
            assert!(name == "aos" || found.has_ordered_columns == (name != "grouped"), "{case}");
        }
    }
}

#[test]
fn other_numbers_lose_the_properties_that_they_break() {
    let schema = Schema::of::<[f32; 3]>();
    let changed = |formula: Option<Formula>, change: fn(&mut Formula)| {
        let mut formula = formula.unwrap();
        change(&mut formula);
        Properties::of(&formula, schema)
    };
    let blocks = || Formula::aosoa(schema, 8, 100);
    let reversed = changed(blocks(), |formula| formula.strides.reverse());
    assert!(reversed.is_array_of_blocks && !reversed.has_ordered_columns);
    assert!(!changed(Formula::aos(schema, 100), |aos| aos.strides.reverse()).rows_are_structs);

    let breaks: [fn(&mut Formula); 4] = [
        |formula| formula.strides[2].block *= 2,
        |formula| formula.strides[2].base += 4,
        |formula| formula.growth = Growth::Lanes,
        |formula| formula.growth = Growth::Capacity([0; 3].into()),
    ];
    for found in breaks.map(|change| changed(blocks(), change)) {
        assert!(!(found.is_single_block || found.is_array_of_blocks || found.has_ordered_columns));
    }
}

#[test]
#[allow(unsafe_code)]
fn rows_are_transposed_into_columns_with_different_block_sizes() {
    // Two arrays of blocks of 8 rows: one for the first leaf, and one for the other three.
    let strides = [(0, 32), (128, 96), (160, 96), (192, 96)];
    let strides = strides.map(|(base, block)| Strides { base, block, size: 4 }).into();
    let growth = Growth::Capacity([0, 4, 4, 4].into());
    let formula = Formula { lanes: 8, capacity: 32, end: 512, strides, growth };
    let mapping = Mapping::of_formula(Schema::of::<[u32; 4]>(), AnyLayout::Soa, formula).unwrap();

    let mut rows = Vec::from_iter((0..32).map(|row| [1, 2, 3, 4].map(|leaf: u32| 10 * row + leaf)));
    let mut words = [0_u32; 128];
    let (from, to) =
        (Span::of_slice(&mut rows), Span::over(words.as_mut_ptr().cast(), &mapping, 32));
    // SAFETY: both hold 32 rows of one record, in memory of this test's own.
    unsafe { CopyPlan::new(from.mapping, to.mapping, |_| Wanted::Yes).copy(from, to) };
    for (row, values) in rows.iter().enumerate() {
        assert_eq!([0, 1, 2, 3].map(|leaf| words[mapping.offset(row, leaf) / 4]), *values);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn leaves_are_aligned_and_never_overlap((layout, rows) in tables()) {
        let mapping = mapping(&layout, rows);
        prop_assert!(mapping.capacity() >= rows);
        let mut taken = vec![false; mapping.bytes()];
        for row in 0..mapping.capacity() {
            for (index, leaf) in mapping.schema().leaves().iter().enumerate() {
                let (offset, size) = (mapping.offset(row, index), leaf.ty().size());
                prop_assert!(offset.is_multiple_of(size), "row {row}, {}", leaf.path());
                prop_assert!(!taken[offset..offset + size].contains(&true), "row {row}");
                taken[offset..offset + size].fill(true);
            }
        }
    }

    #[test]
    fn the_offsets_bear_out_each_property((layout, rows) in tables()) {
        for schema in schemas() {
            if let Some(mapping) = Mapping::new(schema, layout.clone(), rows) {
                check_properties(&mapping);
            }
        }
    }

    #[test]
    fn the_bases_of_an_empty_table_scale_to_any_length((layout, rows) in tables()) {
        let (empty, mapping) = (mapping(&layout, 0), mapping(&layout, rows));
        prop_assert!(mapping.scale().unwrap_or(0).is_multiple_of(Mapping::SCALE_STEP));
        for (leaf, strides) in mapping.strides().iter().enumerate() {
            let (growth, fixed) = empty.split_base(leaf);
            prop_assert_eq!(growth * mapping.scale().unwrap_or(0) + fixed, strides.base);
            prop_assert!(growth.is_multiple_of(strides.size) && fixed.is_multiple_of(strides.size));
        }
    }
}

#[test]
fn each_group_is_a_packed_array_of_its_own() {
    let blocks = |grouped| {
        let mapping = mapping(&AnyLayout::Grouped(grouped), 100);
        mapping.strides().iter().map(|strides| strides.block).collect::<Vec<_>>()
    };
    assert_eq!(blocks(Grouped::default()), [8, 16, 8, 8, 8, 1, 16, 16]);
    let chosen = Grouped::of::<Mixed>(&[("hot", &["e", "c[1]"])]).unwrap();
    assert_eq!(blocks(chosen), [16, 16, 16, 12, 16, 16, 12, 12]);
}

#[test]
fn a_nested_record_keeps_its_groups_unless_its_field_has_one() {
    #[derive(Clone, Copy, Record)]
    struct Inner(#[soa(group = "hot")] u8, u8);
    #[derive(Clone, Copy, Record)]
    struct Outer([Inner; 2], #[soa(group = "cold")] Inner, #[soa(group = "hot")] u8);

    let groups = Grouped::default().groups(Schema::of::<Outer>()).unwrap();
    assert_eq!(groups, [vec![0, 2, 6], vec![1, 3], vec![4, 5]]);
}

#[test]
fn columns_start_in_different_cache_sets_at_any_length() {
    for rows in [1, 1024, 2000, 4096, 65_536, 1_000_000, 1 << 20] {
        let mapping = Mapping::new(Schema::of::<[f32; 32]>(), AnyLayout::Soa, rows).unwrap();
        let sets: HashSet<_> =
            mapping.strides().iter().map(|strides| strides.base / 64 % 64).collect();
        assert_eq!(sets.len(), 32, "{rows} rows");
    }
}

#[test]
fn groups_start_in_different_cache_sets_at_any_length() {
    let layout = Grouped::of::<Mixed>(&[("p", &["b"]), ("q", &["e[0]"]), ("r", &["e[1]"])]);
    let layout = AnyLayout::Grouped(layout.unwrap());
    for rows in [1, 864, 1024, 2000, 4096, 65_536, 1_000_000, 1 << 20] {
        let mapping = mapping(&layout, rows);
        let sets = HashSet::from([1, 2, 6, 7].map(|leaf| mapping.strides()[leaf].base / 64 % 64));
        assert_eq!(sets.len(), 4, "{rows} rows");
    }
}

#[test]
fn a_size_that_overflows_has_no_mapping() {
    for name in ["aos", "soa", "aosoa8", "grouped"] {
        for rows in [usize::MAX / 4, usize::MAX] {
            assert!(Mapping::new(Schema::of::<Mixed>(), name.parse().unwrap(), rows).is_none());
        }
    }
}
