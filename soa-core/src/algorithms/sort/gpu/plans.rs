//! The steps of each method.

use super::radix::{Source, order};
use super::rows::{self, Indices};
use crate::Schema;
use crate::algorithms::sort::key::{BinKey, Key};
use crate::algorithms::sort::work::{Kind, Work};
use crate::plan::Operand::Number;
use crate::plan::{Given, Operand, Plan};

/// Adds the steps of `work`, for the `tables` that its [`Kind`] names.
pub(in crate::algorithms::sort) fn plan(work: &Work, plan: &mut Plan, tables: &[Given]) {
    let (rows, schema, target) = (tables[0], work.schema, plan.target);
    let mut steps = Steps { plan, rows, schema };
    let sources = |key: &Key| Source::all(rows.operand, schema, &key.parts);
    match &work.kind {
        Kind::Gather => {
            let operands = [0, 1, 2].map(|nth| tables[nth].operand);
            plan.step(rows::gather(target, schema, Indices::Unchecked), tables[1].len, &operands);
        }
        Kind::Permute => steps.permute(tables[1]),
        Kind::Bin(key) => steps.bin(key, tables[1].operand, tables[2].operand),
        _ if rows.len == 0 => {}
        Kind::Argsort(key) => order(plan, rows, &sources(key), tables[1].operand),
        Kind::SortCopy(key) => steps.sort(&sources(key), Some(tables[1].operand)),
        Kind::Sort(key) => steps.sort(&sources(key), None),
        Kind::SortEach(key) => {
            let mut sources = sources(key);
            sources.extend(steps.lists(tables[1]));
            steps.sort(&sources, None);
        }
    }
}

struct Steps<'a> {
    plan: &'a mut Plan,
    rows: Given,
    schema: &'static Schema,
}

impl Steps<'_> {
    /// A scratch table with as many rows.
    fn alike(&mut self, schema: &'static Schema) -> Operand {
        let table = self.plan.table(schema, self.rows.len);
        self.plan.count_as(table, self.rows.operand);
        table
    }

    /// A copy of the rows as structs, each of which a gather then finds in one place.
    fn stage(&mut self) -> Operand {
        let (staged, copy) = (self.alike(self.schema), rows::copy(self.plan.target, self.schema));
        self.plan.step(copy, self.rows.len, &[self.rows.operand, staged]);
        staged
    }

    /// Into `copy`, or else in place.
    fn sort(&mut self, sources: &[Source], copy: Option<Operand>) {
        let indices = self.alike(Schema::of::<u32>());
        order(self.plan, self.rows, sources, indices);
        let (from, to) = match copy {
            Some(copy) => (self.rows.operand, copy),
            None => (self.stage(), self.rows.operand),
        };
        let gather = rows::gather(self.plan.target, self.schema, Indices::Valid);
        self.plan.step(gather, self.rows.len, &[from, indices, to]);
    }

    /// The number of each row's list, as the most significant word of a key.
    fn lists(&mut self, offsets: Given) -> Option<Source> {
        (offsets.len > 1).then(|| {
            let (schema, step) = (Schema::of::<u32>(), rows::number_lists(self.plan.target));
            let lists = self.alike(schema);
            self.plan.step(step, self.rows.len, &[offsets.operand, lists]);
            let key = Key::new(schema, &[Schema::NAMELESS]).expect("a number is a key");
            Source::below(offsets.len, lists, schema, &key.parts[0])
        })
    }

    fn bin(&mut self, key: &BinKey, items: Operand, offsets: Operand) {
        if self.rows.len > 0 {
            self.sort(&[Source::of_bins(self.rows.operand, self.schema, key)], Some(items));
        }
        let find = rows::find_bins(self.plan.target, self.schema, &key.part);
        self.plan.step(find, key.bins as usize, &[items, offsets, Number(key.limit)]);
    }

    /// All indices are checked before any row moves.
    fn permute(&mut self, indices: Given) {
        self.plan.same_length(&[self.rows, indices]);
        let (target, len) = (self.plan.target, self.rows.len.min(indices.len));
        if len == 0 {
            return;
        }
        let [owners, verdict] = [len, 1].map(|len| {
            let table = self.plan.table(Schema::of::<u32>(), len);
            self.plan.step(rows::fill(target), len, &[table, Number(u32::MAX)]);
            table
        });
        self.plan.step(rows::claim(target), len, &[indices.operand, owners]);
        self.plan.step(rows::judge(target), len, &[indices.operand, owners, verdict]);
        let operands = [self.stage(), indices.operand, self.rows.operand, verdict];
        self.plan.step(rows::gather(target, self.schema, Indices::Judged), len, &operands);
    }
}
