//! How generated code names the library, the user's items and its own.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{GenericParam, Generics};

/// The path of `soa_core::__private`, under whatever name the user's manifest gives the crate.
pub fn private() -> TokenStream {
    let name = match crate_name("soa-core") {
        Ok(FoundCrate::Name(name)) => name,
        Ok(FoundCrate::Itself) | Err(_) => "soa_core".into(),
    };
    let name = format_ident!("{name}");
    quote!(::#name::__private)
}

/// Whether this is `soa-core`'s own code. Its constants are pure and never panic, and none of its
/// functions recurses or is shadowed, so every kernel is spared the checks for those.
pub fn is_library() -> bool {
    std::env::var_os("CARGO_CRATE_NAME").is_some_and(|name| name == "soa_core")
}

/// [`private`], for code whose errors are to be shown at `span`.
pub fn private_at(span: Span) -> TokenStream {
    let moved = private().into_iter().map(|mut token| {
        token.set_span(span);
        token
    });
    moved.collect()
}

/// A name that the user's code cannot see or shadow.
pub fn local(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

/// The lifted name of a method: `__soa_sqrt`.
pub fn lifted_method_name(name: &Ident) -> Ident {
    format_ident!("__soa_{}", name.unraw(), span = name.span())
}

/// A name as a const generic argument (FNV-1a). As a literal, it costs rustc no evaluation, and
/// tells hundreds of impls apart at once.
pub fn name_id(name: &str) -> TokenStream {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let id = Literal::u64_suffixed(name.bytes().fold(0xcbf2_9ce4_8422_2325, step));
    quote!(#id)
}

/// The lifted name of an associated function, which takes any receiver as an argument.
pub fn lifted_function_name(name: &Ident) -> Ident {
    format_ident!("__soa_fn_{}", name.unraw(), span = name.span())
}

/// Switches off the lints that the user's own tokens would raise again inside generated code.
pub fn allow_lints() -> TokenStream {
    quote! {
        #[allow(
            unused, nonstandard_style, missing_docs, missing_debug_implementations,
            missing_copy_implementations, private_bounds, private_interfaces, unreachable_pub,
            unused_qualifications, unused_results, trivial_numeric_casts, elided_lifetimes_in_paths,
            single_use_lifetimes, unused_lifetimes, deprecated,
            clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction
        )]
    }
}

/// The type and const parameters, in the order in which a turbofish lists them.
pub fn generic_names(generics: &Generics) -> impl Iterator<Item = &Ident> {
    generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(parameter) => Some(&parameter.ident),
        GenericParam::Const(parameter) => Some(&parameter.ident),
        GenericParam::Lifetime(_) => None,
    })
}
