//! Iterators, rewritten as loops over positions. Those over an array are unrolled.

use proc_macro2::{Ident, TokenStream};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, ExprRange, Label};

use super::analysis::{bare_name, may_assign, ungrouped};
use super::constants::Constant;
use super::ranges::Range;
use super::runs::{Item, Run, paired};
use super::stages::{Chain, copy_of, is_adapter, range_argument};
use super::subjects::{Borrow, peel};
use super::{Binding, Lifter};
use crate::listing::{is_among, vec_of};
use crate::paths::private_at;

fn is_source(call: &ExprMethodCall) -> bool {
    is_among(&call.method, &["iter", "iter_mut", "into_iter"])
        || (call.method == "range" && range_argument(call).is_some())
}

/// Whether `expr` is a range or an `iter()`, with any adapters.
pub fn is_iterator(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Range(_) => true,
        Expr::MethodCall(call) if is_adapter(call) => is_iterator(&call.receiver),
        Expr::MethodCall(call) => is_source(call),
        _ => false,
    }
}

/// What a loop goes over.
#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
enum Source {
    Array(Sequence),
    Run(Run),
}

/// Items that can be had in any order.
pub struct Sequence {
    len: Expr,
    pub item: Item,
    /// The `Rounds` and the length of an array that is at least as long.
    pub rounds: Ident,
    bound: Expr,
}

