//! The rewriting that comes before a body is analysed.

use proc_macro2::TokenStream;
use syn::{Expr, ExprPath, Item, Label, Lifetime, Stmt};

use super::analysis::count;
use super::hygiene::have_one_origin;
use super::matches::open_matches;
use super::options::{open_borrowed_question, open_question, open_unwrap};
use super::self_name;
use crate::paths::local;
use crate::type_names::bare;
use crate::walk::visit_mut::{self, VisitMut};

/// Gives `self` the name that it has in a lifted function, and opens `matches!` and `?`, so that all
/// can see into them.
/// Each loop gets a label of its own, which its exits name, so no loop that the macro adds can catch one.
/// A closure's `return` becomes a `break` out of its body.
///
/// It also gives items that compile only if each `matches!` is that of `std`.
pub fn prepare(statements: &[Stmt]) -> (Vec<Stmt>, TokenStream) {
    let (mut statements, mut prepare) = (statements.to_vec(), Prepare::default());
    for statement in &mut statements {
        prepare.visit_stmt_mut(statement);
    }
    (statements, prepare.checks)
}

#[derive(Default)]
struct Prepare {
    /// The innermost is last.
    around: Vec<Labelled>,
    labels_made: usize,
    checks: TokenStream,
}

/// A loop or a labelled block.
struct Labelled {
    written: Option<Lifetime>,
    unique: Lifetime,
    is_loop: bool,
}

impl Prepare {
    fn open(&mut self, call: &syn::Macro) -> Option<Expr> {
        let (choice, path) = (open_matches(call)?, &call.path);
        self.checks.extend(quote!(const _: ::core::primitive::bool = #path!(0_u8, 0 | _ if true);));
        Some(choice)
    }

    fn label(&mut self) -> Lifetime {
        self.labels_made += 1;
        let name = local(&format!("label{}", self.labels_made));
        Lifetime { apostrophe: name.span(), ident: name }
    }

    fn inside(&mut self, label: &mut Option<Label>, is_loop: bool, visit: impl FnOnce(&mut Self)) {
        let unique = self.label();
        let written = label.replace(parse_quote!(#unique:)).map(|label| label.name);
        self.around.push(Labelled { written, unique, is_loop });
        visit(self);
        self.around.pop();
    }

    /// Makes the label of a `break` or a `continue` the unique one. rustc reports a stray exit.
    fn resolve(&self, label: &mut Option<Lifetime>) {
        let mut around = self.around.iter().rev();
        let target = match &*label {
            None => around.find(|outer| outer.is_loop),
            Some(name) => {
                let mut spelled = around.filter(|outer| outer.written.as_ref() == Some(name));
                let is_meant = |outer: &&Labelled| {
                    outer.written.iter().any(|own| have_one_origin(&own.ident, &name.ident))
                };
                spelled.clone().find(is_meant).or(spelled.next())
            }
        };
        *label = target.map(|target| target.unique.clone());
    }
}

/// Makes each `return` a `break` to this label.
struct ReturnTo<'a>(&'a Lifetime);

impl VisitMut for ReturnTo<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Return(exit) = expr {
            let (label, value) = (self.0, &exit.expr);
            *expr = parse_quote_spanned!(exit.return_token.span=> break #label #value);
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

impl VisitMut for Prepare {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Macro(call) = expr
            && let Some(choice) = self.open(&call.mac)
        {
            *expr = choice;
        }
        if let Expr::Try(question) = expr {
            *expr = open_question(question);
        }
        if let Some(place) = open_unwrap(expr) {
            *expr = place;
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        open_borrowed_question(local);
        visit_mut::visit_local_mut(self, local);
    }

    fn visit_expr_path_mut(&mut self, ExprPath { qself, path, .. }: &mut ExprPath) {
        if path.is_ident("self") {
            *path = self_name().into();
        }
        // `<$ty>::max` is how a macro has to write `f32::max`.
        if let Some(syn::QSelf { ty, position: 0, .. }) = &*qself
            && let syn::Type::Path(owner) = bare(ty)
            && owner.qself.is_none()
            && owner.path.segments.iter().all(|segment| segment.arguments.is_none())
        {
            let mut whole = owner.path.clone();
            whole.segments.extend(std::mem::take(&mut path.segments));
            (*path, *qself) = (whole, None);
        }
    }

    fn visit_expr_for_loop_mut(&mut self, each: &mut syn::ExprForLoop) {
        self.visit_pat_mut(&mut each.pat);
        self.visit_expr_mut(&mut each.expr);
        self.inside(&mut each.label, true, |this| this.visit_block_mut(&mut each.body));
    }

    fn visit_expr_while_mut(&mut self, each: &mut syn::ExprWhile) {
        self.inside(&mut each.label, true, |this| {
            this.visit_expr_mut(&mut each.cond);
            this.visit_block_mut(&mut each.body);
        });
    }

    fn visit_expr_loop_mut(&mut self, each: &mut syn::ExprLoop) {
        self.inside(&mut each.label, true, |this| this.visit_block_mut(&mut each.body));
    }

    fn visit_expr_block_mut(&mut self, block: &mut syn::ExprBlock) {
        if block.label.is_none() {
            return self.visit_block_mut(&mut block.block);
        }
        self.inside(&mut block.label, false, |this| this.visit_block_mut(&mut block.block));
    }

    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        visit_mut::visit_expr_closure_mut(self, closure);
        if count(&closure.body, |inner| matches!(inner, Expr::Return(_))) > 0 {
            let label = self.label();
            ReturnTo(&label).visit_expr_mut(&mut closure.body);
            let body = &closure.body;
            closure.body = parse_quote!(#label: { #body });
        }
    }

    fn visit_expr_break_mut(&mut self, exit: &mut syn::ExprBreak) {
        self.resolve(&mut exit.label);
        if let Some(value) = &mut exit.expr {
            self.visit_expr_mut(value);
        }
    }

    fn visit_expr_continue_mut(&mut self, exit: &mut syn::ExprContinue) {
        self.resolve(&mut exit.label);
    }

    /// `matches!(..);` is a statement, but `matches!(..)` may also be a block's value.
    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Macro(call) = statement
            && let Some(choice) = self.open(&call.mac)
        {
            *statement = Stmt::Expr(choice, call.semi_token);
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
