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
}

impl Backend {
    /// Every backend, whether or not this build has it.
    pub const ALL: &[Self] = &[Self::Cpu, Self::Wgpu, Self::Cuda];

    /// Whether this build has the backend's feature.
    pub const fn is_built(self) -> bool {
        match self {
            Self::Cpu => true,
            Self::Wgpu => cfg!(feature = "wgpu"),
            Self::Cuda => cfg!(feature = "cuda"),
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cpu => "cpu",
            Self::Wgpu => "wgpu",
            Self::Cuda => "cuda",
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
    /// The stand-in CUDA driver of this project's tests. Its timings mean nothing.
    #[doc(hidden)]
    StandIn,
}

/// A description of a device.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What [`Device::open`](crate::Device::open) takes to open it: `cpu`, `wgpu:0`, `cuda:1`.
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
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} \"{}\"", self.id, self.name)
    }
}
