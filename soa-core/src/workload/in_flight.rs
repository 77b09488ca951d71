//! A pipeline's events from the host and back, on several queues at once.

use std::time::{Duration, Instant};
use std::{fmt, panic, thread};

use super::running::call;
use super::staged::Staged;
use super::wiring::Wiring;
use super::{Context, Input, Output};
use crate::device::RawDeviceTable;
use crate::kernel::Role;
use crate::table::RawTable;
use crate::{Download, Error, Pipeline};

/// The user's function has run on a main thread, and may need as much stack as that has.
const STACK_BYTES: usize = 8 << 20;

/// Queues that each run a pipeline on one event after another. [`Staged::in_flight`] makes it.
///
/// An event uploads its input, runs, downloads what it has changed or returned, and waits once.
pub struct InFlight<'a> {
    event: Event<'a>,
    queues: Vec<Queue>,
}

/// What [`InFlight::run`] has done.
#[derive(Debug)]
#[non_exhaustive]
pub struct Burst<'a> {
    /// From before the first upload until after the last wait, by the host's clock.
    pub elapsed: Duration,
    /// What all its events have uploaded, as structs.
    pub uploaded_bytes: u64,
    /// The result of each queue's last event.
    pub outputs: Vec<Output<'a>>,
}

struct Event<'a> {
    input: &'a Input<'a>,
    wiring: &'a Wiring,
    /// Each input that is no uniform, in its layout, with the index of its parameter.
    tables: Vec<(usize, RawTable)>,
}

struct Queue {
    pipeline: Pipeline,
    context: Context,
    /// For each of the event's tables, its copy if it is constant. The queues do not share one,
    /// since an algorithm may run on the queue of a table that it only reads.
    constants: Vec<Option<RawDeviceTable>>,
    uploaded_bytes: u64,
}

impl<'a> Staged<'a> {
    /// Makes `queues` new queues for events of the same input, in the same layouts. Each gets the
    /// [constant](super::Workload::constant) tables, and runs an event until its lists have room.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] unless the workload is a pipeline, and otherwise as [`launch`](Self::launch).
    pub fn in_flight(&self, queues: usize) -> Result<InFlight<'a>, Error> {
        let (input, workload) = (self.input(), self.input().workload);
        let Some((wiring, context)) = workload.wiring.as_ref().zip(self.context()) else {
            return Err(workload.usage("only a pipeline has events in flight".into()));
        };
        let given = input.arguments().enumerate().filter(|(_, (p, _))| p.role != Role::Uniform);
        let tables = given
            .zip(self.layouts())
            .map(|((index, (_, table)), layout)| Ok((index, table.copy_as(layout.clone(), 0)?)));
        let event = Event { input, wiring, tables: tables.collect::<Result<_, Error>>()? };
        let queues = (0..queues).map(|_| Queue::new(&event, context)).collect::<Result<_, _>>()?;
        Ok(InFlight { event, queues })
    }
}

impl<'a> InFlight<'a> {
    /// Runs `events` events on each queue, and at least one. Each queue has a thread of its own.
    ///
    /// # Errors
    ///
    /// As [`Staged::launch`] and [`Staged::download`], and [`Error::OutOfMemory`] if a thread
    /// cannot be started.
    pub fn run(&mut self, events: usize) -> Result<Burst<'a>, Error> {
        let (event, start) = (&self.event, Instant::now());
        let outputs = thread::scope(|scope| {
            let threads = Vec::from_iter(self.queues.iter_mut().map(|queue| {
                let builder = thread::Builder::new().name("soa-queue".into());
                builder.stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                    queue.uploaded_bytes = 0;
                    (1..events).try_for_each(|_| queue.run(event).map(drop))?;
                    queue.run(event)
                })
            }));
            Vec::from_iter(threads.into_iter().map(|thread| match thread {
                Ok(thread) => thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
                Err(error) => {
                    Err(Error::out_of_host_memory(format!("a queue gets no thread: {error}")))
                }
            }))
        });
        Ok(Burst {
            elapsed: start.elapsed(),
            uploaded_bytes: self.queues.iter().map(|queue| queue.uploaded_bytes).sum(),
            outputs: outputs.into_iter().collect::<Result<_, _>>()?,
        })
    }
}

impl Queue {
    fn new(event: &Event<'_>, like: &Context) -> Result<Self, Error> {
        let device = like.device().queue()?;
        let constants = event.tables.iter().map(|(index, table)| {
            event.is_constant(*index).then(|| RawDeviceTable::upload(&device, table)).transpose()
        });
        let mut queue = Self {
            pipeline: device.pipeline(),
            context: like.on(&device),
            constants: constants.collect::<Result<_, _>>()?,
            uploaded_bytes: 0,
        };
        loop {
            // The second wait takes any fault that no download had, which would fail the next event.
            match queue.run(event).map(drop).and(device.sync()) {
                Err(error) if queue.context.make_room(&error) => {}
                verdict => return verdict.map(|()| queue),
            }
        }
    }

    fn run<'a>(&mut self, event: &Event<'a>) -> Result<Output<'a>, Error> {
        let downloads = self.start(event)?;
        if downloads.is_empty() {
            self.pipeline.device().sync()?;
        }
        let mut tables = Vec::from_iter(event.input.arguments().map(|_| None));
        for (index, download) in downloads {
            tables[index] = Some(download.wait()?);
        }
        Ok(Output::new(event.input, tables))
    }

    /// Gives each download with the index of its parameter.
    fn start(&mut self, event: &Event<'_>) -> Result<Vec<(usize, Download<RawTable>)>, Error> {
        let Self { pipeline, context, constants, uploaded_bytes } = self;
        pipeline.run(|device| {
            let tables = event.tables.iter().zip(&mut *constants).map(|((_, table), constant)| {
                constant.take().map(Ok).unwrap_or_else(|| {
                    *uploaded_bytes += (table.len() * table.schema().size()) as u64;
                    RawDeviceTable::upload(device, table)
                })
            });
            let mut tables = tables.collect::<Result<Vec<_>, _>>()?;
            let verdict = call(event.wiring, context, event.input, &mut tables);

            let indices = event.tables.iter().map(|(index, _)| *index).chain(event.wiring.inputs..);
            let mut written = Vec::new();
            for (nth, (index, table)) in indices.zip(tables).enumerate() {
                if event.is_constant(index) {
                    constants[nth] = Some(table);
                } else if event.input.workload.chain.parameters[index].is_written() {
                    written.push((index, table));
                }
            }
            verdict?;
            written.iter().map(|(index, table)| Ok((*index, table.start_download()?))).collect()
        })
    }
}

impl Event<'_> {
    fn is_constant(&self, parameter: usize) -> bool {
        self.input.workload.constant.contains(&parameter)
    }
}

impl fmt::Debug for InFlight<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} on {} queues", self.event.input, self.queues.len())
    }
}
