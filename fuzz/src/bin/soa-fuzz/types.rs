//! The types of generated values. The named ones are in the library's `world`.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Integer(&'static str),
    Float(&'static str),
    Bool,
    /// Its variants are `A`, `B` and `C`.
    Enum(&'static str),
    Array(Box<Ty>, usize),
    Tuple(Vec<Ty>),
    Hit,
    Pair,
}

pub const INTEGERS: [&str; 10] =
    ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "usize", "isize"];

pub const I32: Ty = Ty::Integer("i32");
pub const U32: Ty = Ty::Integer("u32");
pub const USIZE: Ty = Ty::Integer("usize");
pub const F32: Ty = Ty::Float("f32");
/// The type parameter of a helper with an `R: Real`.
pub const REAL: Ty = Ty::Float("R");

impl Ty {
    pub fn array(self, len: usize) -> Self {
        Self::Array(self.into(), len)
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

    pub fn has_record(&self) -> bool {
        matches!(self, Self::Hit | Self::Pair) || self.parts().iter().any(|(_, ty)| ty.has_record())
    }

    /// The fields of a tuple or a record, or the elements of an array, each with its name or index.
    pub fn parts(&self) -> Vec<(String, Ty)> {
        let numbered = |types: Vec<Ty>| (0..).map(|at: usize| at.to_string()).zip(types).collect();
        match self {
            Self::Array(element, len) => numbered(vec![(**element).clone(); *len]),
            Self::Tuple(types) => numbered(types.clone()),
            Self::Pair => numbered(vec![Self::Integer("u16"), Self::Integer("i64")]),
            Self::Hit => vec![("x".into(), F32), ("n".into(), I32), ("ok".into(), Self::Bool)],
            _ => Vec::new(),
        }
    }

    /// Whether `part` is this type or inside it.
    pub fn holds(&self, part: &Ty) -> bool {
        self == part || self.parts().iter().any(|(_, ty)| ty.holds(part))
    }

    /// With `float` in place of [`REAL`].
    pub fn given(&self, float: &Ty) -> Self {
        match self {
            _ if *self == REAL => float.clone(),
            Self::Array(element, len) => element.given(float).array(*len),
            Self::Tuple(types) => Self::Tuple(types.iter().map(|ty| ty.given(float)).collect()),
            _ => self.clone(),
        }
    }

    /// A literal or a pattern of this type, from those of all its [`parts`](Self::parts).
    pub fn compose(&self, parts: &[String]) -> String {
        match self {
            Self::Array(..) => format!("[{}]", parts.join(", ")),
            Self::Hit => format!("Hit {{ x: {}, n: {}, ok: {} }}", parts[0], parts[1], parts[2]),
            Self::Pair => format!("Pair({})", parts.join(", ")),
            _ => format!("({},)", parts.join(", ")),
        }
    }

    /// The plainest expression.
    pub fn simplest(&self) -> String {
        match self {
            _ if *self == REAL => "R::ONE".into(),
            Self::Integer(name) | Self::Float(name) => format!("1_{name}"),
            Self::Bool => "true".into(),
            Self::Enum(name) => format!("{name}::B"),
            _ => self.compose(&Vec::from_iter(self.parts().iter().map(|(_, ty)| ty.simplest()))),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(name) | Self::Float(name) | Self::Enum(name) => f.write_str(name),
            Self::Bool => f.write_str("bool"),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Tuple(types) => {
                f.write_str(&self.compose(&Vec::from_iter(types.iter().map(Ty::to_string))))
            }
            Self::Hit => f.write_str("Hit"),
            Self::Pair => f.write_str("Pair"),
        }
    }
}
