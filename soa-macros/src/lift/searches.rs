//! The methods that search iterators, lists and `Rows`, rewritten as loops.

use proc_macro2::{Ident, TokenStream};
use syn::{Expr, ExprMethodCall};

use super::Lifter;
use super::analysis::{count, ungrouped};
use super::types::type_argument;
use crate::listing::vec_of;
use crate::paths::private_at;

/// The variables of a search, which end as its `Option`.
struct Search {
    found: Ident,
    value: Ident,
    /// The key of the value, or the items that are still to be skipped.
    extra: Ident,
}

impl Lifter<'_> {
    /// `call` on an iterator, if it is one of those methods.
    pub(super) fn search(&mut self, call: &ExprMethodCall) -> Option<TokenStream> {
        let (method, argument) = (call.method.to_string(), call.args.first());
        let [found, value, extra] = self.fresh_names(["found", "value", "extra"]);
        let ty = vec_of(type_argument(call.turbofish.as_ref(), 0));
        let (declarations, first) = match (method.as_str(), argument) {
            ("nth", Some(skipped)) if self.has_run_time_length(&call.receiver) => {
                let iterator = &call.receiver;
                return self.search(&parse_quote!(#iterator.skip(#skipped).next()));
            }
            ("nth", Some(skipped)) => (
                quote!(let mut #value;),
                quote!(let mut #extra: ::core::primitive::usize = #skipped;),
            ),
            ("position", Some(_)) => (quote!(let mut #value = 0_usize;), quote!()),
            ("find_map", Some(_)) => (quote!(let mut #value #(: #ty)*;), quote!()),
            ("max_by_key" | "min_by_key", Some(_)) => {
                (quote!(let mut #value; let mut #extra #(: #ty)*;), quote!())
            }
            ("find" | "max_by" | "min_by" | "reduce", Some(_))
            | ("last" | "max" | "min" | "next", None) => (quote!(let mut #value;), quote!()),
            _ => return None,
        };
        Some(self.scoped(|this| {
            let declarations = this.source(quote!(let mut #found = false; #declarations));
            let result = parse_quote!(#found.then_some(#value));
            let key = match method.as_str() {
                "max" | "min" => Some(&value),
                "max_by_key" | "min_by_key" => Some(&extra),
                _ => None,
            };
            let check = key.map(|key| {
                let (span, cx) = (call.method.span(), &this.cx);
                let soa = private_at(span);
                quote_spanned!(span=> #soa::must_be_totally_ordered(#cx, &#key);)
            });
            let search = Search { found, value, extra };
            let lifted = this.iterate(&call.receiver, None, first, |this, item| {
                this.search_round(call, &search, item)
            });
            let result = this.value(&result);
            quote!({ #declarations (#lifted); #check (#result) })
        }))
    }

    /// The plain statements that look at one `item`.
    fn search_round(&mut self, call: &ExprMethodCall, search: &Search, item: &Expr) -> TokenStream {
        let (Search { found, value, extra }, method) = (search, call.method.to_string());
        let (copy, key) = (self.fresh("item"), self.fresh("key"));
        let apply = |this: &mut Self, inputs: &[Expr]| this.apply(&call.args[0], inputs);
        let stop = quote!(#found = true; break;);
        if method == "position" {
            let holds = apply(self, std::slice::from_ref(item));
            return quote!(if #holds { #stop } #value += 1;);
        } else if method == "find_map" {
            let mapped = apply(self, std::slice::from_ref(item));
            return quote!(if let ::core::option::Option::Some(#copy) = #mapped { #value = #copy; #stop });
        }

        if count(item, |part| matches!(part, Expr::Reference(to) if to.mutability.is_some())) > 0 {
            let message = "in a kernel, an `Option` cannot hold a `&mut`; \
                           find the index with `position` or `enumerate` on `iter()`";
            return self.unsupported(&call.method, message);
        }
        if self.yields_references(&call.receiver) {
            self.erased.names.extend([copy.clone(), value.clone(), key.clone(), extra.clone()]);
        }
        // Of equal items, Rust takes the first as the least, and the last as the greatest.
        let keep_if = |is_better: Expr, keep: TokenStream| quote!(if false { #keep } if !#found || #is_better { #keep } #found = true;);
        let is_min = method.starts_with("min");
        let beats = |old: &Ident, new: &Ident| -> Expr {
            if is_min { parse_quote!(#old > #new) } else { parse_quote!(#old <= #new) }
        };
        let keep = quote!(#value = #copy;);
        let step = match method.as_str() {
            "next" => quote!(#keep #stop),
            "last" => quote!(#keep #found = true;),
            "nth" => quote!(if #extra == 0 { #keep #stop } #extra -= 1;),
            "find" => {
                let holds = apply(self, &[parse_quote!(&#copy)]);
                quote!(if #holds { #keep #stop })
            }
            "reduce" => {
                let merged = apply(self, &[parse_quote!(#value), parse_quote!(#copy)]);
                quote!(if !#found { #keep } else { #value = #merged; } #found = true;)
            }
            "max" | "min" => keep_if(beats(value, &copy), keep),
            "max_by" | "min_by" => {
                let order = apply(self, &[parse_quote!(&#value), parse_quote!(&#copy)]);
                let test = if is_min { quote!(is_gt) } else { quote!(is_le) };
                let ordering = quote!(::core::cmp::Ordering);
                keep_if(parse_quote!({ let #key: #ordering = #order; #key.#test() }), keep)
            }
            _ => {
                let found_key = apply(self, &[parse_quote!(&#copy)]);
                let step = keep_if(beats(extra, &key), quote!(#keep #extra = #key;));
                quote!(let #key = #found_key; #step)
            }
        };
        // A variable holds a copy in place of each reference.
        quote!(let mut #copy = #item; #step)
    }

    /// Whether `iterator` starts at `Rows` or a list, where `skip` costs nothing.
    fn has_run_time_length(&self, iterator: &Expr) -> bool {
        match ungrouped(iterator) {
            Expr::MethodCall(call) => self.has_run_time_length(&call.receiver),
            source => self.is_table(source) || self.is_list(source),
        }
    }

    /// What `partition_point` of `Rows` or of a list stands for. The number of rounds depends only on
    /// the length, so no lane waits for another.
    pub(super) fn partition_point(&mut self, whole: &Expr, predicate: &Expr) -> Expr {
        let [list, first, left, probe, item] =
            self.fresh_names(["list", "first", "left", "probe", "item"]);
        let (rows, setup, index, read) = match self.is_table(whole) {
            true => (quote!(#whole), quote!(), quote!(u32), quote!(#whole.get(#probe))),
            false => {
                (quote!(#list), quote!(let #list = &#whole;), quote!(usize), quote!(#list[#probe]))
            }
        };
        let holds = self.apply(predicate, &[parse_quote!(&#item)]);
        parse_quote!({
            #setup
            let mut #first: ::core::primitive::#index = 0;
            let mut #left = #rows.len();
            while #left > 0 {
                let #probe = #first + ((#left - 1) >> 1);
                let #item = #read;
                if #holds {
                    #first = #probe + 1;
                }
                #left >>= 1;
            }
            #first
        })
    }

    /// What `get`, `first`, `last` or `contains` of a list stands for.
    pub(super) fn list_search(&mut self, call: &ExprMethodCall) -> Option<Expr> {
        let ([list, at, item], whole) =
            (self.fresh_names(["list", "index", "item"]), &call.receiver);
        let (some, none) =
            (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
        let index: Expr = match (call.method.to_string().as_str(), call.args.first()) {
            ("get", Some(index)) => index.clone(),
            ("first", None) => parse_quote!(0),
            ("last", None) => parse_quote!(#list.len().wrapping_sub(1)),
            ("contains", Some(wanted)) => {
                return Some(parse_quote_spanned!(call.method.span()=> {
                    let #list = &#whole;
                    let mut #item = #wanted;
                    #list.iter().any(|#at| *#at == #item)
                }));
            }
            _ => return None,
        };
        Some(parse_quote!({
            let #list = &#whole;
            let #at: ::core::primitive::usize = #index;
            if #at < #list.len() { #some(#list[#at]) } else { #none }
        }))
    }
}
