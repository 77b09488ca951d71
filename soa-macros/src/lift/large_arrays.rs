//! The forms that would copy all of an array, or all of one of its rows, if they were lifted part
//! by part. Only rustc knows a length, so each leads to the same code for a short array.

use proc_macro2::{Ident, TokenStream};
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprLit, Lit};

use super::Lifter;
use super::analysis::{bare_name, block_expr, count, has_exit, ungrouped};
use super::subjects::{Borrow, peel, root_of};
use crate::paths::private_at;

/// `array[index]` with a varying index, which a second index may follow.
pub struct Row {
    /// The name of the element's copy.
    pub copy: Ident,
    /// What takes both indices.
    pub array: TokenStream,
    pub index: Ident,
    /// What fetches the array itself, and what puts it back unless it is a temporary.
    pub fetch: TokenStream,
    pub put: Option<TokenStream>,
}

impl Lifter<'_> {
    /// The constant `[value; len]`, which lifts its value only once. A few elements are left to `lit`.
    pub(super) fn repeated_constant(&mut self, expr: &Expr) -> Option<TokenStream> {
        const FEW: u64 = 8;
        let Expr::Repeat(repeat) = ungrouped(expr) else { return None };
        let is_few = matches!(ungrouped(&repeat.len), Expr::Lit(ExprLit { lit: Lit::Int(len), .. })
            if len.base10_parse().is_ok_and(|len: u64| len <= FEW));
        if is_few && !matches!(ungrouped(&repeat.expr), Expr::Repeat(_)) {
            return None;
        }
        let (value, len) = (self.constant_value(&repeat.expr), &repeat.len);
        let (soa, cx) = (private_at(expr.span()), &self.cx);
        Some(quote_spanned!(expr.span()=> #soa::lit_repeated(#cx, #value, [(); #len])))
    }

    /// What evaluates the constant `array`, and what then takes one varying index, or two.
    pub(super) fn constant_table(&mut self, array: &Expr) -> (TokenStream, [TokenStream; 2]) {
        let (name, value) = (self.fresh("table"), self.constant_value(array));
        let (soa, cx) = (private_at(array.span()), &self.cx);
        let views = [
            quote_spanned!(array.span()=> #soa::Indexed(#name).__soa_table(#cx)),
            quote_spanned!(array.span()=> #soa::Indexed(#name).__soa_grid(#cx)),
        ];
        (quote!(let #name = &(#value);), views)
    }

    /// The name of a copy of `row[index]`, what fetches that, and what puts it back.
    pub(super) fn cell(&mut self, row: &Row, index: &Ident) -> (Ident, TokenStream, TokenStream) {
        let (copy, soa, cx) = (self.fresh("element"), &self.soa, &self.cx);
        let Row { copy: row, array, index: first, fetch, put } = row;
        let fetch = quote! {
            #fetch
            let mut #row = #array.__soa_row(#cx, #first);
            let mut #copy = #soa::variable(#cx, #array.__soa_cell(#cx, &#row, [#first, #index]));
        };
        let put = put.as_ref().map(
            |outer| quote!(#array.__soa_set_cell(#cx, &mut #row, [#first, #index], #copy); #outer),
        );
        (copy, fetch, put.unwrap_or_default())
    }

    /// Runs `lift` with the iterator of a `for` that has this `body` in hand, or with none.
    pub(super) fn in_loop_head<T>(
        &mut self,
        body: Option<&Block>,
        lift: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let may_leave =
            |body: &Expr| has_exit(body) || count(body, |e| matches!(e, Expr::Try(_))) > 0;
        let outer = std::mem::replace(&mut self.left_body, body.map(block_expr).filter(may_leave));
        let lifted = lift(self);
        self.left_body = outer;
        lifted
    }

    /// Whether `array` is a `&` that an iterator can keep in place of a copy. A lifted loop keeps it
    /// to its end, while the plain function may change the array just before it leaves the loop.
    pub(super) fn can_stay_borrowed(&self, array: &Expr) -> bool {
        let (Borrow::Shared, place) = peel(array) else { return false };
        let Some(root) =
            root_of(place).filter(|root| !self.is_constant(root) && !self.is_in_item(place))
        else {
            return false;
        };
        self.left_body.as_ref().is_none_or(|body| {
            let has_no_other_name =
                self.borrow_of(root) == Borrow::None || self.parameter_type(root).is_some();
            has_no_other_name && !mentions(body, root)
        })
    }
}

/// Whether `expr` has the name of the variable that `place` is part of, or there is no such variable.
pub fn mentions(expr: &Expr, place: &Expr) -> bool {
    let name = root_of(place).and_then(bare_name);
    name.is_none() || count(expr, |part| bare_name(part) == name) > 0
}
