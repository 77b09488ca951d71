//! `#[kernel_fn]` on the `impl` of an operator's trait, which becomes an impl of `Operator`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{
    Block, FnArg, GenericArgument, Generics, ImplItem, ImplItemFn, ItemImpl, Path, PathArguments,
    Signature, Type, parse_quote,
};

use crate::errors::Errors;
use crate::lift::lift;
use crate::paths::{allow_lints, local, private, private_at};
use crate::type_names::{bare, type_name};
use crate::walk::visit_mut::{self, VisitMut};

const BINARY: [&str; 10] =
    ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Unary,
    Binary,
    Assigning,
    Comparison,
}

impl Kind {
    /// The kind of the trait `name`, and the name of its method.
    fn of(name: &str) -> Option<(Self, String)> {
        let method = name.to_lowercase().replace("assign", "_assign");
        Some(match name {
            "Neg" | "Not" => (Self::Unary, method),
            "PartialEq" => (Self::Comparison, "eq".into()),
            "PartialOrd" => (Self::Comparison, "partial_cmp".into()),
            _ if BINARY.contains(&name) => (Self::Binary, method),
            _ if BINARY.contains(&name.strip_suffix("Assign")?) => (Self::Assigning, method),
            _ => return None,
        })
    }
}

/// An operand's type.
struct Operand<'a> {
    written: &'a Type,
    /// Without its `&`.
    value: &'a Type,
    is_reference: bool,
}

impl<'a> Operand<'a> {
    fn new(written: &'a Type, errors: &mut Errors) -> Self {
        let Type::Reference(reference) = bare(written) else {
            return Self { written, value: written, is_reference: false };
        };
        if reference.mutability.is_some() || matches!(bare(&reference.elem), Type::Reference(_)) {
            errors.on(written, "in a kernel, an operand is a value or a `&` to one");
        }
        Self { written, value: &reference.elem, is_reference: true }
    }
}

