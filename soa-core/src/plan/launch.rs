//! One kernel as the steps of a plan: its passes, and the steps around them that serve its accumulators.

use super::accumulators;
use super::conversion::conversion;
use super::indexed::{merge_words, needs_count_pass};
use super::streamed::adapt_to_stream;
use super::value::{Launch, Operand, Plan, Step};
use crate::compiler::ir::Style;
use crate::compiler::recorder::Pass;
use crate::compiler::{BinCount, CompiledKernel, FAN, Kernel, LaunchShape, Parameter, Word};
use crate::kernel::Role;
use crate::record::Schema;

/// A histogram has up to this many copies, and they up to this many bins together.
const MOST_COPIES: usize = 64;
const MOST_COPIED_BINS: usize = 1 << 18;

/// The length of an unordered list overshoots its capacity by one for each thread that is being turned
/// away. A larger list is filled in order, since its length could wrap around.
const MOST_UNORDERED: usize = 1 << 31;

/// All that the steps of a launch depend on.
#[derive(PartialEq)]
pub(crate) struct Call {
    pub kernel: &'static Kernel,
    pub style: Style,
    pub shape: LaunchShape,
    /// With lists, the most that there can be.
    pub rows: usize,
    /// What the `RowIndex` counts from.
    pub first_row: u32,
    /// One for each parameter.
    pub given: Vec<Given>,
}

/// What a kernel is given for one parameter.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Given {
    pub operand: Operand,
    /// The rows of a table, or the capacity of a list.
    pub len: usize,
    /// Whether it is a list whose rows may arrive in any order.
    pub is_unordered: bool,
    /// For the slots of a row cache, the rows of the whole table.
    pub cached_rows: Option<u32>,
    /// For a list, what holds its length. Lists that are known to have one length have the same.
    pub counter: Option<Operand>,
    /// For a view, the row of its memory at which it starts.
    pub first: u32,
}

impl Given {
    /// A uniform, a plain table or an ordered list.
    pub(crate) fn plain(operand: Operand, len: usize) -> Self {
        Self { operand, len, is_unordered: false, cached_rows: None, counter: None, first: 0 }
    }
}

impl Plan {
    /// Adds a launch, and the scratch tables that it needs.
    pub(crate) fn launch(&mut self, call: &Call) {
        let &Call { kernel, rows, shape, .. } = call;
        let parameters = || kernel.parameters.iter().zip(&call.given);
        let counts_first = parameters().any(|(parameter, given)| match parameter.role {
            Role::Append => !given.is_unordered || given.len > MOST_UNORDERED,
            role => role == Role::Scatter || needs_count_pass(parameter),
        });
        let is_one_pass = !counts_first && parameters().any(|(p, _)| p.role == Role::Append);
        let last = if is_one_pass { Pass::Unordered } else { Pass::Write };
        // Two passes must take the same branches, and a compiler that may fuse does so in each in its own way.
        let style = if counts_first { Style::Exact } else { call.style };

        let leading = call.given[kernel.leading_table().unwrap_or(0)].operand;
        let mut around = Around { plan: self, steps: Default::default() };
        // Each argument and each helper table, as the first pass and as the second sees it.
        let (mut own, mut helpers) = (Vec::new(), Vec::new());
        for (index, (parameter, &Given { mut operand, len, .. })) in parameters().enumerate() {
            let mut copy = None;
            match parameter.role {
                Role::Reduce(reduction) => {
                    let merge = accumulators::merge(reduction, parameter.schema);
                    operand = around.tree(When::AfterWrite, (merge, &[]), operand, rows)[0].0;
                    around.plan.count_as(operand, leading);
                }
                Role::Histogram => helpers.push([around.copies(operand.argument(), len, rows); 2]),
                Role::Scatter => helpers.push([around.zeros(Schema::of::<Word>(), len); 2]),
                Role::Combine(combination) => {
                    if let Some((words, merge)) = merge_words(combination, parameter.schema) {
                        let helper = around.zeros(Schema::of::<u32>(), words * len);
                        around.add(When::AfterWrite, merge, len, &[operand, helper]);
                        helpers.push([helper; 2]);
                    }
                }
                Role::Append if counts_first => {
                    let [counts, places] = around.scan(operand.argument(), len, rows);
                    around.plan.count_as(counts, leading);
                    helpers.push([counts, places]);
                }
                Role::Append => helpers.push([Operand::Counter(operand.argument()); 2]),
                Role::ListMut if counts_first => {
                    let counting = &kernel.compiled(style, Pass::Count).parameters[index];
                    copy = counting.is_written().then(|| around.copy(counting, operand, len));
                }
                Role::Row | Role::RowMut | Role::Lookup | Role::Uniform => {}
                Role::List | Role::ListMut | Role::Weighted(_) | Role::Read(_) => {}
            }
            own.push([copy.unwrap_or(operand), operand]);
        }
        let cached = parameters().enumerate().filter_map(|(index, (_, given))| {
            Some((index, given.cached_rows?, Operand::Runs(given.operand.argument())))
        });
        let cached = Vec::from_iter(cached);
        let pass = |pass: Pass| {
            let both = own.iter().chain(&helpers);
            let operands = both.map(|both| both[usize::from(pass.writes())]).collect();
            let compiled = kernel.compiled(style, pass);
            let step = Step { compiled, rows, shape, operands, pass: Some(pass) };
            adapt_to_stream(step, call.first_row, &cached)
        };
        let [mut steps, before_write, after_write] = around.steps;
        steps.extend(counts_first.then(|| pass(Pass::Count)));
        steps.extend(before_write.into_iter().chain([pass(last)]).chain(after_write));
        steps.retain(|step| step.rows > 0);
        self.launches.push(Launch { name: kernel.name, steps });
    }
}

