//! The order in `a[i] += b`. Rust evaluates `b` first if both are of primitive types, as a lifted
//! function always does, and `i` first otherwise. Where it depends on a generic parameter or a
//! reference, the order must not matter. Elsewhere both orders are written, if it may.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Pat};

use super::analysis::{
    bare_name, for_each, has_exit, is_assignment, may_assign, names_in, ungrouped,
};
use super::places::Place;
use super::{Binding, Lifter};
use crate::paths::private_at;
use crate::walk::visit::{self, Visit};

impl Lifter<'_> {
    /// Whether an operator with `source` on its right may be a trait's method to rustc.
    pub(super) fn may_be_overloaded(&self, source: &Expr) -> bool {
        !self.scalar_parameters.is_empty() || self.is_reference(source)
    }

    /// Whether `source` or the indices of `target` may change a list that the other reads.
    pub(super) fn may_share_list(&self, source: &Expr, target: &Expr) -> bool {
        let indices = indices_of(target);
        self.may_change_list(source, &indices) || self.may_change_list(&indices, source)
    }

    /// `source` and `target`, each lifted for when [`independent`](Self::independent) has borrowed what
    /// the other reads.
    pub(super) fn sides_held(&mut self, source: &Expr, target: &Expr) -> (TokenStream, Place) {
        let outer = self.frozen.len();
        self.places_in(&indices_of(target)).iter().for_each(|place| self.freeze(place));
        let value = self.operand(source);
        self.frozen.truncate(outer);
        self.places_in(source).iter().for_each(|place| self.freeze(place));
        let place = self.place(target);
        self.frozen.truncate(outer);
        (value, place)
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
        let indices = indices_of(target);
        (self.holding(&indices, source, for_source), self.holding(source, &indices, for_indices))
    }

    /// `lifted`, which evaluates `other`, with all that `reader` reads borrowed.
    fn holding(&mut self, reader: &Expr, other: &Expr, lifted: TokenStream) -> TokenStream {
        let places = self.places_in(reader);
        let Some(reader_span) = places.first().map(Spanned::span).filter(|_| may_assign(other))
        else {
            return lifted;
        };
        let (held, soa) = (self.fresh("held"), private_at(reader_span));
        quote_spanned!(reader_span=> let #held = (#(&#places,)*); #lifted #soa::still_needed(#held);)
    }

    fn places_in(&self, expr: &Expr) -> Vec<Expr> {
        let mut places = Places { lifter: self, found: Vec::new(), inner_names: Vec::new() };
        places.visit_expr(expr);
        places.found
    }

    /// Whether it may show if `source` is evaluated before or after the indices of `target`.
    pub(super) fn order_matters(&self, source: &Expr, target: &Expr) -> bool {
        let indices = indices_of(target);
        !self.is_constant(&indices)
            && (has_exit(source)
                || has_exit(&indices)
                || self.may_change(source, &indices)
                || self.may_change(&indices, source))
    }

    /// Whether `writer` may change something that `reader` uses.
    fn may_change(&self, writer: &Expr, reader: &Expr) -> bool {
        let is_exclusive = |place: &Expr| {
            matches!(
                self.binding(place),
                Some(Binding::Exclusive | Binding::InItem(_) | Binding::List(_))
            )
        };
        let mut changed = Vec::from_iter(mentioned(writer).into_iter().filter(is_exclusive));
        for_each(writer, |inner| match inner {
            Expr::Reference(taken) if taken.mutability.is_some() => {
                changed.extend(mentioned(&taken.expr));
            }
            Expr::MethodCall(call) => changed.extend(mentioned(&call.receiver)),
            Expr::Assign(assign) => changed.extend(mentioned(&assign.left)),
            Expr::Binary(binary) if is_assignment(inner) => changed.extend(mentioned(&binary.left)),
            _ => {}
        });
        let is_mutable = |place: &&Expr| {
            let binding = self.binding(path_of(place).0);
            !matches!(binding, None | Some(Binding::Constant(_) | Binding::Fixed | Binding::Shared))
        };
        let used = mentioned(reader);
        changed.iter().filter(is_mutable).any(|changed| {
            let changed = path_of(changed).1;
            used.iter().any(|used| path_of(used).1.iter().zip(&changed).all(|(a, b)| a == b))
        })
    }

    /// The statements before the indices, and those for the indices, after which `new` is `value`.
    /// That has an inferred `form` if it may be a reference in the plain function.
    /// Once the `operands` are evaluated, `fetch` checks the indices and makes `path` the target.
    pub(super) fn in_order_of_types(
        &mut self,
        (new, value, form): (&Ident, &TokenStream, Option<TokenStream>),
        operands: &TokenStream,
        (fetch, path): (&TokenStream, &TokenStream),
    ) -> (TokenStream, TokenStream) {
        let (order, early, soa) = (self.fresh("order"), self.fresh("early"), &self.soa);
        let option = quote!(::core::option::Option);
        let before = quote! {
            let #order = #soa::Order;
            let #early = if #order.is_right_first() { #option::Some(#value) } else { #option::None };
        };
        let sides = form.map_or_else(
            || quote!(#soa::Operands(#path, #new)),
            |form| quote!(#soa::Qualified(#path, #new, #soa::ByValue, #form, ())),
        );
        let after = quote! {
            #operands
            let #new = match #early { #option::Some(#early) => #early, #option::None => { { #fetch } (#value) } };
            if false { #fetch #sides.order(#order); }
        };
        (before, after)
    }
}

/// A tuple of the indices in `target`.
fn indices_of(target: &Expr) -> Expr {
    let mut indices = Vec::new();
    for_each(target, |part| {
        if let Expr::Index(element) = part {
            indices.push((*element.index).clone());
        }
    });
    parse_quote!((#(#indices,)*))
}

/// The names in `expr`, each with the fields that follow it.
fn mentioned(expr: &Expr) -> Vec<Expr> {
    struct Mentioned(Vec<Expr>);
    impl Visit for Mentioned {
        fn visit_item(&mut self, _: &syn::Item) {}

        fn visit_expr(&mut self, expr: &Expr) {
            if bare_name(path_of(expr).0).is_some() {
                return self.0.push(expr.clone());
            }
            visit::visit_expr(self, expr);
        }
    }
    let mut found = Mentioned(Vec::new());
    found.visit_expr(expr);
    found.0
}

/// What `expr` is a field of, and the names from there on.
fn path_of(expr: &Expr) -> (&Expr, Vec<String>) {
    let text = |name: &dyn ToTokens| name.to_token_stream().to_string().replace("r#", "");
    match ungrouped(expr) {
        Expr::Field(field) => {
            let (root, mut names) = path_of(&field.base);
            names.push(text(&field.member));
            (root, names)
        }
        root => (root, Vec::from_iter(bare_name(root).map(|name| text(name)))),
    }
}

/// Collects the variables that can change, each with the fields that follow it.
struct Places<'a, 'b> {
    lifter: &'a Lifter<'b>,
    found: Vec<Expr>,
    /// What closures and patterns have bound so far, which may shadow a variable.
    inner_names: Vec<Ident>,
}

impl Visit for Places<'_, '_> {
    fn visit_item(&mut self, _: &syn::Item) {}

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
