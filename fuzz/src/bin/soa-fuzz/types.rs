//! The types of generated values, and how the generator's tables write them.
//!
//! In a table, a capital letter other than `R` and `T` is a variable that stands for a type or a size.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Integer(&'static str),
    Float(&'static str),
    Bool,
    /// It has three variants, and they have no fields.
    Enum(&'static str),
    Array(Box<Ty>, usize),
    Tuple(Vec<Ty>),
    /// A slice, which only a reference can have.
    List(Box<Ty>),
    /// One that `declarations` describes, with its generic arguments, or a variable.
    Named(&'static str, Vec<Ty>),
    /// A const argument.
    Size(usize),
}

pub const INTEGERS: [&str; 10] =
    ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "usize", "isize"];

pub const I32: Ty = Ty::Integer("i32");
pub const U32: Ty = Ty::Integer("u32");
pub const USIZE: Ty = Ty::Integer("usize");
pub const F32: Ty = Ty::Float("f32");
pub const HIT: Ty = Ty::Named("Hit", Vec::new());
/// The type parameter of a helper with an `R: Real`.
pub const REAL: Ty = Ty::Float("R");
/// The type parameter of a function with a `T: Record`.
pub const RECORD: Ty = Ty::Named("T", Vec::new());

/// What variables or type parameters stand for.
pub type Bindings = Vec<(Ty, Ty)>;

/// The pieces of `text` between those of its `separator`s that are in no brackets.
pub fn split(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0;
    let pieces = text.split(|letter| {
        depth += i32::from("<[({".contains(letter)) - i32::from(">])}".contains(letter));
        depth == 0 && letter == separator
    });
    pieces.map(str::trim).filter(|piece| !piece.is_empty()).collect()
}

impl Ty {
    pub fn parse(text: &'static str) -> Self {
        let all = |list, separator| split(list, separator).into_iter().map(Self::parse).collect();
        let inside = || &text[1..text.len() - 1];
        match text {
            "f32" | "f64" | "R" => Self::Float(text),
            "bool" => Self::Bool,
            "Kind" | "Grade" | "Ordering" => Self::Enum(text),
            _ if INTEGERS.contains(&text) => Self::Integer(text),
            _ if text.starts_with('[') => Self::join("[]", all(inside(), ';')),
            _ if text.starts_with('(') => Self::Tuple(all(inside(), ',')),
            _ => match text.strip_suffix('>').and_then(|text| text.split_once('<')) {
                Some((name, arguments)) => Self::Named(name, all(arguments, ',')),
                None => text.parse().map_or(Self::Named(text, Vec::new()), Self::Size),
            },
        }
    }

    /// What builds this type from others, and those.
    pub fn arguments(&self) -> (&'static str, Vec<Ty>) {
        match self {
            Self::Array(element, len) => ("[]", vec![(**element).clone(), Self::Size(*len)]),
            Self::List(item) => ("[]", vec![(**item).clone()]),
            Self::Tuple(types) => ("()", types.clone()),
            Self::Named(name, arguments) => (name, arguments.clone()),
            _ => ("", Vec::new()),
        }
    }

    /// Undoes [`arguments`](Self::arguments).
    fn join(name: &'static str, arguments: Vec<Ty>) -> Self {
        match (name, &arguments[..]) {
            ("[]", [element, Self::Size(len)]) => element.clone().array(*len),
            ("[]", [item]) => Self::List(item.clone().into()),
            ("()", _) => Self::Tuple(arguments),
            _ => Self::Named(name, arguments),
        }
    }

    /// Its letter, if it is a variable.
    pub fn variable(&self) -> Option<&'static str> {
        match self {
            Self::Named(name, _) if name.len() == 1 && *self != RECORD => Some(name),
            _ => None,
        }
    }

    /// Whether its variables can be bound so that it is `ty`. If so, they are added to `bindings`.
    pub fn matches(&self, ty: &Ty, bindings: &mut Bindings) -> bool {
        if self.variable().is_some() {
            bindings.push((self.clone(), ty.clone()));
            return self.given(bindings) == *ty;
        }
        let ((name, ours), (other, theirs)) = (self.arguments(), ty.arguments());
        if ours.is_empty() || name != other || ours.len() != theirs.len() {
            return self == ty;
        }
        ours.iter().zip(&theirs).all(|(ours, theirs)| ours.matches(theirs, bindings))
    }

    pub fn given(&self, bindings: &[(Ty, Ty)]) -> Self {
        match (bindings.iter().find(|(variable, _)| variable == self), self.arguments()) {
            (Some((_, ty)), _) => ty.clone(),
            (_, (_, arguments)) if arguments.is_empty() => self.clone(),
            (_, (name, arguments)) => {
                Self::join(name, arguments.iter().map(|ty| ty.given(bindings)).collect())
            }
        }
    }

    /// Whether it, or any type in its name, `fits`.
    pub fn mentions(&self, fits: &impl Fn(&Ty) -> bool) -> bool {
        fits(self) || self.arguments().1.iter().any(|ty| ty.mentions(fits))
    }

    pub fn array(self, len: usize) -> Self {
        Self::Array(self.into(), len)
    }

    pub fn option(self) -> Self {
        Self::Named("Option", vec![self])
    }

    pub fn is_option(&self) -> bool {
        matches!(self, Self::Named("Option", _))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::Float(_))
    }

    pub fn is_scalar(&self) -> bool {
        self.is_number() || matches!(self, Self::Bool | Self::Enum(_))
    }

    pub fn is_signed(&self) -> bool {
        matches!(self, Self::Integer(name) | Self::Float(name) if !name.starts_with('u'))
    }

    /// Whether it is an array with too many elements to write them all.
    pub fn is_large(&self) -> bool {
        matches!(self, Self::Array(_, 9..))
    }

    pub fn has_record(&self) -> bool {
        self.mentions(&|ty| matches!(ty, Self::Named(..)) && !ty.is_option())
    }

    pub fn is_generic(&self) -> bool {
        self.mentions(&|ty| *ty == RECORD)
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |types: &[Ty]| Vec::from_iter(types.iter().map(Ty::to_string)).join(", ");
        match self {
            Self::Integer(name) | Self::Float(name) | Self::Enum(name) => f.write_str(name),
            Self::Bool => f.write_str("bool"),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Tuple(types) => write!(f, "({},)", list(types)),
            Self::List(item) => write!(f, "[{item}]"),
            Self::Named(name, arguments) if arguments.is_empty() => f.write_str(name),
            Self::Named(name, arguments) => write!(f, "{name}<{}>", list(arguments)),
            Self::Size(size) => write!(f, "{size}"),
        }
    }
}

#[test]
fn a_variable_stands_for_one_type() {
    let (pattern, mut bindings) = (Ty::parse("(Option<A>, [A; N])"), Bindings::new());
    assert!(pattern.matches(&Ty::parse("(Option<u8>, [u8; 3])"), &mut bindings));
    assert_eq!(Ty::parse("Matrix<A, N, 2>").given(&bindings).to_string(), "Matrix<u8, 3, 2>");
    assert!(!pattern.matches(&Ty::parse("(Option<u8>, [i8; 3])"), &mut Bindings::new()));
}
