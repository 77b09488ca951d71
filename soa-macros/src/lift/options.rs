//! `?`, and the methods of `Option` that borrow it or take a closure or text, rewritten as simpler Rust.

use proc_macro2::TokenStream;
use syn::{Expr, ExprCall, ExprMethodCall, Local, Pat, Path};

use super::Lifter;
use super::analysis::{UNWRAPPED, ungrouped};
use super::subjects::Borrow;
use crate::listing::vec_of;
use crate::paths::local;

/// The `option` of `option.as_ref()` or `option.as_mut()`, and how that borrows it.
fn as_borrowed(expr: &Expr) -> Option<(Borrow, &Expr)> {
    let Expr::MethodCall(call) = ungrouped(expr) else { return None };
    match call.method.to_string().as_str() {
        "as_ref" if call.args.is_empty() => Some((Borrow::Shared, &call.receiver)),
        "as_mut" if call.args.is_empty() => Some((Borrow::Exclusive, &call.receiver)),
        _ => None,
    }
}

/// Whether `call` is `unwrap()` or `expect("..")`.
fn is_unwrap(call: &ExprMethodCall) -> bool {
    match call.args.first() {
        None => call.method == "unwrap",
        Some(Expr::Lit(text)) => call.method == "expect" && matches!(text.lit, syn::Lit::Str(_)),
        Some(_) => false,
    }
}

/// `option.as_mut().unwrap()` as a `&mut` to a place, if `expr` is that.
pub fn open_unwrap(expr: &Expr) -> Option<Expr> {
    let Expr::MethodCall(call) = expr else { return None };
    let (Borrow::Exclusive, option) = as_borrowed(&call.receiver)? else { return None };
    let field = syn::Ident::new(UNWRAPPED, call.method.span());
    is_unwrap(call).then(|| parse_quote_spanned!(field.span()=> &mut #option.#field))
}

/// Makes `let name = option.as_mut()?;` a `let .. else`, since no branch can give a `&mut`.
pub fn open_borrowed_question(statement: &mut Local) {
    let Some(init) = statement.init.as_mut().filter(|init| init.diverge.is_none()) else { return };
    let Expr::Try(question) = ungrouped(&init.expr).clone() else { return };
    if !matches!(as_borrowed(&question.expr), Some((Borrow::Exclusive, _)))
        || matches!(statement.pat, Pat::Type(_))
    {
        return;
    }
    let (pattern, span) = (&statement.pat, question.question_token.span);
    statement.pat = parse_quote_spanned!(span=> ::core::option::Option::Some(#pattern));
    let exit = parse_quote_spanned!(span=> { return ::core::option::Option::None; });
    (init.expr, init.diverge) = (question.expr, Some((syn::Token![else](span), exit)));
}

/// The tuples in the pattern of the last parameter of `function`, if it is a closure that has any.
fn tuples_of(function: &Expr) -> Option<TokenStream> {
    fn tuples(pattern: &Pat) -> Option<TokenStream> {
        match pattern {
            Pat::Paren(syn::PatParen { pat, .. })
            | Pat::Reference(syn::PatReference { pat, .. }) => tuples(pat),
            Pat::Tuple(tuple) if !tuple.elems.iter().any(|part| matches!(part, Pat::Rest(_))) => {
                let parts =
                    tuple.elems.iter().map(|part| tuples(part).unwrap_or_else(|| quote!(_)));
                let parts = vec_of(parts);
                Some(quote!((#(#parts,)*)))
            }
            _ => None,
        }
    }
    let Expr::Closure(closure) = ungrouped(function) else { return None };
    tuples(closure.inputs.last()?)
}

/// `option?` as the `match` that it stands for.
pub fn open_question(question: &syn::ExprTry) -> Expr {
    let (mut option, value) = ((*question.expr).clone(), local("value"));
    if as_borrowed(&option).is_some() {
        // In a block, it is an `Option` of a copy, which a branch can give.
        option = parse_quote!({ #option });
    }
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
        let (borrow, inner) = as_borrowed(option)?;
        let inner = self.behind_name(inner);
        Some(parse_quote!(#borrow #inner))
    }

    /// `Option::is_some(&x)` as `x.is_some()`.
    pub(super) fn option_method_by_path(&mut self, path: &Path, call: &ExprCall) -> TokenStream {
        if path.segments.iter().any(|segment| !segment.arguments.is_none()) {
            return self
                .unsupported(path, "in a kernel, call this as a method: `option.is_some()`");
        }
        let method = &path.segments.last().expect("a path has a name").ident;
        let (receiver, rest) = (&call.args[0], vec_of(call.args.iter().skip(1)));
        self.value(&parse_quote!(#receiver.#method(#(#rest),*)))
    }

    /// `call` with a function that gives a value, if it is a `map`. As a statement, it may give `()`,
    /// which no array holds.
    pub(super) fn map_as_statement(&mut self, call: &ExprMethodCall) -> Option<Expr> {
        let function = call.args.first().filter(|function| self.is_function(function))?;
        if call.method != "map" || call.turbofish.is_some() {
            return None;
        }
        let item = self.fresh("item");
        let effect = self.apply(function, &[parse_quote!(#item)]);
        let (receiver, method) = (&call.receiver, &call.method);
        Some(parse_quote!(#receiver.#method(|#item| { #effect; false })))
    }

    /// `expr`, or what it points to if it names a reference.
    pub(super) fn behind_name(&self, expr: &Expr) -> Expr {
        if self.borrow_of(expr) == Borrow::None { expr.clone() } else { parse_quote!(*#expr) }
    }

    /// What `call` stands for, if it is one of those methods.
    pub(super) fn option_method(&mut self, call: &ExprMethodCall) -> Option<Expr> {
        let (method, arguments) = (call.method.to_string(), vec_of(&call.args));
        let (receiver, span) = (&*call.receiver, call.method.span());
        if method == "expect" && is_unwrap(call) {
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
        let [value, default] = self.fresh_names(["value", "default"]);
        let item: Expr = parse_quote!(#value);
        let (some, none) =
            (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
        // As in the plain function, the closure's pattern may be what shows the value to be a tuple.
        let tuples = vec_of(tuples_of(function));
        let found = quote!(#some(#value #(@ #tuples)*));
        let mut applied = |function: &Expr, inputs: &[&Expr]| {
            self.apply(function, &vec_of(inputs.iter().map(|&input| input.clone())))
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
                    match (#option, #start) { (#found, _) => #result, (_, #default) => #default }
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
        Some(parse_quote_spanned!(span=> match #option { #found => #with, _ => #without }))
    }
}
