//! Moves large arrays from separate values to memory, in a program that has a run-time index into one.
//!
//! A recording declares a value for each element, and names an array by its first. Any other program
//! stays that way, since the later passes then see which elements it needs.

use std::collections::HashSet;

use super::lifetimes::{self, Cells, Lifetime};
use super::nodes::{Node, Part, edit};
use crate::compiler::ir::{Array, Expr, ExprKind, Program, Stmt, ValueId};
use crate::scalar::{BinaryOp, PrimitiveType};

/// The large arrays that have been declared: one for each leaf of an element.
#[derive(Default)]
pub(crate) struct Declarations {
    pub arrays: Vec<Declaration>,
    pub cells: Cells,
}

pub(crate) struct Declaration {
    pub first: ValueId,
    ty: PrimitiveType,
    len: usize,
    source: Source,
    /// Whether it has a run-time index.
    pub is_indexed: bool,
    /// Whether it is assigned to through one.
    pub is_assigned: bool,
}

/// What an array starts as.
#[derive(Clone, Copy)]
enum Source {
    /// Constants, or one value throughout.
    Filled,
    /// Consecutive elements of this array, from this one on.
    Copied(usize, usize),
    /// Separate values, such as the fields of a row.
    Scattered,
}

/// Some memory, and the arrays that are in it at once.
struct Allocation<'a> {
    declaration: &'a Declaration,
    lifetime: Lifetime,
    name: Option<String>,
}

impl Declarations {
    /// Notes an array, if `elements` declare one.
    pub(crate) fn add(&mut self, elements: &[Stmt]) {
        let declared = elements.iter().map(|stmt| match stmt {
            Stmt::Let(id, value) => Some((*id, value)),
            _ => None,
        });
        let Some(declared) = declared.collect::<Option<Vec<_>>>() else { return };
        let (first, value) = declared[0];
        let cell = |value: &Expr| match value.kind {
            ExprKind::Value(id) => self.cells.get(&id).copied(),
            _ => None,
        };
        let mut values = declared.iter().map(|(_, value)| *value);
        let source = match cell(value) {
            Some((array, start))
                if (start..).zip(values.clone()).all(|(at, v)| cell(v) == Some((array, at))) =>
            {
                Source::Copied(array, start)
            }
            _ if values.all(|v| v == value || matches!(v.kind, ExprKind::Literal(_))) => {
                Source::Filled
            }
            _ => Source::Scattered,
        };
        let (array, len) = (self.arrays.len(), declared.len());
        self.cells.extend(declared.iter().enumerate().map(|(at, (id, _))| (*id, (array, at))));
        self.arrays.push(Declaration {
            first,
            ty: value.ty,
            len,
            source,
            is_indexed: false,
            is_assigned: false,
        });
    }

    /// Whether a run-time index may have assigned to the value `id`.
    pub(crate) fn may_have_assigned(&self, id: ValueId) -> bool {
        self.cells.get(&id).is_some_and(|&(array, _)| self.arrays[array].is_assigned)
    }

