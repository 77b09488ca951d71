//! A launch on a GPU, as a series of dispatches: the kernel's passes, and the steps around them
//! that serve its targets. None of them waits for the host.

use std::sync::{Arc, Mutex, PoisonError};

use super::backend::{Memory, Stored};
use super::{Argument, Math, RawDeviceTable};
use crate::Error;
use crate::kernel::ir::{Pass, Style};
use crate::kernel::steps::{self, Count, FAN, Word};
use crate::kernel::{Kernel, Reduction, Role, Routine};
use crate::layout::Mapping;
use crate::record::{RawValue, Schema};

/// A histogram has up to this many copies, and they up to this many bins together.
const MOST_COPIES: usize = 64;
const MOST_COPIED_BINS: usize = 1 << 18;

/// What a GPU backend offers. It runs dispatches in the order in which it is given them.
pub(super) trait Dispatcher {
    /// What [`Math::Fast`] means here.
    const FAST: Style;

    fn scratch(&self) -> &Scratch;

    /// Memory of the kind that `upload` makes, with any content. `bytes` is a positive multiple of 64.
    fn allocate(&self, kernel: &str, bytes: usize) -> Result<Memory, Error>;

    /// Starts `routine` on `rows` rows, which are at least 1.
    ///
    /// # Safety
    ///
    /// There is an argument for each parameter, in this backend's memory, with every row that the
    /// routine touches.
    unsafe fn dispatch(
        &self,
        routine: &'static Routine,
        rows: u32,
        arguments: &[Argument<'_, Stored<'_>>],
    ) -> Result<(), Error>;
}

/// Buffers and their sizes, which all launches use in turn. Freeing one would make CUDA wait.
#[derive(Default)]
pub(super) struct Scratch(Mutex<Vec<(usize, Arc<Memory>)>>);

/// # Safety
///
/// As for [`Driver::launch`](super::backend::Driver::launch).
pub(super) unsafe fn launch<G: Dispatcher>(
    gpu: &G,
    kernel: &'static Kernel,
    math: Math,
    rows: usize,
    arguments: &[Argument<'_, &RawDeviceTable>],
) -> Result<(), Error> {
    let style = if math == Math::Fast { kernel.style(G::FAST) } else { Style::Exact };
    // Held until all is queued, or another thread's dispatches could come in between.
    let mut scratch = (kernel.parameters.iter().any(|parameter| parameter.role.is_target()))
        .then(|| gpu.scratch().0.lock().unwrap_or_else(PoisonError::into_inner));
    let mut taken = 0;
    let mut allocate = |bytes: usize| {
        let buffers = scratch.as_mut().expect("only targets need scratch");
        if buffers.get(taken).is_none_or(|(size, _)| *size < bytes) {
            let buffer = (bytes, Arc::new(gpu.allocate(kernel.name, bytes)?));
            let replaced = taken..buffers.len().min(taken + 1);
            buffers.splice(replaced, [buffer]);
        }
        taken += 1;
        Ok(Arc::clone(&buffers[taken - 1].1))
    };
    // All memory is had before anything runs, so a refusal changes no table.
    let plan = Plan { allocate: &mut allocate, steps: Default::default() };
    for Step { routine, rows, operands } in plan.make(kernel, style, rows, arguments)? {
        let arguments: Vec<_> = operands.iter().map(Operand::argument).collect();
        // SAFETY: the caller's promise for its tables. The plan sizes its own for their routines.
        unsafe { gpu.dispatch(routine, rows as u32, &arguments) }?;
    }
    Ok(())
}

#[derive(Clone)]
enum Operand<'a> {
    Given(Argument<'a, Stored<'a>>),
    /// An AoS table in scratch memory, and its length.
    Scratch(Arc<Memory>, &'static Schema, usize),
    Number(u32),
    Flag(bool),
}

impl<'a> Operand<'a> {
    fn table(table: &'a RawDeviceTable) -> Self {
        Self::Given(Argument::Table(table.stored()))
    }

    /// The same memory, as `len` rows of `T`.
    fn as_rows<T: crate::Record>(&self, len: usize) -> Self {
        let schema = Schema::of::<T>();
        match self {
            Self::Scratch(memory, ..) => Self::Scratch(Arc::clone(memory), schema, len),
            &Self::Given(given) => Self::Given(given.map(|table| Stored {
                memory: table.memory,
                mapping: Mapping::of_structs(schema),
                len,
            })),
            Self::Number(_) | Self::Flag(_) => unreachable!("only a table has rows"),
        }
    }

    fn argument(&self) -> Argument<'_, Stored<'_>> {
        match self {
            Self::Given(argument) => *argument,
            &Self::Scratch(ref memory, schema, len) => {
                Argument::Table(Stored { memory, mapping: Mapping::of_structs(schema), len })
            }
            Self::Number(number) => Argument::Uniform(RawValue::new(number)),
            Self::Flag(flag) => Argument::Uniform(RawValue::new(flag)),
        }
    }
}

struct Step<'a> {
    routine: &'static Routine,
    rows: usize,
    operands: Vec<Operand<'a>>,
}

/// Where a step stands among the kernel's two passes.
#[derive(Clone, Copy)]
enum When {
    BeforeClaim,
    BeforeWrite,
    AfterWrite,
}

