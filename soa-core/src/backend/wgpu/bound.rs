//! The bind groups of recent launches and of pipelines, which work that is repeated uses again.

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

/// Bounds the groups of a pipeline whose events never repeat.
const MOST_GROUPS: usize = 1 << 14;

/// All that one bind group of a pipeline depends on.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct GroupKey {
    /// Its address.
    pub pipeline: usize,
    /// Where its words start in the uniform buffer.
    pub start: u64,
    /// The storage buffers, and then the uniform buffer.
    pub buffers: Vec<wgpu::Buffer>,
}

#[derive(Default)]
pub(crate) struct Bound {
    /// The last launch for each series of pipelines.
    launches: Mutex<HashMap<Vec<usize>, Kept>>,
    groups: Mutex<HashMap<GroupKey, wgpu::BindGroup>>,
}

type Kept = (Arguments, Vec<wgpu::BindGroup>);

impl Bound {
    /// The groups for these arguments, if they are known. They are then forgotten, so that those of
    /// a launch that fails are not used again.
    pub(super) fn take(&self, arguments: &Arguments) -> Option<Vec<wgpu::BindGroup>> {
        let (known, groups) = lock(&self.launches).remove(&arguments.pipelines)?;
        (known == *arguments).then_some(groups)
    }

    pub(super) fn keep(&self, arguments: Arguments, groups: Vec<wgpu::BindGroup>) {
        lock(&self.launches).insert(arguments.pipelines.clone(), (arguments, groups));
    }

    /// The group for `key`, which `make` gives if it is new.
    pub(super) fn group<E>(
        &self,
        key: GroupKey,
        make: impl FnOnce() -> Result<wgpu::BindGroup, E>,
    ) -> Result<wgpu::BindGroup, E> {
        let mut groups = lock(&self.groups);
        if let Some(known) = groups.get(&key) {
            return Ok(known.clone());
        }
        if groups.len() == MOST_GROUPS {
            groups.clear();
        }
        Ok(groups.entry(key).or_insert(make()?).clone())
    }
}

/// A segment of a table. A bind group would keep its memory, so those that have it go with it.
pub(crate) struct Buffer {
    pub raw: wgpu::Buffer,
    pub bound: Arc<Bound>,
}

impl Drop for Buffer {
    fn drop(&mut self) {
        lock(&self.bound.groups).retain(|key, _| !key.buffers.contains(&self.raw));
        lock(&self.bound.launches)
            .retain(|_, (arguments, _)| !arguments.buffers.contains(&self.raw));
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
        let kept = || {
            Vec::from_iter(
                lock(&wgpu.gpu.backend.bound.launches).values().map(|(_, all)| all.clone()),
            )
        };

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