/// `block` is the `impl` of the trait `path`.
pub fn operator(block: &ItemImpl, path: &Path, errors: &mut Errors) -> Option<TokenStream> {
    let last = path.segments.last()?;
    let (name, soa, unit) = (&last.ident, private(), parse_quote!(()));
    // Without arguments, its call is a constant.
    if name == "Default" {
        return None;
    }
    let Some((kind, method)) = Kind::of(&name.to_string()) else {
        let message = "kernels cannot call this trait's methods, but only operators, `==` and `<`; \
                       move them to an `impl` block without a trait";
        errors.on(path, message);
        return None;
    };
    let function = only_function(block, &method, errors)?;
    let rhs = match &last.arguments {
        PathArguments::AngleBracketed(given)
            if let Some(GenericArgument::Type(ty)) = given.args.first()
                && type_name(ty).is_none_or(|name| name != "Self") =>
        {
            ty
        }
        _ if kind == Kind::Unary => &unit,
        _ => &*block.self_ty,
    };
    let (left, right) = (Operand::new(&block.self_ty, errors), Operand::new(rhs, errors));
    if left.is_reference && matches!(kind, Kind::Assigning | Kind::Comparison)
        || right.is_reference && kind == Kind::Comparison
    {
        errors.on(path, "in a kernel, implement this for the type itself; remove the `&`");
    }
    if name == "PartialOrd"
        && rhs.to_token_stream().to_string() != left.written.to_token_stream().to_string()
    {
        errors.on(rhs, "in a kernel, `<` compares two values of one type; write a method");
    }
    if !errors.is_empty() {
        return None;
    }

    let output: Type = match kind {
        Kind::Assigning => unit.clone(),
        Kind::Comparison if name == "PartialEq" => parse_quote!(::core::primitive::bool),
        Kind::Comparison => parse_quote!(::core::option::Option<::core::cmp::Ordering>),
        _ => block.items.iter().find_map(|item| match item {
            ImplItem::Type(output) => Some(output.ty.clone()),
            _ => None,
        })?,
    };
    let (signature, body) = by_value(function, name, kind, [&left, &right])?;
    let mut lifted = lift(&signature, &body, Some(block), errors);
    lifted.generics = Generics::default();
    let (module, method) = (
        if kind == Kind::Comparison { quote!(cmp) } else { quote!(ops) },
        format_ident!("{method}", span = name.span()),
    );
    let (at_name, arguments) = (private_at(name.span()), &last.arguments);
    lifted.prepend(&quote_spanned! {name.span()=>
        #at_name::must_be_std(<Self as ::core::#module::#name #arguments>::#method, <Self as #path>::#method);
    });
    let lifted = lifted.function(&format_ident!("__soa_operator"), None);

    let mut generics = block.generics.clone();
    generics.params.push(parse_quote!(__D: #soa::Domain));
    let (declared, _, bounds) = generics.split_for_impl();
    let (ty, rhs, left, right) = (left.written, right.written, left.value, right.value);
    let operator = quote!(#soa::Operator<#soa::op::#name, #rhs, __D>);
    let comparison = (kind == Kind::Comparison).then(|| {
        let (implemented, function) = comparison(name, rhs, &operator);
        quote! {
            #[diagnostic::do_not_recommend]
            impl #declared #implemented for #ty #bounds {
                #[inline(always)]
                #function
            }
        }
    });
    let allow = allow_lints();
    let conditions = function.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    Some(quote! {
        #allow
        #(#conditions)*
        const _: () = {
            #[diagnostic::do_not_recommend]
            impl #declared #operator for #ty #bounds {
                type Left = #left;
                type Right = #right;
                type Output = #output;

                #[inline(always)]
                #lifted
            }
            #comparison
        };
    })
}

/// The trait by which a record is compared, also as a part of another value, and its function, which
/// calls that of `operator`.
fn comparison(name: &Ident, rhs: &Type, operator: &TokenStream) -> (TokenStream, TokenStream) {
    let (soa, [cx, a, b, guard]) = (private(), ["cx", "a", "b", "guard"].map(local));
    let inputs = quote! {
        #cx: &__D, mut #a: #soa::Lifted<Self, __D>, #b: #soa::Lifted<#rhs, __D>, #guard: impl #soa::Guard<__D>
    };
    let result = quote!(#guard.run(#cx, #[inline(always)] || <Self as #operator>::__soa_operator(#cx, &mut #a, #b)));
    if name == "PartialEq" {
        let function =
            quote!(fn equal(#inputs) -> #soa::Val<::core::primitive::bool, __D> { #result });
        return (quote!(#soa::RecordEqual<#rhs, __D>), function);
    }
    let function =
        quote!(fn compare(#inputs) -> #soa::Outcome<__D> { #soa::outcome(#cx, #result) });
    (quote!(#soa::RecordOrdered<__D>), function)
}

/// The function `method`. rustc reports it if there is none.
fn only_function<'a>(
    block: &'a ItemImpl,
    method: &str,
    errors: &mut Errors,
) -> Option<&'a ImplItemFn> {
    let mut found = None;
    for item in &block.items {
        match item {
            ImplItem::Fn(function) if function.sig.ident == method && found.is_none() => {
                found = Some(function);
            }
            ImplItem::Type(_) => {}
            other => errors.on(other, format!("kernels use only one `fn {method}`; remove this")),
        }
    }
    found
}

/// `function`, as one that takes a `&mut` to the left value, and the right value.
///
/// It is named after the trait, since it may call a method of the type that has its own name.
fn by_value(
    function: &ImplItemFn,
    name: &Ident,
    kind: Kind,
    [left, right]: [&Operand<'_>; 2],
) -> Option<(Signature, Block)> {
    let mut function = function.clone();
    if left.is_reference {
        visit_mut::visit_impl_item_fn_mut(&mut SelfIs(left.value), &mut function);
    }
    let (first, second, this) = (local("left"), local("right"), local("self"));
    let mut inputs = function.sig.inputs.iter();
    let FnArg::Receiver(receiver) = inputs.next()? else { return None };
    let mutable = receiver.mutability;
    let mut lets = match kind {
        Kind::Assigning => quote!(let #this = #first;),
        _ if kind == Kind::Comparison || left.is_reference => quote!(let #this = &*#first;),
        _ => quote!(let #mutable #this = *#first;),
    };
    let pattern = match inputs.next() {
        Some(FnArg::Typed(input)) if kind == Kind::Comparison || right.is_reference => {
            let pattern = &input.pat;
            lets.extend(quote!(let #pattern = &#second;));
            quote!(#second)
        }
        Some(FnArg::Typed(syn::PatType { pat, .. })) => quote!(#pat),
        _ => quote!(#second),
    };
    let (left, right, statements) = (left.value, right.value, &function.block.stmts);
    let output = &function.sig.output;
    Some((
        parse_quote!(fn #name(#first: &mut #left, #pattern: #right) #output),
        parse_quote!({ #lets #(#statements)* }),
    ))
}

/// Spells out a `Self` that is a reference to this type, since a lifted function must see the `&`.
struct SelfIs<'a>(&'a Type);

impl VisitMut for SelfIs<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Path(path) if path.qself.is_none() && path.path.is_ident("Self") => {
                let target = self.0;
                *ty = parse_quote!(&#target);
            }
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