struct Plan<'a, 'b> {
    allocate: &'b mut dyn FnMut(usize) -> Result<Arc<Memory>, Error>,
    /// By [`When`].
    steps: [Vec<Step<'a>>; 3],
}

impl<'a> Plan<'a, '_> {
    fn make(
        mut self,
        kernel: &'static Kernel,
        style: Style,
        rows: usize,
        arguments: &[Argument<'a, &'a RawDeviceTable>],
    ) -> Result<impl Iterator<Item = Step<'a>> + use<'a>, Error> {
        // Each helper as the first pass and as the second sees it.
        let (mut own, mut helpers, mut claims) = (Vec::new(), Vec::new(), false);
        for (parameter, argument) in kernel.parameters.iter().zip(arguments) {
            let mut operand = Operand::Given(argument.map(RawDeviceTable::stored));
            let twice = |helper: Operand<'a>| [helper.clone(), helper];
            match (parameter.role, *argument) {
                (Role::Reduce(reduction), Argument::Table(total)) => {
                    operand = self.reduce(reduction, total, rows)?;
                }
                (Role::Histogram, Argument::Table(bins)) => {
                    helpers.push(twice(self.copy(bins, rows)?))
                }
                (Role::Scatter, Argument::Table(table)) => {
                    helpers.push(twice(self.zeros(table.len())?));
                    claims = true;
                }
                (Role::Append, Argument::Table(list)) if style.keeps_order() => {
                    helpers.push(self.scan(list, rows)?);
                    claims = true;
                }
                (Role::Append, Argument::Table(list)) => {
                    helpers.push(twice(Operand::table(list.counter())))
                }
                _ => {}
            }
            own.push(operand);
        }
        let pass = |pass: Pass| {
            let helpers = helpers.iter().map(|helper| &helper[pass as usize]);
            let operands = own.iter().chain(helpers).cloned().collect();
            Step { routine: kernel.routine(style, pass), rows, operands }
        };
        let [mut steps, before_write, after_write] = self.steps;
        steps.extend(claims.then(|| pass(Pass::Claim)));
        steps.extend(before_write.into_iter().chain([pass(Pass::Write)]).chain(after_write));
        Ok(steps.into_iter().filter(|step| step.rows > 0))
    }

    fn add<const N: usize>(
        &mut self,
        when: When,
        routine: &'static Routine,
        rows: usize,
        operands: [&Operand<'a>; N],
    ) {
        let operands = operands.into_iter().cloned().collect();
        self.steps[when as usize].push(Step { routine, rows, operands });
    }

    fn table(&mut self, schema: &'static Schema, len: usize) -> Result<Operand<'a>, Error> {
        let bytes = (len.max(1) * schema.size()).next_multiple_of(Mapping::GRANULE);
        Ok(Operand::Scratch((self.allocate)(bytes)?, schema, len))
    }

    fn zeros(&mut self, words: usize) -> Result<Operand<'a>, Error> {
        let table = self.table(Schema::of::<Word>(), words)?;
        // In pairs, since a histogram's words may be more than a dispatch has rows.
        let pairs = words.div_ceil(2);
        self.add(When::BeforeClaim, &steps::CLEAR, pairs, [&table.as_rows::<Count>(pairs)]);
        Ok(table)
    }

    /// A table of `rows` rows, and above it the levels of a tree up to one of at most [`FAN`] rows.
    /// That last is merged into `total` after the kernel. Each level comes with its length.
    fn tree(
        &mut self,
        when: When,
        reduction: Reduction,
        total: &'a RawDeviceTable,
        rows: usize,
    ) -> Result<Vec<(Operand<'a>, usize)>, Error> {
        let schema = total.mapping().schema();
        let (merge, mut levels) = (steps::merge(reduction, schema), Vec::new());
        let (mut below, mut len) = (self.table(schema, rows)?, rows);
        while len > FAN as usize {
            levels.push((below.clone(), len));
            len = len.div_ceil(FAN as usize);
            let above = self.table(schema, len)?;
            self.add(when, merge, len, [&below, &above, &Operand::Flag(false)]);
            below = above;
        }
        self.add(
            When::AfterWrite,
            merge,
            1,
            [&below, &Operand::table(total), &Operand::Flag(true)],
        );
        levels.push((below, len));
        Ok(levels)
    }

    /// Where the rows leave their parts of `total`.
    fn reduce(
        &mut self,
        reduction: Reduction,
        total: &'a RawDeviceTable,
        rows: usize,
    ) -> Result<Operand<'a>, Error> {
        Ok(self.tree(When::AfterWrite, reduction, total, rows)?.swap_remove(0).0)
    }

    /// Where the rows leave their counts, and where they then find their first places in `list`.
    fn scan(&mut self, list: &'a RawDeviceTable, rows: usize) -> Result<[Operand<'a>; 2], Error> {
        let mut levels = self.tree(When::BeforeWrite, Reduction::Sum, list.counter(), rows)?;
        let mut parents = Operand::table(list.counter());
        for (counts, len) in levels.iter().rev() {
            let starts = self.table(Schema::of::<Word>(), *len)?;
            self.add(When::BeforeWrite, &steps::SPREAD, *len, [counts, &parents, &starts]);
            parents = starts;
        }
        Ok([levels.swap_remove(0).0, parents])
    }

    /// The empty copies of `histogram` that the rows count in.
    fn copy(&mut self, histogram: &'a RawDeviceTable, rows: usize) -> Result<Operand<'a>, Error> {
        let bins = histogram.len();
        let most = (MOST_COPIED_BINS / bins.max(1)).min(rows / 1024).clamp(1, MOST_COPIES);
        let copies = 1 << most.ilog2();
        let memory = self.zeros(2 * copies * bins)?;
        let (parts, whole) = (
            memory.as_rows::<Count>(copies * bins),
            Operand::table(histogram).as_rows::<Count>(bins),
        );
        self.add(
            When::AfterWrite,
            &steps::ADD_COPIES,
            bins,
            [&parts, &Operand::Number(bins as u32), &whole],
        );
        Ok(memory.as_rows::<Count>(copies))
    }
}
