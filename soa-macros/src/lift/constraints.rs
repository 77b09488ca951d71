//! Code that never runs, and that a lifted function has only for rustc to check.
//!
//! A literal without a suffix gets its type from all of the plain function. If the lifted function
//! left out the one place that decides it, the literal would become an `i32` or an `f64`.

use proc_macro2::TokenStream;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Macro, Path, Stmt, Token};

use super::analysis::{bare_name, count, for_each};
use super::options::open_unwrap;
use super::prepare::prepare;
use super::{Binding, Lifter};
use crate::listing::vec_of;
use crate::paths::private_at;

/// The name of a macro that stands for [`Lifter::must_be_struct`] among plain statements.
pub const MUST_BE_STRUCT: &str = "__must_be_struct";
/// The same for [`Lifter::some_type`] and [`Lifter::has_type`].
pub const SOME_TYPE: &str = "__some_type";
pub const HAS_TYPE: &str = "__has_type";

impl Lifter<'_> {
    /// The test of a `debug_assert!` or the like, as plain Rust on plain values of its variables' types.
    pub(super) fn assertion(&mut self, call: &Macro, compares: bool) -> TokenStream {
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let test: Expr = match vec_of(arguments.iter().flatten())[..] {
            [left, right, ..] if compares => parse_quote!(#left == #right),
            [test, ..] if !compares => test.clone(),
            _ => return quote!({}),
        };
        // No plain value has the field that `as_mut` may lead to, and `?` would leave the function.
        let is_rewritten =
            |inner: &Expr| matches!(inner, Expr::Try(_)) || open_unwrap(inner).is_some();
        if count(&test, is_rewritten) > 0 {
            return quote!({});
        }
        let prepared = prepare(&[Stmt::Expr(test, None)]).0;
        let [Stmt::Expr(test, _)] = &prepared[..] else { unreachable!("it stays an expression") };
        let (soa, cx) = (&self.soa, &self.cx);
        let (mut names, mut values) = (Vec::new(), Vec::new());
        let mut is_opaque = count(test, |inner| matches!(inner, Expr::Macro(_))) > 0;
        for_each(test, |inner| {
            let Some(name) = bare_name(inner).filter(|name| !names.contains(*name)) else { return };
            values.push(match (self.parameter_type(inner), self.binding(inner)) {
                (Some(ty), _) => quote!(#soa::never::<#ty>()),
                (_, Some(Binding::Fixed | Binding::Variable { .. })) => {
                    quote!(#soa::plain_of(#cx, &#name))
                }
                (_, Some(Binding::Constant(_)) | None) => return,
                // Such a reference has no plain type that can be written down.
                (_, Some(_)) => return is_opaque = true,
            });
            names.push(name.clone());
        });
        if is_opaque {
            return quote!({});
        }
        quote!({ if false { loop {} let (#(#names,)*) = (#(#values,)*); let _ = #test; } })
    }

    /// Makes the name in `call` stand for a plain type that is yet to be inferred.
    pub(super) fn some_type(&self, call: &Macro) -> TokenStream {
        let (soa, name) = (&self.soa, &call.tokens);
        quote!(let #name = #soa::SomeType::UNKNOWN;)
    }

    /// Tells rustc that the local in `call` has the type that is named before it, behind any `&`.
    pub(super) fn has_type(&mut self, call: &Macro) -> TokenStream {
        let parsed = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let parsed = parsed.expect("the macro wrote it");
        let (ty, local, cx) = (&parsed[0], &parsed[1], self.cx.clone());
        match self.binding(local) {
            Some(Binding::Constant(_)) => quote!(#ty.of_constant(&#local);),
            Some(Binding::Handle | Binding::List(_)) => quote!(#ty.of_constant(&());),
            _ => {
                let value = self.operand(local);
                quote!(if false { #ty.of_value(#cx, #value); })
            }
        }
    }

    /// Compiles only if the path in `call` is the struct that the value after it has, and no variant.
    pub(super) fn must_be_struct(&mut self, call: &Macro) -> TokenStream {
        let parsed = call.parse_body_with(|input: ParseStream<'_>| {
            Ok((input.parse::<Path>()?, input.parse::<Token![,]>()?, input.parse::<Expr>()?))
        });
        let (path, _, value) = parsed.expect("the macro wrote it");
        let (value, soa, subject) = (
            self.operand(&value),
            private_at(path.span()),
            syn::Ident::new("__subject", path.span()),
        );
        let check = quote_spanned!(path.span()=> #soa::must_be_struct(#subject.__soa_parts()));
        quote!(if false { let #subject = #value; let #path { .. } = #soa::stand_in(&#subject); #check; })
    }
}
