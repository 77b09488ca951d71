use soa_core::prelude::*;

#[derive(Clone, Copy, Default, Record)]
struct Hit {
    x: f32,
}

#[kernel]
fn clear(hit: &mut Hit) {
    hit.x = 0.0;
}

fn main() {
    let device = Device::open("cpu").unwrap();
    let hits = DeviceTable::<Hit>::with_len(&device, 4).unwrap();
    clear::launch(&device, &mut hits.view(1..)).unwrap();
}
