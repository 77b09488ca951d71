//! Binning by a field.

use soa_core::Fault;
use soa_core::prelude::*;

use super::fixtures::{Side, binned, fault_of, hits, vectors};
use crate::support::{SIZES, layouts, table, with_threads};

#[test]
fn bins_keep_the_order_of_their_rows() {
    everywhere!(|place| {
        let bins = [0, 1, 3, 256, 257, 1, 70_000, 2, 255, 5000, 100];
        for ((len, bins), layout) in SIZES.into_iter().zip(bins).zip(layouts()[..2].iter().cycle())
        {
            let rows = hits(len, bins as i64);
            let lists = place.upload(&table(&rows, layout)).unwrap().bin_by_field(bins, "module");
            let found = vectors(&lists.unwrap().download().unwrap());
            assert!(found == binned(&rows, bins), "{len} rows in {bins} bins on {place:?}");
        }
        let none = place.upload(&table(&hits(0, 1), &layouts()[0])).unwrap();
        let lists = none.bin_by_field(4, "module").unwrap().download().unwrap();
        assert_eq!(vectors(&lists), [[]; 4], "{place:?}");
    });
}

#[test]
fn threads_share_the_rows_of_a_bin() {
    let mut rows = hits(40_000, 300);
    let lists = with_threads(3, || table(&rows, &layouts()[2]).bin_by_field(301, "module"));
    assert!(vectors(&lists.unwrap()) == binned(&rows, 301));
    (rows[39_000].module, rows[20_000].module) = (-1, 301);
    let lists = with_threads(3, || table(&rows, &layouts()[0]).bin_by_field(301, "module"));
    assert_eq!(fault_of(lists), ("bin_by_field", 20_000, Fault::NoSuchBin));
}

#[test]
fn a_key_out_of_range_names_its_row_and_leaves_valid_lists() {
    for (bins, module) in [(9, 9), (9, -1), (9, 1 << 32), (0, 0)] {
        let mut rows = hits(5000, 9);
        (rows[4500].module, rows[300].module) = (module, module);
        let (own, row) = (table(&rows, &layouts()[0]), if bins == 0 { 0 } else { 300 });
        everywhere!(|place| {
            let lists = place.upload(&own).unwrap().bin_by_field(bins, "module");
            let fault = fault_of(lists.and_then(|lists| lists.download()));
            assert_eq!(fault, ("bin_by_field", row, Fault::NoSuchBin), "{place:?}");
        });
        for device in super::fixtures::devices().into_iter().filter(|_| bins > 0) {
            let lists = device.upload(&own).unwrap().bin_by_field(bins, "module").unwrap();
            assert!(device.sync().is_err());
            let mut kept = lists.download().unwrap().items().to_vec();
            kept.sort_by_key(|hit| hit.id);
            assert!(kept == rows, "{device:?}");
        }
    }
}

#[test]
fn a_narrow_key_that_is_negative_or_absent_has_no_bin() {
    everywhere!(|place| {
        let bin = |last| {
            let rows =
                place.upload(&Table::<Option<i8>>::from([Some(127), Some(0), last])).unwrap();
            rows.bin_by_field(300, "value").and_then(|lists| lists.download())
        };
        assert_eq!(bin(Some(5)).unwrap().items().to_vec(), [Some(0), Some(5), Some(127)]);
        for last in [Some(-128), None] {
            assert_eq!(fault_of(bin(last)), ("bin_by_field", 2, Fault::NoSuchBin), "{place:?}");
        }
    });
}

#[test]
fn an_enum_numbers_bins_and_a_float_does_not() {
    let rows = hits(50, 1);
    let own = Table::<_>::from(&rows[..]);
    let outer = Vec::from_iter(rows.iter().copied().filter(|hit| hit.side == Side::Outer));
    assert_eq!(own.bin_by_field(6, "side").unwrap().list(5).to_vec(), outer);
    everywhere!(|place| {
        let own = place.upload(&own).unwrap();
        let error = own.bin_by_field(6, "phi").unwrap_err().to_string();
        assert!(error.starts_with("`phi` of `Hit` cannot number bins"), "{error}");
        let error = own.bin_by_field(1 << 32, "id").unwrap_err().to_string();
        assert_eq!(error, "there can be at most 4294967295 bins, not 4294967296");
    });
}