impl Lifter<'_> {
    /// A loop over `iterator`. `round` gives the plain statements for one item, which is a subject.
    /// The plain statements `first` run between the making of the iterator and its first round.
    pub(super) fn iterate(
        &mut self,
        iterator: &Expr,
        label: Option<&Label>,
        first: TokenStream,
        round: impl FnOnce(&mut Self, &Expr) -> TokenStream,
    ) -> TokenStream {
        let Chain { base, mut stages, .. } = self.chain(iterator);
        let Some([states, guards]) = self.start_stages(&mut stages) else { return quote!({}) };
        let first = quote!(#states #first);
        let body = |this: &mut Self, item: Expr| {
            let mut body = guards;
            let mut item = this.fetched(&item, &mut body);
            for stage in &stages {
                item = this.stage(stage, item, &mut body);
            }
            body.extend(round(this, &item));
            body
        };
        if let Expr::Range(ExprRange { start: Some(start), end: None, .. }) = &base {
            let [next, counter] = self.fresh_names(["next", "item"]);
            let body = body(self, parse_quote!(#counter));
            return self.value(&parse_quote!({
                let mut #next = #start;
                #first
                #label loop { let #counter = #next; #next += 1; #body }
            }));
        }
        if Range::parse(&base).is_some() {
            let counter = self.fresh("item");
            let body = body(self, parse_quote!(#counter));
            if first.is_empty() {
                return self.value(&parse_quote!(#label for #counter in #base { #body }));
            }
            let (mut base, mut bounds) = (base, TokenStream::new());
            let start: Expr = parse_quote!({ #first });
            self.name_bounds(&mut base, may_assign(&start), &mut bounds);
            return self
                .value(&parse_quote!({ #bounds #first #label for #counter in #base { #body } }));
        }
        self.scoped(|this| {
            let mut setup = TokenStream::new();
            let Some(source) = this.sequence(&base, &mut setup) else { return quote!({}) };
            setup.extend(this.source(first));
            let lifted = match source {
                Source::Array(sequence) => {
                    this.walk(&sequence, label, |this, at| body(this, (sequence.item)(at)))
                }
                Source::Run(Run { start, end, item }) => {
                    let at = this.fresh("position");
                    let body = body(this, item(&parse_quote!(#at)));
                    this.value(&parse_quote!(#label for #at in #start..#end { #body }))
                }
            };
            quote!({ #setup #lifted })
        })
    }

    fn chain(&self, iterator: &Expr) -> Chain {
        match ungrouped(iterator) {
            Expr::MethodCall(call) if is_adapter(call) && is_iterator(&call.receiver) => {
                if let Expr::Range(ExprRange { start: Some(start), end: None, .. }) =
                    ungrouped(&call.receiver)
                    && let Some(other) = call.args.first().filter(|_| call.method == "zip")
                    && self.is_constant(start)
                {
                    let mut chain = self.chain(other);
                    chain.number(&call.receiver, call);
                    return chain;
                }
                let mut chain = self.chain(&call.receiver);
                chain.push(call);
                chain
            }
            Expr::MethodCall(call) if call.method == "into_iter" && is_iterator(&call.receiver) => {
                self.chain(&call.receiver)
            }
            source => Chain::new(source),
        }
    }

    /// Moves the bounds and steps of `range` into plain `let`s. Constants stay, and so does a
    /// `len()`, which an unrolled loop needs, unless it `may_change` before the loop starts.
    fn name_bounds(&mut self, range: &mut Expr, may_change: bool, lets: &mut TokenStream) {
        let bounds: Vec<&mut Expr> = match range {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                return self.name_bounds(expr, may_change, lets);
            }
            Expr::MethodCall(call) => {
                self.name_bounds(&mut call.receiver, may_change, lets);
                vec_of(call.args.iter_mut())
            }
            Expr::Range(range) => {
                vec_of(range.start.iter_mut().chain(&mut range.end).map(|end| &mut **end))
            }
            _ => Vec::new(),
        };
        for bound in bounds {
            let is_length = matches!(ungrouped(bound), Expr::MethodCall(call)
                if call.method == "len" && !may_change && !may_assign(&call.receiver));
            if !is_length && !self.is_constant(bound) {
                let (name, value) = (self.fresh("bound"), &*bound);
                lets.extend(quote!(let #name = #value;));
                *bound = parse_quote!(#name);
            }
        }
    }

    /// A loop over the positions of `sequence`. `round` gives the plain statements for one.
    pub(super) fn walk(
        &mut self,
        sequence: &Sequence,
        label: Option<&Label>,
        round: impl FnOnce(&mut Self, &Expr) -> TokenStream,
    ) -> TokenStream {
        let (at, Sequence { len, bound, rounds, .. }) = (self.fresh("position"), sequence);
        let body = round(self, &parse_quote!(#at));
        // The position stays a constant even where the length differs between rows.
        let rewritten = if self.is_constant(len) {
            parse_quote!(#label for #at in 0..#len { #body })
        } else {
            parse_quote!(#label for #at in 0..#bound { if #at >= #len { break; } #body })
        };
        self.array_loop(&rewritten, rounds)
    }

    /// Adds the code that evaluates the arrays and counts in `expr` to `setup`.
    fn sequence(&mut self, expr: &Expr, setup: &mut TokenStream) -> Option<Source> {
        match ungrouped(expr) {
            Expr::MethodCall(call) if is_source(call) => {
                let (whole, span) = (&call.receiver, call.method.span());
                let mutable = match call.method.to_string().as_str() {
                    _ if self.is_table(whole) => {
                        return Some(Source::Run(self.table_run(
                            whole,
                            range_argument(call),
                            setup,
                        )));
                    }
                    "iter" => None,
                    "iter_mut" => Some(quote!(mut)),
                    "into_iter" => return self.sequence(whole, setup),
                    _ => {
                        self.errors.on(&call.method, "in a kernel, only `Rows` has a `range`");
                        return None;
                    }
                };
                let whole = peel(whole).1;
                let deref = (self.borrow_of(whole) != Borrow::None).then(|| quote!(*));
                self.sequence(&parse_quote_spanned!(span=> &#mutable #deref #whole), setup)
            }
            // A `fold` gives an array.
            Expr::MethodCall(call) if is_iterator(&call.receiver) && call.method != "fold" => {
                match (self.sequence(&call.receiver, setup)?, call.args.first()) {
                    (inner, Some(other)) if call.method == "zip" => {
                        let other = self.sequence(other, setup)?;
                        Some(self.zipped(inner, other, setup))
                    }
                    (Source::Array(inner), _) => {
                        self.adapted(inner, call, setup).map(Source::Array)
                    }
                    (Source::Run(inner), _) => {
                        self.adapted_run(inner, call, setup).map(Source::Run)
                    }
                }
            }
            Expr::Range(range) => {
                let message = "in a kernel, a range inside a `zip` takes no adapters; \
                               write `a..b` or `a..`, and put the adapters after the `zip`";
                self.errors.on(range, message);
                None
            }
            table if self.is_table(table) => Some(Source::Run(self.table_run(table, None, setup))),
            list if let Some(borrow) = self.list_borrow(list) => {
                // `list[a..b].into_iter()` borrows by itself.
                let borrow = if borrow == Borrow::None { Borrow::Shared } else { borrow };
                Some(Source::Run(self.list_run(list, borrow, setup)))
            }
            array => self.elements(array, setup).map(Source::Array),
        }
    }

    /// If either side is an array, the loop is one over that, so that its index stays a constant.
    fn zipped(&mut self, left: Source, right: Source, setup: &mut TokenStream) -> Source {
        let by_count = |source| match source {
            Source::Array(Sequence { len, item, .. }) => (len, item),
            Source::Run(run) => run.by_count(),
        };
        let (rounds, bound) = match (&left, &right) {
            (Source::Array(array), _) | (_, Source::Array(array)) => {
                (array.rounds.clone(), array.bound.clone())
            }
            _ => {
                let (Source::Run(left), Source::Run(right)) = (left, right) else { unreachable!() };
                return Source::Run(self.zipped_runs(left, right, setup));
            }
        };
        let ((len, left), (other_len, right)) = (by_count(left), by_count(right));
        let len = self.evaluated(&parse_quote!(#len.min(#other_len)), setup);
        let item = paired(left, right);
        Source::Array(Sequence { len: parse_quote!(#len), item, rounds, bound })
    }

    /// The elements of an array, or references to them if `array` is a reference.
    pub(super) fn elements(&mut self, array: &Expr, setup: &mut TokenStream) -> Option<Sequence> {
        if self.refuses_as_array(array) {
            return None;
        }
        // A constant may be a slice, whose items are references in the plain function.
        if self.is_constant(array) && !matches!(ungrouped(array), Expr::Array(_)) {
            self.erased.is_found.set(true);
        }
        let (soa, span) = (private_at(array.span()), array.span());
        // A closure's parameter may shadow any name of the user's.
        let hidden = vec_of(bare_name(peel(array).1).into_iter().cloned());
        let subject = if self.can_stay_borrowed(array) {
            let name = self.evaluated(array, setup);
            self.freeze(peel(array).1);
            self.named_subject(&name)
        } else {
            self.subject(array, &hidden, setup)
        };
        let (borrow, array) = peel(&subject);
        let (array, rounds, len) = (array.clone(), self.fresh("rounds"), self.fresh("len"));
        // Only its type counts, but a name for a place in a list's item is no variable.
        let typed = if self.is_in_item(&array) { self.value(&array) } else { quote!(#array) };
        setup.extend(quote_spanned! {span=>
            let #rounds = #soa::rounds_of(&#typed);
            let #len = #soa::Rounds::len(#rounds);
        });
        self.bind(&len, Binding::Constant(Constant { counters: Vec::new(), interval: None }));
        let item = Box::new(move |at: &Expr| match borrow {
            // An error about this needs a place to point at.
            Borrow::Exclusive => parse_quote_spanned!(span=> &mut #array[#at]),
            _ => parse_quote!(#borrow #array[#at]),
        });
        Some(Sequence { len: parse_quote!(#len), item, rounds, bound: parse_quote!(#len) })
    }

    fn adapted(
        &mut self,
        inner: Sequence,
        call: &ExprMethodCall,
        setup: &mut TokenStream,
    ) -> Option<Sequence> {
        let Sequence { len, item, rounds, bound } = inner;
        let mut count = |this: &mut Self, count: &Expr| {
            let name = this.fresh("count");
            setup.extend(this.source(quote!(let #name: ::core::primitive::usize = #count;)));
            name
        };
        let (new_len, item): (Expr, Item) =
            match (call.method.to_string().as_str(), call.args.first()) {
                ("copied" | "cloned", None) => {
                    let adapter = call.method.clone();
                    (len, Box::new(move |at| copy_of(&item(at), &adapter)))
                }
                ("enumerate", None) => (len, paired(Box::new(Expr::clone), item)),
                ("rev", None) => {
                    (len.clone(), Box::new(move |at| item(&parse_quote!(#len - 1 - #at))))
                }
                ("take", Some(most)) => {
                    let most = count(self, most);
                    (parse_quote!(#len.min(#most)), item)
                }
                ("skip", Some(skipped)) => {
                    let skipped = count(self, skipped);
                    let left = parse_quote!(#len - #len.min(#skipped));
                    (left, Box::new(move |at| item(&parse_quote!(#at + #skipped))))
                }
                ("step_by", Some(step)) => {
                    let step = count(self, step);
                    let steps = parse_quote!(#len / #step + (#len % #step).min(1));
                    (steps, Box::new(move |at| item(&parse_quote!(#at * #step))))
                }
                _ => {
                    self.refuse_adapter(call);
                    return None;
                }
            };
        let len = self.evaluated(&new_len, setup);
        Some(Sequence { len: parse_quote!(#len), item, rounds, bound })
    }
}
