//! `#[derive(Record)]`: parse and check, then emit.

mod assertions;
mod comparisons;
mod emit;
mod enumeration;
mod field_type;
mod flags;
mod parse;
mod siblings;
mod stored;
mod variants;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput};

use crate::errors::Errors;
use crate::paths::allow_lints;

pub fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let items = match &input.data {
        Data::Struct(data) => {
            if data.fields.is_empty() {
                errors.on(&input.ident, "a record needs at least one field");
            }
            let mut record = parse::record(input, [&data.fields], &mut errors);
            let unchanged = errors.is_empty().then(|| assertions::unchanged(&record));
            let flags = flags::adapt(&mut record);
            let items = (!record.fields.is_empty()).then(|| emit::record(&record));
            let comparisons = errors.is_empty().then(|| comparisons::of_struct(&record));
            Some(quote!(#items #unchanged #comparisons #flags))
        }
        Data::Enum(data) if data.variants.iter().any(|variant| !variant.fields.is_empty()) => {
            Some(variants::derive(input, data, &mut errors))
        }
        Data::Enum(data) => enumeration::derive(input, data, &mut errors),
        Data::Union(data) => {
            errors.on(data.union_token, "a union cannot be a record; use a struct");
            None
        }
    };
    let allow = allow_lints();
    quote! {
        #errors
        #allow
        const _: () = { #items };
    }
}
