//! The types that the user writes, as they are in a lifted function.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{AngleBracketedGenericArguments, GenericArgument, Generics, Ident, Type};

use super::Lifter;
use super::refusals::type_refusal;
use crate::handles::Handle;
use crate::listing::vec_of;
use crate::paths::generic_names;
use crate::type_names::{bare, is_primitive, type_name};

pub fn generic_parameters(all: &[&Generics]) -> Vec<String> {
    let names = all.iter().flat_map(|generics| generic_names(generics));
    vec_of(names.map(ToString::to_string).chain(["Self".into()]))
}

pub fn usize_parameters(all: &[&Generics]) -> Vec<String> {
    let parameters = all.iter().flat_map(|generics| generics.const_params());
    let parameters =
        parameters.filter(|parameter| type_name(&parameter.ty).as_deref() == Some("usize"));
    vec_of(parameters.map(|parameter| parameter.ident.to_string()))
}

/// Whether `ty` is one of the type parameters `records`, or an array or a tuple with one in it.
fn is_made_of(ty: &Type, records: &[Ident]) -> bool {
    match bare(ty) {
        Type::Array(array) => is_made_of(&array.elem, records),
        Type::Tuple(tuple) => {
            tuple.elems.iter().any(|part| is_made_of(part, records))
                && !tuple.elems.iter().any(|part| matches!(bare(part), Type::Reference(_)))
        }
        Type::Path(path) => records.iter().any(|record| path.path.is_ident(record)),
        _ => false,
    }
}

/// Behind `Lifted`, one of `records` could not be inferred from an argument. So a parameter of the
/// type `ty` is declared as any value with that plain type. This gives that declaration, and the
/// function that turns it back.
pub fn inferable(ty: &Type, records: &[Ident]) -> Option<[TokenStream; 2]> {
    let soa = crate::paths::private();
    let (borrow, value, function) = match bare(ty) {
        Type::Reference(to) if to.mutability.is_some() => {
            (quote!(&mut), &*to.elem, quote!(as_lifted_mut))
        }
        Type::Reference(to) => (quote!(&), &*to.elem, quote!(as_lifted_ref)),
        value => (quote!(), value, quote!(as_lifted)),
    };
    let declared = quote!(#borrow impl #soa::Value<Domain = __D, Plain = #value>);
    is_made_of(value, records).then(|| [declared, quote!(#soa::#function)])
}

/// The type at `position` in a turbofish.
pub fn type_argument(
    given: Option<&AngleBracketedGenericArguments>,
    position: usize,
) -> Option<&Type> {
    match given?.args.get(position)? {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    }
}

impl Lifter<'_> {
    pub(super) fn is_scalar_type(&self, name: &str) -> bool {
        is_primitive(name) || self.scalar_parameters.iter().any(|parameter| parameter == name)
    }

    pub(super) fn lifted_type(&mut self, ty: &Type) -> TokenStream {
        let soa = self.soa.clone();
        if let Some(handle) = Handle::of(ty) {
            return handle.lifted();
        }
        if let Some(message) = type_refusal(ty) {
            self.errors.once(ty, message);
            return quote!(());
        }
        match bare(ty) {
            Type::Reference(reference) => {
                let (lifetime, mutable) = (&reference.lifetime, reference.mutability);
                let target = self.lifted_type(&reference.elem);
                quote!(&#lifetime #mutable #target)
            }
            Type::Array(array) => {
                let (element, len) = (self.lifted_type(&array.elem), &array.len);
                quote!([#element; #len])
            }
            Type::Tuple(tuple) => {
                let elements = vec_of(tuple.elems.iter().map(|element| self.lifted_type(element)));
                quote!((#(#elements,)*))
            }
            Type::Infer(infer) => infer.to_token_stream(),
            // Behind `Lifted`, a type parameter could not be inferred from an argument.
            Type::Path(_) if type_name(ty).is_some_and(|name| self.is_scalar_type(&name)) => {
                quote!(#soa::Val<#ty, __D>)
            }
            Type::Path(_) => quote!(#soa::Lifted<#ty, __D>),
            other => {
                let message = match other {
                    Type::Slice(_) => {
                        "in a kernel, a slice is a row's list, which comes from a parameter; use an array `[T; N]`"
                    }
                    _ => "kernels work on numbers, `bool`, and arrays, tuples and records of them",
                };
                self.errors.on(other, message);
                quote!(())
            }
        }
    }

    /// The array that the turbofish of `from_fn::<T, N, _>` describes.
    pub(super) fn array_type(
        &mut self,
        given: &AngleBracketedGenericArguments,
    ) -> Option<TokenStream> {
        let mut given = given.args.iter();
        let (GenericArgument::Type(element), len) = (given.next()?, given.next()?) else {
            return None;
        };
        let element = self.lifted_type(element);
        Some(quote!([#element; #len]))
    }

    pub(super) fn result_type(&mut self, ty: &Type) -> TokenStream {
        if matches!(bare(ty), Type::Reference(_)) {
            self.errors
                .on(ty, "a function that kernels call cannot return a reference; return the value");
            return quote!(());
        }
        self.lifted_type(ty)
    }
}
