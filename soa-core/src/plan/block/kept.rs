//! Records that wait in registers until their places are known, so that a kernel need not run twice.

use super::body::rewrite;
use super::lists::List;
use crate::compiler::builder::{Val, Var};
use crate::compiler::ir::{Expr, ExprKind, Stmt};

/// The records that one row keeps for one list: one for each `push` in the kernel's text.
pub(super) struct Kept<'a> {
    list: List<'a>,
    /// Whether each has been pushed, and the stores of its leaves.
    records: Vec<(Var<'a>, Vec<Stmt>)>,
}

impl<'a> Kept<'a> {
    pub(super) fn new(list: List<'a>) -> Self {
        Self { list, records: Vec::new() }
    }

    /// What takes the place of `stmt`. A push is recorded as a branch, of which one arm stores the
    /// record and the other leaves it out.
    pub(super) fn redirect(&mut self, stmt: Stmt) -> Vec<Stmt> {
        let (List { items, nth, .. }, b) = (self.list, self.list.items.b);
        let stores = match stmt {
            Stmt::If(_, stores, full) if full == [Stmt::LeftOut(nth)] => stores,
            Stmt::If(_, full, stores) if full == [Stmt::LeftOut(nth)] => stores,
            other => return vec![other],
        };
        let (is_pushed, mut later) = (b.var("is_pushed", false), Vec::new());
        let mut now = rewrite(stores, &mut |stmt| match stmt {
            Stmt::StoreAt(at, [place, value]) if at.parameter == items.parameter => {
                let name = items.schema.leaves()[at.leaf].path_from("kept");
                let (ty, id) = (value.ty, b.var(&name, b.literal(value.ty, 0)).id);
                later.push(Stmt::StoreAt(at, [place, Expr { ty, kind: ExprKind::Value(id) }]));
                vec![Stmt::Assign(id, value)]
            }
            other => vec![other],
        });
        now.extend(b.nested(|| is_pushed.set(true)));
        self.records.push((is_pushed, later));
        now
    }

    pub(super) fn count(&self) -> Val<'a> {
        let b = self.list.items.b;
        let each = self.records.iter().map(|(is_pushed, _)| is_pushed.get().select(1, 0));
        each.fold(b.number(0), |sum, one| sum + one).named("count")
    }

    /// Stores them from `first` on, which is at most the capacity.
    pub(super) fn store(self, (row, is_live): (Val<'a>, Val<'a>), first: Val<'a>) {
        let (b, capacity) = (first.b, self.list.items.len());
        let body = b.nested(|| {
            let next = b.var("next_place", first);
            for (is_pushed, stores) in self.records {
                let store = || {
                    let place = next.get();
                    for mut store in stores {
                        store.exprs_mut()[0] = place.expr();
                        b.push(store);
                    }
                    next.set(place + 1);
                };
                let leave_out = || b.push(Stmt::LeftOut(self.list.nth));
                b.when(is_pushed, || b.branch(next.get().lt(capacity), store, leave_out));
            }
        });
        b.push(Stmt::Row([row.expr(), is_live.expr()], body));
    }
}
