//! A call of an operator, which rustc resolves to that of numbers or to an `impl` of the user's.
//!
//! See `soa_core`'s `lifted::operands`.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Expr, ExprLit, ExprUnary, Lit, UnOp};

use super::analysis::{count, ungrouped};
use super::operand_forms::Side;
use super::patterns::as_pattern;
use super::subjects::Borrow;
use super::{Binding, Lifter};
use crate::paths::{is_library, private_at};

impl Lifter<'_> {
    /// The operator `name` on `values`, whose `Form`s are given unless they are surely no references.
    pub(super) fn operation(
        &self,
        name: &Ident,
        [left, right]: [&TokenStream; 2],
        forms: [Option<TokenStream>; 2],
    ) -> TokenStream {
        // rustc blames this argument for a missing `impl`.
        let (soa, mut cx) = (private_at(name.span()), self.cx.clone());
        cx.set_span(cx.span().located_at(name.span()));
        if self.guard.is_none() && forms.iter().all(Option::is_none) {
            return quote_spanned!(name.span()=> #soa::Operands(#left, #right).#name(#cx));
        }
        let [of_left, of_right] = forms.map(|form| form.unwrap_or_else(|| quote!(#soa::ByValue)));
        let guard = self.guard.clone().unwrap_or_else(|| quote!(()));
        quote_spanned!(name.span()=> #soa::Qualified(#left, #right, #of_left, #of_right, #guard).#name(#cx))
    }

    /// The `Form` of the `operand` of `operator`, if it may be a reference.
    pub(super) fn form(
        &mut self,
        operator: &dyn ToTokens,
        side: Side,
        operand: &Expr,
    ) -> Option<TokenStream> {
        self.inferred_form(operator, side, operand).or_else(|| self.spelled_form(operand))
    }

    /// The same, as far as the lifted function's own references show it.
    pub(super) fn spelled_form(&self, operand: &Expr) -> Option<TokenStream> {
        let soa = &self.soa;
        match ungrouped(operand) {
            item if self.is_in_item(item) => {
                let references = self.references_to_item(item);
                (!references.is_empty()).then(|| quote!(#(#references)* #soa::ByValue))
            }
            Expr::Reference(reference) => {
                let inner =
                    self.spelled_form(&reference.expr).unwrap_or_else(|| quote!(#soa::ByValue));
                let mutable = reference.mutability;
                Some(quote!(&#mutable #inner))
            }
            other => self.may_be_reference(other).then(|| quote!(#soa::form_of(&#other))),
        }
    }

    /// Whether `expr` is a local that is a reference, with any number of `*`s before it.
    pub(super) fn may_be_reference(&self, expr: &Expr) -> bool {
        match ungrouped(expr) {
            Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr: inner, .. }) => {
                self.may_be_reference(inner)
            }
            root => self.borrow_of(root) != Borrow::None && !self.is_in_item(root),
        }
    }

    /// Whether `expr` is a constant that may be an integer whose type is yet to be inferred.
    pub(super) fn may_be_any_integer(&self, expr: &Expr) -> bool {
        match ungrouped(expr) {
            Expr::Lit(ExprLit { lit: Lit::Int(whole), .. }) => whole.suffix().is_empty(),
            Expr::Unary(unary) => self.may_be_any_integer(&unary.expr),
            Expr::Binary(binary) => self.may_be_any_integer(&binary.left) && self.is_constant(expr),
            local => matches!(self.binding(local), Some(Binding::Constant(_))),
        }
    }

    /// `left && right` or `left || right` as the operator `name`, which evaluates both sides in all
    /// live rows. Rust evaluates `right` where `left` is `outcome`, and so does an `impl` of the user's.
    pub(super) fn without_branch(
        &mut self,
        name: &Ident,
        (left, outcome): (&Expr, bool),
        right: &Expr,
    ) -> TokenStream {
        let may_be_impl = |inner: &Expr| match inner {
            Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && !self.is_constant(inner),
            Expr::Binary(binary) => as_pattern(&binary.right).is_none() && !self.is_constant(inner),
            _ => false,
        };
        let needs_guard = !is_library() && count(right, may_be_impl) > 0;
        let (soa, cx, left) = (private_at(name.span()), self.cx.clone(), self.operand(left));
        if !needs_guard {
            let right = self.operand(right);
            return quote_spanned!(name.span()=> #soa::Operands(#left, #right).#name(#cx));
        }
        let (test, outer) = (self.fresh("test"), self.guard.take());
        let rest = outer.clone().unwrap_or_else(|| quote!(()));
        self.guard = Some(quote!((#test, #outcome, #rest)));
        let right = self.operand(right);
        self.guard = outer;
        quote_spanned!(name.span()=> { let #test = #left; #soa::Operands(#test, #right).#name(#cx) })
    }
}
