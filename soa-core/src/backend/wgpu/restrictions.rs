//! A way for tests to make one adapter act as a lesser one.

use wgpu::{Features, Limits};

/// What warp operations need.
pub(super) const SUBGROUPS: Features = Features::SUBGROUP.union(Features::SUBGROUP_BARRIER);

/// What to withhold from an adapter. The default withholds nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct WgpuRestrictions {
    /// Withholds `f64`.
    pub no_f64: bool,
    /// Withholds `u64` and `i64`.
    pub no_int64: bool,
    /// Withholds timestamps.
    pub no_timestamps: bool,
    /// Withholds subgroup operations.
    pub no_subgroups: bool,
    /// Lowers every limit to wgpu's default.
    pub default_limits: bool,
    /// Lowers the size of one storage binding.
    pub binding_bytes: Option<u64>,
    /// Lowers the size of the uniform buffer.
    pub uniform_bytes: Option<u64>,
    /// Lowers the size of a workgroup's memory.
    pub workgroup_bytes: Option<u32>,
    /// Makes `/` and `sqrt` nearly as inexact as WGSL allows, and calls the adapter a GPU.
    pub rough_arithmetic: bool,
    /// Leaves the commands of this submission undone without a word. The first is 0.
    pub killed_submission: Option<u64>,
}

impl WgpuRestrictions {
    /// No optional feature, and wgpu's default limits.
    pub const LEAST: Self = Self {
        no_f64: true,
        no_int64: true,
        no_timestamps: true,
        no_subgroups: true,
        default_limits: true,
        binding_bytes: None,
        uniform_bytes: None,
        workgroup_bytes: None,
        rough_arithmetic: false,
        killed_submission: None,
    };

    /// The optional features to ask `adapter` for.
    pub(super) fn features(self, adapter: &wgpu::Adapter) -> Features {
        let mut wanted = Features::empty();
        wanted.set(Features::SHADER_F64, !self.no_f64);
        wanted.set(Features::SHADER_INT64, !self.no_int64);
        wanted.set(Features::TIMESTAMP_QUERY, !self.no_timestamps);
        // The feature lets a driver vary the width in all shaders, so it is left off where that can happen.
        let info = adapter.get_info();
        let has_one_width = info.subgroup_min_size == info.subgroup_max_size;
        wanted.set(SUBGROUPS, !self.no_subgroups && has_one_width);
        wanted & adapter.features()
    }

    /// The limits to ask `adapter` for.
    pub(super) fn limits(self, adapter: &wgpu::Adapter) -> Limits {
        let mut limits = adapter.limits();
        if self.default_limits {
            limits = limits.or_worse_values_from(&Limits::defaults());
        }
        for (limit, lower) in [
            (&mut limits.max_storage_buffer_binding_size, self.binding_bytes),
            (&mut limits.max_uniform_buffer_binding_size, self.uniform_bytes),
        ] {
            *limit = lower.unwrap_or(u64::MAX).min(*limit);
        }
        let memory = &mut limits.max_compute_workgroup_storage_size;
        *memory = self.workgroup_bytes.unwrap_or(u32::MAX).min(*memory);
        limits
    }
}
