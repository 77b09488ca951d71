//! How a constant is evaluated. That happens even where no row gets to it, so it must not panic:
//! its arithmetic wraps, and what would panic is a fault of the rows that are live.

use proc_macro2::TokenStream;
use quote::format_ident;
use syn::{BinOp, Expr, ExprLit, Ident, Lifetime, Lit, Type, UnOp};

use super::Lifter;
use super::analysis::{bare_name, count, ungrouped};
use super::constants::CALLED;
use super::expressions::operator;
use crate::paths::{is_library, local};
use crate::walk::visit_mut::{self, VisitMut};

enum Evaluation {
    Value(TokenStream),
    /// A `Result` with a `Fault`.
    Fallible(TokenStream),
}

impl Lifter<'_> {
    /// A constant expression as plain Rust.
    pub(super) fn constant(&mut self, expr: &Expr) -> TokenStream {
        self.typed_constant(expr, None)
    }

    /// The same, where it is coerced to `ty`.
    pub(super) fn typed_constant(&mut self, expr: &Expr, ty: Option<&Type>) -> TokenStream {
        match self.evaluation(expr, ty) {
            Evaluation::Value(value) => value,
            Evaluation::Fallible(result) => self.or_fault(&result),
        }
    }

    /// The constant `index` into `array`. There are thousands once loops are unrolled, so each gets at
    /// most one branch.
    pub(super) fn constant_index(&mut self, index: &Expr, array: &TokenStream) -> TokenStream {
        let (soa, cx, value) = (self.soa.clone(), self.cx.clone(), local("value"));
        self.need_constant(index);
        // An array of a generic length may have no first element.
        if matches!(ungrouped(index), Expr::Lit(_)) && self.usize_parameters.is_empty() {
            return quote!(#soa::constant::literal_index(#cx, #index, #array.len()));
        }
        let result = match self.evaluation(index, None) {
            Evaluation::Value(value) => quote!(::core::result::Result::Ok(#value)),
            Evaluation::Fallible(result) => result,
        };
        let (is_noted, give_up) = (self.counters_in(index).contains(&CALLED), self.give_up());
        quote!(match #soa::constant::checked_index::<#is_noted, _>(#cx, #result, #array.len()) {
            ::core::option::Option::Some(#value) => #value,
            ::core::option::Option::None => #give_up,
        })
    }

    fn evaluation(&mut self, expr: &Expr, ty: Option<&Type>) -> Evaluation {
        let calls = count(expr, |inner| self.is_foreign_call(inner)) > 0;
        let name = self.fresh("constant");
        let label = Lifetime { apostrophe: name.span(), ident: name };
        let (mut expr, mut guard) =
            (expr.clone(), Guard { lifter: self, label, can_fault: false, can_panic: calls });
        guard.visit_expr_mut(&mut expr);
        let Guard { label, can_fault, can_panic, .. } = guard;
        let can_panic = can_panic || (!is_library() && count(&expr, may_panic) > 0);
        if !can_panic && !can_fault {
            return Evaluation::Value(quote!(#expr));
        }
        let ty = ty.map(|ty| quote!(::<#ty, _>));
        let (soa, result) = (&self.soa, quote!(#label: { ::core::result::Result::Ok #ty (#expr) }));
        let result = if can_panic {
            quote!(#soa::constant::caught(#[inline(always)] || #result))
        } else {
            result
        };
        Evaluation::Fallible(result)
    }

    /// A constant where it enters the kernel: as a value, an index, a bound or a condition. One that
    /// comes from a call is noted, so that a launch can tell whether it is still what was recorded.
    pub(super) fn constant_value(&mut self, expr: &Expr) -> TokenStream {
        let (constant, soa, cx) = (self.constant(expr), &self.soa, &self.cx);
        if !self.counters_in(expr).contains(&CALLED) {
            return constant;
        }
        quote!(#soa::constant::noted(#cx, #constant))
    }

    /// The value in `result`. If that has a `Fault`, all live rows fault, and none can go on.
    pub(super) fn or_fault(&mut self, result: &TokenStream) -> TokenStream {
        let (give_up, value, fault) = (self.give_up(), local("value"), local("fault"));
        let (soa, cx) = (&self.soa, &self.cx);
        quote!((match (#result) {
            ::core::result::Result::Ok(#value) => #value,
            ::core::result::Result::Err(#fault) => {
                #soa::constant::fail(#cx, #fault);
                #give_up
            }
        }))
    }
}

/// Whether `expr` is an index or a division that is not plainly safe. rustc checks those of consts,
/// but not in code that it knows to be dead.
fn may_panic(expr: &Expr) -> bool {
    let is_safe_divisor = |divisor: &Expr| match ungrouped(divisor) {
        Expr::Lit(ExprLit { lit: Lit::Int(whole), .. }) => whole.base10_digits() != "0",
        other => matches!(other, Expr::Lit(_)),
    };
    match expr {
        Expr::Binary(binary) => {
            matches!(binary.op, BinOp::Div(_) | BinOp::Rem(_)) && !is_safe_divisor(&binary.right)
        }
        _ => matches!(expr, Expr::Index(_)),
    }
}

/// Replaces the operations on locals and lengths that could panic. Those on consts may be of any type.
struct Guard<'a, 'b> {
    lifter: &'a mut Lifter<'b>,
    /// Of the block that a fault is the value of.
    label: Lifetime,
    can_fault: bool,
    can_panic: bool,
}

impl Guard<'_, '_> {
    /// `result?`.
    fn checked(&mut self, result: &TokenStream) -> Expr {
        self.can_fault = true;
        let (label, value, fault) = (&self.label, local("value"), local("fault"));
        Expr::Verbatim(quote!((match #result {
            ::core::result::Result::Ok(#value) => #value,
            ::core::result::Result::Err(#fault) => break #label ::core::result::Result::Err(#fault),
        })))
    }
}

impl VisitMut for Guard<'_, '_> {
    // What is in a type or a length is worked out by the compiler.
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_expr_repeat_mut(&mut self, repeat: &mut syn::ExprRepeat) {
        self.visit_expr_mut(&mut repeat.expr);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let lifter = &mut *self.lifter;
        let is_unknown = |inner: &Expr| {
            let is_length = |name: &Ident| lifter.usize_parameters.contains(&name.to_string());
            lifter.binding(inner).is_some() || bare_name(inner).is_some_and(is_length)
        };
        if matches!(expr, Expr::Const(_)) || count(expr, is_unknown) == 0 {
            return;
        }
        // A call may be to a function that is not lifted, which takes only constants.
        match &*expr {
            Expr::Index(index) => lifter.need_constant(&index.index),
            Expr::Call(call) if lifter.takes_varying_arguments(&call.func) => {}
            Expr::Call(_) | Expr::MethodCall(_) => lifter.need_constant(expr),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
        let (soa, cx) = (self.lifter.soa.clone(), self.lifter.cx.clone());
        *expr = match &*expr {
            Expr::Binary(syn::ExprBinary { left, op, right, .. }) => match operator(*op) {
                Some((name @ ("add" | "sub" | "mul" | "shl" | "shr"), _)) => {
                    let name = format_ident!("{name}");
                    Expr::Verbatim(quote!(#soa::constant::Constants(#left, #right).#name(#cx)))
                }
                Some((name @ ("div" | "rem"), _)) => {
                    let name = format_ident!("{name}");
                    self.checked(&quote!(#soa::constant::Constants(#left, #right).#name(#cx)))
                }
                _ => return,
            },
            // It may be a type's own `Neg`. An integer's overflows only in a debug build.
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), .. }) => {
                return self.can_panic |= !is_library();
            }
            // The items of a constant slice are references in the plain function, but not here.
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: item, .. }) => {
                Expr::Verbatim(quote!(#item.__soa_copied()))
            }
            // A matrix checks its two indices itself.
            Expr::Index(element) if matches!(ungrouped(&element.index), Expr::Tuple(_)) => return,
            Expr::Index(syn::ExprIndex { expr: array, index, .. }) => {
                let len = quote!({ use #soa::Counted as _; #array.len() });
                let index = self.checked(&quote!(#soa::constant::index(#index, #len)));
                Expr::Verbatim(quote!(#array[#index]))
            }
            _ => return,
        };
    }
}
