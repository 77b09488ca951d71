//! `#[kernel]` and `#[kernel_fn]`. Both keep the user's item, and add to it.

mod entry_points;
mod helpers;
mod parameters;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Item;

use crate::errors::Errors;

pub fn kernel(settings: TokenStream, item: &Item) -> TokenStream {
    let mut errors = no_settings(settings);
    let added = match item {
        Item::Fn(function) => {
            let parameters = parameters::parse(&function.sig, &mut errors);
            let entry_points =
                parameters.map(|parameters| entry_points::emit(function, &parameters));
            helpers::function(function, entry_points, &mut errors)
        }
        _ => {
            errors.on(item, "`#[kernel]` goes on a free function; helpers take `#[kernel_fn]`");
            TokenStream::new()
        }
    };
    quote! {
        // A program may use only `::run` or `::launch`.
        #[allow(dead_code)]
        #item
        #added
        #errors
    }
}

pub fn kernel_fn(settings: TokenStream, item: &Item) -> TokenStream {
    let mut errors = no_settings(settings);
    let added = match item {
        Item::Fn(function) => helpers::function(function, None, &mut errors),
        Item::Impl(block) => helpers::methods(block, &mut errors),
        _ => {
            errors.on(item, "`#[kernel_fn]` goes on a function or an `impl` block");
            TokenStream::new()
        }
    };
    quote!(#item #added #errors)
}

fn no_settings(settings: TokenStream) -> Errors {
    let mut errors = Errors::default();
    if !settings.is_empty() {
        errors.on(settings, "this attribute takes no settings");
    }
    errors
}
