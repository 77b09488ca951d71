//! The macros of `soa-core`. Use them through that crate, which documents them.

mod errors;
mod handles;
mod kernel;
mod lift;
mod paths;
mod record;

use proc_macro::TokenStream;

#[expect(missing_docs, reason = "documented where soa-core exports it")]
#[proc_macro_derive(Record, attributes(soa))]
pub fn derive_record(input: TokenStream) -> TokenStream {
    record::derive(&syn::parse_macro_input!(input)).into()
}

#[expect(missing_docs, reason = "documented where soa-core exports it")]
#[proc_macro_attribute]
pub fn kernel(settings: TokenStream, item: TokenStream) -> TokenStream {
    kernel::kernel(settings.into(), &syn::parse_macro_input!(item)).into()
}

#[expect(missing_docs, reason = "documented where soa-core exports it")]
#[proc_macro_attribute]
pub fn kernel_fn(settings: TokenStream, item: TokenStream) -> TokenStream {
    kernel::kernel_fn(settings.into(), &syn::parse_macro_input!(item)).into()
}
