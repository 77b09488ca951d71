//! Expressions that are the same for every row: literals, consts, the counters of constant loops,
//! and what is computed from only those. They stay plain Rust, so `c[tri(i, j)]` is ordinary indexing.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Block, Expr, Pat, Stmt, UnOp};

use super::analysis::{count, for_each, is_capitalised, names_in, ungrouped};
use super::calls::is_conversion;
use super::expressions::operator;
use super::subjects::{Borrow, peel};
use super::variants::Constructor;
use super::{Binding, Lifter};
use crate::listing::is_among;
use crate::paths::is_library;

/// Methods whose plain form calls the system's maths library, which differs between machines.
const FROM_THE_MATHS_LIBRARY: [&str; 25] = [
    "sin", "cos", "sin_cos", "tan", "asin", "acos", "atan", "atan2", "exp", "exp2", "ln", "log2",
    "log10", "powi", "powf", "sinh", "cosh", "tanh", "asinh", "atanh", "hypot", "cbrt", "acosh",
    "ln_1p", "exp_m1",
];

/// Stands among the counters of a constant that is computed from the result of a foreign call.
pub const CALLED: usize = usize::MAX;

/// A local that holds a constant.
#[derive(Clone)]
pub struct Constant {
    /// The loop counters that it is computed from.
    pub counters: Vec<usize>,
    /// A const expression for the `Interval` of its values, if there is one.
    pub interval: Option<TokenStream>,
}

