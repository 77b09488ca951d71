//! Places: what is read, borrowed or assigned to.

use proc_macro2::TokenStream;
use quote::format_ident;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprReference, Index, UnOp};

use super::analysis::{is_unwrapped, ungrouped};
use super::large_arrays::Row;
use super::lists::Item;
use super::operand_forms::Side;
use super::variants::member_of;
use super::{Binding, Lifter};
use crate::listing::vec_of;
use crate::paths::{local, private};

/// A place in the lifted function. An element at a varying index is none, so a copy stands for it.
#[derive(Default)]
pub struct Place {
    /// Evaluates temporaries and indices.
    operands: TokenStream,
    /// Makes the copies of elements. Empty unless there is a varying index.
    fetch: TokenStream,
    pub path: TokenStream,
    /// Puts the copies back.
    put: TokenStream,
    /// The item of a list whose copy `path` starts with.
    item: Option<Item>,
    /// The last element with a varying index on the way to `path`.
    row: Option<Row>,
    /// Whether the place is part of a value that has no name.
    pub temporary: bool,
    /// Whether the place is known to be part of a `let mut` or to lie behind a `&mut`.
    pub writable: bool,
    /// Whether only live rows will read it again, so that assigning needs no blend.
    only_live: bool,
}

impl Place {
    /// What must run before `path` is used.
    pub fn prelude(&self) -> TokenStream {
        let Self { operands, fetch, .. } = self;
        quote!(#operands #fetch)
    }

    pub fn after_prelude(&self, expr: TokenStream) -> TokenStream {
        let prelude = self.prelude();
        if prelude.is_empty() { expr } else { quote!({ #prelude #expr }) }
    }

    /// What must run after `path` has changed.
    fn put(&self) -> TokenStream {
        let item = self.item.as_ref().filter(|item| item.is_writable);
        item.map_or_else(|| self.put.clone(), |item| item.store(&self.path))
    }

    /// What must run after a call that may have changed a copy. Other parts of the element may have
    /// changed meanwhile, so it is fetched again.
    pub fn write_back(&self) -> Option<TokenStream> {
        let (soa, cx, value) = (private(), local("cx"), local("value"));
        let (Self { fetch, path, .. }, put) = (self, self.put());
        if self.item.is_some() {
            // No other part of the item is stored.
            return (!put.is_empty()).then_some(put);
        }
        (!put.is_empty()).then(|| quote!({ let #value = #path; #fetch #soa::overwrite(#cx, &mut #path, #value); #put }))
    }
}

pub fn is_place(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

impl Lifter<'_> {
    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        let expr = ungrouped(expr);
        if let Expr::Reference(reference) = expr {
            return self.place(&reference.expr);
        }
        if let Some(place) = self.named_place(expr) {
            return self.place(&place);
        }
        if !is_place(expr) || self.is_constant(expr) {
            let (name, value) = (self.fresh("value"), self.value(expr));
            let (soa, cx) = (&self.soa, &self.cx);
            let operands = quote_spanned!(expr.span()=> let mut #name = #soa::owned(#cx, #value););
            return Place { operands, path: quote!(#name), temporary: true, ..Place::default() };
        }
        match expr {
            Expr::Field(field) if is_unwrapped(&field.member) => {
                let (mut option, soa, cx) = (self.place(&field.base), &self.soa, &self.cx);
                let path = &option.path;
                let early =
                    if option.fetch.is_empty() { &mut option.operands } else { &mut option.fetch };
                early.extend(quote!(#soa::must_be_some(#cx, &#path);));
                Place { path: quote!(#path.value), ..option }
            }
            Expr::Field(field) => {
                let base = self.place(&field.base);
                Place { path: member_of(&base.path, &field.member), ..base }
            }
            Expr::Index(index) => self.element(index),
            Expr::Unary(deref)
                if matches!(ungrouped(&deref.expr), Expr::Reference(_))
                    || self.is_erased(&deref.expr) =>
            {
                self.place(&deref.expr)
            }
            Expr::Unary(deref) => {
                let target = self.place(&deref.expr);
                let path = &target.path;
                Place { path: quote!((*#path)), only_live: false, ..target }
            }
            _ if matches!(self.binding(expr), Some(Binding::Outer)) => {
                Place { path: quote!((#expr!())), writable: true, ..Place::default() }
            }
            _ => {
                let only_live = matches!(self.binding(expr), Some(Binding::Variable { depth }) if *depth == self.depth());
                let writable = matches!(
                    self.binding(expr),
                    Some(Binding::Variable { .. } | Binding::Exclusive)
                );
                Place { path: quote!(#expr), only_live, writable, ..Place::default() }
            }
        }
    }

    fn element(&mut self, element: &syn::ExprIndex) -> Place {
        let (soa, cx) = (self.soa.clone(), self.cx.clone());
        if self.refuses_as_array(&element.expr) {
            return Place::default();
        }
        if matches!(ungrouped(&element.index), Expr::Range(_)) {
            let message =
                "in a kernel, only a list has ranges; use `iter()` with `skip` and `take`";
            self.errors.on(&element.index, message);
            return Place::default();
        }
        if let Expr::Tuple(pair) = ungrouped(&element.index)
            && let [row, column] = vec_of(&pair.elems)[..]
        {
            return self.matrix_element(&element.expr, [row, column]);
        }
        if self.is_list(&element.expr) {
            let (item, operands) = self.item(element);
            let (copy, fetch, writable) = (&item.copy, item.fetch(), item.is_writable);
            let (path, item) = (quote!(#copy), Some(item));
            return Place {
                operands,
                fetch,
                path,
                item,
                writable,
                only_live: true,
                ..Place::default()
            };
        }
        let is_constant = self.is_constant(&element.index);
        let (mut place, grid) =
            if self.is_constant(&element.expr) && !self.refuses_value(&element.expr) {
                let (operands, [path, grid]) = self.constant_table(&element.expr);
                (Place { operands, path, temporary: true, ..Place::default() }, Some(grid))
            } else {
                (self.place(&element.expr), None)
            };
        let outer = place.put();
        let (array, index) = (std::mem::take(&mut place.path), self.fresh("index"));
        let is_number = !matches!(ungrouped(&element.index), Expr::Tuple(_));
        let row = place.row.take().filter(|row| is_number && row.copy == array.to_string());
        if is_constant && row.is_none() {
            let checked = self.constant_index(&element.index, &array);
            let early = if place.fetch.is_empty() { &mut place.operands } else { &mut place.fetch };
            early.extend(quote!(let #index = #checked;));
            place.path = quote!(#array[#index]);
            return place;
        }
        if is_constant {
            self.need_constant(&element.index);
        }
        let value = self.value(&element.index);
        place.operands.extend(quote!(let #index = #value;));
        if let Some(row) = row {
            let (copy, fetch, put) = self.cell(&row, &index);
            return Place { path: quote!(#copy), fetch, put, ..place };
        }
        let (copy, fetch) = (self.fresh("element"), place.fetch.clone());
        place.fetch.extend(
            quote!(let mut #copy = #soa::variable(#cx, #array.__soa_element(#cx, #index));),
        );
        // Nothing can see the change to a temporary array.
        let put = (!std::mem::take(&mut place.temporary)).then_some(outer);
        if let Some(outer) = &put {
            place.put = quote!(#array.__soa_set_element(#cx, #index, #copy); #outer);
        }
        (place.path, place.item, place.only_live) = (quote!(#copy), None, true);
        place.row = Some(Row { copy, array: grid.unwrap_or(array), index, fetch, put });
        place
    }

    /// `matrix[(row, column)]`.
    fn matrix_element(&mut self, matrix: &Expr, [row, column]: [&Expr; 2]) -> Place {
        let (soa, cx, mut place) = (self.soa.clone(), self.cx.clone(), self.place(matrix));
        let (outer, matrix, at) =
            (place.put(), std::mem::take(&mut place.path), self.fresh("index"));
        place.operands.extend(quote!(use #soa::Cells as _;));
        if self.is_constant(row) && self.is_constant(column) {
            let row = self.constant_index(row, &quote!(#matrix.__soa_sides().0));
            let column = self.constant_index(column, &quote!(#matrix.__soa_sides().1));
            let early = if place.fetch.is_empty() { &mut place.operands } else { &mut place.fetch };
            early.extend(quote!(let #at = (#row, #column);));
            return Place { path: quote!(#matrix[#at]), ..place };
        }
        // The selects for an index that is a constant fold away.
        let [row, column] = [row, column].map(|index| {
            if self.is_constant(index) {
                self.need_constant(index);
            }
            self.value(index)
        });
        let copy = self.fresh("element");
        place.operands.extend(quote!(let #at = (#row, #column);));
        place
            .fetch
            .extend(quote!(let mut #copy = #soa::variable(#cx, #matrix.__soa_at(#cx, #at));));
        if !std::mem::take(&mut place.temporary) {
            place.put = quote!(#matrix.__soa_set_at(#cx, #at, #copy); #outer);
        }
        Place { path: quote!(#copy), item: None, only_live: true, ..place }
    }

    /// `target = source`, or `target op= source` with the name of that operator's function.
    pub(super) fn assignment(
        &mut self,
        target: &Expr,
        op: Option<(&BinOp, &str)>,
        source: &Expr,
    ) -> TokenStream {
        let (soa, cx, new) = (self.soa.clone(), self.cx.clone(), self.fresh("new"));
        let parts: Vec<Expr> = match ungrouped(target) {
            Expr::Infer(_) => Vec::new(),
            Expr::Tuple(tuple) => vec_of(
                (tuple.elems.iter().zip((0..).map(Index::from)))
                    .map(|(part, index)| parse_quote!(#part = #new.#index)),
            ),
            Expr::Array(array) => vec_of(
                (array.elems.iter().zip((0..).map(Index::from)))
                    .map(|(part, index)| parse_quote!(#part = #new[#index])),
            ),
            _ if !is_place(target) => {
                return self.unsupported(
                    target,
                    "assign to a variable, a field, an element, or a tuple of those",
                );
            }
            _ => {
                let copy = self.erased_binding(source, true).filter(|_| op.is_none());
                let source = copy.as_ref().inspect(|_| self.mark_erased(target)).unwrap_or(source);
                let (value, place) = match op {
                    Some(_) => (self.operand(source), self.place(target)),
                    None => (self.kept_value(source), self.place(target)),
                };
                let (put, Place { mut operands, fetch, path, only_live, .. }) =
                    (place.put(), place);
                let mut source_first = quote!(let #new = #value;);
                let form = op.and_then(|(op, _)| self.form(op, Side::Right, source));
                if op.is_some() && self.order_matters(source, target) {
                    let new = (&new, &value, form.clone());
                    (source_first, operands) =
                        self.in_order_of_types(new, &operands, (&fetch, &path));
                }
                let combine = op.map(|(op, name)| {
                    let name = format_ident!("{name}_assign", span = target.span());
                    let forms = [self.inferred_form(op, Side::Left, target), form];
                    let combined = self.operation(&name, [&path, &quote!(#new)], forms);
                    quote!(let #new = #combined;)
                });
                let assign = if only_live { quote!(overwrite) } else { quote!(assign) };
                let assign = quote_spanned!(target.span()=> #soa::#assign(#cx, &mut #path, #new););
                return quote!({ #source_first #operands #fetch #combine #assign #put });
            }
        };
        self.value(&parse_quote!({ let #new = #source; #(#parts;)* }))
    }

    /// `&place` or `&mut place` outside a call's arguments.
    pub(super) fn reference(&mut self, reference: &ExprReference) -> TokenStream {
        let (soa, cx, mutable) = (self.soa.clone(), self.cx.clone(), reference.mutability);
        if matches!(ungrouped(&reference.expr), Expr::Reference(_)) {
            let inner = self.value(&reference.expr);
            return quote!(&#mutable #inner);
        }
        let errors = self.errors.len();
        let place = self.place(&reference.expr);
        if place.fetch.is_empty() && !place.temporary {
            let path = &place.path;
            return place.after_prelude(quote!(&#mutable #path));
        }
        if mutable.is_some() && !place.put().is_empty() {
            let message = "a kernel cannot keep this `&mut` to an element whose index differs between rows; \
                           bind it with a plain `let`, or pass it straight to a function";
            return self.unsupported(reference, message);
        }
        // A copy serves: it is a temporary, or cannot change while it is borrowed.
        self.errors.truncate(errors);
        let value = self.value(&reference.expr);
        let value = if mutable.is_some() { quote!(#soa::variable(#cx, #value)) } else { value };
        quote!(&#mutable #value)
    }
}
