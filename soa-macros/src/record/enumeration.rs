//! A field-less enum, which is stored and computed with as its `repr`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DataEnum, DeriveInput};

use super::parse::reprs;
use crate::errors::Errors;
use crate::paths::private;
use crate::type_names::INTEGERS;

pub fn derive(input: &DeriveInput, data: &DataEnum, errors: &mut Errors) -> Option<TokenStream> {
    let name = &input.ident;
    let mut repr = None;
    for item in reprs(&input.attrs) {
        if INTEGERS.iter().any(|integer| item.path().is_ident(integer)) {
            repr = Some(item);
        } else if item.path().is_ident("align") {
            errors.on(item, "an enum in a record is exactly its integer; remove `align`");
        }
    }
    if let Some(variant) = data.variants.iter().find(|variant| !variant.fields.is_empty()) {
        errors.on(variant, "an enum in a record cannot have fields; store them beside it");
    } else if data.variants.is_empty() {
        errors.on(name, "an enum in a record needs at least one variant");
    } else if repr.is_none() {
        errors.on(
            name,
            "an enum in a record needs a fixed size; add `#[repr(u8)]` or another integer",
        );
    }
    if !errors.is_empty() {
        return None;
    }

    let (soa, repr, word) =
        (private(), quote!(::core::primitive::#repr), quote!(::core::primitive::u64));
    let variants = Vec::from_iter(data.variants.iter().map(|variant| &variant.ident));
    let (first, labels) = (&data.variants[0].ident, variants.iter().map(|v| v.unraw().to_string()));
    Some(quote! {
        unsafe impl #soa::Scalar for #name {
            type Primitive = #repr;
            const BLANK: Self = Self::#first {};
            const VALUES: &'static [Self] = &[#(Self::#variants {}),*];
            const VARIANTS: &'static [(&'static ::core::primitive::str, #word)] =
                &[#((#labels, (Self::#variants {} as #repr as #word) & (#word::MAX >> (64 - #repr::BITS)))),*];

            #[inline(always)]
            fn primitive(self) -> #repr {
                self as #repr
            }
        }
    })
}
