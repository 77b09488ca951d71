//! Field types that are known by their spelling to be unsupported, each with what to use.
//!
//! Any other unsupported type is caught by its missing `Field` impl.

use syn::Type;

use crate::errors::Errors;
use crate::paths::{bare, type_name};

pub fn check(ty: &Type, errors: &mut Errors) {
    let advice = match bare(ty) {
        Type::Array(array) => return check(&array.elem, errors),
        Type::Tuple(tuple) => return tuple.elems.iter().for_each(|element| check(element, errors)),
        Type::Reference(_) | Type::Ptr(_) => {
            "a reference or pointer means nothing on a device; store a `u32` index into another table"
        }
        _ => match type_name(ty).as_deref() {
            Some("usize") => "the width of `usize` differs between devices; use `u32` or `u64`",
            Some("isize") => "the width of `isize` differs between devices; use `i32` or `i64`",
            Some("char") => "a record cannot hold a `char`; use `u8` or `u32`",
            Some("String") => "a record cannot own text; use `[u8; N]`, or an enum with a `repr`",
            Some("Vec") => {
                "a record cannot own a `Vec`; use an array, or a range of rows in another table"
            }
            Some("Box" | "Rc" | "Arc") => {
                "a record cannot own an allocation; store the value itself"
            }
            Some("Option") => "a record cannot hold an `Option`; store the value and a `bool`",
            _ => return,
        },
    };
    errors.on(ty, advice);
}
