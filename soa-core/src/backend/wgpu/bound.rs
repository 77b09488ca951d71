//! The bind groups of recent launches, which a launch that is repeated uses again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::lock::lock;

/// All that the bind groups of a launch depend on.
#[derive(PartialEq, Eq)]
pub(crate) struct Arguments {
    /// The address of each group's pipeline.
    pub pipelines: Vec<usize>,
    /// The content of the uniform buffer, which is written only once.
    pub words: Vec<u32>,
    /// The storage buffers of each group in turn.
    pub buffers: Vec<wgpu::Buffer>,
}

/// The last launch for each series of pipelines.
#[derive(Default)]
pub(crate) struct Bound(Mutex<HashMap<Vec<usize>, Kept>>);

type Kept = (Arguments, Vec<wgpu::BindGroup>);

impl Bound {
    /// The groups for these arguments, if they are known. They are then forgotten, so that those of
    /// a launch that fails are not used again.
    pub(super) fn take(&self, arguments: &Arguments) -> Option<Vec<wgpu::BindGroup>> {
        let (known, groups) = lock(&self.0).remove(&arguments.pipelines)?;
        (known == *arguments).then_some(groups)
    }

    pub(super) fn keep(&self, arguments: Arguments, groups: Vec<wgpu::BindGroup>) {
        lock(&self.0).insert(arguments.pipelines.clone(), (arguments, groups));
    }
}

/// A segment of a table. A bind group would keep its memory, so those that have it go with it.
pub(crate) struct Buffer {
    pub raw: wgpu::Buffer,
    pub bound: Arc<Bound>,
}

impl Drop for Buffer {
    fn drop(&mut self) {
        lock(&self.bound.0).retain(|_, (arguments, _)| !arguments.buffers.contains(&self.raw));
    }
}

#[cfg(test)]
mod tests {
    use crate::backend::gpu::GpuDriver;
    use crate::backend::wgpu::driver::Wgpu;
    use crate::backend::wgpu::skip;
    use crate::lock::lock;
    use crate::prelude::*;

    #[derive(Clone, Copy, Record)]
    struct Counter(u32);

    #[kernel]
    fn count(counter: &mut Counter, step: u32) {
        counter.0 += step;
    }

    #[test]
    fn a_bind_group_serves_only_its_own_arguments_and_goes_with_its_table() {
        let Ok(device) = Device::open("wgpu") else { return skip("no wgpu adapter") };
        let wgpu = GpuDriver::<Wgpu>::of(&*device.driver).unwrap();
        let kept = || Vec::from_iter(lock(&wgpu.gpu.bound.0).values().map(|(_, all)| all.clone()));

        let zero: Table<Counter> = [Counter(0)].into_iter().collect();
        let mut tables = [(); 2].map(|()| device.upload(&zero).unwrap());
        let groups = [(0, 1), (0, 1), (0, 10), (1, 10)].map(|(table, step)| {
            count::launch(&device, &mut tables[table], step).unwrap();
            kept()
        });
        assert_eq!(tables.each_ref().map(|table| table.download().unwrap().read(0).0), [12, 10]);
        assert!(groups[0].len() == 1 && groups[0] == groups[1]);
        drop(tables);
        assert!(kept().is_empty());
    }
}
