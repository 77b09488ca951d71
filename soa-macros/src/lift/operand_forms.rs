//! Whether an operand is a reference in the plain function, where the lifted one may hold a copy.
//!
//! `&a + b` and `a + b` call different `impl`s, and only types tell what is in an `Option` or a tuple.
//! So a lifted function that [erases](super::erasure) a reference starts with the plain body, in a
//! closure that is never called. There rustc infers the `Form` of each operand that is in doubt.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Block, Expr, Item, Macro, Member, ReturnType, Stmt, UnOp};

use super::analysis::{block_expr, diverges, for_each, is_assignment};
use super::matches::open_matches;
use super::subjects::peel;
use super::{Lifter, self_name};
use crate::listing::insert;
use crate::paths::local;
use crate::walk::visit_mut::{self, VisitMut};

#[derive(Clone, Copy)]
pub enum Side {
    /// Also the operand of a unary operator.
    Left,
    Right,
}

#[derive(Default)]
pub struct OperandForms {
    /// The [`position`] of each operator of the plain body. It is empty if no reference is erased.
    operators: Vec<String>,
    /// The variables that the lifted body uses.
    asked: Vec<Ident>,
}

impl OperandForms {
    /// The variable for the form of one operand, unless the macro has written `operator` itself.
    fn variable(&self, operator: &dyn ToTokens, side: Side) -> Option<Ident> {
        let wanted = (!self.operators.is_empty()).then(|| position(operator))?;
        let nth = self.operators.iter().position(|other| *other == wanted)?;
        Some(local(&format!("form{}", 2 * nth + side as usize)))
    }
}

/// Where `operator` is written, which no rewriting changes. The copies that a macro makes of one
/// token share their variables, so they compile only if their forms agree.
fn position(operator: &dyn ToTokens) -> String {
    let tokens = operator.to_token_stream();
    let span = tokens.span().unwrap();
    format!("{}:{}:{} {tokens}", span.file(), span.line(), span.column())
}

/// Makes a plain body fit into a closure of the lifted function, and lays open its operators.
struct Movable;

impl Movable {
    fn opened(call: &Macro) -> Option<Expr> {
        let name = call.path.segments.last()?.ident.to_string();
        if name.starts_with("debug_assert") { Some(parse_quote!(())) } else { open_matches(call) }
    }
}

impl VisitMut for Movable {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Macro(call) if let Some(opened) = Self::opened(&call.mac) => *expr = opened,
            Expr::Path(name) if name.path.is_ident("self") => name.path = self_name().into(),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Macro(call) = statement
            && let Some(opened) = Self::opened(&call.mac)
        {
            *statement = Stmt::Expr(opened, call.semi_token);
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// Passes each operand that was asked about through its variable.
impl VisitMut for OperandForms {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let asked = |operator: &dyn ToTokens, side| {
            self.variable(operator, side).filter(|form| self.asked.contains(form))
        };
        let (mut left, right) = match &*expr {
            Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => {
                (asked(&unary.op, Side::Left), None)
            }
            Expr::Binary(binary) => (asked(&binary.op, Side::Left), asked(&binary.op, Side::Right)),
            _ => (None, None),
        };
        // What is assigned to must stay a place.
        let before = match &*expr {
            Expr::Binary(binary) if is_assignment(expr) => {
                let place = &binary.left;
                left.take().map(|form| quote!(#form.of(#place);))
            }
            _ => None,
        };
        visit_mut::visit_expr_mut(self, expr);
        let pass = |operand: &mut Expr, form: Option<Ident>| {
            if let (Some(form), value) = (form, &*operand) {
                *operand = parse_quote!(#form.of(#value));
            }
        };
        match expr {
            // The tuple keeps rustc from expecting the operand to have the type of the result.
            Expr::Unary(unary) if let Some(form) = &left => {
                let value = &unary.expr;
                *unary.expr = parse_quote!((#form.of(#value),).0);
            }
            Expr::Binary(binary) => {
                pass(&mut binary.left, left);
                pass(&mut binary.right, right);
            }
            _ => {}
        }
        if let (Some(before), assignment) = (before, &*expr) {
            *expr = parse_quote!(({ #before #assignment }));
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

impl Lifter<'_> {
    /// The `Form` that rustc infers for `operand`, if it is in doubt.
    pub(super) fn inferred_form(
        &mut self,
        operator: &dyn ToTokens,
        side: Side,
        operand: &Expr,
    ) -> Option<TokenStream> {
        let form = self.operand_forms.variable(operator, side)?;
        // No record has a reference in it, and no function or operator returns one.
        let is_in_doubt = match peel(operand).1 {
            name @ Expr::Path(_) => self.binding(name).is_some(),
            Expr::Field(field) => matches!(field.member, Member::Unnamed(_)),
            Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
            Expr::Array(_) | Expr::Binary(_) | Expr::Call(_) | Expr::Cast(_) | Expr::Lit(_) => {
                false
            }
            Expr::Repeat(_) | Expr::Struct(_) | Expr::Tuple(_) => false,
            other => !diverges(other),
        };
        if is_in_doubt {
            insert(&mut self.operand_forms.asked, form.clone());
        }
        is_in_doubt.then(|| quote!(#form))
    }

    /// The lifted `statements`, after those that infer the forms of their operands. The function has
    /// the parameters `names`, and returns `plain`, which is `output` once lifted.
    pub(super) fn with_inferred_forms(
        &mut self,
        names: &[Ident],
        statements: &[Stmt],
        (plain, output): (&ReturnType, &TokenStream),
    ) -> TokenStream {
        let mut body = Block { brace_token: Default::default(), stmts: statements.to_vec() };
        Movable.visit_block_mut(&mut body);
        let operators = &mut self.operand_forms.operators;
        for_each(&block_expr(&body), |expr| match expr {
            Expr::Unary(unary) => operators.push(position(&unary.op)),
            Expr::Binary(binary) => operators.push(position(&binary.op)),
            _ => {}
        });
        let lifted = self.function_body(statements, output);
        if self.operand_forms.asked.is_empty() {
            return lifted;
        }
        self.operand_forms.visit_block_mut(&mut body);
        let (soa, types, plain) = (&self.soa, &self.parameter_types, plain.to_token_stream());
        let forms = &self.operand_forms.asked;
        let unknown = quote!(#soa::Inferred::UNKNOWN);
        quote!({
            #(let #forms = #unknown;)*
            #[allow(warnings)]
            let _ = |#(#names: #types),*| #plain #body;
            (#lifted)
        })
    }
}
