//! Picks types.

use super::Generator;
use crate::declarations::DECLARATIONS;
use crate::forms::Form;
use crate::types::{Bindings, F32, HIT, I32, INTEGERS, REAL, RECORD, Ty};

/// Whether the variable `letter` of a table may stand for `ty`.
pub fn admits(letter: &str, ty: &Ty) -> bool {
    let is_all = |fits: fn(&Ty) -> bool| !ty.mentions(&|ty| !fits(ty));
    let is_integer = matches!(ty, Ty::Integer(_));
    match letter {
        "A" | "B" => !matches!(ty, Ty::Size(_) | Ty::List(_)) && *ty != Ty::Tuple(Vec::new()),
        "I" => is_integer,
        "S" => is_integer && ty.is_signed(),
        "U" => is_integer && !ty.is_signed(),
        "F" => matches!(ty, Ty::Float(_)),
        // A float that is no type parameter.
        "D" => matches!(ty, Ty::Float(_)) && *ty != REAL,
        "H" => matches!(ty, Ty::Named("f16" | "bf16", _)),
        "K" | "M" | "N" => matches!(ty, Ty::Size(..=6)),
        // It has `Default`.
        "Z" => (ty.is_number() && *ty != REAL) || *ty == Ty::Bool,
        // These have `PartialEq`, `PartialOrd` and `Ord`.
        "E" => {
            !ty.is_scalar()
                && is_all(|ty| {
                    !matches!(ty.form(), Some(Form::Generics | Form::Foreign | Form::StoredAs))
                })
        }
        "O" => {
            admits("E", ty)
                && is_all(|ty| !matches!(ty.form(), Some(Form::Linalg | Form::Bitflags)))
        }
        "Q" => {
            admits("A", ty)
                && is_all(|ty| matches!(ty, Ty::Integer(_) | Ty::Bool | Ty::Enum(_) | Ty::Tuple(_)))
        }
        _ => panic!("no table has the variable {letter}"),
    }
}

impl Generator {
    pub(super) fn any_scalar(&mut self) -> Ty {
        match self.below(12) {
            _ if self.tries(Form::Ordering, 0.1) => Ty::Enum("Ordering"),
            0..6 => Ty::Integer(self.one_of(&INTEGERS)),
            6 => I32,
            7 | 8 => F32,
            9 => Ty::Float("f64"),
            10 => Ty::Bool,
            _ => Ty::Enum(self.one_of(&["Kind", "Grade"])),
        }
    }

    pub(super) fn scalar_where(&mut self, fits: impl Fn(&Ty) -> bool) -> Ty {
        loop {
            let at = self.below(4);
            let ty = self.palette.get(at).cloned().unwrap_or_else(|| self.any_scalar());
            if fits(&ty) {
                return ty;
            }
        }
    }

    pub(super) fn integer_type(&mut self) -> Ty {
        self.scalar_where(|ty| matches!(ty, Ty::Integer(_)))
    }

    /// That of a short array.
    pub(super) fn array_type(&mut self) -> Ty {
        match self.below(7) {
            0 => I32.array(5),
            1 => F32.array(3),
            2 => Ty::Integer("u8").array(2).array(2),
            3 => self.one_of(&[HIT, Ty::Tuple(vec![I32, Ty::Bool])]).array(2),
            4 if let Some(element) = self.featured_type()
                && !element.is_large() =>
            {
                element.array(2)
            }
            _ => self.scalar_where(|_| true).array(self.one_of(&[1, 2, 3, 4, 6])),
        }
    }

    pub(super) fn large_array_type(&mut self) -> Ty {
        match self.below(6) {
            0 => self.scalar_where(|_| true).array(9).array(9),
            1 => self.one_of(&[HIT, Ty::Tuple(vec![I32, Ty::Bool]), F32.array(3)]).array(40),
            2 if self.has(Form::Options) => I32.option().array(40),
            _ => self.scalar_where(|_| true).array(self.one_of(&[40, 70, 100])),
        }
    }

    /// A type that one of the program's forms brings. That of a variable is preferred, so that values meet.
    fn featured_type(&mut self) -> Option<Ty> {
        let mut types =
            Vec::from_iter(self.scope.variables.iter().map(|variable| variable.ty.clone()));
        types.retain(|ty| ty.form().is_some() && !matches!(ty, Ty::List(_)));
        // No `T` is a constant.
        types.retain(|ty| !(self.scope.is_constant && ty.is_generic()));
        if !types.is_empty() && self.chance(0.6) {
            return Some(self.one_of(&types));
        }
        if self.tries(Form::LargeArrays, 0.2) {
            return Some(self.large_array_type());
        }
        let found =
            DECLARATIONS.iter().filter(|found| found.form.is_some_and(|form| self.has(form)));
        let found = Vec::from_iter(found.map(|found| found.ty));
        let pattern = (!found.is_empty()).then(|| self.one_of(&found))?;
        Some(self.instance(&Ty::parse(pattern), &mut Bindings::new()))
    }

    pub(super) fn any_type(&mut self) -> Ty {
        match self.below(15) {
            0 => self.array_type(),
            1 => Ty::Tuple(vec![self.any_type(), self.scalar_where(|_| true)]),
            2 => self.one_of(&[HIT, Ty::parse("Pair")]),
            3..7 if let Some(ty) = self.featured_type() => ty,
            7 | 8 if self.scope.is_generic && !self.scope.is_constant => RECORD,
            _ => self.scalar_where(|_| true),
        }
    }

    /// `pattern`, with a type picked for each variable that `bindings` lacks.
    pub(super) fn instance(&mut self, pattern: &Ty, bindings: &mut Bindings) -> Ty {
        for argument in pattern.arguments().1 {
            self.instance(&argument, bindings);
        }
        while let Some(letter) = pattern.given(bindings).variable() {
            let ty = match letter {
                "H" => Ty::parse(self.one_of(&["f16", "bf16"])),
                "K" | "M" | "N" => Ty::Size(self.one_of(&[1, 2, 2, 2, 3, 3, 3, 4])),
                "F" | "D" if self.chance(0.6) => F32,
                // Picking among all types until one fits might never end, as many have such a variable.
                "I" | "S" | "U" | "F" | "D" | "Z" => self.scalar_where(|ty| admits(letter, ty)),
                _ => self.any_type(),
            };
            if admits(letter, &ty) {
                bindings.push((pattern.clone(), ty));
            }
        }
        pattern.given(bindings)
    }
}
