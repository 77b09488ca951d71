//! Removes the stores to lists that a count pass can do without.
//!
//! That pass must change no list, and yet a row must read back its own writes. So it works on a copy
//! of the items, which is needed only if a store is left here.

use super::dead_code;
use crate::compiler::ir::{ExprKind, LeafId, Program, Stmt};

/// `program` with only those stores to the parameters `lists` on which its other effects may depend.
pub(crate) fn remove(program: &Program, lists: &[usize]) -> Program {
    let mut needed: Vec<LeafId> = Vec::new();
    loop {
        let (mut lean, known) = (program.clone(), needed.len());
        retain(&mut lean.body, &|leaf| !lists.contains(&leaf.parameter) || needed.contains(&leaf));
        dead_code::remove(&mut lean);
        Stmt::walk(&lean.body, &mut |stmt| {
            stmt.walk_exprs(|expr| match expr.kind {
                ExprKind::Gather(leaf, _) if !needed.contains(&leaf) => needed.push(leaf),
                _ => {}
            });
        });
        if needed.len() == known {
            return lean;
        }
    }
}

fn retain(block: &mut Vec<Stmt>, keeps: &impl Fn(LeafId) -> bool) {
    block.retain(|stmt| !matches!(*stmt, Stmt::StoreAt(leaf, _) if !keeps(leaf)));
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| retain(inner, keeps));
}
