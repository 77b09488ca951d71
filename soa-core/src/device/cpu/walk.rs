//! One thread's rows of a launch: in place where the inner loop can walk them, and else through stages.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::time::Instant;

use super::collect::{self, Collector};
use super::execute::{Arguments, InStream, Lists, per_row_tables, walks_in_place};
use super::grouping::{self, Order};
use super::stage::{self, Stage};
use crate::device::Argument;
use crate::kernel::domain::{DEPOSIT_ROWS, Port};
use crate::kernel::{BOUT_ROWS, Contest, Kernel, MOST_PARAMETERS, Parameter, Role, RowFault};
use crate::scalar::isa::Isa;
use crate::table::Span;

/// A table of more bytes than this is not expected in the caches near the core.
pub(super) const NEAR_CACHE: usize = 1 << 20;

/// How far ahead of the rows in hand memory is asked for, in bytes.
const AHEAD: usize = 4096;

/// The arguments of `execute`, which is the only maker, and gives each row to one thread.
pub(super) struct Launch<'a> {
    pub kernel: &'static Kernel,
    pub arguments: &'a Arguments<'a>,
    pub stream: InStream<'a>,
    pub isa: Isa,
    /// What decides between `isa` and one lane, if both will do. All tables are then AoS.
    pub contest: Option<&'static Contest>,
    pub lists: Lists,
}

type Stages<'a> = [(usize, Stage<'a>)];

/// How a per-row table is walked.
#[derive(Clone, Copy, Default)]
struct Way {
    is_in_place: bool,
    is_swept: bool,
}

type Ways = [Way; MOST_PARAMETERS];

/// Whether the kernel is to ask for the table's bytes ahead of time, in one sweep. Processors foresee
/// columns by themselves, but neither the jumps within a block nor a stage's bursts.
fn is_swept(parameter: &Parameter, table: Span<'_>) -> bool {
    let leaves = parameter.schema.leaves();
    let touched = parameter.leaves(|leaf| leaf.loaded || leaf.written);
    table.len * parameter.schema.size() > NEAR_CACHE
        && table.mapping.scale().is_none()
        && 2 * touched.map(|leaf| leaves[leaf].ty().size()).sum::<usize>()
            >= parameter.schema.size()
}

