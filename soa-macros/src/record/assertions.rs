//! The checks that only rustc can make, since they go by types and not by spelling.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Generics, Ident};

use super::parse::{Field, Record};
use crate::listing::vec_of;
use crate::paths::generic_names;
use crate::type_names::{is_primitive, type_name};

/// Reports each unsupported field, and a struct that is not `Copy`. What depends on a generic
/// parameter is checked where the struct is used.
pub fn emit(record: &Record<'_>, soa: &TokenStream) -> TokenStream {
    let (name, parameters) = (&record.input.ident, parameter_names(&record.generics));
    let (mut types, mut conversions) = (Vec::new(), Vec::new());
    for Field { ty, stored, .. } in &record.fields {
        let Some(stored) = stored else {
            types.push(ty);
            continue;
        };
        let (check, parts) = stored.checks();
        types.extend(parts);
        conversions.extend((!mentions(ty.to_token_stream(), &parameters)).then_some(check));
    }
    let types = types.into_iter().filter(|ty| {
        !type_name(ty).is_some_and(|name| is_primitive(&name))
            && !mentions(ty.to_token_stream(), &parameters)
    });
    let fields = types.map(|ty| {
        quote_spanned! {ty.span()=>
            const _: () = ::core::assert!(
                #soa::is_storable::<#ty>(),
                "the width of `usize` and `isize` differs between devices; use a fixed width, such as `u32`",
            );
        }
    });
    // A refused field may well be why the struct is not `Copy`.
    let copy = (record.generics.params.is_empty() && !record.is_refused)
        .then(|| quote!(const _: () = #soa::must_be_copy::<#name>();));
    quote!(#(#fields)* #(const _: () = #conversions;)* #copy)
}

/// Compiles only if the struct still has the fields that the derive saw, aligned and no others. An
/// attribute macro below the derive rewrites it afterwards, and the `unsafe impl`s would be false.
pub fn unchanged(record: &Record<'_>) -> TokenStream {
    let (name, (parameters, arguments, bounds)) =
        (&record.input.ident, record.generics.split_for_impl());
    let members = vec_of(record.fields.iter().map(|field| &field.member));
    let types = record.fields.iter().map(Field::own_type);
    quote! {
        fn __unchanged #parameters (__a: &#name #arguments) #bounds {
            let #name { #(#members: _),* } = __a;
            #(let _: (*const #types, _) = (&raw const __a.#members, &__a.#members);)*
        }
    }
}

fn parameter_names(generics: &Generics) -> Vec<&Ident> {
    let lifetimes = generics.lifetimes().map(|parameter| &parameter.lifetime.ident);
    vec_of(generic_names(generics).chain(lifetimes))
}

fn mentions(tokens: TokenStream, names: &[&Ident]) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => names.contains(&&name),
        TokenTree::Group(group) => mentions(group.stream(), names),
        TokenTree::Punct(_) | TokenTree::Literal(_) => false,
    })
}
