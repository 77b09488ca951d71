//! Makes a parameter's type without `#[derive(Record)]` one error, on that type.
//!
//! All that is generated names the type through an alias, which depends on a constant that checks it.
//! If the check fails, rustc takes the alias as unknown, and says no more about it.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, GenericArgument, ItemFn, PathArguments, Type, TypeGroup, TypeParen, parse_quote};

use crate::handles::Handle;
use crate::lift::type_refusal;
use crate::listing::vec_of;
use crate::paths::{generic_names, private};
use crate::type_names::{is_primitive, type_name};
use crate::walk::visit_mut::{self, VisitMut};

/// `function` with aliases in its signature, and their definitions.
pub fn with_aliases(function: &ItemFn) -> (ItemFn, TokenStream) {
    let generics = vec_of(generic_names(&function.sig.generics).map(ToString::to_string));
    let (mut function, mut aliases) =
        (function.clone(), Aliases { generics, definitions: Vec::new() });
    function
        .sig
        .inputs
        .iter_mut()
        .for_each(|input| visit_mut::visit_fn_arg_mut(&mut aliases, input));
    visit_mut::visit_return_type_mut(&mut aliases, &mut function.sig.output);
    (function, aliases.definitions.into_iter().collect())
}

struct Aliases {
    generics: Vec<String>,
    definitions: Vec<TokenStream>,
}

impl Aliases {
    /// Whether `tokens` mean something only inside the function.
    fn are_local(&self, tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(group) => self.are_local(group.stream()),
            TokenTree::Ident(name) => {
                name == "Self" || self.generics.iter().any(|generic| name == generic)
            }
            TokenTree::Punct(mark) => matches!(mark.as_char(), '\'' | '&'),
            TokenTree::Literal(_) => false,
        })
    }
}

fn first_type_argument(ty: &mut Type) -> Option<&mut Type> {
    let path = match ty {
        Type::Group(TypeGroup { elem, .. }) | Type::Paren(TypeParen { elem, .. }) => {
            return first_type_argument(elem);
        }
        Type::Path(path) => &mut path.path,
        _ => return None,
    };
    let PathArguments::AngleBracketed(arguments) = &mut path.segments.last_mut()?.arguments else {
        return None;
    };
    arguments.args.iter_mut().find_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}

impl VisitMut for Aliases {
    fn visit_expr_mut(&mut self, _: &mut Expr) {}

    fn visit_type_mut(&mut self, ty: &mut Type) {
        // An operation or an axis is no record.
        if let Some(handle) = Handle::named(ty).filter(|handle| handle.mode.is_some()) {
            if handle.element.is_some()
                && let Some(element) = first_type_argument(ty)
            {
                self.visit_type_mut(element);
            }
            return;
        }
        let Some(name) = type_name(ty).filter(|_| Handle::named(ty).is_none()) else {
            return visit_mut::visit_type_mut(self, ty);
        };
        let is_known = name == "RowIndex" || is_primitive(&name) || type_refusal(ty).is_some();
        if is_known || self.are_local(ty.to_token_stream()) {
            return;
        }
        let (soa, alias) =
            (private(), format_ident!("__Parameter{}", self.definitions.len(), span = ty.span()));
        let check = quote_spanned!(ty.span()=> #soa::must_be_usable::<#ty>());
        self.definitions.push(quote! {
            #[cfg(doc)]
            type #alias = #ty;
            #[cfg(not(doc))]
            type #alias = <#ty as #soa::Given<{ #check }>>::Same;
        });
        *ty = parse_quote!(#alias);
    }
}
