//! The block program around one pass of a kernel.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use super::bins::SharedBins;
use super::body::Body;
use super::design::{Design, Placing};
use super::kept::Kept;
use super::lists::{List, Tiles};
use super::tile::Tile;
use super::totals::{Partials, Total};
use super::words::SharedWords;
use crate::compiler::builder::{Builder, TableParameter, Val};
use crate::compiler::ir::{Style, Target};
use crate::compiler::recorder::Pass;
use crate::compiler::{CompiledKernel, Kernel, Parameter, Reach, Word};
use crate::kernel::Role;
use crate::lock::lock;
use crate::plan::look_back::{Status, take_tile};
use crate::{Offsets, Schema};

/// `pass` of `kernel` in blocks, unless a thread for each row does as well.
///
/// After the parameters of the recorded pass, it takes these for each accumulator in turn: for a
/// reduction `is_last: bool`, and for a list its [`Tiles`], if it has any, and its counter.
pub(in crate::plan) fn in_blocks(
    kernel: &'static Kernel,
    pass: Pass,
    design: &Design,
    target: Target,
) -> Option<&'static CompiledKernel> {
    type Key = (usize, Design, Target);
    static WRITTEN: LazyLock<Mutex<HashMap<Key, &CompiledKernel>>> = LazyLock::new(Mutex::default);
    let has = |test: fn(Role) -> bool| kernel.parameters.iter().any(|p| test(p.role));
    let has_totals = has(|role| matches!(role, Role::Reduce(_)))
        || !design.shared_bins.is_empty()
        || !design.shared_slots.is_empty();
    let places_records = design.keeps_records || design.placing == Placing::LookBack;
    let needs_blocks = match pass {
        Pass::Count => has(|role| role == Role::Append),
        _ => has_totals || places_records || !design.jagged.is_empty(),
    };
    if !needs_blocks {
        return None;
    }
    // Recording runs the user's code, so it comes before the lock.
    let recorded = kernel.compiled(design.style, pass);
    let counts_too = design.placing == Placing::LookBack && !design.keeps_records;
    let counting = counts_too.then(|| kernel.compiled(Style::Exact, Pass::Count));
    let key = (std::ptr::from_ref(recorded).addr(), design.clone(), target);
    Some(lock(&WRITTEN).entry(key).or_insert_with(|| {
        let b = Builder::new(target);
        let leading = kernel.leading_table().expect("a kernel has a table of rows");
        Writer::new(&b, design, (recorded, pass), counting).block(leading);
        let CompiledKernel { style, reports_faults, .. } = *recorded;
        Box::leak(CompiledKernel { style, reports_faults, ..b.finish(kernel.name) }.into())
    }))
}

struct Writer<'a> {
    b: &'a Builder,
    design: &'a Design,
    recorded: &'static CompiledKernel,
    /// The passes that this program does.
    counting: Option<Body<'a>>,
    writing: Option<Body<'a>>,
    totals: Vec<Total<'a>>,
    lists: Vec<List<'a>>,
    bins: Vec<SharedBins<'a>>,
    words: Vec<SharedWords<'a>>,
}

impl<'a> Writer<'a> {
    /// Declares the parameters.
    fn new(
        b: &'a Builder,
        design: &'a Design,
        (recorded, pass): (&'static CompiledKernel, Pass),
        counting: Option<&'static CompiledKernel>,
    ) -> Self {
        b.blocks(design.threads, design.tile() * design.turns);
        for parameter in &recorded.parameters {
            let &Parameter { name, role, schema, reach, serves, .. } = parameter;
            let is_jagged = serves.is_some_and(|list| design.jagged.contains(&list));
            let schema = if is_jagged { Schema::of::<Offsets>() } else { schema };
            b.parameter(Parameter { reach, serves, ..Parameter::new(name, role, schema) });
        }
        let for_each_tile = |table: TableParameter<'a>| {
            b.parameters.borrow_mut()[table.parameter].reach = Reach::Parent(design.tile());
            table
        };
        let (mut totals, mut lists) = (Vec::new(), Vec::new());
        for (index, parameter) in recorded.parameters.iter().enumerate() {
            if let Role::Reduce(reduction) = parameter.role {
                let (table, is_last) = (for_each_tile(table(b, index)), b.flag("is_last"));
                totals.extend(pass.writes().then_some(Total { reduction, table, is_last }));
            } else if parameter.role == Role::Append {
                let tiles = match design.placing {
                    Placing::LookBack => {
                        Tiles::LookBack(b.table("statuses", Schema::of::<Status>()))
                    }
                    Placing::CountPass => {
                        Tiles::Counted(for_each_tile(b.table("tiles", Schema::of::<Word>())))
                    }
                    Placing::EachTile | Placing::EachRecord => Tiles::Unordered,
                };
                lists.push(List {
                    items: table(b, index),
                    nth: lists.len(),
                    places: helper(b, index),
                    tiles,
                    counter: b.table("counter", Schema::of::<Word>()),
                    is_jagged: design.jagged.contains(&index),
                });
            }
        }
        let counting = if pass.writes() { counting } else { Some(recorded) };
        let [counting, writing] = [counting, pass.writes().then_some(recorded)]
            .map(|recorded| recorded.map(|recorded| Body::new(b, recorded)));
        Self {
            b,
            design,
            recorded,
            counting,
            writing,
            totals,
            lists,
            bins: Vec::new(),
            words: Vec::new(),
        }
    }

