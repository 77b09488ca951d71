//! A record's mirror struct, and its impl of `Field`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{GenericParam, Generics, Member, Type, WherePredicate, parse_quote};

use super::assertions;
use super::flags::is_bits;
use super::parse::{Field, Record};
use super::stored::own_holders;
use crate::listing::{insert, vec_of};
use crate::paths::private;
use crate::type_names::{bare, is_primitive, type_name};

pub fn record(record: &Record<'_>) -> TokenStream {
    let (soa, mirror) = (private(), Mirror::of(record, None));
    let (field, mirror_name) = (quote!(#soa::Field), &mirror.name);
    let members = vec_of(record.fields.iter().map(|field| &field.member));
    let types = vec_of(record.fields.iter().map(|field| &field.ty));
    let labels = members
        .iter()
        .filter(|member| matches!(member, Member::Named(_)))
        .map(|member| label(member));
    let impls = mirror.impls(record, quote!(&[#(#labels),*], &[#(&self.#members),*]));
    let (mirror_struct, assertions) =
        (mirror_struct(record, &mirror), assertions::emit(record, &soa));

    // Only rustc knows whether any other type is stored as it is.
    let is_plain = record.is_refused || types.iter().all(|ty| is_of_numbers(ty) || is_bits(ty));
    let own_offsets =
        vec_of(members.iter().map(|member| quote!(::core::mem::offset_of!(Self, #member))));
    let (mut shapes, mut ats) = (Vec::new(), Vec::new());
    for (index, (field, own)) in record.fields.iter().zip(&own_offsets).enumerate() {
        let (in_shape, in_walk) = if is_plain {
            (own.clone(), own.clone())
        } else {
            (stored_offset(index), quote!(__offsets[#index]))
        };
        shapes.push(member_shape(field, &in_shape));
        ats.push(quote!(__at.part(__first[#index], #in_walk)));
    }
    let offsets = (!is_plain).then(|| stored_offsets(types.len()));
    let places = quote! {
        let __first = const { #soa::first_leaves([#(<#types as #field>::LEAVES),*]) };
        #offsets
    };
    let own = record.fields.iter().zip(&members);
    let leaves = own.clone().map(|(field, member)| field.leaves_of(quote!(self.#member)));
    let values = own.map(|(field, member)| field.value_of(&quote!(__a.#member)));
    let distinct = &mirror.types;
    // The name of a number may have been given to another type.
    let plain = quote! {
        const EXTENT: #soa::Extent = #soa::Extent::checked_plain::<Self>(true #(&& <#distinct as #field>::PLAIN)*);
    };
    let converted = quote! {
        const EXTENT: #soa::Extent = #soa::Extent::of_struct::<Self>(<Self as #field>::PARTS);
        const PARTS: &'static [#soa::Part] = &[#(#soa::Part { offset: #own_offsets, extent: <#types as #field>::EXTENT }),*];

        #[inline(always)]
        fn into_leaves(self) -> Self::Mirror<#soa::Values> {
            #mirror_name { #(#members: #leaves),* }
        }

        #[inline(always)]
        fn from_leaves(__a: Self::Mirror<#soa::Values>) -> Self {
            Self { #(#members: #values),* }
        }
    };
    let stored = if record.is_refused {
        quote!()
    } else if is_plain {
        plain
    } else {
        converted
    };
    let field_impl = mirror.field_impl(
        record,
        quote! {
            const LEAVES: ::core::primitive::usize = #soa::total_leaves(&[#(<#types as #field>::LEAVES),*]);
            const SHAPE: &'static #soa::Shape = &#soa::Shape::Struct(&[#(#shapes),*]);
            #stored
        },
        quote!(#places #mirror_name { #(#members: <#types as #field>::build::<__F>(#ats, __make)),* }),
        quote!(#places #(<#types as #field>::zip::<__F, __G>(&mut __a.#members, &__b.#members, #ats, __zip);)*),
    );
    quote!(#mirror_struct #assertions #impls #field_impl)
}

/// Whether `ty` is spelled as a number, a `bool` or an array of them.
fn is_of_numbers(ty: &Type) -> bool {
    match bare(ty) {
        Type::Array(array) => is_of_numbers(&array.elem),
        Type::Path(path) => {
            path.qself.is_none()
                && path.path.get_ident().is_some_and(|name| is_primitive(&name.to_string()))
        }
        _ => false,
    }
}

/// A const expression for where the one of `PARTS` with this index is stored.
pub fn stored_offset(part: usize) -> TokenStream {
    let soa = private();
    quote!(<Self as #soa::Field>::EXTENT.offset(<Self as #soa::Field>::PARTS, #part))
}

/// The `let` of `__offsets`, which has that for each of so many `parts`.
pub fn stored_offsets(parts: usize) -> TokenStream {
    let soa = private();
    quote!(let __offsets = const { <Self as #soa::Field>::EXTENT.offsets::<#parts>(<Self as #soa::Field>::PARTS) };)
}

/// What a struct and an enum with data have in common.
pub struct Mirror {
    pub name: Ident,
    /// The record's, and then the family `__F`.
    pub generics: Generics,
    record_generics: Generics,
    /// The types of its fields, each once.
    types: Vec<Type>,
}

impl Mirror {
    /// `tag` is the type of an enum's tag.
    pub fn of(record: &Record<'_>, tag: Option<Type>) -> Self {
        let (soa, types) = (private(), distinct_types(&record.fields));
        let record_generics = bounded_generics(record, &types, &soa);
        let mut generics = record_generics.clone();
        generics.params.push(parse_quote!(__F: #soa::Family));
        let name = format_ident!("__{}Mirror", record.input.ident.unraw().to_string());
        Self {
            name,
            generics,
            record_generics,
            types: vec_of(types.into_iter().cloned().chain(tag)),
        }
    }

    /// The impls of the mirror struct. It prints the `labels_and_values` of `debug_fields`.
    pub fn impls(&self, record: &Record<'_>, labels_and_values: TokenStream) -> TokenStream {
        let (soa, mirror, name) = (private(), &self.name, &record.input.ident);
        let (parameters, arguments, bounds) = self.generics.split_for_impl();
        let (label, record_arguments) =
            (name.unraw().to_string(), self.record_generics.split_for_impl().1);
        let [copy_bounds, debug_bounds] =
            [quote!(::core::marker::Copy), quote!(::core::fmt::Debug)].map(|bound| {
                let mut generics = self.generics.clone();
                let bounded = |ty| -> WherePredicate {
                    parse_quote!(for<'__a> <#ty as #soa::Field>::Mirror<__F>: #bound)
                };
                generics.make_where_clause().predicates.extend(self.types.iter().map(bounded));
                generics.where_clause
            });
        let holders = own_holders(record.fields.iter().filter_map(|field| field.stored.as_ref()));
        quote! {
            #holders

            // A constant of the user's would turn a local of its name into a pattern. A function does not.
            fn __a() {} fn __at() {} fn __b() {} fn __f() {} fn __first() {} fn __make() {} fn __offsets() {} fn __zip() {}

            impl #parameters ::core::fmt::Debug for #mirror #arguments #debug_bounds {
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    #soa::debug_fields(__f, #label, #labels_and_values)
                }
            }

            impl #parameters ::core::marker::Copy for #mirror #arguments #copy_bounds {}

            impl #parameters ::core::clone::Clone for #mirror #arguments #copy_bounds {
                #[inline(always)]
                fn clone(&self) -> Self {
                    *self
                }
            }

            impl #parameters #soa::RecordMirror for #mirror #arguments #bounds {
                type Family = __F;
                type Record = #name #record_arguments;
            }
        }
    }

    /// The record's impl of `Field`, with these `items` and these bodies of its two walks.
    pub fn field_impl(
        &self,
        record: &Record<'_>,
        items: TokenStream,
        build: TokenStream,
        zip: TokenStream,
    ) -> TokenStream {
        let (soa, name, Self { name: mirror, types, .. }) = (private(), &record.input.ident, self);
        let (parameters, arguments, bounds) = self.record_generics.split_for_impl();
        let mirror_arguments = self.generics.split_for_impl().1;
        quote! {
            unsafe impl #parameters #soa::Field for #name #arguments #bounds {
                const STORABLE: ::core::primitive::bool = true #(&& <#types as #soa::Field>::STORABLE)*;
                type Mirror<__F: #soa::Family> = #mirror #mirror_arguments;
                #items

                #[inline(always)]
                fn build<__F: #soa::Family>(
                    __at: #soa::At,
                    __make: &mut impl #soa::Make<__F>,
                ) -> Self::Mirror<__F> {
                    #build
                }

                #[inline(always)]
                fn zip<__F: #soa::Family, __G: #soa::Family>(
                    __a: &mut Self::Mirror<__F>,
                    __b: &Self::Mirror<__G>,
                    __at: #soa::At,
                    __zip: &mut impl #soa::Zip<__F, __G>,
                ) {
                    #zip
                }
            }
        }
    }
}

pub fn distinct_types<'a>(fields: &'a [Field<'_>]) -> Vec<&'a Type> {
    let mut seen = Vec::new();
    let types = fields.iter().map(|field| &field.ty);
    vec_of(types.filter(|ty| insert(&mut seen, ty.to_token_stream().to_string())))
}

/// The struct's generics without defaults, and with the bounds under which it is a record.
///
/// A bound under `for<'a>` is not checked where it is written. An unsupported field thus makes the
/// impls silently inapplicable, and `assertions` reports it once.
pub fn bounded_generics(record: &Record<'_>, types: &[&Type], soa: &TokenStream) -> Generics {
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
    bounds.extend(record.fields.iter().filter_map(|field| field.stored.as_ref()?.bound()));
    bounds.push(parse_quote! {
        for<'__a> #name #arguments: ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static
    });
    generics
}

fn label(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    }
}

fn mirror_struct(
    record: &Record<'_>,
    Mirror { name: mirror, generics, .. }: &Mirror,
) -> TokenStream {
    let (soa, visibility, bounds) = (private(), &record.input.vis, &generics.where_clause);
    let is_tuple = matches!(record.fields[0].member, Member::Unnamed(_));
    let fields = record.fields.iter().map(|Field { visibility, member, ty, .. }| {
        let label = (!is_tuple).then(|| quote!(#member:));
        quote!(#visibility #label <#ty as #soa::Field>::Mirror<__F>)
    });
    let body =
        if is_tuple { quote!((#(#fields),*) #bounds;) } else { quote!(#bounds { #(#fields),* }) };
    quote! {
        #[doc(hidden)]
        #visibility struct #mirror #generics #body
    }
}

pub fn member_shape(
    field @ Field { member, ty, settings, .. }: &Field<'_>,
    offset: &TokenStream,
) -> TokenStream {
    let (soa, name, written) = (private(), label(member), field.own_type());
    let default = match &settings.default {
        Some(value) => {
            let stored = field.stored_value(quote!(#value));
            let bits = quote_spanned!(value.span()=> #soa::leaf_bits::<#ty>(#stored));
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
            written_type: ::core::option::Option::Some(::core::stringify!(#written)),
            offset: #offset,
            shape: <#ty as #soa::Field>::SHAPE,
            default: #default,
            group: #group,
            present_if: ::core::option::Option::None,
        }
    }
}
