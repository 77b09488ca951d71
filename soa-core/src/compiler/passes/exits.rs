//! Turns `return`, `continue` and labelled `break` into what WGSL has: `if`, flags and plain `break`.

use std::collections::HashSet;

use super::nodes::Node;
use crate::compiler::ir::{Expr, ExprKind, Stmt, ValueId, ValueInfo};
use crate::scalar::PrimitiveType;

/// A block with more exits than this is guarded piece by piece, since WGSL limits nesting.
const MOST_NESTED_EXITS: usize = 8;

pub(crate) fn remove(nodes: Vec<Node>, values: &mut Vec<ValueInfo>) -> Vec<Stmt> {
    statements(remove_scopes(nodes, values))
}

fn statements(nodes: Vec<Node>) -> Vec<Stmt> {
    let statement = |node| match node {
        Node::Plain(stmt) => stmt,
        Node::If(test, then, otherwise) => Stmt::If(test, statements(then), statements(otherwise)),
        Node::Loop(body) => Stmt::Loop(statements(body)),
        _ => unreachable!("scopes are removed first"),
    };
    nodes.into_iter().map(statement).collect()
}

/// Removes scopes from the inside out.
fn remove_scopes(nodes: Vec<Node>, values: &mut Vec<ValueInfo>) -> Vec<Node> {
    let mut result = Vec::new();
    for node in nodes {
        match node {
            Node::If(test, then, otherwise) => {
                let (then, otherwise) =
                    (remove_scopes(then, values), remove_scopes(otherwise, values));
                result.push(Node::If(test, then, otherwise));
            }
            Node::Loop(body) => result.push(Node::Loop(remove_scopes(body, values))),
            Node::Scope(label, body) => {
                // The flag is dead code unless something tests it.
                let flag = ValueId(values.len());
                values.push(ValueInfo { name: Some("done".into()), mutable: true });
                result.push(Node::Plain(Stmt::Let(flag, Expr::literal(PrimitiveType::Bool, 0))));
                let body = remove_scopes(body, values);
                result.extend(Scope { label, flag }.rewrite(body));
            }
            Node::Plain(_) | Node::Exit(_) => result.push(node),
            Node::Rounds(_) | Node::Elements(_) => unreachable!("they are rolled first"),
        }
    }
    result
}

/// A scope that has no other inside it. `flag` is set by each exit.
struct Scope {
    label: usize,
    flag: ValueId,
}

impl Scope {
    fn may_exit(&self, node: &Node) -> bool {
        match node {
            Node::Exit(label) => *label == self.label,
            Node::If(_, then, otherwise) => {
                then.iter().chain(otherwise).any(|node| self.may_exit(node))
            }
            Node::Loop(body) => body.iter().any(|node| self.may_exit(node)),
            _ => false,
        }
    }

    fn done(&self) -> Expr {
        Expr { ty: PrimitiveType::Bool, kind: ExprKind::Value(self.flag) }
    }

    fn set_done(&self) -> Node {
        Node::Plain(Stmt::Assign(self.flag, Expr::literal(PrimitiveType::Bool, 1)))
    }

    fn unless_done(&self, block: Vec<Node>) -> Node {
        Node::If(self.done().negated(), self.rewrite(block), Vec::new())
    }

    /// Rewrites a block that is not inside one of the scope's loops.
    fn rewrite(&self, mut block: Vec<Node>) -> Vec<Node> {
        let exits: Vec<usize> = (0..block.len()).filter(|&i| self.may_exit(&block[i])).collect();
        let Some(&first) = exits.first() else { return block };
        if exits.len() > MOST_NESTED_EXITS {
            return self.rewrite_flat(block, &exits);
        }
        let mut rest = block.split_off(first + 1);
        match block.pop() {
            Some(Node::If(test, mut then, mut otherwise)) => {
                // What follows an arm that always leaves belongs to the other arm, and needs no flag.
                if always_leaves(&then) {
                    otherwise.append(&mut rest);
                } else if always_leaves(&otherwise) {
                    then.append(&mut rest);
                }
                block.push(Node::If(test, self.rewrite(then), self.rewrite(otherwise)));
            }
            Some(Node::Loop(body)) => block.push(Node::Loop(self.rewrite_in_loop(body))),
            _exit => {
                block.push(self.set_done());
                rest.clear();
            }
        }
        block.push(self.unless_done(rest));
        block
    }

    /// Cuts `block` after each exit, and guards the pieces one after the other.
    fn rewrite_flat(&self, mut block: Vec<Node>, exits: &[usize]) -> Vec<Node> {
        let (mut pieces, mut used_later) = (Vec::new(), HashSet::new());
        let mut shared = Vec::new();
        for &exit in exits.iter().rev() {
            let mut piece = block.split_off(exit + 1);
            for node in &mut piece {
                if let Node::Plain(Stmt::Let(id, value)) = node
                    && used_later.contains(id)
                {
                    shared.push(Node::Plain(Stmt::Let(*id, Expr::literal(value.ty, 0))));
                    *node = Node::Plain(Stmt::Assign(*id, value.clone()));
                }
            }
            collect_values(&piece, &mut used_later);
            pieces.push(self.unless_done(piece));
        }
        let last = block.split_off(block.len() - 1);
        block.extend(shared.into_iter().chain(self.rewrite(last)).chain(pieces.into_iter().rev()));
        block
    }

    fn rewrite_in_loop(&self, block: Vec<Node>) -> Vec<Node> {
        let mut result = Vec::new();
        for node in block {
            match node {
                node if !self.may_exit(&node) => result.push(node),
                Node::If(test, then, otherwise) => {
                    result.push(Node::If(
                        test,
                        self.rewrite_in_loop(then),
                        self.rewrite_in_loop(otherwise),
                    ));
                }
                Node::Loop(body) => {
                    result.push(Node::Loop(self.rewrite_in_loop(body)));
                    result.push(Node::If(self.done(), vec![Node::Plain(Stmt::Break)], Vec::new()));
                }
                _exit => result.extend([self.set_done(), Node::Plain(Stmt::Break)]),
            }
        }
        result
    }
}

fn always_leaves(block: &[Node]) -> bool {
    match block.last() {
        Some(Node::Exit(_) | Node::Plain(Stmt::Break | Stmt::Fault(_))) => true,
        Some(Node::If(_, then, otherwise)) => always_leaves(then) && always_leaves(otherwise),
        _ => false,
    }
}

/// Adds the values that `block` reads or assigns to.
fn collect_values(block: &[Node], values: &mut HashSet<ValueId>) {
    for node in block {
        match node {
            Node::Plain(stmt) => Stmt::walk(std::slice::from_ref(stmt), &mut |stmt| {
                stmt.for_each_value(|id| _ = values.insert(id));
                values.extend(stmt.assigns());
            }),
            Node::If(test, then, otherwise) => {
                test.for_each_value(|id| _ = values.insert(id));
                collect_values(then, values);
                collect_values(otherwise, values);
            }
            Node::Loop(body) | Node::Scope(_, body) => collect_values(body, values),
            _ => {}
        }
    }
}
