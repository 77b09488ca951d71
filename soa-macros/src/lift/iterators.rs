//! Iterators over arrays and ranges, rewritten as loops over positions.

use proc_macro2::{Ident, TokenStream};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, Label};

use super::analysis::{bare_name, may_assign, ungrouped};
use super::constants::Constant;
use super::ranges::Range;
use super::subjects::{Borrow, dereferenced, peel};
use super::types::type_argument;
use super::{Binding, Lifter};
use crate::paths::private_at;

const SOURCES: [&str; 3] = ["iter", "iter_mut", "into_iter"];
/// The adapters that pick and pair positions.
const POSITIONAL: [&str; 6] = ["enumerate", "rev", "skip", "step_by", "take", "zip"];
/// The adapters that are run on each item.
const STAGES: [&str; 4] = ["cloned", "copied", "filter", "map"];

fn is_one_of(call: &ExprMethodCall, names: &[&str]) -> bool {
    names.iter().any(|name| call.method == name)
}

/// Whether `expr` is a range or an `iter()`, with any adapters.
pub fn is_iterator(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Range(_) => true,
        Expr::MethodCall(call) if is_one_of(call, &POSITIONAL) || is_one_of(call, &STAGES) => {
            is_iterator(&call.receiver)
        }
        Expr::MethodCall(call) => is_one_of(call, &SOURCES),
        _ => false,
    }
}

