//! The parameter types that stand for something outside the row. They are known by their names.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{GenericArgument, PathArguments, Type};

use crate::paths::private;
use crate::type_names::{bare, type_name};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Rows,
    /// `Sum<T>`, `Min<T>` or `Max<T>`.
    Reduction,
    Histogram,
    Scatter,
    Append,
}

/// `Rows<T>`, a `&mut` to an accumulator, or a `&` to a total.
#[derive(Clone, Copy)]
pub struct Handle<'a> {
    pub kind: Kind,
    pub name: &'a Ident,
    /// The type as it is written, without the `&mut`.
    pub ty: &'a Type,
    /// Its type argument.
    pub element: Option<&'a Type>,
    /// The operation of a `Scatter`, or the axis of a `Histogram`.
    pub mode: Option<&'a Type>,
    /// Whether it is a total behind `&`.
    pub is_read: bool,
}

impl<'a> Handle<'a> {
    /// The handle that a parameter of the type `ty` is.
    pub fn of(ty: &'a Type) -> Option<Self> {
        match bare(ty) {
            Type::Reference(reference) if reference.mutability.is_some() => {
                Self::named(&reference.elem).filter(|handle| handle.kind != Kind::Rows)
            }
            Type::Reference(reference) => {
                let total = Self::named(&reference.elem).filter(Self::is_total)?;
                Some(Self { is_read: true, ..total })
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
        let arguments = match &last.arguments {
            PathArguments::AngleBracketed(arguments) => Some(&arguments.args),
            _ => None,
        };
        let mut types = arguments.into_iter().flatten().filter_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            _ => None,
        });
        // With any other argument, a `Histogram` is a record of the user's.
        let is_axis = |ty| matches!(type_name(ty).as_deref(), Some("Regular" | "Variable"));
        let (kind, element, mode) = match (last.ident.to_string().as_str(), types.next()) {
            ("Rows", Some(element)) => (Kind::Rows, Some(element), None),
            ("Sum" | "Min" | "Max", Some(element)) => (Kind::Reduction, Some(element), None),
            ("Histogram", axis) if axis.is_none_or(is_axis) => (Kind::Histogram, None, axis),
            ("Scatter", Some(element)) => (Kind::Scatter, Some(element), types.next()),
            ("Append", Some(element)) => (Kind::Append, Some(element), None),
            _ => return None,
        };
        Some(Self { kind, name: &last.ident, ty, element, mode, is_read: false })
    }

    pub fn is_total(&self) -> bool {
        matches!(self.kind, Kind::Reduction | Kind::Histogram)
    }

    /// The library's own type of a total.
    pub fn total(&self) -> TokenStream {
        let (soa, name, argument) = (private(), self.name, self.element.or(self.mode).into_iter());
        quote!(#soa::#name #(<#argument>)*)
    }

    /// The parameter's type in a lifted function.
    pub fn lifted(&self) -> TokenStream {
        let soa = private();
        if self.is_read {
            let total = self.total();
            return quote!(&#soa::LiftedReading<#total, __D>);
        }
        let name = match (self.kind, self.mode) {
            (Kind::Histogram, Some(_)) => format_ident!("LiftedWeighted"),
            (_, Some(_)) => format_ident!("LiftedCombining"),
            (_, None) => format_ident!("Lifted{}", self.name),
        };
        let borrow = (self.kind != Kind::Rows).then(|| quote!(&mut));
        let arguments = self.element.into_iter().chain(self.mode);
        quote!(#borrow #soa::#name<#(#arguments,)* __D>)
    }
}
