use soa_core::prelude::*;

#[derive(Clone, Copy, Record)]
#[soa(group = "hot")]
struct Hit {
    #[soa(grup = "hot")]
    x: f32,
    #[soa(group = hot)]
    y: f32,
    #[soa(group = "hot", group = "cold")]
    z: f32,
    #[soa(default = 1)]
    #[soa(default = 2)]
    layer: u8,
}

fn main() {}
