//! Iterators over `Rows` and lists, whose lengths are known only at run time.
//!
//! The loop counts through the indices themselves, as a hand-written one does. So the analyses that
//! sort rows by the length of their loops, or find a kernel's index fields, see the same code.

use proc_macro2::{Ident, TokenStream};
use syn::{Expr, ExprMethodCall, ExprRange, RangeLimits};

use super::analysis::ungrouped;
use super::stages::copy_of;
use super::subjects::{Borrow, peel};
use super::{Binding, Lifter};
use crate::listing::vec_of;

/// The subject at a position.
pub type Item = Box<dyn Fn(&Expr) -> Expr>;

/// The items at the `u32` positions `start..end`. No row has a `start` after its `end`.
pub struct Run {
    pub start: Ident,
    pub end: Ident,
    pub item: Item,
}

impl Run {
    /// Its length, and its items by their distance from the start, all as `usize`s.
    pub fn by_count(self) -> (Expr, Item) {
        let Self { start, end, item } = self;
        let len = parse_quote!((#end - #start) as ::core::primitive::usize);
        (len, Box::new(move |at| item(&parse_quote!(#start + #at as ::core::primitive::u32))))
    }
}

/// The pair of two items.
pub fn paired(left: Item, right: Item) -> Item {
    Box::new(move |at| {
        let (left, right) = (left(at), right(at));
        parse_quote!((#left, #right))
    })
}

impl Lifter<'_> {
    pub(super) fn is_table(&self, expr: &Expr) -> bool {
        matches!(self.binding(peel(expr).1), Some(Binding::Handle))
    }

    /// A name for the `u32` that `expr` is now.
    fn position_at(&mut self, expr: &Expr, setup: &mut TokenStream) -> Ident {
        let name = self.fresh("bound");
        setup.extend(self.source(quote!(let #name: ::core::primitive::u32 = #expr;)));
        name
    }

    /// The rows of `table` in `range`, or all of them.
    pub(super) fn table_run(
        &mut self,
        table: &Expr,
        range: Option<&ExprRange>,
        setup: &mut TokenStream,
    ) -> Run {
        let table = peel(table).1.clone();
        let start = range.and_then(|range| range.start.as_deref());
        let start = self.position_at(start.unwrap_or(&parse_quote!(0)), setup);
        let end = match range.and_then(|range| Some((range.end.as_deref()?, range.limits))) {
            Some((end, RangeLimits::HalfOpen(_))) => end.clone(),
            Some((last, RangeLimits::Closed(_))) => {
                let last = self.position_at(last, setup);
                parse_quote!(#last.min(::core::primitive::u32::MAX - 1) + 1)
            }
            None => parse_quote!(#table.len()),
        };
        let end = self.position_at(&end, setup);
        if range.is_some() {
            setup.extend(self.source(quote!(#table.__soa_check_range(#start, #end);)));
        }
        Run { start, end, item: Box::new(move |at| parse_quote!(#table.get(#at))) }
    }

    /// References to the items of `list`.
    pub(super) fn list_run(&mut self, list: &Expr, borrow: Borrow, setup: &mut TokenStream) -> Run {
        let list = self.evaluated(list, setup);
        let start = self.position_at(&parse_quote!(0), setup);
        let end = self.position_at(&parse_quote!(#list.len() as ::core::primitive::u32), setup);
        let item = move |at: &Expr| parse_quote!(#borrow #list[#at as ::core::primitive::usize]);
        Run { start, end, item: Box::new(item) }
    }

    /// `run` after the adapter `call`, which is no `zip`.
    pub(super) fn adapted_run(
        &mut self,
        run: Run,
        call: &ExprMethodCall,
        setup: &mut TokenStream,
    ) -> Option<Run> {
        let Run { start, end, item } = run;
        let (first, past, len) = (start.clone(), end.clone(), quote!((#end - #start)));
        // A count of more than `u32::MAX` does what that does.
        let count = call.args.first().map(|count| {
            let (name, wide) = (self.fresh("count"), quote!(::core::primitive::usize));
            setup.extend(self.source(quote!(let #name: #wide = #count;)));
            let most = quote!(::core::primitive::u32::MAX as #wide);
            self.position_at(&parse_quote!(#name.min(#most) as ::core::primitive::u32), setup)
        });
        let mut bound = |expr: Expr| self.position_at(&expr, setup);
        let (start, end, item): (_, _, Item) = match (call.method.to_string().as_str(), count) {
            ("copied" | "cloned", None) => {
                let adapter = call.method.clone();
                (start, end, Box::new(move |at| copy_of(&item(at), &adapter)))
            }
            ("enumerate", None) => {
                let count =
                    move |at: &Expr| parse_quote!((#at - #first) as ::core::primitive::usize);
                (start, end, paired(Box::new(count), item))
            }
            ("rev", None) => {
                let last = bound(parse_quote!(#first + #past - 1));
                (start, end, Box::new(move |at| item(&parse_quote!(#last - #at))))
            }
            ("take", Some(most)) => (start, bound(parse_quote!(#first + #most.min(#len))), item),
            ("skip", Some(count)) => (bound(parse_quote!(#first + #count.min(#len))), end, item),
            ("step_by", Some(step)) => {
                let steps = bound(parse_quote!(#len / #step + (#len % #step).min(1)));
                let item = move |at: &Expr| item(&parse_quote!(#first + #at * #step));
                (bound(parse_quote!(0)), steps, Box::new(item))
            }
            _ => {
                self.refuse_adapter(call);
                return None;
            }
        };
        Some(Run { start, end, item })
    }

    pub(super) fn zipped_runs(&mut self, left: Run, right: Run, setup: &mut TokenStream) -> Run {
        let (Run { start, end, item }, Run { start: other_start, end: other_end, item: other }) =
            (left, right);
        let shorter = parse_quote!(#start + (#end - #start).min(#other_end - #other_start));
        let (end, first) = (self.position_at(&shorter, setup), start.clone());
        let other = move |at: &Expr| other(&parse_quote!(#at - #first + #other_start));
        Run { start, end, item: paired(item, Box::new(other)) }
    }

    /// `subject`, with each item that it reads from a table or a list fetched once, in `body`.
    pub(super) fn fetched(&mut self, subject: &Expr, body: &mut TokenStream) -> Expr {
        let is_read = match ungrouped(subject) {
            Expr::Tuple(tuple) => {
                let parts = vec_of(tuple.elems.iter().map(|part| self.fetched(part, body)));
                return parse_quote!((#(#parts,)*));
            }
            Expr::Reference(reference) if reference.mutability.is_none() => {
                let inner = self.fetched(&reference.expr, body);
                return parse_quote!(&#inner);
            }
            Expr::MethodCall(call) => self.is_table(&call.receiver),
            Expr::Index(element) => self.is_list(&element.expr),
            _ => false,
        };
        if !is_read {
            return subject.clone();
        }
        let name = self.fresh("item");
        body.extend(quote!(let #name = #subject;));
        parse_quote!(#name)
    }
}
