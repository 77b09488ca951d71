//! Work that is repeated for each event, and the names of its steps.

use std::fmt;
use std::sync::Arc;

use super::Device;
use crate::Error;
use crate::backend::{Recording, step};

/// Runs the same launches and algorithms for each event, with the same buffers, as one graph of CUDA
/// or HIP, or one wgpu submission. [`Device::pipeline`] makes it.
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Record)]
/// struct Muon { pt: f32 }
///
/// #[kernel]
/// fn select(muon: &Muon, selected: &mut Append<Muon>) {
///     if muon.pt > 20.0 {
///         selected.push(*muon);
///     }
/// }
///
/// let mut pipeline = Device::open("auto")?.pipeline();
/// for (event, expected) in [([5.0, 45.0, 38.0], 2), ([90.0, 1.0, 2.0], 1)] {
///     let muons: Table<Muon> = event.into_iter().map(|pt| Muon { pt }).collect();
///     let selected = pipeline.run(|device| {
///         let mut selected = DeviceList::<Muon>::with_capacity(device, 100)?;
///         select::launch(device, &device.upload(&muons)?, &mut selected)?;
///         selected.start_download()
///     })?;
///     assert_eq!(selected.wait()?.len(), expected);
/// }
/// # Ok::<(), soa_core::Error>(())
/// ```
pub struct Pipeline {
    recording: Arc<Recording>,
    device: Device,
}

impl Device {
    /// A pipeline on this queue. It has no memory until it runs.
    pub fn pipeline(&self) -> Pipeline {
        let recording = Recording::new(self.driver.id(), self.driver.budget());
        Pipeline { recording, device: self.clone() }
    }

    /// Gives a name to the launches and algorithms that `work` starts on this thread.
    ///
    /// Faults, overflows, [`time_steps`](Self::time_steps), profilers' ranges and wgpu's debug groups
    /// use it. The innermost name counts.
    pub fn step<R>(&self, name: &'static str, work: impl FnOnce() -> R) -> R {
        step::named(name, work)
    }
}

impl Pipeline {
    /// Collects what `event` gives the device to do on this thread, and starts it as a whole. This
    /// does not wait.
    ///
    /// The work has the same order and results as without a pipeline. Tables that `event` makes get
    /// the pipeline's memory, and give it back when they are dropped. So nothing is allocated once
    /// the sizes have stopped growing. A call that waits, such as `download`, starts the work so far.
    ///
    /// Within another pipeline of the same queue, `event` becomes a part of that.
    ///
    /// # Errors
    ///
    /// That of `event`, whose work so far is still done, or a failure of the device. A fault comes
    /// with the next wait.
    pub fn run<R>(&mut self, event: impl FnOnce(&Device) -> Result<R, Error>) -> Result<R, Error> {
        let Some(open) = self.recording.open() else { return event(&self.device) };
        let result = event(&self.device);
        drop(open);
        let started = self.device.driver.flush();
        result.and_then(|value| started.map(|()| value))
    }

    /// The queue that it runs on.
    pub fn device(&self) -> &Device {
        &self.device
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pipeline").field(self.device.info()).finish()
    }
}
