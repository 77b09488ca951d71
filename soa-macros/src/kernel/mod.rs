//! `#[kernel]` and `#[kernel_fn]`. Both keep the user's item, and add to it.

mod entry_points;
mod forms;
mod helpers;
mod indexing;
mod opaque;
mod operators;
mod parameters;
mod records;
mod verdict;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Block, Item, parse_quote};

use crate::errors::Errors;
use crate::walk::visit_mut::VisitMut;

pub fn kernel(settings: TokenStream, item: &Item) -> TokenStream {
    let (item, mut errors) = (&indexing::rewritten(item), no_settings(settings));
    let added = match item {
        Item::Fn(function) => {
            let (aliased, aliases) = records::with_aliases(function);
            // Errors show on the user's own tokens, so those are parsed first.
            let parameters = parameters::parse(&function.sig, &mut errors)
                .and_then(|_| parameters::parse(&aliased.sig, &mut errors));
            let parameters = parameters.filter(|parameters| {
                opaque::check_bounds(&function.sig.generics, parameters, &mut errors);
                errors.is_empty()
            });
            parameters.map_or_else(TokenStream::new, |parameters| {
                let entry_points = entry_points::emit(&aliased, &parameters);
                helpers::function(
                    function,
                    (&aliased.sig, aliases),
                    Some(entry_points),
                    &mut errors,
                )
            })
        }
        _ => {
            errors.on(item, "`#[kernel]` goes on a free function; helpers take `#[kernel_fn]`");
            TokenStream::new()
        }
    };
    let item = plain(item, &errors);
    quote! {
        // A program may use only `::run` or `::launch`.
        #[allow(dead_code)]
        #item
        #added
        #errors
    }
}

pub fn kernel_fn(settings: TokenStream, item: &Item) -> TokenStream {
    let (item, mut errors) = (&indexing::rewritten(item), no_settings(settings));
    let added = match item {
        Item::Fn(function) => {
            let (aliased, aliases) = records::with_aliases(function);
            helpers::function(function, (&aliased.sig, aliases), None, &mut errors)
        }
        Item::Impl(block) if let Some((path, _)) = &block.trait_ => {
            operators::operator(block, path, &mut errors).unwrap_or_default()
        }
        Item::Impl(block) => helpers::methods(block, &mut errors),
        _ => {
            errors.on(item, "`#[kernel_fn]` goes on a function or an `impl` block");
            TokenStream::new()
        }
    };
    let item = plain(item, &errors);
    quote!(#item #added #errors)
}

/// The user's item, without the lints whose advice a kernel cannot take.
fn plain(item: &Item, errors: &Errors) -> TokenStream {
    struct NoBodies;
    impl VisitMut for NoBodies {
        fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}

        fn visit_block_mut(&mut self, body: &mut Block) {
            *body = parse_quote!({ ::core::unreachable!() });
        }
    }
    let (mut item, mut unused) = (item.clone(), None);
    if errors.replace_rustcs {
        NoBodies.visit_item_mut(&mut item);
        unused = Some(quote!(#[allow(unused)]));
    }
    quote! {
        #[allow(
            clippy::needless_range_loop, clippy::explicit_counter_loop, clippy::manual_memcpy,
            clippy::manual_range_contains, clippy::manual_is_multiple_of, clippy::manual_div_ceil,
            clippy::manual_abs_diff, clippy::manual_midpoint, clippy::manual_checked_ops,
            clippy::implicit_saturating_sub, clippy::single_match, clippy::single_match_else,
            clippy::trivially_copy_pass_by_ref, clippy::large_types_passed_by_value,
            clippy::too_many_arguments, unused_parens
        )]
        #unused
        #item
    }
}

fn no_settings(settings: TokenStream) -> Errors {
    let mut errors = Errors::default();
    if !settings.is_empty() {
        errors.on(settings, "this attribute takes no settings");
    }
    errors
}
