//! A reduction of each list on a GPU. No thread's work depends on how long a list is.
//!
//! A list is cut into *chunks* of 16 items, counted from its start. 32 chunks make one of the next
//! level, and so on. A step for each level reduces all chunks that are whole, with a thread for each.
//! The last step has a thread for each list, which merges what is left over at each level.
//!
//! At most one whole chunk of `n` items starts among any `n` items. So the start of a chunk, divided
//! by `n`, is a *slot* of its own among the partial results, and nothing needs to be counted first.

use super::work::ReduceEach;
use crate::compiler::builder::{Builder, Programs, TableParameter, Val, Var};
use crate::kernel::accumulators::Reduction;
use crate::plan::{Given, Operand, Plan, Term};
use crate::scalar::PrimitiveType::{self, I32};
use crate::scalar::{Primitive, with_primitive};
use crate::{Offsets, Schema};

/// The logarithm of the items in a chunk of the lowest level. Neighbouring threads read neighbouring
/// chunks, so a warp uses all of each cache line that it fetches.
const LOWEST: u32 = 4;
/// That of the chunks in one of the next level.
const HIGHER: u32 = 5;

const START: usize = 0;
const END: usize = 1;

static PROGRAMS: Programs<ReduceEach> = Programs::new();

pub(super) fn plan_counts(plan: &mut Plan, tables: &[Given]) {
    static PROGRAM: Programs<()> = Programs::new();
    let compiled = PROGRAM.get("count_each", plan.target, (), |b| {
        let offsets = b.own_table("offsets", Schema::of::<Offsets>());
        let counts = b.own_table("counts", Schema::of::<u32>());
        b.when(b.row().lt(offsets.len()), || counts.store(0, b.row(), list(offsets, b.row()).1));
    });
    plan.step(compiled, tables[0].len, &[tables[0].operand, tables[1].operand]);
}

pub(super) fn plan(work: ReduceEach, plan: &mut Plan, tables: &[Given]) {
    let [offsets, results, items] = [0, 1, 2].map(|nth| tables[nth].operand);
    let (target, lists, capacity) = (plan.target, tables[0].len, tables[2].len);
    let levels =
        (LOWEST..u32::BITS).step_by(HIGHER as usize).map(|shift| (shift, capacity >> shift));
    let levels = Vec::from_iter(levels.filter(|&(_, slots)| slots > 0 && lists > 0));
    let all_slots = levels.iter().map(|(_, slots)| slots).sum::<usize>();
    let partials = plan.table(partials_schema(work), all_slots.max(1));
    let (mut from, mut to) = (0, 0);
    for (shift, slots) in levels {
        let name = if shift == LOWEST { "reduce_items" } else { "reduce_chunks" };
        let key = ReduceEach { gives_row: false, ..work };
        let compiled =
            PROGRAMS.get(name, target, key, |b| Writer::new(b, key).level(shift == LOWEST));
        let [shift, below, own] = [shift, from, to].map(Operand::Number);
        plan.step(compiled, slots, &[items, partials, offsets, shift, below, own]);
        (from, to) = (to, to + slots as u32);
    }
    let compiled = PROGRAMS.get("reduce_lists", target, work, |b| Writer::new(b, work).lists());
    plan.step(
        compiled,
        lists,
        &[items, partials, offsets, results, Operand::Number(capacity as u32)],
    );
}

fn partials_schema(work: ReduceEach) -> &'static Schema {
    match Term::of(work.field.ty()).words() + u32::from(work.reduction != Reduction::Sum) {
        1 => Schema::of::<[u32; 1]>(),
        2 => Schema::of::<[u32; 2]>(),
        _ => Schema::of::<[u32; 3]>(),
    }
}

/// The start and the length of a list.
fn list<'a>(offsets: TableParameter<'a>, index: Val<'a>) -> (Val<'a>, Val<'a>) {
    let start = offsets.load(START, index).named("start");
    (start, offsets.load(END, index).saturating_sub(start).named("len"))
}

/// The parts of a [`Term`], and for a minimum or maximum also its row.
type Partial<'a> = Vec<Val<'a>>;

struct Writer<'a> {
    b: &'a Builder,
    work: ReduceEach,
    term: Term,
    items: TableParameter<'a>,
    partials: TableParameter<'a>,
}

impl<'a> Writer<'a> {
    fn new(b: &'a Builder, work: ReduceEach) -> Self {
        let items = b.table("items", work.field.schema);
        let partials = b.table("partials", partials_schema(work));
        Self { b, work, term: Term::of(work.field.ty()), items, partials }
    }

    /// Fills the slots of the level whose chunks have `1 << shift` items.
    fn level(&self, is_lowest: bool) {
        let b = self.b;
        let offsets = b.table("offsets", Schema::of::<Offsets>());
        let [shift, below, own] = ["shift", "slots_below", "slots"].map(|name| b.uniform(name));
        // A whole chunk that has this slot has this item.
        let item = (((b.row() + 1) << shift) - 1).named("item");
        let (low, high) = (b.var("low", 0), b.var("high", offsets.len()));
        b.repeat_while(
            || low.get().lt(high),
            || {
                let middle = low.get() + (high.get() - low) / 2;
                let is_earlier = item.ge(offsets.load(END, middle));
                low.set(is_earlier.select(middle + 1, low));
                high.set(is_earlier.select(high, middle));
            },
        );
        b.when(low.get().lt(offsets.len()), || {
            let (start, len) = list(offsets, low.get());
            let chunk = (b.row() - (start >> shift)).named("chunk");
            b.when(chunk.lt(len >> shift), || {
                let partial = if is_lowest {
                    self.subtree(Self::item, start + (chunk << LOWEST), LOWEST)
                } else {
                    let first = below + (start >> (shift - HIGHER)) + (chunk << HIGHER);
                    self.subtree(Self::partial, first, HIGHER)
                };
                let words = partial.into_iter().flat_map(Val::words).enumerate();
                words.for_each(|(leaf, word)| self.partials.store(leaf, own + b.row(), word));
            });
        });
    }

