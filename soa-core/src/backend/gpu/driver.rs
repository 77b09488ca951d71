//! A [`Driver`] made of a [`Dispatcher`].

use std::any::Any;
use std::sync::{Arc, Mutex};

use super::allocator::Allocator;
use super::command::Command;
use super::queue::Queue;
use super::scratch::{Lease, Scratch};
use super::{Dispatch, Dispatcher};
use crate::Error;
use crate::backend::pool::{Kind, Request, takes_any_bytes};
use crate::backend::{
    Algorithm, Allocation, Argument, Arrival, BoundTable, Budget, DeviceInfo, Driver,
    LaunchOptions, Memory, QueueId, Started, Storage, Stored, StreamOrder,
};
use crate::compiler::ir::{Style, Target};
use crate::compiler::{Kernel, LaunchShape};
use crate::layout::Mapping;
use crate::lock::lock;
use crate::plan::{Call, Given, Operand, Plan, RecentPlans, placement};
use crate::table::RawTable;

pub(crate) struct GpuDriver<G: Dispatcher> {
    scratch: Arc<Mutex<Scratch>>,
    pub gpu: Queue<G>,
    allocator: Allocator,
    plans: RecentPlans,
}

impl<G: Dispatcher> GpuDriver<G> {
    pub(crate) fn new(gpu: G, budget: u64) -> Self {
        Self::within(gpu, Budget::new(budget))
    }

    fn within(gpu: G, budget: Budget) -> Self {
        let target = Target { segment_bytes: gpu.most_bytes(), ..gpu.target() };
        let (scratch, plans) = (Arc::<Mutex<Scratch>>::default(), RecentPlans::new(target));
        budget.add_spare(&scratch);
        Self { scratch, gpu: Queue::new(gpu, &budget), allocator: Allocator::new(budget), plans }
    }

    /// `driver`, if it is one of this backend.
    pub(crate) fn of(driver: &dyn Driver) -> Option<&Self> {
        (driver as &dyn Any).downcast_ref()
    }

    /// New memory is zeros. That of a pipeline's pool is so only if it `is_cleared`.
    fn take(&self, allocation: Allocation<'_>, is_cleared: bool) -> Result<Storage, Error> {
        let most_bytes = self.gpu.backend.most_bytes();
        let segmentation = allocation.segment(most_bytes, self.info())?;
        let (segments, bytes) = (segmentation.segments, segmentation.mapping.bytes());
        let allocate = |bytes| {
            let make_room = || lock(&self.scratch).shrink(0);
            self.allocator.segments(&self.gpu, segments, bytes, &allocation.to_string(), make_room)
        };
        let Some(recording) = self.gpu.recording() else {
            let (segments, reservation) = allocate(bytes)?;
            return Ok(Storage::new(segments, segmentation, Some(reservation)));
        };
        let (kind, record) = (Kind::Device { align: 1 }, Some(allocation.schema.id()));
        let request = Request { kind, record, segments, bytes, most_bytes };
        let (segments, reservation) = recording.pool.take(request, allocate)?;
        // Also if they are new, so that the first event has the commands of the next.
        for segment in segments.iter().filter(|_| is_cleared) {
            self.gpu.add(&recording, Command::Zero { to: Memory::clone(segment), bytes })?;
        }
        Ok(Storage::new(segments, segmentation, Some(reservation)))
    }

    pub(super) fn lease(&self) -> Lease<'_, G> {
        Lease::new(&self.gpu, &self.allocator, &self.scratch)
    }
}

/// What a plan must know of its arguments.
fn given(arguments: &[Argument<'_, BoundTable<'_>>]) -> Vec<Given> {
    // Lists that share a counter all name it by the first of them.
    let memory = |index: usize| Some(arguments[index].table()?.counter?.segments.as_ptr());
    let counter = |index: usize| {
        let own = memory(index)?;
        (0..=index).find(|&other| memory(other) == Some(own)).map(Operand::Counter)
    };
    let alignment = |table: Stored<'_>| match table.segments.len() {
        1 => Given::ONE_SEGMENT,
        _ => 1 << table.segment_rows.trailing_zeros().min(Given::ONE_SEGMENT.ilog2()),
    };
    let given = arguments.iter().enumerate().map(|(index, argument)| match argument {
        Argument::Uniform(_) => Given::plain(Operand::Argument(index), 1),
        Argument::Table(table) => Given {
            operand: Operand::Argument(index),
            len: table.rows.len,
            is_unordered: table.is_unordered,
            cached_rows: table.cache.map(|(rows, _)| rows),
            counter: counter(index),
            first: table.rows.first as u32,
            is_jagged: table.offsets.is_some(),
            alignment: alignment(table.offsets.unwrap_or(table.rows)),
        },
    });
    given.collect()
}

