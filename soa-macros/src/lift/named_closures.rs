//! Closures that are kept in a name, written out wherever that name is used.
//!
//! A copy must mean what the closure meant where it was written. So a later variable that would
//! shadow a name in it is renamed, `move` gives it its own copies of variables, and the types of its
//! parameters and its result are tied together across all copies.

use proc_macro2::{Ident, Span, TokenStream};
use quote::format_ident;
use syn::ext::IdentExt;
use syn::{Block, Expr, ExprClosure, Local, Pat, ReturnType, Stmt, Type};

use super::analysis::{
    bare_name, block_expr, count, for_each, is_assignment, is_capitalised, may_assign, names_in,
    ungrouped,
};
use super::constraints::{HAS_TYPE, SOME_TYPE};
use super::scopes::{Entry, Meaning, Resolver};
use super::subjects::peel;
use crate::errors::Errors;
use crate::listing::vec_of;
use crate::paths::local;
use crate::type_names::bare;
use crate::walk::visit_mut::VisitMut;

/// A closure that has a name.
pub struct Named {
    name: Ident,
    /// What stands for each use.
    closure: ExprClosure,
    /// The names that it takes from around it.
    pub free: Vec<Ident>,
    /// Whether it may change its own copy of a variable, so that each copy of it has a state.
    has_state: bool,
    pub is_used: bool,
}

/// `statements`, without any closure in a name.
pub fn write_out(statements: Vec<Stmt>, errors: &mut Errors) -> Vec<Stmt> {
    let mut block = Block { brace_token: syn::token::Brace::default(), stmts: statements };
    if count(&block_expr(&block), |expr| matches!(expr, Expr::Closure(_))) > 0 {
        let mut resolver = Resolver::new(errors);
        resolver.visit_block_mut(&mut block);
        for unused in resolver.closures.iter().filter(|closure| !closure.is_used) {
            resolver
                .errors
                .on(&unused.name, "a kernel cannot keep a closure that it never calls; remove it");
        }
    }
    block.stmts
}

