//! Questions about syntax that need no knowledge of the names in scope.

use proc_macro2::TokenTree;
use syn::{Attribute, BinOp, Block, Expr, Ident, Item, Pat, PatIdent, Signature, Stmt};

use crate::listing::is_among;
use crate::walk::visit::{self, Visit};

/// `expr` without parentheses, or the invisible ones that a `macro_rules!` argument arrives in.
pub fn ungrouped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => ungrouped(&group.expr),
        Expr::Paren(paren) => ungrouped(&paren.expr),
        _ => expr,
    }
}

/// The name that `expr` is, if it is nothing more.
pub fn bare_name(expr: &Expr) -> Option<&Ident> {
    let Expr::Path(path) = ungrouped(expr) else { return None };
    path.path.get_ident().filter(|_| path.qself.is_none())
}

/// Whether `name` is spelled as a type, a const or a variant is.
pub fn is_capitalised(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

/// The bare names in `pattern`: those that it binds, and consts.
pub fn names_in(pattern: &Pat) -> Vec<Ident> {
    struct Names(Vec<Ident>);
    impl Visit for Names {
        fn visit_item(&mut self, _: &syn::Item) {}

        fn visit_pat_ident(&mut self, name: &PatIdent) {
            self.0.push(name.ident.clone());
            visit::visit_pat_ident(self, name);
        }
    }
    let mut found = Names(Vec::new());
    found.visit_pat(pattern);
    found.0
}

/// The `#[cfg]` attributes in a function, which an attribute macro gets to see unevaluated.
pub fn conditions(signature: &Signature, body: &Block) -> Vec<Attribute> {
    struct Conditions(Vec<Attribute>);
    impl Visit for Conditions {
        fn visit_attribute(&mut self, attribute: &Attribute) {
            let holds_cfg = |list: &syn::MetaList| {
                let mut tokens = list.tokens.clone().into_iter();
                tokens.any(|token| matches!(token, TokenTree::Ident(name) if name == "cfg" || name == "cfg_attr"))
            };
            let path = attribute.path();
            if path.is_ident("cfg")
                || (path.is_ident("cfg_attr") && attribute.meta.require_list().is_ok_and(holds_cfg))
            {
                self.0.push(attribute.clone());
            }
        }

        fn visit_item(&mut self, _: &Item) {}
    }
    let mut found = Conditions(Vec::new());
    visit::visit_signature(&mut found, signature);
    visit::visit_block(&mut found, body);
    found.0
}

/// Calls a closure on each expression, but not on those of nested items.
struct Each<'a>(&'a mut dyn FnMut(&Expr));

impl Visit for Each<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        (self.0)(expr);
        visit::visit_expr(self, expr);
    }

    fn visit_item(&mut self, _: &Item) {}
}

/// Calls `visit` on `expr` and on each expression in it.
pub fn for_each(expr: &Expr, mut visit: impl FnMut(&Expr)) {
    Each(&mut visit).visit_expr(expr);
}

/// How many expressions in `expr`, itself included, pass `test`.
pub fn count(expr: &Expr, test: impl Fn(&Expr) -> bool) -> usize {
    let mut found = 0;
    for_each(expr, |inner| found += usize::from(test(inner)));
    found
}

pub fn block_expr(block: &Block) -> Expr {
    Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: block.clone() })
}

pub fn is_assignment(expr: &Expr) -> bool {
    match expr {
        Expr::Assign(_) => true,
        Expr::Binary(binary) => {
            super::expressions::operator(binary.op).is_some_and(|(_, assigns)| assigns)
        }
        _ => false,
    }
}

/// Whether evaluating `expr` might change a variable.
pub fn may_assign(expr: &Expr) -> bool {
    count(expr, |inner| {
        is_assignment(inner) || matches!(inner, Expr::Call(_) | Expr::MethodCall(_))
    }) > 0
}

fn is_loop(expr: &Expr) -> bool {
    matches!(expr, Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_))
}

