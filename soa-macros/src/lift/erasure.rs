//! Shared references that a lifted function holds as copies, such as the one in an `Option<&T>`.
//!
//! What a `&` points to cannot change, so a copy is as good. The macro sees no types, so it only
//! tracks which expressions *may* hold such a copy, and calls those **erased**. On them `*` does
//! nothing, and as an argument they are borrowed or not as the function asks. Both are harmless for
//! an expression that never held a reference. An operator does tell the two apart, and so
//! [asks rustc](super::operand_forms).

use std::cell::Cell;

use proc_macro2::Ident;
use syn::{Expr, ExprMethodCall, Member, Type, UnOp};

use super::analysis::{bare_name, count, ungrouped};
use super::iterators::is_iterator;
use super::subjects::{Borrow, peel};
use super::variants::Constructor;
use super::{Binding, Lifter};
use crate::listing::{is_among, vec_of};
use crate::walk::visit_mut::{self, VisitMut};

/// The methods of iterators whose result is an item, if there is one.
const GIVE_AN_ITEM: [&str; 11] = [
    "find",
    "last",
    "max",
    "max_by",
    "max_by_key",
    "min",
    "min_by",
    "min_by_key",
    "next",
    "nth",
    "reduce",
];

/// The methods that take a value for an `Option` to hold or to give.
const TAKE_A_VALUE: [&str; 3] = ["replace", "then_some", "unwrap_or"];

/// The locals that are erased.
#[derive(Default)]
pub struct Erased {
    /// Their places among the bindings.
    pub positions: Vec<usize>,
    /// Names that the macro has made up, however often they are bound.
    pub names: Vec<Ident>,
    /// Whether anything else has been found to be erased.
    pub is_found: Cell<bool>,
}

impl Erased {
    /// Whether what has been lifted may hold a copy in place of a reference.
    pub fn is_any(&self) -> bool {
        self.is_found.get() || !self.names.is_empty()
    }
}

/// The `x` of `Some(x)`.
fn in_some(expr: &Expr) -> Option<&Expr> {
    let Expr::Call(call) = ungrouped(expr) else { return None };
    call.args.first().filter(|_| Constructor::of_function(&call.func) == Constructor::Some)
}

/// The `x` of `cmp::min(x, y)` or `cmp::max(x, y)`.
fn in_extreme(expr: &Expr) -> Option<&Expr> {
    let Expr::Call(call) = ungrouped(expr) else { return None };
    let Expr::Path(function) = ungrouped(&call.func) else { return None };
    let mut names = function.path.segments.iter().rev().map(|segment| &segment.ident);
    let is_extreme = is_among(names.next()?, &["max", "min"]) && names.next()? == "cmp";
    call.args.first().filter(|_| is_extreme)
}

/// `ty` without its shared references.
pub fn erased_type(ty: &Type) -> Type {
    struct Eraser;
    impl VisitMut for Eraser {
        fn visit_expr_mut(&mut self, _: &mut Expr) {}

        fn visit_type_mut(&mut self, ty: &mut Type) {
            visit_mut::visit_type_mut(self, ty);
            if let Type::Reference(syn::TypeReference { mutability: None, elem, .. }) = ty {
                *ty = (**elem).clone();
            }
        }
    }
    let mut ty = ty.clone();
    Eraser.visit_type_mut(&mut ty);
    ty
}

