//! Variables, and their fields and elements.

use super::{Access, Generator, Variable};
use crate::tree::{Kind, Node};
use crate::types::{Ty, USIZE};

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Read,
    Write,
    /// A `&mut` that is kept, which a kernel takes only with indices that are the same for every row.
    Lend,
}

/// A place, and the name of the variable that it is in.
pub type Place = (Node, String);

impl Variable {
    pub(super) fn path(&self) -> String {
        match self.access {
            Access::Shared | Access::Exclusive => format!("(*{})", self.name),
            _ => self.name.clone(),
        }
    }
}

impl Generator {
    pub(super) fn usable(&self, how: Use) -> Vec<Variable> {
        let fits = |variable: &&Variable| match variable.access {
            Access::Lent => false,
            Access::Constant => how == Use::Read,
            _ if self.scope.is_constant => false,
            Access::Fixed | Access::Shared => how == Use::Read,
            Access::Mutable | Access::Exclusive => how == Use::Read || !variable.is_frozen,
        };
        self.scope.variables.iter().filter(fits).cloned().collect()
    }

    /// Later variables are preferred, or the row's many fields would crowd them out.
    fn recent(&mut self, variables: &[Variable]) -> Option<Variable> {
        let len = variables.len();
        let at = (len > 0).then(|| self.below(len).max(self.below(len)))?;
        Some(variables[at].clone())
    }

    pub(super) fn place(&mut self, ty: &Ty, how: Use) -> Option<Place> {
        let mut variables = self.usable(how);
        variables.retain(|variable| variable.ty.holds(ty));
        let variable = self.recent(&variables)?;
        // A field or an element needs no `*`.
        let path = if variable.ty != *ty && self.chance(0.7) {
            variable.name.clone()
        } else {
            variable.path()
        };
        Some((
            self.within(part!("{path}").showing(variable.form), &variable.ty, ty, how),
            variable.name,
        ))
    }

    /// A place of any type that `fits`.
    pub(super) fn some_place(
        &mut self,
        how: Use,
        fits: impl Fn(&Ty) -> bool,
    ) -> Option<(Place, Ty)> {
        for _ in 0..12 {
            let mut ty = self.recent(&self.usable(how))?.ty;
            while !ty.parts().is_empty()
                && (matches!(ty, Ty::List(_)) || !fits(&ty) || self.chance(0.6))
            {
                ty = self.one_of(&ty.parts()).ty;
            }
            if fits(&ty) {
                return Some((self.place(&ty, how)?, ty));
            }
        }
        None
    }

    /// A `wanted` inside `whole`, which has the type `ty`.
    pub(super) fn within(&mut self, whole: Node, ty: &Ty, wanted: &Ty, how: Use) -> Node {
        let whole = whole.showing(ty.form());
        if ty == wanted {
            return whole;
        }
        let mut parts = ty.parts();
        parts.retain(|part| part.ty.holds(wanted));
        let (part, mut children) = (self.one_of(&parts), vec![whole]);
        for len in part.lens {
            children.push(match len {
                0 => self.list_index(&children[0]),
                _ if how != Use::Lend && self.chance(0.6) => self.index(len),
                _ => self.fixed_index(len),
            });
        }
        self.within(
            Node::new(Kind::Part, format!("§{}", part.text), children),
            &part.ty,
            wanted,
            how,
        )
    }

    /// In a large array, it is where most other indices are too.
    pub(super) fn fixed_index(&mut self, len: usize) -> Node {
        let at = if self.chance(0.2) { len - 1 } else { self.below(len.min(6)) };
        part!("{at}")
    }

    /// An index that is mostly below `len`.
    pub(super) fn index(&mut self, len: usize) -> Node {
        let (index, last) = (self.expression(&USIZE), len - 1);
        match self.below(40) {
            0 => index,
            1 => expression!(USIZE, "§ % ({len} + 1)", index),
            2..14 => expression!(USIZE, "§.min({last})", index),
            _ => expression!(USIZE, "§ % {len}", index),
        }
    }

    /// Notes, until the end of the scope, that the variable is borrowed.
    pub(super) fn borrow(&mut self, name: &str, is_exclusive: bool) {
        for variable in self.scope.variables.iter_mut().filter(|variable| variable.name == name) {
            variable.is_frozen = true;
            if is_exclusive {
                variable.access = Access::Lent;
            }
        }
    }
}
