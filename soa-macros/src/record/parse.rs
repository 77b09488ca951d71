//! From the user's struct to what the derive needs to know of it.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, DeriveInput, Expr, Fields, Generics, LitStr, Member, Meta, Token, Type, Visibility,
    parse_quote,
};

use super::field_type;
use super::stored::{Form, Stored};
use crate::errors::Errors;
use crate::listing::vec_of;
use crate::paths::private;
use crate::walk::visit_mut::{self, VisitMut};

pub struct Record<'a> {
    pub input: &'a DeriveInput,
    /// With `Self` spelled out.
    pub generics: Generics,
    /// Whether an error has been reported, so that nothing emitted will ever run.
    pub is_refused: bool,
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub visibility: &'a Visibility,
    pub member: Member,
    /// With `Self` spelled out, so that it means the same in the mirror struct.
    /// For a field with `stored_as`, it is the library's type that stands for it.
    pub ty: Type,
    pub stored: Option<Stored>,
    pub settings: Settings,
}

impl Field<'_> {
    /// The type that the user has written.
    pub fn own_type(&self) -> &Type {
        self.stored.as_ref().map_or(&self.ty, |stored| &stored.foreign)
    }

    /// `value`, which is of the field's own type, as a [`ty`](Self::ty).
    pub fn stored_value(&self, value: TokenStream) -> TokenStream {
        self.stored.as_ref().map(|stored| stored.store(&value)).unwrap_or(value)
    }

    /// The leaves of `value`, which is of the field's own type.
    pub fn leaves_of(&self, value: TokenStream) -> TokenStream {
        let (soa, ty, value) = (private(), &self.ty, self.stored_value(value));
        quote!(<#ty as #soa::Field>::into_leaves(#value))
    }

    /// The reverse of [`leaves_of`](Self::leaves_of).
    pub fn value_of(&self, leaves: &TokenStream) -> TokenStream {
        let (soa, ty) = (private(), &self.ty);
        let value = quote!(<#ty as #soa::Field>::from_leaves(#leaves));
        self.stored.as_ref().map(|stored| stored.load(&value)).unwrap_or(value)
    }
}

/// What `#[soa(..)]` says of a field.
#[derive(Default)]
pub struct Settings {
    pub default: Option<Expr>,
    pub group: Option<LitStr>,
    stored_as: Option<Form>,
}

/// `lists` are the fields of a struct, or those of each variant. A type with errors still gives a
/// record, so that they are not followed by one for each use.
pub fn record<'a>(
    input: &'a DeriveInput,
    lists: impl IntoIterator<Item = &'a Fields>,
    errors: &mut Errors,
) -> Record<'a> {
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("soa")) {
        errors.on(attribute, "`#[soa(..)]` goes on a field");
    }
    if let Some(packed) = reprs(&input.attrs).find(|repr| repr.path().is_ident("packed")) {
        errors.on(packed, "a record's fields must be aligned; remove `packed`");
    }
    let before = errors.len();
    let fields = lists.into_iter().flat_map(|list| list.iter().zip(list.members())).map(
        |(field, member)| {
            let (mut ty, mut settings) = (field.ty.clone(), settings(&field.attrs, errors));
            if let Some(mut form) = settings.stored_as.take() {
                for ty in form.types().into_iter().chain([&mut ty]) {
                    SpellOutSelf(input).visit_type_mut(ty);
                }
                let stored = Stored { foreign: ty, form };
                let (ty, stored) = (stored.field_type(), Some(stored));
                return Field { visibility: &field.vis, member, ty, stored, settings };
            }
            if let Some((part, advice)) = field_type::unsupported(&field.ty) {
                errors.on(part, advice);
                (ty, settings.default) =
                    (parse_quote!(::core::marker::PhantomData<fn() -> #ty>), None);
            }
            SpellOutSelf(input).visit_type_mut(&mut ty);
            Field { visibility: &field.vis, member, ty, stored: None, settings }
        },
    );
    let fields = vec_of(fields);
    // A lifetime that a reference uses has had its error.
    if let Some(lifetime) = input.generics.lifetimes().next().filter(|_| errors.len() == before) {
        errors.on(lifetime, "a record cannot borrow; remove the lifetime");
    }
    let mut generics = input.generics.clone();
    visit_mut::visit_generics_mut(&mut SpellOutSelf(input), &mut generics);
    Record { input, generics, is_refused: !errors.is_empty(), fields }
}

/// The items of all `#[repr(..)]` attributes.
pub fn reprs(attributes: &[Attribute]) -> impl Iterator<Item = Meta> {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("repr"));
    lists.flat_map(|list| {
        list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).unwrap_or_default()
    })
}

fn settings(attributes: &[Attribute], errors: &mut Errors) -> Settings {
    let mut settings = Settings::default();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("soa")) {
        let parsed = attribute.parse_nested_meta(|meta| {
            let (name, is_repeated) = if meta.path.is_ident("default") {
                ("default", settings.default.replace(meta.value()?.parse()?).is_some())
            } else if meta.path.is_ident("group") {
                let group = meta.value().and_then(|value| value.parse());
                let group = group.map_err(|_| meta.error("write `#[soa(group = \"name\")]`"))?;
                ("group", settings.group.replace(group).is_some())
            } else if meta.path.is_ident("stored_as") {
                ("`stored_as`", settings.stored_as.replace(Form::parse(&meta)?).is_some())
            } else if meta.path.is_ident("skip") {
                return Err(meta.error(
                    "a table stores every field; for a type of another crate, turn on soa-core's \
                     feature of that crate's name, or write `#[soa(stored_as = TYPE)]`",
                ));
            } else {
                return Err(meta.error(
                    "unknown setting; a field takes `default = VALUE`, `group = \"name\"` and `stored_as = TYPE`",
                ));
            };
            if is_repeated {
                return Err(meta.error(format!("this field already has a {name}")));
            }
            Ok(())
        });
        parsed.unwrap_or_else(|error| errors.push(error));
    }
    settings
}

struct SpellOutSelf<'a>(&'a DeriveInput);

impl VisitMut for SpellOutSelf<'_> {
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        if let Some(first) = path.segments.first_mut().filter(|first| first.ident == "Self") {
            let (name, (_, arguments, _)) = (&self.0.ident, self.0.generics.split_for_impl());
            let arguments = arguments.as_turbofish().into_token_stream();
            *first = parse_quote!(#name #arguments);
        }
        visit_mut::visit_path_mut(self, path);
    }
}
