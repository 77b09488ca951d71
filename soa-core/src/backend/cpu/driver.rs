//! The CPU as a device: its tables are in the host's memory.

use std::sync::Arc;

use super::appended::Appended;
use super::autotuning::Autotuner;
use super::caches;
use super::job::Job;
use super::launch::launch;
use super::memory::HostMemory;
use crate::backend::pool::{Kind, Request};
use crate::backend::{
    Algorithm, Allocation, Argument, Arguments, Backend, BoundTable, Budget, DeviceInfo,
    DeviceKind, Driver, Excess, HostTable, LaunchOptions, Memory, QueueId, Recording, Report,
    Started, Storage, Stored, StreamOrder,
};
use crate::compiler::{Cached, Kernel};
use crate::kernel::Role;
use crate::layout::Mapping;
use crate::scalar::isa::Isa;
use crate::table::{Buffer, CopyPlan, RawTable, Span, Wanted};
use crate::{Error, Fault};

struct Cpu {
    isa: Isa,
    info: DeviceInfo,
    budget: Budget,
    autotuner: Autotuner,
    id: QueueId,
}

/// The processor once for each of its instruction sets.
pub(crate) fn list() -> Vec<DeviceInfo> {
    let (name, threads) = (processor_name(), rayon::current_num_threads());
    let threads = if threads == 1 { "1 thread".into() } else { format!("{threads} threads") };
    let describe = |(index, isa): (usize, &Isa)| DeviceInfo {
        id: if index == 0 { "cpu".into() } else { format!("cpu:{}", isa.name()) },
        name: name.clone(),
        backend: Backend::Cpu,
        kind: DeviceKind::Cpu,
        detail: format!("{}, {threads}", isa.name()),
        cache_bytes: *caches::LAST_LEVEL,
        warp: None,
    };
    Isa::available().iter().enumerate().map(describe).collect()
}

/// The index in [`list`] of the instruction set `name`.
pub(crate) fn index_of(name: &str) -> Option<usize> {
    Isa::available().iter().position(|isa| isa.name() == name)
}

pub(crate) fn open(index: usize) -> Arc<dyn Driver> {
    Arc::new(Cpu {
        isa: Isa::available()[index],
        info: list().swap_remove(index),
        budget: Budget::new(u64::MAX),
        autotuner: Autotuner::default(),
        id: QueueId::new(),
    })
}

fn processor_name() -> String {
    let linux = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = linux.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    model.map_or_else(
        || format!("{} processor", std::env::consts::ARCH),
        |(_, name)| name.trim().into(),
    )
}

/// A table here has one segment.
fn span(rows: Stored<'_>) -> Span<'_> {
    let Stored { mapping, first, len, .. } = rows;
    let whole = Span::over(rows.memory::<HostMemory>(0).start(), mapping, first + len);
    if first == 0 { whole } else { whole.part(first, len) }
}

fn host_table(table: BoundTable<'_>) -> HostTable<'_> {
    let counter = table.counter.map(|counter| span(counter).address(0, 0).cast());
    HostTable { room: span(table.rows), counter }
}

/// Cuts the span of each list to its length, unless the kernel needs its capacity. Gives the rows
/// of the launch, if the per-row tables agree on that.
///
/// # Safety
///
/// Nothing is writing to a counter.
unsafe fn cut_lists<'a>(
    kernel: &Kernel,
    arguments: &[Argument<'_, BoundTable<'a>>],
    spans: &mut [Argument<'_, Span<'a>>],
) -> Option<usize> {
    let mut rows = None;
    for ((parameter, argument), span) in kernel.parameters.iter().zip(arguments).zip(spans) {
        let role = parameter.role;
        let Some(table) = argument.table() else { continue };
        if role != Role::Append && !role.is_list_items() {
            // SAFETY: the caller's promise.
            let live = unsafe { host_table(table).rows() };
            *span = Argument::Table(live);
            if role.is_per_row() && *rows.get_or_insert(live.len) != live.len {
                return None;
            }
        }
    }
    rows
}

/// The arguments that are the slots of a row cache, by index.
fn cached<'a>(arguments: &[Argument<'_, BoundTable<'a>>]) -> Vec<(usize, Cached<'a>)> {
    let tables = arguments.iter().enumerate().filter_map(|(index, argument)| {
        let (rows, runs) = argument.table()?.cache?;
        let runs = match span(runs) {
            Span { len: 0, .. } => &[],
            // SAFETY: an AoS table of `CachedRun`s is a slice of them, and this one is borrowed.
            runs => unsafe { std::slice::from_raw_parts(runs.memory.cast(), runs.len) },
        };
        Some((index, Cached { rows: rows as usize, runs }))
    });
    tables.collect()
}

