//! The launch shapes that suit one device.

#[cfg(feature = "tuning")]
mod file;

use crate::compiler::{Kernel, LaunchShape};
use crate::{AnyLayout, Backend, DeviceInfo, Error, KernelHandle, Math};

/// A shape that was found for some rows serves launches of at least this fraction of them.
const FEWER_ROWS: usize = 4;

/// The [`LaunchShape`]s that suit one kind of device, by kernel, layout, arithmetic and size.
///
/// `soa-bench tune` finds and stores them. With the feature `tuning`, `Tuning::load` reads them.
///
/// ```
/// use soa_core::prelude::*;
/// use soa_core::{LaunchShape, Tuning};
///
/// #[derive(Clone, Copy, Record)]
/// struct Hit { x: f32 }
///
/// #[kernel]
/// fn shift(hit: &mut Hit) {
///     hit.x += 1.0;
/// }
///
/// let device = Device::open("auto")?;
/// let (mut tuning, mut shape) = (Tuning::new(device.info()), LaunchShape::default());
/// (shape.block, shape.rows_per_thread) = (Some(64), Some(4));
/// tuning.set(shift::kernel(), &Soa, Math::Exact, 1_000_000, shape)?;
/// let device = device.with_tuning(&tuning)?;
/// # Ok::<(), soa_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// See [`device_key`].
    device: String,
    entries: Vec<(Case, LaunchShape)>,
}

/// What a shape was found for.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Case {
    /// `Kernel::signature`.
    kernel: String,
    /// See [`AnyLayout::as_named`].
    layout: AnyLayout,
    math: Math,
    rows: usize,
}

impl Tuning {
    /// No shapes, for devices like `device`.
    pub fn new(device: &DeviceInfo) -> Self {
        Self { device: device_key(device), entries: Vec::new() }
    }

    /// The number of shapes.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no shapes.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Has `kernel` launched in `shape` when its first per-row table is in `layout`.
    ///
    /// The shape serves launches from a quarter of `rows` up. Among several that serve, the one
    /// with the nearest `rows` does. All groupings of [`Grouped`](crate::Grouped) count as one layout.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if a setting of `shape` is out of its range.
    pub fn set<D>(
        &mut self,
        kernel: KernelHandle<D>,
        layout: &impl crate::Layout,
        math: Math,
        rows: usize,
        shape: LaunchShape,
    ) -> Result<(), Error> {
        self.set_for(kernel.kernel, &layout.to_any(), math, rows, shape)
    }

    /// The shape of a launch of `rows` rows, if any was set that serves it.
    pub fn get<D>(
        &self,
        kernel: KernelHandle<D>,
        layout: &impl crate::Layout,
        math: Math,
        rows: usize,
    ) -> Option<LaunchShape> {
        self.shape_of(kernel.kernel, &layout.to_any(), math, rows)
    }

    pub(crate) fn set_for(
        &mut self,
        kernel: &Kernel,
        layout: &AnyLayout,
        math: Math,
        rows: usize,
        shape: LaunchShape,
    ) -> Result<(), Error> {
        let refuse = |cause| Error::Usage { reason: format!("kernel `{}`, {cause}", kernel.name) };
        shape.check().map_err(refuse)?;
        let case = Case { kernel: kernel.signature.clone(), layout: layout.as_named(), math, rows };
        self.insert(case, shape);
        Ok(())
    }

    /// Refuses a device of another kind.
    pub(super) fn check_device(&self, device: &DeviceInfo) -> Result<(), Error> {
        let key = device_key(device);
        if self.device == key {
            return Ok(());
        }
        let reason = format!(
            "this tuning is for \"{}\", and the device is \"{key}\"; tune on this one",
            self.device
        );
        Err(Error::Usage { reason })
    }

    fn insert(&mut self, case: Case, shape: LaunchShape) {
        match self.entries.iter_mut().find(|(known, _)| *known == case) {
            Some((_, old)) => *old = shape,
            None => self.entries.push((case, shape)),
        }
    }

    pub(crate) fn shape_of(
        &self,
        kernel: &Kernel,
        layout: &AnyLayout,
        math: Math,
        rows: usize,
    ) -> Option<LaunchShape> {
        let layout = layout.as_named();
        let serving = self.entries.iter().filter(|(case, _)| {
            (case.math == math && case.layout == layout && case.kernel == kernel.signature)
                && case.rows / FEWER_ROWS <= rows
        });
        let distance = |case: &Case| (case.rows as f64 / rows as f64).ln().abs();
        serving
            .min_by(|(a, _), (b, _)| distance(a).total_cmp(&distance(b)))
            .map(|&(_, shape)| shape)
    }
}

/// What is the same in devices that one tuning suits: the product and how it is driven, but not its
/// number in the machine or its driver's version.
fn device_key(DeviceInfo { backend, name, detail, .. }: &DeviceInfo) -> String {
    match backend {
        Backend::Cpu => format!("cpu, {name}, {detail}"),
        Backend::Wgpu => format!("wgpu, {name}, {}", detail.split(',').next().unwrap_or(detail)),
        Backend::Cuda => format!("cuda, {name}"),
        // Several of AMD's products can have one name, so this has the processor too.
        Backend::Hip => {
            format!("hip, {name}, {}", detail.split([':', ',']).next().unwrap_or(detail))
        }
    }
}
