//! A record's mirror struct, and its impl of `Field`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{GenericParam, Generics, Member, Type, parse_quote};

use super::assertions;
use super::parse::{Field, Record};
use crate::paths::private;
use crate::type_names::{is_primitive, type_name};

pub fn record(record: &Record<'_>) -> TokenStream {
    let soa = private();
    let name = &record.input.ident;
    let mirror = format_ident!("__{}Mirror", name.unraw().to_string());
    let types = distinct_types(&record.fields);

    let generics = bounded_generics(record, &types, &soa);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let mut mirror_generics = generics.clone();
    mirror_generics.params.push(parse_quote!(__F: #soa::Family));
    let (mirror_parameters, mirror_arguments, _) = mirror_generics.split_for_impl();
    let with_bound = |bound| with_mirrors_bound(&mirror_generics, &types, &bound, &soa);
    let copy_generics = with_bound(quote!(::core::marker::Copy));
    let copy_bounds = &copy_generics.where_clause;

    let mirror_struct = mirror_struct(record, &mirror, &mirror_generics, &soa);
    let debug = debug(record, &mirror, &with_bound(quote!(::core::fmt::Debug)), &soa);
    let assertions = assertions::emit(record, &soa);
    let members: Vec<_> = record.fields.iter().map(|field| &field.member).collect();
    let field_types: Vec<_> = record.fields.iter().map(|field| &field.ty).collect();
    let shapes = record.fields.iter().map(|field| member_shape(field, &soa));
    let places: Vec<_> = (members.iter().enumerate())
        .map(|(index, member)| {
            quote!(__at.part(__first[#index], ::core::mem::offset_of!(Self, #member)))
        })
        .collect();
    let first_leaves = quote! {
        let __first = const { #soa::first_leaves([#(<#field_types as #soa::Field>::LEAVES),*]) };
    };

    quote! {
        // A constant of the user's would turn a local of its name into a pattern. A function does not.
        fn __a() {} fn __at() {} fn __b() {} fn __f() {} fn __first() {} fn __make() {} fn __zip() {}

        #mirror_struct
        #debug
        #assertions

        impl #mirror_parameters ::core::marker::Copy for #mirror #mirror_arguments #copy_bounds {}

        impl #mirror_parameters ::core::clone::Clone for #mirror #mirror_arguments #copy_bounds {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl #mirror_parameters #soa::RecordMirror for #mirror #mirror_arguments #bounds {
            type Family = __F;
            type Record = #name #arguments;
        }

        unsafe impl #parameters #soa::Field for #name #arguments #bounds {
            const LEAVES: ::core::primitive::usize = #soa::total_leaves(&[#(<#field_types as #soa::Field>::LEAVES),*]);
            const SHAPE: &'static #soa::Shape = &#soa::Shape::Struct(&[#(#shapes),*]);
            const STORABLE: ::core::primitive::bool = true #(&& <#types as #soa::Field>::STORABLE)*;
            type Mirror<__F: #soa::Family> = #mirror #mirror_arguments;

            #[inline(always)]
            fn build<__F: #soa::Family>(
                __at: #soa::At,
                __make: &mut impl #soa::Make<__F>,
            ) -> Self::Mirror<__F> {
                #first_leaves
                #mirror { #(#members: <#field_types as #soa::Field>::build::<__F>(#places, __make)),* }
            }

            #[inline(always)]
            fn zip<__F: #soa::Family, __G: #soa::Family>(
                __a: &mut Self::Mirror<__F>,
                __b: &Self::Mirror<__G>,
                __at: #soa::At,
                __zip: &mut impl #soa::Zip<__F, __G>,
            ) {
                #first_leaves
                #(<#field_types as #soa::Field>::zip::<__F, __G>(
                    &mut __a.#members, &__b.#members, #places, __zip,
                );)*
            }
        }
    }
}