/// Copies the `chosen` leaves of the rows of `from`, and perhaps of the rest of their last block.
///
/// # Safety
///
/// Both start at the first row of a table of one record. `to` has room for the rows, and nothing
/// else uses it or writes to `from`.
unsafe fn copy(from: Span<'_>, to: Span<'_>, chosen: &[bool]) {
    if from.mapping.layout() == to.mapping.layout() && from.mapping.keeps_apart(chosen) {
        for run in from.mapping.runs(to.mapping, 0..from.len, chosen) {
            // SAFETY: the caller's promise. A table's capacity is whole blocks.
            unsafe {
                from.memory
                    .add(run.whole)
                    .copy_to_nonoverlapping(to.memory.add(run.segment), run.len);
            }
        }
    } else {
        // SAFETY: the caller's promise.
        unsafe { CopyPlan::of_chosen(from.mapping, to.mapping, chosen).copy(from, to) };
    }
}

/// The rows of `table` that a launch is given: of a list that is appended to, those that are free.
fn given<'a>(role: Role, table: BoundTable<'a>) -> Span<'a> {
    let rows = span(table.rows);
    match table.counter {
        Some(counter) if role == Role::Append => {
            let used = count(counter);
            rows.part(used, rows.len - used)
        }
        _ => rows,
    }
}

/// Adds to each list what fits, and reports the rest.
///
/// # Safety
///
/// `appended` is what `kernel` made of `arguments`, whose lists nothing else is using.
unsafe fn fill_lists(
    kernel: &Kernel,
    arguments: &[Argument<'_, BoundTable<'_>>],
    appended: &Appended,
) -> Option<Report> {
    let mut full = Vec::new();
    let lists = (0..arguments.len()).filter(|&index| kernel.parameters[index].role == Role::Append);
    for (nth, index) in lists.enumerate() {
        let list = arguments[index].table().expect("an accumulator is a table");
        let (room, counter) = (given(Role::Append, list), list.counter.expect("it is a list"));
        // SAFETY: the caller's promise; a counter is one `u32`.
        unsafe {
            *span(counter).address(0, 0).cast::<u32>() += appended.fill(index, room) as u32;
        }
        if let Some(table) = list.offsets.map(span) {
            // SAFETY: the caller's promise; a `DeviceJagged` keeps its offsets so.
            unsafe { appended.write_offsets(index, room.len, table) };
        }
        let added = appended.added(index);
        if added > room.len as u64 {
            let row = appended.first_left_out(index, room.len);
            full.push(Excess { list: nth, row, count: added - room.len as u64 });
        }
    }
    (!full.is_empty()).then_some(Report::Full(full))
}

