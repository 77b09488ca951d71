//! The pages on vectors and matrices, and on the types of other crates.

use soa_core::prelude::*;

/// Not run: these blocks only define kernels.
fn definitions() {
    block!("docs/linalg.md#vectors-and-matrices");
    block!("docs/foreign.md#glam-nalgebra-mint-and-num-complex", needs "glam");
    block!("docs/foreign.md#any-other-type");
}