    /// Adds the arrays to `program`, and makes `nodes` load and store their elements.
    pub(crate) fn move_to_memory(&self, nodes: &mut Vec<Node>, program: &mut Program) {
        if !self.arrays.iter().any(|array| array.is_indexed) {
            return;
        }
        let (mut allocations, mut places, mut needless) = (Vec::new(), Vec::new(), HashSet::new());
        let lifetimes = lifetimes::find(nodes, &self.cells, self.arrays.len());
        for (declaration, lifetime) in self.arrays.iter().zip(lifetimes) {
            let name = program.values[declaration.first.0].name.as_deref().map(without_indices);
            let original: Option<(usize, usize)> = match declaration.source {
                Source::Copied(array, start) => {
                    places.get(array).copied().flatten().map(|(memory, at)| (memory, at + start))
                }
                _ => None,
            };
            let holder: Option<&mut Allocation<'_>> = original.map(|(at, _)| &mut allocations[at]);
            places.push(match holder {
                Some(holder) if holder.lifetime.can_hold(&lifetime) => {
                    holder.lifetime.include(lifetime);
                    holder.name = holder.name.take().or(name);
                    needless.insert(declaration.first);
                    original
                }
                None if !declaration.is_indexed
                    && !matches!(declaration.source, Source::Filled) =>
                {
                    None
                }
                _ => {
                    allocations.push(Allocation { declaration, lifetime, name });
                    Some((allocations.len() - 1, 0))
                }
            });
        }
        let ids = share(allocations, program);
        remove_declarations(nodes, &needless);
        let place = |id: &ValueId| {
            let &(array, at) = self.cells.get(id)?;
            places[array].map(|(memory, start)| (ids[memory], start + at))
        };
        edit(nodes, &mut |part| match part {
            Part::Stmt(stmt) => match stmt {
                Stmt::Let(id, value) | Stmt::Assign(id, value) => {
                    if let Some((array, at)) = place(id) {
                        *stmt = Stmt::SetElement(array, [number(at), value.clone()]);
                    }
                }
                Stmt::SetElement(id, [index, _]) => relocate(place(id), id, index),
                _ => {}
            },
            Part::Expr(expr) => match &mut expr.kind {
                ExprKind::Value(id) => {
                    if let Some((array, at)) = place(id) {
                        expr.kind = ExprKind::Element(array, number(at).into());
                    }
                }
                ExprKind::Element(id, index) => relocate(place(id), id, index),
                _ => {}
            },
            Part::Scope(_) | Part::Exit(_) => {}
        });
    }
}

/// `hits[3].x` as `hits[].x`.
pub(crate) fn without_indices(path: &str) -> String {
    let mut is_inside = false;
    let outside = path.chars().filter(|&c| {
        is_inside = c == '[' || (is_inside && c != ']');
        !is_inside || c == '['
    });
    outside.collect()
}

/// The array of `program` that each allocation gets. Those that are never in use together share one.
fn share(allocations: Vec<Allocation<'_>>, program: &mut Program) -> Vec<ValueId> {
    let mut ends: Vec<(usize, usize)> = Vec::new();
    let id = |Allocation { declaration: &Declaration { ty, len, .. }, lifetime, name }| {
        let is_free = |&&mut (array, end): &&mut (usize, usize)| {
            end < lifetime.start
                && (program.arrays[array].ty, program.arrays[array].len) == (ty, len)
        };
        if let Some((array, end)) = ends.iter_mut().find(is_free) {
            *end = lifetime.end;
            return program.arrays[*array].id;
        }
        let id = program.new_value(name, true);
        ends.push((program.arrays.len(), lifetime.end));
        program.arrays.push(Array { id, ty, len, entries: None });
        id
    };
    allocations.into_iter().map(id).collect()
}

/// Removes the declarations of the arrays that start with these values.
fn remove_declarations(block: &mut Vec<Node>, firsts: &HashSet<ValueId>) {
    block.retain_mut(|node| {
        match node {
            Node::Elements(all) => {
                return !matches!(all[0], Stmt::Let(id, _) if firsts.contains(&id));
            }
            Node::If(_, then, otherwise) => {
                remove_declarations(then, firsts);
                remove_declarations(otherwise, firsts);
            }
            Node::Loop(body) | Node::Scope(_, body) => remove_declarations(body, firsts),
            Node::Rounds(all) => all.iter_mut().for_each(|one| remove_declarations(one, firsts)),
            Node::Plain(_) | Node::Exit(_) => {}
        }
        true
    });
}

/// Makes a run-time index count from the start of its array's memory.
fn relocate(place: Option<(ValueId, usize)>, id: &mut ValueId, index: &mut Expr) {
    let Some((array, start)) = place else { return };
    *id = array;
    index.kind = match index.kind {
        _ if start == 0 => return,
        ExprKind::Literal(at) => ExprKind::Literal(at + start as u64),
        _ => ExprKind::Binary(BinaryOp::Add, index.clone().into(), number(start).into()),
    };
}

fn number(value: usize) -> Expr {
    Expr::literal(PrimitiveType::U32, value as u64)
}
