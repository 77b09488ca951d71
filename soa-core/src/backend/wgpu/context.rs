//! An open wgpu device whose every failure becomes an [`Error`].
//!
//! Left alone, wgpu panics on an error, and after a lost device carries on and reads back zeros.

use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use wgpu::ErrorFilter;
use wgpu::wgt::PollType;

use super::proof::Proof;
use super::restrictions::SUBGROUPS;
use super::{WgpuRestrictions, adapters};
use crate::{DeviceInfo, DeviceKind, Error};

pub(crate) struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: DeviceInfo,
    pub limits: wgpu::Limits,
    pub restrictions: WgpuRestrictions,
    pub is_metal: bool,
    pub(super) proof: Proof,
    /// The bytes of uploads that have been queued since the last wait.
    pub staged: AtomicUsize,
    /// Why nothing that the device hands back can be trusted any more.
    broken: Arc<OnceLock<String>>,
}

impl Context {
    pub(crate) fn open(index: usize, restrictions: WgpuRestrictions) -> Result<Self, String> {
        let (adapter, mut info) = adapters::get(index)?;
        if restrictions.rough_arithmetic {
            info.kind = DeviceKind::Gpu;
        }
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("soa-core"),
            required_features: restrictions.features(adapter),
            required_limits: restrictions.limits(adapter),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| format!("{info} does not open: {}", one_line(error)))?;

        let broken = Arc::new(OnceLock::new());
        let (lost, uncaptured) = (Arc::clone(&broken), Arc::clone(&broken));
        device.set_device_lost_callback(move |reason, message| {
            lost.get_or_init(|| one_line(format!("{reason:?} {message}")));
        });
        device.on_uncaptured_error(Arc::new(move |error| {
            uncaptured.get_or_init(|| one_line(error));
        }));
        Ok(Self { restrictions, broken, ..Self::new(device, queue, info) })
    }

    /// On the user's device, whose callbacks are not ours to replace.
    pub(crate) fn wrap(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let info = adapters::describe("wrapped", device.adapter_info());
        Self::new(device, queue, info)
    }

    fn new(device: wgpu::Device, queue: wgpu::Queue, info: DeviceInfo) -> Self {
        let (restrictions, proof, staged, broken) = Default::default();
        let (limits, is_metal) =
            (device.limits(), device.adapter_info().backend == wgpu::Backend::Metal);
        Self { device, queue, info, limits, restrictions, is_metal, proof, staged, broken }
    }

    /// The same device and wgpu queue, with a proof of its own.
    pub(super) fn another_queue(&self) -> Self {
        let new = Self::new(self.device.clone(), self.queue.clone(), self.info.clone());
        Self { restrictions: self.restrictions, broken: Arc::clone(&self.broken), ..new }
    }

    /// Why the device is lost, if it is.
    pub(super) fn loss(&self) -> Option<&str> {
        // No error scope hears of a lost device, and the callback that does may be the user's.
        let is_lost = self.device.as_core().is_some_and(|core| !core.is_valid());
        self.broken.get().map(String::as_str).or(is_lost.then_some("no cause given"))
    }

    /// Takes the device for lost from now on, and returns why.
    pub(super) fn give_up(&self, cause: &str) -> String {
        self.broken.get_or_init(|| cause.to_owned()).clone()
    }

    /// Runs `work`, and gives its result only if wgpu had no complaint.
    ///
    /// `doing` says what the work is, as in "launching `fit`". `work` gives a cause if it fails.
    pub(super) fn checked<T>(
        &self,
        doing: impl Display,
        work: impl FnOnce() -> Result<T, String>,
    ) -> Result<T, Error> {
        let [validation, internal, memory] =
            [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
                .map(|filter| self.device.push_error_scope(filter));
        let result = work();
        // Scopes end in reverse order, which also puts a cause before the errors that follow from it.
        let errors = [memory, internal, validation].map(|scope| pollster::block_on(scope.pop()));

        let device = || self.info.to_string();
        let cause = match (self.loss(), errors.into_iter().flatten().next(), result) {
            (None, None, Ok(value)) => return Ok(value),
            (Some(cause), ..) => format!(
                "the device is lost ({cause}); open it again, or on DX12 start the program again. A \
                 GPU that drives a display limits a kernel's time, so try fewer rows at once"
            ),
            (_, Some(wgpu::Error::OutOfMemory { .. }), _) => {
                let reason = format!("{doing}; drop some tables, or use fewer rows at a time");
                return Err(Error::OutOfMemory { device: device(), reason });
            }
            (_, _, Err(cause)) => cause,
            (_, Some(error), _) => one_line(error),
        };
        Err(Error::Device { device: device(), reason: format!("{doing}: {cause}") })
    }

    /// Waits for all that has been submitted.
    pub(super) fn wait(&self) -> Result<(), String> {
        self.wait_for(None)
    }

    /// As [`wait`](Self::wait), up to this context's last submission if its index is given.
    pub(super) fn wait_for(&self, submission_index: Option<u64>) -> Result<(), String> {
        self.staged.store(0, Ordering::Relaxed);
        self.poll(PollType::Wait { submission_index, timeout: None })
    }

    pub(super) fn poll(&self, how: PollType<u64>) -> Result<(), String> {
        // `wgpu::Device::poll` panics if the device is lost while it waits.
        let core = self.device.as_core().ok_or("wgpu cannot wait on this platform")?;
        core.poll(how).map(drop).map_err(one_line)
    }

    pub(super) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let label = Some(label);
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Whether the adapter is software, whatever it is called.
    pub(super) fn is_software(&self) -> bool {
        self.device.adapter_info().device_type == wgpu::DeviceType::Cpu
    }

    /// The threads in a subgroup, if it has their operations. Programs are written for one width, and
    /// wgpu cannot choose among several.
    pub(super) fn subgroup_width(&self) -> Option<u32> {
        let info = self.device.adapter_info();
        let width = info.subgroup_min_size;
        let is_usable = width == info.subgroup_max_size && (4..=64).contains(&width);
        (is_usable && self.device.features().contains(SUBGROUPS)).then_some(width)
    }

    /// The size of the largest workgroup.
    pub(crate) fn most_threads(&self) -> u32 {
        let limits = &self.limits;
        limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x)
    }
}

