//! A launch on a GPU, as a series of dispatches: the kernel's passes, and the steps around them
//! that serve its targets. None of them waits for the host.

use super::ir::{Pass, Style};
use super::steps::{self, Count, FAN, Word};
use super::{Kernel, Role, Routine};
use crate::record::Schema;

/// A histogram has up to this many copies, and they up to this many bins together.
const MOST_COPIES: usize = 64;
const MOST_COPIED_BINS: usize = 1 << 18;

/// The length of an unordered list overshoots its capacity by one for each thread that is being turned
/// away. A larger list is filled in order, since its length could wrap around.
const MOST_UNORDERED: usize = 1 << 31;

pub(crate) struct Plan {
    /// The record and length of each AoS table that the steps need besides the arguments.
    pub scratch: Vec<(&'static Schema, usize)>,
    pub steps: Vec<Step>,
}

pub(crate) struct Step {
    pub routine: &'static Routine,
    /// At least 1.
    pub rows: usize,
    pub operands: Vec<Operand>,
    /// Which of the kernel's own passes this is, if any.
    pub pass: Option<Pass>,
}

/// What a step gets for one parameter.
#[derive(Clone, Copy)]
pub(crate) enum Operand {
    /// The launch's argument with this index.
    Given(usize),
    /// The counter of that list.
    Counter(usize),
    /// The runs of that cached table.
    Runs(usize),
    /// That histogram, as [`Count`]s.
    Bins(usize),
    /// One of [`Plan::scratch`], and the length that the step is told.
    Scratch {
        index: usize,
        len: usize,
    },
    Number(u32),
    Flag(bool),
}

impl Plan {
    /// `len` gives the length of the table that is the argument with an index, and `is_unordered`
    /// whether such a list is.
    pub(crate) fn new(
        kernel: &'static Kernel,
        style: Style,
        rows: usize,
        len: impl Fn(usize) -> usize,
        is_unordered: impl Fn(usize) -> bool,
    ) -> Self {
        let roles = || kernel.parameters.iter().map(|parameter| parameter.role);
        let claims = roles().enumerate().any(|(index, role)| match role {
            Role::Append => !is_unordered(index) || len(index) > MOST_UNORDERED,
            _ => role == Role::Scatter,
        });
        let is_one_pass = !claims && roles().any(|role| role == Role::Append);
        let last = if is_one_pass { Pass::Unordered } else { Pass::Write };
        // Two passes must take the same branches, and a compiler that may fuse does so in each in its own way.
        let style = if claims { Style::Exact } else { style };

        let mut draft = Draft::default();
        // Each helper as the first pass and as the second sees it.
        let (mut own, mut helpers) = (Vec::new(), Vec::new());
        for (index, parameter) in kernel.parameters.iter().enumerate() {
            let mut operand = Operand::Given(index);
            match parameter.role {
                Role::Reduce(reduction) => {
                    let merge = steps::merge(reduction, parameter.schema);
                    operand = draft.tree(When::AfterWrite, (merge, &[]), operand, rows)[0].0;
                }
                Role::Histogram => helpers.push([draft.copies(index, len(index), rows); 2]),
                Role::Scatter => helpers.push([draft.zeros(Schema::of::<Word>(), len(index)); 2]),
                Role::Append if claims => helpers.push(draft.scan(index, len(index), rows)),
                Role::Append => helpers.push([Operand::Counter(index); 2]),
                Role::Row | Role::RowMut | Role::Lookup | Role::Uniform => {}
            }
            own.push(operand);
        }
        let pass = |pass: Pass| {
            let helpers = helpers.iter().map(|helper| &helper[usize::from(pass.writes())]);
            let operands = own.iter().chain(helpers).copied().collect();
            Step { routine: kernel.routine(style, pass), rows, operands, pass: Some(pass) }
        };
        let Draft { scratch, steps: [mut steps, before_write, after_write] } = draft;
        steps.extend(claims.then(|| pass(Pass::Claim)));
        steps.extend(before_write.into_iter().chain([pass(last)]).chain(after_write));
        steps.retain(|step| step.rows > 0);
        Self { scratch, steps }
    }
}

/// Where a step stands among the kernel's two passes.
#[derive(Clone, Copy)]
enum When {
    BeforeClaim,
    BeforeWrite,
    AfterWrite,
}

#[derive(Default)]
struct Draft {
    scratch: Vec<(&'static Schema, usize)>,
    /// By [`When`].
    steps: [Vec<Step>; 3],
}

impl Draft {
    fn add(&mut self, when: When, routine: &'static Routine, rows: usize, operands: &[Operand]) {
        let operands = operands.to_vec();
        self.steps[when as usize].push(Step { routine, rows, operands, pass: None });
    }

    fn table(&mut self, schema: &'static Schema, len: usize) -> Operand {
        self.scratch.push((schema, len));
        Operand::Scratch { index: self.scratch.len() - 1, len }
    }

    fn zeros(&mut self, schema: &'static Schema, len: usize) -> Operand {
        let table = self.table(schema, len);
        self.add(When::BeforeClaim, steps::clear(schema), len, &[table]);
        table
    }

    /// A table of `rows` rows, and above it the levels of a tree up to one of at most [`FAN`] rows.
    /// That last is merged into `total` after the kernel. Each level comes with its length.
    /// `uniforms` are what `merge` takes beyond the parameters of [`steps::merge`].
    fn tree(
        &mut self,
        when: When,
        (merge, uniforms): (&'static Routine, &[Operand]),
        total: Operand,
        rows: usize,
    ) -> Vec<(Operand, usize)> {
        let (schema, mut levels) = (merge.parameters[0].schema, Vec::new());
        let operands = |from, to, keep| [&[from, to, Operand::Flag(keep)], uniforms].concat();
        let (mut below, mut len) = (self.table(schema, rows), rows);
        while len > FAN as usize {
            levels.push((below, len));
            len = len.div_ceil(FAN as usize);
            let above = self.table(schema, len);
            self.add(when, merge, len, &operands(below, above, false));
            below = above;
        }
        self.add(When::AfterWrite, merge, 1, &operands(below, total, true));
        levels.push((below, len));
        levels
    }

    /// Where the rows leave their counts, and where they then find their first places in a list.
    fn scan(&mut self, list: usize, capacity: usize, rows: usize) -> [Operand; 2] {
        let (counter, capacity) = (Operand::Counter(list), [Operand::Number(capacity as u32)]);
        let levels =
            self.tree(When::BeforeWrite, (steps::adding_counts(), &capacity), counter, rows);
        let mut parents = counter;
        for &(counts, len) in levels.iter().rev() {
            let starts = self.table(Schema::of::<Word>(), len);
            self.add(When::BeforeWrite, steps::spreading(), len, &[counts, parents, starts]);
            parents = starts;
        }
        [levels[0].0, parents]
    }

    /// The empty copies that the rows count in, of the histogram that is the argument `histogram`.
    fn copies(&mut self, histogram: usize, bins: usize, rows: usize) -> Operand {
        let most = (MOST_COPIED_BINS / bins.max(1)).min(rows / 1024).clamp(1, MOST_COPIES);
        let (copies, index) = (1 << most.ilog2(), self.scratch.len());
        let parts = self.zeros(Schema::of::<Count>(), copies * bins);
        let operands = [parts, Operand::Number(bins as u32), Operand::Bins(histogram)];
        self.add(When::AfterWrite, steps::adding_copies(), bins, &operands);
        // The kernel knows the bins, and takes the length for the number of copies.
        Operand::Scratch { index, len: copies }
    }
}
