//! What a device says of itself.

use std::fmt;

/// The interface through which a device is driven.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// SIMD lanes and threads on the host.
    Cpu,
    /// Generated WGSL, through wgpu.
    Wgpu,
    /// Generated CUDA C, through NVRTC and the CUDA driver.
    Cuda,
    /// The same C++ for AMD's GPUs, through hiprtc and the HIP runtime.
    Hip,
}

impl Backend {
    /// Every backend, whether or not this build has it.
    pub const ALL: &[Self] = &[Self::Cpu, Self::Wgpu, Self::Cuda, Self::Hip];

    /// Those for GPUs, in the order in which the device `auto` tries them.
    pub const GPUS: &[Self] = &[Self::Cuda, Self::Hip, Self::Wgpu];

    /// Whether this build has the backend's feature.
    pub const fn is_built(self) -> bool {
        match self {
            Self::Cpu => true,
            Self::Wgpu => cfg!(feature = "wgpu"),
            Self::Cuda => cfg!(feature = "cuda"),
            Self::Hip => cfg!(feature = "hip"),
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cpu => "cpu",
            Self::Wgpu => "wgpu",
            Self::Cuda => "cuda",
            Self::Hip => "hip",
        })
    }
}

/// What really does a device's work, and so what its timings are worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The host's processor.
    Cpu,
    /// A real GPU.
    Gpu,
    /// A GPU interface that runs on the host, such as Mesa's lavapipe. It checks answers, but its
    /// timings say nothing about GPUs.
    Software,
    /// A stand-in for CUDA or HIP, of this project's tests. Its timings mean nothing.
    #[doc(hidden)]
    StandIn,
}

/// A description of a device.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What [`Device::open`](crate::Device::open) takes to open it: `cpu`, `wgpu:0`, `cuda:1`, `hip:0`.
    pub id: String,
    /// The product's name.
    pub name: String,
    /// How it is driven.
    pub backend: Backend,
    /// What does the work.
    pub kind: DeviceKind,
    /// The instruction set and threads, or the API and driver.
    pub detail: String,
    /// The bytes of its last level of cache, if it says. wgpu never does.
    pub cache_bytes: Option<u64>,
    /// The threads in a warp, wave or subgroup, on a GPU that has only one such width.
    pub warp: Option<u32>,
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} \"{}\"", self.id, self.name)
    }
}
