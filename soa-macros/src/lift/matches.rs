//! `match`, `matches!`, `if let` and `contains`, rewritten as `if`s and comparisons.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::{BinOp, Expr, ExprIf, ExprMatch, ExprRange, Lifetime, Macro, Pat, Token, parse_quote};

use super::Lifter;
use super::analysis::{block_expr, diverges, names_in, ungrouped};
use super::patterns::within;
use super::subjects::dereferenced;

/// `matches!(value, pattern)` as the `match` that it stands for.
pub fn open_matches(call: &Macro) -> Option<Expr> {
    call.path.segments.last().filter(|last| last.ident == "matches")?;
    let parsed = call.parse_body_with(|input: ParseStream<'_>| {
        let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
        let pattern = Pat::parse_multi_with_leading_vert(input)?;
        let guard = input
            .parse::<Option<Token![if]>>()?
            .map(|_| input.parse::<Expr>())
            .transpose()?
            .into_iter();
        input.parse::<Option<Token![,]>>()?;
        Ok(parse_quote!(match (#value) { #pattern #(if #guard)* => true, _ => false }))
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
    terms(condition).iter().any(|term| matches!(term, Expr::Let(_)))
}

/// `if term { then } else { otherwise }`, without a `let`.
fn choose(term: &Expr, then: &Expr, otherwise: Option<&Expr>) -> Expr {
    match term {
        Expr::Let(syn::ExprLet { pat, expr, .. }) => {
            parse_quote!(match (#expr) { #pat => #then, _ => { #otherwise } })
        }
        _ => parse_quote!(if (#term) { #then } else { #otherwise }),
    }
}

/// Each arm of a chain nests one deeper. wgpu takes about a hundred levels, and rustc's stack twice that.
const MOST_NESTED_ARMS: usize = 32;

#[derive(Clone)]
struct Arm {
    test: TokenStream,
    body: TokenStream,
    /// Whether it may give a value.
    ends: bool,
}

/// `if .. else if .. else ..`. The last arm takes all that is left, as rustc has checked.
fn chain(arms: &[Arm]) -> Expr {
    let [earlier @ .., Arm { body: last, .. }] = arms else { return parse_quote!({}) };
    let earlier = earlier.iter().map(|Arm { test, body, .. }| quote!(if #test #body else));
    parse_quote!(#(#earlier)* #last)
}

impl Lifter<'_> {
    /// `for_value` is false where the `match` is a statement.
    pub(super) fn choice(&mut self, choice: &ExprMatch, for_value: bool) -> TokenStream {
        self.scoped(|this| {
            let hidden: Vec<_> = choice.arms.iter().flat_map(|arm| names_in(&arm.pat)).collect();
            let mut setup = TokenStream::new();
            let subject = this.subject(&choice.expr, &hidden, &mut setup);
            let arms = choice.arms.iter().map(|arm| {
                let (pattern, guard) = match &arm.pat {
                    Pat::Guard(guarded) => (&*guarded.pat, Some(&guarded.guard)),
                    pattern => (pattern, None),
                };
                let matching = this.matching(pattern, &subject, false);
                let (test, bindings, body) = (matching.test(), &matching.bindings, &arm.body);
                let guard = guard.map(|guard| quote!(&& { #bindings #guard }));
                Arm {
                    test: quote!(#test #guard),
                    body: quote!({ #bindings #body }),
                    ends: !diverges(body),
                }
            });
            let arms: Vec<_> = arms.collect();
            // The host picks the arm for a constant, and the others must not be entered.
            let is_long = arms.len() > MOST_NESTED_ARMS && !this.is_constant(&choice.expr);
            let chain = if is_long && arms.iter().any(|arm| arm.ends) {
                this.chains(arms, for_value)
            } else {
                chain(&arms)
            };
            if for_value {
                let value = this.value(&chain);
                return quote!({ #setup (#value) });
            }
            let statement = this.statement(&chain);
            quote!({ #setup #statement })
        })
    }

    /// Short chains, one after the other. Each runs in the rows that no arm has taken yet.
    fn chains(&mut self, mut arms: Vec<Arm>, for_value: bool) -> Expr {
        let (untaken, result) = (self.fresh("untaken"), for_value.then(|| self.fresh("result")));
        if let Some(result) = &result {
            for Arm { body, .. } in arms.iter_mut().filter(|arm| arm.ends) {
                *body = quote!({ #result = #body; });
            }
        }
        let none = Arm { test: quote!(true), body: quote!({ #untaken = true; }), ends: true };
        let mut groups: Vec<_> = arms.chunks(MOST_NESTED_ARMS).map(<[Arm]>::to_vec).collect();
        groups.iter_mut().rev().skip(1).for_each(|group| group.push(none.clone()));
        let (chains, result) = (groups.iter().map(|group| chain(group)), result.as_slice());
        parse_quote!({
            let mut #untaken = true;
            #(let #result;)*
            #(if #untaken { #untaken = false; #chains; })*
            #(#result)*
        })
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
                let chain = nested(parse_quote!(break #label (#then)));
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
