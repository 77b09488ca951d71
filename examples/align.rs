//! One kernel, run in place on the host, on the best device, and on a single row.

use soa_core::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Hit {
    x: f32,
    y: f32,
    cov: [f32; 3],
    layer: u8,
    module: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Module {
    dx: f32,
    dy: f32,
}

#[kernel_fn]
fn radius(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}

/// Shifts each hit within `r_max` by its module's misalignment.
#[kernel]
fn align(hit: &mut Hit, modules: Rows<Module>, r_max: f32) {
    if radius(hit.x, hit.y) > r_max {
        return;
    }
    let module = modules.get(hit.module);
    hit.x += module.dx;
    hit.y += module.dy;
}

fn main() -> Result<(), soa_core::Error> {
    let shifts = [Module { dx: 0.25, dy: 0.0 }];
    let modules: Table<Module, Aos> = shifts.into_iter().collect();
    let mut hits: Table<Hit, Soa> = vec![Hit::default(); 1000].into_iter().collect();
    align::run(&mut hits, &modules, 40.0)?;

    let device = Device::open("auto")?;
    let blocked: Table<Hit, Aosoa<32>> = hits.to_layout();
    let (mut hits, modules) = (device.upload(&blocked)?, device.upload(&modules)?);
    align::launch(&device, &mut hits, &modules, 40.0)?;
    let mut rows = hits.download()?.to_vec();

    align(&mut rows[0], Rows::from(&shifts[..]), 40.0);

    println!(
        "on {}: x is {} after three shifts, and {} after two",
        device.info(),
        rows[0].x,
        rows[1].x
    );
    assert_eq!([rows[0].x, rows[1].x], [0.75, 0.5]);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
