//! A program as it is recorded, before it is made of statements alone.

use crate::compiler::ir::{Expr, Stmt};

#[derive(Clone, PartialEq)]
pub(crate) enum Node {
    /// A statement without exits.
    Plain(Stmt),
    If(Expr, Vec<Node>, Vec<Node>),
    Loop(Vec<Node>),
    Scope(usize, Vec<Node>),
    /// Jumps to the end of the scope with this label.
    Exit(usize),
    /// The rounds of a loop that is written out. What one declares is not used outside it.
    Rounds(Vec<Vec<Node>>),
    /// A statement for each element of a large array.
    Elements(Vec<Stmt>),
}

/// What [`edit`] comes across.
pub(super) enum Part<'a> {
    /// It comes before its expressions and its blocks.
    Stmt(&'a mut Stmt),
    /// It comes after its operands.
    Expr(&'a mut Expr),
    Scope(&'a mut usize),
    Exit(&'a mut usize),
}

/// Calls `visit` on all that is in `block`, in order.
pub(super) fn edit(block: &mut [Node], visit: &mut impl FnMut(Part<'_>)) {
    for node in block {
        match node {
            Node::Plain(stmt) => edit_stmt(stmt, visit),
            Node::If(test, then, otherwise) => {
                test.walk_mut(&mut |expr| visit(Part::Expr(expr)));
                edit(then, visit);
                edit(otherwise, visit);
            }
            Node::Loop(body) => edit(body, visit),
            Node::Scope(label, body) => {
                visit(Part::Scope(label));
                edit(body, visit);
            }
            Node::Exit(label) => visit(Part::Exit(label)),
            Node::Rounds(rounds) => rounds.iter_mut().for_each(|round| edit(round, visit)),
            Node::Elements(all) => all.iter_mut().for_each(|stmt| edit_stmt(stmt, visit)),
        }
    }
}

fn edit_stmt(stmt: &mut Stmt, visit: &mut impl FnMut(Part<'_>)) {
    visit(Part::Stmt(stmt));
    stmt.walk_exprs_mut(|expr| visit(Part::Expr(expr)));
    stmt.blocks_mut().into_iter().flatten().for_each(|inner| edit_stmt(inner, visit));
}
