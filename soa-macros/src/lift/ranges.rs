//! The ranges that a `for` goes over.

use proc_macro2::Ident;
use syn::{Expr, RangeLimits};

use super::analysis::ungrouped;

/// `(start..end).rev().step_by(n)`, with any adapters in any order.
pub struct Range<'a> {
    pub start: &'a Expr,
    pub end: &'a Expr,
    pub inclusive: bool,
    pub adapters: Vec<(&'a Ident, Option<&'a Expr>)>,
}

impl<'a> Range<'a> {
    pub fn parse(expr: &'a Expr) -> Option<Self> {
        match ungrouped(expr) {
            Expr::Range(range) => Some(Self {
                start: range.start.as_deref()?,
                end: range.end.as_deref()?,
                inclusive: matches!(range.limits, RangeLimits::Closed(_)),
                adapters: Vec::new(),
            }),
            Expr::MethodCall(call) if call.method == "rev" || call.method == "step_by" => {
                let mut range = Self::parse(&call.receiver)?;
                range.adapters.push((&call.method, call.args.first()));
                Some(range)
            }
            _ => None,
        }
    }

    pub fn literal_len(&self) -> Option<u64> {
        let literal = |expr| match ungrouped(expr) {
            Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) => {
                number.base10_parse::<u64>().ok()
            }
            _ => None,
        };
        Some(literal(self.end)?.saturating_sub(literal(self.start)?))
    }
}
