//! Patterns, rewritten as tests and `let`s of plain Rust, which is then lifted.

use proc_macro2::{Ident, TokenStream};
use syn::punctuated::Punctuated;
use syn::{Expr, Index, Member, Pat, PatIdent, Path, RangeLimits, Token};

use super::analysis::{is_capitalised, names_in, ungrouped};
use super::constants::Constant;
use super::constraints::MUST_BE_STRUCT;
use super::subjects::{Borrow, peel};
use super::variants::{Constructor, field_of, path_of, variant_test};
use super::{Binding, Lifter};
use crate::listing::vec_of;

/// What the names in a [split](Lifter::split) start with.
const PART: &str = "part";

/// What matching a pattern against a subject comes to.
#[derive(Default)]
pub struct Matching {
    /// Whether a constant is the right variant, or a slice or a list of the right length. Only then can the
    /// other tests be made.
    shapes: Vec<Expr>,
    /// All of these hold if it matches.
    tests: Vec<Expr>,
    /// Factors whose product is the number of alternatives that match.
    counts: Vec<Expr>,
    has_alternatives: bool,
    /// Statements that only rustc looks at.
    checks: TokenStream,
    /// A `let` for each name that it binds.
    lets: TokenStream,
    /// Whether the pattern always matches, so that a name in it cannot be a const.
    irrefutable: bool,
}

