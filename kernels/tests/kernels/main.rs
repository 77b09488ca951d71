//! The shipped kernels give the right answers, on every layout and device.

mod matrix;
mod reference;

use soa_core::AnyLayout;

fn layouts() -> [AnyLayout; 5] {
    ["aos", "soa", "aosoa8", "aosoa32", "aosoa3"].map(|name| name.parse().unwrap())
}
