//! `if`. A constant condition stays a real `if`; a varying one narrows the live rows for each arm.

use proc_macro2::TokenStream;
use syn::{Expr, ExprIf, Stmt};

use super::Lifter;
use super::analysis::{bare_name, block_expr, diverges, is_capitalised, is_cheap, ungrouped};
use super::chains::long_chain;
use super::exits::FrameKind;
use super::matches::has_let;
use super::places::is_place;
use super::variants::Constructor;
use crate::handles::{Handle, Kind};
use crate::paths::local;
use crate::type_names::type_name;

/// Whether some way through `expr` ends in a variant, whose type the other ways may have to complete.
fn ends_in_variant(expr: &Expr) -> bool {
    let ends_so = |block: &syn::Block| matches!(block.stmts.last(), Some(Stmt::Expr(last, None)) if ends_in_variant(last));
    match ungrouped(expr) {
        Expr::Block(block) => ends_so(&block.block),
        Expr::If(branch) => {
            ends_so(&branch.then_branch)
                || branch.else_branch.iter().any(|(_, rest)| ends_in_variant(rest))
        }
        Expr::Match(choice) => choice.arms.iter().any(|arm| ends_in_variant(&arm.body)),
        Expr::Call(call) => Constructor::of_function(&call.func) != Constructor::Unknown,
        Expr::Struct(literal) => Constructor::of(&literal.path) != Constructor::Unknown,
        other => Constructor::of_function(other) == Constructor::None,
    }
}

impl Lifter<'_> {
    /// Whether all that `arm` does is give a reduction or a list a value or two that are cheap. Doing
    /// that for no row costs less than a mispredicted test for live lanes.
    fn only_accumulates(&self, arm: &Expr) -> bool {
        let call = match ungrouped(arm) {
            Expr::MethodCall(call) => call,
            Expr::Block(block) => {
                return matches!(&block.block.stmts[..], [Stmt::Expr(only, _)] if self.only_accumulates(only));
            }
            _ => return false,
        };
        let kind =
            self.parameter_type(&call.receiver).and_then(Handle::of).map(|handle| handle.kind);
        let is_row = |value: &Expr| {
            matches!(ungrouped(value), Expr::MethodCall(get)
                if self.parameter_type(&get.receiver).and_then(type_name).is_some_and(|name| name == "RowIndex"))
        };
        let values = match (kind, call.args.first().map(ungrouped)) {
            (Some(Kind::Reduction), _) => Vec::from_iter(&call.args),
            (Some(Kind::Append), Some(Expr::Struct(record))) if record.rest.is_none() => {
                record.fields.iter().map(|field| &field.expr).collect()
            }
            (Some(Kind::Append), Some(Expr::Call(record)))
                if bare_name(&record.func).is_some_and(is_capitalised) =>
            {
                Vec::from_iter(&record.args)
            }
            (Some(Kind::Append), Some(value)) => return is_row(value),
            _ => return false,
        };
        values.len() <= 2 && values.iter().all(|value| is_cheap(value) || is_row(value))
    }

    /// `for_value` is false where the `if` is a statement.
    pub(super) fn branch(&mut self, branch: &ExprIf, for_value: bool) -> TokenStream {
        if let Some(arms) = long_chain(branch) {
            return self.first_of(arms, for_value);
        }
        if has_let(&branch.cond) {
            return self.if_let(branch, for_value);
        }
        let then = block_expr(&branch.then_branch);
        let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise);
        // A value that is thrown away still makes the arms agree on a type.
        let has_value = |arm: &Expr| {
            ends_in_variant(arm)
                || matches!(ungrouped(arm), Expr::Block(arm)
            if matches!(arm.block.stmts.last(), Some(Stmt::Expr(last, None)) if is_place(last)))
        };
        let for_value = otherwise
            .is_some_and(|otherwise| for_value || has_value(&then) || has_value(otherwise));
        if self.is_constant(&branch.cond) {
            let test = self.constant_value(&branch.cond);
            let mut arm =
                |arm: &Expr| if for_value { self.value(arm) } else { self.statement(arm) };
            let (then, otherwise) = (arm(&then), otherwise.map(arm));
            return quote!((if #test { #then } else { #otherwise }));
        }

        let never_ends = diverges(&then) && otherwise.is_some_and(diverges);
        let (soa, cx, test) = (self.soa.clone(), self.cx.clone(), self.value(&branch.cond));
        let (state, value) = (self.fresh("branch"), local("value"));
        let result = (for_value && !never_ends).then(|| self.fresh("result"));
        let mut exits = false;
        let [then, otherwise] = [(true, Some(&then)), (false, otherwise)].map(|(side, arm)| {
            let Some(arm) = arm else {
                return quote!(#soa::Domain::enter(#cx, &mut #state, false, true););
            };
            let (frame, body) = self.in_frame(FrameKind::Arm, None, |this| match &result {
                Some(result) if !diverges(arm) => {
                    this.refuse_reference(arm);
                    // The second arm blends over whatever the first left in the other rows.
                    let (assign, arm) =
                        (if side { quote!(overwrite) } else { quote!(assign) }, this.value(arm));
                    quote!(let #value = #arm; #soa::#assign(#cx, &mut #result, #value);)
                }
                _ => this.statement(arm),
            });
            exits |= frame.crossed;
            let (label, cheap) = (frame.label, is_cheap(arm) || self.only_accumulates(arm));
            quote!(if #soa::Domain::enter(#cx, &mut #state, #side, #cheap) { #label: { #body } })
        });
        let leave = if never_ends { Some(self.jump()) } else { self.leave_if_all_left(exits) };
        let result = result.as_slice();
        quote!({
            #(let mut #result = #soa::unassigned(#cx);)*
            let mut #state = #soa::branch(#cx, #test);
            #then
            #otherwise
            #soa::Domain::join(#cx, #state, #exits);
            #leave
            #(#soa::read(#cx, #result))*
        })
    }
}
