//! Blocks, `let`s, assignments, and what is written to accumulators.

use rand::seq::IndexedRandom;

use super::places::Use;
use super::{Access, Generator};
use crate::forms::Form;
use crate::tree::Node;
use crate::types::{F32, HIT, RECORD, Ty, U32};

impl Generator {
    /// Statements in braces, and then a value if `ty` asks for one.
    pub(super) fn block(&mut self, ty: Option<&Ty>) -> Node {
        self.scoped(|this| {
            let least = usize::from(ty.is_none());
            let count = if this.fuel > 0 { least + this.below(3) } else { least };
            let before = this.declared;
            let mut statements = Vec::from_iter((0..count).map(|_| this.statement()));
            statements.extend(this.observed(before));
            let value = ty.map_or(part!(""), |ty| this.expression(ty));
            part!("{{ § § }}", Node::list(statements, " "), value)
        })
    }

    /// Statements that put a leaf of each variable into the trace, apart from the first `before`.
    pub(super) fn observed(&mut self, before: usize) -> Vec<Node> {
        let (mut statements, trace) = (Vec::new(), self.scope.trace);
        for variable in self.scope.variables.clone() {
            if variable.number <= before || variable.access == Access::Lent || trace.is_empty() {
                continue;
            }
            let bits = self.bits(variable.path(), &variable.ty);
            statements.push(statement!("see({trace}, {bits} as u64);"));
        }
        statements
    }

    /// What can be cast to a `u64`, from one leaf of the `ty` at `path`.
    fn bits(&mut self, path: String, ty: &Ty) -> String {
        match (ty, &ty.constructors()[..]) {
            (Ty::Float(_), _) => format!("tame({path}).to_f64().to_bits()"),
            _ if ty.is_scalar() => path,
            (Ty::List(_), _) => format!("{path}.len()"),
            (Ty::Named("f16" | "bf16", _), _) => self.bits(format!("{path}.to_f32()"), &F32),
            (Ty::Named("Flags", _), _) => format!("{path}.bits()"),
            _ if *ty == RECORD => "0".into(),
            // One element would seldom be the one that has changed.
            (Ty::Array(element, _), _)
                if ty.is_large() && self.scope.loops < 2 && self.chance(0.6) =>
            {
                let bits = self.bits("(*each)".into(), element);
                format!("{path}.iter().fold(0, |all, each| 31 * all + {bits} as u64)")
            }
            (_, variants @ [_, _, ..]) => {
                let mut arms = String::new();
                let is_new = |&(at, _): &(usize, _)| {
                    at == 0 || variants[at].around != variants[at - 1].around
                };
                for (at, variant) in variants.iter().enumerate().filter(is_new) {
                    let (seen, name) = (self.below(variant.fields.len().max(1)), self.unique("m"));
                    let fields = variant.fields.iter().enumerate();
                    let pattern = variant.with(fields.map(|(field, (label, _))| {
                        format!("{label}{}", if field == seen { &name } else { "_" })
                    }));
                    let bits =
                        variant.fields.get(seen).map_or("0".into(), |(_, ty)| self.bits(name, ty));
                    arms += &format!("{pattern} => {bits} as u64 ^ {at} << 20, ");
                }
                format!("(match {path} {{ {arms} }})")
            }
            _ => {
                let part = self.one_of(&ty.parts());
                let indexed =
                    |text: String, &len| text.replacen('§', &self.fixed_index(len).text, 1);
                let path = path + &part.lens.iter().fold(part.text, indexed);
                self.bits(path, &part.ty)
            }
        }
    }

    pub(super) fn statement(&mut self) -> Node {
        self.fuel -= 1;
        self.depth += 1;
        let choice = self.below(if self.fuel < 0 || self.depth > 4 { 8 } else { 40 });
        let statement = match choice {
            0..5 => self.assignment(),
            5 if self.scope.has_targets => Some(self.target_call()),
            5 | 6 => None,
            7 | 8 => self
                .exit()
                .map(|exit| statement!("if § {{ §; }}", self.expression(&Ty::Bool), exit)),
            9 | 10 => Some(statement!("§", self.branch(None))),
            11 | 12 => Some(statement!("§", self.choice(None))),
            13..17 => self.any_loop(),
            17 => self.borrowing(),
            18 => self.exchange(),
            19 => Some(self.destructuring()),
            20 if !self.helpers.is_empty() => {
                let at = self.below(self.helpers.len());
                self.helper_call(at).map(|call| statement!("§;", call))
            }
            21 => {
                let ty = self.any_type();
                Some(statement!("§;", self.expression(&ty)))
            }
            22 | 23 if self.scope.has_targets => Some(self.target_call()),
            22 => self.exit().map(|exit| {
                let operator = self.one_of(&["&&", "||"]);
                statement!("§ {operator} (§);", self.expression(&Ty::Bool), exit)
            }),
            25 => Some(self.paired()),
            24 if self.chance(0.2) => self.long_choice(),
            26.. => self.featured_statement(),
            _ => None,
        };
        let statement = statement.unwrap_or_else(|| self.local());
        self.depth -= 1;
        statement
    }

