//! Places that the lifted function holds a `&` to.
//!
//! A method of `a[i]` works on a copy, which is put back in case the method takes `&mut self`. That
//! does not compile while `a` is borrowed, so there the copy is only lent.

use quote::ToTokens;
use syn::{Expr, UnOp};

use super::Lifter;
use super::analysis::ungrouped;

/// A variable's place among the bindings, and the fields that follow it before any index.
pub type Frozen = (usize, Vec<String>);

impl Lifter<'_> {
    /// Notes that `place` is borrowed until the end of the scope.
    pub(super) fn freeze(&mut self, place: &Expr) {
        self.frozen.extend(self.path_in(place).map(|(path, _)| path));
    }

    pub(super) fn is_frozen(&self, place: &Expr) -> bool {
        self.path_in(place).is_some_and(|((variable, fields), _)| {
            let overlaps = |others: &[String]| fields.iter().zip(others).all(|(a, b)| a == b);
            self.frozen.iter().any(|(other, others)| *other == variable && overlaps(others))
        })
    }

    /// What a borrow of `place` covers, and whether `place` has an index.
    fn path_in(&self, place: &Expr) -> Option<(Frozen, bool)> {
        match ungrouped(place) {
            Expr::Field(field) => {
                let ((variable, mut fields), is_indexed) = self.path_in(&field.base)?;
                let name = field.member.to_token_stream().to_string().replace("r#", "");
                fields.extend((!is_indexed).then_some(name));
                Some(((variable, fields), is_indexed))
            }
            Expr::Index(element) => Some((self.path_in(&element.expr)?.0, true)),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.path_in(&unary.expr),
            name => Some(((self.position(name)?, Vec::new()), false)),
        }
    }
}
