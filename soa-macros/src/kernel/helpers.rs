//! Where lifted functions and methods are put, so that a call finds them.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{FnArg, ImplItem, ImplItemFn, ItemFn, ItemImpl, ReceiverKind, Signature, parse_quote};

use super::verdict::verdict;
use crate::errors::Errors;
use crate::lift::{LiftedFunction, lift};
use crate::listing::vec_of;
use crate::paths::{
    allow_lints, generic_names, is_library, lifted_function_name, lifted_method_name, local,
    name_id, private,
};

/// A struct with the function's name holds its lifted function, so that one `use` imports both.
pub fn function(
    function: &ItemFn,
    (signature, aliases): (&Signature, TokenStream),
    entry_points: Option<TokenStream>,
    errors: &mut Errors,
) -> TokenStream {
    let (visibility, name, allow) = (&function.vis, &function.sig.ident, allow_lints());
    let doc = match entry_points {
        Some(_) => format!("Runs the kernel [`{name}()`] on tables."),
        None => format!("Lets kernels call [`{name}()`]."),
    };
    let hidden = entry_points.is_none().then(|| quote!(#[doc(hidden)]));
    let lifted = lift(signature, &function.block, None, errors);
    let verdict = verdict(&function.attrs, &function.sig, &function.block, None);
    let (copy, verdict) = verdict.filter(|_| errors.is_empty()).unzip();
    let owns = (!is_library()).then(|| owns(function, &lifted));
    let lifted = lifted.function(&format_ident!("__soa_lifted"), verdict);
    quote! {
        #allow
        #[doc = #doc]
        #hidden
        #visibility struct #name {}

        #allow
        const _: () = {
            #aliases
            #copy
            impl #name {
                #[doc(hidden)]
                #[inline(always)]
                #visibility #lifted
                #owns
            }
            #entry_points
        };
    }
}

/// A function whose result passes `must_be_own` only if it is given `function` and its lifted
/// function.
fn owns(function: &ItemFn, lifted: &LiftedFunction) -> TokenStream {
    let (soa, visibility, name) = (private(), &function.vis, &function.sig.ident);
    let (given, arguments) = (local("given"), vec_of(generic_names(&function.sig.generics)));
    let mut generics = lifted.generics.clone();
    generics.params.push(parse_quote!(__Given));
    let bounds = &generics.where_clause;
    let mut own = quote!(Self::__soa_lifted::<#(#arguments,)* __D>);
    if lifted.has_inferred_types() {
        let (function, types) = (local("function"), lifted.parameters.iter().map(|(_, ty)| ty));
        own = quote!({
            let #function = #own;
            if false {
                #function(#soa::never(), #(#soa::never::<#types>()),*);
            }
            #function
        });
    }
    quote! {
        #[doc(hidden)]
        #visibility fn __soa_owns #generics (#given: __Given) -> impl ::core::marker::Sized #bounds {
            #soa::Alike((#name::<#(#arguments),*>, #own), #given)
        }
    }
}

/// An `impl` block's functions are lifted to hidden functions of the same type.
pub fn methods(block: &ItemImpl, errors: &mut Errors) -> TokenStream {
    let functions = block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(function) => Some(method(block, function, errors)),
        _ => None,
    });
    let allow = allow_lints();
    quote! {
        #allow
        const _: () = { #(#functions)* };
    }
}

fn method(block: &ItemImpl, function: &ImplItemFn, errors: &mut Errors) -> TokenStream {
    let (soa, cx) = (private(), local("cx"));
    let (ty, (declared, _, bounds)) = (&block.self_ty, block.generics.split_for_impl());
    let (visibility, signature) = (&function.vis, &function.sig);
    if signature.ident == "clone" {
        errors.on(
            &signature.ident,
            "a kernel cannot call a method that is named `clone`; give it another name",
        );
    }
    let conditions =
        vec_of(function.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")));
    let lifted = lift(signature, &function.block, Some(block), errors);
    let verdict = verdict(&function.attrs, signature, &function.block, Some(block));
    let (copy, verdict) = verdict.filter(|_| errors.is_empty()).unzip();
    let full_name = lifted_function_name(&signature.ident);
    let as_function = lifted.function(&full_name, verdict);

    let mut items = quote! {
        #(#conditions)*
        impl #declared #ty #bounds {
            #[doc(hidden)]
            #[inline(always)]
            #visibility #as_function
            #copy
        }
    };
    let Some(FnArg::Receiver(receiver)) = signature.inputs.first() else { return items };

    let (name, this) = (lifted_method_name(&signature.ident), local("this"));
    let (takes, borrow, passed) = match receiver.kind {
        ReceiverKind::Reference(_, _, Some(_)) => (quote!(TakesMut), quote!(&mut), quote!(#this)),
        ReceiverKind::Reference(..) => (quote!(TakesRef), quote!(&), quote!(#this)),
        _ => (quote!(TakesRef), quote!(&), quote!(#soa::read(#cx, *#this))),
    };
    let LiftedFunction { generics, parameters, output, .. } = &lifted;
    let arguments = vec_of((1..parameters.len()).map(|index| local(&format!("a{index}"))));
    let types = &lifted.declared_types()[1..];
    let generic_arguments = generic_names(generics);
    let (id, own_bounds) = (name_id(&name.to_string()), &generics.where_clause);
    items.extend(quote! {
        #(#conditions)*
        impl #declared #soa::#takes<#id> for #ty #bounds {}

        #(#conditions)*
        impl #declared #ty #bounds {
            #[doc(hidden)]
            #[inline(always)]
            #visibility fn #name #generics (
                self,
                #cx: &__D,
                #this: #borrow #soa::Lifted<Self, __D>,
                #(#arguments: #types),*
            ) -> #output #own_bounds {
                Self::#full_name::<#(#generic_arguments),*>(#cx, #passed, #(#arguments),*)
            }
        }
    });
    items
}
