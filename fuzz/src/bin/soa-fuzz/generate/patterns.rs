//! Patterns, and `match`, `matches!` and the `let`s that use them.

use super::control::kind_of;
use super::places::Use;
use super::{Access, Generator};
use crate::tree::Node;
use crate::types::{I32, REAL, Ty};

#[derive(Clone, Copy)]
struct Rules {
    may_fail: bool,
    /// What its names are, if it may bind any.
    binds: Option<Access>,
}

impl Generator {
    /// A pattern that may fail. Its names are declared.
    pub(super) fn pattern(&mut self, ty: &Ty) -> String {
        self.pattern_by(ty, Rules { may_fail: true, binds: Some(Access::Fixed) })
    }

    fn pattern_by(&mut self, ty: &Ty, rules: Rules) -> String {
        let constructors = ty.constructors().len();
        match (self.below(10), rules.binds) {
            (0, _) => "_".into(),
            (1, Some(access)) => self.binding(ty, access),
            (2 | 3, _) if rules.may_fail => {
                let rules = Rules { binds: None, ..rules };
                format!("({} | {})", self.pattern_by(ty, rules), self.pattern_by(ty, rules))
            }
            (4, Some(Access::Fixed)) if rules.may_fail && ty.is_scalar() => {
                format!("{} @ {}", self.binding(ty, Access::Fixed), self.value_pattern(ty))
            }
            _ if constructors == 1 || (constructors > 1 && rules.may_fail) => {
                self.parts_pattern(ty, rules)
            }
            (_, binds) if !rules.may_fail || !ty.is_scalar() => {
                binds.map_or("_".into(), |access| self.binding(ty, access))
            }
            _ => self.value_pattern(ty),
        }
    }

    fn binding(&mut self, ty: &Ty, access: Access) -> String {
        let name = self.bound_name();
        let is_mutable = access == Access::Fixed && self.chance(0.2);
        self.declare(&name, ty, if is_mutable { Access::Mutable } else { access });
        if is_mutable { format!("mut {name}") } else { name }
    }

    fn value_pattern(&mut self, ty: &Ty) -> String {
        let low = self.below(4) as i32 - if ty.is_signed() { 2 } else { 0 };
        let high = low + 1 + self.below(4) as i32;
        let point = if matches!(ty, Ty::Float(_)) { ".0" } else { "" };
        match (ty, self.below(7)) {
            _ if *ty == REAL => "_".into(),
            (Ty::Bool, _) => self.chance(0.5).to_string(),
            (Ty::Enum(_), _) => format!("{ty}::{}", self.one_of(&ty.variants())),
            (_, 0) => format!("{low}{point}..{high}{point}"),
            (_, 1 | 2) => format!("{low}{point}..={high}{point}"),
            (_, 3) => format!("(..={high}{point})"),
            (_, 4) => format!("({high}{point}..)"),
            (_, 5) => format!("{high}{point}..={ty}::MAX"),
            _ => format!("{low}{point}"),
        }
    }

    fn parts_pattern(&mut self, ty: &Ty, rules: Rules) -> String {
        let constructor = self.one_of(&ty.constructors());
        let len = constructor.fields.len();
        // The parts that `..` stands for.
        let start = self.below(len.clamp(1, 5));
        let skipped = match ty {
            _ if len == 0 || (self.chance(0.6) && len < 4) => 0..0,
            Ty::Named(..) => start..len,
            _ if ty.is_large() => start / 2..len - self.below(3),
            _ => start..start + 1 + self.below(len - start),
        };
        let mut written = Vec::new();
        for (at, (label, part)) in constructor.fields.iter().enumerate() {
            if !skipped.contains(&at) {
                written.push(format!("{label}{}", self.pattern_by(part, rules)));
            } else if at == skipped.start {
                written.push("..".into());
            }
        }
        constructor.with(written)
    }

    /// A pattern for a reference to `list`.
    pub(super) fn list_pattern(&mut self, list: &Ty, access: Access) -> String {
        let (item, rules) =
            (list.parts().remove(0).ty, Rules { may_fail: true, binds: Some(access) });
        let mut written = Vec::from_iter((0..self.below(3)).map(|_| self.pattern_by(&item, rules)));
        if self.chance(0.7) {
            let name = self.chance(0.5).then(|| self.binding(list, access) + " @ ");
            written.insert(self.below(written.len() + 1), name.unwrap_or_default() + "..");
        }
        format!("[{}]", written.join(", "))
    }

