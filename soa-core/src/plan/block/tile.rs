//! The rows that a block has at once, and how its threads hand each other values of those.

use std::cell::OnceCell;

use super::body::{Body, rewrite};
use crate::compiler::builder::{Builder, IntoVal, Shared, Val};
use crate::compiler::ir::{Expr, ExprKind, LeafId, Stmt};
use crate::scalar::PrimitiveType::U32;

/// A thread's rows are *striped*: they are a block's threads apart, so that neighbouring threads load
/// neighbouring rows. Sums and scans go by the order of the rows, and need them *blocked*: with
/// consecutive rows in each thread.
pub(super) struct Tile<'a> {
    pub b: &'a Builder,
    /// Its number in the launch.
    pub index: Val<'a>,
    /// This thread's rows, each with whether the tables have it.
    pub rows: Vec<(Val<'a>, Val<'a>)>,
    /// For each of those, the leaves that have been loaded ahead.
    ahead: Vec<Vec<(LeafId, Expr)>>,
    exchange: OnceCell<Shared<'a>>,
    /// Whether another tile may have come before it in this block.
    is_repeated: bool,
}

impl<'a> Tile<'a> {
    /// `len` is the length of the tables.
    pub(super) fn new(index: Val<'a>, rows_at_once: u32, len: Val<'a>, is_repeated: bool) -> Self {
        let b = index.b;
        let first = index * (b.threads() * rows_at_once) + b.thread();
        let rows = (0..rows_at_once).map(|nth| (first + nth * b.threads()).named("own_row"));
        let rows = Vec::from_iter(rows.map(|row| (row, row.lt(len).named("is_live"))));
        let ahead = vec![Vec::new(); rows.len()];
        Self { b, index, rows, ahead, exchange: OnceCell::new(), is_repeated }
    }

    /// The rows of all its threads.
    pub(super) fn len(&self) -> u32 {
        self.b.threads() * self.rows.len() as u32
    }

    /// Starts the loads of all rows before any is computed, so that they overlap. No branch stands
    /// between them: a row that the tables lack reads the tile's first.
    pub(super) fn load_ahead(&mut self, leaves: &[LeafId]) {
        let b = self.b;
        let first = self.index * self.len();
        for (&(row, is_live), ahead) in self.rows.iter().zip(&mut self.ahead) {
            let loads = leaves.iter().map(|&at| {
                let table = b.parameters.borrow()[at.parameter].clone();
                let leaf = &table.schema.leaves()[at.leaf];
                let ty = leaf.ty().primitive();
                let id = b.var(&leaf.path_from(table.name), b.literal(ty, 0)).id;
                ahead.push((at, Expr { ty, kind: ExprKind::Value(id) }));
                Stmt::Assign(id, Expr { ty, kind: ExprKind::Load(at) })
            });
            let loads = loads.collect();
            b.push(Stmt::Row([is_live.select(row, first).expr(), true.val(b).expr()], loads));
        }
    }

    /// Runs `body` for the thread's `nth` row, with what `replace` gives for each statement.
    pub(super) fn run(
        &self,
        nth: usize,
        body: &Body<'_>,
        replace: &mut dyn FnMut(Stmt) -> Vec<Stmt>,
    ) {
        let body = rewrite(body.copy(), &mut |mut stmt| {
            stmt.walk_exprs_mut(|expr| {
                let mut ahead = self.ahead[nth].iter();
                if let Some((_, value)) = ahead.find(|(at, _)| expr.kind == ExprKind::Load(*at)) {
                    *expr = value.clone();
                }
            });
            replace(stmt)
        });
        let (row, is_live) = self.rows[nth];
        self.b.push(Stmt::Row([row.expr(), is_live.expr()], body));
    }

    /// From a value for each striped row to one for each blocked row.
    pub(super) fn blocked(&self, values: &[Val<'a>]) -> Vec<Val<'a>> {
        self.exchanged(values, true)
    }

    /// The inverse of [`blocked`](Self::blocked).
    pub(super) fn striped(&self, values: &[Val<'a>]) -> Vec<Val<'a>> {
        self.exchanged(values, false)
    }

    fn exchanged(&self, values: &[Val<'a>], is_striped: bool) -> Vec<Val<'a>> {
        let (b, count) = (self.b, values.len() as u32);
        if count == 1 {
            return values.to_vec();
        }
        // A gap after each 32 words keeps the threads of a warp in different banks, both ways.
        let place = |nth: u32, is_striped: bool| {
            let row =
                if is_striped { b.thread() + nth * b.threads() } else { b.thread() * count + nth };
            row + row / 32
        };
        let words = Vec::from_iter(values.iter().map(|value| value.words()));
        let mut found = vec![Vec::new(); values.len()];
        for word in 0..words[0].len() {
            if self.is_repeated || self.exchange.get().is_some() {
                b.barrier();
            }
            let len = self.len() * 33 / 32;
            let exchange = self.exchange.get_or_init(|| b.shared("exchange", U32, len));
            (0..)
                .zip(&words)
                .for_each(|(nth, own)| exchange.store(place(nth, is_striped), own[word]));
            b.barrier();
            (0..)
                .zip(&mut found)
                .for_each(|(nth, to)| to.push(exchange.load(place(nth, !is_striped))));
        }
        found.iter().map(|words| Val::from_words(values[0].ty, words)).collect()
    }
}
