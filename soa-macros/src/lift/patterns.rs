//! Patterns, and so `match`, rewritten as tests and `let`s of plain Rust, which is then lifted.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::{Expr, ExprMatch, Index, Macro, Pat, RangeLimits, Token, parse_quote};

use super::Lifter;

/// What matching a pattern against a value comes to.
#[derive(Default)]
struct Matching {
    /// All of these hold if it matches.
    tests: Vec<Expr>,
    /// A `let` for each name that it binds.
    bindings: TokenStream,
    /// Whether the pattern always matches, so that a name in it cannot be a const.
    irrefutable: bool,
}

impl Matching {
    fn test(&self) -> Expr {
        let mut tests = self.tests.iter().cloned();
        let first = tests.next().unwrap_or_else(|| parse_quote!(true));
        tests.fold(first, |all, test| parse_quote!((#all & #test)))
    }
}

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

impl Lifter<'_> {
    /// A `let` for each name in the pattern of a `let`.
    pub(super) fn irrefutable(&mut self, pattern: &Pat, value: &Expr) -> TokenStream {
        let mut matching = Matching { irrefutable: true, ..Matching::default() };
        self.add_pattern(pattern, value, &mut matching);
        matching.bindings
    }

    fn matching(&mut self, pattern: &Pat, value: &Expr) -> Matching {
        let mut matching = Matching::default();
        self.add_pattern(pattern, value, &mut matching);
        matching
    }

    /// Only its case tells a const or a variant from a new name, unless a local has that name too.
    fn names_a_const(&self, pattern: &syn::PatIdent) -> bool {
        let name = &pattern.ident;
        name.to_string().starts_with(char::is_uppercase)
            && pattern.mutability.is_none()
            && pattern.subpat.is_none()
            && self.binding(&parse_quote!(#name)).is_none()
    }

    fn add_pattern(&mut self, pattern: &Pat, value: &Expr, matching: &mut Matching) {
        match pattern {
            Pat::Wild(_) => {}
            Pat::Paren(inner) => self.add_pattern(&inner.pat, value, matching),
            Pat::Ident(name) if !matching.irrefutable && self.names_a_const(name) => {
                matching.tests.push(parse_quote!((#value == #name)));
            }
            Pat::Ident(binding) if binding.by_ref.is_none() => {
                let (mutable, name) = (binding.mutability, &binding.ident);
                matching.bindings.extend(quote!(let #mutable #name = #value;));
                if let Some((_, inner)) = &binding.subpat {
                    self.add_pattern(inner, value, matching);
                }
            }
            Pat::Lit(_) | Pat::Path(_) => matching.tests.push(parse_quote!((#value == #pattern))),
            Pat::Range(range) => {
                matching
                    .tests
                    .extend(range.start.as_ref().map(|start| parse_quote!((#value >= #start))));
                matching.tests.extend(range.end.as_ref().map(|end| match range.limits {
                    RangeLimits::Closed(_) => parse_quote!((#value <= #end)),
                    RangeLimits::HalfOpen(_) => parse_quote!((#value < #end)),
                }));
            }
            Pat::Or(alternatives) => {
                let cases: Vec<_> =
                    alternatives.cases.iter().map(|case| self.matching(case, value)).collect();
                if cases.iter().any(|case| !case.bindings.is_empty()) {
                    self.errors.on(
                        pattern,
                        "in a kernel, alternatives cannot bind names; write an arm for each",
                    );
                }
                let tests = cases.iter().map(Matching::test);
                matching.tests.push(parse_quote!((#(#tests)|*)));
            }
            Pat::Reference(reference) => {
                self.add_pattern(&reference.pat, &parse_quote!((*#value)), matching)
            }
            Pat::Struct(record) => {
                for field in &record.fields {
                    let member = &field.member;
                    self.add_pattern(&field.pat, &parse_quote!((#value).#member), matching);
                }
            }
            Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. })
            | Pat::Slice(syn::PatSlice { elems, .. }) => {
                for (position, element) in elems.iter().enumerate() {
                    let index = Index::from(position);
                    let part = match (pattern, element) {
                        (_, Pat::Rest(_)) if position + 1 == elems.len() => break,
                        (Pat::Slice(_), _) => parse_quote!((#value)[#index]),
                        _ => parse_quote!((#value).#index),
                    };
                    self.add_pattern(element, &part, matching);
                }
            }
            Pat::Rest(_) => self.errors.on(
                pattern,
                "in a kernel, `..` comes last in a pattern; write `_` for each element",
            ),
            _ => self.errors.on(
                pattern,
                "kernels do not support this pattern; bind the value, and use its fields",
            ),
        }
    }

    pub(super) fn match_as_ifs(&mut self, choice: &ExprMatch) -> Expr {
        let (name, value) = (self.fresh("matched"), &choice.expr);
        let mut chain = None;
        for arm in choice.arms.iter().rev() {
            let (pattern, guard) = match &arm.pat {
                Pat::Guard(guarded) => (&*guarded.pat, Some(&guarded.guard)),
                pattern => (pattern, None),
            };
            let matching = self.matching(pattern, &parse_quote!(#name));
            let (test, bindings, body) = (matching.test(), &matching.bindings, &arm.body);
            let guard = guard.map(|guard| quote!(&& { #bindings #guard }));
            // rustc has checked that the last arm takes all that is left.
            chain = Some(match chain {
                None => quote!({ #bindings #body }),
                Some(rest) => quote!(if #test #guard { #bindings #body } else #rest),
            });
        }
        parse_quote!({ let #name = #value; #chain })
    }
}
