//! Literals, and the operators and methods of numbers.
//!
//! The elementary functions are left out, since the plain function takes them from the system.

use super::{Access, Generator};
use crate::tree::Node;
use crate::types::{F32, REAL, Ty, U32};

/// `value as ty`, as far as an `R: Real` can be written so.
pub fn converted(value: Node, from: &Ty, ty: &Ty) -> Node {
    let value =
        if *from == REAL { expression!(Ty::Float("f64"), "§.to_f64()", value) } else { value };
    if *ty == REAL {
        expression!(ty, "R::lit(§ as f64)", value)
    } else {
        expression!(ty, "§ as {ty}", value)
    }
}

impl Generator {
    pub(super) fn literal(&mut self, ty: &Ty) -> Node {
        let (is_negative, is_edge) = (ty.is_signed() && self.chance(0.25), self.chance(0.15));
        let sign = if is_negative { "-" } else { "" };
        let text = match ty {
            Ty::Integer(_) if is_edge => {
                let edge = self.one_of(&["MAX", "MIN", "MAX / 2 + 1", "MAX / 3"]);
                format!("{ty}::{edge}")
            }
            Ty::Integer(_) => {
                format!("{sign}{}_{ty}", self.one_of(&[0, 1, 1, 2, 2, 3, 5, 7, 33, 100]))
            }
            Ty::Float(_) if is_edge => {
                format!("{sign}{ty}::{}", self.one_of(&["NAN", "INFINITY", "MAX", "EPSILON"]))
            }
            _ if *ty == REAL => format!("R::lit({sign}{:?})", self.one_of(&[0.0, 0.1, 1.0, 2.5])),
            Ty::Float(_) => {
                format!("{sign}{:?}_{ty}", self.one_of(&[0.0, 0.1, 0.5, 1.0, 2.0, 2.5, 5e9]))
            }
            Ty::Bool => self.chance(0.5).to_string(),
            Ty::Enum(_) => format!("{ty}::{}", self.one_of(&ty.variants())),
            _ => unreachable!("only scalars have literals"),
        };
        expression!(ty, "{text}")
    }

    /// A right operand, where a literal needs no suffix.
    pub(super) fn operand(&mut self, ty: &Ty) -> Node {
        match ty {
            Ty::Integer(_) | Ty::Float(_) if *ty != REAL && self.chance(0.15) => {
                let (whole, point) =
                    (1 + self.below(4), if matches!(ty, Ty::Float(_)) { ".5" } else { "" });
                expression!(ty, "{whole}{point}")
            }
            _ if ty.is_option() && self.chance(0.2) => expression!(ty, "None"),
            _ => self.expression(ty),
        }
    }

    /// An operator that takes and gives a `ty`, with its right operand.
    pub(super) fn operation(&mut self, ty: &Ty) -> (&'static str, Node) {
        let operator = match ty {
            Ty::Bool => self.one_of(&["&", "|", "^"]),
            Ty::Float(_) => self.one_of(&["+", "-", "-", "*", "*", "/", "%"]),
            _ => self.one_of(&["+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^", "<<", ">>"]),
        };
        let right = match (operator, ty) {
            ("<<" | ">>", _) => {
                let count = self.integer_type();
                self.expression(&count)
            }
            ("/" | "%", Ty::Integer(_)) => self.divisor(ty),
            _ => self.reference(ty).unwrap_or_else(|| self.operand(ty)),
        };
        (operator, right)
    }

    /// The name of a `&` reference, which an operator takes as it does the value.
    fn reference(&mut self, ty: &Ty) -> Option<Node> {
        let is_wanted = *ty != REAL && !self.scope.is_constant && self.chance(0.5);
        let mut variables = self.scope.variables.iter();
        let found =
            variables.rfind(|variable| variable.ty == *ty && variable.access == Access::Shared);
        found.filter(|_| is_wanted).map(|super::Variable { name, .. }| part!("{name}"))
    }

    pub(super) fn divisor(&mut self, ty: &Ty) -> Node {
        let divisor = self.operand(ty);
        if self.chance(0.2) { divisor } else { expression!(ty, "§ | 1", divisor) }
    }

    pub(super) fn number(&mut self, ty: &Ty) -> Node {
        match self.below(12) {
            0..6 => {
                let (left, (operator, right)) = (self.expression(ty), self.operation(ty));
                expression!(ty, "§ {operator} §", left, right)
            }
            6 if ty.is_signed() => expression!(ty, "-§", self.expression(ty)),
            6 => expression!(ty, "!§", self.expression(ty)),
            7 | 8 => self.cast(ty),
            9 if self.chance(0.3) => {
                let x = self.expression(ty);
                let bounds = match self.below(4) {
                    0 => Node::list(vec![self.expression(ty), self.expression(ty)], ", "),
                    _ => {
                        let one = ty.simplest();
                        part!("{one}, {one} + {one}")
                    }
                };
                expression!(ty, "§.clamp(§)", x, bounds)
            }
            _ if matches!(ty, Ty::Float(_)) => self.float_method(ty),
            _ => self.integer_method(ty),
        }
    }