/// wgpu spreads an error and its causes over several lines.
pub(super) fn one_line(message: impl Display) -> String {
    message.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::Context;
    use crate::Error;
    use crate::backend::wgpu::restrictions::WgpuRestrictions;
    use crate::backend::wgpu::{memory, skip};

    fn context() -> Option<Context> {
        Context::open(0, WgpuRestrictions::default()).inspect_err(|why| skip(why)).ok()
    }

    fn read_back(context: &Context, buffer: &wgpu::Buffer) -> Result<[u8; 8], Error> {
        let mut bytes = [0; 8];
        context
            .checked("reading", || memory::read_start(context, buffer, &mut bytes))
            .map(|()| bytes)
    }

    #[test]
    fn a_failed_copy_is_an_error_and_not_zeros() {
        let Some(context) = context() else { return };
        let error = read_back(&context, &memory::storage(&context, "too short", 4)).unwrap_err();
        assert!(matches!(error, Error::Device { .. }), "{error}");

        let buffer = memory::storage(&context, "long enough", 8);
        context.queue.write_buffer(&buffer, 0, &[7; 8]);
        assert_eq!(read_back(&context, &buffer).unwrap(), [7; 8]);
    }

    #[test]
    fn a_lost_device_is_an_error_from_then_on() {
        let Some(context) = context() else { return };
        let buffer = memory::storage(&context, "lost", 8);
        assert!(context.loss().is_none());
        context.device.destroy();
        for error in [read_back(&context, &buffer), context.checked("idling", || Ok([0; 8]))] {
            let message = error.unwrap_err().to_string();
            assert!(message.contains("the device is lost"), "{message}");
        }
        assert!(context.loss().is_some());
    }
}
