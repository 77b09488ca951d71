use soa_core::prelude::*;

#[derive(Clone, Copy, Record)]
struct Hit {
    x: f32,
    cov: [f32; 3],
    layer: u8,
}

#[kernel]
fn macros(hit: &mut Hit) {
    println!("{}", hit.x);
    assert!(hit.x > 0.0);
    hit.x = match hit.layer {
        0 => 1.0,
        _ => unreachable!(),
    };
}

#[kernel]
fn values(hit: &mut Hit) {
    let _double = |x: f32| 2.0 * x;
    let mut list = Vec::new();
    list.push(hit.x);
    let _name = if hit.layer == 0 { "inner" } else { "outer" };
    let best = if hit.x > 0.0 { Ok(hit.x) } else { Err(()) };
    if let Ok(x) = best {
        hit.x = x;
    }
}

#[kernel]
fn references(hit: &mut Hit) {
    let chosen = if hit.layer == 0 { &hit.cov[0] } else { &hit.cov[1] };
    hit.x = *chosen;
    for pair in hit.cov.iter_mut().enumerate() {
        *pair.1 = 0.0;
    }
}

#[kernel]
fn iterators(hit: &mut Hit) {
    hit.x = hit.cov[1..].iter().sum();
    hit.x = hit.cov.into_iter().chain([1.0]).sum();
    *hit.cov.iter_mut().find(|x| **x < 0.0).unwrap() = 0.0;
    for (i, x) in hit.cov.into_iter().map(|x| x + 1.0).enumerate().rev() {
        hit.cov[i] = x;
    }
    let _later = hit.cov.iter().rev();
}

#[kernel]
fn indexed_table(hit: &mut Hit, others: Rows<Hit>) {
    let renamed = others;
    hit.x = renamed[0].x;
}

#[kernel_fn]
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

#[kernel]
fn conditional(hit: &mut Hit) {
    #[cfg(any())]
    {
        hit.x = 1.0;
    }
    hit.layer = 0;
}

fn main() {}
