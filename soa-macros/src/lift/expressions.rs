//! Varying expressions.

use proc_macro2::TokenStream;
use quote::format_ident;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprBlock, ExprCast, ExprStruct, Member, Stmt, UnOp};

use super::analysis::{block_expr, diverges, is_harmless, ungrouped};
use super::operand_forms::Side;
use super::patterns::as_pattern;
use super::places::is_place;
use super::subjects::peel;
use super::variants::{Constructor, as_variant_test, filled};
use super::{Binding, Lifter};
use crate::listing::{is_among, vec_of};
use crate::paths::private_at;
use crate::type_names::type_name;

/// The function for an operator, and whether the operator assigns. `&&` and `||` have none.
pub fn operator(op: BinOp) -> Option<(&'static str, bool)> {
    let name = match op {
        BinOp::Add(_) | BinOp::AddAssign(_) => "add",
        BinOp::Sub(_) | BinOp::SubAssign(_) => "sub",
        BinOp::Mul(_) | BinOp::MulAssign(_) => "mul",
        BinOp::Div(_) | BinOp::DivAssign(_) => "div",
        BinOp::Rem(_) | BinOp::RemAssign(_) => "rem",
        BinOp::BitXor(_) | BinOp::BitXorAssign(_) => "bit_xor",
        BinOp::BitAnd(_) | BinOp::BitAndAssign(_) => "bit_and",
        BinOp::BitOr(_) | BinOp::BitOrAssign(_) => "bit_or",
        BinOp::Shl(_) | BinOp::ShlAssign(_) => "shl",
        BinOp::Shr(_) | BinOp::ShrAssign(_) => "shr",
        BinOp::Eq(_) => return Some(("eq", false)),
        BinOp::Ne(_) => return Some(("ne", false)),
        BinOp::Lt(_) => return Some(("lt", false)),
        BinOp::Le(_) => return Some(("le", false)),
        BinOp::Gt(_) => return Some(("gt", false)),
        BinOp::Ge(_) => return Some(("ge", false)),
        _ => return None,
    };
    Some((name, quote!(#op).to_string().ends_with('=')))
}

/// `{ ..; 1 } as T` as `{ ..; 1 as T }`, since Rust gives that literal the type `T`.
fn cast_inside(cast: &ExprCast) -> Option<Expr> {
    let Expr::Block(ExprBlock { label: None, block, .. }) = ungrouped(&cast.expr) else {
        return None;
    };
    let (mut block, ty) = (block.clone(), &cast.ty);
    let Some(Stmt::Expr(value, None)) = block.stmts.last_mut() else { return None };
    let last = &*value;
    if diverges(last) || !matches!(ungrouped(last), Expr::Lit(_) | Expr::Unary(_) | Expr::Block(_))
    {
        return None;
    }
    *value = parse_quote!(#last as #ty);
    Some(block_expr(&block))
}

impl Lifter<'_> {
    /// The value of `expr` in the domain. No later assignment changes it.
    pub(super) fn value(&mut self, expr: &Expr) -> TokenStream {
        let (soa, cx) = (self.soa.clone(), self.cx.clone());
        let expr = ungrouped(expr);
        if self.refuses_value(expr) {
            return quote!(());
        }
        if let Some(copy) = self.without_references(expr) {
            return self.value(&copy);
        }
        if self.is_constant(expr) {
            if let Some(repeated) = self.repeated_constant(expr) {
                return repeated;
            }
            let (soa, constant) = (private_at(expr.span()), self.constant_value(expr));
            return quote_spanned!(expr.span()=> #soa::lit(#cx, #constant));
        }
        match expr {
            Expr::Path(_) if self.binding(expr).is_some_and(Binding::is_passed_as_is) => {
                quote!(#expr)
            }
            _ if self.is_list(expr) => self.list(expr),
            _ if is_place(expr) => {
                let place = self.place(expr);
                let path = &place.path;
                place.after_prelude(quote_spanned!(expr.span()=> #soa::read(#cx, #path)))
            }
            Expr::Unary(unary) => {
                let name = if matches!(unary.op, UnOp::Neg(_)) { "neg" } else { "not" };
                let name = format_ident!("{name}", span = unary.op.span());
                let operand = self.operand(&unary.expr);
                let form = self.form(&unary.op, Side::Left, &unary.expr);
                self.operation(&name, [&operand, &quote!(())], [form, None])
            }
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assign) => self.assignment(&assign.left, None, &assign.right),
            Expr::Cast(cast) => {
                if matches!(type_name(&cast.ty).as_deref(), Some("u128" | "i128" | "char")) {
                    return self.unsupported(
                        &cast.ty,
                        "kernels have integers of up to 64 bits, `f32` and `f64`",
                    );
                }
                if let Some(moved) = cast_inside(cast) {
                    return self.value(&moved);
                }
                let (operand, ty) = (self.value(&cast.expr), &cast.ty);
                quote_spanned!(cast.as_token.span=> #soa::cast::<#ty, _, _>(#cx, #operand))
            }
            Expr::Reference(reference) => self.reference(reference),
            Expr::Array(array) => {
                let elements = self.values(&array.elems);
                quote!([#(#elements),*])
            }
            Expr::Repeat(repeat) => {
                let (element, len) = (self.value(&repeat.expr), &repeat.len);
                quote!([#element; #len])
            }
            Expr::Tuple(tuple) => {
                let elements = self.values(&tuple.elems);
                quote!((#(#elements,)*))
            }
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Block(block) => match &block.label {
                None => self.block(&block.block.stmts),
                Some(label) => self.labelled_block(label, &block.block),
            },
            Expr::If(branch) => self.branch(branch, true),
            Expr::Match(choice) => self.choice(choice, true),
            Expr::ForLoop(for_loop) => self.for_loop(for_loop),
            Expr::While(while_loop) => self.while_loop(while_loop),
            Expr::Loop(endless) => self.endless_loop(endless),
            Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => self.exit(expr),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Closure(_) => {
                self.unsupported(expr, "a kernel can only name a closure with `let`, call it, or pass it to `map`, `fold` and the like")
            }
            Expr::Let(_) => {
                self.unsupported(expr, "in a kernel, a guard cannot have a `let`; put an `if let` in the arm")
            }
            Expr::Range(_) => self.unsupported(
                expr,
                "a kernel cannot keep a range; write it in the `for`, or before `.contains(..)`",
            ),
            Expr::Unsafe(block) => {
                self.unsupported(block.unsafe_token, "kernels cannot contain `unsafe`")
            }
            _ => self.unsupported(expr, "kernels do not support this kind of expression"),
        }
    }

    /// The value of an operator's operand, which may be given by reference.
    pub(super) fn operand(&mut self, expr: &Expr) -> TokenStream {
        let expr = peel(expr).1;
        if self.may_be_any_integer(expr) {
            let (soa, constant) = (private_at(expr.span()), self.constant_value(expr));
            let cx = &self.cx;
            return quote_spanned!(expr.span()=> #soa::constant::Constants(#constant, ()).in_rows(#cx));
        }
        if !self.may_be_reference(expr) {
            return self.value(expr);
        }
        let (soa, cx) = (&self.soa, &self.cx);
        quote!(#soa::read(#cx, #expr.__soa_value()))
    }

    fn values<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<TokenStream> {
        vec_of(exprs.into_iter().map(|expr| self.kept_value(expr)))
    }

    fn binary(&mut self, binary: &ExprBinary) -> TokenStream {
        let ExprBinary { left, op, right, .. } = binary;
        if let Some((path, outline)) = as_variant_test(right) {
            return self.is_variant(left, path, outline);
        }
        if let Some(pattern) = as_pattern(right) {
            let (left, right) = (self.operand(left), self.constant(&pattern));
            let (soa, cx) = (private_at(pattern.span()), &self.cx);
            return quote_spanned!(pattern.span()=> #soa::matches_constant(#cx, #left, #right));
        }
        let named = |name: &str| format_ident!("{name}", span = op.span());
        let name = match (operator(*op), op) {
            (Some((name, true)), _) => return self.assignment(left, Some((op, name)), right),
            (Some((name, false)), _) => named(name),
            (None, BinOp::And(_)) if is_harmless(right) => {
                return self.without_branch(&named("bit_and"), (left, true), right);
            }
            (None, BinOp::And(_)) => {
                return self.value(&parse_quote!(if #left { #right } else { false }));
            }
            (None, _) if is_harmless(right) => {
                return self.without_branch(&named("bit_or"), (left, false), right);
            }
            (None, _) => return self.value(&parse_quote!(if #left { true } else { #right })),
        };
        let values = [self.operand(left), self.operand(right)];
        // A comparison of references is one of their values.
        let forms = if is_among(&name, &["eq", "ne", "lt", "le", "gt", "ge"]) {
            [self.spelled_form(left), self.spelled_form(right)]
        } else {
            [self.form(op, Side::Left, left), self.form(op, Side::Right, right)]
        };
        self.operation(&name, values.each_ref(), forms)
    }

    fn struct_literal(&mut self, literal: &ExprStruct) -> TokenStream {
        let fields = literal.fields.iter().map(|field| (field.member.clone(), &field.expr));
        self.record(&literal.path, vec_of(fields), literal.rest.as_deref())
    }

    /// A mirror struct cannot be named, so this lifts a plain literal of stand-ins, and then fills
    /// it in.
    pub(super) fn record(
        &mut self,
        path: &syn::Path,
        fields: Vec<(Member, &Expr)>,
        rest: Option<&Expr>,
    ) -> TokenStream {
        let (soa, cx, record) = (private_at(path.span()), self.cx.clone(), self.fresh("record"));
        // A marker has no leaves, and only the literal can tell its type.
        let (markers, fields): (Vec<_>, Vec<_>) = fields.into_iter().partition(|(_, value)| {
            matches!(value, Expr::Path(value)
                if value.path.segments.last().is_some_and(|last| last.ident == "PhantomData"))
        });
        let markers = vec_of(markers.iter().map(|(member, value)| quote!(#member: #value,)));
        let members = vec_of(fields.iter().map(|(member, _)| member));
        let names = vec_of(fields.iter().map(|_| self.fresh("field")));
        let values = self.values(fields.iter().map(|(_, value)| *value));
        let built = match rest {
            Some(rest) if !self.is_constant(rest) => {
                let rest = self.value(rest);
                quote!(let mut #record = #rest; #(#record.#members = #names;)*)
            }
            _ => {
                let rest = vec_of(rest.map(|rest| self.constant_value(rest)));
                // With the path's span, an error about its type shows there.
                let plain = syn::Ident::new(&self.fresh("plain").to_string(), path.span());
                // Only a type that is known can tell what it stands for, and a constant's may not be.
                let is_some = Constructor::of(path) == Constructor::Some;
                let stand_ins = vec_of(fields.iter().map(|(_, value)| {
                    let prefix = if is_some || self.is_constant(value) { "" } else { "field_" };
                    format_ident!("{prefix}stand_in", span = path.span())
                }));
                let filled = filled(path, (&record, &plain), &members, &names);
                quote_spanned! {path.span()=>
                    let #plain = #path { #(#markers)* #(#members: #soa::#stand_ins(&#names),)* #(..#rest)* };
                    let mut #record = #soa::lit(#cx, #plain);
                    #filled
                }
            }
        };
        quote!({ #(let #names = #values;)* #built #record })
    }
}
