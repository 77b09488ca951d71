//! Field types that are known by their spelling to be unsupported, each with what to use.
//!
//! Any other unsupported type is caught by its missing `Field` impl.

use syn::{Path, Type};

use crate::listing::is_among;
use crate::type_names::{bare, in_option};

/// The first part of `ty` that a record cannot hold, and the advice for it.
pub fn unsupported(ty: &Type) -> Option<(&Type, &'static str)> {
    let advice = match bare(ty) {
        Type::Array(array) => return unsupported(&array.elem),
        Type::Tuple(tuple) => return tuple.elems.iter().find_map(unsupported),
        Type::Reference(_) | Type::Ptr(_) => {
            "a reference or pointer means nothing on a device; store a `u32` index into another table"
        }
        _ if let Some(value) = in_option(ty) => return unsupported(value),
        Type::Path(path) if path.qself.is_none() => advice_on_path(&path.path)?,
        _ => return None,
    };
    Some((ty, advice))
}

/// A user's own `Vec` or `Box` is told from std's by its path, or by its having no arguments.
fn advice_on_path(path: &Path) -> Option<&'static str> {
    let (first, last) = (path.segments.first()?, path.segments.last()?);
    if path.segments.len() > 1 && !is_among(&first.ident, &["std", "core", "alloc"]) {
        return None;
    }
    Some(match (last.ident.to_string().as_str(), !last.arguments.is_none()) {
        ("usize", _) => "the width of `usize` differs between devices; use `u32` or `u64`",
        ("isize", _) => "the width of `isize` differs between devices; use `i32` or `i64`",
        ("char", _) => "a record cannot hold a `char`; use `u8` or `u32`",
        ("String", false) => "a record cannot own text; use `[u8; N]`, or an enum with a `repr`",
        ("Vec", true) => {
            "a record cannot own a `Vec`; use an array, or a range of rows in another table"
        }
        ("Box" | "Rc" | "Arc", true) => "a record cannot own an allocation; store the value itself",
        ("Result", true) => {
            "a record cannot hold a `Result`; use an `Option`, or an enum with `#[derive(Record)]`"
        }
        _ => return None,
    })
}
