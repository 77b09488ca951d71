//! An expression of a given type. Any can stand wherever one of its type is wanted.

use super::Generator;
use super::numbers::converted;
use super::places::Use;
use crate::tree::{Kind, Node};
use crate::types::{F32, HIT, I32, Ty, USIZE};

const MOST_NESTED: u32 = 6;

impl Generator {
    pub(super) fn expression(&mut self, ty: &Ty) -> Node {
        self.depth += 1;
        let is_leaf = self.fuel <= 0 || self.depth > MOST_NESTED || self.chance(0.25);
        self.fuel -= i32::from(!is_leaf);
        let compound = if is_leaf { None } else { self.compound(ty) };
        let expression = compound.unwrap_or_else(|| self.leaf(ty));
        self.depth -= 1;
        expression.showing(ty.form())
    }

    /// An expression that is the same for every row.
    pub(super) fn constant(&mut self, ty: &Ty) -> Node {
        self.scoped(|this| {
            this.scope.is_constant = true;
            this.expression(ty)
        })
    }

    fn leaf(&mut self, ty: &Ty) -> Node {
        // An index may have an index in it, so that must end too.
        let may_read = self.depth < MOST_NESTED + 3;
        if may_read
            && !self.scope.is_constant
            && self.chance(0.1)
            && let Some(found) = self.looked_up(ty)
        {
            return found;
        }
        if may_read && self.chance(0.8) {
            let prefers_cast = matches!(ty, Ty::Integer("usize" | "isize")) && self.chance(0.5);
            if !prefers_cast && let Some((place, _)) = self.place(ty, Use::Read) {
                return expression!(ty, "§", place);
            }
            if ty.is_number()
                && let Some(((place, _), from)) = self.some_place(Use::Read, Ty::is_number)
            {
                return converted(place, &from, ty);
            }
        }
        if ty.is_scalar() { self.literal(ty) } else { self.composed(ty) }
    }

    fn composed(&mut self, ty: &Ty) -> Node {
        let (text, types) = self.one_of(&ty.literals());
        let children = types.iter().map(|part| self.expression(part)).collect();
        Node::new(Kind::Expression(ty.clone()), text, children)
    }

    /// What the program's forms offer.
    fn featured(&mut self, ty: &Ty) -> Option<Node> {
        let may_ask = matches!(&self.scope.returns, Some(Some(output)) if output.is_option());
        match self.below(8) {
            _ if self.scope.is_constant => None,
            0 | 1 if may_ask => Some(expression!(ty, "§?", self.expression(&ty.clone().option()))),
            2 | 3 => self.looked_up(ty),
            _ => self.closure_call(ty),
        }
        .or_else(|| self.templated(ty))
    }

    fn compound(&mut self, ty: &Ty) -> Option<Node> {
        if self.chance(if ty.form().is_some() { 0.5 } else { 0.25 })
            && let Some(found) = self.featured(ty)
        {
            return Some(found);
        }
        let choice = self.below(24);
        if self.scope.is_constant {
            return Some(match choice {
                0..3 => {
                    let (test, then) = (self.expression(&Ty::Bool), self.expression(ty));
                    expression!(ty, "if § {{ § }} else {{ § }}", test, then, self.expression(ty))
                }
                3..9 if *ty == USIZE => self.constant_call(),
                _ => self.of_its_type(ty),
            });
        }
        Some(match choice {
            0..3 => self.branch(Some(ty)),
            3 | 4 => self.choice(Some(ty)),
            5 | 6 => expression!(ty, "§", self.block(Some(ty))),
            7 => self.with_breaks(ty)?,
            8 | 9 => self.consumed(ty)?,
            10 | 11 => self.call(ty)?,
            12 => {
                let whole = self.any_type();
                let whole =
                    if whole.holds(ty) && whole != *ty { whole } else { ty.clone().array(2) };
                let value = self.expression(&whole);
                expression!(ty, "§", self.within(value, &whole, ty, Use::Read))
            }
            13 if ty.has_record() || self.chance(0.5) => {
                expression!(ty, "*&§", self.expression(ty))
            }
            13 => expression!(ty, "§.clone()", self.expression(ty)),
            14 if !ty.is_generic() => self.constant(ty),
            15 | 16 if ty.is_number() || *ty == Ty::Bool => self.led_by_a_block(ty),
            _ => self.of_its_type(ty),
        })
    }