impl Launch<'_> {
    /// `rows` starts at a multiple of [`DEPOSIT_ROWS`].
    pub(super) fn run(&self, mut rows: Range<usize>) -> Result<Vec<(usize, Collector)>, RowFault> {
        let mut collectors = collect::collectors(self.kernel, self.arguments, self.lists);
        let (one_lane, mut chosen) = (Self { isa: Isa::Scalar, ..*self }, self);
        while let Some(contest) = self.contest {
            if let Some(one_lane_won) = contest.one_lane_won() {
                chosen = if one_lane_won { &one_lane } else { self };
                break;
            }
            if rows.len() < 2 * BOUT_ROWS {
                break;
            }
            let mut bout = |way: &Self| {
                let (first, start) = (rows.start, Instant::now());
                rows.start += BOUT_ROWS;
                way.cover(first..rows.start, &mut collectors).map(|()| start.elapsed())
            };
            contest.score(bout(&one_lane)?, bout(self)?);
        }
        chosen.cover(rows.clone(), &mut collectors)?;
        if let last @ 1.. = rows.end % DEPOSIT_ROWS {
            collectors.iter_mut().for_each(|(_, collector)| collector.end_block(last));
        }
        Ok(collectors)
    }

    /// `rows` starts at a multiple of [`stage::ROWS`], and if it is longer than a bout, of [`DEPOSIT_ROWS`].
    fn cover(
        &self,
        rows: Range<usize>,
        collectors: &mut [(usize, Collector)],
    ) -> Result<(), RowFault> {
        const { assert!(2 * BOUT_ROWS == DEPOSIT_ROWS && BOUT_ROWS.is_multiple_of(stage::ROWS)) };
        let lanes = self.isa.lanes();
        let tail = rows.end - (rows.len() & (lanes - 1));
        let sample = (rows.start, stage::ROWS.min(tail - rows.start));
        // SAFETY: these rows are this thread's.
        let sorts = unsafe { grouping::pays(self.kernel, self.arguments, lanes, sample) };
        let is_staged = |span: Span<'_>| sorts || !walks_in_place(self.isa, span);
        self.walk(rows.start..tail, collectors, is_staged, sorts)?;
        // A register that is partly past the end must not touch the table.
        self.walk(tail..rows.end, collectors, |_| true, false)
    }

    /// If it `sorts` each stage's rows, they are whole registers, and all tables are staged.
    #[inline(always)]
    fn walk(
        &self,
        rows: Range<usize>,
        collectors: &mut [(usize, Collector)],
        is_staged: impl Fn(Span<'_>) -> bool,
        sorts: bool,
    ) -> Result<(), RowFault> {
        if rows.is_empty() {
            return Ok(());
        }
        // Clearing ports that the kernel lacks would be a tenth of a small launch.
        let (mut room, mut stages) =
            ([const { MaybeUninit::uninit() }; MOST_PARAMETERS], Vec::new());
        let room = &mut room[..self.arguments.len()];
        room.iter_mut().for_each(|port| _ = port.write(Port::UNUSED));
        // SAFETY: each has just been written.
        let ports = unsafe { room.assume_init_mut() };
        let mut ways = Ways::default();
        for (index, (parameter, argument)) in
            self.kernel.parameters.iter().zip(self.arguments).enumerate()
        {
            match *argument {
                Argument::Uniform(value) => ports[index] = Port::uniform(value),
                Argument::Table(table) if parameter.role == Role::Lookup => {
                    ports[index] = match self.stream.cached.iter().find(|(at, _)| *at == index) {
                        Some((_, cached)) => Port::cached_lookup(table, cached),
                        None => Port::lookup(table),
                    };
                }
                Argument::Table(table) if parameter.role.is_per_row() => {
                    ways[index] = Way {
                        is_in_place: !is_staged(table),
                        is_swept: is_swept(parameter, table),
                    };
                    if !ways[index].is_in_place {
                        stages.push((index, Stage::new(parameter, table, self.isa)));
                    }
                }
                Argument::Table(_) => {}
            }
        }
        let step = match (stages.is_empty(), collectors.is_empty()) {
            (true, true) => rows.len(),
            (true, false) => DEPOSIT_ROWS,
            (false, _) if sorts => stage::ROWS,
            (false, _) => stage::rows_that_fit(self.kernel.bytes_moved),
        };
        let mut first = rows.start;
        while first < rows.end {
            let len = step.min(rows.end - first);
            collectors.iter_mut().for_each(|(index, collector)| ports[*index] = collector.port());
            // SAFETY: these rows are this thread's.
            unsafe { self.step(ports, &mut stages, &ways, first..first + len, sorts) }?;
            first += len;
            if first.is_multiple_of(DEPOSIT_ROWS) {
                collectors.iter_mut().for_each(|(_, collector)| collector.end_block(DEPOSIT_ROWS));
            }
        }
        Ok(())
    }

    /// Calls the inner loop once.
    ///
    /// # Safety
    ///
    /// The rows are this thread's, and `ports` lacks only the per-row tables. Each of those has a
    /// stage, with room for the rows, or else `walks_in_place`, and then the rows are whole registers.
    unsafe fn step(
        &self,
        ports: &mut [Port],
        stages: &mut Stages<'_>,
        ways: &Ways,
        rows: Range<usize>,
        sorts: bool,
    ) -> Result<(), RowFault> {
        let (first, len, lanes) = (rows.start, rows.len(), self.isa.lanes());
        // SAFETY: the caller's promise.
        unsafe {
            for (index, stage) in &mut *stages {
                ports[*index] = stage.fill(first, len, (len + lanes - 1) & !(lanes - 1));
            }
            for (index, _, table) in per_row_tables(self.kernel, self.arguments) {
                let (table, Way { is_in_place, is_swept }) = (table.part(first, len), ways[index]);
                if is_in_place {
                    ports[index] = Port::table(table);
                }
                if is_swept {
                    let (rows, bytes) = if is_in_place { (0, AHEAD) } else { (len, 0) };
                    ports[index].sweep(table, rows, bytes, lanes);
                }
            }
            let order = sorts.then(|| Order::new(self.kernel, self.arguments, first, len));
            if let Some(order) = &order {
                stages.iter_mut().for_each(|(_, stage)| stage.sort(order));
            }
            match (
                (self.kernel.host_loop)(self.isa, ports, rows.clone(), self.stream.first_row),
                &order,
            ) {
                // The tables are as they were, so the rows in their own order find the lowest to fault.
                (Err(_), Some(_)) => {
                    return self.step(ports, stages, ways, rows, false);
                }
                (Ok(()), Some(order)) => {
                    stages.iter_mut().for_each(|(_, stage)| stage.unsort(order))
                }
                (outcome, None) => outcome?,
            }
            stages.iter().for_each(|(_, stage)| stage.drain(first, len));
        }
        Ok(())
    }
}
