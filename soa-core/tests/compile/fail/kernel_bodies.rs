use soa_core::prelude::*;

#[derive(Clone, Copy, Record)]
struct Hit {
    x: f32,
    cov: [f32; 3],
    layer: u8,
}

#[kernel]
fn syntax(hit: &mut Hit) {
    println!("{}", hit.x);
    let _double = |x: f32| 2.0 * x;
    for value in hit.cov {
        hit.x += value;
    }
    hit.x = hit.cov.iter().sum();
    if let 3 = hit.layer {
        hit.x = 0.0;
    }
    let element = &mut hit.cov[hit.layer as usize];
    *element = 0.0;
}

#[kernel]
fn conditional(hit: &mut Hit) {
    #[cfg(any())]
    {
        hit.x = 1.0;
    }
    hit.layer = 0;
}

#[kernel_fn]
fn order<R: Real>(bins: &mut [R; 3], mut next: usize) {
    bins[next] += {
        next += 1;
        R::lit(next as f64)
    };
}

fn main() {}
