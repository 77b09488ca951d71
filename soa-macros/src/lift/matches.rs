//! `match`, `matches!`, `if let` and `contains`, rewritten as `if`s and comparisons.

use proc_macro2::TokenStream;
use syn::parse::ParseStream;
use syn::{BinOp, Expr, ExprBinary, ExprIf, ExprMatch, ExprRange, Lifetime, Macro, Pat, Token};

use super::Lifter;
use super::analysis::{block_expr, is_capitalised, may_assign, names_in, ungrouped};
use super::chains::Arm;
use super::patterns::within;
use super::subjects::dereferenced;
use super::variants::is_of_option;
use crate::listing::vec_of;

/// `matches!(value, pattern)` as the `match` that it stands for.
pub fn open_matches(call: &Macro) -> Option<Expr> {
    call.path.segments.last().filter(|last| last.ident == "matches")?;
    let parsed = call.parse_body_with(|input: ParseStream<'_>| {
        let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
        let pattern = Pat::parse_multi_with_leading_vert(input)?;
        let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>());
        let guard = vec_of(guard.transpose()?);
        input.parse::<Option<Token![,]>>()?;
        Ok(parse_quote!(match #value { #pattern #(if #guard)* => true, _ => false }))
    });
    parsed.ok()
}

/// The operands of `a && b && ..`.
fn terms(condition: &Expr) -> Vec<&Expr> {
    match ungrouped(condition) {
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            [terms(&both.left), terms(&both.right)].concat()
        }
        term => vec![term],
    }
}

pub fn has_let(condition: &Expr) -> bool {
    let mut rest = ungrouped(condition);
    while let Expr::Binary(ExprBinary { left, op: BinOp::And(_), right, .. }) = rest {
        if matches!(ungrouped(right), Expr::Let(_)) {
            return true;
        }
        rest = ungrouped(left);
    }
    matches!(rest, Expr::Let(_))
}

/// `if term { then } else { otherwise }`, without a `let`.
fn choose(term: &Expr, then: &Expr, otherwise: Option<&Expr>) -> Expr {
    match term {
        Expr::Let(syn::ExprLet { pat, expr, .. }) => {
            parse_quote!(match #expr { #pat => #then, _ => { #otherwise } })
        }
        _ => parse_quote!(if #term { #then } else { #otherwise }),
    }
}

/// `choice`, with `A(x) | B(x) => ..` as two arms, and with the subject `borrowed` if it matches `Some`.
fn with_an_arm_for_each_binding(choice: &ExprMatch, borrowed: Option<Expr>) -> ExprMatch {
    let mut arms = Vec::new();
    for arm in &choice.arms {
        let (pattern, guard) = match &arm.pat {
            Pat::Guard(guarded) => (&*guarded.pat, Some(guarded)),
            pattern => (pattern, None),
        };
        match pattern {
            Pat::Or(alternatives) if !names_in(pattern).iter().all(is_capitalised) => {
                arms.extend(alternatives.cases.iter().map(|case| {
                    let guarded = guard
                        .map(|guard| syn::PatGuard { pat: case.clone().into(), ..guard.clone() });
                    syn::Arm {
                        pat: guarded.map_or_else(|| case.clone(), Pat::Guard),
                        ..arm.clone()
                    }
                }));
            }
            _ => arms.push(arm.clone()),
        }
    }
    let subject = borrowed.filter(|_| choice.arms.iter().any(|arm| is_of_option(&arm.pat)));
    ExprMatch {
        arms,
        expr: subject.map_or_else(|| choice.expr.clone(), Box::new),
        ..choice.clone()
    }
}

impl Lifter<'_> {
    /// `for_value` is false where the `match` is a statement.
    pub(super) fn choice(&mut self, choice: &ExprMatch, for_value: bool) -> TokenStream {
        let choice = &with_an_arm_for_each_binding(choice, self.borrowed_option(&choice.expr));
        self.scoped(|this| {
            let hidden = vec_of(choice.arms.iter().flat_map(|arm| names_in(&arm.pat)));
            let mut setup = TokenStream::new();
            let subject = match this.changing_subject(choice, &mut setup) {
                Some(place) => place,
                None if this.is_borrowed_in_place(&choice.expr, &hidden) => (*choice.expr).clone(),
                None => this.subject(&choice.expr, &hidden, &mut setup),
            };
            let arms = vec_of(choice.arms.iter().map(|arm| this.arm(arm, &subject)));
            // The last test is not made, but its consts may be what gives the subject its type.
            if let Some(Arm { test, .. }) =
                arms.last().filter(|last| !matches!(last.test, Expr::Lit(_)))
            {
                setup.extend(this.source(quote!(if false { #test; })));
            }
            let lifted = this.first_of(arms, for_value);
            quote!({ #setup (#lifted) })
        })
    }

    fn arm(&mut self, arm: &syn::Arm, subject: &Expr) -> Arm {
        let (pattern, guard) = match &arm.pat {
            Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
            pattern => (pattern, None),
        };
        let matching = self.matching(pattern, subject, false);
        let (test, bindings, body) = (matching.test(), matching.bindings(), &arm.body);
        let test = match (guard, matching.ways()) {
            (None, _) => test,
            // Rust tries the guard once for each alternative that matches.
            (Some(guard), Some(ways)) if may_assign(guard) => {
                let [left, holds] = self.fresh_names(["left", "holds"]);
                parse_quote!({
                    let mut #left = #ways;
                    let mut #holds = false;
                    while #left != 0 && !#holds {
                        #left -= 1;
                        #holds = { #bindings #guard };
                    }
                    #holds
                })
            }
            (Some(guard), _) => parse_quote!(#test && { #bindings #guard }),
        };
        Arm { test, body: parse_quote!({ #bindings #body }) }
    }

    /// An `if` with a `let` in its condition.
    pub(super) fn if_let(&mut self, branch: &ExprIf, for_value: bool) -> TokenStream {
        let (terms, then) = (terms(&branch.cond), block_expr(&branch.then_branch));
        let nested = |innermost: Expr| {
            terms.iter().rfold(innermost, |inner, term| choose(term, &inner, None))
        };
        let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise);
        let rewritten = match (&terms[..], otherwise) {
            (_, None) => nested(then),
            ([only], _) => choose(only, &then, otherwise),
            _ => {
                // The `else` must not see the names that the first terms bind.
                let name = self.fresh("chain");
                let label = Lifetime::new(&format!("'{name}"), name.span());
                let chain = nested(parse_quote!(break #label #then));
                parse_quote!(#label: { #chain; #otherwise })
            }
        };
        if for_value && otherwise.is_some() {
            return self.value(&rewritten);
        }
        let statement = self.statement(&rewritten);
        quote!({ #statement })
    }

    /// `range.contains(item)`.
    pub(super) fn contains(&mut self, range: &ExprRange, item: &Expr) -> TokenStream {
        self.scoped(|this| {
            let mut setup = TokenStream::new();
            let mut once = |expr: &Expr| -> Expr {
                let name = this.evaluated(expr, &mut setup);
                parse_quote!(#name)
            };
            let [start, end] = [&range.start, &range.end].map(|end| end.as_deref().map(&mut once));
            let item = once(&dereferenced(item));
            let test = this.value(&within(&item, start.as_ref(), range.limits, end.as_ref()));
            quote!({ #setup (#test) })
        })
    }
}
