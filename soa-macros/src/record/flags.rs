//! Structs that `bitflags!` declares, or may give its methods to.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Member, Type, TypePath, parse_quote};

use super::parse::Record;
use crate::listing::vec_of;
use crate::paths::private;
use crate::type_names::{INTEGERS, bare, type_name};

/// Whether `ty` is `<_ as Trait>::Name`, with a path that has this `ending`.
fn is_projection(ty: &Type, ending: &[&str]) -> bool {
    let Type::Path(TypePath { qself: Some(_), path, .. }) = bare(ty) else { return false };
    let names = vec_of(path.segments.iter().map(|segment| segment.ident.to_string()));
    names.len() > ending.len() && names[names.len() - ending.len()..] == *ending
}

/// Whether `ty` is what [`adapt`] makes of a field.
pub fn is_bits(ty: &Type) -> bool {
    is_projection(ty, &["__private", "PublicFlags", "Primitive"])
}

/// `bitflags!` keeps the bits in a hidden `repr(transparent)` struct. This gives that field the type
/// of the bits, and marks any struct that holds one integer, since the macro may come after the derive.
pub fn adapt(record: &mut Record<'_>) -> Option<TokenStream> {
    let (soa, name) = (private(), &record.input.ident);
    let [field] = &mut record.fields[..] else { return None };
    if !matches!(field.member, Member::Unnamed(_)) || !record.generics.params.is_empty() {
        return None;
    }
    let mark = quote!(impl #soa::OneInteger for #name {});
    if !is_projection(&field.ty, &["__private", "PublicFlags", "Internal"]) {
        return type_name(&field.ty).filter(|ty| INTEGERS.contains(&ty.as_str())).map(|_| mark);
    }
    let hidden = field.ty.clone();
    let Type::Path(mut bits) = bare(&hidden).clone() else { return None };
    *bits.path.segments.last_mut()? = parse_quote!(Primitive);
    field.ty = Type::Path(bits);
    let bits = &field.ty;
    Some(quote! {
        #mark
        const _: () = ::core::assert!(::core::mem::size_of::<#hidden>() == ::core::mem::size_of::<#bits>());
    })
}
