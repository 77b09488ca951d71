//! The stages of a stream, for tables whose types are forgotten.
//!
//! Each stage is an iterator over the one before, and [`ahead`] gives it a thread. Errors travel with
//! the parts, so all before them arrive. A stage that ends drops its channels, which ends its neighbours.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread::{self, Scope, ScopedJoinHandle};

use super::buffers::{BufferPool, Buffers, Limits};
use super::cache::{Cache, Ids, Lookup};
use super::part::{Outcome, Part};
use super::split::Splitter;
use crate::device::RawDeviceTable;
use crate::device::SplitBatch;
use crate::table::RawTable;
use crate::{Device, Error};

#[derive(Clone)]
pub(crate) struct Pipeline<'a> {
    pub device: Device,
    pub memory: u64,
    pub may_split: bool,
    pub overlaps: bool,
    lookups: Vec<Lookup<'a>>,
}

type Stage<'a, M> = Box<dyn Iterator<Item = Result<Outcome<M>, Error>> + Send + 'a>;

impl<'a> Pipeline<'a> {
    pub(crate) fn new(device: &Device, memory: u64) -> Self {
        Self {
            device: device.clone(),
            memory,
            may_split: true,
            overlaps: true,
            lookups: Vec::new(),
        }
    }

    pub(crate) fn look_up(&mut self, cache: &'a Cache, ids: Ids) {
        match self.lookups.iter_mut().find(|known| std::ptr::addr_eq(known.cache, cache)) {
            Some(known) => known.ids.push(ids),
            None => self.lookups.push(Lookup { cache, ids: vec![ids] }),
        }
    }

    /// As [`Stream::run`](super::Stream::run), but `sink` gets each part.
    pub(crate) fn run<M: Clone + Send>(
        &self,
        batches: impl Iterator<Item = Result<(Vec<RawTable>, M), Error>> + Send,
        mut compute: impl FnMut(&mut Vec<RawDeviceTable>, &mut M) -> Result<(), Error> + Send,
        mut sink: impl FnMut(Outcome<M>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // An earlier launch's fault is none of the first batch's.
        self.device.sync()?;
        let claims = self.lookups.iter().map(|lookup| lookup.cache.claim(&self.device));
        let claims: Vec<_> = claims.collect::<Result<_, _>>()?;
        // The rest is for the launches' scratch memory.
        let free = self.device.memory_budget().saturating_sub(self.device.memory_in_use());
        let limits = Limits::new(self.memory.min(free / 4 * 3));
        let (give_back, mut pool) = BufferPool::new(&self.device, limits);
        let parts = Splitter::new(batches, &self.device, self.may_split, &self.lookups, limits);

        let is_over = AtomicBool::new(false);
        thread::scope(|scope| {
            let mut threads = Vec::new();
            let mut start = |name, stage| {
                if !self.overlaps {
                    return Ok(stage);
                }
                ahead(scope, name, stage, &is_over).map(|(stage, thread)| {
                    threads.push(thread);
                    stage
                })
            };
            let read = start("soa-read", Box::new(parts))?;
            let uploaded = start("soa-upload", each(read, move |part| part.upload(&mut pool)))?;
            let mut batch = SplitBatch::default();
            let computed = start(
                "soa-compute",
                each(uploaded, move |part| self.compute(part, &mut batch, &mut compute)),
            )?;
            let mut done =
                start("soa-download", each(computed, move |part| part.download(&give_back)))?;
            let outcome = done.try_for_each(|outcome| sink(outcome?));
            is_over.store(true, Ordering::Relaxed);
            drop(done);
            let panics =
                Vec::from_iter(threads.into_iter().filter_map(|thread| thread.join().err()));
            panics.into_iter().next().map_or(outcome, |panic| std::panic::resume_unwind(panic))
        })?;
        claims.into_iter().for_each(|claim| claim.succeed());
        Ok(())
    }

    fn compute<M>(
        &self,
        part: &mut Part<M>,
        batch: &mut SplitBatch,
        compute: &mut impl FnMut(&mut Vec<RawDeviceTable>, &mut M) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // Only here, after the part before has finished, are rows of a cache overwritten.
        let (tables, own) = (&mut part.buffers.tables, part.tables.len());
        let (mut uploads, mut fetched) = (tables.split_off(own).into_iter(), Vec::new());
        for (lookup, load) in self.lookups.iter().zip(&part.loads) {
            let [rows, places, runs] = [(); 3].map(|()| uploads.next().expect("a load has three"));
            let mut slots = lookup.cache.table_mut()?;
            slots.raw_mut().place(&rows, &places, &load.places)?;
            slots.raw_mut().lend_runs(runs, &load.runs.to_vec());
            fetched.push([rows, places]);
        }
        if part.first_row > 0 || !part.is_last {
            batch.begin_part(part.first_row, tables);
        }
        let launched = compute(tables, &mut part.tag);
        // Also after an error, so that no fault is left for whoever uses the device next.
        let waited = self.device.sync().and(tables.iter().try_for_each(RawDeviceTable::sync));
        if part.is_last {
            *batch = SplitBatch::default();
        }
        for (lookup, fetched) in self.lookups.iter().zip(fetched) {
            tables.extend(fetched);
            tables.extend(lookup.cache.table_mut()?.raw_mut().take_runs());
        }
        launched.and(waited).map_err(|error| match error {
            Error::Fault { step, kernel, row, fault, overflows } => {
                Error::Fault { step, kernel, row: part.first_row + row, fault, overflows }
            }
            other => other,
        })
    }
}

impl<M> Part<M> {
    fn upload(&mut self, pool: &mut BufferPool) -> Result<(), Error> {
        let fetched = self.loads.iter().flat_map(|load| [&load.rows, &load.places, &load.runs]);
        self.buffers = pool.fill(&Vec::from_iter(self.tables.iter().chain(fetched)))?;
        Ok(())
    }

    fn download(&mut self, give_back: &mpsc::Sender<Buffers>) -> Result<(), Error> {
        (self.buffers.tables.iter().zip(&mut self.tables))
            .try_for_each(|(from, to)| from.fetch(to))?;
        // Nobody needs it if the uploads are over.
        let _ = give_back.send(std::mem::take(&mut self.buffers));
        self.loads.clear();
        Ok(())
    }
}

/// Does `work` on each part.
fn each<'a, M: 'a>(
    parts: Stage<'a, M>,
    mut work: impl FnMut(&mut Part<M>) -> Result<(), Error> + Send + 'a,
) -> Stage<'a, M> {
    Box::new(parts.map(move |outcome| match outcome? {
        Ok(mut part) => match work(&mut part) {
            Ok(()) => Ok(Ok(part)),
            Err(cause) => Err(Error::Batch { number: part.number, cause: cause.into() }),
        },
        refused => Ok(refused),
    }))
}

/// Lets `stage` work one item ahead, on a thread of its own, up to its first error.
fn ahead<'scope, M: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    name: &str,
    mut stage: Stage<'scope, M>,
    is_over: &'scope AtomicBool,
) -> Result<(Stage<'scope, M>, ScopedJoinHandle<'scope, ()>), Error> {
    let (sender, receiver) = mpsc::sync_channel(0);
    let work = move || {
        while !is_over.load(Ordering::Relaxed)
            && let Some(item) = stage.next()
        {
            let is_error = item.is_err();
            if sender.send(item).is_err() || is_error {
                break;
            }
        }
    };
    let thread = thread::Builder::new().name(name.into()).spawn_scoped(scope, work);
    Ok((Box::new(receiver.into_iter()), thread.map_err(super::reader::no_thread)?))
}
