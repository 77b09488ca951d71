//! The order in `a[i] += b`. Rust evaluates `b` first if both are of primitive types, as a lifted
//! function always does, and `i` first otherwise. Where types might decide, the order must not
//! matter.

use proc_macro2::TokenStream;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Ident, Pat};

use super::analysis::{bare_name, for_each, may_assign, names_in, ungrouped};
use super::{Binding, Lifter};
use crate::paths::private_at;

impl Lifter<'_> {
    /// Whether an operator with `source` on its right may be a trait's method to rustc.
    pub(super) fn may_be_overloaded(&self, source: &Expr) -> bool {
        !self.scalar_parameters.is_empty() || self.is_reference(source)
    }

    /// The lifted statements for `source` and for the indices of `target`, each of which compiles only
    /// if it changes nothing that the other reads. Only types tell what a call changes.
    pub(super) fn independent(
        &mut self,
        source: &Expr,
        target: &Expr,
        for_source: TokenStream,
        for_indices: TokenStream,
    ) -> (TokenStream, TokenStream) {
        let mut indices = Vec::new();
        for_each(target, |part| {
            if let Expr::Index(element) = part {
                indices.push((*element.index).clone());
            }
        });
        let indices = parse_quote!((#(#indices,)*));
        (self.holding(&indices, source, for_source), self.holding(source, &indices, for_indices))
    }

    /// `lifted`, which evaluates `other`, with all that `reader` reads borrowed.
    fn holding(&mut self, reader: &Expr, other: &Expr, lifted: TokenStream) -> TokenStream {
        let mut places = Places { lifter: self, found: Vec::new(), inner_names: Vec::new() };
        places.visit_expr(reader);
        let places = places.found;
        let Some(reader_span) = places.first().map(Spanned::span).filter(|_| may_assign(other))
        else {
            return lifted;
        };
        let (held, soa) = (self.fresh("held"), private_at(reader_span));
        quote_spanned!(reader_span=> let #held = (#(&#places,)*); #lifted #soa::still_needed(#held);)
    }
}

/// Collects the variables that can change, each with the fields that follow it.
struct Places<'a, 'b> {
    lifter: &'a Lifter<'b>,
    found: Vec<Expr>,
    /// What closures and patterns have bound so far, which may shadow a variable.
    inner_names: Vec<Ident>,
}

impl Visit<'_> for Places<'_, '_> {
    fn visit_pat(&mut self, pattern: &Pat) {
        self.inner_names.extend(names_in(pattern));
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let mut root = ungrouped(expr);
        while let Expr::Field(field) = root {
            root = ungrouped(&field.base);
        }
        match self.lifter.binding(root) {
            _ if bare_name(root).is_some_and(|name| self.inner_names.contains(name)) => {}
            Some(Binding::Variable { .. } | Binding::Exclusive) => self.found.push(expr.clone()),
            _ => visit::visit_expr(self, expr),
        }
    }
}
