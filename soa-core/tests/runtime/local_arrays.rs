//! The source of kernels whose arrays are in memory.

use soa_core::AnyLayout;
use soa_core::prelude::*;

use crate::fixtures::{Hit, assert_mentions, real_nvrtc};

const GAINS: [f32; 40] = {
    let (mut gains, mut i) = ([f32::INFINITY; 40], 1);
    while i < 40 {
        gains[i] = 1.0 / i as f32;
        i += 1;
    }
    gains
};

#[kernel_fn]
fn ramp<const N: usize>(slope: f32) -> [f32; N] {
    std::array::from_fn(|i| i as f32 * slope)
}

#[kernel]
fn smooth<const N: usize>(hit: &mut Hit) {
    let (mut samples, at) = (ramp::<N>(hit.x), hit.module as usize);
    samples[at] *= GAINS[at];
    for _ in 0..2 {
        let before = samples;
        for i in 1..N {
            samples[i] += if i % 2 == 0 { before[i - 1] } else { -before[N - i] };
        }
    }
    samples.iter_mut().rev().for_each(|sample| *sample -= hit.y);
    hit.x = samples.iter().take(at).sum();
}

#[test]
fn the_source_does_not_grow_with_an_array_and_keeps_no_needless_copy() {
    let short = smooth::kernel::<64>().cuda_source(&AnyLayout::Soa).unwrap();
    let long = smooth::kernel::<512>().cuda_source(&AnyLayout::Soa).unwrap();
    assert_eq!(short.lines().count(), long.lines().count(), "{short}\n{long}");
    assert_mentions(
        &long,
        &["f32 samples_[512];", "f32 before_[512];", "static const u32 table_[40]"],
    );
    assert_eq!(long.matches("[512];").count(), 2, "{long}");
    if let Some(nvrtc) = real_nvrtc() {
        let ptx = String::from_utf8(nvrtc.ptx(&long, 90).unwrap().image).unwrap();
        assert_mentions(&ptx, &["ld.local", "st.local"]);
    }
}