    /// One that has one of the program's forms.
    fn featured_statement(&mut self) -> Option<Node> {
        let form = *self.forms.choose(&mut self.rng)?;
        let ty = match form {
            Form::Closures => return Some(self.named_closure()),
            Form::Lists if self.chance(0.5) => return self.list_statement(),
            Form::Lists if self.chance(0.5) => return self.templated_statement(form),
            Form::Lists | Form::RowsIter | Form::Adapters => {
                return self.may_loop().then(|| self.for_loop());
            }
            Form::PlainRows if self.scope.appends && self.chance(0.5) => {
                let record = self.expression(&Ty::Tuple(vec![U32, F32]));
                return Some(statement!("found.push(§);", record).showing(form));
            }
            Form::PlainRows | Form::RowsIndex => return self.assignment(),
            Form::Generics if self.scope.is_generic => RECORD,
            Form::LargeArrays => self.large_array_type(),
            _ => return self.templated_statement(form),
        };
        let (name, value) = (self.name(), self.expression(&ty));
        self.declare(&name, &ty, Access::Mutable);
        self.fuel = self.fuel.max(3);
        Some(statement!("let mut {name} = §; §", value, self.assignment()?))
    }

    fn local(&mut self) -> Node {
        let (name, ty) = (self.name(), self.any_type());
        let (statement, access) = match self.below(10) {
            0 if !ty.is_generic() => {
                (statement!("let {name} = §;", self.constant(&ty)), Access::Constant)
            }
            1 | 2 => (statement!("let {name} = §;", self.expression(&ty)), Access::Fixed),
            3 => (statement!("let {name}: {ty} = §;", self.operand(&ty)), Access::Fixed),
            4 => {
                let name = self.unique("late");
                let test = self.expression(&Ty::Bool);
                let (a, b) = (self.expression(&ty), self.expression(&ty));
                self.declare(&name, &ty, Access::Fixed);
                return statement!(
                    "let {name}; if § {{ {name} = §; }} else {{ {name} = §; }}",
                    test,
                    a,
                    b
                );
            }
            _ => (statement!("let mut {name} = §;", self.expression(&ty)), Access::Mutable),
        };
        self.declare(&name, &ty, access);
        statement
    }

    fn assignment(&mut self) -> Option<Node> {
        let ((place, _), ty) = self.some_place(Use::Write, |_| true)?;
        if (ty.is_number() || ty == Ty::Bool) && self.chance(0.6) {
            let (operator, right) = self.operation(&ty);
            return Some(statement!("§ {operator}= §;", place, right));
        }
        Some(statement!("§ = §;", place, self.operand(&ty)))
    }

    /// Changes two places at once.
    fn exchange(&mut self) -> Option<Node> {
        if self.chance(0.3) {
            let ((array, _), ty) = self.some_place(Use::Write, |ty| matches!(ty, Ty::Array(..)))?;
            let len = ty.parts()[0].lens[0];
            return Some(statement!("§.swap(§, §);", array, self.index(len), self.index(len)));
        }
        let ((a, in_a), ty) = self.some_place(Use::Write, |_| true)?;
        let (b, in_b) = self.place(&ty, Use::Write)?;
        Some(match self.below(3) {
            0 if in_a != in_b => statement!("std::mem::swap(&mut §, &mut §);", a, b),
            1 => statement!("[§, _, §] = §;", a, b, self.expression(&ty.array(3))),
            _ => statement!("(§, §) = §;", a, b, self.expression(&Ty::Tuple(vec![ty.clone(), ty]))),
        })
    }

    /// A block in which a reference has a name.
    fn borrowing(&mut self) -> Option<Node> {
        let (how, borrow, access) = self
            .one_of(&[(Use::Lend, "&mut ", Access::Exclusive), (Use::Read, "&", Access::Shared)]);
        let (((place, owner), ty), name) = (self.some_place(how, |_| true)?, self.name());
        Some(self.scoped(|this| {
            this.borrow(&owner, how == Use::Lend);
            this.declare(&name, &ty, access);
            statement!("{{ let {name} = {borrow}§; § }}", place, this.block(None))
        }))
    }

    fn target_call(&mut self) -> Node {
        let limit = self.one_of(&[2, 6, 6, 6, 6, 8]);
        match self.below(7) {
            0 => statement!("sum.add(§);", self.expression(&Ty::Integer("i64"))),
            1 => statement!("least.offer(§ + 0.0, row.get());", self.expression(&F32)),
            2 => statement!("bins.fill(§ % {limit});", self.expression(&U32)),
            3 => statement!(
                "bins.fill_weighted(§ % bins.len(), §);",
                self.expression(&U32),
                self.expression(&U32)
            ),
            4 => statement!(
                "slots.set(§ % {limit}, §);",
                self.expression(&U32),
                self.expression(&HIT)
            ),
            _ => statement!("list.push(§);", self.expression(&HIT)),
        }
    }
}
