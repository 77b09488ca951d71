//! Keeps an `$e:expr` of a `macro_rules!` together.
//!
//! It arrives in invisible brackets, which rustc ignores in what a macro gives back: `x * $e` would
//! become `x * 1 + 2`.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use syn::{Expr, ExprParen, GenericArgument};

use crate::listing::vec_of;
use crate::walk::visit_mut::{self, VisitMut};

/// Makes those brackets parentheses, wherever they matter.
pub struct Parenthesise;

impl VisitMut for Parenthesise {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(group) = expr
            && !is_atom(&group.expr)
        {
            let paren_token = syn::token::Paren(group.group_token.span);
            *expr = Expr::Paren(ExprParen {
                attrs: group.attrs.clone(),
                paren_token,
                expr: group.expr.clone(),
            });
        }
    }

    /// A whole statement needs none, and a loop in parentheses would need a `;`.
    fn visit_stmt_mut(&mut self, statement: &mut syn::Stmt) {
        match statement {
            syn::Stmt::Expr(Expr::Group(group), _) => visit_mut::visit_expr_group_mut(self, group),
            _ => visit_mut::visit_stmt_mut(self, statement),
        }
    }

    /// The ends of a range pattern and a const argument may be `-1`, and take no parentheses.
    fn visit_pat_mut(&mut self, pattern: &mut syn::Pat) {
        if !matches!(pattern, syn::Pat::Range(_)) {
            visit_mut::visit_pat_mut(self, pattern);
        }
    }

    fn visit_generic_argument_mut(&mut self, argument: &mut GenericArgument) {
        if !matches!(argument, GenericArgument::Const(Expr::Group(_))) {
            visit_mut::visit_generic_argument_mut(self, argument);
        }
    }

    /// What a macro or an attribute is given. A group there may be a pattern or a type too.
    fn visit_token_stream_mut(&mut self, tokens: &mut TokenStream) {
        let mut all = vec_of(std::mem::take(tokens));
        for at in 0..all.len() {
            let TokenTree::Group(group) = &all[at] else { continue };
            let (mut inner, mut delimiter) = (group.stream(), group.delimiter());
            if delimiter == Delimiter::None
                && let Ok(expr) = syn::parse2(inner.clone())
                && (matches!(expr, Expr::Binary(_) | Expr::Cast(_))
                    || (!is_atom(&expr) && all.get(at + 1).is_some_and(is_postfix)))
            {
                delimiter = Delimiter::Parenthesis;
            }
            self.visit_token_stream_mut(&mut inner);
            let mut regrouped = Group::new(delimiter, inner);
            regrouped.set_span(group.span());
            all[at] = regrouped.into();
        }
        *tokens = all.into_iter().collect();
    }
}

/// Whether `token` starts a field, a method call or an index.
fn is_postfix(token: &TokenTree) -> bool {
    match token {
        TokenTree::Punct(mark) => mark.as_char() == '.' && mark.spacing() == Spacing::Alone,
        TokenTree::Group(group) => group.delimiter() == Delimiter::Bracket,
        TokenTree::Ident(_) | TokenTree::Literal(_) => false,
    }
}

/// Whether `expr` means the same wherever its tokens are put. A block may end a statement.
pub fn is_atom(expr: &Expr) -> bool {
    match expr {
        Expr::Group(group) => is_atom(&group.expr),
        Expr::Lit(literal) => !quote::quote!(#literal).to_string().starts_with('-'),
        _ => matches!(expr, Expr::Path(_) | Expr::Paren(_) | Expr::Infer(_)),
    }
}
