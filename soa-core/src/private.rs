//! What the macros' output refers to. None of this is covered by the crate's stability promise.

#[cfg(feature = "cuda")]
pub use crate::device::cuda::{CudaCompiler, cuda_source};
#[cfg(feature = "wgpu")]
pub use crate::device::wgpu::WgpuRestrictions;
pub use crate::record::derive_support::*;
pub use crate::record::{
    At, Family, Field, Make, Member, Record, RecordTwin, Shape, Zip, leaf_bits,
};
pub use crate::scalar::Scalar;
