//! `rows[i]` on a `Rows` parameter, rewritten as a call before anything else sees the function.
//!
//! `Rows` cannot implement `Index`: that returns a reference, and a row of columns is nowhere in
//! memory. The plain and the lifted function are both made from the rewritten one, so they agree.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::{Block, Expr, FnArg, Ident, ImplItem, Item, Macro, Pat, Signature, Token, Type};

use crate::handles::{Handle, Kind};
use crate::listing::vec_of;
use crate::type_names::bare;
use crate::walk::visit::{self, Visit};
use crate::walk::visit_mut::{self, VisitMut};

/// `item` with the indexing of tables rewritten in each of its functions.
pub fn rewritten(item: &Item) -> Item {
    let mut item = item.clone();
    match &mut item {
        Item::Fn(function) => rewrite(&function.sig, &mut function.block),
        Item::Impl(block) => {
            for item in &mut block.items {
                if let ImplItem::Fn(function) = item {
                    rewrite(&function.sig, &mut function.block);
                }
            }
        }
        _ => {}
    }
    item
}

fn rewrite(signature: &Signature, body: &mut Block) {
    let names = signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(input) if is_rows(&input.ty) => match &*input.pat {
            Pat::Ident(binding) => Some(binding.ident.clone()),
            _ => None,
        },
        _ => None,
    });
    let mut tables = Tables(vec_of(names));
    if !tables.0.is_empty() {
        visit::visit_block(&mut tables, body);
        tables.visit_block_mut(body);
    }
}

fn is_rows(ty: &Type) -> bool {
    match bare(ty) {
        Type::Reference(reference) => is_rows(&reference.elem),
        ty => Handle::named(ty).is_some_and(|handle| handle.kind == Kind::Rows),
    }
}

/// The arguments of `matches!`, or of `debug_assert!` and its like.
struct Arguments {
    leading: Vec<Expr>,
    pattern: Option<Pat>,
    guard: Option<Expr>,
    rest: TokenStream,
}

impl Arguments {
    fn of(call: &Macro) -> Option<Self> {
        let name = call.path.segments.last()?.ident.to_string();
        let (count, has_pattern) = match name.as_str() {
            "matches" => (1, true),
            "debug_assert" => (1, false),
            "debug_assert_eq" | "debug_assert_ne" => (2, false),
            _ => return None,
        };
        let parsed = call.parse_body_with(|input: ParseStream<'_>| {
            let mut leading = Vec::new();
            for _ in 0..count {
                leading.push(input.parse()?);
                input.parse::<Option<Token![,]>>()?;
            }
            let pattern =
                has_pattern.then(|| Pat::parse_multi_with_leading_vert(input)).transpose()?;
            let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
            Ok(Self { leading, pattern, guard, rest: input.parse()? })
        });
        parsed.ok()
    }
}

/// The names that mean a `Rows` parameter all through the function.
struct Tables(Vec<Ident>);

impl Tables {
    fn contains(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Group(group) => self.contains(&group.expr),
            Expr::Path(name) => self.0.iter().any(|table| name.path.is_ident(table)),
            _ => false,
        }
    }
}

/// Drops the names that a pattern binds anew.
impl Visit for Tables {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.0.retain(|table| *table != binding.ident);
        visit::visit_pat_ident(self, binding);
    }

    fn visit_macro(&mut self, call: &Macro) {
        let Some(Arguments { leading, pattern, guard, .. }) = Arguments::of(call) else { return };
        for expr in leading.iter().chain(&guard) {
            self.visit_expr(expr);
        }
        if let Some(pattern) = &pattern {
            self.visit_pat(pattern);
        }
    }

    fn visit_item(&mut self, _: &Item) {}
}

impl VisitMut for Tables {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Index(element) = expr
            && self.contains(&element.expr)
            && !matches!(*element.index, Expr::Range(_))
        {
            let (table, index) = (&element.expr, &element.index);
            let method = Ident::new("__soa_index", element.bracket_token.span.join());
            // Behind a `&`, the copy cannot be assigned to.
            let span = proc_macro2::Span::call_site().located_at(method.span());
            *expr = syn::parse_quote_spanned!(span=> (*&#table.#method(#index)));
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let Some(Arguments { mut leading, pattern, mut guard, rest }) = Arguments::of(call) else {
            return;
        };
        leading.iter_mut().chain(&mut guard).for_each(|expr| self.visit_expr_mut(expr));
        let guard = guard.iter();
        call.tokens = quote!(#(#leading,)* #pattern #(if #guard)* #rest);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
