//! Which fields a kernel's indices into a table come from.

use super::{Expr, ExprKind, LeafId, Program, Stmt};
use crate::scalar::BinaryOp;

/// How the rows of one table are found.
#[derive(Default)]
pub(crate) struct Indexing {
    /// The leaves of tables that some index is computed from.
    pub leaves: Vec<LeafId>,
    /// Those that are compared with an index, as `end` is in `start..end`.
    pub ends: Vec<LeafId>,
    /// The most that is done to a leaf to get an index.
    pub form: Form,
}

/// What has been done to a leaf's value, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// Nothing.
    #[default]
    Same,
    /// Something that comes from no leaf has been added, such as a loop's counter.
    Offset,
    /// Anything else.
    Computed,
}

/// Where a value may come from, on any path through the program.
#[derive(Clone, Default, PartialEq)]
struct Origin {
    leaves: Vec<LeafId>,
    form: Form,
}

impl Origin {
    fn join(&mut self, other: Self) {
        self.form = self.form.max(other.form);
        include(&mut self.leaves, other.leaves);
    }
}

fn include(all: &mut Vec<LeafId>, more: Vec<LeafId>) {
    for leaf in more {
        if !all.contains(&leaf) {
            all.push(leaf);
        }
    }
}

impl Program {
    /// How it reads or writes the parameter `table`. Leaves that are not `is_given` count as constants.
    pub(crate) fn indexing(&self, table: usize, is_given: impl Fn(LeafId) -> bool) -> Indexing {
        let mut origins = vec![Origin::default(); self.values.len()];
        // A loop carries values back to its top.
        loop {
            let before = origins.clone();
            Stmt::walk(&self.body, &mut |stmt| {
                if let Stmt::Let(id, value)
                | Stmt::Assign(id, value)
                | Stmt::SetElement(id, [_, value]) = stmt
                {
                    let found = origin(value, &origins, &is_given);
                    origins[id.0].join(found);
                }
            });
            if origins == before {
                break;
            }
        }
        let of = |expr: &Expr| origin(expr, &origins, &is_given);
        let (mut indices, mut compared) = (Origin::default(), Vec::new());
        Stmt::walk(&self.body, &mut |stmt| {
            if let Stmt::StoreAt(leaf, [index, _]) = stmt
                && leaf.parameter == table
            {
                indices.join(of(index));
            }
            stmt.walk_exprs(|expr| match &expr.kind {
                ExprKind::Gather(leaf, index) if leaf.parameter == table => indices.join(of(index)),
                ExprKind::Compare(_, a, b) => compared.extend([(of(a), of(b)), (of(b), of(a))]),
                _ => {}
            });
        });
        let mut ends = Origin::default();
        let is_index = |side: &Origin| side.leaves.iter().any(|leaf| indices.leaves.contains(leaf));
        for (side, other) in compared {
            if is_index(&side) && !is_index(&other) && !other.leaves.is_empty() {
                ends.join(Origin { form: side.form, leaves: Vec::new() });
                ends.join(other);
            }
        }
        Indexing { leaves: indices.leaves, ends: ends.leaves, form: indices.form.max(ends.form) }
    }
}

fn origin(expr: &Expr, origins: &[Origin], is_given: &impl Fn(LeafId) -> bool) -> Origin {
    let of = |operand: &Expr| origin(operand, origins, is_given);
    let of_all = |form: Form| {
        let mut all = Origin::default();
        expr.operands().for_each(|operand| all.join(of(operand)));
        all.form = if all.leaves.is_empty() { Form::Same } else { all.form.max(form) };
        all
    };
    match &expr.kind {
        &ExprKind::Load(leaf) | &ExprKind::Gather(leaf, _) => Origin {
            leaves: Vec::from_iter(is_given(leaf).then_some(leaf)),
            form: if expr.ty.is_integer() || !is_given(leaf) { Form::Same } else { Form::Computed },
        },
        ExprKind::Value(id) => origins[id.0].clone(),
        ExprKind::Element(id, _) => {
            let mut all = of_all(Form::Computed);
            all.join(origins[id.0].clone());
            all
        }
        ExprKind::Cast(a) if expr.ty.is_integer() && expr.ty.size() >= 4 => of(a),
        ExprKind::Binary(BinaryOp::Add, a, b)
            if of(a).leaves.is_empty() || of(b).leaves.is_empty() =>
        {
            of_all(Form::Offset)
        }
        _ => of_all(Form::Computed),
    }
}
