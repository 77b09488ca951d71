//! A row's own list, which is a slice in the plain function.
//!
//! A slice can only come from a parameter, so the macro knows each expression that is one. In the
//! lifted function all are a `LiftedList` by value, however they are borrowed. A `&mut` into an item
//! is no value there at all: its name stands for the place, so each use goes to memory. So does one
//! into an array's element whose index differs between rows, which counts as an item here.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, ExprIndex, ExprMethodCall, ExprRange, PatIdent, RangeLimits, Type, UnOp};

use super::analysis::{count, is_assignment, ungrouped};
use super::subjects::{Borrow, peel};
use super::{Binding, Lifter};
use crate::listing::{is_among, vec_of};
use crate::paths::{local, private, private_at};
use crate::type_names::{bare, slice_item};

/// The copy of an item that a place is part of.
pub struct Item {
    list: Ident,
    index: Ident,
    pub copy: Ident,
    /// Whether its list may be changed.
    pub is_writable: bool,
}

impl Item {
    /// Makes the copy.
    pub fn fetch(&self) -> TokenStream {
        let (soa, cx, Self { list, index, copy, .. }) = (private(), local("cx"), self);
        quote!(let mut #copy = #soa::variable(#cx, #list.item(#cx, #index));)
    }

    /// Stores what has been assigned in `path`, which is a part of the copy.
    pub fn store(&self, path: &TokenStream) -> TokenStream {
        let (cx, part, Self { list, index, copy, .. }) = (local("cx"), local("part"), self);
        quote!({
            let #part = #path;
            let #copy = #list.positions();
            #list.store(#cx, #index, #part, &#path);
        })
    }
}

/// What a name for a `&mut` into an item stands for.
#[derive(Clone)]
pub struct Alias {
    /// Its list and its indices are names that only the macro knows.
    place: Expr,
    /// The `&`s and `&mut`s in the name's plain type, the outermost first.
    references: Vec<Borrow>,
}

/// The range in `list[a..b]`.
fn range_of(element: &ExprIndex) -> Option<&ExprRange> {
    match ungrouped(&element.index) {
        Expr::Range(range) => Some(range),
        _ => None,
    }
}

impl Lifter<'_> {
    /// The lifted type of a parameter and how it borrows, if it is a list.
    pub(super) fn list_parameter(&mut self, ty: &Type) -> Option<(TokenStream, Borrow)> {
        let (item, is_mutable) = slice_item(ty)?;
        // For its errors.
        self.lifted_type(item);
        let (soa, borrow) =
            (&self.soa, if is_mutable { Borrow::Exclusive } else { Borrow::Shared });
        Some((quote!(#soa::LiftedList<'_, #item, __D>), borrow))
    }

    /// How `expr` borrows, if it is a list, a range of one, or a reference to either.
    pub(super) fn list_borrow(&self, expr: &Expr) -> Option<Borrow> {
        match ungrouped(expr) {
            Expr::Reference(_) => {
                let (outer, inner) = peel(expr);
                let is_shared = self.list_borrow(inner)? == Borrow::Shared;
                Some(if is_shared { Borrow::Shared } else { outer })
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.list_borrow(&unary.expr).map(|_| Borrow::None)
            }
            Expr::Index(part) if range_of(part).is_some() => {
                self.list_borrow(&part.expr).map(|_| Borrow::None)
            }
            name => match self.binding(name)? {
                Binding::List(borrow) => Some(*borrow),
                _ => None,
            },
        }
    }

    pub(super) fn is_list(&self, expr: &Expr) -> bool {
        self.list_borrow(expr).is_some()
    }

    /// The `LiftedList` of an expression that [is a list](Self::is_list).
    pub(super) fn list(&mut self, expr: &Expr) -> TokenStream {
        let part = match peel(expr).1 {
            Expr::Unary(deref) => return self.list(&deref.expr),
            Expr::Index(part) => part,
            name => return quote!(#name),
        };
        let (cx, whole, name) = (self.cx.clone(), self.list(&part.expr), self.fresh("list"));
        let range = range_of(part).expect("it is a list");
        let start = self.value(range.start.as_deref().unwrap_or(&parse_quote!(0_usize)));
        let end = range.end.as_ref().map_or(quote!(#name.len(#cx)), |end| self.value(end));
        let method = match range.limits {
            RangeLimits::HalfOpen(_) => quote!(part),
            RangeLimits::Closed(_) => quote!(part_through),
        };
        quote_spanned!(range.span()=> { let #name = #whole; #name.#method(#cx, #start, #end) })
    }

    /// The item `element` of a list, and the statements that evaluate the list and the index.
    pub(super) fn item(&mut self, element: &ExprIndex) -> (Item, TokenStream) {
        let [list, index, copy] = self.fresh_names(["list", "index", "item"]);
        let is_writable = self.list_borrow(&element.expr) != Some(Borrow::Shared);
        let (whole, at) = (self.list(&element.expr), self.value(&element.index));
        let operands = quote!(let #list = #whole; let #index = #at;);
        (Item { list, index, copy, is_writable }, operands)
    }

    /// Whether `expr` is an item of a list, a part of one, or a reference to either.
    pub(super) fn is_in_item(&self, expr: &Expr) -> bool {
        match peel(expr).1 {
            Expr::Index(element) if self.is_list(&element.expr) => range_of(element).is_none(),
            Expr::Index(element) => self.is_in_item(&element.expr),
            Expr::Field(field) => self.is_in_item(&field.base),
            Expr::Unary(unary) => {
                matches!(unary.op, UnOp::Deref(_)) && self.is_in_item(&unary.expr)
            }
            name => matches!(self.binding(name), Some(Binding::InItem(_))),
        }
    }

    /// The place in an item that `expr` leads to, if it is a name for one behind any `*`.
    pub(super) fn named_place(&self, expr: &Expr) -> Option<Expr> {
        match peel(expr).1 {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.named_place(&unary.expr)
            }
            name => match self.binding(name)? {
                Binding::InItem(alias) => Some(alias.place.clone()),
                _ => None,
            },
        }
    }

    /// The `&`s and `&mut`s in the plain type of an expression that [is in an item](Self::is_in_item).
    pub(super) fn references_to_item(&self, expr: &Expr) -> Vec<Borrow> {
        match ungrouped(expr) {
            Expr::Reference(reference) => {
                let own = reference.mutability.map_or(Borrow::Shared, |_| Borrow::Exclusive);
                [vec![own], self.references_to_item(&reference.expr)].concat()
            }
            Expr::Unary(deref) => vec_of(self.references_to_item(&deref.expr).into_iter().skip(1)),
            name if let Some(Binding::InItem(alias)) = self.binding(name) => {
                alias.references.clone()
            }
            _ => Vec::new(),
        }
    }

    /// Whether `writer` may change a list from which `reader` may load. Since lifted lists are copied,
    /// rustc cannot tell.
    pub(super) fn may_change_list(&self, writer: &Expr, reader: &Expr) -> bool {
        let is_changeable = |inner: &Expr| {
            matches!(
                self.binding(inner),
                Some(Binding::InItem(_) | Binding::List(Borrow::Exclusive))
            )
        };
        let is_borrowed = |passed: &Expr| {
            self.list_borrow(passed) == Some(Borrow::Exclusive)
                || (self.is_in_item(passed)
                    && self.references_to_item(passed).first() == Some(&Borrow::Exclusive))
        };
        let changes = |inner: &Expr| match inner {
            Expr::Call(call) => call.args.iter().any(is_borrowed),
            Expr::MethodCall(call) => {
                let is_own = self.is_in_item(&call.receiver)
                    || (self.is_list(&call.receiver)
                        && (call.method == "swap" || call.method == "iter_mut"));
                is_own || call.args.iter().any(is_borrowed)
            }
            // Statements can give a list other names.
            Expr::Block(_) | Expr::If(_) | Expr::Match(_) => true,
            _ => is_assignment(inner),
        };
        let is_length = |inner: &Expr| matches!(inner, Expr::MethodCall(call) if call.method == "len" && is_changeable(&call.receiver));
        count(writer, |inner| changes(inner) && count(inner, is_changeable) > 0) > 0
            && count(reader, |inner| matches!(inner, Expr::Path(_)) && is_changeable(inner))
                > count(reader, is_length)
    }

    /// `let name: ty = value;`, if the value is a list, or a `&mut` into an item or a varying element.
    pub(super) fn name_in_list(
        &mut self,
        pattern: &PatIdent,
        ty: Option<&Type>,
        value: &Expr,
    ) -> Option<TokenStream> {
        let name = &pattern.ident;
        if let Some(borrow) = self.list_borrow(value) {
            if let Some(keyword) = pattern.mutability {
                let message = "in a kernel, a name stays with one list; remove `mut`, keep a start \
                               in a variable, and write `list[start..]`";
                self.errors.on(keyword, message);
            }
            let list = self.list(value);
            self.bind(name, Binding::List(borrow));
            return Some(quote!(let #name = #list;));
        }
        let mut inner = ungrouped(value);
        let mut is_exclusive = false;
        while let Expr::Reference(reference) = inner {
            (inner, is_exclusive) = (ungrouped(&reference.expr), reference.mutability.is_some());
        }
        let is_alias = matches!(self.binding(inner), Some(Binding::InItem(_)));
        let is_copied = || self.is_in_item(inner) || self.is_in_varying_element(inner);
        if pattern.mutability.is_some() || !(is_alias || is_exclusive && is_copied()) {
            return None;
        }
        let mut setup = TokenStream::new();
        let place = self.pinned(inner, &mut setup);
        if self.named_place(inner).is_none() {
            // An index that is out of range faults here, whether or not the name is used.
            setup.extend(self.statement(&place));
        }
        if let Some(mut ty) = ty {
            // It may be what gives the literals in an array their type.
            while let Type::Reference(reference) = bare(ty) {
                ty = &reference.elem;
            }
            let (ty, value) = (self.lifted_type(ty), self.value(&place));
            setup.extend(quote!(if false { let _: #ty = #value; }));
        }
        let references = self.references_to_item(value);
        self.bind(name, Binding::InItem(Alias { place, references }.into()));
        Some(setup)
    }

    /// Whether `place` lies in a variable's array, at an index that differs between rows.
    fn is_in_varying_element(&self, place: &Expr) -> bool {
        let (mut part, mut varies) = (place, false);
        loop {
            part = match peel(part).1 {
                Expr::Index(element) => {
                    varies |= !self.is_constant(&element.index);
                    &element.expr
                }
                Expr::Field(field) => &field.base,
                Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => &unary.expr,
                root => {
                    let binding = self.binding(root);
                    return varies
                        && matches!(binding, Some(Binding::Variable { .. } | Binding::Exclusive));
                }
            };
        }
    }

    /// `place`, with its list and its indices evaluated in `setup`, so that it stays the same place.
    fn pinned(&mut self, place: &Expr, setup: &mut TokenStream) -> Expr {
        match peel(place).1 {
            Expr::Index(element) => {
                let base = if self.is_list(&element.expr) {
                    let whole = &element.expr;
                    let name = self.evaluated(&parse_quote!(#whole), setup);
                    parse_quote!(#name)
                } else {
                    self.pinned(&element.expr, setup)
                };
                let index = match ungrouped(&element.index) {
                    Expr::Tuple(pair) => {
                        let parts = pair.elems.iter().map(|part| self.evaluated(part, setup));
                        let parts = vec_of(parts);
                        quote!((#(#parts),*))
                    }
                    // This gets its error as a place.
                    range @ Expr::Range(_) => quote!(#range),
                    index => self.evaluated(index, setup).to_token_stream(),
                };
                parse_quote_spanned!(element.span()=> #base[#index])
            }
            Expr::Field(field) => {
                let (base, member) = (self.pinned(&field.base, setup), &field.member);
                parse_quote!(#base.#member)
            }
            Expr::Unary(deref) => self.pinned(&deref.expr, setup),
            name if let Some(place) = self.named_place(name) => place,
            variable => {
                let name = self.fresh("outer");
                setup.extend(quote!(macro_rules! #name { () => { #variable }; }));
                self.bind(&name, Binding::Outer);
                parse_quote!(#name)
            }
        }
    }

    /// A method of a list that makes no iterator.
    pub(super) fn list_method(&mut self, call: &ExprMethodCall) -> TokenStream {
        let method = &call.method;
        if !is_among(method, &["len", "is_empty", "swap"]) {
            let list = peel(&call.receiver).1.to_token_stream();
            let message = format!(
                "in a kernel, a list has no `{method}`; use `{list}[i]`, `{list}[a..b]`, `len`, \
                 `is_empty`, `get`, `first`, `last`, `contains`, `partition_point`, `swap`, \
                 `iter` or `iter_mut`"
            );
            return self.unsupported(method, &message);
        }
        let (cx, name, list) = (self.cx.clone(), self.fresh("list"), self.list(&call.receiver));
        let arguments = vec_of(call.args.iter().map(|argument| self.value(argument)));
        let soa = private_at(method.span());
        quote_spanned!(method.span()=> {
            let #name = #list;
            #soa::LiftedList::#method(&#name, #cx #(, #arguments)*)
        })
    }
}