/// What the `adapter`, which is `copied` or `cloned`, makes of the reference `item`.
fn copy_of(item: &Expr, adapter: &Ident) -> Expr {
    let value = dereferenced(item);
    if adapter == "cloned" { parse_quote_spanned!(adapter.span()=> #value.clone()) } else { value }
}

/// The subject at a position.
type Item = Box<dyn Fn(&Expr) -> Expr>;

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
        let (mut base, mut stages) = (ungrouped(iterator), Vec::new());
        while let Expr::MethodCall(call) = base
            && is_one_of(call, &STAGES)
            && is_iterator(&call.receiver)
        {
            stages.insert(0, call);
            base = ungrouped(&call.receiver);
        }
        let body = |this: &mut Self, mut item: Expr| {
            let mut body = TokenStream::new();
            for stage in stages {
                item = this.stage(stage, item, &mut body);
            }
            body.extend(round(this, &item));
            body
        };
        if Range::parse(base).is_some() {
            let counter = self.fresh("item");
            let body = body(self, parse_quote!(#counter));
            if first.is_empty() {
                return self.value(&parse_quote!(#label for #counter in #base { #body }));
            }
            let (mut base, mut bounds) = (base.clone(), TokenStream::new());
            let start: Expr = parse_quote!({ #first });
            self.name_bounds(&mut base, may_assign(&start), &mut bounds);
            return self
                .value(&parse_quote!({ #bounds #first #label for #counter in #base { #body } }));
        }
        self.scoped(|this| {
            let mut setup = TokenStream::new();
            let Some(sequence) = this.sequence(base, &mut setup) else { return quote!({}) };
            setup.extend(this.source(first));
            let lifted = this.walk(&sequence, label, |this, at| body(this, (sequence.item)(at)));
            quote!({ #setup #lifted })
        })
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
                call.args.iter_mut().collect()
            }
            Expr::Range(range) => {
                range.start.iter_mut().chain(&mut range.end).map(|end| &mut **end).collect()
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

    /// Adds what `stage` does with `item` to `body`, and returns the item that it passes on.
    fn stage(&mut self, stage: &ExprMethodCall, item: Expr, body: &mut TokenStream) -> Expr {
        let Some(function) = stage.args.first() else { return copy_of(&item, &stage.method) };
        if stage.method == "filter" {
            let test = self.apply(function, &[parse_quote!(&#item)]);
            body.extend(quote!(if !#test { continue; }));
            return item;
        }
        let (name, mapped) = (self.fresh("item"), self.apply(function, &[item]));
        let ty = Vec::from_iter(type_argument(stage.turbofish.as_ref(), 0));
        body.extend(quote!(let #name #(: #ty)* = #mapped;));
        parse_quote!(#name)
    }

    /// Adds the code that evaluates the arrays and counts in `expr` to `setup`.
    fn sequence(&mut self, expr: &Expr, setup: &mut TokenStream) -> Option<Sequence> {
        match ungrouped(expr) {
            Expr::MethodCall(call) if is_one_of(call, &SOURCES) => {
                let (array, span) = (&call.receiver, call.method.span());
                let mutable = match call.method.to_string().as_str() {
                    "iter" => None,
                    "iter_mut" => Some(quote!(mut)),
                    _ => return self.elements(array, setup),
                };
                let array = peel(array).1;
                let deref = (self.borrow_of(array) != Borrow::None).then(|| quote!(*));
                self.elements(&parse_quote_spanned!(span=> &#mutable #deref #array), setup)
            }
            // A `fold` gives an array.
            Expr::MethodCall(call) if is_iterator(&call.receiver) && call.method != "fold" => {
                let inner = self.sequence(&call.receiver, setup)?;
                self.adapted(inner, call, setup)
            }
            Expr::Range(range) => {
                let message = "in a kernel, a range needs both ends, and takes only `rev`, \
                               `step_by`, `map` and `filter`; to count items, use `enumerate`";
                self.errors.on(range, message);
                None
            }
            array => self.elements(array, setup),
        }
    }

    /// The elements of an array, or references to them if `array` is a reference.
    pub(super) fn elements(&mut self, array: &Expr, setup: &mut TokenStream) -> Option<Sequence> {
        if self.refuses_as_array(array) {
            return None;
        }
        let (soa, span) = (private_at(array.span()), array.span());
        // A closure's parameter may shadow any name of the user's.
        let hidden: Vec<_> = bare_name(peel(array).1).into_iter().cloned().collect();
        let subject = self.subject(array, &hidden, setup);
        let (borrow, array) = peel(&subject);
        let (array, rounds, len) = (array.clone(), self.fresh("rounds"), self.fresh("len"));
        setup.extend(quote_spanned! {span=>
            let #rounds = #soa::rounds_of(&#array);
            let #len = #soa::Rounds::len(#rounds);
        });
        self.bind(&len, Binding::Constant(Constant { counters: Vec::new(), interval: None }));
        let item = Box::new(move |at: &Expr| match borrow {
            // This is refused if the position differs between rows, and needs a place to point at.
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
                ("enumerate", None) => {
                    let pair = move |at: &Expr| {
                        let item = item(at);
                        parse_quote!((#at, #item))
                    };
                    (len, Box::new(pair))
                }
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
                ("zip", Some(other)) => {
                    let Sequence { len: other_len, item: other, .. } =
                        self.sequence(other, setup)?;
                    let pair = move |at: &Expr| {
                        let (left, right) = (item(at), other(at));
                        parse_quote!((#left, #right))
                    };
                    (parse_quote!(#len.min(#other_len)), Box::new(pair))
                }
                _ => {
                    self.refuse_adapter(call);
                    return None;
                }
            };
        let len = self.evaluated(&new_len, setup);
        Some(Sequence { len: parse_quote!(#len), item, rounds, bound })
    }

    /// Reports a method of an iterator that is unknown, or is in the wrong place.
    pub(super) fn refuse_adapter(&mut self, call: &ExprMethodCall) {
        let message = if call.method == "map" || call.method == "filter" {
            format!("in a kernel, `{}` comes after `{}`", call.method, POSITIONAL.join("`, `"))
        } else {
            format!(
                "a kernel's iterators have no `{}`; write a `for` loop, or use `sum`, `product`, \
                 `fold`, `count`, `any` or `all`",
                call.method
            )
        };
        self.errors.on(&call.method, message);
    }
}