impl Cpu {
    /// Memory in which at least the first `zeroed` rows are zeros.
    fn take(&self, allocation: Allocation<'_>, zeroed: usize) -> Result<Storage, Error> {
        let segmentation = allocation.segment(usize::MAX, &self.info)?;
        let (bytes, align) = (segmentation.mapping.bytes(), allocation.schema.align());
        let mut is_new = false;
        let mut allocate = |bytes: usize| {
            let reserve = || self.budget.reserve(bytes as u64, allocation, &self.info);
            let reservation = reserve()
                .or_else(|error| if self.budget.make_room() { reserve() } else { Err(error) })?;
            let buffer = Buffer::zeroed(bytes, align).ok_or_else(|| {
                let reason = format!("{allocation} need {bytes} bytes; use fewer rows at a time");
                Error::OutOfMemory { device: self.info.to_string(), reason }
            })?;
            is_new = true;
            Ok((vec![Arc::new(HostMemory::new(buffer)) as Memory], reservation))
        };
        let (kind, record) = (Kind::Device { align }, Some(allocation.schema.id()));
        let request = Request { kind, record, segments: 1, bytes, most_bytes: usize::MAX };
        let (segments, reservation) = match Recording::current(self.id) {
            Some(recording) => recording.pool.take(request, allocate)?,
            None => allocate(bytes)?,
        };
        let storage = Storage::new(segments, segmentation, Some(reservation));
        if !is_new {
            let (rows, zeroed) = (storage.rows(0), zeroed.min(allocation.rows));
            // SAFETY: the pool gives a buffer of at least that size, which no table has.
            unsafe { rows.memory::<HostMemory>(0).reuse(rows.mapping, zeroed) };
        }
        Ok(storage)
    }
}

/// Tells the memory of each table that the kernel replaces, so that it need not be cleared first.
fn announce_outputs(kernel: &Kernel, arguments: &[Argument<'_, BoundTable<'_>>]) {
    for (parameter, argument) in kernel.parameters.iter().zip(arguments) {
        let Some(table) = argument.table().filter(|_| parameter.role == Role::RowMut) else {
            continue;
        };
        table.rows.memory::<HostMemory>(0).expect_rows(|| {
            let is_replaced = parameter.access.iter().all(|leaf| leaf.written && !leaf.loaded);
            let len = table.counter.map_or(table.rows.len, count);
            if is_replaced && table.rows.first == 0 { len.min(table.rows.len) } else { 0 }
        });
    }
}

/// The length of a list.
fn count(counter: Stored<'_>) -> usize {
    // SAFETY: a counter is one `u32`, and its list is borrowed.
    unsafe { span(counter).address(0, 0).cast::<u32>().read() as usize }
}