    /// `leading` is a table that has a row for each row of the launch.
    fn block(mut self, leading: usize) {
        let Self { b, design, .. } = self;
        let len = table(b, leading).len().min(b.rows()).named("len");
        for &(index, room) in design.shared_bins.iter().filter(|_| self.writing.is_some()) {
            let (bins, body) = ((table(b, index).len(), room), &self.recorded.program.body);
            self.bins.push(SharedBins::new(
                helper(b, index),
                bins,
                body,
                design.tile() * design.turns,
            ));
        }
        for &(index, room) in design.shared_slots.iter().filter(|_| self.writing.is_some()) {
            let table = (table(b, index), self.recorded.parameters[index].role);
            self.words.extend(SharedWords::all(table, || helper(b, index), room));
        }
        let meet_for_bins = || b.when(self.bins.len() + self.words.len() > 0, || b.barrier());
        meet_for_bins();
        let take = |index| match self.lists.first().map(|list| list.tiles) {
            Some(Tiles::LookBack(statuses)) => self.tile(take_tile(statuses), len),
            _ => self.tile(index, len),
        };
        if design.turns == 1 {
            take(b.block());
        } else {
            let first = b.block() * design.turns;
            let left = b.rows().div_ceil(design.tile()) - first;
            b.for_each(first, first + left.min(design.turns), 1, take);
        }
        meet_for_bins();
        self.bins.iter().for_each(SharedBins::finish);
        self.words.iter().for_each(SharedWords::finish);
    }

    fn tile(&self, index: Val<'a>, len: Val<'a>) {
        let (b, design) = (self.b, self.design);
        let new = || Tile::new(index.named("tile"), design.rows_at_once, len, design.turns > 1);
        let has_rows = (index * design.tile()).lt(len);
        b.branch(has_rows, || self.rows(new(), len), || self.no_rows(&new()));
    }

    /// For a tile beyond the length of a list.
    fn no_rows(&self, tile: &Tile<'a>) {
        self.totals.iter().for_each(|total| total.store(tile.index, &total.neutral()));
        for list in self.lists.iter().filter(|_| self.writing.is_none()) {
            list.store_count(tile, self.b.number(0));
        }
    }

    fn rows(&self, mut tile: Tile<'a>, len: Val<'a>) {
        let &Design { keeps_records, rows_at_once, .. } = self.design;
        if let Some(body) =
            self.writing.as_ref().or(self.counting.as_ref()).filter(|_| rows_at_once > 1)
        {
            tile.load_ahead(&body.always_read());
        }
        let counts = self.counting.as_ref().map_or_else(Vec::new, |body| self.count(&tile, body));
        let counted = self.lists.iter().zip(&counts);
        let Some(body) = &self.writing else {
            return counted
                .for_each(|(list, counts)| list.store_counts(&tile, counts, keeps_records));
        };
        let place =
            |list: &List<'a>, counts: &[Val<'a>]| list.place((&tile, len), counts, keeps_records);
        let places = Vec::from_iter(counted.map(|(list, counts)| place(list, counts)));

        let partials = Vec::from_iter(self.totals.iter().map(|&total| Partials::new(total, &tile)));
        let keeping = self.lists.iter().filter(|_| keeps_records);
        let mut kept = Vec::from_iter(
            keeping.map(|&list| Vec::from_iter(tile.rows.iter().map(|_| Kept::new(list)))),
        );
        for nth in 0..tile.rows.len() {
            tile.run(nth, body, &mut |mut stmt| {
                self.lists
                    .iter()
                    .zip(&places)
                    .for_each(|(list, its)| list.start_at(its[nth], &mut stmt));
                let stmt = partials.iter().fold(stmt, |stmt, total| total.redirect(nth, stmt));
                let stmt = self.words.iter().fold(stmt, |stmt, words| words.redirect(stmt));
                let stmt = self.bins.iter().try_fold(stmt, |stmt, bins| bins.redirect(stmt));
                kept.iter_mut().fold(Vec::from_iter(stmt), |stmts, list| {
                    stmts.into_iter().flat_map(|stmt| list[nth].redirect(stmt)).collect()
                })
            });
        }
        for (list, rows) in self.lists.iter().zip(kept) {
            let places = place(list, &Vec::from_iter(rows.iter().map(Kept::count)));
            for ((kept, &row), place) in rows.into_iter().zip(&tile.rows).zip(places) {
                kept.store(row, place);
            }
        }
        partials.into_iter().for_each(|total| total.finish(&tile));
    }

    /// For each list, what each of the thread's rows pushes.
    fn count(&self, tile: &Tile<'a>, body: &Body<'a>) -> Vec<Vec<Val<'a>>> {
        let mut all = vec![Vec::new(); self.lists.len()];
        for nth in 0..tile.rows.len() {
            let counts =
                Vec::from_iter(self.lists.iter().map(|list| (list, self.b.var("count", 0))));
            tile.run(nth, body, &mut |stmt| {
                vec![counts.iter().fold(stmt, |stmt, &(list, count)| list.count_in(count, stmt))]
            });
            all.iter_mut().zip(counts).for_each(|(all, (_, count))| all.push(count.get()));
        }
        all
    }
}

fn table(b: &Builder, parameter: usize) -> TableParameter<'_> {
    TableParameter { b, parameter, schema: b.parameters.borrow()[parameter].schema }
}

fn helper(b: &Builder, accumulator: usize) -> TableParameter<'_> {
    let found = b.parameters.borrow().iter().position(|helper| helper.serves == Some(accumulator));
    table(b, found.expect("the accumulator has a helper"))
}
