//! From kernels to groups, and from groups to attributes.

use soa_core::prelude::*;
use soa_core::workload::{Context, Workload};
use soa_core::{AnyLayout, Schema};

use super::{Grouping, Weighted, as_attributes, as_value, propose};

#[derive(Clone, Copy, Default, Record)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Clone, Copy, Default, Record)]
struct Segment {
    start: Point,
    end: Point,
    errors: [f32; 2],
    length: f32,
}

#[kernel]
fn shift(segment: &mut Segment) {
    segment.start.x += segment.errors[1];
}

#[kernel]
fn measure(segment: &mut Segment) {
    segment.length = segment.end.y - segment.start.x;
}

/// For the kernels that have a weight.
fn proposals(shifts: f64, measures: f64) -> Vec<Grouping> {
    let workload = |kernel| {
        Workload::new("", kernel, |rows, _| (vec![Segment::default(); rows],), |_, _| Ok(()))
    };
    let workloads = [workload(shift::kernel()), workload(measure::kernel())];
    let kernels = workloads
        .iter()
        .zip([shifts, measures])
        .map(|(workload, weight)| Weighted { workload, weight });
    propose(Schema::of::<Segment>(), &Vec::from_iter(kernels.filter(|kernel| kernel.weight > 0.0)))
}

fn spelled(grouping: &Grouping) -> String {
    let groups = Vec::from_iter(grouping.groups.iter().map(|(_, paths)| paths.join(" ")));
    format!("{}: {}", grouping.name, groups.join(" | "))
}

#[test]
fn fields_that_are_used_together_are_grouped_and_the_heavier_kernel_comes_first() {
    let expected = [
        "hot-cold: start.x errors end.y length | start.y end.x",
        "by-weight: start.x errors | end.y length | start.y end.x",
        "by-kernel: start.x | errors | end.y length | start.y end.x",
        "by-access: start.x | errors | end.y | length | start.y end.x",
    ];
    assert_eq!(Vec::from_iter(proposals(5.0, 1.0).iter().map(spelled)), expected);
    assert_eq!(
        spelled(&proposals(1.0, 5.0)[1]),
        "by-weight: start.x end.y length | errors | start.y end.x"
    );
}

#[test]
fn attributes_go_into_a_nested_record_only_where_it_is_split() {
    let (record, grouping) = (Schema::of::<Segment>(), &proposals(1.0, 0.0)[0]);
    let expected = r#"struct Segment {
    start: Point,
    #[soa(group = "cold")]
    end: Point,
    #[soa(group = "hot")]
    errors: [f32; 2],
    #[soa(group = "cold")]
    length: f32,
}

struct Point {
    #[soa(group = "hot")]
    x: f32,
    #[soa(group = "cold")]
    y: f32,
}
"#;
    assert_eq!(as_attributes(record, grouping).unwrap(), expected);
    assert!(as_value(record, grouping).contains(r#"("hot", &["start.x", "errors"]),"#));
}

#[test]
fn a_type_that_is_split_in_two_ways_has_no_attributes() {
    assert_eq!(as_attributes(Schema::of::<Segment>(), &proposals(0.0, 1.0)[0]), None);
}

#[test]
fn an_option_is_one_field_with_its_flag() {
    #[derive(Clone, Copy, Default, Record)]
    struct Track {
        vertex: Option<Point>,
        mother: Option<u32>,
    }
    #[kernel]
    fn adopt(track: &mut Track) {
        track.mother = Some(1);
    }
    let generate = |rows, _: &mut _| (vec![Track::default(); rows],);
    let workload = Workload::new("", adopt::kernel(), generate, |_, _| Ok(()));
    let record = Schema::of::<Track>();
    let grouping = &propose(record, &[Weighted { workload: &workload, weight: 1.0 }])[0];
    assert_eq!(spelled(grouping), "hot-cold: mother | vertex");
    let text = as_attributes(record, grouping).unwrap();
    assert!(text.contains("#[soa(group = \"hot\")]\n    mother: Option<u32>,"), "{text}");
    // The hot group has the value and the flag in 8 bytes.
    let offset =
        soa_core::raw::byte_offsets(record, &grouping.layout().for_record(record).unwrap(), 9)
            .unwrap();
    assert_eq!((offset(0, 3) - offset(0, 4), offset(1, 4) - offset(0, 4)), (4, 8));
}

#[test]
fn each_table_of_a_pipeline_is_grouped_by_its_own_kernels() {
    let function = |cx: &Context, moved: &mut DeviceTable<Segment, AnyLayout>| {
        shift::launch(cx.device(), moved)?;
        measure::launch(cx.device(), &mut cx.table::<Segment>("measured", 1)?)
    };
    let generate = |rows, _: &mut _| (vec![Segment::default(); rows],);
    let workload = Workload::pipeline("", function, &["moved"], generate, |_, _| Ok(()));
    let options = super::pipeline::options(&workload, &[], &[]);
    let coarsest = options.iter().map(|own| format!("{}={}", own.table, own.layouts[0]));
    assert_eq!(
        Vec::from_iter(coarsest),
        ["moved=grouped/start.x:errors", "measured=grouped/start.x:end.y:length"]
    );
}
