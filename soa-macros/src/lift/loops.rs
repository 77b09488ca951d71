//! `for`, `while` and `loop`.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprForLoop, ExprLoop, ExprWhile, Label, Pat};

use super::analysis::{block_expr, has_break_or_continue, has_exit, ungrouped};
use super::constants::{Constant, arithmetic};
use super::exits::{Frame, FrameKind};
use super::matches::has_let;
use super::ranges::Range;
use super::{Binding, Lifter};
use crate::listing::vec_of;
use crate::paths::private_at;

/// A loop with literal bounds is unrolled up to this many rounds, even if nothing needs its counter
/// as a constant; and is never unrolled beyond the second number, even if something does.
const ALWAYS_UNROLLED: u64 = 4;
const NEVER_UNROLLED: u64 = 1024;

/// Only rustc knows the length of an array. The loops inside one over an array take it to be this.
const USUAL_LEN: usize = 8;

impl Lifter<'_> {
    pub(super) fn for_loop(&mut self, for_loop: &ExprForLoop) -> TokenStream {
        let Some(range) = Range::parse(&for_loop.expr) else {
            let ExprForLoop { label, pat, expr, body, .. } = for_loop;
            return self.in_loop_head(Some(body), |this| {
                this.iterate(
                    expr,
                    label.as_ref(),
                    quote!(),
                    |_, item| quote!(let #pat = #item; #body),
                )
            });
        };
        let len = range.literal_len();
        let steps = range.adapters.iter().filter_map(|(_, step)| *step);
        let bounds = vec_of([range.start, range.end].into_iter().chain(steps));
        let is_constant = bounds.iter().all(|bound| self.is_constant_bound(bound));
        if is_constant && len.is_none_or(|len| len <= NEVER_UNROLLED) {
            // GPU code has a copy of the body for each round, so this is worth it only if the counter is needed.
            let (errors, counter) = (self.errors.len(), self.names_made);
            let lifted = self.constant_loop(for_loop, &range, counter, None);
            if self.needed_counters.contains(&counter)
                || len.is_some_and(|len| len <= ALWAYS_UNROLLED)
            {
                return lifted;
            }
            self.errors.truncate(errors);
        }
        // With a counter that indexes no array, a `len()` may well be a record's own method.
        if bounds.iter().all(|bound| self.is_constant(bound))
            && !has_exit(&block_expr(&for_loop.body))
        {
            return self.rolled_loop(for_loop, &range);
        }
        self.varying_for(for_loop, &range)
    }

    /// A loop over constant positions in the array whose `Rounds` are in the variable `array`.
    pub(super) fn array_loop(&mut self, for_loop: &ExprForLoop, array: &Ident) -> TokenStream {
        let range = Range::parse(&for_loop.expr).expect("the macro wrote the range");
        self.constant_loop(for_loop, &range, self.names_made, Some(array))
    }

    /// The array, if `bound` is `array.len()`.
    fn array_of_len<'e>(&self, bound: &'e Expr) -> Option<&'e Expr> {
        let Expr::MethodCall(call) = ungrouped(bound) else { return None };
        let is_handle = matches!(self.binding(&call.receiver), Some(Binding::Handle))
            || self.is_list(&call.receiver);
        (call.method == "len" && call.args.is_empty() && !is_handle).then_some(&call.receiver)
    }

    fn is_constant_bound(&self, bound: &Expr) -> bool {
        match arithmetic(bound) {
            Some((left, _, right)) => self.is_constant_bound(left) && self.is_constant_bound(right),
            None => self.is_constant(bound) || self.array_of_len(bound).is_some(),
        }
    }

    fn constant_bound(&mut self, bound: &Expr) -> TokenStream {
        if self.is_constant(bound) {
            return self.constant_value(bound);
        }
        if let Some((left, name, right)) = arithmetic(bound) {
            let (left, right) = (self.constant_bound(left), self.constant_bound(right));
            let soa = &self.soa;
            let cx = &self.cx;
            let result = quote!(#soa::constant::Constants(#left, #right).#name(#cx));
            return if name == "div" { self.or_fault(&result) } else { result };
        }
        let place = self.place(self.array_of_len(bound).unwrap_or(bound));
        let (soa, path) = (private_at(bound.span()), &place.path);
        place.after_prelude(quote_spanned!(bound.span()=> #soa::array_len(&#path)))
    }

    /// The `Steps` of a range with constant bounds.
    fn steps(&mut self, range: &Range<'_>) -> TokenStream {
        let (soa, cx, inclusive) = (self.soa.clone(), self.cx.clone(), range.inclusive);
        let (start, end) = (self.constant_bound(range.start), self.constant_bound(range.end));
        let mut steps = quote!(#soa::Steps::new(#cx, #start, #end, #inclusive));
        for (adapter, step) in &range.adapters {
            let step = step.map(|step| self.constant_bound(step));
            steps.extend(quote!(.#adapter(#cx, #step)));
        }
        steps
    }

    fn constant_loop(
        &mut self,
        for_loop: &ExprForLoop,
        range: &Range<'_>,
        counter: usize,
        array: Option<&Ident>,
    ) -> TokenStream {
        let (soa, cx, inclusive) = (self.soa.clone(), self.cx.clone(), range.inclusive);
        let (name, steps, values) = (self.fresh("counter"), self.fresh("steps"), self.steps(range));
        let mut counters =
            [vec![counter], self.counters_in(range.start), self.counters_in(range.end)].concat();
        for step in range.adapters.iter().filter_map(|(_, step)| *step) {
            counters.extend(self.counters_in(step));
        }
        let interval = self.interval(range.start).zip(self.interval(range.end));
        let interval = interval.map(|(start, end)| quote!(#start.up_to(#end, #inclusive)));
        let outer = vec_of(self.unrolled.iter().map(|rounds| quote!(#soa::copies(#rounds))));
        let copies = quote!(1 #(* #outer)*);
        let is_over_size = self.is_of_matrices && interval.is_none();
        let rounds = interval.as_ref().map(|interval| quote!(#interval.rounds(#copies)));
        let bound = match (&interval, ungrouped(range.end)) {
            (Some(_), _) => quote!({ #rounds }),
            (None, Expr::Path(path))
                if self.usize_parameters.iter().any(|name| path.path.is_ident(name)) =>
            {
                quote!(#path)
            }
            (None, _) => quote!(0),
        };

        let outer_loops = self.unrolled.len();
        self.unrolled.extend(array.map(|_| USUAL_LEN.to_token_stream()).or(rounds));
        let masks = has_break_or_continue(&block_expr(&for_loop.body));
        let (whole, round) = self.loop_frames(for_loop.label.as_ref(), masks, |this| {
            this.bind(&name, Binding::Constant(Constant { counters, interval }));
            this.round(Some((&for_loop.pat, &name)), &for_loop.body)
        });
        self.unrolled.truncate(outer_loops);
        let exits = whole.targeted || whole.crossed;
        let arguments = quote!(#cx, #steps, #exits, #[inline(always)] |#name| { #round });
        let repeat = match array {
            Some(array) => quote!(#soa::Rounds::repeat::<{ #copies }, _>(#array, #arguments);),
            None if is_over_size => {
                quote!(#soa::repeat_over_size::<#bound, _>(#arguments);)
            }
            None => quote!(#soa::repeat::<#bound, _, _>(#arguments);),
        };
        let lifted = self.loop_scope(&whole, &repeat);
        quote!({ let #steps = #values; #lifted })
    }

    /// A loop with constant bounds, which no row leaves, and whose counter need not be a constant.
    fn rolled_loop(&mut self, for_loop: &ExprForLoop, range: &Range<'_>) -> TokenStream {
        let (name, steps) = (self.fresh("counter"), self.steps(range));
        let (_, round) = self.loop_frames(for_loop.label.as_ref(), false, |this| {
            this.bind(&name, Binding::Fixed);
            this.round(Some((&for_loop.pat, &name)), &for_loop.body)
        });
        let (soa, cx) = (&self.soa, &self.cx);
        quote!(#soa::repeat_rolled(#cx, #steps, #[inline(always)] |#name| { #round }))
    }

    fn varying_for(&mut self, for_loop: &ExprForLoop, range: &Range<'_>) -> TokenStream {
        let (soa, cx, inclusive) = (self.soa.clone(), self.cx.clone(), range.inclusive);
        let (name, state) = (self.fresh("counter"), self.fresh("range"));
        let (start, end) = (self.value(range.start), self.value(range.end));
        let mut adapters = TokenStream::new();
        for (adapter, step) in &range.adapters {
            let step = step.map(|step| self.value(step));
            adapters.extend(quote!(.#adapter(#cx, #step)));
        }
        let initial = if adapters.is_empty() && !inclusive {
            quote!(#soa::Counter::new(#cx, #start, #end))
        } else {
            quote!(#soa::Stepper::new(#cx, #start, #end, #inclusive) #adapters .start(#cx))
        };
        let lifted = self.varying_loop(for_loop.label.as_ref(), |this| {
            let proceed = this.proceed_if(&quote!(#state.more(#cx)));
            this.bind(&name, Binding::Fixed);
            let body = this.round(Some((&for_loop.pat, &name)), &for_loop.body);
            quote!(#proceed let #name = #state.advance(#cx); #body)
        });
        quote!({ let mut #state = #initial; #lifted })
    }

    pub(super) fn while_loop(&mut self, while_loop: &ExprWhile) -> TokenStream {
        let ExprWhile { label, cond, body, .. } = while_loop;
        if has_let(cond) {
            return self.endless_loop(&parse_quote!(#label loop { if #cond #body else { break } }));
        }
        self.varying_loop(while_loop.label.as_ref(), |this| {
            let test = this.value(&while_loop.cond);
            let (proceed, body) = (this.proceed_if(&test), this.round(None, &while_loop.body));
            quote!(#proceed #body)
        })
    }

    pub(super) fn endless_loop(&mut self, endless: &ExprLoop) -> TokenStream {
        self.varying_loop(endless.label.as_ref(), |this| this.round(None, &endless.body))
    }

    /// The user's code of one round, after binding its counter.
    fn round(&mut self, counter: Option<(&Pat, &Ident)>, body: &Block) -> TokenStream {
        let bind = counter.map(|(pattern, name)| quote!(let #pattern = #name;));
        self.in_loop_head(None, |this| this.statement(&parse_quote!({ #bind #body })))
    }

    /// Ends the loop for the rows that fail `test`. Comes first in a round.
    fn proceed_if(&mut self, test: &TokenStream) -> TokenStream {
        let (jump, whole) = (self.jump(), self.frames.len() - 2);
        self.frames[whole].targeted = true;
        self.frames[whole + 1].crossed = true;
        let (soa, cx, scope, name) =
            (&self.soa, &self.cx, &self.frames[whole].scope, crate::paths::local("test"));
        quote!(let #name = #test; if !#soa::proceed_if(#cx, #name, &mut #scope) { #jump; })
    }

    fn varying_loop(
        &mut self,
        label: Option<&Label>,
        lift: impl FnOnce(&mut Self) -> TokenStream,
    ) -> TokenStream {
        let (whole, round) = self.loop_frames(label, true, lift);
        let (soa, cx) = (&self.soa, &self.cx);
        let rounds = quote! {
            #soa::Domain::begin_loop(#cx);
            loop {
                #round
                if !#soa::Domain::again(#cx) { break; }
            }
        };
        let lifted = self.loop_scope(&whole, &rounds);
        let never_ends = (!whole.targeted).then(|| self.jump());
        quote!({ #lifted #never_ends })
    }

    /// The loop's frame, and the code of one round in the scope that `continue` leads to the end of.
    fn loop_frames(
        &mut self,
        label: Option<&Label>,
        masks: bool,
        lift: impl FnOnce(&mut Self) -> TokenStream,
    ) -> (Frame, TokenStream) {
        self.in_frame(FrameKind::Loop, label, |this| {
            if !masks {
                this.frame_masks_nothing();
            }
            let (round, body) = this.in_frame(FrameKind::Round, label, |this| {
                this.frame_masks_nothing();
                lift(this)
            });
            let label = &round.label;
            this.in_scope(&round, &quote!(#label: { #body }))
        })
    }

    fn in_scope(&self, frame: &Frame, code: &TokenStream) -> TokenStream {
        if !frame.targeted {
            return code.clone();
        }
        let (soa, cx, Frame { scope, crossed, .. }) = (&self.soa, &self.cx, frame);
        quote! {
            let mut #scope = #soa::Domain::open(#cx);
            #code
            #soa::Domain::close(#cx, #scope, #crossed);
        }
    }

    /// `rounds` in the scope that `break` leads to the end of, and then the loop's value.
    fn loop_scope(&mut self, whole: &Frame, rounds: &TokenStream) -> TokenStream {
        let jump = vec_of(whole.crossed.then(|| self.jump()));
        let (soa, cx, rounds) = (&self.soa, &self.cx, self.in_scope(whole, rounds));
        let result = whole.has_result.then_some(&whole.result);
        let result = result.as_slice();
        quote! {
            #(let mut #result = #soa::unassigned(#cx);)*
            #rounds
            #(if !#soa::Domain::any(#cx) { #jump; })*
            #(#soa::read(#cx, #result))*
        }
    }
}
