//! A generated program as a tree of text, and how it is printed.

use std::collections::BTreeSet;

use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};

use crate::forms::Form;
use crate::types::Ty;

/// What a node is, which says what a shrinker may put in its place.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Expression(Ty),
    Statement,
    /// A helper or an arm, which can be left out.
    Optional,
    /// A place, a list of statements or any other part.
    Part,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    /// Rust, with a `§` for each child, or a `¶` for one that is a macro's argument.
    pub text: String,
    pub children: Vec<Node>,
    /// Those that it shows itself, apart from its children.
    shown: Vec<Form>,
}

/// A [`Node`] of some kind, from a format string and the children for its `§`s.
macro_rules! node {
    ($kind:expr, $text:literal $(, $child:expr)* $(,)?) => {
        $crate::tree::Node::new($kind, format!($text), vec![$($child),*])
    };
}

macro_rules! expression {
    ($ty:expr, $($rest:tt)*) => { node!($crate::tree::Kind::Expression($ty.clone()), $($rest)*) };
}

macro_rules! statement {
    ($($rest:tt)*) => { node!($crate::tree::Kind::Statement, $($rest)*) };
}

macro_rules! optional {
    ($($rest:tt)*) => { node!($crate::tree::Kind::Optional, $($rest)*) };
}

macro_rules! part {
    ($($rest:tt)*) => { node!($crate::tree::Kind::Part, $($rest)*) };
}

impl Node {
    pub fn new(kind: Kind, text: String, children: Vec<Node>) -> Self {
        Self { kind, text, children, shown: Vec::new() }
    }

    pub fn list(children: Vec<Node>, separator: &str) -> Self {
        Self::new(Kind::Part, vec!["§"; children.len()].join(separator), children)
    }

    pub fn showing(mut self, form: impl Into<Option<Form>>) -> Self {
        self.shown.extend(form.into());
        self
    }

    pub fn forms(&self) -> BTreeSet<Form> {
        self.children.iter().flat_map(Self::forms).chain(self.shown.iter().copied()).collect()
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.text.contains(name) || self.children.iter().any(|child| child.mentions(name))
    }

    pub fn size(&self) -> usize {
        self.text.len() + self.children.iter().map(Self::size).sum::<usize>()
    }

    /// With parentheses around every expression.
    fn bracketed(&self) -> String {
        let (mut text, mut children) = (String::new(), self.children.iter());
        for letter in self.text.chars() {
            match letter {
                '§' | '¶' => {
                    let child = children.next().expect("a child for each hole");
                    text += &if letter == '§' { child.bracketed() } else { child.argument() };
                }
                _ => text.push(letter),
            }
        }
        if matches!(self.kind, Kind::Expression(_)) { format!("({text})") } else { text }
    }

    fn argument(&self) -> String {
        let mut expr = parse(&self.bracketed());
        Unbracket.visit_expr_mut(&mut expr);
        expr.to_token_stream().to_string()
    }

    /// Items on one line, with only the parentheses that Rust needs, which syn puts back.
    pub fn items(&self) -> String {
        let mut file = parse(&self.bracketed());
        Unbracket.visit_file_mut(&mut file);
        file.to_token_stream().to_string()
    }
}

fn parse<T: syn::parse::Parse>(text: &str) -> T {
    syn::parse_str(text).unwrap_or_else(|error| panic!("the generator wrote `{text}`: {error}"))
}

struct Unbracket;

impl VisitMut for Unbracket {
    fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
        while let syn::Expr::Paren(paren) = expr {
            *expr = std::mem::replace(&mut paren.expr, syn::Expr::PLACEHOLDER);
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}

#[test]
fn only_the_parentheses_that_rust_needs_are_printed() {
    let name = |name: &str| expression!(Ty::Bool, "{name}");
    let branch =
        || expression!(Ty::Bool, "if § {{ § }} else {{ § }}", name("c"), name("x"), name("y"));
    let either = expression!(Ty::Bool, "§ | §", branch(), name("z"));
    let both = expression!(Ty::Bool, "§ && §", name("a"), either.clone());
    let masked = expression!(Ty::Bool, "§ & §", name("a"), either);
    assert_eq!(
        part!("fn f() {{ §; §; }}", both, masked).items(),
        "fn f () { a && if c { x } else { y } | z ; a & (if c { x } else { y } | z) ; }"
    );
}
