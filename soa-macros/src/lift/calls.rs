//! Calls to functions and methods.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{
    AngleBracketedGenericArguments, Expr, ExprCall, ExprMethodCall, Member, PathArguments, Token,
};

use super::analysis::{bare_name, is_capitalised, may_assign, ungrouped};
use super::iterators::is_iterator;
use super::large_arrays::mentions;
use super::lookup::{borrower, free_function};
use super::places::is_place;
use super::subjects::peel;
use super::types::type_argument;
use super::variants::Constructor;
use super::{Binding, Lifter, self_name};
use crate::listing::{insert, is_among, vec_of};
use crate::paths::{lifted_function_name, lifted_method_name, private_at};

const NO_RECURSION: &str = "kernels have no recursion; write a loop";

/// The user's turbofish, with room for the domain.
fn turbofish(arguments: Option<&AngleBracketedGenericArguments>) -> Option<TokenStream> {
    let arguments = &arguments?.args;
    Some(quote!(::<#(#arguments,)* _>))
}

/// Whether `name` is a function of numbers that is no method.
pub fn is_conversion(name: &Ident) -> bool {
    is_among(name, &["from", "from_bits", "lit"])
}

/// Whether `name` is that of a 16-bit float, and so no module's.
fn is_half(name: &Ident) -> bool {
    name == "f16" || name == "bf16"
}

impl Lifter<'_> {
    /// `make` gives the call itself, from the arguments. They are evaluated ahead of it, so that
    /// `track.move_to(track.x + 1.0)` borrows well.
    fn with_arguments(
        &mut self,
        exprs: &Punctuated<Expr, Token![,]>,
        make: impl FnOnce(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let (mut before, mut arguments, mut after) = (quote!(), quote!(), quote!());
        for expr in exprs.iter().map(ungrouped) {
            let reborrowed = matches!(self.binding(expr), Some(Binding::InItem(_)));
            let reborrowed: Option<Expr> = reborrowed.then(|| parse_quote!(&mut *#expr));
            let passed = match reborrowed.as_ref().unwrap_or(expr) {
                Expr::Reference(reference)
                    if reference.mutability.is_some()
                        && is_place(&reference.expr)
                        && !self.is_list(expr) =>
                {
                    let place = self.place(&reference.expr);
                    let (soa, cx, path) = (&self.soa, &self.cx, &place.path);
                    before.extend(place.prelude());
                    before.extend(
                        place.temporary.then(|| quote!(#path = #soa::variable(#cx, #path);)),
                    );
                    after.extend(place.write_back());
                    quote!(&mut #path)
                }
                _ if self.may_be_borrowed(expr) => {
                    let (name, value) = (self.fresh("argument"), self.value(expr));
                    before.extend(quote!(let #name = #value;));
                    // The first arm takes on the parameter's type, as far as that is known.
                    let soa = &self.soa;
                    quote!({
                        use #soa::Passes as _;
                        let #name = #soa::Passed::of(&#name);
                        if false { #name.wanted() } else { #name.pass() }
                    })
                }
                // A `&mut` that is passed on must be reborrowed, not moved into a `let`.
                _ if self.binding(expr).is_some_and(Binding::is_passed_as_is) => {
                    quote!(#expr)
                }
                _ => {
                    let (mut name, value) = (self.fresh("argument"), self.value(expr));
                    name.set_span(name.span().located_at(expr.span()));
                    before.extend(quote!(let #name = #value;));
                    quote!(#name)
                }
            };
            arguments.extend(quote!(, #passed));
        }
        let (result, call) = (self.fresh("result"), make(arguments));
        quote!({ #before let #result = #call; #after #result })
    }

    pub(super) fn call(&mut self, call: &ExprCall) -> TokenStream {
        let (soa, cx) = (self.soa.clone(), self.cx.clone());
        let function = match ungrouped(&call.func) {
            Expr::Path(function)
                if function.qself.is_none() && self.binding(&call.func).is_none() =>
            {
                &function.path
            }
            // The closure in it has had its error.
            other if self.binding(other).is_some() && !self.errors.is_empty() => return quote!(()),
            other => {
                return self
                    .unsupported(other, "a kernel calls a `#[kernel_fn]` function by its name");
            }
        };
        let mut path = function.clone();
        let Some(last) = path.segments.last_mut() else { return TokenStream::new() };
        let name = last.ident.clone();
        if is_capitalised(&name) {
            let fields =
                call.args.iter().enumerate().map(|(index, value)| (Member::from(index), value));
            let record = match call.args.first() {
                Some(value) if Constructor::of(function) == Constructor::Some => {
                    let (soa, value) = (private_at(name.span()), self.kept_value(value));
                    quote_spanned!(name.span()=> #soa::some(#cx, #value))
                }
                _ => self.record(function, vec_of(fields), None),
            };
            let name = self.fresh("record");
            // A function may have a capital too.
            return quote!({ let #name = #record; if false { match #soa::stand_in(&#name) { #function(..) => {} _ => {} } } #name });
        }
        let given = match std::mem::take(&mut last.arguments) {
            PathArguments::AngleBracketed(arguments) => Some(arguments),
            _ => None,
        };
        let (generics, mut import) = (turbofish(given.as_ref()), None);
        let owner = function.segments.iter().rev().nth(1).map(|segment| &segment.ident);
        let is_beside = owner.map_or(!self.is_associated, |owner| owner == "Self");
        if is_beside && name == *self.name && given.is_none() {
            return self.unsupported(name, NO_RECURSION);
        }
        let arguments = vec_of(&call.args);
        // What is known by its name must be std's function of that name.
        let (at_name, written) = (private_at(name.span()), path.clone());
        let must_be = |function| quote_spanned!(name.span()=> #at_name::must_be_std(::core::#function, #written););
        let callee = match owner {
            _ if name == "from_fn"
                && let [function] = arguments[..]
                && self.is_function(function) =>
            {
                let ty = given.and_then(|given| self.array_type(&given));
                let check = must_be(quote!(array::from_fn::<(), 0, fn(::core::primitive::usize)>));
                let built = self.array_from_fn(function, ty);
                return quote!({ #check #built });
            }
            Some(owner) if owner == "cmp" && (name == "min" || name == "max") => {
                let check = must_be(quote!(cmp::#name::<()>));
                let ty = type_argument(given.as_ref(), 0).map(|ty| quote!(::<_, #ty>));
                // References compare as their values do.
                let values = vec_of(arguments.iter().map(|argument| self.operand(argument)));
                return quote_spanned!(name.span()=> { #check #soa::#name #ty(#cx #(, #values)*) });
            }
            Some(owner) if self.is_scalar_type(&owner.to_string()) && !is_conversion(&name) => {
                return self.method_by_path(owner, &name, call);
            }
            Some(owner) if owner == "Option" && !call.args.is_empty() => {
                return self.option_method_by_path(function, call);
            }
            Some(owner) if owner == "mem" && name == "swap" => {
                import = Some(must_be(quote!(mem::swap::<()>)));
                let ty = type_argument(given.as_ref(), 0).map(|ty| self.lifted_type(ty));
                let ty = ty.map(|ty| quote!(::<_, #ty>));
                quote!(#soa::swap #ty)
            }
            Some(owner)
                if is_capitalised(owner)
                    || is_half(owner)
                    || self.is_scalar_type(&owner.to_string()) =>
            {
                let lifted = lifted_function_name(&name);
                insert(&mut self.called.associated_functions, lifted.to_string());
                path.segments.last_mut().expect("it has a name").ident = lifted;
                quote!(#path #generics)
            }
            _ => {
                let (declaration, lifted) = free_function(&path, &name, generics.as_ref());
                import = Some(declaration);
                lifted
            }
        };
        self.with_arguments(
            &call.args,
            |arguments| quote_spanned!(name.span()=> { #import #callee(#cx #arguments) }),
        )
    }

    /// `f32::sqrt(x)` as `x.sqrt()`.
    fn method_by_path(&mut self, ty: &Ident, name: &Ident, call: &ExprCall) -> TokenStream {
        let Some(first) = call.args.first() else { return call.to_token_stream() };
        let (receiver, rest) = (self.fresh("receiver"), vec_of(call.args.iter().skip(1)));
        let is_borrowed = is_among(name, &["cmp", "partial_cmp", "total_cmp"]);
        let borrow = is_borrowed.then(|| quote!(&));
        self.value(
            &parse_quote!({ let #receiver: #borrow #ty = #first; #receiver.#name(#(#rest),*) }),
        )
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> TokenStream {
        let (cx, method) = (self.cx.clone(), &call.method);
        let receiver = peel(&call.receiver).1;
        match (receiver, call.args.first()) {
            (Expr::Range(range), Some(item)) if method == "contains" => {
                return self.contains(range, item);
            }
            // The literal has no type yet on which to find a method.
            (Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(whole), .. }), Some(other))
                if whole.suffix().is_empty() && (method == "min" || method == "max") =>
            {
                return self.value(&parse_quote!(::core::cmp::#method(#receiver, #other)));
            }
            _ if is_iterator(&Expr::MethodCall(call.clone())) => {
                let message = "a kernel cannot keep an iterator; use it at once, in a `for` or with `sum` or the like";
                return self.unsupported(method, message);
            }
            _ if is_iterator(receiver) => {
                return self.search(call).unwrap_or_else(|| self.consume(call));
            }
            (_, Some(predicate))
                if method == "partition_point"
                    && (self.is_table(receiver) || self.is_list(receiver)) =>
            {
                let rewritten = self.partition_point(receiver, predicate);
                return self.value(&rewritten);
            }
            _ if self.is_list(receiver)
                && let Some(rewritten) = self.list_search(call) =>
            {
                return self.value(&rewritten);
            }
            _ if let Some(call) = self.with_value_argument(call) => return self.method_call(&call),
            _ if self.is_list(receiver) => return self.list_method(call),
            (_, Some(function)) if method == "then_with" && self.is_function(function) => {
                let (first, next) = (self.fresh("first"), self.apply(function, &[]));
                return self.value(&parse_quote!({
                    let #first: ::core::cmp::Ordering = #receiver.clone();
                    if #first.is_eq() { #next } else { #first }
                }));
            }
            _ if let Some(rewritten) = self.option_method(call) => return self.value(&rewritten),
            (_, Some(function)) if method == "map" && self.is_function(function) => {
                let element =
                    type_argument(call.turbofish.as_ref(), 1).map(|ty| self.lifted_type(ty));
                return self.map(receiver, function, element.map(|ty| quote!([#ty; _])));
            }
            _ if method == self.name
                && call.turbofish.is_none()
                && bare_name(receiver) == Some(&self_name()) =>
            {
                return self.unsupported(method, NO_RECURSION);
            }
            _ => {}
        }
        if matches!(self.binding(receiver), Some(Binding::Handle)) {
            return self
                .with_arguments(&call.args, |arguments| quote!(#receiver.#method(#cx #arguments)));
        }
        if method == "clone" && call.args.is_empty() {
            let (place, soa) = (self.place(receiver), private_at(method.span()));
            let path = &place.path;
            let copy = quote_spanned!(method.span()=> #soa::cloned(#cx, #path.__soa_value()));
            return place.after_prelude(copy);
        }
        self.lifted_method_call(receiver, call)
    }

    /// See `soa_core`'s `lifted::methods` for how the lifted function is found.
    fn lifted_method_call(&mut self, receiver: &Expr, call: &ExprMethodCall) -> TokenStream {
        let (soa, cx, span) = (self.soa.clone(), self.cx.clone(), call.method.span());
        let lifted = lifted_method_name(&call.method);
        insert(&mut self.called.methods, lifted.to_string());
        let [borrowed, earlier, changed, result] =
            self.fresh_names(["receiver", "earlier", "changed", "result"]);
        let place = self.place(receiver);
        let (mut prelude, mut path, mut write_back) =
            (place.prelude(), place.path.clone(), place.write_back());
        if write_back.is_some() && (!place.writable || self.is_frozen(receiver)) {
            // The element's copy is not put back, so the method must not be able to change it.
            (path, write_back) = (quote!((&#path)), None);
        }
        let borrower = borrower(&lifted);
        let mut borrow = quote_spanned!(span=> #path.#borrower());
        if place.temporary {
            borrow = quote!(#soa::Borrowed::temporary(#borrow, #cx));
        } else if call
            .args
            .iter()
            .any(|argument| may_assign(argument) && mentions(argument, receiver))
        {
            prelude.extend(quote!(let #earlier = #soa::read(#cx, *#borrow);));
            borrow = quote!(#soa::Borrowed::or_earlier(#borrow, &#earlier));
        }
        let generics = turbofish(call.turbofish.as_ref());
        // Only slices have a `len`, so a trait's, such as a vector's norm, comes first on an array.
        let method = &call.method;
        let same_type =
            (method == "len" && call.args.is_empty() && call.turbofish.is_none()).then(|| {
                let plain = quote!(#soa::plain_of(#cx, &#path.__soa_value()).#method());
                quote_spanned!(span=> if false { let _ = [#soa::plain_of(#cx, &#result), #plain]; })
            });
        let call = self.with_arguments(&call.args, |arguments| {
            quote_spanned!(span=> {
                let #borrowed = #borrow;
                #changed = #soa::Borrowed::is_exclusive(&#borrowed);
                #soa::stand_in(&*#borrowed).#lifted #generics (#cx, #borrowed #arguments)
            })
        });
        let write_back = write_back.map(|write_back| quote!(if #changed #write_back));
        quote!({ #prelude let #changed; let #result = #call; #same_type #write_back #result })
    }
}
