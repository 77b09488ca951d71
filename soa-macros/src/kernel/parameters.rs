//! A kernel's parameters, sorted by what the caller passes for them.

use syn::{FnArg, GenericParam, Ident, Pat, ReturnType, Signature, Type};

use crate::errors::Errors;
use crate::handles::{Handle, Kind};
use crate::listing::vec_of;
use crate::type_names::{bare, is_primitive, slice_item, type_name};

const MOST_PARAMETERS: usize = 12;

#[derive(Clone, Copy)]
pub enum Role<'a> {
    Row,
    RowMut,
    /// `&[T]`, or with `true` `&mut [T]`.
    List(bool),
    Uniform,
    RowIndex,
    Handle(Handle<'a>),
}

pub struct Parameter<'a> {
    pub name: &'a Ident,
    pub role: Role<'a>,
    /// The record, a list's item, or the uniform's type.
    pub ty: &'a Type,
}

impl Parameter<'_> {
    fn is_table(&self) -> bool {
        match self.role {
            Role::Uniform | Role::RowIndex => false,
            Role::Handle(handle) => handle.kind != Kind::Reduction,
            _ => true,
        }
    }
}

/// The first `usize` or `isize` that is written out in `ty`.
fn size_in(ty: &Type) -> Option<&Type> {
    match bare(ty) {
        Type::Array(array) => size_in(&array.elem),
        Type::Tuple(tuple) => tuple.elems.iter().find_map(size_in),
        _ => matches!(type_name(ty).as_deref(), Some("usize" | "isize")).then_some(ty),
    }
}

pub fn parse<'a>(signature: &'a Signature, errors: &mut Errors) -> Option<Vec<Parameter<'a>>> {
    let before = errors.len();
    if let ReturnType::Type(_, ty) = &signature.output {
        errors
            .on(ty, "a kernel returns nothing; write the result to a field of a `&mut` parameter");
    }
    for parameter in &signature.generics.params {
        if let GenericParam::Lifetime(lifetime) = parameter {
            errors.on(lifetime, "a kernel needs no named lifetime; remove it");
        }
    }
    let is_list =
        |input: &FnArg| matches!(input, FnArg::Typed(input) if slice_item(&input.ty).is_some());
    let mut counted =
        signature.inputs.iter().flat_map(|input| vec![input; 1 + usize::from(is_list(input))]);
    if let Some(extra) = counted.nth(MOST_PARAMETERS) {
        let lists =
            if signature.inputs.iter().any(is_list) { ", and a list counts as two" } else { "" };
        let limit = format!("a kernel has at most {MOST_PARAMETERS} parameters{lists}");
        errors.on(extra, format!("{limit}; gather the uniforms in a record"));
    }
    let parameters = vec_of(signature.inputs.iter().filter_map(|input| parameter(input, errors)));
    for Parameter { ty, .. } in parameters.iter().filter(|parameter| parameter.is_table()) {
        if let Some(size) = size_in(ty) {
            errors.on(size, "a table cannot hold `usize` or `isize`; use `u32` or `u64`");
        }
    }
    let has_rows =
        parameters.iter().any(|p| matches!(p.role, Role::Row | Role::RowMut | Role::List(_)));
    if errors.len() == before && !has_rows {
        let message =
            "a kernel needs a `&T` or `&mut T` parameter, or a list `&[T]`, to give it its rows";
        errors.on(&signature.ident, message);
    }
    (errors.len() == before).then_some(parameters)
}

fn parameter<'a>(input: &'a FnArg, errors: &mut Errors) -> Option<Parameter<'a>> {
    let FnArg::Typed(input) = input else {
        errors.on(input, "a kernel is a free function; put `#[kernel_fn]` on the `impl` block, and call the method from one");
        return None;
    };
    let Pat::Ident(binding) = &*input.pat else {
        errors.on(
            &input.pat,
            "a kernel's parameter needs a name, by which files and errors refer to it",
        );
        return None;
    };
    if let Some(handle) = Handle::of(&input.ty) {
        let ty = handle.element.unwrap_or(handle.ty);
        let is_narrow =
            |name: String| is_primitive(&name) && !name.ends_with("32") && !name.ends_with("64");
        if handle.kind == Kind::Reduction && type_name(ty).is_some_and(is_narrow) {
            errors.on(
                ty,
                "a sum, minimum or maximum holds `u32`, `i32`, `u64`, `i64`, `f32` or `f64`",
            );
        }
        return Some(Parameter { name: &binding.ident, role: Role::Handle(handle), ty });
    }
    let is_index = |ty| type_name(ty).as_deref() == Some("RowIndex");
    let (role, ty) = match bare(&input.ty) {
        ty if let Some((item, is_mutable)) = slice_item(ty) => (Role::List(is_mutable), item),
        Type::Reference(reference)
            if Handle::of(&reference.elem).is_some_and(|h| h.kind == Kind::Rows) =>
        {
            errors.on(reference, "a kernel takes `Rows<T>` by value; remove the `&`");
            return None;
        }
        Type::Reference(reference) if is_index(&reference.elem) => {
            errors.on(reference, "a kernel takes `RowIndex` by value; remove the `&`");
            return None;
        }
        ty if let Some(accumulator) = Handle::named(ty).or_else(|| shared_accumulator(ty)) => {
            let other = if accumulator.is_total() { ", or as `&` to read it" } else { "" };
            errors.on(ty, format!("a kernel takes its `{}` as `&mut`{other}", accumulator.name));
            return None;
        }
        Type::Reference(reference) if reference.mutability.is_some() => {
            (Role::RowMut, &*reference.elem)
        }
        Type::Reference(reference) => (Role::Row, &*reference.elem),
        ty if is_index(ty) => (Role::RowIndex, ty),
        ty => (Role::Uniform, ty),
    };
    Some(Parameter { name: &binding.ident, role, ty })
}

/// The accumulator behind a `&`.
fn shared_accumulator(ty: &Type) -> Option<Handle<'_>> {
    let Type::Reference(reference) = ty else { return None };
    Handle::named(&reference.elem)
}
