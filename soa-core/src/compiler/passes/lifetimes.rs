//! When each large array is in use, which tells the copies that are not needed and the arrays that
//! can share their memory.

use std::collections::HashMap;

use super::nodes::Node;
use crate::compiler::ir::{Stmt, ValueId};

/// For each value that is an element of a large array: that array's number, and its place there.
pub(crate) type Cells = HashMap<ValueId, (usize, usize)>;

/// Times count the nodes of a program in the order in which they are written.
#[derive(Clone, Default)]
pub(super) struct Lifetime {
    /// Of the declaration, which gives every element a value.
    pub start: usize,
    /// Of the last use, or of the end of a loop that may come back to that use.
    pub end: usize,
    /// Of each assignment.
    pub writes: Vec<usize>,
}

impl Lifetime {
    /// Whether `copy` can stay in the memory that it is copied from, which has this lifetime.
    pub(super) fn can_hold(&self, copy: &Self) -> bool {
        let is_changed_meanwhile = |&time: &usize| copy.start < time && time <= copy.end;
        self.end <= copy.start
            || (copy.writes.is_empty() && !self.writes.iter().any(is_changed_meanwhile))
    }

    pub(super) fn include(&mut self, other: Self) {
        self.end = self.end.max(other.end);
        self.writes.extend(other.writes);
    }
}

/// The lifetime of each of the `arrays` that `cells` belong to.
pub(super) fn find(block: &[Node], cells: &Cells, arrays: usize) -> Vec<Lifetime> {
    let mut clock = Clock { cells, now: 0, lifetimes: vec![Lifetime::default(); arrays] };
    clock.block(block);
    clock.lifetimes
}

struct Clock<'a> {
    cells: &'a Cells,
    now: usize,
    lifetimes: Vec<Lifetime>,
}

impl Clock<'_> {
    fn block(&mut self, block: &[Node]) {
        for node in block {
            self.now += 1;
            match node {
                Node::Plain(stmt) => self.statements(std::slice::from_ref(stmt)),
                Node::Elements(all) => self.statements(all),
                Node::If(test, then, otherwise) => {
                    test.for_each_value(|id| _ = self.used(id));
                    self.block(then);
                    self.block(otherwise);
                }
                Node::Loop(body) => {
                    let top = self.now;
                    self.block(body);
                    self.now += 1;
                    let outer = self.lifetimes.iter_mut().filter(|l| l.start < top && top < l.end);
                    outer.for_each(|lifetime| lifetime.end = self.now);
                }
                Node::Scope(_, body) => self.block(body),
                Node::Rounds(rounds) => rounds.iter().for_each(|round| self.block(round)),
                Node::Exit(_) => {}
            }
        }
    }

    fn statements(&mut self, statements: &[Stmt]) {
        let now = self.now;
        Stmt::walk(statements, &mut |stmt| {
            stmt.for_each_value(|id| _ = self.used(id));
            if let Stmt::Let(id, _) = stmt
                && let Some(lifetime) = self.used(*id)
            {
                lifetime.start = now;
            }
            if let Some(lifetime) = stmt.assigns().and_then(|id| self.used(id))
                && lifetime.writes.last() != Some(&now)
            {
                lifetime.writes.push(now);
            }
        });
    }

    fn used(&mut self, id: ValueId) -> Option<&mut Lifetime> {
        let lifetime = &mut self.lifetimes[self.cells.get(&id)?.0];
        lifetime.end = self.now;
        Some(lifetime)
    }
}
