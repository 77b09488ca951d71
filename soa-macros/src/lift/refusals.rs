//! What people try that a kernel cannot do, and what to tell them.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Expr, Lit, Macro, Path, PathArguments, Stmt, Type};

use super::analysis::ungrouped;
use super::constraints::{HAS_TYPE, MUST_BE_STRUCT, SOME_TYPE};
use super::subjects::{Borrow, peel};
use super::{Binding, Lifter};
use crate::listing::vec_of;
use crate::type_names::{bare, in_option};

const NO_RESULT: &str =
    "kernels have no `Result`; use an `Option`, or an enum with `#[derive(Record)]`";
const NO_HEAP: &str = "kernels cannot allocate; use an array `[T; N]` and a count";
const NO_TEXT: &str = "kernels have no text; use a number, or an enum with `#[derive(Record)]`";

/// Why `ty` cannot be in a kernel, if its name tells.
pub fn type_refusal(ty: &Type) -> Option<&'static str> {
    let Type::Path(path) = bare(ty) else { return None };
    let last = path.path.segments.last()?;
    // A record of the user's may have one of these names too.
    match (last.ident.to_string().as_str(), &last.arguments) {
        ("Result", PathArguments::AngleBracketed(_)) => Some(NO_RESULT),
        _ if let Some(value) = in_option(ty) => match bare(value) {
            Type::Reference(_) => {
                Some("in a kernel, an `Option` holds a value and not a reference; remove the `&`")
            }
            _ => type_refusal(value),
        },
        ("Vec", PathArguments::AngleBracketed(_)) => Some(NO_HEAP),
        ("String" | "str" | "char", _) => Some(NO_TEXT),
        _ => None,
    }
}

impl Lifter<'_> {
    /// Reports `path` if it is a variant of `Result`.
    pub(super) fn refuses_variant(&mut self, path: &Path) -> bool {
        let refused = ["Ok", "Err"].iter().any(|variant| path.is_ident(variant));
        if refused {
            self.errors.once(path, NO_RESULT);
        }
        refused
    }

    /// Reports `expr` if its form shows that it has a type which no register holds.
    pub(super) fn refuses_value(&mut self, expr: &Expr) -> bool {
        let message = match expr {
            Expr::Lit(text) if matches!(text.lit, Lit::Str(_) | Lit::Char(_)) => NO_TEXT,
            Expr::Block(block) if let [Stmt::Expr(value, None)] = &block.block.stmts[..] => {
                return self.refuses_value(ungrouped(value));
            }
            Expr::Call(call) if let Expr::Path(function) = ungrouped(&call.func) => {
                let names = function.path.segments.iter().rev().take(2);
                let names = vec_of(names.map(|segment| segment.ident.to_string()));
                match vec_of(names.iter().map(String::as_str))[..] {
                    ["new", "Vec"] if call.args.is_empty() => NO_HEAP,
                    ["with_capacity", "Vec"] => NO_HEAP,
                    [_, "String"] => NO_TEXT,
                    _ => return self.refuses_variant(&function.path),
                }
            }
            _ => return false,
        };
        self.errors.once(expr, message);
        true
    }

    /// The value of `expr`, which is kept or handed on. A name for a `&mut` into an item is refused,
    /// since that would give a copy, and what is written through it would be lost.
    pub(super) fn kept_value(&mut self, expr: &Expr) -> TokenStream {
        if matches!(self.binding(ungrouped(expr)), Some(Binding::InItem(_)))
            && !self.references_to_item(expr).contains(&Borrow::Shared)
        {
            let message = "a kernel cannot keep a `&mut` to an item or an element; keep its index, \
                           or copy it with `*`";
            self.errors.once(expr, message);
        }
        self.value(expr)
    }

    /// Reports `expr` if it is plainly a reference, where a variable has to hold it.
    pub(super) fn refuse_reference(&mut self, expr: &Expr) {
        match ungrouped(expr) {
            Expr::Block(block) if let [Stmt::Expr(value, None)] = &block.block.stmts[..] => {
                self.refuse_reference(value);
            }
            other if self.is_reference(other) => {
                let message = "a kernel cannot choose between references or change one; use the value, not a reference to it";
                self.errors.once(other, message);
            }
            _ => {}
        }
    }

    /// Reports `value`, which is bound to `name`, if it is a tuple or an array with a reference in it.
    pub(super) fn refuse_tuple_of_references(&mut self, name: &Ident, value: &Expr) {
        let (Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. })) =
            ungrouped(value)
        else {
            return;
        };
        for part in elems {
            if self.is_reference(part) {
                let message = "a kernel cannot keep a `&mut` in a tuple, or any reference in an array; give each a name of its own";
                self.errors.once(
                    if name.to_string().starts_with("__") {
                        part.to_token_stream()
                    } else {
                        name.to_token_stream()
                    },
                    message,
                );
            }
            self.refuse_tuple_of_references(name, part);
        }
    }

    pub(super) fn is_reference(&self, expr: &Expr) -> bool {
        matches!(ungrouped(expr), Expr::Reference(_)) || self.borrow_of(expr) != Borrow::None
    }

    /// Reports `expr` if it is indexed, and is a table.
    pub(super) fn refuses_as_array(&mut self, expr: &Expr) -> bool {
        let table = peel(expr).1;
        let refused = matches!(self.binding(table), Some(Binding::Handle));
        if refused {
            let message = format!(
                "`{table}` is not an array; a row of `Rows` is `{table}.get(i)`, and some rows are `{table}.range(a..b)`",
                table = table.to_token_stream()
            );
            self.errors.instead_of_rustc(table, message);
        }
        refused
    }

    pub(super) fn macro_call(&mut self, call: &Macro) -> TokenStream {
        let name = call.path.segments.last().map(|last| last.ident.to_string());
        let message = match name.as_deref().unwrap_or_default() {
            // A kernel means what a release build does.
            "debug_assert" => return self.assertion(call, false),
            "debug_assert_eq" | "debug_assert_ne" => return self.assertion(call, true),
            MUST_BE_STRUCT => return self.must_be_struct(call),
            SOME_TYPE => return self.some_type(call),
            HAS_TYPE => return self.has_type(call),
            "assert" | "assert_eq" | "assert_ne" => {
                "kernels cannot panic; set a flag in the row, or write `debug_assert!`, which only \
                 the plain function checks"
            }
            "panic" | "unreachable" | "todo" | "unimplemented" => {
                "kernels cannot panic; set a flag in the row and `return`, or give any value"
            }
            "print" | "println" | "eprint" | "eprintln" | "dbg" => {
                "kernels cannot print; write the value to a field, and print that afterwards"
            }
            "vec" => NO_HEAP,
            "format" => NO_TEXT,
            _ => "kernels cannot see into this macro; write a `#[kernel_fn]` function",
        };
        self.unsupported(&call.path, message)
    }
}