impl Lifter<'_> {
    pub(super) fn is_erased(&self, expr: &Expr) -> bool {
        match ungrouped(expr) {
            Expr::Reference(reference) => {
                reference.mutability.is_none() && self.is_erased(&reference.expr)
            }
            Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)) && self.is_erased(&unary.expr),
            Expr::Field(field) => self.is_erased(&field.base),
            Expr::Index(element) => self.is_erased(&element.expr),
            Expr::Tuple(tuple) => tuple.elems.iter().any(|part| self.holds_reference(part)),
            Expr::MethodCall(call) => {
                self.starts_erasure(expr)
                    || (!is_among(&call.method, &["cloned", "copied"])
                        && self.is_erased(&call.receiver))
            }
            Expr::Block(_) | Expr::If(_) | Expr::Match(_) => {
                count(expr, |inner| self.starts_erasure(inner)) > 0
            }
            other => self.starts_erasure(other),
        }
    }

    /// Whether `expr` is erased for a reason of its own, and not for what it is made of.
    fn starts_erasure(&self, expr: &Expr) -> bool {
        if let Some(name) = bare_name(expr) {
            let Erased { positions, names, .. } = &self.erased;
            return names.contains(name)
                || (!positions.is_empty()
                    && self.position(expr).is_some_and(|at| positions.contains(&at)));
        }
        let Expr::MethodCall(call) = ungrouped(expr) else {
            let held = in_some(expr).or_else(|| in_extreme(expr));
            return held.is_some_and(|value| self.holds_reference(value));
        };
        let gives_reference = match (call.method.to_string().as_str(), call.args.first()) {
            (method, _) if is_iterator(&call.receiver) => {
                method == "find_map"
                    || (GIVE_AN_ITEM.contains(&method) && self.yields_references(&call.receiver))
            }
            ("get", Some(_)) => !self.is_table(&call.receiver),
            ("as_ref" | "first" | "last", None) => true,
            ("then_some", Some(value)) => self.holds_reference(value),
            _ => false,
        };
        let is_erased = gives_reference && !self.is_constant(expr);
        self.erased.is_found.update(|before| before || is_erased);
        is_erased
    }

    /// Whether the items of `iterator` may have references in them.
    pub(super) fn yields_references(&self, iterator: &Expr) -> bool {
        let Expr::MethodCall(call) = ungrouped(iterator) else {
            return !self.is_table(iterator) && self.holds_reference(iterator)
                || self.is_list(iterator);
        };
        match call.method.to_string().as_str() {
            "iter" | "iter_mut" => !self.is_table(&call.receiver),
            "cloned" | "copied" | "map" | "range" => false,
            "filter_map" | "map_while" => true,
            "zip" => call.args.iter().chain([&*call.receiver]).any(|of| self.yields_references(of)),
            _ => self.yields_references(&call.receiver),
        }
    }

    /// Whether `expr` is a shared reference to a value, or is erased.
    pub(super) fn holds_reference(&self, expr: &Expr) -> bool {
        let (borrow, target) = peel(expr);
        let is_shared = borrow == Borrow::Shared
            || (borrow == Borrow::None && matches!(self.binding(target), Some(Binding::Shared)));
        (is_shared && !self.is_list(expr) && !self.is_table(expr)) || self.is_erased(expr)
    }

    /// `expr`, with a copy in place of each shared reference that it spells out.
    pub(super) fn erase(&self, expr: &Expr) -> Expr {
        self.erased.is_found.set(true);
        match ungrouped(expr) {
            Expr::Reference(reference) if reference.mutability.is_none() => {
                self.erase(&reference.expr)
            }
            Expr::Tuple(tuple) => {
                let parts = vec_of(tuple.elems.iter().map(|part| self.erase(part)));
                parse_quote!((#(#parts,)*))
            }
            name if matches!(self.binding(name), Some(Binding::Shared)) => parse_quote!(*#name),
            other => other.clone(),
        }
    }

    /// What a `let` binds in place of `value`, if the name is to be erased. One that is never
    /// assigned to can be a real reference.
    pub(super) fn erased_binding(&self, value: &Expr, is_mutable: bool) -> Option<Expr> {
        let is_erased =
            if is_mutable { self.holds_reference(value) } else { self.is_erased(value) };
        (is_erased && !self.is_constant(value) && !self.is_list(value)).then(|| self.erase(value))
    }

    /// Notes that the local `name` is erased from now on.
    pub(super) fn mark_erased(&mut self, name: &Expr) {
        let is_made_up = |name: &&Ident| {
            let text = name.to_string();
            text.starts_with("__") && text.ends_with(|last: char| last.is_ascii_digit())
        };
        match bare_name(name).filter(is_made_up) {
            Some(name) => self.erased.names.push(name.clone()),
            None => self.erased.positions.extend(self.position(name)),
        }
    }

    /// Whether a function may take the argument `expr` by reference, although it is a value here.
    pub(super) fn may_be_borrowed(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Reference(_) | Expr::Unary(_) | Expr::Tuple(_) => false,
            Expr::Field(field) if matches!(field.member, Member::Named(_)) => false,
            _ => self.is_erased(expr),
        }
    }

    /// `expr` without the references that it puts into an `Option`, or takes out, if it has any.
    pub(super) fn without_references(&self, expr: &Expr) -> Option<Expr> {
        let changed = |value: &Expr| {
            let is_spelled = |part: &Expr| self.holds_reference(part) && !self.is_erased(part);
            let (borrow, inner) = peel(value);
            let in_tuple = matches!(inner, Expr::Tuple(tuple) if tuple.elems.iter().any(|part| {
                is_spelled(part) || peel(part).0 == Borrow::Shared
            }));
            (in_tuple || borrow == Borrow::Shared || is_spelled(value)).then(|| self.erase(value))
        };
        match expr {
            Expr::Call(call) => {
                let args = [changed(in_some(expr)?)?].into_iter().collect();
                Some(Expr::Call(syn::ExprCall { args, ..call.clone() }))
            }
            Expr::MethodCall(call) if self.is_erased(expr) || self.is_erased(&call.receiver) => {
                let (receiver, method) = (&call.receiver, call.method.to_string());
                match (method.as_str(), call.args.first()) {
                    _ if is_iterator(receiver) => None,
                    ("copied", None) => Some((**receiver).clone()),
                    ("cloned", None) => {
                        Some(parse_quote_spanned!(call.method.span()=> #receiver.clone()))
                    }
                    (method, Some(value)) if TAKE_A_VALUE.contains(&method) => {
                        let args = [changed(value)?].into_iter().collect();
                        Some(Expr::MethodCall(ExprMethodCall { args, ..call.clone() }))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// `call`, with an argument that the method takes by value told from one that may be borrowed.
    pub(super) fn with_value_argument(&self, call: &ExprMethodCall) -> Option<ExprMethodCall> {
        let value = call.args.first().filter(|value| self.may_be_borrowed(ungrouped(value)))?;
        let copy: Expr = parse_quote!(*#value);
        let args = [copy].into_iter().collect();
        (call.method == "then_some").then(|| ExprMethodCall { args, ..call.clone() })
    }
}