    /// What is matched: a value, or a reference to a place, which is then borrowed.
    fn subject(&mut self) -> (Node, Ty, Access) {
        let (how, borrow, access) = self
            .one_of(&[(Use::Lend, "&mut ", Access::Exclusive), (Use::Read, "&", Access::Shared)]);
        if self.chance(0.3)
            && let Some(((place, owner), ty)) = self.some_place(how, |_| true)
        {
            self.borrow(&owner, how == Use::Lend);
            return (part!("{borrow}§", place), ty, access);
        }
        let ty = self.any_type();
        (self.expression(&ty), ty, Access::Fixed)
    }

    fn guard(&mut self) -> Option<Node> {
        let trace = self.scope.trace;
        let guard = self.chance(0.35).then(|| self.expression(&Ty::Bool))?;
        let is_counted = !trace.is_empty() && self.chance(0.4);
        Some(if is_counted {
            expression!(Ty::Bool, "{{ see({trace}, 1); § }}", guard)
        } else {
            guard
        })
    }

    pub(super) fn choice(&mut self, ty: Option<&Ty>) -> Node {
        self.scoped(|this| {
            let (subject, of, access) = this.subject();
            let arms = (0..1 + this.below(3)).map(|_| {
                this.scoped(|this| {
                    let before = this.declared;
                    let pattern =
                        this.pattern_by(&of, Rules { may_fail: true, binds: Some(access) });
                    let guard = this.scoped(|this| {
                        this.scope
                            .variables
                            .iter_mut()
                            .for_each(|name| name.is_frozen |= name.number > before);
                        this.guard().map_or(part!(""), |guard| part!("if §", guard))
                    });
                    let body = match ty {
                        Some(ty) if this.chance(0.6) => this.expression(ty),
                        _ => {
                            let observed = Node::list(this.observed(before), " ");
                            part!("{{ § § }}", observed, this.arm(ty))
                        }
                    };
                    optional!("{pattern} § => §,", guard, body)
                })
            });
            let arms = Node::list(arms.collect(), " ");
            let rest = ty.map_or(part!("{{}}"), |ty| this.expression(ty));
            node!(kind_of(ty), "match § {{ § _ => § }}", subject, arms, rest)
        })
    }

    /// A `match` or a chain of `else if`s with more arms than a lifted function nests.
    pub(super) fn long_choice(&mut self) -> Option<Node> {
        let (((place, _), ty), key) =
            (self.some_place(Use::Write, Ty::is_scalar)?, self.unique("key"));
        let (value, is_match) = (self.expression(&I32), self.chance(0.5));
        let arms = Vec::from_iter((0..34).rev().map(|at| {
            let arm =
                if at < 3 { self.arm(Some(&ty)) } else { part!("{{ § }}", self.literal(&ty)) };
            if is_match {
                optional!("{at} => §,", arm)
            } else {
                optional!("if {key} == {at} § else", arm)
            }
        }));
        let (arms, rest) = (Node::list(arms, " "), self.expression(&ty));
        let choice = match is_match {
            true => expression!(ty, "match {key} {{ § _ => § }}", arms, rest),
            false => expression!(ty, "§ {{ § }}", arms, rest),
        };
        Some(statement!("let {key} = § % 40; § = §;", value, place, choice))
    }

    pub(super) fn matches(&mut self) -> Node {
        let ty = self.any_type();
        let value = self.expression(&ty);
        self.scoped(|this| {
            let pattern = this.pattern(&ty);
            match this.guard() {
                Some(guard) => expression!(Ty::Bool, "matches!(¶, {pattern} if ¶)", value, guard),
                None => expression!(Ty::Bool, "matches!(¶, {pattern})", value),
            }
        })
    }

    /// Takes apart a tuple that has a reference in it.
    pub(super) fn paired(&mut self) -> Node {
        self.scoped(|this| {
            let before = this.declared;
            let ((a, of_a, in_a), (b, of_b, in_b)) = (this.subject(), this.subject());
            let first = this.pattern_by(&of_a, Rules { may_fail: true, binds: Some(in_a) });
            let second = this.pattern_by(&of_b, Rules { may_fail: true, binds: Some(in_b) });
            let observed = Node::list(this.observed(before), " ");
            statement!(
                "if let ({first}, {second}) = (§, §) {{ § § }}",
                a,
                b,
                observed,
                this.block(None)
            )
        })
    }

    pub(super) fn destructuring(&mut self) -> Node {
        let ty = self.any_type();
        let value = self.expression(&ty);
        if self.chance(0.4)
            && let Some(exit) = self.exit()
        {
            let pattern = self.pattern(&ty);
            return statement!("let {pattern} = § else {{ § }};", value, exit);
        }
        let pattern = self.pattern_by(&ty, Rules { may_fail: false, binds: Some(Access::Fixed) });
        statement!("let {pattern} = §;", value)
    }
}
