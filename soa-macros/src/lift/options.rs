//! The methods of `Option` that take a closure or text, rewritten as plain Rust without them.

use syn::{Expr, ExprMethodCall};

use super::Lifter;
use super::analysis::ungrouped;
use super::subjects::Borrow;
use crate::paths::local;

/// `option?` as the `match` that it stands for.
pub fn open_question(question: &syn::ExprTry) -> Expr {
    let (option, value) = (&question.expr, local("value"));
    parse_quote_spanned! {question.question_token.span=>
        match #option {
            ::core::option::Option::Some(#value) => #value,
            ::core::option::Option::None => return ::core::option::Option::None,
        }
    }
}

impl Lifter<'_> {
    /// `option.as_ref()` as `&option`, and `as_mut` likewise, which a pattern treats alike.
    pub(super) fn borrowed_option(&self, option: &Expr) -> Option<Expr> {
        let Expr::MethodCall(call) = ungrouped(option) else { return None };
        let inner = self.behind_name(&call.receiver);
        match call.method.to_string().as_str() {
            "as_ref" if call.args.is_empty() => Some(parse_quote!(&#inner)),
            "as_mut" if call.args.is_empty() => Some(parse_quote!(&mut #inner)),
            _ => None,
        }
    }

    /// `expr`, or what it points to if it names a reference.
    pub(super) fn behind_name(&self, expr: &Expr) -> Expr {
        if self.borrow_of(expr) == Borrow::None { expr.clone() } else { parse_quote!(*#expr) }
    }

    /// What `call` stands for, if it is one of those methods.
    pub(super) fn option_method(&mut self, call: &ExprMethodCall) -> Option<Expr> {
        let (method, arguments) = (call.method.to_string(), Vec::from_iter(&call.args));
        let (receiver, span) = (&*call.receiver, call.method.span());
        if let ("expect", [Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. })]) =
            (method.as_str(), &arguments[..])
        {
            let unwrap = syn::Ident::new("unwrap", span);
            return Some(parse_quote!(#receiver.#unwrap()));
        }
        let function = *arguments.last().filter(|last| self.is_function(last))?;
        let borrowed = self.borrowed_option(receiver);
        // Any other `map` may be an array's.
        if method == "map" && borrowed.is_none() {
            return None;
        }
        let option = borrowed.unwrap_or_else(|| self.behind_name(receiver));
        let [value, default] = ["value", "default"].map(|stem| self.fresh(stem));
        let item: Expr = parse_quote!(#value);
        let (some, none) =
            (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
        let mut applied = |function: &Expr, inputs: &[&Expr]| {
            self.apply(function, &Vec::from_iter(inputs.iter().map(|&input| input.clone())))
        };
        let (with, without): (Expr, Expr) = match (method.as_str(), &arguments[..]) {
            ("then", [_]) => {
                let result = applied(function, &[]);
                return Some(
                    parse_quote_spanned!(span=> if #option { #some(#result) } else { #none }),
                );
            }
            ("map_or", [start, _]) => {
                let result = applied(function, &[&item]);
                return Some(parse_quote_spanned! {span=>
                    match (#option, #start) { (#some(#value), _) => #result, (_, #default) => #default }
                });
            }
            ("map", [_]) => {
                let result = applied(function, &[&item]);
                (parse_quote!(#some(#result)), parse_quote!(#none))
            }
            ("filter", [_]) => {
                let holds = applied(function, &[&parse_quote!(&#value)]);
                (parse_quote!(if #holds { #some(#value) } else { #none }), parse_quote!(#none))
            }
            ("and_then", [_]) => (applied(function, &[&item]), parse_quote!(#none)),
            ("is_some_and", [_]) => (applied(function, &[&item]), parse_quote!(false)),
            ("is_none_or", [_]) => (applied(function, &[&item]), parse_quote!(true)),
            ("map_or_else", [otherwise, _]) => {
                (applied(function, &[&item]), applied(otherwise, &[]))
            }
            ("or_else", [_]) => (parse_quote!(#some(#value)), applied(function, &[])),
            ("unwrap_or_else", [_]) => (item.clone(), applied(function, &[])),
            _ => return None,
        };
        Some(parse_quote_spanned!(span=> match #option { #some(#value) => #with, _ => #without }))
    }
}
