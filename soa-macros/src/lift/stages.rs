//! The adapters of an iterator that run on each item as it comes, at the top of a round.

use proc_macro2::{Ident, TokenStream};
use syn::{Expr, ExprMethodCall, ExprRange, RangeLimits};

use super::Lifter;
use super::analysis::ungrouped;
use super::subjects::dereferenced;
use super::types::type_argument;
use crate::listing::{is_among, vec_of};

/// The adapters that pick and pair positions. After any other adapter they count items instead.
const POSITIONAL: [&str; 6] = ["enumerate", "rev", "skip", "step_by", "take", "zip"];
const COPYING: [&str; 2] = ["cloned", "copied"];
/// The adapters whose closure sees one item at a time, in whichever order.
const UNORDERED: [&str; 3] = ["filter", "filter_map", "map"];
const ORDERED: [&str; 3] = ["map_while", "skip_while", "take_while"];

fn is_one_of(call: &ExprMethodCall, names: &[&str]) -> bool {
    is_among(&call.method, names)
}

pub fn is_adapter(call: &ExprMethodCall) -> bool {
    [&POSITIONAL[..], &COPYING, &UNORDERED, &ORDERED].iter().any(|names| is_one_of(call, names))
}

/// What the `adapter`, which is `copied` or `cloned`, makes of the reference `item`.
pub fn copy_of(item: &Expr, adapter: &Ident) -> Expr {
    let value = dereferenced(item);
    if adapter == "cloned" { parse_quote_spanned!(adapter.span()=> #value.clone()) } else { value }
}

/// The range that is the argument of `call`.
pub fn range_argument(call: &ExprMethodCall) -> Option<&ExprRange> {
    match ungrouped(call.args.first()?) {
        Expr::Range(range) => Some(range),
        _ => None,
    }
}

/// An iterator as its source with the adapters that work on positions, and the stages after those.
pub struct Chain {
    pub base: Expr,
    pub stages: Vec<Stage>,
    /// Whether the source is a range, which has no positions.
    counts: bool,
}

pub struct Stage {
    call: ExprMethodCall,
    /// Whether it is a `zip` whose range comes first in the pair.
    is_swapped: bool,
    /// The variables that [`Lifter::start_stage`] has declared.
    state: Vec<Ident>,
}

impl Chain {
    pub fn new(source: &Expr) -> Self {
        Self { base: source.clone(), stages: Vec::new(), counts: matches!(source, Expr::Range(_)) }
    }

    /// Adds the adapter `call`, whose receiver is the chain so far.
    pub fn push(&mut self, call: &ExprMethodCall) {
        let is_endless = matches!(&self.base, Expr::Range(range) if range.end.is_none());
        let commutes =
            |stage: &Stage| is_one_of(&stage.call, &UNORDERED) || is_one_of(&stage.call, &COPYING);
        let is_positional = match call.method.to_string().as_str() {
            "rev" => self.stages.iter().all(commutes),
            _ if !self.stages.is_empty() || is_endless || range_argument(call).is_some() => false,
            "step_by" => true,
            _ => !self.counts && (is_one_of(call, &POSITIONAL) || is_one_of(call, &COPYING)),
        };
        if is_positional {
            let base = &self.base;
            let receiver = Box::new(parse_quote!(#base));
            self.base = Expr::MethodCall(ExprMethodCall { receiver, ..call.clone() });
        } else {
            self.stages.push(Stage { call: call.clone(), is_swapped: false, state: Vec::new() });
        }
    }

    /// Makes it `numbers.zip(self)`, where `call` is that `zip` and `numbers` a range without an end.
    pub fn number(&mut self, numbers: &Expr, call: &ExprMethodCall) {
        let call = ExprMethodCall { args: [numbers.clone()].into_iter().collect(), ..call.clone() };
        self.stages.push(Stage { call, is_swapped: true, state: Vec::new() });
    }
}

impl Lifter<'_> {
    /// The plain statements that declare what `stages` keep between rounds, and those that end the
    /// loop before a round. `None` if a stage is refused.
    pub(super) fn start_stages(&mut self, stages: &mut [Stage]) -> Option<[TokenStream; 2]> {
        let (mut lets, mut guards, mut has_closure) = (quote!(), quote!(), false);
        for stage in stages {
            lets.extend(self.start_stage(stage, has_closure)?);
            has_closure |= is_one_of(&stage.call, &UNORDERED) || is_one_of(&stage.call, &ORDERED);
            // After its last item, `take` asks for no other.
            if let ("take", [left]) = (stage.call.method.to_string().as_str(), &stage.state[..]) {
                guards.extend(quote!(if #left == 0 { break; }));
            }
        }
        Some([lets, guards])
    }

    fn start_stage(&mut self, stage: &mut Stage, follows_closure: bool) -> Option<TokenStream> {
        let (call, usize) = (&stage.call, quote!(::core::primitive::usize));
        let mut state = |stem: &str| {
            let name = self.fresh(stem);
            stage.state.push(name.clone());
            name
        };
        Some(match (call.method.to_string().as_str(), call.args.first(), range_argument(call)) {
            ("enumerate", ..) => {
                let seen = state("seen");
                quote!(let mut #seen = 0_usize;)
            }
            ("skip" | "take", Some(count), _) => {
                let left = state("left");
                quote!(let mut #left: #usize = #count;)
            }
            // A step of 0 faults even if there are no items.
            ("step_by", Some(count), _) => {
                let (step, left) = (state("step"), state("left"));
                quote!(let #step: #usize = #count; let mut #left = 0 / #step;)
            }
            ("skip_while", ..) => {
                let skips = state("skips");
                quote!(let mut #skips = true;)
            }
            ("zip", _, Some(ExprRange { start: Some(start), end: None, .. })) => {
                let next = state("next");
                quote!(let mut #next = #start;)
            }
            // After a closure, std may or may not run it once more when the range has ended.
            ("zip", _, Some(ExprRange { start: Some(start), end: Some(end), limits, .. }))
                if !follows_closure =>
            {
                let (next, last, more) = (state("next"), state("last"), state("more"));
                let ends = match limits {
                    RangeLimits::Closed(_) => quote!(let mut #more = #next <= #last;),
                    RangeLimits::HalfOpen(_) => {
                        quote!(let mut #more = #next < #last; #last -= 1;)
                    }
                };
                quote!(let mut #next = #start; let mut #last = #end; #ends)
            }
            ("rev" | "zip", ..) => {
                self.refuse_position(call);
                return None;
            }
            _ => TokenStream::new(),
        })
    }

    /// Adds what `stage` does with `item` to `body`, and returns the item that it passes on.
    pub(super) fn stage(&mut self, stage: &Stage, item: Expr, body: &mut TokenStream) -> Expr {
        let Stage { call, is_swapped, state } = stage;
        let (method, name) = (call.method.to_string(), self.fresh("item"));
        match (method.as_str(), &state[..], call.args.first()) {
            ("enumerate" | "zip", [next, ends @ ..], _) => {
                if let [last, more] = ends {
                    body.extend(quote!(if !#more { break; } #more = #next < #last;));
                }
                body.extend(quote!(let #name = #next; #next += 1;));
                let comes_first = *is_swapped || method == "enumerate";
                return if comes_first {
                    parse_quote!((#name, #item))
                } else {
                    parse_quote!((#item, #name))
                };
            }
            ("take", [left], _) => body.extend(quote!(#left -= 1;)),
            ("skip", [left], _) => body.extend(quote!(if #left != 0 { #left -= 1; continue; })),
            ("step_by", [step, left], _) => {
                body.extend(quote!(if #left != 0 { #left -= 1; continue; } #left = #step - 1;));
            }
            ("filter" | "skip_while" | "take_while", _, Some(function)) => {
                let test = self.apply(function, &[parse_quote!(&#item)]);
                body.extend(match &state[..] {
                    [skips] => quote!(if #skips { if #test { continue; } #skips = false; }),
                    _ if method == "filter" => quote!(if !#test { continue; }),
                    _ => quote!(if !#test { break; }),
                });
            }
            (_, _, Some(function)) => {
                let mapped = self.apply(function, &[item]);
                let ty = vec_of(type_argument(call.turbofish.as_ref(), 0));
                if method == "map" {
                    body.extend(quote!(let #name #(: #ty)* = #mapped;));
                } else {
                    self.erased.names.push(name.clone());
                    let (option, exit) = (
                        quote!(::core::option::Option),
                        if method == "map_while" { quote!(break) } else { quote!(continue) },
                    );
                    body.extend(quote! {
                        let #option::Some(#name) #(: #option<#ty>)* = #mapped else { #exit; };
                    });
                }
                return parse_quote!(#name);
            }
            (_, _, None) => return copy_of(&item, &call.method),
        }
        item
    }

    /// Reports a `rev` or a `zip` of items that have no positions.
    fn refuse_position(&mut self, call: &ExprMethodCall) {
        let message = if call.method == "rev" {
            "in a kernel, this `rev` must come earlier, straight after the range, `iter()` or `zip` \
             of arrays; or write a `for` loop"
        } else {
            "in a kernel, `zip` pairs arrays, lists and `Rows`, before any `map` or `filter`; \
             a range goes second, as in `values.iter().zip(0..n)`"
        };
        self.errors.on(&call.method, message);
    }

    /// Reports a method of an iterator that is unknown, or is in the wrong place.
    pub(super) fn refuse_adapter(&mut self, call: &ExprMethodCall) {
        let method = &call.method;
        let message = if is_adapter(call) {
            format!("in a kernel, `{method}` cannot be inside a `zip`; put it after the `zip`")
        } else if method == "flatten" {
            "a kernel's iterators have no `flatten`; write `filter_map(|x| *x)` for `Option`s, or two loops".into()
        } else {
            format!(
                "a kernel's iterators have no `{method}`; write a `for` loop, or use `fold`, `sum`, \
                 `find` or the like"
            )
        };
        self.errors.on(method, message);
    }
}