impl<G: Dispatcher> Driver for GpuDriver<G> {
    fn info(&self) -> &DeviceInfo {
        self.gpu.info()
    }

    fn budget(&self) -> &Budget {
        &self.allocator.budget
    }

    fn id(&self) -> QueueId {
        self.gpu.id
    }

    fn queue(&self) -> Result<Arc<dyn Driver>, Error> {
        Ok(Arc::new(Self::within(self.gpu.backend.another_queue()?, self.budget().clone())))
    }

    fn flush(&self) -> Result<(), Error> {
        self.gpu.flush()
    }

    fn allocate(&self, allocation: Allocation<'_>) -> Result<Storage, Error> {
        self.take(allocation, true)
    }

    fn allocate_room(
        &self,
        allocation: Allocation<'_>,
        zeroed: Option<Stored<'_>>,
    ) -> Result<Storage, Error> {
        self.take(allocation, zeroed.is_some() || !takes_any_bytes(allocation.schema))
    }

    fn write(
        &self,
        to: &mut Storage,
        from: &RawTable,
        chosen: &[bool],
        order: StreamOrder,
    ) -> Result<(), Error> {
        to.guests.dismiss()?;
        self.write_rows(to.rows(from.len()), from, chosen, order)
    }

    fn read(
        &self,
        from: Stored<'_>,
        to: (&Mapping, &mut [u8]),
        chosen: &[bool],
        order: StreamOrder,
    ) -> Result<(), Error> {
        self.read_rows(from, to, chosen, order)
    }

    fn start_read(&self, from: &Storage, len: usize) -> Result<Option<Arrival>, Error> {
        self.gpu.start_read(from, len).map(Some)
    }

    fn has_arrived(&self, arrival: &Arrival) -> bool {
        self.gpu.syncs() > arrival.syncs
    }

    fn finish_read(
        &self,
        arrival: &Arrival,
        len: usize,
        to: (&Mapping, &mut [u8]),
    ) -> Result<(), Error> {
        self.gpu.finish_read(arrival, len, to)
    }

    fn convert(
        &self,
        from: Stored<'_>,
        to: &mut Storage,
        chosen: &[bool],
        is_timed: bool,
    ) -> Result<Started, Error> {
        to.guests.dismiss()?;
        self.copy_rows([(from, 0), (to.rows(from.len), 0)], from.len, chosen, is_timed)
    }

    unsafe fn place(
        &self,
        from: Stored<'_>,
        to: Stored<'_>,
        places: Stored<'_>,
    ) -> Result<(), Error> {
        let (compiled, shape) = (placement(from.mapping.schema()), LaunchShape::default());
        let arguments = [from, to, places].map(Argument::Table).into();
        let dispatch = Dispatch { compiled, rows: from.len as u32, shape, arguments };
        // SAFETY: the caller's promise.
        unsafe { self.gpu.dispatch(compiled.name, &[dispatch], false) }.map(drop)
    }

    unsafe fn launch(
        &self,
        kernel: &'static Kernel,
        options: LaunchOptions,
        rows: usize,
        arguments: &[Argument<'_, BoundTable<'_>>],
    ) -> Result<Started, Error> {
        let LaunchOptions { math, shape, is_timed, first_row } = options;
        let (style, given) = (Style::of(math, G::FAST), given(arguments));
        let plan = self.plans.of(Call { kernel, style, shape, rows, first_row, given });
        let mut started = Started::default();
        // SAFETY: the caller's promise, for the arguments that the plan was made for.
        unsafe { self.replay(&plan, arguments, is_timed, |only| started = only) }.map(|()| started)
    }

    unsafe fn run(
        &self,
        algorithm: &dyn Algorithm,
        tables: &[Argument<'_, BoundTable<'_>>],
        is_timed: bool,
    ) -> Result<Started, Error> {
        let (given, mut started) = (given(tables), Started::default());
        let plan = Plan::of(self.plans.target, &given, |plan| {
            plan.begin(algorithm.name());
            algorithm.plan(plan, &given);
        });
        // SAFETY: the caller's promise, for the tables that the plan was made for.
        unsafe { self.replay(&plan, tables, is_timed, |only| started = only) }.map(|()| started)
    }

    fn sync(&self) -> Result<(), Error> {
        // Whoever has the scratch memory may be compiling.
        let outgrown =
            self.scratch.try_lock().map(|mut all| std::mem::take(&mut all.outgrown)).ok();
        drop(outgrown);
        self.allocator.waiting(|| self.gpu.sync())
    }

    fn is_lost(&self) -> bool {
        self.gpu.backend.is_lost()
    }
}
