//! `Option` and enums with data: their patterns, and what builds them.
//!
//! A name such as `Plane` may be a struct or a variant, and only its type tells. See `soa_core`'s
//! `lifted::variants` for how rustc chooses.

use proc_macro2::{Ident, TokenStream};
use quote::format_ident;
use syn::ext::IdentExt;
use syn::{Expr, ExprPath, Member, Pat, Path};

use super::Lifter;
use super::analysis::{is_capitalised, ungrouped};
use super::subjects::Borrow;
use crate::listing::vec_of;
use crate::paths::{local, name_id};

/// The attribute that marks a variant's test among plain expressions.
const TEST: &str = "__variant";
/// What starts the name of a field that stands for all fields of a struct or a variant.
const FIELDS: &str = "__soa_fields_of_";

/// What the path of a literal or a pattern is.
#[derive(Clone, Copy, PartialEq)]
pub enum Constructor {
    Some,
    None,
    /// One that is written with its enum.
    Variant,
    /// A struct, or a variant that was imported.
    Unknown,
}

impl Constructor {
    pub fn of(path: &Path) -> Self {
        let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
        let (Some(name), owner) = (names.next(), names.next()) else { return Self::Unknown };
        match owner {
            _ if owner.is_none_or(|owner| owner == "Option") && name == "Some" => Self::Some,
            _ if owner.is_none_or(|owner| owner == "Option") && name == "None" => Self::None,
            // An operator's result is often written `Self::Output { .. }`.
            Some(owner) if is_capitalised(owner) && is_capitalised(name) && name != "Output" => {
                Self::Variant
            }
            _ => Self::Unknown,
        }
    }

    /// That of the function which `expr` names.
    pub fn of_function(expr: &Expr) -> Self {
        match ungrouped(expr) {
            Expr::Path(ExprPath { qself: None, path, .. }) => Self::of(path),
            _ => Self::Unknown,
        }
    }
}

/// The path of `pattern`, if it has one.
pub fn path_of(pattern: &Pat) -> Option<Path> {
    match pattern {
        Pat::Struct(syn::PatStruct { path, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { path, .. })
        | Pat::Path(ExprPath { path, .. }) => Some(path.clone()),
        Pat::Ident(name) if name.subpat.is_none() => Some(name.ident.clone().into()),
        _ => None,
    }
}

/// Whether `pattern` is a `Some` or a `None`.
pub fn is_of_option(pattern: &Pat) -> bool {
    match pattern {
        Pat::Guard(guarded) => is_of_option(&guarded.pat),
        _ => path_of(pattern).is_some_and(|path| {
            matches!(Constructor::of(&path), Constructor::Some | Constructor::None)
        }),
    }
}

fn last_name(path: &Path) -> &Ident {
    &path.segments.last().expect("a path has a name").ident
}

/// The const argument by which a mirror struct knows its variant `name`.
fn id(name: &Ident) -> TokenStream {
    let moved = name_id(&name.unraw().to_string()).into_iter().map(|mut token| {
        token.set_span(name.span());
        token
    });
    moved.collect()
}

/// What `pattern` says of the type that it matches, as a pattern that binds nothing.
fn outline(pattern: &Pat) -> TokenStream {
    let all = |parts: &mut dyn Iterator<Item = &Pat>| vec_of(parts.map(outline));
    match pattern {
        Pat::Rest(_) => quote!(..),
        Pat::Paren(syn::PatParen { pat, .. }) | Pat::Reference(syn::PatReference { pat, .. }) => {
            outline(pat)
        }
        Pat::Ident(syn::PatIdent { subpat: Some((_, inner)), .. }) => outline(inner),
        Pat::Tuple(tuple) => {
            let parts = all(&mut tuple.elems.iter());
            quote!((#(#parts,)*))
        }
        Pat::TupleStruct(syn::PatTupleStruct { path, elems, .. }) => {
            let parts = all(&mut elems.iter());
            quote!(#path(#(#parts),*))
        }
        Pat::Struct(syn::PatStruct { path, .. }) => quote!(#path { .. }),
        _ => quote!(_),
    }
}

/// A plain expression for whether `value` is what the `path` of `pattern` names.
pub fn variant_test(pattern: &Pat, path: &Path, value: &Expr) -> Expr {
    let (marker, outline) = (format_ident!("{TEST}"), outline(pattern));
    parse_quote!(#value == #[#marker(#outline)] #path)
}

/// The path and the outline, if `operand` is the right side of a [`variant_test`].
pub fn as_variant_test(operand: &Expr) -> Option<(&Path, &TokenStream)> {
    let Expr::Path(ExprPath { attrs, path, .. }) = ungrouped(operand) else { return None };
    let marker = attrs.iter().find(|attribute| attribute.path().is_ident(TEST))?;
    Some((path, &marker.meta.require_list().ok()?.tokens))
}

/// A plain expression for the field `member` of `value`, which is what `path` names.
pub fn field_of(value: &Expr, path: &Path, member: &Member, borrow: Borrow) -> Expr {
    let name = last_name(path);
    match Constructor::of(path) {
        Constructor::Some => parse_quote!(#value.value),
        // Only real fields can be borrowed one by one.
        Constructor::Variant if borrow == Borrow::Exclusive => parse_quote!(#value.#name.#member),
        _ => {
            let fields = format_ident!("{FIELDS}{}", name.unraw(), span = name.span());
            parse_quote!(#value.#fields.#member)
        }
    }
}

/// The lifted form of `base.member`, which [`field_of`] may have written.
pub fn member_of(base: &TokenStream, member: &Member) -> TokenStream {
    if let Member::Named(fields) = member
        && let Some(name) = fields.to_string().strip_prefix(FIELDS)
    {
        let id = id(&format_ident!("{name}", span = fields.span()));
        return quote_spanned!(fields.span()=> (*#base.__soa_parts().named::<#id>().fields()));
    }
    quote!(#base.#member)
}

/// Statements that set the `members` of `record`, which is lifted from `plain`, a literal of `path`.
pub fn filled(
    path: &Path,
    (record, plain): (&Ident, &Ident),
    members: &[&Member],
    values: &[Ident],
) -> TokenStream {
    if Constructor::of(path) == Constructor::Some {
        return quote!(#(#record.value = #values;)*);
    }
    let (id, cx, fields) = (id(last_name(path)), local("cx"), local("fields"));
    quote! {
        let #fields = #record.__soa_parts_mut().fields_of::<#id, _>(#cx, &#plain);
        #(#fields.#members = #values;)*
    }
}

impl Lifter<'_> {
    /// The lifted form of a [`variant_test`].
    pub(super) fn is_variant(
        &mut self,
        value: &Expr,
        path: &Path,
        outline: &TokenStream,
    ) -> TokenStream {
        let (value, span) = (self.operand(value), last_name(path).span());
        let (soa, cx, id) = (&self.soa, &self.cx, id(last_name(path)));
        let (subject, plain) = (Ident::new("__subject", span), local("plain"));
        let test = match Constructor::of(path) {
            Constructor::Some => quote!(#subject.is_some),
            // It may have been imported from an enum of the user's.
            Constructor::None => quote!(#soa::matches_constant(#cx, #subject, #path)),
            _ => quote_spanned! {span=>
                #subject.__soa_parts().named::<#id>().is(#cx, |#plain| match #plain { #path { .. } => true, _ => false })
            },
        };
        // As in the plain function, the pattern may be what gives the subject its type.
        quote!({
            let #subject = #value;
            if false {
                match #soa::plain_of(#cx, &#subject) { #outline | #path { .. } => {} _ => {} }
            }
            #test
        })
    }
}
