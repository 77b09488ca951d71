//! The machine and the build that figures come from.

use serde::{Deserialize, Serialize};
use soa_core::{Backend, Device};
use sysinfo::System;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Machine {
    pub host: String,
    pub cpu: String,
    pub system: String,
    pub compiler: String,
    /// Of `soa-bench`.
    pub version: String,
    pub is_debug_build: bool,
}

impl Machine {
    pub(crate) fn this() -> Self {
        let cpu = Device::list(Backend::Cpu).into_iter().flatten().next();
        let system = System::long_os_version().unwrap_or_else(|_| std::env::consts::OS.into());
        Self {
            host: System::host_name().unwrap_or_default(),
            cpu: cpu.map(|cpu| cpu.name).unwrap_or_default(),
            system: format!("{system}, {}", std::env::consts::ARCH),
            compiler: env!("SOA_BENCH_RUSTC").into(),
            version: env!("CARGO_PKG_VERSION").into(),
            is_debug_build: cfg!(debug_assertions),
        }
    }

    pub(crate) fn build(&self) -> &'static str {
        if self.is_debug_build { "debug" } else { "release" }
    }
}
