//! Limits on how deep code nests, since syn, these macros and rustc all recurse along it.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use syn::{BinOp, Expr, Item};

use crate::lift::has_let;
use crate::walk::visit::{self, Visit};

/// The most [depth](deeper_than) of a token of the user's.
const MOST_DEPTH: usize = 320;

/// The most that the [`weight`]s of the expressions around an expression add up to.
const MOST_WEIGHT: usize = 1024;

/// The same in a lifted function. rustc's parser overflows its stack at about 2,000.
const MOST_LIFTED_DEPTH: usize = 1400;

/// Roughly how much stack the lifting of `expr` itself takes. Long sums and `else if`s take least.
fn weight(expr: &Expr) -> usize {
    match expr {
        Expr::Binary(binary) if !matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => 1,
        Expr::Binary(binary) if has_let(&binary.right) => 12,
        Expr::If(branch) if has_let(&branch.cond) => 12,
        Expr::If(_) | Expr::Paren(_) | Expr::Group(_) => 1,
        _ => 4,
    }
}

fn too_deep(span: Span) -> syn::Error {
    let message = "this nests too deep for a kernel; give parts of it names with `let`, or move \
                   them to `#[kernel_fn]` functions";
    syn::Error::new(span, message)
}

/// The first token that is over `most` deep. Braces count for three, and other brackets and prefix
/// operators for one, which is roughly how much stack a parser takes for them.
fn deeper_than(most: usize, tokens: TokenStream) -> Option<Span> {
    let mut open = vec![(tokens.into_iter(), 0)];
    let mut operators = 0;
    while let Some((rest, depth)) = open.last_mut() {
        // One operator may stand between two operands.
        let (token, depth) = (rest.next(), *depth + usize::saturating_sub(operators, 1));
        operators = if matches!(token, Some(TokenTree::Punct(_))) { operators + 1 } else { 0 };
        match token {
            Some(token) if depth > most => return Some(token.span()),
            Some(TokenTree::Group(group)) => {
                let step = if group.delimiter() == Delimiter::Brace { 3 } else { 1 };
                open.push((group.stream().into_iter(), depth + step));
            }
            Some(_) => {}
            None => _ = open.pop(),
        }
    }
    None
}

/// Parses the user's item, unless it nests too deep.
pub fn parse(tokens: TokenStream) -> syn::Result<Item> {
    struct Depth {
        depth: usize,
        too_deep: bool,
    }
    impl Visit for Depth {
        fn visit_expr(&mut self, expr: &Expr) {
            self.too_deep |= self.depth > MOST_WEIGHT;
            if !self.too_deep {
                let weight = weight(expr);
                self.depth += weight;
                visit::visit_expr(self, expr);
                self.depth -= weight;
            }
        }
    }
    if let Some(span) = deeper_than(MOST_DEPTH, tokens.clone()) {
        return Err(too_deep(span));
    }
    let (item, mut found) = (syn::parse2(tokens)?, Depth { depth: 0, too_deep: false });
    found.visit_item(&item);
    if !found.too_deep {
        return Ok(item);
    }
    let span = match &item {
        Item::Fn(function) => function.sig.ident.span(),
        _ => Span::call_site(),
    };
    // Dropping it would recurse too.
    std::mem::forget(item);
    Err(too_deep(span))
}

/// Checks the lifted body of the function at `span`.
pub fn check_lifted(body: &TokenStream, span: Span) -> syn::Result<()> {
    deeper_than(MOST_LIFTED_DEPTH, body.clone()).map_or(Ok(()), |_| Err(too_deep(span)))
}
