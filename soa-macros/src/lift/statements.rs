//! Blocks and `let`.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Block, Expr, Local, Pat, PatIdent, Stmt, Type};

use super::analysis::{is_all_branches, is_guard, names_in, ungrouped};
use super::constants::Constant;
use super::erasure::erased_type;
use super::patterns::is_split;
use super::variants::is_of_option;
use super::{Binding, Lifter};
use crate::listing::vec_of;

impl Lifter<'_> {
    /// A block, with the value of its last expression.
    pub(super) fn block(&mut self, statements: &[Stmt]) -> TokenStream {
        self.scoped(|this| {
            let (leading, value) = match statements {
                [leading @ .., Stmt::Expr(value, None)] => (leading, Some(value)),
                _ => (statements, None),
            };
            let (leading, value) = (
                this.statements(statements, leading.len()),
                value.map(|value| this.kept_value(value)),
            );
            // In parentheses, a block at the start of the value is not taken for a statement.
            let value = value.as_slice();
            quote!({ #leading #((#value))* })
        })
    }

    /// Lifts plain statements that the macro wrote. The names that they bind stay in scope.
    pub(super) fn source(&mut self, statements: TokenStream) -> TokenStream {
        let block: Block = parse_quote!({ #statements });
        self.statements(&block.stmts, block.stmts.len())
    }

    /// The first `count` statements of `block`.
    fn statements(&mut self, block: &[Stmt], count: usize) -> TokenStream {
        let lifted = block[..count].iter().enumerate().map(|(index, statement)| {
            let mut lifted = match statement {
                Stmt::Local(local) => self.local(local),
                Stmt::Item(item) => item.to_token_stream(),
                // A stray `;`.
                Stmt::Expr(Expr::Verbatim(nothing), _) if nothing.is_empty() => TokenStream::new(),
                Stmt::Expr(expr, _) => self.statement(expr),
                Stmt::Macro(call) => self.macro_call(&call.mac),
            };
            // In straight-line code it costs more to ask than it saves. Here it spares later questions.
            if is_guard(statement) && is_all_branches(&block[index + 1..]) {
                let (jump, soa, cx) = (self.jump(), &self.soa, &self.cx);
                lifted.extend(quote!(if !#soa::Domain::any(#cx) { #jump; }));
            }
            lifted
        });
        lifted.collect()
    }

    /// `expr`, for its effects only.
    pub(super) fn statement(&mut self, expr: &Expr) -> TokenStream {
        let lifted = match ungrouped(expr) {
            Expr::If(branch) => self.branch(branch, false),
            Expr::Match(choice) => self.choice(choice, false),
            Expr::Block(syn::ExprBlock { label: None, block, .. }) => {
                let statements =
                    self.scoped(|this| this.statements(&block.stmts, block.stmts.len()));
                quote!({ #statements })
            }
            Expr::MethodCall(call) if let Some(mapped) = self.map_as_statement(call) => {
                self.value(&mapped)
            }
            other => self.value(other),
        };
        quote!((#lifted);)
    }

    fn local(&mut self, local: &Local) -> TokenStream {
        let otherwise = local.init.as_ref().and_then(|init| init.diverge.as_ref());
        let value = local.init.as_ref().map(|init| &*init.expr);
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            pattern => (pattern, None),
        };
        match (pattern, value) {
            (Pat::Ident(name @ PatIdent { by_ref: None, subpat: None, .. }), _)
                if otherwise.is_none() =>
            {
                self.name(name, ty, value)
            }
            (_, None) => {
                self.unsupported(pattern, "in a kernel, declare each name with its own `let`")
            }
            (_, Some(value)) if is_split(pattern) => {
                let value =
                    if self.is_constant(value) { self.constant(value) } else { self.value(value) };
                quote!(let #pattern = #value;)
            }
            (_, Some(value)) => {
                let borrowed = self.borrowed_option(value).filter(|_| is_of_option(pattern));
                let (mut lifted, mut value) =
                    (TokenStream::new(), borrowed.unwrap_or_else(|| value.clone()));
                if let Some(ty) = ty {
                    let whole = self.fresh("whole");
                    lifted.extend(self.source(quote!(let #whole: #ty = #value;)));
                    value = parse_quote!(#whole);
                }
                let subject = self.subject(&value, &names_in(pattern), &mut lifted);
                let matching = self.matching(pattern, &subject, otherwise.is_none());
                let (test, bindings) = (matching.test(), matching.bindings());
                let exit = otherwise.map(|(_, otherwise)| quote!(if !#test { #otherwise }));
                lifted.extend(self.source(quote!(#exit #bindings)));
                lifted
            }
        }
    }

    fn name(&mut self, pattern: &PatIdent, ty: Option<&Type>, value: Option<&Expr>) -> TokenStream {
        let copy = value.and_then(|value| self.erased_binding(value, pattern.mutability.is_some()));
        let Some(copy) = copy else { return self.name_as_written(pattern, ty, value) };
        let lifted = self.name_as_written(pattern, ty.map(erased_type).as_ref(), Some(&copy));
        let name = &pattern.ident;
        self.mark_erased(&parse_quote!(#name));
        lifted
    }

    fn name_as_written(
        &mut self,
        pattern: &PatIdent,
        ty: Option<&Type>,
        value: Option<&Expr>,
    ) -> TokenStream {
        let (soa, cx, name) = (self.soa.clone(), self.cx.clone(), &pattern.ident);
        let label = name.unraw().to_string();
        let fixed = value.map(ungrouped).filter(|_| pattern.mutability.is_none());
        if let Some(value) = fixed.filter(|value| self.is_constant(value)) {
            let constant =
                Constant { counters: self.counters_in(value), interval: self.interval(value) };
            let (value, ty) = (self.typed_constant(value, ty), ty.as_slice());
            self.bind(name, Binding::Constant(constant));
            return quote!(let #name #(: #ty)* = #value;);
        }

        if let Some(lifted) = value.and_then(|value| self.name_in_list(pattern, ty, value)) {
            return lifted;
        }
        if let Some(value) = value {
            self.refuse_tuple_of_references(name, value);
        }
        let ty = vec_of(ty.map(|ty| self.lifted_type(ty)));
        let lifted = value.map_or_else(|| quote!(#soa::unassigned(#cx)), |value| self.value(value));
        // What the macro itself binds is not worth a name in GPU source.
        let named = |value: TokenStream| {
            if label.starts_with("__") { value } else { quote!(#soa::named(#cx, #label, #value)) }
        };
        let (binding, lifted) = match fixed {
            None => {
                if let Some(value) = value {
                    self.refuse_reference(value);
                }
                let variable = named(quote!(#soa::variable(#cx, #lifted)));
                self.bind(name, Binding::Variable { depth: self.depth() });
                return quote!(let mut #name #(: #ty)* = #variable;);
            }
            Some(Expr::Reference(reference))
                if matches!(self.binding(&reference.expr), Some(Binding::Handle)) =>
            {
                (Binding::Handle, lifted)
            }
            Some(Expr::Reference(reference)) if reference.mutability.is_some() => {
                (Binding::Exclusive, lifted)
            }
            Some(Expr::Reference(_)) => (Binding::Shared, lifted),
            // Another name for what may be a reference.
            Some(value) => match self.binding(value) {
                Some(Binding::Variable { .. }) | None => (Binding::Fixed, named(lifted)),
                Some(Binding::Exclusive) => (Binding::Exclusive, quote!(&mut *#lifted)),
                Some(binding) => (binding.clone(), lifted),
            },
        };
        self.bind(name, binding);
        quote!(let #name #(: #ty)* = #lifted;)
    }
}
