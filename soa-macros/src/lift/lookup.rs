//! The items with which a lifted function finds those that it calls, or says that one is missing.
//!
//! See `soa_core`'s `lifted::methods`.

use proc_macro2::{Ident, TokenStream};
use quote::format_ident;

use crate::listing::vec_of;
use crate::paths::{is_library, name_id, private, private_at};

/// The lifted functions that `soa_core` gives to vectors, its own and those of other crates.
const OF_OTHER_CRATES: [&str; 8] = [
    "__soa_fn_from",
    "__soa_fn_from_array",
    "__soa_fn_from_cols",
    "__soa_fn_from_xyzw",
    "__soa_fn_new",
    "__soa_fn_splat",
    "__soa_into",
    "__soa_to_array",
];

/// The names of the lifted functions that are called.
#[derive(Default)]
pub struct Called {
    pub methods: Vec<String>,
    pub associated_functions: Vec<String>,
}

impl Called {
    /// What goes at the top of the lifted function's body.
    pub fn items(&self) -> TokenStream {
        let soa = private();
        let methods = self.methods.iter().map(|method| {
            let name = borrower(&format_ident!("{method}"));
            let (shared, exclusive) = (format_ident!("Ref{method}"), format_ident!("Mut{method}"));
            let id = name_id(method);
            quote! {
                trait #shared {
                    #[inline(always)]
                    fn #name(&self) -> &Self { self }
                }
                trait #exclusive {
                    #[inline(always)]
                    fn #name(&mut self) -> &mut Self { self }
                }
                impl<V: ?::core::marker::Sized + #soa::HasMethod<#id, false>> #shared for V {}
                impl<V: ?::core::marker::Sized + #soa::HasMethod<#id, true>> #exclusive for V {}
            }
        });
        let functions = self.associated_functions.iter().map(|function| {
            let (name, fallback) = (format_ident!("{function}"), format_ident!("No{function}"));
            quote! {
                trait #fallback { fn #name() {} }
                impl<T: #soa::HasKernelFn> #fallback for T {}
            }
        });
        let mut names = self.methods.iter().chain(&self.associated_functions);
        let foreign = (names.any(|name| OF_OTHER_CRATES.contains(&name.as_str())))
            .then(|| quote!(use #soa::foreign_functions::*;));
        let (methods, functions) = (vec_of(methods), vec_of(functions));
        quote! {
            use #soa::{
                ArrayMethods as _, ArraySearches as _, Copied as _, Dereferenced as _, Elements as _, NotLifted as _, PlainFunction as __Callee,
                CheckedMethods as _, HalfMethods as _, IntegerMethods as _, OrderingMethods as _,
                Flatten as _, OptionMethods as _, ScalarMethods as _, StructParts as _, ThenSome as _,
                Grid as _, LiftedWhole as _,
                FlagsMethods as _, Overloads as _, OwnOperators as _,
            };
            #foreign
            #(#methods)*
            #(#functions)*
        }
    }
}

/// The name of the method that borrows a receiver for the method whose lifted name is `lifted`.
pub fn borrower(lifted: &Ident) -> Ident {
    format_ident!("{}_receiver", lifted)
}

/// Statements that find the lifted form of the free function `path`, and its name after them.
///
/// The struct that holds the lifted function comes along with the function. If there is none, the
/// name still means the `PlainFunction` that [`Called::items`] imports. It may also mean the struct
/// of a function that a plain one shadows, so the struct is asked whether the function is its own.
pub fn free_function(
    path: &syn::Path,
    name: &Ident,
    generics: Option<&TokenStream>,
) -> (TokenStream, TokenStream) {
    let (span, soa) = (name.span(), private_at(name.span()));
    let [callee, lifted, owns, found] = ["__Callee", "__soa_lifted", "__soa_owns", "__soa_found"]
        .map(|text| Ident::new(text, span));
    let import = quote!(use #path as #callee;);
    let lifted = quote_spanned!(span=> #callee::#lifted #generics);
    if is_library() {
        return (import, lifted);
    }
    let statements = quote_spanned! {span=>
        #import
        let #found = #lifted;
        if false {
            #soa::must_be_own(&#callee::#owns((#callee, #found)));
        }
    };
    (statements, quote!(#found))
}
