//! One kernel as the steps of a plan: its passes, and the steps around them that serve its accumulators.

use super::accumulators;
use super::block::{Design, Placing, add_starts, in_blocks, merge, scan_counts, step_shape};
use super::call::{Call, Given};
use super::conversion::conversion;
use super::indexed::{merge_words, needs_count_pass};
use super::streamed::adapt_to_stream;
use super::value::{Operand, Plan, Step};
use crate::compiler::recorder::Pass;
use crate::compiler::{CompiledKernel, LaunchShape, Parameter, Word};
use crate::kernel::Role;
use crate::kernel::accumulators::Reduction;
use crate::{Offsets, Schema};

impl Plan {
    /// Adds a launch, and the scratch tables that it needs.
    pub(crate) fn launch(&mut self, call: &Call) {
        let (&Call { kernel, rows, shape, .. }, target) = (call, self.target);
        let parameters = || kernel.parameters.iter().zip(&call.given);
        let runs_twice = |p: &Parameter| p.role == Role::Scatter || needs_count_pass(p);
        let design = Design::of(call, target, kernel.parameters.iter().any(runs_twice));
        let counts_first = design.placing == Placing::CountPass;
        let appends = kernel.parameters.iter().any(|parameter| parameter.role == Role::Append);
        let is_unordered = appends && design.placing == Placing::EachRecord;
        let last = if is_unordered { Pass::Unordered } else { Pass::Write };

        self.begin(kernel.name);
        let mut around = Around { plan: self, steps: Default::default() };
        // Each argument and each helper table, as the first pass and as the second sees it.
        let (mut own, mut helpers, mut for_blocks) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (parameter, given)) in parameters().enumerate() {
            let (&Given { mut operand, len, .. }, mut copy) = (given, None);
            match parameter.role {
                Role::Reduce(reduction) => {
                    let tiles = rows.div_ceil(design.tile() as usize);
                    operand = around.partials((reduction, parameter.schema), operand, tiles);
                    for_blocks.push(Operand::Flag(tiles == 1));
                }
                Role::Histogram => helpers.push([Operand::Bins(operand.argument()); 2]),
                Role::Scatter => helpers.push([around.zeros(Schema::of::<Word>(), len); 2]),
                Role::Combine(combination) => {
                    if let Some((words, merge)) = merge_words(combination, parameter.schema) {
                        let helper = around.zeros(Schema::of::<u32>(), words * len);
                        around.add(When::AfterWrite, merge, len, &[operand, helper]);
                        helpers.push([helper; 2]);
                    }
                }
                Role::Append => {
                    let (places, tiles) = around.places(&design, given, rows);
                    helpers.push([places; 2]);
                    for_blocks
                        .extend(tiles.into_iter().chain([Operand::Counter(operand.argument())]));
                }
                Role::ListMut if counts_first => {
                    let counting = &kernel.compiled(design.style, Pass::Count).parameters[index];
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
            let mut operands = Vec::from_iter(both.map(|both| both[usize::from(pass.writes())]));
            let blocks = in_blocks(kernel, pass, &design, target);
            operands.extend(for_blocks.iter().filter(|_| blocks.is_some()));
            let compiled = blocks.unwrap_or_else(|| kernel.compiled(design.style, pass));
            let step = Step { compiled, rows, shape, operands, pass: Some(pass) };
            adapt_to_stream(step, call.first_row, &cached)
        };
        let [mut steps, before_write, after_write] = around.steps;
        steps.extend(counts_first.then(|| pass(Pass::Count)));
        steps.extend(before_write.into_iter().chain([pass(last)]).chain(after_write));
        steps.retain(|step| step.rows > 0);
        self.launches.last_mut().expect("it has begun").steps.extend(steps);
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

    /// Where `len` tiles leave their partial results, which are then merged into `total`. A single
    /// tile does that itself.
    fn partials(
        &mut self,
        kind: (Reduction, &'static Schema),
        total: Operand,
        len: usize,
    ) -> Operand {
        if len <= 1 {
            return total;
        }
        let shape = step_shape(self.plan.target);
        let (parts, left) =
            (self.plan.table(kind.1, len), len.div_ceil((shape[0] * shape[1]) as usize));
        let position = self.steps[When::AfterWrite as usize].len();
        let operands = [parts, self.partials(kind, total, left), Operand::Flag(left == 1)];
        self.add(When::AfterWrite, merge(self.plan.target, kind, shape), len, &operands);
        self.steps[When::AfterWrite as usize][position..].rotate_right(1);
        parts
    }

    /// What a list has for each row and for each tile. The counter stands in for the first, if only
    /// that is used.
    fn places(&mut self, design: &Design, list: &Given, rows: usize) -> (Operand, Option<Operand>) {
        let (index, tiles) = (list.operand.argument(), rows.div_ceil(design.tile() as usize));
        let (counter, capacity) = (Operand::Counter(index), Operand::Number(list.len as u32));
        let mut places = if list.is_jagged { Operand::Offsets(index) } else { counter };
        let counts = match design.placing {
            Placing::LookBack => return (places, Some(self.plan.statuses(tiles))),
            Placing::EachTile | Placing::EachRecord => return (places, None),
            Placing::CountPass => self.plan.table(Schema::of::<Word>(), tiles),
        };
        self.scan((counts, tiles), counter, capacity);
        if !design.keeps_records {
            let schema =
                if list.is_jagged { Schema::of::<Offsets>() } else { Schema::of::<Word>() };
            if !list.is_jagged {
                places = self.plan.table(schema, rows);
            }
            let compiled = add_starts(schema, design.tile());
            self.add(When::BeforeWrite, compiled, rows, &[places, counts, capacity]);
        }
        (places, Some(counts))
    }

    /// Replaces `len` counts by the places at which they start, and adds them to the `counter`.
    fn scan(&mut self, (counts, len): (Operand, usize), counter: Operand, capacity: Operand) {
        let (shape, schema) = (step_shape(self.plan.target), Schema::of::<Word>());
        let (compiled, tile) = (scan_counts(self.plan.target, shape), shape[0] * shape[1]);
        let left = len.div_ceil(tile as usize);
        let sums = if left > 1 { self.plan.table(schema, left) } else { counter };
        self.add(
            When::BeforeWrite,
            compiled,
            len,
            &[counts, sums, Operand::Flag(left <= 1), capacity],
        );
        if left > 1 {
            self.scan((sums, left), counter, capacity);
            self.add(When::BeforeWrite, add_starts(schema, tile), len, &[counts, sums, capacity]);
        }
    }
}
