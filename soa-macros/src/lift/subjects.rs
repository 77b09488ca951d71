//! The *subject* of a pattern: the matched value, as an expression that can be repeated.
//!
//! A lifted function cannot keep a reference in a tuple. So a subject spells out its tuples and
//! references, as in `(a, &mut *b)`, and patterns take those apart before anything is lifted.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Expr, ExprMatch, Pat, UnOp};

use super::analysis::{bare_name, count, may_assign, names_in, ungrouped};
use super::{Binding, Lifter};
use crate::listing::vec_of;

/// How the parts of a subject are handed out.
#[derive(Clone, Copy, PartialEq)]
pub enum Borrow {
    None,
    Shared,
    Exclusive,
}

impl ToTokens for Borrow {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::None => {}
            Self::Shared => tokens.extend(quote!(&)),
            Self::Exclusive => tokens.extend(quote!(&mut)),
        }
    }
}

/// What lies behind all the `&` and `&mut` of `expr`.
pub fn peel(expr: &Expr) -> (Borrow, &Expr) {
    let Expr::Reference(reference) = ungrouped(expr) else {
        return (Borrow::None, ungrouped(expr));
    };
    let (inner, value) = peel(&reference.expr);
    let is_shared = reference.mutability.is_none() || inner == Borrow::Shared;
    (if is_shared { Borrow::Shared } else { Borrow::Exclusive }, value)
}

/// What the reference `expr` points to.
pub fn dereferenced(expr: &Expr) -> Expr {
    match ungrouped(expr) {
        Expr::Reference(reference) => (*reference.expr).clone(),
        other => parse_quote!(*#other),
    }
}

/// The variable that the place `expr` is part of.
pub fn root_of(expr: &Expr) -> Option<&Expr> {
    match ungrouped(expr) {
        Expr::Field(field) => root_of(&field.base),
        Expr::Index(element) => root_of(&element.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => root_of(&unary.expr),
        other => bare_name(other).map(|_| other),
    }
}

impl Lifter<'_> {
    /// How the local that `expr` names borrows, if it is a reference.
    pub(super) fn borrow_of(&self, expr: &Expr) -> Borrow {
        match self.binding(expr) {
            Some(Binding::Shared) => Borrow::Shared,
            Some(Binding::Exclusive | Binding::InItem(_)) => Borrow::Exclusive,
            Some(Binding::List(borrow)) => *borrow,
            _ => Borrow::None,
        }
    }

    /// Adds the code that evaluates `expr` to `setup`. The pattern will shadow the names `hidden`.
    pub(super) fn subject(
        &mut self,
        expr: &Expr,
        hidden: &[Ident],
        setup: &mut TokenStream,
    ) -> Expr {
        match ungrouped(expr) {
            Expr::Tuple(tuple) => {
                let parts =
                    vec_of(tuple.elems.iter().map(|part| self.subject(part, hidden, setup)));
                parse_quote!((#(#parts,)*))
            }
            // A copy is as good, and leaves no borrow behind. In a lifted function that would last
            // through all arms and rounds, also those in which the plain function is done with it.
            Expr::Reference(reference) if reference.mutability.is_none() => {
                let inner = self.subject(&reference.expr, hidden, setup);
                parse_quote!(&#inner)
            }
            // Under a new name, all of it would be borrowed, and not just what the pattern binds.
            _ if let Some(name) = bare_name(expr).filter(|name| !hidden.contains(name))
                && self.borrow_of(expr) != Borrow::None =>
            {
                self.named_subject(name)
            }
            _ => {
                let name = self.evaluated(expr, setup);
                if matches!(self.binding(&parse_quote!(#name)), Some(Binding::Fixed)) {
                    // What is read from a variable gets the user's name in GPU source.
                    self.bind(&name, Binding::Variable { depth: self.depth() });
                }
                self.named_subject(&name)
            }
        }
    }

    /// Whether `expr` is a `&mut` to a variable's field, which each arm can borrow anew. One arm may then
    /// assign to it before another uses it, as in the plain function.
    pub(super) fn is_borrowed_in_place(&self, expr: &Expr, hidden: &[Ident]) -> bool {
        let Expr::Reference(reference) = ungrouped(expr) else { return false };
        let root = root_of(&reference.expr).filter(|root| {
            matches!(self.binding(root), Some(Binding::Variable { .. } | Binding::Exclusive))
        });
        reference.mutability.is_some()
            && root.and_then(bare_name).is_some_and(|name| !hidden.contains(name))
            && count(&reference.expr, |part| matches!(part, Expr::Index(_))) == 0
    }

    /// The place that `choice` matches, if a guard may change it, which a copy would not show to the
    /// later arms. Its indices are evaluated in `setup`.
    pub(super) fn changing_subject(
        &mut self,
        choice: &ExprMatch,
        setup: &mut TokenStream,
    ) -> Option<Expr> {
        let mut place = ungrouped(&choice.expr).clone();
        let root =
            root_of(&choice.expr).filter(|_| self.borrow_of(&choice.expr) == Borrow::None)?;
        let name = bare_name(root)?.clone();
        let may_change = |arm: &syn::Arm| {
            matches!(&arm.pat, Pat::Guard(guarded)
            if may_assign(&guarded.guard) && count(&guarded.guard, |part| bare_name(part) == Some(&name)) > 0)
        };
        let is_variable = matches!(self.binding(root), Some(Binding::Variable { .. }));
        if (!is_variable && self.borrow_of(root) != Borrow::Exclusive)
            || self.is_list(&place)
            || !choice.arms.iter().any(may_change)
        {
            return None;
        }
        let hides = |names: Vec<Ident>| names.len() > 1 && names.contains(&name);
        if let Some(arm) = choice.arms.iter().find(|arm| hides(names_in(&arm.pat))) {
            let message = format!(
                "a guard may change `{name}`, so this pattern must give its part another name"
            );
            self.errors.on(&arm.pat, message);
        }
        self.name_indices(&mut place, setup);
        // An index that is out of range faults whether or not an arm reads the place.
        setup.extend(self.source(quote!(#place;)));
        Some(place)
    }

    fn name_indices(&mut self, place: &mut Expr, setup: &mut TokenStream) {
        match place {
            _ if self.is_list(place) => {
                let name = self.evaluated(place, setup);
                *place = parse_quote!(#name);
            }
            Expr::Index(element) => {
                self.name_indices(&mut element.expr, setup);
                let name = self.evaluated(&element.index, setup);
                *element.index = parse_quote!(#name);
            }
            Expr::Field(syn::ExprField { base: inner, .. })
            | Expr::Unary(syn::ExprUnary { expr: inner, .. })
            | Expr::Paren(syn::ExprParen { expr: inner, .. })
            | Expr::Group(syn::ExprGroup { expr: inner, .. }) => self.name_indices(inner, setup),
            _ => {}
        }
    }

    pub(super) fn named_subject(&self, name: &Ident) -> Expr {
        let name = parse_quote!(#name);
        match self.borrow_of(&name) {
            Borrow::None => name,
            borrow => parse_quote!(#borrow *#name),
        }
    }

    /// A new name for the value of `expr`, whose `let` is added to `setup`.
    pub(super) fn evaluated(&mut self, expr: &Expr, setup: &mut TokenStream) -> Ident {
        let name = self.fresh("evaluated");
        setup.extend(self.source(quote!(let #name = #expr;)));
        name
    }
}