impl Matching {
    pub fn test(&self) -> Expr {
        let mut tests = self.tests.iter().cloned();
        let first = tests.next().unwrap_or_else(|| parse_quote!(true));
        let (shapes, all) =
            (&self.shapes, tests.fold(first, |all, test| parse_quote!(#all & #test)));
        if shapes.is_empty() { all } else { parse_quote!(#(#shapes &&)* #all) }
    }

    pub fn can_fail(&self) -> bool {
        !self.tests.is_empty() || !self.shapes.is_empty()
    }

    /// The statements that bind its names.
    pub fn bindings(&self) -> TokenStream {
        let Self { checks, lets, .. } = self;
        quote!(#checks #lets)
    }

    /// In how many ways it matches, as a `u32`, if that can be more than one.
    pub fn ways(&self) -> Option<Expr> {
        self.has_alternatives.then(|| self.count())
    }

    fn count(&self) -> Expr {
        let Self { shapes, counts, .. } = self;
        let product: Expr = parse_quote!(1_u32 #(* #counts)*);
        if shapes.is_empty() {
            product
        } else {
            parse_quote!(if #(#shapes)&&* { #product } else { 0 })
        }
    }

    fn require(&mut self, test: Expr) {
        self.counts.push(parse_quote!(#test as ::core::primitive::u32));
        self.tests.push(test);
    }
}

/// Whether `pattern` is one that [`Lifter::split`] made.
pub fn is_split(pattern: &Pat) -> bool {
    let is_part = |name: &Ident| name.to_string().starts_with(&format!("__{PART}"));
    matches!(pattern, Pat::Tuple(_) | Pat::Slice(_)) && names_in(pattern).iter().any(is_part)
}

/// `operand` without its mark, if it is a variant or a const of a pattern. Matching that does not
/// call the `==` of its type.
pub fn as_pattern(operand: &Expr) -> Option<Expr> {
    let Expr::Path(path) = ungrouped(operand) else { return None };
    let is_marked = path.attrs.iter().any(|attribute| attribute.path().is_ident("__pattern"));
    is_marked.then(|| Expr::Path(syn::ExprPath { attrs: Vec::new(), ..path.clone() }))
}

/// Whether `pattern` is `..` or `name @ ..`.
fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }) => is_rest(inner),
        _ => matches!(pattern, Pat::Rest(_)),
    }
}

/// The elements of a pattern, if each has a position that is counted from the start.
fn leading(elements: &Punctuated<Pat, Token![,]>) -> Option<Vec<(Index, &Pat)>> {
    let len = elements.len() - usize::from(matches!(elements.last(), Some(Pat::Rest(_))));
    let leading = (0..len).map(Index::from).zip(elements);
    leading.map(|part| (!is_rest(part.1)).then_some(part)).collect()
}

impl Lifter<'_> {
    pub(super) fn matching(
        &mut self,
        pattern: &Pat,
        subject: &Expr,
        irrefutable: bool,
    ) -> Matching {
        let mut matching = Matching { irrefutable, ..Matching::default() };
        self.add_pattern(pattern, subject, &mut matching);
        matching
    }

    /// Only its case tells a const or a variant from a new name, unless a local has that name too.
    fn names_a_const(&self, pattern: &PatIdent) -> bool {
        let name = &pattern.ident;
        is_capitalised(name)
            && pattern.mutability.is_none()
            && pattern.subpat.is_none()
            && self.binding(&parse_quote!(#name)).is_none()
    }

    fn equals(&self, value: &Expr, pattern: &Pat) -> Expr {
        if self.is_constant(value) {
            // This stays plain Rust, in which an enum need not have `==`.
            return parse_quote!(match #value { #pattern => true, _ => false });
        }
        match pattern {
            Pat::Lit(_) => parse_quote!(#value == #pattern),
            _ if let Some(path) =
                path_of(pattern).filter(|path| Constructor::of(path) == Constructor::None) =>
            {
                variant_test(pattern, &path, value)
            }
            _ => parse_quote!(#value == #[__pattern] #pattern),
        }
    }

    /// Whether the macro cannot take `path` for a struct's, as a pattern of a varying subject.
    fn may_be_variant(path: &Path, borrow: Borrow, matching: &Matching) -> bool {
        // To ask the type, all of a struct would have to be borrowed.
        Constructor::of(path) != Constructor::Unknown
            || (!matching.irrefutable && borrow != Borrow::Exclusive)
    }

    /// The part of `subject` that is the field `member` of what `path` names.
    fn field(&self, subject: &Expr, path: &Path, member: &Member, matching: &Matching) -> Expr {
        let (borrow, value) = peel(subject);
        let field = match (self.is_constant(value), Constructor::of(path)) {
            // A constant has the field only if it is that variant. Once lifted, it has all.
            (true, Constructor::Some | Constructor::Variant) => {
                field_of(&parse_quote!({ (); #value }), path, member, borrow)
            }
            (false, _) if Self::may_be_variant(path, borrow, matching) => {
                field_of(value, path, member, borrow)
            }
            _ => parse_quote!(#value.#member),
        };
        parse_quote!(#borrow #field)
    }

    /// What `pattern` says of `subject` itself, and not of its parts.
    fn add_shape(&self, pattern: &Pat, subject: &Expr, matching: &mut Matching) {
        let (borrow, value) = peel(subject);
        let shape = match pattern {
            Pat::Struct(syn::PatStruct { path, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { path, .. }) => {
                if self.is_constant(value) {
                    quote!(#path { .. })
                } else if Self::may_be_variant(path, borrow, matching) {
                    return matching.require(variant_test(pattern, path, value));
                } else {
                    let name = quote::format_ident!("{MUST_BE_STRUCT}");
                    return matching.checks.extend(quote!(#name!(#path, #value);));
                }
            }
            Pat::Slice(slice) if self.is_constant(value) => {
                let parts = slice
                    .elems
                    .iter()
                    .map(|part| if is_rest(part) { quote!(..) } else { quote!(_) });
                let parts = vec_of(parts);
                quote!([#(#parts),*])
            }
            _ => return,
        };
        matching.shapes.push(parse_quote!(match #value { #shape => true, _ => false }));
    }

    fn add_pattern(&mut self, pattern: &Pat, subject: &Expr, matching: &mut Matching) {
        let (borrow, value) = peel(subject);
        self.add_shape(pattern, subject, matching);
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => {}
            Pat::Paren(inner) => self.add_pattern(&inner.pat, subject, matching),
            Pat::Ident(name) if !matching.irrefutable && self.names_a_const(name) => {
                matching.require(self.equals(value, pattern));
            }
            Pat::Ident(PatIdent { by_ref: Some(keyword), .. }) => self
                .errors
                .on(keyword, "kernels have no `ref`; put `&` or `&mut` before the matched value"),
            Pat::Ident(binding) => {
                let (mutable, name) = (binding.mutability, &binding.ident);
                matching.lets.extend(quote!(let #mutable #name = #subject;));
                if let Some((_, inner)) = &binding.subpat {
                    self.add_pattern(inner, subject, matching);
                }
            }
            Pat::Lit(_) | Pat::Path(_) => matching.require(self.equals(value, pattern)),
            Pat::Range(range) => {
                let ends =
                    within(value, range.start.as_deref(), range.limits, range.end.as_deref());
                matching.require(ends);
            }
            Pat::Or(alternatives) => {
                let cases = alternatives.cases.iter();
                let cases = vec_of(cases.map(|case| self.matching(case, subject, false)));
                if cases.iter().any(|case| !case.lets.is_empty()) {
                    self.errors.on(
                        pattern,
                        "in a kernel, only the whole pattern of an arm can have alternatives that bind names; write an arm for each",
                    );
                }
                let tests = vec_of(cases.iter().map(Matching::test));
                let counts = vec_of(cases.iter().map(Matching::count));
                matching.tests.push(parse_quote!(#(#tests)|*));
                matching.counts.push(parse_quote!(#(#counts)+*));
                matching.has_alternatives = true;
                matching.checks.extend(cases.into_iter().map(|case| case.checks));
            }
            Pat::Reference(reference) => match ungrouped(subject) {
                Expr::Reference(inner) => self.add_pattern(&reference.pat, &inner.expr, matching),
                _ => self.add_pattern(&reference.pat, &parse_quote!(*#subject), matching),
            },
            Pat::Struct(record) => {
                for field in &record.fields {
                    let part = self.field(subject, &record.path, &field.member, matching);
                    self.add_pattern(&field.pat, &part, matching);
                }
            }
            Pat::Slice(slice) if self.is_list(value) => {
                self.add_list_pattern(&slice.elems, subject, matching);
            }
            Pat::Tuple(tuple) if let Expr::Tuple(parts) = value => {
                let rest = tuple.elems.iter().position(is_rest).unwrap_or(tuple.elems.len());
                let before = tuple.elems.iter().zip(&parts.elems).take(rest);
                let after = tuple.elems.iter().skip(rest + 1).rev().zip(parts.elems.iter().rev());
                for (element, part) in before.chain(after) {
                    self.add_pattern(element, &parse_quote!(#borrow #part), matching);
                }
            }
            Pat::TupleStruct(record) if self.refuses_variant(&record.path) => {}
            Pat::TupleStruct(record) if let Some(elements) = leading(&record.elems) => {
                for (index, element) in elements {
                    let part = self.field(subject, &record.path, &index.into(), matching);
                    self.add_pattern(element, &part, matching);
                }
            }
            Pat::Tuple(tuple) if let Some(elements) = leading(&tuple.elems) => {
                for (index, element) in elements {
                    self.add_pattern(element, &parse_quote!(#borrow #value.#index), matching);
                }
            }
            Pat::Slice(array)
                if let Some(elements) = leading(&array.elems)
                    && (borrow != Borrow::Exclusive || self.is_in_item(value))
                    // Only a pattern of Rust's own tells `from_fn` its length.
                    && (borrow != Borrow::None || array.elems.iter().any(is_rest)) =>
            {
                for (index, element) in elements {
                    self.add_pattern(element, &parse_quote!(#borrow #value[#index]), matching);
                }
            }
            Pat::Tuple(tuple) => self.split(&tuple.elems, |all| quote!((#all)), subject, matching),
            Pat::Slice(array) => self.split(&array.elems, |all| quote!([#all]), subject, matching),
            Pat::TupleStruct(_) => self.errors.on(
                pattern,
                "in a kernel, `..` comes last in a tuple struct; write `_` for each field",
            ),
            _ => self.errors.on(
                pattern,
                "kernels do not support this pattern; bind the value, and use its fields",
            ),
        }
    }

    /// `[a, b]`, `[first, rest @ ..]` and the like, on a row's list.
    fn add_list_pattern(
        &mut self,
        elements: &Punctuated<Pat, Token![,]>,
        subject: &Expr,
        matching: &mut Matching,
    ) {
        let ((borrow, list), rest) = (peel(subject), elements.iter().position(is_rest));
        let items = elements.len() - usize::from(rest.is_some());
        matching.shapes.push(match rest {
            Some(_) => parse_quote!(#list.len() >= #items),
            None => parse_quote!(#list.len() == #items),
        });
        for (nth, element) in elements.iter().enumerate() {
            let from_end = elements.len() - nth;
            let part = match rest {
                Some(rest) if nth == rest => {
                    parse_quote!(#borrow #list[#nth..#list.len() + 1 - #from_end])
                }
                Some(rest) if nth > rest => parse_quote!(#borrow #list[#list.len() - #from_end]),
                _ => parse_quote!(#borrow #list[#nth]),
            };
            self.add_pattern(element, &part, matching);
        }
    }

    /// Takes a tuple or an array apart with a pattern of Rust's own, which knows its length and can
    /// borrow several elements at once. `enclose` puts the brackets around that pattern.
    fn split(
        &mut self,
        elements: &Punctuated<Pat, Token![,]>,
        enclose: fn(TokenStream) -> TokenStream,
        subject: &Expr,
        matching: &mut Matching,
    ) {
        let (borrow, value) = peel(subject);
        let mut inner = Matching { irrefutable: matching.irrefutable, ..Matching::default() };
        let mut parts = TokenStream::new();
        for element in elements {
            if matches!(element, Pat::Wild(_) | Pat::Rest(_)) {
                parts.extend(quote!(#element,));
                continue;
            }
            let (name, rest) = (self.fresh(PART), is_rest(element).then(|| quote!(@ ..)));
            parts.extend(quote!(#name #rest,));
            let binding = match borrow {
                Borrow::None if self.is_constant(value) => Binding::Constant(Constant {
                    counters: self.counters_in(value),
                    interval: None,
                }),
                Borrow::None => Binding::Fixed,
                Borrow::Shared => Binding::Shared,
                Borrow::Exclusive => Binding::Exclusive,
            };
            self.bind(&name, binding);
            self.erased
                .names
                .extend((borrow == Borrow::None && self.is_erased(value)).then(|| name.clone()));
            let part = self.named_subject(&name);
            self.add_pattern(element, &part, &mut inner);
        }
        let (parts, test, bindings) = (enclose(parts), inner.test(), &inner.lets);
        if !inner.checks.is_empty() {
            let checks = &inner.checks;
            matching.checks.extend(quote!(if false { let #parts = #subject; #checks }));
        }
        if inner.can_fail() {
            let count = inner.count();
            matching.tests.push(parse_quote!({ let #parts = #subject; #test }));
            matching.counts.push(parse_quote!({ let #parts = #subject; #count }));
            matching.has_alternatives |= inner.has_alternatives;
        }
        if !bindings.is_empty() {
            matching.lets.extend(quote!(let #parts = #subject; #bindings));
        }
    }
}

/// Whether `value` lies between the ends of a range.
pub fn within(value: &Expr, start: Option<&Expr>, limits: RangeLimits, end: Option<&Expr>) -> Expr {
    let start = start.map(|start| parse_quote!(#start <= #value));
    let end = end.map(|end| match limits {
        RangeLimits::Closed(_) => parse_quote!(#value <= #end),
        RangeLimits::HalfOpen(_) => parse_quote!(#value < #end),
    });
    Matching { tests: vec_of(start.into_iter().chain(end)), ..Matching::default() }.test()
}
