//! What the spelling of a type tells.

use syn::{GenericArgument, PathArguments, Type};

pub const INTEGERS: [&str; 8] = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"];

/// Whether `name` is a scalar type of the language that kernels compute with.
pub fn is_primitive(name: &str) -> bool {
    INTEGERS.contains(&name) || ["f32", "f64", "bool", "usize", "isize"].contains(&name)
}

/// `ty` without parentheses, or the invisible ones that a `macro_rules!` argument arrives in.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

/// The last name in the path of a type: `Vec` for `std::vec::Vec<f32>`.
pub fn type_name(ty: &Type) -> Option<String> {
    let Type::Path(path) = bare(ty) else { return None };
    path.path.segments.last().map(|segment| segment.ident.to_string())
}

/// The `T` of `&[T]` or `&mut [T]`, and whether it is the second.
pub fn slice_item(ty: &Type) -> Option<(&Type, bool)> {
    let Type::Reference(reference) = bare(ty) else { return None };
    let Type::Slice(slice) = bare(&reference.elem) else { return None };
    Some((&slice.elem, reference.mutability.is_some()))
}

/// `T`, if `ty` is `Option<T>`.
pub fn in_option(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = bare(ty) else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == "Option")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(value) => Some(value),
        _ => None,
    }
}
