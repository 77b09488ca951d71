//! The shipped kernels give the right answers, on every layout and device.

mod clusters;
mod examples;
mod matrix;
mod odd_tracks;
mod pixels;
mod precision;
mod reference;
mod support;
mod tracklets;

use soa_core::AnyLayout;

fn layouts() -> [AnyLayout; 6] {
    ["aos", "soa", "aosoa8", "aosoa32", "aosoa3", "grouped"].map(|name| name.parse().unwrap())
}
