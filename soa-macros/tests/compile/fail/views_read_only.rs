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
    let hits = Table::<Hit>::new();
    clear::run(&mut hits.view(..)).unwrap();
}
