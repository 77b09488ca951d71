//! `if`, loops, labelled blocks, and the ways out of them.

use super::{Generator, Label};
use crate::tree::{Kind, Node};
use crate::types::Ty;

const MOST_NESTED_LOOPS: usize = 3;

/// The kind of what has the value `ty`, or is a statement.
pub fn kind_of(ty: Option<&Ty>) -> Kind {
    ty.cloned().map_or(Kind::Part, Kind::Expression)
}

impl Generator {
    pub(super) fn exit(&mut self) -> Option<Node> {
        let (labels, returns) = (self.scope.labels.clone(), self.scope.returns.clone());
        let value =
            |this: &mut Self, ty: Option<Ty>| ty.map_or(part!(""), |ty| this.expression(&ty));
        if labels.is_empty() || (returns.is_some() && self.chance(0.2)) {
            return Some(part!("return §", value(self, returns?)));
        }
        let at = self.below(labels.len()).max(self.below(labels.len()));
        let Label { name, is_loop, value: ty } = labels[at].clone();
        let name = if is_loop && at + 1 == labels.len() && self.chance(0.7) { "" } else { &name };
        if is_loop && self.chance(0.5) {
            return Some(part!("continue {name}"));
        }
        Some(part!("break {name} §", value(self, ty)))
    }

    /// The block of an arm, which may leave instead of giving its value.
    pub(super) fn arm(&mut self, ty: Option<&Ty>) -> Node {
        match self.chance(0.12).then(|| self.exit()).flatten() {
            Some(exit) => {
                let end = self.one_of(&["", ";"]);
                part!("{{ §{end} }}", exit)
            }
            None => self.block(ty),
        }
    }

    /// A condition. What its `let`s bind is declared.
    pub(super) fn condition(&mut self) -> Node {
        if self.chance(0.8) {
            return self.expression(&Ty::Bool);
        }
        let terms = (0..self.one_of(&[1, 1, 2, 3])).map(|at| {
            if at > 0 && self.chance(0.6) {
                return self.expression(&Ty::Bool);
            }
            let ty = self.any_type();
            let value = self.expression(&ty);
            let pattern = self.pattern(&ty);
            part!("let {pattern} = §", value)
        });
        Node::list(terms.collect(), " && ")
    }

    /// One arm always gives a value, since nothing else would tell the type.
    pub(super) fn branch(&mut self, ty: Option<&Ty>) -> Node {
        let mut parts = Vec::new();
        for _ in 0..self.one_of(&[1, 1, 1, 2]) {
            parts.push(self.scoped(|this| part!("if § §", this.condition(), this.arm(ty))));
        }
        if ty.is_some() || self.chance(0.5) {
            parts.push(self.block(ty));
        }
        node!(kind_of(ty), "§", Node::list(parts, " else "))
    }

    /// Runs `write` inside a loop or a block, whose label it is given.
    pub(super) fn labelled(
        &mut self,
        is_loop: bool,
        value: Option<&Ty>,
        write: impl FnOnce(&mut Self, &str) -> Node,
    ) -> Node {
        let name = self.unique("'l");
        self.scoped(|this| {
            this.scope.loops += usize::from(is_loop);
            this.scope.labels.push(Label { name: name.clone(), is_loop, value: value.cloned() });
            write(this, &name)
        })
    }

    pub(super) fn may_loop(&self) -> bool {
        self.scope.loops < MOST_NESTED_LOOPS
    }

    /// A `loop` or a labelled block with the value `ty`.
    pub(super) fn with_breaks(&mut self, ty: &Ty) -> Option<Node> {
        if self.chance(0.5) {
            return Some(self.labelled(false, Some(ty), |this, label| {
                let (test, early) = (this.expression(&Ty::Bool), this.expression(ty));
                expression!(
                    ty,
                    "{label}: {{ if § {{ break {label} §; }} § }}",
                    test,
                    early,
                    this.block(Some(ty))
                )
            }));
        }
        let (n, most) = (self.unique("n"), 1 + self.below(3));
        // A `continue` in the last value would never end.
        let last = self.scoped(|this| {
            this.scope.labels.clear();
            this.expression(ty)
        });
        self.may_loop().then(|| {
            self.labelled(true, Some(ty), |this, label| {
                let body = this.block(None);
                expression!(ty, "{{ let mut {n} = 0; {label}: loop {{ {n} += 1; if {n} > {most} {{ break §; }} § }} }}", last, body)
            })
        })
    }

    pub(super) fn any_loop(&mut self) -> Option<Node> {
        if !self.may_loop() {
            return None;
        }
        let (n, most) = (self.unique("n"), 1 + self.below(4));
        Some(match self.below(8) {
            0 | 1 => self.labelled(true, None, |this, label| {
                // An exit from a condition must have a label, which this one gives it.
                let guard = Label { name: label.into(), is_loop: false, value: None };
                this.scope.labels.push(guard);
                let condition = this.condition();
                this.scope.labels.pop();
                let body = this.block(None);
                statement!("let mut {n} = 0; {label}: while {{ {n} += 1; {n} <= {most} }} && § §", condition, body)
            }),
            2 => self.labelled(true, None, |this, label| {
                let body = this.block(None);
                statement!("let mut {n} = 0_u8; {label}: loop {{ if {n} == {most} {{ break; }} {n} += 1; § }}", body)
            }),
            _ => self.for_loop(),
        })
    }
}
