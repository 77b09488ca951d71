//! What consumes an iterator or builds an array. A closure is written out in the loop that calls it.

use proc_macro2::{Ident, TokenStream};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, ReturnType};

use super::analysis::{is_capitalised, ungrouped};
use super::exits::FrameKind;
use super::types::type_argument;
use super::variants::Constructor;
use super::{Binding, Lifter};
use crate::listing::vec_of;
use crate::paths::private_at;

impl Lifter<'_> {
    /// Whether `expr` is a closure, or the name of a function.
    pub(super) fn is_function(&self, expr: &Expr) -> bool {
        match ungrouped(expr) {
            _ if Constructor::of_function(expr) == Constructor::Some => true,
            Expr::Path(name) if self.binding(expr).is_none() => {
                name.path.segments.last().is_some_and(|last| !is_capitalised(&last.ident))
            }
            other => matches!(other, Expr::Closure(_)),
        }
    }

    /// A plain expression for `function(arguments)`.
    pub(super) fn apply(&mut self, function: &Expr, arguments: &[Expr]) -> Expr {
        let Expr::Closure(closure) = ungrouped(function) else {
            return parse_quote!(#function(#(#arguments),*));
        };
        if let Some(keyword) = closure.capture {
            self.errors.once(
                keyword,
                "in a kernel, a closure that copies a `let mut` needs a name; bind it with `let` first, or remove `move`",
            );
        }
        let (inputs, body) = (closure.inputs.iter().zip(arguments), &closure.body);
        let inputs = inputs.map(|(pattern, argument)| quote!(let #pattern = #argument;));
        let inputs = vec_of(inputs);
        let ReturnType::Type(_, ty) = &closure.output else {
            return parse_quote!({ #(#inputs)* #body });
        };
        let result = self.fresh("result");
        parse_quote!({ #(#inputs)* let #result: #ty = #body; #result })
    }

    /// A method of an iterator that is no adapter.
    pub(super) fn consume(&mut self, call: &ExprMethodCall) -> TokenStream {
        let (soa, total) = (self.soa.clone(), self.fresh("total"));
        let (method, arguments) = (call.method.to_string(), vec_of(&call.args));
        let start = match (method.as_str(), &arguments[..]) {
            ("sum", []) => quote!(#soa::constant::empty_sum()),
            ("product", []) => quote!(#soa::constant::empty_product()),
            ("count", []) => quote!(0_usize),
            ("fold", [start, _]) => quote!(#start),
            ("any", [_]) => quote!(false),
            ("all", [_]) => quote!(true),
            ("for_each", [_]) => quote!(()),
            _ => {
                self.refuse_adapter(call);
                return quote!(());
            }
        };
        let has_type = ["sum", "product", "fold"].contains(&method.as_str());
        let ty = vec_of(type_argument(call.turbofish.as_ref(), 0).filter(|_| has_type));
        // A start that may have or see an effect is evaluated after the iterator, as in Rust.
        let is_late = method == "fold" && !self.is_constant(arguments[0]);
        let (declaration, start) = if is_late {
            (quote!(let mut #total #(: #ty)*;), quote!(#total = #start;))
        } else {
            (quote!(let mut #total #(: #ty)* = #start;), quote!())
        };
        let accumulate = |term: &Expr| -> Expr {
            if method == "sum" {
                parse_quote!(#total += #term)
            } else {
                parse_quote!(#total *= #term)
            }
        };
        // A last `map` may give a reference, which is known only inside its closure.
        let (mut iterator, mut last_map) = (&*call.receiver, None);
        if let ("sum" | "product", Expr::MethodCall(map)) = (method.as_str(), ungrouped(iterator))
            && let Some(Expr::Closure(closure)) = map.args.first().map(ungrouped)
            && map.method == "map"
            && map.turbofish.is_none()
            && matches!(closure.output, ReturnType::Default)
        {
            let body = accumulate(&closure.body).into();
            (iterator, last_map) =
                (&map.receiver, Some(Expr::Closure(syn::ExprClosure { body, ..closure.clone() })));
        }
        let round = |this: &mut Self, item: &Expr| {
            let Some(function) = last_map.as_ref().or(arguments.last().copied()) else {
                let step =
                    if method == "count" { parse_quote!(#total += 1) } else { accumulate(item) };
                return quote!(#step;);
            };
            let inputs = [parse_quote!(#total), item.clone()];
            let result = this.apply(function, &inputs[usize::from(method != "fold")..]);
            match method.as_str() {
                "any" => quote!(if #result { #total = true; break; }),
                "all" => quote!(if !#result { #total = false; break; }),
                "fold" => quote!(#total = #result;),
                _ => quote!(#result;),
            }
        };
        self.scoped(|this| {
            let declaration = this.source(declaration);
            let lifted = this.iterate(iterator, None, start, round);
            let total = this.value(&parse_quote!(#total));
            quote!({ #declaration (#lifted); #total })
        })
    }

    /// `std::array::from_fn(function)`, whose lifted type may be known to be `ty`.
    pub(super) fn array_from_fn(
        &mut self,
        function: &Expr,
        ty: Option<TokenStream>,
    ) -> TokenStream {
        let (soa, cx, built, ty) =
            (self.soa.clone(), self.cx.clone(), self.fresh("built"), vec_of(ty));
        let filled = self.scoped(|this| this.fill(&built, None, function));
        quote!({ let mut #built #(: #ty)* = #soa::unassigned_array(#cx); #filled #soa::read(#cx, #built) })
    }

    /// `receiver.map(function)`. Only its type tells an array from an `Option`, which is taken as an
    /// array of one element that some rows skip.
    pub(super) fn map(
        &mut self,
        receiver: &Expr,
        function: &Expr,
        ty: Option<TokenStream>,
    ) -> TokenStream {
        let (soa, cx, ty) = (private_at(receiver.span()), self.cx.clone(), vec_of(ty));
        let [built, items, state] = self.fresh_names(["built", "items", "state"]);
        self.scoped(|this| {
            let mut setup = TokenStream::new();
            let whole = this.evaluated(&this.behind_name(receiver), &mut setup);
            let binding = this.binding(&parse_quote!(#whole)).cloned().unwrap_or(Binding::Fixed);
            this.bind(&items, binding);
            this.erased.names.extend(this.is_erased(receiver).then(|| items.clone()));
            let (frame, filled) = this.in_frame(FrameKind::Arm, None, |this| {
                this.fill(&built, Some(&parse_quote!(#items)), function)
            });
            let label = frame.label;
            quote_spanned!(receiver.span()=> {
                #setup
                let #whole = #whole.__soa_copied();
                let #items = #soa::Mapped::<__D>::items(#whole);
                let mut #built #(: #ty)* = #soa::unassigned_array(#cx);
                let #state = #soa::Mapped::enter(&#whole, #cx);
                if #state.1 { #label: { #filled } }
                #soa::Refilled::leave(&#whole, #cx, #state.0, #built)
            })
        })
    }

    /// Sets each element of the array `built` to `function` of that of `array`, or of its position.
    fn fill(&mut self, built: &Ident, array: Option<&Expr>, function: &Expr) -> TokenStream {
        self.bind(built, Binding::Variable { depth: self.depth() });
        let (source, mut setup) =
            (array.cloned().unwrap_or_else(|| parse_quote!(&mut #built)), quote!());
        let Some(sequence) = self.elements(&source, &mut setup) else { return quote!() };
        let lifted = self.walk(&sequence, None, |this, at| {
            let input = if array.is_some() { (sequence.item)(at) } else { at.clone() };
            let element = this.apply(function, &[input]);
            quote!(#built[#at] = #element;)
        });
        let (soa, rounds) = (&self.soa, &sequence.rounds);
        quote!(#setup #soa::Rounds::fit(#rounds, &#built); (#lifted);)
    }
}