/// Whether `expr` costs less than a mispredicted test for live lanes.
pub fn is_cheap(expr: &Expr) -> bool {
    const FEW_OPERATIONS: usize = 6;
    let is_dear = |inner: &Expr| match inner {
        Expr::Call(call) => {
            !matches!(&*call.func, Expr::Path(f) if f.path.segments.last().is_some_and(|s| s.ident == "lit"))
        }
        Expr::MethodCall(call) => !is_among(&call.method, &["abs", "min", "max", "copysign"]),
        Expr::Binary(binary) => matches!(
            binary.op,
            BinOp::Div(_) | BinOp::Rem(_) | BinOp::DivAssign(_) | BinOp::RemAssign(_)
        ),
        Expr::Macro(_) => true,
        _ => is_loop(inner),
    };
    let is_operation =
        |inner: &Expr| matches!(inner, Expr::Binary(_) | Expr::Assign(_) | Expr::Index(_));
    count(expr, is_dear) == 0 && count(expr, is_operation) <= FEW_OPERATIONS
}

/// Whether `statement` is `if .. { return }`, or the like with `break` or `continue`.
pub fn is_guard(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Expr(Expr::If(guard), _)
        if guard.else_branch.is_none() && block_diverges(&guard.then_branch))
}

/// Whether `statements` are little else than branches, each of which asks whether a row takes it.
pub fn is_all_branches(statements: &[Stmt]) -> bool {
    let is_branch = |statement: &Stmt| match statement {
        Stmt::Expr(Expr::If(branch), _) => !is_cheap(&block_expr(&branch.then_branch)),
        Stmt::Expr(Expr::ForLoop(each), _) => is_all_branches(&each.body.stmts),
        _ => false,
    };
    let is_trifle = |statement: &Stmt| matches!(statement, Stmt::Local(local) if local.init.iter().all(|init| is_cheap(&init.expr)));
    statements.iter().any(is_branch) && statements.iter().all(|s| is_branch(s) || is_trifle(s))
}

/// The name of a field that stands for the value of an `Option`, and faults if there is none.
pub const UNWRAPPED: &str = "__soa_unwrapped";

pub fn is_unwrapped(member: &syn::Member) -> bool {
    matches!(member, syn::Member::Named(name) if name == UNWRAPPED)
}

/// Whether `expr` can be evaluated for rows that do not reach it: it is cheap, and has no effects or faults.
pub fn is_harmless(expr: &Expr) -> bool {
    let has_effect = |inner: &Expr| {
        matches!(inner, Expr::Index(_) | Expr::Block(_) | Expr::If(_) | Expr::Match(_))
            || matches!(inner, Expr::Field(field) if is_unwrapped(&field.member))
            || is_exit(inner)
    };
    is_cheap(expr) && !may_assign(expr) && count(expr, has_effect) == 0
}

fn is_exit(expr: &Expr) -> bool {
    matches!(expr, Expr::Return(_) | Expr::Break(_) | Expr::Continue(_))
}

pub fn has_exit(expr: &Expr) -> bool {
    count(expr, is_exit) > 0
}

pub fn has_break_or_continue(expr: &Expr) -> bool {
    count(expr, |inner| matches!(inner, Expr::Break(_) | Expr::Continue(_))) > 0
}

/// Whether `expr` surely never gives a value.
pub fn diverges(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Block(block) if block.label.is_none() => block_diverges(&block.block),
        Expr::If(branch) => {
            block_diverges(&branch.then_branch)
                && branch.else_branch.as_ref().is_some_and(|(_, otherwise)| diverges(otherwise))
        }
        Expr::Match(choice) => choice.arms.iter().all(|arm| diverges(&arm.body)),
        Expr::Loop(_) => count(expr, |inner| matches!(inner, Expr::Break(_))) == 0,
        other => is_exit(other),
    }
}

fn block_diverges(block: &Block) -> bool {
    block.stmts.iter().any(|stmt| matches!(stmt, Stmt::Expr(expr, _) if diverges(expr)))
}

#[test]
fn branches_follow_a_guard_whatever_their_conditions_cost() {
    let all_branches = |block: Block| is_all_branches(&block.stmts);
    assert!(all_branches(parse_quote!({
        for i in 0..5 {
            let limit = R::lit(LIMITS[i]);
            if c[tri(i, i)] > limit {
                c[i] = limit.sqrt();
            }
        }
    })));
    assert!(!all_branches(parse_quote!({
        c[0] = limit.sqrt();
    })));
}
