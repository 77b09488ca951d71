//! The macros of `soa-core`. Use them through that crate, which documents them.

mod bounds;
mod errors;
mod handles;
mod kernel;
mod lift;
mod listing;
mod nesting;
mod parentheses;
mod paths;
mod record;
mod type_names;
mod walk;

use proc_macro::TokenStream;

use self::parentheses::Parenthesise;
use self::walk::visit_mut::{self, VisitMut};

#[expect(missing_docs, reason = "documented where soa-core exports it")]
#[proc_macro_derive(Record, attributes(soa))]
pub fn derive_record(input: TokenStream) -> TokenStream {
    let mut input = syn::parse_macro_input!(input);
    visit_mut::visit_derive_input_mut(&mut Parenthesise, &mut input);
    record::derive(&input).into()
}

#[expect(missing_docs, reason = "documented where soa-core exports it")]
#[proc_macro_attribute]
pub fn kernel(settings: TokenStream, item: TokenStream) -> TokenStream {
    with_item(item, |item| kernel::kernel(settings.into(), item))
}

#[expect(missing_docs, reason = "documented where soa-core exports it")]
#[proc_macro_attribute]
pub fn kernel_fn(settings: TokenStream, item: TokenStream) -> TokenStream {
    with_item(item, |item| kernel::kernel_fn(settings.into(), item))
}

/// The number by which `soa_core`'s `TakesRef` and `TakesMut` know a method of this name.
#[doc(hidden)]
#[proc_macro]
pub fn method_id(name: TokenStream) -> TokenStream {
    paths::name_id(&paths::lifted_method_name(&syn::parse_macro_input!(name)).to_string()).into()
}

fn with_item(
    tokens: TokenStream,
    expand: impl FnOnce(&syn::Item) -> proc_macro2::TokenStream,
) -> TokenStream {
    match nesting::parse(tokens.into()) {
        Ok(mut item) => {
            Parenthesise.visit_item_mut(&mut item);
            expand(&item).into()
        }
        Err(error) => error.into_compile_error().into(),
    }
}
