//! Errors are gathered, so that the user sees all of them at once.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;

#[derive(Default)]
pub struct Errors {
    list: Vec<syn::Error>,
    /// Whether the user's code must be kept from rustc.
    pub replace_rustcs: bool,
}

impl Errors {
    /// Reports `message` on the user's `tokens`.
    pub fn on(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    /// As [`on`](Self::on), unless `message` has been reported: one wrong type shows in many places.
    pub fn once(&mut self, tokens: impl ToTokens, message: &str) {
        if !self.list.iter().any(|error| error.to_string() == message) {
            self.on(tokens, message);
        }
    }

    /// As [`on`](Self::on), for a mistake that rustc would report too, but without the remedy.
    pub fn instead_of_rustc(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.on(tokens, message);
        self.replace_rustcs = true;
    }

    pub fn push(&mut self, error: syn::Error) {
        self.list.push(error);
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Forgets all but the first `len` errors.
    pub fn truncate(&mut self, len: usize) {
        self.list.truncate(len);
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.list.iter().map(syn::Error::to_compile_error));
    }
}