/// Where a step stands among the kernel's two passes.
#[derive(Clone, Copy)]
enum When {
    BeforeCount,
    BeforeWrite,
    AfterWrite,
}

/// The steps around a kernel's passes.
struct Around<'a> {
    plan: &'a mut Plan,
    /// By [`When`].
    steps: [Vec<Step>; 3],
}

impl Around<'_> {
    fn add(
        &mut self,
        when: When,
        compiled: &'static CompiledKernel,
        rows: usize,
        operands: &[Operand],
    ) {
        let (shape, operands) = (LaunchShape::default(), operands.to_vec());
        self.steps[when as usize].push(Step { compiled, rows, shape, operands, pass: None });
    }

    fn zeros(&mut self, schema: &'static Schema, len: usize) -> Operand {
        let table = self.plan.table(schema, len);
        self.add(When::BeforeCount, accumulators::clear(schema), len, &[table]);
        table
    }

    /// The `len` items of a list that the count pass changes, with the leaves that it loads.
    fn copy(&mut self, parameter: &Parameter, items: Operand, len: usize) -> Operand {
        let loaded = Vec::from_iter(parameter.access.iter().map(|leaf| leaf.loaded));
        let (copy, first) = (self.plan.table(parameter.schema, len), Operand::Number(0));
        let compiled = conversion(parameter.schema, &loaded);
        self.add(When::BeforeCount, compiled, len, &[items, copy, first, first]);
        copy
    }

    /// A table of `rows` rows, and above it the levels of a tree up to one of at most [`FAN`] rows.
    /// That last is merged into `total` after the kernel. Each level comes with its length.
    /// `uniforms` are what `merge` takes beyond the parameters of [`accumulators::merge`].
    fn tree(
        &mut self,
        when: When,
        (merge, uniforms): (&'static CompiledKernel, &[Operand]),
        total: Operand,
        rows: usize,
    ) -> Vec<(Operand, usize)> {
        let (schema, mut levels) = (merge.parameters[0].schema, Vec::new());
        let operands = |from, to, keep| [&[from, to, Operand::Flag(keep)], uniforms].concat();
        let (mut below, mut len) = (self.plan.table(schema, rows), rows);
        while len > FAN as usize {
            levels.push((below, len));
            len = len.div_ceil(FAN as usize);
            let above = self.plan.table(schema, len);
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
            self.tree(When::BeforeWrite, (&accumulators::ADD_COUNTS, &capacity), counter, rows);
        let mut parents = counter;
        for &(counts, len) in levels.iter().rev() {
            let starts = self.plan.table(Schema::of::<Word>(), len);
            self.add(When::BeforeWrite, &accumulators::SPREAD, len, &[counts, parents, starts]);
            parents = starts;
        }
        [levels[0].0, parents]
    }

    /// The empty copies that the rows count in, of the histogram that is the argument `histogram`.
    fn copies(&mut self, histogram: usize, bins: usize, rows: usize) -> Operand {
        let most = (MOST_COPIED_BINS / bins.max(1)).min(rows / 1024).clamp(1, MOST_COPIES);
        let (copies, index) = (1 << most.ilog2(), self.plan.scratch.len());
        let parts = self.zeros(Schema::of::<BinCount>(), copies * bins);
        let operands = [parts, Operand::Number(bins as u32), Operand::Bins(histogram)];
        self.add(When::AfterWrite, &accumulators::ADD_COPIES, bins, &operands);
        // The kernel knows the bins, and takes the length for the number of copies.
        Operand::Scratch { index, len: copies }
    }
}
