//! The layout is one word of a table's type, or a value chosen at run time.

use soa_core::AnyLayout;
use soa_core::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Cluster {
    time: f32,
    charge: u16,
}

#[kernel]
fn calibrate(cluster: &mut Cluster, delay: f32) {
    cluster.time -= delay;
}

/// Host code can be generic over the layout too.
fn calibrated<L: Layout>(mut clusters: Table<Cluster, L>) -> Result<Vec<Cluster>, soa_core::Error> {
    calibrate::run(&mut clusters, 1.5)?;
    println!("{:>8}: {:?}", clusters.layout().to_any(), clusters.read(2));
    Ok(clusters.to_vec())
}

fn main() -> Result<(), soa_core::Error> {
    let clusters: Table<Cluster, Aos> =
        (0..100).map(|i| Cluster { time: i.into(), charge: i }).collect();
    let from_a_setting: AnyLayout = "aosoa12".parse()?;

    let expected = calibrated(clusters.clone())?;
    assert_eq!(calibrated(clusters.to_layout::<Soa>())?, expected);
    assert_eq!(calibrated(clusters.to_layout::<Aosoa<8>>())?, expected);
    assert_eq!(calibrated(clusters.to_layout_with(from_a_setting))?, expected);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