    /// An operator whose left operand would end a statement, and which could start the next one.
    fn led_by_a_block(&mut self, ty: &Ty) -> Node {
        let of = if ty.is_number() { ty.clone() } else { self.scalar_where(Ty::is_signed) };
        let left = match self.below(3) {
            0 => self.branch(Some(&of)),
            1 => self.choice(Some(&of)),
            _ => expression!(of, "§", self.block(Some(&of))),
        };
        let difference = expression!(of, "§ - §", left, self.expression(&of));
        if ty.is_number() {
            return difference;
        }
        let (first, operator) = (self.expression(ty), self.one_of(&["&&", "||"]));
        expression!(ty, "§ {operator} § > §", first, difference, self.literal(&of))
    }

    fn constant_call(&mut self) -> Node {
        let argument = self.constant(&USIZE);
        match self.below(4) {
            0 => expression!(USIZE, "fussy(§)", argument),
            1 => expression!(USIZE, "THREE + §", argument),
            _ => expression!(USIZE, "tri(§, §)", argument, self.constant(&USIZE)),
        }
    }

    /// What only this type has.
    fn of_its_type(&mut self, ty: &Ty) -> Node {
        let varies = !self.scope.is_constant;
        match ty {
            _ if *ty == I32 && self.chance(0.1) => expression!(ty, "TABLE[§]", self.index(6)),
            _ if *ty == USIZE && self.chance(0.15) => self.constant_call(),
            Ty::Integer(_) | Ty::Float(_) => self.number(ty),
            Ty::Bool => match self.below(10) {
                0..4 => self.test(),
                4 => expression!(ty, "!§", self.expression(ty)),
                5 if varies => self.matches(),
                _ => {
                    let operator = self.one_of(&["&&", "&&", "||", "||", "&", "|", "^"]);
                    expression!(ty, "§ {operator} §", self.expression(ty), self.expression(ty))
                }
            },
            Ty::Enum(_) => {
                let name = self.one_of(&["min", "max"]);
                expression!(ty, "std::cmp::{name}(§, §)", self.expression(ty), self.expression(ty))
            }
            Ty::Array(element, len) => match self.below(4) {
                0 => expression!(ty, "[§; {len}]", self.expression(element)),
                1 | 2 if varies && (!ty.is_large() || self.scope.loops == 0) => {
                    self.scoped(|this| {
                        this.scope.loops += usize::from(ty.is_large());
                        this.built_array(element, *len)
                    })
                }
                _ => self.composed(ty),
            },
            Ty::Named("Hit", _) => match self.below(5) {
                0 => expression!(
                    ty,
                    "Hit {{ n: §, ..§ }}",
                    self.expression(&I32),
                    self.expression(ty)
                ),
                1 => expression!(
                    ty,
                    "Hit {{ ok: §, x: §, ..ORIGIN }}",
                    self.expression(&Ty::Bool),
                    self.expression(&F32)
                ),
                2 => {
                    expression!(ty, "Hit::new(§, §)", self.expression(&F32), self.expression(&I32))
                }
                3 => expression!(ty, "§.shifted(§)", self.expression(ty), self.expression(&F32)),
                _ => self.composed(ty),
            },
            _ => self.composed(ty),
        }
    }

    fn call(&mut self, ty: &Ty) -> Option<Node> {
        if let Some(at) = self.helpers.iter().position(|helper| helper.output == *ty) {
            return Some(expression!(ty, "§", self.helper_call(at)?));
        }
        let has_targets = self.scope.has_targets;
        Some(match (ty, self.below(4)) {
            (_, 0 | 1) if let Some(found) = self.looked_up(ty) => found,
            (Ty::Bool, _) => {
                expression!(ty, "§.above(§)", self.expression(&HIT), self.expression(&F32))
            }
            (Ty::Float(_), _) => expression!(ty, "tame::<{ty}>(§)", self.operand(ty)),
            (Ty::Integer(_), 0) if has_targets => expression!(ty, "row.get() as {ty}"),
            (Ty::Integer(_), 1) => {
                let (hit, _) = self.place(&HIT, Use::Write)?;
                expression!(ty, "§.count(§) as {ty}", hit, self.expression(&I32))
            }
            (Ty::Integer(_), 2) => {
                expression!(ty, "next(&mut §) as {ty}", self.place(&I32, Use::Write)?.0)
            }
            (Ty::Integer(_), _) if self.chance(0.5) => {
                let array = self.array_type();
                expression!(ty, "§.len() as {ty}", self.expression(&array))
            }
            (Ty::Integer(_), _) => {
                expression!(ty, "ends(&§) as {ty}", self.expression(&I32.array(5)))
            }
            _ => return None,
        })
    }
}
