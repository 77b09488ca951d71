//! `#[soa(stored_as = T)]` and `#[soa(stored_as(field: T, ..))]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Member, PathArguments, Token, Type, parse_quote_spanned};

use crate::listing::{insert, vec_of};
use crate::paths::{private, private_at};
use crate::type_names::{INTEGERS, bare, type_name};

const USAGE: &str = "write `stored_as = u32` for a type that converts with `From`, or list its public \
                     fields: `stored_as(x: f32, y: f32)`, with `..` last if `Default` gives the others";

/// What the attribute says.
#[expect(clippy::large_enum_variant, reason = "there is one for each attribute")]
pub enum Form {
    /// The type that it converts to.
    Converted(Type),
    Fields {
        fields: Vec<(Member, Type)>,
        /// Whether the list ends in `..`.
        has_rest: bool,
    },
}

/// A field's own type, and how it is stored.
pub struct Stored {
    pub foreign: Type,
    pub form: Form,
}

impl Form {
    pub fn parse(meta: &ParseNestedMeta<'_>) -> syn::Result<Self> {
        Self::parse_any(meta).ok().flatten().ok_or_else(|| meta.error(USAGE))
    }

    fn parse_any(meta: &ParseNestedMeta<'_>) -> syn::Result<Option<Self>> {
        if meta.input.peek(Token![=]) {
            return Ok(Some(Self::Converted(meta.value()?.parse()?)));
        }
        let list: proc_macro2::Group = meta.input.parse()?;
        let parser = |input: syn::parse::ParseStream<'_>| {
            let mut fields = Vec::new();
            while !input.is_empty() && !input.peek(Token![..]) {
                let (member, _): (Member, Token![:]) = (input.parse()?, input.parse()?);
                fields.push((member, input.parse()?));
                if !input.is_empty() {
                    input.parse::<Token![,]>()?;
                }
            }
            Ok((fields, input.parse::<Option<Token![..]>>()?.is_some()))
        };
        let (fields, has_rest) = syn::parse::Parser::parse2(parser, list.stream())?;
        let is_named = fields.iter().all(|(member, _)| matches!(member, Member::Named(_)));
        let is_tuple = fields.iter().zip(0..).all(|((member, _), at)| *member == Member::from(at));
        Ok((!fields.is_empty() && (is_named || is_tuple))
            .then_some(Self::Fields { fields, has_rest }))
    }

    /// The types that the user has written in it.
    pub fn types(&mut self) -> Vec<&mut Type> {
        match self {
            Self::Converted(ty) => vec![ty],
            Self::Fields { fields, .. } => vec_of(fields.iter_mut().map(|(_, ty)| ty)),
        }
    }
}

/// The struct that has these named fields, with a type parameter for each.
enum Holder {
    Library(&'static str),
    Own(syn::Ident),
}

fn holder(fields: &[(Member, Type)]) -> Option<Holder> {
    let name = |(member, _): &(Member, Type)| match member {
        Member::Named(name) => Some(name.unraw().to_string()),
        Member::Unnamed(_) => None,
    };
    let names: Vec<_> = fields.iter().map(name).collect::<Option<_>>()?;
    Some(match names.join(" ").as_str() {
        "value" => Holder::Library("Valued"),
        "x y" => Holder::Library("Xy"),
        "x y z" => Holder::Library("Xyz"),
        "x y z w" => Holder::Library("Xyzw"),
        _ => Holder::Own(format_ident!("__Fields__{}", names.join("__"))),
    })
}

impl ToTokens for Holder {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Library(name) => {
                let (soa, name) = (private(), format_ident!("{name}"));
                tokens.extend(quote!(#soa::#name));
            }
            Self::Own(name) => name.to_tokens(tokens),
        }
    }
}

/// The structs that `fields` need and the library lacks, each once.
pub fn own_holders<'a>(fields: impl Iterator<Item = &'a Stored>) -> TokenStream {
    let mut seen = Vec::new();
    fields
        .filter_map(Stored::own_holder)
        .filter(|holder| insert(&mut seen, holder.to_string()))
        .collect()
}

