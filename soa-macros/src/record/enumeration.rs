//! A field-less enum, which is stored and computed with as its `repr`.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{DataEnum, DeriveInput};

use super::parse::reprs;
use crate::errors::Errors;
use crate::listing::vec_of;
use crate::paths::private;
use crate::type_names::INTEGERS;

const NEEDS_A_SIZE: &str =
    "an enum in a record needs a fixed size; add `#[repr(u8)]` or another integer";

pub fn derive(input: &DeriveInput, data: &DataEnum, errors: &mut Errors) -> Option<TokenStream> {
    let (name, repr) = (&input.ident, repr(input));
    if let Some(align) = reprs(&input.attrs).find(|item| item.path().is_ident("align")) {
        errors.on(align, "an enum in a record is exactly its integer; remove `align`");
    }
    if data.variants.is_empty() {
        errors.on(name, "an enum in a record needs at least one variant");
    } else if repr.is_none()
        && (!(2..=256).contains(&data.variants.len())
            || has_discriminants(data)
            || reprs(&input.attrs).next().is_some())
    {
        errors.on(name, NEEDS_A_SIZE);
    }
    if !errors.is_empty() {
        return None;
    }
    // Without a `repr`, Rust makes it a byte that counts the variants, but does not promise that.
    let is_a_byte = repr.is_none().then(|| {
        let (soa, variants) = (private(), data.variants.iter().map(|variant| &variant.ident));
        let holds = quote!(unsafe { #soa::are_numbered_bytes(&[#(#name::#variants {}),*]) });
        quote_spanned!(name.span()=> const _: () = ::core::assert!(#holds, #NEEDS_A_SIZE);)
    });
    let scalar = scalar(name, data, &repr.unwrap_or_else(|| quote!(u8)));
    Some(quote!(#is_a_byte #scalar))
}

/// The enum `name`, which has the variants of `data` without their fields.
pub fn tag(input: &DeriveInput, data: &DataEnum, name: &Ident) -> TokenStream {
    let fitting = if data.variants.len() <= 256 { quote!(u8) } else { quote!(u32) };
    let (visibility, repr) = (&input.vis, repr(input).unwrap_or(fitting));
    let variants = data.variants.iter().map(|variant| {
        let (name, value) = (&variant.ident, variant.discriminant.iter().map(|(_, value)| value));
        quote!(#name #(= #value)*)
    });
    let scalar = scalar(name, data, &repr);
    quote! {
        #[doc(hidden)]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        #[repr(#repr)]
        #visibility enum #name { #(#variants),* }

        #scalar
    }
}

fn has_discriminants(data: &DataEnum) -> bool {
    data.variants.iter().any(|variant| variant.discriminant.is_some())
}

/// The integer of fixed width in `#[repr(..)]`.
fn repr(input: &DeriveInput) -> Option<TokenStream> {
    let mut items = reprs(&input.attrs);
    let integer = items.find(|item| INTEGERS.iter().any(|integer| item.path().is_ident(integer)));
    integer.map(|integer| quote!(#integer))
}

fn scalar(name: &Ident, data: &DataEnum, repr: &TokenStream) -> TokenStream {
    let (soa, repr, word) =
        (private(), quote!(::core::primitive::#repr), quote!(::core::primitive::u64));
    let variants = vec_of(data.variants.iter().map(|variant| &variant.ident));
    let (first, labels) = (&data.variants[0].ident, variants.iter().map(|v| v.unraw().to_string()));
    quote! {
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
    }
}
