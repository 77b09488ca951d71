//! Closures: as arguments, and kept in a name.

use super::places::Use;
use super::{Access, Generator, Named, Variable};
use crate::forms::Form;
use crate::tree::Node;
use crate::types::Ty;

/// What an iterator gives, or a closure takes.
#[derive(Clone)]
pub enum Item {
    One(Ty, Access),
    Two(Box<Item>, Box<Item>),
    /// A reference to it, which the pattern undoes.
    Behind(Box<Item>),
}

impl Item {
    pub fn is_exclusive(&self) -> bool {
        match self {
            Self::One(_, access) => *access == Access::Exclusive,
            Self::Two(a, b) => a.is_exclusive() || b.is_exclusive(),
            Self::Behind(item) => item.is_exclusive(),
        }
    }

    /// What `filter` gives to its closure.
    pub fn borrowed(&self) -> Self {
        match self {
            Self::One(ty, Access::Fixed) => Self::One(ty.clone(), Access::Shared),
            _ => Self::Behind(self.clone().into()),
        }
    }
}

impl Generator {
    /// A pattern for `item`, whose names are declared.
    pub(super) fn bound(&mut self, item: &Item) -> String {
        match item {
            Item::Two(a, b) => format!("({}, {})", self.bound(a), self.bound(b)),
            Item::Behind(item) => format!("&{}", self.bound(item)),
            Item::One(ty, access) => {
                let (name, is_copied) =
                    (self.bound_name(), *access == Access::Shared && self.chance(0.5));
                self.declare(&name, ty, if is_copied { Access::Fixed } else { *access });
                if is_copied { format!("&{name}") } else { name }
            }
        }
    }

    /// The patterns of a closure that takes `items`, and its body.
    fn closure_parts(&mut self, items: &[Item], value: Option<&Ty>) -> (Vec<String>, Node) {
        self.scoped(|this| {
            this.scope.labels.clear();
            this.scope.returns = this.has(Form::Closures).then(|| value.cloned());
            this.scope.loops += 1;
            let patterns = items.iter().map(|item| this.bound(item)).collect();
            let body = match value {
                Some(ty) => this.expression(ty),
                None => this.block(None),
            };
            (patterns, body)
        })
    }

    /// A closure, or the name of one.
    pub(super) fn closure(&mut self, items: &[Item], value: Option<&Ty>) -> Node {
        let fits = |named: &&Named| {
            let takes = |(item, ty)| matches!(item, &Item::One(ref of, Access::Fixed) if of == ty);
            !named.is_mutable
                && Some(&named.output) == value
                && named.inputs.len() == items.len()
                && items.iter().zip(&named.inputs).all(takes)
        };
        if let Some(Named { name, .. }) = self.scope.closures.iter().find(fits) {
            return part!("{name}").showing(Form::Closures);
        }
        let (patterns, body) = self.closure_parts(items, value);
        let patterns = patterns.join(", ");
        part!("|{patterns}| §", body)
    }

    /// A closure that is still alive when the next thing is evaluated, so what it uses stays borrowed.
    pub(super) fn held_closure(&mut self, items: &[Item], value: &Ty) -> Node {
        let is_pure = self.chance(0.6);
        let closure = self.scoped(|this| {
            if is_pure {
                this.forbid_changes();
            }
            this.closure(items, Some(value))
        });
        self.hold(&closure, !is_pure);
        closure
    }

    fn forbid_changes(&mut self) {
        self.scope.trace = "";
        self.scope.variables.iter_mut().for_each(|variable| variable.is_frozen = true);
        self.scope.closures.retain(|named| !named.is_mutable);
    }

    /// Notes that what `closure` mentions is borrowed.
    fn hold(&mut self, closure: &Node, is_exclusive: bool) {
        for variable in self.usable(Use::Read) {
            if closure.mentions(&variable.name) {
                let can_change = matches!(variable.access, Access::Mutable | Access::Exclusive);
                self.borrow(&variable.name, is_exclusive && can_change);
            }
        }
        self.scope.closures.retain(|named| !(named.is_mutable && closure.mentions(&named.name)));
        if closure.mentions("trace") {
            self.scope.trace = "";
        }
    }

    /// A block that starts by giving a closure a name.
    pub(super) fn named_closure(&mut self) -> Node {
        let inputs = Vec::from_iter((0..self.one_of(&[0, 1, 1, 1, 2])).map(|_| self.any_type()));
        let (name, output, is_mutable) = (self.unique("f"), self.any_type(), self.chance(0.4));
        let items = Vec::from_iter(inputs.iter().map(|ty| Item::One(ty.clone(), Access::Fixed)));
        let is_moved = self.chance(0.3);
        self.fuel += 4;
        let (patterns, body) = self.scoped(|this| {
            this.scope.trace = "";
            if is_moved {
                // Anything else would be gone afterwards.
                let is_copy = |variable: &Variable| {
                    variable.access != Access::Exclusive && !variable.name.contains('.')
                };
                this.scope.variables.retain(is_copy);
            }
            if is_moved || !is_mutable {
                this.scope.closures.retain(|named| !named.is_mutable);
                (this.scope.has_targets, this.scope.appends) = (false, false);
            }
            if !is_mutable {
                this.forbid_changes();
            }
            this.closure_parts(&items, Some(&output))
        });
        let list = patterns.iter().zip(&inputs).map(|(pattern, ty)| format!("{pattern}: {ty}"));
        let (list, keyword) =
            (Vec::from_iter(list).join(", "), if is_mutable { "mut" } else { "" });
        self.scoped(|this| {
            if !is_moved {
                this.hold(&body, is_mutable);
            }
            let capture = if is_moved { "move" } else { "" };
            let closure = match this.chance(0.3) {
                true => part!("{capture} |{list}| -> {output} {{ § }}", body),
                false => part!("{capture} |{list}| §", body),
            };
            this.scope.closures.push(Named {
                name: name.clone(),
                inputs,
                output: output.clone(),
                is_mutable,
            });
            let before = this.declared;
            let mut statements = Vec::from_iter((0..1 + this.below(2)).map(|_| this.statement()));
            for call in
                Vec::from_iter((0..1 + this.below(2)).filter_map(|_| this.closure_call(&output)))
            {
                let result = this.unique("v");
                this.declare(&result, &output, Access::Fixed);
                statements.push(statement!("let {result} = §;", call));
            }
            statements.extend(this.observed(before));
            statement!("{{ let {keyword} {name} = §; § }}", closure, Node::list(statements, " "))
        })
    }

    pub(super) fn closure_call(&mut self, ty: &Ty) -> Option<Node> {
        let at = self.scope.closures.iter().rposition(|named| named.output == *ty)?;
        let Named { name, inputs, is_mutable, .. } = self.scope.closures[at].clone();
        let arguments = self.scoped(|this| {
            if is_mutable {
                this.scope.closures.remove(at);
            }
            inputs.iter().map(|input| this.operand(input)).collect()
        });
        Some(expression!(ty, "{name}(§)", Node::list(arguments, ", ")).showing(Form::Closures))
    }
}
