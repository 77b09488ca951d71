//! An enum with data: a tag, and the leaves of all variants side by side.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{DataEnum, DeriveInput, Member};

use super::emit::{self, Mirror};
use super::parse::{self, Field};
use super::{assertions, comparisons, enumeration};
use crate::errors::Errors;
use crate::listing::vec_of;
use crate::paths::{local, name_id, private};

struct Variant<'a> {
    name: &'a Ident,
    /// Each with its place among the enum's parts, of which the tag is the first.
    fields: Vec<(usize, &'a Field<'a>)>,
}

impl Variant<'_> {
    fn members(&self) -> Vec<&Member> {
        vec_of(self.fields.iter().map(|(_, field)| &field.member))
    }

    fn types(&self) -> Vec<&syn::Type> {
        vec_of(self.fields.iter().map(|(_, field)| &field.ty))
    }

    /// A struct with the variant's fields, each of a type parameter of its own.
    fn generic_struct(&self) -> TokenStream {
        let (name, members) = (self.name, self.members());
        let types = vec_of((0..members.len()).map(|index| format_ident!("__T{index}")));
        let body = match members.first() {
            Some(Member::Unnamed(_)) => quote!((#(pub #types),*);),
            _ => quote!({ #(pub #members: #types),* }),
        };
        quote! {
            #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
            pub struct #name<#(#types),*> #body
        }
    }

    /// What stands for it in the mirror struct.
    fn mirror(&self, soa: &TokenStream) -> TokenStream {
        let (name, types) = (self.name, self.types());
        quote!(__variants::#name<#(<#types as #soa::Field>::Mirror<__F>),*>)
    }
}

pub fn derive(input: &DeriveInput, data: &DataEnum, errors: &mut Errors) -> TokenStream {
    let record = parse::record(input, data.variants.iter().map(|variant| &variant.fields), errors);
    for default in record.fields.iter().filter_map(|field| field.settings.default.as_ref()) {
        errors.on(
            default,
            "a variant's field has no default; give one to the field that holds the enum",
        );
    }
    let mut fields = (1..).zip(&record.fields);
    let variants = vec_of(data.variants.iter().map(|variant| Variant {
        name: &variant.ident,
        fields: vec_of(fields.by_ref().take(variant.fields.len())),
    }));
    let (soa, name) = (private(), &input.ident);
    let tag = format_ident!("__{}Tag", name.unraw().to_string());
    let tag_enum = enumeration::tag(input, data, &tag);

    let names = vec_of(variants.iter().map(|variant| variant.name));
    let labels = vec_of(names.iter().map(|name| name.unraw().to_string()));
    let ids = labels.iter().map(|label| name_id(label));
    let mirrors = vec_of(variants.iter().map(|variant| variant.mirror(&soa)));
    let structs = variants.iter().map(Variant::generic_struct);
    let mirror = Mirror::of(&record, Some(syn::parse_quote!(#tag)));
    let (parameters, arguments, bounds) = mirror.generics.split_for_impl();
    let (visibility, mirror_name, generics) = (&input.vis, &mirror.name, &mirror.generics);
    let impls =
        mirror.impls(&record, quote!(&["tag", #(#labels),*], &[&self.__tag, #(&self.#names),*]));
    let (assertions, field) =
        (assertions::emit(&record, &soa), field(&record, &mirror, &tag, &variants));
    let members = variants.iter().map(|variant| (variant.name, variant.members()));
    let comparisons = errors.is_empty().then(|| comparisons::of_enum(&record, &tag, members));

    quote! {
        #tag_enum
        mod __variants { #(#structs)* }

        #[doc(hidden)]
        #visibility struct #mirror_name #generics #bounds {
            pub __tag: <__F as #soa::Family>::Of<#tag>,
            #(pub #names: #mirrors),*
        }

        #impls
        #assertions
        #field
        #comparisons

        impl #parameters #mirror_name #arguments #bounds {
            #[inline(always)]
            pub fn __soa_parts(&self) -> #soa::OfEnum<&Self> {
                #soa::OfEnum(self)
            }

            #[inline(always)]
            pub fn __soa_parts_mut(&mut self) -> #soa::OfEnum<&mut Self> {
                #soa::OfEnum(self)
            }
        }

        impl #parameters #soa::Tagged for #mirror_name #arguments #bounds {
            type Tag = #tag;

            #[inline(always)]
            fn tag(&self) -> &<__F as #soa::Family>::Of<#tag> {
                &self.__tag
            }
        }

        #(impl #parameters #soa::Variant<#ids> for #mirror_name #arguments #bounds {
            type Fields = #mirrors;
            const TAG: #tag = #tag::#names;

            #[inline(always)]
            fn fields(&self) -> &#mirrors {
                &self.#names
            }

            #[inline(always)]
            fn fields_mut(&mut self) -> &mut #mirrors {
                &mut self.#names
            }
        })*
    }
}

/// The impl of `Field`.
fn field(
    record: &parse::Record<'_>,
    mirror: &Mirror,
    tag: &Ident,
    variants: &[Variant<'_>],
) -> TokenStream {
    let (soa, mirror_name) = (private(), &mirror.name);
    let field = quote!(#soa::Field);
    let types = vec_of(record.fields.iter().map(|field| &field.ty));
    let first_leaves = quote!(#soa::first_leaves([1, #(<#types as #field>::LEAVES),*]));
    let offsets = emit::stored_offsets(1 + types.len());
    let places = quote!(let __first = const { #first_leaves }; #offsets);
    let at = |part: usize| quote!(__at.part(__first[#part], __offsets[#part]));

    let (mut shapes, mut built, mut zipped, mut splits, mut joins) =
        (quote!(), quote!(), quote!(), quote!(), quote!());
    for (index, variant) in variants.iter().enumerate() {
        let (name, members, types) = (variant.name, variant.members(), variant.types());
        let ats = vec_of(variant.fields.iter().map(|&(part, _)| at(part)));
        let values = vec_of(variant.fields.iter().map(|(part, _)| local(&format!("v{part}"))));
        let (label, inner) = (name.unraw().to_string(), variant.fields.iter());
        let inner =
            inner.map(|&(part, field)| emit::member_shape(field, &emit::stored_offset(part)));
        shapes.extend(quote! {
            #soa::Member {
                shape: &#soa::Shape::Struct(&[#(#inner),*]),
                present_if: ::core::option::Option::Some(<#tag as #soa::Scalar>::VARIANTS[#index].1),
                ..#soa::Member::plain(#label, 0, <() as #field>::SHAPE)
            },
        });
        built.extend(quote! {
            #name: __variants::#name { #(#members: <#types as #field>::build::<__F>(#ats, __make)),* },
        });
        zipped.extend(quote! {
            if #soa::Zip::enters::<#tag>(__zip, &__b.__tag, #tag::#name) {
                #(<#types as #field>::zip::<__F, __G>(&mut __a.#name.#members, &__b.#name.#members, #ats, __zip);)*
            }
        });
        let own = variant.fields.iter().map(|(_, field)| field);
        let leaves = own.clone().zip(&values).map(|(field, value)| field.leaves_of(quote!(#value)));
        let joined =
            own.zip(&members).map(|(field, member)| field.value_of(&quote!(__a.#name.#member)));
        splits.extend(quote! {
            Self::#name { #(#members: #values),* } => {
                __a.__tag = #tag::#name;
                #(__a.#name.#members = #leaves;)*
            }
        });
        joins.extend(quote! {
            #tag::#name => Self::#name { #(#members: #joined),* },
        });
    }
    let conversions = (!record.is_refused).then(|| {
        quote! {
            #[inline(always)]
            fn into_leaves(self) -> Self::Mirror<#soa::Values> {
                let mut __a = #soa::blank_leaves::<Self>();
                match self { #splits }
                __a
            }

            #[inline(always)]
            fn from_leaves(__a: Self::Mirror<#soa::Values>) -> Self {
                match __a.__tag { #joins }
            }
        }
    });
    let (tag_offset, tag_at) = (emit::stored_offset(0), at(0));
    let items = quote! {
        const LEAVES: ::core::primitive::usize = #soa::total_leaves(&[1, #(<#types as #field>::LEAVES),*]);
        const SHAPE: &'static #soa::Shape = &#soa::Shape::Struct(&[
            #soa::Member::plain("", #tag_offset, <#tag as #field>::SHAPE),
            #shapes
        ]);
        const EXTENT: #soa::Extent = #soa::Extent::side_by_side(<Self as #field>::PARTS);
        const PARTS: &'static [#soa::Part] = &[
            #soa::Part { offset: 0, extent: <#tag as #field>::EXTENT },
            #(#soa::Part { offset: 0, extent: <#types as #field>::EXTENT }),*
        ];
        #conversions
    };
    mirror.field_impl(
        record,
        items,
        quote!(#places #mirror_name { __tag: <#tag as #field>::build::<__F>(#tag_at, __make), #built }),
        quote!(#places <#tag as #field>::zip::<__F, __G>(&mut __a.__tag, &__b.__tag, #tag_at, __zip); #zipped),
    )
}