    fn lists(&self) {
        let (b, work) = (self.b, self.work);
        let offsets = b.own_table("offsets", Schema::of::<Offsets>());
        let schema = if work.gives_row { Schema::of::<u32>() } else { work.field.wide };
        let (results, capacity) = (b.own_table("results", schema), b.uniform("capacity"));
        b.when(b.row().lt(offsets.len()), || {
            let (start, len) = list(offsets, b.row());
            let result =
                Vec::from_iter(self.neutral().into_iter().map(|part| b.var("result", part)));
            self.prepend_leftovers(Self::item, (start, len), LOWEST, &result);
            let (chunks, shift) = (b.var("chunks", len >> LOWEST), b.var("shift", LOWEST));
            let slots = b.var("slots", 0);
            b.repeat_while(
                || chunks.get().ne(0),
                || {
                    let first = slots.get() + (start >> shift);
                    self.prepend_leftovers(Self::partial, (first, chunks.get()), HIGHER, &result);
                    slots.set(slots.get() + (capacity >> shift));
                    chunks.set(chunks.get() >> HIGHER);
                    shift.set(shift.get() + HIGHER);
                },
            );
            let result = Vec::from_iter(result.iter().map(|part| part.get()));
            match result.split_at(self.term.types().len()) {
                (_, row) if work.gives_row => results.store(0, b.row(), row[0]),
                (value, _) => self.term.store(results, 0, b.row(), value),
            }
        });
    }

    /// Of `count` values from `first` on, merges into `result` those that fill no subtree of `levels`.
    fn prepend_leftovers(
        &self,
        load: fn(&Self, Val<'a>) -> Partial<'a>,
        (first, count): (Val<'a>, Val<'a>),
        levels: u32,
        result: &[Var<'a>],
    ) {
        for level in 0..levels {
            self.b.when((count & (1 << level)).ne(0), || {
                let subtree = self.subtree(load, first + (count & (!1 << level)), level);
                let later = Vec::from_iter(result.iter().map(|part| part.get()));
                result.iter().zip(self.merge(&subtree, &later)).for_each(|(to, part)| to.set(part));
            });
        }
    }

    /// Of the `1 << levels` values from `first` on.
    fn subtree(
        &self,
        load: fn(&Self, Val<'a>) -> Partial<'a>,
        first: Val<'a>,
        levels: u32,
    ) -> Partial<'a> {
        let Some(lower) = levels.checked_sub(1) else { return load(self, first) };
        let left = self.subtree(load, first, lower);
        self.merge(&left, &self.subtree(load, first + (1 << lower), lower))
    }

    fn item(&self, row: Val<'a>) -> Partial<'a> {
        let value = self.term.load(self.items, self.work.field.leaf, row);
        if self.work.reduction == Reduction::Sum {
            return value;
        }
        let offer = [&value[..], &[row]].concat();
        if value[0].ty.is_float() {
            choose(value[0].eq(value[0]), &offer, &self.neutral())
        } else {
            offer
        }
    }

    fn partial(&self, slot: Val<'a>) -> Partial<'a> {
        let mut words = (0..).map(|leaf| self.partials.load(leaf, slot));
        let part = |ty: PrimitiveType| {
            Val::from_words(ty, &Vec::from_iter(words.by_ref().take(ty.size() / 4)))
        };
        self.neutral().iter().map(|part| part.ty).map(part).collect()
    }

    fn neutral(&self) -> Partial<'a> {
        let (b, ty, reduction) = (self.b, self.work.field.ty(), self.work.reduction);
        let value = b.literal(ty, with_primitive!(ty, P => reduction.neutral::<P>().to_bits64()));
        let mut parts = if ty.is_float() { vec![value] } else { value.words() };
        parts.extend((reduction != Reduction::Sum).then(|| b.number(Reduction::NO_ROW)));
        parts
    }

    fn merge(&self, left: &[Val<'a>], right: &[Val<'a>]) -> Partial<'a> {
        let row = self.term.types().len();
        let beats = match self.work.reduction {
            Reduction::Sum => return self.term.add(left, right),
            Reduction::Min => self.is_less(&right[..row], &left[..row]),
            Reduction::Max => self.is_less(&left[..row], &right[..row]),
        };
        choose(beats | left[row].eq(Reduction::NO_ROW), right, left)
    }

    fn is_less(&self, a: &[Val<'a>], b: &[Val<'a>]) -> Val<'a> {
        let is_signed = self.work.field.ty().is_signed_integer();
        let high = |value: &[Val<'a>]| {
            let high = value[value.len() - 1];
            if is_signed { high.cast(I32) } else { high }
        };
        let is_less = high(a).lt(high(b));
        if a.len() == 1 { is_less } else { is_less | (a[1].eq(b[1]) & a[0].lt(b[0])) }
    }
}

fn choose<'a>(test: Val<'a>, then: &[Val<'a>], otherwise: &[Val<'a>]) -> Partial<'a> {
    then.iter().zip(otherwise).map(|(&then, &otherwise)| test.select(then, otherwise)).collect()
}
