//! Tables that are larger than one binding, here on an adapter whose bindings are tiny.

use soa_core::__private::WgpuRestrictions;
use soa_core::prelude::*;
use soa_core::{AnyLayout, Error, Fault};

use crate::support::{
    Count, add, assert_refused, counts, download, layouts, look_up, restricted, upload, upload_as,
};

/// 1,024 `Count`s fill a binding, and a kernel has 8 of those.
fn tiny() -> Option<Device> {
    restricted(WgpuRestrictions { binding_bytes: Some(4096), ..WgpuRestrictions::LEAST })
}

/// Its segments end at other rows than those of a `Count`, and its rows share words.
#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Tag {
    #[soa(group = "hot")]
    low: u8,
    rest: [u16; 3],
}

fn tags(rows: u32) -> Vec<Tag> {
    (0..rows).map(|n| Tag { low: n as u8, rest: [1, 2, 3].map(|k| (n * k) as u16) }).collect()
}

#[kernel]
fn mix(row: RowIndex, count: &mut Count, tag: &mut Tag) {
    tag.low ^= count.n as u8;
    count.n = row.get() * 1000 + tag.rest[2] as u32;
}

#[test]
fn each_row_meets_its_own_in_tables_that_are_cut_differently() {
    let Some(gpu) = tiny() else { return };
    for (one, other) in layouts().iter().zip(layouts().iter().cycle().skip(1)) {
        for rows in [1024, 1025, 20_001] {
            let (mut expected_counts, mut expected_tags) = (counts(5..rows + 5), tags(rows));
            let mut on_gpu =
                (upload_as(&gpu, &expected_counts, one), upload_as(&gpu, &expected_tags, other));
            mix::launch(&gpu, &mut on_gpu.0, &mut on_gpu.1).unwrap();
            for (row, (count, tag)) in (0..).zip(expected_counts.iter_mut().zip(&mut expected_tags))
            {
                mix(RowIndex::from(row), count, tag);
            }
            let found = (download(&on_gpu.0), download(&on_gpu.1));
            assert!(found == (expected_counts, expected_tags), "{rows} rows as {one} and {other}");
        }
    }
}

#[test]
fn a_lookup_reaches_every_segment_and_faults_past_the_last() {
    let Some(gpu) = tiny() else { return };
    for layout in layouts() {
        let table = upload_as(&gpu, &counts(7..5007), &layout);
        let mut indices = upload(&gpu, &counts((0..5000).rev()));
        look_up::launch(&gpu, &mut indices, &table).unwrap();
        assert!(download(&indices) == counts((7..5007).rev()), "{layout}");

        look_up::launch(&gpu, &mut upload(&gpu, &counts(2000..9000)), &table).unwrap();
        let result = gpu.sync();
        assert!(matches!(
            result,
            Err(Error::Fault { row: 3000, fault: Fault::IndexOutOfRange, .. })
        ));
    }
}

#[test]
fn a_lookup_is_refused_by_name_when_the_bindings_run_out() {
    let Some(gpu) = tiny() else { return };
    let mut indices = upload(&gpu, &counts([6143]));
    let [fitting, too_long] =
        [6144, 6145].map(|rows| upload_as(&gpu, &counts(1..=rows), &AnyLayout::Aos));
    let words = ["`look_up`", "`table` is indexed", "takes 7", "9 storage buffers", "has 8"];
    assert_refused(&gpu, look_up::launch(&gpu, &mut indices, &too_long), &words);
    look_up::launch(&gpu, &mut indices, &fitting).unwrap();
    assert_eq!(download(&indices), counts([6144]));
}

#[kernel]
fn survey(count: &Count, sum: &mut Sum<u32>, most: &mut Max<u32>, rare: &mut Append<Count>) {
    sum.add(count.n);
    most.offer(count.n % 70_001, count.n);
    if count.n % 50 == 0 {
        rare.push(*count);
    }
}

/// Even the second level of the trees takes several segments.
#[test]
fn totals_and_lists_take_any_number_of_rows() {
    let Some(gpu) = tiny() else { return };
    let mut sum = gpu.upload_total(&Sum::default()).unwrap();
    let mut most = gpu.upload_total(&Max::default()).unwrap();
    let mut rare = DeviceList::<Count>::with_capacity(&gpu, 2500).unwrap();
    survey::launch(&gpu, &upload(&gpu, &counts(0..90_000)), &mut sum, &mut most, &mut rare)
        .unwrap();
    assert_eq!(sum.download().unwrap().value(), (0..90_000).sum::<u32>());
    assert_eq!(most.download().unwrap().get(), Some((70_000, 70_000)));
    let mut rare = rare.into_table().unwrap();
    add::launch(&gpu, &mut rare, 1).unwrap();
    assert!(rare.download().unwrap().to_vec() == counts((1..90_000).step_by(50)));
}

#[kernel]
fn spread(count: &Count, last: &mut Scatter<Count>, seen: &mut Histogram) {
    last.set(count.n % 1500, *count);
    seen.fill(count.n % 700);
}

#[test]
fn a_scatter_and_a_histogram_reach_every_segment() {
    let Some(gpu) = tiny() else { return };
    let mut last = upload(&gpu, &counts([0; 1500]));
    let mut seen = gpu.upload_total(&Histogram::new(700)).unwrap();
    spread::launch(&gpu, &upload(&gpu, &counts(0..2000)), &mut last, &mut seen).unwrap();
    assert!(download(&last) == counts((1500..2000).chain(500..1500)));
    assert!(seen.download().unwrap().counts().iter().eq([3; 600].iter().chain(&[2; 100])));
}

#[test]
fn a_block_that_no_binding_holds_is_refused() {
    let Some(gpu) = tiny() else { return };
    let table: Table<Count, Aosoa<2000>> = counts(0..3).into_iter().collect();
    assert_refused(&gpu, gpu.upload(&table), &["3 rows of `Count` as aosoa2000", "4096", "blocks"]);
}

#[cfg(feature = "wgpu31")]
#[test]
fn the_users_own_code_is_given_each_segment() {
    let Some(gpu) = tiny() else { return };
    let table = upload_as(&gpu, &counts(0..2500), &AnyLayout::Aos);
    let segments = soa_core::wgpu31::segments(&table).unwrap();
    let rows: Vec<_> = segments.iter().map(|segment| segment.rows.clone()).collect();
    assert_eq!(rows, [0..1024, 1024..2048, 2048..2500]);
    assert!(segments.iter().all(|segment| segment.size == 4096));
}