fn distinct_types<'a>(fields: &'a [Field<'_>]) -> Vec<&'a Type> {
    let mut seen = std::collections::HashSet::new();
    let types = fields.iter().map(|field| &field.ty);
    types.filter(|ty| seen.insert(ty.to_token_stream().to_string())).collect()
}

/// The struct's generics without defaults, and with the bounds under which it is a record.
///
/// A bound under `for<'a>` is not checked where it is written. An unsupported field thus makes the
/// impls silently inapplicable, and `assertions` reports it once.
fn bounded_generics(record: &Record<'_>, types: &[&Type], soa: &TokenStream) -> Generics {
    let mut generics = record.generics.clone();
    for parameter in &mut generics.params {
        match parameter {
            GenericParam::Type(parameter) => parameter.default = None,
            GenericParam::Const(parameter) => parameter.default = None,
            GenericParam::Lifetime(parameter) => parameter.bounds.push(parse_quote!('static)),
        }
    }
    let (name, (_, arguments, _)) = (&record.input.ident, record.input.generics.split_for_impl());
    let bounds = &mut generics.make_where_clause().predicates;
    for ty in types.iter().filter(|ty| !type_name(ty).is_some_and(|name| is_primitive(&name))) {
        bounds.push(parse_quote!(for<'__a> #ty: #soa::Field));
    }
    bounds.push(parse_quote! {
        for<'__a> #name #arguments: ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static
    });
    generics
}

/// The mirror struct's generics, with `bound` on the mirror of each of `types`.
fn with_mirrors_bound(
    generics: &Generics,
    types: &[&Type],
    bound: &TokenStream,
    soa: &TokenStream,
) -> Generics {
    let mut generics = generics.clone();
    let bounds = &mut generics.make_where_clause().predicates;
    for ty in types {
        bounds.push(parse_quote!(for<'__a> <#ty as #soa::Field>::Mirror<__F>: #bound));
    }
    generics
}

/// The mirror struct prints as the record does.
fn debug(
    record: &Record<'_>,
    mirror: &syn::Ident,
    generics: &Generics,
    soa: &TokenStream,
) -> TokenStream {
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let name = record.input.ident.unraw().to_string();
    let members = record.fields.iter().map(|field| &field.member);
    let labels = members.clone().filter(|_| !record.is_tuple).map(label);
    quote! {
        impl #parameters ::core::fmt::Debug for #mirror #arguments #bounds {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                #soa::debug_fields(__f, #name, &[#(#labels),*], &[#(&self.#members),*])
            }
        }
    }
}

fn label(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    }
}

fn mirror_struct(
    record: &Record<'_>,
    mirror: &syn::Ident,
    generics: &Generics,
    soa: &TokenStream,
) -> TokenStream {
    let (visibility, bounds) = (&record.input.vis, &generics.where_clause);
    let fields = record.fields.iter().map(|Field { visibility, member, ty, .. }| {
        let label = (!record.is_tuple).then(|| quote!(#member:));
        quote!(#visibility #label <#ty as #soa::Field>::Mirror<__F>)
    });
    let body = if record.is_tuple {
        quote!((#(#fields),*) #bounds;)
    } else {
        quote!(#bounds { #(#fields),* })
    };
    quote! {
        #[doc(hidden)]
        #visibility struct #mirror #generics #body
    }
}

fn member_shape(Field { member, ty, settings, .. }: &Field<'_>, soa: &TokenStream) -> TokenStream {
    let name = label(member);
    let default = match &settings.default {
        Some(value) => {
            let bits = quote_spanned!(value.span()=> #soa::leaf_bits::<#ty>(#value));
            quote!(::core::option::Option::Some(|| #bits))
        }
        None => quote!(::core::option::Option::None),
    };
    let group = match &settings.group {
        Some(name) => quote!(::core::option::Option::Some(#name)),
        None => quote!(::core::option::Option::None),
    };
    quote! {
        #soa::Member {
            name: #name,
            written_type: ::core::option::Option::Some(::core::stringify!(#ty)),
            offset: ::core::mem::offset_of!(Self, #member),
            shape: <#ty as #soa::Field>::SHAPE,
            default: #default,
            group: #group,
        }
    }
}