    pub(super) fn cast(&mut self, ty: &Ty) -> Node {
        let is_float = matches!(ty, Ty::Float(_));
        let from = self.scalar_where(|from| from.is_number() || !is_float);
        let value = self.expression(&from);
        match from {
            Ty::Bool | Ty::Integer("u8")
                if ![Ty::Integer("i8"), REAL].contains(ty) && self.chance(0.5) =>
            {
                expression!(ty, "{ty}::from(§)", value)
            }
            _ => converted(value, &from, ty),
        }
    }

    fn integer_method(&mut self, ty: &Ty) -> Node {
        let of_two = [
            "min",
            "max",
            "wrapping_add",
            "wrapping_sub",
            "wrapping_mul",
            "saturating_add",
            "saturating_sub",
        ];
        if *ty == U32 && self.chance(0.4) {
            let of = self.integer_type();
            let method = self.one_of(&["count_ones", "leading_zeros", "trailing_zeros"]);
            return expression!(ty, "§.{method}()", self.expression(&of));
        }
        let (x, name) = (self.expression(ty), self.one_of(&of_two));
        match self.below(9) {
            0 => expression!(ty, "§.pow(§ % 12)", x, self.expression(&U32)),
            1 => {
                let name = self.one_of(&["div_euclid", "rem_euclid"]);
                expression!(ty, "§.{name}(§)", x, self.divisor(ty))
            }
            2 if ty.is_signed() => {
                let name = self.one_of(&["abs", "signum", "unsigned_abs"]);
                expression!(ty, "§.{name}() as {ty}", x)
            }
            2 => expression!(ty, "§.div_ceil(§)", x, self.divisor(ty)),
            3 => expression!(ty, "§.abs_diff(§) as {ty}", x, self.operand(ty)),
            4 => expression!(ty, "{ty}::{name}(§, §)", x, self.operand(ty)),
            5 => {
                let name = self.one_of(&["min", "max"]);
                expression!(ty, "std::cmp::{name}(§, §)", x, self.operand(ty))
            }
            _ => expression!(ty, "§.{name}(§)", x, self.operand(ty)),
        }
    }

    fn float_method(&mut self, ty: &Ty) -> Node {
        let x = self.expression(ty);
        let of_one = ["abs", "signum", "sqrt", "recip", "floor", "ceil", "trunc", "round"];
        let more = ["round_ties_even", "fract", "to_radians", "to_degrees"];
        let name = self.one_of(&[&of_one[..], &more].concat());
        match self.below(9) {
            // Rust does not say which of two zeros is the lesser.
            0 => expression!(ty, "§.min(§) + {ty}::ZERO", x, self.operand(ty)),
            1 => expression!(ty, "§.max(§) + {ty}::ZERO", x, self.operand(ty)),
            2 => expression!(ty, "§.copysign(tame(§))", x, self.expression(ty)),
            3 => expression!(ty, "§.rem_euclid(§)", x, self.operand(ty)),
            4 if *ty == F32 => expression!(ty, "f32::from_bits(tame(§).to_bits() ^ 1 << 31)", x),
            5 => expression!(ty, "{ty}::{name}(§)", x),
            _ => expression!(ty, "§.{name}()", x),
        }
    }

    /// A `bool` from numbers or enums.
    pub(super) fn test(&mut self) -> Node {
        let ty = self.scalar_where(|_| true);
        let (x, operator) =
            (self.expression(&ty), self.one_of(&["==", "!=", "<", "<=", ">", ">="]));
        match (&ty, self.below(8)) {
            (Ty::Float(_), 0) => {
                let name = self.one_of(&["is_nan", "is_finite", "is_infinite"]);
                expression!(Ty::Bool, "§.{name}()", x)
            }
            (Ty::Float(_), 1) => expression!(Ty::Bool, "tame(§).is_sign_negative()", x),
            (Ty::Integer(_), 0) if !ty.is_signed() => {
                expression!(Ty::Bool, "§.is_multiple_of(§)", x, self.operand(&ty))
            }
            (_, 2) => {
                let (limits, end) = (self.one_of(&["..", "..="]), self.operand(&ty));
                expression!(Ty::Bool, "(§ {limits} §).contains(&§)", x, end, self.expression(&ty))
            }
            _ => expression!(Ty::Bool, "§ {operator} §", x, self.operand(&ty)),
        }
    }
}