impl Driver for Cpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn budget(&self) -> &Budget {
        &self.budget
    }

    fn id(&self) -> QueueId {
        self.id
    }

    fn queue(&self) -> Result<Arc<dyn Driver>, Error> {
        let (info, budget, id) = (self.info.clone(), self.budget.clone(), QueueId::new());
        Ok(Arc::new(Self { isa: self.isa, info, budget, autotuner: Autotuner::default(), id }))
    }

    fn allocate(&self, allocation: Allocation<'_>) -> Result<Storage, Error> {
        self.take(allocation, allocation.rows)
    }

    fn allocate_room(
        &self,
        allocation: Allocation<'_>,
        zeroed: Option<Stored<'_>>,
    ) -> Result<Storage, Error> {
        self.take(allocation, zeroed.map_or(0, count))
    }

    fn write(
        &self,
        to: &mut Storage,
        from: &RawTable,
        chosen: &[bool],
        _: StreamOrder,
    ) -> Result<(), Error> {
        assert!(from.len() <= to.segmentation.rows);
        // SAFETY: there is room, and `to` is borrowed exclusively.
        unsafe { copy(from.span(), span(to.rows(from.len())), chosen) };
        Ok(())
    }

    fn read(
        &self,
        from: Stored<'_>,
        (mapping, bytes): (&Mapping, &mut [u8]),
        chosen: &[bool],
        _: StreamOrder,
    ) -> Result<(), Error> {
        assert!(from.len <= mapping.capacity());
        // SAFETY: there is room, and the bytes are borrowed exclusively.
        unsafe { copy(span(from), Span::over(bytes.as_mut_ptr(), mapping, from.len), chosen) };
        Ok(())
    }

    fn convert(
        &self,
        from: Stored<'_>,
        to: &mut Storage,
        chosen: &[bool],
        _: bool,
    ) -> Result<Started, Error> {
        assert!(from.len <= to.segmentation.rows);
        // SAFETY: there is room, and `to` is borrowed exclusively.
        unsafe { copy(span(from), span(to.rows(from.len)), chosen) };
        Ok(Started::default())
    }

    unsafe fn place(
        &self,
        from: Stored<'_>,
        to: Stored<'_>,
        places: Stored<'_>,
    ) -> Result<(), Error> {
        let (from, to, places) = (span(from), span(to), span(places));
        let plan = CopyPlan::new(from.mapping, to.mapping, |_| Wanted::Yes);
        // SAFETY: there is a `u32` for each row.
        let place = |row: usize| unsafe { places.address(row, 0).cast::<u32>().read() as usize };
        let mut row = 0;
        while row < from.len {
            let len =
                (1..from.len - row).take_while(|&n| place(row + n) == place(row) + n).count() + 1;
            // SAFETY: the caller's promise, for rows whose places follow each other.
            unsafe { plan.copy(from.part(row, len), to.part(place(row), len)) };
            row += len;
        }
        Ok(())
    }

    /// Fast arithmetic would need a second copy of every kernel's code, so the CPU is always exact.
    unsafe fn launch(
        &self,
        kernel: &'static Kernel,
        options: LaunchOptions,
        mut rows: usize,
        arguments: &[Argument<'_, BoundTable<'_>>],
    ) -> Result<Started, Error> {
        announce_outputs(kernel, arguments);
        let spans = (arguments.iter().zip(&kernel.parameters))
            .map(|(argument, parameter)| argument.map(|table| given(parameter.role, table)));
        let (mut spans, cached) = (Arguments::from_iter(spans), cached(arguments));
        if arguments.iter().any(|one| one.table().is_some_and(|table| table.counter.is_some())) {
            // SAFETY: the caller's promise, and a list that is appended to shares no counter.
            match unsafe { cut_lists(kernel, arguments, &mut spans) } {
                Some(0) => return Ok(Started::default()),
                Some(live) => rows = live,
                None => {
                    let report = Report::Fault { row: 0, fault: Fault::LengthsDiffer };
                    let outcome = Some(Arc::new(report.into()));
                    return Ok(Started { outcome, ..Started::default() });
                }
            }
        }
        let job = Job {
            shape: options.shape,
            lists_grow: false,
            counts_rows: arguments
                .iter()
                .any(|one| one.table().is_some_and(|t| t.offsets.is_some())),
            first_row: options.first_row,
            cached: &cached,
            ..Job::on_host(kernel, rows, &spans)
        };
        // SAFETY: the caller's promise.
        let (report, aos_rows) = unsafe {
            match launch(&job, self.isa, Some(&self.autotuner)) {
                Ok((appended, rows)) => (fill_lists(kernel, arguments, &appended), rows),
                Err((row, fault)) => (Some(Report::Fault { row, fault }), Default::default()),
            }
        };
        Ok(Started {
            timing: None,
            outcome: report.map(|report| Arc::new(report.into())),
            aos_rows,
        })
    }

    unsafe fn run(
        &self,
        algorithm: &dyn Algorithm,
        tables: &[Argument<'_, BoundTable<'_>>],
        _: bool,
    ) -> Result<Started, Error> {
        let tables = tables.iter().filter_map(|argument| argument.table()).map(host_table);
        // SAFETY: the caller's promise.
        let report = unsafe { algorithm.run(self.isa, &Vec::from_iter(tables)) }?;
        Ok(Started { outcome: report.map(|report| Arc::new(report.into())), ..Started::default() })
    }

    fn sync(&self) -> Result<(), Error> {
        Ok(())
    }
}