impl Resolver<'_> {
    /// What stands for `statement`, if it gives a name to a closure.
    pub(super) fn definition(&mut self, statement: &Local) -> Option<Vec<Stmt>> {
        let value = &statement.init.as_ref()?.expr;
        let alias = self.closure_named(peel(value).1);
        if alias.is_none() && !matches!(peel(value).1, Expr::Closure(_)) {
            return None;
        }
        let name = match &statement.pat {
            Pat::Ident(binding) => binding.ident.clone(),
            Pat::Type(typed) if let Pat::Ident(binding) = &*typed.pat => {
                let message =
                    "in a kernel, a closure's name has no type; give its parameters theirs";
                self.errors.on(&typed.ty, message);
                binding.ident.clone()
            }
            _ => return None,
        };
        let (index, statements) = match (alias, peel(value).1) {
            (Some(index), _) => {
                self.used(index, value);
                (index, quote!())
            }
            (None, Expr::Closure(closure)) => self.define(&name, closure.clone()),
            _ => return None,
        };
        self.scope.push(Entry { name, meaning: Meaning::Closure(index) });
        let block: Block = parse_quote!({ #statements });
        Some(block.stmts)
    }

    /// The new closure's index, and the statements that stand for its `let`.
    fn define(&mut self, name: &Ident, mut closure: ExprClosure) -> (usize, TokenStream) {
        let (outer, mut statements, mut copies) = (self.scope.len(), quote!(), Vec::new());
        if closure.capture.take().is_some() {
            for (written, variable) in self.moved_into(&closure) {
                let copy = self.renamed(&written);
                statements.extend(quote!(let mut #copy = #variable;));
                let meaning = Meaning::Local { name: copy.clone(), is_mutable: true };
                self.scope.push(Entry { name: written, meaning });
                copies.push(copy);
            }
        }
        let free = self.resolve_closure(&mut closure);
        self.scope.truncate(outer);
        let has_state = copies.iter().any(|copy| may_change(&closure.body, copy));

        let (some_type, has_type) = (format_ident!("{SOME_TYPE}"), format_ident!("{HAS_TYPE}"));
        let (result, parameters) =
            (self.fresh("returned"), closure.inputs.iter().flat_map(names_in));
        let parameters = vec_of(parameters.filter(|name| !is_capitalised(name)));
        let mut tie = |name: &Ident| {
            let ty = self.fresh("type");
            statements.extend(quote!(#some_type!(#ty);));
            quote!(#has_type!(#ty, #name);)
        };
        let (before, after) = (vec_of(parameters.iter().map(&mut tie)), tie(&result));
        let ty = match std::mem::replace(&mut closure.output, ReturnType::Default) {
            ReturnType::Type(_, ty) => Some(quote!(: #ty)),
            ReturnType::Default => None,
        };
        let body = &closure.body;
        closure.body = parse_quote!({ #(#before)* let #result #ty = #body; #after #result });
        self.closures.push(Named { name: name.clone(), closure, free, has_state, is_used: false });
        (self.closures.len() - 1, statements)
    }

    /// The `let mut`s that a `move` closure copies: their names as written, and as they are now. All
    /// else that it takes cannot change, or is a reference.
    pub(super) fn moved_into(&mut self, closure: &ExprClosure) -> Vec<(Ident, Ident)> {
        let errors = self.errors.len();
        let free = self.resolve_closure(&mut closure.clone());
        self.errors.truncate(errors);
        let mut moved = Vec::new();
        for written in free {
            match self.meaning(&written) {
                Some(Meaning::Local { name, is_mutable: true }) => moved.push((written, name)),
                Some(Meaning::Closure(index)) => self.used(index, &parse_quote!(#written)),
                _ => {}
            }
        }
        moved
    }

    /// The closure that `expr` names.
    pub(super) fn closure_named(&mut self, expr: &Expr) -> Option<usize> {
        let Meaning::Closure(index) = self.meaning(bare_name(expr)?)? else { return None };
        Some(index)
    }

    /// Notes the use `expr` of a closure, which is its name or a reference to that.
    fn used(&mut self, index: usize, expr: &Expr) {
        let Named { name, has_state, is_used, .. } = &mut self.closures[index];
        *is_used = true;
        if *has_state && !matches!(ungrouped(expr), Expr::Reference(_)) {
            let message = format!(
                "a kernel cannot copy a `move` closure that may change its own variables; use `&mut {name}`"
            );
            self.errors.on(expr, message);
        }
    }

    /// What stands for that use.
    pub(super) fn copy(&mut self, index: usize, expr: &Expr) -> ExprClosure {
        self.used(index, expr);
        let closure = self.closures[index].closure.clone();
        if let Some(item) = self.item_since(index, quote::ToTokens::to_token_stream(&closure)) {
            let message = "in a kernel, a closure cannot be used where an item hides a name in it; \
                           move this item out of its block";
            self.errors.once(item, message);
        }
        closure
    }

    /// `closure(arguments)` as a block. The parameters come into scope after the last argument.
    pub(super) fn called(&mut self, closure: &ExprClosure, arguments: &[Expr]) -> Expr {
        let parameters = vec_of(closure.inputs.iter().flat_map(names_in));
        let (mut evaluated, mut bound) = (quote!(), quote!());
        for (position, (pattern, argument)) in closure.inputs.iter().zip(arguments).enumerate() {
            let mut value = argument.clone();
            if bare_name(argument).is_none_or(|name| parameters.contains(name))
                || arguments[position + 1..].iter().any(may_assign)
            {
                let name = self.fresh("passed");
                evaluated.extend(quote!(let #name = #argument;));
                value = parse_quote!(#name);
            }
            // A `&mut` may be passed for a `&`.
            if let Pat::Type(typed) = pattern
                && matches!(bare(&typed.ty), Type::Reference(ty) if ty.mutability.is_none())
            {
                value = parse_quote!(&*#value);
            }
            bound.extend(quote!(let #pattern = #value;));
        }
        let body = &closure.body;
        let ReturnType::Type(_, ty) = &closure.output else {
            return parse_quote!({ #evaluated #bound #body });
        };
        let result = self.fresh("returned");
        parse_quote!({ #evaluated #bound let #result: #ty = #body; #result })
    }

    fn fresh(&mut self, stem: &str) -> Ident {
        self.names_made += 1;
        local(&format!("{stem}{}", self.names_made))
    }

    /// Another name for a variable, which GPU source shows.
    pub(super) fn renamed(&mut self, name: &Ident) -> Ident {
        self.names_made += 1;
        let span = Span::mixed_site().located_at(name.span());
        Ident::new(&format!("{}_{}", name.unraw(), self.names_made), span)
    }
}

/// Whether `body` assigns to `variable`, borrows it mutably, or calls a method of it.
fn may_change(body: &Expr, variable: &Ident) -> bool {
    let mut changes = false;
    for_each(body, |inner| {
        let changed = match inner {
            Expr::Reference(reference) if reference.mutability.is_some() => &reference.expr,
            Expr::MethodCall(call) if super::places::is_place(&call.receiver) => &call.receiver,
            Expr::Assign(assign) => &assign.left,
            Expr::Binary(binary) if is_assignment(inner) => &binary.left,
            _ => return,
        };
        changes |= count(changed, |part| bare_name(part) == Some(variable)) > 0;
    });
    changes
}