impl Lifter<'_> {
    pub(super) fn is_constant(&self, expr: &Expr) -> bool {
        let all =
            |mut exprs: syn::punctuated::Iter<'_, Expr>| exprs.all(|expr| self.is_constant(expr));
        let all_arguments = |mut exprs: syn::punctuated::Iter<'_, Expr>| {
            exprs.all(|expr| matches!(peel(expr), (Borrow::None | Borrow::Shared, value) if self.is_constant(value)))
        };
        match ungrouped(expr) {
            Expr::Lit(_) | Expr::Const(_) => true,
            Expr::Path(_) => matches!(self.binding(expr), None | Some(Binding::Constant(_))),
            Expr::Unary(unary) => self.is_constant(&unary.expr),
            Expr::Binary(binary) => {
                !operator(binary.op).is_some_and(|(_, assigns)| assigns)
                    && self.is_constant(&binary.left)
                    && self.is_constant(&binary.right)
            }
            Expr::Cast(cast) => self.is_constant(&cast.expr),
            Expr::Field(field) => self.is_constant(&field.base),
            Expr::Index(index) => self.is_constant(&index.expr) && self.is_constant(&index.index),
            Expr::Array(array) => all(array.elems.iter()),
            Expr::Tuple(tuple) => all(tuple.elems.iter()),
            Expr::Repeat(repeat) => self.is_constant(&repeat.expr),
            Expr::Struct(literal) => {
                let fields = literal.fields.iter().map(|field| &field.expr);
                fields.chain(literal.rest.as_deref()).all(|expr| self.is_constant(expr))
            }
            Expr::Call(call) => {
                let Expr::Path(function) = ungrouped(&call.func) else { return false };
                let name = function.path.segments.last().map(|last| &last.ident);
                !name.is_some_and(uses_maths_library)
                    && self.binding(&call.func).is_none()
                    && all_arguments(call.args.iter())
            }
            Expr::MethodCall(call) => {
                let has_constant_receiver = match ungrouped(&call.receiver) {
                    Expr::Range(range) if call.method == "contains" => {
                        range.start.iter().chain(&range.end).all(|end| self.is_constant(end))
                    }
                    receiver => self.is_constant(receiver),
                };
                !uses_maths_library(&call.method)
                    && has_constant_receiver
                    && all_arguments(call.args.iter())
            }
            Expr::If(branch) => {
                self.is_constant(&branch.cond)
                    && self.is_constant_block(&branch.then_branch)
                    && branch
                        .else_branch
                        .as_ref()
                        .is_some_and(|(_, otherwise)| self.is_constant(otherwise))
            }
            Expr::Match(choice) => {
                let binds = |pattern| !names_in(pattern).iter().all(is_capitalised);
                self.is_constant(&choice.expr)
                    && choice.arms.iter().all(|arm| {
                        !matches!(arm.pat, Pat::Guard(_))
                            && !binds(&arm.pat)
                            && self.is_constant(&arm.body)
                    })
            }
            Expr::Block(block) => block.label.is_none() && self.is_constant_block(&block.block),
            _ => false,
        }
    }

    /// Whether `expr` calls a function that the macro knows nothing about.
    pub(super) fn is_foreign_call(&self, expr: &Expr) -> bool {
        let is_foreign = match expr {
            Expr::Call(call) => {
                !self.takes_varying_arguments(&call.func) && !is_generated(&call.func)
            }
            Expr::MethodCall(call) => {
                call.method != "min" || count(&call.receiver, is_generated) == 0
            }
            // A `static` may be a `LazyLock`.
            Expr::Unary(unary) => {
                matches!(unary.op, UnOp::Deref(_)) && self.binding(&unary.expr).is_none()
            }
            _ => false,
        };
        is_foreign && !is_library()
    }

    /// Whether `function` is a variant, or one like `R::lit` or `f64::from`, which never need constants.
    pub(super) fn takes_varying_arguments(&self, function: &Expr) -> bool {
        if Constructor::of_function(function) != Constructor::Unknown {
            return true;
        }
        let Expr::Path(function) = ungrouped(function) else { return false };
        let mut names = function.path.segments.iter().rev().map(|segment| &segment.ident);
        names.next().is_some_and(is_conversion)
            && names.next().is_some_and(|owner| self.is_scalar_type(&owner.to_string()))
    }

    fn is_constant_block(&self, block: &Block) -> bool {
        matches!(&block.stmts[..], [Stmt::Expr(value, None)] if self.is_constant(value))
    }

    /// The loop counters that a constant expression is computed from.
    pub(super) fn counters_in(&self, expr: &Expr) -> Vec<usize> {
        let mut found = Vec::new();
        for_each(expr, |inner| {
            if let Some(Binding::Constant(constant)) = self.binding(inner) {
                found.extend(&constant.counters);
            }
            found.extend(self.is_foreign_call(inner).then_some(CALLED));
        });
        found
    }

    /// Notes that the counters in `expr` must stay constants.
    pub(super) fn need_constant(&mut self, expr: &Expr) {
        self.needed_counters.extend(self.counters_in(expr));
    }

    /// A const expression for the `Interval` of a constant integer expression's values.
    pub(super) fn interval(&self, expr: &Expr) -> Option<TokenStream> {
        let soa = &self.soa;
        match ungrouped(expr) {
            Expr::Path(_) if let Some(Binding::Constant(local)) = self.binding(expr) => {
                local.interval.clone()
            }
            Expr::Path(path) if self.mentions_generics(path) => None,
            Expr::Path(_) | Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(_), .. }) => {
                Some(quote!(#soa::Interval::of(#expr as ::core::primitive::i64)))
            }
            Expr::Cast(cast) => self.interval(&cast.expr),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
                let inner = self.interval(&unary.expr)?;
                Some(quote!(#soa::Interval::of(0).sub(#inner)))
            }
            _ if let Some((left, name, right)) = arithmetic(expr) => {
                let (left, right) = (self.interval(left)?, self.interval(right)?);
                Some(quote!(#left.#name(#right)))
            }
            _ => None,
        }
    }

    /// A const generic argument cannot be computed from a generic parameter.
    fn mentions_generics(&self, path: &syn::ExprPath) -> bool {
        let text = path.to_token_stream().to_string();
        let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.any(|word| self.generic_parameters.iter().any(|parameter| parameter == word))
    }
}

/// The operands and the operator's name, if `expr` is a sum, difference, product or quotient.
pub fn arithmetic(expr: &Expr) -> Option<(&Expr, Ident, &Expr)> {
    let Expr::Binary(binary) = ungrouped(expr) else { return None };
    match operator(binary.op)? {
        (name @ ("add" | "sub" | "mul" | "div"), false) => {
            Some((&binary.left, quote::format_ident!("{name}"), &binary.right))
        }
        _ => None,
    }
}

/// Whether `expr` is a path that the macro wrote.
fn is_generated(expr: &Expr) -> bool {
    let is_hidden = |segment: &syn::PathSegment| segment.ident.to_string().starts_with("__");
    matches!(expr, Expr::Path(path) if path.path.segments.iter().any(is_hidden))
}

fn uses_maths_library(name: &Ident) -> bool {
    is_among(name, &FROM_THE_MATHS_LIBRARY)
}
