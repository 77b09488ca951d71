//! Places: what is read, borrowed or assigned to.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprReference, Index, UnOp, parse_quote};

use super::analysis::ungrouped;
use super::{Binding, Lifter};

/// A place in the twin. An element at a varying index is none, so a copy stands for it.
#[derive(Default)]
pub struct Place {
    /// Evaluates the indices, and makes those copies.
    pub prelude: TokenStream,
    pub path: TokenStream,
    /// Puts the copies back. Empty unless there is a varying index.
    pub write_back: TokenStream,
    /// Whether the place is part of a value that has no name.
    pub temporary: bool,
    /// Whether the place is known to be part of a `let mut` or to lie behind a `&mut`.
    pub writable: bool,
    /// Whether only live rows will read it again, so that assigning needs no blend.
    only_live: bool,
}

impl Place {
    pub fn after_prelude(&self, expr: TokenStream) -> TokenStream {
        let prelude = &self.prelude;
        if prelude.is_empty() { expr } else { quote!({ #prelude #expr }) }
    }
}

pub fn is_place(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

impl Lifter<'_> {
    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        let expr = ungrouped(expr);
        if !is_place(expr) || self.is_constant(expr) {
            let (name, value) = (self.fresh("value"), self.value(expr));
            let prelude = quote!(let mut #name = #value;);
            return Place { prelude, path: quote!(#name), temporary: true, ..Place::default() };
        }
        match expr {
            Expr::Field(field) => {
                let (base, member) = (self.place(&field.base), &field.member);
                let path = &base.path;
                Place { path: quote!(#path.#member), ..base }
            }
            Expr::Index(index) => self.element(index),
            Expr::Unary(deref) => {
                let target = self.place(&deref.expr);
                let path = &target.path;
                Place { path: quote!((*#path)), temporary: false, only_live: false, ..target }
            }
            _ => {
                let only_live = matches!(self.binding(expr), Some(Binding::Variable { depth }) if *depth == self.depth());
                let writable = matches!(
                    self.binding(expr),
                    Some(Binding::Variable { .. } | Binding::Exclusive)
                );
                Place { path: quote!(#expr), only_live, writable, ..Place::default() }
            }
        }
    }

    fn element(&mut self, element: &syn::ExprIndex) -> Place {
        let (soa, cx) = (self.soa.clone(), self.cx.clone());
        if matches!(ungrouped(&element.index), Expr::Range(_)) {
            self.errors.on(&element.index, "kernels have no slices; loop over the indices");
            return Place::default();
        }
        let mut place = self.place(&element.expr);
        let (array, index) = (std::mem::take(&mut place.path), self.fresh("index"));
        if let Expr::Lit(literal) = ungrouped(&element.index) {
            place.path = quote!(#array[#literal]);
        } else if self.is_constant(&element.index) {
            self.need_constant(&element.index);
            let constant = self.constant(&element.index);
            place.path = quote!(#array[#soa::checked_index(#cx, #constant, #array.len())]);
        } else {
            let (value, copy) = (self.value(&element.index), self.fresh("element"));
            place.prelude.extend(quote! {
                let #index = #value;
                let mut #copy = #soa::variable(#cx, #array.__soa_element(#cx, #index));
            });
            // Nothing can see the change to a temporary array.
            if !std::mem::take(&mut place.temporary) {
                let outer = place.write_back;
                place.write_back = quote!(#array.__soa_set_element(#cx, #index, #copy); #outer);
            }
            place.path = quote!(#copy);
            place.only_live = true;
        }
        place
    }

    /// `target = source`, or `target op= source`.
    pub(super) fn assignment(
        &mut self,
        target: &Expr,
        op: Option<&str>,
        source: &Expr,
    ) -> TokenStream {
        let (soa, cx, new) = (self.soa.clone(), self.cx.clone(), self.fresh("new"));
        let parts: Vec<Expr> = match ungrouped(target) {
            Expr::Infer(_) => Vec::new(),
            Expr::Tuple(tuple) => (tuple.elems.iter().zip((0..).map(Index::from)))
                .map(|(part, index)| parse_quote!(#part = #new.#index))
                .collect(),
            Expr::Array(array) => (array.elems.iter().zip((0..).map(Index::from)))
                .map(|(part, index)| parse_quote!(#part = #new[#index]))
                .collect(),
            _ if !is_place(target) => {
                return self.unsupported(
                    target,
                    "assign to a variable, a field, an element, or a tuple of those",
                );
            }
            _ => {
                let source = self.value(source);
                let Place { prelude, path, write_back, only_live, .. } = self.place(target);
                let combine = op.map(|op| {
                    let op = format_ident!("{op}", span = target.span());
                    quote!(let #new = #soa::#op(#cx, #path, #new);)
                });
                let assign = if only_live { quote!(overwrite) } else { quote!(assign) };
                let assign = quote_spanned!(target.span()=> #soa::#assign(#cx, &mut #path, #new););
                return quote!({ let #new = #source; #prelude #combine #assign #write_back });
            }
        };
        self.value(&parse_quote!({ let #new = #source; #(#parts;)* }))
    }

    /// `&place` or `&mut place` outside a call's arguments.
    pub(super) fn reference(&mut self, reference: &ExprReference) -> TokenStream {
        let (soa, cx, mutable) = (self.soa.clone(), self.cx.clone(), reference.mutability);
        let errors = self.errors.len();
        let place = self.place(&reference.expr);
        if place.prelude.is_empty() {
            let path = place.path;
            return quote!(&#mutable #path);
        }
        if mutable.is_some() && !place.write_back.is_empty() {
            let message = "a kernel cannot keep `&mut` to an element whose index differs between rows; \
                           assign to the element, or pass `&mut` straight to a function";
            return self.unsupported(reference, message);
        }
        // A copy serves: it is a temporary, or cannot change while it is borrowed.
        self.errors.truncate(errors);
        let value = self.value(&reference.expr);
        let value = if mutable.is_some() { quote!(#soa::variable(#cx, #value)) } else { value };
        quote!(&#mutable #value)
    }
}
