//! Keeps rustc from reporting a mistake in the plain function a second time, in its lifted function.
//!
//! The lifted function's parameters get types that depend on a constant, and that constant depends
//! on a copy of the plain body. If the copy is wrong, rustc drops its errors as repeats, and takes
//! the lifted function's types as unknown, about which it says nothing.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Block, FnArg, GenericParam, Generics, ItemImpl, Meta, ReturnType, Signature, Token,
    TypeParamBound, WherePredicate,
};

use crate::listing::{is_among, vec_of};
use crate::paths::{generic_names, is_library, private};
use crate::type_names::{INTEGERS, type_name};

/// Traits that `f32` is known to have.
const OF_F32: [&str; 10] = [
    "Real",
    "Record",
    "Number",
    "Copy",
    "Clone",
    "Debug",
    "Default",
    "PartialEq",
    "PartialOrd",
    "Sized",
];

/// A function that holds the copy, to be put beside the plain one, and the constant.
///
/// `None` if no generic arguments are known to fit, without which there is no constant. The
/// library has none either, since every user would wait for its copies to be checked.
pub fn verdict(
    attributes: &[Attribute],
    signature: &Signature,
    body: &Block,
    block: Option<&ItemImpl>,
) -> Option<(TokenStream, TokenStream)> {
    if is_library() {
        return None;
    }
    let (soa, generics) = (private(), &signature.generics);
    let name = format_ident!("__soa_plain_{}", signature.ident.unraw());
    let own = example_arguments(generics)?;
    let (outer, owner) = match block {
        Some(block) if block.generics.lifetimes().next().is_some() => return None,
        Some(ItemImpl { generics, self_ty, .. }) => {
            (Some(example_arguments(generics)?), Some(quote!(<#self_ty>::)))
        }
        None => (None, None),
    };
    // The function's own result is the `impl Sized`, so a closure has to declare any other.
    let (inputs, body) = match &signature.output {
        ReturnType::Default => (vec_of(&signature.inputs), quote!(#body)),
        output => {
            let (receiver, rest): (Vec<_>, Vec<_>) =
                signature.inputs.iter().partition(|input| matches!(input, FnArg::Receiver(_)));
            (receiver, quote!({ let _ = move |#(#rest),*| #output #body; }))
        }
    };
    let allowed = block.iter().flat_map(|block| &block.attrs).chain(attributes).filter_map(allowed);
    let (bounds, arguments) = (&generics.where_clause, generic_names(generics));
    let unreachable = inputs.iter().map(|_| quote!(loop {}));
    let copy = quote! {
        #(#allowed)*
        fn #name #generics (#(#inputs),*) -> impl ::core::marker::Sized #bounds #body
    };
    let constant = quote!({
        #outer #own
        #soa::verdict(&|| #owner #name::<#(#arguments),*>(#(#unreachable),*))
    });
    Some((copy, constant))
}

/// The lints that `attribute` switches off.
fn allowed(attribute: &Attribute) -> Option<TokenStream> {
    let Meta::List(list) = &attribute.meta else { return None };
    let lints = &list.tokens;
    (list.path.is_ident("allow") || list.path.is_ident("expect")).then(|| quote!(#[allow(#lints)]))
}

/// An item for each generic parameter, with its name.
fn example_arguments(generics: &Generics) -> Option<TokenStream> {
    let fits = |bounds: &Punctuated<TypeParamBound, Token![+]>| {
        bounds.iter().all(|bound| {
            matches!(bound, TypeParamBound::Trait(bound) if bound.path.segments.last().is_some_and(|last| {
                last.arguments.is_empty() && is_among(&last.ident, &OF_F32)
            }))
        })
    };
    let mut predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let is_met = |predicate: &WherePredicate| match predicate {
        WherePredicate::Type(predicate) => {
            let name = type_name(&predicate.bounded_ty).unwrap_or_default();
            generics.type_params().any(|parameter| parameter.ident == name)
                && fits(&predicate.bounds)
        }
        _ => false,
    };
    if !predicates.all(is_met) {
        return None;
    }
    let example = |parameter: &GenericParam| match parameter {
        GenericParam::Lifetime(_) => Some(TokenStream::new()),
        GenericParam::Type(syn::TypeParam { ident, bounds, .. }) => {
            fits(bounds).then(|| quote!(type #ident = ::core::primitive::f32;))
        }
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => match type_name(ty)?.as_str() {
            "bool" => Some(quote!(const #ident: #ty = true;)),
            name if name == "usize" || INTEGERS.contains(&name) => {
                Some(quote!(const #ident: #ty = 1;))
            }
            _ => None,
        },
    };
    generics.params.iter().map(example).collect()
}
