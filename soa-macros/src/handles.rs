//! The parameter types that stand for something outside the row. They are known by their names.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{GenericArgument, PathArguments, Type};

use crate::paths::private;
use crate::type_names::bare;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Rows,
    /// `Sum<T>`, `Min<T>` or `Max<T>`.
    Reduction,
    Histogram,
    Scatter,
    Append,
}

/// `Rows<T>`, or a `&mut` to an accumulator.
#[derive(Clone, Copy)]
pub struct Handle<'a> {
    pub kind: Kind,
    pub name: &'a Ident,
    /// The type as it is written, without the `&mut`.
    pub ty: &'a Type,
    /// Its type argument.
    pub element: Option<&'a Type>,
}

impl<'a> Handle<'a> {
    /// The handle that a parameter of the type `ty` is.
    pub fn of(ty: &'a Type) -> Option<Self> {
        match bare(ty) {
            Type::Reference(reference) if reference.mutability.is_some() => {
                Self::named(&reference.elem).filter(|handle| handle.kind != Kind::Rows)
            }
            ty => Self::named(ty).filter(|handle| handle.kind == Kind::Rows),
        }
    }

    /// Whether `ty` is a handle or a reference to one.
    pub fn is_behind(ty: &Type) -> bool {
        Handle::of(ty).is_some()
            || matches!(bare(ty), Type::Reference(reference) if Handle::is_behind(&reference.elem))
    }

    /// The handle that `ty` has the name of, however it is passed.
    pub fn named(ty: &'a Type) -> Option<Self> {
        let Type::Path(path) = bare(ty) else { return None };
        let last = path.path.segments.last()?;
        let element = match &last.arguments {
            PathArguments::AngleBracketed(arguments) => {
                arguments.args.iter().find_map(|argument| match argument {
                    GenericArgument::Type(element) => Some(element),
                    _ => None,
                })
            }
            _ => None,
        };
        let kind = match (last.ident.to_string().as_str(), element) {
            ("Rows", Some(_)) => Kind::Rows,
            ("Sum" | "Min" | "Max", Some(_)) => Kind::Reduction,
            ("Histogram", None) => Kind::Histogram,
            ("Scatter", Some(_)) => Kind::Scatter,
            ("Append", Some(_)) => Kind::Append,
            _ => return None,
        };
        Some(Self { kind, name: &last.ident, ty, element })
    }

    /// The parameter's type in a lifted function.
    pub fn lifted(&self) -> TokenStream {
        let (soa, name) = (private(), format_ident!("Lifted{}", self.name));
        let (borrow, element) =
            ((self.kind != Kind::Rows).then(|| quote!(&mut)), self.element.iter());
        quote!(#borrow #soa::#name<#(#element,)* __D>)
    }
}
