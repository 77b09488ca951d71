//! What a batch of generated kernels is linked with. The generator is the program `soa-fuzz`.

mod compare;
mod inputs;
pub mod world;

pub use compare::{Subject, main};
