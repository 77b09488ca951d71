//! What a batch of generated kernels is linked with. The generator is the program `soa-fuzz`.

mod arguments;
mod compare;
mod inputs;
mod lookup;
pub mod world;

pub use compare::{Subject, main};
pub use lookup::Lookup;
