//! A kernel that is generic over `T: Record` is compiled for `soa_core`'s `Opaque<T, ROOM>`.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::{Generics, parse_quote};

use super::parameters::Parameter;
use crate::bounds::{bounds_of, is_record_bound, is_std_bound, record_parameters};
use crate::errors::Errors;
use crate::listing::vec_of;
use crate::paths::{generic_names, private};
use crate::type_names::type_name;

/// The rooms to choose from are the powers of two up to this one.
const MOST_LEAVES: usize = 4096;

/// The type parameters that are records, each with the const parameter for its room.
pub struct Opaques(Vec<(Ident, Ident)>);

impl Opaques {
    pub fn of(generics: &Generics) -> Self {
        let names = record_parameters(&[generics]).into_iter();
        Self(vec_of(names.map(|name| (name.clone(), format_ident!("__ROOM_{name}")))))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `generics`, with the first `count` rooms.
    fn with_first_rooms(&self, generics: &Generics, count: usize) -> Generics {
        let mut generics = generics.clone();
        for (_, room) in &self.0[..count] {
            generics.params.push(parse_quote!(const #room: ::core::primitive::usize));
        }
        generics
    }

    pub fn with_rooms(&self, generics: &Generics) -> Generics {
        self.with_first_rooms(generics, self.0.len())
    }

    /// The types in `tokens`, with each record parameter made opaque.
    pub fn substituted(&self, tokens: TokenStream) -> TokenStream {
        let mut is_in_path = false;
        let replace = |token: TokenTree| {
            let is_joint = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':');
            let follows_path = std::mem::replace(&mut is_in_path, is_joint);
            match token {
                TokenTree::Group(group) => {
                    TokenTree::from(Group::new(group.delimiter(), self.substituted(group.stream())))
                        .into()
                }
                TokenTree::Ident(name)
                    if !follows_path
                        && let Some((_, room)) = self.0.iter().find(|(own, _)| *own == name) =>
                {
                    let soa = private();
                    quote!(#soa::Opaque<#name, #room>)
                }
                other => other.into(),
            }
        };
        if self.is_empty() { tokens } else { tokens.into_iter().map(replace).collect() }
    }

    /// An expression for the handle of `__Definition`, with the least rooms that suffice. Its type
    /// has the arguments `data`.
    pub fn handle(&self, generics: &Generics, data: &TokenStream) -> TokenStream {
        let soa = private();
        let arguments = |count| {
            let generics = self.with_first_rooms(generics, count);
            let names = generic_names(&generics);
            quote!(#(#names,)*)
        };
        let all = arguments(self.0.len());
        let mut handle = quote!(#soa::handle::<__Definition<#all>, _>());
        for (nth, (name, _)) in self.0.iter().enumerate().rev() {
            let (inner, known) = (self.with_first_rooms(generics, nth + 1), arguments(nth));
            let (declared, _, bounds) = inner.split_for_impl();
            let rooms = (0..=MOST_LEAVES.ilog2()).map(|power| 1_usize << power);
            let (output, refusal) = (
                quote!(#soa::KernelHandle<(#data)>),
                format!("a kernel's type parameter `{name}` can have at most {MOST_LEAVES} leaves"),
            );
            // In a constant, the functions that are not chosen are never compiled.
            handle = quote!({
                fn __in_room #declared () -> #output #bounds { #handle }
                (const {
                    #(if <#name as #soa::Field>::LEAVES <= #rooms {
                        __in_room::<#known #rooms> as fn() -> #output
                    } else)* { ::core::panic!(#refusal) }
                })()
            });
        }
        handle
    }
}

/// Reports a row of a type parameter that has a bound which `Opaque` cannot pass on.
pub fn check_bounds(generics: &Generics, parameters: &[Parameter<'_>], errors: &mut Errors) {
    for parameter in generics.type_params() {
        let (name, bounds) = (&parameter.ident, bounds_of(&[generics], &parameter.ident));
        let is_a_row = parameters.iter().any(|p| type_name(p.ty).is_some_and(|ty| *name == ty));
        let is_number = crate::bounds::is_number(&bounds);
        if is_a_row
            && !is_number
            && bounds.iter().any(|bound| is_record_bound(bound))
            && let Some(other) = bounds.iter().find(|b| !is_record_bound(b) && !is_std_bound(b))
        {
            let message = format!(
                "a kernel only moves a `{name}: Record` as a whole, so it can have no bound but \
                 `Default` and the like; pass what this one gives as a parameter"
            );
            errors.on(other, message);
        }
    }
}
