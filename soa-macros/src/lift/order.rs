//! The order in `a[i] += b`. Rust evaluates `b` first if both are of primitive types, as a lifted
//! function does, and `i` first otherwise: for a record, a reference or a type parameter. Where that
//! may show, both orders are written, and rustc picks one by the types.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Expr, Ident};

use super::analysis::{bare_name, count, for_each, has_exit, is_assignment, may_assign, ungrouped};
use super::{Binding, Lifter};
use crate::listing::vec_of;
use crate::walk::visit::{self, Visit};

impl Lifter<'_> {
    /// Whether it may show if `source` is evaluated before or after the indices of `target`.
    pub(super) fn order_matters(&self, source: &Expr, target: &Expr) -> bool {
        let indices = indices_of(target);
        let sides = [source, &indices];
        !self.is_constant(&indices)
            && (has_exit(source)
                || has_exit(&indices)
                || self.may_change(source, &indices)
                || self.may_change(&indices, source)
                || self.may_change_list(source, &indices)
                || self.may_change_list(&indices, source)
                || (sides.iter().any(|side| self.names_an_element(side))
                    && sides.into_iter().any(may_assign)))
    }

    /// Whether `expr` has a name for an array's element, which does not show that array's name.
    fn names_an_element(&self, expr: &Expr) -> bool {
        count(expr, |part| self.named_place(part).is_some_and(|at| !self.is_in_item(&at))) > 0
    }

    /// Whether `writer` may change something that `reader` uses.
    fn may_change(&self, writer: &Expr, reader: &Expr) -> bool {
        let is_exclusive = |place: &Expr| {
            matches!(
                self.binding(place),
                Some(Binding::Exclusive | Binding::InItem(_) | Binding::List(_))
            )
        };
        let mut changed = vec_of(mentioned(writer).into_iter().filter(is_exclusive));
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
    /// That has a `form` if it may be a reference.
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
        root => (root, vec_of(bare_name(root).map(|name| text(name)))),
    }
}