impl Stored {
    /// The type that is stored, and the way to it.
    fn type_and_way(&self) -> (TokenStream, TokenStream) {
        let soa = private_at(self.foreign.span());
        match &self.form {
            Form::Converted(ty) => {
                let is_number = type_name(ty).is_some_and(|name| {
                    INTEGERS.contains(&name.as_str()) || name == "f32" || name == "f64"
                });
                let way = if is_number { "ByTryFrom" } else { "ByFrom" };
                let way = format_ident!("{way}", span = self.foreign.span());
                (quote!(#ty), quote_spanned!(self.foreign.span()=> #soa::#way))
            }
            Form::Fields { fields, .. } => {
                let types = fields.iter().map(|(_, ty)| ty);
                let ty = match holder(fields) {
                    Some(holder) => quote!(#holder<#(#types),*>),
                    None => quote!((#(#types,)*)),
                };
                (ty, quote!(#soa::ByName))
            }
        }
    }

    /// The type that stands for the field in the mirror struct and in the schema.
    pub fn field_type(&self) -> Type {
        let (soa, foreign, (ty, way)) = (private(), &self.foreign, self.type_and_way());
        parse_quote_spanned!(foreign.span()=> #soa::StoredAs<#foreign, #ty, #way>)
    }

    /// What must hold for [`store`](Self::store) and [`load`](Self::load) to compile. Under `for<'a>`
    /// it is not checked where it is written, so only [`checks`](Self::checks) reports it.
    pub fn bound(&self) -> Option<syn::WherePredicate> {
        let (soa, foreign, (ty, way)) = (private(), &self.foreign, self.type_and_way());
        matches!(self.form, Form::Converted(_))
            .then(|| syn::parse_quote!(for<'__a> #way: #soa::Conversion<#foreign, #ty>))
    }

    /// The struct that its fields need, if the library has none.
    fn own_holder(&self) -> Option<TokenStream> {
        let Form::Fields { fields, .. } = &self.form else { return None };
        let Some(Holder::Own(name)) = holder(fields) else { return None };
        let members = fields.iter().map(|(member, _)| member);
        let types = vec_of((0..fields.len()).map(|index| format_ident!("__T{index}")));
        let soa = private();
        Some(quote! {
            #[derive(::core::clone::Clone, ::core::marker::Copy, #soa::DeriveRecord)]
            #[doc(hidden)]
            pub struct #name<#(#types),*> { #(pub #members: #types),* }
        })
    }

    /// `value`, of the field's own type, as one of [`field_type`](Self::field_type).
    pub fn store(&self, value: &TokenStream) -> TokenStream {
        let (soa, foreign, (ty, way)) = (private(), &self.foreign, self.type_and_way());
        let stored = match &self.form {
            Form::Converted(_) => quote!(<#way as #soa::Conversion<#foreign, #ty>>::store(__b)),
            Form::Fields { fields, .. } => {
                let members = vec_of(fields.iter().map(|(member, _)| member));
                match holder(fields) {
                    Some(holder) => quote!(#holder { #(#members: __b.#members),* }),
                    None => quote!((#(__b.#members,)*)),
                }
            }
        };
        quote!({ let __b: #foreign = #value; #soa::StoredAs::<#foreign, #ty, #way>::new(#stored) })
    }

    /// The reverse of [`store`](Self::store).
    pub fn load(&self, stored: &TokenStream) -> TokenStream {
        let (soa, foreign, (ty, way)) = (private(), &self.foreign, self.type_and_way());
        let Form::Fields { fields, has_rest } = &self.form else {
            return quote!(<#way as #soa::Conversion<#foreign, #ty>>::load(#stored.0));
        };
        let members = vec_of(fields.iter().map(|(member, _)| member));
        if let (Type::Path(path), false) = (bare(foreign), has_rest) {
            let mut path = path.clone();
            for segment in &mut path.path.segments {
                if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
                    arguments.colon2_token = Some(Default::default());
                }
            }
            return quote!({ let __b = #stored.0; #path { #(#members: __b.#members),* } });
        }
        let check = self.size_check();
        let default =
            quote_spanned!(foreign.span()=> <#foreign as ::core::default::Default>::default());
        quote!({
            const { #check };
            let (mut __f, __b) = (#default, #stored.0);
            #(__f.#members = __b.#members;)*
            __f
        })
    }

    /// Constant expressions that compile only if the field can be stored in this way. The types that
    /// they leave to be checked as fields come second.
    pub fn checks(&self) -> (TokenStream, Vec<&Type>) {
        let (foreign, (ty, way)) = (&self.foreign, self.type_and_way());
        let soa = private_at(foreign.span());
        match &self.form {
            Form::Converted(stored) => (
                quote_spanned!(foreign.span()=> #soa::must_convert::<#foreign, #ty, #way>()),
                vec![stored],
            ),
            Form::Fields { fields, has_rest } => {
                let check = if *has_rest { self.size_check() } else { quote!(()) };
                (check, vec_of(fields.iter().map(|(_, ty)| ty)))
            }
        }
    }

    fn size_check(&self) -> TokenStream {
        let (soa, foreign, (ty, _)) = (private(), &self.foreign, self.type_and_way());
        quote_spanned! {foreign.span()=>
            ::core::assert!(
                #soa::has_all_bytes::<#foreign, #ty>(),
                "this type is larger than the fields in `stored_as`, so some of it would be lost; list them all",
            )
        }
    }
}
