//! `quote!` and `parse_quote!`, in forms that cannot regroup an expression.
//!
//! Tokens do not remember the tree that they were printed from: `#a * 2` splits a sum, and
//! `{ #a }` splits `if c { 1 } else { 0 } - x` into a statement and `-x`. So these macros take only
//! what is [`Splice`], and an expression is spliced in parentheses. They are in scope in all of
//! `lift`, where an import of the originals is a compile error, since the names would be ambiguous.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

use crate::listing::vec_of;
use crate::parentheses::is_atom;

/// What `#name` may stand for.
pub trait Splice {
    type Spliced;

    fn splice(&self) -> Self::Spliced;
}

impl Splice for Expr {
    type Spliced = TokenStream;

    fn splice(&self) -> TokenStream {
        let tokens = self.to_token_stream();
        if is_atom(self) {
            return tokens;
        }
        let span = tokens.clone().into_iter().next().map_or_else(Span::call_site, |t| t.span());
        let mut group = Group::new(Delimiter::Parenthesis, tokens);
        group.set_span(span);
        TokenTree::from(group).into()
    }
}

/// A `TokenStream` is what these macros have made, so its expressions are in parentheses already.
macro_rules! as_they_are {
    ($($ty:ty),*) => {$(
        impl Splice for $ty {
            type Spliced = TokenStream;

            fn splice(&self) -> TokenStream {
                self.to_token_stream()
            }
        }
    )*};
}
as_they_are!(TokenStream, Ident, bool, usize, String, super::subjects::Borrow);
as_they_are!(Token![&], Token![mut], syn::BinOp, syn::Label, syn::Lifetime, syn::Index);
as_they_are!(syn::Member, syn::Path, syn::ExprPath, syn::ExprLit, syn::Pat, syn::Block);
as_they_are!(syn::Type, syn::GenericArgument, syn::Generics, syn::WhereClause);

impl<T: Splice + ?Sized> Splice for &T {
    type Spliced = T::Spliced;

    fn splice(&self) -> T::Spliced {
        T::splice(self)
    }
}

impl<T: Splice> Splice for Box<T> {
    type Spliced = T::Spliced;

    fn splice(&self) -> T::Spliced {
        T::splice(self)
    }
}

impl<T: Splice> Splice for Option<T> {
    type Spliced = Option<T::Spliced>;

    fn splice(&self) -> Self::Spliced {
        self.as_ref().map(T::splice)
    }
}

macro_rules! lists {
    ($($ty:ty),*) => {$(
        impl<T: Splice> Splice for $ty {
            type Spliced = Vec<T::Spliced>;

            fn splice(&self) -> Self::Spliced {
                vec_of(self.iter().map(T::splice))
            }
        }
    )*};
}
lists!([T], Vec<T>, Punctuated<T, Token![,]>);

/// Shadows each `name` of a `#name` among the tokens with its spliced form. It looks at each token
/// beside the one before it, which needs no recursion along the tokens.
macro_rules! splice_all {
    (@pairs ($($before:tt)*) ($($token:tt)*)) => { $(splice_all!(@pair $before $token);)* };
    (@pair # $name:ident) => { let $name = $crate::lift::quoting::Splice::splice(&$name); };
    (@pair $before:tt ($($inner:tt)*)) => { splice_all!(@in $($inner)*); };
    (@pair $before:tt [$($inner:tt)*]) => { splice_all!(@in $($inner)*); };
    (@pair $before:tt {$($inner:tt)*}) => { splice_all!(@in $($inner)*); };
    (@pair $before:tt $token:tt) => {};
    (@in $($token:tt)*) => { splice_all!(@pairs (_ $($token)*) ($($token)* _)); };
}

macro_rules! quote {
    ($($token:tt)*) => {{
        splice_all!(@in $($token)*);
        ::quote::quote!($($token)*)
    }};
}

macro_rules! quote_spanned {
    ($span:expr=> $($token:tt)*) => {{
        let span = $span;
        splice_all!(@in $($token)*);
        ::quote::quote_spanned!(span=> $($token)*)
    }};
}

macro_rules! parse_quote {
    ($($token:tt)*) => {{
        splice_all!(@in $($token)*);
        ::syn::parse_quote!($($token)*)
    }};
}

macro_rules! parse_quote_spanned {
    ($span:expr=> $($token:tt)*) => {{
        let span = $span;
        splice_all!(@in $($token)*);
        ::syn::parse_quote_spanned!(span=> $($token)*)
    }};
}

#[test]
fn a_spliced_expression_is_parsed_back_whole() {
    use super::analysis::ungrouped;

    let texts = ["if c { 1 } else { 0 } - x", "match a { _ => 1 } < b", "{ a }[0]", "a + b", "-a"];
    for text in texts {
        let piece: Expr = syn::parse_str(text).unwrap();
        let block: syn::Block = parse_quote!({ #piece.abs() * 2 });
        let [syn::Stmt::Expr(Expr::Binary(product), None)] = &block.stmts[..] else {
            panic!("`{text}` fell apart");
        };
        let Expr::MethodCall(call) = &*product.left else { panic!("`{text}` fell apart") };
        let found = ungrouped(&call.receiver).to_token_stream();
        assert_eq!(found.to_string(), piece.to_token_stream().to_string());
    }
}
