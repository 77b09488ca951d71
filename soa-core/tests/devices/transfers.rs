//! Whole rows and chosen fields, to and from a device and between layouts on it.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Error};

use crate::support::{Division, counts, devices, devices_and_a_small_one, table};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(u8)]
enum Kind {
    Pixel = 3,
    Strip,
}

#[derive(Clone, Copy, Debug, Record)]
struct Hit {
    #[soa(group = "hot")]
    position: [f32; 2],
    time: f64,
    #[soa(default = 9)]
    charge: u16,
    #[soa(group = "hot")]
    kind: Kind,
    used: bool,
}

/// A row's bits. Its floats are signalling NaNs and subnormal numbers, which arithmetic would change.
type Bits = ([u32; 2], u64, u16, Kind, bool);

fn hit(n: u32) -> Hit {
    Hit {
        position: [0x7f80_0001 + n, n].map(f32::from_bits),
        time: f64::from_bits(0x7ff0_0000_0000_0001 + (u64::from(n) << 20)),
        charge: (n * 7) as u16,
        kind: if n % 3 == 1 { Kind::Pixel } else { Kind::Strip },
        used: n % 2 == 1,
    }
}

fn hits(numbers: std::ops::Range<u32>) -> Vec<Hit> {
    numbers.map(hit).collect()
}

fn bits(rows: impl IntoIterator<Item = Hit>) -> Vec<Bits> {
    let row = |h: Hit| (h.position.map(f32::to_bits), h.time.to_bits(), h.charge, h.kind, h.used);
    rows.into_iter().map(row).collect()
}

fn layouts() -> [AnyLayout; 4] {
    ["aos", "soa", "aosoa3", "grouped"].map(|name| name.parse().unwrap())
}

#[test]
fn conversion_on_the_device_keeps_every_bit() {
    let all = layouts();
    for device in devices_and_a_small_one() {
        for len in [0, 1, 1001] {
            let mut on_device = device.upload(&table(&hits(0..len), &all[0])).unwrap();
            // Every ordered pair of layouts follows each other once.
            for to in [0, 1, 1, 2, 2, 3, 3, 0, 2, 1, 3, 2, 0, 3, 1, 0].map(|index| &all[index]) {
                let case = format!("{on_device:?} to {to}");
                on_device = on_device.to_layout_with(to.clone()).unwrap();
                let found = on_device.download().unwrap();
                assert!(
                    found.layout() == to && bits(found.to_vec()) == bits(hits(0..len)),
                    "{case}"
                );
            }
        }
    }
}

/// `base` with the first coordinate, the kind and the time of `other`.
fn with_chosen(base: Hit, other: Hit) -> Hit {
    Hit {
        position: [other.position[0], base.position[1]],
        kind: other.kind,
        time: other.time,
        ..base
    }
}

#[test]
fn chosen_fields_are_replaced_and_the_others_kept() {
    let fields = ["position[0]", "kind", "time"];
    let (old, new) = (hits(0..1001), hits(5000..6001));
    let expected = bits(old.iter().zip(&new).map(|(&old, &new)| with_chosen(old, new)));
    for device in devices_and_a_small_one() {
        for layout in layouts() {
            for host_layout in [&layout, &AnyLayout::Aos] {
                let mut on_device = device.upload(&table(&old, &layout)).unwrap();
                on_device.copy_fields_from(&table(&new, host_layout), &fields).unwrap();
                assert!(bits(on_device.download().unwrap().to_vec()) == expected, "{on_device:?}");

                let mut host = table(&old, host_layout);
                on_device.copy_from(&table(&new, host_layout)).unwrap();
                on_device.copy_fields_to(&mut host, &fields).unwrap();
                assert!(bits(host.to_vec()) == expected, "{on_device:?}");
                on_device.copy_to(&mut host).unwrap();
                assert!(bits(host.to_vec()) == bits(new.clone()), "{on_device:?}");
            }
        }
    }
}

#[test]
fn fields_that_are_not_uploaded_have_their_defaults() {
    let rows = hits(0..301);
    let blank = Hit { position: [0.0; 2], time: 0.0, charge: 9, kind: Kind::Pixel, used: false };
    for device in devices_and_a_small_one() {
        for layout in layouts() {
            let on_device = device.upload_fields(&table(&rows, &layout), &["position"]).unwrap();
            let expected = rows.iter().map(|hit| Hit { position: hit.position, ..blank });
            assert!(
                bits(on_device.download().unwrap().to_vec()) == bits(expected),
                "{on_device:?}"
            );
        }
    }
}

#[test]
fn fields_cross_in_several_pieces_when_memory_is_short() {
    let (old, new) = (hits(0..30_001), hits(7..30_008));
    let expected = bits(old.iter().zip(&new).map(|(&old, &new)| with_chosen(old, new)));
    for device in devices() {
        let mut on_device = device.upload(&table(&old, &AnyLayout::Aos)).unwrap();
        device.set_memory_budget(device.memory_in_use() + 200_000);
        let mut host = table(&new, &AnyLayout::Aos);
        on_device.copy_fields_from(&host, &["position[0]", "kind", "time"]).unwrap();
        on_device.copy_fields_to(&mut host, &["position[1]", "charge", "used"]).unwrap();
        assert!(bits(host.to_vec()) == expected, "{on_device:?}");
        assert!(bits(on_device.download().unwrap().to_vec()) == expected, "{on_device:?}");
    }
}

#[test]
fn an_unknown_field_or_another_length_is_named_and_changes_nothing() {
    for device in devices() {
        let mut on_device = device.upload(&table(&hits(0..3), &AnyLayout::Soa)).unwrap();
        let mut host = table(&hits(5..9), &AnyLayout::Soa);
        let errors = [
            (
                on_device.copy_fields_from(&host, &["time", "pos"]),
                "no field `pos`; use one of position, time",
            ),
            (on_device.copy_from(&host), "4 rows on the host and 3 on"),
            (on_device.copy_to(&mut host), "4 rows on the host and 3 on"),
        ];
        for (result, words) in errors {
            assert!(
                matches!(&result, Err(Error::Usage { reason, .. }) if reason.contains(words)),
                "{result:?}"
            );
        }
        assert_eq!(bits(on_device.download().unwrap().to_vec()), bits(hits(0..3)));
        assert_eq!(bits(host.to_vec()), bits(hits(5..9)));
    }
}

#[test]
fn a_copy_to_the_host_reports_a_fault_and_leaves_the_table() {
    for device in devices() {
        let (mut division, mut host) = (Division::new(&device, [5, 0]), counts([1, 2]));
        division.launch(&device).unwrap();
        assert!(matches!(division.counts.copy_to(&mut host), Err(Error::Fault { row: 1, .. })));
        assert_eq!(host, counts([1, 2]));
    }
}
